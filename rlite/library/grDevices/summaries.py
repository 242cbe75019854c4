"""The numbers behind box plots, histograms and axes."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.graphics.ticks import axis_marks, tick_places
from rlite.library.api import Doubles, Evaluator, RError, Value, builtin
from rlite.library.stats.quantiles import five_numbers, present
from rlite.runtime.build import boxed
from rlite.runtime.coerce import as_doubles, as_vector
from rlite.runtime.frames import is_frame
from rlite.runtime.subset import take
from rlite.runtime.values import Array, Character, Double, length

_NOTCH = 1.58  # McGill, Tukey and Larsen (1978): roughly a 95% interval for comparing medians


@builtin("boxplot.stats(x, coef = 1.5, do.conf = TRUE, do.out = TRUE)")
def boxplot_stats(
    r: Evaluator, x: Value, coef: float, do_conf: bool, do_out: bool
) -> dict[str, Any]:
    """The whiskers, hinges and median of a box plot, its notch, and the points beyond."""
    if coef < 0:
        raise RError("'coef' must not be negative")
    vector = as_vector(r.call("as.matrix", x) if is_frame(x) else x)
    if isinstance(vector, Character):
        raise RError("non-numeric argument to binary operator")
    values, five = as_doubles(vector), boxed(five_numbers(vector, True))
    stats, count = as_doubles(five).copy(), len(present(values))
    _, lower, middle, upper, _ = stats.tolist()
    spread = upper - lower
    if math.isnan(spread):
        is_out = np.isinf(values)
    else:
        is_out = (values < lower - coef * spread) | (values > upper + coef * spread)
    outliers = is_out.nonzero()[0] if coef else np.empty(0, np.intp)
    if len(outliers) and len(rest := present(values[~is_out])):
        stats[0], stats[4] = rest.item(rest.argmin()), rest.item(rest.argmax())
    reach = _NOTCH * spread / math.sqrt(count or math.nan)
    return {
        "stats": Double(stats, five.attrs),
        "n": count,
        "conf": np.array([middle - reach, middle + reach]) if do_conf else None,
        "out": take(vector, outliers) if do_out and coef else Double(np.empty(0)),
    }


@builtin("nclass.Sturges(x)")
def nclass_sturges(x: Value) -> float:
    """Sturges' number of classes for a histogram."""
    return float(np.ceil(np.log2(length(x)) + 1))


def _classes_of_width(x: Array, width: float) -> float:
    return float(max(np.ceil(np.ptp(x) / width), 1)) if width > 0 else 1


@builtin("nclass.scott(x)")
def nclass_scott(x: Doubles) -> float:
    """Scott's number of classes for a histogram, from the standard deviation."""
    return _classes_of_width(x, 3.5 * x.std(ddof=1) * len(x) ** (-1 / 3) if len(x) > 1 else 0)


@builtin("nclass.FD(x, digits = 5)")
def nclass_fd(r: Evaluator, x: Doubles, digits: float) -> float:
    """Freedman and Diaconis's number of classes for a histogram, from the interquartile range."""
    if len(x) < 2:
        return 1
    rounded = as_doubles(r.call("signif", x, digits))
    width = 2 * np.ptp(np.quantile(rounded, [0.25, 0.75]))
    for tail in 0.5 ** np.arange(3, 10):  # with many ties, look further out
        width = width or np.ptp(np.quantile(rounded, [tail, 1 - tail])) / (1 - 2 * tail)
    return _classes_of_width(x, (width or 3.5 * x.std(ddof=1)) * len(x) ** (-1 / 3))


@builtin("axisTicks(usr, log, axp = NULL, nint = 5)")
def axis_ticks(usr: Doubles, log: bool, axp: Doubles | None, nint: int) -> Array:
    """Round places for ticks on an axis with these ends, which are logarithms if `log`."""
    if len(usr) != 2 or not np.isfinite(usr).all():
        raise RError("'usr' must be two finite numbers")
    marks = axis_marks(usr[0], usr[1], nint, log) if axp is None else tuple(axp)
    return tick_places(marks, (usr[0], usr[1]), log, nint)
