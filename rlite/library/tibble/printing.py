"""Printing tibbles: the first rows, and as many columns as fit."""

from __future__ import annotations

import math
import textwrap
from typing import Any, NamedTuple

import numpy as np

from rlite.formula.matrices import axis_names
from rlite.interpreter.parameters import to_strings
from rlite.library.api import Dots, Evaluator, Value, builtin, method, option
from rlite.printing.text import display_width, pad, plural
from rlite.runtime.attributes import class_of, dim_of
from rlite.runtime.build import boxed, numbered
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import row_count, take_column_rows
from rlite.runtime.number_text import non_finite_text
from rlite.runtime.values import Character, Double, Integer, RList, length
from rlite.syntax.literals import quote_name, quote_string

_KINDS = {
    "numeric": "dbl", "integer": "int", "logical": "lgl", "character": "chr", "complex": "cpl",
    "factor": "fct", "ordered": "ord", "Date": "date", "POSIXct": "dttm", "difftime": "drtn",
    "function": "fn", "tbl_df": "tibble", "data.frame": "df", "vctrs_unspecified": "???",
}  # fmt: skip
_WIDEST_DECIMAL, _SHORTEST_TITLE, _MOST_ROWS, _FEWER_ROWS = 13, 20, 20, 10


class _Column(NamedTuple):
    title: str
    kind: str
    cells: list[str]
    side: str
    can_shrink: bool

    def width(self, least: bool) -> int:
        title, cells = display_width(self.title), max(map(display_width, self.cells), default=0)
        if least:
            title, cells = min(title, _SHORTEST_TITLE), 0 if self.can_shrink else cells
        return max(title, cells, len(self.kind))

    def lines(self, width: int) -> list[str]:
        texts = (self.title, self.kind, *self.cells)
        return [pad(_cut(text, width), width, self.side) for text in texts]


def _cut(text: str, width: int) -> str:
    if display_width(text) <= width:
        return text
    text = text[: width - 1]
    while display_width(text) >= width:
        text = text[:-1]
    return text + "…"


def _kind(x: Value) -> str:
    name = class_of(x)[0]
    return _KINDS.get(name, name)


def _power(number: float) -> int:
    return int(f"{number:.14e}".partition("e")[2]) if math.isfinite(number) else 0


def _decimal_parts(number: float, digits: int) -> tuple[str, str]:
    """The whole part, and the point with the decimals that show so many significant digits."""
    if not math.isfinite(number):
        return non_finite_text(number), ""
    decimals = min(max(digits - 1 - _power(number), 0), 300)
    while decimals and math.isclose(round(number, decimals - 1), number, rel_tol=4e-16):
        decimals -= 1
    rounded = round(number * 10.0**decimals) / 10.0**decimals
    whole, _, fraction = f"{rounded:.{decimals}f}".partition(".")
    return whole, "." + fraction if number % 1 else ""


def _aligned(parts: list[tuple[str, str]]) -> list[str]:
    left, right = (max(map(len, side), default=0) for side in zip(*parts, ("", ""), strict=True))
    return [whole.rjust(left) + rest.ljust(right) for whole, rest in parts]


def _number_cells(numbers: list[float]) -> list[str]:
    digits = int(option("pillar.sigfig", 3))
    cells = _aligned([_decimal_parts(number, digits) for number in numbers])
    if not cells or len(cells[0]) <= _WIDEST_DECIMAL:
        return cells
    powers = [*map(_power, numbers)]
    pairs = list(zip(numbers, powers, strict=True))
    scaled = [float(f"{n:.14e}".partition("e")[0]) if math.isfinite(n) else n for n in numbers]
    mantissas = _aligned([_decimal_parts(number, digits) for number in scaled])
    size = max(len(str(abs(power))) for power in powers)
    signs = ("+", "-") if min(powers) < 0 else ("", "")
    suffixes = [
        f"e{signs[power < 0]}{abs(power):>{size}}" if n and math.isfinite(n) else ""
        for n, power in pairs
    ]
    return _aligned(list(zip(mantissas, suffixes, strict=True)))


def _text_cells(texts: list[str | None]) -> list[str]:
    present = [text for text in texts if text is not None]
    needs_quotes = any(
        not text or text != text.strip() or quote_string(text)[1:-1] != text for text in present
    )
    shown = [quote_string(text) if needs_quotes else text for text in present]
    gap = " <NA>" if needs_quotes and max(map(len, shown)) > 4 else "<NA>"
    cells = iter(shown)
    return [gap if text is None else next(cells) for text in texts]


def _summary(item: Value) -> str:
    if item is None:
        return "<NULL>"
    shape = (row_count(item), length(item)) if _kind(item) in ("tibble", "df") else dim_of(item)
    return f"<{_kind(item)} [{' × '.join(f'{n:,}' for n in shape or (length(item),))}]>"


