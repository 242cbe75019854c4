"""Applying any function, and S3 dispatch."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rlite.interpreter.builtin import Builtin
from rlite.interpreter.closures import call_closure, reads_promises
from rlite.interpreter.conditions import method_call, running_call, signalled
from rlite.interpreter.entries import BINARY_GROUPS, body_entry
from rlite.interpreter.matching import match_arguments
from rlite.runtime.attributes import dispatch_classes, is_object
from rlite.runtime.code import DOTS, MISSING, Call, Closure, Function, Symbol
from rlite.runtime.environment import Default, Environment, Frame, Promise, force
from rlite.runtime.errors import RError, missing_argument
from rlite.runtime.evaluator import current
from rlite.runtime.values import ArgNames, RObject, Value

if TYPE_CHECKING:
    from rlite.interpreter.machine import Machine

_STAND_INS = (Symbol("x"), Symbol("y"))


class Dispatch:
    """How a method was chosen: all that `NextMethod` needs."""

    __slots__ = ("env", "generic", "group", "method", "rest")

    def __init__(
        self,
        generic: str,
        rest: Sequence[str],
        env: Environment,
        method: str | None = None,
        group: str | None = None,
    ) -> None:
        self.generic = generic
        self.rest = rest  # the classes after the one that had the method
        self.env = env
        self.method = method
        self.group = group

    @classmethod
    def by_name(cls, name: str, env: Environment) -> Dispatch:
        """For a builtin method that was called directly."""
        return cls(
            name.removesuffix(".data.frame").rpartition(".")[0] or name.partition(".")[0], (), env
        )

    def next(self, *args: Any, **named: Any) -> Any:
        """`NextMethod` for a builtin method, with all arguments given as to `Evaluator.call`."""
        r: Any = current()
        return next_method(r, None, self, *r.arguments_for(args, named))


def _candidates(
    r: Machine, generic: str, classes: Sequence[str], group: str | None
) -> list[tuple[Symbol, Any, Sequence[str]]]:
    """The names to try, each with any package's method and the classes that are then left."""
    found = []
    for place, each in enumerate(classes, start=1):
        for prefix in (generic, group) if group else (generic,):
            name = f"{prefix}.{each}"
            found.append((Symbol(name), function := r.package_function(name), classes[place:]))
            if function is not None:
                return found
    return found


def choose_method(
    r: Machine, generic: str, classes: Sequence[str], env: Environment, group: str | None = None
) -> tuple[Function, Dispatch] | None:
    """The method for the first class that has one, for the generic or else for its group."""
    if (candidates := r.method_cache.get(key := (generic, classes, group))) is None:
        candidates = r.method_cache[key] = _candidates(r, generic, classes, group)
    for symbol, function, rest in candidates:
        if symbol.shadowed:
            function = r.method_named(symbol.name, env)
        if function is not None:
            return function, Dispatch(generic, rest, env, symbol.name, group)
    return None


def with_expressions(args: Sequence[Any], call: Value) -> Sequence[Any]:
    """Arguments that were evaluated ahead of the call, as promises again, for `substitute`."""
    if not isinstance(call, Call):
        return args
    has_dots = DOTS in call.args
    exprs = call.args[: call.args.index(DOTS)] if has_dots else call.args
    if len(exprs) > len(args) or (not has_dots and len(exprs) < len(args)):
        return args
    written = [
        arg if arg is MISSING or isinstance(arg, Promise) else Promise.of(arg, expr)
        for arg, expr in zip(args, exprs, strict=False)
    ]
    return [*written, *args[len(exprs) :]]


def written_argument(frame: Frame, name: str) -> Value:
    """The expression for an argument whose value has taken its promise's place; else MISSING."""
    if type(frame.function) is not Closure or reads_promises(frame.function.definition):
        return MISSING
    args = with_expressions(frame.args, frame.call)
    place = match_arguments(tuple(frame.function.formals), args, frame.arg_names).supplied.get(name)
    given = None if place is None else args[place]
    is_kept = isinstance(given, Promise) and given.env is None and given.value is frame.vars[name]
    return given.expr if is_kept else MISSING  # type: ignore[union-attr]


