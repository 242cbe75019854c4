"""What to tell the reader of a table whose columns may not be what they seem."""

from __future__ import annotations

import re
from collections.abc import Mapping

import numpy as np

from rlite.runtime.number_text import parse_number
from rlite.runtime.subset import gather
from rlite.runtime.values import Atomic, Character, Logical

_SAMPLE_CELLS = 20
_AMOUNT = r"(?:\d{1,3}(?:[,.\s']\d{3})+|\d+)(?:[.,]\d*)?|[.,]\d+"
# A number as people write it: with a currency, a per cent sign, brackets or marks between digits.
_NUMBER_LIKE = rf"\s*[-+−(]?[$€£]?\s?(?:{_AMOUNT})(?:[eE][-+]?\d+)?\s?[-%$€)]?\s*"
_TOTALS = ("total", "totals", "sum")


def first_cells(column: Character) -> list[str | None]:
    return gather(column, np.arange(min(len(column), _SAMPLE_CELLS))).tolist()


def _numbers_as_text(column: Character, sample: list[str], name: str, dec: str) -> str | None:
    likely = [cell for cell in sample if not cell[0].isalpha() and re.fullmatch(_NUMBER_LIKE, cell)]
    if len(likely) <= 0.7 * len(sample):
        return None
    for row, cell in enumerate(column.data.flat, start=1):
        if cell and (parse_number(cell.replace(dec, ".")) is None or (dec != "." and "." in cell)):
            cause = f"column '{name}' is text because of \"{cell[:30]}\" in row {row}"
            is_heading = row == 1 and re.fullmatch(r"V\d+", name) and cell[0].isalpha()
            return cause + ": if that is its name, use header = TRUE" * bool(is_heading)
    return None


def _is_empty(column: Logical) -> bool:
    return len(column) > 0 and bool(column.na_mask().all())


def first_doubt(columns: Mapping[str, Atomic | None], dec: str) -> str | None:
    """Why numbers were left as text, or what else may spoil a result without an error."""
    for place, (name, column) in enumerate(columns.items()):
        is_last = place == len(columns) - 1 > 0
        if is_last and name in ("X", "") and isinstance(column, Logical) and _is_empty(column):
            return f"column '{name}' is empty: it comes from a separator that ends each line"
        if not isinstance(column, Character):
            continue
        if not (sample := [cell for cell in first_cells(column) if cell]):
            continue
        if cause := _numbers_as_text(column, sample, name, dec):
            return cause
        if all(cell[0] == " " for cell in sample):
            return f"the values of column '{name}' start with blanks: strip.white = TRUE drops them"
        if padded := next((cell for cell in sample if cell.strip() not in (cell, "")), None):
            return f"\"{padded[:30]}\" in column '{name}' keeps its blanks: trimws() drops them"
        last = gather(column, np.array([len(column) - 1]))[0] or ""
        is_total = last.strip().lower().removeprefix("grand ").removesuffix(":") in _TOTALS
        if not place and is_total and last not in column.data[:-1]:
            return f'the last row, "{last}", is read as data like the others'
    return None
