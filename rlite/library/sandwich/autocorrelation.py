"""Covariance matrices of coefficients that hold under autocorrelated errors."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlite.estimation import robust_covariance as robust
from rlite.formula.inference import case_order
from rlite.formula.matrices import as_columns, axis_names
from rlite.formula.terms import as_formula
from rlite.library.api import (
    Choice,
    Count,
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
from rlite.library.base.formatting import format_number
from rlite.library.sandwich.covariances import (
    cluster_codes,
    scores_of,
    without_negative_part,
    wrapped,
)
from rlite.runtime.attributes import is_numeric
from rlite.runtime.build import named_list
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.values import Array, RList

_KERNEL = 'kernel = c("Quadratic Spectral", "Truncated", "Bartlett", "Parzen", "Tukey-Hanning")'
_APPROX = 'approx = c("AR(1)", "ARMA(1,1)")'
_SHARED = 'diagnostics = FALSE, sandwich = TRUE, ar.method = "ols"'

generic(__name__, "vcovHAC(x, ...)")


class _Scores(NamedTuple):
    """A model's scores in the order of time, prewhitened."""

    white: Array
    colouring: Array
    cases: int
    names: Array | None

    def slope_weights(self, given: Array | None = None) -> Array:
        """The weight of each column in choosing a bandwidth: by default none for an intercept."""
        width = self.white.shape[1]
        if given is not None:
            return np.resize(given, width)
        return np.ones(width) if width == 1 or self.names is None else self.names != "(Intercept)"

    def newey_west(self, kernel: str, weights: Array | None = None) -> float:
        series = self.white @ self.slope_weights(weights)
        return robust.newey_west_bandwidth(series, self.cases - len(series), kernel)

    def andrews(self, kernel: str, weights: Array | None = None) -> float:
        return robust.andrews_bandwidth(self.white, self.slope_weights(weights), kernel)

    def lag_weights(self, bandwidth: float, kernel: str, tol: float = 1e-7) -> Array:
        weights = robust.kernel_weights(np.arange(len(self.white)) / bandwidth, kernel)
        return weights[: (np.abs(weights) > tol).nonzero()[0].max(initial=0) + 1]


def _scores(r: Evaluator, x: Value, order_by: Value, data: Value, prewhite: int) -> _Scores:
    if is_numeric(x):
        scores, names = as_columns(x), axis_names(x, 1)
    else:
        scores, names = scores_of(r, x)
    ordered = scores[case_order(r, order_by, data, len(scores))]
    return _Scores(*robust.prewhitened(ordered, prewhite), len(scores), names)


def _covariance(
    r: Evaluator, x: Value, scores: _Scores, weights: Array, adjust: bool, is_whole: bool
) -> Value:
    if not len(weights):
        raise RError("'weights' must not be empty")
    if len(weights) > len(scores.white):
        warn("more weights than observations, only first n used")
    products = (
        scores.colouring @ robust.long_run_products(scores.white, weights) @ scores.colouring.T
    )
    meat = products / (scores.cases - adjust * len(products))
    return wrapped(r, x, meat, scores.cases, scores.names, is_whole)


@builtin(
    f"NeweyWest(x, lag = NULL, order.by = NULL, prewhite = TRUE, adjust = FALSE, {_SHARED},"
    " data = list(), verbose = FALSE)"
)
def newey_west(
    r: Evaluator,
    x: Value,
    lag: Count | None,
    order_by: Value,
    prewhite: Count,
    adjust: bool,
    sandwich: bool,
    data: Value,
    verbose: bool,
) -> Value:
    """Newey and West's covariance of a model's coefficients, for errors correlated up to `lag`."""
    scores = _scores(r, x, order_by, data, prewhite)
    lag = int(scores.newey_west("Bartlett")) if lag is None else lag
    if verbose:
        r.out.line(f"\nLag truncation parameter chosen: {lag} ")
    weights = 1 - np.arange(min(lag, scores.cases) + 1) / (lag + 1)
    return _covariance(r, x, scores, weights, adjust, sandwich)


@builtin(
    'bwNeweyWest(x, order.by = NULL, kernel = c("Bartlett", "Parzen", "Quadratic Spectral",'
    ' "Truncated", "Tukey-Hanning"), weights = NULL, prewhite = 1, ar.method = "ols",'
    " data = list(), ...)"
)
def bw_newey_west(
    r: Evaluator,
    x: Value,
    order_by: Value,
    kernel: Choice,
    weights: Doubles | None,
    prewhite: Count,
    data: Value,
) -> float:
    """The bandwidth that Newey and West's (1994) rule gives a kernel."""
    return _scores(r, x, order_by, data, prewhite).newey_west(kernel, weights)


@builtin(
    f"bwAndrews(x, order.by = NULL, {_KERNEL}, {_APPROX}, weights = NULL, prewhite = 1,"
    ' ar.method = "ols", data = list(), ...)'
)
def bw_andrews(
    r: Evaluator,
    x: Value,
    order_by: Value,
    kernel: Choice,
    weights: Doubles | None,
    prewhite: Count,
    data: Value,
) -> float:
    """The bandwidth that Andrews's (1991) rule gives a kernel."""
    return _scores(r, x, order_by, data, prewhite).andrews(kernel, weights)


