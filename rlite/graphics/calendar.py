"""Round dates and times, for axes. All are on the clock of one place, without a time zone."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlite.runtime.values import Array

DAY = 86400.0
_SECONDS = {"s": 1.0, "m": 60.0, "h": 3600.0, "D": DAY, "M": 30.4375 * DAY, "Y": 365.25 * DAY}
_MONDAY = 4  # days after 1 January 1970


class Step(NamedTuple):
    size: float
    unit: str  # as numpy spells it
    format: str
    long_format: str = ""  # for a range of more than a year

    @property
    def seconds(self) -> float:
        return self.size * _SECONDS[self.unit]


_STEPS = [
    *(Step(count, "s", "%S") for count in (1, 2, 5, 10, 15)),
    Step(30, "s", "%H:%M:%S"),
    *(Step(count, "m", "%H:%M") for count in (1, 2, 5, 10, 15, 30)),
    *(Step(count, "h", "%H:%M") for count in (1, 3)),
    *(Step(count, "h", "%b %d %H:%M") for count in (6, 12)),
    *(Step(count, "D", "%b %d") for count in (1, 2, 7)),
    Step(0.5, "M", "%b %d"),
    *(Step(count, "M", "%b", "%b %Y") for count in (1, 3)),
    Step(6, "M", "%Y-%m"),
    *(Step(count, "Y", "%Y") for count in (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)),
]


def _covering(ends: Array, step: Step) -> Array:
    """The ticks from the last at or before the start to the first at or after the end."""
    unit, count = f"datetime64[{step.unit}]", max(int(step.size), 1)
    first, last = ends.astype(unit).astype(np.int64).tolist()
    origin = -1970 if step.unit == "Y" else 0
    if step.unit == "D":
        origin = _MONDAY if count == 7 else first
    starts = np.arange(first - (first - origin) % count, last + 2 * count, count)
    ticks = starts.astype(unit).astype("datetime64[s]")
    if step.size < 1:
        ticks = np.sort(np.append(ticks, ticks + np.timedelta64(14, "D")))
    return ticks[np.searchsorted(ticks, ends[0], "right") - 1 : np.searchsorted(ticks, ends[1]) + 1]


def pretty_times(low: float, high: float, n: int, whole_days: bool) -> tuple[Array, str]:
    """About `n` round steps over a range of seconds since 1970, and a format that suits them."""
    shortest = n * (DAY if whole_days else 1.0)
    if high - low < shortest:
        unit = shortest / n
        lacking = round((shortest - (high - low)) / unit)
        low, high = low - lacking // 2 * unit, high + (lacking - lacking // 2) * unit
    ends = np.array([np.floor(low), np.ceil(high)], dtype=np.int64).astype("datetime64[s]")
    steps = [step for step in _STEPS if step.seconds >= DAY or not whole_days]
    nearest = int(np.argmin([abs((high - low) / step.seconds - n) for step in steps]))
    near = [steps[nearest], *steps[max(nearest - 1, 0) : nearest + 2]]
    step = min(near, key=lambda each: abs(len(_covering(ends, each)) - 1 - n))
    ticks = _covering(ends, step)
    is_long = step.long_format and high - low > 365 * DAY
    return ticks.astype(np.int64).astype(float), step.long_format if is_long else step.format
