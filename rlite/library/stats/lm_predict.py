"""Predictions from linear models."""

from __future__ import annotations

import math
from typing import Any, Literal

import numpy as np

from rlite.estimation.blocks import blocks, squared_lengths, times
from rlite.estimation.distributions import qt
from rlite.formula.design import Design
from rlite.formula.fits import LinearFit
from rlite.formula.frame import data_scope, model_offset, prediction_frame
from rlite.formula.matrices import as_columns, axis_labels
from rlite.formula.terms import delete_response, terms_of
from rlite.library.api import (
    Choice,
    Doubles,
    Evaluator,
    Missing,
    RError,
    Value,
    method,
    warn,
)
from rlite.library.stats.model_generics import padded
from rlite.runtime.arithmetic import recycle
from rlite.runtime.build import doubles, integers, matrix, named_list, strings
from rlite.runtime.code import MISSING, Call
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import row_names
from rlite.runtime.subset import subset
from rlite.runtime.values import NA_REAL, Array, Double, RList

_LIMIT_COLUMNS = strings(("fit", "lwr", "upr"))


def new_design(fit: RList, newdata: Value, na_action: Value = "na.pass") -> Design:
    """The design matrix of a fit's predictors on new data; its frame holds any offset."""
    terms, call = delete_response(terms_of(fit)), fit["call"]
    offset = dict(call.items()).get("offset") if isinstance(call, Call) else None
    frame = prediction_frame(terms, newdata, fit["xlevels"], na_action, {"offset": offset})
    return Design(terms, frame, fit["contrasts"])


def _estimates(fit: LinearFit) -> Array:
    """The (columns, responses) coefficients, with zero for the aliased ones."""
    given = as_columns(fit["coefficients"])
    if fit.rank == len(given):
        return given
    if not len(fit.residuals):
        raise RError("cannot predict from a fit whose cases all have weight zero")
    estimates = np.zeros(given.shape)
    estimates[fit.kept] = given[fit.kept]
    return estimates


def _linear_predictor(fit: LinearFit, design: Design) -> Array:
    estimates = _estimates(fit)
    if len(estimates) != design.shape[1]:
        raise RError("non-conformable arguments")
    values, offset = times(design, estimates), model_offset(design.frame)
    return values if offset is None else values + offset[:, None]


def _not_estimable(fit: LinearFit, design: Design, tol: float) -> Array:
    """Which rows lie outside the space of the rows that were fitted."""
    outside = np.linalg.qr(fit.factor.T, mode="complete")[0][fit.pivot.argsort(), fit.rank :]
    is_outside = np.empty(design.rows, dtype=bool)
    for rows, block in blocks(design):
        is_outside[rows] = ((outside.T @ block) ** 2).sum(axis=0) > tol**2 * (block**2).sum(axis=0)
    return np.flatnonzero(is_outside)


def _with_doubts(values: Any, doubtful: Array, policy: str) -> Any:
    if policy == "simple":
        warn("prediction from a rank-deficient fit may be misleading")
    if policy == "simple" or not len(doubtful):
        return values
    if policy in ("NA", "NAwarn"):
        if policy == "NAwarn":
            warn("prediction from rank-deficient fit: NAs produced for non-estimable cases")
        data = as_columns(values).copy()
        data[doubtful] = NA_REAL
        return Double(data.ravel(order="F"), values.attrs)
    if policy == "warnif":
        warn('prediction from rank-deficient fit; attr(*, "non-estim") has doubtful cases')
    return values.with_attrs(
        {"non-estim": integers(doubtful + 1, as_strings(axis_labels(values, 0))[doubtful])}
    )


def _term_effects(
    fit: LinearFit, design: Design, chosen: Value, needs_errors: bool
) -> tuple[Array, Array, Array, float]:
    """Each term's centred share of the prediction and of its variance, its label, and the rest."""
    labels = strings(fit.terms.labels, fit.terms.labels)
    labels = labels if chosen is None else subset(labels, (chosen,))
    if None in (wanted := as_strings(labels)):
        raise RError("subscript out of bounds")
    estimates, centre = _estimates(fit)[:, 0], np.zeros((design.shape[1], 1))
    if design.intercept:
        centre += sum(x.sum(axis=1, keepdims=True) for _, x in blocks(fit.design)) / fit.design.rows
    effects, leverages = (np.empty((len(wanted), design.rows)) for _ in range(2))
    owned = [np.equal(design.assign, fit.terms.labels.index(label) + 1) for label in wanted]
    spread = fit.spread
    for rows, block in blocks(design):
        block -= centre
        for term, own in enumerate(owned):
            effects[term, rows] = estimates[own] @ block[own]
            if needs_errors:
                leverages[term, rows] = ((spread[:, own] @ block[own]) ** 2).sum(axis=0)
    return effects.T, leverages.T, wanted, float(estimates @ centre[:, 0])


