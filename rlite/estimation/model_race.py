"""Several kinds of model, trained on the same cases and scored on the same others."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.errors import EstimationError
from rlite.estimation.learning import forest, softmax, support_vectors, voting
from rlite.estimation.learning.neighbours import neighbour_totals
from rlite.estimation.optimize.problem import Stopping
from rlite.estimation.random.stream import RandomStream

MODELS = ("lm", "logistic", "forest", "knn", "svm")
_LOGISTIC_STOP = Stopping(limit=1000, relative=1e-12)


class Response(NamedTuple):
    values: Floats  # or class numbers from 0
    is_class: bool

    def columns(self) -> Floats:
        """The values, or an indicator for each class."""
        values = self.values[:, None]
        return (values == np.arange(values.max() + 1)) * 1.0 if self.is_class else values


def _standardised(x: Floats, train: Indices) -> Floats:
    """Scaled by the training cases alone, so that nothing of the test cases leaks in."""
    spread = x[train].std(axis=0, ddof=1)
    return (x - x[train].mean(axis=0)) / np.where(spread > 0, spread, 1)


class Race(NamedTuple):
    x: Floats
    train: Indices
    test: Indices
    neighbours: int
    trees: int
    cost: float
    seed: int
    purities: dict[int, Floats]  # of the regression forests grown so far, by `id` of the response

    def _forest(self, known: Floats, target: Floats, classes: int) -> forest.Forest:
        stream, (count, width) = RandomStream(seed=self.seed), known.shape
        bags = forest.draw_bags(stream, (self.trees, count), [(np.arange(count), count)], True)
        settings = forest.Settings(classes, math.isqrt(width) if classes else width, 1)
        return forest.grow(known, target, None, bags, settings, self.seed)

    def _by_forest(self, known: Floats, unknown: Floats, y: Response, classes: int) -> Floats:
        trees, purity = self._forest(known, y.values[self.train], classes)
        if not classes:
            self.purities[id(y)] = purity
        rounded = unknown.astype(np.float32).astype(float)  # as the training cases were
        return voting.Tally(trees, rounded, None, np.ones(classes)).predicted()

    def _by_svm(self, known: Floats, unknown: Floats, target: Floats, is_class: bool) -> Floats:
        level, spread = (0, 1) if is_class else (target.mean(), target.std(ddof=1))
        kind = support_vectors.TYPES.index("C-classification" if is_class else "eps-regression")
        settings = support_vectors.Settings(kind, cost=self.cost, gamma=1 / known.shape[1])
        machine = support_vectors.train(known, (target - level) / spread, settings)
        decisions = support_vectors.decision_values(machine, unknown, settings)
        return level + spread * support_vectors.predictions(machine, decisions, settings)

    def _predictions(self, model: str, y: Response) -> Floats:
        x = _standardised(self.x, self.train)
        known, unknown, columns = x[self.train], x[self.test], y.columns()[self.train]
        if model == "forest":
            return self._by_forest(known, unknown, y, columns.shape[1] if y.is_class else 0)
        if model == "svm":
            return self._by_svm(known, unknown, y.values[self.train], y.is_class)
        if model == "knn":
            count = min(self.neighbours, len(known))
            fitted = neighbour_totals(known, columns, unknown, count, with_ties=False) / count
        elif model == "logistic":
            design = np.column_stack((np.ones(len(x)), x))
            best = softmax.fit(design[self.train], columns, 0.0, _LOGISTIC_STOP).x
            fitted = softmax.probabilities(design[self.test], best.reshape(-1, design.shape[1]))
        else:
            level = columns.mean(axis=0)
            fitted = level + unknown @ np.linalg.lstsq(known, columns - level, rcond=1e-7)[0]
        return fitted.argmax(axis=1) if y.is_class else fitted[:, 0]

    def score(self, model: str, y: Response) -> float:
        """Test accuracy for classes, or 1 - SSE/SST; NaN if the model does not apply."""
        if np.ptp(y.values[self.train]) == 0:
            raise EstimationError("a response has only one value among the training cases")
        if model == "logistic" and not y.is_class:
            return np.nan
        truth, predicted = y.values[self.test], self._predictions(model, y)
        if y.is_class:
            return float(np.mean(predicted == truth))
        total = ((truth - truth.mean()) ** 2).sum()
        return float(1 - ((truth - predicted) ** 2).sum() / total) if total else np.nan

    def importance(self, responses: list[Response]) -> Floats:
        """Each column's share of what one forest explains of the responses, which count equally."""
        removed = self.purities.get(id(responses[0])) if len(responses) == 1 else None
        if removed is None:
            targets = [y.columns()[self.train] for y in responses]
            scaled = [(t - t.mean(axis=0)) / np.sqrt(t.var(axis=0).sum()) for t in targets]
            x = _standardised(self.x, self.train)[self.train]
            removed = self._forest(x, np.hstack(scaled), 0).purity
        return np.asarray(removed / (removed.sum() or 1))
