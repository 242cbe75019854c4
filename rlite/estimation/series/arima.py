"""Fitting seasonal ARIMA models with regressors, by conditional squares and exact likelihood."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.blocks import Dense
from rlite.estimation.errors import EstimationError
from rlite.estimation.householder import column_norms
from rlite.estimation.kernels import Callback
from rlite.estimation.least_squares import solve
from rlite.estimation.optimize.problem import Minimum, Objective, moved
from rlite.estimation.series.arima_likelihood import (
    Orders,
    Series,
    bound_parameters,
    conditional_variance,
    exact_sums,
)
from rlite.estimation.series.autoregression import is_stationary
from rlite.estimation.series.state_space import Filtered, workspace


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
        self.count = int(np.count_nonzero(self.is_complete)) - len(self.delta)
        par = np.empty(self.blocks[3].stop + regressors.shape[1])
        packed = np.ascontiguousarray(y), np.ascontiguousarray(regressors.T)
        self.series = Series(*packed, orders, par, np.empty(len(y)))
        self.lengths = [orders[i] + orders.period * orders[i + 2] for i in range(2)]
        phi, theta = map(np.zeros, self.lengths)
        self.space = workspace(phi, theta, self.delta, kappa, len(y))

    def bounded(self, raw: Floats) -> Floats:
        bound_parameters(par := raw.copy(), self.orders)
        return par

    def conditional_deviance(self, par: Floats, skipped: int) -> float:
        return _half_log(conditional_variance(par, skipped, self.series, self.space))

    def conditional(self, par: Floats, skipped: int) -> tuple[float, Floats]:
        """The mean square and the residuals, taking the first ones as zero."""
        self.space.residuals[:skipped] = 0
        variance = conditional_variance(par, skipped, self.series, self.space)
        return variance, self.space.residuals.copy()

    def filtered(self, par: Floats) -> tuple[Floats, Floats, Filtered]:
        """The AR and the MA polynomial, multiplied out, and the run of their filter."""
        space, (p, q) = self.space, self.lengths
        run = space.outcome(exact_sums(par, False, self.series, space))
        return space.phi[:p].copy(), space.theta[1 : q + 1].copy(), run

    def exact_deviance(self, par: Floats, is_unbounded: bool = False) -> float:
        """Minus the log likelihood per observation, with the variance profiled out."""
        squares, log_variances, used = exact_sums(par, is_unbounded, self.series, self.space)
        return _half_log(squares / used) + 0.5 * log_variances / used if used else math.nan

    def regression_start(self) -> tuple[Floats, Floats]:
        """Least-squares coefficients of the regressors, and their standard errors."""
        data = np.concatenate((self.y[:, None], self.regressors), axis=1)
        if self.lags:
            changes = _differenced(data, self.lags)
            if len(changes) >= data.shape[1] and np.nan_to_num(changes[:, 1:]).any():
                data = changes
        if not self.is_complete.all():
            data = data[~np.isnan(data).any(axis=1)]
        try:
            fit = solve(Dense(data[:, 1:]), data[:, :1], None, 1e-7)
        except EstimationError:
            fit = None
        if fit is None or fit.rank < self.regressors.shape[1]:
            raise EstimationError("non-finite value supplied by optim")
        spread = fit.leftover / np.sqrt(len(data) - fit.rank)
        return fit.coefficients[:, 0], spread * column_norms(fit.inverse.T)

    def check_stationary(self, par: Floats, source: str = "") -> None:
        for block, name in zip(self.blocks[::2], ("AR", "seasonal AR"), strict=True):
            if not is_stationary(par[block]):
                raise EstimationError(f"non-stationary {name} part{source}")


class Search(Protocol):
    def minimum(self, start: Floats) -> Minimum: ...

    def hessian(self, par: Floats) -> Floats: ...


Searcher = Callable[[Objective, Floats], Search]  # takes the objective and the parameters' scales


class Arima(NamedTuple):
    coefficients: Floats
    covariance: Floats  # of the free ones
    variance: float
    log_likelihood: float
    residuals: Floats
    code: int
    phi: Floats
    theta: Floats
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
        par = self.fixed.copy()
        par[self.free] = free
        return par

    def search(self, deviance: Objective) -> Search:
        if self.free.all():
            return self.searcher(Callback(deviance), self.scales)
        return self.searcher(lambda free: deviance(self.full(free)), self.scales[self.free])

    def minimum(self, deviance: Objective, start: Floats) -> tuple[Floats, int]:
        if not self.free.any():
            return self.fixed.copy(), 0
        found = self.search(deviance).minimum(start[self.free])
        return self.full(found.x), found.code

    def covariance(self, deviance: Objective, par: Floats) -> Floats:
        known: dict[bytes, float] = {}

        def remembered(par: Floats) -> float:
            """Differences of differences visit most points twice."""
            if (key := par.tobytes()) not in known:
                known[key] = deviance(par)
            return known[key]

        information = self.search(remembered).hessian(par[self.free]) * self.model.count
        try:
            return np.linalg.inv(information)
        except np.linalg.LinAlgError:
            raise EstimationError("the Hessian of the likelihood is exactly singular") from None

    def transformed_fit(self, start: Floats) -> tuple[Floats, Floats, int]:
        """Maximum likelihood among stationary and invertible models."""
        model, raw = self.model, start.copy()

        def deviance(par: Floats) -> float:
            return model.exact_deviance(par, True)

        for ar, ma in (model.blocks[:2], model.blocks[2:]):
            raw[ar], raw[ma] = _to_unbounded(start[ar]), _invertible(start[ma])
        raw, code = self.minimum(deviance, raw)
        for ma in model.blocks[1::2]:
            raw[ma] = _invertible(raw[ma]) if self.free[ma].all() else raw[ma]
        par, rates = model.bounded(raw), np.eye(len(raw))
        for i in (i for ar in model.blocks[::2] for i in range(ar.start, ar.stop)):
            rates[i] = (model.bounded(moved(raw, i, raw[i] + 1e-3)) - par) / 1e-3
        rates = rates[self.free][:, self.free]
        return par, rates.T @ self.covariance(deviance, raw) @ rates, code


def _rotation(model: Model, fixed: Floats) -> Floats:
    """A change of parameters that makes the regressors orthogonal, if they are all free."""
    rotation, count = np.eye(len(fixed)), model.regressors.shape[1]
    if count > 1 and np.isnan(fixed[-count:]).all():
        rows = model.regressors[~np.isnan(model.regressors).any(axis=1)]
        if count <= len(rows):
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
    if len(turn := rotation[first:, first:]) > 1:
        model = Model(model.y, model.regressors @ turn, model.orders, model.kappa)
    fitter = _Fitter(model, fixed, searcher)
    par = rotation.T @ np.where(np.isnan(given), rotation @ fitter.start, given)

    def conditional(par: Floats) -> float:
        return model.conditional_deviance(par, skipped)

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
    phi, theta, run = model.filtered(par)
    if method == "CSS":
        (variance, residuals), deviance = model.conditional(par, skipped), conditional(par)
    else:
        variance, residuals = run.squares / model.count, run.residuals
        deviance = model.exact_deviance(par)
    log_likelihood = -model.count * (deviance + (1 + math.log(2 * math.pi)) / 2)
    turn = rotation[fitter.free][:, fitter.free]
    covariance = turn @ covariance @ turn.T
    return Arima(
        rotation @ par, covariance, variance, log_likelihood, residuals, code, phi, theta, run
    )
