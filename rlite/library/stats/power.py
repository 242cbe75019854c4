"""Power calculations: given all but one of a design's quantities, find the last."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from rlite.estimation.hypothesis import power as formulas
from rlite.estimation.optimize.brent import DEFAULT_TOLERANCE, find_root
from rlite.library.api import Choice, Evaluator, RError, Value, builtin, method, warn
from rlite.library.stats.htest import joined
from rlite.library.stats.univariate_solvers import widened
from rlite.runtime.arithmetic import recycle
from rlite.runtime.build import named_list
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.values import RList

Search = tuple[float, float, str]  # where to look first, and `uniroot`'s rule for looking further
_LEVELS = (1e-10, 1 - 1e-10)
_OPTIONS = (
    'alternative = c("two.sided", "one.sided"), strict = FALSE, tol = .Machine$double.eps^0.25'
)
_DESIGNS = {
    "two.sample": ("Two-sample", "n is number in *each* group"),
    "one.sample": ("One-sample", None),
    "paired": ("Paired", "n is number of *pairs*, sd is std.dev. of *differences* within pairs"),
}


def _check(given: dict[str, Value], listed: str) -> None:
    if sum(value is None for value in given.values()) != 1:
        raise RError(f"exactly one of {listed} must be NULL")
    for name in ("sig.level", "power"):
        if not all(0 <= chance <= 1 for chance in as_doubles(given[name]).tolist()):
            raise RError(f"'{name}' must be numeric in [0, 1]")


def _root(gap: Callable[[float], float], search: Search, tol: float) -> float:
    *limits, rule = search
    ends = [(limit, float(gap(limit))) for limit in limits]
    for name, (_, value) in zip(("lower", "upper"), ends, strict=True):
        if math.isnan(value):
            raise RError(f"f.{name} = f({name}) is NA")
    (low, at_low), (high, at_high) = ends if rule == "no" else widened(gap, ends, rule, 1000)[0]
    if at_low * at_high > 0:
        raise RError("f() values at end points not of opposite sign")
    return find_root(gap, low, high, tol, ends=(at_low, at_high)).x


def _completed(
    given: dict[str, Any],
    power_of: Callable[..., float],
    search: Callable[[str, dict[str, float]], Search],
    tol: float,
) -> dict[str, Any]:
    """`given` ends with the power, and `power_of` takes the rest in order."""
    (unknown,) = (name for name, value in given.items() if value is None)
    known = {name: as_doubles(value) for name, value in given.items() if name != unknown}
    sizes = [len(column) for column in known.values()]
    if unknown == "power":
        count = max(sizes) if min(sizes) else 0
        design = [each[0] if count == 1 else recycle(each, count) for each in known.values()]
        return given | {unknown: power_of(*design)}
    if set(sizes) != {1}:
        raise RError(f"to find '{unknown}', each of the other quantities must be a single number")
    fixed = {name: column.item() for name, column in known.items()}

    def gap(x: float) -> float:
        *design, target = (fixed.get(name, x) for name in given)
        return float(power_of(*design) - target)

    return given | {unknown: _root(gap, search(unknown, fixed), tol)}


def _result(parts: dict[str, Any], note: str | None, title: str) -> RList:
    return named_list(parts | {"note": note, "method": f"{title} power calculation"}, "power.htest")


def _t_search(unknown: str, fixed: dict[str, float]) -> Search:
    if unknown == "sd":
        return fixed["delta"] * 1e-7, fixed["delta"] * 1e7, "downX"
    if unknown == "delta":
        return fixed["sd"] * 1e-7, fixed["sd"] * 1e7, "upX"
    return (2, 1e7, "upX") if unknown == "n" else (*_LEVELS, "yes")


@builtin(
    "power.t.test(n = NULL, delta = NULL, sd = 1, sig.level = 0.05, power = NULL,"
    f' type = c("two.sample", "one.sample", "paired"), {_OPTIONS})'
)
def power_t_test(
    r: Evaluator,
    n: Value,
    delta: Value,
    sd: Value,
    sig_level: Value,
    power: Value,
    type: Choice,
    alternative: Choice,
    strict: bool,
    tol: float,
) -> RList:
    """The power of a t test, or whichever other of its quantities is NULL."""
    tails, groups = 1 + (alternative == "two.sided"), 1 + (type == "two.sample")
    delta = r.call("abs", delta) if tails == 2 and delta is not None else delta
    given = {"n": n, "delta": delta, "sd": sd, "sig.level": sig_level, "power": power}
    _check(given, "'n', 'delta', 'sd', 'power', and 'sig.level'")
    power_of = partial(formulas.t_power, samples=groups, tails=tails, is_strict=strict)
    title, note = _DESIGNS[type]
    found = _completed(given, power_of, _t_search, tol)
    return _result(found | {"alternative": alternative}, note, f"{title} t test")


def _proportion_search(unknown: str, fixed: dict[str, float]) -> Search:
    if unknown in ("p1", "p2"):
        return (0, fixed["p2"], "yes") if unknown == "p1" else (fixed["p1"], 1, "yes")
    return (1, 1e7, "upX") if unknown == "n" else (*_LEVELS, "upX")


@builtin(
    f"power.prop.test(n = NULL, p1 = NULL, p2 = NULL, sig.level = 0.05, power = NULL, {_OPTIONS})"
)
def power_prop_test(
    n: Value,
    p1: Value,
    p2: Value,
    sig_level: Value,
    power: Value,
    alternative: Choice,
    strict: bool,
    tol: float,
) -> RList:
    """The power of a comparison of two proportions, or whichever other quantity is NULL."""
    given = {"n": n, "p1": p1, "p2": p2, "sig.level": sig_level, "power": power}
    _check(given, "'n', 'p1', 'p2', 'power', and 'sig.level'")
    tails = 1 + (alternative == "two.sided")
    power_of = partial(formulas.proportion_power, tails=tails, is_strict=strict)
    found = _completed(given, power_of, _proportion_search, tol)
    for name in ("p1", "p2", "sig.level"):
        if given[name] is None and not 0 <= found[name] <= 1:
            warn(f"No {name} in [0, 1] can be found to achieve the desired power")
    note = _DESIGNS["two.sample"][1]
    return _result(
        found | {"alternative": alternative}, note, "Two-sample comparison of proportions"
    )


def _anova_search(unknown: str, fixed: dict[str, float]) -> Search:
    if unknown.endswith(".var"):
        other = fixed["within.var" if unknown == "between.var" else "between.var"]
        return other * 1e-7, other * 1e7, "no"
    low, high = {"groups": (2.0, 100.0), "n": (2.0, 1e5)}.get(unknown, _LEVELS)
    return low, high, "no"


@builtin(
    "power.anova.test(groups = NULL, n = NULL, between.var = NULL, within.var = NULL,"
    " sig.level = 0.05, power = NULL)"
)
def power_anova_test(
    groups: Value, n: Value, between_var: Value, within_var: Value, sig_level: Value, power: Value
) -> RList:
    """The power of a balanced one-way design, or whichever other of its quantities is NULL."""
    given = {"groups": groups, "n": n, "between.var": between_var, "within.var": within_var}
    given |= {"sig.level": sig_level, "power": power}
    _check(given, "'groups', 'n', 'between.var', 'within.var', 'power', and 'sig.level'")
    if np.any(as_doubles(groups) < 2):
        raise RError("number of groups must be at least 2")
    if np.any(as_doubles(n) < 2):
        raise RError("number of observations in each group must be at least 2")
    found = _completed(given, formulas.one_way_power, _anova_search, DEFAULT_TOLERANCE)
    return _result(found, "n is number in each group", "Balanced one-way analysis of variance")


@method('print.power.htest(x, digits = getOption("digits"), ...)', visible=False)
def print_power(r: Evaluator, x: RList, digits: int) -> Value:
    """Show the quantities of a power calculation."""
    r.out.line(f"\n     {joined(x['method'])} \n")
    for name, value in x.items():
        if name not in ("method", "note"):
            text = as_strings(r.call("format", RList([value]), digits=digits))[0]
            r.out.line(f"{name:>15} = {text}")
    r.out.line("" if x["note"] is None else f"\nNOTE: {joined(x['note'])}\n")
    return x
