"""Making dates and times: from text, from numbers, from one another and from the clock."""

from __future__ import annotations

import os
import re
import time
from functools import partial
from typing import Any

import numpy as np

from rlite.calendar.fields import day_number, local_days, valid_day_number
from rlite.calendar.reading import read_clock, read_instants
from rlite.calendar.zones import DAY, Zone
from rlite.interpreter.parameters import to_strings
from rlite.library.api import (
    Dots,
    Doubles,
    Evaluator,
    Lazy,
    LazyValue,
    Missing,
    RError,
    Strings,
    Value,
    builtin,
    define,
    generic,
    method,
    warn,
)
from rlite.library.base.text_values import cycled
from rlite.library.base.time_values import (
    UTC,
    bare,
    compact,
    fields_of,
    instants_of,
    make_date,
    make_parts,
    make_time,
    numbers,
    time_names,
    zone_name,
    zone_named,
)
from rlite.runtime.arithmetic import arithmetic
from rlite.runtime.attributes import inherits, is_numeric, label_strings, names_of
from rlite.runtime.build import boxed, strings
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.factors import is_factor
from rlite.runtime.repeats import without_repeats
from rlite.runtime.values import Array, Character, Logical, RList, Vector

_DATE_FORMATS = ("%Y-%m-%d", "%Y/%m/%d")
_TIME_FORMATS = tuple(
    date + clock for clock in (" %H:%M:%OS", " %H:%M", "") for date in _DATE_FORMATS
)
_YEAR_LAST = re.compile(r"\s*\d\d?[-/]\d\d?[-/]\d{4}")
# The months that began just after a leap second.
_LEAP_SECOND_MONTHS = (
    197207, 197301, 197401, 197501, 197601, 197701, 197801, 197901, 198001, 198107, 198207, 198307,
    198507, 198801, 199001, 199101, 199207, 199307, 199407, 199601, 199707, 199901, 200601, 200901,
    201207, 201507, 201701,
)  # fmt: skip
AMBIGUOUS = "character string is not in a standard unambiguous format"

generic(__name__, "as.Date(x, ...)")
generic(__name__, 'as.POSIXct(x, tz = "", ...)')
generic(__name__, 'as.POSIXlt(x, tz = "", ...)')


def _read(template: str | None, zone: Zone, texts: Array) -> Array:
    if template is None:
        return np.full(len(texts), np.nan)
    try:
        return read_instants(texts.tolist(), template, zone)
    except ValueError as error:
        raise RError(str(error)) from None


def _read_one(texts: Array, formats: Any, zone: Zone) -> Array | None:
    clock = read_clock(texts[0], formats) if len(texts) == 1 and texts[0] else None
    return None if clock is None else zone.instants(np.array([clock]))


def read_times(texts: Array, formats: Array, zone: Zone) -> Array:
    """Seconds since 1970; texts and formats are recycled."""
    if not len(formats):
        raise RError("invalid 'format' argument")
    if not len(texts):
        return np.empty(0)
    if len(formats) == 1:
        if (one := _read_one(texts, formats, zone)) is not None:
            return one
        return without_repeats(partial(_read, formats[0], zone), texts)
    count = max(len(texts), len(formats))
    texts, instants = cycled(texts, count), np.full(count, np.nan)
    for template in set(formats.tolist()):
        rows = cycled(formats == template, count)
        instants[rows] = _read(template, zone, texts[rows])
    return instants


def _warn_if_year_is_last(text: str, template: str) -> None:
    if template.startswith("%Y") and _YEAR_LAST.match(text):
        mark = template[2:3]
        warn(
            f'"{text}" is read as year, month, day: give its layout, as in'
            f' format = "%d{mark}%m{mark}%Y" or "%m{mark}%d{mark}%Y"'
        )


def _read_trying(texts: Array, tested: Array, formats: Any, zone: Zone, optional: bool) -> Array:
    """Read with the first of the formats that fits the texts at all the places `tested`."""
    if (one := _read_one(texts, formats, zone)) is not None:
        return one
    first = texts[tested[:1]]
    for template in formats:
        layout = np.array([template], object)
        if len(texts) > 1 and np.isnan(read_times(first, layout, zone)).any():
            continue
        instants = read_times(texts, layout, zone)
        if not np.isnan(instants[tested]).any():
            _warn_if_year_is_last("".join(first), template or "")
            return instants
    if not optional:
        raise RError(AMBIGUOUS)
    return np.full(len(texts), np.nan)


def _is_text(x: Value) -> bool:
    return isinstance(boxed(x), Character) or is_factor(x)


