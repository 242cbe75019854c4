"""`read_excel`: a sheet of a workbook as a tibble."""

from __future__ import annotations

import os
import re
from typing import Any

from rlite.files.doubts import first_doubt
from rlite.files.streams import local_path
from rlite.library.api import Evaluator, RError, Strings, Value, builtin
from rlite.library.readxl.areas import Area, cropped, read_area
from rlite.library.readxl.columns import COLUMN_TYPES, cell_text, cleaned, column_vector
from rlite.library.tibble.tibbles import make_tibble, unique_names
from rlite.runtime.build import boxed, strings
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_condition, as_doubles, as_strings
from rlite.runtime.values import Character, Logical, RList


def _workbook(path: str) -> Any:
    from python_calamine import CalamineError, CalamineWorkbook

    if not os.path.isfile(local_path(path)):
        raise RError(f"`path` does not exist: ‘{path}’")
    try:
        with open(local_path(path), "rb") as stream:
            return CalamineWorkbook.from_filelike(stream)
    except CalamineError as error:
        raise RError(f"‘{path}’ cannot be read as an Excel workbook: {error}") from None


@builtin("excel_sheets(path)")
def excel_sheets(path: str) -> Character:
    """The names of a workbook's sheets."""
    return strings(_workbook(path).sheet_names)


def _sheet_rows(path: str, sheet: Value) -> list[list[Any]]:
    from python_calamine import CalamineError

    book = _workbook(path)
    names = book.sheet_names
    if isinstance(boxed(sheet), Character):
        if (name := as_strings(sheet)[0]) not in names:
            raise RError(f"Sheet '{name}' not found")
    elif 1 <= (number := 1 if sheet is None else as_doubles(sheet)[0]) <= len(names):
        name = names[int(number) - 1]
    else:
        raise RError(
            f"Can't retrieve sheet in position {number:g}, only {len(names)} sheet(s) found."
        )
    try:
        return book.get_sheet_by_name(name, load_merged_cells=False).to_python(
            skip_empty_area=False
        )
    except CalamineError as error:
        raise RError(f"sheet '{name}' cannot be read: {error}") from None


def _repaired(r: Evaluator, names: list[str], repair: Value) -> list[str]:
    if isinstance(repair, Function):
        return as_strings(r.call(repair, strings(names))).tolist()
    how = as_strings(repair)[0]
    if how == "check_unique" and unique_names(r, names, quiet=True) != names:
        raise RError("Column names must be unique and not empty.")
    if how.startswith("universal"):
        names = [re.sub(r"^(?=\d)", "..", re.sub(r"[^\w.]", ".", name)) for name in names]
    return names if how == "minimal" else unique_names(r, names, quiet=how.endswith("_quiet"))


def _kept_columns(col_types: Strings | None, width: int) -> list[tuple[int, str]]:
    """The place and type of each column that is not skipped."""
    types = ["guess"] if col_types is None else col_types.tolist()
    if unknown := set(types) - set(COLUMN_TYPES):
        raise RError(f"Illegal column type: '{unknown.pop()}'")
    if width and len(types) not in (1, width):
        raise RError(f"Sheet has {width} columns, but `col_types` has length {len(types)}.")
    kinds = types * width if len(types) == 1 else types[:width]
    return [(place, kind) for place, kind in enumerate(kinds) if kind != "skip"]


@builtin(
    'read_excel(path, sheet = NULL, range = NULL, col_names = TRUE, col_types = NULL, na = "",'
    " trim_ws = TRUE, skip = 0, n_max = Inf, guess_max = min(1000, n_max), progress = FALSE,"
    ' .name_repair = "unique")',
    aliases=("read_xlsx", "read_xls"),
    ignore=("progress",),
)
def read_excel(
    r: Evaluator,
    path: str,
    sheet: Value,
    range_: Value,
    col_names: Value,
    col_types: Strings | None,
    na: Strings,
    trim_ws: bool,
    skip: int,
    n_max: float,
    guess_max: float,
    name_repair: Value,
) -> RList:
    """Read a sheet of an .xlsx, .xls or .ods file as a tibble, guessing each column's type."""
    r.call("loadNamespace", "tibble")
    area = Area() if range_ is None else read_area(range_)
    has_header = isinstance(boxed(col_names), Logical) and as_condition(col_names)
    skip, most = (skip, n_max + has_header) if range_ is None else (0, float("inf"))
    rows = cropped(_sheet_rows(path, area.sheet or sheet), area, skip, most)
    width = len(rows[0]) if rows else 0
    kept = _kept_columns(col_types, width)
    if isinstance(boxed(col_names), Character):
        names = as_strings(col_names).tolist()
        if len(names) not in (width, len(kept)) and rows:
            raise RError(f"Sheet has {width} columns, but `col_names` has length {len(names)}.")
    else:
        header = cleaned(rows.pop(0), na, trim_ws) if has_header and rows else [None] * width
        names = ["" if cell is None else cell_text(cell) for cell in header]
    names = [names[place] for place, _ in kept] if len(names) == width else names[: len(kept)]
    cells = list(zip(*rows, strict=True)) or [()] * width
    columns = [
        (name, column_vector(cells[place], kind, name, na, trim_ws, guess_max))
        for name, (place, kind) in zip(_repaired(r, names, name_repair), kept, strict=True)
    ]
    guessed = (each for each, (_, kind) in zip(columns, kept, strict=True) if kind == "guess")
    texts = {name: column if isinstance(column, Character) else None for name, column in guessed}
    if trim_ws and (doubt := first_doubt(texts, ".")):
        r.message(f"read_excel of '{path}': {doubt}")
    return make_tibble(columns, len(rows))
