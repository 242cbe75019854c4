"""S3 dispatch on lists, which is settled while machine code is written."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rlite.interpreter.native.closures import as_lambda
from rlite.interpreter.native.operands import (
    Known,
    UnsupportedError,
)
from rlite.interpreter.strictness import syntax_of
from rlite.runtime.evaluator import current
from rlite.runtime.values import Call, Symbol

if TYPE_CHECKING:
    from rlite.interpreter.native.expressions import Expressions
    from rlite.interpreter.native.statements import Statements


def method_call(w: Statements, function: Known, expr: Call) -> tuple[Known, Call]:
    """For a generic that only calls `UseMethod` on a list, its method and the call to give that."""
    body = as_lambda(function).body
    while syntax_of(body) == "{" and len(body.args) == 1:
        body = body.args[0]
    if getattr(body, "head", None) != "UseMethod":
        return function, expr
    w.shared.require_unbound("UseMethod")
    first = expr.names and expr.names[0]
    formal = next(iter(as_lambda(function).formals), "")
    is_first = first == formal or not (
        first or any(formal.startswith(n) for n in expr.names or () if n)
    )
    is_plain = len(body.args) == 1 and expr.args and is_first
    x = w.value(expr.args[0]) if is_plain and type(body.args[0]) is str else None
    for each in getattr(x.value, "classes", ()) if isinstance(x, Known) else ():
        if Symbol(name := f"{body.args[0]}.{each}").shadowed or current().package_function(name):
            return w.function_named(name), Call(expr.function, (x, *expr.args[1:]), expr.names)
        w.shared.require_unbound(name)
    raise UnsupportedError


def operator_method(w: Expressions, op: str, values: list[Any]) -> Known | None:
    """The closure for an operator, if all the operands that are lists have the same classes."""
    classes = {getattr(x.value, "classes", ()) for x in values if isinstance(x, Known)}
    first = classes.pop()[:1] if len(classes) == 1 else ()
    return w.function_named(name) if first and Symbol(name := f"{op}.{first[0]}").shadowed else None