def call_method(
    r: Machine,
    call: Value,
    chosen: tuple[Function, Dispatch],
    args: Sequence[Any],
    names: ArgNames,
) -> Any:
    function, dispatch = chosen
    if type(function) is Builtin and function.body is not None and not function.dispatch:
        try:
            entry = body_entry(function, args, names, False)
        except RError as error:
            raise signalled(
                r, error, MISSING if call is None else method_call(call, dispatch)
            ) from None
        if entry.needs_promises:
            args = with_expressions(args, call)
        return entry.run(r, call, dispatch.env, dispatch, args)
    if type(function) is not Closure or reads_promises(function.definition):
        args = with_expressions(args, call)
    if call is None:
        call = stand_in_call(Symbol(dispatch.generic), args, names)
    run: Any = call_closure if type(function) is Closure else apply
    return run(r, method_call(call, dispatch), dispatch.env, function, args, names, dispatch)


def no_method(generic: str, classes: Sequence[str]) -> RError:
    listed = classes[0] if len(classes) == 1 else f"c({', '.join(map(repr, classes))})"
    message = f"no applicable method for '{generic}' applied to an object of class \"{listed}\""
    return RError(message, Call(Symbol("UseMethod"), (generic,)))


def use_method(
    r: Machine, call: Value, env: Environment, generic: str, x: Value, args: Any, names: ArgNames
) -> Any:
    classes = dispatch_classes(x)
    chosen = choose_method(r, generic, (*classes, "default"), env)
    if chosen is None:
        raise no_method(generic, classes)
    return call_method(r, call, chosen, args, names)


def dispatch_frame(r: Machine, frame: Frame, generic: str, x: Value = MISSING) -> Any:
    """`UseMethod`: the value of the method that a running generic hands its call to."""
    args, names = frame.args, frame.arg_names
    if x is MISSING and not names and args and args[0] is not MISSING:
        x = force(args[0])
    elif x is MISSING:
        first = next(iter(frame.function.formals), "...")
        is_default = isinstance(frame.vars.get(first), Default)
        x = frame.lookup(first) if is_default else dispatch_object(frame.function, args, names)
    classes = dispatch_classes(x)
    tried = (*classes, "default")
    # Methods are looked for where the generic was called, then where it was defined.
    chosen = choose_method(r, generic, tried, frame.caller)
    if chosen := chosen or choose_method(r, generic, tried, frame.function.env):
        return call_method(r, frame.call, chosen, args, names)
    raise no_method(generic, classes)


def next_method(r: Machine, call: Value, dispatch: Dispatch, args: Any, names: ArgNames) -> Any:
    generic, env = dispatch.generic, dispatch.env
    rest = (*(each for each in dispatch.rest if each != "default"), "default")
    chosen = choose_method(r, generic, rest, env, dispatch.group)
    if chosen is not None and chosen[1].method != dispatch.method:
        return call_method(r, call, chosen, args, names)
    function = r.package_function(generic)
    if not isinstance(function, Builtin) or function.body is None:
        raise RError("no more methods for NextMethod")
    return body_entry(function, args, names, False).run(r, call, env, None, args)


def dispatch_object(function: Function, args: Sequence[Any], names: ArgNames) -> Any:
    """The value of the argument that a generic dispatches on: that of its first formal."""
    if args and args[0] is not MISSING:
        first = next(iter(function.formals), "") if names else ""
        if not names or not (names[0] or any(name and first.startswith(name) for name in names)):
            return force(args[0])
    formals = tuple(function.formals)
    place = 0
    if names is not None and formals and formals[0] != "...":
        place = match_arguments(formals, args, names).supplied.get(formals[0], 0)
    if not args or args[place] is MISSING:
        if not formals or formals[0] == "..." or function.formals[formals[0]] is not MISSING:
            return None
        raise missing_argument(formals[0])
    return force(args[place])


def choose_operator_method(
    r: Machine, name: str, operands: Sequence[Value], env: Environment, group: str = "Ops"
) -> tuple[Function, Dispatch] | None:
    """Either operand may choose the method; if they disagree there is none."""
    found = []
    for x in operands:
        if is_object(x) and (chosen := choose_method(r, name, dispatch_classes(x), env, group)):
            found.append(chosen)
    if len(found) == 2 and found[0][0] is not found[1][0]:
        left, right = (chosen[1].method for chosen in found)
        if "Ops.difftime" in (left, right):  # a date's own `+` and `-` know about durations
            return found[left == "Ops.difftime"]
        r.warn(f'Incompatible methods ("{left}", "{right}") for "{name}"')
        return None
    return found[0] if found else None