def _is_all_na(x: Value) -> bool:
    return x is None or (isinstance(x, Logical) and bool(x.na_mask().all()))


def _unknown_conversion(x: Lazy, target: str) -> RError:
    return RError(f"do not know how to convert '{x.text}' to class “{target}”")


@method(
    'as.Date.character(x, format, tryFormats = c("%Y-%m-%d", "%Y/%m/%d"), optional = FALSE, ...)',
    aliases=("as.Date.factor",),
)
def date_from_text(
    x: Value, format: Strings | None, tryformats: Strings, optional: bool, dots: Dots
) -> Vector:
    """Read dates from text; `format` gives the layout, such as "%d/%m/%Y"."""
    formats = tryformats[:1] if format is None else format
    if type(x) is str and len(formats) == 1 and (clock := read_clock(x, [formats[0]])):
        return make_date(clock // DAY)
    texts = label_strings(x)
    if format is None:
        instants = _read_trying(texts, np.flatnonzero(texts)[:1], tryformats, UTC, optional)
    else:
        instants = read_times(texts, format, UTC)
    names = names_of(x) if len(instants) == len(texts) else None
    return make_date(numbers(np.floor(instants / DAY), names))


@method("as.Date.numeric(x, origin, ...)")
def date_from_number(r: Evaluator, x: Value, origin: Value | Missing, dots: Dots) -> Vector:
    """The dates that many days after `origin`, by default 1 January 1970."""
    if isinstance(origin, Missing):
        return make_date(x)
    return make_date(arithmetic("+", bare(x), bare(r.call("as.Date", origin, dots))))


@method('as.Date.POSIXct(x, tz = "UTC", ...)')
def date_from_time(x: Value, tz: str, dots: Dots) -> Vector:
    """The date of each instant, in time zone `tz`."""
    return make_date(numbers(local_days(as_doubles(x), zone_named(tz)), names_of(x)))


@method("as.Date.POSIXlt(x, ...)")
def date_from_parts(x: RList, dots: Dots) -> Vector:
    """The date of each time, in its own time zone."""
    return make_date(numbers(fields_of(x).days, time_names(x)))


@method("as.Date.default(x, ...)")
def as_date(x: Lazy, dots: Dots) -> Value:
    """Convert text, numbers or times to dates; `format` gives the layout of text."""
    value = x.force()
    if inherits(value, "Date"):
        return value
    if _is_all_na(value):
        return make_date(numbers(as_doubles(value), names_of(value)))
    if _is_text(value):
        formats = dots.get("format", dots.values[0] if dots.values and not dots.names else None)
        template = None if formats is None else as_strings(formats)
        return date_from_text(value, template, np.array(_DATE_FORMATS), False, dots)
    raise _unknown_conversion(x, "Date")


@method(
    'as.POSIXct.default(x, tz = "", format, tryFormats, optional = FALSE, origin, ...)',
    aliases=("as.POSIXct.Date", "as.POSIXct.POSIXlt", "as.POSIXct.numeric"),
)
def as_posixct(
    r: Evaluator,
    x: Lazy,
    tz: str | Missing | None,
    format: Strings | None,
    tryformats: Strings | None,
    optional: bool,
    origin: Value | Missing,
    dots: Dots,
) -> Value:
    """Convert text, numbers or dates to instants, kept as seconds since 1970."""
    value, has_zone = x.force(), isinstance(tz, str)
    tz = tz if isinstance(tz, str) else ""
    if inherits(value, "POSIXlt") and tz:
        return make_time(numbers(zone_named(tz).instants(fields_of(value).clock)), tz)
    if inherits(value, "POSIXt"):
        return make_time(value, tz) if has_zone and not isinstance(value, RList) else compact(value)
    if inherits(value, "Date"):
        return make_time(numbers(instants_of(value), names_of(value)), tz or "UTC")
    if _is_text(value):
        texts, zone = label_strings(value), zone_named(tz)
        if format is None:
            formats = _TIME_FORMATS if tryformats is None else tryformats
            instants = _read_trying(texts, np.flatnonzero(texts), formats, zone, optional)
        else:
            instants = read_times(texts, format, zone)
        return make_time(numbers(instants, names_of(value)), tz)
    if not (is_numeric(value) or _is_all_na(value)):
        raise _unknown_conversion(x, "POSIXct")
    start = 0.0 if isinstance(origin, Missing) else bare(r.call("as.POSIXct", origin, tz="GMT"))
    return make_time(arithmetic("+", bare(value), start), tz)


@method(
    'as.POSIXlt.default(x, tz = "", ...)',
    aliases=tuple(f"as.POSIXlt.{kind}" for kind in ("Date", "POSIXct", "character", "numeric")),
)
def as_posixlt(r: Evaluator, x: Lazy, tz: str | Missing | None, dots: Dots) -> Value:
    """Convert to times kept as a list of their parts: `year`, `mon`, `mday`, `hour` and so on."""
    value, zone = x.force(), tz if isinstance(tz, str) else ""
    if inherits(value, "POSIXlt") and not zone:
        return value
    if inherits(value, "Date"):
        return make_parts(
            zone_named(zone or "UTC").instants(instants_of(value)), zone or "UTC", names_of(value)
        )
    times = r.call("as.POSIXct", x, dots, tz=tz if isinstance(tz, str) else None)
    return make_parts(as_doubles(times), zone_name(times), names_of(times))


@builtin("balancePOSIXlt(x, fill.only = FALSE, classed = TRUE)")
def balance_parts(x: RList, classed: bool) -> Value:
    """A `POSIXlt` whose parts are all of one length and within their ranges."""
    parts = make_parts(instants_of(x), zone_name(x), time_names(x))
    return parts if classed else parts.with_attrs({"class": None})


@builtin('strptime(x, format, tz = "")')
def strptime(x: Value, format: Strings, tz: str) -> RList:
    """Read times from text whose layout `format` gives, such as "%Y-%m-%d %H:%M"."""
    instants = read_times(to_strings(x), format, zone_named(tz))
    names = time_names(x)
    return make_parts(instants, tz, names if names is None or len(names) == len(instants) else None)


@builtin('ISOdatetime(year, month, day, hour, min, sec, tz = "")')
def iso_datetime(
    year: Doubles, month: Doubles, day: Doubles, hour: Doubles, min: Doubles, sec: Doubles, tz: str
) -> Vector:
    """Instants from their year, month, day, hour, minute and second."""
    parts = (year, month, day, hour, min, sec)
    count = max(map(len, parts)) if all(map(len, parts)) else 0
    year, month, day, hour, min, sec = (
        cycled(part, count) if count else part[:0] for part in parts
    )
    seconds = hour * 3600 + min * 60 + sec
    is_time = (np.minimum(hour, np.minimum(min, sec)) >= 0) & (min < 60) & (sec < 61)
    clock = valid_day_number(year, month, day) * DAY + seconds
    clock[~(is_time & (seconds <= DAY))] = np.nan
    return make_time(numbers(zone_named(tz).instants(clock)), tz)


@builtin('ISOdate(year, month, day, hour = 12, min = 0, sec = 0, tz = "GMT")')
def iso_date(
    year: Doubles, month: Doubles, day: Doubles, hour: Doubles, min: Doubles, sec: Doubles, tz: str
) -> Vector:
    """Instants from their year, month and day, by default at noon GMT."""
    return iso_datetime(year, month, day, hour, min, sec, tz)


@builtin("Sys.time()")
def sys_time() -> Vector:
    """The present instant."""
    return make_time(time.time(), None)


@builtin("Sys.Date()")
def sys_date() -> Vector:
    """Today's date."""
    return make_date(numbers(local_days(np.array([time.time()]), zone_named(""))))


@builtin("date()")
def date() -> str:
    """The present date and time, as one string."""
    return time.asctime()


@builtin("Sys.timezone(location = TRUE)", ignore=("location",))
def sys_timezone() -> str:
    """The name of the computer's time zone."""
    link = os.path.realpath("/etc/localtime").partition("zoneinfo/")[2]
    return os.environ.get("TZ") or link or time.tzname[0]


@builtin("OlsonNames(tzdir = NULL)")
def olson_names() -> Character:
    """The names of all time zones."""
    from zoneinfo import available_timezones

    return strings(sorted(available_timezones()))


def _leap_seconds() -> Vector:
    years, months = np.divmod(np.array(_LEAP_SECOND_MONTHS, dtype=np.float64), 100)
    return make_time(numbers(day_number(years, months, np.ones(len(years))) * DAY), "GMT")


define(__name__, ".leap.seconds", LazyValue(_leap_seconds))


@builtin(".Date(xx)")
def bare_date(xx: Value) -> Vector:
    """Days since 1970 as dates."""
    return make_date(xx)


@builtin(".POSIXct(xx, tz = NULL)")
def bare_time(xx: Value, tz: Value) -> Vector:
    """Seconds since 1970 as instants."""
    return make_time(xx, tz)
