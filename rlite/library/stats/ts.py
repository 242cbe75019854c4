"""Making time series, and asking about their times."""

from __future__ import annotations

import math

import numpy as np

from rlite.library.api import (
    MISSING,
    Dots,
    Doubles,
    Evaluator,
    Missing,
    RError,
    Value,
    builtin,
    generic,
    method,
    warn,
)
from rlite.library.stats.ts_support import (
    Timing,
    as_series,
    column_names,
    is_matrix,
    rows_at,
    time_of,
    time_tolerance,
    timed,
    untimed,
)
from rlite.runtime.attributes import attr, inherits, set_attr
from rlite.runtime.build import doubles, numbered, shape_attrs, strings
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_vector
from rlite.runtime.errors import check_length
from rlite.runtime.frames import is_frame, row_count
from rlite.runtime.values import Array, Double, RList, Vector, length

for _name in ("as.ts", "start", "end", "frequency", "deltat", "time", "cycle", "lag"):
    generic(__name__, f"{_name}(x, ...)", strict=True)


def _time_base(
    count: int, start: Array | Missing, end: Array | Missing, frequency: float
) -> Timing:
    if isinstance(end, Missing):
        first = 1.0 if isinstance(start, Missing) else time_of(start[:2], frequency, "start")
        return Timing.counted(first, count, frequency)
    last = time_of(end[:2], frequency, "end")
    if isinstance(start, Missing):
        return Timing(last - (count - 1) / frequency, last, frequency)
    return Timing(time_of(start[:2], frequency, "start"), last, frequency)


