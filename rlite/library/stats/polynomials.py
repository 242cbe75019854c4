"""Polynomial bases for model formulas."""

from __future__ import annotations

from itertools import product
from typing import Any

import numpy as np

from rlite.estimation.arrays import distinct
from rlite.estimation.polynomials import Recurrence, orthogonal_polynomials
from rlite.library.api import (
    MISSING,
    Dots,
    Evaluator,
    Missing,
    RError,
    Value,
    builtin,
    method,
)
from rlite.library.stats.model_frames import with_arguments
from rlite.runtime.attributes import attr, dim_of, is_numeric, names_of
from rlite.runtime.build import boxed, class_attr, integers, matrix, named_list
from rlite.runtime.code import Call
from rlite.runtime.coerce import as_doubles, as_integers
from rlite.runtime.errors import check_length
from rlite.runtime.factors import is_factor
from rlite.runtime.values import Array, Logical, RList, length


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
    result = matrix(
        basis, names_of(x) if raw or coefs is None else None, [str(each) for each in degrees]
    )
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
