"""What compiled code calls for an operator or a subscript when its own guard does not hold."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from rlite.interpreter.access import shared
from rlite.interpreter.conditions import signalled
from rlite.interpreter.dispatch import (
    call_method,
    choose_operator_method,
)
from rlite.runtime import arithmetic
from rlite.runtime.attributes import inherits, is_object, label_strings
from rlite.runtime.build import boxed
from rlite.runtime.code import MISSING, Call
from rlite.runtime.coerce import as_condition, as_vector
from rlite.runtime.deferred import IntegerRange
from rlite.runtime.environment import Environment, Owned
from rlite.runtime.errors import RError
from rlite.runtime.values import NA, Atomic, Character, Double, Integer, Value, Vector

if TYPE_CHECKING:
    from rlite.interpreter.machine import Machine

KERNELS: dict[str, Any] = (
    dict.fromkeys(arithmetic.ARITHMETIC, arithmetic.arithmetic)
    | dict.fromkeys(arithmetic.COMPARISON, arithmetic.compare)
    | dict.fromkeys(("&", "|"), arithmetic.logic)
)
_CHUNK = 4096
_LONG = 16384


def binary(r: Machine, r_call: Call, env: Environment, op: str, x: Any, y: Any) -> Any:
    try:
        left, right = getattr(x, "attrs", None), getattr(y, "attrs", None)
        has_class = (left and "class" in left) or (right and "class" in right)
        if has_class and (chosen := choose_operator_method(r, op, (x, y), env)):
            return call_method(r, r_call, chosen, (x, y), None)
        return KERNELS[op](op, x, y)
    except Exception as failure:
        raise signalled(r, failure, r_call) from None


def overwriting(r: Machine, call: Call, env: Environment, op: str, x: Any, y: Any) -> Any:
    """`binary` where an operand is in a box, which marks it as spare. So may the result be."""
    left, right, spare = shared(x), shared(y), x if type(x) is Owned else y
    if arithmetic.arithmetic_into(spare.value, op, left, right):
        return spare
    return spared(binary(r, call, env, op, left, right), left, right)


def spared(result: Any, x: Any, y: Any) -> Any:
    """A result that only goes on to more arithmetic: in a box, if overwriting it would pay."""
    is_long = type(result) is Double and len(result.data) > _LONG and not result.attrs
    return Owned(result) if is_long and not is_object(x) and not is_object(y) else result


def unary(r: Machine, r_call: Call, env: Environment, op: str, x: Any) -> Any:
    try:
        if is_object(x) and (chosen := choose_operator_method(r, op, (x,), env)):
            return call_method(r, r_call, chosen, (x,), None)
        return arithmetic.unary(op, x)
    except Exception as failure:
        raise signalled(r, failure, r_call) from None


def colon(r: Machine, r_call: Call, x: Value, y: Value) -> Any:
    try:
        if isinstance(x, Integer) and inherits(x, "factor") and inherits(y, "factor"):
            return r.call("interaction", x, y, sep=":", lex_order=True)
        return arithmetic.colon(x, y)
    except Exception as failure:
        raise signalled(r, failure, r_call) from None


def condition(r: Machine, r_call: Call, x: Value) -> bool:
    if type(x) is int or (type(x) is float and x == x):
        return x != 0
    try:
        return as_condition(x)
    except Exception as failure:
        raise signalled(r, failure, r_call) from None


def truth(r: Machine, r_call: Call, x: Value, op: str, side: str) -> Value:
    try:
        return arithmetic.scalar_logic(x, op, side)
    except Exception as failure:
        raise signalled(r, failure, r_call) from None


def loop_sequence(call: Call, value: Any) -> range | Vector:
    """What `for` steps through."""
    if type(value) is IntegerRange and type(value.pending) is range:
        return value.pending
    x = Character(label_strings(value)) if inherits(value, "factor") else boxed(value)
    if x is None or isinstance(x, Call):
        return as_vector(x)
    if not isinstance(x, Vector):
        raise RError("invalid for() loop sequence", call)
    return x


def loop_items(x: range | Vector, start: int = 0, stop: int | None = None) -> Iterable[Value]:
    if isinstance(x, range):
        return x[start:stop]
    if not start and stop in (None, len(x)) and len(x) <= _CHUNK:
        return x.elements()
    starts = range(start, stop := len(x) if stop is None else stop, _CHUNK)
    chunks = (x.like(x.data[at : min(at + _CHUNK, stop)]).elements() for at in starts)
    return itertools.chain.from_iterable(chunks)


def named_branch(call: Call, wanted: str | None) -> int:
    """Which argument of a `switch` call a string chooses; 0 for none."""
    count = len(call.args)
    names = (call.names or (None,) * count)[1:]
    key = wanted if wanted in names else None
    place = names.index(key) + 1 if key in names else 0
    while 0 < place < count and call.args[place] is MISSING:
        place += 1
    return place if place < count else 0


def switch_branch(r: Machine, r_call: Call, selector: Value) -> int:
    """Which argument of a `switch` call to evaluate; 0 for none."""
    x = boxed(selector)
    if not isinstance(x, Atomic) or len(x) != 1:
        raise RError("EXPR must be a length 1 vector", r_call)
    count = len(r_call.args)
    if not isinstance(x, Character):
        if inherits(x, "factor"):
            r.warn(
                'EXPR is a "factor", treated as integer.\n'
                " Consider using 'switch(as.character(*), ...)' instead."
            )
        number = x.data.item(0)
        is_chosen = selector is not NA and isinstance(number, (int, float)) and 1 <= number < count
        if is_chosen and r_call.args[int(number)] is MISSING:
            raise RError("empty alternative in numeric switch", r_call)
        return int(number) if is_chosen else 0
    if (r_call.names or (None,) * count)[1:].count(None) > 1:
        raise RError("duplicate 'switch' defaults", r_call)
    return named_branch(r_call, x.data[0] or "NA")