def _future_variance(
    r: Evaluator, fit: LinearFit, newdata: Value, weights: Value, variance: float
) -> Array:
    """The error variance of the observations that a prediction interval is for."""
    if weights is MISSING and fit.weights is not None:
        if newdata is None:
            warn(
                "assuming prediction variance inversely proportional to weights used for fitting\n"
            )
            return variance / fit.weights
        warn("Assuming constant prediction variance even though model fit is weighted\n")
    if isinstance(weights, Call):
        if len(weights.args) != 1:
            raise RError("'weights' as formula should be one-sided")
        weights = r.eval(weights.args[0], data_scope(newdata or fit.frame, weights))
    return variance / as_doubles(1.0 if weights is MISSING else weights)


@method(
    "predict.lm(object, newdata = NULL, se.fit = FALSE, scale = NULL, df = Inf,"
    ' interval = c("none", "confidence", "prediction"), level = 0.95,'
    ' type = c("response", "terms"), terms = NULL, na.action = na.pass,'
    " pred.var = res.var/weights, weights = 1,"
    ' rankdeficient = c("warnif", "simple", "non-estim", "NA", "NAwarn"), tol = 1e-06,'
    " verbose = FALSE, ...)",
    ignore=("verbose",),
)
def predict_lm(
    r: Evaluator,
    object: RList,
    newdata: Value,
    se_fit: bool,
    scale: float | None,
    df: float,
    interval: Choice,
    level: float,
    type: Choice,
    terms: Value,
    na_action: Value | Missing,
    pred_var: Doubles | Missing,
    weights: Value | Missing,
    rankdeficient: Literal["warnif", "simple", "non-estim", "NA", "NAwarn"],
    tol: float,
) -> Value:
    """Predicted values of a linear model, with standard errors or intervals if asked for."""
    fit = LinearFit(object)
    action = "na.pass" if na_action is MISSING else na_action
    design = fit.design if newdata is None else new_design(object, newdata, action)
    names, needs_errors = row_names(design.frame), se_fit or interval != "none"
    if type == "terms":
        centre, leverages, labels, constant = _term_effects(fit, design, terms, needs_errors)
        dimnames = (names, labels) if len(labels) else ()
        values: Any = matrix(centre, *dimnames).with_attrs({"constant": constant})
    else:
        centre = _linear_predictor(fit, design)[:, 0]
        leverages = squared_lengths(fit.spread, design) if needs_errors else centre
        values = doubles(centre, names if len(names) else None)
    result: dict[str, Any] = {"fit": values}
    if needs_errors:
        variance = scale**2 if scale is not None else fit.rss / fit.df if fit.df else math.nan
        freedom = fit.df if scale is None else df
        errors = np.sqrt(leverages * variance)
        is_computed = (newdata or fit["weights"]) is not None and min(len(errors), fit.rank) > 1
        is_named = type == "terms" or is_computed
        shape = values.with_attrs({"constant": None}).attrs if is_named else None
        result["se.fit"] = Double(errors.ravel(order="F"), shape)
        if interval == "prediction":
            if newdata is None:
                warn("predictions on current data refer to _future_ responses\n")
            if isinstance(pred_var, Missing):
                pred_var = _future_variance(r, fit, newdata, weights, variance)
            pred_var = np.atleast_1d(pred_var) if np.size(pred_var) else np.array([NA_REAL])
            errors = np.sqrt(errors.T**2 + recycle(pred_var, len(errors))).T
        if interval != "none":
            margin = errors * (qt((1 + level) / 2, freedom) if freedom else math.nan)
            limits = np.empty((3, *centre.shape))
            limits[0] = centre
            np.subtract(centre, margin, out=limits[1])
            np.add(centre, margin, out=limits[2])
            if type == "terms":
                result["lwr"], result["upr"] = (
                    Double(x.ravel("F"), values.attrs) for x in limits[1:]
                )
            else:
                result["fit"] = matrix(limits.T, names, _LIMIT_COLUMNS)
    if newdata is None:
        result = {name: padded(object, part) for name, part in result.items()}
    elif 0 < fit.rank < design.shape[1]:
        result["fit"] = _with_doubts(result["fit"], _not_estimable(fit, design, tol), rankdeficient)
    if not se_fit and "lwr" not in result:
        return result["fit"]
    return named_list({**result, "df": freedom, "residual.scale": math.sqrt(variance)})


@method("predict.mlm(object, newdata = NULL, se.fit = FALSE, na.action = na.pass, ...)")
def predict_mlm(object: RList, newdata: Value, se_fit: bool, na_action: Value) -> Value:
    """Predicted values of each response."""
    if newdata is None:
        return object["fitted.values"]
    if se_fit:
        raise RError("the 'se.fit' argument is not yet implemented for \"mlm\" objects")
    design = new_design(object, newdata, na_action)
    values = _linear_predictor(LinearFit(object), design)
    return matrix(values, row_names(design.frame), object["coefficients"].dimnames[1])
