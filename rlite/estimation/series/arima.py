"""Fitting seasonal ARIMA models with regressors, by conditional squares and exact likelihood."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.errors import EstimationError
from rlite.estimation.kernels import kernel
from rlite.estimation.optimize.problem import Minimum, Objective, moved
from rlite.estimation.series.autoregression import is_stationary
from rlite.estimation.series.state_space import Filtered, kalman_filter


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


def _multiplied(plain: list[float], seasonal: list[float], period: int, sign: int) -> Floats:
    if not seasonal:
        return np.array(plain)
    product = plain + [0.0] * (period * len(seasonal))
    for j, outer in enumerate(seasonal, start=1):
        product[j * period - 1] += outer
        for i, inner in enumerate(plain):
            product[j * period + i] += sign * inner * outer
    return np.array(product)


def _from_unbounded(raw: list[float]) -> list[float]:
    """Stationary AR coefficients from any numbers, by way of partial autocorrelations."""
    phi: list[float] = []
    for partial in map(math.tanh, raw):
        for j, mirrored in enumerate(phi[::-1]):
            phi[j] -= partial * mirrored
        phi.append(partial)
    return phi


def _to_unbounded(phi: Floats) -> Floats:
    partial = phi.copy()
    for j in range(len(phi) - 1, 0, -1):
        partial[:j] = (partial[:j] + partial[j] * partial[:j][::-1]) / (1 - partial[j] ** 2)
    return np.arctanh(partial)


def _invertible(theta: Floats) -> Floats:
    """The MA coefficients with the same autocorrelations and no root inside the unit circle."""
    if abs(theta).sum() < 1:
        return theta
    roots = np.roots(np.append(theta[::-1], 1))
    if not (is_inside := np.abs(roots) < 1).any():
        return theta
    flipped = np.poly(np.where(is_inside, roots, 1 / roots)).real[1:]
    return np.append(flipped, np.zeros(len(theta) - len(flipped)))


@kernel(cost=lambda w, phi, theta, *rest: len(w) * (3 + len(phi) + len(theta)) / 2)
def _conditional_squares(
    w: Floats, phi: Floats, theta: Floats, skipped: int, residuals: Floats
) -> float:
    squares, used = 0.0, 0
    for t in range(skipped, len(w)):
        error = w[t]
        for j in range(min(len(phi), t)):
            error -= phi[j] * w[t - 1 - j]
        for j in range(min(len(theta), t - skipped)):
            error -= theta[j] * residuals[t - 1 - j]
        residuals[t] = error
        if error == error:
            squares, used = squares + error * error, used + 1
    return squares / used if used > 0 else math.nan


def _half_log(variance: float) -> float:
    return 0.5 * math.log(variance) if variance > 0 else -math.inf if variance == 0 else math.nan


def _differenced(x: Floats, lags: list[int]) -> Floats:
    for lag in lags:
        x = x[lag:] - x[:-lag]
    return x


class Model:
    """A series and its regressors, under any values of the parameters."""

    def __init__(self, y: Floats, regressors: Floats, orders: Orders, kappa: float) -> None:
        self.y, self.regressors, self.orders, self.kappa = y, regressors, orders, kappa
        self.blocks = orders.blocks()
        self.lags = orders.lags()
        self.delta = orders.delta()
        self.is_complete = ~np.isnan(y + regressors.sum(axis=1))
        self.count = int(self.is_complete.sum()) - len(self.delta)

    def polynomials(self, par: Floats) -> tuple[Floats, Floats]:
        values, period = par.tolist(), self.orders.period
        ar, ma, seasonal_ar, seasonal_ma = map(values.__getitem__, self.blocks)
        return _multiplied(ar, seasonal_ar, period, -1), _multiplied(ma, seasonal_ma, period, 1)

    def noise(self, par: Floats) -> Floats:
        has_terms = self.regressors.shape[1]
        return self.y - self.regressors.dot(par[self.blocks[3].stop :]) if has_terms else self.y

    def bounded(self, raw: Floats) -> Floats:
        values = raw.tolist()
        for block in self.blocks[::2]:
            if block.stop > block.start:
                values[block] = _from_unbounded(values[block])
        return np.array(values)

    def conditional(self, par: Floats, skipped: int) -> tuple[float, Floats]:
        """The mean square and the residuals, taking the first ones as zero."""
        w = _differenced(self.noise(par), self.lags)
        residuals = np.zeros(len(self.y))
        lost = len(self.delta)
        variance = _conditional_squares(w, *self.polynomials(par), skipped - lost, residuals[lost:])
        return variance, residuals

    def filtered(self, par: Floats) -> Filtered:
        return kalman_filter(self.noise(par), *self.polynomials(par), self.delta, self.kappa)

    def exact_deviance(self, par: Floats) -> float:
        """Minus the log likelihood per observation, with the variance profiled out."""
        run = self.filtered(par)
        if not run.used:
            return math.nan
        return _half_log(run.squares / run.used) + 0.5 * run.log_variances / run.used

    def regression_start(self) -> tuple[Floats, Floats]:
        """Least-squares coefficients of the regressors, and their standard errors."""
        data = np.column_stack((self.y, self.regressors))
        changes = _differenced(data, self.lags)
        if len(changes) >= data.shape[1] and np.nan_to_num(changes[:, 1:]).any():
            data = changes
        data = data[~np.isnan(data).any(axis=1)]
        q, upper = np.linalg.qr(data[:, 1:])
        norms = np.linalg.norm(data[:, 1:], axis=0)
        if len(upper) < len(norms) or not (abs(upper.diagonal()) > 1e-7 * norms).all():
            raise EstimationError("non-finite value supplied by optim")
        inverse = np.linalg.inv(upper)
        errors = data[:, 0] - q @ (effects := data[:, 0] @ q)
        variance = errors @ errors / (len(data) - len(norms))
        return inverse @ effects, np.sqrt(variance * (inverse**2).sum(axis=1))

    def check_stationary(self, par: Floats, source: str = "") -> None:
        for block, name in zip(self.blocks[::2], ("AR", "seasonal AR"), strict=True):
            if not is_stationary(par[block]):
                raise EstimationError(f"non-stationary {name} part{source}")


class Search(Protocol):
    def minimum(self, start: Floats) -> Minimum: ...

    def hessian(self, par: Floats) -> Floats: ...


Searcher = Callable[[Objective, Floats], Search]  # takes the objective and the parameters' scales


@dataclass(frozen=True, slots=True)
class Arima:
    coefficients: Floats
    covariance: Floats  # of the free ones
    variance: float
    log_likelihood: float
    residuals: Floats
    code: int
    filtered: Filtered


class _Fitter:
    def __init__(self, model: Model, fixed: Floats, searcher: Searcher) -> None:
        self.model = model
        self.fixed = fixed
        self.searcher = searcher
        self.free = np.isnan(fixed)
        self.start, self.scales = np.zeros(len(fixed)), np.ones(len(fixed))
        if count := model.regressors.shape[1]:
            self.start[-count:], errors = model.regression_start()
            self.scales[-count:] = 10 * errors

    def full(self, free: Floats) -> Floats:
        if len(free) == len(self.fixed):
            return free
        par = self.fixed.copy()
        par[self.free] = free
        return par

    def search(self, deviance: Objective) -> Search:
        return self.searcher(lambda free: deviance(self.full(free)), self.scales[self.free])

    def minimum(self, deviance: Objective, start: Floats) -> tuple[Floats, int]:
        if not self.free.any():
            return self.fixed.copy(), 0
        found = self.search(deviance).minimum(start[self.free])
        return self.full(found.x), found.code

    def covariance(self, deviance: Objective, par: Floats) -> Floats:
        information = self.search(deviance).hessian(par[self.free]) * self.model.count
        try:
            return np.linalg.inv(information)
        except np.linalg.LinAlgError:
            raise EstimationError("the Hessian of the likelihood is exactly singular") from None

    def transformed_fit(self, start: Floats) -> tuple[Floats, Floats, int]:
        """Maximum likelihood among stationary and invertible models."""
        model, raw = self.model, start.copy()

        def deviance(par: Floats) -> float:
            return model.exact_deviance(model.bounded(par))

        for ar, ma in (model.blocks[:2], model.blocks[2:]):
            raw[ar], raw[ma] = _to_unbounded(start[ar]), _invertible(start[ma])
        raw, code = self.minimum(deviance, raw)
        for ma in model.blocks[1::2]:
            raw[ma] = _invertible(raw[ma]) if self.free[ma].all() else raw[ma]
        par, rates = model.bounded(raw), np.eye(len(raw))
        for i in np.r_[model.blocks[0], model.blocks[2]]:
            rates[i] = (model.bounded(moved(raw, i, raw[i] + 1e-3)) - par) / 1e-3
        rates = rates[np.ix_(self.free, self.free)]
        return par, rates.T @ self.covariance(deviance, raw) @ rates, code


def _rotation(model: Model, fixed: Floats) -> Floats:
    """A change of parameters that makes the regressors orthogonal, if they are all free."""
    rotation, count = np.eye(len(fixed)), model.regressors.shape[1]
    rows = model.regressors[~np.isnan(model.regressors).any(axis=1)]
    if 1 < count <= len(rows) and np.isnan(fixed[-count:]).all():
        rotation[-count:, -count:] = np.linalg.svd(rows, full_matrices=False)[2].T
    return rotation


def fit_arima(
    model: Model,
    method: str,
    fixed: Floats,
    given: Floats,
    skipped: int,
    transforms: bool,
    searcher: Searcher,
) -> Arima:
    """Fit by "CSS", "ML" or "CSS-ML". In `fixed` and the `given` start, NaN leaves a value open."""
    if model.count <= 0:
        raise EstimationError("too few non-missing observations")
    rotation, first = _rotation(model, fixed), model.blocks[3].stop
    model = Model(model.y, model.regressors @ rotation[first:, first:], model.orders, model.kappa)
    fitter = _Fitter(model, fixed, searcher)
    par = rotation.T @ np.where(np.isnan(given), rotation @ fitter.start, given)

    def conditional(par: Floats) -> float:
        return _half_log(model.conditional(par, skipped)[0])

    if method != "ML":
        found, code = fitter.minimum(conditional, par)
        par = np.where(fitter.free, found, par) if code == 0 or method == "CSS" else par
    if method == "CSS":
        par, covariance = found, fitter.covariance(conditional, found)
    else:
        model.check_stationary(par, "" if method == "ML" else " from CSS")
        if transforms:
            par, covariance, code = fitter.transformed_fit(par)
        else:
            par, code = fitter.minimum(model.exact_deviance, par)
            covariance = fitter.covariance(model.exact_deviance, par)
    run = model.filtered(par)
    if method == "CSS":
        (variance, residuals), deviance = model.conditional(par, skipped), conditional(par)
    else:
        variance, residuals = run.squares / model.count, run.residuals
        deviance = model.exact_deviance(par)
    log_likelihood = -model.count * (deviance + (1 + math.log(2 * math.pi)) / 2)
    turn = rotation[np.ix_(fitter.free, fitter.free)]
    covariance = turn @ covariance @ turn.T
    return Arima(rotation @ par, covariance, variance, log_likelihood, residuals, code, run)
