"""Solving linear systems; determinants, norms and decompositions."""

from __future__ import annotations

import math
from typing import Any, Literal

import numpy as np

from rlite.estimation import blas, linear_algebra
from rlite.estimation.arrays import EPSILON
from rlite.library.api import (
    Choice,
    Console,
    Count,
    Dots,
    Evaluator,
    Missing,
    RError,
    Value,
    builtin,
    generic,
    method,
    warn,
)
from rlite.library.base.matrices import as_matrix
from rlite.runtime.attributes import dim_of, is_number_like
from rlite.runtime.build import doubles, from_array, integers, matrix, name_attrs, named_list
from rlite.runtime.coerce import as_doubles, as_vector
from rlite.runtime.values import Array, Complex, Double, RList, Vector

_SYMMETRY_TOLERANCE = 100 * EPSILON


def numeric_cells(x: Value, complaint: str = "'x' must be a numeric matrix") -> Array:
    """`as.matrix(x)` as a two-dimensional real or complex array."""
    if type(x) is Double and len(dim := x.dim or ()) == 2:
        return x.data.reshape(dim[1], dim[0]).T
    if type(x) is Double and not x.attrs:
        return x.data[:, None]
    array = as_matrix(x)
    if not isinstance(array, Complex) and not is_number_like(array):
        raise RError(complaint)
    data: Array = array.data if isinstance(array, Complex) else as_doubles(array)
    return data.reshape(array.dim or (), order="F")


def axis_names(x: Value, axis: int) -> Array | None:
    """The row or column names of `as.matrix(x)`."""
    if isinstance(x, Vector) and (not x.attrs or (len(x.attrs) == 1 and "dim" in x.attrs)):
        return None
    dimnames = as_matrix(x).dimnames
    return None if dimnames is None else dimnames[axis]


def _square(x: Value, name: str) -> Array:
    cells = numeric_cells(x, f"'{name}' must be a numeric matrix")
    if cells.shape[0] != cells.shape[1]:
        raise RError(f"'{name}' must be a square matrix")
    return cells


def _check_finite(cells: Array) -> None:
    if np.count_nonzero(np.isfinite(cells)) < cells.size:
        raise RError("infinite or missing values in 'x'")


generic(__name__, "solve(a, b, ...)", strict=True)


@method("solve.default(a, b, tol = .Machine$double.eps, LINPACK = FALSE, ...)")
def solve_default(a: Value, b: Value | Missing, tol: float | Missing) -> Value:
    """The solution `x` of `a %*% x = b`; without `b`, the inverse of `a`."""
    left = numeric_cells(a, "'a' must be a numeric matrix")
    rows, columns = left.shape
    if not rows:
        raise RError("'a' is 0-diml")
    if rows != columns:
        raise RError(f"'a' ({rows} x {columns}) must be square")
    tolerance = EPSILON if isinstance(tol, Missing) else tol
    if isinstance(b, Missing):
        inverse = linear_algebra.solve(left, None, tolerance)
        return matrix(inverse, axis_names(a, 1), axis_names(a, 0))
    right = numeric_cells(b, "'b' must be a numeric matrix")
    if len(right) != rows:
        raise RError(
            f"'b' ({len(right)} x {right.shape[1]}) must be compatible with 'a' ({rows} x {rows})"
        )
    solution = linear_algebra.solve(left, right, tolerance)
    if len(dim_of(b) or ()) == 2 or right.shape[1] != 1:
        return matrix(solution, axis_names(a, 1), axis_names(b, 1))
    return from_array(solution, name_attrs(axis_names(a, 1)))


generic(__name__, "determinant(x, logarithm = TRUE, ...)")


def _signed_log_determinant(x: Value) -> tuple[int, float]:
    cells = _square(x, "x")
    if cells.dtype.kind == "c":
        raise RError("'determinant' not currently defined for complex matrices")
    if np.count_nonzero(np.isnan(cells)):
        return 1, float(cells.sum())
    return linear_algebra.log_determinant(cells)


@method("determinant.matrix(x, logarithm = TRUE, ...)")
def determinant(x: Value, logarithm: bool) -> Value:
    """The sign of the determinant, and its modulus or the logarithm of that."""
    sign, log_modulus = _signed_log_determinant(x)
    modulus = doubles(log_modulus if logarithm else np.exp(log_modulus))
    return named_list(
        {"modulus": modulus.with_attrs({"logarithm": logarithm}), "sign": sign}, "det"
    )


