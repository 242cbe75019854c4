"""The time base of a series, and building series from arrays."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from rlite.library.api import MISSING, Dots, Evaluator, Invisible, RError, Value, option
from rlite.runtime.attributes import attr, dim_of, inherits, is_number_like
from rlite.runtime.build import Labels, class_attr, doubles, from_array, named_list, shape_attrs
from rlite.runtime.coerce import as_doubles, as_vector
from rlite.runtime.evaluator import current
from rlite.runtime.frames import is_frame, row_count
from rlite.runtime.subset import gather
from rlite.runtime.values import Array, Atomic, Attrs, Double, RList, Vector

_SINGLE = class_attr("ts")
_MULTIPLE = class_attr(("mts", "ts", "matrix", "array"))


def time_tolerance() -> float:
    return float(option("ts.eps", 1e-5))


class Timing(NamedTuple):
    """The `tsp` attribute: the first and last times, and the observations per unit of time."""

    start: float
    end: float
    frequency: float

    @staticmethod
    def of(x: Value) -> Timing:
        """A value that is no series counts from 1."""
        tsp = attr(x, "tsp")
        if tsp is None and not row_count(x):
            raise RError("invalid time series parameters specified")
        return Timing(
            *([1.0, float(row_count(x)), 1.0] if tsp is None else as_doubles(tsp).tolist())
        )

    @staticmethod
    def counted(start: float, count: int, frequency: float) -> Timing:
        return Timing(start, start + (count - 1) / frequency, frequency)

    @property
    def size(self) -> int:
        return round((self.end - self.start) * self.frequency) + 1

    def times(self) -> Array:
        """The time of each observation; one that is all but whole is made so."""
        times = np.linspace(self.start, self.end, self.size)
        whole = np.round(times)
        return np.where(
            np.abs(times - whole) < time_tolerance() / max(self.frequency, 1), whole, times
        )

    def cycle(self) -> Array:
        """The position of each observation in its unit of time, from 1."""
        offset = round(self.start % 1 * self.frequency)
        return (np.arange(self.size) + offset) % self.frequency + 1

    def skipping(self, count: int) -> Timing:
        """Without the first `count` observations."""
        return Timing(self.end - (self.size - count - 1) / self.frequency, *self[1:])

    def following(self, count: int) -> Timing:
        """That of `count` forecasts."""
        return Timing.counted(self.end + 1 / self.frequency, count, self.frequency)

    def calendar(self, time: float) -> list[float]:
        """A time as unit and period if it falls on one, else as it is."""
        eps, frequency = time_tolerance(), self.frequency
        periods = time * frequency
        if (
            abs(periods - round(periods)) < eps * frequency
            and abs(frequency - round(frequency)) < eps
        ):
            unit = float(np.floor(time + eps / frequency))
            return [unit, float(np.floor(frequency * (time - unit) + 1.001))]
        return [time]


def time_of(given: Array, frequency: float, name: str) -> float:
    """A time that is given as a number, or as unit and period."""
    if len(given) not in (1, 2) or not np.isfinite(given).all():
        raise RError(f"bad value for '{name}'")
    return float(given[0] if len(given) == 1 else given[0] + (given[1] - 1) / frequency)


def series_attrs(timing: Timing, columns: int = 1) -> Attrs:
    return {"tsp": doubles(timing), "class": _MULTIPLE if columns > 1 else _SINGLE}


def timed(x: Vector, timing: Timing) -> Vector:
    """A vector or matrix as a series."""
    dim = x.dim or ()
    return x.with_attrs(series_attrs(timing, dim[1] if len(dim) == 2 else 1))


def make_series(values: Array, timing: Timing, columns: Labels = None) -> Any:
    """A series from an array of one or two dimensions."""
    shape = shape_attrs(values.shape, (None, columns)) if values.ndim == 2 else None
    return timed(from_array(values, shape), timing)


def untimed(x: Value) -> Vector:
    return as_vector(x).with_attrs({"tsp": None, "class": None})


def column_names(x: Value) -> Array | None:
    dimnames = as_vector(x).dimnames
    return dimnames[1] if dimnames and len(dimnames) == 2 else None


def is_matrix(x: Value) -> bool:
    return isinstance(x, Vector) and len(x.dim or ()) == 2


def as_series(x: Value) -> Any:
    """`as.ts(x)`."""
    if type(x) is Double and not x.attrs and len(x):
        return Double(x.data, series_attrs(Timing(1.0, len(x), 1.0)))
    return x if inherits(x, "ts") else as_vector(current().call("as.ts", x))


def columns_of(x: Value) -> Array:
    """The numbers of a series, with a row for each time."""
    if not is_number_like(x):
        raise RError("'x' must be numeric")
    return as_doubles(x).reshape(row_count(x), math.prod((dim_of(x) or ())[1:]), order="F")


def rows_at(x: Vector, rows: Array) -> Vector:
    """Zero-based rows of a vector or matrix, without its time base; those outside it are NA."""
    if is_frame(x):
        raise RError("invalid time series parameters specified")
    count = row_count(x)
    is_outside = (rows < 0) | (rows >= count)
    if not is_matrix(x):
        return x.like(gather(x, np.where(is_outside, -1, rows), bool(is_outside.any())))
    width = len(x) // count
    cells = np.where(is_outside, -1, rows + count * np.arange(width)[:, None]).ravel()
    shape = shape_attrs((len(rows), width), (None, column_names(x)))
    return x.like(gather(x, cells, bool(is_outside.any())), shape)


def named_dots(items: RList) -> Dots:
    """The elements of a list as arguments."""
    return Dots(items.data, None if items.names is None else tuple(items.names))


def screened(r: Evaluator, x: Value, na_action: Value) -> Any:
    """`na.action(as.ts(x))`, where a missing `na.action` is `na.fail`."""
    series = as_series(x)
    if na_action is not MISSING:
        return as_vector(r.call(na_action, series))
    if isinstance(series, Atomic) and series.has_na():
        raise RError("missing values in object")
    return series


def plotted(r: Evaluator, parts: dict[str, Any], kind: str, plot: bool, dots: Dots) -> Any:
    """A result of this class, which is drawn instead of printed if `plot` is true."""
    result = named_list(parts, kind)
    if plot:
        r.call(f"plot.{kind}", result, dots)
    return Invisible(result) if plot else result