@builtin(
    "ts(data = NA, start = 1, end = numeric(), frequency = 1, deltat = 1,"
    ' ts.eps = getOption("ts.eps"), class, names)'
)
def ts(
    r: Evaluator,
    data: Value,
    start: Doubles | Missing,
    end: Doubles | Missing,
    frequency: float | Missing,
    deltat: float,
    ts_eps: float | None,
    class_: Value | Missing,
    names: Value | Missing,
) -> Value:
    """A time series: observations at equal steps, `frequency` of them to each unit of time."""
    x = as_vector(r.call("data.matrix", data) if is_frame(data) else data)
    eps = ts_eps or 1e-5
    if not (count := row_count(x)):
        raise RError("'ts' object must have one or more observations")
    if isinstance(frequency, Missing):
        frequency = 1 / deltat if deltat else math.inf
    if not 0 < frequency < math.inf:
        raise RError("invalid time series parameters specified")
    if frequency > 1 and abs(frequency - round(frequency)) < eps:
        frequency = float(round(frequency))
    timing = _time_base(count, start, end, frequency)
    if timing.start > timing.end:
        raise RError("'start' cannot be after 'end'")
    steps = (timing.end - timing.start) * frequency
    if abs(round(steps) - steps) > eps * max(steps, 1):
        raise RError("'end' must be a whole number of cycles after 'start'")
    if timing.size != count:
        x = rows_at(x, np.arange(check_length(timing.size)) % count)
    if is_matrix(x):
        if names is MISSING:
            given = (
                numbered(len(x) // timing.size, "Series ")
                if x.dimnames is None
                else column_names(x)
            )
            names = None if given is None else strings(given)
        x = set_attr(x, "dimnames", RList([None, names]))
    series = timed(x, timing)
    if class_ is MISSING:
        return series
    return set_attr(series, "class", None if class_ == "none" else class_)


@method("as.ts.default(x, ...)")
def as_ts(r: Evaluator, x: Value) -> Value:
    """A value as a time series, with its own times if it has any."""
    if inherits(x, "ts"):
        return x
    if attr(x, "tsp") is None:
        return r.call("ts", x)
    start, end, frequency = Timing.of(x)
    return r.call("ts", x, start, end, frequency)


@builtin("is.ts(x)")
def is_ts(x: Value) -> bool:
    """Whether a value is a time series."""
    return inherits(x, "ts") and length(x) > 0


@builtin("is.mts(x)")
def is_mts(x: Value) -> bool:
    """Whether a value is a time series with several columns."""
    return is_ts(x) and is_matrix(x) and inherits(x, "mts")


@builtin("tsp(x)")
def tsp(x: Value) -> Value:
    """The first time, last time and frequency of a series."""
    return attr(x, "tsp")


@builtin("`tsp<-`(x, value)")
def set_tsp(x: Value, value: Value) -> Value:
    """Set the times of a series; NULL makes it an ordinary vector or matrix."""
    if value is None and isinstance(x, Vector) and inherits(x, "ts"):
        rest = [name for name in x.classes if name not in ("ts", "mts", "matrix", "array")]
        x = set_attr(x, "class", strings(rest))
    return set_attr(x, "tsp", value)


@builtin("hasTsp(x)")
def has_tsp(x: Value) -> Value:
    """A value with a `tsp` attribute, which counts from 1 if it had none."""
    return set_attr(x, "tsp", doubles(Timing.of(x)))


@method('start.default(x, ts.eps = getOption("ts.eps"), ...)')
def start(x: Value) -> Value:
    """The time of the first observation, as unit and period where it falls on one."""
    timing = Timing.of(x)
    return doubles(timing.calendar(timing.start))


@method('end.default(x, ts.eps = getOption("ts.eps"), ...)')
def end(x: Value) -> Value:
    """The time of the last observation, as unit and period where it falls on one."""
    timing = Timing.of(x)
    return doubles(timing.calendar(timing.end))


@method("frequency.default(x, ...)")
def frequency(x: Value) -> float:
    """The number of observations in each unit of time."""
    return 1.0 if attr(x, "tsp") is None else Timing.of(x).frequency


@method("deltat.default(x, ...)")
def deltat(x: Value) -> float:
    """The time between observations."""
    return 1 / frequency(x)


def _alongside(x: Value, values: Array) -> Value:
    series = timed(Double(values), Timing.of(x))
    return series if inherits(x, "ts") else series.with_attrs({"class": None})


@method('time.default(x, offset = 0, ts.eps = getOption("ts.eps"), ...)', aliases=("time.ts",))
def time(x: Value, offset: float) -> Value:
    """The time of each observation, as a series."""
    timing = Timing.of(x)
    return _alongside(x, timing.times() + offset / timing.frequency)


@method("cycle.default(x, ...)", aliases=("cycle.ts",))
def cycle(x: Value) -> Value:
    """The position of each observation in its unit of time, as a series."""
    return _alongside(x, Timing.of(x).cycle())


@method("lag.default(x, k = 1, ...)")
def lag(x: Value, k: float) -> Value:
    """A series with its times moved `k` observations earlier."""
    if not math.isfinite(k):
        raise RError("invalid 'k' argument")
    if k != round(k):
        warn("'k' is not an integer")
    start, end, frequency = Timing.of(x)
    shift = round(k) / frequency
    return as_vector(x).with_attrs({"tsp": doubles([start - shift, end - shift, frequency])})


@method("diff.ts(x, lag = 1, differences = 1, ...)")
def diff_ts(r: Evaluator, x: Vector, lag: int, differences: int) -> Value:
    """Differences between observations `lag` apart, as a series."""
    if lag < 1 or differences < 1:
        raise RError("bad value for 'lag' or 'differences'")
    if lag * differences >= row_count(x):
        return x.like(x.data[:0])
    changes = x
    for _ in range(differences):
        rows = np.arange(row_count(changes) - lag)
        changes = as_vector(r.call("-", rows_at(changes, rows + lag), rows_at(changes, rows)))
    return timed(changes, Timing.of(x).skipping(lag * differences))


@method("t.ts(x)")
def transpose_ts(r: Evaluator, x: Value) -> Value:
    """The transpose of a series, which is an ordinary matrix."""
    return r.call("t", untimed(x))


@method(
    'aggregate.ts(x, nfrequency = 1, FUN = sum, ndeltat = 1, ts.eps = getOption("ts.eps"), ...)'
)
def aggregate_ts(
    r: Evaluator, x: Value, nfrequency: float | Missing, fun: Function, ndeltat: float, dots: Dots
) -> Value:
    """A series of lower frequency, with `FUN` of the observations in each of its periods."""
    series = as_series(x)
    timing = Timing.of(series)
    wanted = 1 / ndeltat if isinstance(nfrequency, Missing) else nfrequency
    if wanted == timing.frequency:
        return series
    ratio = timing.frequency / wanted if wanted > 0 else 0
    if not (size := round(ratio)) or abs(ratio - size) > time_tolerance():
        raise RError(f"cannot change frequency from {timing.frequency:g} to {wanted:g}")
    periods = timing.size // size
    kept = rows_at(series, np.arange(periods * size))
    blocks = kept.replace_attrs(shape_attrs((size, len(kept) // size)))
    values = as_vector(r.call("apply", blocks, 2, fun, dots)).replace_attrs(None)
    if is_matrix(series) and periods:
        shape = (periods, len(values) // periods)
        values = values.replace_attrs(shape_attrs(shape, (None, column_names(series))))
    return r.call("ts", values, start=timing.start, frequency=wanted)
