"""The best way to split a node of a tree on one variable, and to imitate a split with another."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.errors import EstimationError

LEFT, UNKNOWN, RIGHT = -1, 0, 1
_MAX_SUBSET_LEVELS = 22  # every subset of the levels is tried when there are over two classes
_ROUND_OFF = 1e-12


@dataclass(frozen=True, slots=True)
class Split:
    variable: int
    cut: float
    below: int  # the side for values below the cut
    sides: Indices | None  # for a factor, the side of each level instead
    merit: float = 0.0  # the improvement, or a surrogate's agreement
    count: int = 0
    adjusted: float = 0.0

    def send(self, values: Floats) -> Indices:
        """The side for each value."""
        if self.sides is not None:
            return np.append(self.sides, UNKNOWN)[np.nan_to_num(values, nan=-1).astype(np.intp)]
        return self.below * ((values < self.cut).astype(np.int8) - (values >= self.cut))


class Squares:
    """Sums of squares. The statistics, along the first axis, are weight and weighted residual."""

    @staticmethod
    def purity(sums: Floats) -> Floats:
        """What a split raises, when added over its two sides."""
        return np.square(sums[1]) / sums[0]

    @staticmethod
    def score(sums: Floats) -> Floats:
        """What orders groups from left to right."""
        return sums[1] / sums[0]


class Gini:
    """The statistics are a weight for each class."""

    @staticmethod
    def purity(sums: Floats) -> Floats:
        return np.square(sums).sum(axis=0) / sums.sum(axis=0)

    @staticmethod
    def score(sums: Floats) -> Floats:
        return np.arange(len(sums)) @ sums / sums.sum(axis=0)


class Information(Gini):
    @staticmethod
    def purity(sums: Floats) -> Floats:
        shares = sums / sums.sum(axis=0)
        return np.sum(sums * np.log(np.where(shares > 0, shares, 1)), axis=0)


Criterion = type[Squares] | type[Gini]


def _gains(criterion: Criterion, left: Floats, total: Floats) -> Floats:
    return criterion.purity(left) + criterion.purity(total - left) - criterion.purity(total)


def _first_best(gains: Floats) -> Indices:
    """Along the last axis; gains that differ by round-off tie."""
    return (gains >= gains.max(axis=-1, keepdims=True) * (1 - _ROUND_OFF)).argmax(axis=-1)


def _oriented(criterion: Criterion, left: Floats, total: Floats) -> int:
    return LEFT if criterion.score(left) < criterion.score(total - left) else RIGHT


def ranking(merits: Floats, count: int) -> list[int]:
    """The places of the best positive merits; of those that differ by round-off, the first."""
    rounded = np.round(merits / (merits.max() or 1), 11)
    return [i for i in np.argsort(-rounded, kind="stable")[:count].tolist() if merits[i] > 0]


def best_cuts(
    variables: Indices, values: Floats, stats: Floats, criterion: Criterion, least: int, count: int
) -> list[Split]:
    """The best cuts of the `count` best variables, with at least `least` cases on each side.

    Each row of `values` is sorted, with NaN last, and `stats` is (statistics, variables, cases).
    """
    size, each = values.shape[1], np.arange(len(values))
    known = size - np.isnan(values).sum(axis=1)
    running = stats.cumsum(axis=2, out=stats)
    totals, ends = running[:, each, known - 1], slice(least - 1, size - least)
    fits = values[:, ends] < values[:, least : size - least + 1]
    fits &= np.arange(size)[ends] < (known - least)[:, None]
    gains = np.where(fits, _gains(criterion, running[:, :, ends], totals[:, :, None]), 0)
    best, found = _first_best(gains), []
    for i in ranking(merits := gains[each, best], count):
        end = best[i] + least - 1
        below = _oriented(criterion, running[:, i, end], totals[:, i])
        cut = (values[i, end] + values[i, end + 1]) / 2
        found.append(Split(int(variables[i]), cut, below, None, merits[i], int(known[i])))
    return found


def best_subset(
    variable: int, codes: Indices, levels: int, stats: Floats, criterion: Criterion, least: int
) -> Split | None:
    counts = np.bincount(codes, minlength=levels)
    present = counts.nonzero()[0]
    sums = np.array([np.bincount(codes, column, levels) for column in stats])[:, present]
    if len(present) < 2:
        return None
    if criterion is Squares or len(stats) == 2:  # the best subset follows the levels' means
        ranks = np.argsort(np.argsort(criterion.score(sums), kind="stable"))
        subsets = ranks <= np.arange(len(present) - 1)[:, None]
    elif len(present) > _MAX_SUBSET_LEVELS:
        raise EstimationError(f"a factor has too many levels to split: over {_MAX_SUBSET_LEVELS}")
    else:
        steps = np.arange(1, 2 ** (len(present) - 1))
        subsets = ((steps ^ (steps >> 1))[:, None] >> np.arange(len(present)) & 1) == 1
    sizes = subsets @ counts[present]
    if not len(subsets := subsets[(sizes >= least) & (len(codes) - sizes >= least)]):
        return None
    lefts, total = sums @ subsets.T, sums.sum(axis=1)
    best = _first_best(gains := _gains(criterion, lefts, total[:, None]))
    sides = np.full(levels, UNKNOWN)
    sides[present] = np.where(subsets[best], 1, -1) * _oriented(criterion, lefts[:, best], total)
    return Split(variable, math.nan, LEFT, sides, float(gains[best]), len(codes))


def imitating_cut(variable: int, values: Floats, sides: Indices, weights: Floats) -> Split | None:
    """The cut of sorted values that agrees with most of the weight; each side gets two rows."""
    known = (sides != UNKNOWN).cumsum()
    fits = (values[:-1] != values[1:]) & (known[:-1] >= 2) & (known[:-1] <= known[-1] - 2)
    if not len(ends := fits.nonzero()[0]):
        return None
    total = weights[sides != UNKNOWN].sum()
    agreeing = weights[sides == RIGHT].sum() - (weights * sides).cumsum()[ends]
    best = int(_first_best(merits := np.maximum(agreeing, total - agreeing)))
    below = LEFT if agreeing[best] >= total - agreeing[best] else RIGHT
    return Split(variable, values[ends[best] : ends[best] + 2].mean(), below, None, merits[best])


def imitating_subset(
    variable: int, codes: Indices, levels: int, sides: Indices, weights: Floats, usual: int
) -> Split | None:
    """Each level goes with most of its weight, or on a tie to the `usual` side."""
    left, right = (np.bincount(codes, weights * (sides == side), levels) for side in (LEFT, RIGHT))
    chosen = np.where(left == right, usual * (left > 0), np.sign(right - left)).astype(int)
    if np.count_nonzero((chosen[codes] == -usual) & (sides != UNKNOWN)) < 2:
        return None
    return Split(variable, math.nan, LEFT, chosen, np.maximum(left, right).sum())


def as_surrogate(split: Split, total: float, majority: float) -> Split:
    """Its agreement as a share, and as a share of what going with the majority gets wrong."""
    adjusted = (split.merit - majority) / (total - majority)
    return replace(split, merit=split.merit / total, adjusted=adjusted)
