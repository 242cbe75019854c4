"""Putting time series side by side, and arithmetic on the times that they share."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from rlite.library.api import (
    Dispatch,
    Dots,
    Evaluator,
    Lazy,
    LazyDots,
    Missing,
    Promise,
    RError,
    Value,
    builtin,
    method,
    warn,
)
from rlite.library.stats.ts_support import (
    Timing,
    column_names,
    is_matrix,
    rows_at,
    time_tolerance,
    timed,
    untimed,
)
from rlite.runtime.attributes import attr
from rlite.runtime.build import shape_attrs
from rlite.runtime.coerce import as_vector
from rlite.runtime.combine import combine
from rlite.runtime.frames import is_frame, make_frame, row_count
from rlite.runtime.values import Vector, length


def _common_timing(timings: Sequence[Timing], is_union: bool) -> Timing | None:
    starts, ends, frequencies = zip(*timings, strict=True)
    eps, frequency = time_tolerance(), frequencies[0]
    if max(frequencies) - min(frequencies) > eps:
        raise RError("not all series have the same frequency")
    offsets = [(start - starts[0]) * frequency for start in starts]
    if any(abs(offset - round(offset)) > eps * max(frequency, 1) for offset in offsets):
        raise RError("not all series have the same phase")
    if is_union:
        return Timing(min(starts), max(ends), frequency)
    if max(starts) > min(ends) + eps / frequency:
        warn("non-intersecting series")
        return None
    return Timing(max(starts), max(min(ends), max(starts)), frequency)


def _aligned(x: Vector, timing: Timing) -> Vector:
    """The rows of `x` at these times; a value without times must already fit, or be one number."""
    rows = np.arange(timing.size)
    if x.attr("tsp") is not None:
        return rows_at(x, rows + round((timing.start - Timing.of(x).start) * timing.frequency))
    if row_count(x) not in (1, timing.size):
        raise RError("non-time series not of the correct length")
    return rows_at(x, rows % row_count(x))


def _labels(x: Vector, name: str) -> list[str]:
    width = len(x) // row_count(x)
    if width == 1:
        return [name]
    own = column_names(x)
    return [f"{name}.{label}" for label in (range(1, width + 1) if own is None else own)]


def bind_series(r: Evaluator, dots: LazyDots, is_union: bool, as_frame: bool = False) -> Value:
    """The series among `dots` as the columns of one, over all or just their common times."""
    given = [(name or item.text, item.force()) for name, item in dots.items()]
    named = [
        (name, as_vector(r.call("data.matrix", x) if is_frame(x) else x))
        for name, x in given
        if x is not None
    ]
    if len(named) < 2:
        return (make_frame(named) if as_frame else named[0][1]) if named else None
    if not (timings := [Timing.of(x) for _, x in named if x.attr("tsp") is not None]):
        raise RError("no time series supplied")
    if (timing := _common_timing(timings, is_union)) is None:
        return None
    parts = [_aligned(x, timing) for _, x in named]
    labels = [label for name, x in named for label in _labels(x, name)]
    if as_frame:
        columns = [
            timed(part.like(part.data[at : at + timing.size]), timing)
            for part in parts
            for at in range(0, len(part), timing.size)
        ]
        return make_frame(zip(labels, columns, strict=True))
    joined = as_vector(combine(parts, None, False, False))
    shape = shape_attrs((timing.size, len(labels)), (None, labels))
    return timed(joined.replace_attrs(shape), timing)


@method("cbind.ts(..., deparse.level = 1)", ignore=("deparse.level",))
def cbind_ts(r: Evaluator, dots: LazyDots) -> Value:
    """Series as the columns of one, padded with NA to cover all their times."""
    return bind_series(r, dots, True)


@builtin("ts.union(..., dframe = FALSE)")
def ts_union(r: Evaluator, dots: LazyDots, dframe: bool) -> Value:
    """Series as the columns of one, padded with NA to cover all their times."""
    return bind_series(r, dots, True, dframe)


@builtin("ts.intersect(..., dframe = FALSE)")
def ts_intersect(r: Evaluator, dots: LazyDots, dframe: bool) -> Value:
    """Series as the columns of one, cut to the times that they all cover."""
    return bind_series(r, dots, False, dframe)


def _operand(argument: Promise, timing: Timing) -> Vector:
    x = argument.force()
    part = _aligned(x, timing)
    if not is_matrix(x) or len(part) == timing.size:
        return part.replace_attrs(None)
    labels = _labels(x, argument.text)
    return part.replace_attrs(shape_attrs((timing.size, len(labels)), (None, labels)))


@method("Ops.ts(e1, e2)")
def operate(r: Evaluator, dispatch: Dispatch, e1: Lazy, e2: Lazy | Missing) -> Value:
    """Arithmetic, comparison and logic on series; two are cut to their common times."""
    if isinstance(e2, Missing):
        return dispatch.next(e1.force())
    left, right = e1.force(), e2.force()
    if attr(left, "tsp") is None or attr(right, "tsp") is None:
        series = right if attr(left, "tsp") is None else left
        if length(left if series is right else right) > length(series):
            raise RError("time-series/vector length mismatch")
        return dispatch.next(left, right)
    if (timing := _common_timing([Timing.of(left), Timing.of(right)], False)) is None:
        raise RError("non-intersecting series")
    if Timing.of(left) == Timing.of(right) and left.dim is None and right.dim is None:
        operands = left.replace_attrs(None), right.replace_attrs(None)
    else:
        operands = _operand(e1, timing), _operand(e2, timing)
    return timed(as_vector(r.call(dispatch.generic, *operands)), timing)


@method("as.data.frame.ts(x, ...)")
def as_data_frame_ts(r: Evaluator, x: Lazy, dots: Dots) -> Value:
    """A data frame with a column for each of the series."""
    series = x.force()
    if is_matrix(series):
        return r.call("as.data.frame", untimed(series), dots)
    return r.call("as.data.frame.vector", series, dots, nm="x")
