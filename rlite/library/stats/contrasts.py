"""Contrast matrices, and the contrasts of a factor."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from rlite.estimation.polynomials import orthogonal_polynomials
from rlite.formula.contrasts import codable_factor, contrast_matrix, with_contrasts
from rlite.library.api import (
    Dots,
    Doubles,
    Evaluator,
    Lazy,
    Missing,
    RError,
    Value,
    builtin,
)
from rlite.runtime.attributes import inherits, is_numeric, label_strings
from rlite.runtime.build import boxed, matrix
from rlite.runtime.code import Function, Symbol
from rlite.runtime.coerce import as_integers
from rlite.runtime.errors import check_length
from rlite.runtime.factors import is_factor, levels_of
from rlite.runtime.values import Logical, length

_SHORT_NAMES = ("poly", "helmert", "sum", "treatment", "SAS")
_MAX_POLYNOMIAL_LEVELS = 95


def _levels(n: Value) -> list[Any]:
    """The levels themselves, or their number."""
    is_count = is_numeric(n) and length(n) == 1
    count = int(as_integers(n)[0]) if is_count else length(n)
    if count < 2:
        raise RError("not enough degrees of freedom to define contrasts")
    check_length(count**2)
    return [str(i + 1) for i in range(count)] if is_count else label_strings(n).tolist()


def _dummies(levels: list[Any]) -> Value:
    return matrix(np.eye(len(levels)), levels, levels)


@builtin("contr.treatment(n, base = 1, contrasts = TRUE, sparse = FALSE)")
def contr_treatment(n: Value, base: int, contrasts: bool) -> Value:
    """Contrasts of each level with a base level."""
    levels = _levels(n)
    if not contrasts:
        return _dummies(levels)
    if not 1 <= base <= len(levels):
        raise RError("baseline group number out of range")
    others = levels[: base - 1] + levels[base:]
    return matrix(np.delete(np.eye(len(levels)), base - 1, axis=1), levels, others)


@builtin("contr.SAS(n, contrasts = TRUE, sparse = FALSE)")
def contr_sas(n: Value, contrasts: bool) -> Value:
    """Contrasts of each level with the last."""
    return contr_treatment(n, len(_levels(n)), contrasts)


@builtin("contr.sum(n, contrasts = TRUE, sparse = FALSE)")
def contr_sum(n: Value, contrasts: bool) -> Value:
    """Contrasts whose effects sum to zero."""
    levels = _levels(n)
    columns = np.eye(len(levels), len(levels) - 1)
    columns[-1] = -1
    return matrix(columns, levels) if contrasts else _dummies(levels)


@builtin("contr.helmert(n, contrasts = TRUE, sparse = FALSE)")
def contr_helmert(n: Value, contrasts: bool) -> Value:
    """Contrasts of each level with the mean of those before it."""
    levels = _levels(n)
    count = len(levels)
    columns = np.diag(np.arange(count, dtype=float)) - np.triu(np.ones((count, count)), 1)
    return matrix(columns[:, 1:], levels) if contrasts else _dummies(levels)


@builtin("contr.poly(n, scores = 1:n, contrasts = TRUE, sparse = FALSE)")
def contr_poly(n: Value, scores: Doubles | Missing, contrasts: bool) -> Value:
    """Linear, quadratic and higher trends across ordered levels."""
    count = int(as_integers(n)[0]) if is_numeric(n) and length(n) == 1 else length(n)
    if count < 2:
        raise RError(f"contrasts not defined for {count - 1} degrees of freedom")
    if count > _MAX_POLYNOMIAL_LEVELS:
        raise RError(
            "orthogonal polynomials cannot be represented accurately enough"
            f" for {count - 1} degrees of freedom"
        )
    points = range(1, count + 1) if isinstance(scores, Missing) else scores.tolist()
    if len(points) != count:
        raise RError("'scores' argument is of the wrong length")
    if len(set(points)) != count:
        raise RError("'scores' must all be different numbers")
    return _trends(tuple(points), contrasts)


@lru_cache(maxsize=16)  # each fit and prediction with an ordered factor asks again
def _trends(points: tuple[float, ...], contrasts: bool) -> Value:
    count = len(points)
    basis, _ = orthogonal_polynomials(np.array(points, dtype=float), count - 1)
    names = [".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, count))][: count - 1]
    if contrasts:
        return matrix(basis, None, names)
    return matrix(np.column_stack((np.ones(count), basis)), None, [f"^{k}" for k in range(count)])


@builtin("contrasts(x, contrasts = TRUE, sparse = FALSE)")
def get_contrasts(x: Value, contrasts: bool) -> Value:
    """The matrix that codes the levels of a factor in a model."""
    if not is_factor(x) and not isinstance(boxed(x), Logical):
        raise RError("contrasts apply only to factors")
    factor = codable_factor(x)
    return contrast_matrix(factor) if contrasts else _dummies(levels_of(factor).tolist())


@builtin("`contrasts<-`(x, how.many = NULL, value)")
def set_contrasts(x: Value, how_many: int | None, value: Value) -> Value:
    """A factor with its own contrasts: a matrix, a function or a function's name."""
    return with_contrasts(x, value, how_many)


@builtin("C(object, contr, how.many, ...)")
def factor_with_contrasts(
    r: Evaluator, object: Value, contr: Lazy | None, how_many: int | None, dots: Dots
) -> Value:
    """A factor with its own contrasts, for use in a formula."""
    if not is_factor(object):
        raise RError("object not interpretable as a factor")
    if contr is None:
        choice = r.call("[", r.options["contrasts"], 1 + inherits(object, "ordered"))
    elif isinstance(contr.expr, Symbol) and contr.expr.name in _SHORT_NAMES:
        choice = f"contr.{contr.expr.name}"
    else:
        choice = contr.force()
    if isinstance(choice, str) and (how_many is not None or len(dots)):
        choice = r.find_function(choice, r.global_env)
    if isinstance(choice, Function):
        choice = r.call(choice, levels_of(object), dots)
    return with_contrasts(object, choice, how_many)
