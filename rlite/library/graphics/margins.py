"""Axes, titles and other furniture around a plot."""

from __future__ import annotations

from typing import Annotated, Any, Literal

import numpy as np

from rlite.graphics.ticks import tick_places
from rlite.library.api import (
    MISSING,
    Between,
    Dots,
    Doubles,
    Evaluator,
    LazyDots,
    Missing,
    RError,
    Value,
    builtin,
    method,
    warn,
)
from rlite.library.graphics.arguments import coordinates, given_or, number
from rlite.library.graphics.painter import LINE_LOOKS, Painter
from rlite.runtime.attributes import class_of, is_object, names_of
from rlite.runtime.build import doubles
from rlite.runtime.values import NA, Array

_MAX_GRID_CELLS = 10**4
Side = Annotated[int, Between(1, 4)]


@builtin(
    "axis(side, at = NULL, labels = TRUE, tick = TRUE, line = NA, pos = NA, outer = FALSE,"
    ' font = NA, lty = "solid", lwd = 1, lwd.ticks = lwd, col = NULL, col.ticks = NULL,'
    " hadj = NA, padj = NA, gap.axis = NA, ...)",
    visible=False,
)
def axis(
    r: Evaluator,
    side: Side,
    at: Value,
    labels: Value,
    tick: Value,
    line: Value,
    pos: Value,
    outer: Value,
    font: Value,
    lty: Value,
    lwd: Value,
    lwd_ticks: Value,
    col: Value,
    col_ticks: Value,
    hadj: Value,
    padj: Value,
    gap_axis: Value,
    dots: Dots,
) -> Value:
    """Add an axis on a side (below, left, above, right), and give the places of its ticks."""
    where = {"line": line, "pos": pos, "outer": outer, "hadj": hadj, "padj": padj}
    strokes = {"lty": lty, "lwd": lwd, "lwd_ticks": lwd_ticks, "col": col, "col_ticks": col_ticks}
    painter = Painter(r, dots)
    places = painter.axis(
        side, at, labels, tick=tick, font=font, gap_axis=gap_axis, **where, **strokes
    )
    return doubles(places, names_of(at)) if len(places) else None


@builtin("Axis(x = NULL, at = NULL, ..., side, labels = NULL)", visible=False)
def axis_for(r: Evaluator, x: Value, at: Value, dots: LazyDots, side: Side, labels: Value) -> Any:
    """Add an axis that suits the class of `x`, such as dates."""
    chosen = r.find_method("Axis", (*class_of(given_or(x, at)), "default"), r.global_env)
    return r.call(chosen, x, dots, at=at, side=side, labels=labels)


@method("Axis.default(x = NULL, at = NULL, ..., side, labels = NULL)", visible=False, ignore=("x",))
def axis_default(r: Evaluator, at: Value, dots: LazyDots, side: Side, labels: Value) -> Any:
    """Add an ordinary axis."""
    return r.call("axis", dots, side=side, at=at, labels=labels)


def suited_axis(painter: Painter, side: int, values: Value, **more: Any) -> None:
    """`Axis(values, side = side)`."""
    if is_object(values) and painter.r.find_method("Axis", class_of(values), painter.r.global_env):
        painter.r.call("Axis", values, painter.parameters(), side=side, **more)
    else:
        painter.axis(side, **more)


@builtin("axTicks(side, axp = NULL, usr = NULL, log = NULL, nintLog = NULL)")
def ax_ticks(
    r: Evaluator,
    side: int,
    axp: Doubles | None,
    usr: Doubles | None,
    log: bool | None,
    nintlog: float | None,
) -> Array:
    """Where `axis` would put the ticks of a side."""
    canvas, along = Painter(r).canvas, 1 - side % 2
    marks = tuple(given_or(axp, canvas.par["yaxp" if along else "xaxp"]))
    if len(marks) != 3:
        raise RError("'axp' must be a numeric vector of length 3")
    ends, count = tuple(given_or(usr, canvas.ends(along))), canvas.par["lab"][along]
    return tick_places(marks, ends, given_or(log, canvas.is_log(along)), given_or(nintlog, count))


