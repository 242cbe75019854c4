"""Tests of proportions and of rates."""

from __future__ import annotations

import math
from operator import gt, truediv
from typing import Any

import numpy as np

from rlite.estimation.extremes import has_nan
from rlite.estimation.hypothesis import counts
from rlite.estimation.hypothesis.outcome import chi_squared_outcome, normal_p_value
from rlite.library.api import Choice, Doubles, Lazy, Missing, Promise, RError, Value, builtin, warn
from rlite.library.stats.data_names import data_name, phrase
from rlite.library.stats.htest import (
    ALTERNATIVE,
    all_named,
    confidence,
    confidence_level,
    htest,
    named,
    outcome_parts,
)
from rlite.library.stats.samples import numbers
from rlite.runtime.attributes import dim_of
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.errors import missing_argument
from rlite.runtime.values import Array, Integer, RList

ROUGH = "Chi-squared approximation may be incorrect"


def _whole_numbers(x: Array, complaint: str) -> list[int]:
    for count in (given := x.tolist()):
        if not (0 <= count < 2**53 and abs(count - round(count)) <= 1e-7):
            raise RError(complaint)
    return list(map(round, given))


@builtin(f"binom.test(x, n, p = 0.5, {ALTERNATIVE}, conf.level = 0.95)")
def binom_test(
    x: Lazy, n: Lazy | None, p: Doubles, alternative: Choice, conf_level: Value
) -> RList:
    """The exact test of the chance of success, from `x` successes in `n` trials."""
    tallies = _whole_numbers(numbers(x.force()), "'x' must be nonnegative and integer")
    if len(tallies) not in (1, 2):
        raise RError("incorrect length of 'x'")
    successes, trials = tallies[0], sum(tallies)
    if len(tallies) == 1:
        if n is None:
            raise missing_argument("n")
        complaint = "'n' must be a positive integer >= 'x'"
        trials, *others = _whole_numbers(numbers(n.force(), "n"), complaint) or [0]
        if others or trials < max(successes, 1):
            raise RError(complaint)
    if len(p) != 1 or not 0 <= (null := p.item(0)) <= 1:
        raise RError("'p' must be a single number between 0 and 1")
    level = confidence_level(conf_level, is_open=True)
    return htest(
        statistic=named("number of successes", float(successes)),
        parameter=named("number of trials", float(trials)),
        p_value=counts.binomial_p_value(successes, trials, null, alternative),
        conf_int=confidence(
            lambda: counts.clopper_pearson(successes, trials, alternative, level), level
        ),
        estimate=named("probability of success", successes / trials if trials else math.nan),
        null_value=named("probability of success", null),
        alternative=alternative,
        method="Exact binomial test",
        data_name=data_name(x, n if len(tallies) == 1 else None),
    )


def _rate_ratio(
    events: list[int], times: Array, null: float, side: str, level: float
) -> dict[str, Any]:
    """Given the total, the first count is binomial."""
    total, share = sum(events), float(null * times[0] / (null * times[0] + times[1]))
    if not 0 <= share <= 1:
        raise RError("'p' must be a single number between 0 and 1")
    ends = np.array(counts.clopper_pearson(events[0], total, side, level))
    return {
        "statistic": named("count1", float(events[0])),
        "parameter": named("expected count1", total * share),
        "p_value": counts.binomial_p_value(events[0], total, share, side),
        "conf_int": confidence(tuple(ends / (1 - ends) * times[1] / times[0]), level),
        "estimate": named("rate ratio", np.divide(*(events / times))),
        "null_value": named("rate ratio", null),
    }


@builtin(f"poisson.test(x, T = 1, r = 1, {ALTERNATIVE}, conf.level = 0.95)")
def poisson_test(x: Lazy, t: Lazy, r: Doubles, alternative: Choice, conf_level: Value) -> RList:
    """The exact test of a rate, from `x` events in time `T`, or of the ratio of two rates."""
    events = _whole_numbers(numbers(x.force()), "'x' must be finite, nonnegative, and integer")
    times, level = numbers(t.force(), "T"), confidence_level(conf_level)
    if len(times) not in (1, len(events)):
        raise RError("'x' and 'T' have incompatible length")
    if len(events) not in (1, 2):
        raise RError("the case k > 2 is unimplemented" if events else "not enough data")
    if not all(0 <= time < math.inf for time in times.tolist()):
        raise RError("'T' must be nonnegative")
    if len(r) != 1 or not 0 <= (null := r.item(0)) < math.inf:
        raise RError("'r' must be a single positive number")
    if len(events) == 2:
        parts = _rate_ratio(events, np.resize(times, 2), null, alternative, level)
    else:
        count, time = events[0], times.item(0)
        parts = {
            "statistic": named("number of events", float(count)),
            "parameter": named("time base", time),
            "p_value": counts.poisson_p_value(count, null * time, alternative),
            "conf_int": confidence(
                lambda: counts.poisson_interval(count, time, alternative, level), level
            ),
            "estimate": named("event rate", count / times[0]),
            "null_value": named("event rate", null),
        }
    return htest(
        **parts,
        alternative=alternative,
        method="Exact Poisson test" if len(events) == 1 else "Comparison of Poisson rates",
        data_name=phrase(x, " time base: ", t),
    )


