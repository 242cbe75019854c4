"""`strptime` for arrays. As in R, text after what the format describes is ignored."""

from __future__ import annotations

import itertools
import re
import time
from collections.abc import Callable, Sequence
from datetime import date
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rlite.calendar.fields import EPOCH_ORDINAL, Numbers, broken_down, day_number, valid_day_number
from rlite.calendar.writing import MONTHS, SHORTHANDS, WEEKDAYS, expanded
from rlite.calendar.zones import DAY, Zone

_INPUT_SHORTHANDS = {"x": "%y/%m/%d", "X": "%H:%M:%S", "c": "%a %b %e %H:%M:%S %Y"}
_MANY = 100
_MOST_DIGITS = 15  # that a double holds exactly
_ZEROS = str.maketrans("123456789", "0" * 9)
_TOKEN = re.compile(r"%OS\d?|%[-_0^EO]?.|\s+|.", re.DOTALL)
_MONTH_NUMBERS = {name[:3].lower(): number + 1 for number, name in enumerate(MONTHS)}
_WEEKDAY_NUMBERS = {name[:3].lower(): number for number, name in enumerate(WEEKDAYS)}


def _digits(most: int) -> str:
    return rf" *+(\d{{1,{most}}}+)"


def _names(names: Sequence[str]) -> str:
    return "((?i:{}))".format("|".join(f"{name[:3]}(?:{name[3:]})?+" for name in names))


def _offset(text: str) -> float:
    digits = text[1:].replace(":", "").ljust(4, "0")
    return (int(digits[:2]) * 3600 + int(digits[2:]) * 60) * (-1 if text[0] == "-" else 1)


Reader = tuple[str, str, Callable[[str], float]]  # the part it sets, its pattern, its value
_READERS: dict[str, Reader] = {
    **dict.fromkeys("aA", ("wday", _names(WEEKDAYS), lambda t: _WEEKDAY_NUMBERS[t[:3].lower()])),
    **dict.fromkeys("bB", ("month", _names(MONTHS), lambda t: _MONTH_NUMBERS[t[:3].lower()])),
    **dict.fromkeys("de", ("day", _digits(2), float)),
    **dict.fromkeys("Hk", ("hour", _digits(2), float)),
    **dict.fromkeys("Il", ("hour12", _digits(2), float)),
    **dict.fromkeys("gGV", ("unused", _digits(4), float)),
    "C": ("century", _digits(2), float),
    "j": ("yday", _digits(3), float),
    "m": ("month", _digits(2), float),
    "M": ("minute", _digits(2), float),
    "OS": ("second", r" *+(\d++(?:\.\d*+)?+)", float),
    "p": ("afternoon", "([AaPp][Mm])", lambda text: text[0] in "Pp"),
    "s": ("instant", r" *+(-?\d++)", float),
    "S": ("second", _digits(2), float),
    "u": ("wday", _digits(1), lambda text: int(text) % 7),
    "U": ("sunday_week", _digits(2), float),
    "w": ("wday", _digits(1), float),
    "W": ("monday_week", _digits(2), float),
    "y": ("year2", _digits(2), float),
    "Y": ("year", _digits(4), float),
    "z": ("offset", r" *+(Z|[-+]\d\d(?::?\d\d)?+)", _offset),
}


@lru_cache(maxsize=64)
def _compiled(template: str) -> tuple[re.Pattern[str], list[Reader]]:
    pieces, readers = [], []
    for token in _TOKEN.findall(expanded(template, SHORTHANDS | _INPUT_SHORTHANDS)):
        if token[0] != "%" or token in ("%%", "%"):
            pieces.append(r"\s*+" if token.isspace() else re.escape(token[0]))
        elif token == "%Z":
            raise ValueError("use of %Z for input is not supported")
        elif reader := _READERS.get("OS" if token.startswith("%OS") else token[-1]):
            pieces.append(reader[1])
            readers.append(reader)
        else:
            pieces.append("(?!)")
    return re.compile("".join(pieces), re.ASCII), readers


def _days(parts: dict[str, Any], zone: Zone) -> Any:
    """The date; a part that is left out is today's, but a month needs its day."""
    if not ({"month", "day"} <= parts.keys() and ("year" in parts or "year2" in parts)):
        today = broken_down(np.array([time.time()]), zone)
        parts = {
            "year": today.year + 1900,
            "this_month": today.mon + 1,
            "today": today.mday,
        } | parts
    year: Any = parts.get("year")
    if "year2" in parts:
        year = parts["year2"] + 100 * parts.get("century", np.where(parts["year2"] < 69, 20, 19))
    yday = parts.get("yday")
    for week, first_day in (("sunday_week", 0), ("monday_week", 1)):
        if week in parts and "wday" in parts:
            first = (first_day - day_number(year, 1, 1) - 4) % 7
            yday = first + 7 * (parts[week] - 1) + (parts["wday"] - first_day) % 7 + 1
    if yday is not None and "day" not in parts:
        days = day_number(year, 1, yday)
        return np.where((yday >= 1) & (days < day_number(year + 1, 1, 1)), days, np.nan)
    month = parts.get("month", parts.get("this_month"))
    day = parts.get("day", np.nan if "month" in parts else parts["today"])
    return valid_day_number(year, month, day)


def _seconds(parts: dict[str, Any]) -> Any:
    hour, minute, second = (parts.get(name, 0) for name in ("hour", "minute", "second"))
    if "hour12" in parts:
        shown = parts["hour12"]
        hour = shown % 12 + 12 * parts.get("afternoon", 0)
        hour = np.where((shown >= 1) & (shown <= 12), hour, np.nan)
    seconds = hour * 3600 + minute * 60 + second
    is_valid = (minute < 60) & (second < 61) & ((hour < 24) | (seconds == DAY))
    return np.where(is_valid, seconds, np.nan)