def _columns(r: Evaluator, name: str, values: Any) -> list[_Column]:
    """A matrix is shown column by column."""
    title, dim = quote_name(name), dim_of(values) or ()
    if len(dim) == 1 and not values.classes:
        column = _column(r, title, values.replace_attrs(None))
        return [column._replace(kind=column.kind.replace(">", "[1d]>"))]
    if len(dim) != 2 or isinstance(values, RList):
        return [_column(r, title, values)]
    names = axis_names(values, 1)
    heads = numbered(dim[1]) if names is None else map(quote_string, names)
    return [
        _column(r, f"{'' if place else title}[,{head}]", values.like(values.shaped()[:, place]))
        for place, head in enumerate(heads)
    ]


def _column(r: Evaluator, title: str, values: Any) -> _Column:
    kind = f"<{_kind(values)}>"
    if isinstance(values, (Double, Integer)) and not values.classes and not values.dim:
        return _Column(title, kind, _number_cells(as_doubles(values).tolist()), "right", False)
    if kind == "<???>":
        return _Column(title, kind, ["."] * length(values), "right", False)
    if isinstance(values, Character) or kind in ("<fct>", "<ord>"):
        return _Column(title, kind, _text_cells(to_strings(values).tolist()), "left", True)
    if isinstance(values, RList) and not values.classes:
        return _Column(title, kind, [*map(_summary, values.data)], "left", False)
    if values.dim or isinstance(values, RList):
        rows = r.call("apply", r.call("format", values), 1, r.find_function("toString"))
        return _Column(title, kind, as_strings(rows).tolist(), "left", True)
    layout = {"format": "%Y-%m-%d %H:%M:%S"} if kind == "<dttm>" else {}
    texts = as_strings(r.call("format", values, **layout))
    return _Column(title, kind, [(text or "NA").strip() for text in texts], "left", False)


def _widths(columns: list[_Column], room: float) -> list[int]:
    """As many columns as fit when narrow; the earlier ones then take what room is left."""
    widths: list[int] = []
    for column in columns:
        if widths and column.width(least=True) + 1 > room:
            break
        widths.append(column.width(least=True))
        room -= widths[-1] + 1
    for place, column in enumerate(columns[: len(widths)]):
        extra = int(max(min(column.width(least=False) - widths[place], room), 0))
        widths[place] += extra
        room -= extra
    return widths


def _footer(more_rows: int, hidden: list[_Column], width: float, is_empty: bool) -> list[str]:
    lines = [f"# ℹ {more_rows:,} more {plural('row', more_rows)}"] if more_rows else []
    if hidden:
        names = ", ".join(f"{c.title} {c.kind}".replace(" ", "\0") for c in hidden)
        noun = plural("variable" if is_empty else "more variable", len(hidden))
        text = f"{len(hidden):,} {noun}: {names}"
        wrapped = textwrap.wrap(
            text, int(min(width, 10**4)) - 1, initial_indent="# ℹ ", subsequent_indent="#   ",
            break_long_words=False, break_on_hyphens=False, max_lines=7, placeholder=" …",
        )  # fmt: skip
        lines += [line.replace("\0", " ") for line in wrapped]
    return lines


@method("print.tbl_df(x, width = NULL, ..., n = NULL)", visible=False)
def print_tibble(r: Evaluator, x: RList, width: float | None, dots: Dots, n: float | None) -> RList:
    """Print the first `n` rows of a tibble, and the columns that fit in `width`."""
    count = row_count(x)
    if n is None or not n >= 0:
        n = count if count <= _MOST_ROWS else _FEWER_ROWS
    shown, width = int(min(n, count)), width or option("width", 80)
    first = np.arange(shown)
    columns = [
        each
        for name, c in x.items()
        for each in _columns(r, name, boxed(take_column_rows(c, first)))
    ]
    margin = len(str(shown))
    widths = _widths(columns, width - margin) if shown else []
    r.out.line(f"# A tibble: {count:,} × {len(x):,}")
    if widths:
        numbers = [text.rjust(margin) for text in ("", "", *numbered(shown))]
        blocks = (column.lines(size) for column, size in zip(columns, widths, strict=False))
        r.out.lines(map(" ".join, zip(numbers, *blocks, strict=True)))
    r.out.lines(_footer(count - shown, columns[len(widths) :], width, not widths))
    return x


@builtin("glimpse(x, width = NULL, ...)", visible=False)
def glimpse(r: Evaluator, x: RList, width: int | None) -> RList:
    """Print each column of a data frame on a line: its name, its type and its first values."""
    width = width or int(option("width", 80))
    r.out.lines([f"Rows: {row_count(x):,}", f"Columns: {len(x):,}"])
    first = np.arange(min(row_count(x), width // 3 + 1))
    titles = [quote_name(name) for name, _ in x.items()]
    for title, column in zip(titles, x.data, strict=True):
        values = take_column_rows(column, first)
        if isinstance(values, Character):
            texts = ["NA" if text is None else quote_string(text) for text in values.data]
        else:
            texts = [(text or "NA").strip() for text in as_strings(r.call("format", values))]
        label = pad(title, max(map(display_width, titles)), "left")
        line = f"$ {label} <{_kind(column)}> {', '.join(texts).replace('<NA>', 'NA')}"
        r.out.line(_cut(line, width - 1))
    return x
