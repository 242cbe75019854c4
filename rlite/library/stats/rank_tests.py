"""Tests that use only the ranks of the data."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.estimation.arrays import distinct
from rlite.estimation.extremes import finite, present
from rlite.estimation.hypothesis import ranks
from rlite.estimation.hypothesis.outcome import normal_p_value, sided
from rlite.estimation.hypothesis.scale_ratios import exact_ratio, normal_ratio
from rlite.estimation.hypothesis.wilcoxon import EXACT_BELOW, Wilcoxon
from rlite.library.api import Choice, Lazy, Promise, RError, Value, method, warn
from rlite.library.stats import samples
from rlite.library.stats.data_names import data_name
from rlite.library.stats.htest import (
    ALTERNATIVE,
    confidence,
    confidence_level,
    htest,
    named,
    outcome_parts,
)
from rlite.library.stats.samples import formula_test, numbers, strictly_numbers
from rlite.runtime.attributes import dim_of
from rlite.runtime.coerce import as_doubles, as_vector
from rlite.runtime.factors import factor_codes, levels_of
from rlite.runtime.ordering import sort_key
from rlite.runtime.values import NA_REAL, Array, Character, RList

formula_test(__name__, "wilcox.test", samples.by_one_or_two_groups, keeps_na=True)
formula_test(__name__, "kruskal.test", samples.by_groups)
formula_test(__name__, "fligner.test", samples.by_groups)
formula_test(__name__, "mood.test", samples.by_two_groups)
formula_test(__name__, "ansari.test", samples.by_two_groups)
formula_test(__name__, "friedman.test", samples.by_columns, first="y")
formula_test(__name__, "quade.test", samples.by_columns, first="y")


def _wilcoxon_samples(x: Value, y: Value, paired: bool) -> tuple[Array, Array | None]:
    first = strictly_numbers(x, "'x' must be numeric")
    second = None if y is None else strictly_numbers(y, "'y' must be numeric")
    if paired:
        if second is None:
            raise RError("'y' is missing for paired test")
        first, second = np.subtract(*samples.complete_pairs(first, second)), None
    if not len(first := present(first)):
        raise RError("not enough (non-missing) 'x' observations")
    if second is not None and not len(second := present(second)):
        raise RError("not enough 'y' observations")
    return first, second


def _shift_parts(
    test: Wilcoxon, alternative: str, level: float, is_exact: bool, correct: bool, tol: float
) -> dict[str, Any]:
    if is_exact:
        shift = test.exact_shift(alternative, level)
    else:
        shift = test.normal_shift(alternative, level, correct, tol)
    name = "(pseudo)median" if test.y is None else "difference in location"
    if not len(test.x):
        return {"conf_int": confidence(shift.interval, 0.0), "estimate": math.nan}
    if shift.alpha > 1.5 * (1 - level) or shift.alpha == 1:
        if math.isnan(sum(map(abs, shift.interval))):
            warn("cannot compute confidence interval when all observations are zero or tied")
            name = "midrange" if test.y is None else name
        else:
            warn("requested conf.level not achievable")
        level = 1 - (float(f"{shift.alpha:.2g}") if is_exact and test.y is None else shift.alpha)
    return {"conf_int": confidence(shift.interval, level), "estimate": named(name, shift.estimate)}


@method(
    f"wilcox.test.default(x, y = NULL, {ALTERNATIVE}, mu = 0, paired = FALSE, exact = NULL,"
    " correct = TRUE, conf.int = FALSE, conf.level = 0.95, tol.root = 1e-04, digits.rank = Inf,"
    " ...)"
)
def wilcox_test(
    x: Lazy,
    y: Lazy,
    alternative: Choice,
    mu: Value,
    paired: bool,
    exact: bool | None,
    correct: bool,
    conf_int: bool,
    conf_level: Value,
    tol_root: float,
    digits_rank: float,
) -> RList:
    """Wilcoxon's signed rank test of one sample or of pairs, or his rank sum test of two samples.

    The p-value is exact for fewer than 50 values in each sample, unless there are ties.
    """
    null = samples.single_number(mu, "mu")
    first, second = _wilcoxon_samples(x.force(), y.force(), paired)
    kept = first[first != null] if second is None else first
    test = Wilcoxon(kept, second, digits_rank)
    seen = test.rank_sum(null)
    if exact is None:
        exact = max(len(kept), 0 if second is None else len(second)) < EXACT_BELOW
    obstacles = ["ties"] * seen.has_ties + ["zeroes"] * (len(kept) < len(first))
    is_exact, extra = exact and not obstacles, {}
    if conf_int:
        level = confidence_level(conf_level, is_open=True)
        extra = _shift_parts(test, alternative, level, is_exact, correct, tol_root)
    for obstacle in obstacles * exact:
        for result in ("p-value", "confidence interval" + "s" * (second is not None))[
            : 1 + conf_int
        ]:
            warn(f"cannot compute exact {result} with {obstacle}")
    form = "exact test" if is_exact else "test with continuity correction" if correct else "test"
    return htest(
        statistic=named("V" if second is None else "W", seen.statistic),
        parameter=None,
        p_value=test.p_value(seen, alternative, is_exact, correct),
        null_value=named("location" if y.force() is None else "location shift", null),
        alternative=alternative,
        method=f"Wilcoxon {'signed rank' if second is None else 'rank sum'} {form}",
        data_name=data_name(x, None if y.force() is None else y),
        **extra,
    )


def _rankable(x: Value) -> Array:
    """Numbers in the order of the values, which may be text or the levels of a factor."""
    vector = as_vector(x)
    if isinstance(vector, Character):
        return np.where(vector.na_mask(), np.nan, sort_key(vector))
    return as_doubles(x)


@method("kruskal.test.default(x, g, ...)")
def kruskal_test(x: Lazy, g: Lazy | None) -> RList:
    """The Kruskal-Wallis test that groups, or the samples in a list, have one distribution."""
    is_list = isinstance(x.force(), RList)
    if is_list and g is not None:
        warn("'x' is a list, so ignoring argument 'g'")
    groups, name = samples.several_samples(x, g, as_doubles if is_list else _rankable)
    return htest(
        **outcome_parts(ranks.kruskal_wallis(groups), "Kruskal-Wallis chi-squared"),
        method="Kruskal-Wallis rank sum test",
        data_name=name,
    )


@method("fligner.test.default(x, g, ...)")
def fligner_test(x: Lazy, g: Lazy | None) -> RList:
    """The Fligner-Killeen test that groups have one variance, which does not assume normality."""
    groups, name = samples.several_samples(x, g)
    outcome = ranks.fligner_killeen(groups)._replace(df=(len(groups) - 1.0,))
    return htest(
        **outcome_parts(outcome, "Fligner-Killeen:med chi-squared"),
        method="Fligner-Killeen test of homogeneity of variances",
        data_name=name,
    )


def _blocks(y: Promise, groups: Promise | None, blocks: Promise | None) -> tuple[Array, Value]:
    """The complete blocks as the rows of a matrix, and what to call the data."""
    values, dim = as_doubles(y.force()), dim_of(y.force())
    if dim is not None and len(dim) == 2:
        table, name = values.reshape(dim, order="F"), data_name(y)
    else:
        if groups is None or blocks is None:
            absent = "groups" if groups is None else "blocks"
            raise RError(f'argument "{absent}" is missing, with no default')
        factors = samples.used_factor(blocks.force()), samples.used_factor(groups.force())
        if any(factor.has_na() for factor in factors):
            raise RError("NA's are not allowed in 'groups' or 'blocks'")
        if any(len(factor) != len(values) for factor in factors):
            raise RError("'y', 'groups' and 'blocks' must have the same length")
        rows, columns = (len(levels_of(factor)) for factor in factors)
        cells = factor_codes(factors[0]) * columns + factor_codes(factors[1])
        if not rows * columns == len(cells) == len(distinct(cells)):
            raise RError("not an unreplicated complete block design")
        table, name = values[cells.argsort()].reshape(rows, columns), data_name(y, groups, blocks)
    if not table.size:
        raise RError("not enough observations")
    return table[~np.isnan(table).any(axis=1)], name


@method("friedman.test.default(y, groups, blocks, ...)")
def friedman_test(y: Lazy, groups: Lazy | None, blocks: Lazy | None) -> RList:
    """Friedman's test of treatments, by their ranks within blocks: the rows, if `y` is a matrix."""
    table, name = _blocks(y, groups, blocks)
    return htest(
        **outcome_parts(ranks.friedman(table), "Friedman chi-squared"),
        method="Friedman rank sum test",
        data_name=name,
    )


