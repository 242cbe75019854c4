"""Sums, extremes and other summaries, whole or running."""

from __future__ import annotations

from functools import partial, reduce
from typing import Any

from rlite.interpreter.native import routines
from rlite.interpreter.native.calls import writes
from rlite.interpreter.native.emitter import FALSE, literal
from rlite.interpreter.native.expressions import Expressions
from rlite.interpreter.native.operands import (
    DOUBLE,
    INTEGER,
    LOGICAL,
    NO_NAMES,
    NULL,
    Items,
    Known,
    Operand,
    Scalar,
    Tag,
    UnsupportedError,
    bare,
    call_of,
)
from rlite.interpreter.native.operations import ONE, ZERO, count
from rlite.runtime.code import MISSING, Call
from rlite.runtime.summation import HAS_EXTENDED

_WIDE, _WIDE_ROOT = ("x86_fp80", "llvm.sqrt.f80") if HAS_EXTENDED else ("double", "llvm.sqrt.f64")


class Total:
    """A sum with its rounding error, for R keeps it in extended precision."""

    def __init__(self, w: Expressions, start: str = ZERO) -> None:
        self.w, self.high, self.low = w, w.cell("double", start), w.cell("double", ZERO)

    def take(self, number: str) -> None:
        """Knuth's TwoSum."""
        w = self.w
        before, low = w.load("double", self.high), w.load("double", self.low)
        taken = w.real("fsub", after := w.real("fadd", before, number), before)
        lost = w.real("fsub", before, w.real("fsub", after, taken))
        error = w.real("fadd", lost, w.real("fsub", number, taken))
        w.store("double", after, self.high)
        w.store("double", w.real("fadd", low, error), self.low)

    def value(self) -> str:
        w = self.w
        high = w.load("double", self.high)
        mended = w.real("fadd", high, w.load("double", self.low))
        return w.select(w.is_finite(high), "double", mended, high)

    def divided(self, divisor: str) -> str:
        w = self.w
        high, low = w.load("double", self.high), w.load("double", self.low)
        rough = w.real("fdiv", high, divisor)
        rest = w.real("fadd", w.math("fma", w.emit(f"fneg double {rough}"), divisor, high), low)
        mended = w.real("fadd", rough, w.real("fdiv", rest, divisor))
        return w.select(w.is_finite(rough), "double", mended, rough)


class Product(Total):
    """Small numbers are scaled up, as R's wider range would keep what a double loses."""

    def __init__(self, w: Expressions) -> None:
        super().__init__(w, ONE)
        self.shift = w.cell("double", ZERO)  # half the power of two to scale back by

    def _scale_up(self, *cells: str) -> None:
        """If the first is small."""
        w = self.w
        with w.when(w.test("olt", w.math("fabs", w.load("double", cells[0])), literal(1e-100))):
            shift = w.real("fsub", w.load("double", self.shift), literal(300))
            w.store("double", shift, self.shift)
            for cell in cells:
                w.store("double", w.real("fmul", w.load("double", cell), literal(2.0**600)), cell)

    def take(self, number: str) -> None:
        w = self.w
        self._scale_up(factor := w.cell("double", number))
        self._scale_up(self.high, self.low)
        number, before, low = (w.load("double", at) for at in (factor, self.high, self.low))
        after = w.require_size(w.real("fmul", before, number), 1e290)
        error = w.math("fma", before, number, w.emit(f"fneg double {after}"))
        w.store("double", after, self.high)
        w.store("double", w.real("fadd", w.real("fmul", low, number), error), self.low)

    def value(self) -> str:
        w = self.w
        cell = w.cell("double", scaled := super().value())
        with w.when(w.test("one", shift := w.load("double", self.shift), ZERO)):
            half = w.math("exp2", shift)
            w.store("double", w.real("fmul", w.real("fmul", scaled, half), half), cell)
        return w.load("double", cell)


class Extreme:
    def __init__(self, w: Expressions, is_least: bool) -> None:
        self.w, self.beats = w, "olt" if is_least else "ogt"
        self.best = w.cell("double", literal(float("inf" if is_least else "-inf")))

    def take(self, number: str) -> None:
        w, so_far = self.w, self.value()
        is_better = w.test(self.beats, w.require_number(number), so_far)
        w.store("double", w.select(is_better, "double", number, so_far), self.best)

    def value(self) -> str:
        return self.w.load("double", self.best)


def _summarised(w: Expressions, expr: Any, na_rm: Any, most: Tag = DOUBLE) -> Items:
    """The elements of a summary's argument."""
    x = bare(w.as_items(w.data(expr, NULL, most)))
    if na_rm is False:
        return x
    if na_rm is not True:
        raise UnsupportedError
    x = w.lent(x)
    return w.items(call_of("[", x, w.each(lambda e: w.logical(w.test("ord", e.number, ZERO)), x)))


def _folded(w: Expressions, fold: Total | Extreme, parts: list[Items]) -> Tag:
    for x in parts:
        w.for_each(x, fold.take)
    return reduce(Tag.__or__, [x.tag for x in parts], INTEGER)


@writes("sum prod", "..., na.rm = FALSE")
def _total(w: Expressions, name: str, dots: Call, na_rm: Any) -> Operand:
    parts = [_summarised(w, expr, na_rm) for expr in dots.args]
    tag = _folded(w, total := (Product if name == "prod" else Total)(w), parts)
    return w.typed(total.value(), DOUBLE if name == "prod" else tag)