@builtin(
    f"weightsAndrews(x, order.by = NULL, bw = bwAndrews, {_KERNEL}, prewhite = 1,"
    ' ar.method = "ols", tol = 1e-07, data = list(), verbose = FALSE, ...)'
)
def weights_andrews(
    r: Evaluator,
    x: Value,
    order_by: Value,
    bw: Value | Missing,
    kernel: Choice,
    prewhite: Count,
    tol: float,
    data: Value,
    verbose: bool,
    dots: Dots,
) -> Array:
    """A kernel's weights for the lags from zero. `bw` is a bandwidth, or a function for one."""
    if isinstance(bw, (Missing, Function)):
        rule = bw if isinstance(bw, Function) else "bwAndrews"
        bw = r.call(rule, x, dots, order_by=order_by, kernel=kernel, prewhite=prewhite, data=data)
    bandwidth = as_doubles(bw).item()
    if verbose:
        r.out.line(f"\nBandwidth chosen: {format_number(bandwidth)} ")
    return _scores(r, x, order_by, data, prewhite).lag_weights(bandwidth, kernel, tol)


@builtin(
    f"kernHAC(x, order.by = NULL, prewhite = 1, bw = bwAndrews, {_KERNEL}, {_APPROX},"
    f" adjust = TRUE, {_SHARED}, tol = 1e-07, data = list(), verbose = FALSE, ...)"
)
def kern_hac(
    r: Evaluator,
    x: Value,
    order_by: Value,
    prewhite: Count,
    bw: Value | Missing,
    kernel: Choice,
    adjust: bool,
    sandwich: bool,
    tol: float,
    data: Value,
    verbose: bool,
    dots: Dots,
) -> Value:
    """Andrews's kernel estimate of the covariance of coefficients, for autocorrelated errors."""
    weights = weights_andrews(r, x, order_by, bw, kernel, prewhite, tol, data, verbose, dots)
    return _covariance(r, x, _scores(r, x, order_by, data, prewhite), weights, adjust, sandwich)


@method(
    "vcovHAC.default(x, order.by = NULL, prewhite = FALSE, weights = weightsAndrews,"
    f" adjust = TRUE, {_SHARED}, data = list(), ...)"
)
def vcov_hac(
    r: Evaluator,
    x: Value,
    order_by: Value,
    prewhite: Count,
    weights: Value | Missing,
    adjust: bool,
    sandwich: bool,
    data: Value,
) -> Value:
    """The covariance of coefficients for autocorrelated errors, with `weights` for the lags."""
    if isinstance(weights, (Missing, Function)):
        rule: Any = weights if isinstance(weights, Function) else "weightsAndrews"
        weights = r.call(rule, x, order_by=order_by, prewhite=prewhite, data=data)
    scores = _scores(r, x, order_by, data, prewhite)
    return _covariance(r, x, scores, as_doubles(weights), adjust, sandwich)


@builtin(
    'kweights(x, kernel = c("Truncated", "Bartlett", "Parzen", "Tukey-Hanning",'
    ' "Quadratic Spectral"), normalize = FALSE)'
)
def kweights(x: Doubles, kernel: Choice) -> Array:
    """The values of a kernel for weighting lags."""
    return robust.kernel_weights(x, kernel)


@builtin("meatHAC(x, ...)")
def meat_hac(r: Evaluator, x: Value, dots: Dots) -> Value:
    """The middle matrix of `vcovHAC`."""
    return r.call("sandwich::vcovHAC", x, dots, sandwich=False)


@builtin('lrvar(x, type = c("Andrews", "Newey-West"), prewhite = TRUE, adjust = TRUE, ...)')
def long_run_variance(
    r: Evaluator, x: Value, type: Choice, prewhite: Value, adjust: bool, dots: Dots
) -> Value:
    """The variance of the mean of a series, allowing for its autocorrelation."""
    fit = r.call("lm", as_formula("x ~ 1"), named_list({"x": r.call("na.omit", x)}))
    estimator = "sandwich::kernHAC" if type == "Andrews" else "sandwich::NeweyWest"
    return r.call("drop", r.call(estimator, fit, dots, prewhite=prewhite, adjust=adjust))


def _panel_lag(lag: Value, periods: int) -> float:
    if is_numeric(lag):
        return as_doubles(lag).item(0)
    rules = {"NW1987": periods**0.25, "NW1994": 4 * (periods / 100) ** (2 / 9), "max": periods - 1}
    if (name := as_strings(lag)[0]) not in (*rules, "P2009"):
        raise RError('\'lag\' must be a number, "NW1987", "NW1994", "max" or "P2009"')
    return int(rules.get(name, periods - 1))


@builtin(
    'vcovPL(x, cluster = NULL, order.by = NULL, kernel = "Bartlett", sandwich = TRUE, fix = FALSE,'
    ' lag = "NW1987", bw = NULL, adjust = TRUE, aggregate = TRUE, ...)'
)
def vcov_panel(
    r: Evaluator, x: RList, cluster: Value, order_by: Value, kernel: str, sandwich: bool, fix: bool,
    lag: Value, bw: float | None, adjust: bool,
) -> Value:  # fmt: skip
    """Driscoll and Kraay's covariance for panel data, whose units may be correlated at each time.

    The times are `order.by`, or a second way of clustering, or the order within each cluster.
    """
    scores, names = scores_of(r, x)
    units, *times = cluster_codes(r, x, cluster, len(scores))
    if order_by is not None:
        times = cluster_codes(r, x, order_by, len(scores))
    elif not times and cluster is not None and np.bincount(units).max() > 1:
        order = units.argsort(kind="stable")
        times = [(np.arange(len(units)) - units[order].searchsorted(units[order]))[order.argsort()]]
    sums = robust.cluster_sums(scores, times[0] if times else units)
    width = _panel_lag(lag, len(sums)) + 1 if bw is None else bw
    weights = robust.kernel_weights(np.arange(len(sums)) / width, kernel)
    meat = robust.long_run_products(sums, np.trim_zeros(weights, "b"))
    result = wrapped(r, x, meat / (len(scores) - adjust * len(meat)), len(scores), names, sandwich)
    return without_negative_part(result) if fix else result
