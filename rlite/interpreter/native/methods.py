"""S3 dispatch, which is settled while machine code is written."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from rlite.interpreter.native.closures import as_lambda, matched
from rlite.interpreter.native.operands import Known, UnsupportedError, call_of, unlabelled
from rlite.interpreter.strictness import syntax_of
from rlite.runtime.code import MISSING, Call, Closure, Symbol
from rlite.runtime.evaluator import current
from rlite.runtime.language import mentions
from rlite.runtime.values import Value

if TYPE_CHECKING:
    from rlite.interpreter.native.expressions import Expressions
    from rlite.interpreter.native.statements import Statements


_IMPLICIT_CLASSES = "NULL logical integer double numeric character factor matrix array list table"


class Choice(NamedTuple):
    """All that `NextMethod` needs."""

    generic: str
    rest: tuple[str, ...]  # the classes after the one that had the method
    arguments: Call  # the method's own formals, laid out as its caller gave them


def _chosen(w: Statements, generic: str, classes: tuple[str, ...], expr: Call) -> Known:
    for place, each in enumerate(classes, start=1):
        if Symbol(name := f"{generic}.{each}").shadowed or current().package_function(name):
            method = w.function_named(name)
            if type(method.value) is not Closure:
                return method
            if not mentions(method.value.definition.body, Symbol("NextMethod")):
                return method
            formals = matched(method.value.formals, Call(None, range(len(expr.args)), expr.names))
            if formals.pop("...", Call(None)).args:
                raise UnsupportedError
            own = Call(None, [*map(Symbol, sorted(formals, key=formals.__getitem__))], expr.names)
            return method._replace(choice=Choice(generic, classes[place:], own))
        w.shared.require_unbound(name)
    raise UnsupportedError


def method_call(w: Statements, function: Known, expr: Call) -> tuple[Known, Call]:
    """For a generic that only calls `UseMethod`, its method and the call to give that."""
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
    if len(body.args) != 1 or not expr.args or not is_first or type(body.args[0]) is not str:
        raise UnsupportedError
    generic, x = body.args[0], unlabelled(w.value(expr.args[0]))
    classes = getattr(x.value, "classes", ()) if isinstance(x, Known) else ()
    if isinstance(x, Known) and not classes:
        raise UnsupportedError
    for each in () if classes else _IMPLICIT_CLASSES.split():
        w.shared.require_unbound(name := f"{generic}.{each}")
        if current().package_function(name):
            raise UnsupportedError
    method = _chosen(w, generic, (*classes, "default"), expr)
    return method, Call(expr.function, (x, *expr.args[1:]), expr.names)


def next_method_call(w: Statements, named: Value) -> Call:
    """What `NextMethod()` stands for."""
    if (choice := w.scope.function and w.scope.function.choice) is None:
        raise UnsupportedError
    generic, rest, own = choice
    method = _chosen(w, generic, rest, own)
    if named not in (MISSING, generic) or type(method.value) is not Closure:
        raise UnsupportedError
    return call_of(method, *own.args, names=own.names)


def operator_method(w: Expressions, op: str, values: list[Any]) -> Known | None:
    """The closure for an operator, if all the operands that are lists have the same classes."""
    classes = {getattr(x.value, "classes", ()) for x in values if isinstance(x, Known)}
    first = classes.pop()[:1] if len(classes) == 1 else ()
    return w.function_named(name) if first and Symbol(name := f"{op}.{first[0]}").shadowed else None