class ExtremeOrNaN(Extreme):
    """Once it has met NaN, that is the result, unless it meets NA."""

    def take(self, number: str) -> None:
        w, so_far = self.w, self.value()
        with w.when(w.test("u" + self.beats[1:], number, so_far)):
            is_taken = w.either(w.test("ord", so_far, ZERO), w.is_na_proper(number))
            w.store("double", w.select(is_taken, "double", number, so_far), self.best)


@writes("min max", "..., na.rm = FALSE")
def _extreme(w: Expressions, name: str, dots: Call, na_rm: Any) -> Operand:
    parts = [_summarised(w, expr, na_rm) for expr in dots.args]
    w.check("sgt", reduce(partial(w.count_by, "add"), [x.size for x in parts], "0"), "0")
    tag = _folded(w, best := ExtremeOrNaN(w, name == "min"), parts)
    return Scalar(best.value(), tag)


@writes("any all", "..., na.rm = FALSE")
def _any_or_all(w: Expressions, name: str, dots: Call, na_rm: Any) -> Operand:
    parts = [_summarised(w, expr, na_rm, LOGICAL) for expr in dots.args]
    decisive, missing = w.cell("i1", FALSE), w.cell("i1", FALSE)

    def take(number: str) -> None:
        for cell, comparison in ((decisive, "one" if name == "any" else "oeq"), (missing, "uno")):
            w.store("i1", w.either(w.load("i1", cell), w.test(comparison, number, ZERO)), cell)

    for x in parts:
        w.for_each(x, take)
    is_decided = w.load("i1", decisive)
    is_known = w.either(is_decided, w.negated(w.load("i1", missing)))
    is_true = is_decided if name == "any" else w.both(is_known, w.negated(is_decided))
    return w.logical(is_true, is_known)


def _shared_out(w: Expressions, x: Any, divisor: str) -> Scalar:
    _folded(w, total := Total(w), [x])
    return Scalar(total.divided(w.integer(divisor).number), DOUBLE)


@writes("mean", "x, trim, na.rm = FALSE")
def _mean(w: Expressions, name: str, x: Any, trim: Any, na_rm: Any) -> Operand:
    if trim is not MISSING:
        return w.data(call_of(Known(".trimmed"), _summarised(w, x, na_rm), w.scalar(trim)))
    items = w.narrowed(_summarised(w, x, na_rm), LOGICAL, DOUBLE)
    return _shared_out(w, items, items.size)


@writes(".covariance", "x, y = NULL, root = FALSE")
def _covariance(w: Expressions, name: str, x: Any, y: Any, root: Any) -> Operand:
    """To the evaluator's last bit, as a permutation test counts the results that tie."""
    samples = [w.checked(bare(w.items(expr))) for expr in (x, y) if expr is not None]
    w.check("sgt", size := samples[0].size, "1")
    w.check("eq", samples[-1].size, size)

    def widened(number: str) -> str:
        return w.emit(f"fpext double {number} to {_WIDE}") if HAS_EXTENDED else number

    means = [widened(_shared_out(w, each, size).number) for each in samples]
    total = w.cell(_WIDE, "zeroinitializer")
    with w.positions(size) as at:
        pairs = zip(samples, means, strict=True)
        gaps = [w.emit(f"fsub {_WIDE} {widened(each.at(at))}, {mean}") for each, mean in pairs]
        product = w.emit(f"fmul {_WIDE} {gaps[0]}, {gaps[-1]}")
        w.store(_WIDE, w.emit(f"fadd {_WIDE} {w.load(_WIDE, total)}, {product}"), total)
    degrees = widened(w.integer(w.count_by("sub", size, "1")).number)
    result = w.emit(f"fdiv {_WIDE} {w.load(_WIDE, total)}, {degrees}")
    if root:
        w.declared[f"declare {_WIDE} @{_WIDE_ROOT}({_WIDE})"] = None
        result = w.emit(f"call {_WIDE} @{_WIDE_ROOT}({_WIDE} {result})")
    result = w.emit(f"fptrunc {_WIDE} {result} to double") if HAS_EXTENDED else result
    return Scalar(w.require_number(result), DOUBLE)


@writes("cumsum cumprod cummin cummax", "x")
def _running(w: Expressions, name: str, x: Any) -> Operand:
    items = w.items(x)
    is_total = name in ("cumsum", "cumprod")
    fold = (
        (Product if name == "cumprod" else Total)(w) if is_total else Extreme(w, name == "cummin")
    )
    tag = DOUBLE if name == "cumprod" else items.tag | INTEGER

    def so_far(position: str) -> str:
        fold.take(items.at(position))
        return w.typed(w.require_number(fold.value()), tag).number

    return w.copied(Items(items.size, so_far, tag, NO_NAMES if items.dims else items.axes))


@writes(".smallest", "x, rank")
def _smallest(w: Expressions, name: str, x: Any, rank: Any) -> Operand:
    """The elements of these ranks."""
    work = w.copied(w.items(x))
    w.check("eq", w.routine(routines.has_nan, "i64", w.array(work)), "0")

    def one(wanted: Scalar) -> Scalar:
        place = count(w.position(wanted, work.size))
        return Scalar(w.routine(routines.smallest, "double", w.array(work), place), work.tag)

    return w.each(one, bare(w.numbers(rank)))
