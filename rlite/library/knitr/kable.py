"""`kable`: tables as Markdown, HTML or LaTeX."""

from __future__ import annotations

import html
from collections.abc import Callable
from itertools import cycle
from typing import Any, NamedTuple

from rlite.interpreter.parameters import to_strings
from rlite.library.api import (
    Dots,
    Doubles,
    Evaluator,
    Logicals,
    Promise,
    RError,
    Strings,
    Value,
    builtin,
    method,
    option,
)
from rlite.library.base.frame_matrices import flat_columns
from rlite.library.knitr.latex import escape_latex, latex_table
from rlite.printing.text import display_width, pad
from rlite.runtime.attributes import dim_of, inherits
from rlite.runtime.build import boxed, class_attr, string_array, strings
from rlite.runtime.code import Symbol
from rlite.runtime.coerce import as_integers, as_strings
from rlite.runtime.frames import is_frame, row_count, row_names
from rlite.runtime.values import Character, Logical, RList

_SIDES = {"l": "left", "r": "right", "c": "center"}


class _Table(NamedTuple):
    header: list[str] | None
    columns: list[list[str]]
    sides: list[str]  # l, r or c for each column
    caption: str | None

    @property
    def rows(self) -> list[list[str]]:
        return [list(row) for row in zip(*self.columns, strict=True)]

    def escaped(self, escape: Callable[[str], str]) -> _Table:
        header = self.header and [*map(escape, self.header)]
        return self._replace(header=header, columns=[[*map(escape, c)] for c in self.columns])

    def widths(self, padding: int, least: int = 0) -> list[int]:
        titles = self.header or [""] * len(self.columns)
        return [
            max(max(map(display_width, (title, *cells))) + padding * (1 + (side == "c")), least)
            for title, cells, side in zip(titles, self.columns, self.sides, strict=True)
        ]

    def padded(
        self, cells: list[str], widths: list[int], sides: list[str] | None = None
    ) -> list[str]:
        parts = zip(cells, widths, sides or self.sides, strict=True)
        return [
            pad(cell, width, _SIDES[side].replace("center", "centre"))
            for cell, width, side in parts
        ]


def _captioned(table: _Table, lines: list[str]) -> list[str]:
    return lines if table.caption is None else [f"Table: {table.caption}", "", *lines]


def _padding(dots: Dots) -> int:
    return int(as_integers(dots.get("padding", 1)).max(initial=0))


def _pipe(table: _Table, dots: Dots) -> list[str]:
    table = table.escaped(lambda text: text.replace("|", "&#124;"))
    widths = table.widths(_padding(dots), least=3)
    ends = {"l": ":-", "r": "-:", "c": "::"}
    rule = [
        ends[s][0] + "-" * (w - 2) + ends[s][1] for w, s in zip(widths, table.sides, strict=True)
    ]
    header = table.padded(table.header or [""] * len(widths), widths)
    rows = [header, rule, *(table.padded(row, widths) for row in table.rows)]
    return _captioned(table, [f"|{'|'.join(row)}|" for row in rows])


def _ruled(table: _Table, padding: int, sign: str) -> tuple[list[str], str, list[str]]:
    widths = table.widths(padding, least=3)
    header = [] if table.header is None else ["  ".join(table.padded(table.header, widths))]
    body = ["  ".join(table.padded(row, widths)) for row in table.rows]
    return header, "  ".join(sign * width for width in widths), body


def _simple(table: _Table, dots: Dots) -> list[str]:
    header, rule, body = _ruled(table, _padding(dots), "-")
    return _captioned(table, [*header, rule, *body] if header else [rule, *body, rule])


def _rst(table: _Table, dots: Dots) -> list[str]:
    if table.header and not table.header[0].strip():  # a blank first cell would continue a row
        table = table._replace(header=["\\", *table.header[1:]])
    header, rule, body = _ruled(table, 0, "=")
    return [rule, *header, *[rule] * len(header), *body, rule]


def _html(table: _Table, dots: Dots) -> list[str]:
    def row(cells: list[str], tag: str) -> list[str]:
        parts = zip(cells, table.sides, strict=True)
        inner = (f'   <{tag} style="text-align:{_SIDES[s]};"> {cell} </{tag}>' for cell, s in parts)
        return ["  <tr>", *inner, "  </tr>"]

    lines = [f"<table {dots.get('table.attr', '')}".strip() + ">"]
    lines += [] if table.caption is None else [f"<caption>{table.caption}</caption>"]
    lines += [] if table.header is None else [" <thead>", *row(table.header, "th"), " </thead>"]
    lines += ["<tbody>", *(line for cells in table.rows for line in row(cells, "td"))]
    return ["\n".join([*lines, "</tbody>", "</table>"])]


def _latex(table: _Table, dots: Dots) -> list[str]:
    return [latex_table(table.header, table.rows, table.sides, table.caption, dots)]


