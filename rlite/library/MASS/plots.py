"""Histograms, two-dimensional densities and other plots."""

from __future__ import annotations

import math

import numpy as np

from rlite.formula.matrices import as_columns
from rlite.library.api import (
    MISSING,
    Choice,
    Doubles,
    Evaluator,
    Integers,
    Lazy,
    LazyDots,
    Missing,
    RError,
    Value,
    builtin,
)
from rlite.library.base.formatting import format_numbers
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.parameters import temporary_parameters
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.scalars import number
from rlite.runtime.coerce import as_doubles
from rlite.runtime.errors import check_length
from rlite.runtime.factors import as_factor, factor_codes, levels_of
from rlite.runtime.values import Array

_RULES = {"scott": "nclass.scott", "freedman-diaconis": "nclass.FD", "fd": "nclass.FD"}


def _breaks(r: Evaluator, x: Array, nbins: Value, h: float | None, x0: float | Missing) -> Array:
    """Breaks at `x0` plus multiples of `h`, which a count or a rule may choose."""
    if not len(x) or not np.isfinite(x).all():
        raise RError("'data' must have finite values")
    if h is None:
        if isinstance(nbins, str) and nbins.lower() not in _RULES:
            raise RError('\'nbins\' must be a number, "Scott" or "FD"')
        count = r.call(_RULES[nbins.lower()], x) if isinstance(nbins, str) else nbins
        h = float(np.diff(as_doubles(r.call("pretty", x, count))[:2]).sum()) or 1.0
    if not h > 0:
        raise RError("'h' must be strictly positive")
    origin = -h / 1000 if isinstance(x0, Missing) else x0
    first, last = math.floor((x.min() - origin) / h), math.ceil((x.max() - origin) / h)
    return origin + h * (first + np.arange(check_length(max(last - first, 1) + 1)))


def _heights(x: Array, breaks: Array, as_density: bool = True) -> Array:
    if x.min(initial=breaks[0]) < breaks[0] or x.max(initial=breaks[0]) > breaks[-1]:
        raise RError("'breaks' do not cover the data")
    counts = np.bincount(np.maximum(np.searchsorted(breaks, x) - 1, 0), minlength=len(breaks) - 1)
    return counts / (np.diff(breaks) * len(x)) if as_density else counts * 1.0


@builtin(
    'truehist(data, nbins = "Scott", h, x0 = -h/1000, breaks, prob = TRUE, xlim = range(breaks),'
    ' ymax = max(est), col = "cyan", xlab = deparse(substitute(data)), bty = "n", ...)',
    visible=False,
)
def truehist(
    r: Evaluator,
    data: Lazy,
    nbins: Value,
    h: float | None,
    x0: float | Missing,
    breaks: Doubles | None,
    prob: bool,
    xlim: Value | Missing,
    ymax: float | Missing,
    col: Value,
    xlab: Value | Missing,
    bty: Value,
    dots: LazyDots,
) -> None:
    """Draw a histogram whose total area is one."""
    x = as_doubles(data.force())
    x = x[~np.isnan(x)]
    edges = _breaks(r, x, nbins, h, x0) if breaks is None else breaks
    heights = _heights(x, edges, prob)
    frame = with_defaults(
        dots, type="n", xlab=data.text if xlab is MISSING else xlab, ylab="", bty=bty
    )
    r.call(
        "plot",
        edges[[0, -1]] if xlim is MISSING else xlim,
        [0, heights.max() if ymax is MISSING else ymax],
        frame,
    )
    r.call("rect", edges[:-1], 0, edges[1:], heights, col=col, border=dots.get("border"))


