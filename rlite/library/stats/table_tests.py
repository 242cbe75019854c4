"""Tests of one-way and two-way tables."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from rlite.estimation.arrays import EPSILON
from rlite.estimation.extremes import greatest, least
from rlite.estimation.hypothesis import contingency
from rlite.estimation.hypothesis.network import fisher_p_value
from rlite.estimation.hypothesis.outcome import chi_squared_outcome
from rlite.library.api import (
    Count,
    Doubles,
    Evaluator,
    Lazy,
    Missing,
    Promise,
    RError,
    Value,
    builtin,
    not_supported,
    warn,
)
from rlite.library.base.tables import count_cells
from rlite.library.stats.data_names import data_name
from rlite.library.stats.htest import (
    confidence,
    confidence_level,
    htest,
    named,
    outcome_parts,
)
from rlite.library.stats.proportion_tests import ROUGH
from rlite.library.stats.samples import used_factor
from rlite.runtime.attributes import dim_of, is_number_like, names_of
from rlite.runtime.build import boxed, logicals, name_attrs, shape_attrs, string_array, strings
from rlite.runtime.code import Call
from rlite.runtime.coerce import as_doubles, as_vector
from rlite.runtime.deferred import deferred
from rlite.runtime.factors import as_factor, levels_of
from rlite.runtime.frames import is_frame
from rlite.runtime.number_text import number_text
from rlite.runtime.seed import random_stream
from rlite.runtime.subset import take
from rlite.runtime.values import (
    MAX_INTEGER,
    Array,
    Character,
    Double,
    Integer,
    RList,
    Vector,
    length,
)
from rlite.syntax.deparse import deparse

_LONGEST_TITLE = 30


def _as_table(r: Evaluator, x: Promise) -> Any:
    return r.call("as.matrix", table) if is_frame(table := x.force()) else table


def checked_counts(x: Value) -> Array:
    """The entries of a table, in its shape."""
    counts = as_doubles(x) if is_number_like(x) or x is None else np.array([math.nan])
    if len(counts) and not 0 <= least(counts) <= greatest(counts) < math.inf:
        raise RError("all entries of 'x' must be nonnegative and finite")
    return counts.reshape(dim_of(x) or -1, order="F")


def cross_table(*variables: Promise, keeps_levels: bool = False) -> Integer:
    """The table of the cases that are complete, each variable titled as it was written."""
    *firsts, last = (f"'{name}'" for name in "xyz"[: len(variables)])
    listed = ", ".join(firsts) + ("," if len(firsts) > 1 else "") + f" and {last}"
    if len({length(variable.force()) for variable in variables}) > 1:
        raise RError(f"{listed} must have the same length")
    factors = [as_factor(variable.force()) for variable in variables]
    complete = np.logical_and.reduce([factor.data > 0 for factor in factors]).nonzero()[0]
    factors = [take(factor, complete) for factor in factors]
    factors = factors if keeps_levels else list(map(used_factor, factors))
    if min(len(levels_of(factor)) for factor in factors[:2]) < 2:
        raise RError("'x' and 'y' must have at least 2 levels")
    titles = [variable.text for variable in variables]
    return count_cells(factors, [title if len(title) <= _LONGEST_TITLE else "" for title in titles])


def _simulated(title: str, count: int) -> str:
    return f"{title} with simulated p-value\n\t (based on {number_text(count)} replicates)"


def _independence(counts: Array) -> tuple[Array, Callable[[], Array]]:
    """The expected counts, and a way to the variances of the departures from them."""
    rows, columns = np.add.reduce(counts, 1, keepdims=True), np.add.reduce(counts, 0)
    total = sum(columns.tolist())
    expected = rows * columns / total
    return expected, lambda: expected * (1 - rows / total) * (1 - columns / total)


def _given_chances(counts: Array, chances: Array) -> tuple[Array, Callable[[], Array]]:
    expected = np.add.reduce(counts) * chances
    return expected, lambda: expected * (1 - chances)


def _chances(p: Array | Missing, cells: int, rescale: bool) -> Array:
    if cells == 1:
        raise RError("'x' must at least have 2 elements")
    if isinstance(p, Missing):
        return np.full(cells, 1 / cells)
    if len(p) != cells:
        raise RError("'x' and 'p' must have the same number of elements")
    if not least(p) >= 0:
        raise RError("probabilities must be non-negative.")
    if abs(np.add.reduce(p) - 1) <= EPSILON**0.5:
        return p
    if not rescale:
        raise RError("probabilities must sum to 1.")
    return p / p.sum()


def _cell_parts(
    observed: Vector, counts: Array, expected: Array, variances: Callable[[], Array]
) -> dict[str, Any]:
    attrs = name_attrs(names_of(observed))
    if counts.ndim == 2:
        attrs = shape_attrs(counts.shape)
        if (dimnames := observed.attr("dimnames")) is not None:
            attrs["dimnames"] = dimnames

    def departures(spread: Callable[[], Array]) -> Double:
        def make() -> Array:
            return ((counts - expected) / np.sqrt(spread())).ravel(order="F")

        return deferred(Double, counts.size, make, observed.attrs)

    return {
        "observed": observed,
        "expected": Double(expected.ravel(order="F"), attrs),
        "residuals": departures(lambda: expected),
        "stdres": departures(variances),
    }


@lru_cache(maxsize=16)  # a simulation tests the same expression many times
def _code_lines(code: Call) -> Character:
    return strings(deparse(code))


def _name_in_lines(*arguments: Value) -> Character:
    """`data_name`, but a long argument keeps its line breaks."""

    def make() -> Array:
        return string_array([" and ".join("\n".join(deparse(code)) for code in arguments)])

    return deferred(Character, 1, make)


def _chisq_table(r: Evaluator, x: Promise, y: Promise) -> tuple[Vector, Value]:
    table = _as_table(r, x)
    if len(dim := dim_of(table) or ()) == 2 and min(dim) == 1:
        table, dim = boxed(table).replace_attrs(None), ()
    if len(dim) != 2 and y.force() is not None:
        return cross_table(Promise.of(table, x.expr), y), _name_in_lines(x.expr, y.expr)
    if len(dim) > 2:
        raise RError("invalid 'x'")
    return as_vector(table), _code_lines(x.expr) if isinstance(x.expr, Call) else data_name(x)


@builtin(
    "chisq.test(x, y = NULL, correct = TRUE, p = rep(1/length(x), length(x)), rescale.p = FALSE,"
    " simulate.p.value = FALSE, B = 2000)"
)
def chisq_test(
    r: Evaluator,
    x: Lazy,
    y: Lazy,
    correct: bool,
    p: Doubles | Missing,
    rescale_p: bool,
    simulate_p_value: bool,
    b: Count,
) -> RList:
    """Pearson's test of independence in a table or between two factors, or of the fit of counts.

    A vector of counts is compared with the chances `p`, which are equal by default.
    """
    observed, name = _chisq_table(r, x, y)
    counts, simulated = checked_counts(observed), None
    if not np.count_nonzero(counts):
        raise RError("at least one entry of 'x' must be positive")
    if counts.ndim == 2:
        title, df = "Pearson's Chi-squared test", (len(counts) - 1) * (counts.shape[1] - 1)
        expected, variances = _independence(counts)
        if simulate_p_value and expected.all():
            simulated = contingency.simulated_independence(random_stream(r), counts, expected, b)
        elif simulate_p_value:
            warn("cannot compute simulated p-value with zero marginals")
    else:
        title, df = "Chi-squared test for given probabilities", len(counts) - 1.0
        chances = _chances(p, len(counts), rescale_p)
        expected, variances = _given_chances(counts, chances)
        if simulate_p_value:
            simulated = contingency.simulated_fit(random_stream(r), counts, chances, b)
    cells, flat = counts.ravel(order="F"), expected.ravel(order="F")
    corrects = correct and counts.shape == (2, 2) and simulated is None
    if corrects and least(abs(cells - flat)):
        title += " with Yates' continuity correction"
    statistic = contingency.pearson_statistic(cells, flat, corrects)
    parts = outcome_parts(chi_squared_outcome(statistic, df), "X-squared")
    if simulated is not None:
        parts |= {"parameter": logicals([0], ["df"], np.array([True])), "p_value": simulated}
        title = _simulated(title, b)
    elif least(flat) < 5:
        warn(ROUGH)
    return htest(
        **parts, method=title, data_name=name, **_cell_parts(observed, counts, expected, variances)
    )


def _two_way(r: Evaluator, x: Promise, y: Promise) -> tuple[Array, Value]:
    if len(dim_of(table := _as_table(r, x)) or ()) == 2:
        return checked_counts(table), data_name(x)
    if y.force() is None:
        raise RError("if 'x' is not a matrix, 'y' must be given")
    return checked_counts(cross_table(x, y, keeps_levels=True)), data_name(x, y)


def odds_parts(
    tables: Array, name: str, null: float, side: str, level: float | None
) -> dict[str, Any]:
    ratio = contingency.OddsRatio(tables)
    parts: dict[str, Any] = {"p_value": ratio.p_value(null, side)}
    if level is not None:
        parts["conf_int"] = confidence(lambda: ratio.interval(side, level), level)
    estimate = deferred(Double, 1, lambda: np.array([ratio.estimate()]), name_attrs([name]))
    return parts | {"estimate": estimate, "null_value": named(name, null)}


@builtin(
    "fisher.test(x, y = NULL, workspace = 2e+05, hybrid = FALSE,"
    " hybridPars = c(expect = 5, percent = 80, Emin = 1), control = list(), or = 1,"
    ' alternative = "two.sided", conf.int = TRUE, conf.level = 0.95, simulate.p.value = FALSE,'
    " B = 2000)",
    ignore=("workspace", "hybridPars", "control"),
)
def fisher_test(
    r: Evaluator,
    x: Lazy,
    y: Lazy,
    hybrid: bool,
    or_: float,
    alternative: Literal["two.sided", "less", "greater"],
    conf_int: bool,
    conf_level: Value,
    simulate_p_value: bool,
    b: Count,
) -> RList:
    """Fisher's exact test of independence in a table; for 2 by 2, also of the odds ratio."""
    counts, name = _two_way(r, x, y)
    if min(counts.shape) < 2:
        raise RError("'x' must have at least 2 rows and columns")
    if counts.max() > MAX_INTEGER:
        raise RError("'x' has entries too large to be integer")
    table, title = np.rint(counts).astype(np.int64), "Fisher's Exact Test for Count Data"
    if np.count_nonzero(table != counts) and not np.allclose(table, counts, rtol=1.5e-8):
        warn(f"'x' has been rounded to integer: {r.call('all.equal', counts, np.rint(counts))}")
    if table.shape == (2, 2):
        if not or_ >= 0:
            raise RError("'or' must be a single number between 0 and Inf")
        level = confidence_level(conf_level, is_open=True) if conf_int else None
        parts = odds_parts(table[None], "odds ratio", or_, alternative, level)
    elif simulate_p_value:
        table = table[table.any(axis=1)][:, table.any(axis=0)]
        if min(table.shape) < 2:
            raise RError(
                f"need 2 or more non-zero {'row' if len(table) < 2 else 'column'} marginals"
            )
        parts = {"p_value": contingency.simulated_fisher(random_stream(r), table, b)}
        title = _simulated(title, b)
    elif hybrid:
        raise not_supported("argument 'hybrid'")
    else:
        parts = {"p_value": fisher_p_value(table)}
    return htest(**parts, alternative=alternative, method=title, data_name=name)


@builtin("mcnemar.test(x, y = NULL, correct = TRUE)")
def mcnemar_test(r: Evaluator, x: Lazy, y: Lazy, correct: bool) -> RList:
    """McNemar's test that a square table of paired responses is symmetric."""
    counts, name = _two_way(r, x, y)
    if not 2 <= len(counts) == counts.shape[1]:
        if y.force() is not None:
            raise RError("'x' and 'y' must have the same number of levels (minimum 2)")
        raise RError("'x' must be square with at least two rows and columns")
    outcome, is_corrected = contingency.symmetry(counts, correct)
    return htest(
        **outcome_parts(outcome, "McNemar's chi-squared"),
        method="McNemar's Chi-squared test"
        + (" with continuity correction" if is_corrected else ""),
        data_name=name,
    )
