"""How tightly R's operators bind, and so where deparsed code needs parentheses."""

from __future__ import annotations

import numpy as np

from rlite.runtime.code import Call, Symbol
from rlite.runtime.values import NA_INTEGER, Atomic, Complex, Integer, Value

_LEVELS = (
    ("?",), ("=",), ("<-", "<<-"), ("~",), ("||", "|"), ("&&", "&"), ("!",),
    ("==", "!=", "<", ">", "<=", ">="), ("+", "-"), ("*", "/"), ("%%",), (":",), ("sign",), ("^",),
    ("$", "@"), ("::", ":::"),
)  # fmt: skip
_PRECEDENCE = {name: level for level, names in enumerate(_LEVELS, start=1) for name in names}
RIGHT_TO_LEFT = frozenset(("=", "<-", "<<-", "^"))
_OPEN_ENDED = frozenset(("if", "for", "while", "repeat", "function"))
POSTFIX = _PRECEDENCE["$"]


def operator_level(call: Call) -> int | None:
    """The precedence of a call that is written with a prefix or infix operator."""
    name, count = call.head, len(call.args)
    if name is None or name in ("?", "sign") or (call.names and name[0] == "%"):
        return None
    if count == 1 and name in ("-", "+", "!", "~"):
        return _PRECEDENCE["sign" if name in "+-" else name]
    if count != 2 or name == "!":
        return None
    if name in ("$", "@", "::", ":::") and not isinstance(call.args[1], (Symbol, str)):
        return None
    is_special = len(name) > 1 and name[0] == name[-1] == "%"
    return _PRECEDENCE.get("%%" if is_special else name)


def _ends_open(x: Value, level: int) -> bool:
    """Whether an operator of this precedence after `x` would be taken into `x`'s last operand."""
    if not isinstance(x, Call):
        return False
    if x.head in _OPEN_ENDED:
        return True
    inner = operator_level(x)
    if inner is None:
        return False
    return (len(x.args) == 1 and inner < level) or (
        not needs_parentheses(x.args[-1], inner, False, x.head in RIGHT_TO_LEFT)
        and _ends_open(x.args[-1], level)
    )


def needs_parentheses(x: Value, level: int, on_left: bool, right_to_left: bool = False) -> bool:
    if isinstance(x, Call):
        inner = operator_level(x)
        if inner is None or len(x.args) == 1:
            return on_left and _ends_open(x, level)
        if inner == level:
            return on_left == right_to_left or level == _PRECEDENCE["=="]
        return inner < level or (on_left and _ends_open(x, level))
    if isinstance(x, Complex) and len(x) == 1:
        return level > _PRECEDENCE["+"] or (level == _PRECEDENCE["+"] and not on_left)
    return isinstance(x, Integer) and is_integer_run(x) and level >= _PRECEDENCE[":"]


def is_integer_run(x: Atomic) -> bool:
    data = x.data
    return (
        len(data) > 1
        and data[0] != NA_INTEGER
        and data[-1] != NA_INTEGER
        and any((np.diff(data) == step).all() for step in (1, -1))
    )
