"""Densities, probabilities and quantiles: the d, p and q functions of each distribution."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np

from rlite.estimation import distributions
from rlite.estimation.probability import ranks
from rlite.estimation.probability.birthday import coincidence_chance, group_size
from rlite.estimation.probability.special import log_factorial
from rlite.library.api import MISSING, Doubles, Missing, RError, Value, builtin
from rlite.library.stats.distribution_arguments import (
    Flag,
    evaluate,
    evaluate_table,
    gamma_scale,
    is_by_mean,
    reciprocal,
    warn_of_fractions,
)

Run = Callable[..., Value]  # takes a tuple of the point and the parameters, and then the flags
Maker = Callable[[str], Run]  # takes the letter d, p or q

_TAILS = "lower.tail = TRUE, log.p = FALSE"
# For each letter: the first formal, the last ones, and the help.
_FORMS = {
    "d": ("x", "log = FALSE", "Density at `x`, or for counts the chance of it, in the {}."),
    "p": ("q", _TAILS, "Chance of at most `q` in the {}."),
    "q": ("p", _TAILS, "Quantiles of the {}."),
}


def _parameter_names(formals: str) -> list[str]:
    """The last underscore keeps `lambda` from being a keyword."""
    return [formal.split(" =")[0].replace(".", "_") + "_" for formal in formals.split(", ")]


def _declare(
    name: str,
    formals: str,
    title: str,
    make: Maker | None = None,
    optional: str = "",
    letters: str = "dpq",
) -> None:
    """Declare a distribution's functions. The `optional` formals are MISSING if left out."""
    for letter in letters:
        first, last, help_text = _FORMS[letter]
        numbers, flags = _parameter_names(f"{first}, {formals}"), _parameter_names(last)
        run = (make or _plain(name))(letter)
        # A builtin's parameters must be named after its formals, so the body is written out.
        source = (
            f"lambda {', '.join(numbers + flags)}: run(({', '.join(numbers)}), {', '.join(flags)})"
        )
        body = eval(source, {"run": run, "__name__": __name__})
        body.__doc__ = help_text.format(title)
        body.__annotations__ = (
            dict.fromkeys(numbers, Value)
            | dict.fromkeys(_parameter_names(optional), Value | Missing)
            | dict.fromkeys(flags, Flag)
        )
        builtin(f"{letter}{name}({first}, {formals}, {last})", module=__name__)(body)


def _plain(name: str) -> Maker:
    return lambda letter: partial(evaluate, getattr(distributions, letter + name))


def _chosen(choose: Callable[..., tuple[Any, ...]]) -> Maker:
    """`choose` turns R's parameters into the name of a distribution and its own parameters."""

    def run(letter: str, args: tuple[Any, ...], *flags: bool) -> Value:
        name, *parameters = choose(*args[1:])
        return evaluate(getattr(distributions, letter + name), (args[0], *parameters), *flags)

    return lambda letter: partial(run, letter)


def _of_counts(make: Maker) -> Maker:
    density = make("d")

    def checked(args: tuple[Any, ...], log: bool) -> Value:
        warn_of_fractions(args[0])
        return density(args, log)

    return lambda letter: checked if letter == "d" else make(letter)


def _tabulated(table: Callable[..., ranks.Table], tail: Callable[..., float]) -> Maker:
    methods: dict[str, Any] = {"d": ranks.density, "p": tail, "q": ranks.quantile}
    return lambda letter: partial(evaluate_table, table, methods[letter])


def _noncentral(name: str, formals: str, title: str) -> None:
    make = _chosen(
        lambda *given: (name, *given[:-1]) if given[-1] is MISSING else ("n" + name, *given)
    )
    _declare(name, formals, f"{title} distribution, which `ncp` makes non-central", make, "ncp")


def _negative_binomial(size: Value, prob: Value, mu: Value) -> tuple[Any, ...]:
    return ("nbinom_mean", size, mu) if is_by_mean(prob, mu) else ("nbinom", size, prob)


