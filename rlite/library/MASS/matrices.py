"""Generalized inverses, null spaces, multivariate normal draws and fractions."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np

from rlite.estimation.householder import decompose
from rlite.estimation.linear_algebra import symmetric_eigen
from rlite.formula.matrices import as_columns, axis_names, like
from rlite.library.api import (
    MISSING,
    Count,
    Dispatch,
    Dots,
    Evaluator,
    Missing,
    RError,
    Subscripts,
    Value,
    builtin,
    method,
)
from rlite.library.stats.contrasts import contr_sum
from rlite.runtime.attributes import dim_of, inherits, is_numeric, names_of
from rlite.runtime.build import boxed, class_attr, doubles, matrix, shape_of, strings
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.errors import check_length
from rlite.runtime.frames import is_frame
from rlite.runtime.seed import random_stream
from rlite.runtime.values import Array, Character, Double, Vector, length

_MANY_COLUMNS = 30


def _finite_matrix(x: Value, name: str) -> Array:
    if not is_numeric(x) or len(dim_of(x) or ()) > 2:
        raise RError(f"'{name}' must be a numeric or complex matrix")
    if not np.isfinite(values := as_columns(x)).all():
        raise RError("infinite or missing values in 'x'")
    return values


def _left_inverse(cells: Array, tol: float) -> Array | None:
    """By the normal equations, if the columns are so far from dependent that they lose little."""
    values, vectors = np.linalg.eigh(cells.T @ cells)
    if not values[0] > max(1e-3, 4 * tol * tol) * values[-1]:
        return None
    return np.asarray((vectors / values) @ vectors.T @ cells.T)


@builtin("ginv(X, tol = sqrt(.Machine$double.eps))")
def ginv(x: Value, tol: float) -> Array:
    """The Moore-Penrose generalized inverse of a matrix."""
    cells = _finite_matrix(x, "X")
    if (
        len(cells) >= cells.shape[1] > _MANY_COLUMNS
        and (inverse := _left_inverse(cells, tol)) is not None
    ):
        return inverse
    u, singular, vt = np.linalg.svd(cells, full_matrices=False)
    rank = np.count_nonzero(singular > tol * singular[:1])
    return np.asarray((vt[:rank].T / singular[:rank]) @ u[:, :rank].T)


@builtin("Null(M)")
def null_space(m: Value) -> Array:
    """An orthonormal basis of the vectors that are orthogonal to the columns of a matrix."""
    qr = decompose(_finite_matrix(m, "M"))
    return qr.qy(np.eye(len(qr.qr)))[:, qr.rank :]


@builtin("mvrnorm(n = 1, mu, Sigma, tol = 1e-06, empirical = FALSE, EISPACK = FALSE)")
def mvrnorm(r: Evaluator, n: Count, mu: Value, sigma: Value, tol: float, empirical: bool) -> Value:
    """Draws from a multivariate normal law; if `empirical`, with exactly its moments."""
    means, covariance = as_doubles(mu), r.call("as.matrix", sigma) if is_frame(sigma) else sigma
    if as_columns(covariance).shape != (len(means), len(means)) or not len(means):
        raise RError("incompatible arguments")
    variances, axes = symmetric_eigen(_finite_matrix(covariance, "Sigma"))
    if variances[-1] < -tol * abs(variances[0]):
        raise RError("'Sigma' is not positive definite")
    draws = random_stream(r).normals(check_length(n * len(means))).reshape(len(means), n).T
    if empirical:
        if n <= len(means):
            raise RError("'n' must exceed the number of variables for an empirical sample")
        draws = draws - draws.mean(axis=0)
        draws = draws @ np.linalg.svd(draws, full_matrices=False)[2].T
        draws /= draws.std(axis=0, ddof=1)
    values = (axes * np.sqrt(np.maximum(variances, 0))) @ draws.T
    values += means[:, None]
    names = names_of(mu) if names_of(mu) is not None else axis_names(covariance, 0)
    return doubles(values.T, names) if n == 1 else matrix(values.T, None, names)


@builtin("contr.sdif(n, contrasts = TRUE, sparse = FALSE)")
def contr_sdif(n: Value, contrasts: bool) -> Value:
    """Contrasts whose coefficients are the differences between successive levels."""
    dummies = boxed(contr_sum(n, False))
    levels = dummies.dimnames[0]
    cuts = np.arange(1, len(levels))
    columns = cuts / len(levels) - (np.arange(len(levels))[:, None] < cuts)
    names = [f"{high}-{low}" for low, high in pairwise(levels)]
    return matrix(columns, levels, names) if contrasts else dummies


def _convergents(x: Array, cycles: int, max_denominator: float) -> tuple[Array, Array]:
    """Numerators and denominators, from the continued fractions of `x`."""
    latest, older = np.ones((2, len(x))), np.zeros((2, len(x)))
    latest[0], older[0] = np.floor(x), 1
    rest = x - latest[0]
    for _ in range(cycles):
        if not (goes_on := rest > 1 / max_denominator).any():
            break
        whole = np.floor(inverse := 1 / rest)
        latest, older = np.where(goes_on, whole * latest + older, latest), latest
        rest = np.where(goes_on, inverse - whole, 0)
    return latest[0], latest[1]


def _plain(x: Value) -> Any:
    return boxed(x).with_attrs({"class": None, "fracs": None}) if inherits(x, "fractions") else x


@builtin("rational(x, cycles = 10, max.denominator = 2000, ...)")
def rational(x: Value, cycles: Count, max_denominator: float) -> Value:
    """Numbers replaced by nearby simple fractions."""
    return like(_plain(x), np.divide(*_convergents(as_doubles(x), cycles, max_denominator)))


@builtin("fractions(x, cycles = 10, max.denominator = 2000, ...)", aliases=("as.fractions",))
def fractions(x: Value, cycles: Count = 10, max_denominator: float = 2000) -> Value:
    """Numbers that print as nearby simple fractions."""
    above, below = _convergents(as_doubles(x), cycles, max_denominator)
    tops, bottoms = (as_strings(Double(part)).tolist() for part in (above, below))
    texts = [
        (top or "NA") if bottom == "1" else f"{top}/{bottom}"
        for top, bottom in zip(tops, bottoms, strict=True)
    ]
    classes = ("fractions", *(("matrix", "array") if len(dim_of(x) or ()) == 2 else ("numeric",)))
    values = like(_plain(x), above / below)
    return values.with_attrs({"fracs": strings(texts), "class": class_attr(classes)})


@builtin("is.fractions(f)")
def is_fractions(f: Value) -> bool:
    """Whether a value prints as fractions."""
    return inherits(f, "fractions")


@method("as.character.fractions(x, ...)")
def fraction_texts(x: Vector) -> Character:
    """The fractions as text, in the same shape."""
    return Character(
        as_strings(
            boxed(fractions(x)).attr("fracs")
            if len(x) != length(x.attr("fracs"))
            else x.attr("fracs")
        ),
        shape_of(x),
    )


@method("print.fractions(x, ...)", visible=False)
def print_fractions(r: Evaluator, x: Vector) -> Value:
    """Show numbers as fractions."""
    r.out.show(r.call("format", fraction_texts(x), justify="right"), quote=False)
    return x


def _as_fractions(x: Value) -> Value:
    return fractions(x) if is_numeric(x) else x


@method("Ops.fractions(e1, e2)")
def fraction_operator(r: Evaluator, dispatch: Dispatch, e1: Value, e2: Value | Missing) -> Value:
    """Arithmetic on fractions gives fractions."""
    operands = (e1,) if e2 is MISSING else (e1, e2)
    return _as_fractions(r.call(dispatch.generic, *map(_plain, operands)))


@method("Math.fractions(x, ...)", aliases=("Summary.fractions", "t.fractions"))
def fraction_function(r: Evaluator, dispatch: Dispatch, x: Value, dots: Dots) -> Value:
    """A function of fractions, as fractions."""
    return _as_fractions(r.call(dispatch.generic, _plain(x), dots))


@method("`[.fractions`(x, ...)", aliases=("[<-.fractions",))
def fraction_parts(r: Evaluator, dispatch: Dispatch, x: Value, dots: Subscripts) -> Value:
    """Some of the fractions, or all of them with some replaced."""
    return _as_fractions(r.call(dispatch.generic, _plain(x), dots))


@builtin('write.matrix(x, file = "", sep = " ", blocksize)', visible=False, ignore=("blocksize",))
def write_matrix(r: Evaluator, x: Value, file: Value, sep: str) -> None:
    """Write a matrix or a data frame in aligned columns, under its column names."""
    cells = r.call("format", r.call("as.matrix", x))
    names = axis_names(cells, 1)
    rows = [*([] if names is None else [names]), *cells.shaped()]
    r.call("cat", "".join(sep.join(row) + "\n" for row in rows), file=file)
