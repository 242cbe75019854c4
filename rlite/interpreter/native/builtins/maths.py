"""Functions of each element, and questions about a value."""

from __future__ import annotations

from functools import partial, reduce
from typing import Any

from rlite.interpreter.native.calls import writes
from rlite.interpreter.native.emitter import literal
from rlite.interpreter.native.expressions import NOTHING, Expressions
from rlite.interpreter.native.operands import (
    DOUBLE,
    INTEGER,
    LOGICAL,
    NO_NAMES,
    TEXT,
    Items,
    Known,
    Operand,
    Scalar,
    Tag,
    UnsupportedError,
    bare,
    call_of,
)
from rlite.interpreter.native.operations import ZERO
from rlite.runtime.code import MISSING, Call, Symbol

# The name in LLVM, or in the C library, of each.
_INTRINSICS = {
    name: name for name in "sqrt exp log log2 log10 sin cos tan tanh floor trunc".split()
}
_INTRINSICS |= {name: name for name in "asin acos atan sinh cosh".split()} | {"ceiling": "ceil"}
_OF_C = ("log1p", "expm1", "asinh", "acosh", "atanh")
_BITS = {"bitwAnd": "and", "bitwOr": "or", "bitwXor": "xor"}


@writes(" ".join((*_INTRINSICS, *_OF_C)), "x")
def _of_each(w: Expressions, name: str, x: Any) -> Operand:
    def one(x: Scalar) -> Scalar:
        number = w.library(name, x.number) if name in _OF_C else w.math(_INTRINSICS[name], x.number)
        is_missing = w.test("uno", x.number, ZERO)
        w.require(w.either(is_missing, w.test("ord", number, ZERO)))
        return Scalar(w.select(is_missing, "double", x.number, number), DOUBLE)

    return w.each(one, w.numbers(x))


@writes("log", "x, base")
def _logarithm(w: Expressions, name: str, x: Any, base: Any) -> Operand:
    if base is MISSING or (type(base) in (int, float) and base in (2, 10)):
        return _of_each(w, "log" if base is MISSING else f"log{base:g}", x)
    logs, number = _of_each(w, "log", x), w.scalar(base).number
    w.require(w.both(*[w.test("one", number, literal(usual)) for usual in (2, 10)]))
    divisor = w.math("log", number)
    return w.each(
        lambda x: Scalar(w.require_number(w.real("fdiv", x.number, divisor)), DOUBLE), logs
    )


@writes("atan2", "y, x")
def _angle(w: Expressions, name: str, y: Any, x: Any) -> Operand:
    def one(y: Scalar, x: Scalar) -> Scalar:
        return Scalar(w.require_number(w.library("atan2", y.number, x.number)), DOUBLE)

    return with_first_attributes(first := w.numbers(y), w.each(one, first, w.numbers(x)))


@writes("abs", "x")
def _size(w: Expressions, name: str, x: Any) -> Operand:
    if isinstance(value := w.unchecked(x), Known):
        return w.data(call_of(Known("Mod"), value))
    return w.each(lambda x: Scalar(w.math("fabs", x.number), x.tag | INTEGER), w.numbers(value))


@writes("is.na is.finite", "x")
def _is_usual(w: Expressions, name: str, x: Any) -> Operand:
    if name == "is.finite":
        return w.each(lambda x: w.logical(w.is_finite(x.number)), w.numbers(x))
    return w.each(lambda x: w.logical(w.test("uno", x.number, ZERO)), w.data(x, LOGICAL))


@writes("is.nan", "x")
def _is_other_nan(w: Expressions, name: str, x: Any) -> Operand:
    def one(x: Scalar) -> Scalar:
        is_missing = w.test("uno", x.number, ZERO)
        return w.logical(w.both(is_missing, w.negated(w.is_na_proper(x.number))))

    return w.each(one, w.numbers(x))


@writes(" ".join(_BITS), "a, b")
def _bits(w: Expressions, name: str, a: Any, b: Any) -> Operand:
    def one(x: Scalar, y: Scalar) -> Scalar:
        wholes = [w.whole(number) for number in (x.number, y.number)]
        w.check("sge", w.count_by("or", *wholes), "0")
        return w.integer(w.count_by(_BITS[name], *wholes))

    return w.each(one, *[bare(w.data(expr, INTEGER, DOUBLE)) for expr in (a, b)])


@writes("bitwShiftL bitwShiftR", "a, n")
def _shifted(w: Expressions, name: str, a: Any, n: Any) -> Operand:
    def one(x: Scalar, places: Scalar) -> Scalar:
        bits, steps = w.whole(x.number), w.whole(places.number)
        w.check("ult", steps, "32")
        w.check(
            "ult",
            moved := w.count_by("shl" if name[-1] == "L" else "lshr", bits, steps),
            str(2**31),
        )
        return w.integer(moved)

    return w.each(one, *[bare(w.data(expr, INTEGER, DOUBLE)) for expr in (a, n)])


def with_first_attributes(first: Operand, result: Any) -> Any:
    """For a function whose result is named after its first argument alone."""
    if result.axes == first.axes:
        return result
    if isinstance(result, Items) and (result.dims or isinstance(first, Scalar)):
        raise UnsupportedError
    return result._replace(axes=first.axes)


