"""Dates and times as text."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.calendar.fields import Fields, broken_down
from rlite.calendar.writing import resolution, written, written_once
from rlite.calendar.zones import DAY, Zone
from rlite.interpreter.parameters import to_strings
from rlite.library.api import (
    Count,
    Dots,
    Evaluator,
    RError,
    Strings,
    Value,
    builtin,
    generic,
    method,
    option,
)
from rlite.library.base.time_values import (
    UTC,
    fields_of,
    make_date,
    single_number,
    time_names,
    zone_name,
    zone_named,
)
from rlite.runtime.attributes import inherits
from rlite.runtime.build import string_array, strings
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import row_count
from rlite.runtime.letters import BLOCK
from rlite.runtime.repeats import LONG, without_repeats
from rlite.runtime.values import Array, Character, Double, Vector, length

_DATE = "%Y-%m-%d"
_FEW_TIMES = 12
_MAX_DECIMALS = 6

for _name in ("weekdays", "months", "quarters"):
    generic(__name__, f"{_name}(x, abbreviate)")


def _texts(fields: Fields, formats: Array, digits: int = 0) -> Array:
    """Each time in its format; both are recycled."""
    if not len(formats):
        raise RError("invalid 'format' argument")
    if len(formats) == 1 and formats[0] is not None:
        return written(fields, formats[0], digits)
    count = max(len(fields.sec), len(formats)) if len(fields.sec) else 0
    texts = np.full(count, None)
    for template in set(formats.tolist()) - {None}:
        rows = np.flatnonzero(np.resize(formats == template, count))
        chosen = Fields(*(part[rows % max(len(part), 1)] for part in fields))
        texts[rows] = written(chosen, template, digits)
    return texts


def _named_like(x: Value, texts: Array) -> Character:
    names = time_names(x)
    return strings(texts, names if names is not None and len(names) == len(texts) else None)


@method('format.Date(x, format = "%Y-%m-%d", ..., usetz = FALSE)')
def format_date(r: Evaluator, x: Vector, format: Any, dots: Dots, usetz: bool) -> Value:
    """Dates as text, in a layout such as "%d %B %Y"."""
    if usetz:
        return r.call("format", r.call("as.POSIXlt", x), format, usetz=True)
    day = single_number(x) if type(format) is str else None
    if day is not None and (text := written_once(day // 1 * DAY, UTC, format or _DATE)):
        return text
    is_few = type(format) is str and len(x) < _FEW_TIMES
    if is_few and (few := _few_times(x, np.floor(as_doubles(x)) * DAY, UTC, format or _DATE)):
        return few
    formats = to_strings(format)
    formats = np.where(formats == "", _DATE, formats)

    def write(days: Array) -> Array:
        return _texts(fields_of(make_date(Double(days))), formats)

    days = as_doubles(x)
    return _named_like(x, without_repeats(write, days) if len(formats) == 1 else write(days))


def _plain_format(fields: Fields, digits: int) -> str:
    """The layout that leaves out a time of day, or decimals, that no element has."""
    known = np.isfinite(fields.sec)
    seconds = fields.sec[known]
    if not (seconds.any() or fields.min[known].any() or fields.hour[known].any()):
        return _DATE
    enough = (n for n in range(digits) if np.all(np.abs(seconds - seconds.round(n)) < 1e-6))
    return f"{_DATE} %H:%M:%OS{next(enough, digits)}"


def _coarse_texts(instants: Array, zone: Zone, template: str) -> Array | None:
    """Times in a format with no seconds, written once for each day, hour or minute; else None."""
    if (step := resolution(template)) is None:
        return None
    clock = instants if zone.rule_at is None else instants + zone.rules(instants).offset
    starts = np.floor(np.floor(clock) / step) * step
    return without_repeats(lambda some: written(broken_down(some, UTC), template), starts)


def _few_times(x: Value, instants: Array, zone: Zone, template: str) -> Value:
    """One by one; None if some time needs `written`."""
    texts = [written_once(instant, zone, template) for instant in instants.tolist()]
    if None in texts or not texts:
        return None
    return texts[0] if single_number(x) is not None else _named_like(x, string_array(texts))


def _many_times(instants: Array, zone: Zone, template: str, usetz: bool, digits: int) -> Array:
    """A block at a time, since the fields of a time take ten times its room."""
    blocks = np.array_split(instants, len(instants) // BLOCK + 1)
    if not template:
        for block in blocks:
            template = max(template, _plain_format(broken_down(block, zone), digits))
            if template.endswith(str(digits)):  # there is no fuller one
                break
    template += " %Z" * usetz
    if (texts := _coarse_texts(instants, zone, template)) is not None:
        return texts
    return np.concatenate([written(broken_down(each, zone), template, digits) for each in blocks])


def _format_times(
    x: Value, formats: Array, tz: str | None, usetz: bool, digits: int | None
) -> Value:
    is_plain = isinstance(x, Double) and len(formats) == 1 and inherits(x, "POSIXct")
    if is_plain and formats[0] and not usetz and length(x) < _FEW_TIMES:
        zone = zone_named(zone_name(x) if tz is None else tz)
        if few := _few_times(x, as_doubles(x), zone, formats[0]):
            return few
    digits = min(int(option("digits.secs", 0)) if digits is None else digits, _MAX_DECIMALS)
    if is_plain and length(x) >= LONG and formats[0] is not None:
        zone = zone_named(zone_name(x) if tz is None else tz)
        return _named_like(x, _many_times(as_doubles(x), zone, formats[0], usetz, digits))
    fields = fields_of(x, tz)
    if "" in formats:
        formats = np.where(formats == "", _plain_format(fields, digits), formats)
    if usetz:
        formats = np.array([template and template + " %Z" for template in formats], dtype=object)
    return _named_like(x, _texts(fields, formats, digits))


@method('format.POSIXct(x, format = "", tz, usetz = FALSE, digits = NULL, ...)')
def format_time(
    x: Value, format: Strings, tz: str | None, usetz: bool, digits: Count | None, dots: Dots
) -> Value:
    """Times as text, in a layout such as "%H:%M"; `digits` asks for parts of a second."""
    return _format_times(x, format, tz, usetz, digits)


@method('format.POSIXlt(x, format = "", usetz = FALSE, digits = NULL, ...)')
def format_parts(x: Value, format: Strings, usetz: bool, digits: Count | None, dots: Dots) -> Value:
    """Times as text, in a layout such as "%H:%M"; `digits` asks for parts of a second."""
    return _format_times(x, format, None, usetz, digits)


@builtin('strftime(x, format = "", tz = "", usetz = FALSE, ...)')
def strftime(r: Evaluator, x: Value, format: Value, tz: str, usetz: bool, dots: Dots) -> Value:
    """Dates or times as text, in a layout such as "%A %d %B"."""
    return r.call("format", r.call("as.POSIXlt", x, tz=tz), format, usetz, dots)


@method("as.character.Date(x, format = NULL, digits = 6, ...)", aliases=("as.character.POSIXt",))
def time_strings(
    r: Evaluator, x: Value, format: Strings | None, digits: Count, dots: Dots
) -> Character:
    """Dates or times as text, each with no more detail than it needs."""
    if format is not None or inherits(x, "Date"):
        formats = _DATE if format is None else format
        return strings(as_strings(r.call("format", x, formats, dots)))
    fields, digits = fields_of(x), min(digits, _MAX_DECIMALS)
    seconds = fields.sec.round(digits)
    texts = written(fields._replace(sec=seconds), f"{_DATE} %H:%M:%S")
    if len(parted := (seconds % 1 > 0).nonzero()[0]):
        fractions = (seconds[parted] % 1).tolist()
        texts[parted] += string_array([f"{each:.{digits}f}"[1:].rstrip("0") for each in fractions])
    midnights = (fields.sec + fields.min + fields.hour == 0).nonzero()[0]
    texts[midnights] = string_array([text.removesuffix(" 00:00:00") for text in texts[midnights]])
    return Character(texts)


def _print_times(r: Evaluator, x: Value, texts: Value, most: int | None, dots: Dots) -> Value:
    if not row_count(x):
        kind = next(each for each in ("Date", "POSIXct", "POSIXlt") if inherits(x, each))
        r.out.line(f"{kind} of length 0")
    else:
        r.out.show(texts, dots, max=most)
    return x


@method("print.Date(x, max = NULL, ...)", visible=False)
def print_date(r: Evaluator, x: Value, max: Count | None, dots: Dots) -> Value:
    """Show dates."""
    return _print_times(r, x, r.call("format", x), max, dots)


@method(
    'print.POSIXct(x, tz = "", usetz = TRUE, max = NULL, digits = NULL, ...)',
    visible=False,
    aliases=("print.POSIXlt",),
)
def print_time(
    r: Evaluator,
    x: Value,
    tz: str,
    usetz: bool,
    max: Count | None,
    digits: Count | None,
    dots: Dots,
) -> Value:
    """Show times, with their time zone."""
    return _print_times(
        r, x, _format_times(x, np.array([""], object), tz or None, usetz, digits), max, dots
    )


@method("weekdays.Date(x, abbreviate = FALSE)", aliases=("weekdays.POSIXt",))
def weekdays(r: Evaluator, x: Value, abbreviate: bool) -> Value:
    """The name of each date's day of the week."""
    return r.call("format", x, "%a" if abbreviate else "%A")


@method("months.Date(x, abbreviate = FALSE)", aliases=("months.POSIXt",))
def months(r: Evaluator, x: Value, abbreviate: bool) -> Value:
    """The name of each date's month."""
    return r.call("format", x, "%b" if abbreviate else "%B")


@method("quarters.Date(x, ...)", aliases=("quarters.POSIXt",))
def quarters(x: Value, dots: Dots) -> Character:
    """Each date's quarter of the year, "Q1" to "Q4"."""
    places = np.nan_to_num(fields_of(x).mon // 3, nan=4).astype(np.intp)
    return Character(string_array(["Q1", "Q2", "Q3", "Q4", "QNA"]).take(places))
