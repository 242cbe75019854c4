"""Quantile-quantile plots and interaction plots."""

from __future__ import annotations

import string
from typing import Annotated, Any, Literal

import numpy as np

from rlite.estimation.distributions import qnorm
from rlite.estimation.sorting import stable_order
from rlite.library.api import (
    MISSING,
    Between,
    Doubles,
    Evaluator,
    Lazy,
    LazyDots,
    Missing,
    RError,
    Value,
    builtin,
    generic,
    method,
    not_supported,
)
from rlite.library.graphics.arguments import coordinates, finite_range, given_or
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.scatter import written
from rlite.library.graphics.styles import graphical_only
from rlite.library.grDevices.coordinates import matrix_of
from rlite.library.stats.scalars import with_na
from rlite.runtime.attributes import inherits
from rlite.runtime.build import boxed, doubles
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles
from rlite.runtime.errors import check_length
from rlite.runtime.factors import is_factor
from rlite.runtime.values import NA_REAL, Array, Character, RList, length

generic(__name__, "qqnorm(y, ...)")
_TRACE_SYMBOLS = "1234567890" + string.ascii_lowercase
_UNSEEN = {("pch", "l"), ("pch", "c"), ("lty", "p")}  # settings that a type of plot does not show


def plotting_positions(count: float, offset: float | None = None) -> Array:
    offset = given_or(offset, 3 / 8 if count <= 10 else 1 / 2)
    return np.divide(np.arange(1, check_length(count) + 1) - offset, count + 1 - 2 * offset)


@builtin("ppoints(n, a = if (n <= 10) 3/8 else 1/2)")
def ppoints(n: Doubles, a: float | Missing) -> Array:
    """Evenly spread probabilities, at which to take quantiles for `n` ordered values."""
    if len(n) == 1 and not np.isfinite(n[0]):
        raise RError("invalid 'n' argument")
    return plotting_positions(
        n[0] if len(n) == 1 else len(n), None if isinstance(a, Missing) else a
    )


@method(
    'qqnorm.default(y, ylim, main = "Normal Q-Q Plot", xlab = "Theoretical Quantiles",'
    ' ylab = "Sample Quantiles", plot.it = TRUE, datax = FALSE, ...)',
    visible=False,
)
def qqnorm_default(
    r: Evaluator, y: Value, ylim: Value | Missing, main: Value, xlab: Value, ylab: Value,
    plot_it: bool, datax: bool, dots: LazyDots,
) -> dict[str, Any]:  # fmt: skip
    """Plot a sample against the quantiles of the normal distribution."""
    if isinstance(y, RList) or isinstance(boxed(y), Character) or is_factor(y):
        raise RError("'y' must be numeric")
    values = as_doubles(y)
    known = np.flatnonzero(~np.isnan(values))
    if not len(known):
        raise RError("y is empty or has only NAs")
    scores = np.full(len(values), NA_REAL)
    scores[known[stable_order(values[known])]] = qnorm(plotting_positions(len(known)))
    flip = -1 if datax else 1
    if plot_it:
        texts = dict(zip(("xlab", "ylab"), (xlab, ylab)[::flip], strict=True))
        limits = {} if ylim is MISSING else {"xlim" if datax else "ylim": ylim}
        r.call("plot.default", *(scores, values)[::flip], dots, main=main, **texts, **limits)
    return dict(zip("xy", (scores, y)[::flip], strict=True))


@builtin(
    "qqline(y, datax = FALSE, distribution = qnorm, probs = c(0.25, 0.75), qtype = 7, ...)",
    visible=False,
)
def qqline(
    r: Evaluator,
    y: Value,
    datax: bool,
    distribution: Function,
    probs: Doubles,
    qtype: int,
    dots: LazyDots,
) -> None:
    """Add the line through the quartiles to a quantile-quantile plot."""
    if len(probs) != 2:
        raise RError("length(probs) == 2 is not TRUE")
    sample = coordinates(r.call("quantile", y, probs, names=False, type=qtype, na_rm=True))
    across, up = (coordinates(r.call(distribution, probs)), sample)[:: -1 if datax else 1]
    slope = (up[1] - up[0]) / (across[1] - across[0])
    r.call("abline", up[0] - slope * across[0], slope, dots)


def _shift_band(r: Evaluator, count: int, y: Value, level: float, options: RList) -> dict[str, Any]:
    """At each of `count` ordered cases, the values of `y` that Smirnov's test would not reject.

    This is the band of Doksum and Sievers (1976). It is NA where it has no end.
    """
    if options["simulate.p.value"] is True:
        raise not_supported("a simulated band")
    size, shares = length(y), np.arange(count + 1) / count
    exact = given_or(options["exact"], count * size < 10_000)
    gap = coordinates(r.call("qsmirnov", level, [count, size], exact=exact))[0]
    # The distance must stay below the critical value, which some ranks reach but for round-off.
    low, high = ((shares[1:] - gap) * size).round(8), ((shares[:-1] + gap) * size).round(8)
    ranks = np.floor(low) + 1, np.ceil(high)
    padded = np.concatenate(([NA_REAL], coordinates(y), [NA_REAL]))
    lower, upper = (doubles(padded[np.clip(each, 0, size + 1).astype(int)]) for each in ranks)
    return {"lwr": lower, "upr": upper}


def _draw_band(r: Evaluator, curves: dict[str, Any], options: RList) -> None:
    """Where a band has no end, it reaches past the edge of the plot."""
    x, lower, upper = (coordinates(curves[name]) for name in ("x", "lwr", "upr"))
    bottom, top = coordinates(r.call("grconvertY", [-1.0, 2.0], "npc"))
    outline = np.append(np.nan_to_num(lower, nan=bottom), np.nan_to_num(upper, nan=top)[::-1])
    r.call("polygon", np.append(x, x[::-1]), outline, col=options["col"], border=options["border"])


