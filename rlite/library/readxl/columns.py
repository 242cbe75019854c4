"""From a column of cells to a vector of one type."""

from __future__ import annotations

import datetime
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.library.api import Value, warn
from rlite.runtime.build import class_attr, doubles, logicals, strings
from rlite.runtime.coerce import TRUTH
from rlite.runtime.number_text import parse_number
from rlite.runtime.values import NA, NA_LOGICAL, NA_REAL, Array, Attrs, RList

COLUMN_TYPES = (
    "skip",
    "guess",
    "logical",
    "date",
    "numeric",
    "text",
    "list",
)  # from narrow to wide
_EXCEL_EPOCH = datetime.datetime(1899, 12, 30)
_DAYS_TO_1970, _DAY = 25569, 86400


def _serial(cell: Any) -> float:
    """The number that Excel keeps for a cell: for a moment, the days since the end of 1899."""
    if isinstance(cell, datetime.time):
        cell = datetime.datetime.combine(_EXCEL_EPOCH, cell)
    elif type(cell) is datetime.date:
        cell = datetime.datetime.combine(cell, datetime.time())
    if isinstance(cell, datetime.datetime):
        cell -= _EXCEL_EPOCH
    return cell.total_seconds() / _DAY if isinstance(cell, datetime.timedelta) else float(cell)


def cell_text(cell: Any) -> str:
    if isinstance(cell, (str, bool)):
        return cell if isinstance(cell, str) else str(cell).upper()
    return repr(_serial(cell)).removesuffix(".0")


def _cell_type(cell: Any) -> str:
    return {bool: "logical", int: "numeric", float: "numeric", str: "text"}.get(type(cell), "date")


def _seconds(cell: Any) -> float:
    days = _serial(cell)
    # Excel counts a 29 February 1900, so its earliest days are one off.
    return round((days + (days < 1) - _DAYS_TO_1970) * _DAY, 3)


def _converted(cell: Any, kind: str) -> float | None:
    """A cell in a "logical", "numeric" or "date" column; None if it cannot be one."""
    if type(cell) is str:
        if kind == "logical":
            return TRUTH.get(cell)
        return parse_number(cell) if kind == "numeric" else None
    if kind == "logical":
        return None if _cell_type(cell) == "date" else bool(cell)
    if kind == "numeric":
        return _serial(cell)
    return None if type(cell) is bool else _seconds(cell)


def _vector(cells: Sequence[Any], kind: str, name: str) -> Value:
    """A column of cells, with None for the missing ones, as a vector of one type."""
    if kind == "text":
        return strings(
            [cell if cell is None or type(cell) is str else cell_text(cell) for cell in cells]
        )
    if kind == "list":
        return RList([NA if c is None else _vector([c], _cell_type(c), name) for c in cells])

    is_direct = kind == "numeric" and set(map(type, cells)) <= {float, int, type(None)}
    values = (
        cells if is_direct else [None if cell is None else _converted(cell, kind) for cell in cells]
    )
    for row, (cell, value) in enumerate(zip(cells, values, strict=True), start=1):
        if value is None and cell is not None:
            warn(f"Expecting {kind} in row {row} of column '{name}': got '{cell_text(cell)}'")
    if kind == "logical":
        return logicals([NA_LOGICAL if value is None else value for value in values])
    numbers = doubles([NA_REAL if value is None else value for value in values])
    moment: Attrs = {"class": class_attr(("POSIXct", "POSIXt")), "tzone": "UTC"}
    return numbers.with_attrs(moment) if kind == "date" else numbers


def cleaned(cells: Sequence[Any], na: Any, trim: bool) -> list[Any]:
    gaps = {"", *na, *(parse_number(text) for text in na if text)}
    cells = [cell.strip(" \t") if type(cell) is str else cell for cell in cells] if trim else cells
    return [None if cell in gaps and type(cell) is not bool else cell for cell in cells]


def _numbers(cells: Sequence[Any]) -> Array | None:
    """Unless some cell is not a number."""
    try:
        struct.pack_into(f"{len(cells)}d", (numbers := np.empty(len(cells))).data, 0, *cells)
    except struct.error:
        return None
    could_be_logical = ((numbers == 0) | (numbers == 1)).any()
    return None if could_be_logical and bool in set(map(type, cells)) else numbers


def column_vector(
    cells: Sequence[Any], kind: str, name: str, na: Array, trim: bool, guessed: float
) -> Any:
    """The type of a column that is to be guessed comes from its first cells."""
    is_plain = kind in ("guess", "numeric") and guessed >= 1 and not any(na)
    if is_plain and cells and (numbers := _numbers(cells)) is not None:
        return doubles(numbers)
    if kind in ("guess", "text") and guessed >= 1 and set(map(type, cells)) == {str}:
        found = list(set(cells))
        texts = dict(zip(found, cleaned(found, na, trim), strict=True))
        if kind == "text" or texts[cells[0]] is not None:
            return strings(list(map(texts.get, cells)))
    cells = cleaned(cells, na, trim)
    if kind == "guess":
        sample = cells[: int(min(guessed, len(cells)))]
        seen = {_cell_type(cell) for cell in sample if cell is not None}
        kind = max(seen, key=COLUMN_TYPES.index, default="logical")
    return _vector(cells, kind, name)
