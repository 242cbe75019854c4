"""Calling one function many times, as `lapply`, `apply` and the optimisers do."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from rlite.interpreter.builtin import Builtin
from rlite.interpreter.closures import call_closure
from rlite.interpreter.dispatch import apply, strict_entry
from rlite.runtime.environment import Dots, Promise, force
from rlite.runtime.evaluator import current
from rlite.runtime.values import DOTS, MISSING, ArgNames, Call, Closure, Symbol, Value

_FUN = Symbol("FUN")


def repeated_caller(
    function: Any, shown: Sequence[Value], dots: Dots | None = None, names: ArgNames = None
) -> Callable[..., Any]:
    """A Python function of R values that calls `FUN(shown..., ...)`.

    `shown` are the expressions that `substitute` sees for those values, and `names` their names.
    """
    r: Any = current()
    env = r.frames[-1] if r.frames else r.global_env
    extra = [] if dots is None else dots.values
    first = names or (None,) * len(shown)
    call = Call(_FUN, (*shown, DOTS), (*first, None))
    every = (*first, *(name for name, _ in dots.items())) if dots else first
    all_names = every if any(every) else None

    def with_promises(*values: Value) -> Any:
        args = [*map(Promise.of, values, shown), *extra]
        return apply(r, call, env, function, args, all_names)

    def closure_of_one(value: Value) -> Any:
        promise = Promise(shown[0], None)
        promise.value = value
        return call_closure(r, call, env, function, (promise, *extra), all_names)

    def closure_of_two(x: Value, y: Value) -> Any:
        left, right = Promise(shown[0], None), Promise(shown[1], None)
        left.value, right.value = x, y
        return call_closure(r, call, env, function, (left, right, *extra), all_names)

    if type(function) is Closure and len(shown) in (1, 2):
        return closure_of_one if len(shown) == 1 else closure_of_two
    if type(function) is not Builtin or MISSING in extra or not (function.body or function.strict):
        return with_promises
    entry = strict_entry(function, [*shown, *extra], all_names)[0]
    if entry is None:
        return with_promises
    forced = [force(argument) for argument in extra]
    # Spelt out in full, so that a method that wants promises can be given them.
    full = Call(_FUN, (*shown, *(getattr(arg, "expr", arg) for arg in extra)), all_names)
    return lambda *values: entry(r, full, env, None, (*values, *forced))
