"""What the entries of builtins do with their arguments, and with the call that gave them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rlite.interpreter.builtin import Builtin
from rlite.interpreter.conditions import method_call
from rlite.interpreter.matching import Plan
from rlite.interpreter.parameters import (
    to_function,
)
from rlite.runtime.build import simplest
from rlite.runtime.code import DOTS, MISSING, Call, Function, Symbol
from rlite.runtime.environment import (
    Default,
    Dots,
    Environment,
    Promise,
    expression_of,
    force,
    is_missing,
)
from rlite.runtime.errors import RError, missing_argument, not_supported
from rlite.runtime.evaluator import current
from rlite.runtime.values import ArgNames, RObject, Value

_CLOSED_CALLS = frozenset(
    ("c", "-", "/", "^", ":", "(", "character", "numeric", "list", "+", "*", "$", "sqrt")
)


def is_closed(expr: Value) -> bool:
    """Whether a default has the same value in every call."""
    if not isinstance(expr, Call):
        return not isinstance(expr, Symbol) or expr.name in ("pi", ".Machine")
    args = expr.args[:1] if expr.head == "$" else expr.args
    return expr.head in _CLOSED_CALLS and all(map(is_closed, args))


def promise(argument: Any) -> Promise:
    return argument if isinstance(argument, Promise) else Promise.of(argument, argument)


def promises(arguments: list[Any]) -> list[Promise]:
    for place, argument in enumerate(arguments):
        if not isinstance(argument, Promise):
            ready = arguments[place] = Promise(argument, None)
            ready.value = argument
    return arguments


def required(argument: Any, formal: str) -> Any:
    if argument is MISSING:
        raise missing_argument(formal)
    return force(argument)


def dot_values(args: Sequence[Any]) -> list[Any]:
    if MISSING in args:
        raise RError(f"argument {args.index(MISSING) + 1} is empty")
    return [argument.force() if isinstance(argument, Promise) else argument for argument in args]


def further_arguments(args: list[Any], names: ArgNames) -> Dots:
    """A `...` of options, in which an empty argument, as from a stray comma, means nothing."""
    if any(expression_of(argument) is MISSING for argument in args):
        kept = [place for place, each in enumerate(args) if expression_of(each) is not MISSING]
        args, names = [args[k] for k in kept], names and tuple(names[k] for k in kept)
    return Dots(dot_values(args), names if names and any(names) else None)


def default_scope(function: Builtin, plan: Plan, args: Sequence[Any]) -> Environment:
    """Where a default such as `length(x)` is evaluated."""
    r: Any = current()
    package = Environment(r.global_env.parent)
    if home := next(
        (home for home in r.namespaces.values() if home.vars.get(function.name) is function), None
    ):
        package.vars = home.vars  # it may not be attached
    scope = Environment(package)
    for formal, default in function.formals.items():
        if formal in plan.supplied and args[plan.supplied[formal]] is not MISSING:
            scope.vars[formal] = args[plan.supplied[formal]]
        else:
            scope.vars[formal] = MISSING if default is MISSING else Default(default, scope)
    return scope


def function_at(x: Value, env: Environment, call: Any, args: Any, place: int | None) -> Function:
    """The function that an argument stands for. In hot code only the call shows its expression."""
    if isinstance(x, Function) or place is None:
        return to_function(x, env)
    is_as_written = type(call) is Call and len(call.args) == len(args) and DOTS not in call.args
    has_expression = isinstance(args[place], Promise) or not is_as_written
    return to_function(x, env, expression_of(args[place]) if has_expression else call.args[place])


def refuse(function: Builtin, formal: str, argument: Any) -> None:
    """Stop, unless an argument that the body lacks is just the default."""
    default = function.formals[formal]
    if is_missing(argument):
        return
    if default is not MISSING and is_closed(default):
        r = current()
        expected = r.eval(default, r.base_env)
        choices = isinstance(default, Call) and default.head == "c"
        value = simplest(force(argument))
        if value is expected or (not isinstance(value, RObject) and value == expected):
            return
        if choices and isinstance(value, str) and value == default.args[0]:  # type: ignore[union-attr]
            return
    raise not_supported(f"argument '{formal}'")


def synthetic_call(name: Value, args: Sequence[Any], names: ArgNames) -> Call:
    """A call for arguments that came from library code, and so were never written."""
    return Call(name, [expression_of(argument) for argument in args], names)


def matched_call(head: Value, formals: Sequence[str], plan: Plan, args: Sequence[Any]) -> Call:
    """The call with each argument under its formal's full name, in the formals' order."""
    items: list[tuple[str | None, Any]] = []
    for formal in formals:
        if formal == "...":
            names = plan.dot_names or (None,) * len(plan.dots)
            items += zip(names, [args[place] for place in plan.dots], strict=True)
        elif formal in plan.supplied and args[plan.supplied[formal]] is not MISSING:
            items.append((formal, args[plan.supplied[formal]]))
    return synthetic_call(head, [value for _, value in items], tuple(name for name, _ in items))


def as_written(call: Call, args: Sequence[Any]) -> Sequence[Any]:
    """The arguments with `..1`, `..2` for the code that a `...` in the call passed on."""
    if DOTS not in call.args:
        return args
    first, written = call.args.index(DOTS), list(args)
    for number in range(len(args) - len(call.args) + 1):
        expr = expression_of(args[first + number])
        if isinstance(expr, (Call, Symbol)) and expr is not MISSING:
            written[first + number] = Symbol(f"..{number + 1}")
    return written


def call_of(function: Builtin, r_call: Any, dispatch: Any, args: Any, names: ArgNames) -> Any:
    if r_call is None:
        return synthetic_call(Symbol(function.name), args, names)
    return method_call(r_call, dispatch)