def successes_and_trials(x: Promise, n: Promise | None) -> tuple[Array, Array, list[str | Promise]]:
    """From two vectors, or from a table of successes and failures; and what to call the data."""
    values, dim = numbers(x.force()), dim_of(x.force()) or ()
    if len(dim) == 2 or (dim == (2,) and n is None):
        if dim[-1] != 2:
            raise RError("'x' must have 2 columns")
        successes, failures = values.reshape(2, -1)
        return successes, successes + failures, [x]
    if n is None:
        raise RError("table 'x' should have 2 entries") if dim else missing_argument("n")
    if len(trials := numbers(n.force(), "n")) != len(values):
        raise RError("'x' and 'n' must have the same length")
    return values, trials, [x, " out of ", n]


def _check_proportions(x: list[float], n: list[float], chances: list[float] | None) -> None:
    if not x:
        raise RError("not enough data")
    if min(n) <= 0:
        raise RError("elements of 'n' must be positive")
    if min(x) < 0:
        raise RError("elements of 'x' must be nonnegative")
    if any(map(gt, x, n)):
        raise RError("elements of 'x' must not be greater than those of 'n'")
    if chances is not None and not all(0 < chance < 1 for chance in chances):
        raise RError("elements of 'p' must be in (0,1)")


def _proportion_parts(
    x: list[float],
    n: list[float],
    null: list[float] | None,
    names: tuple[str, ...],
    side: str,
    level: float,
    correct: bool,
) -> dict[str, Any]:
    k, shares = len(x), list(map(truediv, x, n))
    chances, ends = null or [sum(x) / sum(n)] * k, None
    statistic, correction, fewest = counts.proportion_misfit(x, n, chances, not null, correct)
    if k == 1:
        ends = confidence(lambda: counts.wilson(x[0], n[0], correction, side, level), level)
    elif k == 2 and null is None:
        ends = confidence(
            lambda: counts.difference_interval(shares, n, correction, side, level), level
        )
    else:
        side = "two.sided"
    if fewest < 5:
        warn(ROUGH)
    outcome = chi_squared_outcome(statistic, k - 1.0 if null is None else k)
    if side != "two.sided":
        sign = np.sign(shares[0] - (shares[1] if null is None else null[0]))
        outcome = outcome._replace(p_value=normal_p_value(sign * np.sqrt(statistic), side))
    aim = "equality of" if null is None else "given"
    title = "proportions test" if k == 1 else f"test for {aim} proportions"
    return outcome_parts(outcome, "X-squared") | {
        "estimate": all_named(names, shares),
        "null_value": None if null is None else all_named(names, null),
        "conf_int": ends,
        "alternative": side,
        "method": f"{k}-sample {title} {'with' if correction else 'without'} continuity correction",
    }


@builtin(f"prop.test(x, n, p = NULL, {ALTERNATIVE}, conf.level = 0.95, correct = TRUE)")
def prop_test(
    x: Lazy, n: Lazy | None, p: Lazy, alternative: Choice, conf_level: Value, correct: bool
) -> RList:
    """The chi-squared test that proportions are equal, or that they are those in `p`."""
    successes, trials, name = successes_and_trials(x, n)
    given = None if p.force() is None else numbers(p.force(), "p")
    if given is not None and len(given) != len(trials):
        raise RError("'p' must have the same length as 'x' and 'n'")
    places = list(range(len(trials)))
    if has_nan(totals := successes + trials):
        kept = ~np.isnan(totals)
        places = kept.nonzero()[0].tolist()
        successes, trials = successes[kept], trials[kept]
        given = given if given is None else given[kept]
    hits = successes.tolist()
    tries = trials.tolist()
    null = given if given is None else given.tolist()
    _check_proportions(hits, tries, null)
    if len(tries) == 1:
        name += ", null probability ", "0.5" if null is None else p
        null = null or [0.5]
    elif null is not None:
        name += ", null probabilities ", p
    level = confidence_level(conf_level, is_open=True)
    names = ("p",) if len(places) == 1 else tuple([f"prop {place + 1}" for place in places])
    return htest(
        **_proportion_parts(hits, tries, null, names, alternative, level, correct),
        data_name=phrase(*name),
    )


@builtin("prop.trend.test(x, n, score = seq_along(x))")
def prop_trend_test(x: Lazy, n: Lazy, score: Value | Missing) -> RList:
    """The Cochran-Armitage test for a linear trend of proportions with their `score`."""
    successes, trials = numbers(x.force()), numbers(n.force(), "n")
    if isinstance(score, Missing):
        score = Integer(np.arange(1, len(successes) + 1, dtype=np.int32))
    if not len(successes) == len(trials) == len(scores := as_doubles(score)):
        raise RError("'x', 'n' and 'score' must have the same length")
    listed = " ".join(map(str, as_strings(score)))
    return htest(
        **outcome_parts(counts.proportion_trend(successes, trials, scores), "X-squared"),
        method="Chi-squared Test for Trend in Proportions",
        data_name=f"{x.text} out of {n.text} ,\n using scores: {listed}",
    )
