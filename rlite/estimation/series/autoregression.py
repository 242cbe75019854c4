"""Autocovariances, and autoregressions by Yule-Walker, Burg and least squares."""

from __future__ import annotations

import cmath
from dataclasses import dataclass

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.errors import EstimationError
from rlite.estimation.series.filters import recursive_sum

_DIRECT_LAGS = 200  # past this many, a Fourier transform is the quicker


def _lagged_products(x: Floats, most: int) -> Floats:
    n = len(x)
    if most <= _DIRECT_LAGS and x.shape[1] == 1 and n:
        return np.correlate(np.concatenate((x[:, 0], np.zeros(most))), x[:, 0])[:, None, None]
    if most <= _DIRECT_LAGS:
        return np.array([x[lag:].T @ x[: max(n - lag, 0)] for lag in range(most + 1)])
    size = 1 << (n + most).bit_length()
    spectrum = np.fft.rfft(x, size, axis=0)
    return np.fft.irfft(spectrum[:, :, None] * spectrum[:, None].conj(), size, axis=0)[: most + 1]


def autocovariances(x: Floats, most: int) -> Floats:
    """`[lag, u, v]` is the mean of `x[t + lag, u] * x[t, v]`, over the pairs that are complete."""
    is_known = ~np.isnan(x)
    if is_known.all():
        return _lagged_products(x, most) / len(x)
    pairs = np.round(_lagged_products(is_known.astype(float), most))
    totals = _lagged_products(np.where(is_known, x, 0), most)
    return np.where(pairs > 0, totals / (pairs + np.arange(most + 1)[:, None, None]), np.nan)


def autocorrelations(covariances: Floats) -> Floats:
    spread = np.sqrt(covariances[0].diagonal())
    return (covariances / (spread[:, None] * spread)).clip(-1, 1)


@dataclass(frozen=True, slots=True)
class Ladder:
    """Autoregressions of each order from 0: coefficients (order, k, k) and variance (k, k)."""

    coefficients: list[Floats]
    variances: list[Floats]

    @property
    def partial(self) -> Floats:
        shape = (-1, *self.variances[0].shape)
        return np.reshape([each[-1] for each in self.coefficients[1:]], shape)


def _extended(phi: Floats, partial: float) -> Floats:
    return np.concatenate((phi - partial * phi[::-1], [partial]))


def _scalar_ladder(coefficients: list[Floats], variances: list[float]) -> Ladder:
    shaped = [phi.reshape(-1, 1, 1) for phi in coefficients]
    return Ladder(shaped, list(np.reshape(variances, (-1, 1, 1))))


def yule_walker(covariances: Floats) -> Ladder:
    """By the recursion of Durbin and Levinson, or Whittle's for several series."""
    if covariances.shape[1] > 1:
        return _whittle(covariances)
    gamma = covariances.ravel()
    coefficients, variances = [np.empty(0)], [gamma[0]]
    for order in range(1, len(gamma)):
        partial = (gamma[order] - coefficients[-1].dot(gamma[order - 1 : 0 : -1])) / variances[-1]
        coefficients.append(_extended(coefficients[-1], partial))
        variances.append(variances[-1] * (1 - partial * partial))
    return _scalar_ladder(coefficients, variances)


def _whittle(gamma: Floats) -> Ladder:
    forward = backward = gamma[:0]
    ahead = behind = gamma[0]
    ladder = Ladder([forward], [ahead])
    for order in range(1, len(gamma)):
        gap = gamma[order] - (forward @ gamma[order - 1 : 0 : -1]).sum(axis=0)
        try:
            a, b = gap @ np.linalg.inv(behind), gap.T @ np.linalg.inv(ahead)
        except np.linalg.LinAlgError:
            raise EstimationError("the series are linearly dependent") from None
        forward, backward = (
            np.concatenate((forward - a @ backward[::-1], [a])),
            np.concatenate((backward - b @ forward[::-1], [b])),
        )
        ahead, behind = ahead - a @ gap.T, behind - b @ gap
        ladder.coefficients.append(forward)
        ladder.variances.append(ahead)
    return ladder


def burg(x: Floats, most: int, from_errors: bool) -> Ladder:
    """Burg's estimates; the variances follow the recursion, or the mean squared errors."""
    forward = backward = x
    coefficients, variances = [np.empty(0)], [x @ x / len(x)]
    for _ in range(most):
        forward, backward = forward[1:], backward[:-1]
        partial = 2 * (forward @ backward) / (forward @ forward + backward @ backward)
        forward, backward = forward - partial * backward, backward - partial * forward
        coefficients.append(_extended(coefficients[-1], partial))
        observed = (forward @ forward + backward @ backward) / (2 * len(forward))
        variances.append(observed if from_errors else variances[-1] * (1 - partial * partial))
    return _scalar_ladder(coefficients, variances)


def lagged(x: Floats, count: int) -> Floats:
    """Rows `x[t], x[t - 1], ...` of `count` lags side by side."""
    return np.concatenate([x[count - 1 - lag : len(x) - lag].T for lag in range(count)]).T


def one_step_errors(x: Floats, coefficients: Floats) -> Floats:
    """What an autoregression leaves of centred series; NaN for the first rows."""
    order = len(coefficients)
    errors = np.full(x.shape, np.nan)
    if x.shape[1] == 1 and len(x) > order:
        errors[order:, 0] = np.convolve(x[:, 0], np.append(1, -coefficients), "valid")
    else:
        errors[order:] = lagged(x, order + 1) @ np.hstack([np.eye(x.shape[1]), *-coefficients]).T
    return errors


@dataclass(frozen=True, slots=True)
class Regression:
    coefficients: Floats  # (k, terms), with any intercept first
    errors: Floats  # their standard errors
    variance: Floats


def least_squares_ar(x: Floats, order: int, has_intercept: bool) -> Regression | None:
    """Each series regressed on the past of all; None if the design is singular."""
    k, rows = x.shape[1], lagged(x, order + 1)
    design = np.hstack((np.ones((len(rows), int(has_intercept))), rows[:, k:]))
    products = design.T @ design
    if len(products) and np.linalg.matrix_rank(products, rtol=1e-9, hermitian=True) < len(products):
        return None
    inverse = np.linalg.inv(products)
    coefficients = rows[:, :k].T @ design @ inverse
    residuals = rows[:, :k] - design @ coefficients.T
    variance = residuals.T @ residuals / len(rows)
    errors = np.sqrt(np.outer(variance.diagonal(), inverse.diagonal()))
    return Regression(coefficients, errors, variance)


def psi_weights(phi: Floats, theta: Floats, count: int) -> Floats:
    """The first weights, from lag 0, of an ARMA process as an infinite moving average."""
    return recursive_sum(np.concatenate(([1.0], theta, np.zeros(count)))[:count], phi)


def is_stationary(phi: Floats) -> bool:
    return sum(map(abs, phi.tolist())) < 1 - 1e-9 or least_root(phi) > 1


def least_root(phi: Floats) -> float:
    """The least modulus among the roots of `1 - sum(phi[j] z^(j + 1))`."""
    if len(phi) <= 2:
        first, second = [*phi.tolist(), 0.0, 0.0][:2]
        root = cmath.sqrt(first * first + 4 * second)
        largest = max(abs(first + root), abs(first - root)) / 2  # among the roots' reciprocals
        return 1 / largest if largest else np.inf
    return float(np.abs(np.roots(np.append(-phi[::-1], 1))).min(initial=np.inf))
