"""Judging a fitted elastic net on test data."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from rlite.formula.matrices import as_columns
from rlite.library.api import (
    Dots,
    Doubles,
    Evaluator,
    RError,
    Value,
    builtin,
    method,
    not_supported,
)
from rlite.library.glmnet.fitting import case_weights, response_rows
from rlite.library.glmnet.paths import family_of
from rlite.library.glmnet.validation import MEASURES, area_under_curve, case_losses, measure_name
from rlite.runtime.attributes import inherits
from rlite.runtime.build import class_attr, doubles, named_list
from rlite.runtime.coerce import as_strings
from rlite.runtime.frames import make_frame
from rlite.runtime.values import RList, Vector


def _path(fit: RList) -> RList:
    return fit["glmnet.fit"] if inherits(fit, "cv.glmnet") else fit


@builtin("assess.glmnet(object, newx = NULL, newy, weights = NULL, family = 'gaussian', ...)")
def assess(
    r: Evaluator,
    object: Value,
    newx: Value,
    newy: Value,
    weights: Doubles | None,
    family_: Literal["gaussian", "binomial", "poisson", "multinomial"],
    dots: Dots,
) -> RList:
    """Each measure of prediction error that suits the model's family, at the penalties `s`.

    `object` may also be the linear predictors of a `family`.
    """
    family: str = family_of(_path(object)) if isinstance(object, RList) else family_
    if family == "multinomial":
        raise not_supported("assessing a multinomial model")
    predicted = r.call("predict", object, newx, dots) if isinstance(object, RList) else object
    link = as_columns(predicted)
    y = response_rows(family, newy)[0]
    if y.shape[-1] != len(link):
        raise RError("'newx' and 'newy' must have the same number of cases")
    counts = case_weights(weights, len(link))
    scores = {}
    for measure in MEASURES[family][: 2 if family == "gaussian" else None]:
        if measure == "auc":
            score = doubles([area_under_curve(y[0], counts, column) for column in link.T])
        else:
            means = np.average(case_losses(family, measure, y, link[None]), 0, counts)
            score = doubles(means, r.call("colnames", predicted))
        scores[measure] = score.with_attrs({"measure": measure_name(family, measure)})
    return named_list(scores)


@builtin("confusion.glmnet(object, newx, newy, ...)")
def confusion(r: Evaluator, object: RList, newx: Value, newy: Value, dots: Dots) -> Any:
    """The table of predicted against true classes; a list of them for several penalties."""
    predicted = r.call("predict", object, newx, dots, type="class")
    tables = [
        r.call("table", Dots([r.call("c", column), newy], ("Predicted", "True"))).with_attrs(
            {"class": class_attr(("confusion.table", "table"))}
        )
        for column in predicted.shaped().T
    ]
    if len(tables) == 1:
        return tables[0]
    return named_list(dict(zip(predicted.dimnames[1], tables, strict=True)))


@method("print.confusion.table(x, digits = 4, ...)", visible=False)
def print_confusion(r: Evaluator, x: Vector, digits: int) -> Value:
    """Show a table of classes with its totals, and the share that is right."""
    counts = as_columns(x)
    predicted, true = map(as_strings, x.attr("dimnames"))
    totals = r.call("addmargins", x.with_attrs({"class": class_attr("table")}))
    sides = {"Predicted": [*predicted, "Total"], "True": [*true, "Total"]}
    r.out.show(totals.with_attrs({"dimnames": named_list(sides), "class": None}))
    share = counts[predicted[:, None] == true].sum() / counts.sum()
    r.call("cat", "\n Percent Correct: ", r.call("format", r.call("round", share, digits)), "\n")
    return x


@builtin("roc.glmnet(object, newx = NULL, newy, ...)")
def roc_curves(r: Evaluator, object: Value, newx: Value, newy: Value, dots: Dots) -> Value:
    """The rates of false and true positives at each threshold; a list for several penalties."""
    scores = r.call("predict", object, newx, dots) if isinstance(object, RList) else object
    shares, curves = response_rows("binomial", newy)[0], []
    if shares.shape != (1, len(as_columns(scores))):
        raise RError("'newy' must have two classes, and a value for each prediction")
    truth = shares[0]
    for column in as_columns(scores).T:
        ranks = np.unique(-column, return_inverse=True)[1]
        rates = [np.bincount(ranks, hits).cumsum() / hits.sum() for hits in (1 - truth, truth)]
        curves.append(make_frame(dict(zip(("FPR", "TPR"), rates, strict=True))))
    return curves[0] if len(curves) == 1 else RList(curves)
