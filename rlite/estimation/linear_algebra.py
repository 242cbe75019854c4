"""Solving and factorising, through the LAPACK routines whose signs and layout R shows."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.estimation import blas
from rlite.estimation.arrays import EPSILON as EPSILON
from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.errors import EstimationError
from rlite.estimation.scipy_parts import lapack

_FEW_CELLS = 10_000
_SMALL = 90  # up to this order, waking the threads of a triangular solver costs more than it saves


def _routine(name: str, *arrays: Floats) -> Any:
    """The real or the complex form of a LAPACK routine, as the arrays need."""
    kind = "d"
    for array in arrays:
        if array.dtype.kind == "c":
            kind = "z"
    routine, first = lapack(kind + name), arrays[0]
    return routine if first.size < _FEW_CELLS else blas.for_matrix(first, routine, "scipy")


def _one_norm(a: Floats) -> float:
    return float(_routine("lange", a)("1", a))


def _large_inverse(a: Floats) -> tuple[Floats, Floats, int]:
    """The factors, the inverse and LAPACK's code, in a quarter less work than solving takes."""
    lu, pivots, info = _routine("getrf", a)(a)
    return lu, lu if info else _routine("getri", a)(lu, pivots, lwork=64 * len(a))[0], info


def solve(a: Floats, b: Floats | None = None, tolerance: float = EPSILON) -> Floats:
    """The solution of `a @ x = b`, or the inverse; refused if `a` is nearly singular."""
    if b is None and a.size < _FEW_CELLS:
        b = np.zeros(a.shape)
        b.ravel()[:: len(a) + 1] = 1
    if b is None:
        lu, solution, info = _large_inverse(a)
    elif b.size:
        lu, _, solution, info = _routine("gesv", a, b)(a, b)
    else:
        raise EstimationError("no right-hand side in 'b'")
    if info > 0:
        raise EstimationError(
            f"Lapack routine dgesv: system is exactly singular: U[{info},{info}] = 0"
        )
    norm = _one_norm(a)
    if math.isfinite(norm) and (reciprocal := _routine("gecon", lu)(lu, norm)[0]) < tolerance:
        raise EstimationError(
            f"system is computationally singular: reciprocal condition number = {reciprocal:g}"
        )
    return solution


def log_determinant(a: Floats) -> tuple[int, float]:
    """The sign of the determinant of a real matrix, and the logarithm of its modulus."""
    if not len(a):
        return 1, 0.0
    lu, pivots, info = _routine("getrf", a)(a)
    if info:
        return 1, -math.inf
    sign, modulus = 1, 0.0
    for place, (pivot, entry) in enumerate(
        zip(pivots.tolist(), lu.diagonal().tolist(), strict=True)
    ):
        sign = -sign if (pivot != place) != (entry < 0) else sign
        modulus += math.log(abs(entry)) if entry == entry else entry
    return sign, modulus


def reciprocal_condition(a: Floats, norm: str) -> float:
    """LAPACK's estimate in the one norm ("1") or the infinity norm ("I")."""
    getrf, gecon = _routine("getrf", a), _routine("gecon", a)
    lu, _, info = getrf(a)
    return 0.0 if info else float(gecon(lu, _one_norm(a if norm == "1" else a.T), norm=norm)[0])


def symmetric_eigen(a: Floats) -> tuple[Floats, Floats]:
    """Decreasing eigenvalues and their vectors, from the lower triangle."""
    if a.dtype.kind == "c":
        from scipy.linalg import eigh

        values, vectors = eigh(a, lower=True, driver="evr", check_finite=False)
    else:
        room, integer_room, _ = lapack("dsyevr_lwork")(len(a), lower=1)
        values, vectors, *_, info = _routine("syevr", a)(
            a, lower=1, lwork=int(room), liwork=integer_room
        )
        if info:
            raise EstimationError(f"error code {info} from Lapack routine 'dsyevr'")
    return values[::-1].copy(), vectors[:, ::-1]