_declare("norm", "mean = 0, sd = 1", "normal distribution")
_declare("lnorm", "meanlog = 0, sdlog = 1", "log-normal distribution")
_declare("unif", "min = 0, max = 1", "uniform distribution from `min` to `max`")
_declare("weibull", "shape, scale = 1", "Weibull distribution")
_declare("logis", "location = 0, scale = 1", "logistic distribution")
_declare("cauchy", "location = 0, scale = 1", "Cauchy distribution")
_declare("tukey", "nmeans, df, nranges = 1", "distribution of the studentized range", letters="pq")
_declare(
    "exp",
    "rate = 1",
    "exponential distribution, whose mean is `1/rate`",
    _chosen(lambda rate: ("exp", reciprocal(rate))),
)
_declare(
    "gamma",
    "shape, rate = 1, scale = 1/rate",
    "gamma distribution, given its rate or its scale",
    _chosen(lambda shape, rate, scale: ("gamma", shape, gamma_scale(rate, scale))),
    optional="rate, scale",
)
_noncentral("t", "df, ncp", "t")
_noncentral("chisq", "df, ncp = 0", "chi-squared")
_noncentral("f", "df1, df2, ncp", "F")
_noncentral("beta", "shape1, shape2, ncp = 0", "beta")

for _name, _formals, _title in (
    ("binom", "size, prob", "binomial distribution of successes in `size` trials"),
    ("pois", "lambda", "Poisson distribution with mean `lambda`"),
    ("geom", "prob", "geometric distribution of failures before the first success"),
    ("hyper", "m, n, k", "distribution of white balls in `k` draws from `m` white and `n` black"),
):
    _declare(_name, _formals, _title, _of_counts(_plain(_name)))
_declare(
    "nbinom",
    "size, prob, mu",
    "negative binomial distribution of failures before `size` successes, with mean `mu`",
    _of_counts(_chosen(_negative_binomial)),
    optional="prob, mu",
)
_declare(
    "signrank",
    "n",
    "distribution of Wilcoxon's signed rank statistic",
    _tabulated(ranks.signed_rank, ranks.rounded_distribution),
)
_declare(
    "wilcox",
    "m, n",
    "distribution of Wilcoxon's rank sum statistic",
    _tabulated(ranks.rank_sum, ranks.distribution),
)


@lru_cache(maxsize=4)  # a search or a chain asks of the same counts again and again
def _multinomial_counts(cells: bytes) -> tuple[list[float], float, list[float]]:
    """The rounded counts, their sum, and the terms of the log of their multinomial coefficient."""
    counts = np.trunc(np.frombuffer(cells) + 0.5).tolist()
    if not (trials := sum(counts)) >= 0 or min(counts) < 0:
        raise RError("'x' must be non-negative")
    return counts, trials, [log_factorial(trials), *[-log_factorial(count) for count in counts]]


@builtin("dmultinom(x, size = NULL, prob, log = FALSE)")
def dmultinom(x: Doubles, size: float | None, prob: Doubles, log: bool) -> float:
    """Chance of the counts `x` in the multinomial distribution."""
    if len(x) != len(prob):
        raise RError("x[] and prob[] must be equal length vectors.")
    weights = prob.tolist()
    if not 0 < (total := sum(weights)) < math.inf or min(weights) < 0:
        raise RError("probabilities must be finite, non-negative and not all 0")
    counts, trials, arrangements = _multinomial_counts(x.tobytes())
    if size is not None and size != trials:
        raise RError("size != sum(x), i.e. one is wrong")
    terms = [
        count * (math.log(share) if (share := weight / total) else -math.inf)
        for count, weight in zip(counts, weights, strict=True)
        if count
    ]
    chance = math.fsum(terms + arrangements)
    return chance if log else math.exp(chance)


@builtin("pbirthday(n, classes = 365, coincident = 2)")
def pbirthday(n: float, classes: float, coincident: int) -> float:
    """Chance that at least `coincident` of `n` people share one of `classes` birthdays."""
    return coincidence_chance(n, classes, coincident)


@builtin("qbirthday(prob = 0.5, classes = 365, coincident = 2)")
def qbirthday(prob: float, classes: float, coincident: int) -> float:
    """The fewest people among whom a shared birthday has at least the chance `prob`."""
    return group_size(prob, classes, coincident)