@builtin(
    "qqplot(x, y, plot.it = TRUE, xlab = deparse1(substitute(x)), ylab = deparse1(substitute(y)),"
    " ..., conf.level = NULL, conf.args = NULL)",
    visible=False,
)
def qqplot(
    r: Evaluator,
    x: Lazy,
    y: Lazy,
    plot_it: bool,
    xlab: Value | Missing,
    ylab: Value | Missing,
    dots: LazyDots,
    conf_level: Annotated[float, Between(0, 1)] | None,
    conf_args: RList,
) -> dict[str, Any]:
    """Plot the quantiles of two samples against each other, perhaps with a confidence band."""
    curves = {"x": r.call("sort", x.force()), "y": r.call("sort", y.force())}
    count = min(map(length, curves.values()))
    if conf_level is not None:
        curves |= _shift_band(r, length(curves["x"]), curves["y"], conf_level, conf_args)
    for name, values in curves.items():
        if (size := length(values)) > count:
            at = np.linspace(0, size - 1, count)
            curves[name] = doubles(with_na(np.interp(at, np.arange(size), coordinates(values))))
    if plot_it:
        xlab = written(x) if xlab is MISSING else xlab
        ylab = written(y) if ylab is MISSING else ylab
        r.call("plot", curves["x"], curves["y"], dots, xlab=xlab, ylab=ylab)
    if plot_it and conf_level is not None:
        _draw_band(r, curves, conf_args)
    return curves


def _trace_legend(
    painter: Painter, title: Value, names: Array, x: float, looks: dict[str, Any]
) -> None:
    """To the right of the last level, with the heading above it."""
    r, (low, high) = painter.r, painter.canvas.ends(1)
    room = (high - low) / 1.08
    top = high - 0.14 * room
    painter.text(x, top + 0.05 * room, r.call("paste", "  ", title), 0.0)
    r.call("legend", x, top, names, **looks)


def _level_places(r: Evaluator, factor: Value, levels: Array) -> Array:
    """Evenly spaced, unless the factor is ordered and its levels spell numbers."""
    if inherits(factor, "ordered"):
        numbers = r.call("type.convert", levels, as_is=True)
        if not isinstance(boxed(numbers), Character):
            return coordinates(numbers)
    return np.arange(1.0, len(levels) + 1)


@builtin(
    'interaction.plot(x.factor, trace.factor, response, fun = mean, type = "l", legend = TRUE,'
    " trace.label = deparse1(substitute(trace.factor)), fixed = FALSE,"
    " xlab = deparse1(substitute(x.factor)), ylab = ylabel, ylim = range(cells, na.rm = TRUE),"
    ' lty = nc:1, col = 1, pch = c(1:9, 0, letters), xpd = NULL, leg.bg = par("bg"), leg.bty = "n",'
    ' xtick = FALSE, xaxt = par("xaxt"), axes = TRUE, ...)',
    visible=False,
)
def interaction_plot(
    r: Evaluator, x_factor: Lazy, trace_factor: Lazy, response: Lazy, fun: Lazy,
    type: Literal["l", "p", "b", "o", "c"], legend: bool, trace_label: Value | Missing, fixed: bool,
    xlab: Value | Missing, ylab: Value | Missing, ylim: Value | Missing, lty: Value | Missing,
    col: Value, pch: Value | Missing, xpd: Value, leg_bg: Value, leg_bty: Value, xtick: bool,
    xaxt: Value, axes: bool, dots: LazyDots,
) -> None:  # fmt: skip
    """Draw the response's mean at each level of one factor, with a line for each of another's."""
    factors = RList([x_factor.force(), trace_factor.force()])
    table = r.call("tapply", response.force(), factors, fun.force())
    if not length(table):
        raise RError("need finite 'xlim' values")
    cells, (levels, traces) = matrix_of(r, table), table.dimnames
    x = _level_places(r, x_factor.force(), levels)
    looks: dict[str, Any] = {
        "lty": np.arange(len(traces), 0, -1) if lty is MISSING else lty,
        "col": col,
        "pch": list(_TRACE_SYMBOLS) if pch is MISSING else pch,
    }
    right_room = 0.2 + 0.02 * max(map(len, traces)) if legend else 0.2 / len(x)
    xlim = x.min() + np.ptp(x) * np.array([-0.2 / len(x), 1 + right_room])
    frame = {
        "xlab": written(x_factor) if xlab is MISSING else xlab,
        "ylab": f"{written(fun)} of  {written(response)}" if ylab is MISSING else ylab,
        "xlim": dots.get("xlim", xlim),
        "ylim": finite_range(cells) if ylim is MISSING else ylim,
    }
    r.call(
        "matplot", x, cells, dots.without("xlim"), type=type, axes=axes, xaxt="n", **frame, **looks
    )
    painter = Painter(r, graphical_only(dots)).using(xaxt=xaxt)
    if axes:
        painter.axis(1, x, levels, tick=xtick)
    if legend:
        order = np.arange(len(traces)) if fixed else np.argsort(-cells[-1], kind="stable")
        keys = {
            name: r.call("[", r.call("rep_len", value, len(traces)), order + 1)
            for name, value in looks.items()
            if (name, type) not in _UNSEEN
        }
        keys |= {"bty": leg_bty, "bg": leg_bg, "xpd": given_or(xpd, True)}
        title = written(trace_factor) if trace_label is MISSING else trace_label
        left = x.max() + 0.05 * np.ptp(x)
        _trace_legend(painter.using(xpd=keys["xpd"]), title, traces[order], left, keys)
