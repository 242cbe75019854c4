"""Tests for unequal variances, outliers and autocorrelation."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.distributions import pt, qnorm
from rlite.estimation.extremes import present
from rlite.estimation.hypothesis import regression
from rlite.estimation.hypothesis.normal_theory import one_way
from rlite.estimation.random.sampling import with_replacement
from rlite.estimation.random.variates import batch_sizes
from rlite.formula.design import Design
from rlite.formula.fits import LinearFit
from rlite.formula.frame import model_frame
from rlite.formula.inference import frame_beside, single_fit
from rlite.formula.terms import make_formula, read_terms
from rlite.library.api import (
    Caller,
    Choice,
    Count,
    Dots,
    Evaluator,
    Lazy,
    LazyDots,
    Missing,
    RError,
    Value,
    builtin,
    generic,
    method,
    warn,
)
from rlite.library.base.formatting import format_number, format_p_values
from rlite.library.stats.coefficient_tables import anova_table
from rlite.library.stats.htest import joined
from rlite.library.stats.samples import numbers, split_by
from rlite.runtime.attributes import attr, inherits, is_numeric, names_of
from rlite.runtime.build import matrix, name_attrs, named_list, to_value
from rlite.runtime.code import Symbol
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.factors import as_factor, is_factor
from rlite.runtime.frames import make_frame
from rlite.runtime.seed import random_stream
from rlite.runtime.values import NA_REAL, Array, Double, RList

_SIGNS = {"two.sided": " != ", "positive": " > ", "negative": " < "}
generic(__name__, "leveneTest(y, ...)")
generic(__name__, "durbinWatsonTest(model, ...)", aliases=("dwt",))


@method("leveneTest.default(y, group, center = median, ...)")
def levene_test(r: Evaluator, y: Lazy, group: Lazy, center: Lazy, dots: Dots) -> RList:
    """Levene's test that groups have one variance, from the distances to each group's `center`."""
    if not is_numeric(y.force()):
        raise RError(f"{y.text} is not a numeric variable")
    if not is_factor(group.force()):
        warn(f"{group.text} coerced to factor.")
    groups = [
        g for g in map(present, split_by(numbers(y.force()), as_factor(group.force()))) if len(g)
    ]
    if len(groups) < 2:
        raise RError("contrasts can be applied only to factors with 2 or more levels")
    outcome = one_way(
        [np.abs(g - as_doubles(r.call(center.force(), g, dots))) for g in groups], True
    )
    columns = {"Df": np.array(outcome.df, dtype=int), "F value": [outcome.statistic, NA_REAL]}
    extra = "".join(f": {r.deparse(value)}" for value in dots)
    title = f"Levene's Test for Homogeneity of Variance (center = {center.text}{extra})"
    return anova_table(columns | {"Pr(>F)": [outcome.p_value, NA_REAL]}, ["group", " "], [title])


def _levene_of_frame(r: Evaluator, frame: RList, dots: Dots) -> Value:
    response, *factors = frame.data
    terms = read_terms(frame.attr("terms"))
    if any(map(is_numeric, factors)):
        raise RError("Levene's test is not appropriate with quantitative explanatory variables.")
    if max(map(len, terms.codings), default=0) != max(len(factors), 1):
        raise RError("Model must be completely crossed formula only.")
    return r.call("leveneTest", response, r.call("interaction", *factors), dots)


@method("leveneTest.formula(y, data, ...)")
def levene_formula(r: Evaluator, y: Value, data: Value | Missing, dots: LazyDots) -> Any:
    """Levene's test, for the cells of the crossed factors in a formula."""
    return _levene_of_frame(r, model_frame(r, y, data), dots)


@method("leveneTest.lm(y, ...)")
def levene_lm(r: Evaluator, y: Value, dots: LazyDots) -> Any:
    """Levene's test, for the cells of the crossed factors in a model."""
    return _levene_of_frame(r, LinearFit(y).frame, dots)


def linear_only(model: Value) -> LinearFit:
    if not inherits(model, "lm") or inherits(model, "glm") or inherits(model, "mlm"):
        raise RError("requires lm object")
    return single_fit(model)


@builtin("ncvTest(model, var.formula, ...)")
def ncv_test(r: Evaluator, caller: Caller, model: RList, var_formula: Value | Missing) -> RList:
    """The score test that the error variance does not change with the fitted values.

    `var.formula` names other variables for it to change with.
    """
    fit = linear_only(model)
    if isinstance(var_formula, Missing):
        var_formula = make_formula(None, Symbol("fitted.values"), caller)
        z = np.column_stack((np.ones(len(fit.fitted)), fit.fitted))
    else:
        frame = frame_beside(r, model, var_formula)
        z = Design(frame.attr("terms"), frame).array()
    residuals = fit.residuals if fit.weights is None else fit.residuals * np.sqrt(fit.weights)
    statistic, (df,), p_value = regression.breusch_pagan(residuals, z, False)
    parts = {"formula": var_formula, "formula.name": "Variance", "ChiSquare": statistic, "Df": df}
    return named_list(
        parts | {"p": p_value, "test": "Non-constant Variance Score Test"}, "chisqTest"
    )


@method('print.chisqTest(x, digits = getOption("digits"), ...)', visible=False)
def print_chisq_test(r: Evaluator, x: RList, digits: int) -> Value:
    """Show a score test."""
    formula = " ".join(as_strings(r.call("as.character", x["formula"])))
    statistic = format_number(x["ChiSquare"], digits)
    p_value = format_p_values(x["p"], max(digits - 2, 1))[0]
    r.out.line(f"{joined(x['test'])} \n{joined(x['formula.name'])} formula: {formula} ")
    r.out.line(f"Chisquare = {statistic}, Df = {joined(x['Df'])}, p = {p_value}")
    return x


