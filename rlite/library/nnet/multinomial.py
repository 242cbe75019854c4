"""Multinomial logistic regression."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.arrays import RANK_TOLERANCE
from rlite.estimation.blocks import upper_triangle
from rlite.estimation.distributions import pchisq, qnorm
from rlite.estimation.householder import independent_columns
from rlite.estimation.learning import softmax
from rlite.estimation.learning.network import Network
from rlite.estimation.optimize.problem import Stopping
from rlite.formula.design import Design
from rlite.formula.frame import (
    model_frame,
    model_offset,
    model_response,
    model_weights,
    prediction_frame,
    predictor_levels,
)
from rlite.formula.terms import delete_response
from rlite.library.api import (
    MISSING,
    Choice,
    Count,
    Dots,
    Evaluator,
    MatchedCall,
    Missing,
    Quoted,
    RError,
    Value,
    builtin,
    method,
    not_supported,
    option,
    warn,
)
from rlite.library.base.formatting import format_number
from rlite.library.base.linear_algebra import axis_names
from rlite.library.nnet.networks import layout
from rlite.library.stats.matrix_arguments import real_matrix
from rlite.library.stats.model_generics import chosen_coefficients, percent_labels
from rlite.runtime.attributes import dim_of, set_attr
from rlite.runtime.build import (
    doubles,
    from_array,
    matrix,
    named_list,
    numbered,
    shape_attrs,
    strings,
    without_nulls,
)
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.deferred import deferred
from rlite.runtime.evaluator import current
from rlite.runtime.factors import (
    as_factor,
    drop_unused_levels,
    factor_codes,
    levels_of,
    make_factor,
)
from rlite.runtime.frames import make_frame, row_names
from rlite.runtime.subassign import with_parts
from rlite.runtime.values import NA_REAL, Array, Double, RList, length


def _counts(response: Value) -> tuple[Array, Any]:
    """A column of counts for each class, and the classes' names."""
    if len(dim := dim_of(response) or ()) == 2:
        names = axis_names(response, 1)
        return real_matrix(response), numbered(dim[1]) if names is None else names
    factor = as_factor(response)
    used = drop_unused_levels(factor)
    if empty := [f"‘{name}’" for name in levels_of(factor) if name not in levels_of(used)]:
        warn(
            f"group {empty[0]} is empty"
            if len(empty) == 1
            else f"groups {' '.join(empty)} are empty"
        )
    return np.eye(len(levels_of(used)))[factor_codes(used)], levels_of(used)


@builtin(
    "multinom(formula, data = NULL, weights, subset, na.action, contrasts = NULL, Hess = FALSE,"
    " summ = 0, censored = FALSE, model = FALSE, trace = TRUE, maxit = 100, decay = 0,"
    " abstol = 1e-04, reltol = 1e-08, MaxNWts = 1000,"
    " ..., mask)",
    ignore=("MaxNWts",),
)
def multinom(
    r: Evaluator,
    call: MatchedCall,
    formula: Value,
    data: Value,
    weights: Quoted | None,
    subset: Quoted | None,
    na_action: Value | Missing,
    contrasts: Value,
    hess: bool,
    model: bool,
    trace: bool,
    maxit: Count,
    decay: float,
    abstol: float,
    reltol: float,
) -> Value:
    """Model the log odds of each class against the first as linear in the predictors."""
    frame = model_frame(r, formula, data, subset, na_action, {"weights": weights})
    if model_offset(frame) is not None:
        raise not_supported("an offset")
    terms, response = frame.attr("terms"), model_response(frame)
    design, (counts, classes) = Design(terms, frame, contrasts), _counts(response)
    if len(classes) < 2:
        raise RError("need two or more classes to fit a multinom model")
    x, given, totals = design.array(), model_weights(frame), counts.sum(axis=1, keepdims=True)
    masses = totals if given is None else totals * given[:, None]
    is_binary = len(classes) == 2 and dim_of(response) is None
    free = x.shape[1] * (len(classes) - 1)
    if trace:
        r.out.line(f"# weights:  {(x.shape[1] + 1) * (len(classes) - is_binary)} ({free} variable)")
    stop = Stopping(maxit, reltol, abstol, r.out.line if trace else None)
    best = softmax.fit(x, counts / totals * masses, decay, stop)
    coefficients, rank = (
        best.x.reshape(-1, x.shape[1]),
        independent_columns(upper_triangle(x), RANK_TOLERANCE)[1],
    )
    chances, shown = softmax.probabilities(x, coefficients), slice(int(is_binary), None)
    rows, titles = row_names(frame), None if is_binary else classes
    network = Network(
        x.shape[1], 0, len(classes) - is_binary, True, "entropy" if is_binary else "softmax"
    )
    padded = np.zeros((network.outputs, 1 + x.shape[1]))  # with no bias, and none for a first class
    padded[-len(coefficients) :, 1:] = coefficients
    edf = float(rank * (len(classes) - 1))
    parts = {
        **layout(network, decay),
        "value": best.value,
        "wts": padded.ravel(),
        "convergence": best.code,
        "fitted.values": matrix(chances[:, shown], rows, titles),
        "residuals": matrix((counts / totals - chances)[:, shown], rows, titles),
        "lev": classes,
        "call": call,
        "terms": terms,
        "weights": matrix(masses, rows),
        "deviance": 2 * best.value,
        "rank": rank,
        "lab": titles,
        "coefnames": design.names,
        "vcoefnames": design.names,
        "contrasts": design.contrasts,
        "xlevels": predictor_levels(terms, frame),
        "edf": edf,
        "AIC": 2 * best.value + 2 * edf,
        "model": frame if model else None,
    }
    fit = named_list(without_nulls(parts), ("multinom", "nnet"))
    hessian = _information(fit, x)
    last = {"Hessian": hessian if hess else None, "na.action": frame.attr("na.action")}
    # R reads the data again for `vcov`, and is wrong if they have changed.
    return with_parts(fit, last).with_attrs({"Hessian": None if hess else hessian})


