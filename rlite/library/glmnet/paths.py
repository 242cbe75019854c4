"""Reading an elastic-net path: coefficients, predictions, its table and its plot."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.arrays import distinct
from rlite.estimation.elastic_net import Path, mean_response
from rlite.formula.matrices import as_columns
from rlite.library.api import Choice, Count, Dots, Evaluator, Missing, RError, Value, method
from rlite.library.glmnet.fitting import CLASSES, offset_rows, predictor_matrix
from rlite.library.glmnet.sparse import sparse_matrix
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.coefficient_tables import SUMMARY_DIGITS
from rlite.runtime.attributes import is_numeric, names_of
from rlite.runtime.build import (
    class_attr,
    from_array,
    integers,
    make_call,
    matrix,
    name_attrs,
    shape_attrs,
)
from rlite.runtime.code import Call, Symbol
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import is_frame, make_frame
from rlite.runtime.values import Array, Expression, RList
from rlite.syntax.deparse import deparse


def family_of(fit: RList) -> str:
    if fit["family"] is not None:
        return as_strings(fit["family"]["family"]).item(0)
    return next(family for family, name in CLASSES.items() if name in fit.classes)


def _betas(fit: RList) -> list[Any]:
    return fit["beta"].data if isinstance(fit["beta"], RList) else [fit["beta"]]


def path_of(fit: RList) -> Path:
    slopes = np.array([as_columns(beta) for beta in _betas(fit)])
    intercepts = as_doubles(fit["a0"]).reshape((len(slopes), 1, -1), order="F")
    coefficients = np.concatenate((intercepts, slopes), axis=1)
    return Path(as_doubles(fit["lambda"]), coefficients, as_doubles(fit["dev.ratio"]), 0, 0, True)


def linear_predictors(coefficients: Array, x: Array, offset: Value) -> Array:
    """(classes, cases, penalties)."""
    link = coefficients[:, :1] + x @ coefficients[:, 1:]
    return link + offset_rows(offset, link.shape[:2])[..., None]


def _refitted(r: Evaluator, fit: RList, penalties: Array, dots: Dots) -> RList:
    """The path again, with these penalties on it."""
    if "x" not in dots or "y" not in dots:
        raise RError(
            "used coef.glmnet() or predict.glmnet() with `exact=TRUE` so must in addition supply"
            " original argument(s)  x and y  in order to safely rerun glmnet"
        )
    arguments = dict(fit["call"].items()) | dict(dots.items())
    arguments["lambda"] = from_array(distinct(np.append(penalties, as_doubles(fit["lambda"]))))
    call = Call(r.find_function("glmnet"), list(arguments.values()), tuple(arguments))
    return r.eval(call, r.frames[-1] if r.frames else r.global_env)


def _by_class(fit: RList, values: list[Value]) -> Value:
    return (
        values[0] if len(values) == 1 else RList(values, name_attrs(as_strings(fit["classnames"])))
    )


def _predictions(fit: RList, link: Array, kind: str, rows: Array | None, heads: Array) -> Value:
    family = family_of(fit)
    if kind == "class":
        if fit["classnames"] is None:
            raise RError('type = "class" is only for the binomial and multinomial families')
        chosen = link.argmax(axis=0) if len(link) > 1 else (link[0] > 0).astype(np.intp)
        return matrix(
            as_strings(fit["classnames"])[chosen], rows if len(link) == 1 else None, heads
        )
    values = mean_response(family, link) if kind == "response" else link
    if len(values) == 1:
        return matrix(values[0], rows, heads)
    values = values.transpose(1, 0, 2)
    return from_array(
        values, shape_attrs(values.shape, (rows, as_strings(fit["classnames"]), heads))
    )


def _nonzero_slopes(coefficients: Array, heads: Array | None) -> RList:
    """At each penalty, the numbers of the predictors that are in the model."""
    places = [np.flatnonzero(column) + 1 for column in coefficients[1:].T]
    return RList([integers(at) if len(at) else None for at in places], name_attrs(heads))


@method(
    'predict.glmnet(object, newx, s = NULL, type = c("link", "response", "coefficients", "nonzero",'
    ' "class"), exact = FALSE, newoffset = NULL, ...)'
)
def predict_path(
    r: Evaluator,
    object: RList,
    newx: Value | Missing,
    s: Value,
    type: Choice,
    exact: bool,
    newoffset: Value,
    dots: Dots,
) -> Value:
    """Predictions or coefficients at the penalties `s`, interpolated along the path."""
    if s is not None and not (is_numeric(s) and np.isfinite(as_doubles(s)).all()):
        raise RError("'s' must be numeric")
    if exact and s is not None and not np.isin(as_doubles(s), as_doubles(object["lambda"])).all():
        object = _refitted(r, object, as_doubles(s), dots)
    path = path_of(object)
    names, heads = _betas(object)[0].dimnames
    coefficients = path.coefficients if s is None else path.at(as_doubles(s))
    if s is not None and (heads := names_of(s)) is None:
        heads = as_strings(r.call("paste0", "s=", r.call("format", s)))
    if type == "coefficients":
        rows = ["(Intercept)", *names]
        return _by_class(object, [sparse_matrix(each, rows, heads) for each in coefficients])
    if type == "nonzero":
        return _by_class(object, [_nonzero_slopes(each, heads) for each in coefficients])
    if isinstance(newx, Missing):
        raise RError("You need to supply a value for 'newx'")
    if object["offset"] is True and newoffset is None:
        raise RError("No newoffset provided for prediction, yet offset used in fit of glmnet")
    table = predictor_matrix(r, newx)
    x = as_columns(table) if table.dim else as_doubles(table)[None, :]
    if x.shape[1] != len(names):
        raise RError(f"The number of variables in newx must be {len(names)}")
    if is_frame(newx) and (names_of(newx) != names).any():
        raise RError("'newx' must be a matrix like 'x', not a data frame of other columns")
    link = linear_predictors(coefficients, x, newoffset if object["offset"] is True else None)
    return _predictions(object, link, type, (table.dimnames or [None])[0], heads)


@method("coef.glmnet(object, s = NULL, exact = FALSE, ...)")
def path_coefficients(r: Evaluator, object: RList, s: Value, exact: bool, dots: Dots) -> Value:
    """The coefficients at the penalties `s`, or at all those of the path."""
    return predict_path(r, object, None, s, "coefficients", exact, None, dots)


@method("deviance.glmnet(object, ...)")
def path_deviance(object: RList) -> Array:
    """The deviance at each penalty."""
    return (1 - as_doubles(object["dev.ratio"])) * as_doubles(object["nulldev"])


def print_call(r: Evaluator, call: Value) -> None:
    r.out.line(f"\nCall:  {' '.join(deparse(call))} \n")


@method(f"print.glmnet(x, {SUMMARY_DIGITS}, ...)", visible=False)
def print_path(r: Evaluator, x: RList, digits: Count) -> Value:
    """Show, for each penalty, the number of nonzero coefficients and the deviance explained."""
    print_call(r, x["call"])
    explained = r.call("round", 100 * as_doubles(x["dev.ratio"]), 2)
    table = make_frame(
        {"Df": x["df"], "%Dev": explained, "Lambda": r.call("signif", x["lambda"], digits)}
    )
    r.out.show(table.with_attrs({"class": class_attr(("anova", "data.frame"))}))
    return table


def log_axis(penalties: Array, sign: int) -> tuple[Array, Value]:
    """Where the penalties go along a plot, and the label of that axis."""
    label: Value = make_call("Log", Symbol("lambda"))
    return sign * np.log(penalties), Expression([make_call("-", label) if sign < 0 else label])


@method(
    'plot.glmnet(x, xvar = c("lambda", "norm", "dev"), label = FALSE, sign.lambda = -1, ...)',
    visible=False,
)
def plot_path(
    r: Evaluator, x: RList, xvar: Choice, label: bool, sign_lambda: int, dots: Dots
) -> None:
    """Draw each coefficient's path, with the number of nonzero ones along the top."""
    path = path_of(x)
    classes = as_strings(x["classnames"]) if len(path.coefficients) > 1 else [None]
    for slopes, name in zip(path.coefficients[:, 1:], classes, strict=True):
        if not len(used := np.flatnonzero(slopes.any(axis=1))):
            r.warn("No plot produced since all coefficients zero")
            continue
        along, title = {
            "lambda": log_axis(path.penalties, sign_lambda),
            "norm": (abs(path.coefficients[:, 1:]).sum(axis=(0, 1)), "L1 Norm"),
            "dev": (path.explained, "Fraction Deviance Explained"),
        }[xvar]
        ylab = "Coefficients" if name is None else f"Coefficients: Response {name}"
        r.call(
            "matplot",
            along,
            slopes[used].T,
            with_defaults(dots, type="l", lty=1, xlab=title, ylab=ylab),
        )
        ticks = as_doubles(r.call("pretty", along))
        nearest = abs(along[:, None] - ticks).argmin(axis=0)
        r.call("axis", 3, at=ticks, labels=np.count_nonzero(slopes, axis=0)[nearest], tcl=0)
        if label:
            side = 4 if along[-1] > along[0] else 2
            r.call("text", along[-1], slopes[used, -1], used + 1, cex=0.5, pos=side)
