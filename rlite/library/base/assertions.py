"""`stopifnot`."""

from __future__ import annotations

from rlite.interpreter.conditions import method_call
from rlite.library.api import (
    Caller,
    Lazy,
    LazyDots,
    Promise,
    RError,
    Value,
    builtin,
)
from rlite.runtime.build import boxed
from rlite.runtime.code import Call
from rlite.runtime.coerce import as_strings
from rlite.runtime.environment import Frame
from rlite.runtime.values import Logical
from rlite.syntax.deparse import deparse


def _failure_text(expr: Value, value: Value) -> str:
    lines = deparse(expr)
    text = f"{lines[0]} ..." if len(lines) > 1 else lines[0]
    if isinstance(expr, Call) and expr.head == "all.equal" and len(expr.args) >= 2:
        left, right = (deparse(arg, max_lines=1)[0] for arg in expr.args[:2])
        return f"{left} and {right} are not equal:\n  " + "\n  ".join(as_strings(value)[:3])
    is_many = isinstance(value, Logical) and len(value) > 1
    return f"{text} {'are not all' if is_many else 'is not'} TRUE"


@builtin("stopifnot(..., exprs, exprObject, local = TRUE)", visible=False)
def stopifnot(caller: Caller, dots: LazyDots, exprs: Lazy | None) -> None:
    """Raise an error unless every condition is TRUE. A condition's name is its message."""
    checks = dots.items()
    if exprs is not None:
        is_block = isinstance(exprs.expr, Call) and exprs.expr.head == "{"
        checks += (
            [(None, Promise(e, caller)) for e in exprs.expr.args] if is_block else [(None, exprs)]
        )
    where = method_call(caller.call, caller.dispatch) if isinstance(caller, Frame) else None
    for name, check in checks:
        value = check.force()
        if value is not True and not (
            isinstance(truths := boxed(value), Logical) and (truths.data == 1).all()
        ):
            raise RError(name or _failure_text(check.expr, value), where)
