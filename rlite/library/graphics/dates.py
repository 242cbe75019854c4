"""Dates and times on axes and in histograms."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.graphics.calendar import DAY, pretty_times
from rlite.library.api import (
    MISSING,
    Evaluator,
    Invisible,
    Lazy,
    LazyDots,
    Missing,
    RError,
    Value,
    builtin,
    method,
)
from rlite.library.graphics.arguments import coordinates, finite_range, flag, given_or
from rlite.library.graphics.margins import Side
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.scatter import written
from rlite.library.graphics.styles import graphical_only
from rlite.runtime.attributes import attr, inherits
from rlite.runtime.build import boxed, class_attr, named_list
from rlite.runtime.values import Array, Character, Double, Logical, length

_CLOCK = "%Y-%m-%d %H:%M:%S"


def _like(x: Value, numbers: Array, is_date: bool) -> Double:
    """Dates, or times in the zone of `x`."""
    if is_date:
        return Double(numbers, {"class": class_attr("Date")})
    times = Double(numbers, {"class": class_attr(("POSIXct", "POSIXt"))})
    return times.with_attrs({"tzone": attr(x, "tzone")})


def _same_clock(r: Evaluator, times: Value, zone: Value) -> Array:
    """The instants at which clocks in another zone show the same."""
    return coordinates(
        r.call("as.POSIXct", r.call("format", times, _CLOCK), tz=zone, format=_CLOCK)
    )


def _round_times(r: Evaluator, x: Value, ends: Any, n: int, is_date: bool) -> tuple[Double, str]:
    if is_date:
        low, high = np.floor(ends) * DAY
        seconds, layout = pretty_times(low, high, n, True)
        return _like(x, seconds / DAY, True), layout
    low, high = _same_clock(r, _like(x, np.array(ends), False), "UTC")
    seconds, layout = pretty_times(low, high, n, False)
    clock = _like(None, seconds, False).with_attrs({"tzone": "UTC"})
    return _like(x, _same_clock(r, clock, given_or(attr(x, "tzone"), "")), False), layout


@method("pretty.Date(x, n = 5, ...)", aliases=("pretty.POSIXt",))
def pretty_date(r: Evaluator, x: Value, n: int) -> Value:
    """Round dates or times that cover `x`, with labels for them as an attribute."""
    ends = finite_range(coordinates(x))
    if not np.isfinite(ends).all():
        return r.call("[", x, 0)
    ticks, layout = _round_times(r, x, ends, max(n, 1), inherits(x, "Date"))
    return ticks.with_attrs({"labels": r.call("format", ticks, layout), "format": layout})


def _declare_axis(kind: str, *classes: str) -> None:
    def axis(
        r: Evaluator, side: Side, x: Value, at: Value, format: Value, labels: Value, dots: LazyDots
    ) -> Any:
        canvas, along, is_date = Painter(r).canvas, 1 - side % 2, kind == "Date"
        low, high = sorted(canvas.ends(along))
        ends = (np.ceil(low), high) if is_date else (low, high)
        ticks, layout = _round_times(r, given_or(at, x), ends, canvas.par["lab"][along], is_date)
        if at is not None:
            ticks = _like(at, coordinates(r.call(f"as.{kind}", at)), is_date)
        shown = (ticks.data >= low) & (ticks.data <= high)
        ticks = ticks.like(ticks.data[shown], ticks.attrs)
        if labels is None or (isinstance(boxed(labels), Logical) and flag(labels)):
            labels = r.call("format", ticks, given_or(format, layout))
        elif length(labels) == len(shown):
            labels = r.call("[", labels, shown)
        places = coordinates(r.call("axis", side, dots, at=ticks.data, labels=labels))
        return ticks.like(places, ticks.attrs) if len(places) else None

    def suited(r: Evaluator, x: Value, at: Value, dots: LazyDots, side: Side, labels: Value) -> Any:
        return r.call(f"axis.{kind}", dots, side=side, x=x, at=at, labels=labels)

    axis.__doc__ = suited.__doc__ = "Add an axis of dates or times, labelled as `format` says."
    formals = "side, x = NULL, at = NULL, format = NULL, labels = TRUE, ..."
    builtin(f"axis.{kind}({formals})", visible=False)(axis)
    for name in classes:
        method(f"Axis.{name}(x = NULL, at = NULL, ..., side, labels = TRUE)", visible=False)(suited)


_declare_axis("Date", "Date")
_declare_axis("POSIXct", "POSIXt")


def _calendar_breaks(r: Evaluator, x: Value, unit: Value, start_on_monday: bool) -> Array:
    """The starts of the days, weeks, months or years that `x` touches, and of the next one."""
    first = r.call(
        "levels", r.call("cut", r.call("min", x, na_rm=True), unit, start_on_monday=start_on_monday)
    )
    is_date = inherits(x, "Date")
    start = (
        r.call("as.Date", first)
        if is_date
        else r.call("as.POSIXct", first, tz=given_or(attr(x, "tzone"), ""))
    )
    step = str(boxed(unit).data[0])
    count = length(r.call("seq", start, r.call("max", x, na_rm=True), by=step))
    return coordinates(r.call("seq", start, by=step, length_out=count + 1))


@method(
    "hist.Date(x, breaks, ..., xlab = deparse1(substitute(x)), plot = TRUE, freq = FALSE,"
    " start.on.monday = TRUE, format = NULL, right = TRUE)",
    aliases=("hist.POSIXt",),
)
def hist_date(
    r: Evaluator, x: Lazy, breaks: Value | Missing, dots: LazyDots, xlab: Value | Missing,
    plot: bool, freq: bool, start_on_monday: bool, format: Value, right: bool,
) -> Any:  # fmt: skip
    """A histogram of dates or times; `breaks` may be "days", "weeks", "months" or "years"."""
    if breaks is MISSING:
        raise RError("Must specify 'breaks' in hist(<Date>)")
    times, is_date = x.force(), inherits(x.force(), "Date")
    if isinstance(unit := boxed(breaks), Character):
        ends_day_before = right and is_date and unit.data[0].startswith(("m", "q", "y"))
        breaks = Double(_calendar_breaks(r, times, unit, start_on_monday) - ends_day_before)
    counting = {"right": right, "include_lowest": dots.get("include.lowest", True), "plot": False}
    counted = r.call("hist.default", coordinates(times), coordinates(breaks), **counting)
    histogram = named_list(
        dict(counted.items()) | {"xname": written(x), "equidist": True}, "histogram"
    )
    if not plot:
        return histogram
    xlab = written(x) if xlab is MISSING else xlab
    r.call(
        "plot", histogram, dots.without("axes", "include.lowest"), xlab=xlab, freq=freq, axes=False
    )
    if flag(dots.get("axes"), True):
        painter = Painter(r, graphical_only(dots))
        edges = _like(times, coordinates(counted["breaks"]), is_date)
        painter.axis(2)
        r.call("Axis", edges, painter.parameters(), at=edges, side=1, format=format)
    return Invisible(histogram)
