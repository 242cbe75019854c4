"""The Kalman filter for ARIMA processes, in the state-space form of Harvey (1989).

The state is `r` ARMA terms followed by the `d` past observations that differencing needs. `phi`
and `theta` are padded to length `r`, and `theta` starts with its 1.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rlite.estimation.abreast import abreast
from rlite.estimation.arrays import Floats
from rlite.estimation.kernels import Kernel
from rlite.estimation.series.filters import recursive_sum

DIFFUSE = 1e4  # an observation with a larger variance only serves to start the differencing


def _eliminate(system: Floats, size: int) -> None:
    """Gauss-Jordan elimination with pivoting, which leaves the solution in column `size`."""
    for i in range(size):
        best = i
        for row in range(i, size):
            if abs(system[row, i]) > abs(system[best, i]):
                best = row
        pivot = system[best, i] if system[best, i] != 0 else math.nan
        for column in range(i, size + 1):
            entry = system[best, column] / pivot
            system[best, column] = system[i, column]
            system[i, column] = entry
        for row in range(size):
            factor = system[row, i]
            if row != i and factor != 0:
                for column in range(i, size + 1):
                    system[row, column] -= factor * system[i, column]


def _autocovariances(phi: Floats, theta: Floats, psi: Floats, system: Floats) -> int:
    """Fill `psi`, and leave the autocovariances to lag p in column p + 1 of `system`; gives p."""
    r, p = len(phi), 0
    for j in range(r):
        p = j + 1 if phi[j] != 0 else p
        psi[j] = theta[j]
        for k in range(j):
            psi[j] += phi[k] * psi[j - 1 - k]
    for lag in range(p + 1):
        for column in range(p + 2):
            system[lag, column] = 1.0 if column == lag else 0.0
        for k in range(p):
            system[lag, abs(lag - k - 1)] -= phi[k]
        for k in range(lag, r):
            system[lag, p + 1] += theta[k] * psi[k - lag]
    _eliminate(system, p + 1)
    return p


def _start(
    phi: Floats, theta: Floats, kappa: float, prior: Floats, psi: Floats, work: Floats
) -> None:
    """The covariance of the first state: stationary for the ARMA terms, diffuse for the rest."""
    r, p = len(phi), _autocovariances(phi, theta, psi, work)
    for j in range(r):
        total = 0.0
        for k in range(j, r):
            total += theta[k] * psi[k - j] + (phi[k] * work[k - j + 1, p + 1] if k < p else 0.0)
        prior[0, j] = prior[j, 0] = total
    for i in range(r - 1, 0, -1):
        for j in range(i, r):
            total = theta[i] * theta[j] + phi[i] * phi[j] * prior[0, 0]
            if i + 1 < r:
                total += phi[j] * prior[0, i + 1]
            if j + 1 < r:
                total += phi[i] * prior[0, j + 1] + prior[i + 1, j + 1]
            prior[i, j] = prior[j, i] = total
    for i in range(r, prior.shape[0]):
        prior[i, i] = kappa


def _advance(
    source: Floats, target: Floats, count: int, size: int, phi: Floats, delta: Floats
) -> None:
    """Move `count` rows, each a state of `size` terms, a step on into columns of `target`."""
    r = len(phi)
    for row in range(count):
        first = observed = source[row, 0]
        for i in range(r - 1):
            target[i, row] = phi[i] * first + source[row, i + 1]
        target[r - 1, row] = phi[r - 1] * first
        for i in range(r, size):
            observed += delta[i - r] * source[row, i]
            target[i, row] = source[row, i - 1]
        if size > r:
            target[r, row] = observed


def _advance_columns(source: Floats, target: Floats, size: int, phi: Floats, delta: Floats) -> None:
    """`_advance` for states that are columns, which whole rows can move at once."""
    r = len(phi)
    for i in range(size):
        # Each row is a multiple of the first, and perhaps another row.
        lead = phi[i] if i < r else 1.0 if i == r else 0.0
        other = i + 1 if i < r - 1 else i - 1 if i > r else 0
        share = 1.0 if other else 0.0
        for j in abreast(size):
            target[i, j] = lead * source[0, j] + share * source[other, j]
    for i in range(r, size):
        weight = delta[i - r]
        for j in abreast(size):
            target[r, j] += weight * source[i, j]


def _expected(state: Floats, phi: Floats, delta: Floats) -> float:
    """Move the one row of `state` a step on in place, and give the observation that it implies."""
    r, first = len(phi), state[0, 0]
    for i in range(r - 1):
        state[0, i] = phi[i] * first + state[0, i + 1]
    state[0, r - 1] = phi[r - 1] * first
    expected, carried = state[0, 0], first
    for j in range(len(delta)):
        carried += delta[j] * state[0, r + j]
    for j in range(len(delta)):
        state[0, r + j], carried = carried, state[0, r + j]
        expected += delta[j] * state[0, r + j]
    return expected


def _predict(
    posterior: Floats,
    prior: Floats,
    work: Floats,
    size: int,
    phi: Floats,
    theta: Floats,
    delta: Floats,
) -> None:
    _advance_columns(posterior, work, size, phi, delta)
    _advance(work, prior, size, size, phi, delta)
    for i in range(len(phi)):
        for j in abreast(len(phi)):
            prior[i, j] += theta[i] * theta[j]


def _observe(
    prior: Floats, posterior: Floats, link: Floats, size: int, r: int, delta: Floats
) -> tuple[float, float]:
    """Condition on an observation; gives its variance, and how far the state's variances moved."""
    for i in range(size):
        link[i] = prior[i, 0]
        for j in range(r, size):
            link[i] += prior[i, j] * delta[j - r]
    variance, change = link[0], 0.0
    for j in range(r, size):
        variance += delta[j - r] * link[j]
    variance = variance if variance > 0 else math.nan
    for i in range(size):
        share = link[i] / variance
        change = max(change, abs(prior[i, i] - share * link[i] - posterior[i, i]))
        for j in abreast(size):
            posterior[i, j] = prior[i, j] - share * link[j]
    return variance, change


