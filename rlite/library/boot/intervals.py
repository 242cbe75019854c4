"""Bootstrap confidence intervals, and the empirical influence of each case."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from rlite.estimation import bootstrap
from rlite.estimation.distributions import qnorm
from rlite.formula.matrices import as_columns
from rlite.library.api import (
    MISSING,
    Dots,
    Doubles,
    Evaluator,
    Integers,
    MatchedCall,
    Missing,
    RError,
    Strings,
    Value,
    builtin,
    method,
    warn,
)
from rlite.library.base.formatting import format_numbers
from rlite.library.boot.resampling import evaluator, plan_of, strata_codes
from rlite.library.stats.htest import joined
from rlite.runtime.attributes import attr, names_of
from rlite.runtime.build import doubles, from_array, matrix, named_list, to_value
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import row_count
from rlite.runtime.number_text import number_text
from rlite.runtime.rounding import round_decimals
from rlite.runtime.values import Array, RList

# Each kind of interval: its name in `type`, its heading, and what the notes call it.
_KINDS = {
    "normal": ("norm", "     Normal        ", ""),
    "basic": ("basic", "     Basic         ", "Basic"),
    "student": ("stud", "   Studentized     ", "Studentized"),
    "percent": ("perc", "    Percentile     ", "Percentile"),
    "bca": ("bca", "      BCa          ", "BCa"),
}
_STABLE_RANK = 10


def _jackknife(of: Callable[[Array], float], strata: Array, adds: bool) -> Array:
    """From leaving out each case in turn, or else from doubling it."""
    cases, sizes = np.arange(len(strata)), np.bincount(strata)[strata]
    changed = [of(np.append(cases, case) if adds else np.delete(cases, case)) for case in cases]
    return (np.array(changed) - of(cases)) * (sizes + 1 if adds else 1 - sizes)


def _infinitesimal(of: Callable[[Array], float], strata: Array, step: float) -> Array:
    weights = 1 / np.bincount(strata)[strata]

    def tilted(case: int) -> float:
        moved = weights * (1 - step * (strata == strata[case]))
        moved[case] += step
        return of(moved)

    return (np.array([tilted(case) for case in range(len(strata))]) - of(weights)) / step


@builtin(
    "empinf(boot.out = NULL, data = NULL, statistic = NULL, type = NULL, stype = NULL, index = 1,"
    " t = NULL, strata = rep(1, n), eps = 0.001, ...)"
)
def empinf(
    r: Evaluator,
    boot_out: RList | None,
    data: Value,
    statistic: Value,
    type: Literal["inf", "jack", "pos", "reg"] | None,
    stype: str | None,
    index: int,
    t: Doubles | None,
    strata: Value | Missing,
    eps: float,
    dots: Dots,
) -> Any:
    """How much each case moves a statistic: by regression, a jackknife, or differentiation."""
    if boot_out is not None:
        if boot_out["strata"] is None:
            raise RError("influence values cannot be found from a parametric bootstrap")
        data, statistic, strata = (boot_out[name] for name in ("data", "statistic", "strata"))
        stype = joined(boot_out["stype"])
    elif data is None or statistic is None:
        raise RError("neither 'data' and 'statistic' nor bootstrap object specified")
    codes = np.zeros(row_count(data), dtype=np.intp) if strata is MISSING else strata_codes(strata)
    stype = stype or "w"
    # A regression needs as many replicates as there are cases.
    has_enough = boot_out is not None and (t is not None or row_count(boot_out["t"]) >= len(codes))
    kind = type or ("inf" if stype == "w" and t is None else "reg" if has_enough else "jack")
    if kind == "reg":
        if boot_out is None:
            raise RError('bootstrap object needed for type="reg"')
        replicates = as_columns(boot_out["t"])[:, index - 1] if t is None else t
        values = bootstrap.regression_influence(plan_of(r, boot_out), replicates, codes)
        return doubles(values, as_strings(from_array(codes + 1)))
    if kind != "inf":
        of = evaluator(data, statistic, stype, codes, dots)
        return _jackknife(lambda cases: as_doubles(of(cases))[index - 1], codes, kind == "pos")
    if stype != "w":
        raise RError('\'stype\' must be "w" for type="inf"')
    return _infinitesimal(
        lambda weights: as_doubles(r.call(statistic, data, weights, dots))[index - 1],
        codes,
        eps / len(codes),
    )


def _read_off(replicates: Array, chances: Array) -> tuple[Array, Array]:
    ranks, values = bootstrap.normal_quantiles(replicates, chances)
    if not ((ranks > 1) & (ranks < np.count_nonzero(np.isfinite(replicates)))).all():
        warn("extreme order statistics used as endpoints")
    return round_decimals(ranks, 2), values


def _limits(
    kind: str, t0: float, t: Array, variances: tuple[Any, Any], chances: Array, influence: Any
) -> tuple[Array | None, Array]:
    """The ranks of the replicates that an interval uses, and its ends. `chances` is (levels, 2)."""
    if kind == "normal":
        finite = t[np.isfinite(t)]
        error = np.sqrt(finite.var(ddof=1) if variances[0] is None else variances[0])
        return None, 2 * t0 - finite.mean() + error * qnorm(chances.ravel()).reshape(-1, 2)
    if kind == "percent":
        return _read_off(t, chances)
    if kind == "bca":
        return _read_off(t, bootstrap.adjusted_chances(t, t0, influence(), chances))
    error, errors = (1.0, 1.0) if kind == "basic" else map(np.sqrt, variances)
    ranks, pivots = _read_off((t - t0) / errors, chances[:, ::-1])
    return ranks, t0 - error * pivots


def _wanted(types: Array, boot_out: RList, has_variances: bool) -> list[str]:
    asked = types.tolist()
    kinds = [kind for kind, (name, _, _) in _KINDS.items() if name in asked or "all" in asked]
    if "student" in kinds and not has_variances:
        warn("bootstrap variances needed for studentized intervals")
        kinds.remove("student")
    if "bca" in kinds and attr(boot_out, "boot_type") == "tsboot":
        warn("BCa intervals not defined for time series bootstraps")
        kinds.remove("bca")
    return kinds


@builtin(
    'boot.ci(boot.out, conf = 0.95, type = "all", index = 1L:min(2L, length(boot.out$t0)),'
    " var.t0 = NULL, var.t = NULL, t0 = NULL, t = NULL, L = NULL, h = function(t) t,"
    " hdot = function(t) rep(1, length(t)), hinv = function(t) t, ...)"
)
def boot_ci(
    r: Evaluator,
    call: MatchedCall,
    boot_out: RList,
    conf: Doubles,
    type: Strings,
    index: Integers,
    var_t0: float | None,
    var_t: Doubles | None,
    t0: float | None,
    t: Doubles | None,
    l_: Doubles | None,
    h: Value | Missing,
    hdot: Value | Missing,
    hinv: Value | Missing,
    dots: Dots,
) -> RList | None:
    """Normal, basic, studentized, percentile and BCa intervals from a bootstrap.

    `index` picks the statistic, and then its variance for the studentized interval.
    """

    def mapped(function: Value, x: Any) -> Any:
        if function is MISSING:
            return x
        return as_doubles(r.call(function, x)).reshape(np.shape(x), order="F")

    if (t0 is None) != (t is None):
        raise RError("'t' and 't0' must be supplied together")
    has_variance = var_t0 is not None
    given, shown, table = t, t0, as_columns(boot_out["t"])
    if t0 is None or t is None:
        if not len(index) or not ((index >= 1) & (index <= table.shape[1])).all():
            raise RError("index out of bounds")
        originals, shown = as_doubles(boot_out["t0"]), r.call("[", boot_out["t0"], index[:1])
        t0, t = originals.item(index[0] - 1), table[:, index[0] - 1]
        if len(index) > 1:
            var_t0 = originals.item(index[1] - 1) if var_t0 is None else var_t0
            var_t = table[:, index[1] - 1] if var_t is None else var_t
    finite = t[np.isfinite(t)]
    if not len(finite) or t0 != t0:
        raise RError("the statistic is NA: remove the missing values, or give it na.rm = TRUE")
    if np.ptp(finite) <= 1e-8 * abs(finite).max():
        value = number_text(finite.mean())
        r.out.show(
            f"All values of t are equal to  {value} \n Cannot calculate confidence intervals"
        )
        return None
    if hdot is not MISSING:
        var_t0, var_t = (
            v if v is None else v * mapped(hdot, x) ** 2 for v, x in ((var_t0, t0), (var_t, t))
        )

    def influence() -> Array:
        if l_ is not None:
            return l_
        which = int(index[0])
        values = empinf(r, boot_out, None, None, None, None, which, given, MISSING, 0.001, dots)
        return as_doubles(to_value(values))

    parts: dict[str, Any] = {"R": len(finite), "t0": shown, "call": call}
    chances = np.column_stack((1 - conf, 1 + conf)) / 2
    for kind in _wanted(type, boot_out, var_t0 is not None and var_t is not None):
        variances = var_t0 if has_variance or kind == "student" else None, var_t
        ranks, ends = _limits(
            kind, float(mapped(h, t0)), mapped(h, t), variances, chances, influence
        )
        rows = np.column_stack((conf, *([] if ranks is None else [ranks]), mapped(hinv, ends)))
        names = names_of(shown) if kind == "normal" and len(rows) == 1 else None
        parts[kind] = matrix(rows, names, ["conf", *[""] * (rows.shape[1] - 1)])
    return named_list(parts, "bootci")


@builtin("norm.ci(boot.out = NULL, conf = 0.95, index = 1, var.t0 = NULL, t0 = NULL, t = NULL)")
def norm_ci(
    boot_out: RList | None,
    conf: Doubles,
    index: int,
    var_t0: float | None,
    t0: float | None,
    t: Doubles | None,
) -> Value:
    """The normal interval, corrected for bias if there are bootstrap replicates."""
    if boot_out is not None:
        t0 = as_doubles(boot_out["t0"]).item(index - 1) if t0 is None else t0
        t = as_columns(boot_out["t"])[:, index - 1] if t is None else t
    if t0 is None or (t is None and var_t0 is None):
        raise RError("bootstrap output object or 't0' required")
    chances = np.column_stack((1 - conf, 1 + conf)) / 2
    ends = _limits("normal", t0, np.array([t0]) if t is None else t, (var_t0, None), chances, None)[
        1
    ]
    return matrix(np.column_stack((conf, ends)), None, ("conf", "", ""))


def _interval_lines(tables: dict[str, Array], ends: Array, estimate: float) -> list[str]:
    levels = 100 * next(iter(tables.values()))[:, 0]
    size = abs(estimate) if 1 < abs(estimate) < math.inf else 1
    places = max(4 - math.ceil(math.log10(size)), 0)
    kinds, lines = list(tables), list[str]()
    split = len(kinds) if len(kinds) <= 3 else len(kinds) - 2
    for part in filter(None, (range(split), range(split, len(kinds)))):
        lines += [""] * bool(lines) + [" ".join(["Level", *(_KINDS[kinds[k]][1] for k in part)])]
        shown = round_decimals(ends[part.start : part.stop].ravel(), places).reshape(
            len(part), -1, 2
        )
        texts = np.reshape(format_numbers(np.append(shown, levels))[: shown.size], shown.shape)
        for row, level in enumerate(levels.tolist()):
            cells = "".join(f" ({low}, {high} )  " for low, high in texts[:, row])
            lines.append(f"{number_text(level)}%  {cells}{' ' * (row < len(levels) - 1)}")
    return lines


def _scale_note(has_h: bool, has_inverse: bool) -> str:
    if has_inverse and not has_h:
        return "Calculations on Original Scale  but Intervals Transformed"
    if has_inverse:
        return "Calculations on Transformed Scale;  Intervals on Original Scale"
    return f"Calculations and Intervals on {' Transformed' if has_h else 'Original'} Scale"


@method("print.bootci(x, hinv = NULL, ...)", visible=False)
def print_bootci(r: Evaluator, x: RList, hinv: Function | None) -> Value:
    """Show bootstrap confidence intervals, with a note on any that rest on few replicates."""
    count, tables = as_doubles(x["R"]).item(), {k: as_columns(x[k]) for k in _KINDS if k in x}
    if not tables:
        raise RError(
            'no interval was found: the types are "norm", "basic", "perc", "bca"'
            ' and, with variances, "stud"'
        )
    r.out.line(
        f"BOOTSTRAP CONFIDENCE INTERVAL CALCULATIONS\nBased on {count:.0f} bootstrap replicates"
    )
    r.out.line("\nCALL : ")
    r.call("dput", x["call"], control=None)
    r.out.lines(["", "Intervals : "])
    ends, estimate = np.array([table[:, -2:] for table in tables.values()]), x["t0"]
    if hinv is not None:
        ends = as_doubles(r.call(hinv, ends.ravel())).reshape(ends.shape)
        estimate = r.call(hinv, estimate)
    r.out.lines(_interval_lines(tables, ends, as_doubles(estimate).item(0)))
    written = () if x["call"] is None else x["call"].names or ()
    r.out.line(_scale_note("h" in written, "hinv" in written or hinv is not None))
    for kind, table in tables.items():
        depth, name = min(table[:, 1:3].min(), count + 1 - table[:, 1:3].max()), _KINDS[kind][2]
        if name and depth <= 1:
            r.out.line(f"Warning : {name} Intervals used Extreme Quantiles")
        if name and depth <= _STABLE_RANK:
            r.out.line(f"Some {name if kind == 'bca' else name.lower()} intervals may be unstable")
    return x
