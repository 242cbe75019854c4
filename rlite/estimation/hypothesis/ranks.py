"""Rank tests of several samples, of blocks, and of scale."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.descriptive import median
from rlite.estimation.distributions import qnorm
from rlite.estimation.errors import EstimationError
from rlite.estimation.hypothesis.outcome import Outcome, chi_squared_outcome, f_outcome

_MOST_CELL_UPDATES = 3e9


def midranks(x: Floats) -> tuple[Floats, Floats]:
    """Ranks from one, with their mean for ties, and the sizes of the groups of equal values."""
    order = x.argsort()
    ordered, ranks = x.take(order), np.empty(len(x))
    differs = ordered[1:] != ordered[:-1]
    if np.count_nonzero(differs) >= len(x) - 1:
        ranks[order] = np.arange(1, len(x) + 1)
        return ranks, np.ones(len(x))
    edges = np.concatenate(([0], differs.nonzero()[0] + 1, [len(x)]))
    sizes = edges[1:] - edges[:-1]
    ranks[order] = (edges[1:] - (sizes - 1) / 2).repeat(sizes)
    return ranks, sizes.astype(np.float64)


def tie_sum(sizes: Floats) -> float:
    return float(sizes.dot(sizes * sizes - 1.0))


def _score_test(scores: Floats, samples: Sequence[Floats]) -> Outcome:
    """Whether the samples' mean scores differ, against the scores' own variance."""
    sizes = np.array([len(sample) for sample in samples])
    centred = scores - scores.mean()
    sums = np.add.reduceat(centred, sizes.cumsum() - sizes)
    between = (sums * sums / sizes).sum()
    return chi_squared_outcome(between / (centred @ centred) * (len(scores) - 1), len(sizes) - 1)


def kruskal_wallis(samples: Sequence[Floats]) -> Outcome:
    return _score_test(midranks(np.concatenate(samples))[0], samples)


def fligner_killeen(samples: Sequence[Floats]) -> Outcome:
    ranks, _ = midranks(np.abs(np.concatenate([sample - median(sample) for sample in samples])))
    return _score_test(qnorm((1 + ranks / (len(ranks) + 1)) / 2), samples)


def _centred_block_ranks(y: Floats) -> Floats:
    """The ranks within each row, less their mean."""
    return sum(  # type: ignore[return-value]
        (y > column[:, None]) / 2 - (y < column[:, None]) / 2 for column in y.T
    )


def friedman(y: Floats) -> Outcome:
    """For a matrix of blocks by treatments."""
    ranks, df = _centred_block_ranks(y), y.shape[1] - 1.0
    return chi_squared_outcome(df * (ranks.sum(axis=0) ** 2).sum() / (ranks * ranks).sum(), df)


def quade(y: Floats) -> Outcome:
    blocks, df = len(y), y.shape[1] - 1.0
    scores = midranks(np.ptp(y, axis=1))[0][:, None] * _centred_block_ranks(y)
    total, between = (scores * scores).sum(), (scores.sum(axis=0) ** 2).sum() / blocks
    if total == between:
        return Outcome(math.nan, (math.nan, math.nan), math.factorial(y.shape[1]) ** (1.0 - blocks))
    return f_outcome((blocks - 1) * between / (total - between), df, (blocks - 1) * df)


def mood(x: Floats, y: Floats) -> float:
    """Mood's z for a difference in scale, with ties treated as by Mielke (1967)."""
    m, n, total = len(x), len(y), len(x) + len(y)
    ranks, ties = midranks(np.concatenate((x, y)))
    tied = ties.repeat(ties.astype(np.intp))[np.sort(ranks).searchsorted(ranks[:m])]
    score = ((ranks[:m] - (total + 1) / 2) ** 2 + (tied * tied - 1) / 12).sum()
    lost = ties * (ties * ties - 1) @ (ties * ties - 4 + 15 * (total - ties) ** 2)
    variance = m * n / 180 * ((total + 1) * (total * total - 4) - lost / total / (total - 1))
    return float((score - m * (total * total - 1) / 12) / np.sqrt(variance))


def ansari_bradley(x: Floats, y: Floats) -> tuple[float, float, bool]:
    """The statistic, its standardised value, and whether there are ties."""
    m, total = len(x), len(x) + len(y)
    ranks, ties = midranks(np.concatenate((x, y)))
    scores = np.minimum(ranks, total + 1 - ranks)
    mean = (total + 1) // 2 * (total // 2 + 1) / total  # of the scores without ties
    variance = m * len(y) / (total - 1) * (scores @ scores / total - mean * mean)
    statistic = float(scores[:m].sum())
    return statistic, float((statistic - m * mean) / np.sqrt(variance)), len(ties) < total


@lru_cache(maxsize=8)
def ansari_chances(m: int, n: int) -> Floats:
    """The chance of each value of the Ansari-Bradley statistic, from zero up, without ties."""
    scores: Indices = np.arange(m + n) // 2 + 1
    top = int(scores[n:].sum())
    if (m + n) * m * top > _MOST_CELL_UPDATES or m + n > 1000:
        raise EstimationError("the samples are too large for the exact distribution")
    ways = np.zeros((m + 1, top + 1))  # of choosing so many scores with such a sum
    ways[0, 0] = 1
    for score in scores.tolist():
        ways[1:, score:] += ways[:-1, :-score]
    return ways[m] / ways[m].sum()
