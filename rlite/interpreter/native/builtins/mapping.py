"""`sapply` and its kin, within code that is itself machine code."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rlite.interpreter.native import calls
from rlite.interpreter.native.calls import Lambda, writes
from rlite.interpreter.native.operands import (
    DOUBLE,
    LENGTH,
    LOGICAL,
    NO_NAMES,
    TEXT,
    UNTRACKED,
    Items,
    Known,
    Names,
    Operand,
    Scalar,
    UnsupportedError,
    call_of,
)
from rlite.interpreter.native.statements import Statements
from rlite.runtime.values import MISSING, Call


def _gathered(w: Statements, size: str, result: Callable[[str], Any], names: Names) -> Items:
    """The results for each position, as a vector, or as the columns of a matrix."""
    w.check("sgt", size, "0")
    w.set_field(store := w.spare(size), LENGTH, "0")
    code, height = w.cell("i64", w.code(LOGICAL)), w.cell("i64", "0")
    with w.positions(size) as position:
        w.check_interrupt()
        x = w.data(result(position), LOGICAL)
        if len(x.axes) > 1:
            raise UnsupportedError
        so_far = x.tag._replace(registers=frozenset((w.load("i64", code),)))
        with w.when(w.holds("ne", position, "0")):
            w.common(so_far, x.tag)
            if isinstance(x, Items):
                w.check("eq", w.load("i64", height), x.size)
        w.store("i64", w.as_items(x).size, height)
        w.store("i64", w.code(so_far | x.tag), code)
        w.append(store, w.as_items(x))
    tag = x.tag._replace(registers=frozenset((w.load("i64", code),))) | LOGICAL
    results = w.held(store, w.field(store, LENGTH), tag)
    if isinstance(x, Scalar):
        return results._replace(axes=(names if x.axes == NO_NAMES else UNTRACKED,))
    w.check("sgt", rows := w.load("i64", height), "1")
    return results._replace(axes=(x.axes[0], names), dims=(rows, size))


def _caller(w: Statements, fun: Any, dots: Call, *options: Any) -> Callable[[Operand], Call]:
    """Makes the call of `fun` on an operand."""
    if any(option is not MISSING for option in options):
        raise UnsupportedError
    function = calls.callee(w, fun)
    with w.shared.without_effects():
        extra = calls.settled(w, dots)
    return lambda x: call_of(function, x, *extra.args, names=extra.names and (None, *extra.names))


def _sequence(w: Statements, expr: Any) -> tuple[Items, Names]:
    """What is stepped through, and the names that it gives the results."""
    x = w.checked(w.as_items(w.data(expr, LOGICAL)))
    if x.tag.least == TEXT.least:
        return x, UNTRACKED
    return w.narrowed(x, LOGICAL, DOUBLE), None if x.dims else x.axes[0]


@writes("sapply", "X, FUN, ..., simplify, USE.NAMES")
def _sapply(w: Statements, name: str, x: Any, fun: Any, dots: Call, *options: Any) -> Operand:
    items, names = _sequence(w, x)
    call = _caller(w, fun, dots, *options)
    return _gathered(w, items.size, lambda at: call(Scalar(items.at(at), items.tag)), names)


@writes("vapply", "X, FUN, FUN.VALUE, ..., USE.NAMES")
def _vapply(
    w: Statements, name: str, x: Any, fun: Any, fun_value: Any, dots: Call, use_names: Any
) -> Operand:
    (items, names), model = _sequence(w, x), w.scalar(fun_value)
    call = _caller(w, fun, dots, use_names)

    def result(at: str) -> Operand:
        value = w.numbers(call(Scalar(items.at(at), items.tag)))
        w.check("sle", w.code(value.tag), w.code(model.tag))
        return Scalar(w.as_scalar(value).number, DOUBLE)

    return _gathered(w, items.size, result, names)._replace(tag=model.tag)


@writes("replicate", "n, expr")
def _replicate(w: Statements, name: str, n: Any, expr: Any) -> Operand:
    function = Known(Lambda({}, expr), scope=w.scope)
    return _gathered(w, w.count_of(n), lambda _: calls.inlined(w, function, {}), None)


@writes("apply", "X, MARGIN, FUN, ..., simplify")
def _apply(
    w: Statements, name: str, x: Any, margin: Any, fun: Any, dots: Call, simplify: Any
) -> Operand:
    matrix = w.lent(w.items(x))
    if type(margin) not in (int, float) or margin not in (1, 2) or matrix.dims is None:
        raise UnsupportedError
    call, axis = _caller(w, fun, dots, simplify), int(margin) - 1

    def result(at: str) -> Any:
        subscripts = (w.integer(w.count_by("add", at, "1")), MISSING)[:: -1 if axis else 1]
        value = w.data(call(w.value(call_of("[", matrix, *subscripts))))
        return w.as_scalar(value) if isinstance(value, Scalar) else value

    return _gathered(w, matrix.dims[axis], result, matrix.axes[axis])
