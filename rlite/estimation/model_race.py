"""Several kinds of model, trained on the same cases and scored on the same others."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.errors import EstimationError

MODELS = ("lm", "logistic", "forest", "knn", "svm")


@dataclass(frozen=True, slots=True)
class Response:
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


@dataclass(frozen=True, slots=True)
class Race:
    x: Floats
    train: Indices
    test: Indices
    neighbours: int
    trees: int
    cost: float
    seed: int

    def _forest(self, is_class: bool) -> Any:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        kind = RandomForestClassifier if is_class else RandomForestRegressor
        return kind(self.trees, random_state=self.seed)

    def _learner(self, model: str, is_class: bool) -> Any:
        from sklearn import linear_model, neighbors, svm

        if model == "forest":
            return self._forest(is_class)
        if model == "knn":
            kind = neighbors.KNeighborsClassifier if is_class else neighbors.KNeighborsRegressor
            return kind(min(self.neighbours, len(self.train)))
        if model == "svm":
            return (svm.SVC if is_class else svm.SVR)(C=self.cost, gamma="auto")
        return linear_model.LogisticRegression(C=np.inf, tol=1e-10, max_iter=1000)

    def _predictions(self, model: str, y: Response) -> Floats:
        x = _standardised(self.x, self.train)
        known, unknown = x[self.train], x[self.test]
        if model == "lm":
            target = y.columns()[self.train]
            level = target.mean(axis=0)
            fitted = level + unknown @ np.linalg.lstsq(known, target - level, rcond=1e-7)[0]
            return fitted.argmax(axis=1) if y.is_class else fitted[:, 0]
        target = y.values[self.train]
        level, spread = (0, 1) if y.is_class else (target.mean(), target.std(ddof=1))
        with warnings.catch_warnings(action="ignore"):  # separable classes never converge
            learner = self._learner(model, y.is_class).fit(known, (target - level) / spread)
        return np.asarray(level + spread * learner.predict(unknown))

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
        targets = [y.columns()[self.train] for y in responses]
        scaled = np.hstack([t / np.sqrt(t.var(axis=0).sum()) for t in targets])
        x = _standardised(self.x, self.train)[self.train]
        forest = self._forest(False).fit(x, scaled[:, 0] if scaled.shape[1] == 1 else scaled)
        return np.asarray(forest.feature_importances_)
