"""Questions about unevaluated code."""

from __future__ import annotations

from rlite.runtime.values import Call, Symbol, Value


def symbols_in(expr: Value) -> list[str]:
    """`all.vars`, with repeats."""
    if isinstance(expr, Call):
        return [name for arg in expr.args for name in symbols_in(arg)]
    return [expr.name] if isinstance(expr, Symbol) and expr.name else []
