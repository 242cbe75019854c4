"""Solving and factorising, through the LAPACK routines whose signs and layout R shows."""

from __future__ import annotations

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.errors import EstimationError

EPSILON = float(np.finfo(np.float64).eps)
_SMALL = 128  # below this order an inverse costs less than importing scipy.linalg


def _one_norm(a: Floats) -> float:
    return float(np.abs(a).sum(axis=0).max())


def _solve_by_lu(a: Floats, b: Floats, tolerance: float) -> Floats:
    from scipy.linalg import get_lapack_funcs

    gesv, gecon = get_lapack_funcs(("gesv", "gecon"), (a, b))
    lu, _, solution, info = gesv(a, b)
    if info > 0:
        raise EstimationError(
            f"Lapack routine dgesv: system is exactly singular: U[{info},{info}] = 0"
        )
    norm = _one_norm(a)
    if np.isfinite(norm) and (reciprocal := gecon(lu, norm)[0]) < tolerance:
        raise EstimationError(
            f"system is computationally singular: reciprocal condition number = {reciprocal:g}"
        )
    return np.asarray(solution)


def solve(a: Floats, b: Floats | None = None, tolerance: float = EPSILON) -> Floats:
    """The solution of `a @ x = b`, or the inverse; refused if `a` is nearly singular."""
    if len(a) <= _SMALL:
        try:
            inverse = np.linalg.inv(a)
        except np.linalg.LinAlgError:
            pass  # the routine below finds the zero pivot
        else:
            # The Frobenius norms are quick to find, and bound the condition number.
            if np.vdot(a, a).real * np.vdot(inverse, inverse).real * (len(a) * tolerance) ** 2 < 1:
                return inverse if b is None else np.linalg.solve(a, b)
    return _solve_by_lu(a, np.eye(len(a)) if b is None else b, tolerance)


def reciprocal_condition(a: Floats, norm: str) -> float:
    """LAPACK's estimate in the one norm ("1") or the infinity norm ("I")."""
    from scipy.linalg import get_lapack_funcs

    getrf, gecon = get_lapack_funcs(("getrf", "gecon"), (a,))
    lu, _, info = getrf(a)
    return 0.0 if info else float(gecon(lu, _one_norm(a if norm == "1" else a.T), norm=norm)[0])


def symmetric_eigen(a: Floats) -> tuple[Floats, Floats]:
    """Decreasing eigenvalues and their vectors, from the lower triangle."""
    from scipy.linalg import eigh

    values, vectors = eigh(a, lower=True, driver="evr", check_finite=False)
    return values[::-1].copy(), vectors[:, ::-1]


def general_eigen(a: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues by decreasing modulus and their vectors; real if they all are."""
    values, vectors = np.linalg.eig(a)
    if a.dtype.kind == "f" and np.all(np.abs(values.imag) <= 10 * EPSILON * np.abs(values.real)):
        values, vectors = values.real, vectors.real
    order = np.argsort(-np.abs(values), kind="stable")
    return values[order], vectors[:, order]


def cholesky(a: Floats) -> Floats:
    """The upper factor, from the upper triangle."""
    try:
        factor = np.linalg.cholesky(a.T).T
        if not np.isnan(factor).any():
            return factor
        order = int(np.isnan(factor.diagonal()).argmax()) + 1
    except np.linalg.LinAlgError:
        from scipy.linalg.lapack import dpotrf

        order = dpotrf(a)[1]
    raise EstimationError(f"the leading minor of order {order} is not positive")


def pivoted_cholesky(a: Floats, tolerance: float) -> tuple[Floats, Indices, int]:
    """The upper factor of a semi-definite matrix, its one-based pivots and its rank."""
    from scipy.linalg.lapack import dpstrf

    factor, pivots, rank, _ = dpstrf(a, tol=tolerance)
    factor = np.triu(factor)
    factor[rank:, rank:] = 0
    return factor, pivots, int(rank)


def solve_upper(a: Floats, b: Floats) -> Floats:
    """Back substitution with the upper triangle of `a`."""
    if len(a) <= _SMALL:
        return np.linalg.solve(np.triu(a), b)  # elimination finds nothing to do
    from scipy.linalg import solve_triangular

    return np.asarray(solve_triangular(a, b, check_finite=False))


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
