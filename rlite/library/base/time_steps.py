"""Calendar steps: sequences of dates and times, rounding them, and cutting them into periods."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from rlite.calendar.fields import Fields, broken_down, truncated
from rlite.calendar.zones import DAY, Zone
from rlite.library.api import Choice, Count, Dots, Evaluator, RError, Value, method
from rlite.library.base.time_values import (
    SECONDS_IN,
    UTC,
    bare,
    compact,
    converted_for,
    in_units,
    instants_of,
    like,
    make_parts,
    numbers,
    time_names,
    zone_name,
    zone_named,
)
from rlite.runtime.attributes import inherits, is_numeric
from rlite.runtime.build import boxed
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.errors import check_length
from rlite.runtime.factors import make_factor
from rlite.runtime.frames import row_count
from rlite.runtime.values import NA_INTEGER, Array, Character, Vector, length

_MONTHS_IN = {"months": 1, "quarters": 3, "years": 12}
_UNITS = (*SECONDS_IN, *_MONTHS_IN, "DSTdays")
_ROUNDING_UNITS = 'units = c("secs", "mins", "hours", "days", "months", "years")'


class Step(NamedTuple):
    """A number of some unit. Months and "DSTdays" keep the time that the clock shows."""

    size: float
    unit: str

    @property
    def least_seconds(self) -> float:
        """No more than the mean length of the step."""
        seconds = 28 * DAY * _MONTHS_IN.get(self.unit, 0) or SECONDS_IN.get(self.unit, DAY - 3600)
        return self.size * seconds

    def taken(self, start: float, times: Array, zone: Zone) -> Array:
        """The instants after each number of steps."""
        if self.unit in SECONDS_IN:
            return start + times * self.least_seconds
        fields = broken_down(np.array([start]), zone)
        if self.unit == "DSTdays":
            return zone.instants(fields.clock + times * self.size * DAY)
        months = fields.mon + times * self.size * _MONTHS_IN[self.unit]
        return zone.instants(fields._replace(mon=months).clock)

    def reaching(self, start: float, end: float, zone: Zone) -> Array:
        """Instants from `start`, the last two of which are past `end`."""
        if not self.size or (end - start) * self.size < 0:
            raise RError("wrong sign in 'by' argument" if self.size else "invalid 'by' argument")
        count = check_length((end - start) / self.least_seconds + 3)
        return self.taken(start, np.arange(count), zone)


def _read_step(text: str, model: Value, problem: str) -> Step:
    *count, word = text.split(" ")
    allowed = _UNITS[_UNITS.index("days") :] if inherits(model, "Date") else _UNITS
    units = [unit for unit in allowed if word and unit.startswith(word)]
    if len(count) > 1 or len(units) != 1 or not all(n.lstrip("+-").isdigit() for n in count):
        raise RError(problem)
    return Step(int(count[0]) if count else 1, units[0])


def _zone_of(x: Value) -> Zone:
    return UTC if inherits(x, "Date") else zone_named(zone_name(x))


def _from_instants(model: Value, instants: Array) -> Vector:
    return like(compact(model), numbers(instants / DAY if inherits(model, "Date") else instants))


def _step_of(by: Value, model: Value) -> Step:
    if length(by) != 1:
        raise RError("'by' must be of length 1")
    if isinstance(boxed(by), Character):
        return _read_step(as_strings(by)[0] or "", model, "invalid string for 'by'")
    if inherits(by, "difftime"):
        step = Step(as_doubles(in_units(by, "secs"))[0], "secs")
    else:
        step = Step(as_doubles(by)[0], "days" if inherits(model, "Date") else "secs")
    if not math.isfinite(step.size):
        raise RError("'by' is NA")
    return step


def _end(model: Value, x: Value, name: str) -> float | None:
    if x is None:
        return None
    if row_count(x) != 1:
        raise RError(f"'{name}' must be of length 1")
    instant = instants_of(like(compact(model), converted_for(model, x)))[0]
    if not math.isfinite(instant):
        raise RError(f"'{name}' must be a finite number")
    return float(instant)


@method(
    "seq.Date(from = NULL, to = NULL, by = NULL, length.out = NULL, along.with = NULL, ...)",
    aliases=("seq.POSIXt",),
)
def sequence(
    from_: Value, to: Value, by: Value, length_out: Count | None, along_with: Value, dots: Dots
) -> Vector:
    """Evenly spaced dates or times; `by` may be text such as "week" or "3 months"."""
    model = to if from_ is None else from_
    start, end, zone = _end(model, from_, "from"), _end(model, to, "to"), _zone_of(model)
    count = length_out if along_with is None else row_count(along_with)
    if start is not None and end is not None and count is not None and by is None:
        return _from_instants(model, np.linspace(start, end, check_length(count)))
    if by is None and inherits(model, "Date"):
        by = -1 if start is not None and end is not None and end < start else 1
    if by is None or (start, end, count).count(None) != 1:
        raise RError("exactly three of 'from', 'to', 'by' and 'length.out' must be specified")
    step = _step_of(by, model)
    if start is not None and end is not None:
        instants = step.reaching(start, end, zone)
        return _from_instants(model, instants[(instants - end) * np.sign(step.size) <= 1e-7])
    times = np.arange(check_length(count or 0))
    if start is None:
        return _from_instants(model, step.taken(end or 0, -times[::-1], zone))
    return _from_instants(model, step.taken(start, times, zone))


def _floor(instants: Array, unit: str, zone: Zone) -> Array:
    return truncated(broken_down(instants, zone), unit).instants(zone)


def _rounded(x: Value, instants: Array) -> Vector:
    if inherits(x, "Date"):
        return like(x, numbers(instants / DAY, time_names(x)))
    return make_parts(instants, zone_name(x), time_names(x))


@method(f"trunc.POSIXt(x, {_ROUNDING_UNITS}, ...)", aliases=("trunc.Date",))
def truncate(x: Value, units: Choice, dots: Dots) -> Vector:
    """The start of the minute, hour, day, month or year that each time falls in."""
    units = "days" if inherits(x, "Date") and units in SECONDS_IN else units
    return _rounded(x, _floor(instants_of(x), units, _zone_of(x)))


@method(f"round.POSIXt(x, {_ROUNDING_UNITS})")
def round_time(x: Value, units: Choice) -> Vector:
    """The nearest start of a minute, hour, day, month or year."""
    instants, zone = instants_of(x), _zone_of(x)
    below = _floor(instants, units, zone)
    above = _floor(below + 1.5 * Step(1, units).least_seconds, units, zone)
    return _rounded(x, np.where(instants - below < above - instants, below, above))


@method("round.Date(x, ...)")
def round_date(r: Evaluator, x: Value, dots: Dots) -> Vector:
    """The nearest whole day."""
    return like(x, r.call("round", bare(x), dots))


def _period_start(instant: float, unit: str, zone: Zone, on_monday: bool) -> float:
    fields: Fields = broken_down(np.array([instant]), zone)
    if unit == "weeks":
        fields = fields._replace(mday=fields.mday - (fields.wday - on_monday) % 7)
    elif unit == "quarters":
        fields = fields._replace(mon=fields.mon // 3 * 3)
    floor = {"weeks": "days", "DSTdays": "days", "quarters": "months"}.get(unit, unit)
    return float(truncated(fields, floor).instants(zone)[0])


def _period_edges(x: Value, period: str, on_monday: bool) -> Array:
    step, zone = _read_step(period, x, "invalid specification of 'breaks'"), _zone_of(x)
    instants = instants_of(x)
    instants = instants[np.isfinite(instants)]
    if not len(instants):
        raise RError("'x' has no dates to cut")
    start = _period_start(instants.min(), step.unit, zone, on_monday)
    if step.unit in ("days", "weeks"):
        step = Step(step.least_seconds / DAY, "DSTdays")
    edges = step.reaching(start, instants.max(), zone)
    return edges[: np.count_nonzero(edges <= instants.max()) + 1]


@method(
    "cut.Date(x, breaks, labels = NULL, start.on.monday = TRUE, right = FALSE, ...)",
    aliases=("cut.POSIXt",),
)
def cut_times(
    r: Evaluator, x: Value, breaks: Value, labels: Value, start_on_monday: bool, right: bool,
    dots: Dots,
) -> Any:  # fmt: skip
    """A factor of the period that each date falls in; `breaks` may be "month", "week" and so on."""
    times = compact(x)
    if is_numeric(breaks) and length(breaks) == 1 and not inherits(breaks, "Date"):
        edges = breaks
    elif isinstance(boxed(breaks), Character) and length(breaks) == 1:
        edges = _from_instants(x, _period_edges(x, as_strings(breaks)[0] or "", start_on_monday))
    else:
        edges = like(times, numbers(np.sort(as_doubles(converted_for(x, breaks)))))
    if labels is not None:
        return r.call("cut.default", bare(times), bare(edges), dots, labels=labels, right=right)
    plain = dots.without("ordered_result")
    codes = as_integers(
        r.call("cut.default", bare(times), bare(edges), plain, labels=False, right=right)
    )
    starts = as_doubles(edges)[:-1]
    if edges is breaks:  # each of that many intervals is named for the first time that it holds
        used, first = np.unique(codes, return_index=True)
        starts = as_doubles(times)[first[used != NA_INTEGER]]
        codes = np.where(codes > 0, np.searchsorted(used[used > 0], codes) + 1, 0)
    names = as_strings(r.call("as.character", like(times, numbers(starts))))
    return make_factor(np.maximum(codes, 0) - 1, names, dots.get("ordered_result") is True)