@builtin(
    "title(main = NULL, sub = NULL, xlab = NULL, ylab = NULL, line = NA, outer = FALSE, ...)",
    visible=False,
)
def title(
    r: Evaluator,
    main: Value,
    sub: Value,
    xlab: Value,
    ylab: Value,
    line: Value,
    outer: Value,
    dots: Dots,
) -> None:
    """Add a title, a subtitle or labels for the axes."""
    Painter(r, dots).title(line, outer, main=main, sub=sub, xlab=xlab, ylab=ylab)


@builtin(
    "mtext(text, side = 3, line = 0, outer = FALSE, at = NA, adj = NA, padj = NA, cex = NA,"
    " col = NULL, font = NA, ...)",
    visible=False,
)
def mtext(
    r: Evaluator,
    text: Value,
    side: Value,
    line: Value,
    outer: Value,
    at: Value,
    adj: Value,
    padj: Value,
    cex: Value,
    col: Value,
    font: Value,
    dots: Dots,
) -> None:
    """Write in a margin, `line` lines out from the plot."""
    looks = {"cex": cex, "col": None if col is NA else col, "font": font}
    Painter(r, dots).mtext(text, side, line, outer=outer, at=at, adj=adj, padj=padj, **looks)


@builtin('box(which = "plot", lty = "solid", ...)', visible=False)
def box(
    r: Evaluator, which: Literal["plot", "figure", "inner", "outer"], lty: Value, dots: Dots
) -> None:
    """Draw a frame around the plot or a larger region."""
    painter = Painter(r, dots)
    painter.box(which, **painter.looks(LINE_LOOKS) | {"lty": lty})


def _grid_places(
    painter: Painter, along: int, cells: Value, equilogs: bool, nintlog: int | None
) -> Array:
    canvas = painter.canvas
    if cells is None:
        first, last, code = canvas.par["yaxp" if along else "xaxp"]
        log = canvas.is_log(along)
        marks = first, last, 1 if log and equilogs and code > 0 else code
        return tick_places(marks, canvas.ends(along), log, nintlog or canvas.par["lab"][along])
    edges = np.linspace(
        *canvas.plot.span(along), int(np.clip(number(cells, 0), 0, _MAX_GRID_CELLS)) + 1
    )
    return coordinates(canvas.from_points(edges[1:-1], along))


@builtin(
    'grid(nx = NULL, ny = nx, col = "lightgray", lty = "dotted", lwd = NULL, equilogs = TRUE,'
    " nintLog = NULL)",
    visible=False,
)
def grid(
    r: Evaluator,
    nx: Value,
    ny: Value | Missing,
    col: Value,
    lty: Value,
    lwd: Value,
    equilogs: bool,
    nintlog: int | None,
) -> dict[str, Any]:
    """Add grid lines at the ticks, or for `nx` by `ny` cells; NA leaves a direction out."""
    painter, result = Painter(r), {}
    for along, cells in enumerate((nx, nx if ny is MISSING else ny)):
        at = _grid_places(painter, along, cells, equilogs, nintlog)
        painter.rules(at, along, col, lty, lwd)
        result["aty" if along else "atx"] = at if len(at) else None
    return result


@builtin(
    'rug(x, ticksize = 0.03, side = 1, lwd = 0.5, col = NULL, quiet = getOption("warn") < 0, ...)',
    visible=False,
)
def rug(
    r: Evaluator,
    x: Value,
    ticksize: float,
    side: Side,
    lwd: Value,
    col: Value,
    quiet: bool,
    dots: Dots,
) -> Array:
    """Mark each value with a tick along a side of the plot."""
    painter, values, along = Painter(r, dots, ("pos",)), coordinates(x), 1 - side % 2
    values = values[np.isfinite(values)]
    start, end = painter.canvas.plot.span(along)
    places = painter.canvas.to_points(values, along)
    if not quiet and ((places < start) | (places > end)).any():
        warn("some values will be clipped")
    more = painter.looks(("lty", "line", "pos"))
    painter = painter.using(tck=ticksize)
    return painter.axis(side, values, False, lwd=0, lwd_ticks=lwd, col_ticks=col, **more)
