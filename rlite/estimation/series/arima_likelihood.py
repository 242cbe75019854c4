"""The objectives of an ARIMA fit, each a single kernel from the parameters to a number."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rlite.estimation.abreast import abreast
from rlite.estimation.arrays import Floats
from rlite.estimation.kernels import kernel
from rlite.estimation.series.state_space import Workspace, filter_series, filtering_cost


class Orders(NamedTuple):
    """In the order of R's `arma` component."""

    ar: int
    ma: int
    seasonal_ar: int = 0
    seasonal_ma: int = 0
    period: int = 1
    differences: int = 0
    seasonal_differences: int = 0

    def blocks(self) -> list[slice]:
        """Where the four polynomials are among the parameters."""
        return [slice(sum(self[:i]), sum(self[: i + 1])) for i in range(4)]

    def lags(self) -> list[int]:
        return [1] * self.differences + [self.period] * self.seasonal_differences

    def delta(self) -> Floats:
        """The weights of past observations that undo the differencing."""
        product = np.ones(1)
        for lag in self.lags():
            product = np.convolve(product, np.r_[1, np.zeros(lag - 1), -1])
        return 0.0 - product[1:]


class Series(NamedTuple):
    """The data, and room for the parameters and for what the regressors leave."""

    y: Floats
    regressors: Floats  # a row for each
    orders: Orders
    par: Floats
    noise: Floats


def _make_stationary(par: Floats, first: int, count: int) -> None:
    """Turn any numbers into AR coefficients, in place, by way of partial autocorrelations."""
    for k in range(first, first + count):
        par[k] = partial = math.tanh(par[k])
        for j in range(first, (first + k + 1) // 2):
            near, far = par[j], par[first + k - 1 - j]
            par[j], par[first + k - 1 - j] = near - partial * far, far - partial * near


def bound_parameters(par: Floats, orders: Orders) -> None:
    _make_stationary(par, 0, orders.ar)
    _make_stationary(par, orders.ar + orders.ma, orders.seasonal_ar)


def _multiply(par: Floats, orders: Orders, is_ma: int, product: Floats) -> None:
    """Multiply out the plain and the seasonal AR, or MA, polynomials; MA terms follow their 1."""
    first, count = is_ma * orders.ar, orders.ma if is_ma else orders.ar
    seasonal = orders.ar + orders.ma + is_ma * orders.seasonal_ar
    for i in range(len(product) - is_ma):
        product[is_ma + i] = par[first + i] if i < count else 0.0
    for j in range(orders.seasonal_ma if is_ma else orders.seasonal_ar):
        lag, outer = is_ma + (j + 1) * orders.period, par[seasonal + j]
        product[lag - 1] += outer
        for i in range(count):
            product[lag + i] += (2 * is_ma - 1) * par[first + i] * outer


def _prepare(given: Floats, is_unbounded: bool, series: Series, space: Workspace) -> None:
    """Fill in the polynomials and the noise."""
    y, regressors, orders, par, noise = series
    for i in range(len(par)):
        par[i] = given[i]
    if is_unbounded:
        bound_parameters(par, orders)
    _multiply(par, orders, 0, space.phi)
    _multiply(par, orders, 1, space.theta)
    for t in abreast(len(y)):
        noise[t] = y[t]
    for j in range(len(regressors)):
        slope = par[len(par) - len(regressors) + j]
        for t in abreast(len(y)):
            noise[t] -= regressors[j, t] * slope


@kernel(lambda par, flag, series, space: series.regressors.size + filtering_cost(series.y, space))
def exact_sums(
    par: Floats, is_unbounded: bool, series: Series, space: Workspace
) -> tuple[float, float, int]:
    """What `filter_series` gives."""
    _prepare(par, is_unbounded, series, space)
    return filter_series(series.noise, space)


@kernel(lambda par, skipped, series, space: len(series.y) * (2 + len(space.phi) + len(par) / 2))
def conditional_variance(par: Floats, skipped: int, series: Series, space: Workspace) -> float:
    """The mean square of the residuals, of which the first `skipped` are taken as zero."""
    _prepare(par, False, series, space)
    orders, w, errors = series.orders, series.noise, space.residuals
    for turn in range(orders.differences + orders.seasonal_differences):
        lag = 1 if turn < orders.differences else orders.period
        for t in range(len(w) - 1, lag - 1, -1):
            w[t] -= w[t - lag]
    p = orders.ar + orders.period * orders.seasonal_ar
    q = orders.ma + orders.period * orders.seasonal_ma
    phi, theta, squares, used, error = space.phi, space.theta, 0.0, 0, 0.0
    for t in range(skipped, len(w)):
        previous, error = error, w[t]  # reading it back from memory would hold each turn up
        for j in range(p):
            error -= phi[j] * w[t - 1 - j]
        if q > 0:
            error -= theta[1] * previous
            for j in range(1, min(q, t - skipped)):
                error -= theta[j + 1] * errors[t - 1 - j]
        errors[t] = error
        if error == error:
            squares, used = squares + error * error, used + 1
    return squares / used if used > 0 else math.nan
