"""The QR decomposition and what follows from it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

import numpy as np

from rlite.estimation import linear_algebra
from rlite.estimation.blocks import Dense
from rlite.estimation.householder import Householder, decompose
from rlite.estimation.many_responses import fit_responses
from rlite.formula.matrices import axis_labels, axis_names
from rlite.formula.qr import qr_list, qr_of
from rlite.library.api import (
    Choice,
    Count,
    Doubles,
    Evaluator,
    Missing,
    RError,
    Value,
    builtin,
    generic,
    method,
    not_supported,
)
from rlite.library.base.linear_algebra import norm, numeric_cells, rcond
from rlite.library.base.matrices import as_matrix
from rlite.runtime.attributes import dim_of, inherits
from rlite.runtime.build import boxed, from_array, matrix, name_attrs
from rlite.runtime.subset import take
from rlite.runtime.values import NA_REAL, Array, Double, RList

generic(__name__, "qr(x, ...)", strict=True)


def _real_cells(x: Value) -> Array:
    cells = numeric_cells(x)
    if cells.dtype.kind == "c":
        raise not_supported("the QR decomposition of a complex matrix")
    if np.count_nonzero(np.isfinite(cells)) < cells.size:
        raise RError("NA/NaN/Inf in foreign function call (arg 1)")
    return cells


def _with_largest_first(cells: Array) -> Householder:
    from scipy.linalg import qr

    (compact, scales), _, pivot = qr(cells, mode="raw", pivoting=True)
    return Householder(compact, scales, pivot, min(cells.shape))


def _decomposition(x: Value) -> Householder:
    """In LINPACK's form, which scales each reflection by the factor that LAPACK keeps apart."""
    qr = qr_of(x)
    if not boxed(x).attr("useLAPACK"):
        return qr
    scales = np.pad(qr.qraux, (0, len(qr.pivot) - len(qr.qraux)))
    return Householder(np.triu(qr.qr) + np.tril(qr.qr, -1) * scales, scales, qr.pivot, qr.rank)


@method("qr.default(x, tol = 1e-07, LAPACK = FALSE, ...)")
def qr_default(x: Value, tol: float, lapack: bool) -> RList:
    """The QR decomposition, with the rank; columns that depend on earlier ones move to the end."""
    x = as_matrix(x)
    cells = _real_cells(x)
    qr = _with_largest_first(cells) if lapack else decompose(cells, tol)
    names = axis_names(x, 1)
    result = qr_list(qr, (axis_labels(x, 0), None if names is None else names[qr.pivot]))
    return result.with_attrs({"useLAPACK": True}) if lapack else result


@builtin("is.qr(x)")
def is_qr(x: Value) -> bool:
    """Whether `x` is a QR decomposition."""
    return isinstance(x, RList) and inherits(x, "qr")


def _right_side(qr: Householder, y: Value) -> Array:
    cells = _real_cells(y)
    if len(cells) != len(qr.qr):
        raise RError("'qr' and 'y' must have the same number of rows")
    return cells


def _original_names(qr: RList, pivot: Array) -> Array | None:
    names = axis_names(qr["qr"], 1)
    return None if names is None else names[np.argsort(pivot)]


def _coefficients(qr: RList, parts: Householder, y: Value, aliased: float) -> Value:
    solution = parts.coefficients(_right_side(parts, y), aliased)
    names = _original_names(qr, parts.pivot)
    if dim_of(y) is None and not inherits(y, "data.frame"):
        return from_array(solution, name_attrs(names))
    return matrix(solution, names, axis_names(as_matrix(y), 1))


@builtin("qr.coef(qr, y)")
def qr_coef(qr: RList, y: Value) -> Value:
    """The least-squares coefficients; NA for a column that depends on others."""
    return _coefficients(qr, _decomposition(qr), y, NA_REAL)


def _declare_transform(name: str, doc: str, apply: Callable[[Householder, Array], Array]) -> None:
    def body(qr: Value, y: Value) -> Value:
        parts = _decomposition(qr)
        return from_array(apply(parts, _right_side(parts, y)), boxed(y).attrs)

    body.__doc__ = doc
    builtin(f"qr.{name}(qr, y)")(body)


_declare_transform("qy", "`Q %*% y`.", Householder.qy)
_declare_transform("qty", "`t(Q) %*% y`.", Householder.qty)
_declare_transform("resid", "The least-squares residuals of `y`.", Householder.residuals)


@builtin("qr.fitted(qr, y, k = qr$rank)")
def qr_fitted(qr: Value, y: Value, k: Count) -> Value:
    """The least-squares fit to `y`, on the first `k` columns."""
    if k > (parts := _decomposition(qr)).rank:
        raise RError("'k' is too large")
    return from_array(parts._replace(rank=k).fitted(_right_side(parts, y)), boxed(y).attrs)