@builtin("det(x, ...)")
def det(r: Evaluator, x: Value) -> float:
    """The determinant of a square matrix."""
    if len(dim_of(x) or ()) == 2 and not as_vector(x).classes:
        sign, log_modulus = _signed_log_determinant(x)
    else:
        parts = r.call("determinant", x)
        sign, log_modulus = as_doubles(parts["sign"])[0], as_doubles(parts["modulus"])[0]
    return float(sign * (math.exp(log_modulus) if log_modulus < 700 else np.exp(log_modulus)))


def _is_symmetric(cells: Array) -> bool:
    is_square = cells.shape[0] == cells.shape[1]
    return is_square and _are_close(cells, cells.conj().T, _SYMMETRY_TOLERANCE)


def _are_close(cells: Array, mirrored: Array, tolerance: float) -> bool:
    """By the mean relative difference of the cells that differ, as `all.equal` judges."""
    if not np.count_nonzero(cells != mirrored):
        return True
    differs = (cells != mirrored) & ~(np.isnan(cells) & np.isnan(mirrored))
    if not differs.any():
        return True
    gap, size = np.abs(cells - mirrored)[differs].mean(), np.abs(cells)[differs].mean()
    return bool((gap / size if size > tolerance else gap) <= tolerance)


generic(__name__, "isSymmetric(object, ...)")


@method(
    "isSymmetric.matrix(object, tol = 100 * .Machine$double.eps, tol1 = 8 * tol,"
    ' trans = "C", check.attributes = TRUE, ...)',
)
def is_symmetric(
    r: Evaluator, object: Vector, tol: float, tol1: float | Missing, trans: Literal["C", "T"],
    check_attributes: bool,
) -> bool:  # fmt: skip
    """Whether a matrix equals its transpose, up to round-off; its labels must match too."""
    labels = object.attr("dimnames")
    if check_attributes and labels is not None and not r.call("identical", *labels.data):
        return False
    if not isinstance(object, Complex) and not is_number_like(object):
        return bool(
            r.call("identical", r.call("unname", object), r.call("unname", r.call("t", object)))
        )
    if (cells := numeric_cells(object)).shape[0] != cells.shape[1]:
        return False
    mirrored = cells.conj().T if trans == "C" else cells.T
    if type(tol1) is float:  # for the outer rows alone
        outer = (0, 1, -2, -1) if len(cells) > 1 else ()
        if not all(_are_close(cells[row], mirrored[row], tol1) for row in outer):
            return False
    return _are_close(cells, mirrored, tol)


@builtin("eigen(x, symmetric, only.values = FALSE, EISPACK = FALSE)")
def eigen(x: Value, symmetric: bool | None, only_values: bool) -> Value:
    """The eigenvalues, largest first, and eigenvectors of unit length."""
    cells = numeric_cells(x, "infinite or missing values in 'x'")
    if cells.shape[0] != cells.shape[1]:
        raise RError("non-square matrix in 'eigen'")
    if not len(cells):
        raise RError("0 x 0 matrix")
    _check_finite(cells)
    if _is_symmetric(cells) if symmetric is None else symmetric:
        if only_values:
            values = blas.for_matrix(cells, np.linalg.eigvalsh)(cells)
            return named_list({"values": values[::-1].copy(), "vectors": None})
        values, vectors = linear_algebra.symmetric_eigen(cells)
    else:
        values, vectors = linear_algebra.general_eigen(cells)
    if only_values:
        return named_list({"values": values, "vectors": None})
    return named_list({"values": values, "vectors": vectors}, "eigen")


@method("print.eigen(x, ...)", visible=False)
def print_eigen(out: Console, x: RList, dots: Dots) -> Value:
    """Show the values and vectors."""
    out.line("eigen() decomposition")
    out.show(x.with_attrs({"class": None}), dots)
    return x


@builtin("svd(x, nu = min(n, p), nv = min(n, p), LINPACK = FALSE)")
def svd(x: Value, nu: Count | Missing, nv: Count | Missing) -> dict[str, Any]:
    """The singular value decomposition: `x` is `u %*% diag(d) %*% t(v)`."""
    cells = numeric_cells(x, "infinite or missing values in 'x'")
    _check_finite(cells)
    if not cells.size:
        raise RError("a dimension is zero")
    least = min(cells.shape)
    left, right = (least if isinstance(count, Missing) else count for count in (nu, nv))
    if not left and not right:
        return {"d": blas.for_matrix(cells, np.linalg.svd)(cells, compute_uv=False)}
    u, d, vt = linear_algebra.singular_parts(cells, max(left, right) > least)
    parts = {"d": d, "u": u[:, :left], "v": vt.conj().T[:, :right]}
    return {name: part for name, part in parts.items() if part.size}


@builtin("La.svd(x, nu = min(n, p), nv = min(n, p))")
def svd_transposed(x: Value, nu: Count | Missing, nv: Count | Missing) -> dict[str, Any]:
    """As `svd`, with the transpose `vt` in place of `v`."""
    parts = svd(x, nu, nv)
    if "v" in parts:
        parts["vt"] = parts.pop("v").conj().T
    return parts