@builtin("outlierTest(model, cutoff = 0.05, n.max = 10, order = TRUE, labels = NULL, ...)")
def outlier_test(
    r: Evaluator, model: Value, cutoff: float, n_max: float, order: bool, labels: Value
) -> RList:
    """Bonferroni p-values for the largest studentized residuals."""
    studentized, fit = r.call("rstudent", model), single_fit(model)
    if not np.count_nonzero(known := ~np.isnan(as_doubles(studentized))):
        raise RError("the model has no studentized residuals")
    values = as_doubles(studentized)[known]
    left = len(values) - fit.rank if inherits(model, "rlm") else fit.df
    sizes, df = np.abs(values), np.inf if fit.object.classes[0] == "glm" else left - 1
    chosen = np.array([sizes.argmax()])
    p_values = np.array([2 * pt(-sizes.item(chosen[0]), df)])
    if is_significant := bool(len(values) * p_values[0] <= cutoff and n_max >= 1):
        # Student's tails are heavier than the normal's, so no smaller residual is significant.
        least = -qnorm(min(cutoff / len(values), 1.0) / 2) * (1 - 1e-9)
        chosen = (sizes >= least).nonzero()[0]
        p_values = 2 * pt(-sizes[chosen], df)
        ranks = p_values.argsort(kind="stable") if order else np.arange(len(chosen))
        ranks = ranks[len(values) * p_values[ranks] <= cutoff][: int(min(n_max, len(values)))]
        chosen, p_values = chosen[ranks], p_values[ranks]
    adjusted = len(values) * p_values
    adjusted[adjusted > 1] = NA_REAL
    columns = {"rstudent": values[chosen], "p": p_values, "bonf.p": adjusted}
    names = as_strings(attr(studentized, "names") if labels is None else labels)[known][chosen]
    attrs = name_attrs(names)
    parts = {name: Double(column, attrs) for name, column in columns.items()}
    return named_list({**parts, "signif": is_significant, "cutoff": cutoff}, "outlierTest")


@method("print.outlierTest(x, digits = 5, ...)", visible=False)
def print_outlier_test(r: Evaluator, x: RList, digits: int) -> Value:
    """Show the cases that an outlier test picked."""
    if not x["signif"]:
        r.out.line(f"No Studentized residuals with Bonferroni p < {joined(x['cutoff'])}")
        r.out.line("Largest |rstudent|:")
    columns = {
        "rstudent": as_doubles(x["rstudent"]),
        "unadjusted p-value": as_doubles(r.call("signif", x["p"], digits)),
        "Bonferroni p": as_doubles(r.call("signif", x["bonf.p"], digits)),
    }
    r.out.show(make_frame(columns, names_of(x["rstudent"])))
    return x


def _watson_statistics(residuals: Array, lags: int) -> Array:
    if np.isnan(residuals).any():
        raise RError("residuals include missing values")
    return np.array([regression.durbin_watson(residuals, lag) for lag in range(1, lags + 1)])


@method("durbinWatsonTest.default(model, max.lag = 1, ...)")
def durbin_watson_default(model: Value, max_lag: Count) -> Array:
    """The Durbin-Watson statistics of a vector of residuals."""
    return _watson_statistics(numbers(model, "model"), max_lag)


@method(
    "durbinWatsonTest.lm(model, max.lag = 1, simulate = TRUE, reps = 1000,"
    ' method = c("resample", "normal"), alternative = c("two.sided", "positive", "negative"), ...)'
)
def durbin_watson_lm(
    r: Evaluator,
    model: Value,
    max_lag: Count,
    simulate: bool,
    reps: Count,
    method: Choice,
    alternative: Choice,
) -> RList:
    """The residuals' autocorrelations and Durbin-Watson statistics, with bootstrap p-values."""
    fit, e = single_fit(model), as_doubles(r.call("residuals", model))
    n, statistics = len(e), _watson_statistics(e, max_lag)
    parts = {
        "r": np.array([e[lag:] @ e[:-lag] for lag in range(1, max_lag + 1)]) / (e @ e),
        "dw": statistics,
    }
    if not simulate:
        return named_list(parts, "durbinWatsonTest")
    stream, larger = random_stream(r), np.zeros(max_lag)
    basis = regression.orthonormal_basis(fit.design.array())
    for count in batch_sizes(reps, n):
        errors = (
            stream.normals(n * count)
            if method == "normal"
            else e[with_replacement(stream, n, n * count)]
        )
        errors = errors.reshape(count, n).T
        simulated = _watson_statistics(errors - basis @ (basis.T @ errors), max_lag)
        larger += (simulated > statistics[:, None]).sum(axis=1)
    above = larger / reps
    p_values = {"negative": above, "positive": 1 - above}.get(
        alternative, 2 * np.minimum(above, 1 - above)
    )
    return named_list({**parts, "p": p_values, "alternative": alternative}, "durbinWatsonTest")


@method("print.durbinWatsonTest(x, ...)", visible=False)
def print_durbin_watson(r: Evaluator, x: RList) -> Value:
    """Show Durbin-Watson statistics."""
    count = len(as_doubles(x["dw"]))
    columns = {
        "lag": np.arange(1.0, count + 1),
        "Autocorrelation": x["r"],
        "D-W Statistic": x["dw"],
    }
    columns |= {} if x["p"] is None else {"p-value": x["p"]}
    table = np.column_stack([as_doubles(to_value(column)) for column in columns.values()])
    r.out.show(matrix(table, [""] * count, list(columns)))
    parameter = "rho[lag]" if count > 1 else "rho"
    r.out.line(f" Alternative hypothesis: {parameter}{_SIGNS.get(joined(x['alternative']), '')}0")
    return x
