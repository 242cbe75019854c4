"""Diagnostic plots of a linear or generalized linear model."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.blocks import Dense
from rlite.estimation.distributions import pchisq
from rlite.estimation.hypothesis.outcome import normal_p_value, t_p_value
from rlite.estimation.hypothesis.regression import regress
from rlite.formula.fits import LinearFit
from rlite.formula.inference import single_fit
from rlite.formula.terms import as_formula, make_terms, read_terms, updated_formula
from rlite.library.api import (
    Dots,
    Evaluator,
    RError,
    Value,
    builtin,
    not_supported,
)
from rlite.library.car.drawing import (
    draw_fit,
    label_points,
    line_looks,
    options_of,
    panels,
    scatter,
    shown_if_any,
)
from rlite.library.car.smoothers import draw_smooth
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.glm import model_of
from rlite.library.stats.lm_anova import response_label
from rlite.runtime.attributes import attr, dim_of, is_numeric
from rlite.runtime.build import doubles, matrix, named_list
from rlite.runtime.coerce import as_condition, as_doubles, as_strings
from rlite.runtime.factors import as_factor
from rlite.runtime.values import NA_REAL, Array, Double


def without_padding(model: Value) -> LinearFit:
    """The fit, as if it had dropped its incomplete cases for good."""
    fit = single_fit(model)
    if fit["na.action"] is None:
        return fit
    return LinearFit(
        named_list(fit.parts | {"na.action": None}).with_attrs({"class": attr(model, "class")})
    )


def case_names(fit: LinearFit) -> Array:
    return as_strings(attr(fit["residuals"], "names"))


def weighted_cases(fit: LinearFit) -> Any:
    """Picks the cases of positive weight, which are all that influence measures cover."""
    return slice(None) if fit.weights is None else fit.weights > 0


def chosen_terms(r: Evaluator, fit: LinearFit, terms: Value) -> list[str]:
    if terms is None:
        return fit.terms.labels
    if getattr(as_formula(terms).args[-1], "head", None) == "|":
        raise not_supported("a grouping in 'terms'")
    changed = updated_formula(r.call("formula", fit.object), as_formula(terms))
    return read_terms(make_terms(changed, None)).labels


def _added_variable(
    r: Evaluator, fit: LinearFit, name: str, id: Value, grid: bool, dots: Dots, main: Value
) -> Value:
    if name not in fit.names[fit.kept]:
        raise RError(f"{name} is not a column of the model matrix.")
    place, used = fit.names.tolist().index(name), weighted_cases(fit)
    own = fit.inverse[fit.kept.tolist().index(place)]
    alone = fit.design.array()[used] @ fit.spread.T @ (own / own.dot(own))
    partial, names = fit.residuals[used] + fit.coefficients[place] * alone, case_names(fit)[used]
    response = response_label(fit.object)
    if as_condition(dots.get("marginal.scale", False)):
        before = fit.design.array()[used, place], (fit.fitted + fit.residuals)[used]
        limits = ([v.min() - v.mean(), v.max() - v.mean()] for v in before)
        dots = with_defaults(dots, **dict(zip(("xlim", "ylim"), limits, strict=True)))
    if as_condition(dots.get("pt.wts", False)) and fit.weights is not None:
        dots = with_defaults(dots, cex=np.sqrt(fit.weights[used] / fit.weights[used].mean()))
    scatter(
        r,
        alone,
        partial,
        dots.without("marginal.scale", "pt.wts", "ellipse"),
        grid,
        xlab=f"{name} | others",
        ylab=f"{response}  | others",
        main=main,
    )
    r.call("abline", 0, fit.coefficients[place], **line_looks(r, dots))
    if (ellipse := dots.get("ellipse", False)) is not False:
        levels = options_of(ellipse).get("levels", [0.5, 0.95])
        r.call("dataEllipse", alone, partial, levels=levels, plot_points=False)
    label_points(r, alone, partial, names, id, [Double(np.abs(fit.residuals[used])), "x"])
    return matrix(np.column_stack((alone, partial)), names, (name, response))


@builtin(
    'avPlot(model, variable, id = TRUE, grid = TRUE, ..., type = "Wang")',
    visible=False,
)
def av_plot(r: Evaluator, model: Value, variable: str, id: Value, grid: bool, dots: Dots) -> Value:
    """The response against one column of the design, both adjusted for the other columns."""
    title = f"Added-Variable Plot: {variable}"
    return _added_variable(r, single_fit(model), variable, id, grid, dots, title)


@builtin(
    "avPlots(model, terms = NULL, intercept = FALSE, layout = NULL, ask,"
    ' main = "Added-Variable Plots", id = TRUE, grid = TRUE, ...)',
    visible=False,
    ignore=("ask",),
)
def av_plots(
    r: Evaluator,
    model: Value,
    terms: Value,
    intercept: bool,
    layout: Value,
    main: Value,
    id: Value,
    grid: bool,
    dots: Dots,
) -> dict[str, Value]:
    """An added-variable plot for each coefficient, whose slope is that coefficient."""
    fit = single_fit(model)
    labels, chosen = [intercept, *fit.terms.labels], {True, *chosen_terms(r, fit, terms)}
    names = [fit.names[place] for place in fit.kept if labels[fit.assign[place]] in chosen]
    with panels(r, len(names), layout, main):
        return {name: _added_variable(r, fit, name, id, grid, dots, "") for name in names}


@builtin(
    'leveragePlots(model, terms = NULL, layout = NULL, ask, main = "Leverage Plots", id = TRUE,'
    " grid = TRUE, ...)",
    visible=False,
    ignore=("ask",),
)
def leverage_plots(
    r: Evaluator,
    model: Value,
    terms: Value,
    layout: Value,
    main: Value,
    id: Value,
    grid: bool,
    dots: Dots,
) -> float:
    """For each term, the residuals without it against the change in the fit that it makes."""
    fit = single_fit(model)
    labels = chosen_terms(r, fit, terms)
    with panels(r, len(labels), layout, main):
        for label in labels:
            _leverage(r, fit, label, id, grid, dots)
    return 0.0


def _leverage(r: Evaluator, fit: LinearFit, label: str, id: Value, grid: bool, dots: Dots) -> Value:
    if label not in fit.terms.labels:
        raise RError(f"{label} is not a term in the model.")
    x, is_in = fit.design.array(), fit.assign == fit.terms.labels.index(label) + 1
    part = x[:, is_in] @ np.nan_to_num(fit.coefficients[is_in])
    change = regress(x[:, ~is_in], part, fit.weights)[1]
    titles = {"xlab": f"{label} | others", "ylab": f"{response_label(fit.object)} | others"}
    scatter(r, change, change + fit.residuals, dots, grid, **titles)
    r.call("abline", 0, 1, **line_looks(r, dots))
    methods = [Double(np.abs(fit.residuals)), "x"]
    return label_points(r, change, change + fit.residuals, case_names(fit), id, methods)


@builtin("leveragePlot(model, term.name, id = TRUE, grid = TRUE, ...)")
def leverage_plot(
    r: Evaluator, model: Value, term_name: str, id: Value, grid: bool, dots: Dots
) -> Any:
    """The residuals without one term against the change in the fit that it makes."""
    return shown_if_any(_leverage(r, single_fit(model), term_name, id, grid, dots))


def variable_of(fit: LinearFit, label: str) -> Value:
    """A term's column of the model frame, whose name has no backticks; NULL for an interaction."""
    return fit.frame[label if label in fit.frame else label.strip("`")]


