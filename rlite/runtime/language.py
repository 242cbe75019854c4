"""Questions about unevaluated code."""

from __future__ import annotations

from rlite.runtime.values import Call, RList, Symbol, Value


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
