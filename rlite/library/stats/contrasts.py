"""Contrast matrices, and orthogonal polynomials."""

from __future__ import annotations

from itertools import product
from typing import Any

import numpy as np

from rlite.estimation.arrays import distinct
from rlite.estimation.polynomials import Recurrence, orthogonal_polynomials
from rlite.formula.contrasts import codable_factor, contrast_matrix, with_contrasts
from rlite.library.api import (
    MISSING,
    Dots,
    Doubles,
    Evaluator,
    Lazy,
    Missing,
    RError,
    Value,
    builtin,
    method,
)
from rlite.library.stats.model_frames import with_arguments
from rlite.runtime.attributes import attr, dim_of, inherits, is_numeric, label_strings, names_of
from rlite.runtime.build import boxed, class_attr, integers, matrix, named_list
from rlite.runtime.coerce import as_doubles, as_integers
from rlite.runtime.errors import check_length
from rlite.runtime.factors import is_factor, levels_of
from rlite.runtime.values import Array, Call, Function, Logical, RList, Symbol, length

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
    points = np.arange(1.0, count + 1) if isinstance(scores, Missing) else scores
    if len(points) != count:
        raise RError("'scores' argument is of the wrong length")
    if len(set(points.tolist())) != count:
        raise RError("'scores' must all be different numbers")
    basis, _ = orthogonal_polynomials(points, count - 1)
    basis[abs(basis) < 1e-15 * abs(basis).max(axis=0)] = 0
    names = [".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, count))][: count - 1]
    if contrasts:
        return matrix(basis, None, names)
    return matrix(np.column_stack((np.ones(count), basis)), None, ["^0", *names])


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


def _polynomial(x: Array, degree: int, coefs: Value, raw: bool) -> tuple[Array, Value]:
    """The basis for one variable, and what it takes to repeat it on new values."""
    if degree < 1:
        raise RError("'degree' must be at least 1")
    check_length(degree * len(x))
    if raw:
        return (x ** np.arange(1.0, degree + 1)[:, None]).T, None
    if isinstance(coefs, RList):
        alpha, norm2 = as_doubles(coefs["alpha"]), as_doubles(coefs["norm2"])
        return Recurrence(alpha[:degree], norm2[: degree + 2]).basis(x), coefs
    if np.isnan(x).any():
        raise RError("missing values are not allowed in 'poly'")
    if not np.isfinite(x @ x):
        raise RError("NA/NaN/Inf in foreign function call (arg 1)")
    if degree >= len(set(x[: 20 * degree].tolist())) and degree >= len(distinct(x)):
        raise RError("'degree' must be less than number of unique points")
    basis, recurrence = orthogonal_polynomials(x, degree)
    return basis, named_list({"alpha": recurrence.alpha, "norm2": recurrence.norm2})


def _poly_object(basis: Any, degrees: Any, coefs: Value, is_joint: bool) -> Value:
    attrs = {"coefs": coefs, "degree": integers(degrees)}
    ordered = dict(reversed(attrs.items())) if is_joint else attrs
    return basis.with_attrs({**ordered, "class": class_attr(("poly", "matrix"))})


def _joint_polynomial(variables: list[Array], degree: int, coefs: Value, raw: bool) -> Value:
    if not variables:
        raise RError("must supply one or more vectors")
    if len({len(variable) for variable in variables}) > 1:
        raise RError("arguments must have the same length")
    known = coefs.data if isinstance(coefs, RList) else [None] * len(variables)
    fits = [_polynomial(x, degree, each, raw) for x, each in zip(variables, known, strict=True)]
    powers: list[tuple[int, ...]] = [()]
    for _ in variables:
        pairs = product(range(degree + 1), powers)
        powers = [(*earlier, power) for power, earlier in pairs if sum(earlier) + power <= degree]
    columns = np.ones((len(variables[0]), len(powers) - 1), order="F")
    for column, degrees in zip(columns.T, powers[1:], strict=True):
        for (basis, _), power in zip(fits, degrees, strict=True):
            if power:
                column *= basis[:, power - 1]
    names = [".".join(map(str, degrees)) for degrees in powers[1:]]
    learnt = None if raw else RList([each for _, each in fits])
    return _poly_object(matrix(columns, None, names), list(map(sum, powers[1:])), learnt, True)


@builtin("polym(..., degree = 1, coefs = NULL, raw = FALSE)")
def polym(dots: Dots, degree: int, coefs: Value, raw: bool) -> Value:
    """Products of orthogonal polynomials in several variables, up to a total degree."""
    return _joint_polynomial([as_doubles(x) for x in dots], degree, coefs, raw)


@builtin("poly(x, ..., degree = 1, coefs = NULL, raw = FALSE, simple = FALSE)")
def poly(x: Value, dots: Dots, degree: int, coefs: Value, raw: bool, simple: bool) -> Value:
    """Orthogonal polynomials of degree 1 to `degree` at `x`, or plain powers if `raw`."""
    if len(dots) == 1 and length(dots.values[0]) == 1:
        degree = int(as_integers(dots.values[0])[0])
    elif len(dots):
        return _joint_polynomial([as_doubles(each) for each in (x, *dots)], degree, coefs, raw)
    if not is_numeric(x) and not is_factor(x) and not isinstance(boxed(x), Logical):
        raise RError("non-numeric argument to binary operator")
    if (dim := dim_of(x)) is not None and len(dim) == 2:
        return _joint_polynomial(list(as_doubles(x).reshape(dim[::-1])), degree, coefs, raw)
    basis, learnt = _polynomial(as_doubles(x), degree, coefs, raw)
    degrees = range(1, degree + 1)
    result = matrix(basis, names_of(x) if raw else None, [str(each) for each in degrees])
    return result if simple else _poly_object(result, degrees, learnt, False)


@method("predict.poly(object, newdata, ...)")
def predict_poly(object: Value, newdata: Value | Missing) -> Value:
    """The same polynomials at new values."""
    if newdata is MISSING:
        return object
    degree, coefs = int(as_integers(attr(object, "degree")).max()), attr(object, "coefs")
    return poly(newdata, Dots([]), degree, coefs, coefs is None, True)


@method("makepredictcall.poly(var, call)")
def makepredictcall_poly(r: Evaluator, var: Value, call: Call) -> Call:
    """The call to `poly`, with the recurrence that it found."""
    if r.deparse(call.function).removeprefix("stats::") not in ("poly", "polym"):
        return call
    return with_arguments(call, {"coefs": attr(var, "coefs")})
