"""R's four classes for time, built from numbers and taken apart again."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from rlite.calendar.fields import Fields, broken_down, fields_at
from rlite.calendar.zones import DAY, Zone, abbreviations, find_zone
from rlite.library.api import RError, Value, warn
from rlite.runtime.attributes import attr, inherits, names_of
from rlite.runtime.build import Labels, class_attr, name_attrs, shape_of, strings
from rlite.runtime.coerce import as_doubles, as_integers, as_strings, as_vector
from rlite.runtime.deferred import deferred
from rlite.runtime.digits import BLOCK_ROWS
from rlite.runtime.evaluator import current
from rlite.runtime.values import NA_REAL, Array, Attrs, Character, Double, Integer, RList, Vector

UTC = Zone("UTC")
SECONDS_IN = {"secs": 1, "mins": 60, "hours": 3600, "days": DAY, "weeks": 7 * DAY}
_DATE_CLASS, _DURATION_CLASS = class_attr("Date"), class_attr("difftime")
_TIME_CLASS = class_attr(("POSIXct", "POSIXt"))
_PARTS_CLASS, _PART_NAMES = class_attr(("POSIXlt", "POSIXt")), strings(Fields._fields)
_PLAIN_ATTRIBUTES = frozenset(("class", "tzone"))
_YEAR = Fields._fields.index("year")  # which carries the names
_KINDS: dict[str, Any] = dict.fromkeys(Fields._fields, Integer) | {"sec": Double, "zone": Character}
TIME_ATTRIBUTES = ("class", "tzone", "units")


def zone_named(name: str) -> Zone:
    if (zone := find_zone(name)) is None:
        warn(f"unknown timezone '{name}'")
    return zone or UTC


def zone_name(x: Value) -> str:
    """The time zone that a value carries; empty for the computer's own."""
    if (tz := attr(x, "tzone")) is None or type(tz) is str:
        return tz or ""
    names = as_strings(tz)
    return (names[0] or "") if len(names) else ""


def bare(x: Value) -> Vector:
    """The numbers, with their names and shape but no class."""
    vector = as_vector(x)
    return vector.replace_attrs(shape_of(vector))


def numbers(data: Array, names: Labels = None) -> Double:
    """Doubles in which every NaN is NA."""
    vector = Double(data, name_attrs(names))
    return (
        Double(np.where(np.isnan(data), NA_REAL, data), vector.attrs) if vector.has_na() else vector
    )


def _classed(x: Value, attrs: Attrs) -> Vector:
    return Double(np.array([x]), attrs) if type(x) is float else bare(x).with_attrs(attrs)


def single_number(x: Any) -> float | None:
    """The number of one date or time, if it has no name or shape."""
    if type(x) is Double and len(x.data) == 1 and _PLAIN_ATTRIBUTES.issuperset(x.attrs or ()):
        return x.data.item()
    return None


def make_date(days: Value) -> Vector:
    return _classed(days, {"class": _DATE_CLASS})


def make_time(seconds: Value, tz: Value) -> Vector:
    return _classed(
        seconds, {"class": _TIME_CLASS} if tz is None else {"class": _TIME_CLASS, "tzone": tz}
    )


def make_duration(amount: Value, units: str) -> Vector:
    return _classed(amount, {"class": _DURATION_CLASS, "units": units})


def like(model: Value, values: Value) -> Vector:
    """`values` with the class, time zone and units of `model`."""
    vector, attrs = as_vector(values), getattr(model, "attrs", None) or {}
    if not vector.attrs and attrs and len(attrs) == 1 and "class" in attrs:
        return vector.replace_attrs(attrs)
    kept = {name: attrs[name] for name in TIME_ATTRIBUTES if name in attrs}
    return vector.replace_attrs({**(vector.attrs or {}), **kept})


def units_of(duration: Value) -> str:
    units = as_strings(attr(duration, "units"))
    if len(units) != 1 or units[0] not in SECONDS_IN:
        raise RError("invalid units specified")
    return str(units[0])


def in_units(duration: Value, units: str) -> Vector:
    """A `difftime` as plain numbers of these units."""
    if units not in SECONDS_IN:
        raise RError("invalid units specified")
    vector, ratio = bare(duration), SECONDS_IN[units_of(duration)] / SECONDS_IN[units]
    return vector if ratio == 1 else Double(as_doubles(vector) * ratio, vector.attrs)


