"""The multinomial logit model, with the first class as the baseline."""

from __future__ import annotations

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.kernels import Callback
from rlite.estimation.optimize.nash import variable_metric
from rlite.estimation.optimize.problem import Minimum, Stopping


def _fill_scores(columns: Floats, coefficients: Floats, scores: Floats) -> Floats:
    """(classes, rows), at most 0, for coefficients with a row for each class but the first."""
    scores[0] = 0.0
    coefficients.dot(columns, scores[1:])
    scores -= np.maximum.reduce(scores)
    return scores


def probabilities(x: Floats, coefficients: Floats) -> Floats:
    odds = np.exp(_fill_scores(x.T, coefficients, np.empty((len(coefficients) + 1, len(x)))))
    return (odds / odds.sum(axis=0)).T


def fit(x: Floats, counts: Floats, decay: float, stop: Stopping) -> Minimum:
    """Minimise the negative log likelihood, plus `decay` times the sum of squares, from zero."""
    columns, by_class = np.ascontiguousarray(x.T), np.ascontiguousarray(counts.T)
    totals, (scores, odds), sums = (
        counts.sum(axis=1),
        np.empty((2, *by_class.shape)),
        np.empty(len(x)),
    )
    free_odds, free_counts, cells = odds[1:], by_class[1:], (by_class.ravel(), scores.ravel())

    def loss(point: Floats) -> float:
        _fill_scores(columns, point.reshape(-1, len(columns)), scores)
        np.add.reduce(np.exp(scores, odds), out=sums)
        value = float(totals.dot(np.log(sums)) - cells[0].dot(cells[1]))
        return value + decay * float(point.dot(point)) if decay else value

    def gradient(point: Floats) -> Floats:
        """The method asks for it only where it has just found the loss."""
        slopes = (free_odds * (totals / sums) - free_counts).dot(x).ravel()
        return slopes + 2 * decay * point if decay else slopes

    return variable_metric(Callback(loss), gradient, np.zeros(len(columns) * len(free_odds)), stop)


def information(x: Floats, chances: Floats, weights: Floats) -> Floats:
    """Fisher's information for the coefficients, class by class."""
    free = range(1, chances.shape[1])
    return np.block([
        [x.T * (weights * chances[:, i] * ((i == j) - chances[:, j])) @ x for j in free]
        for i in free
    ])  # fmt: skip
