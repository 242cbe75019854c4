"""Tests of a linear model's assumptions and coefficients. `x` is an (n, k) design matrix."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.arrays import RANK_TOLERANCE, Floats
from rlite.estimation.blocks import Dense, triangular_factor
from rlite.estimation.distributions import pnorm
from rlite.estimation.errors import EstimationError
from rlite.estimation.householder import independent_columns
from rlite.estimation.hypothesis.outcome import Outcome, chi_squared_outcome, f_outcome
from rlite.estimation.least_squares import Solution, least_squares, solve

_NODES = np.arange(0, 80, 0.0625).reshape(-1, 64)  # along the line of integration, unstretched
_SHARES_OF_POLE = 1 / (1 + np.exp(np.linspace(-8, 12, 60)))


def regress(x: Floats, y: Floats, weights: Floats | None = None) -> tuple[Solution, Floats]:
    """The solution and the residuals, for one response."""
    solution, residuals = least_squares(Dense(x), y[:, None], weights)
    return solution, residuals[:, 0]


def error_sum(x: Floats, y: Floats) -> tuple[float, int]:
    """The residual sum of squares and its degrees of freedom."""
    factor, width = triangular_factor(Dense(x), y[:, None]), x.shape[1]
    if (
        len(y) > width
        and math.isfinite(factor.sum())
        and independent_columns(factor[:width, :width], RANK_TOLERANCE)[1] == width
    ):
        return factor.item(width, width) ** 2, len(y) - width
    solution, residuals = regress(x, y)
    return float(residuals @ residuals), len(y) - solution.rank


def orthonormal_basis(x: Floats) -> Floats:
    solution = solve(Dense(x), np.zeros((len(x), 1)), None, RANK_TOLERANCE)
    basis = x[:, solution.pivot[: solution.rank]] @ solution.inverse
    return basis @ np.linalg.inv(np.linalg.cholesky(basis.T @ basis)).T  # which mends round-off


def nested_f(small: tuple[float, int], large: tuple[float, int]) -> Outcome:
    """The F test between two results of `error_sum`."""
    df = small[1] - large[1]
    return f_outcome(np.divide((small[0] - large[0]) * large[1], df * large[0]), df, large[1])


def wald(values: Floats, covariance: Floats) -> float:
    """The chi-squared statistic for estimates that are zero under the null."""
    if not len(values):
        return 0.0
    scales = np.sqrt(covariance.diagonal())
    correlations = covariance / np.outer(scales, scales)
    if not np.isfinite(correlations).all() or np.linalg.cond(correlations) > 1e15:
        raise EstimationError("system is computationally singular: are the hypotheses redundant?")
    return float(values / scales @ np.linalg.solve(correlations, values / scales))


def breusch_pagan(
    residuals: Floats, z: Floats, is_studentized: bool, weights: Floats | None = None
) -> Outcome:
    """Whether the variance depends on the columns of `z`; studentized, it is Koenker's form."""
    counts = np.ones(len(z)) if weights is None else weights
    variance = counts @ residuals**2 / len(z)
    excess = residuals**2 - variance
    solution, left = regress(z, excess, weights)
    scale = (excess**2).mean() if is_studentized else 2 * variance**2
    return chi_squared_outcome(counts @ (excess - left) ** 2 / scale, solution.rank - 1.0)


def durbin_watson(residuals: Floats, lag: int = 1) -> Floats:
    """The statistic, for each column if there are several."""
    return ((residuals[lag:] - residuals[:-lag]) ** 2).sum(axis=0) / (residuals**2).sum(axis=0)


def _negative_chance(weights: Floats) -> float:
    """The chance that a weighted sum of squared normals is below zero.

    Its moment generating function is inverted along a line through the saddle point, which keeps
    the digits of a small chance.
    """
    if weights.min() >= 0 or weights.max() <= 0:
        return float(weights.min() < 0)

    pole = 0.5 / weights.min()
    candidates = pole * _SHARES_OF_POLE
    logs = -0.5 * np.log(1 - 2 * candidates[:, None] * weights).sum(axis=1) - np.log(-candidates)
    centre = candidates[logs.argmin()]
    width = min(-centre, centre - pole) / 2
    # Relative to its value at the centre, the integrand is a product of powers of 1 + i t slope.
    slopes = np.append(-2 * weights / (1 - 2 * centre * weights), 1 / centre) * width
    powers, total = np.append(np.full(len(weights), -0.5), -1), -0.5
    for nodes in _NODES:
        parts = np.sinh(nodes)[:, None] * slopes
        sizes = np.exp(np.log1p(parts * parts) @ powers / 2) * np.cosh(nodes)
        total += sizes @ np.cos(np.arctan(parts) @ powers)
        if sizes[-1] < 1e-17 * total:
            break
    return min(float(total * math.exp(logs.min()) * width * _NODES[0, 1] / math.pi), 1.0)


def durbin_watson_tails(statistic: float, x: Floats, is_exact: bool) -> tuple[float, float]:
    """The chances of a smaller and of a larger statistic, under independent normal errors."""
    basis = orthonormal_basis(x)
    n, k = basis.shape
    if is_exact:
        changes = np.diff(np.linalg.qr(basis, mode="complete")[0][:, k:], axis=0)
        weights = np.linalg.eigvalsh(changes.T @ changes) - statistic
        is_low = weights.sum() > 0
        tail = _negative_chance(weights if is_low else -weights)
        return (tail, 1 - tail) if is_low else (1 - tail, tail)
    changes = np.diff(basis, axis=0)
    inner, twice = changes.T @ changes, np.diff(changes, axis=0, prepend=0, append=0)
    first = 2 * (n - 1) - np.trace(inner)
    second = 2 * (3 * n - 4) - 2 * (twice**2).sum() + (inner**2).sum()
    sd = np.sqrt(2 * (second - first * first / (n - k)) / ((n - k) * (n - k + 2)))
    return pnorm(statistic, first / (n - k), sd), pnorm(statistic, first / (n - k), sd, lower=False)


def recursive_residuals(x: Floats, y: Floats) -> Floats:
    """The standardised errors in predicting each case from those before it.

    They are NaN if the first cases do not determine the coefficients.
    """
    basis, k = orthonormal_basis(x), x.shape[1]
    if basis.shape[1] < k or np.linalg.matrix_rank(basis[:k]) < k:
        return np.full(len(y) - k, np.nan)
    products = (basis[:, :, None] * basis[:, None]).cumsum(axis=0)[k - 1 : -1]
    moments = (basis * y[:, None]).cumsum(axis=0)[k - 1 : -1]
    pulls = np.linalg.solve(products, basis[k:, :, None])[:, :, 0]
    return (y[k:] - (pulls * moments).sum(axis=1)) / np.sqrt(1 + (pulls * basis[k:]).sum(axis=1))


def variance_inflation(covariance: Floats, chosen: Floats, others: Floats) -> float:
    """The generalized factor of Fox and Monette (1992), for two masks of coefficients."""
    first, second, both = (
        np.linalg.slogdet(covariance[np.ix_(mask, mask)])[1]
        for mask in (chosen, others, chosen | others)
    )
    return math.exp(first + second - both)
