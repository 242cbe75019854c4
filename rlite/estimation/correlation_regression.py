"""Regression worked on the correlation matrix: ridge estimates and tolerances."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.bare_lapack import inverse_of
from rlite.estimation.errors import EstimationError

SINGULAR = 1e-12  # a tolerance this small is rounding error


class Moments(NamedTuple):
    """The predictors, and last the response. Without an intercept nothing is centred."""

    cases: int
    intercept: bool
    total_weight: float
    means: Floats
    lengths: Floats  # root sums of squares; 0 for a constant column
    correlation: Floats

    def damped(self, penalty: float) -> Floats:
        """(R + penalty I) / (1 + penalty), which is again a correlation matrix."""
        return (self.correlation + np.diag(penalty * (self.lengths > 0))) / (1 + penalty)

    def residual_df(self, width: int) -> int:
        return self.cases - width - self.intercept


def moments(x: Floats, y: Floats, weights: Floats | None, intercept: bool) -> Moments:
    data = np.column_stack((x, y))
    if not np.isfinite(data).all():
        raise EstimationError("the data have missing or infinite values")
    if weights is not None and not (weights >= 0).all():
        raise EstimationError("missing or negative weights not allowed")
    count = len(data) if weights is None else int(np.count_nonzero(weights))
    if count < 2:
        raise EstimationError("at least 2 complete cases are needed")
    total = float(count if weights is None else weights.sum())
    means = (np.add.reduce(data) if weights is None else weights @ data) / total * intercept
    data -= means
    if weights is not None:
        data *= np.sqrt(weights)[:, None]
    products = data.T @ data
    lengths = np.sqrt(products.diagonal())
    lengths[lengths <= 1e-13 * np.sqrt(total) * np.abs(means)] = 0
    scales = np.where(lengths > 0, lengths, np.inf)
    return Moments(count, intercept, total, means, lengths, products / scales / scales[:, None])


def inverse(correlation: Floats) -> Floats:
    """The inverse of the predictors' correlation matrix."""
    result = inverse_of(correlation)
    if not all(0 < inflation < 1 / SINGULAR for inflation in result.diagonal().tolist()):
        raise EstimationError("the predictors are collinear: drop one, or give 'lambda' above 0")
    return result


def tolerances(data: Moments, penalty: float = 0) -> Floats:
    """For each predictor, 1 - R² of its regression on the others."""
    return 1 / inverse(data.damped(penalty)[:-1, :-1]).diagonal()


class Ridge(NamedTuple):
    coefficients: Floats  # the intercept first, if there is one
    covariance: Floats
    tolerance: Floats
    r_squared: float
    adj_r_squared: float
    f_statistic: float
    sigma: float


def ridge(data: Moments, penalty: float) -> Ridge:
    """Least squares on the damped correlation matrix, with all the statistics that it implies."""
    if not data.lengths.all():
        which = "a predictor" if data.lengths[-1] else "the response"
        raise EstimationError(f"{which} is constant")
    matrix, width = data.damped(penalty), len(data.lengths) - 1
    inverted = inverse(matrix[:-1, :-1])
    beta = inverted @ matrix[:-1, -1]
    r_squared = np.minimum(beta @ matrix[:-1, -1], 1)
    df = data.residual_df(width)
    unexplained = (1 - r_squared) / df if df > 0 else np.float64(np.nan)
    variance = unexplained * data.lengths[-1] ** 2
    lengths, means = data.lengths[:-1], data.means[:-1]
    estimates = beta * data.lengths[-1] / lengths
    covariance = variance * inverted / lengths / lengths[:, None]
    if data.intercept:
        estimates = np.concatenate(([data.means[-1] - means @ estimates], estimates))
        transform = np.vstack((-means, np.eye(width)))
        covariance = transform @ covariance @ transform.T
        covariance[0, 0] += variance / data.total_weight
    return Ridge(
        coefficients=estimates,
        covariance=covariance,
        tolerance=1 / inverted.diagonal(),
        r_squared=float(r_squared),
        adj_r_squared=float(1 - unexplained * (df + width)),
        f_statistic=float(r_squared / width / unexplained) if width else np.nan,
        sigma=float(np.sqrt(variance)),
    )


def ridge_leverage(data: Moments, penalty: float, x: Floats) -> Floats:
    """The weight that a case at each row of `x` has in its own ridge prediction."""
    scaled = (x - data.means[:-1]) / data.lengths[:-1]
    inverted = inverse(data.damped(penalty)[:-1, :-1]) / (1 + penalty)
    return data.intercept / data.total_weight + ((scaled @ inverted) * scaled).sum(axis=1)


def squared_distances(x: Floats, columns: Indices) -> Floats:
    """The squared Mahalanobis distance of each row from the mean, in independent `columns`."""
    centred = x[:, columns] - x[:, columns].mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    basis, sizes, _ = np.linalg.svd(centred / np.where(lengths, lengths, 1), full_matrices=False)
    return (len(x) - 1) * (basis[:, sizes > 1e-7] ** 2).sum(axis=1)
