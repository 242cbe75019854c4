"""Plots of time series."""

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
    Integers,
    Lazy,
    LazyDots,
    Missing,
    Promise,
    RError,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.passing import with_defaults
from rlite.library.graphics.scatter import written
from rlite.library.graphics.styles import graphical_only, is_graphical
from rlite.library.stats.ts_binding import bind_series
from rlite.library.stats.ts_printing import MONTHS
from rlite.library.stats.ts_support import Timing, as_series, column_names, named_dots
from rlite.runtime.attributes import inherits
from rlite.runtime.build import from_array, strings
from rlite.runtime.coerce import as_doubles, as_strings, as_vector
from rlite.runtime.frames import row_count
from rlite.runtime.ordering import group_codes
from rlite.runtime.values import NA, Array, Function, RList, length

generic(__name__, "monthplot(x, ...)")

_LINE_LOOKS = ("type", "col", "bg", "pch", "cex", "lty", "lwd")


def _curves(series: Value) -> tuple[Array, Array]:
    """The times, and a row of values for each column of a series."""
    return Timing.of(series).times(), as_doubles(series).reshape(-1, row_count(series))


def _nth_looks(dots: Dots, place: int) -> dict[str, Value]:
    given = {name: as_vector(dots.get(name)) for name in _LINE_LOOKS}
    return {name: value.element(place % len(value)) for name, value in given.items() if len(value)}


def _plot_together(r: Evaluator, series: Value, label: str, dots: Dots) -> None:
    times, curves = _curves(series)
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
    times, curves = _curves(series)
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


