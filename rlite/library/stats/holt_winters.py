"""Holt-Winters exponential smoothing."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.distributions import qnorm
from rlite.estimation.optimize.brent import find_minimum
from rlite.estimation.series import filters
from rlite.estimation.series.holt_winters import HoltWinters, forecast_variances
from rlite.library.api import (
    Choice,
    Count,
    Doubles,
    Evaluator,
    LazyDots,
    MatchedCall,
    RError,
    Value,
    builtin,
    method,
    warn,
)
from rlite.library.base.formatting import format_number
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.optim import Problem
from rlite.library.stats.scalars import number
from rlite.library.stats.ts_support import Timing, as_series, columns_of, make_series
from rlite.runtime.attributes import names_of
from rlite.runtime.build import doubles, matrix, named_list
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import NA_REAL, Array, RList
from rlite.syntax.deparse import deparse

_NAMES = ("alpha", "beta", "gamma")
_FIRST_WARNING_CODE = 51  # of L-BFGS-B, whose result then still serves


def _seasonal_start(
    x: Array, period: int, periods: int, is_additive: bool
) -> tuple[float, float, Array]:
    """Level, trend and seasonal effects from a decomposition of the first periods."""
    if periods < 2:
        raise RError("need at least 2 periods to compute seasonal start values")
    if period <= 1 or len(x) < 2 * period:
        raise RError("time series has no or less than 2 periods")
    weights = filters.centred_average(period)
    trend, figure = filters.classical_parts(x[: periods * period], period, weights, is_additive)
    trend = trend[~np.isnan(trend)]
    steps = np.arange(len(trend)) - (len(trend) - 1) / 2
    slope = steps @ trend / (steps @ steps)
    return trend.mean() - slope * (len(trend) + 1) / 2, slope, figure


def _best_rates(
    r: Evaluator, model: HoltWinters, given: dict[str, Value], start: Value, control: Value
) -> dict[str, Value]:
    """The smoothing parameters, with those that are NULL chosen to minimise the squared errors."""
    free = [name for name in _NAMES if given[name] is None]
    rates = {name: number(value or 0) for name, value in given.items()}

    def squares(values: Array) -> float:
        clipped = (min(max(value, 0.0), 1.0) for value in values.tolist())
        return model.run(**{**rates, **dict(zip(free, clipped, strict=True))})

    if len(free) < 2:
        best = [find_minimum(lambda rate: squares(np.array([rate])), 0.0, 1.0) for _ in free]
        return given | dict(zip(free, best, strict=True))
    names = names_of(start)
    starts = dict(zip(_NAMES if names is None else names, as_doubles(start), strict=False))
    first = np.array([starts.get(name, math.nan) for name in free])
    bounds = (np.zeros(1), np.ones(1))
    found = Problem(r, squares, None, len(free), control).minimum(first, "L-BFGS-B", bounds)
    if found.code >= _FIRST_WARNING_CODE:
        warn(f"optimization difficulties: {found.message}")
    elif found.code:
        raise RError("optimization failure")
    return given | {name: doubles(rate, name) for name, rate in zip(free, found.x, strict=True)}


@builtin(
    'HoltWinters(x, alpha = NULL, beta = NULL, gamma = NULL, seasonal = c("additive",'
    ' "multiplicative"), start.periods = 2, l.start = NULL, b.start = NULL, s.start = NULL,'
    " optim.start = c(alpha = 0.3, beta = 0.1, gamma = 0.1), optim.control = list())"
)
def holt_winters(
    r: Evaluator, call: MatchedCall, x: Value, alpha: Value, beta: Value, gamma: Value,
    seasonal: Choice, start_periods: int, l_start: float | None, b_start: float | None,
    s_start: Doubles | None, optim_start: Value, optim_control: Value,
) -> Value:  # fmt: skip
    """Exponential smoothing of level, trend and season; FALSE leaves out `beta` or `gamma`."""
    series, given = as_series(x), dict(zip(_NAMES, (alpha, beta, gamma), strict=True))
    y = columns_of(series)[:, 0]
    timing = Timing.of(series)
    is_additive = seasonal == "additive"
    if alpha is not None and number(alpha) == 0:
        raise RError("cannot fit models without level ('alpha' must not be 0 or FALSE)")
    if not all(value is None or 0 <= number(value) <= 1 for value in given.values()):
        raise RError("'alpha', 'beta' and 'gamma' must be within the unit interval")
    has_trend, has_season = beta is not False, gamma is not False
    if has_season and not is_additive and (y == 0).any():
        raise RError("data must be non-zero for multiplicative Holt-Winters")
    if not np.isfinite(y).all():
        raise RError("NA/NaN/Inf in foreign function call (arg 1)")
    skipped = int(timing.frequency) if has_season else 1 + has_trend
    if has_season:
        level, trend, season = _seasonal_start(y, skipped, start_periods, is_additive)
        season = season if s_start is None else np.resize(s_start, skipped)
    elif len(y) <= skipped:
        raise RError("not enough observations")
    else:
        level = y[skipped - 1]
        trend = y[1] - y[0]
        season = np.full(1, float(not is_additive))
    level = level if l_start is None else l_start
    trend = trend if b_start is None else b_start
    model = HoltWinters(y[skipped:], level, trend * has_trend, season, is_additive)
    rates = _best_rates(r, model, given, optim_start, optim_control)
    squares, count = model.run(*map(number, rates.values())), len(y) - skipped
    levels, trends, effects = model.level[:-1], model.trend[:-1], model.season[:count]
    fitted = levels + trends + effects if is_additive else (levels + trends) * effects
    columns, last = {"xhat": fitted, "level": levels}, {"a": model.level[-1]}
    if has_trend:
        columns["trend"], last["b"] = trends, model.trend[-1]
    if has_season:
        columns["season"] = effects
        last |= {f"s{i + 1}": effect for i, effect in enumerate(model.season[count:])}
    table = make_series(np.transpose([*columns.values()]), timing.skipping(skipped), list(columns))
    return named_list({
        "fitted": table, "x": series, **rates, "coefficients": doubles([*last.values()], last),
        "seasonal": seasonal, "SSE": squares, "call": call,
    }, "HoltWinters")  # fmt: skip


@method("residuals.HoltWinters(object, ...)")
def residuals_holt_winters(object: RList) -> Value:
    """The one-step errors of Holt-Winters smoothing."""
    fitted = columns_of(object["fitted"])[:, 0]
    return make_series(
        as_doubles(object["x"])[-len(fitted) :] - fitted, Timing.of(object["fitted"])
    )


@method("predict.HoltWinters(object, n.ahead = 1L, prediction.interval = FALSE, level = 0.95, ...)")
def predict_holt_winters(
    object: RList, n_ahead: Count, prediction_interval: bool, level: float
) -> Value:
    """Forecasts from Holt-Winters smoothing, with prediction limits if they are asked for."""
    if not n_ahead:
        raise RError("'ts' object must have one or more observations")
    last, timing = as_doubles(object["coefficients"]), Timing.of(object["fitted"])
    has_trend, is_additive = object["beta"] is not False, object["seasonal"] == "additive"
    fit = last[0] + np.arange(1, n_ahead + 1) * (last[1] if has_trend else 0)
    season = last[1 + has_trend :]
    if len(season):
        fit = fit + np.resize(season, n_ahead) if is_additive else fit * np.resize(season, n_ahead)
    columns = {"fit": fit}
    if prediction_interval:
        alpha, beta, gamma = (number(object[name]) for name in _NAMES)
        # As in R, the effects start at the second coefficient, though that is the slope.
        ratios = None if is_additive or not len(season) else np.append(last[1:], NA_REAL)
        factors = forecast_variances(alpha, beta, gamma, max(len(season), 1), n_ahead, ratios)
        variance = as_doubles(residuals_holt_winters(object)).var(ddof=1)
        margin = qnorm((1 + level) / 2) * np.sqrt(variance * factors)
        columns |= {"upr": fit + margin, "lwr": fit - margin}
    return make_series(np.transpose([*columns.values()]), timing.following(n_ahead), list(columns))


@method("print.HoltWinters(x, ...)", visible=False)
def print_holt_winters(r: Evaluator, x: RList) -> Value:
    """Show the parameters and final components of Holt-Winters smoothing."""
    trend = "without" if x["beta"] is False else "with"
    if x["gamma"] is False:
        season = "without"
    else:
        season = f"with {x['seasonal']}" if trend == "without" else x["seasonal"]
    r.out.line(f"Holt-Winters exponential smoothing {trend} trend and {season} seasonal component.")
    r.out.line(f"\nCall:\n{''.join(deparse(x['call']))}\n\nSmoothing parameters:")
    for name in _NAMES:
        r.out.line(f" {name:5}: {'FALSE' if x[name] is False else format_number(number(x[name]))}")
    r.out.line("\nCoefficients:")
    r.out.show(matrix(as_doubles(x["coefficients"])[:, None], names_of(x["coefficients"])))
    return x


@method(
    "plot.HoltWinters(x, predicted.values = NA, intervals = TRUE, separator = TRUE, col = 1,"
    " col.predicted = 2, col.intervals = 4, col.separator = 1, lty = 1, lty.predicted = 1,"
    ' lty.intervals = 1, lty.separator = 3, ylab = "Observed / Fitted",'
    ' main = "Holt-Winters filtering", ylim = NULL, ...)',
    visible=False,
)
def plot_holt_winters(
    r: Evaluator, x: RList, predicted_values: Value, intervals: bool, separator: bool, col: Value,
    col_predicted: Value, col_intervals: Value, col_separator: Value, lty: Value,
    lty_predicted: Value, lty_intervals: Value, lty_separator: Value, ylab: Value, main: Value,
    ylim: Value, dots: LazyDots,
) -> None:  # fmt: skip
    """Plot a series with its one-step forecasts, and any later forecasts and their limits."""
    fitted = columns_of(x["fitted"])[:, 0]
    timing = Timing.of(x["fitted"])
    ahead = columns_of(predicted_values)
    ahead = ahead[: 0 if np.isnan(ahead).all() else None]
    line = np.r_[fitted, ahead[:, 0]]
    times = Timing.counted(timing.start, len(line), timing.frequency).times()
    ylim = ylim or r.call("range", line, x["x"], ahead, na_rm=True)
    looks = with_defaults(dots, type="l", xlab="Time", col=col_predicted, lty=lty_predicted)
    r.call("plot.default", times, line, looks, ylim=ylim, ylab=ylab, main=main)
    for limit in ahead.T[1:] if intervals else ():
        r.call("lines", times[len(fitted) :], limit, col=col_intervals, lty=lty_intervals)
    r.call("lines", x["x"], col=col, lty=lty)
    if separator and len(ahead):
        r.call("abline", v=timing.end, lty=lty_separator, col=col_separator)
