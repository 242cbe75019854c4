"""Parts of a time series: subscripts, windows, ends and complete stretches."""

from __future__ import annotations

import math

import numpy as np

from rlite.library.api import (
    MISSING,
    Dots,
    Doubles,
    Evaluator,
    RError,
    Subscripts,
    Value,
    builtin,
    generic,
    method,
    warn,
)
from rlite.library.stats.ts_support import (
    Timing,
    is_matrix,
    rows_at,
    time_of,
    time_tolerance,
    timed,
    untimed,
)
from rlite.runtime.attributes import attr, inherits
from rlite.runtime.build import boxed, class_attr, from_array
from rlite.runtime.coerce import as_integers, as_logicals, as_vector
from rlite.runtime.errors import check_length
from rlite.runtime.frames import row_count
from rlite.runtime.subassign import assign_subset
from rlite.runtime.subset import subset
from rlite.runtime.values import Array, Atomic, Double, Vector, length

generic(__name__, "window(x, ...)", strict=True)
generic(__name__, "`window<-`(x, ..., value)")
generic(__name__, "na.contiguous(object, ...)")


@method("`[.ts`(x, ..., drop = TRUE)")
def subset_ts(x: Value, dots: Subscripts, drop: bool) -> Value:
    """Parts of a series; whole columns keep their times."""
    subscripts = dots.values
    if len(subscripts) == 1 and isinstance(x, Atomic) and x.names is None:
        place = subscripts[0]
        if type(place) in (int, float) and 1 <= place <= len(x):  # as loops over a series do
            return x.element(int(place) - 1)
        if place is not MISSING and type(x) is Double and not x.dim:
            return subset(Double(x.data), subscripts, drop)
    if subscripts and subscripts[0] is not MISSING:
        return subset(x, subscripts, drop)
    if len(subscripts) < 2:
        return x
    columns = boxed(subset(untimed(x), subscripts, drop and row_count(x) > 1))
    return timed(columns, Timing.of(x)) if len(columns) else columns


@method("`[<-.ts`(x, ..., value)")
def assign_ts(x: Value, dots: Subscripts, value: Value) -> Value:
    """Replace observations of a series, which cannot grow."""
    changed = assign_subset(x, dots.values, value)
    if length(changed) != length(x):
        raise RError("only replacement of elements is allowed")
    return changed


def _window_rows(
    timing: Timing, start: Array | None, end: Array | None, frequency: float | None, extend: bool
) -> tuple[Array, Timing]:
    """The zero-based rows of a window, some outside the series if it is extended, and its times."""
    eps, thinning = time_tolerance(), 1
    if frequency is not None:
        ratio = timing.frequency / frequency if frequency > 0 else 0
        if round(ratio) and abs(ratio - round(ratio)) < eps:
            thinning = round(ratio)
        else:
            warn("'frequency' not changed")
    slack = eps / timing.frequency
    first = timing.start if start is None else time_of(start, timing.frequency, "start")
    if first < timing.start - slack and not extend:
        first = timing.start
        warn("'start' value not changed")
    last = timing.end if end is None else time_of(end, timing.frequency, "end")
    if last > timing.end + slack and not extend:
        last = timing.end
        warn("'end' value not changed")
    low = math.ceil((first - timing.start) * timing.frequency - eps)
    high = math.floor((last - timing.start) * timing.frequency + eps)
    if first > last + slack or low > high:
        raise RError("'start' cannot be after 'end'")
    check_length(high - low)
    rows = np.arange(low, high + 1, thinning)
    first, last = (timing.start + rows[[0, -1]] / timing.frequency).tolist()
    return rows, Timing(first, last, timing.frequency / thinning)


def _frequency(frequency: float | None, deltat: float | None) -> float | None:
    if frequency is not None and deltat is not None and abs(frequency * deltat - 1) > 1e-5:
        raise RError("'frequency' and 'deltat' are both supplied and are inconsistent")
    return 1 / deltat if frequency is None and deltat else frequency


@method(
    "window.default(x, start = NULL, end = NULL, frequency = NULL, deltat = NULL, extend = FALSE,"
    ' ts.eps = getOption("ts.eps"), ...)',
    aliases=("window.ts",),
)
def window(
    x: Vector,
    start: Doubles | None,
    end: Doubles | None,
    frequency: float | None,
    deltat: float | None,
    extend: bool,
) -> Value:
    """The part of a series between two times, at its own or a lower frequency."""
    rows, timing = _window_rows(Timing.of(x), start, end, _frequency(frequency, deltat), extend)
    part = timed(rows_at(x, rows), timing)
    return part if inherits(x, "ts") else part.with_attrs({"class": None})


