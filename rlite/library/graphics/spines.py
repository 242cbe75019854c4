"""The shares of a factor's levels along another variable: `spineplot` and `cdplot`."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.library.api import (
    Dots,
    Evaluator,
    Lazy,
    RError,
    Value,
    generic,
    method,
)
from rlite.library.graphics.arguments import coordinates, given_or
from rlite.library.graphics.mosaics import dimension_titles
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.scatter import written
from rlite.library.grDevices.coordinates import matrix_of
from rlite.runtime.attributes import dim_of
from rlite.runtime.build import boxed, named_list
from rlite.runtime.coerce import as_strings
from rlite.runtime.factors import as_factor, factor_codes, is_factor, levels_of
from rlite.runtime.values import Array, Character, RList, length

generic(__name__, "spineplot(x, ...)")
generic(__name__, "cdplot(x, ...)")


def _level_order(levels: Array, ylevels: Value) -> Array:
    """From the bottom of the plot up; the first level is at the top unless `ylevels` says so."""
    if isinstance(boxed(ylevels), Character):
        return np.array([levels.tolist().index(name) for name in as_strings(ylevels)])
    return np.arange(len(levels))[::-1] if ylevels is None else coordinates(ylevels).astype(int) - 1


def _share_axes(painter: Painter, edges: Array, names: Any, tolerance: float) -> None:
    """The levels on the left, beside the first bar unless they would crowd; shares on the right."""
    middles = (edges[1:] + edges[:-1]) / 2
    is_crowded = not (np.diff(edges) >= tolerance).all()
    even = (np.arange(len(middles)) + 0.5) / len(middles)
    painter.axis(2, even if is_crowded else middles, names, tick=False)
    painter.axis(4)


def _spine_table(
    r: Evaluator, x: Value, y: Value, breaks: Value, weights: Value
) -> tuple[Any, Any]:
    """The counts, and the breaks if `x` is numeric."""
    if not is_factor(y) and not isinstance(boxed(y), Character):
        raise RError("dependent variable should be a factor")
    edges = None
    if not is_factor(x) and not isinstance(boxed(x), Character):
        chosen = {} if breaks is None else {"breaks": breaks}
        edges = r.call("hist", coordinates(x), plot=False, **chosen)["breaks"]
        x = r.call("cut", coordinates(x), edges, include_lowest=True)
    if weights is None:
        return r.call("table", x, y), edges
    return r.call("as.table", r.call("tapply", weights, RList([x, y]), "sum", default=0)), edges


@method(
    "spineplot.default(x, y = NULL, breaks = NULL, tol.ylab = 0.05, off = NULL, ylevels = NULL,"
    ' col = NULL, main = "", xlab = NULL, ylab = NULL, xaxlabels = NULL, yaxlabels = NULL,'
    " xlim = NULL, ylim = c(0, 1), axes = TRUE, weights = NULL, ...)",
    visible=False,
)
def spineplot_default(
    r: Evaluator, x: Lazy, y: Lazy, breaks: Value, tol_ylab: float, off: float | None,
    ylevels: Value, col: Value, main: Value, xlab: Value, ylab: Value, xaxlabels: Value,
    yaxlabels: Value, xlim: Value, ylim: Value, axes: bool, weights: Value, dots: Dots,
) -> Value:  # fmt: skip
    """Draw the shares of a factor's levels in bars as wide as their groups are large."""
    if y.force() is None:
        if len(dim_of(x.force()) or ()) != 2 or not length(x.force()):
            raise RError("a 2-way table has to be specified")
        table, edges, titles = r.call("as.table", x.force()), None, dimension_titles(x.force())
    else:
        table, edges = _spine_table(r, x.force(), y.force(), breaks, weights)
        titles = [written(x), written(y)]
    xlab, ylab = given_or(xlab, titles[0]), given_or(ylab, titles[1])
    groups, levels = table.dimnames
    order = _level_order(levels, ylevels)
    counts = matrix_of(r, table)[:, order]
    gap = 0.0 if edges is not None else given_or(off, 2) / 100
    starts = np.append(0, (counts.sum(axis=1) / counts.sum() + gap).cumsum())
    ends, shares = starts[1:] - gap, counts.cumsum(axis=1) / counts.sum(axis=1)[:, None]
    tops = np.column_stack([np.zeros(len(counts)), shares])
    painter = Painter(r, dots, ("border",)).using(xaxs="i", yaxs="i")
    painter.start(given_or(xlim, (0, starts[-1] - gap)), ylim)
    fills = r.call("rep_len", given_or(col, r.call("gray.colors", len(order))), len(order))
    left, right = starts[:-1].repeat(len(order)), ends.repeat(len(order))
    looks = painter.looks(("border", "lty", "lwd"))
    painter.rect(left, tops[:, :-1].ravel(), right, shares.ravel(), col=fills, **looks)
    if axes and edges is None:
        painter.axis(1, (starts[:-1] + ends) / 2, given_or(xaxlabels, groups), tick=False)
    elif axes:
        painter.axis(1, starts, given_or(xaxlabels, edges))
    if axes:
        _share_axes(painter, tops[0], given_or(yaxlabels, levels[order]), tol_ylab)
    painter.frame(False, edges is not None)
    painter.title(main=main, xlab=xlab, ylab=ylab)
    if y.force() is None:
        return table
    names = r.call("as.character", RList([each or "" for each in (xlab, ylab)]))
    return table.with_attrs({"dimnames": table.attr("dimnames").with_attrs({"names": names})})


