"""Tests of contingency tables: by simulation, of odds ratios, and across strata."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable

import numpy as np

from rlite.estimation.arrays import EPSILON, Floats, Indices
from rlite.estimation.distributions import dhyper, qnorm
from rlite.estimation.errors import EstimationError
from rlite.estimation.hypothesis.outcome import (
    POSITIVE,
    TIE,
    Interval,
    Outcome,
    chi_squared_outcome,
    interval,
)
from rlite.estimation.kernels import Kernel
from rlite.estimation.optimize.brent import find_root
from rlite.estimation.random.sampling import weighted
from rlite.estimation.random.stream import RandomStream
from rlite.estimation.random.variates import batch_sizes, log_factorials_to, table_batches


def pearson(counts: Floats, expected: Floats, corrects: bool) -> float:
    """The chi-squared statistic of flat arrays; a 2 by 2 table may have Yates's correction."""
    correction, total = 0.5 if corrects else 0.0, 0.0
    for i in range(len(counts) if corrects else 0):
        correction = min(correction, abs(counts[i] - expected[i]))
    for i in range(len(counts)):
        gap = abs(counts[i] - expected[i]) - correction
        total += gap * gap / expected[i] if expected[i] else gap * math.inf
    return total


pearson_statistic = Kernel(pearson, lambda counts, *rest: len(counts))


def _simulated_p_value(seen: float, batches: Iterable[Floats], count: int) -> float:
    reached = sum(np.count_nonzero(batch >= seen * (1 - 64 * EPSILON)) for batch in batches)
    return (1 + int(reached)) / (count + 1)


def _simulated_tables(
    stream: RandomStream, table: Floats, count: int, measure: Callable[[Indices], Floats]
) -> float:
    batches = table_batches(stream, count, table.sum(axis=1), table.sum(axis=0))
    return _simulated_p_value(measure(table[None]).item(), map(measure, batches), count)


def simulated_independence(
    stream: RandomStream, table: Floats, expected: Floats, count: int
) -> float:
    return _simulated_tables(
        stream, table, count, lambda tables: ((tables - expected) ** 2 / expected).sum(axis=(1, 2))
    )


def simulated_fisher(stream: RandomStream, table: Indices, count: int) -> float:
    logs = log_factorials_to(int(table.sum()))
    return _simulated_tables(stream, table, count, lambda tables: logs[tables].sum(axis=(1, 2)))


def simulated_fit(stream: RandomStream, counts: Floats, chances: Floats, count: int) -> float:
    total, cells, expected = int(counts.sum()), len(counts), counts.sum() * chances

    def distances(samples: int) -> Floats:
        drawn = weighted(stream, chances, samples * total, True).reshape(samples, total)
        drawn += cells * np.arange(samples)[:, None]
        tallies = np.bincount(drawn.ravel(), minlength=samples * cells).reshape(samples, cells)
        return ((tallies - expected) ** 2 / expected).sum(axis=1)

    seen = ((counts - expected) ** 2 / expected).sum()
    return _simulated_p_value(seen, map(distances, batch_sizes(count, total + cells)), count)


def _first_cell_chances(table: Floats) -> tuple[float, Floats]:
    """The least value of the first cell given the margins, and the log chances from there up."""
    (white, black), drawn = table.sum(axis=0), table[0].sum()
    support = np.arange(max(0, drawn - black), min(drawn, white) + 1)
    return support[0], dhyper(support, white, black, drawn, logged=True)


