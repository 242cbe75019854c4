"""Time zones: how far a place's clocks are from UTC at each instant."""

from __future__ import annotations

import os
import time
from bisect import bisect_left
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

DAY = 86400
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FIRST, _LAST = -62e9, 253e9  # within the years 1 to 9999, which `datetime` can hold
_PROBE = 3 * DAY  # no zone has left a rule and come back to it in less
_PERIOD = 64 * _PROBE
_FEW = 10  # instants, for which the rules are looked up one by one

Rule = tuple[int, int, str]  # seconds east of UTC, whether it is summer time, the abbreviation


class Rules(NamedTuple):
    offset: NDArray[np.float64]
    is_summer: NDArray[np.float64]
    abbreviation: NDArray[Any]


def _as_rules(found: list[Rule]) -> Rules:
    offset, is_summer, name = np.array(found, dtype=object).reshape(-1, 3).T
    return Rules(offset.astype(float), is_summer.astype(float), name)


@lru_cache(maxsize=4096)
def _changes(rule_at: Callable[[float], Rule], period: int) -> list[tuple[int, Rule]]:
    """The rule at the start of a period and each later one, with the second when it begins."""
    start = period * _PERIOD
    changes = [(start, rule_at(start))]
    for probe in range(start + _PROBE, start + _PERIOD + 1, _PROBE):
        while rule_at(probe) != (last := changes[-1][1]):
            seconds = range(max(probe - _PROBE, changes[-1][0]), probe + 1)
            second = seconds[bisect_left(seconds, True, key=lambda at: rule_at(at) != last)]
            changes.append((second, rule_at(second)))
    return changes


class Zone(NamedTuple):
    """A zone; `rule_at` is None if its clocks always show UTC."""

    name: str
    rule_at: Callable[[float], Rule] | None = None

    def rules(self, instants: NDArray[np.float64]) -> Rules:
        """The rule at each instant."""
        if self.rule_at is None:
            zeros = np.zeros(len(instants))
            return Rules(zeros, zeros, np.array([self.name], object).repeat(len(instants)))
        instants = np.fmin(np.fmax(instants, _FIRST), _LAST)
        if len(instants) < _FEW:
            return _as_rules([self.rule_at(instant) for instant in instants.tolist()])
        periods = np.floor(instants / _PERIOD).astype(np.intp)
        periods = (np.bincount(periods - periods.min()).nonzero()[0] + periods.min()).tolist()
        starts, found = zip(
            *[each for at in periods for each in _changes(self.rule_at, at)], strict=True
        )
        places = np.array(starts, np.float64).searchsorted(instants, "right") - 1
        return Rules(*(part.take(places) for part in _as_rules(list(found))))

    def instants(self, clock: NDArray[np.float64], is_summer: Any = -1) -> NDArray[np.float64]:
        """The instants when the clocks showed these seconds since 1970.

        Of a time that came twice it is the later, unless `is_summer` is 1.
        """
        if self.rule_at is None:
            return clock
        before, after = (self.rules(clock + shift).offset for shift in (-DAY, DAY))
        fits_before = self.rules(clock - before).offset == before
        fits_after = self.rules(clock - after).offset == after
        return clock - np.where(fits_after & ~(fits_before & (is_summer == 1)), after, before)


@lru_cache(maxsize=64)
def abbreviations(zone: Zone) -> tuple[str, str]:
    """The names of standard time and of summer time, in the present year."""
    rules = zone.rules(time.time() + np.array([0, 91, 182, 273]) * DAY)
    return tuple(rules.abbreviation[[rules.is_summer.argmin(), rules.is_summer.argmax()]])


def _system_rule(instant: float) -> Rule:
    try:
        local = time.localtime(instant)
    except (OSError, OverflowError):  # Windows knows no time before 1970
        local = time.localtime(instant % (365.2425 * DAY) + 365 * DAY)
    return local.tm_gmtoff, max(local.tm_isdst, 0), local.tm_zone


@lru_cache(maxsize=64)
def _named_zone(name: str) -> Zone | None:
    if name in ("UTC", "GMT", "Etc/UTC", "Etc/GMT"):
        return Zone(name.removeprefix("Etc/"))
    from zoneinfo import ZoneInfo

    try:
        info = ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        return None

    @lru_cache(maxsize=256)
    def rule_at(instant: float) -> Rule:
        local = (_EPOCH + timedelta(seconds=instant)).astimezone(info)
        offset = local.utcoffset() or timedelta()
        return int(offset.total_seconds()), int(bool(local.dst())), local.tzname() or ""

    return Zone(name, rule_at)


def find_zone(name: str) -> Zone | None:
    """The zone of a name, or None if there is none; an empty name is the computer's own."""
    if name := name or os.environ.get("TZ", ""):
        return _named_zone(name)
    return Zone("UTC") if time.tzname == ("UTC", "UTC") else Zone("", _system_rule)