@builtin(
    "ldahist(data, g, nbins = 25, h, x0 = -h/1000, breaks, xlim = range(breaks), ymax = 0, width,"
    ' type = c("histogram", "density", "both"), sep = (type != "density"), col = 5L,'
    ' xlab = deparse(substitute(data)), bty = "n", ...)',
    visible=False,
)
def ldahist(
    r: Evaluator,
    data: Lazy,
    g: Value,
    nbins: Value,
    h: float | None,
    x0: float | Missing,
    breaks: Doubles | None,
    xlim: Value | Missing,
    ymax: float,
    width: float | None,
    type: Choice,
    sep: bool | Missing,
    col: Value,
    xlab: Value | Missing,
    bty: Value,
) -> None:
    """Draw a histogram or a density of one variable for each group, on common scales."""
    x, factor = as_doubles(data.force()), as_factor(g)
    if len(x) != len(factor):
        raise RError("'data' and 'g' must have the same length")
    edges = _breaks(r, x[~np.isnan(x)], nbins, h, x0) if breaks is None else breaks
    groups = {
        name: x[(factor_codes(factor) == i) & ~np.isnan(x)]
        for i, name in enumerate(levels_of(factor))
    }
    bars = {name: _heights(values, edges) for name, values in groups.items() if len(values)}
    smoothing = {"bw": "SJ"} if width is None else {"width": width}
    curves = {
        name: r.call("density", groups[name], **smoothing) for name in bars if type != "histogram"
    }
    top = max(
        ymax, *map(np.max, bars.values()), *(as_doubles(c["y"]).max() for c in curves.values())
    )
    is_apart = type != "density" if sep is MISSING else bool(sep)
    layout = {"mfrow": [len(bars), 1], "mar": [4.1, 4.1, 0.6, 2.1]} if is_apart else {}
    with temporary_parameters(Painter(r).canvas, **layout):
        for place, (name, heights) in enumerate(bars.items()):
            if is_apart or not place:
                title = f"group {name}" if is_apart else data.text if xlab is MISSING else xlab
                limits = edges[[0, -1]] if xlim is MISSING else xlim
                r.call("plot", limits, [0, top], type="n", xlab=title, ylab="", bty=bty)
            if type != "density":
                r.call("rect", edges[:-1], 0, edges[1:], heights, col=col)
            if name in curves:
                r.call("lines", curves[name])


@builtin("eqscplot(x, y = NULL, ratio = 1, tol = 0.04, uin, ...)", visible=False)
def eqscplot(r: Evaluator, x: Lazy, y: Lazy, ratio: float, dots: LazyDots) -> None:
    """Draw a scatter plot whose axes have the same scale."""
    r.call("plot", x, y, with_defaults(dots, asp=ratio))


@builtin("parcoord(x, col = 1, lty = 1, var.label = FALSE, ...)", visible=False)
def parcoord(
    r: Evaluator, x: Value, col: Value, lty: Value, var_label: bool, dots: LazyDots
) -> None:
    """Draw each case as a line across parallel axes, one for each variable."""
    given = r.call("as.matrix", x)
    values = as_columns(given)
    low = np.nanmin(values, axis=0)
    high = np.nanmax(values, axis=0)
    at = np.arange(values.shape[1]) + 1
    looks = with_defaults(dots, type="l", col=col, lty=lty, xlab="", ylab="", axes=False)
    r.call("matplot", at, ((values - low) / (high - low)).T, looks)
    r.call("axis", 1, at=at, labels=r.call("colnames", given) or True)
    r.call("segments", at, 0, at, 1, col="grey70")
    if var_label:
        for height, ends, side in ((0, low, 1), (1, high, 3)):
            texts = format_numbers(ends, 3)
            r.call("text", at, height, texts, xpd=True, offset=0.3, pos=side, cex=0.7)


@builtin("bandwidth.nrd(x)")
def bandwidth_nrd(r: Evaluator, x: Doubles) -> float:
    """The normal reference width of a Gaussian kernel, which is four standard deviations."""
    return 4 * number(r.call("bw.nrd", x))


@builtin("kde2d(x, y, h, n = 25, lims = c(range(x), range(y)))")
def kde2d(
    r: Evaluator, x: Doubles, y: Doubles, h: Doubles | None, n: Integers, lims: Doubles
) -> dict[str, Array]:
    """A two-dimensional Gaussian kernel density estimate on a grid."""
    if len(x) != len(y):
        raise RError("data vectors must be the same length")
    if not np.isfinite(x + y).all():
        raise RError("missing or infinite values in the data are not allowed")
    if len(lims) != 4 or not np.isfinite(lims).all():
        raise RError("only finite values are allowed in 'lims'")
    widths = np.array([bandwidth_nrd(r, x), bandwidth_nrd(r, y)]) if h is None else np.resize(h, 2)
    if not (widths > 0).all():
        raise RError("bandwidths must be strictly positive")
    counts = np.resize(n, 2).tolist()
    check_length(max(counts) * max(len(x), *counts))
    grids = [
        np.linspace(low, high, count)
        for (low, high), count in zip(lims.reshape(2, 2), counts, strict=True)
    ]
    across, up = (
        np.exp(-0.5 * ((grid[:, None] - values) / spread) ** 2) / spread
        for grid, values, spread in zip(grids, (x, y), widths / 4, strict=True)
    )
    return {"x": grids[0], "y": grids[1], "z": across @ up.T / (2 * math.pi * len(x))}