class Workspace(NamedTuple):
    """A model, and room for all that filtering a series by it gives."""

    phi: Floats
    theta: Floats
    delta: Floats
    kappa: float
    state: Floats
    prior: Floats
    posterior: Floats
    link: Floats
    work: Floats
    residuals: Floats

    def outcome(self, sums: tuple[float, float, int]) -> Filtered:
        """Of the latest run, which gave these sums."""
        parts = self.residuals, self.state[0], self.prior, self.posterior
        return Filtered(*sums, *map(np.copy, parts))


def workspace(phi: Floats, theta: Floats, delta: Floats, kappa: float, count: int) -> Workspace:
    """For a series of `count` observations."""
    phi, theta = padded(phi, theta)
    size = len(phi) + len(delta)
    state, squares = np.empty((1, size)), np.empty((2, size, size))
    spare = np.empty(size), np.empty((size + 1, size + 2)), np.empty(count)
    return Workspace(phi, theta, delta, kappa, state, squares[0], squares[1], *spare)


def filtering_cost(y: Floats, space: Workspace) -> float:
    r, d = len(space.phi), len(space.delta)
    return len(y) * (10 + d + r) + min(len(y), 200) * 3 * r * r + 6 * d * (r + d) ** 2


def _coast(y: Floats, t: int, space: Workspace, precision: float) -> tuple[int, float]:
    """Filter from `t` up to any gap, once the gains have settled and nothing is differenced.

    Gives where it stopped, and the sum of the squared errors. Most of a long series is spent here.
    """
    phi, state, link, residuals = space.phi, space.state, space.link, space.residuals
    last, first, scale, squares = len(phi) - 1, state[0, 0], math.sqrt(precision), 0.0
    # Two terms of the state are kept out of memory, which is all of them for the usual models.
    second, lead, gain = state[0, 1] if last else 0.0, phi[0], link[0] * precision
    next_lead, next_gain = (phi[1], link[1] * precision) if last else (0.0, 0.0)
    while t < len(y) and y[t] == y[t]:
        expected = lead * first + second
        error = y[t] - expected
        if last > 1:
            second = next_lead * first + state[0, 2] + next_gain * error
            for i in range(2, last + 1):
                later = state[0, i + 1] if i < last else 0.0
                state[0, i] = phi[i] * first + later + link[i] * precision * error
        else:
            second = next_lead * first + next_gain * error
        first = expected + gain * error
        residuals[t], squares, t = error * scale, squares + error * error, t + 1
    state[0, 0] = first
    if last:
        state[0, 1] = second
    return t, squares


