"""Filling gaps, probability paper, and Brownian paths."""

from __future__ import annotations

import numpy as np

from rlite.formula.matrices import like
from rlite.library.api import (
    Choice,
    Dots,
    Doubles,
    Evaluator,
    Lazy,
    Missing,
    RError,
    Value,
    builtin,
)
from rlite.library.base.formatting import format_numbers
from rlite.library.base.matrices import as_matrix
from rlite.library.stats.matrix_arguments import real_matrix
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import Array

_CHANCES = (0.01, 0.05, *np.arange(1, 10) / 10, 0.95, 0.99)


@builtin('impute(x, what = c("median", "mean"))')
def impute(r: Evaluator, x: Value, what: Choice) -> Value:
    """A matrix with each missing value replaced by its column's median or mean."""
    array = as_matrix(x)
    cells = real_matrix(array)
    typical = as_doubles(r.call("apply", array, 2, what, na_rm=True))
    return like(array, np.where(np.isnan(cells), typical, cells))


@builtin(
    "probplot(x, qdist = qnorm, probs = NULL, line = TRUE, xlab = NULL,"
    ' ylab = "Probability in %", ...)',
    visible=False,
)
def probability_plot(
    r: Evaluator, x: Lazy, qdist: Value | Missing, probs: Doubles | None, line: bool, xlab: Value,
    ylab: Value, dots: Dots,
) -> None:  # fmt: skip
    """Plot a sample on a distribution's probability paper, with the line through its quartiles."""

    def heights(chances: Value | Array) -> Array:
        return as_doubles(r.call("qnorm" if isinstance(qdist, Missing) else qdist, chances, dots))

    values, marks = r.call("sort", x.force()), np.array(_CHANCES if probs is None else probs)
    y = heights(r.call("ppoints", values))
    limits = r.call("range", y, heights(marks))
    r.call("plot", values, y, yaxt="n", xlab=xlab or x.text, ylab=ylab, ylim=limits)
    r.call("abline", h=heights(marks), col="grey")
    r.call("axis", 2, heights(marks), format_numbers(100 * marks, trim=True))
    if line:
        quartiles = as_doubles(r.call("quantile", values))[1::2]
        scores = heights(np.array([0.25, 0.75]))
        slope = np.diff(scores) / np.diff(quartiles)
        r.call("abline", scores[0] - slope * quartiles[0], slope, col="red")


@builtin("rwiener(end = 1, frequency = 1000)")
def wiener_path(r: Evaluator, end: float, frequency: float) -> Value:
    """A path of Brownian motion, as a time series."""
    if not end * frequency >= 1:
        raise RError("'end' times 'frequency' must be at least 1")
    steps = as_doubles(r.call("rnorm", end * frequency)) / np.sqrt(frequency)
    return r.call("ts", r.call("cumsum", steps), start=1 / frequency, frequency=frequency)
