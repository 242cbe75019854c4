"""`strftime` for arrays, in English whatever the computer's language."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from rlite.calendar.fields import Fields, Numbers, broken_down, fields_at
from rlite.calendar.zones import DAY, Zone

if TYPE_CHECKING:
    from numpy.typing import NDArray

MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September",
    "October", "November", "December",
)  # fmt: skip
WEEKDAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
SHORTHANDS = {
    "D": "%m/%d/%y", "F": "%Y-%m-%d", "R": "%H:%M", "T": "%H:%M:%S", "h": "%b", "n": "\n",
    "r": "%I:%M:%S %p", "t": "\t",
}  # fmt: skip
_LOCAL_SHORTHANDS = {"x": "%m/%d/%Y", "X": "%I:%M:%S %p", "c": "%a %d %b %Y %I:%M:%S %p %Z"}
_CODE = re.compile(r"%([-_0^]?)(\d?)(OS\d?|[EO]?.)", re.DOTALL)

Writer = tuple[Callable[[Fields], Numbers], Callable[[int], str]]


def expanded(template: str, shorthands: dict[str, str]) -> str:
    """A format with codes such as %F written out."""
    return _CODE.sub(lambda code: shorthands.get(code[3], code[0]), template)


def resolution(template: str) -> int | None:
    """For how many seconds a format gives one text; None if it shows seconds or the zone."""
    codes = _CODE.findall(expanded(template, SHORTHANDS | _LOCAL_SHORTHANDS))
    letters = {"S" if name.startswith("OS") else name[-1] for *_, name in codes}
    if letters & set("SszZ"):
        return None
    return 60 if "M" in letters else 3600 if letters & set("HIklpP") else DAY


def _iso_thursday(f: Fields) -> Fields:
    """The Thursday of the same week, which decides its ISO year and number."""
    return broken_down((f.days + 3 - (f.wday + 6) % 7) * DAY, Zone("UTC"))


# Each numeric code: how it is padded, and its value.
_NUMBERS: dict[str, tuple[str, Callable[[Fields], Numbers]]] = {
    "C": ("02", lambda f: f.year // 100 + 19),
    "d": ("02", lambda f: f.mday),
    "e": ("2", lambda f: f.mday),
    "g": ("02", lambda f: _iso_thursday(f).year % 100),
    "G": ("", lambda f: _iso_thursday(f).year + 1900),
    "H": ("02", lambda f: f.hour),
    "I": ("02", lambda f: (f.hour + 11) % 12 + 1),
    "j": ("03", lambda f: f.yday + 1),
    "k": ("2", lambda f: f.hour),
    "l": ("2", lambda f: (f.hour + 11) % 12 + 1),
    "m": ("02", lambda f: f.mon + 1),
    "M": ("02", lambda f: f.min),
    "s": ("", lambda f: f.clock - np.nan_to_num(f.gmtoff)),
    "S": ("02", lambda f: f.sec),
    "u": ("", lambda f: (f.wday + 6) % 7 + 1),
    "U": ("02", lambda f: (f.yday + 7 - f.wday) // 7),
    "V": ("02", lambda f: _iso_thursday(f).yday // 7 + 1),
    "w": ("", lambda f: f.wday),
    "W": ("02", lambda f: (f.yday + 7 - (f.wday + 6) % 7) // 7),
    "y": ("02", lambda f: f.year % 100),
    "Y": ("", lambda f: f.year + 1900),
}
_WORDS: dict[str, tuple[Any, Callable[[Fields], Numbers]]] = {
    "a": ([name[:3] for name in WEEKDAYS], lambda f: f.wday),
    "A": (WEEKDAYS, lambda f: f.wday),
    "b": ([name[:3] for name in MONTHS], lambda f: f.mon),
    "B": (MONTHS, lambda f: f.mon),
    "p": (("AM", "PM"), lambda f: f.hour // 12),
    "P": (("am", "pm"), lambda f: f.hour // 12),
}


def _each_distinct(values: Numbers, write: Callable[[int], str], lead: str) -> list[str]:
    numbers = np.floor(values).astype(np.int64)
    if len(numbers) > 100 and (low := int(numbers.min())) + len(numbers) > numbers.max():
        table = np.array([lead + write(n) for n in range(low, numbers.max() + 1)], object)
        return table.take(numbers - low).tolist()
    return [lead + write(number) for number in numbers.tolist()]


def _offset_text(offset: int) -> str:
    return "{}{:02}{:02}".format("-" if offset < 0 else "+", *divmod(abs(offset) // 60, 60))


@lru_cache(maxsize=256)
def _writer(flag: str, width: str, name: str) -> Writer | None:
    """For a code that stands for a whole number: that number, and how it is written."""
    letter = "" if name.startswith("OS") else name[-1]
    if letter in _NUMBERS:
        padding, value = _NUMBERS[letter]
        size = width or padding.lstrip("0")
        padding = {"-": "", "_": size, "0": "0" + size}.get(flag, "0" + width if width else padding)
        return value, f"%{padding}d".__mod__
    if letter in _WORDS:
        words, value = _WORDS[letter]
        return value, lambda place: words[place].upper() if flag else words[place]
    return ((lambda f: np.nan_to_num(f.gmtoff)), _offset_text) if letter == "z" else None


def _column(code: re.Match[str], fields: Fields, digits: int, lead: str) -> list[str]:
    """What a code stands for in each time, after the text `lead`."""
    if (writer := _writer(*code.groups())) is not None:
        return _each_distinct(writer[0](fields), writer[1], lead)
    if (name := code[3]).startswith("OS"):
        places = min(int(name[2:] or digits), 6)
        scaled = np.floor(fields.sec * 10**places + 1e-7 * 10**places) / 10**places
        if not places:
            return _each_distinct(scaled, "%02d".__mod__, lead)
        return [f"{lead}{sec:0{3 + places}.{places}f}" for sec in scaled.tolist()]
    if name[-1] == "Z":
        return [lead + zone for zone in fields.zone.tolist()]
    return [lead + ("%" if name[-1] == "%" else code[0])] * len(fields.sec)


@lru_cache(maxsize=64)
def _single_writers(template: str) -> tuple[str, list[Any]] | None:
    """A format for Python's `%`, and the writer of each field; None if some code has none."""
    template = expanded(template, SHORTHANDS | _LOCAL_SHORTHANDS)
    codes = _CODE.findall(template)
    writers = [None if name[-1] in "gGVs" else _writer(*flags, name) for *flags, name in codes]
    return None if None in writers or template[-1:] == "%" else (_CODE.sub("%s", template), writers)


def written_once(instant: float, zone: Zone, template: str) -> str | None:
    """The quick way for one time; None if it needs `written`."""
    plan = _single_writers(template)
    if plan is None or (fields := fields_at(instant, zone)) is None:
        return None
    layout, writers = plan
    return layout % tuple([write(int(value(fields))) for value, write in writers])


def written(fields: Fields, template: str, digits: int = 0) -> NDArray[Any]:
    """Each time as text, or None for NA; `digits` is the number of decimals for a bare %OS."""
    known = np.isfinite(fields.sec + fields.year)
    present = fields if known.all() else Fields(*(part[known] for part in fields))
    template = expanded(template, SHORTHANDS | _LOCAL_SHORTHANDS)
    columns, end, count = [], 0, len(present.sec)
    for code in _CODE.finditer(template):
        columns.append(_column(code, present, digits, template[end : code.start()]))
        end = code.end()
    rows = zip(*columns, [template[end:]] * count, strict=True)
    texts = np.full(len(known), None)
    texts[known] = np.fromiter(map("".join, rows), object, count)
    texts[fields.sec == np.inf], texts[fields.sec == -np.inf] = "Inf", "-Inf"
    return texts
