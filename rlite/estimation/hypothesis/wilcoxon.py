"""Wilcoxon's signed rank and rank sum tests, with the Hodges-Lehmann estimate of the shift."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats, ratio
from rlite.estimation.descriptive import median
from rlite.estimation.distributions import qnorm
from rlite.estimation.hypothesis.outcome import Interval, interval
from rlite.estimation.hypothesis.pivots import SIDES, by_side
from rlite.estimation.hypothesis.ranks import midranks, tie_sum
from rlite.estimation.optimize.brent import find_root
from rlite.estimation.probability import ranks
from rlite.estimation.probability.normal import pnorm

EXACT_BELOW = 50  # values in each sample


def exact_p_value(statistic: float, null: ranks.Table, side: float) -> float:
    """For a statistic of whole numbers."""
    above = ranks.distribution(statistic - 1, null, False, False)
    return by_side(side, ranks.distribution(statistic, null, True, False), above)


def _z(gap: float, sd: float, side: float, is_corrected: bool) -> float:
    way = side if side else float((gap > 0) - (gap < 0))
    return ratio(gap - way * is_corrected / 2, sd)


def rough_p_value(gap: float, sd: float, side: float, is_corrected: bool) -> float:
    """By the normal approximation, for a statistic this far above its mean."""
    z = _z(gap, sd, side, is_corrected)
    return by_side(side, pnorm(z), pnorm(-z)) if z == z else z


class RankSum(NamedTuple):
    statistic: float
    mean: float
    sd: float
    has_ties: bool

    def z(self, alternative: str, is_corrected: bool) -> float:
        return _z(self.statistic - self.mean, self.sd, SIDES[alternative], is_corrected)


class Shift(NamedTuple):
    estimate: float
    interval: Interval
    alpha: float  # what the interval leaves out: more than was asked if the sample is small


class Wilcoxon:
    """The signed rank test if there is no `y`, else the rank sum test."""

    def __init__(self, x: Floats, y: Floats | None, digits: float) -> None:
        self.x, self.y, self.digits = x, y, digits

    def _ranked(self, values: Floats) -> tuple[Floats, Floats]:
        if self.digits < math.inf:
            places = min(max(int(self.digits), 1), 22) - 1
            values = np.array([float(f"{value:.{places}e}") for value in values.tolist()])
        return midranks(values)

    def rank_sum(self, shift: float) -> RankSum:
        x = self.x - shift if shift else self.x
        if self.y is None:
            x = x[x != 0]
            n, (scores, ties) = len(x), self._ranked(np.abs(x))
            variance = n * (n + 1) * (2 * n + 1) / 24 - tie_sum(ties) / 48
            return RankSum(float(scores @ (x > 0)), n * (n + 1) / 4, variance**0.5, len(ties) < n)
        m, n, (scores, ties) = len(x), len(self.y), self._ranked(np.concatenate((x, self.y)))
        variance = m * n / 12 * max(m + n + 1 - tie_sum(ties) / ((m + n) * (m + n - 1)), 0)
        statistic = float(scores[:m].sum()) - m * (m + 1) / 2
        return RankSum(statistic, m * n / 2, variance**0.5, len(ties) < m + n)

    def _null(self) -> ranks.Table:
        if self.y is None:
            return ranks.signed_rank(len(self.x))
        return ranks.rank_sum(len(self.x), len(self.y))

    def p_value(self, seen: RankSum, alternative: str, is_exact: bool, is_corrected: bool) -> float:
        if not is_exact:
            return rough_p_value(
                seen.statistic - seen.mean, seen.sd, SIDES[alternative], is_corrected
            )
        return exact_p_value(seen.statistic, self._null(), SIDES[alternative])

    def exact_shift(self, alternative: str, level: float) -> Shift:
        """From the ordered differences, or Walsh averages, after Bauer (1972)."""
        if self.y is None:
            shifts = np.add.outer(self.x, self.x)[np.triu_indices(len(self.x))] / 2
        else:
            shifts = np.subtract.outer(self.x, self.y).ravel()
        shifts.sort()
        tails, null = 2 if alternative == "two.sided" else 1, self._null()
        depth = max(int(ranks.quantile((1 - level) / tails, null)), 1)
        ends = interval(alternative, level, lambda _, upper: shifts[-depth if upper else depth - 1])
        return Shift(median(shifts), ends, tails * ranks.distribution(depth - 1, null))

    def _limits(self) -> Interval:
        x = self.x[np.isfinite(self.x)]
        y = np.zeros(1) if self.y is None else self.y[np.isfinite(self.y)]
        if not len(x) or not len(y):
            return math.nan, math.nan
        return float(x.min() - y.max()), float(x.max() - y.min())

    def normal_shift(
        self, alternative: str, level: float, is_corrected: bool, tolerance: float
    ) -> Shift:
        """From the shifts at which the normal approximation is just significant."""
        low, high = self._limits()

        def z(shift: float, corrected: bool = is_corrected) -> float:
            return self.rank_sum(shift).z(alternative, corrected)

        def crossing(target: float, corrected: bool = is_corrected) -> float:
            ends = z(low, corrected) - target, z(high, corrected) - target
            if ends[0] <= 0 or ends[1] >= 0:
                return low if ends[0] <= 0 else high
            return find_root(lambda d: z(d, corrected) - target, low, high, tolerance, ends=ends).x

        alpha = 1 - level
        if not low < high:
            return Shift(low, interval(alternative, level, lambda *_: math.nan), 1.0)
        while self.y is None and alpha < 1:  # widen until the range of the data holds the limits
            reach = -qnorm(alpha if alternative == "greater" else alpha / 2)
            fits_below = alternative == "less" or z(low) >= reach
            if fits_below and (alternative == "greater" or z(high) <= -reach):
                break
            alpha *= 2

        def bound(outside: float, is_upper: bool) -> float:
            return crossing(qnorm(outside, lower=is_upper)) if alpha < 1 else median(self.x)

        return Shift(crossing(0.0, False), interval(alternative, 1 - alpha, bound), min(alpha, 1.0))
