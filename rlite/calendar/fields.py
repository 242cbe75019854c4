"""Instants broken into years, months, days and the time of day, and put together again."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlite.calendar.zones import DAY, Zone

Numbers = NDArray[np.float64]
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


def broken_down(instants: Numbers, zone: Zone) -> Fields:
    """What the calendars and clocks of a zone show at these seconds since 1970."""
    known = np.abs(instants) < _MAX_SECONDS
    rules = zone.rules(instants)
    whole = np.floor(np.where(known, instants, 0))
    days, seconds = np.divmod((whole + rules.offset).astype(np.int64), DAY)
    dates = days.astype("M8[D]")
    months, years = dates.astype("M8[M]"), dates.astype("M8[Y]")

    def part(values: Any, otherwise: Any = np.nan) -> Numbers:
        return np.where(known, values.astype(np.int64), otherwise).astype(np.float64)

    return Fields(
        sec=np.where(known, seconds % 60 + (instants - whole), instants),
        min=part(seconds // 60 % 60),
        hour=part(seconds // 3600),
        mday=part(dates - months) + 1,
        mon=part(months - years),
        year=part(years) + 70,
        wday=part((days + 4) % 7),
        yday=part(dates - years),
        isdst=part(rules.is_summer, -1),
        zone=np.where(known, rules.abbreviation, ""),
        gmtoff=part(rules.offset),
    )


def truncated(fields: Fields, unit: str) -> Fields:
    """The start of the second, minute, hour, day, month or year; `wday` and `yday` go stale."""
    steps = ("secs", "mins", "hours", "days", "months", "years").index(unit)
    zero = np.where(np.isfinite(fields.sec), 0, fields.sec)
    starts = {"sec": zero, "min": zero, "hour": zero, "mday": zero + 1, "mon": zero}
    changes: dict[str, Any] = dict(list(starts.items())[:steps]) or {"sec": np.floor(fields.sec)}
    return fields._replace(**changes, isdst=fields.isdst if steps < 3 else zero - 1)