def _values(texts: Sequence[str], value: Callable[[str], float]) -> Numbers:
    known = {text: value(text) for text in set(texts)}
    return np.fromiter(map(known.__getitem__, texts), np.float64, len(texts))


def _matched_parts(texts: list[str | None], template: str) -> tuple[Any, dict[str, Numbers]]:
    """Which texts fit a format, and the values of each of its parts in those."""
    pattern, readers = _compiled(template)
    groups = [(match := text and pattern.match(text)) and match.groups() for text in texts]
    cells = list(itertools.chain.from_iterable(filter(None, groups)))
    parts = {
        name: _values(cells[place :: len(readers)], value)
        for place, (name, _, value) in enumerate(readers)
    }
    return np.array([type(each) is tuple for each in groups], dtype=bool), parts


def _field(digits: Any, text: str, value: Callable[[str], float]) -> Any:
    """The values of one part of some texts of one shape, from their digits and the first's text."""
    whole, _, fraction = text.partition(".")
    if value is float and whole.isdigit() and len(text) <= _MOST_DIGITS:
        powers = 10.0 ** np.arange(len(whole + fraction))[::-1]
        powers = np.insert(powers, len(whole), 0) if "." in text else powers
        return digits @ powers / 10.0 ** len(fraction)
    if not any(map(str.isdigit, text)):
        return value(text)
    letters = (digits + np.uint8(ord("0"))).tobytes().decode()
    return _values(re.findall(f".{{{len(text)}}}", letters), value)


def _shapes(joined: str, count: int) -> tuple[Any, Any] | None:
    """A number for each text that is the same where only digits differ, and the size of each."""
    blank = joined.translate(_ZEROS)
    if blank == (first := blank[: blank.index("\0") + 1]) * count:
        return np.zeros(count, np.int16), np.array([len(first)])
    numbers = dict(zip(dict.fromkeys(shapes := blank[:-1].split("\0")), itertools.count()))
    if len(shapes) != count or len(numbers) > min(count // _MANY + 4, 2**15):
        return None
    codes = np.fromiter(map(numbers.__getitem__, shapes), np.int16, count)
    return codes, np.array(list(map(len, numbers))) + 1


def _parts_by_shape(texts: list[Any], template: str) -> tuple[Any, dict[str, Numbers]] | None:
    """`_matched_parts` by one match for each shape of text; None if there are many shapes."""
    pattern, readers = _compiled(template)
    joined = "\0".join([text or "" for text in texts] if None in texts else texts) + "\0"
    if re.search(r"(?<!%OS)\d", template) or not joined.isascii() or pattern.match(""):
        return None
    if (shapes := _shapes(joined, len(texts))) is None:
        return None
    codes, widths = shapes
    digits = np.frombuffer(joined.encode(), np.uint8) - np.uint8(ord("0"))
    starts = (sizes := widths.take(codes)).cumsum() - sizes
    found, parts = np.zeros(len(texts), bool), {each[0]: np.empty(len(texts)) for each in readers}
    groups = np.split(codes.argsort(kind="stable"), np.bincount(codes).cumsum()[:-1])
    for rows, width in zip(groups, widths.tolist(), strict=True):
        if match := pattern.match(texts[rows[0]] or ""):
            found[rows], own = True, sliding_window_view(digits, width)[starts.take(rows)]
            for group, (name, _, value) in enumerate(readers, start=1):
                parts[name][rows] = _field(own[:, slice(*match.span(group))], match[group], value)
    return found, parts if found.all() else {name: own[found] for name, own in parts.items()}


def _instants(parts: dict[str, Numbers], zone: Zone) -> Any:
    if "instant" in parts:
        return parts["instant"]
    clock = _days(parts, zone) * DAY + _seconds(parts)
    return clock - parts["offset"] if "offset" in parts else zone.instants(clock)


def _read_parts(texts: list[Any], found: Any, parts: dict[str, Numbers], zone: Zone) -> Numbers:
    instants = np.full(len(texts), np.nan)
    if found.any():
        instants[found] = _instants(parts, zone)
    for place in (~found).nonzero()[0].tolist():
        if texts[place] in ("Inf", "-Inf"):
            instants[place] = float(texts[place])
    return instants


def read_clock(text: str, templates: Sequence[str]) -> float | None:
    """The quick way for one time: what its clock shows, by the first of the formats that fits.

    None if it needs `read_instants`.
    """
    for template in templates:
        if not template or "%Z" in template:
            return None
        pattern, readers = _compiled(template)
        if match := pattern.match(text):
            pairs = zip(readers, match.groups(), strict=True)
            return _plain_clock(**{name: value(field) for (name, _, value), field in pairs})
    return None


def _plain_clock(
    year: float = 0, month: float = 0, day: float = 0, hour: float = 0, minute: float = 0,
    second: float = 0, **others: float,
) -> float | None:  # fmt: skip
    if others or year < 1000 or hour > 23 or minute > 59 or second >= 60:
        return None
    try:
        days = date(int(year), int(month), int(day)).toordinal() - EPOCH_ORDINAL
    except ValueError:
        return None
    return float(days * DAY + (hour * 3600 + minute * 60 + second))


def read_instants(texts: list[str | None], template: str, zone: Zone) -> Numbers:
    """Seconds since 1970, with NaN for text that does not fit the format or is no real time."""
    if len(texts) > _MANY and (matched := _parts_by_shape(texts, template)):
        return _read_parts(texts, *matched, zone)
    places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    rows = np.fromiter(map(places.__getitem__, texts), np.intp, len(texts))
    found, parts = _matched_parts(list(places), template)
    return _read_parts(list(places), found, parts, zone)[rows]