@method("quade.test.default(y, groups, blocks, ...)")
def quade_test(y: Lazy, groups: Lazy | None, blocks: Lazy | None) -> RList:
    """Quade's test of treatments in blocks, which gives more weight to blocks of wider range."""
    table, name = _blocks(y, groups, blocks)
    return htest(
        **outcome_parts(ranks.quade(table), "Quade F"), method="Quade test", data_name=name
    )


@method(f"mood.test.default(x, y, {ALTERNATIVE}, ...)")
def mood_test(x: Lazy, y: Lazy, alternative: Choice) -> RList:
    """Mood's test that two samples with one centre have one scale."""
    first, second = finite(numbers(x.force())), finite(numbers(y.force(), "y"))
    if len(first) + len(second) < 3:
        raise RError("not enough observations")
    z = ranks.mood(first, second)
    return htest(
        statistic=named("Z", z),
        p_value=normal_p_value(z, alternative),
        alternative=alternative,
        method="Mood two-sample test of scale",
        data_name=data_name(x, y),
    )


@method(
    f"ansari.test.default(x, y, {ALTERNATIVE}, exact = NULL, conf.int = FALSE,"
    " conf.level = 0.95, ...)",
)
def ansari_test(
    x: Lazy, y: Lazy, alternative: Choice, exact: bool | None, conf_int: bool, conf_level: Value
) -> RList:
    """The Ansari-Bradley test that two samples with one centre have one scale."""
    first, second = present(numbers(x.force())), present(numbers(y.force(), "y"))
    if not len(first) or not len(second):
        raise RError(f"not enough '{'y' if len(first) else 'x'}' observations")
    statistic, z, has_ties = ranks.ansari_bradley(first, second)
    exact = max(len(first), len(second)) < EXACT_BELOW if exact is None else exact
    if exact and has_ties:
        warn("cannot compute exact p-value with ties")
    p_value = normal_p_value(-z, alternative)  # a wider sample has lower scores
    if exact and not has_ties:
        chances, at = ranks.ansari_chances(len(first), len(second)), int(statistic)
        p_value = sided(alternative, chances[at:].sum(), chances[: at + 1].sum())
    parts: dict[str, Value] = {}
    if conf_int:
        level = confidence_level(conf_level, is_open=True)
        below = (1 - level) * {"less": 0, "two.sided": 0.5, "greater": 1}[alternative]
        inverted = exact_ratio if exact and not has_ties else normal_ratio
        estimate, lower, upper = inverted(first, second, below, 1 - level - below)
        if math.isnan(lower + upper):
            warn("cannot compute confidence set, returning NA")
            lower = upper = NA_REAL
        parts["conf_int"] = confidence((lower, upper), level)
        parts["estimate"] = named("ratio of scales", estimate)
    return htest(
        statistic=named("AB", statistic),
        p_value=p_value,
        null_value=named("ratio of scales", 1.0),
        alternative=alternative,
        method="Ansari-Bradley test",
        data_name=data_name(x, y),
        **parts,
    )
