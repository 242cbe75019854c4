"""`sapply` and its kin, within code that is itself machine code."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rlite.interpreter.native import calls, closures
from rlite.interpreter.native.boxes import is_list
from rlite.interpreter.native.calls import writes
from rlite.interpreter.native.closures import written_as
from rlite.interpreter.native.conversion import identity
from rlite.interpreter.native.lists import is_of_few_functions, stepper, with_function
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
from rlite.runtime.code import MISSING, Call


def gathered(
    w: Statements, size: str, result: Callable[[str], Any], names: Names, joins: bool = False
) -> Items:
    """The results for each position, as a vector, or unless it `joins` as a matrix's columns."""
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
            if isinstance(x, Items) and not joins:
                w.check("eq", w.load("i64", height), x.size)
        w.store("i64", w.as_items(x).size, height)
        w.store("i64", w.code(so_far | x.tag), code)
        w.append(store, w.as_items(x))
    tag = x.tag._replace(registers=frozenset((w.load("i64", code),))) | LOGICAL
    results = w.held(store, w.field(store, LENGTH), tag)
    if joins:
        return results._replace(axes=NO_NAMES if (names, *x.axes) == (None, None) else (UNTRACKED,))
    if isinstance(x, Scalar):
        return results._replace(axes=(names if x.axes == NO_NAMES else UNTRACKED,))
    w.check("sgt", rows := w.load("i64", height), "1")
    return results._replace(axes=(x.axes[0], names), dims=(rows, size))


def caller(w: Statements, fun: Any, dots: Call, *options: Any) -> Callable[..., Call]:
    """Makes the call of `fun` on some operands."""
    if any(option is not MISSING for option in options):
        raise UnsupportedError
    function = calls.passed_function(w, fun)
    with w.shared.without_effects():
        extra = closures.settled(w, dots)

    def call(*operands: Any) -> Call:
        names = extra.names and (*[None] * len(operands), *extra.names)
        return call_of(function, *operands, *extra.args, names=names)

    return call


def sequence(
    w: Statements, expr: Any, uses_texts: bool = True
) -> tuple[Callable[[str], Any], str, Names]:
    """What is stepped through, how many they are, and the names that they give the results."""
    if isinstance(x := w.value(expr), Known):
        return *stepper(w, x), identity(x.value)[0]
    if is_list(x):
        return *stepper(w, x), x.axes[0]
    x = w.checked(w.as_items(w.data(x, LOGICAL)))
    if x.tag.least == TEXT.least and uses_texts:
        return *stepper(w, x), UNTRACKED
    x = w.narrowed(x, LOGICAL, DOUBLE) if uses_texts else x
    return *stepper(w, x), None if x.dims else x.axes[0]


@writes("sapply", "X, FUN, ..., simplify, USE.NAMES")
def _sapply(w: Statements, name: str, x: Any, fun: Any, dots: Call, *options: Any) -> Operand:
    if calls.is_call_of(w, x, "split"):
        return w.data(call_of(Known(".sapply.split"), x, caller(w, fun, dots, *options)))
    x, call = w.value(x), caller(w, fun, dots, *options)
    if isinstance(x, Known) and is_of_few_functions(x.value):

        def result(at: str) -> Any:
            index = w.integer(w.count_by("add", at, "1"))
            return with_function(w, x, index, lambda function: w.data(call(function)))

        return gathered(w, stepper(w, x)[1], result, identity(x.value)[0])
    item, size, names = sequence(w, x)
    return gathered(w, size, lambda at: call(item(at)), names)


def in_step(
    w: Statements, fun: Any, dots: Call, *options: Any
) -> tuple[str, Callable[[str], Any], Names]:
    """The number of calls of `fun` on the elements of several sequences, each call, their names."""
    call, sources = caller(w, fun, Call(None), *options), [sequence(w, x) for x in dots.args]
    if not sources or dots.names:
        raise UnsupportedError
    _, size, names = sources[0]
    for _, other, _ in sources:
        w.check("eq", other, size)
    return size, lambda at: call(*[item(at) for item, _, _ in sources]), names


@writes("mapply", "FUN, ..., MoreArgs, SIMPLIFY, USE.NAMES")
def _mapply(w: Statements, name: str, fun: Any, dots: Call, *options: Any) -> Operand:
    return gathered(w, *in_step(w, fun, dots, *options))


@writes("Reduce", "f, x, init, right = FALSE, accumulate = FALSE")
def _reduce(w: Statements, name: str, f: Any, x: Any, init: Any, right: Any, keeps: Any) -> Any:
    if right is not False or type(keeps) is not bool:
        raise UnsupportedError
    known = {"f": calls.passed_function(w, f), "x": closures.settled(w, x)}
    if init is MISSING:
        start, steps = "total <- x[[1]]", "seq_len(length(x) - 1) + 1L"
    else:
        start, steps, known["total"] = "NULL", "seq_along(x)", closures.settled(w, init)
    step, result = "total <- f(total, x[[i]])", "total"
    if keeps:
        keep = "stopifnot(length(total) == 1); all <- c(all, total)"
        start, step, result = f"{start}; all <- NULL; {keep}", f"{{ {step}; {keep} }}", "all"
    totals = written_as(w, f"{start}; for (i in {steps}) {step}; {result}", **known)
    if keeps and (w.data(totals).axes != NO_NAMES or getattr(known["x"], "axes", 0) != NO_NAMES):
        raise UnsupportedError
    return w.data(totals) if keeps else totals


@writes("vapply", "X, FUN, FUN.VALUE, ..., USE.NAMES")
def _vapply(
    w: Statements, name: str, x: Any, fun: Any, fun_value: Any, dots: Call, use_names: Any
) -> Operand:
    (item, size, names), model = sequence(w, x), w.scalar(fun_value)
    call = caller(w, fun, dots, use_names)

    def result(at: str) -> Operand:
        value = w.numbers(call(item(at)))
        w.check("sle", w.code(value.tag), w.code(model.tag))
        return Scalar(w.as_scalar(value).number, DOUBLE)

    return gathered(w, size, result, names)._replace(tag=model.tag)


@writes("apply", "X, MARGIN, FUN, ..., simplify")
def _apply(
    w: Statements, name: str, x: Any, margin: Any, fun: Any, dots: Call, simplify: Any
) -> Operand:
    matrix = w.lent(w.items(x))
    if type(margin) not in (int, float) or margin not in (1, 2) or matrix.dims is None:
        raise UnsupportedError
    call, axis = caller(w, fun, dots, simplify), int(margin) - 1

    def result(at: str) -> Any:
        subscripts = (w.integer(w.count_by("add", at, "1")), MISSING)[:: -1 if axis else 1]
        value = w.data(call(w.value(call_of("[", matrix, *subscripts))))
        return w.as_scalar(value) if isinstance(value, Scalar) else value

    return gathered(w, matrix.dims[axis], result, matrix.axes[axis])
