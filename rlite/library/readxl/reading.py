"""`read_excel`: a sheet of a workbook as a tibble."""

from __future__ import annotations

import datetime
import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from rlite.files.streams import local_path
from rlite.library.api import Evaluator, RError, Strings, Value, builtin, warn
from rlite.library.tibble.tibbles import make_tibble, unique_names
from rlite.runtime.attributes import inherits
from rlite.runtime.build import boxed, class_attr, doubles, logicals, named_list, strings
from rlite.runtime.coerce import TRUTH, as_condition, as_doubles, as_strings
from rlite.runtime.number_text import parse_number
from rlite.runtime.values import NA, NA_LOGICAL, NA_REAL, Attrs, Character, Function, Logical, RList

_TYPES = ("skip", "guess", "logical", "date", "numeric", "text", "list")  # from narrow to wide
_EXCEL_EPOCH = datetime.datetime(1899, 12, 30)
_DAYS_TO_1970, _DAY = 25569, 86400
_RANGE = re.compile(r"(?:'?(.+?)'?!)?\$?([A-Z]+)\$?(\d+)(?::\$?([A-Z]+)\$?(\d+))?", re.IGNORECASE)


class _Area(NamedTuple):
    """Limits on rows and columns, counted from one; None leaves a side to the data."""

    top: int | None = None
    left: int | None = None
    bottom: int | None = None
    right: int | None = None
    sheet: str | None = None


def _column_number(letters: str) -> int:
    return sum((ord(c) - 64) * 26**power for power, c in enumerate(reversed(letters.upper())))


def _area(limits: Any) -> _Area:
    if inherits(limits, "cell_limits"):
        corners = [*as_doubles(limits["ul"]).tolist(), *as_doubles(limits["lr"]).tolist()]
        top, left, bottom, right = (int(number) if number == number else None for number in corners)
        return _Area(top, left, bottom, right, as_strings(limits["sheet"])[0])
    text = as_strings(limits)[0] or ""
    if (match := _RANGE.fullmatch(text)) is None:
        raise RError(f"Can't guess format of this cell reference: {text}")
    sheet, first, start, last, end = match.groups()
    rows = sorted((int(start), int(end or start)))
    columns = sorted((_column_number(first), _column_number(last or first)))
    if rows[0] < 1 or rows[1] > 2**20 or columns[1] > 2**14:
        raise RError(f"'{text}' is outside any sheet")
    return _Area(rows[0], columns[0], rows[1], columns[1], sheet)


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


def _cropped(rows: list[list[Any]], area: _Area, skip: int, most: float) -> list[list[Any]]:
    """The cells of the area; where it is open, up to the last that holds something."""
    rows = rows[(area.top or skip + 1) - 1 : area.bottom]
    if area.left or area.right:
        rows = [row[(area.left or 1) - 1 : area.right] for row in rows]
    filled = [number for number, row in enumerate(rows) if any(row) or row.count("") < len(row)]
    if not filled:
        return []
    start = 0 if area.top else filled[0]
    rows = rows[start : int(min(filled[-1] + 1, start + most))]
    places = range(len(rows[0]) if rows else 0)
    used = [place for place in places if any(row[place] != "" for row in rows)] or [0]
    left = 0 if area.left else used[0]
    width = area.right - (area.left or 1) + 1 - left if area.right else used[-1] + 1 - left
    rows += [[]] * (area.bottom - (area.top or 1) + 1 - start - len(rows) if area.bottom else 0)
    return [
        row if not left and len(row) == width else (row[left:] + [""] * width)[:width]
        for row in rows
    ]


def _serial(cell: Any) -> float:
    """The number that Excel keeps for a cell: for a moment, the days since the end of 1899."""
    if isinstance(cell, datetime.time):
        cell = datetime.datetime.combine(_EXCEL_EPOCH, cell)
    elif type(cell) is datetime.date:
        cell = datetime.datetime.combine(cell, datetime.time())
    if isinstance(cell, datetime.datetime):
        cell -= _EXCEL_EPOCH
    return cell.total_seconds() / _DAY if isinstance(cell, datetime.timedelta) else float(cell)


def _text(cell: Any) -> str:
    if isinstance(cell, (str, bool)):
        return cell if isinstance(cell, str) else str(cell).upper()
    return repr(_serial(cell)).removesuffix(".0")


def _cell_type(cell: Any) -> str:
    return {bool: "logical", int: "numeric", float: "numeric", str: "text"}.get(type(cell), "date")


def _seconds(cell: Any) -> float:
    days = _serial(cell)
    # Excel counts a 29 February 1900, so its earliest days are one off.
    return round((days + (days < 1) - _DAYS_TO_1970) * _DAY, 3)


