"""Tests of means and variances that assume normal data, and a test of that assumption."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from rlite.estimation import descriptive
from rlite.estimation.arrays import Floats
from rlite.estimation.extremes import finite, greatest, least, present
from rlite.estimation.hypothesis import normal_theory, pivots
from rlite.estimation.hypothesis.outcome import Interval, Outcome
from rlite.estimation.probability.tails import EPSILON
from rlite.formula.fits import LinearFit
from rlite.library.api import (
    Choice,
    Dots,
    Evaluator,
    Lazy,
    Missing,
    Quoted,
    RError,
    Value,
    builtin,
    method,
)
from rlite.library.stats import samples
from rlite.library.stats.data_names import data_name
from rlite.library.stats.htest import (
    ALTERNATIVE,
    all_named,
    confidence,
    confidence_level,
    htest,
    named,
    outcome_parts,
    with_parts,
)
from rlite.library.stats.samples import formula_test, numbers
from rlite.runtime import summation
from rlite.runtime.attributes import inherits
from rlite.runtime.build import class_attr
from rlite.runtime.code import Call
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import Array, RList, length


def _t_by_formula(r: Evaluator, name: str, frame: RList, dots: Dots) -> RList:
    if len(frame) == 2:
        frame = RList([frame.data[0], samples.used_factor(frame.data[1])], frame.attrs)
    test = samples.by_one_or_two_groups(r, name, frame, dots)
    if len(frame) == 1:
        return test
    groups = [f"group {level}" for level in samples.two_levels(frame)]
    return with_parts(
        test,
        estimate=all_named(tuple(f"mean in {g}" for g in groups), as_doubles(test["estimate"])),
        null_value=named(
            f"difference in means between {' and '.join(groups)}", as_doubles(test["null.value"])[0]
        ),
    )


formula_test(__name__, "t.test", _t_by_formula, keeps_na=True)
formula_test(__name__, "var.test", samples.by_two_groups)
formula_test(__name__, "bartlett.test", samples.by_groups)


@builtin("Pair(x, y)")
def pair(r: Evaluator, x: Value, y: Value) -> Any:
    """Two paired samples as one response, for a formula such as `Pair(before, after) ~ 1`."""
    return r.call("cbind", x=x, y=y).with_attrs({"class": class_attr("Pair")})


class _Sample(NamedTuple):
    size: int
    mean: float
    variance: float  # zero for a lone value


def _summary(x: Floats) -> _Sample:
    """To the last bit of `mean` and `var`, as a permutation test counts the results that tie."""
    return _Sample(len(x), summation.mean(x), descriptive.variance(x) if len(x) > 1 else 0.0)


def _check_sizes(x: _Sample, y: _Sample, is_pooled: bool) -> None:
    for name, sample in (("x", x), ("y", y)):
        if sample.size < (1 if is_pooled else 2):
            raise RError(f"not enough '{name}' observations")
    if x.size + y.size < 3:
        raise RError("not enough observations")


@method(
    f"t.test.default(x, y = NULL, {ALTERNATIVE}, mu = 0, paired = FALSE, var.equal = FALSE,"
    " conf.level = 0.95, ...)"
)
def t_test(
    x: Lazy,
    y: Lazy,
    alternative: Choice,
    mu: Value,
    paired: bool,
    var_equal: bool,
    conf_level: Value,
) -> RList:
    """Student's t test of a mean, of the mean of paired differences, or of two means.

    Two independent samples get Welch's test, unless `var.equal` is TRUE.
    """
    null, level = samples.single_number(mu, "mu"), confidence_level(conf_level)
    values, others = numbers(x.force()), y.force()
    if paired:
        if others is None:
            raise RError("'y' is missing for paired test")
        if len(values) != len(second_values := numbers(others, "y")):
            raise RError("not all arguments have the same length")
        values = values - second_values
    first = _summary(present(values))
    if paired or others is None:
        if first.size < 2:
            raise RError("not enough 'x' observations")
        spreads = first.size, first.variance, 0, 0.0, False
        centre, size = first.mean, abs(first.mean)
        estimate = named("mean difference" if paired else "mean of x", centre)
        quantity, title = ("mean difference", "Paired") if paired else ("mean", "One Sample")
    else:
        second = _summary(present(numbers(others, "y")))
        _check_sizes(first, second, var_equal)
        spreads = first.size, first.variance, second.size, second.variance, var_equal
        centre, size = first.mean - second.mean, max(abs(first.mean), abs(second.mean))
        estimate = all_named(("mean of x", "mean of y"), (first.mean, second.mean))
        quantity, title = "difference in means", " Two Sample" if var_equal else "Welch Two Sample"
    error, df = pivots.mean_error(*spreads), float(pivots.mean_df(*spreads))
    if error < 10 * EPSILON * size:
        raise RError("data are essentially constant")
    t = (centre - null) / error if error else (centre - null) * math.inf
    side = pivots.SIDES[alternative]

    def ends() -> Interval:
        upper = pivots.t_margin.of(df, level, side, True)
        lower = pivots.t_margin.of(df, level, side, False) if side else -upper
        return null + (t + lower) * error, null + (t + upper) * error

    return htest(
        statistic=named("t", t),
        parameter=named("df", df),
        p_value=pivots.t_chance.of(t, df, side),
        conf_int=confidence(ends, level),
        estimate=estimate,
        null_value=named(quantity, null),
        stderr=error,
        alternative=alternative,
        method=title + " t-test",
        data_name=data_name(x, None if others is None else y),
    )


def _spread(x: Value, name: str) -> tuple[int, float]:
    """The degrees of freedom and the variance of a sample, or of a linear model's residuals."""
    if inherits(x, "lm"):
        fit = LinearFit(x)
        return fit.df, float(np.divide(fit.residuals @ fit.residuals, fit.df))
    if len(sample := finite(numbers(x, name))) < 2:
        raise RError(f"not enough '{name}' observations")
    return len(sample) - 1, descriptive.variance(sample)


