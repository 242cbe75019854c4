"""The four classical tests of a multivariate linear hypothesis."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.arrays import Floats


def characteristic_roots(hypothesis: Floats, error: Floats) -> Floats:
    """The eigenvalues of `solve(error, hypothesis)`, largest first."""
    whitening = np.linalg.inv(np.linalg.cholesky(error))
    return np.linalg.eigvalsh(whitening @ hypothesis @ whitening.T)[::-1]


def multivariate_test(name: str, roots: Floats, df: float, error_df: float) -> tuple[float, ...]:
    """The statistic, its approximate F ratio, and that ratio's two degrees of freedom."""
    p = len(roots)
    if not df:
        return (math.nan,) * 4
    least, most = min(p, df), max(p, df)
    if name == "Pillai":
        value = (roots / (1 + roots)).sum()
        odds = value / (least - value)
        numerator = p * df
        denominator = least * (error_df - p + least)
    elif name == "Wilks":  # by Rao's approximation
        value = 1 / (1 + roots).prod()
        power = math.sqrt(((p * df) ** 2 - 4) / (p**2 + df**2 - 5)) if least > 1 else 1
        odds, numerator = value ** (-1 / power) - 1, p * df
        denominator = (error_df - (p - df + 1) / 2) * power - (p * df - 2) / 2
    elif name == "Hotelling-Lawley":
        value = roots.sum()
        odds, numerator, denominator = value / least, p * df, least * (error_df - p - 1) + 2
    else:  # Roy's largest root, whose F is an upper bound
        value = odds = roots.max()
        numerator, denominator = most, error_df - most + df
    return value, odds * denominator / numerator, numerator, denominator


def sphericity_epsilons(error: Floats, df: float) -> tuple[float, float]:
    """Greenhouse and Geisser's and Huynh and Feldt's, for orthonormal contrasts."""
    p = len(error)
    lower = error.trace() ** 2 / (p * (error**2).sum())
    return lower, ((df + 1) * p * lower - 2) / (p * (df - p * lower))