@method(
    'cdplot.default(x, y, plot = TRUE, tol.ylab = 0.05, ylevels = NULL, bw = "nrd0", n = 512,'
    ' from = NULL, to = NULL, col = NULL, border = 1, main = "", xlab = NULL, ylab = NULL,'
    " yaxlabels = NULL, xlim = NULL, ylim = c(0, 1), weights = NULL, ...)",
    visible=False,
)
def cdplot_default(
    r: Evaluator, x: Lazy, y: Lazy, plot: bool, tol_ylab: float, ylevels: Value, bw: Value,
    n: Value, from_: Value, to: Value, col: Value, border: Value, main: Value, xlab: Value,
    ylab: Value, yaxlabels: Value, xlim: Value, ylim: Value, dots: Dots,
) -> RList:  # fmt: skip
    """Draw how the shares of a factor's levels change smoothly along a numeric variable."""
    values, factor = coordinates(x.force()), as_factor(y.force())
    order = _level_order(levels_of(factor), ylevels)
    whole = r.call("density", values, dots, bw=bw, n=n, from_=from_, to=to)
    grid, shares = coordinates(whole["x"]), []
    for count in range(1, len(order)):
        is_below = (factor_codes(factor)[:, None] == order[:count]).any(axis=1)
        part = r.call(
            "density", values[is_below], dots, bw=whole["bw"], n=n, from_=grid[0], to=grid[-1]
        )
        shares.append(coordinates(part["y"]) / coordinates(whole["y"]) * is_below.mean())
    if plot:
        painter = Painter(r).using(xaxs="i", yaxs="i")
        painter.start(given_or(xlim, (values.min(), values.max())), ylim)
        bands = np.array([np.zeros(len(grid)), *shares, np.ones(len(grid))])
        outlines = np.column_stack([bands[:-1], bands[1:, ::-1], np.full(len(order), np.nan)])
        across = np.tile([*grid, *grid[::-1], np.nan], len(order))
        painter.polygon(
            across,
            outlines.ravel(),
            col=given_or(col, r.call("gray.colors", len(order))),
            border=border,
        )
        painter.axis(1)
        first = bands[:, np.searchsorted(grid, values.min()) % len(grid)]
        _share_axes(painter, first, given_or(yaxlabels, levels_of(factor)[order]), tol_ylab)
        painter.box()
        painter.title(main=main, xlab=given_or(xlab, written(x)), ylab=given_or(ylab, written(y)))
    curves = [r.call("approxfun", grid, share, rule=2) for share in shares]
    return named_list(dict(zip(levels_of(factor)[order[:-1]], curves, strict=True)))
