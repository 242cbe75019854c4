"""Functions that the code itself makes, and the variables of their makers that they use."""

from __future__ import annotations

from copy import copy
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from rlite.interpreter.native.closure_variables import GONE, Fields
from rlite.interpreter.native.operands import Items, Known, Scalar, Store, UnsupportedError
from rlite.interpreter.native.promises import Postponed
from rlite.interpreter.native.scopes import Scope, made_within
from rlite.runtime.code import MISSING, Call, Symbol
from rlite.runtime.language import mentions

if TYPE_CHECKING:
    from rlite.interpreter.native.statements import Statements

Captured = dict[tuple[int, str], Any]  # by how many scopes further out each is, and its name


class Local(NamedTuple):
    """A function that was made in one of those scopes."""

    code: Any
    depth: int


def _around(w: Statements, function: Known) -> list[Scope]:
    return [scope for scope in made_within(function) if scope is not w.outermost]


def captured(w: Statements, function: Known) -> Captured:
    """What a local function needs handed to it, to be written as a function of its own."""
    scopes, found = _around(w, function), Captured()
    every = [
        (depth, name, x)
        for depth, scope in enumerate(scopes)
        for name, x in scope.variables.items()
    ]
    pending = [function.value]
    while pending:
        parts = [pending[-1].body, *pending.pop().formals.values()]
        for depth, name, x in every:
            symbol = Symbol(name.partition("\0")[0])  # of the list, if it is a `field_name`
            if (depth, name) in found or not any(mentions(part, symbol) for part in parts):
                continue
            x = x.operand if isinstance(x, Postponed) and x.operand is not None else x
            if isinstance(x, Known) and x.scope in scopes:
                pending.append(x.value)
                found[depth, name] = Local(x.value, scopes.index(x.scope))
            elif isinstance(x, (Store, Scalar, Items, Fields)) or (
                isinstance(x, Known) and x.place
            ):
                found[depth, name] = w.lent(x) if isinstance(x, Items) else x
            elif isinstance(x, Postponed) or (isinstance(x, Known) and x.value is not MISSING):
                raise UnsupportedError  # it may be a function, which a call must not pass over
    return {key: found[key] for key in sorted(found)}


def rehomed(w: Statements, function: Known, variables: Captured) -> Known:
    """The function in copies of the scopes around it, which hold these variables and no others."""
    scopes = [*map(copy, _around(w, function))]
    for inner, outer in pairwise(scopes):
        inner.parent = outer
    for scope in scopes:
        scope.variables = dict.fromkeys((*scope.variables, *scope.assigned.names), GONE)
    for (depth, name), x in variables.items():
        if isinstance(x, Local):
            x = Known(x.code, scope=scopes[x.depth])
        scopes[depth].variables[name] = (
            x._replace(scope=scopes[depth]) if isinstance(x, Fields) else x
        )
    return function._replace(scope=scopes[0])


def is_steady(w: Statements, expr: Any) -> bool:
    """Whether an argument would have the same value whenever it was evaluated."""
    if isinstance(expr, Call):
        return expr.head == "function"
    if type(expr) is not Symbol:
        return not isinstance(expr, Items)
    name, home = expr.name, w.home(expr.name, w.scope)
    scope = home if isinstance(home, Scope) else w.outermost
    if name in scope.formals and not scope.has_steady_arguments:
        return False
    most, assigned = int(scope is not w.outermost and name not in scope.formals), scope.assigned
    is_changed = name in (*assigned.parts, *assigned.lists, *w.shared.facts.outer_names)
    return not is_changed and assigned.wholes.count(name) <= most
