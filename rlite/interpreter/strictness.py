"""Which arguments a closure is sure to evaluate first, so that nobody can tell if that is early."""

from __future__ import annotations

from collections.abc import Callable, Container
from itertools import takewhile
from typing import Any

from rlite.interpreter.builtin import Builtin
from rlite.interpreter.compiler import inline_form
from rlite.interpreter.dispatch import strict_entry
from rlite.interpreter.matching import match_arguments
from rlite.interpreter.operators import KERNELS
from rlite.interpreter.sites import known_function
from rlite.runtime.code import DOTS, MISSING, Call, Closure, Symbol
from rlite.runtime.environment import Environment
from rlite.runtime.errors import RError
from rlite.runtime.values import Value

ASSIGNMENTS = ("<-", "=")
# The forms that evaluate one argument, after which anything may happen.
_BRANCHING = {"if": 0, "while": 0, "&&": 0, "||": 0, "switch": 0, "return": 0, "for": 1, "<<-": 1}
_SIMPLE_FORMS = frozenset((*KERNELS, "(", "$", "[", "[["))
# Common builtins that have no effect, so that the search can go on past them.
_PURE = frozenset(
    "length nrow ncol is.null is.na c list abs sqrt exp log sum mean var sd median min max floor"
    " round rev sort cumsum numeric rep seq_len seq_along t crossprod %*% dnorm".split()
)


def syntax_of(expr: Any) -> str | None:
    """The operator or keyword of a call that has its usual meaning."""
    return expr.head if isinstance(expr, Call) and inline_form(expr) else None


def member_key(expr: Any) -> str | None:
    """The `name` of `x$name` or `x[["name"]]`."""
    op = syntax_of(expr)
    if op not in ("$", "[[") or len(expr.args) != 2 or expr.names:
        return None
    key = getattr(expr.args[1], "name", expr.args[1]) if op == "$" else expr.args[1]
    return key if type(key) is str and key else None


class _Search:
    def __init__(
        self,
        formals: dict[str, Value],
        given: Container[str],
        env: Environment | None,
        may_change: Callable[[str], bool],
    ) -> None:
        self.formals, self.given, self.env, self.may_change = formals, given, env, may_change
        self.leading: list[str] = []
        self.settled: set[str] = set()

    def variable(self, name: str) -> bool:
        if name in self.settled:
            return True
        if name not in self.formals:
            return not self.may_change(name)
        self.settled.add(name)
        if name in self.given and name != "...":
            self.leading.append(name)
            return True
        return name != "..." and self.passes(self.formals[name])

    def builtin(self, symbol: Any) -> Builtin | None:
        if type(symbol) is not Symbol or symbol.name in self.formals or symbol.name in self.settled:
            return None
        function = symbol.builtin if self.env is None else known_function(self.env, symbol)
        return function if type(function) is Builtin else None

    def call(self, call: Call) -> bool:
        if call.head in self.formals:
            self.variable(str(call.head))
        function, args = self.builtin(call.function), call.args
        if function is None or not args or DOTS in args or MISSING in args:
            return False
        if function.name == "UseMethod":
            if len(args) == 1:
                self.variable(next(iter(self.formals), "..."))
            return False
        try:
            is_strict = strict_entry(function, args, call.names)[0] is not None
        except RError:
            return False
        if not is_strict or (call.names and call.names[0]):
            return False
        named = [arg for name, arg in call.items() if name and isinstance(arg, (Call, Symbol))]
        if len(named) > 1 or (function.body is None and not function.strict and len(args) > 1):
            self.passes(args[0])  # the order of the others is the builtin's affair
            return False
        return all(map(self.passes, args)) and function.name in _PURE

    def passes(self, expr: Any) -> bool:
        """Go through an expression; say whether the code surely goes on, with no effect so far."""
        if not isinstance(expr, Call):
            return expr is MISSING or not isinstance(expr, Symbol) or self.variable(expr.name)
        head, args = syntax_of(expr), expr.args
        if head is None:
            return self.call(expr)
        if head in ASSIGNMENTS:
            if not self.passes(args[1]):
                return False
            if type(args[0]) is not Symbol:
                return self.passes(args[0]) if syntax_of(args[0]) in ("$", "[", "[[") else False
            self.settled.add(args[0].name)
            return True
        if head in _BRANCHING:
            self.passes(args[_BRANCHING[head]] if args else None)
        if head in (*_BRANCHING, "repeat", "break", "next"):
            return False
        return head == "function" or all(map(self.passes, args[:1] if head == "$" else args))


def leading_arguments(
    formals: dict[str, Value],
    body: Value,
    given: Container[str],
    env: Environment | None,
    may_change: Callable[[str], bool] = lambda _: True,
) -> list[str]:
    """Those `given` that a body evaluates before it has an effect, or reads what may change."""
    search = _Search(formals, given, env, may_change)
    search.passes(body)
    return search.leading


def _is_simple(expr: Value) -> bool:
    """Whether an expression calls no function, which could ask who had called it."""
    return not isinstance(expr, Call) or (
        syntax_of(expr) in _SIMPLE_FORMS and all(map(_is_simple, expr.args))
    )


def leading_places(function: Closure, call: Call) -> list[int]:
    """The arguments of a call that may be evaluated just ahead of it, in the order to do so."""
    definition, shape = function.definition, call.names or len(call.args)
    if shape not in definition.leading:
        supplied = match_arguments(tuple(function.formals), call.args, call.names).supplied
        names = leading_arguments(function.formals, definition.body, supplied, function.env)
        definition.leading[shape] = [supplied[name] for name in names]
    places = takewhile(lambda place: _is_simple(call.args[place]), definition.leading[shape])
    return [place for place in places if isinstance(call.args[place], (Call, Symbol))]