generic(__name__, "chol(x, ...)", strict=True)


@method("chol.default(x, pivot = FALSE, LINPACK = FALSE, tol = -1, ...)")
def chol(x: Value, pivot: bool, tol: float) -> Value:
    """The upper triangular `R` for which `t(R) %*% R` is the positive definite `x`."""
    cells = _square(x, "a")
    if cells.dtype.kind == "c":
        raise RError("complex matrices not permitted at present")
    if not pivot:
        return from_array(linear_algebra.cholesky(cells), as_matrix(x).attrs)
    factor, pivots, rank = linear_algebra.pivoted_cholesky(cells, tol)
    if rank < len(cells):
        warn("the matrix is either rank-deficient or not positive definite")
    names = axis_names(x, 1)
    result = matrix(factor, axis_names(x, 0), None if names is None else names[pivots - 1])
    return result.with_attrs({"pivot": integers(pivots), "rank": rank})


def _triangle(x: Value, size: int, complaint: str) -> Array:
    cells = numeric_cells(x)[:size, :size]
    if cells.shape != (size, size) or not size:
        raise RError("invalid 'k' argument")
    if len(zeros := np.flatnonzero(cells.diagonal() == 0)):
        raise RError(complaint.format(zeros[0] + 1))
    return cells


@builtin("chol2inv(x, size = NCOL(x), LINPACK = FALSE)")
def chol2inv(x: Value, size: Count) -> Array:
    """The inverse of a matrix, from its Cholesky factor."""
    factor = _triangle(x, size, "element ({0}, {0}) is zero, so the inverse cannot be computed")
    return linear_algebra.cholesky_inverse(factor)


@builtin("backsolve(r, x, k = ncol(r), upper.tri = TRUE, transpose = FALSE)")
def backsolve(r: Value, x: Value, k: Count | Missing, upper_tri: bool, transpose: bool) -> Array:
    """Solve a system whose matrix is upper triangular."""
    size = numeric_cells(r).shape[1] if isinstance(k, Missing) else k
    factor = _triangle(r, size, "singular matrix in 'backsolve'. First zero in diagonal [{}]")
    if len(right := numeric_cells(x)[:size]) < size:
        raise RError("invalid 'k' argument")
    solver = linear_algebra.solve_upper if upper_tri != transpose else linear_algebra.solve_lower
    solution = solver(factor.T if transpose else factor, right)
    return solution if len(dim_of(x) or ()) == 2 else solution.ravel()


@builtin("forwardsolve(l, x, k = ncol(l), upper.tri = FALSE, transpose = FALSE)")
def forwardsolve(
    l_: Value, x: Value, k: Count | Missing, upper_tri: bool, transpose: bool
) -> Array:
    """Solve a system whose matrix is lower triangular."""
    return backsolve(l_, x, k, upper_tri, transpose)


@builtin('norm(x, type = c("O", "I", "F", "M", "2"))')
def norm(x: Value, type: str) -> float:
    """A matrix norm: "O"ne, "I"nfinity, "F"robenius, "M"aximum or spectral ("2")."""
    kind = type[:1].upper()
    if kind != "2" and len(dim_of(x) or ()) != 2:
        raise RError("'A' must be a numeric matrix")
    cells = numeric_cells(x, "'A' must be a numeric matrix")
    if np.isnan(cells).any() or not cells.size:
        return float(np.real(cells.sum()))
    if kind == "M":
        return float(np.abs(cells).max())
    orders: dict[str, Any] = {"O": 1, "1": 1, "I": np.inf, "F": "fro", "E": "fro", "2": 2}
    if kind not in orders:
        raise RError(f"argument type[1]='{type}' must be one of 'M','1','O','I', 'F', 'E' or '2'")
    return float(np.linalg.norm(cells, orders[kind]))


@builtin('rcond(x, norm = c("O", "I", "1"), triangular = FALSE, uplo = "U", ...)')
def rcond(r: Evaluator, x: Value, norm: Choice, triangular: bool, uplo: Literal["U", "L"]) -> float:
    """An estimate of the reciprocal of the condition number."""
    if not (cells := numeric_cells(x)).size:
        return math.inf
    if cells.shape[0] != cells.shape[1]:
        tall = cells if cells.shape[0] > cells.shape[1] else cells.T
        cells = numeric_cells(r.call("qr.R", r.call("qr", tall)))
    cells = (np.triu if uplo == "U" else np.tril)(cells) if triangular else cells
    return linear_algebra.reciprocal_condition(cells, "I" if norm == "I" else "1")
