"""Plots of a series against its own lags, and of each season's values."""

from __future__ import annotations

import numpy as np

from rlite.library.api import (
    MISSING,
    Choice,
    Count,
    Evaluator,
    Integers,
    Lazy,
    LazyDots,
    Missing,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.graphics.passing import with_defaults
from rlite.library.graphics.scatter import written
from rlite.library.stats.ts_plots import plot_pairs, series_curves
from rlite.library.stats.ts_printing import MONTHS
from rlite.library.stats.ts_support import Timing, as_series, column_names
from rlite.runtime.attributes import inherits
from rlite.runtime.build import from_array, numbered, strings
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles, as_strings, as_vector
from rlite.runtime.ordering import group_codes
from rlite.runtime.values import RList, length

generic(__name__, "monthplot(x, ...)")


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
    series = as_series(x.force())
    curves, names = series_curves(series)[1], column_names(series)
    joins = curves.shape[1] <= 150 if isinstance(do_lines, Missing) else do_lines
    labels, count = joins if labels is MISSING else labels, len(curves) * len(set_lags)
    grid = {
        "mfrow": layout or r.call("n2mfrow", count),
        "mar": [3.1, 3.1, 0.6, 0.6],
        "mgp": [1.6, 0.6, 0],
    }
    before = (
        r.call("par", **grid, oma=oma or [1, 1, 1 if main is None else 3, 1])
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
                plot_pairs(r, curve[rows + lag], curve[rows], labels, joins, looks)
                if diag:
                    r.call("abline", 0, 1, lty=2, col=diag_col)
        if main is not None and count > 1:
            r.call("mtext", main, line=1, outer=True, cex=1.2, font=2)
    finally:
        r.call("par", before)


def _phase_labels(frequency: float) -> Value:
    if frequency == 12:
        return strings([month[0] for month in MONTHS])
    return strings(numbered(int(frequency), "Q" if frequency == 4 else ""))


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


@method('monthplot.StructTS(x, labels = NULL, ylab = choice, choice = "sea", ...)', visible=False)
def monthplot_structural(
    r: Evaluator, x: RList, labels: Value, ylab: Value, choice: str, dots: LazyDots
) -> None:
    """Plot one component of a structural model season by season."""
    r.call("monthplot", r.call("[", x["fitted"], MISSING, choice), dots, labels=labels, ylab=ylab)


@method('monthplot.stl(x, labels = NULL, ylab = choice, choice = "seasonal", ...)', visible=False)
def monthplot_stl(
    r: Evaluator, x: RList, labels: Value, ylab: Value, choice: str, dots: LazyDots
) -> None:
    """Plot one part of an STL decomposition season by season."""
    r.call(
        "monthplot", r.call("[", x["time.series"], MISSING, choice), dots, labels=labels, ylab=ylab
    )