def _plot_pairs(r: Evaluator, x: Array, y: Array, labels: Value, joins: bool, dots: Dots) -> None:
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
            _curves(r.call("ts.intersect", series, y))[1]
            if is_timed
            else map(as_doubles, (series, y.force()))
        )
        labels = len(across) <= 150 if xy_labels is MISSING else xy_labels
        looks = with_defaults(dots, xlab=written(x), ylab=written(y), axes=axes)
        _plot_pairs(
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
    series = [Promise.of(as_series(item.force()), item.expr) for item in given]
    looks = with_defaults(named_dots(gpars), **{name: dots.get(name) for name in settings})
    joined = as_vector(bind_series(r, Dots(series, given.names), True))
    _plot_together(r, joined, written(series[0]) if len(joined) == row_count(joined) else "", looks)


@builtin(
    "lag.plot(x, lags = 1, layout = NULL, set.lags = 1L:lags, main = NULL, asp = 1, diag = TRUE,"
    ' diag.col = "gray", type = "p", oma = NULL, ask = NULL, do.lines = (n <= 150),'
    " labels = do.lines, ...)",
    visible=False,
    ignore=("ask",),
)
def lag_plot(
    r: Evaluator, x: Lazy, layout: Value, lags: Count, set_lags: Integers, main: Value, asp: Value,
    diag: bool, diag_col: Value, type: Value, oma: Value, do_lines: bool | Missing,
    labels: Value | Missing, dots: LazyDots,
) -> None:  # fmt: skip
    """Plot a series against copies of itself at several lags."""
    curves, names = _curves(series := as_series(x.force()))[1], column_names(series)
    joins = curves.shape[1] <= 150 if isinstance(do_lines, Missing) else do_lines
    labels, count = joins if labels is MISSING else labels, len(curves) * len(set_lags)
    grid = {
        "mfrow": layout or r.call("n2mfrow", count),
        "mar": [3.1, 3.1, 0.6, 0.6],
        "mgp": [1.6, 0.6, 0],
    }
    before = (
        r.call("par", **grid, oma=oma or [1, 1, 1 + 2 * (main is not None), 1])
        if count > 1
        else RList([])
    )
    try:
        for place, curve in enumerate(curves):
            limits = r.call("range", curve, na_rm=True)
            for lag in set_lags.tolist():
                rows = np.arange(max(-lag, 0), len(curve) - max(lag, 0))
                titles = {
                    "xlab": f"lag {lag}",
                    "ylab": written(x) if names is None else names[place],
                }
                frame = {
                    "type": "n" if labels else "l" if joins else type,
                    "xlim": limits,
                    "ylim": limits,
                }
                looks = with_defaults(
                    dots, **titles, **frame, asp=asp, cex=0.8, main=main if count == 1 else None
                )
                _plot_pairs(r, curve[rows + lag], curve[rows], labels, joins, looks)
                if diag:
                    r.call("abline", 0, 1, lty=2, col=diag_col)
        if main is not None and count > 1:
            r.call("mtext", main, line=1, outer=True, cex=1.2, font=2)
    finally:
        r.call("par", before)


def _phase_labels(frequency: float) -> Value:
    if frequency == 12:
        return strings([month[0] for month in MONTHS])
    return strings([f"{'Q' * (frequency == 4)}{i + 1}" for i in range(int(frequency))])


@method(
    "monthplot.default(x, labels = 1L:12L, ylab = deparse1(substitute(x)), times = seq_along(x),"
    ' phase, base = mean, axes = TRUE, type = c("l", "h"), box = TRUE, add = FALSE,'
    ' col = par("col"), lty = par("lty"), lwd = par("lwd"), col.base = col, lty.base = lty,'
    " lwd.base = lwd, ...)",
    visible=False,
    aliases=("monthplot.ts",),
)
def monthplot(
    r: Evaluator, x: Lazy, labels: Value | Missing, ylab: Value | Missing, times: Value | Missing,
    phase: Value | Missing, base: Function | None, axes: bool, type: Choice, box: bool, add: bool,
    col: Value, lty: Value, lwd: Value, col_base: Value, lty_base: Value, lwd_base: Value,
    dots: LazyDots,
) -> None:  # fmt: skip
    """Plot the observations of each month, or other season, as a little series about its mean."""
    y = as_doubles(x.force())
    timing = Timing.of(x.force())
    is_series = inherits(x.force(), "ts")
    when = timing.times() if times is MISSING else as_doubles(times)
    if (labels is MISSING or labels is None) and phase is not MISSING:
        codes, first = group_codes(as_vector(phase))
        labels, phase = r.call("[", phase, first + 1), from_array(codes + 1)
    elif labels is MISSING or labels is None:
        labels = _phase_labels(timing.frequency) if is_series else from_array(np.arange(1, 13))
    count = length(labels)
    phases = (
        as_doubles(phase)
        if phase is not MISSING
        else timing.cycle()
        if is_series
        else (when - 1) % count + 1
    )
    across = phases - 0.45 + 0.9 * (when - when.min()) / np.ptp(when)
    if not add:
        looks = with_defaults(
            dots, xlab="", xlim=[0.55, count + 0.45], ylab=written(x) if ylab is MISSING else ylab
        )
        r.call("plot.default", across, y, looks, type="n", axes=False, frame_plot=box)
        if axes:
            r.call("axis", 1, at=np.arange(1, count + 1), labels=as_strings(labels))
            r.call("axis", 2)
    for place in np.unique(phases).tolist():
        xs, ys = across[phases == place], y[phases == place]
        level = 0 if base is None else r.call(base, ys)
        if base is not None:
            r.call(
                "segments",
                place - 0.45,
                level,
                place + 0.45,
                level,
                col=col_base,
                lty=lty_base,
                lwd=lwd_base,
            )
        line = ("segments", xs, level, xs, ys) if type == "h" else ("lines", xs, ys)
        r.call(*line, col=col, lty=lty, lwd=lwd)


@method('monthplot.stl(x, labels = NULL, ylab = choice, choice = "seasonal", ...)', visible=False)
def monthplot_stl(
    r: Evaluator, x: RList, labels: Value, ylab: Value, choice: str, dots: LazyDots
) -> None:
    """Plot one part of an STL decomposition season by season."""
    r.call(
        "monthplot", r.call("[", x["time.series"], MISSING, choice), dots, labels=labels, ylab=ylab
    )
