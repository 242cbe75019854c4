"""Samples, and other random draws of several numbers that belong together."""

from __future__ import annotations

from typing import Any

from rlite.estimation.native import cursor
from rlite.estimation.random import counts, engines, sampling, variates
from rlite.interpreter.native import routines
from rlite.interpreter.native.calls import writes
from rlite.interpreter.native.emitter import FALSE, TRUE
from rlite.interpreter.native.expressions import NOTHING, Expressions
from rlite.interpreter.native.operands import (
    DOUBLE,
    INTEGER,
    LIST,
    LOGICAL,
    TEXT,
    Items,
    Operand,
    Scalar,
    UnsupportedError,
    rearranged,
)
from rlite.interpreter.native.operations import Argument, count
from rlite.runtime.code import MISSING

_MOST_WEIGHTS = 200  # more may be sampled by Walker's method
_LARGEST_POOL = 10_000_000


def _numbered(w: Expressions, size: str) -> Argument:
    """An array of the positions below `size`."""
    store = w.spare(size)
    with w.positions(size) as position:
        w.store("i64", position, w.item_address(store, position, "i64"))
    return w.array(w.held(store, size, INTEGER), "ints")


def _draw_weighted(w: Expressions, prob: Items, size: str, repeats: str, result: Argument) -> None:
    shares = w.array(w.copied(prob))
    positive, origins = w.routine(routines.normalise, "i64", shares), _numbered(w, prob.size)
    w.check("sge", positive, w.select(repeats, "i64", "1", w.count_by("smax", size, "1")))
    w.require(w.either(w.negated(repeats), w.holds("sle", prob.size, str(_MOST_WEIGHTS))))
    w.routine(sampling.sort_descending, "i64", shares, origins)
    methods = {repeats: routines.draw_weighted, w.negated(repeats): sampling.deal_weighted}
    for test, method in methods.items():
        if test != FALSE:
            with w.when(test):
                w.routine(method, "i64", w.stream(), shares, origins, result)


def _draw(w: Expressions, extent: str, size: str, repeats: str, result: Argument) -> None:
    if repeats != FALSE:
        with w.when(repeats):
            w.routine(sampling.draw_indices, "i64", w.stream(), count(extent), result)
    if repeats != TRUE:
        with w.when(w.negated(repeats)):
            w.check("sle", size, extent)
            w.check("sle", extent, str(_LARGEST_POOL))
            w.routine(sampling.deal, "i64", w.stream(), _numbered(w, extent), result, count("0"))


@writes("sample", "x, size, replace = FALSE, prob = NULL")
@writes("sample.int", "n, size, replace = FALSE, prob = NULL")
def _sample(w: Expressions, name: str, x: Any, size: Any, replace: Any, prob: Any) -> Operand:
    source = w.data(x, LOGICAL, LIST)
    if isinstance(source, Scalar) or name == "sample.int":
        top = w.narrowed(w.as_scalar(source), INTEGER, DOUBLE)
        source = w.steps("1", "1", w.exact(top.number))
        w.check("sgt", source.size, "0")
    else:  # one number would stand for those up to it
        is_text = w.both(w.is_within(source.tag, TEXT), w.holds("eq", source.size, "1"))
        w.require(w.either(is_text, w.holds("sgt", source.size, "1")))
    population = w.checked(source)
    wanted = population.size if size is MISSING else w.count_of(size)
    repeats, axes = w.condition(replace), rearranged(population)
    if wanted == "1" and prob is None:
        position = w.routine(routines.index, "i64", w.stream(), count(population.size))
        return Scalar(population.at(position), population.tag, axes)
    places = w.spare(wanted)
    result = w.array(w.held(places, wanted, INTEGER), "ints")
    if prob is None:
        _draw(w, population.size, wanted, repeats, result)
    else:
        w.check("eq", (weights := w.items(prob)).size, population.size)
        _draw_weighted(w, weights, wanted, repeats, result)

    def at(position: str) -> str:
        return population.at(w.load("i64", w.item_address(places, position, "i64")))

    if wanted == "1":
        return Scalar(at("0"), population.tag, axes)
    return Items(wanted, at, population.tag, axes, is_checked=True)


@writes("set.seed", "seed")
def _set_seed(w: Expressions, name: str, seed: Any) -> Operand:
    number = w.whole(w.scalar(w.data(seed, INTEGER, DOUBLE)).number)
    words = w.stream()[1].removeprefix("ptr ")

    def field(place: int) -> str:
        return w.emit(f"getelementptr i64, ptr {words}, i64 {place}")

    first, size = w.load("i64", field(cursor.OPENINGS)), str(8 * cursor.OPENING_WORDS)
    w.check("ne", first, "0")  # else there is another generator
    is_marked = w.holds("ult", w.count_by("sub", w.load("i64", field(cursor.MARK)), first), size)
    opening = w.count_by("add", first, w.select(is_marked, "i64", size, "0"))
    w.store("double", w.integer(number).number, w.emit(f"inttoptr i64 {opening} to ptr"))
    w.store("i64", start := w.count_by("add", opening, "8"), field(cursor.NEXT))
    w.store("i64", w.count_by("add", start, str(8 * engines.OPENING)), field(cursor.END))
    numbers = "floats", f"ptr {w.emit(f'inttoptr i64 {start} to ptr')}, i64 {engines.OPENING}"
    w.routine(engines.fill_opening, "i64", count(number), numbers)
    return NOTHING


@writes("rwilcox", "nn, m, n")
def _rank_sums(w: Expressions, name: str, *exprs: Any) -> Operand:
    size, m, n = map(w.count_of, exprs)
    w.check("sgt", m, "0")
    pool, dealt = (w.array(w.blank(room), "ints") for room in (w.count_by("add", m, n), n))

    def drawn(at: str) -> str:
        return w.routine(sampling.random_rank_sum, "double", w.stream(), pool, dealt, count("0"))

    w.check("sle", w.count_by("mul", m, n), str(counts.LARGEST_INTEGER))
    return w.copied(Items(size, drawn, INTEGER))


@writes("rmultinom", "n, size, prob")
def _multinomial(w: Expressions, name: str, n: Any, size: Any, prob: Any) -> Operand:
    samples, total, chances = w.count_of(n), w.count_of(size), w.copied(w.items(prob))
    w.check("slt", total, str(counts.LARGEST_INTEGER))
    if chances.dims:
        raise UnsupportedError
    w.succeed(variates.make_successive, w.array(chances))
    drawn = w.blank(w.count_by("mul", chances.size, samples), INTEGER)
    arrays = w.array(chances), w.array(drawn)
    w.routine(variates.fill_multinomial, "i64", w.stream(), count(total), *arrays)
    return drawn._replace(axes=(chances.axes[0], None), dims=(chances.size, samples))
