"""Rectangles of cells."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from rlite.library.api import RError, Value, builtin
from rlite.runtime.attributes import inherits
from rlite.runtime.build import boxed, doubles, named_list
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.values import NA, NA_REAL, Character, RList

_RANGE = re.compile(r"(?:'?(.+?)'?!)?\$?([A-Z]+)\$?(\d+)(?::\$?([A-Z]+)\$?(\d+))?", re.IGNORECASE)
_SHEET_ROWS, _SHEET_COLUMNS = 2**20, 2**14


class Area(NamedTuple):
    """Limits on rows and columns, counted from one; None leaves a side to the data."""

    top: int | None = None
    left: int | None = None
    bottom: int | None = None
    right: int | None = None
    sheet: str | None = None


def _column_number(letters: str) -> int:
    return sum((ord(c) - 64) * 26**power for power, c in enumerate(reversed(letters.upper())))


def read_area(limits: Any) -> Area:
    if inherits(limits, "cell_limits"):
        corners = [*as_doubles(limits["ul"]).tolist(), *as_doubles(limits["lr"]).tolist()]
        top, left, bottom, right = (int(number) if number == number else None for number in corners)
        return Area(top, left, bottom, right, as_strings(limits["sheet"])[0])
    text = as_strings(limits)[0] or ""
    if (match := _RANGE.fullmatch(text)) is None:
        raise RError(f"Can't guess format of this cell reference: {text}")
    sheet, first, start, last, end = match.groups()
    rows = sorted((int(start), int(end or start)))
    columns = sorted((_column_number(first), _column_number(last or first)))
    if rows[0] < 1 or rows[1] > _SHEET_ROWS or columns[1] > _SHEET_COLUMNS:
        raise RError(f"'{text}' is outside any sheet")
    return Area(rows[0], columns[0], rows[1], columns[1], sheet)


@builtin("cell_limits(ul = c(NA, NA), lr = c(NA, NA), sheet = NA_character_)")
def cell_limits(ul: Value, lr: Value, sheet: Value) -> RList:
    """A rectangle of cells, by the row and column of two corners; NA leaves a side open."""
    return named_list({"ul": ul, "lr": lr, "sheet": sheet}, ("cell_limits", "list"))


@builtin("cell_rows(x)")
def cell_rows(x: Value) -> RList:
    """The cells of a span of rows."""
    first, last = as_doubles(x)[[0, -1]]
    return cell_limits(doubles([first, NA_REAL]), doubles([last, NA_REAL]), NA)


@builtin("cell_cols(x)")
def cell_cols(x: Value) -> RList:
    """The cells of a span of columns, given by numbers or as in "B:D"."""
    if isinstance(boxed(x), Character):
        x = doubles([_column_number(part) for text in as_strings(x) for part in text.split(":")])
    first, last = as_doubles(x)[[0, -1]]
    return cell_limits(doubles([NA_REAL, first]), doubles([NA_REAL, last]), NA)


def cropped(rows: list[list[Any]], area: Area, skip: int, most: float) -> list[list[Any]]:
    """The cells of the area; where it is open, up to the last that holds something."""
    rows = rows[(area.top or skip + 1) - 1 : area.bottom]
    if area.left or area.right:
        rows = [row[(area.left or 1) - 1 : area.right] for row in rows]
    filled = (number for number, row in enumerate(rows) if row.count("") < len(row))
    if (first := next(filled, None)) is None:
        return []
    start, end = 0 if area.top else first, len(rows)
    while rows[end - 1].count("") == len(rows[end - 1]):
        end -= 1
    rows = rows[start : int(min(end, start + most))]
    places = range(len(rows[0]) if rows else 0)
    used = [place for place in places if any(row[place] != "" for row in rows)] or [0]
    left = 0 if area.left else used[0]
    width = area.right - (area.left or 1) + 1 - left if area.right else used[-1] + 1 - left
    rows += [[]] * (area.bottom - (area.top or 1) + 1 - start - len(rows) if area.bottom else 0)
    if not left and set(map(len, rows)) == {width}:
        return rows
    return [(row[left:] + [""] * width)[:width] for row in rows]