class OddsRatio:
    """Conditional inference on the odds ratio that (strata, 2, 2) tables share."""

    def __init__(self, tables: Floats) -> None:
        self.seen = float(tables[:, 0, 0].sum())
        least, self.logs = _first_cell_chances(tables[0])
        for table in tables[1:]:
            start, logs = _first_cell_chances(table)
            least += start
            self.logs = np.log(np.convolve(np.exp(self.logs), np.exp(logs)))
        self.support = least + np.arange(len(self.logs))
        self.place = int(self.seen - least)

    def chances(self, ratio: float) -> Floats:
        if ratio == 0 or ratio == math.inf:
            return (self.support == self.support[-1 if ratio else 0]).astype(np.float64)
        logs = self.logs + math.log(ratio) * self.support
        chances = np.exp(logs - logs.max())
        return chances / chances.sum()

    def p_value(self, ratio: float, alternative: str) -> float:
        chances = self.chances(ratio)
        if alternative == "two.sided":
            return min(float(chances[chances <= chances[self.place] * TIE].sum()), 1.0)
        tail = chances[: self.place + 1] if alternative == "less" else chances[self.place :]
        return min(float(tail.sum()), 1.0)

    @staticmethod
    def _root(rising: Callable[[float], float]) -> float:
        """Solved between zero and one, for the ratio or its inverse, as R's digits are."""
        if (at_one := rising(1.0)) >= 0:
            return find_root(rising, 0.0, 1.0).x if at_one else 1.0
        return 1 / find_root(lambda inverse: rising(1 / inverse), EPSILON, 1.0).x

    def estimate(self) -> float:
        if self.place in (0, len(self.support) - 1):
            return math.inf if self.place else 0.0
        return self._root(lambda ratio: float(self.support @ self.chances(ratio)) - self.seen)

    def interval(self, alternative: str, level: float) -> Interval:
        def bound(alpha: float, is_upper: bool) -> float:
            if self.place == (len(self.support) - 1 if is_upper else 0):
                return POSITIVE[is_upper]
            if is_upper:
                return self._root(lambda ratio: alpha - self.p_value(ratio, "less"))
            return self._root(lambda ratio: self.p_value(ratio, "greater") - alpha)

        return interval(alternative, level, bound, POSITIVE)


def strata_departure(tables: Floats) -> tuple[Floats, Floats]:
    """The free cells' excess over independence, summed across strata, and its covariance."""
    excess, covariance = [], []
    for table in tables:
        total, rows, columns = table.sum(), table.sum(axis=1)[:-1], table.sum(axis=0)[:-1]
        excess.append((table[:-1, :-1] - np.outer(rows, columns) / total).ravel())
        spreads = (np.diag(total * margin) - np.outer(margin, margin) for margin in (rows, columns))
        covariance.append(np.kron(*spreads) / (total * total * (total - 1)))
    return np.sum(excess, axis=0), np.sum(covariance, axis=0)


def general_association(tables: Floats) -> Outcome:
    excess, covariance = strata_departure(tables)
    if np.linalg.matrix_rank(covariance) < len(excess):
        raise EstimationError("singular matrix 'a' in solve")
    return chi_squared_outcome(
        float(excess @ np.linalg.solve(covariance, excess)), float(len(excess))
    )


def mantel_haenszel_ratio(tables: Floats, alternative: str, level: float) -> tuple[float, Interval]:
    """The common odds ratio, with the interval of Robins, Breslow and Greenland (1986)."""
    a, b, c, d = tables.reshape(-1, 4).T
    n = a + b + c + d
    along, across, p, q = a * d / n, b * c / n, (a + d) / n, (b + c) / n
    top, bottom = along.sum(), across.sum()
    variance = (
        p @ along / top**2 + (p @ across + q @ along) / (top * bottom) + q @ across / bottom**2
    )

    def bound(alpha: float, is_upper: bool) -> float:
        return float(
            top / bottom * np.exp(qnorm(alpha, lower=not is_upper) * np.sqrt(variance / 2))
        )

    return float(top / bottom), interval(alternative, level, bound, POSITIVE)


def symmetry(table: Floats, is_corrected: bool) -> tuple[Outcome, bool]:
    """McNemar's and Bowker's test, and whether the correction for continuity applied."""
    places = np.arange(len(table))
    upper = places > places[:, None]
    above, below = table[upper], table.T[upper]
    gaps = np.abs(above - below)
    if is_corrected := is_corrected and len(table) == 2 and gaps.item() > 0:
        gaps -= 1
    return chi_squared_outcome(gaps.dot(gaps / (above + below)), float(len(gaps))), is_corrected
