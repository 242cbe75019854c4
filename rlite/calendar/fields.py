"""Instants broken into years, months, days and the time of day, and put together again."""

from __future__ import annotations

import math
from datetime import date
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from rlite.calendar.zones import DAY, Zone

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Numbers: TypeAlias = NDArray[np.float64]
else:
    Numbers = np.ndarray

EPOCH_ORDINAL = date(1970, 1, 1).toordinal()
_ERA, _MOST_ERAS = 1024, 48  # a table of the calendar covers some stretches of so many days
_MAX_SECONDS = 6e16  # the year must fit in an integer


class Fields(NamedTuple):
    """The parts of a `POSIXlt`, as doubles with NaN for NA. Only `sec` can be infinite."""

    sec: Numbers
    min: Numbers
    hour: Numbers
    mday: Numbers
    mon: Numbers  # from 0
    year: Numbers  # since 1900
    wday: Numbers  # from Sunday, 0
    yday: Numbers  # from 0
    isdst: Numbers
    zone: NDArray[Any]
    gmtoff: Numbers

    @property
    def days(self) -> Numbers:
        """The date, in days since 1970."""
        days = day_number(self.year + 1900, self.mon + 1, self.mday)
        return np.where(np.isinf(self.sec), self.sec, days)

    @property
    def clock(self) -> Numbers:
        """What the clock shows, in seconds since 1970."""
        seconds = self.days * DAY + self.hour * 3600 + self.min * 60 + self.sec
        return np.where(np.isinf(self.sec), self.sec, seconds)

    def instants(self, zone: Zone) -> Numbers:
        return zone.instants(self.clock, self.isdst)


def day_number(year: Any, month: Any, day: Any) -> Numbers:
    """Days since 1970. A month or day outside its range carries over."""
    months = np.asarray((year - 1970) * 12 + month - 1, dtype=np.float64)
    known = np.abs(months) < 2**35
    firsts = np.where(known, months, 0).astype(np.int64).astype("M8[M]").astype("M8[D]")
    return np.where(known, firsts.astype(np.int64) + day - 1, np.nan)


def valid_day_number(year: Any, month: Any, day: Any) -> Numbers:
    """Days since 1970, or NaN where the calendar has no such day."""
    days = day_number(year, month, day)
    is_within = days < day_number(year, month + 1, 1)
    return np.where((month >= 1) & (month <= 12) & (day >= 1) & is_within, days, np.nan)


def fields_at(instant: float, zone: Zone) -> Any:
    """`broken_down` for one instant, as Python's own numbers; None if it is NA or far off."""
    if not abs(instant) < 6e10:
        return None
    offset, is_summer, name = (0, 0, zone.name) if zone.rule_at is None else zone.rule_at(instant)
    whole = math.floor(instant)
    days, seconds = divmod(whole + offset, DAY)
    day = date.fromordinal(EPOCH_ORDINAL + days)
    clock = (seconds % 60 + float(instant - whole), seconds // 60 % 60, seconds // 3600)
    yday = EPOCH_ORDINAL + days - date(day.year, 1, 1).toordinal()
    calendar = (day.day, day.month - 1, day.year - 1900, (days + 4) % 7, yday)
    return Fields._make((*clock, *calendar, is_summer, name, offset))


def _calendar_parts(days: NDArray[np.int64]) -> list[Numbers]:
    """The fields from `mday` to `yday`."""
    if len(days) > 1000:
        low, high = int(days.min()) // _ERA, int(days.max()) // _ERA + 1
        if high - low <= _MOST_ERAS:
            places = days - low * _ERA
            return [part.take(places) for part in _calendar_table(low, high)]
    return _each_calendar_part(days)


@lru_cache(maxsize=2)
def _calendar_table(low: int, high: int) -> list[Numbers]:
    return _each_calendar_part(np.arange(low * _ERA, high * _ERA))


def _each_calendar_part(days: NDArray[np.int64]) -> list[Numbers]:
    dates = days.astype("M8[D]")
    months, years = dates.astype("M8[M]"), dates.astype("M8[Y]")
    mday, mon, year, yday = (
        part.view(np.int64) for part in (dates - months, months - years, years, dates - years)
    )
    return [part.astype(np.float64) for part in (mday + 1, mon, year + 70, (days + 4) % 7, yday)]


def broken_down(instants: Numbers, zone: Zone) -> Fields:
    """What the calendars and clocks of a zone show at these seconds since 1970."""
    is_unknown = ~(np.abs(instants) < _MAX_SECONDS)
    offset, is_summer, name = zone.rules(instants)
    whole = np.floor(instants)
    whole[is_unknown] = 0
    clock = whole + offset
    days = clock.astype(np.int64) // DAY
    seconds = clock - days * DAY
    minutes, hour = np.floor(seconds / 60), np.floor(seconds / 3600)
    sec = seconds - 60 * minutes + (instants - whole)
    parts = [minutes - 60 * hour, hour, *_calendar_parts(days)]
    if is_unknown.any():
        is_summer, offset = np.where(is_unknown, -1, is_summer), offset.copy()
        sec[is_unknown], name[is_unknown] = instants[is_unknown], ""
        for part in (*parts, offset):
            part[is_unknown] = np.nan
    return Fields._make((sec, *parts, is_summer, name, offset))


def local_days(instants: Numbers, zone: Zone) -> Numbers:
    """The date in a zone at each instant, in days since 1970."""
    clock = instants if zone.rule_at is None else instants + zone.rules(instants).offset
    return np.floor(clock / DAY)


def truncated(fields: Fields, unit: str) -> Fields:
    """The start of the second, minute, hour, day, month or year; `wday` and `yday` go stale."""
    steps = ("secs", "mins", "hours", "days", "months", "years").index(unit)
    zero = np.where(np.isfinite(fields.sec), 0, fields.sec)
    starts = {"sec": zero, "min": zero, "hour": zero, "mday": zero + 1, "mon": zero}
    changes: dict[str, Any] = dict(list(starts.items())[:steps]) or {"sec": np.floor(fields.sec)}
    return fields._replace(**changes, isdst=fields.isdst if steps < 3 else zero - 1)
