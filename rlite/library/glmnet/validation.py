"""Choosing the penalty of an elastic net by cross-validation."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.arrays import distinct
from rlite.estimation.descriptive import median
from rlite.estimation.elastic_net import mean_response, unit_deviance
from rlite.formula.matrices import as_columns
from rlite.interpreter.matching import match_choice
from rlite.library.api import (
    Choice,
    Count,
    Dots,
    Doubles,
    Evaluator,
    Integers,
    LazyDots,
    MatchedCall,
    Missing,
    RError,
    Value,
    builtin,
    method,
    warn,
)
from rlite.library.glmnet.fitting import case_weights, predictor_matrix, response_rows
from rlite.library.glmnet.paths import family_of, linear_predictors, log_axis, path_of, print_call
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.coefficient_tables import SUMMARY_DIGITS
from rlite.runtime.attributes import is_numeric
from rlite.runtime.build import doubles, integers, matrix, named_list, strings
from rlite.runtime.code import Call, Symbol
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.frames import make_frame, take_column_rows
from rlite.runtime.subassign import assign_dollar
from rlite.runtime.values import Array, RList

MEASURES = {
    "gaussian": ("mse", "mae", "deviance"),
    "binomial": ("deviance", "class", "auc", "mse", "mae"),
    "poisson": ("deviance", "mse", "mae"),
    "multinomial": ("deviance", "class", "mse", "mae"),
}
_MEASURE_NAMES = {
    "mse": "Mean-Squared Error",
    "mae": "Mean Absolute Error",
    "class": "Misclassification Error",
    "auc": "AUC",
}
_OWN_ARGUMENTS = ("type.measure", "nfolds", "foldid", "grouped", "keep")
_CHOICES = ("lambda.1se", "lambda.min")


def measure_name(family: str, measure: str) -> str:
    deviance = "Mean-squared Error" if family == "gaussian" else f"{family.capitalize()} Deviance"
    return _MEASURE_NAMES.get(measure, deviance)


def _usable_measure(family: str, wanted: str, per_fold: float) -> str:
    known = MEASURES[family]
    if wanted == "auc" and wanted in known and per_fold < 10:
        warn("Too few (< 10) observations per fold for type.measure='auc'; using 'deviance'")
        return "deviance"
    if wanted not in ("default", *known):
        offered = f"Only {', '.join(known)} available as type.measure for {family} models"
        warn(f"{offered}; {known[0]} used instead")
    return wanted if wanted in known else known[0]


def case_losses(family: str, measure: str, y: Array, link: Array) -> Array:
    """(cases, penalties)."""
    mean, y = mean_response(family, link), y[..., None]
    if measure == "deviance":
        return unit_deviance(family, y, mean, 1e-5)
    if family == "binomial":
        mean, y = np.concatenate((1 - mean, mean)), np.concatenate((1 - y, y))
    if measure == "class":
        return 1 - np.take_along_axis(y, mean.argmax(axis=0)[None], axis=0)[0]
    return (abs(y - mean) ** (2 if measure == "mse" else 1)).sum(axis=0)


def area_under_curve(y: Array, weights: Array, score: Array) -> float:
    """The weighted chance that a success scores above a failure."""
    places = np.unique(score, return_inverse=True)[1]
    wins, failures = np.bincount(places, weights * y), np.bincount(places, weights * (1 - y))
    return float(wins @ (np.cumsum(failures) - failures / 2) / (wins.sum() * failures.sum()))


def _mean_and_error(scores: Array, weights: Array) -> tuple[Array, Array]:
    known = np.isfinite(scores).all(axis=1)
    mean = np.average(scores[known], 0, weights[known])
    spread = np.average((scores[known] - mean) ** 2, 0, weights[known])
    return mean, np.sqrt(spread / (known.sum() - 1))


def _choices(penalties: Array, loss: Array, error: Array) -> dict[str, Any]:
    best = int(loss.argmin())
    simplest = int(np.argmax(loss <= loss[best] + error[best]))
    index = matrix(np.array([[best + 1], [simplest + 1]]), ["min", "1se"], ["Lambda"])
    return {"lambda.min": penalties[best], "lambda.1se": penalties[simplest], "index": index}


@builtin(
    'cv.glmnet(x, y, weights = NULL, offset = NULL, lambda = NULL, type.measure = c("default",'
    ' "mse", "deviance", "class", "auc", "mae", "C"), nfolds = 10, foldid = NULL, alignment ='
    ' c("lambda", "fraction"), grouped = TRUE, keep = FALSE, parallel = FALSE, gamma,'
    " relax = FALSE, trace.it = 0, control = list(), ...)",
    ignore=("parallel", "trace.it"),
)
def cross_validate(
    r: Evaluator,
    call: MatchedCall,
    x: Value,
    y: Value,
    weights: Doubles | None,
    offset: Value,
    lambda_: Doubles | None,
    type_measure: Choice,
    nfolds: Count,
    foldid: Integers | None,
    grouped: bool,
    keep: bool,
    control: Value,
    dots: LazyDots,
) -> RList:
    """Estimate the prediction error at each penalty of `glmnet` by k-fold cross-validation."""
    if lambda_ is not None and len(lambda_) < 2:
        raise RError("Need more than one value of lambda for cv.glmnet")
    table = predictor_matrix(r, x)
    values = as_columns(table)
    foldid, folds = _folds(r, foldid, nfolds, len(values))

    def rows_of(value: Value, rows: Array) -> Value:
        return None if value is None else take_column_rows(value, rows)

    def fit(x: Value, y: Value, weights: Array | None, offset: Value) -> RList:
        given = {"weights": weights, "offset": offset, "lambda_": lambda_, "control": control}
        return r.call("glmnet", x, y, dots, **given)

    whole = assign_dollar(fit(table, y, weights, offset), "call", _fitting_call(call))
    family, penalties = family_of(whole), as_doubles(whole["lambda"])
    responses, totals, _ = response_rows(family, y)
    totals = totals * case_weights(weights, len(values))
    link = np.empty((len(responses), len(values), len(penalties)))
    for rows in folds:
        kept = np.flatnonzero(foldid != foldid[rows[0]])
        own = None if weights is None else weights[kept]
        path = path_of(fit(rows_of(table, kept), rows_of(y, kept), own, rows_of(offset, kept)))
        link[:, rows] = linear_predictors(path.at(penalties), values[rows], rows_of(offset, rows))
    measure = _usable_measure(family, type_measure, len(values) / len(folds))
    is_general = whole["family"] is not None and measure == "deviance"
    title = "GLM Deviance" if is_general else measure_name(family, measure)
    mean, error = _scores(family, measure, responses, link, totals, folds, grouped)
    parts = {
        "lambda": penalties,
        "cvm": mean,
        "cvsd": error,
        "cvup": mean + error,
        "cvlo": mean - error,
        "nzero": _nonzero_counts(whole),
        "call": call,
        "name": strings([title], [measure]),
        "glmnet.fit": whole,
    }
    if keep:
        parts |= {
            "fit.preval": link[0] if len(link) == 1 else link.transpose(1, 0, 2),
            "foldid": foldid,
        }
    return named_list(
        parts | _choices(penalties, -mean if measure == "auc" else mean, error), "cv.glmnet"
    )


def _folds(r: Evaluator, given: Array | None, count: int, rows: int) -> tuple[Array, list[Array]]:
    """The fold of each row, drawn at random unless given, and the rows of each fold."""
    if given is None:
        given = as_integers(r.call("sample", np.arange(rows) % max(count, 1) + 1))
    if len(given) != rows:
        raise RError("'foldid' must have a value for each row of x")
    folds = [np.flatnonzero(given == number) for number in distinct(given)]
    if len(folds) < 3:
        raise RError("nfolds must be bigger than 3; nfolds=10 recommended")
    return given, folds


def _fitting_call(call: Call) -> Call:
    """The call of `glmnet` that one of `cv.glmnet` implies."""
    kept = [(name, expr) for name, expr in call.items() if name not in _OWN_ARGUMENTS]
    return Call(Symbol("glmnet"), [expr for _, expr in kept], tuple(name for name, _ in kept))


def _scores(
    family: str,
    measure: str,
    y: Array,
    link: Array,
    weights: Array,
    folds: list[Array],
    grouped: bool,
) -> tuple[Array, Array]:
    fold_weights = np.array([weights[rows].sum() for rows in folds])
    if measure == "auc":
        areas = [
            [area_under_curve(y[0, rows], weights[rows], score) for score in link[0, rows].T]
            for rows in folds
        ]
        return _mean_and_error(np.array(areas), fold_weights)
    losses = case_losses(family, measure, y, link)
    if grouped and len(weights) < 3 * len(folds):
        warn("Option grouped=FALSE enforced in cv.glmnet, since < 3 observations per fold")
    elif grouped:
        means = np.array([weights[rows] @ losses[rows] for rows in folds]) / fold_weights[:, None]
        return _mean_and_error(means, fold_weights)
    return _mean_and_error(losses, weights)


def _nonzero_counts(fit: RList) -> Value:
    """For several classes, the median over them."""
    counts = np.count_nonzero(path_of(fit).coefficients[:, 1:], axis=1)
    typical = [median(column) for column in counts.T]
    return integers(np.ceil(typical), [f"s{k}" for k in range(len(typical))])


def _penalty(cv: RList, s: Value) -> Value:
    if is_numeric(s):
        return s
    name = _CHOICES[0] if isinstance(s, Missing) else match_choice(str(as_strings(s)[0]), _CHOICES)
    return doubles(as_doubles(cv[name]), [name])


@method('predict.cv.glmnet(object, newx, s = c("lambda.1se", "lambda.min"), ...)')
def predict_validated(
    r: Evaluator, object: RList, newx: Value | Missing, s: Value | Missing, dots: Dots
) -> Value:
    """Predictions at the penalty that cross-validation chose."""
    given = [] if isinstance(newx, Missing) else [newx]
    return r.call("predict", object["glmnet.fit"], *given, dots, s=_penalty(object, s))


@method('coef.cv.glmnet(object, s = c("lambda.1se", "lambda.min"), ...)')
def validated_coefficients(r: Evaluator, object: RList, s: Value | Missing, dots: Dots) -> Value:
    """The coefficients at the penalty that cross-validation chose."""
    return r.call("coef", object["glmnet.fit"], dots, s=_penalty(object, s))


@method(f"print.cv.glmnet(x, {SUMMARY_DIGITS}, ...)", visible=False)
def print_validated(r: Evaluator, x: RList, digits: Count) -> Value:
    """Show the best penalty, and the largest within one standard error of it."""
    print_call(r, x["call"])
    r.out.line(f"Measure: {as_strings(x['name'])[0]} \n")
    at = as_integers(x["index"]) - 1
    penalty, mean, error, count = (
        as_doubles(x[name])[at] for name in ("lambda", "cvm", "cvsd", "nzero")
    )
    columns = {"Lambda": penalty, "Index": at + 1, "Measure": mean, "SE": error, "Nonzero": count}
    table = make_frame(columns, strings(["min", "1se"]))
    r.out.show(table.with_attrs({"class": strings(["anova", "data.frame"])}), digits=digits)
    return x


@method("plot.cv.glmnet(x, sign.lambda = -1, ...)", visible=False)
def plot_validated(r: Evaluator, x: RList, sign_lambda: int, dots: Dots) -> None:
    """Draw the cross-validated error with its standard errors, and mark the two choices."""
    along, title = log_axis(as_doubles(x["lambda"]), sign_lambda)
    low, high = as_doubles(x["cvlo"]), as_doubles(x["cvup"])
    limits = [low.min(), high.max()]
    r.call(
        "plot",
        along,
        x["cvm"],
        with_defaults(dots, type="n", ylim=limits, xlab=title, ylab=x["name"]),
    )
    cap = 0.01 * np.ptp(along[np.isfinite(along)])
    for ends in (
        (along, low, along, high),
        *((along - cap, y, along + cap, y) for y in (low, high)),
    ):
        r.call("segments", *ends, col="darkgrey")
    r.call("points", along, x["cvm"], pch=20, col="red")
    r.call("axis", 3, at=along, labels=as_strings(x["nzero"]), tick=False)
    r.call("abline", v=along[as_integers(x["index"]) - 1], lty=3)
