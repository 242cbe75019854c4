"""`write.table` and `write.csv`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

from rlite.files.connection import write_text
from rlite.files.digits import number_rows
from rlite.interpreter.parameters import to_strings
from rlite.library.api import Choice, Dots, Evaluator, Promise, RError, Value, builtin, warn
from rlite.runtime.attributes import dim_of
from rlite.runtime.build import boxed, string_array
from rlite.runtime.coerce import as_integers, as_strings, as_vector
from rlite.runtime.factors import factor_codes, is_factor, levels_of
from rlite.runtime.frames import is_frame, row_count, row_names
from rlite.runtime.values import (
    NA,
    Character,
    Complex,
    Double,
    Integer,
    Logical,
    RList,
    Symbol,
    Vector,
)


def _is_plain(column: Vector) -> bool:
    return column.classes in ((), ("AsIs",), ("ts",))


def _cells(column: Vector, quoted: Callable[[str], str] | None, na: str, dec: str) -> list[str]:
    if isinstance(column, Integer) and is_factor(column):
        levels = _cells(Character(levels_of(column)), quoted, na, dec)
        return list(string_array([*levels, na])[factor_codes(column)])
    if isinstance(column, RList) and _is_plain(column):
        raise RError("unimplemented type 'list' in 'EncodeElement'")
    texts = (as_strings(column) if _is_plain(column) else to_strings(column)).tolist()
    if isinstance(column, Complex):
        texts = [text and text.replace(".", dec) for text in texts]
    if quoted is None or (_is_plain(column) and not isinstance(column, Character)):
        return [na if text is None else text for text in texts]
    written = {text: na if text is None else quoted(text) for text in set(texts)}
    return [written[text] for text in texts]


def _is_numeric(column: Vector) -> bool:
    return isinstance(column, (Integer, Double)) and _is_plain(column)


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


def _labels(choice: Value, own: Callable[[], Any], count: int, what: str) -> list[str] | None:
    if isinstance(boxed(choice), Logical):
        if not as_vector(choice).data[0]:
            return None
        labels = own()
    elif len(labels := to_strings(choice)) != count:
        raise RError(f"invalid '{what}' specification")
    return ["NA" if label is None else label for label in labels]


def _own_row_names(x: Vector) -> Any:
    names = row_names(x).data if is_frame(x) else (x.dimnames or [None])[0]
    return map(str, range(1, row_count(x) + 1)) if names is None else names.tolist()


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
    columns, count = list(_columns(table)), row_count(table)
    inner_quote = '\\"' if qmethod == "escape" else '""'

    def quoted(text: str) -> str:
        return '"' + text.replace('"', inner_quote) + '"'

    if isinstance(boxed(quote), Logical):
        is_quoting = bool(as_vector(quote).data[0])
        is_text = [isinstance(c, Character) or is_factor(c) for _, c in columns]
        places = {place for place, text in enumerate(is_text) if text and is_quoting}
    else:
        places = set((as_integers(quote) - 1).tolist())
        is_quoting = bool(places)
        if not places <= set(range(-1, len(columns))):
            raise RError("invalid numbers in 'quote'")
    label = quoted if is_quoting else str
    rows = _labels(row_names, lambda: _own_row_names(table), count, "row.names")
    header = _labels(col_names, lambda: (name for name, _ in columns), len(columns), "col.names")
    if header is not None and isinstance(boxed(col_names), Logical) and boxed(col_names).has_na():
        if rows is None:
            raise RError("'col.names = NA' makes no sense when 'row.names = FALSE'")
        header.insert(0, "")
    if header is not None and append:
        warn("appending column names to file")
    cells = []
    for are_numbers, run in groupby(
        enumerate(c for _, c in columns), lambda pair: _is_numeric(pair[1])
    ):
        if are_numbers:
            cells.append(number_rows([column for _, column in run], sep, na, dec))
        else:
            cells += [_cells(c, quoted if place in places else None, na, dec) for place, c in run]
    if rows is not None:
        cells.insert(0, [*map(label, rows)])
    lines = [] if header is None else [sep.join(map(label, header))]
    lines += map(sep.join, zip(*cells, strict=True))
    write_text(r, file, eol.join([*lines, ""]), append, fileencoding)


def _as_frame(r: Evaluator, x: Value) -> Value:
    return r.apply(r.find_function("data.frame"), [Promise.of(x, Symbol("x"))])


def _declare_csv_writer(name: str, sep: str, dec: str, summary: str) -> None:
    def write(r: Evaluator, dots: Dots) -> None:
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