def free_weights(fit: RList) -> Array:
    """The coefficients, with a row for each class but the first."""
    table = as_doubles(fit["wts"]).reshape(-1, 1 + length(fit["coefnames"]))
    return table[1 - length(fit["lev"]) :, 1:]


def _information(fit: RList, x: Array) -> Value:
    names = as_strings(fit["coefnames"]).tolist()
    if fit["lab"] is not None:
        names = [f"{level}:{name}" for level in as_strings(fit["lab"])[1:] for name in names]

    def cells() -> Array:
        chances = softmax.probabilities(x, free_weights(fit))
        return softmax.information(x, chances, as_doubles(fit["weights"])).ravel("F")

    return deferred(Double, len(names) ** 2, cells, shape_attrs((len(names),) * 2, (names, names)))


def _like_coefficients(fit: RList, values: Array) -> Value:
    if fit["lab"] is None:
        return doubles(values, fit["coefnames"])
    classes = as_strings(fit["lab"])[1:]
    return matrix(values.reshape(len(classes), -1), classes, as_strings(fit["coefnames"]))


@method("coef.multinom(object, ...)")
def coef_multinom(object: RList) -> Value:
    """The coefficients, with a row for each class but the first."""
    return _like_coefficients(object, free_weights(object).ravel())


@method("vcov.multinom(object, ...)")
def vcov_multinom(object: RList) -> Value:
    """The covariances of the coefficients, class by class."""
    hessian = object["Hessian"] or object.attr("Hessian")
    if hessian is None:  # as in a fit that GNU R has saved
        frame = current().call("model.frame", object)
        hessian = _information(object, Design(object["terms"], frame, object["contrasts"]).array())
    information = real_matrix(hessian)
    scales = np.outer(*[np.sqrt(np.maximum(information.diagonal(), 1e-300))] * 2)
    inverse = np.linalg.pinv(information / scales, 1e-13, hermitian=True) / scales
    return from_array(inverse, hessian.attrs)


def _errors(fit: RList) -> Array:
    return np.sqrt(real_matrix(vcov_multinom(fit)).diagonal())


def _print_fit(r: Evaluator, x: RList, tables: dict[str, Value], dots: Dots) -> RList:
    r.out.line("Call:")
    r.call("dput", x["call"], control=None)
    for title, table in tables.items():
        r.out.line(f"\n{title}:")
        r.out.show(table, dots)
    deviance, aic = (format_number(as_doubles(x[name])[0]) for name in ("deviance", "AIC"))
    r.out.line(f"\nResidual Deviance: {deviance} \nAIC: {aic} ")
    return x


@method("print.multinom(x, ...)", visible=False)
def print_multinom(r: Evaluator, x: RList, dots: Dots) -> Value:
    """Show the coefficients and the deviance."""
    return _print_fit(r, x, {"Coefficients": coef_multinom(x)}, dots)


@method("summary.multinom(object, correlation = FALSE, digits = NULL, Wald.ratios = FALSE, ...)")
def summary_multinom(
    r: Evaluator, object: RList, correlation: bool, digits: Count | None, wald_ratios: bool
) -> Value:
    """Add the standard errors of the coefficients."""
    errors = _errors(object)
    parts = {
        "is.binomial": object["lab"] is None,
        "digits": option("digits") if digits is None else digits,
        "coefficients": coef_multinom(object),
        "standard.errors": _like_coefficients(object, errors),
        "Wald.ratios": _like_coefficients(object, free_weights(object).ravel() / errors)
        if wald_ratios
        else None,
        "correlation": r.call("cov2cor", vcov_multinom(object)) if correlation else None,
    }
    return set_attr(with_parts(object, parts), "class", "summary.multinom")