@method("`window<-.ts`(x, start, end, frequency, deltat, ..., value)")
def assign_window(
    x: Vector,
    start: Doubles | None,
    end: Doubles | None,
    frequency: float | None,
    deltat: float | None,
    value: Value,
) -> Value:
    """Replace the part of a series between two times, extending the series if need be."""
    timing = Timing.of(x)
    rows, _ = _window_rows(timing, start, end, _frequency(frequency, deltat), True)
    cells = len(rows) * len(x) // timing.size
    if not length(value):
        raise RError("no replacement values supplied")
    if length(value) > cells:
        raise RError("too many replacement values supplied")
    if cells % length(value):
        raise RError(
            "number of values supplied is not a sub-multiple of the number of values to be replaced"
        )
    low, high = min(int(rows[0]), 0), max(int(rows[-1]) + 1, timing.size)
    if high - low > timing.size:
        warn("extending time series when replacing values")
        wider = Timing.counted(timing.start + low / timing.frequency, high - low, timing.frequency)
        x = timed(rows_at(x, np.arange(low, high)), wider)
    index = from_array(rows - low + 1)
    return assign_subset(x, (index, MISSING) if is_matrix(x) else (index,), value)


def _stretch(x: Vector, first: int, count: int) -> Value:
    timing = Timing.of(x)
    start = timing.start + first / timing.frequency
    part = rows_at(x, np.arange(first, first + count))
    return timed(part, Timing.counted(start, count, timing.frequency)) if count else part


def _end_of(r: Evaluator, x: Vector, n: Array, side: str) -> Value:
    if not 1 <= len(n) <= len(x.dim or (1,)):
        raise RError("invalid 'n' - must have length one when dim(x) is NULL, got " + str(len(n)))
    if len(n) == 2 and x.dim and not np.isnan(n[1]):
        columns = r.call(side, np.arange(1, x.dim[1] + 1), n[1])
        x = as_vector(subset_ts(x, Dots([MISSING, columns]), False))
    rows = np.arange(row_count(x))
    kept = rows if np.isnan(n[0]) else as_integers(r.call(side, rows, n[0]))
    return _stretch(x, int(kept[0]) if len(kept) else 0, len(kept))


@method("head.ts(x, n = 6L, ...)")
def head_ts(r: Evaluator, x: Vector, n: Doubles) -> Value:
    """The first observations of a series, with their times."""
    return _end_of(r, x, n, "head")


@method("tail.ts(x, n = 6L, ...)")
def tail_ts(r: Evaluator, x: Vector, n: Doubles) -> Value:
    """The last observations of a series, with their times."""
    return _end_of(r, x, n, "tail")


def _complete_rows(r: Evaluator, x: Vector) -> Array:
    if not len(x):
        raise RError("all times contain an NA")
    is_na = as_logicals(r.call("is.na", untimed(x))).reshape(row_count(x), -1, order="F")
    if not len(rows := np.flatnonzero(~is_na.any(axis=1))):
        raise RError("all times contain an NA")
    return rows


def _only(x: Vector, rows: Array) -> Value:
    """A run of rows of a series, with a record of those left out."""
    if len(rows) == row_count(x):
        return x
    omitted = from_array(
        np.delete(np.arange(1, row_count(x) + 1), rows), {"class": class_attr("omit")}
    )
    part = as_vector(_stretch(x, int(rows[0]), len(rows)))
    attrs = {k: v for k, v in (part.attrs or {}).items() if k not in ("tsp", "class")}
    times = {"tsp": part.attr("tsp"), "class": part.attr("class")} if attr(x, "tsp") else {}
    return part.replace_attrs({**attrs, "na.action": omitted, **times})


@method("na.omit.ts(object, ...)")
def na_omit_ts(r: Evaluator, object: Vector) -> Value:
    """A series without the missing values at its ends; it may have none elsewhere."""
    rows = _complete_rows(r, object)
    if rows[-1] - rows[0] >= len(rows):
        raise RError("time series contains internal NAs")
    return _only(object, rows)


@builtin("na.contiguous.default(object, ...)")
def na_contiguous(r: Evaluator, object: Vector) -> Value:
    """The longest stretch of a series that has no missing values."""
    rows = _complete_rows(r, object)
    return _only(object, max(np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1), key=len))
