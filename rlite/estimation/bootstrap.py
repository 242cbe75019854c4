"""Resampling plans and confidence limits, after Davison and Hinkley (1997)."""

from __future__ import annotations

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.distributions import pnorm, qnorm
from rlite.estimation.errors import EstimationError
from rlite.estimation.hypothesis.regression import regress
from rlite.estimation.random import counts
from rlite.estimation.random.sampling import sample_positions, weighted, with_replacement
from rlite.estimation.random.stream import RandomStream
from rlite.estimation.random.variates import batch_sizes, repeated


def _stratum_plan(
    stream: RandomStream, size: int, count: int, kind: str, weights: Floats | None
) -> Indices:
    if kind == "permutation":
        return np.array([sample_positions(stream, size) for _ in range(count)]).reshape(count, size)
    if kind == "balanced":
        return (sample_positions(stream, size * count) % size).reshape(count, size)
    if size == 1:
        return np.zeros((count, 1), dtype=np.int32)
    if weights is not None:
        return weighted(stream, weights, size * count, True).reshape(size, count).T
    cases = [
        with_replacement(stream, size, part * count).astype(np.int32)
        for part in batch_sizes(size, count)
    ]
    return np.concatenate(cases).reshape(size, count).T


def resampling_plan(
    stream: RandomStream, strata: Indices, count: int, kind: str, weights: Floats | None
) -> Indices:
    """A row of zero-based cases for each resample. `strata` holds codes from zero."""
    if not strata.any():
        return np.ascontiguousarray(
            _stratum_plan(stream, len(strata), count, kind, weights), np.int32
        )
    plan = np.empty((count, len(strata)), dtype=np.int32)
    for stratum in range(strata.max() + 1):
        cases = (strata == stratum).nonzero()[0]
        chances = None if weights is None else weights[cases]
        plan[:, cases] = cases[_stratum_plan(stream, len(cases), count, kind, chances)]
    return plan


def block_plan(
    stream: RandomStream,
    n: int,
    size: int,
    count: int,
    block: float,
    is_geometric: bool,
    wraps: bool,
) -> Indices:
    """Resamples of `size` values of a series, in blocks of a fixed or of a geometric length."""
    columns, reached = [], np.zeros(count, dtype=np.int64)
    while reached.min(initial=size) < size:
        lengths: Floats | float = block
        if is_geometric:
            lengths = 1 + repeated(stream, counts.geometric, count, (1 / block,))[0]
        columns.append(np.minimum(lengths, size - reached).astype(np.int64))
        reached += columns[-1]
    spans = np.array(columns, dtype=np.int64).T.ravel()
    starts = with_replacement(stream, n if wraps else n - int(block) + 1, len(spans))
    offsets = starts.reshape(len(columns), count).T.ravel() - (spans.cumsum() - spans)
    return ((offsets.repeat(spans) + np.arange(count * size)) % n).reshape(count, size)


def frequencies(plan: Indices) -> Indices:
    """How often each case is in each resample."""
    count, n = plan.shape
    cells = plan + n * np.arange(count)[:, None]
    return np.bincount(cells.ravel(), minlength=count * n).reshape(count, n)


def centred_within(values: Floats, strata: Indices) -> Floats:
    return values - (np.bincount(strata, values) / np.bincount(strata))[strata]


def regression_influence(plan: Indices, replicates: Floats, strata: Indices) -> Floats:
    """Empirical influence values, as the slopes of the replicates on the cases' shares."""
    kept, free = np.isfinite(replicates), np.ones(len(strata), dtype=bool)
    free[np.unique(strata, return_index=True)[1]] = False
    shares = (frequencies(plan[kept]) / np.bincount(strata)[strata])[:, free]
    values = np.full(len(strata), np.nan)
    if len(shares) > shares.shape[1]:
        solution, _ = regress(np.column_stack((np.ones(len(shares)), shares)), replicates[kept])
        if solution.rank > shares.shape[1]:
            values[~free], values[free] = 0, solution.coefficients[1:, 0]
    return centred_within(values, strata)


def normal_quantiles(replicates: Floats, chances: Floats) -> tuple[Floats, Floats]:
    """The ranks that quantiles fall at, and their values interpolated on the normal scale."""
    ordered = np.sort(replicates[np.isfinite(replicates)])
    count, ranks = len(ordered), (len(ordered) + 1) * chances
    below = [1, *ranks[(ranks >= 1) & (ranks < count)].tolist()]
    places = {count, *(min(int(rank) + up, count) for rank in below for up in (0, 1))}
    knots = np.array(sorted(places))  # only those that are needed, as normal scores are dear
    return ranks, np.interp(qnorm(chances), qnorm(knots / (count + 1)), ordered[knots - 1])


def adjusted_chances(
    replicates: Floats, original: float, influence: Floats, chances: Floats
) -> Floats:
    """Where the bias-corrected and accelerated interval reads the replicates."""
    bias = qnorm(float(np.mean(replicates[np.isfinite(replicates)] < original)))
    acceleration = (influence**3).sum() / (6 * (influence**2).sum() ** 1.5)
    if not np.isfinite(bias):
        raise EstimationError("estimated adjustment 'w' is infinite")
    if not np.isfinite(acceleration):
        raise EstimationError("estimated adjustment 'a' is NA")
    z = bias + qnorm(chances)
    return pnorm(bias + z / (1 - acceleration * z))
