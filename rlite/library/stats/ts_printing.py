"""Printing time series, as a calendar or under a heading."""

from __future__ import annotations

import numpy as np

from rlite.library.api import Dots, Evaluator, RError, Value, builtin, method
from rlite.library.base.formatting import format_number
from rlite.library.stats.ts_support import Timing, as_series, column_names, untimed
from rlite.runtime.build import dimnames_list, from_array, numbered, shape_attrs, strings
from rlite.runtime.coerce import as_strings
from rlite.runtime.frames import row_count
from rlite.runtime.number_text import number_text
from rlite.runtime.values import Array, Vector

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def _formatted(r: Evaluator, x: Value, dots: Dots | None = None) -> Array:
    return as_strings(r.call("format", x, dots or Dots([])))


def _period_names(frequency: int) -> list[str]:
    prefix = "Qtr" if frequency == 4 else "p"
    return list(MONTHS) if frequency == 12 else numbered(frequency, prefix)


def _calendar(r: Evaluator, x: Vector, timing: Timing, dots: Dots) -> Value:
    """One series as text, with a row for each unit of time."""
    cells = _formatted(r, x.replace_attrs(None), dots)
    if timing.frequency <= 1:
        return strings(cells, _formatted(r, from_array(timing.times())))
    frequency, before = round(timing.frequency), int(timing.cycle()[0]) - 1
    names, first = _period_names(frequency), np.floor(timing.start + 1e-5)
    if before + len(cells) <= frequency:
        names, before = names[before : before + len(cells)], 0
    grid = np.full((-(-(before + len(cells)) // len(names)), len(names)), "", dtype=object)
    grid.flat[before : before + len(cells)] = cells
    years = [number_text(first + i) for i in range(len(grid))]
    return from_array(grid, shape_attrs(grid.shape, (years, names)))


def _row_labels(r: Evaluator, timing: Timing, is_calendar: bool) -> list[str]:
    if not is_calendar or timing.frequency <= 1:
        return _formatted(r, from_array(timing.times())).tolist()
    years = _formatted(r, from_array(np.floor(timing.times() + 1e-5)))
    pairs = zip(years, timing.cycle().astype(int).tolist(), strict=True)
    if timing.frequency == 12:
        return [f"{MONTHS[period - 1]} {year}" for year, period in pairs]
    if timing.frequency == 4:
        return [f"{year} Q{period}" for year, period in pairs]
    width = len(str(round(timing.frequency)))
    return [f"{year} {period:{width}}" for year, period in pairs]


def _uses_calendar(timing: Timing, calendar: bool | None) -> bool:
    if calendar is None:
        return timing.frequency in (4, 12) and len(timing.calendar(timing.start)) == 2
    return calendar


@builtin(".preformat.ts(x, calendar, ...)")
def preformat(r: Evaluator, x: Value, calendar: bool | None, dots: Dots) -> Value:
    """A series as the vector or matrix that `print` shows for it."""
    series = as_series(x)
    if series.attr("tsp") is None:
        raise RError("series is corrupt, with no 'tsp' attribute")
    timing = Timing.of(series)
    if timing.size != row_count(series):
        raise RError(
            f"series is corrupt: length {row_count(series)} with 'tsp' implying {timing.size}"
        )
    is_calendar, plain = _uses_calendar(timing, calendar), untimed(series)
    if len(series) > timing.size:
        dimnames = dimnames_list((_row_labels(r, timing, is_calendar), column_names(series)))
        return plain.with_attrs({"dimnames": dimnames, "na.action": None})
    return (
        _calendar(r, plain, timing, dots) if is_calendar else plain.with_attrs({"na.action": None})
    )


@method("print.ts(x, calendar, ...)", visible=False)
def print_ts(r: Evaluator, x: Value, calendar: bool | None, dots: Dots) -> Value:
    """Show a series: monthly and quarterly ones as a calendar, others with their time base."""
    shown = preformat(r, x, calendar, Dots([dots.get("digits")], ("digits",)))
    timing = Timing.of(x)
    if not _uses_calendar(timing, calendar):
        r.out.line("Time Series:")
        for name, time in (("Start", timing.start), ("End", timing.end)):
            parts = [time] if timing.frequency == 1 else timing.calendar(time)
            text = ", ".join(map(format_number if timing.frequency == 1 else number_text, parts))
            r.out.line(f"{name} = {text if len(parts) == 1 else f'c({text})'} ")
        r.out.line(f"Frequency = {number_text(timing.frequency)} ")
    r.out.show(shown, dots.without("quote", "right"), quote=False, right=True)
    return x
