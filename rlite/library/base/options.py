"""The session's options."""

from __future__ import annotations

from typing import Any

from rlite.interpreter.machine import Machine
from rlite.interpreter.parameters import to_bool, to_int, to_str
from rlite.library.api import Dots, Evaluator, Invisible, Lazy, RError, Value, builtin
from rlite.runtime.build import named_list, simplest
from rlite.runtime.coerce import as_strings
from rlite.runtime.collation import collation_key
from rlite.runtime.values import MAX_INTEGER, RList

_RANGES = {
    "digits": (0, 22),
    "width": (10, 10000),
    "expressions": (25, 500000),
    "max.print": (1, MAX_INTEGER),
    "scipen": (-9, 9999),
    "warn": (-(2**31), 2**31 - 1),
}
_MAX_DEPTH = 12_000  # as deep as the evaluation thread's stack is sure to reach


def _checked(name: str, value: Value) -> Value:
    if name in _RANGES:
        low, high = _RANGES[name]
        number = to_int(value, name)
        if name == "scipen":
            return min(max(number, low), high)
        if not low <= number <= high:
            raise RError(f"invalid '{name}' parameter, allowed {low}...{high}")
        return number
    if name in ("OutDec", "prompt", "continue"):
        return to_str(value, name)
    return to_bool(value, name) if name in ("echo", "keep.source") else simplest(value)


@builtin("options(...)")
def options(r: Machine, dots: Dots) -> Any:
    """Read or set options, such as `digits`. Setting gives the old values, to restore later."""
    if not len(dots):
        return named_list({name: r.options[name] for name in sorted(r.options, key=collation_key)})
    changes: dict[str, Value] = {}
    old: dict[str, Value] = {}
    for name, value in dots.items():
        given = {name: value} if name else dict(value.items()) if isinstance(value, RList) else {}
        if "" in given:
            raise RError("list argument has no valid names")
        changes |= {key: _checked(key, item) for key, item in given.items()}
        asked = given if name or isinstance(value, RList) else as_strings(value)
        old |= {key: r.options.get(key) for key in asked}
    r.options = {name: value for name, value in (r.options | changes).items() if value is not None}
    r.max_depth = min(to_int(r.options["expressions"], "expressions"), _MAX_DEPTH)
    return Invisible(named_list(old)) if changes or not old else named_list(old)


@builtin("getOption(x, default = NULL)")
def get_option(r: Evaluator, x: str, default: Lazy) -> Value:
    """The value of one option."""
    return r.options[x] if x in r.options else default.force()