def general_eigen(a: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues by decreasing modulus and their vectors; real if they all are."""
    values, vectors = blas.for_matrix(a, np.linalg.eig)(a)
    if a.dtype.kind == "f" and np.all(np.abs(values.imag) <= 10 * EPSILON * np.abs(values.real)):
        values, vectors = values.real, vectors.real
    order = np.argsort(-np.abs(values), kind="stable")
    return values[order], vectors[:, order]


def cholesky(a: Floats) -> Floats:
    """The upper factor, from the upper triangle."""
    factor, order = _routine("potrf", a)(a)
    if not order and len(a) and math.isnan(factor.item(-1)):  # any NaN spreads to the last entry
        order = int(np.isnan(factor.diagonal()).argmax()) + 1
    if order:
        raise EstimationError(f"the leading minor of order {order} is not positive")
    return factor


def cholesky_inverse(factor: Floats) -> Floats:
    """The inverse of a matrix, from the upper triangle of its factor."""
    upper = _routine("potri", factor)(factor)[0]
    return np.where(np.tri(len(upper), dtype=bool), upper.T, upper).T


def singular_parts(a: Floats, is_full: bool) -> tuple[Floats, Floats, Floats]:
    """`u`, `d` and `vt`. For a large matrix scipy's routine spares numpy's copies."""
    if a.size < _FEW_CELLS or a.dtype.kind == "c":
        return tuple(blas.for_matrix(a, np.linalg.svd)(a, full_matrices=is_full))
    room = lapack("dgesdd_lwork")(*a.shape, full_matrices=is_full)[0]
    u, d, vt, info = _routine("gesdd", a)(a, full_matrices=is_full, lwork=int(room))
    if info:
        raise EstimationError(f"error code {info} from Lapack routine 'dgesdd'")
    return u, d, vt


def pivoted_cholesky(a: Floats, tolerance: float) -> tuple[Floats, Indices, int]:
    """The upper factor of a semi-definite matrix, its one-based pivots and its rank."""
    factor, pivots, rank, _ = _routine("pstrf", a)(a, tol=tolerance)
    factor = np.triu(factor)
    factor[rank:, rank:] = 0
    return factor, pivots, int(rank)


def solve_upper(a: Floats, b: Floats) -> Floats:
    """Back substitution with the upper triangle of `a`."""
    if not b.size:
        return b.astype(np.float64)
    if len(a) <= _SMALL and b.size > len(b):  # elimination finds nothing to do
        *_, solution, info = _routine("gesv", a, b)(np.triu(a), b)
    else:
        solution, info = _routine("trtrs", a, b)(a, b)
    if info:
        raise np.linalg.LinAlgError("Singular matrix")
    return solution


def solve_lower(a: Floats, b: Floats) -> Floats:
    """Forward substitution with the lower triangle of `a`."""
    return solve_upper(a[::-1, ::-1], b[::-1])[::-1]


def condition_estimate(triangle: Floats) -> float:
    """The one-norm condition number of an upper triangle, as Cline and others (1979) estimate it.

    The signs of the right side are chosen so that the solution of the transposed system grows.
    """
    if not triangle.diagonal().all():
        return np.inf
    grown, unit = np.zeros(len(triangle)), 1.0
    for k, row in enumerate(triangle):
        unit = -np.sign(grown[k]) if grown[k] else unit
        candidates = []
        for side in (unit, -unit):
            value = (side - grown[k]) / row[k]
            rest = grown[k + 1 :] + value * row[k + 1 :]
            candidates.append((abs(side - grown[k]) + np.abs(rest).sum(), value, rest))
        _, grown[k], grown[k + 1 :] = max(candidates, key=lambda candidate: candidate[0])
    solution = solve_upper(triangle, grown)
    return _one_norm(triangle) * float(np.abs(solution).sum() / np.abs(grown).sum())