def predictor(r: Evaluator, fit: LinearFit, label: str) -> Any:
    """A term's variable; for one of several columns, such as a polynomial, its part of the fit."""
    if (values := variable_of(fit, label)) is None:
        raise RError(f"{label} is not in the model.")
    if is_numeric(values) and (dim_of(values) or (1, 1))[-1] > 1:
        return r.call("drop", r.call("predict", fit.object, type="terms", terms=label))
    return values


def against(r: Evaluator, values: Value, y: Array, dots: Dots, grid: bool, **titles: Any) -> bool:
    """A scatter plot, or box plots for a factor; says whether it was the first."""
    if is_numeric(values):
        scatter(r, as_doubles(values), y, dots, grid, **titles)
    else:
        r.call("plot", as_factor(values), y, **titles)
    return is_numeric(values)


def _curvature(r: Evaluator, fit: LinearFit, values: Array, is_tukey: bool) -> tuple[float, float]:
    """A test of adding the square of a variable, and its p-value."""
    x = np.column_stack((fit.design.array(), (values - values.mean() * fit.terms.intercept) ** 2))
    if fit.is_glm:
        wider = model_of(r, fit).fit(Dense(x))
        drop = max(as_doubles(fit["deviance"]).item() - wider.point.deviance, 0.0)
        return drop, pchisq(drop, 1.0, lower=False)
    weights = np.ones(len(x)) if fit.weights is None else fit.weights
    solution, left = regress(x[weights > 0], fit.residuals[weights > 0], weights[weights > 0])
    if solution.rank == fit.rank:
        return NA_REAL, NA_REAL
    sigma = np.sqrt(weights[weights > 0] @ left**2 / (fit.df - 1))
    t = solution.coefficients[-1, 0] / (sigma * abs(solution.inverse[-1, -1]))
    return t, normal_p_value(t, "two.sided") if is_tukey else t_p_value(t, fit.df - 1, "two.sided")


