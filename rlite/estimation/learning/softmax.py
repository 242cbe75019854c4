"""The multinomial logit model, with the first class as the baseline."""

from __future__ import annotations

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.optimize.nash import variable_metric
from rlite.estimation.optimize.problem import Minimum, Stopping


def _log_probabilities(x: Floats, coefficients: Floats) -> Floats:
    """(classes, rows), for coefficients with a row for each class but the first."""
    scores = np.vstack((np.zeros(len(x)), coefficients @ x.T))
    scores -= scores.max(axis=0)
    return scores - np.log(np.exp(scores).sum(axis=0))


def probabilities(x: Floats, coefficients: Floats) -> Floats:
    return np.exp(_log_probabilities(x, coefficients)).T


def fit(x: Floats, counts: Floats, decay: float, stop: Stopping) -> Minimum:
    """Minimise the negative log likelihood, plus `decay` times the sum of squares, from zero."""
    by_class, totals = np.ascontiguousarray(counts.T), counts.sum(axis=1)

    def loss(point: Floats) -> float:
        logs = _log_probabilities(x, point.reshape(-1, x.shape[1]))
        return float(decay * point @ point - np.vdot(by_class, logs))

    def gradient(point: Floats) -> Floats:
        expected = np.exp(_log_probabilities(x, point.reshape(-1, x.shape[1]))) * totals
        return ((expected - by_class)[1:] @ x).ravel() + 2 * decay * point

    return variable_metric(loss, gradient, np.zeros(x.shape[1] * (len(by_class) - 1)), stop)


def information(x: Floats, chances: Floats, weights: Floats) -> Floats:
    """Fisher's information for the coefficients, class by class."""
    free = range(1, chances.shape[1])
    return np.block([
        [x.T * (weights * chances[:, i] * ((i == j) - chances[:, j])) @ x for j in free]
        for i in free
    ])  # fmt: skip
