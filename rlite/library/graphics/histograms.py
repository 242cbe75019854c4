"""Histograms."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.estimation.descriptive import median
from rlite.graphics.ticks import Taste, pretty
from rlite.interpreter.matching import match_choice
from rlite.library.api import (
    MISSING,
    Dots,
    Evaluator,
    Invisible,
    Lazy,
    LazyDots,
    Missing,
    RError,
    Value,
    generic,
    method,
    warn,
)
from rlite.library.base.plotting import whole_if_possible
from rlite.library.graphics.arguments import coordinates, finite_range, flag, given_or
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.scatter import written
from rlite.library.grDevices.summaries import nclass_sturges
from rlite.runtime.attributes import is_numeric
from rlite.runtime.build import boxed, named_list
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_strings
from rlite.runtime.values import Array, Character, Double, Logical, RList, length

generic(__name__, "hist(x, ...)")
_CLASS_RULES = {"sturges": "Sturges", "scott": "scott", "fd": "FD", "freedman-diaconis": "FD"}
_MAX_CLASSES = 10**6


def _break_points(r: Evaluator, x: Array, breaks: Any) -> Any:
    """From the points themselves, a suggested number of classes, or a rule for either."""
    if isinstance(boxed(breaks), Character):
        rule = match_choice(str(boxed(breaks).data[0]).lower(), tuple(_CLASS_RULES))
        name = f"nclass.{_CLASS_RULES[rule]}"
        breaks = nclass_sturges(Double(x)) if rule == "sturges" else r.find_function(name)
    if isinstance(breaks, Function):
        breaks = r.call(breaks, x)
    if length(breaks) > 1:
        return r.call("sort", breaks)
    count = coordinates(breaks)[0] if is_numeric(breaks) and length(breaks) else math.nan
    if not 1 <= count < math.inf or not len(x):
        raise RError("invalid number of 'breaks'")
    if count > _MAX_CLASSES:
        warn(f"'breaks = {count:g}' is too large and set to 1e6")
    return whole_if_possible(pretty(*finite_range(x), int(min(count, _MAX_CLASSES)), Taste(1)))


def _counts(x: Array, edges: Array, right: bool, include_lowest: bool, fuzz: float) -> Array:
    """The edges give way a little, so that a value that rounding put just outside still counts."""
    widths = edges[1:] - edges[:-1]
    if len(edges) > 5:
        typical = median(widths)
    else:
        typical = np.ptp(x) if len(edges) <= 3 else widths[widths > 0].min()
    shifts = np.full(len(edges), fuzz * typical if right else -fuzz * typical)
    shifts[0 if right else -1] *= -1 if include_lowest else 1
    ordered, edges = np.sort(x), edges + shifts
    below = ordered.searchsorted(edges, "right" if right else "left")
    if include_lowest:
        end = 0 if right else -1
        below[end] = ordered.searchsorted(edges[end], "left" if right else "right")
    if below[-1] - below[0] < len(x):
        raise RError("some 'x' not counted; maybe 'breaks' do not span range of 'x'")
    return below[1:] - below[:-1]


@method(
    'hist.default(x, breaks = "Sturges", freq = NULL, probability = !freq, include.lowest = TRUE,'
    ' right = TRUE, fuzz = 1e-07, density = NULL, angle = 45, col = "lightgray", border = NULL,'
    ' main = paste("Histogram of", xname), xlim = range(breaks), ylim = NULL, xlab = xname, ylab,'
    " axes = TRUE, plot = TRUE, labels = FALSE, nclass = NULL, warn.unused = TRUE, ...)",
    ignore=("warn.unused",),
)
def hist_default(
    r: Evaluator, x: Lazy, breaks: Value | Missing, freq: bool | None, probability: bool | Missing,
    include_lowest: bool, right: bool, fuzz: float, density: Value, angle: Value, col: Value,
    border: Value, main: Value | Missing, xlim: Value | Missing, ylim: Value, xlab: Value | Missing,
    ylab: Value | Missing, axes: Value, plot: bool, labels: Value, nclass: Value, dots: LazyDots,
) -> Any:  # fmt: skip
    """Count values in classes and draw the counts, or with `freq = FALSE` the densities."""
    if not is_numeric(x.force()):
        raise RError("'x' must be numeric")
    values = coordinates(x.force())
    values = values[np.isfinite(values)]
    breaks = given_or(nclass, "Sturges") if breaks is MISSING else breaks
    points = _break_points(r, values, breaks)
    edges = coordinates(points)
    widths = edges[1:] - edges[:-1]
    counts = _counts(values, edges, right, include_lowest or length(breaks) <= 1, fuzz)
    is_even = bool(widths.max() - widths.min() < 1e-7 * (edges[-1] - edges[0]))
    parts = {"breaks": points, "counts": counts, "density": counts / (len(values) * widths)}
    parts |= {"mids": 0.5 * (edges[1:] + edges[:-1]), "xname": written(x), "equidist": is_even}
    histogram = named_list(parts, "histogram")
    if not plot:
        return histogram
    if freq is not None and probability is freq:
        raise RError("'probability' is an alias for '!freq', however they differ.")
    freq = given_or(freq, is_even if probability is MISSING else not probability)
    chosen = {"main": main, "xlim": xlim, "xlab": xlab, "ylab": ylab, "ylim": ylim, "axes": axes}
    chosen |= {"density": density, "angle": angle, "col": col, "border": border, "labels": labels}
    r.call("plot.histogram", histogram, dots, freq=freq, **chosen)
    return Invisible(histogram)


@method(
    'plot.histogram(x, freq = equidist, density = NULL, angle = 45, col = "lightgray",'
    ' border = NULL, lty = NULL, main = paste("Histogram of", x$xname), sub = NULL, xlab = x$xname,'
    " ylab, xlim = range(x$breaks), ylim = NULL,"
    ' log = "", axes = TRUE, labels = FALSE, add = FALSE, ann = TRUE, ...)',
    visible=False,
)
def plot_histogram(
    r: Evaluator, x: RList, freq: bool | Missing, density: Value, angle: Value, col: Value,
    border: Value, lty: Value, main: Value | Missing, sub: Value, xlab: Value | Missing,
    ylab: Value | Missing, xlim: Value | Missing, ylim: Value, axes: bool, labels: Value, add: bool,
    ann: bool, log: str, dots: Dots,
) -> None:  # fmt: skip
    """Draw a histogram that `hist` has worked out."""
    painter, edges, is_even = Painter(r, dots), coordinates(x["breaks"]), flag(x["equidist"], True)
    counted = is_even if freq is MISSING else freq
    if counted and not is_even:
        warn("the AREAS in the plot are wrong -- rather use 'freq = FALSE'")
    heights = coordinates(x["counts" if counted else "density"])
    base = 0.9 * heights[heights > 0].min() if "y" in log else 0.0
    if not add:
        ylim = given_or(ylim, (base, max(base, finite_range(heights)[1])))
        painter.start(finite_range(edges) if xlim is MISSING else xlim, ylim, log)
        if ann:
            xlab = x["xname"] if xlab is MISSING else xlab
            main = " ".join(["Histogram of", *as_strings(x["xname"])]) if main is MISSING else main
            ylab = ("Frequency" if counted else "Density") if ylab is MISSING else ylab
            painter.title(main=main, sub=sub, xlab=xlab, ylab=ylab)
        if axes:
            ticks = painter.ticks(2)
            ticks = ticks[np.abs(ticks - ticks.round()) < 1e-9] if counted else ticks
            for side, places in ((1, None), (2, ticks)):
                painter.axis(side, places, **painter.looks(("lwd",)))
    looks = {"col": col, "border": border, "lty": lty, "density": density, "angle": angle}
    painter.rect(edges[:-1], base, edges[1:], heights, **looks)
    if isinstance(boxed(labels), Logical):
        labels = r.call("round", heights, 3) if flag(labels) else None
    if length(labels):
        painter.text(x["mids"], heights, labels, (0.5, -0.5))


@method("lines.histogram(x, ...)", visible=False)
def lines_histogram(r: Evaluator, x: Value, dots: LazyDots) -> None:
    """Add a histogram to the current plot."""
    r.call("plot.histogram", x, dots, add=True)
