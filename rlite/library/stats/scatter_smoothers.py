"""Scatterplot smoothers that return the points of a curve."""

from __future__ import annotations

import numpy as np

from rlite.estimation.extremes import all_finite, has_nan
from rlite.estimation.smoothing import lowess, running
from rlite.estimation.sorting import lexical_order, stable_order
from rlite.library.api import Choice, Doubles, Evaluator, Missing, RError, Value, builtin, warn
from rlite.library.stats.interpolation import xy_pair
from rlite.library.stats.scalars import number, with_na
from rlite.runtime.build import named_list
from rlite.runtime.values import NA_REAL


@builtin("lowess(x, y = NULL, f = 2/3, iter = 3L, delta = 0.01 * diff(range(x)))")
def lowess_curve(
    r: Evaluator, x: Value, y: Value, f: float, iter: int, delta: float | Missing
) -> Value:
    """A smooth curve through a scatterplot, by robust locally weighted lines."""
    xs, ys = xy_pair(r, x, y)
    if not len(xs):
        raise RError("invalid input")
    if not 0 < f < np.inf:
        raise RError("'f' must be finite and > 0")
    if iter < 0:
        raise RError("'iter' must be finite and >= 0")
    if not all_finite(xs):
        raise RError("'delta' must be finite and > 0")
    order = stable_order(xs)
    xs, ys = xs.take(order), ys.take(order)
    if isinstance(delta, Missing):
        delta = 0.01 * (xs[-1] - xs[0])
    if not 0 <= delta < np.inf:
        raise RError("'delta' must be finite and > 0")
    if has_nan(ys):
        return named_list({"x": xs, "y": np.full(len(xs), NA_REAL)})
    return named_list({"x": xs, "y": lowess.lowess(xs, ys, f, iter, delta)})


@builtin(
    'ksmooth(x, y, kernel = c("box", "normal"), bandwidth = 0.5, range.x = range(x),'
    " n.points = max(100L, length(x)), x.points)"
)
def ksmooth(
    x: Doubles,
    y: Doubles | None,
    kernel: Choice,
    bandwidth: float,
    range_x: Doubles,
    n_points: int,
    x_points: Doubles | None,
) -> Value:
    """The Nadaraya-Watson estimate: a kernel-weighted mean of `y` around each point."""
    if y is None:
        raise RError("numeric y must be supplied.\nFor density estimation use density()")
    if len(x) != len(y):
        raise RError("'x' and 'y' lengths differ")
    if x_points is None:
        if len(range_x) < 2 or not np.isfinite(range_x).all():
            raise RError("'from' must be a finite number")
        x_points = np.linspace(range_x[0], range_x[1], max(n_points, 0))
    at, order = np.sort(x_points[~np.isnan(x_points)]), stable_order(np.fmin(x, np.inf))
    averages = running.kernel_average(
        x.take(order), y.take(order), at, bandwidth, kernel == "normal"
    )
    return named_list({"x": at, "y": with_na(averages)})


@builtin('supsmu(x, y, wt = rep(1, n), span = "cv", periodic = FALSE, bass = 0, trace = FALSE)')
def supsmu(
    x: Doubles, y: Doubles, wt: Doubles | Missing, span: Value, periodic: bool, bass: float
) -> Value:
    """Friedman's super smoother: running lines whose span is chosen by local cross-validation."""
    fraction = 0.0 if span == "cv" else number(span)
    if not 0 <= fraction <= 1:
        raise RError("'span' must be between 0 and 1.")
    if len(x) != len(y):
        raise RError("number of observations in 'x' and 'y' must match.")
    weights = np.ones(len(x)) if isinstance(wt, Missing) else wt
    if len(weights) != len(x):
        raise RError("number of weights must match number of observations.")
    if periodic and ((x < 0) | (x > 1)).any():
        raise RError("'x' must be between 0 and 1 for periodic smooth")
    if not all(map(all_finite, (x, y, weights))):
        is_kept = np.isfinite(x + y + weights)
        x, y, weights, dropped = (
            x[is_kept],
            y[is_kept],
            weights[is_kept],
            np.count_nonzero(~is_kept),
        )
        if len(x):
            warn(
                f"{dropped} observation{'s' * int(dropped > 1)} with NAs, NaNs and/or Infs deleted"
            )
    if not len(x):
        raise RError("no finite observations")
    ordered = x.take(order := stable_order(x))
    if has_ties := not (is_first := np.append(True, ordered[1:] != ordered[:-1])).all():
        order = lexical_order((x, y))
    weights = weights if isinstance(wt, Missing) else weights.take(order)
    smooth = running.super_smooth(ordered, y.take(order), weights, fraction, bass, periodic)
    kept = is_first if has_ties else slice(None)
    return named_list({"x": ordered[kept], "y": smooth[kept]})