def filter_series(y: Floats, space: Workspace) -> tuple[float, float, int]:
    """Filter a series, which may have gaps; gives the first three parts of a `Filtered`."""
    phi, theta, delta, kappa, state, prior, posterior, link, work, residuals = space
    r, d = len(phi), len(delta)
    for i in range(r + d):
        state[0, i] = 0.0
        for j in range(r + d):
            prior[i, j] = posterior[i, j] = 0.0
    _start(phi, theta, kappa, prior, link, work)
    squares, logs, used, run, size = 0.0, 0.0, 0, 0, r + d
    variance, log_variance, change = 1.0, 0.0, 1.0
    precision = scale = 1.0
    resumed = 0
    while resumed < len(y):
        t, resumed = resumed, resumed + 1
        error = y[t] - _expected(state, phi, delta)
        is_missing = y[t] != y[t]
        if size > r and run > d and not is_missing:
            size = r  # the past observations in the state are now known exactly
            for i in range(r + d):
                for j in range(r, r + d):
                    posterior[i, j] = posterior[j, i] = prior[i, j] = prior[j, i] = 0.0
        if is_missing:
            size, run, change = r + d, 0, 1.0
        is_moving = change > 1e-16 or size > r
        if t > 0 and is_moving:
            _predict(posterior, prior, work, size, phi, theta, delta)
        if is_missing:
            residuals[t] = y[t]
            for i in range(size):
                for j in range(size):
                    posterior[i, j] = prior[i, j]
            continue
        if is_moving:
            variance, change = _observe(prior, posterior, link, size, r, delta)
            log_variance, precision = math.log(variance), 1 / variance
            scale = math.sqrt(precision)
            change = change if run > 0 else 1.0
        for i in range(size):
            state[0, i] += link[i] * precision * error
        residuals[t] = error * scale
        run += 1
        if not variance >= DIFFUSE:
            squares, logs, used = squares + error * error * precision, logs + log_variance, used + 1
            if d == 0 and not change > 1e-16:
                resumed, more = _coast(y, resumed, space, precision)
                squares, used = squares + more * precision, used + (resumed - t - 1)
                logs += (resumed - t - 1) * log_variance
    return squares, logs, used


_filter = Kernel(filter_series, filtering_cost)


class Filtered(NamedTuple):
    squares: float  # of the standardised innovations that count
    log_variances: float
    used: int
    residuals: Floats
    state: Floats
    prior: Floats
    posterior: Floats


def padded(phi: Floats, theta: Floats) -> tuple[Floats, Floats]:
    both = np.zeros((2, max(len(phi), len(theta) + 1)))
    both[0, : len(phi)], both[1, 0], both[1, 1 : len(theta) + 1] = phi, 1, theta
    return both[0], both[1]


def kalman_filter(y: Floats, phi: Floats, theta: Floats, delta: Floats, kappa: float) -> Filtered:
    """Filter a series, which may have gaps, with innovations of unit variance."""
    space = workspace(phi, theta, delta, kappa, len(y))
    return space.outcome(_filter(y, space))


def arma_autocovariances(phi: Floats, theta: Floats, most: int) -> Floats:
    """Those of an ARMA process with innovations of unit variance, from lag 0."""
    covariance = kalman_filter(np.empty(0), phi, theta, np.empty(0), 0.0).prior
    return recursive_sum(np.append(covariance[0], np.zeros(most))[: most + 1], phi)


def system_matrices(phi: Floats, theta: Floats, delta: Floats) -> tuple[Floats, Floats, Floats]:
    """The observation vector, the transition matrix and the covariance of the disturbances."""
    phi, theta = padded(phi, theta)
    size = len(phi) + len(delta)
    transition, loading = np.empty((size, size)), np.append(theta, np.zeros(len(delta)))
    _advance(np.eye(size), transition, size, size, phi, delta)
    return np.r_[1, np.zeros(len(phi) - 1), delta], transition, np.outer(loading, loading)
