"""What the package's functions read from a model frame or a fitted model."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from rlite.estimation.correlation_regression import Moments, moments
from rlite.formula import frame as frames
from rlite.formula.design import Design
from rlite.formula.fits import LinearFit
from rlite.library.api import RError, Value
from rlite.runtime.attributes import dim_of, inherits, is_number_like
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import Array, RList


def numeric_response(frame: RList) -> Array:
    response = frames.model_response(frame)
    if response is None:
        raise RError("the formula needs a response, as in y ~ x")
    if not is_number_like(response) or (dim_of(response) or (0, 1))[1:] not in ((), (1,)):
        raise RError("the response must be one numeric variable")
    return as_doubles(response)


class RegressionData:
    """The response and the predictors' columns, without the intercept."""

    def __init__(self, frame: RList, contrasts: Value = None) -> None:
        self.frame = frame
        self.y = numeric_response(frame)
        if not len(self.y):
            raise RError("0 (non-NA) cases")
        self.design = Design(frame.attr("terms"), frame, contrasts)
        self.start = int(self.design.intercept)  # of the slopes among the coefficients
        self.x = self.design.array()[:, self.start :]
        self.names = self.design.names[self.start :]
        self.weights = frames.model_weights(frame)
        self.offset = frames.model_offset(frame)

    def moments(self, columns: Array | None = None) -> Moments:
        y = self.y if self.offset is None else self.y - self.offset
        x = self.x if columns is None else self.x[:, columns]
        return moments(x, y, self.weights, bool(self.start))

    @cached_property
    def _columns(self) -> Array:
        return np.vstack((self.x.T, self.y))

    def _averages(self, rows: Array) -> Array:
        if self.weights is None:
            return np.asarray(rows.sum(axis=1) / len(self.y))
        return np.asarray(rows @ self.weights / self.weights.sum())

    @cached_property
    def means(self) -> Array:
        """Of the predictors, and last of the response."""
        return self._averages(self._columns)

    @cached_property
    def spread_ratios(self) -> Array:
        """sd(x) / sd(y) for each predictor, which turns a slope into a Beta."""
        squares = self._averages((self._columns - self.means[:, None]) ** 2)
        return np.asarray(np.sqrt(squares[:-1] / squares[-1]))


def data_of(fit: Value) -> RegressionData:
    """The data of a linear or ridge fit."""
    is_linear = inherits(fit, "lm") and not inherits(fit, "glm") and not inherits(fit, "mlm")
    if not (is_linear or inherits(fit, "ridge")):
        raise RError("'fit' must be a linear model of one response, from lm, stepwise or ridge")
    parts = LinearFit(fit)
    return RegressionData(parts.frame, parts["contrasts"])