@builtin(
    'residualPlot(model, variable = "fitted", type = "pearson", plot = TRUE, quadratic = TRUE,'
    " smooth = FALSE, id = FALSE, grid = TRUE, ..., linear = TRUE, groups)",
    visible=False,
)
def residual_plot(
    r: Evaluator,
    model: Value,
    variable: str,
    type: str,
    plot: bool,
    quadratic: bool,
    smooth: Value,
    id: Value,
    grid: bool,
    dots: Dots,
    linear: bool,
) -> Value:
    """Residuals against a variable or the fitted values, with a test of curvature."""
    fit, is_fitted = without_padding(model), variable == "fitted"
    values = r.call("predict", fit.object) if is_fitted else predictor(r, fit, variable)
    is_standardised = type in ("rstudent", "rstandard")
    y = as_doubles(
        r.call(type, fit.object) if is_standardised else r.call("residuals", fit.object, type)
    )
    xlab = ("Linear Predictor" if fit.is_glm else "Fitted values") if is_fitted else variable
    if plot and against(r, values, y, dots, grid, xlab=xlab, ylab=f"{type.capitalize()} residuals"):
        if linear:
            r.call("abline", h=0, lty=2, lwd=2)
        draw_smooth(r, as_doubles(values), y, fit.is_glm if smooth is False else smooth)
        if quadratic and not fit.is_glm:
            draw_fit(r, as_doubles(values), y, 2, **line_looks(r, dots, lwd=1))
        label_points(r, as_doubles(values), y, case_names(fit), id, ["r"])
    is_plain = is_fitted or (is_numeric(values) and values is variable_of(fit, variable))
    test = _curvature(r, fit, as_doubles(values), is_fitted) if is_plain else (NA_REAL, NA_REAL)
    return doubles(test, ("Test", "Pvalue"))


@builtin(
    'residualPlots(model, terms = NULL, layout = NULL, ask, main = "", fitted = TRUE, plot = TRUE,'
    " tests = TRUE, ...)",
    visible=False,
    ignore=("ask",),
)
def residual_plots(
    r: Evaluator,
    model: Value,
    terms: Value,
    layout: Value,
    main: Value,
    fitted: bool,
    plot: bool,
    tests: bool,
    dots: Dots,
) -> Value:
    """Residuals against each predictor and the fitted values, with tests of curvature."""
    fit = single_fit(model)
    labels = [label for label in chosen_terms(r, fit, terms) if variable_of(fit, label) is not None]
    if fitted:
        labels.append("fitted")
    with panels(r, len(labels) if plot else 0, layout if plot else None, main):
        rows = [
            as_doubles(r.call("residualPlot", model, label, dots, plot=plot)) for label in labels
        ]
    if fitted:
        labels[-1:] = [] if fit.is_glm else ["Tukey test"]
    if not tests or not labels:
        return None
    table = matrix(np.array(rows[: len(labels)]), labels, ("Test stat", "Pr(>|Test stat|)"))
    r.call("printCoefmat", table, has_Pvalue=True, na_print="")
    return table