def _vector(cells: Sequence[Any], kind: str, name: str) -> Any:
    """A column of cells, with None for the missing ones, as a vector of one type."""
    if kind == "text":
        return strings(
            [cell if cell is None or type(cell) is str else _text(cell) for cell in cells]
        )
    if kind == "list":
        return RList([NA if c is None else _vector([c], _cell_type(c), name) for c in cells])

    def converted(cell: Any) -> Any:
        if kind == "logical":
            return (
                TRUTH.get(cell)
                if type(cell) is str
                else None
                if _cell_type(cell) == "date"
                else bool(cell)
            )
        if type(cell) is str:
            return parse_number(cell) if kind == "numeric" else None
        return (
            _serial(cell) if kind == "numeric" else None if type(cell) is bool else _seconds(cell)
        )

    is_direct = kind == "numeric" and set(map(type, cells)) <= {float, int, type(None)}
    values = cells if is_direct else [None if cell is None else converted(cell) for cell in cells]
    for row, (cell, value) in enumerate(zip(cells, values, strict=True), start=1):
        if value is None and cell is not None:
            warn(f"Expecting {kind} in row {row} of column '{name}': got '{_text(cell)}'")
    if kind == "logical":
        return logicals([NA_LOGICAL if value is None else value for value in values])
    numbers = doubles([NA_REAL if value is None else value for value in values])
    moment: Attrs = {"class": class_attr(("POSIXct", "POSIXt")), "tzone": "UTC"}
    return numbers.with_attrs(moment) if kind == "date" else numbers


def _cleaned(cells: Sequence[Any], na: Any, trim: bool) -> list[Any]:
    gaps = {
        "",
        *na,
        *(number for text in na if text and (number := parse_number(text)) is not None),
    }
    cells = [cell.strip(" \t") if type(cell) is str else cell for cell in cells] if trim else cells
    return [None if cell in gaps and type(cell) is not bool else cell for cell in cells]


def _column(cells: list[Any], kind: str, name: str, na: Any, trim: bool, guessed: float) -> Any:
    """The type of a column that is to be guessed comes from its first cells."""
    is_plain = kind in ("guess", "numeric") and guessed >= 1 and not any(na)
    if is_plain and cells and set(map(type, cells)) <= {float, int}:
        return doubles(cells)
    cells = _cleaned(cells, na, trim)
    if kind == "guess":
        sample = cells[: int(min(guessed, len(cells)))]
        seen = {_cell_type(cell) for cell in sample if cell is not None}
        kind = max(seen, key=_TYPES.index, default="logical")
    return _vector(cells, kind, name)


def _repaired(r: Evaluator, names: list[str], repair: Value) -> list[str]:
    if isinstance(repair, Function):
        return as_strings(r.call(repair, strings(names))).tolist()
    how = as_strings(repair)[0]
    if how == "check_unique" and unique_names(r, names, quiet=True) != names:
        raise RError("Column names must be unique and not empty.")
    if how.startswith("universal"):
        names = [re.sub(r"^(?=\d)", "..", re.sub(r"[^\w.]", ".", name)) for name in names]
    return names if how == "minimal" else unique_names(r, names, quiet=how.endswith("_quiet"))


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
    area = _Area() if range_ is None else _area(range_)
    has_header = isinstance(boxed(col_names), Logical) and as_condition(col_names)
    most = n_max + has_header if range_ is None else float("inf")
    rows = _cropped(_sheet_rows(path, area.sheet or sheet), area, skip * (range_ is None), most)
    width = len(rows[0]) if rows else 0
    types = ["guess"] if col_types is None else col_types.tolist()
    if unknown := set(types) - set(_TYPES):
        raise RError(f"Illegal column type: '{unknown.pop()}'")
    if len(types) not in (1, width) and rows:
        raise RError(f"Sheet has {width} columns, but `col_types` has length {len(types)}.")
    kept = [(p, types[p % len(types)]) for p in range(width) if types[p % len(types)] != "skip"]
    if isinstance(boxed(col_names), Character):
        names = as_strings(col_names).tolist()
        if len(names) not in (width, len(kept)) and rows:
            raise RError(f"Sheet has {width} columns, but `col_names` has length {len(names)}.")
    else:
        header = _cleaned(rows.pop(0), na, trim_ws) if has_header and rows else [None] * width
        names = ["" if cell is None else _text(cell) for cell in header]
    names = [names[place] for place, _ in kept] if len(names) == width else names[: len(kept)]
    columns = []
    for name, (place, kind) in zip(_repaired(r, names, name_repair), kept, strict=True):
        columns.append(
            (name, _column([row[place] for row in rows], kind, name, na, trim_ws, guess_max))
        )
    return make_tibble(columns, len(rows))
