"""What influence values tell of a statistic, and what replicates tell of many at once.

The methods are those of Davison and Hinkley (1997), Bootstrap Methods and their Application.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.distributions import qnorm
from rlite.formula.matrices import as_columns
from rlite.library.api import Dots, Doubles, Evaluator, Integers, RError, Value, builtin
from rlite.library.boot.resampling import strata_codes
from rlite.runtime.attributes import inherits
from rlite.runtime.build import doubles, matrix
from rlite.runtime.coerce import as_doubles
from rlite.runtime.frames import row_count
from rlite.runtime.values import Array, RList

_CHANCES = (0.05, 0.1, 0.16, 0.5, 0.84, 0.9, 0.95)


def _replicates(boot_out: RList, index: int) -> Array:
    if not inherits(boot_out, "boot") or not 1 <= index <= as_columns(boot_out["t"]).shape[1]:
        raise RError("'boot.out' must come from boot(), and 'index' be one of its statistics")
    return as_columns(boot_out["t"])[:, index - 1]


def _shares(values: Array, strata: Value) -> Array:
    """Influence values, each over the size of its stratum."""
    codes = np.zeros(len(values), np.intp) if strata is None else strata_codes(strata)
    if len(codes) != len(values):
        raise RError("'L' and 'strata' must have the same length")
    return np.asarray(values / np.bincount(codes)[codes])


@builtin("var.linear(L, strata = NULL)")
def linear_variance(l_: Doubles, strata: Value) -> float:
    """The variance of a statistic, from its influence values."""
    return float(np.square(_shares(l_, strata)).sum())


@builtin("k3.linear(L, strata = NULL)")
def linear_skewness(l_: Doubles, strata: Value) -> float:
    """The third cumulant of a statistic, from its influence values."""
    return float((_shares(l_, strata) ** 3).sum())


@builtin("freq.array(i.array)")
def frequency_array(i_array: Value) -> Array:
    """How often each case occurs in each row of a matrix of case numbers."""
    cases = as_columns(i_array)
    if not np.isin(cases, np.arange(1, (width := cases.shape[1]) + 1)).all():
        raise RError("'i.array' must hold numbers of its columns")
    cells = cases.astype(np.intp) - 1 + width * np.arange(len(cases))[:, None]
    return np.bincount(cells.ravel(), None, cases.size).reshape(cases.shape)


@builtin("linear.approx(boot.out, L = NULL, index = 1, ...)")
def linear_approximation(r: Evaluator, boot_out: RList, l_: Value, index: int, dots: Dots) -> Array:
    """Each replicate of a statistic, as its influence values predict it."""
    _replicates(boot_out, index)
    values = as_doubles(r.call("empinf", boot_out, dots, index=index) if l_ is None else l_)
    counts = as_columns(r.call("boot.array", boot_out))
    return as_doubles(boot_out["t0"])[index - 1] + counts @ _shares(values, boot_out["strata"])


@builtin("abc.ci(data, statistic, index = 1, strata, conf = 0.95, eps = NULL, ...)")
def abc_interval(
    r: Evaluator, data: Value, statistic: Value, index: int, conf: Doubles, eps: float | None,
    dots: Dots,
) -> Value:  # fmt: skip
    """An interval close to the BCa one, with no resampling; `statistic` takes data and weights."""
    if not (n := row_count(data)):
        raise RError("no data in call to 'abc.ci'")
    step, even = 0.001 / n if eps is None else eps, np.full(n, 1 / n)

    def at(change: Array) -> float:
        return as_doubles(r.call(statistic, data, even + change, dots)).item(index - 1)

    def derivatives(direction: Array) -> tuple[float, float]:
        above, below = at(step * direction), at(-step * direction)
        return (above - below) / (2 * step), (above - 2 * centre + below) / step**2

    centre = at(0 * even)
    slopes, bends = np.array([derivatives((np.arange(n) == i) - even) for i in range(n)]).T
    sigma = np.sqrt(slopes @ slopes) / n
    acceleration, direction = (slopes**3).sum() / (6 * (sigma * n) ** 3), slopes / (n * n * sigma)
    bias = acceleration - (bends.sum() / n**2 - derivatives(direction)[1]) / (2 * sigma)
    z = bias + qnorm(np.column_stack((1 - conf, 1 + conf)) / 2)
    ends = [[at(each * direction) for each in pair] for pair in z / (1 - acceleration * z) ** 2]
    table = np.column_stack((conf, ends))
    return doubles(table) if len(conf) == 1 else matrix(table, None, ("conf", "", ""))


@builtin("envelope(boot.out = NULL, mat = NULL, level = 0.95, index = NULL)")
def envelope(
    boot_out: RList | None, mat: Value, level: Doubles, index: Integers | None
) -> dict[str, Any]:
    """Bands that hold a bootstrapped curve at each point, and at all points together."""
    cells = as_columns(mat if boot_out is None else boot_out["t"])
    cells, risks = cells if index is None else cells[:, index - 1], np.resize(1 - level, 2)
    if cells.shape[1] < 2:
        raise RError("use 'boot.ci' for scalar parameters")
    if not ((risks > 0) & (risks < 1)).all():
        raise RError("'level' must be between 0 and 1")
    count, ranks = len(cells), cells.argsort(axis=0).argsort(axis=0) + 1
    depths = np.minimum(ranks, count + 1 - ranks).min(axis=1)
    overall = np.bincount(depths, minlength=count).cumsum() / (count + 1)  # outside each band
    pointwise = max(int((count + 1) * risks[0] / 2 + 1e-10), 1)
    joint = max(int(np.searchsorted(overall, risks[1], "right")) - 1, 1)
    ordered, parts = np.sort(cells, axis=0), {}
    for name, k in (("pt", pointwise), ("ov", joint)):
        parts[f"k.{name}"] = np.array([k, count + 1.0 - k])
        parts[f"err.{name}"] = np.array([2 * k / (count + 1), overall[k]])
    bands = {"point": ordered[[-pointwise, pointwise - 1]], "overall": ordered[[-joint, joint - 1]]}
    return {**bands, **parts, "err.nom": risks}


@builtin(
    "jack.after.boot(boot.out, index = 1, t = NULL, L = NULL, useJ = TRUE, stinf = TRUE,"
    ' alpha = NULL, main = "", ylab = NULL, ...)',
    visible=False,
)
def jackknife_after_bootstrap(
    r: Evaluator, boot_out: RList, index: int, t: Doubles | None, stinf: bool,
    alpha: Doubles | None, main: Value, ylab: Value, dots: Dots,
) -> None:  # fmt: skip
    """Plot the quantiles of the replicates that lack each case, against that case's influence."""
    replicates = _replicates(boot_out, index)
    values = replicates if t is None else t
    absent = (as_columns(r.call("boot.array", boot_out)) == 0) & np.isfinite(values)[:, None]
    if not absent.any(axis=0).all():
        raise RError("some case is in every replicate: more replicates are needed")
    chances, groups = _CHANCES if alpha is None else alpha, [values[rows] for rows in absent.T]
    means = np.array([group.mean() for group in groups])
    quantiles = np.array([np.quantile(group - group.mean(), chances) for group in groups])
    influence = (len(means) - 1) * (means.mean() - means)
    influence /= influence.std(ddof=1) if stinf else 1
    order, depth = influence.argsort(), np.ptp(quantiles) / 20
    heights = quantiles.min() - depth * (1 + np.arange(len(order)) % 5)
    titles = {"xlab": "standardized jackknife value" if stinf else "jackknife value", "main": main}
    titles["ylab"] = ylab or "quantiles of (T* - t)"
    limits = [heights.min(), quantiles.max()]
    looks = {"type": "b", "pch": "*", "lty": 1, "col": 1, "ylim": limits}
    r.call("matplot", influence[order], quantiles[order], dots, **looks, **titles)
    r.call("abline", h=np.nanquantile(values - np.nanmean(values), chances), lty=2)
    r.call("text", influence[order], heights, order + 1, cex=0.7)
