"""Questions about unevaluated code, and small changes to calls."""

from __future__ import annotations

from rlite.runtime.code import Call, Symbol
from rlite.runtime.environment import Dots
from rlite.runtime.values import RList, Value


def mentions(expr: Value, name: Symbol) -> bool:
    """Whether a name occurs in some code, as a variable or as a function."""
    if not isinstance(expr, Call):
        return expr is name or (isinstance(expr, RList) and any(mentions(e, name) for e in expr))
    return mentions(expr.function, name) or any(mentions(arg, name) for arg in expr.args)


def symbols_in(expr: Value) -> list[str]:
    """`all.vars`, with repeats."""
    if isinstance(expr, Call):
        return [name for arg in expr.args for name in symbols_in(arg)]
    return [expr.name] if isinstance(expr, Symbol) and expr.name else []


def called(call: Call, name: str) -> Call:
    """A method's call under the name of its generic."""
    return Call(Symbol(name), call.args, call.names)


def with_first_argument(call: Call, argument: Value) -> Call:
    """A call with an unnamed argument ahead of its own, as a pipe makes it."""
    names = None if call.names is None else (None, *call.names)
    return Call(call.function, (argument, *call.args), names)


def list_arguments(items: RList) -> Dots:
    """The elements of a list as the arguments of a call."""
    return Dots(items.data, tuple(name or None for name, _ in items.items()) or None)