def _escape_html(text: str) -> str:
    return html.escape(text, quote=False).replace('"', "&quot;")


_WRITERS = {"pipe": _pipe, "simple": _simple, "rst": _rst, "html": _html, "latex": _latex}
_ESCAPES = {"html": _escape_html, "latex": escape_latex}


def _parts(r: Evaluator, x: Any) -> tuple[Any, Any, list[Any]]:
    """The row names, column names and columns of whatever is to be a table."""
    if not is_frame(x) and len(dim_of(x) or ()) != 2:
        x = r.call("as.data.frame", Promise.of(x, Symbol("x")))
    if is_frame(x):
        pairs = list(flat_columns(x))
        return row_names(x).data, string_array([n for n, _ in pairs]), [c for _, c in pairs]
    rows, count = x.dim
    columns = [x.like(x.data[place * rows : (place + 1) * rows]) for place in range(count)]
    names = x.dimnames or (None, None)
    return names[0], names[1], columns


def _is_number(r: Evaluator, column: Value) -> bool:
    """Dates and durations are not."""
    return r.call("is.numeric", column) is True


def _cells(r: Evaluator, column: Value, digits: float, format_args: RList) -> list[str]:
    if _is_number(r, column):
        options = Dots(format_args.data, tuple(name for name, _ in format_args.items()) or None)
        texts = as_strings(r.call("format", r.call("round", column, digits), options, trim=True))
        texts = string_array([None if text == "NA" else text for text in texts])
    else:
        texts = to_strings(r.call("format", column) if inherits(column, "difftime") else column)
    return [option("knitr.kable.NA", "NA") if text is None else text.strip() for text in texts]


def _style(given: str | None) -> str:
    style = given or option("knitr.table.format", "pipe")
    style = {"markdown": "pipe", "pandoc": "simple"}.get(style, style)
    if style not in _WRITERS:
        raise RError(f"table format '{style}' is not implemented yet!")
    return style


@builtin(
    'kable(x, format, digits = getOption("digits"), row.names = NA, col.names = NA, align,'
    " caption = NULL, label = NULL, format.args = list(), escape = TRUE, ...)",
)
def kable(
    r: Evaluator,
    x: Value,
    format_: str | None,
    digits: Doubles,
    row_names: Logicals,
    col_names: Value,
    align: Strings | None,
    caption: str | None,
    label: Strings | None,
    format_args: RList,
    escape: bool,
    dots: Dots,
) -> Value:
    """A data frame or matrix as a report's table: "pipe", "simple", "rst", "html" or "latex"."""
    style = _style(format_)
    if style == "latex" and caption is not None and label is not None and any(label):
        caption = rf"\label{{tab:{label[0]}}}{caption}"
    lines: list[str] = []
    for item in x.data if isinstance(x, RList) and not x.classes and not x.dim else [x]:
        rows, header, columns = _parts(r, item)
        if not isinstance(boxed(col_names), Logical):
            header = None if col_names is None else to_strings(col_names)
        sides = ["r" if _is_number(r, column) else "l" for column in columns]
        if align is not None:
            sides = [side for side, _ in zip(cycle("".join(align)), columns)]
        cells = [_cells(r, *pair, format_args) for pair in zip(columns, cycle(digits.tolist()))]
        table = _Table(None if header is None else [*map(str, header)], cells, sides, caption)
        table = _with_row_names(table, rows, row_names[0], row_count(columns[0]) if columns else 0)
        if escape and style in _ESCAPES:
            shown_caption = caption and _escape_html(caption) if style == "html" else caption
            table = table.escaped(_ESCAPES[style])._replace(caption=shown_caption)
        lines += [""] * bool(lines) + _WRITERS[style](table, dots)
    return strings(lines).with_attrs({"format": style, "class": class_attr("knitr_kable")})


def _with_row_names(table: _Table, names: Any, wanted: int, count: int) -> _Table:
    numbers = [str(number + 1) for number in range(count)]
    labels = numbers if names is None else [str(name).strip() for name in names]
    if wanted == 1 or (wanted and labels != numbers):
        header = table.header
        header = header if header is None or len(header) > len(table.columns) else [" ", *header]
        table = _Table(header, [labels, *table.columns], ["l", *table.sides], table.caption)
    if table.header is not None and len(table.header) != len(table.columns):
        raise RError("length of 'dimnames' [2] not equal to array extent")
    if not set(table.sides) <= set(_SIDES):
        raise RError("'align' must be a character vector of possible values 'l', 'r', and 'c'")
    return table


@method("print.knitr_kable(x, ...)", visible=False)
def print_kable(r: Evaluator, x: Value) -> Value:
    """Print the lines of a table."""
    is_markup = isinstance(x, Character) and as_strings(x.attr("format"))[0] in _ESCAPES
    r.out.lines([*[""] * (0 if is_markup else 2), *as_strings(x)])
    return x