@writes("pmin pmax", "..., na.rm = FALSE")
def _parallel_extreme(w: Expressions, name: str, dots: Call, na_rm: Any) -> Operand:
    def better(x: Scalar, y: Scalar) -> Scalar:
        w.require(w.test("ord", x.number, y.number))
        is_better = w.test("olt" if name == "pmin" else "ogt", y.number, x.number)
        return Scalar(w.select(is_better, "double", y.number, x.number), x.tag | y.tag)

    values = [w.data(expr, INTEGER, DOUBLE) for expr in dots.args]
    if len(values) < 2 or na_rm is not False:
        raise UnsupportedError
    return with_first_attributes(values[0], reduce(partial(w.each, better), values))


@writes("ifelse", "test, yes, no")
def _ifelse(w: Expressions, name: str, test: Any, *branches: Any) -> Operand:
    truths = w.numbers(test)
    if isinstance(truths, Scalar):
        truth = w.truth(truths)
        values = [partial(lambda e: w.as_scalar(w.data(e, LOGICAL)), expr) for expr in branches]
        chosen = w.choice((truth, values[0]), (w.negated(truth), values[1]))
        return chosen._replace(axes=truths.axes)
    truths, effects = w.checked(truths), w.shared.effects
    yes, no = (w.data(expr, LOGICAL) for expr in branches)
    w.common(yes.tag, no.tag)
    readers = [w.recycled(x, truths.size) for x in (yes, no)]
    store, trues = w.spare(truths.size), w.cell("i64", "0")
    with w.positions(truths.size) as at:
        truth = w.truth(Scalar(truths.at(at), truths.tag))
        w.write_item(store, at, w.select(truth, "double", *[read(at) for read in readers]))
        w.store("i64", w.count_by("add", w.load("i64", trues), w.flag(truth)), trues)
    # R evaluates only the branches that some element takes, and they alone decide the type.
    are_taken = [w.holds("ne", w.load("i64", trues), none) for none in ("0", truths.size)]
    if w.shared.effects != effects:
        w.require(w.both(*are_taken))
    codes = [
        w.select(is_taken, "i64", w.code(x.tag), w.code(LOGICAL))
        for is_taken, x in zip(are_taken, (yes, no), strict=True)
    ]
    tag = Tag(LOGICAL.least, (yes.tag | no.tag).most, frozenset(codes)) | LOGICAL
    return w.held(store, truths.size, tag)._replace(axes=truths.axes, dims=truths.dims)


@writes("isTRUE isFALSE", "x")
def _is_truth(w: Expressions, name: str, x: Any) -> Operand:
    value = w.as_scalar(w.data(x, LOGICAL))
    is_it = w.test("one" if name == "isTRUE" else "oeq", value.number, ZERO)
    return w.logical(w.both(w.is_within(value.tag, LOGICAL), is_it))


@writes("identical", "x, y")
def _identical(w: Expressions, name: str, x: Any, y: Any) -> Operand:
    a, b = (w.checked(w.as_items(w.data(expr, LOGICAL))) for expr in (x, y))
    if a.axes != NO_NAMES or b.axes != NO_NAMES:
        raise UnsupportedError
    are_alike = w.both(w.holds("eq", w.code(a.tag), w.code(b.tag)), w.holds("eq", a.size, b.size))
    cell = w.cell("i1", are_alike)
    with w.when(are_alike), w.positions(a.size) as at:
        is_same = w.test("oeq", w.require_number(a.at(at)), w.require_number(b.at(at)))
        w.store("i1", w.both(w.load("i1", cell), is_same), cell)
    return w.logical(w.load("i1", cell))


@writes("invisible", "x = NULL")
@writes("identity force", "x")
def _itself(w: Expressions, name: str, x: Any) -> Any:
    return w.value(x)


def _is_left_out(w: Expressions, formal: Any) -> bool:
    scope = w.scope
    if type(formal) is not Symbol or formal.name not in scope.left_out or scope.loops:
        raise UnsupportedError
    return scope.left_out[formal.name]


@writes("missing", "x")
def _missing(w: Expressions, name: str, x: Any) -> Operand:
    return w.constant(_is_left_out(w, x))


@writes("match.arg", "arg")
def _choice(w: Expressions, name: str, arg: Any) -> Operand:
    is_left_out, function = _is_left_out(w, arg), w.scope.function
    choices: Any = function and function.value.formals[arg.name]
    if (
        getattr(choices, "head", None) != "c"
        or choices.names
        or {*map(type, choices.args)} != {str}
    ):
        raise UnsupportedError
    if is_left_out:
        return w.constant(choices.args[0])
    given = w.as_scalar(w.data(arg, TEXT))
    w.require(w.condition(call_of(Known("%in%"), given, choices)))
    return given


@writes("stopifnot", "...")
def _checks(w: Expressions, name: str, dots: Call) -> Operand:
    for expr in dots.args:
        truths = w.as_items(w.data(expr, LOGICAL, LOGICAL))
        w.for_each(truths, lambda number: w.require(w.truth(Scalar(number, LOGICAL))))
    return NOTHING
