"""Residual analysis, case by case."""

from __future__ import annotations

from typing import Annotated

import numpy as np

from rlite.estimation.correlation_regression import squared_distances
from rlite.library.api import (
    Between,
    Choice,
    Count,
    Dots,
    Evaluator,
    Integers,
    RError,
    Value,
    builtin,
    method,
)
from rlite.library.graphics.passing import with_defaults
from rlite.library.rlite.pages import panels
from rlite.library.rlite.regression_data import data_of
from rlite.library.rlite.ridge import only_penalty
from rlite.library.stats.coefficient_tables import shown
from rlite.library.stats.scalars import with_na
from rlite.runtime.attributes import inherits
from rlite.runtime.build import class_attr, logicals
from rlite.runtime.coerce import as_doubles, as_logicals
from rlite.runtime.frames import make_frame, row_names
from rlite.runtime.values import Array, Double, RList

_DISTANCE_LABELS = {"mahalanobis": "Squared Mahalanobis distance", "cooks": "Cook's distance"}


def _leverages(r: Evaluator, fit: RList, weights: Array) -> Array:
    if inherits(fit, "ridge"):
        only_penalty(fit)
    unpadded = r.call("$<-", fit, "na.action", value=None)
    found = as_doubles(r.call("hatvalues", unpadded))
    if len(found) == len(weights):
        return found
    values = np.zeros(len(weights))
    values[weights > 0] = found
    return values


@builtin("casewise(fit, sigmas = 3)")
def casewise(r: Evaluator, fit: RList, sigmas: Annotated[float, Between(0)]) -> RList:
    """Each case's prediction, residuals and distances, and whether it is an outlier.

    `standardized` is the residual over sigma, `studentized` also allows for leverage, and
    `deleted` is the error of predicting the case from all the others.
    """
    data = data_of(fit)
    weights = np.ones(len(data.y)) if data.weights is None else data.weights
    leverage, residuals = _leverages(r, fit, weights), as_doubles(fit["residuals"])
    room = np.where(leverage < 1 - 1e-12, 1 - leverage, np.nan)
    standardized = residuals * np.sqrt(weights) / as_doubles(r.call("sigma", fit))
    kept = np.flatnonzero(~np.isnan(as_doubles(fit["coefficients"])[data.start :]))
    columns = {
        "observed": data.y,
        "predicted": as_doubles(fit["fitted.values"]),
        "residual": residuals,
        "standardized": standardized,
        "studentized": with_na(standardized / np.sqrt(room)),
        "deleted": with_na(residuals / room),
        "mahalanobis": squared_distances(data.x, kept),
        "cooks": with_na(standardized**2 * leverage / room**2 / (len(kept) + data.start)),
        "outlier": logicals(abs(standardized) > sigmas),
    }
    table = make_frame(columns, data.frame.attr("row.names"))
    return table.with_attrs({"class": class_attr(("casewise", "data.frame")), "sigmas": sigmas})


@method("print.casewise(x, digits = 3, ...)", visible=False)
def print_casewise(r: Evaluator, x: RList, digits: Count, dots: Dots) -> Value:
    """Show the table of cases to `digits` digits, and name the outliers."""
    shown_columns = [
        (name, _rounded(column, digits))
        for name, column in x.items()
        if name != "outlier" or x.attr("sigmas") is None
    ]
    r.out.show(make_frame(shown_columns, x.attr("row.names")), dots)
    if "outlier" in x and x.attr("sigmas") is not None:
        names = row_names(x).data[as_logicals(x["outlier"]) == 1].tolist()
        limit = shown(as_doubles(x.attr("sigmas"))[0])
        r.out.line(f"\nOutliers beyond {limit} sigma: {', '.join(names) or 'none'}")
    return x


def _rounded(column: Value, digits: int) -> Value:
    """To the decimals that leave the largest value `digits` + 1 digits."""
    if not isinstance(column, Double):
        return column
    largest = np.abs(column.data[np.isfinite(column.data)]).max(initial=0)
    decimals = max(digits - int(np.floor(np.log10(largest or 1))), 0)
    return Double(np.where(np.isfinite(column.data), column.data.round(decimals), column.data))


def _plot_by_case(r: Evaluator, x: RList, dots: Dots) -> None:
    values, limit = as_doubles(x["standardized"]), as_doubles(x.attr("sigmas") or 3.0)[0]
    top = 1.1 * np.fmax.reduce(abs(values), initial=limit)
    labels = {"xlab": "Case", "ylab": "Standardized residual", "main": "Residuals by case"}
    numbers = np.arange(len(values)) + 1
    r.call("plot", numbers, values, with_defaults(dots, ylim=[-top, top], **labels))
    r.call("abline", h=[-limit, 0, limit], lty=[2, 1, 2], col=["red", "grey", "red"])
    if (far := abs(values) > limit).any():
        r.call("text", numbers[far], values[far], row_names(x).data[far], pos=4, cex=0.8)


def _plot_deleted(r: Evaluator, x: RList, dots: Dots) -> None:
    labels = {"xlab": "Residual", "ylab": "Deleted residual", "main": "Deleted against raw"}
    r.call("plot", x["residual"], x["deleted"], with_defaults(dots, **labels))
    r.call("abline", 0, 1, lty=2)


def _plot_normal(r: Evaluator, x: RList, dots: Dots) -> None:
    residuals = np.sort(as_doubles(x["residual"]))
    scores = as_doubles(r.call("qnorm", r.call("ppoints", len(residuals))))
    labels = {"xlab": "Residual", "ylab": "Normal score", "main": "Normal probability plot"}
    r.call("plot", residuals, scores, with_defaults(dots, **labels))
    if (spread := residuals.std(ddof=1)) > 0:
        r.call("abline", -residuals.mean() / spread, 1 / spread, lty=2)


@method('plot.casewise(x, which = 1:4, distance = c("mahalanobis", "cooks"), ...)', visible=False)
def plot_casewise(r: Evaluator, x: RList, which: Integers, distance: Choice, dots: Dots) -> None:
    """Draw 1: residuals by case, 2: the distances, 3: deleted against raw, 4: a normal plot."""
    if not set(which.tolist()) <= {1, 2, 3, 4}:
        raise RError("'which' must be in 1:4")
    if lacking := [
        name for name in ("residual", "standardized", "deleted", distance) if name not in x
    ]:
        raise RError(f"the table of cases has lost its column '{lacking[0]}'")
    if not np.isfinite(as_doubles(x["standardized"])).any():
        raise RError("the fit is exact, so it has no residuals to plot")
    with panels(r, len(which)):
        for number in which.tolist():
            if number == 2:
                labels = with_defaults(dots, xlab=_DISTANCE_LABELS[distance], main="Distances")
                r.call("hist", x[distance], labels)
            else:
                {1: _plot_by_case, 3: _plot_deleted, 4: _plot_normal}[number](r, x, dots)
