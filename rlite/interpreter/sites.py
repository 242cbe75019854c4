"""Call sites: finding the function, and making the arguments' promises."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from rlite.interpreter.builtin import Builtin
from rlite.interpreter.closures import call_closure, reads_promises
from rlite.interpreter.dispatch import apply, call_builtin, strict_entry
from rlite.interpreter.entries import body_entry
from rlite.interpreter.samples import sampled
from rlite.runtime.build import SCALAR_CLASSES
from rlite.runtime.code import DOTS, MISSING, Call, Closure, Function, Symbol
from rlite.runtime.environment import (
    INDIRECT,
    ActiveBinding,
    Dots,
    Environment,
    Frame,
    NamedEnvironment,
    Owned,
    Promise,
    force,
    is_missing,
)
from rlite.runtime.errors import RError, missing_argument
from rlite.runtime.evaluator import current
from rlite.runtime.values import ArgNames, Value

if TYPE_CHECKING:
    from rlite.interpreter.machine import Machine


# How an argument is passed: in a promise; as a value if that needs no code run; as a value unless
# it is missing; always as a value.
LAZY, AT_HAND, LEADING, STRICT = range(4)
_MOST_PLANS = 16


def lookup_function(env: Environment | None, symbol: Symbol) -> Any:
    """The nearest function of this name, passing over other values; None if there is none."""
    name = symbol.name
    while env is not None:
        if name in env.vars:
            value = env.vars[name]
            if type(value) is Closure:
                return value
            if value is MISSING:
                raise missing_argument(name)
            if type(value) in INDIRECT and type(value) is not Owned:
                value = value.read(env, name)
            if isinstance(value, Function):
                if type(env) is NamedEnvironment and env.is_standard and not symbol.shadowed:
                    symbol.builtin = value
                return value
        env = env.parent
    return None


def known_function(env: Environment, symbol: Symbol) -> Any:
    """As `lookup_function`, but None if finding out would run R code."""
    scope: Environment | None = env
    while scope is not None and symbol.builtin is None:
        bound = scope.vars.get(symbol.name)
        if bound is MISSING or isinstance(bound, ActiveBinding):
            return None
        if isinstance(bound, Promise) and bound.env is not None:
            return None
        if isinstance(force(bound), Function):
            break
        scope = scope.parent
    return symbol.builtin or lookup_function(env, symbol)


def exported_function(head: Call) -> Any:
    """What `package::name` stands for, if that is a builtin of a loaded package."""
    names = [getattr(arg, "name", None) for arg in head.args]
    r: Any = current()
    home = r.namespaces.get(names[0]) if len(names) == 2 else None
    found = home and home.get(names[1])
    return found if type(found) is Builtin else None


def find_function(env: Environment, symbol: Symbol, call: Value = MISSING) -> Any:
    function = lookup_function(env, symbol)
    if function is None:
        error = RError(f'could not find function "{symbol.name}"', call)
        error.env = env
        raise error
    return function


def dots_of(env: Environment) -> Dots:
    scope = env.where("...")
    dots = None if scope is None else scope.vars["..."]
    if not isinstance(dots, Dots):
        raise RError("'...' used in an incorrect context")
    return dots


def dot_number(name: str) -> int:
    """The n of a name `..n`, else 0."""
    return int(name[2:]) if name.startswith("..") and name[2:].isdecimal() else 0


def dot_element(env: Environment, number: int) -> Any:
    """The argument that `..n` stands for, not yet evaluated."""
    values = dots_of(env).values
    if not 1 <= number <= len(values):
        raise RError(f"the ... list contains fewer than {number} element{'s' * (number != 1)}")
    return values[number - 1]


def is_lazy(expr: Value) -> bool:
    return isinstance(expr, (Call, Symbol)) and expr is not MISSING


def _is_literal(expr: Value) -> bool:
    if isinstance(expr, Call):
        is_negation = expr.head == "-" and len(expr.args) == 1 and not Symbol("-").shadowed
        return is_negation and type(expr.args[0]) is float
    return type(expr) in SCALAR_CLASSES


def _constant(value: Value, r: Machine, *_: object) -> Value:
    r.visible = True
    return value


def supplied_arguments(call: Call, env: Environment) -> tuple[list[Any], ArgNames]:
    """The promises for a call's arguments, with `...` spliced in, and their names."""
    args: list[Any] = []
    names: list[str | None] = []
    given = call.names
    for place, expr in enumerate(call.args):
        if expr is DOTS:
            dots = env.vars.get("...")
            dots = dots if type(dots) is Dots else dots_of(env)
            args += dots.values
            names += dots.names or [None] * len(dots.values)
        else:
            args.append(Promise(expr, env) if is_lazy(expr) else expr)
            names.append(given[place] if given else None)
    return args, tuple(names) if any(names) else None


