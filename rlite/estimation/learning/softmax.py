"""The multinomial logit model, with the first class as the baseline."""

from __future__ import annotations

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.optimize.memory import latest_result
from rlite.estimation.optimize.nash import variable_metric
from rlite.estimation.optimize.problem import Minimum, Stopping


def _scores(columns: Floats, coefficients: Floats) -> Floats:
    """(classes, rows), at most 0, for coefficients with a row for each class but the first."""
    scores = np.zeros((len(coefficients) + 1, columns.shape[1]))
    np.matmul(coefficients, columns, out=scores[1:])
    scores -= np.maximum.reduce(scores)
    return scores


def probabilities(x: Floats, coefficients: Floats) -> Floats:
    odds = np.exp(_scores(x.T, coefficients))
    return (odds / odds.sum(axis=0)).T


def fit(x: Floats, counts: Floats, decay: float, stop: Stopping) -> Minimum:
    """Minimise the negative log likelihood, plus `decay` times the sum of squares, from zero."""
    columns, by_class = np.ascontiguousarray(x.T), np.ascontiguousarray(counts.T)
    totals = counts.sum(axis=1)

    @latest_result
    def forward(point: Floats) -> tuple[Floats, Floats, Floats]:
        odds = np.exp(scores := _scores(columns, point.reshape(-1, len(columns))))
        return scores, odds, np.add.reduce(odds)

    def loss(point: Floats) -> float:
        scores, _, sums = forward(point)
        value = float(totals.dot(np.log(sums)) - np.vdot(by_class, scores))
        return value + decay * float(point.dot(point)) if decay else value

    def gradient(point: Floats) -> Floats:
        _, odds, sums = forward(point)
        slopes = (odds[1:] * (totals / sums) - by_class[1:]).dot(x).ravel()
        return slopes + 2 * decay * point if decay else slopes

    return variable_metric(loss, gradient, np.zeros(x.shape[1] * (len(by_class) - 1)), stop)


def information(x: Floats, chances: Floats, weights: Floats) -> Floats:
    """Fisher's information for the coefficients, class by class."""
    free = range(1, chances.shape[1])
    return np.block([
        [x.T * (weights * chances[:, i] * ((i == j) - chances[:, j])) @ x for j in free]
        for i in free
    ])  # fmt: skip
