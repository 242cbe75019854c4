"""`write.table` and `write.csv`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from rlite.files.connection import write_text
from rlite.files.rows import RowFormat, row_blocks
from rlite.interpreter.parameters import to_strings
from rlite.library.api import Choice, Evaluator, Promise, RError, Subscripts, Value, builtin, warn
from rlite.library.base.text_values import changed, character_of, map_texts, texts_or_na
from rlite.runtime.attributes import dim_of, is_object
from rlite.runtime.build import boxed, filled, strings
from rlite.runtime.code import Symbol
from rlite.runtime.coerce import as_integers, as_strings, as_vector
from rlite.runtime.deferred import RowNumbers
from rlite.runtime.evaluator import current
from rlite.runtime.factors import is_factor, levels_of
from rlite.runtime.frames import is_frame, row_count
from rlite.runtime.letters import NUL, JoinedText
from rlite.runtime.subset import take
from rlite.runtime.values import (
    NA,
    Atomic,
    Character,
    Complex,
    Double,
    Integer,
    Logical,
    RList,
    Vector,
)


def _is_plain(column: Vector) -> bool:
    return column.classes in ((), ("AsIs",), ("ts",))


def _quoted(inner_quote: str, text: str) -> str:
    return '"' + text.replace('"', inner_quote) + '"'


def _all_quoted(x: Character, inner_quote: str) -> Character:
    def rewrite(text: JoinedText) -> str:
        return text.text.replace('"', inner_quote).replace(NUL, f'"{NUL}"')[1:-1]

    return character_of(changed(x, partial(_quoted, inner_quote), rewrite))


def _written(column: Vector, inner_quote: str | None, form: RowFormat) -> Atomic:
    """Plain numbers as they are, and any other column as text; in quotes, given an inner one."""
    if isinstance(column, (Integer, Double)) and _is_plain(column):
        return column
    if isinstance(column, Integer) and is_factor(column):  # each level is quoted just once
        levels = _written(
            Character(np.append(np.array([None]), levels_of(column))), inner_quote, form
        )
        return take(levels, np.maximum(column.data, 0))
    if isinstance(column, RList) and _is_plain(column):
        raise RError("unimplemented type 'list' in 'EncodeElement'")
    if isinstance(column, Logical) and _is_plain(column):
        return take(strings(["FALSE", "TRUE", None]), np.minimum(column.data.view(np.uint8), 2))
    texts = character_of(current().call("as.character", column) if is_object(column) else column)
    if isinstance(column, Complex):
        texts = Character(map_texts(lambda text: text.replace(".", form.dec), texts))
    is_bare = _is_plain(column) and not isinstance(column, Character)
    return texts if inner_quote is None or is_bare else _all_quoted(texts, inner_quote)


def _columns(x: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The named columns of a matrix or data frame; one that is a table itself is spread out."""
    if is_frame(x):
        for name, column in x.items():
            if is_frame(column) or len(dim_of(column) or ()) == 2:
                inner = list(_columns(column, f"{name}."))
                yield from inner if len(inner) != 1 else [(prefix + name, inner[0][1])]
            else:
                yield prefix + name, boxed(column)
        return
    rows, count = x.dim or (0, 0)
    names = (x.dimnames or [None, None])[1]
    for place in range(count):
        name = f"{'' if prefix else 'V'}{place + 1}" if names is None else names[place]
        yield f"{prefix}{name}", x.like(x.data[place * rows : (place + 1) * rows])


def _labels(choice: Value, own: Any, count: int, what: str) -> Atomic | None:
    """The names that `row.names` or `col.names` asks for."""
    if isinstance(boxed(choice), Logical):
        return own if as_vector(choice).data[0] else None
    if len(labels := to_strings(choice)) != count:
        raise RError(f"invalid '{what}' specification")
    return Character(labels)


def _own_row_names(x: Vector) -> Value:
    if is_frame(x):
        return boxed(x.attr("row.names"))
    names = (x.dimnames or [None])[0]
    return RowNumbers(row_count(x)) if names is None else Character(names)


def _has_marks(column: Vector, marks: tuple[str, ...]) -> bool:
    return any(mark in text for text in texts_or_na(column.data) for mark in marks)