class Site:
    """One call in the code.

    Hot code evaluates some arguments itself, in place of making promises, as `plan` says for the
    `function` that was last called: a builtin's entry or None for a closure, then each one's mode.
    """

    __slots__ = ("call", "function", "has_dots", "names", "parts", "plan", "plans", "symbol")

    def __init__(self, call: Call) -> None:
        self.call = call
        self.names = call.names
        head = Symbol(call.function) if isinstance(call.function, str) else call.function
        self.symbol = head if isinstance(head, Symbol) else None
        self.has_dots = DOTS in call.args
        self.parts = [(expr, is_lazy(expr)) for expr in call.args]
        self.function: Any = MISSING
        self.plan: tuple[Any, ...] | None = None
        self.plans: dict[Any, tuple[Any, ...] | None] = {}

    def run(self, r: Machine, env: Environment) -> Any:
        symbol = self.symbol
        if symbol is None:
            return self.invoke(r, env, r.eval(self.call.function, env))
        return self.invoke(r, env, symbol.builtin or find_function(env, symbol, self.call))

    def invoke(self, r: Machine, env: Environment, function: Any) -> Any:
        if self.has_dots:
            args, names = supplied_arguments(self.call, env)
        else:
            args, names = [], self.names
            for expr, is_code in self.parts:
                args.append(Promise(expr, env) if is_code else expr)
        if type(function) is Closure:
            return call_closure(r, self.call, env, function, args, names)
        if type(function) is not Builtin:
            return apply(r, self.call, env, function, args, names)
        if self.call.sample is None:
            run = partial(call_builtin, r, self.call, env, function, args, names)
            return sampled(r, self.call, function, run)
        return call_builtin(r, self.call, env, function, args, names)

    def adapt(self, r: Machine, env: Environment, function: Any) -> tuple[Any, ...] | None:
        """The plan for a function; None if the call is to be left to `invoke`."""
        key = function.definition if type(function) is Closure else function
        is_new = type(function) is Builtin and self.call.sample is None
        if is_new or not isinstance(function, Function):
            return None
        if key not in self.plans:
            if len(self.plans) > _MOST_PLANS:
                self.plans.clear()
            try:
                make = self._closure_plan if type(function) is Closure else self._builtin_plan
                self.plans[key] = make(function, env) or self._lazy_plan(function)
            except RError:  # which the ordinary call reports
                self.plans[key] = None
        self.function, self.plan = function, self.plans[key]
        return self.plan

    def _lazy_plan(self, function: Any) -> tuple[Any, ...] | None:
        if function.body is None or function.dispatch:
            return None
        return body_entry(function, self.call.args, self.names, False).run, *[LAZY] * len(
            self.parts
        )

    def _closure_plan(self, function: Any, env: Environment) -> tuple[Any, ...]:
        from rlite.interpreter import strictness  # it imports the compiler

        modes = [LAZY] * len(self.parts)
        if not reads_promises(function.definition):
            places = strictness.leading_places(function, self.call)
            for count, place in enumerate(places, start=1):
                if places[:count] == sorted(places[:count]):
                    modes[place] = LEADING
                elif isinstance(self.call.args[place], Symbol):
                    modes[place] = AT_HAND
        return None, *modes

    def _builtin_plan(self, function: Any, env: Environment) -> tuple[Any, ...] | None:
        args = self.call.args
        later = [is_code for _, is_code in self.parts[1:]]
        if function.body is None and (
            not args or (not function.strict and (any(later) or self.names))
        ):
            return None
        entry, sees_missing = strict_entry(function, args, self.names)
        if entry and function.name == "c" and all(map(_is_literal, args)):
            value = current().eval(Call(function, args, self.names), env)
            return (partial(_constant, value), *[STRICT] * len(args))
        if entry and function.body is not None:
            # Calls, and a function's promises, may draw random numbers, so their order shows.
            kinds = (Call, Symbol) if isinstance(env, Frame) else Call
            order = body_entry(function, args, self.names, True).order
            if (calls := [at for at in order if isinstance(args[at], kinds)]) != sorted(calls):
                return None
        if sees_missing and isinstance(env, Frame) and isinstance(env.function, Closure):
            # A formal that is passed on may be missing in some later call.
            exprs = args[function.body is None :]
            if any(isinstance(e, Symbol) and e.name in env.function.formals for e in exprs):
                return None
        return entry and (entry, *[STRICT] * len(args))


def missing_or_passed(env: Environment, symbol: Symbol, mode: int) -> Any:
    """A variable as an argument. A closure may take one that is missing."""
    if mode == AT_HAND or (mode == LEADING and is_missing(env.vars.get(symbol.name))):
        return Promise(symbol, env)
    return env.lookup(symbol.name)
