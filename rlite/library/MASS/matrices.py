"""Generalized inverses, null spaces, multivariate normal draws and other matrix tools."""

from __future__ import annotations

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np

from rlite.estimation.extremes import all_finite
from rlite.estimation.householder import decompose
from rlite.estimation.linear_algebra import symmetric_eigen
from rlite.formula.matrices import as_columns, axis_names
from rlite.library.api import Count, Evaluator, RError, Value, builtin
from rlite.library.stats.contrasts import contr_sum
from rlite.runtime.attributes import dim_of, is_numeric, names_of
from rlite.runtime.build import boxed, doubles, matrix
from rlite.runtime.coerce import as_doubles
from rlite.runtime.errors import check_length
from rlite.runtime.frames import is_frame
from rlite.runtime.seed import random_stream
from rlite.runtime.values import Array

_MANY_COLUMNS = 30


def _finite_matrix(x: Value, name: str) -> Array:
    if not is_numeric(x) or len(dim_of(x) or ()) > 2:
        raise RError(f"'{name}' must be a numeric or complex matrix")
    if not all_finite(values := as_columns(x)):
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


def _root(cells: bytes, tol: float) -> Array:
    """A matrix whose product with its transpose is the covariance matrix that has these cells."""
    values = np.frombuffer(cells)
    size = math.isqrt(len(values))
    variances, axes = symmetric_eigen(_finite_matrix(matrix(values.reshape(size, size).T), "Sigma"))
    if variances[-1] < -tol * abs(variances[0]):
        raise RError("'Sigma' is not positive definite")
    return np.asarray(axes * np.sqrt(np.maximum(variances, 0)))


_remembered_root = lru_cache(maxsize=8)(_root)  # a simulation draws from one law many times


@builtin("mvrnorm(n = 1, mu, Sigma, tol = 1e-06, empirical = FALSE, EISPACK = FALSE)")
def mvrnorm(r: Evaluator, n: Count, mu: Value, sigma: Value, tol: float, empirical: bool) -> Value:
    """Draws from a multivariate normal law; if `empirical`, with exactly its moments."""
    means, covariance = as_doubles(mu), r.call("as.matrix", sigma) if is_frame(sigma) else sigma
    if as_columns(covariance).shape != (len(means), len(means)) or not len(means):
        raise RError("incompatible arguments")
    cells = as_doubles(covariance)
    root = (_remembered_root if len(means) <= _MANY_COLUMNS else _root)(cells.tobytes(), tol)
    draws = random_stream(r).normals(check_length(n * len(means))).reshape(len(means), n).T
    if empirical:
        if n <= len(means):
            raise RError("'n' must exceed the number of variables for an empirical sample")
        draws = draws - draws.mean(axis=0)
        draws = draws @ np.linalg.svd(draws, full_matrices=False)[2].T
        draws /= draws.std(axis=0, ddof=1)
    values = root.dot(draws.T)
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


@builtin('write.matrix(x, file = "", sep = " ", blocksize)', visible=False, ignore=("blocksize",))
def write_matrix(r: Evaluator, x: Value, file: Value, sep: str) -> None:
    """Write a matrix or a data frame in aligned columns, under its column names."""
    cells = r.call("format", r.call("as.matrix", x))
    names = axis_names(cells, 1)
    rows = [*([] if names is None else [names]), *cells.shaped()]
    r.call("cat", "".join(sep.join(row) + "\n" for row in rows), file=file)