def make_parts(seconds: Array, tz: str, names: Labels = None) -> RList:
    """The `POSIXlt` for instants in a time zone."""
    zone = zone_named(tz)
    if len(seconds) == 1 and names is None and (single := fields_at(seconds.item(), zone)):
        parts: list[Any] = list(single)
    else:
        parts = _Parts(seconds, zone).vectors()
        parts[_YEAR].attrs = name_attrs(names)
    zones = zone.name if zone.rule_at is None else strings([tz, *abbreviations(zone)])
    return RList(
        parts, {"names": _PART_NAMES, "class": _PARTS_CLASS, "tzone": zones, "balanced": True}
    )


class _Parts:
    """The parts of a `POSIXlt`. Of a long one, scripts seldom read more than one."""

    def __init__(self, seconds: Array, zone: Zone) -> None:
        self.seconds, self.zone, self.made = seconds, zone, dict[str, Array]()

    def _make(self, names: Sequence[str]) -> None:
        parts = {name: np.empty(len(self.seconds), _KINDS[name].dtype) for name in names}
        for start in range(0, len(self.seconds), BLOCK_ROWS):
            block = slice(start, start + BLOCK_ROWS)
            fields = broken_down(self.seconds[block], self.zone)
            fields = fields._replace(sec=numbers(fields.sec).data)
            has_na = Double(fields.year).has_na()
            for name, part in parts.items():
                values, is_whole = getattr(fields, name), part.dtype == np.int32
                part[block] = as_integers(Double(values)) if has_na and is_whole else values
        self.made |= parts

    def __call__(self, name: str) -> Array:
        if name not in self.made:
            self._make([each for each in _KINDS if each not in self.made] if self.made else [name])
        return self.made[name]

    def vectors(self) -> list[Any]:
        if (count := len(self.seconds)) > BLOCK_ROWS:
            return [deferred(cls, count, partial(self, name)) for name, cls in _KINDS.items()]
        self._make(list(_KINDS))
        return [cls(self.made[name]) for name, cls in _KINDS.items()]


def _unread_instants(x: RList) -> Array | None:
    """What a `POSIXlt` was made from, if nothing has read or changed a part or its zone."""
    makers = [
        pending[1] for part in x.data if type(pending := getattr(part, "pending", 0)) is tuple
    ]
    maker = getattr(makers[0], "func", None) if makers else None
    if not isinstance(maker, _Parts) or maker.zone != zone_named(zone_name(x)):
        return None
    found = [(getattr(each, "func", None), *getattr(each, "args", ())) for each in makers]
    is_whole = len(x) == len(_KINDS) and found == [(maker, name) for name in _KINDS]
    return maker.seconds if is_whole else None


def _stored_fields(x: RList) -> Fields:
    """The parts of a `POSIXlt` as they stand; a script may have put them out of range."""
    if len(x) < 9:
        raise RError("invalid 'x' argument")
    parts = [as_doubles(part) for part in x.data[:9]]
    count = max(map(len, parts)) if all(map(len, parts)) else 0
    unknown = (np.full(count, "", dtype=object), np.full(count, np.nan))
    return Fields(
        *(part if len(part) == count else np.resize(part, count) for part in (*parts, *unknown))
    )


def time_names(x: Value) -> Array | None:
    return names_of(x["year"] if isinstance(x, RList) else x)


def instants_of(x: Value) -> Array:
    """Seconds since 1970 of a `POSIXct`, a `POSIXlt` or a `Date`."""
    if isinstance(x, RList):
        if (known := _unread_instants(x)) is not None:
            return known
        return _stored_fields(x).instants(zone_named(zone_name(x)))
    return as_doubles(x) * DAY if inherits(x, "Date") else as_doubles(x)


def fields_of(x: Value, tz: str | None = None) -> Fields:
    """The calendar and clock of any of the three, in its own time zone unless `tz` is given."""
    if inherits(x, "Date"):
        return broken_down(instants_of(x), UTC)
    return broken_down(instants_of(x), zone_named(zone_name(x) if tz is None else tz))


def compact(x: Value) -> Any:
    """A `POSIXlt` as a `POSIXct`; anything else as it is."""
    if not isinstance(x, RList) or not inherits(x, "POSIXlt"):
        return x
    return make_time(numbers(instants_of(x), time_names(x)), zone_name(x))


def restored(model: Value, x: Value) -> Any:
    """The `POSIXct` `x` as a `POSIXlt` again, if `model` is one."""
    if not isinstance(model, RList):
        return x
    return make_parts(as_doubles(x), zone_name(x), names_of(x))


def converted_for(model: Value, x: Value) -> Vector:
    """`x` as plain numbers on the scale of `model`; text is read as a date, or a local time."""
    if inherits(model, "difftime"):
        return in_units(x, units_of(model)) if inherits(x, "difftime") else bare(x)
    if inherits(model, "Date"):
        return bare(x if inherits(x, "Date") else current().call("as.Date", x))
    return bare(current().call("as.POSIXct", x))
