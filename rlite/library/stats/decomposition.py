"""Splitting a series into trend, season and remainder."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.series import filters, stl
from rlite.library.api import (
    Choice,
    Count,
    Dots,
    Doubles,
    Evaluator,
    LazyDots,
    MatchedCall,
    Missing,
    RError,
    Value,
    builtin,
    method,
)
from rlite.library.base.formatting import format_numbers
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.coefficient_tables import call_lines
from rlite.library.stats.scalars import number, with_na
from rlite.library.stats.ts_support import (
    Timing,
    columns_of,
    is_matrix,
    make_series,
    named_dots,
    screened,
)
from rlite.runtime.build import doubles, integers, matrix, named_list
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.values import Array, RList

STL_PARTS = ("seasonal", "trend", "remainder")


@builtin('decompose(x, type = c("additive", "multiplicative"), filter = NULL)')
def decompose(x: Value, type: Choice, filter: Doubles | None) -> Value:
    """Classical decomposition: a moving-average trend and a fixed seasonal figure."""
    timing, is_additive = Timing.of(x), type == "additive"
    values = columns_of(x)
    if timing.frequency <= 1 or np.count_nonzero(~np.isnan(values)) < 2 * timing.frequency:
        raise RError("time series has no or less than 2 periods")
    if values.shape[1] > 1:
        raise RError("only univariate series are allowed")
    if (np.diff(np.flatnonzero(~np.isnan(values))) > 1).any():
        raise RError("time series contains internal NAs")
    values, period = values[:, 0], int(timing.frequency)
    weights = filters.centred_average(period) if filter is None else filter
    if not 0 < len(weights) <= len(values):
        raise RError("'filter' is longer than time series")
    trend, figure = filters.classical_parts(values, period, weights, is_additive)
    seasonal = np.resize(figure, len(values))
    random = values - seasonal - trend if is_additive else values / seasonal / trend
    parts = {"seasonal": seasonal, "trend": trend, "random": random}
    series = {name: make_series(with_na(part), timing) for name, part in parts.items()}
    return named_list({"x": x, **series, "figure": figure, "type": type}, "decomposed.ts")


@method("plot.decomposed.ts(x, ...)", visible=False)
def plot_decomposed(r: Evaluator, x: RList, dots: LazyDots) -> None:
    """Plot a series above its trend, seasonal and random parts."""
    values = np.column_stack([as_doubles(x[name]) for name in ("x", "trend", "seasonal", "random")])
    series = make_series(values, Timing.of(x["trend"]), ("observed", "trend", "seasonal", "random"))
    title = f"Decomposition of {as_strings(x['type'])[0]} time series"
    r.call("plot", series, with_defaults(dots, main=title))


def _next_odd(value: float) -> int:
    return round(value) | 1


def _window(name: str, width: float, degree: int, jump: float | Missing) -> stl.Window:
    if degree not in (0, 1):
        raise RError(f"{name}.degree must be 0 or 1")
    if not 0 <= width < 2**31:
        raise RError(f"invalid '{name}.window' argument")
    return stl.Window(
        int(width), degree, math.ceil(width / 10 if isinstance(jump, Missing) else jump)
    )


@builtin(
    "stl(x, s.window, s.degree = 0, t.window = NULL, t.degree = 1, l.window = nextodd(period),"
    " l.degree = t.degree, s.jump = ceiling(s.window/10), t.jump = ceiling(t.window/10),"
    " l.jump = ceiling(l.window/10), robust = FALSE, inner = if (robust) 1 else 2,"
    " outer = if (robust) 15 else 0, na.action = na.fail)"
)
def seasonal_loess(
    r: Evaluator, call: MatchedCall, x: Value, s_window: Value, s_degree: int,
    t_window: float | None, t_degree: int, l_window: float | Missing, l_degree: int,
    s_jump: float | Missing, t_jump: float | Missing, l_jump: float | Missing, robust: bool,
    inner: Count, outer: Count, na_action: Value | Missing,
) -> Value:  # fmt: skip
    """Seasonal, trend and remainder parts by loess; `s.window` may be "periodic"."""
    series = screened(r, x, na_action)
    if is_matrix(series):
        raise RError("only univariate series are allowed")
    y, timing = columns_of(series)[:, 0], Timing.of(series)
    if (period := timing.frequency) < 2 or len(y) <= 2 * period:
        raise RError("series is not periodic or has less than two periods")
    if not np.isfinite(y).all():
        raise RError("NA/NaN/Inf in foreign function call (arg 1)")
    if is_periodic := isinstance(s_window, str):
        if not (s_window and "periodic".startswith(str(s_window))):
            raise RError("unknown string value for s.window")
        s_window, s_degree = 10 * len(y) + 1, 0
    seasonal = _window("s", number(s_window), s_degree, s_jump)
    if t_window is None:
        t_window = _next_odd(math.ceil(1.5 * period / (1 - 1.5 / max(seasonal.width, 2))))
    l_window = _next_odd(period) if isinstance(l_window, Missing) else l_window
    windows = (
        seasonal,
        _window("t", t_window, t_degree, t_jump),
        _window("l", l_window, l_degree, l_jump),
    )
    parts = stl.stl(y, int(period), *windows, inner, outer)
    season = parts.seasonal
    if is_periodic:
        phases = np.unique(timing.cycle(), return_inverse=True)[1]
        season = (np.bincount(phases, season) / np.bincount(phases))[phases]
    values = np.column_stack((season, parts.trend, y - season - parts.trend))
    widths, degrees, jumps = zip(*windows, strict=True)
    return named_list({
        "time.series": make_series(values, timing, STL_PARTS), "weights": parts.weights,
        "call": call, "win": doubles(widths, list("stl")), "deg": integers(degrees, list("stl")),
        "jump": doubles(jumps, list("stl")), "inner": inner, "outer": outer,
    }, "stl")  # fmt: skip


@method("print.stl(x, ...)", visible=False)
def print_stl(r: Evaluator, x: RList, dots: Dots) -> Value:
    """Show the parts of an STL decomposition."""
    r.out.line(f" Call:\n {call_lines(x['call'])}\n\nComponents")
    r.out.show(x["time.series"], dots)
    return x


def _with_data(fit: RList) -> Array:
    parts = columns_of(fit["time.series"])
    return np.column_stack((parts, parts.sum(axis=1)))


@method('summary.stl(object, digits = getOption("digits"), ...)', visible=False)
def summary_stl(r: Evaluator, object: RList, digits: int, dots: Dots) -> Value:
    """Show the size of each part of an STL decomposition, and its settings."""
    r.out.line(f" Call:\n {call_lines(object['call'])}\n\n Time.series components:")
    r.out.show(r.call("summary", object["time.series"], dots, digits=max(3, digits - 3)))
    spreads = np.array([number(r.call("IQR", part)) for part in _with_data(object).T])
    shares = format_numbers(np.round(100 * spreads / spreads[-1], 1))
    cells = np.array([format_numbers(spreads, max(3, digits - 3)), shares], dtype=np.object_)
    r.out.line(" IQR:")
    names = [*(f"STL.{name}" for name in STL_PARTS), "data"]
    r.out.show(matrix(cells, ("    ", "   %"), names), quote=False)
    if (as_doubles(object["weights"]) == 1).all():
        r.out.line("\n Weights: all == 1")
    else:
        r.out.line("\n Weights:")
        r.out.show(r.call("summary", object["weights"], dots))
    r.out.write("\n Other components: ")
    r.call("str", named_list(dict(object.items()[3:])), give_attr=False)
    return object


@method(
    "plot.stl(x, labels = colnames(X), set.pars = list(mar = c(0, 6, 0, 6), oma = c(6, 0, 4, 0),"
    " tck = -0.01, mfrow = c(4, 1)), main = NULL, range.bars = TRUE, ...,"
    ' col.range = "light gray")',
    visible=False,
)
def plot_stl(
    r: Evaluator, x: RList, labels: Value | Missing, set_pars: RList, main: Value,
    range_bars: bool, dots: LazyDots, col_range: Value,
) -> None:  # fmt: skip
    """Plot a series above its parts, with bars of equal height to compare their scales."""
    parts, times = _with_data(x).T[[3, 0, 1, 2]], Timing.of(x["time.series"]).times()
    names = ["data", *STL_PARTS] if isinstance(labels, Missing) else as_strings(labels)
    before = r.call("par", named_dots(set_pars)) if len(set_pars) else RList([])
    unit = np.ptp(parts, axis=1).min()
    right = times[-1] + np.ptp(times) * np.array([0.02, 0.03])
    try:
        for place, (part, name) in enumerate(zip(parts, names, strict=False)):
            is_last, middle = place == 3, (part.min() + part.max()) / 2
            looks = with_defaults(dots, type="h" if is_last else "l", xlab="", ylab="")
            r.call("plot.default", times, part, looks, axes=False, frame_plot=True)
            if range_bars:
                r.call(
                    "rect",
                    right[0],
                    middle + unit / 2,
                    right[1],
                    middle - unit / 2,
                    col=col_range,
                    xpd=True,
                )
            if place == 0 and main is not None:
                r.call("title", main, line=2, outer=True)
            if is_last:
                r.call("abline", h=0)
            r.call("axis", 2, labels=place % 2 == 0)
            r.call("axis", 4, labels=place % 2 == 1)
            r.call("axis", 1, labels=is_last)
            r.call("mtext", name, side=2, line=3)
        r.call("mtext", "time", side=1, line=3)
    finally:
        r.call("par", before)
