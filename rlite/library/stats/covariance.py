"""Variances, covariances and correlations."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.estimation import association, descriptive
from rlite.estimation.association import Measure
from rlite.estimation.blocks import Chosen, Columns, Dense, Rows, blocks, whole
from rlite.library.api import (
    Choice,
    Doubles,
    Evaluator,
    Lazy,
    Missing,
    RError,
    Value,
    builtin,
    warn,
)
from rlite.library.stats.quantiles import present
from rlite.runtime.attributes import dim_of, is_number_like, is_object
from rlite.runtime.build import boxed, doubles, matrix, shape_attrs
from rlite.runtime.coerce import as_doubles, as_logicals, as_vector
from rlite.runtime.deferred import deferred
from rlite.runtime.factors import is_factor
from rlite.runtime.frames import is_frame
from rlite.runtime.values import NA_REAL, Array, Atomic, Double, Integer, Logical, Vector, length

_USES = ("all.obs", "complete.obs", "pairwise.complete.obs", "everything", "na.or.complete")
_MEASURES: dict[str, Measure] = {
    "pearson": association.pearson,
    "kendall": association.kendall,
    "spearman": association.spearman,
}
_OF_PAIR = {
    "pearson": association.of_pair,
    "kendall": association.kendall_of_pair,
    "spearman": association.spearman_of_pair,
}


class _Unjoined(Columns):
    """Makes the data of a matrix from its columns, should anything need them joined."""

    def __call__(self) -> Array:
        return np.concatenate(self.columns)


def _operand(r: Evaluator, x: Any) -> Any:
    if not is_frame(x):
        return boxed(x)
    if not len(x) or any(not isinstance(each, (Double, Integer)) or each.attrs for each in x):
        return r.call("as.matrix", x)
    table = _Unjoined(list(map(as_doubles, x)))
    return deferred(
        Double, math.prod(table.shape), table, shape_attrs(table.shape, (None, x.names))
    )


def _rows(x: Vector) -> Rows:
    pending = getattr(x, "pending", None)
    is_unjoined = type(pending) is tuple and isinstance(pending[1], _Unjoined)
    return x.pending[1] if is_unjoined else Dense(_columns(x))


def _columns(x: Vector) -> Array:
    dim = x.dim or ()
    return as_doubles(x).reshape(dim if len(dim) == 2 else (len(x), 1), order="F")


def _column_names(x: Vector) -> Any:
    dimnames = x.attr("dimnames")
    return dimnames.data[1] if dimnames is not None and len(dimnames.data) == 2 else None


def _has_gaps(x: Rows) -> Array:
    """Which columns have a missing value."""
    return np.logical_or.reduce([np.isnan(block).any(axis=1) for _, block in blocks(x)])


def _complete_rows(sides: list[Rows], use: str) -> list[Rows]:
    complete = np.ones(sides[0].shape[0], dtype=bool)
    for side in sides:
        for rows, block in blocks(side):
            complete[rows] &= ~np.isnan(block).any(axis=0)
    if use == "all.obs" and not complete.all():
        raise RError("missing observations in cov/cor")
    if use == "complete.obs" and not complete.any():
        raise RError("no complete element pairs")
    return sides if complete.all() else [Chosen(side, complete) for side in sides]


def _measured(measure: Measure, sides: list[Rows], use: str, scaled: bool) -> Array:
    """The measure within one table, or between two."""
    is_pairwise = use == "pairwise.complete.obs"
    if use != "everything" and not is_pairwise:
        sides = _complete_rows(sides, use)
    x, y = sides[0], sides[-1]
    if x.shape[0] < 2 or not x.shape[1] or not y.shape[1]:
        return np.full((x.shape[1], y.shape[1]), NA_REAL)
    if is_pairwise and any(_has_gaps(side).any() for side in sides):
        arrays = list(map(whole, sides))
        result, is_constant = association.pairwise(measure, arrays[0], arrays[-1], scaled, NA_REAL)
    else:
        result, is_constant = measure(x, None if y is x else y, scaled)
        if np.count_nonzero(undefined := np.isnan(result)):
            has_na = np.logical_or.outer(_has_gaps(x), _has_gaps(y))
            result[undefined & (has_na | is_constant)] = NA_REAL
        if scaled and y is x and not is_pairwise:
            result.flat[:: len(result) + 1] = 1.0
    if is_constant:
        warn("the standard deviation is zero")
    return result


def _association(x: Vector, y: Vector | None, use: str, method: str, scaled: bool) -> Value:
    uses = [use] if use in _USES else [name for name in _USES if name.startswith(use)]
    if len(uses) != 1:
        raise RError("invalid 'use' argument")
    sides = [_rows(side) for side in (x, y) if side is not None]
    if sides[0].shape[0] != sides[-1].shape[0]:
        raise RError("incompatible dimensions")
    result = _measured(_MEASURES[method], sides, uses[0], scaled)
    y = x if y is None else y
    if len(x.dim or ()) != 2 and len(y.dim or ()) != 2:
        return float(result.item())
    return matrix(result, _column_names(x), _column_names(y))


def _is_plain(x: Value) -> bool:
    """Whether `x` is a vector of numbers with no NA, and no attribute but names."""
    if not isinstance(x, (Double, Integer)) or (x.attrs and x.attrs.keys() != {"names"}):
        return False
    return not x.has_na()


def _checked_association(
    r: Evaluator, x: Value, y: Value, use: str, method: str, scaled: bool
) -> Value:
    if _is_plain(x) and _is_plain(y) and use in _USES:
        value = _OF_PAIR[method](as_doubles(x), as_doubles(y), scaled)
        if value == value:
            return value
    right: Any
    left, right = _operand(r, x), y if y is None else _operand(r, y)
    if y is None and len(dim_of(left) or ()) != 2:
        raise RError("supply both 'x' and 'y' or a matrix-like 'x'")
    for name, side in (("x", left),) if y is None else (("x", left), ("y", right)):
        if not is_number_like(side) or (side.classes and not r.call("is.numeric", side)):
            problem = f"is.numeric({name}) || is.logical({name}) is not TRUE"
            raise RError(f"'{name}' must be numeric" if scaled else problem)
    return _association(left, right, use, method, scaled)


@builtin('cov(x, y = NULL, use = "everything", method = c("pearson", "kendall", "spearman"))')
def covariance(r: Evaluator, x: Lazy, y: Value, use: str, method: Choice) -> Value:
    """The covariance of two vectors, or those between the columns of matrices."""
    return _checked_association(r, x.force(), y, use, method, False)


@builtin('cor(x, y = NULL, use = "everything", method = c("pearson", "kendall", "spearman"))')
def correlation(r: Evaluator, x: Lazy, y: Value, use: str, method: Choice) -> Value:
    """The correlation of two vectors, or those between the columns of matrices."""
    # R evaluates `y` first, which shows if both draw random numbers.
    return _checked_association(r, x.force(), y, use, method, True)


def _sample_variance(data: Array, na_rm: bool) -> float:
    if na_rm:
        data = present(data)
    if len(data) < 2:
        return NA_REAL
    result = descriptive.variance(data)
    return result if result == result or present(data) is data else NA_REAL


def _refuse_factor(x: Value) -> None:
    if is_factor(x):
        raise RError(
            "Calling var(x) on a factor x is defunct.\n"
            "  Use something like 'all(duplicated(x)[-1L])' to test for a constant vector."
        )


@builtin("var(x, y = NULL, na.rm = FALSE, use)")
def variance(r: Evaluator, x: Value, y: Value, na_rm: bool, use: str | None) -> Value:
    """The sample variance of a vector, or the covariance matrix of columns."""
    if type(x) is Double and not x.attrs and y is None and use is None:
        return _sample_variance(x.data, na_rm)
    if y is None and use is None and _is_plain(x):
        return _sample_variance(as_doubles(x), False)
    if _is_plain(x) and _is_plain(y) and use is None:
        return _checked_association(r, x, y, "everything", "pearson", False)
    if x is None:
        raise RError("'x' is NULL")
    left, right = _operand(r, x), _operand(r, y)
    for name, side in (("x", left), ("y", left if y is None else right)):
        _refuse_factor(side)
        if not isinstance(side, Atomic):
            raise RError(f"is.atomic({name}) is not TRUE")
    if y is None and use is None and len(left.dim or ()) != 2:
        return _sample_variance(as_doubles(left), na_rm)
    use = use or ("na.or.complete" if na_rm else "everything")
    return _association(left, right, use, "pearson", False)


@builtin("sd(x, na.rm = FALSE)")
def standard_deviation(r: Evaluator, x: Value, na_rm: bool) -> float:
    """The sample standard deviation."""
    if type(x) is not Double:
        _refuse_factor(x)
        x = r.call("as.double", x) if is_object(x) and not is_frame(x) else x
    spread = _sample_variance(as_doubles(x), na_rm)
    return math.sqrt(spread) if spread == spread else spread


@builtin("cov2cor(V)")
def covariance_to_correlation(v: Value) -> Double:
    """Scale a covariance matrix to a correlation matrix."""
    dim = dim_of(v) or ()
    if not is_number_like(v) or len(dim) != 2 or dim[0] != dim[1]:
        raise RError("'V' is not a square numeric matrix")
    values = _columns(as_vector(v))
    scales = np.sqrt(1 / values.diagonal())
    if not np.isfinite(scales).all():
        warn("diag(V) had non-positive or NA entries; the non-finite result may be dubious")
    result = scales[:, None] * values * scales
    np.fill_diagonal(result, 1.0)
    return Double(result.ravel(order="F"), as_vector(v).attrs)


@builtin('cov.wt(x, wt, cor = FALSE, center = TRUE, method = c("unbiased", "ML"))')
def weighted_covariance(
    r: Evaluator, x: Value, wt: Doubles | Missing, cor: bool, center: Value, method: Choice
) -> dict[str, Any]:
    """The covariance matrix and the means of columns whose rows have weights."""
    table = _operand(r, x)
    if len(dim_of(table) or ()) != 2:
        raise RError("'x' must be a matrix or a data frame")
    values, names = _columns(table), _column_names(table)
    if not np.isfinite(values).all():
        raise RError("'x' must contain finite values only")
    weights = np.ones(len(values)) if isinstance(wt, Missing) else wt
    if len(weights) != len(values):
        raise RError("length of 'wt' must equal the number of rows in 'x'")
    if (weights < 0).any() or not weights.sum() > 0:
        raise RError("weights must be non-negative and not all zero")
    weights = weights / weights.sum()
    if isinstance(boxed(center), Logical):
        center = doubles(weights @ values, names) if as_logicals(center)[0] else 0.0
    elif length(center) != values.shape[1]:
        raise RError("length of 'center' must equal the number of columns in 'x'")
    centred = np.sqrt(weights)[:, None] * (values - as_doubles(center))
    products = centred.T @ centred / (1 - weights @ weights if method == "unbiased" else 1)
    result = {"cov": matrix(products, names, names), "center": center, "n.obs": len(values)}
    if not isinstance(wt, Missing):
        result["wt"] = doubles(weights)
    if cor:
        result["cor"] = covariance_to_correlation(result["cov"])
    return result
