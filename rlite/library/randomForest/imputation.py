"""Filling in missing predictors."""

from __future__ import annotations

import numpy as np

from rlite.formula.frame import model_frame
from rlite.library.api import (
    Count,
    DataFrame,
    Dots,
    Evaluator,
    Lazy,
    Quoted,
    RError,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.stats.matrix_arguments import real_matrix
from rlite.runtime.attributes import is_numeric
from rlite.runtime.build import boxed
from rlite.runtime.coerce import as_doubles
from rlite.runtime.factors import factor_codes, is_factor, levels_of
from rlite.runtime.frames import is_frame, make_frame
from rlite.runtime.values import Array, RList

generic(__name__, "rfImpute(x, ...)")


@builtin("na.roughfix(object, ...)")
def rough_fix(r: Evaluator, object: Value) -> Value:
    """Fill in missing values with the column's median, or its commonest level."""
    if isinstance(object, RList) and is_frame(object):
        return RList([rough_fix(r, column) for column in object], object.attrs)
    if is_numeric(object):
        typical = r.call("median", object, na_rm=True)
    else:
        typical = r.call("names", r.call("which.max", r.call("table", object)))
    return r.call("[<-", object, r.call("is.na", object), value=typical)


def _refilled(r: Evaluator, column: Value, proximity: Array) -> Value:
    """Each gap gets the known values' mean, or their likeliest level, weighted by nearness."""
    if not (gaps := boxed(column).na_mask()).any():
        return column
    weights = proximity[gaps][:, ~gaps]
    if is_factor(column):
        levels = levels_of(column)
        members = factor_codes(boxed(column))[~gaps, None] == np.arange(len(levels))
        values = levels[(weights @ members / np.maximum(members.sum(axis=0), 1)).argmax(axis=1)]
    else:
        known, totals = as_doubles(column)[~gaps], weights.sum(axis=1)
        values = np.where(totals > 0, weights @ known / totals, known.mean())
    return r.call("[<-", column, gaps, value=values)


def _show_error(r: Evaluator, fit: RList, trees: int) -> None:
    if fit["classes"] is None:
        error, share = as_doubles(fit["mse"])[-1], 100 * (1 - as_doubles(fit["rsq"])[-1])
        r.out.lines(["     |      Out-of-bag   |", "Tree |      MSE  %Var(y) |"])
        r.out.line(f"{trees:4} | {error:8.4g} {share:8.2f} |")
    else:
        rates = 100 * real_matrix(fit["err.rate"])[-1]
        r.out.line("ntree      OOB" + "".join(f"{k:7}" for k in range(1, len(rates))))
        r.out.line(f"{trees:5}: " + "".join(f"{rate:6.2f}%" for rate in rates))


def _imputed(
    r: Evaluator, x: RList, y: tuple[str, Value], rounds: int, trees: int, dots: Dots
) -> Value:
    if boxed(y[1]).na_mask().any():
        raise RError(f"Can't have NAs in {y[0]}")
    if not any(boxed(column).na_mask().any() for column in x):
        raise RError("No NAs found in x")
    filled = rough_fix(r, x)
    for _ in range(rounds):
        fit = r.call("randomForest::randomForest", filled, y[1], dots, ntree=trees, proximity=True)
        _show_error(r, fit, trees)
        filled = RList([_refilled(r, each, real_matrix(fit["proximity"])) for each in x], x.attrs)
    return make_frame([y, *boxed(filled).items()], x.attr("row.names"))


@method("rfImpute.default(x, y, iter = 5, ntree = 300, ...)")
def impute(r: Evaluator, x: DataFrame, y: Lazy, iter: Count, ntree: Count, dots: Dots) -> Value:
    """Fill in missing predictors from the cases that a forest finds to be near."""
    return _imputed(r, x, (y.text, y.force()), iter, ntree, dots)


@method("rfImpute.formula(x, data = NULL, ..., iter = 5, ntree = 300, subset)")
def impute_by_formula(
    r: Evaluator, x: Value, data: Value, dots: Dots, iter: Count, ntree: Count,
    subset: Quoted | None,
) -> Value:  # fmt: skip
    """Fill in the missing values of a formula's predictors."""
    frame = model_frame(r, x, data, subset, None)
    response, *predictors = frame.items()
    return _imputed(r, make_frame(predictors, frame.attr("row.names")), response, iter, ntree, dots)
