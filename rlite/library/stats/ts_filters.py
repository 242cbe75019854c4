"""Linear filters, lagged copies and undoing differences."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rlite.estimation.series.autoregression import lagged
from rlite.estimation.series.filters import moving_sum, recursive_sum
from rlite.library.api import (
    Choice,
    Count,
    Doubles,
    Evaluator,
    Missing,
    RError,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.stats.scalars import with_na
from rlite.library.stats.ts_support import (
    Timing,
    as_series,
    column_names,
    columns_of,
    is_matrix,
    make_series,
)
from rlite.runtime.attributes import inherits
from rlite.runtime.build import class_attr, from_array, shape_attrs
from rlite.runtime.coerce import as_doubles, as_vector
from rlite.runtime.frames import row_count
from rlite.runtime.values import Array, Atomic

generic(__name__, "diffinv(x, ...)")


def _past_values(init: Value, count: int, width: int) -> Array:
    """The start of a recursive filter for each column, oldest first."""
    if init is None:
        return np.zeros((count, width))
    if row_count(init) != count:
        raise RError("length of 'init' must equal length of 'filter'")
    past = as_doubles(init).reshape(count, -1, order="F")
    if past.shape[1] not in (1, width):
        raise RError(f"'init' must have 1 or {width} columns")
    return np.broadcast_to(past[::-1], (count, width))


@builtin(
    'filter(x, filter, method = c("convolution", "recursive"), sides = 2L, circular = FALSE,'
    " init = NULL)"
)
def linear_filter(
    x: Value, filter: Doubles, method: Choice, sides: int, circular: bool, init: Value
) -> Value:
    """A moving weighted sum of a series, or an autoregressive recursion driven by it."""
    series = as_series(x)
    columns = as_doubles(series).reshape(row_count(series), -1, order="F").T
    if np.isnan(filter).any():
        raise RError("missing values in 'filter'")
    if method == "recursive":
        starts = _past_values(init, len(filter), len(columns)).T
        sums = [
            recursive_sum(each, filter, past) for each, past in zip(columns, starts, strict=True)
        ]
    elif len(filter) > columns.shape[1]:
        raise RError("'filter' is longer than time series")
    elif sides not in (1, 2):
        raise RError("argument 'sides' must be 1 or 2")
    else:
        ahead = len(filter) // 2 if sides == 2 else 0
        weights = filter if len(filter) else np.zeros(1)
        sums = [moving_sum(each, weights, ahead, circular) for each in columns]
    values = with_na(np.transpose(sums) if is_matrix(series) else sums[0])
    filtered = make_series(values, Timing.of(series))
    return filtered.with_attrs({"class": class_attr(("mts", "ts"))}) if len(sums) > 1 else filtered


@builtin("embed(x, dimension = 1)")
def embed(x: Atomic, dimension: int) -> Value:
    """A matrix whose rows hold each value of a series and those just before it."""
    if inherits(x, "factor") or len(x.dim or ()) > 2:
        raise RError("'x' is not a vector or matrix")
    if not 1 <= dimension <= row_count(x):
        raise RError("wrong embedding dimension")
    rows = lagged(x.data.reshape(row_count(x), -1, order="F"), dimension)
    return x.like(rows.ravel(order="F"), shape_attrs(rows.shape))


@builtin("toeplitz(x, r = NULL, symmetric = is.null(r))")
def toeplitz(session: Evaluator, x: Atomic, r: Atomic | None, symmetric: bool | Missing) -> Value:
    """The matrix with constant diagonals whose first column is `x`, and first row `r` or `x`."""
    if x.dim is not None:
        raise RError("'x' is not a vector")
    row = x if r is None or symmetric is True else r
    values: Any = as_vector(session.call("c", x.replace_attrs(None), row.replace_attrs(None)))
    if not (len(x) and len(row)):
        return values.like(values.data[:0], shape_attrs((len(x), len(row))))
    diagonals = np.concatenate((values.data[: len(x) : -1], values.data[: len(x)]))
    return toeplitz_of_diagonals(values.like(diagonals), len(x), len(row))


@builtin("toeplitz2(x, nrow = length(x) + 1L - ncol, ncol = length(x) + 1L - nrow)")
def toeplitz_of_diagonals(x: Atomic, nrow: Count, ncol: Count) -> Value:
    """The matrix whose diagonals, from the top right to the bottom left, hold the values of `x`."""
    if len(x) < nrow + ncol - 1:
        raise RError("'x' is too short for these dimensions")
    columns = sliding_window_view(x.data, nrow)[:ncol][::-1] if nrow * ncol else x.data[:0]
    return x.like(columns.flatten(), shape_attrs((nrow, ncol)))


def integrated(changes: Array, lag: int, differences: int, first: Array) -> Array:
    """The series that starts with `first` and has these differences."""
    if differences > 1:
        changes = integrated(changes, lag, differences - 1, first[lag:] - first[:-lag])
    values = np.concatenate((first[:lag], changes))
    for phase in range(lag):
        np.cumsum(values[phase::lag], axis=0, out=values[phase::lag])
    return values


@method("diffinv.default(x, lag = 1, differences = 1, xi, ...)", aliases=("diffinv.ts",))
def diffinv(x: Value, lag: int, differences: int, xi: Doubles | None) -> Value:
    """The inverse of `diff`: cumulative sums that start from `xi`, or from zero."""
    if lag < 1 or differences < 1:
        raise RError("bad value for 'lag' or 'differences'")
    changes, count = columns_of(x), lag * differences
    if xi is not None and len(xi) != count * changes.shape[1]:
        raise RError("'xi' does not have the right length")
    first = np.zeros((count, changes.shape[1])) if xi is None else xi.reshape(count, -1, order="F")
    values = integrated(changes, lag, differences, first)
    values = values if is_matrix(x) else values[:, 0]
    if inherits(x, "ts"):
        return make_series(values, Timing.of(x).skipping(-count), column_names(x))
    return from_array(values, shape_attrs(values.shape) if is_matrix(x) else None)
