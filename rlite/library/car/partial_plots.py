"""Plots of partial residuals, which show where a term of a model should bend."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.hypothesis.regression import regress
from rlite.formula.fits import LinearFit
from rlite.formula.inference import single_fit
from rlite.formula.matrices import as_columns
from rlite.formula.terms import as_formula
from rlite.library.api import (
    Dots,
    Evaluator,
    RError,
    Value,
    builtin,
)
from rlite.library.car.drawing import (
    draw_fit,
    label_points,
    line_looks,
    panels,
    scatter,
)
from rlite.library.car.model_plots import (
    against,
    case_names,
    chosen_terms,
    predictor,
    variable_of,
    without_padding,
)
from rlite.library.car.smoothers import draw_smooth
from rlite.library.stats.lm_anova import response_label
from rlite.runtime.attributes import dim_of, is_numeric
from rlite.runtime.build import named_list
from rlite.runtime.coerce import as_doubles
from rlite.runtime.frames import make_frame
from rlite.runtime.values import Array, Double, RList


@builtin(
    'crPlots(model, terms = NULL, layout = NULL, ask, main = "Component + Residual Plots",'
    " id = FALSE, line = TRUE, smooth = TRUE, grid = TRUE, ..., order = 1)",
    visible=False,
    ignore=("ask",),
    aliases=("crp",),
)
def cr_plots(
    r: Evaluator,
    model: Value,
    terms: Value,
    layout: Value,
    main: Value,
    id: Value,
    line: bool,
    smooth: Value,
    grid: bool,
    dots: Dots,
) -> dict[str, RList]:
    """Each term's partial residuals against its variable, to show where a line does not suit."""
    fit, plotted = without_padding(model), {}
    if max(map(len, fit.terms.codings), default=1) > 1:
        raise RError("C+R plots not available for models with interactions.")
    partials = as_columns(r.call("residuals", fit.object, "partial"))
    labels = chosen_terms(r, fit, terms)
    with panels(r, len(labels), layout, main):
        for label in labels:
            values, response = predictor(r, fit, label), response_label(model)
            y = partials[:, fit.terms.labels.index(label)]
            if against(
                r, values, y, dots, grid, xlab=label, ylab=f"Component+Residual({response})"
            ):
                if line:
                    draw_fit(r, as_doubles(values), y, **line_looks(r, dots, lty=2))
                draw_smooth(r, as_doubles(values), y, smooth, **line_looks(r, dots, 1))
                label_points(
                    r,
                    as_doubles(values),
                    y,
                    case_names(fit),
                    id,
                    [Double(np.abs(fit.residuals)), "x"],
                )
            plotted[label] = make_frame([(label, values), (response, y)], case_names(fit))
    return plotted


@builtin("crPlot(model, variable, ...)", visible=False)
def cr_plot(r: Evaluator, model: Value, variable: str, dots: Dots) -> Any:
    """One term's partial residuals against its variable."""
    drawn = r.call("crPlots", model, r.call("reformulate", variable), dots.without("main"))
    r.call("title", dots.get("main"))
    return drawn.data[0]


def _ceres_residuals(r: Evaluator, fit: LinearFit, label: str) -> Array:
    """Cook's (1993) partial residuals, which allow for the other predictors' bends with this."""
    x, own = fit.design.array(), as_doubles(variable_of(fit, label))
    others = [
        as_doubles(variable_of(fit, name))
        for name in _straight_terms(fit, fit.terms.labels)
        if name != label
    ]
    smooths = [
        as_doubles(
            r.call(
                "fitted",
                r.call("loess", as_formula("y ~ x"), named_list({"y": y, "x": own}), span=0.5),
            )
        )
        for y in others
    ]
    wider = np.column_stack((x, *smooths))
    working = fit.residuals + x @ np.nan_to_num(fit.coefficients)
    solution, left = regress(wider, working, fit.weights)
    is_own = np.append(fit.assign == fit.terms.labels.index(label) + 1, np.ones(len(smooths), bool))
    part = wider[:, is_own] @ np.nan_to_num(solution.coefficients[is_own, 0])
    return np.asarray(left + part - part.mean())


def _straight_terms(fit: LinearFit, labels: list[str]) -> list[str]:
    return [
        k for k in labels if is_numeric(variable_of(fit, k)) and dim_of(variable_of(fit, k)) is None
    ]


@builtin("ceresPlot(model, variable, id = FALSE, smooth = TRUE, grid = TRUE, ...)", visible=False)
def ceres_plot(
    r: Evaluator, model: Value, variable: str, id: Value, smooth: Value, grid: bool, dots: Dots
) -> None:
    """A plot of partial residuals that is not misled where the predictors are related by curves."""
    fit = without_padding(model)
    if max(map(len, fit.terms.codings), default=1) > 1:
        raise RError("ceres plots not available for models with interactions.")
    if variable not in _straight_terms(fit, fit.terms.labels):
        raise RError(f"{variable} is not a numeric variable of the model.")
    x, y = as_doubles(variable_of(fit, variable)), _ceres_residuals(r, fit, variable)
    scatter(r, x, y, dots, grid, xlab=variable, ylab=f"CERES Residual({response_label(model)})")
    draw_fit(r, x, y, **line_looks(r, dots, lty=2))
    draw_smooth(r, x, y, smooth, **line_looks(r, dots, 1))
    label_points(r, x, y, case_names(fit), id, [Double(np.abs(fit.residuals)), "x"])


@builtin(
    'ceresPlots(model, terms = NULL, layout = NULL, ask, main = "CERES Plots", ...)',
    visible=False,
    ignore=("ask",),
)
def ceres_plots(
    r: Evaluator, model: Value, terms: Value, layout: Value, main: Value, dots: Dots
) -> float:
    """`ceresPlot` for each numeric predictor."""
    fit = single_fit(model)
    labels = _straight_terms(fit, chosen_terms(r, fit, terms))
    with panels(r, len(labels), layout, main):
        for label in labels:
            r.call("ceresPlot", model, label, dots)
    return 0.0
