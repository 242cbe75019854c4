"""General linear state-space models: filtering and smoothing, after Durbin and Koopman (2001)."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.kernels import kernel


@dataclass(frozen=True, slots=True)
class System:
    """`y = z'a + noise` and `a = T a + disturbance`, with the state before the first `y`."""

    observation: Floats
    transition: Floats
    disturbance: Floats
    noise: float
    state: Floats
    posterior: Floats
    prior: Floats  # stands in for the prediction from `posterior` at the first times


@dataclass(frozen=True, slots=True)
class Run:
    """A row for each time; `states` and `posteriors` have the start before them."""

    errors: Floats
    variances: Floats
    states: Floats
    priors: Floats
    posteriors: Floats

    def means(self) -> tuple[float, float]:
        """Of the squared standardised innovations, and of the logs of their variances."""
        is_known = ~np.isnan(self.errors)
        variances = self.variances[is_known]
        return float((self.errors[is_known] ** 2 / variances).mean()), float(
            np.log(variances).mean()
        )


def _propagate(transition: Floats, source: Floats, first: int, target: Floats, start: int) -> None:
    """Add `T S'` to a square block of rows of `target`, for such a block `S` of `source`."""
    size = transition.shape[0]
    for i in range(size):
        for k in range(size):
            if transition[i, k] != 0:
                for j in range(size):
                    target[start + i, j] += transition[i, k] * source[first + j, k]


@kernel(cost=lambda y, z, *rest: len(y) * (8 + 8 * len(z) ** 2))
def _run(
    y: Floats, z: Floats, transition: Floats, noise: float, given: int, errors: Floats,
    variances: Floats, states: Floats, priors: Floats, posteriors: Floats, work: Floats,
) -> None:  # fmt: skip
    size = len(z)
    for t in range(len(y)):
        row, error, variance = t * size, y[t], noise
        if t >= given:
            for i in range(size * size):
                work[i // size, i % size] = 0.0
            _propagate(transition, posteriors, row, work, 0)
            _propagate(transition, work, 0, priors, row)
        for i in range(size):
            work[0, i] = 0.0
            for j in range(size):
                states[t + 1, i] += transition[i, j] * states[t, j]
                work[0, i] += priors[row + i, j] * z[j]
            error -= z[i] * states[t + 1, i]
            variance += z[i] * work[0, i]
        errors[t], variances[t] = error, variance if variance > 0 else math.nan
        for i in range(size):
            share = work[0, i] / variances[t] if error == error else 0.0
            states[t + 1, i] += share * error if error == error else 0.0
            for j in range(size):
                posteriors[row + size + i, j] = priors[row + i, j] - share * work[0, j]


def run_filter(y: Floats, system: System, given: int) -> Run:
    """Filter a series, with `system.prior` as the predicted covariance at `given` first times."""
    n, size = len(y), len(system.state)
    states, posteriors = np.zeros((n + 1, size)), np.empty((n + 1, size, size))
    priors = np.ascontiguousarray(np.tile(system.disturbance, (n, 1, 1)))
    states[0], posteriors[0], priors[:given] = system.state, system.posterior, system.prior
    run = Run(np.empty(n), np.empty(n), states, priors, posteriors)
    y, z, transition = map(np.ascontiguousarray, (y, system.observation, system.transition))
    blocks = priors.reshape(-1, size), posteriors.reshape(-1, size), np.empty((size, size))
    _run(y, z, transition, system.noise, given, run.errors, run.variances, states, *blocks)
    return run


@kernel(cost=lambda carried, sums, work: 2 * sums.size * len(work))
def _carry_back(carried: Floats, sums: Floats, work: Floats) -> None:
    """Add what the later times tell of each state to what its own time does."""
    size = work.shape[1]
    for t in range(len(sums) - 2, -1, -1):
        for i in range(size + 1):
            for j in range(size):
                work[i, j] = 0.0
                for k in range(size):
                    work[i, j] += sums[t + 1, i, k] * carried[t, k, j]
        for j in range(size):
            sums[t, size, j] += work[size, j]
            for i in range(size):
                for k in range(size):
                    sums[t, i, j] += carried[t, k, i] * work[k, j]


def smooth_states(system: System, run: Run) -> tuple[Floats, Floats]:
    """The means and covariances of the states, given the whole series."""
    z, transition = system.observation, system.transition
    means, covariances = run.states[:-1] @ transition.T, run.priors.copy()
    is_known = ~np.isnan(run.errors)
    weights = np.where(is_known, 1 / run.variances, 0)[:, None] * z
    carried = transition - (transition @ run.priors @ z[:, None]) * weights[:, None]
    # Each time's pull on the mean is a last row below its precision.
    sums = np.zeros((len(weights), len(z) + 1, len(z)))
    sums[:, :-1] = weights[:, :, None] * z
    sums[:, -1] = weights * np.where(is_known, run.errors, 0)[:, None]
    _carry_back(np.ascontiguousarray(carried), sums, np.empty(sums.shape[1:]))
    means += (run.priors @ sums[:, -1, :, None])[:, :, 0]
    covariances -= run.priors @ sums[:, :-1] @ run.priors
    return means, covariances


def structural_system(
    components: int, period: int, variances: Floats, first: float, vague: float
) -> System:
    """Harvey's (1989) level, slope and season, or the first of them; the last variance is noise."""
    size = period + 1 if components == 3 else components
    transition, observation = np.eye(size, k=-1), np.zeros(size)
    transition[:2, :2] = np.triu(np.ones((2, 2)))[:size, :size]
    transition[2:3, 1:2], transition[2:3, 2:], observation[0:3:2] = 0, -1, 1
    disturbance = np.diag(np.append(variances[:-1], np.zeros(size - components)))
    state, spread = np.append(first, np.zeros(size - 1)), np.full((size, size), vague)
    return System(
        observation, transition, disturbance, float(variances[-1]), state, spread, 0 * spread
    )


def forecast(system: System, count: int) -> tuple[Floats, Floats]:
    """The means and variances of the next observations."""
    run = run_filter(np.full(count, np.nan), system, 0)
    z = system.observation
    return run.states[1:] @ z, run.priors @ z @ z + system.noise
