"""Builtins that stand for other code: `with`, `local`, `NextMethod`, `tryCatch` and the like."""

from __future__ import annotations

from typing import Any

from rlite.interpreter.native import calls, closures
from rlite.interpreter.native.calls import writes
from rlite.interpreter.native.containers import column_names
from rlite.interpreter.native.conversion import identity
from rlite.interpreter.native.methods import next_method_call
from rlite.interpreter.native.operands import (
    FRAME,
    LOGICAL,
    Known,
    Record,
    UnsupportedError,
    bare,
    call_of,
)
from rlite.interpreter.native.statements import Statements
from rlite.interpreter.strictness import syntax_of
from rlite.runtime.code import DOTS, MISSING, Call, Symbol
from rlite.runtime.language import mentions
from rlite.runtime.values import RList

_DOT = Symbol(".")


@writes("with", "data, expr")
def _with(w: Statements, name: str, data: Any, expr: Any) -> Any:
    if not isinstance(x := w.value(data), Known):
        raise UnsupportedError
    w.require_no_method(name, (*getattr(x.value, "classes", ()), "list"))
    return _among_columns(w, x, expr)


def _among_columns(w: Statements, x: Known, expr: Any) -> Any:
    names = identity(x.value)[0] if type(x.value) is RList else column_names(x.value)
    if not (names := x.value.names if type(x.value) is Record else names):
        raise UnsupportedError
    used = {each for each in names if each and mentions(expr, Symbol(each))}
    columns = {each: closures.settled(w, call_of("[[", x, each)) for each in sorted(used)}
    if mentions(expr, Symbol("return")) or any(
        isinstance(column, Known) for column in columns.values()
    ):
        raise UnsupportedError
    return closures.among(w, expr, columns)


@writes("subset", "x, subset")
def _rows_where(w: Statements, name: str, x: Any, subset: Any) -> Any:
    if not column_names(getattr(frame := w.value(x), "value", None)) or subset is MISSING:
        raise UnsupportedError
    w.require_no_method(name, FRAME, but_ours=True)
    is_kept = w.lasting(w.items(w.data(_among_columns(w, frame, subset), LOGICAL, LOGICAL)))
    w.check("eq", is_kept.size, w.count_of(call_of(Known("nrow"), frame)))
    return w.value(call_of("[", frame, call_of(Known("which"), bare(is_kept)), MISSING))


@writes("local", "expr")
def _apart(w: Statements, name: str, expr: Any) -> Any:
    return closures.among(w, expr, {})


@writes("match.fun", "FUN")
def _function(w: Statements, name: str, fun: Any) -> Known:
    if not isinstance(function := w.value(fun), Known) or not hasattr(function.value, "formals"):
        raise UnsupportedError
    return function


@writes("NextMethod", "generic")
def _next_method(w: Statements, name: str, generic: Any) -> Any:
    return w.value(next_method_call(w, generic))


@writes(" ".join(calls.GUARDS), "...")
def _guarded(w: Statements, name: str, dots: Call) -> Any:
    return w.value(calls.unguarded(w, call_of(name, *dots.args, names=dots.names)))


@writes("%>%", "lhs, rhs")
def _piped(w: Statements, name: str, lhs: Any, rhs: Any) -> Any:
    step = Call(rhs) if type(rhs) is Symbol else rhs
    if lhs is _DOT or getattr(step, "head", None) is None or syntax_of(step) or DOTS in step.args:
        raise UnsupportedError
    others = [arg for arg in step.args if arg is not _DOT]
    is_labelled = step.head in ("cbind", "rbind")  # by the dot
    if (
        is_labelled
        or len(step.args) - len(others) > 1
        or mentions(Call(step.function, others), _DOT)
    ):
        raise UnsupportedError
    x = call_of("(", lhs)
    if _DOT in step.args:
        return w.value(Call(step.function, [x if a is _DOT else a for a in step.args], step.names))
    return w.value(Call(step.function, (x, *step.args), step.names and (None, *step.names)))