@method(f"var.test.default(x, y, ratio = 1, {ALTERNATIVE}, conf.level = 0.95, ...)")
def var_test(x: Lazy, y: Lazy, ratio: Value, alternative: Choice, conf_level: Value) -> RList:
    """The F test of the ratio of two variances, from two samples or two linear models."""
    null = as_doubles(ratio).item(0) if length(ratio) == 1 else math.nan
    if not 0 < null < math.inf:
        raise RError("'ratio' must be a single positive number")
    level = confidence_level(conf_level, is_open=True)
    (df1, top), (df2, bottom) = _spread(x.force(), "x"), _spread(y.force(), "y")
    estimate = top / bottom if bottom else float(np.divide(top, bottom))
    df, side = (float(df1), float(df2)), pivots.SIDES[alternative]
    p_value = pivots.f_chance.of(estimate / null, *df, side)

    def ends() -> Interval:
        low, high = (pivots.f_margin.of(*df, level, side, is_upper) for is_upper in (False, True))
        return estimate / low if low < math.inf else 0.0, estimate / high if high else math.inf

    return htest(
        **outcome_parts(Outcome(estimate / null, (df1, df2), p_value), "F"),
        conf_int=confidence(ends, level),
        estimate=named("ratio of variances", estimate),
        null_value=named("ratio of variances", null),
        alternative=alternative,
        method="F test to compare two variances",
        data_name=data_name(x, y),
    )


@method("bartlett.test.default(x, g, ...)")
def bartlett_test(x: Lazy, g: Lazy | None) -> RList:
    """Bartlett's test that groups, or the errors of a list of linear models, have one variance."""
    fits = x.force()
    if isinstance(fits, RList) and len(fits) > 1 and all(inherits(fit, "lm") for fit in fits):
        spreads, name = [_spread(fit, "x") for fit in fits], data_name(x)
    else:
        groups, name = samples.several_samples(x, g)
        spreads = [(group.size - 1, group.variance) for group in map(_summary, map(finite, groups))]
    df, variances = np.array(spreads).T
    if df.min() <= 0:
        raise RError("there must be at least 2 observations in each group")
    return htest(
        **outcome_parts(normal_theory.bartlett(df, variances), "Bartlett's K-squared"),
        data_name=name,
        method="Bartlett test of homogeneity of variances",
    )


@builtin("oneway.test(formula, data, subset, na.action, var.equal = FALSE)")
def oneway_test(
    r: Evaluator,
    formula: Value,
    data: Lazy | Missing,
    subset: Quoted | None,
    na_action: Value | Missing,
    var_equal: bool,
) -> RList:
    """The F test that groups have one mean; Welch's form of it unless `var.equal` is TRUE."""
    if not isinstance(formula, Call) or len(formula.args) != 2:
        raise RError("'formula' missing or incorrect")
    response, *factors = samples.frame_of(r, formula, data, subset, na_action).data
    if not factors:
        raise RError("not enough groups")
    cells = samples.used_factor(r.call("interaction", *factors) if factors[1:] else factors[0])
    groups: list[Array] = samples.split_by(numbers(response), cells)
    if len(groups) < 2 or min(map(len, groups)) < 2:
        raise RError("not enough groups" if len(groups) < 2 else "not enough observations")
    return htest(
        **outcome_parts(normal_theory.one_way(groups, var_equal), "F"),
        method="One-way analysis of means" + " (not assuming equal variances)" * (not var_equal),
        data_name=" and ".join(map(r.deparse, formula.args)),
    )


@builtin("shapiro.test(x)")
def shapiro_test(x: Lazy) -> RList:
    """The Shapiro-Wilk test that a sample of 3 to 5000 values is normal."""
    values = present(samples.strictly_numbers(x.force(), "is.numeric(x) is not TRUE"))
    if not 3 <= len(values) <= 5000:
        raise RError("sample size must be between 3 and 5000")
    if least(values) == greatest(values):
        raise RError("all 'x' values are identical")
    return htest(
        **outcome_parts(normal_theory.shapiro_wilk(values), "W"),
        method="Shapiro-Wilk normality test",
        data_name=data_name(x),
    )