@method("print.summary.multinom(x, digits = x$digits, ...)", visible=False)
def print_summary_multinom(r: Evaluator, x: RList, digits: Value) -> Value:
    """Show the coefficients with their standard errors."""
    parts = [x[name] for name in ("coefficients", "standard.errors", "Wald.ratios") if name in x]
    tables = dict(
        zip(("Coefficients", "Std. Errors", "Value/SE (Wald statistics)"), parts, strict=False)
    )
    if x["lab"] is None:
        titles = ("Values", "Std. Err.", "Value/SE")[: len(parts)]
        tables = {
            "Coefficients": matrix(
                np.column_stack(list(map(as_doubles, parts))), x["coefnames"], titles
            )
        }
    _print_fit(r, x, tables, Dots([digits], ("digits",)))
    if x["correlation"] is not None and x["correlation"].dim[0] > 1:
        cells, names = (
            r.call("format", x["correlation"]).shaped().copy(),
            x["correlation"].dimnames[0],
        )
        cells[np.triu_indices(len(cells))] = ""
        r.out.line("\nCorrelation of Coefficients:")
        r.out.show(matrix(cells[1:, :-1], names[1:], names[:-1]), quote=False)
    return x


@method('predict.multinom(object, newdata, type = c("class", "probs"), ...)')
def predict_multinom(r: Evaluator, object: RList, newdata: Value | Missing, type: Choice) -> Value:
    """The most probable class of each case, or the probabilities of all."""
    classes, table = as_strings(object["lev"]), object["fitted.values"]
    if newdata is MISSING:
        table = r.call("napredict", object["na.action"], table)
    else:
        terms = delete_response(object["terms"])
        frame = prediction_frame(terms, r.call("as.data.frame", newdata), object["xlevels"])
        x = Design(terms, frame, object["contrasts"]).array()
        chances = softmax.probabilities(x, free_weights(object))
        table = matrix(chances[:, -table.dim[1] :], row_names(frame), object["lab"])
    if type == "probs":
        return r.call("drop", table)
    cells = real_matrix(table)
    best = cells[:, 0] > 0.5 if cells.shape[1] == 1 else cells.argmax(axis=1)
    return make_factor(np.where(np.isnan(cells[:, 0]), -1, best), classes)


@method("logLik.multinom(object, ...)")
def log_likelihood(object: RList) -> Value:
    """The log likelihood."""
    about = {
        "df": object["edf"],
        "nobs": float(as_doubles(object["weights"]).sum()),
        "class": "logLik",
    }
    return doubles(-as_doubles(object["deviance"]) / 2).with_attrs(about)


@method("extractAIC.multinom(fit, scale, k = 2, ...)", ignore=("scale",))
def extract_aic(fit: RList, k: float) -> Array:
    """The degrees of freedom and the AIC."""
    edf = as_doubles(fit["edf"])
    return np.append(edf, as_doubles(fit["deviance"]) + k * edf)


@method("confint.multinom(object, parm, level = 0.95, ...)")
def confint_multinom(object: RList, parm: Value | Missing, level: float) -> Value:
    """Wald intervals for the coefficients, in a layer for each class."""
    tails = np.array([1 - level, 1 + level]) / 2
    limits = free_weights(object).ravel()[:, None] + np.outer(_errors(object), qnorm(tails))
    places, names = chosen_coefficients(as_strings(object["coefnames"]), parm)
    if places.min(initial=0) < 0:
        raise RError("subscript out of bounds")
    labels = [names, percent_labels(level)]
    if object["lab"] is None:
        return matrix(limits[places], *labels)
    classes = as_strings(object["lab"])[1:]
    layers = limits.reshape(len(classes), -1, 2).transpose(1, 2, 0)[places]
    return from_array(layers, shape_attrs(layers.shape, [*labels, classes]))


@method('anova.multinom(object, ..., test = c("Chisq", "none"))')
def anova_multinom(r: Evaluator, object: RList, dots: Dots, test: Choice) -> Value:
    """Likelihood ratio tests between nested fits."""
    if not len(dots):
        raise RError('anova is not implemented for a single "multinom" object')
    fits = sorted((object, *dots), key=lambda fit: as_doubles(fit["edf"])[0])
    if len({len(fit["weights"]) for fit in fits}) > 1:
        raise RError("models were not all fitted to the same size of dataset")
    edf, deviance = (
        np.concatenate([as_doubles(fit[k]) for fit in fits]) for k in ("edf", "deviance")
    )
    gaps, drops = np.append(NA_REAL, np.diff(edf)), np.append(NA_REAL, -np.diff(deviance))
    columns = {
        "Model": [r.deparse(fit["terms"].args[1]) for fit in fits],
        "Resid. df": len(object["weights"]) * (len(object["lev"]) - 1) - edf,
        "Resid. Dev": deviance,
        "Test": ["", *(f"{i} vs {i + 1}" for i in range(1, len(fits)))],
        "   Df": gaps,
        "LR stat.": drops,
        "Pr(Chi)": pchisq(drops, gaps, lower=False),
    }
    if test == "none":
        del columns["Pr(Chi)"]
    heading = [
        "Likelihood ratio tests of Multinomial Models\n",
        f"Response: {r.deparse(object['terms'].args[0])}",
    ]
    return make_frame(columns).with_attrs(
        {"class": strings(["Anova", "data.frame"]), "heading": strings(heading)}
    )