@builtin("qr.Q(qr, complete = FALSE, Dvec)")
def qr_q(qr: Value, complete: bool, dvec: Doubles | None) -> Array:
    """The orthogonal factor."""
    parts = _decomposition(qr)
    rows = len(parts.qr)
    basis = parts.qy(np.eye(rows, rows if complete else min(parts.qr.shape)))
    return basis if dvec is None else basis * np.resize(dvec, basis.shape[1])


@builtin("qr.R(qr, complete = FALSE, ...)")
def qr_r(qr: RList, complete: bool) -> Value:
    """The upper triangular factor."""
    compact = qr_of(qr).qr
    count = len(compact) if complete else min(compact.shape)
    rows = axis_labels(qr["qr"], 0)
    kept = None if rows is None else take(rows, np.arange(count))
    return matrix(np.triu(compact[:count]), kept, axis_names(qr["qr"], 1))


@builtin("qr.X(qr, complete = FALSE, ncol)")
def qr_x(qr: RList, complete: bool, ncol: Count | None) -> Value:
    """The matrix that was decomposed; any columns beyond its own complete an orthogonal basis."""
    parts = _decomposition(qr)
    rows, own = parts.qr.shape
    count = ncol if ncol is not None else rows if complete else min(rows, own)
    upper, names = np.eye(rows, max(count, own)), _original_names(qr, parts.pivot)
    upper[:, :own] = np.triu(parts.qr)[:, np.argsort(parts.pivot)]
    labels = None if names is None or count > own else names[:count]
    return matrix(parts.qy(upper[:, :count]), axis_labels(qr["qr"], 0), labels)


def _regression(a: Value, b: Double, tol: float) -> Value:
    """As a linear model is fitted, which is quicker and keeps more digits."""
    solution = fit_responses(Dense(_real_cells(a)), _real_cells(b), None, tol)[0]
    if solution.rank < len(solution.pivot):
        raise RError("singular matrix 'a' in solve")
    return Double(solution.coefficients.ravel(), name_attrs(axis_names(a, 1)))


@builtin("qr.solve(a, b, tol = 1e-07)", aliases=("solve.qr",))
def qr_solve(a: Value, b: Value | Missing, tol: float) -> Value:
    """Solve a system, by least squares if it has more equations than unknowns."""
    is_tall = isinstance(a, Double) and len(dim := a.dim or ()) == 2 and dim[0] > dim[1] > 0
    if is_tall and isinstance(b, Double) and b.dim is None and len(b) == dim[0]:
        return _regression(a, b, tol)
    qr = a if isinstance(a, RList) and is_qr(a) else qr_default(a, tol, False)
    parts = _decomposition(qr)
    rows, columns = parts.qr.shape
    if parts.rank != min(rows, columns):
        raise RError("singular matrix 'a' in solve")
    if isinstance(b, Missing):
        if rows != columns:
            raise RError("only square matrices can be inverted")
        b = matrix(np.eye(rows), None, axis_labels(qr["qr"], 0))
    return _coefficients(qr, parts, b, 0.0)


generic(__name__, "kappa(z, ...)")


@method(
    'kappa.default(z, exact = FALSE, norm = NULL, method = c("qr", "direct"), inv_z,'
    " triangular = FALSE, ...)"
)
def kappa(
    r: Evaluator, z: Value, exact: bool, norm_: Literal["2", "1", "O", "I"] | None, method: Choice
) -> float:
    """The condition number of a matrix: by default a quick estimate of it."""
    if not (cells := _real_cells(z)).size:
        return 0.0
    if exact and norm_ in (None, "2"):
        values = np.linalg.svd(cells, compute_uv=False)
        return float(values[0] / values[values > 0][-1])
    if exact:
        return norm(z, norm_ or "O") * norm(r.call("solve", z), norm_ or "O")
    if method == "direct":
        return 1 / rcond(r, z, norm_ or "O", False, "U")
    return kappa_qr(qr_list(decompose(cells.T if len(cells) < cells.shape[1] else cells)), False)


@method("kappa.qr(z, exact = FALSE, ...)")
def kappa_qr(z: RList, exact: bool) -> float:
    """The condition number of a decomposed matrix."""
    compact = qr_of(z).qr
    triangle = np.triu(compact[: min(compact.shape), : min(compact.shape)])
    return float(np.linalg.cond(triangle)) if exact else linear_algebra.condition_estimate(triangle)


@method("kappa.lm(z, exact = FALSE, ...)")
def kappa_lm(z: RList, exact: bool) -> float:
    """The condition number of a linear model's design matrix."""
    return kappa_qr(z["qr"], exact)
