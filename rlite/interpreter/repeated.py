"""Calling one function many times, as `lapply`, `apply` and the optimisers do."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from rlite.interpreter.builtin import Builtin
from rlite.interpreter.closures import call_closure, reads_promises
from rlite.interpreter.dispatch import apply, strict_entry
from rlite.interpreter.strictness import member_key
from rlite.runtime.code import DOTS, MISSING, Call, Closure, Symbol
from rlite.runtime.environment import Dots, Promise, force
from rlite.runtime.evaluator import current
from rlite.runtime.values import ArgNames, RList, Value, label_position

_FUN = Symbol("FUN")


@lru_cache(maxsize=256)
def _shown_call(
    shown: tuple[Value, ...], names: ArgNames, dot_names: ArgNames, count: int
) -> tuple[Call, ArgNames]:
    first = names or (None,) * len(shown)
    every = (*first, *(dot_names or (None,) * count))
    return Call(_FUN, (*shown, DOTS), (*first, None)), every if any(every) else None


def _picking(function: Closure, call: Callable[..., Any]) -> Callable[..., Any]:
    """`function(x) x$name` needs no frame for a plain list that has the name."""
    body: Any = function.definition.body
    name = member_key(body) if len(function.formals) == 1 else None
    if name is None or getattr(body.args[0], "name", None) not in function.formals:
        return call

    def pick(x: Any, *others: Value) -> Any:
        is_plain = type(x) is RList and x.attrs and "class" not in x.attrs and not others
        place = label_position(x.attrs.get("names"), name) if is_plain else -1
        return call(x, *others) if place < 0 else x.data[place]

    return pick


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

        return with_values if extra or all_names else _picking(function, with_values)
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


class Objectives:
    """The functions of one search. Between their calls no other R code may run.

    So once machine code has served one, it is called again without any checks.
    """

    def __init__(self, r: Any, dots: Dots) -> None:
        self.r, self.rest, self.names = r, dots.values, dots.names and (None, *dots.names)
        self._directs: dict[Any, Callable[[Any], Any]] = {}

    def add(
        self, function: Value, call: Call, as_value: Callable[[Any], Value],
        checked: Callable[[Any], Any], is_vector: bool = False,
    ) -> Callable[[Any], Any]:  # fmt: skip
        """`function(x) f(x, ...)`, for an `x` that is a float or a borrowed array.

        Errors show `call`. A finite float, or if the result `is_vector` an array of as many finite
        doubles as `x` has, may be given as it is; any other value is `checked`.
        """
        r, rest, names, directs = self.r, self.rest, self.names, self._directs
        definition = function.definition if type(function) is Closure else None
        if definition is not None:
            definition.is_objective = True
        program = args = None

        def evaluate(x: Any) -> Any:
            nonlocal program, args
            direct = directs.get(call)
            if direct is None and program and (direct := program.direct(args, x, is_vector)):
                directs[call] = direct
            if direct and (value := direct(x)) is not None:
                return value
            directs.clear()
            first = as_value(x)
            if not program or direct or (value := program.again(r, args, first)) is MISSING:
                value = apply(r, call, r.global_env, function, args := (first, *rest), names)
                program = definition and getattr(
                    getattr(definition.code, "__self__", None), "latest", None
                )
            return checked(value)

        return evaluate