def call_builtin(
    r: Machine, call: Value, env: Environment, function: Builtin, args: Any, names: ArgNames
) -> Any:
    try:
        if function.body is None:
            x = dispatch_object(function, args, names)
            return use_method(r, call, env, function.name, x, args, names)
        if function.dispatch and args:
            group = function.dispatch if isinstance(function.dispatch, str) else None
            chosen = None
            if group in BINARY_GROUPS:
                operands = [force(arg) for arg in args[:2]]
                chosen = choose_operator_method(r, function.name, operands, env, group)
            elif is_object(x := force(args[0])):
                chosen = choose_method(r, function.name, dispatch_classes(x), env, group)
            if chosen is not None:
                return call_method(r, call, chosen, args, names)
        entry = body_entry(function, args, names, False)
    except Exception as failure:
        raise signalled(r, failure, MISSING if call is None else call) from None
    return entry.run(r, call, env, None, args)


def stand_in_call(head: Value, args: Sequence[Any], names: ArgNames) -> Call:
    """A short call to show for one that library code made: large values appear as `x` or `y`."""
    shown = [
        arg.expr if isinstance(arg, Promise)
        else _STAND_INS[place > 0] if isinstance(arg, RObject) and arg is not MISSING
        else arg
        for place, arg in enumerate(args)
    ]  # fmt: skip
    return Call(head, shown, names)


def apply(
    r: Machine,
    call: Value,
    env: Environment,
    function: Value,
    args: Sequence[Any],
    names: ArgNames,
    dispatch: Dispatch | None = None,
) -> Any:
    """Call any function. `call` is None if library code made the call."""
    if type(function) is Closure:
        call = call or stand_in_call(Symbol("FUN"), args, names)
        return call_closure(r, call, env, function, args, names, dispatch)
    if type(function) is Builtin:
        return call_builtin(r, call, env, function, args, names)
    raise RError("attempt to apply non-function", running_call(call))


def strict_entry(function: Builtin, args: Sequence[Any], names: ArgNames) -> tuple[Any, bool]:
    """A fast entry for values that are already evaluated, and whether it can see missing ones.

    It is None if the builtin needs promises.
    """
    if function.body is None:
        r: Any = current()
        if (key := (function, names or len(args))) not in r.method_cache:
            r.method_cache[key] = _strict_generic_entry(function, names)
        return r.method_cache[key], True
    entry = body_entry(function, args, names, True)
    return None if entry.needs_promises else entry.run, entry.sees_missing


def _strict_generic_entry(function: Builtin, names: ArgNames) -> Any:
    # For values with no class: the method's entry, and the names that R code must not have bound.
    entries: dict[Any, tuple[Any, Dispatch, list[Symbol]]] = {}
    is_positional = not (names and names[0])

    def dispatching(r: Machine, call: Value, env: Environment, _: None, args: Any) -> Any:
        attrs = getattr(x := args[0], "attrs", None)
        if not is_positional or type(x) is Call or (attrs and "class" in attrs):
            return call_builtin(r, call, env, function, args, names)
        key = dispatch_classes(x) if attrs and "dim" in attrs else type(x)
        if (known := entries.get(key)) is not None:
            for symbol in known[2]:
                if symbol.shadowed:
                    return call_builtin(r, call, env, function, args, names)
            return known[0](r, call, env, known[1], args)
        classes = (*dispatch_classes(x), "default")
        chosen = choose_method(r, function.name, classes, r.global_env)
        if chosen is not None and isinstance(method := chosen[0], Builtin) and method.body:
            with contextlib.suppress(RError):  # the ordinary call reports it
                if not (entry := body_entry(method, args, names, True)).needs_promises:
                    tried = [each[0] for each in _candidates(r, function.name, classes, None)]
                    entries[key] = entry.run, chosen[1], tried
        return call_builtin(r, call, env, function, args, names)

    return dispatching