def _quoted_places(quote: Value, columns: list[Vector]) -> set[int] | None:
    """The zero-based places of the columns to quote; None if not even the names are."""
    if isinstance(boxed(quote), Logical):
        places = {i for i, c in enumerate(columns) if isinstance(c, Character) or is_factor(c)}
        return places if as_vector(quote).data[0] else None
    places = set((as_integers(quote) - 1).tolist())
    if not places <= set(range(-1, len(columns))):
        raise RError("invalid numbers in 'quote'")
    return places or None


@builtin(
    r'write.table(x, file = "", append = FALSE, quote = TRUE, sep = " ", eol = "\n", na = "NA",'
    ' dec = ".", row.names = TRUE, col.names = TRUE, qmethod = c("escape", "double"),'
    ' fileEncoding = "")',
    visible=False,
)
def write_table(
    r: Evaluator,
    x: Value,
    file: Value,
    append: bool,
    quote: Value,
    sep: str,
    eol: str,
    na: str,
    dec: str,
    row_names: Value,
    col_names: Value,
    qmethod: Choice,
    fileencoding: str,
) -> None:
    """Write a data frame or matrix as delimited text. A write that fails changes no file."""
    table: Any = x if is_frame(x) or len(dim_of(x) or ()) == 2 else _as_frame(r, x)
    is_list_matrix = isinstance(table, RList) and not is_frame(table)
    if is_list_matrix:
        table = Character(as_strings(table), table.attrs)
    named = list(_columns(table))
    names, columns = strings([name for name, _ in named]), [column for _, column in named]
    inner_quote = '\\"' if qmethod == "escape" else '""'

    places = _quoted_places(quote, columns)
    if is_list_matrix and places:  # R quotes none of it, and so breaks a row at a separator
        places = {at for at in places if _has_marks(columns[at], (sep, '"', "\n"))}
    label: Callable[[str], str] = str if places is None else partial(_quoted, inner_quote)
    rows = _labels(row_names, _own_row_names(table), row_count(table), "row.names")
    heads = _labels(col_names, names, len(columns), "col.names")
    header = ""
    if heads is not None:
        has_corner = isinstance(boxed(col_names), Logical) and boxed(col_names).has_na()
        if has_corner and rows is None:
            raise RError("'col.names = NA' makes no sense when 'row.names = FALSE'")
        if append:
            warn("appending column names to file")
        titles = [""] * (has_corner or not columns) + texts_or_na(heads.data)
        header = sep.join(map(label, titles)) + eol
    form = RowFormat(sep, eol, na, dec, isinstance(rows, Integer) and places is not None)
    cells = [
        _written(c, inner_quote if i in (places or ()) else None, form)
        for i, c in enumerate(columns)
    ]
    cells = cells or [filled(Character, row_count(table), "")]
    if isinstance(rows, Character):
        rows = Character(map_texts(label, rows.data, label("NA")))
    if rows is not None:
        cells.insert(0, rows.like(rows.data))
    write_text(r, file, chain([header], row_blocks(cells, form)), append, fileencoding)


def _as_frame(r: Evaluator, x: Value) -> Value:
    return r.apply(r.find_function("data.frame"), [Promise.of(x, Symbol("x"))])


def _declare_csv_writer(name: str, sep: str, dec: str, summary: str) -> None:
    def write(r: Evaluator, dots: Subscripts) -> None:
        fixed = [key for key in ("append", "col.names", "sep", "dec", "qmethod") if key in dots]
        for key in fixed:
            warn(f"attempt to set '{key}' ignored")
        rows = next((v for key, v in dots.items() if key and "row.names".startswith(key)), True)
        has_rows = not isinstance(boxed(rows), Logical) or as_vector(rows).data[0]
        header = NA if has_rows else True
        arguments = dots.without(*fixed)
        r.call("write.table", arguments, col_names=header, sep=sep, dec=dec, qmethod="double")

    write.__doc__ = f"Write a data frame or matrix {summary}. The arguments are `write.table`'s."
    builtin(f"{name}(...)", visible=False)(write)


_declare_csv_writer("write.csv", ",", ".", "as comma-separated text")
_declare_csv_writer("write.csv2", ";", ",", "with semicolons between fields and decimal commas")
