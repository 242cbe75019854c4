"""The Kolmogorov-Smirnov tests, and the distribution of the two-sample statistic."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.estimation.arrays import distinct
from rlite.estimation.extremes import present
from rlite.estimation.hypothesis import smirnov
from rlite.interpreter.parameters import to_function
from rlite.library.api import (
    Caller,
    Choice,
    Count,
    Dots,
    Doubles,
    Evaluator,
    Lazy,
    RError,
    builtin,
    method,
    warn,
)
from rlite.library.stats import samples
from rlite.library.stats.data_names import data_name
from rlite.library.stats.htest import ALTERNATIVE, htest, named, with_parts
from rlite.runtime.attributes import inherits, is_numeric
from rlite.runtime.build import class_attr
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles
from rlite.runtime.errors import check_length
from rlite.runtime.seed import random_stream
from rlite.runtime.values import Array, Attrs, Character, RList

_STATISTICS = {"two.sided": "D", "greater": "D^+", "less": "D^-"}
_RELATIONS = {"greater": "above", "less": "below"}
_CLASS: Attrs = {"class": class_attr(("ks.test", "htest"))}
_EXACT_PAIRS_BELOW = 10000
_OPTIONS = f"sizes, z = NULL, {ALTERNATIVE}, exact = TRUE, simulate = FALSE, B = 2000"


def _by_formula(r: Evaluator, name: str, frame: RList, dots: Dots) -> RList:
    if len(frame) == 1:
        return with_parts(r.call(name, frame.data[0], dots), data_name=samples.frame_name(frame))
    test = samples.by_two_groups(r, name, frame, dots)
    return with_parts(test, response=frame.items()[0][0], groups=samples.two_levels(frame))


samples.formula_test(__name__, "ks.test", _by_formula)


def _design(sizes: Array, pooled: Array | None) -> tuple[tuple[int, int], Array]:
    """The two sample sizes, and the sizes of the groups of tied values."""
    if len(sizes) != 2:
        raise RError("argument 'sizes' must be a vector of length 2")
    for name, size in zip("xy", sizes.tolist(), strict=True):
        if not size >= 1:
            raise RError(f"not enough '{name}' data")
    m, n = map(check_length, sizes.tolist())
    if pooled is not None and len(pooled) != m + n:
        raise RError("'z' must hold the values of both samples")
    if pooled is None or len(distinct(pooled)) == m + n:
        return (m, n), np.ones(m + n, dtype=np.int64)
    return (m, n), np.unique(pooled, return_counts=True)[1]


def _tail_function(
    r: Evaluator, sizes: Array, pooled: Array | None, side: str, exact: bool, simulations: int
) -> Callable[[float, bool], float]:
    """Gives the chance of a distance below the one given, or else of at least that."""
    (m, n), ties = _design(sizes, pooled)
    if simulations:
        drawn = smirnov.random_distances(random_stream(r), simulations, (m, n), ties, side)
        return lambda d, lower: float(
            np.mean((drawn < (smirnov.lattice_limit(d, m, n) - 0.5) / (m * n)) == lower)
        )
    if exact:
        return lambda d, lower: smirnov.two_sample_tail(d, (m, n), ties, side, lower)
    scale = math.sqrt(m * n / (m + n))
    return lambda d, lower: smirnov.limiting_tail(scale * d, side == "two.sided", lower)


@builtin(f"psmirnov(q, {_OPTIONS}, lower.tail = TRUE, log.p = FALSE)")
def psmirnov(
    r: Evaluator,
    q: Doubles,
    sizes: Doubles,
    z: Doubles | None,
    alternative: Choice,
    exact: bool,
    simulate: bool,
    b: Count,
    lower_tail: bool,
    log_p: bool,
) -> Array:
    """Chance that the two-sample Kolmogorov-Smirnov distance is below `q`."""
    tail = _tail_function(r, sizes, z, alternative, exact, b * simulate)
    chances = np.array([tail(d, lower_tail) if d == d else d for d in q.tolist()])
    return np.log(chances) if log_p else chances


@builtin(f"qsmirnov(p, {_OPTIONS})")
def qsmirnov(
    r: Evaluator,
    p: Doubles,
    sizes: Doubles,
    z: Doubles | None,
    alternative: Choice,
    exact: bool,
    simulate: bool,
    b: Count,
) -> Array:
    """Quantiles of the two-sample Kolmogorov-Smirnov distance."""
    tail = _tail_function(r, sizes, z, alternative, exact, b * simulate)
    m, n = sizes.astype(np.int64).tolist()
    if m * n < _EXACT_PAIRS_BELOW:
        steps = distinct(np.subtract.outer(np.arange(m + 1) * n, np.arange(n + 1) * m)) / (m * n)
    else:
        steps = np.arange(-_EXACT_PAIRS_BELOW, _EXACT_PAIRS_BELOW + 1) / (_EXACT_PAIRS_BELOW + 1)

    steps = steps[steps >= 0] if alternative == "two.sided" else steps

    def quantile(chance: float) -> float:
        place = bisect_left(steps.tolist(), chance, key=lambda d: tail(d, True))
        return steps.item(place) if place < len(steps) else math.inf

    return np.array([quantile(chance) if 0 <= chance <= 1 else math.nan for chance in p.tolist()])


@builtin(f"rsmirnov(n, sizes, z = NULL, {ALTERNATIVE})")
def rsmirnov(
    r: Evaluator, n: Count, sizes: Doubles, z: Doubles | None, alternative: Choice
) -> Array:
    """`n` random values of the two-sample Kolmogorov-Smirnov distance."""
    return smirnov.random_distances(
        random_stream(r), check_length(n), *_design(sizes, z), alternative
    )


def _two_samples(
    r: Evaluator, x: Array, y: Array, side: str, exact: bool | None, simulations: int
) -> tuple[float, float, bool]:
    pooled, sizes = np.concatenate((x, y)), np.array([len(x), len(y)])
    exact = len(x) * len(y) < _EXACT_PAIRS_BELOW if exact is None else exact
    distance = smirnov.two_sample_distance(x, y, side) if len(y) else 0.0
    tail = _tail_function(
        r, sizes, pooled, side, exact and not simulations, simulations * (distance > 0)
    )
    if not exact and not simulations and len(distinct(pooled)) < len(pooled):
        warn("p-value will be approximate in the presence of ties")
    p_value = tail(distance, False)
    return (
        distance,
        (1 + simulations * p_value) / (simulations + 1) if simulations else p_value,
        exact,
    )


def _one_sample(
    x: Array, chances: Array, side: str, exact: bool | None
) -> tuple[float, float, bool]:
    if len(chances) != len(x):
        raise RError("'y' must give one probability for each value")
    if has_ties := np.count_nonzero(x[1:] == x[:-1]) > 0:
        warn("ties should not be present for the one-sample Kolmogorov-Smirnov test")
    exact = len(x) < smirnov.EXACT_BELOW and not has_ties if exact is None else exact
    distance, is_two_sided = smirnov.one_sample_distance(chances, side), side == "two.sided"
    if exact:
        return distance, smirnov.one_sample_tail(distance, len(x), is_two_sided), exact
    return distance, smirnov.limiting_tail(math.sqrt(len(x)) * distance, is_two_sided), exact


@method(
    f"ks.test.default(x, y, ..., {ALTERNATIVE}, exact = NULL, simulate.p.value = FALSE, B = 2000)"
)
def ks_test(
    r: Evaluator,
    caller: Caller,
    x: Lazy,
    y: Lazy,
    dots: Dots,
    alternative: Choice,
    exact: bool | None,
    simulate_p_value: bool,
    b: Count,
) -> Any:
    """The Kolmogorov-Smirnov test that `x` has the distribution of the sample `y`.

    If `y` is a distribution function or its name, such as "pnorm", `...` gives its parameters.
    """
    values, other = x.force(), y.force()
    first = present(as_doubles(values) if inherits(values, "ordered") else samples.numbers(values))
    if not len(first):
        raise RError("not enough 'x' data")
    if is_pair := is_numeric(other) or inherits(other, "ordered"):
        if len(dots):
            warn(f"Parameter(s) {', '.join(name or '' for name, _ in dots.items())} ignored")
        second = present(as_doubles(other))
        found = _two_samples(r, first, second, alternative, exact, b * simulate_p_value)
    elif isinstance(other, (str, Function, Character)):
        first = np.sort(first)
        chances = as_doubles(r.call(to_function(other, caller), first, dots))
        found = _one_sample(first, chances, alternative, exact)
    else:
        raise RError("'y' must be numeric or a function or a string naming a valid function")
    distance, p_value, exact = found
    way = "Monte-Carlo" if is_pair and simulate_p_value else "Exact" if exact else "Asymptotic"
    rival = "that of y" if is_pair else "the null hypothesis"
    claim = f"the CDF of x lies {_RELATIONS.get(alternative)} {rival}"
    return htest(
        statistic=named(_STATISTICS[alternative], distance),
        p_value=min(max(p_value, 0.0), 1.0),
        alternative="two-sided" if alternative == "two.sided" else claim,
        method=f"{way} {'two' if is_pair else 'one'}-sample Kolmogorov-Smirnov test",
        data_name=data_name(x, y if is_pair else None),
        exact=exact,
    ).with_attrs(_CLASS)
