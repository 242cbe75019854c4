"""Plots of series against time."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.library.api import (
    MISSING,
    Choice,
    Count,
    Dots,
    Evaluator,
    Lazy,
    LazyDots,
    Missing,
    Promise,
    RError,
    Value,
    builtin,
    method,
)
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.passing import with_defaults
from rlite.library.graphics.scatter import written
from rlite.library.graphics.styles import graphical_only, is_graphical
from rlite.library.stats.ts_binding import bind_series
from rlite.library.stats.ts_support import Timing, as_series, column_names, named_dots
from rlite.runtime.attributes import inherits
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles, as_vector
from rlite.runtime.frames import row_count
from rlite.runtime.values import NA, Array, RList

_LINE_LOOKS = ("type", "col", "bg", "pch", "cex", "lty", "lwd")


def series_curves(series: Value) -> tuple[Array, Array]:
    """The times, and a row of values for each column of a series."""
    return Timing.of(series).times(), as_doubles(series).reshape(-1, row_count(series))


def _nth_looks(dots: Dots, place: int) -> dict[str, Value]:
    given = {name: as_vector(dots.get(name)) for name in _LINE_LOOKS}
    return {name: value.element(place % len(value)) for name, value in given.items() if len(value)}


def _plot_together(r: Evaluator, series: Value, label: str, dots: Dots) -> None:
    times, curves = series_curves(series)
    looks = with_defaults(dots, type="l", xlab="Time", ylab=label)
    if len(curves) == 1:
        r.call("plot.default", times, curves[0], looks)
        return
    r.call(
        "plot.default",
        np.tile(times, len(curves)),
        curves.ravel(),
        looks.without(*_LINE_LOOKS),
        type="n",
    )
    for place, curve in enumerate(curves):
        r.call("lines.default", times, curve, **_nth_looks(looks, place))


def _margin_title(painter: Painter, kind: str, text: Value, side: int, **place: Any) -> None:
    looks = {name: painter.r.call("par", f"{name}.{kind}") for name in ("cex", "col", "font")}
    looks = {name: painter.given.get(f"{name}.{kind}", usual) for name, usual in looks.items()}
    if text is not None:
        painter.using(las=0, xpd=NA).mtext(text, side, **place, **looks)


def _plot_stacked(
    r: Evaluator, series: Any, panel: Function, columns: int, flips: bool, axes: bool, dots: Dots
) -> None:
    times, curves = series_curves(series)
    names, rows = column_names(series), math.ceil(len(curves) / columns)
    rest, painter = dots.without("main", "xlab", "ylab", "ylim"), Painter(r, graphical_only(dots))
    parameters = painter.parameters()
    for place, curve in enumerate(curves):
        frame = {
            "type": "n",
            "axes": False,
            "frame_plot": dots.get("frame.plot", axes),
            "xlab": "",
            "ylab": "",
        }
        r.call("plot.default", times, curve, rest.without("type", "frame.plot"), **frame)
        line = r.call("ts", curve, *Timing.of(series))
        r.call(panel, line, rest.without("log", "xlim", "frame.plot", "ann"))
        side = 4 if flips and place % 2 else 2
        is_lowest = (place + 1) % rows == 0 or place + 1 == len(curves)
        if axes:
            for each in (side, 1) if is_lowest else (side,):
                r.call("axis", each, with_defaults(parameters, xpd=NA))
        if dots.get("ann", True):
            name = f"Series {place + 1}" if names is None else names[place]
            _margin_title(painter, "lab", name, side, line=3)
            if is_lowest:
                _margin_title(painter, "lab", dots.get("xlab", "Time"), 1, line=3)


def plot_pairs(r: Evaluator, x: Array, y: Array, labels: Value, joins: bool, dots: Dots) -> None:
    """One series against another, the points perhaps numbered and joined in order."""
    texts = np.arange(1, len(x) + 1) if labels is True else labels
    has_text = labels is not False
    r.call(
        "plot.default", x, y, with_defaults(dots, type="n" if has_text else "l" if joins else "p")
    )
    looks = _nth_looks(dots.without("type"), 0)
    if has_text:
        r.call("text", x, y, labels=texts, **{k: looks[k] for k in ("col", "cex") if k in looks})
        if joins:
            r.call("lines", x, y, type="c", **looks)


@method(
    'plot.ts(x, y = NULL, plot.type = c("multiple", "single"), xy.labels, xy.lines, panel = lines,'
    " nc, yax.flip = FALSE, mar.multi = c(0, 5.1, 0, if (yax.flip) 5.1 else 2.1),"
    " oma.multi = c(6, 0, 5, 0), axes = TRUE, ...)",
    visible=False,
)
def plot_ts(
    r: Evaluator, x: Lazy, y: Lazy, plot_type: Choice, xy_labels: Value | Missing,
    xy_lines: bool | None, panel: Function, nc: Count | None, yax_flip: bool, mar_multi: Value,
    oma_multi: Value, axes: bool, dots: LazyDots,
) -> None:  # fmt: skip
    """Plot series against time, each in a panel or all in one; or one series against another."""
    series = as_series(x.force())
    count = len(series) // row_count(series)
    if y.force() is not None:
        if count > 1:
            raise RError("scatter plots only for univariate time series")
        is_timed = inherits(x.force(), "ts") and inherits(y.force(), "ts")
        across, up = (
            series_curves(r.call("ts.intersect", x=series, y=y))[1]
            if is_timed
            else map(as_doubles, (series, y.force()))
        )
        labels = len(across) <= 150 if xy_labels is MISSING else xy_labels
        looks = with_defaults(dots, xlab=written(x), ylab=written(y), axes=axes)
        plot_pairs(
            r, across, up, labels, labels is not False if xy_lines is None else xy_lines, looks
        )
    elif count == 1 or plot_type == "single":
        names = column_names(series)
        label = names[0] if names is not None and count == 1 else written(x)
        _plot_together(r, series, label, with_defaults(dots, axes=axes))
    elif count > 10:
        raise RError('cannot plot more than 10 series as "multiple"')
    else:
        columns = nc or 1 + (count > 4)
        before = r.call(
            "par", mar=mar_multi, oma=oma_multi, mfcol=[math.ceil(count / columns), columns]
        )
        try:
            _plot_stacked(r, series, panel, columns, yax_flip, axes, dots)
            if dots.get("ann", True):
                painter, main = Painter(r, graphical_only(dots)), dots.get("main", written(x))
                _margin_title(painter, "main", main, 3, line=2, outer=True)
        finally:
            r.call("par", before)


@method("lines.ts(x, ...)", visible=False)
def lines_ts(r: Evaluator, x: Value, dots: LazyDots) -> None:
    """Add a series to a plot."""
    r.call("lines.default", Timing.of(x).times(), as_doubles(x), dots)


@builtin("ts.plot(..., gpars = list())", visible=False)
def ts_plot(r: Evaluator, dots: LazyDots, gpars: RList) -> None:
    """Plot several series, which may cover different times, on one pair of axes."""
    settings = [name for name in dots.names or () if name and is_graphical(name)]
    given = dots.without(*settings)
    if not len(given):
        raise RError("no time series supplied")
    series = list(given)  # plain vectors take the times of any series beside them
    if not any(inherits(item.force(), "ts") for item in series):
        series = [Promise.of(as_series(item.force()), item.expr) for item in series]
    looks = with_defaults(named_dots(gpars), **{name: dots.get(name) for name in settings})
    joined = as_vector(bind_series(r, Dots(series, given.names), True))
    _plot_together(r, joined, written(series[0]) if len(joined) == row_count(joined) else "", looks)
