"""Calling one function many times, as `lapply`, `apply` and the optimisers do."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from rlite.interpreter.builtin import Builtin
from rlite.interpreter.closures import call_closure, reads_promises
from rlite.interpreter.dispatch import apply, strict_entry
from rlite.runtime.environment import Dots, Promise, force
from rlite.runtime.evaluator import current
from rlite.runtime.values import DOTS, MISSING, ArgNames, Call, Closure, Symbol, Value

_FUN = Symbol("FUN")


@lru_cache(maxsize=256)
def _shown_call(
    shown: tuple[Value, ...], names: ArgNames, dot_names: ArgNames, count: int
) -> tuple[Call, ArgNames]:
    first = names or (None,) * len(shown)
    every = (*first, *(dot_names or (None,) * count))
    return Call(_FUN, (*shown, DOTS), (*first, None)), every if any(every) else None


def repeated_caller(
    function: Any, shown: Sequence[Value], dots: Dots | None = None, names: ArgNames = None
) -> Callable[..., Any]:
    """A Python function of R values that calls `FUN(shown..., ...)`.

    `shown` are the expressions that `substitute` sees for those values, and `names` their names.
    """
    r: Any = current()
    env = r.frames[-1] if r.frames else r.global_env
    extra = [] if dots is None else dots.values
    call, all_names = _shown_call(
        tuple(shown), names, None if dots is None else dots.names, len(extra)
    )

    def with_promises(*values: Value) -> Any:
        args = [*map(Promise.of, values, shown), *extra]
        return apply(r, call, env, function, args, all_names)

    if type(function) is Closure and not reads_promises(function.definition):

        def with_values(*values: Value) -> Any:
            if MISSING in values:  # an empty argument of a call is a value only within a promise
                return with_promises(*values)
            return call_closure(
                r, call, env, function, (*values, *extra) if extra else values, all_names
            )

        return with_values
    if type(function) is not Builtin or not (function.body or function.strict):
        return with_promises
    if extra and any(getattr(argument, "expr", argument) is MISSING for argument in extra):
        return with_promises
    entry = strict_entry(function, [*shown, *extra], all_names)[0]
    if entry is None:
        return with_promises
    forced = [force(argument) for argument in extra]
    # Spelt out in full, so that a method that wants promises can be given them.
    full = Call(_FUN, (*shown, *(getattr(arg, "expr", arg) for arg in extra)), all_names)
    return lambda *values: entry(r, full, env, None, (*values, *forced))


def objective(
    r: Any, function: Value, call: Call, dots: Dots, as_value: Callable[[Any], Value] | None = None
) -> Callable[[Any], Any]:
    """`function(x) f(x, ...)` for an optimiser; errors show `call`. Machine code gets no frame.

    With `as_value`, `x` is a float or a borrowed array, of which that makes R's value. The caller
    must then run no other R code between calls.
    """
    rest, names, env = dots.values, dots.names and (None, *dots.names), r.global_env
    convert = as_value or (lambda x: x)
    if type(function) is not Closure:
        return lambda x: apply(r, call, env, function, (convert(x), *rest), names)
    definition = function.definition
    definition.is_objective |= as_value is not None
    program = direct = args = None

    def evaluate(x: Any) -> Any:
        nonlocal program, direct, args
        if direct is not None and (value := direct(x)) == value:
            return value
        x = convert(x)
        if program and not direct and (value := program.again(r, args, x)) is not MISSING:
            return value
        value = call_closure(r, call, env, function, args := (x, *rest), names)
        program = getattr(getattr(definition.code, "__self__", None), "latest", None)
        direct = program.direct(args) if program and as_value else None
        return value

    return evaluate
