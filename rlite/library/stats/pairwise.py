"""Comparisons of every pair of groups, and p-values adjusted for their number."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rlite.estimation.extremes import present
from rlite.estimation.hypothesis.multiplicity import METHODS, adjusted
from rlite.estimation.hypothesis.normal_theory import moments
from rlite.estimation.hypothesis.outcome import t_p_value
from rlite.formula.matrices import axis_names
from rlite.library.api import (
    Choice,
    Dots,
    Evaluator,
    Lazy,
    Missing,
    RError,
    Value,
    builtin,
    define,
    method,
)
from rlite.library.base.formatting import format_p_values
from rlite.library.stats import samples
from rlite.library.stats.data_names import phrase
from rlite.library.stats.htest import ALTERNATIVE, joined
from rlite.library.stats.proportion_tests import successes_and_trials
from rlite.runtime.attributes import attr, names_of
from rlite.runtime.build import matrix, name_attrs, named_list, string_array, strings
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.factors import levels_of
from rlite.runtime.frames import is_frame
from rlite.runtime.values import NA_REAL, Array, Character, Double, RList

define(__name__, "p.adjust.methods", strings(METHODS))
_METHOD = "p.adjust.method = p.adjust.methods"


def adjust(p: Array, method: str, n: float | None = None) -> Array:
    """Adjusted p-values; NA stays NA, and by default does not count as a comparison."""
    known, result = ~np.isnan(p), p.copy()
    if n is not None and not n >= np.count_nonzero(known):
        raise RError("n >= lp is not TRUE")
    result[known] = adjusted(p[known], method, int(np.count_nonzero(known) if n is None else n))
    return result


@builtin("p.adjust(p, method = p.adjust.methods, n = length(p))")
def p_adjust(p: Value, method: Choice, n: float | Missing) -> Double:
    """P-values raised to allow for there being `n` tests, by default by Holm's method."""
    result = adjust(as_doubles(p), method, None if isinstance(n, Missing) else n)
    return Double(result, name_attrs(names_of(p)))


def _table(compare: Callable[[int, int], float], levels: Sequence[str], method: str) -> Value:
    size = max(len(levels) - 1, 0)
    table = np.full((size, size), NA_REAL)
    for column in range(size):
        table[column:, column] = [compare(row, column) for row in range(column + 1, size + 1)]
    return matrix(adjust(table.ravel(), method).reshape(size, size), levels[1:], levels[:-1])


@builtin("pairwise.table(compare.levels, level.names, p.adjust.method)")
def pairwise_table(
    r: Evaluator, compare_levels: Function, level_names: Value, p_adjust_method: str
) -> Value:
    """A triangle of the adjusted p-values that `compare.levels(i, j)` gives."""
    return _table(
        lambda i, j: as_doubles(r.call(compare_levels, i + 1, j + 1))[0],
        as_strings(level_names).tolist(),
        r.call("match.arg", p_adjust_method, METHODS),
    )


def _result(
    title: str, name: Value, compare: Callable[[int, int], float], levels: list[str], method: str
) -> RList:
    table = _table(compare, levels, method)
    parts = {"method": title, "data.name": name, "p.value": table, "p.adjust.method": method}
    return named_list(parts, "pairwise.htest")


def _groups(x: Value, g: Value) -> tuple[list[Array], list[str]]:
    factor = samples.used_factor(g)
    return samples.split_by(samples.numbers(x), factor), levels_of(factor).tolist()


def _pooled_comparison(groups: list[Array], alternative: str) -> Callable[[int, int], float]:
    sizes, means, squares = np.array([moments(present(g)) for g in groups]).reshape(-1, 3).T
    df = float((sizes - 1).sum())
    variance = squares.sum() / df

    def compare(i: int, j: int) -> float:
        t = (means[i] - means[j]) / np.sqrt(variance * (1 / sizes[i] + 1 / sizes[j]))
        return t_p_value(t, df, alternative)

    return compare


@builtin(f"pairwise.t.test(x, g, {_METHOD}, pool.sd = !paired, paired = FALSE, {ALTERNATIVE}, ...)")
def pairwise_t_test(
    r: Evaluator,
    x: Lazy,
    g: Lazy,
    p_adjust_method: Choice,
    pool_sd: bool,
    paired: bool,
    alternative: Choice,
    dots: Dots,
) -> RList:
    """A t test of each pair of groups, by default with one standard deviation from all of them."""
    if paired and pool_sd:
        raise RError("pooling of SD is incompatible with paired tests")
    groups, levels = _groups(x.force(), g.force())

    def separately(i: int, j: int) -> Any:
        test = r.call("t.test", groups[i], groups[j], dots, paired=paired, alternative=alternative)
        return test["p.value"]

    compare = _pooled_comparison(groups, alternative) if pool_sd else separately
    title = "paired t tests" if paired else f"t tests with {'non-' * (not pool_sd)}pooled SD"
    return _result(title, f"{x.text} and {g.text}", compare, levels, p_adjust_method)


@builtin(f"pairwise.wilcox.test(x, g, {_METHOD}, paired = FALSE, ...)")
def pairwise_wilcox_test(
    r: Evaluator, x: Lazy, g: Lazy, p_adjust_method: Choice, paired: bool, dots: Dots
) -> RList:
    """Wilcoxon's test of each pair of groups."""
    groups, levels = _groups(x.force(), g.force())
    tests = {
        (i, j): r.call("wilcox.test", groups[i], groups[j], dots, paired=paired)
        for j in range(len(groups))
        for i in range(j + 1, len(groups))
    }
    title, name = tests[1, 0]["method"] if tests else "", f"{x.text} and {g.text}"
    return _result(title, name, lambda i, j: tests[i, j]["p.value"], levels, p_adjust_method)


@builtin(f"pairwise.prop.test(x, n, {_METHOD}, ...)")
def pairwise_prop_test(
    r: Evaluator, x: Lazy, n: Lazy | None, p_adjust_method: Choice, dots: Dots
) -> RList:
    """A test of each pair of proportions."""
    if is_frame(x.force()):
        raise RError("'x' must be a vector or a matrix")
    successes, trials, name = successes_and_trials(x, n)
    kept = (~np.isnan(successes + trials)).nonzero()[0]
    if len(kept) < 2:
        raise RError("too few groups")
    names = axis_names(x.force(), 0)
    levels = [str(k + 1) for k in range(len(kept))] if names is None else names[kept].tolist()

    def compare(i: int, j: int) -> Any:
        return r.call("prop.test", successes[kept[[i, j]]], trials[kept[[i, j]]], dots)["p.value"]

    title = "Pairwise comparison of proportions"
    return _result(title, phrase(*name), compare, levels, p_adjust_method)


@method('print.pairwise.htest(x, digits = max(1L, getOption("digits") - 5L), ...)', visible=False)
def print_pairwise(r: Evaluator, x: RList, digits: int, dots: Dots) -> Value:
    """Show the p-values of pairwise comparisons."""
    r.out.line(f"\n\tPairwise comparisons using {joined(x['method'])} \n")
    r.out.line(f"data:  {joined(x['data.name'])} \n")
    texts = string_array(format_p_values(as_doubles(x["p.value"]), digits, na_form="-"))
    shape = {name: attr(x["p.value"], name) for name in ("dim", "dimnames")}
    r.out.show(Character(texts).with_attrs(shape), dots, quote=False)
    r.out.line(f"\nP value adjustment method: {joined(x['p.adjust.method'])} ")
    return x
