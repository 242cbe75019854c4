"""`strptime` for arrays. As in R, text after what the format describes is ignored."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Sequence
from datetime import date
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from rlite.calendar.fields import EPOCH_ORDINAL, Numbers, broken_down, day_number, valid_day_number
from rlite.calendar.writing import MONTHS, SHORTHANDS, WEEKDAYS, expanded
from rlite.calendar.zones import DAY, Zone

_INPUT_SHORTHANDS = {"x": "%y/%m/%d", "X": "%H:%M:%S", "c": "%a %b %e %H:%M:%S %Y"}
_MANY = 100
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
    cells = list(chain.from_iterable(filter(None, groups)))
    parts = {
        name: _values(cells[place :: len(readers)], value)
        for place, (name, _, value) in enumerate(readers)
    }
    return np.array([type(each) is tuple for each in groups], dtype=bool), parts


def _aligned_parts(texts: list[Any], template: str) -> dict[str, Numbers] | None:
    """The parts of texts that differ from the first only in their digits, or else None."""
    pattern, readers = _compiled(template)
    if None in texts or not (match := pattern.match(texts[0])) or re.search(r"\d", template):
        return None
    if not all(value is float for *_, value in readers) or not "".join(match.groups()).isdigit():
        return None
    joined, width = "\0".join([*texts, ""]), len(texts[0]) + 1
    if not joined.isascii() or len(joined) != width * len(texts):
        return None
    digits = np.frombuffer(joined.encode(), np.uint8).reshape(-1, width) - np.uint8(ord("0"))
    if not np.where(digits[0] < 10, digits < 10, digits == digits[0]).all():
        return None
    return {
        name: digits[:, slice(*match.span(group))] @ 10.0 ** np.arange(len(match[group]))[::-1]
        for group, (name, _, _) in enumerate(readers, start=1)
    }


def _instants(parts: dict[str, Numbers], zone: Zone) -> Any:
    if "instant" in parts:
        return parts["instant"]
    clock = _days(parts, zone) * DAY + _seconds(parts)
    return clock - parts["offset"] if "offset" in parts else zone.instants(clock)


def _read_distinct(texts: list[str | None], template: str, zone: Zone) -> Numbers:
    found, parts = _matched_parts(texts, template)
    instants = np.full(len(texts), np.nan)
    if found.any():
        instants[found] = _instants(parts, zone)
    for infinity in {"Inf", "-Inf"}.intersection(texts):
        instants[texts.index(infinity)] = float(infinity)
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
    if len(texts) > _MANY and (parts := _aligned_parts(texts, template)):
        return _instants(parts, zone) + np.zeros(len(texts))
    places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    rows = np.fromiter(map(places.__getitem__, texts), np.intp, len(texts))
    return _read_distinct(list(places), template, zone)[rows]
