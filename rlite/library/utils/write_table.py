"""`write.table` and `write.csv`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from rlite.files.connection import write_text
from rlite.interpreter.parameters import to_strings
from rlite.library.api import Choice, Dots, Evaluator, Promise, RError, Value, builtin, warn
from rlite.runtime.attributes import dim_of, is_object
from rlite.runtime.build import boxed
from rlite.runtime.coerce import as_integers, as_strings, as_vector
from rlite.runtime.evaluator import option
from rlite.runtime.factors import factor_codes, is_factor, levels_of
from rlite.runtime.frames import is_frame, row_count, row_names
from rlite.runtime.number_text import number_text
from rlite.runtime.values import (
    NA,
    Array,
    Character,
    Complex,
    Double,
    Logical,
    RList,
    Symbol,
    Vector,
)


def _double_texts(data: Array) -> list[Any]:
    """Each number to 15 digits. Python's own layout serves wherever R's would be fixed too."""
    texts = (("%.15g\n" * len(data)) % tuple(data.tolist())).split("\n")[:-1]
    size = np.abs(data)
    is_plain = (size >= 1e-3) & (size < 1e15) & ((size < 99999) | (np.round(size) % 1e4 != 0))
    odd = np.flatnonzero(~is_plain | (option("scipen", 0) < 0))
    distinct, places = np.unique(data[odd], return_inverse=True)
    exact = [number_text(number) if number == number else None for number in distinct.tolist()]
    for position, place in zip(odd.tolist(), places.tolist(), strict=True):
        texts[position] = exact[place]  # type: ignore[call-overload]
    return texts


def _cells(column: Vector, quoted: Callable[[str], str] | None, na: str, dec: str) -> list[str]:
    if is_factor(column):
        levels = _cells(Character(levels_of(column)), quoted, na, dec)
        return np.array([*levels, na], dtype=object)[factor_codes(column)].tolist()  # type: ignore[no-any-return, arg-type]
    if is_object(column) and column.classes != ("AsIs",) and not column.attr("tsp"):
        texts = to_strings(column).tolist()
    elif isinstance(column, RList):
        raise RError("unimplemented type 'list' in 'EncodeElement'")
    else:
        is_double = isinstance(column, Double)
        quoted = quoted if isinstance(column, Character) else None
        texts = _double_texts(column.data) if is_double else as_strings(column).tolist()
        if dec != "." and isinstance(column, (Double, Complex)):
            texts = [text and text.replace(".", dec) for text in texts]
    if quoted is not None:
        return [na if text is None else quoted(text) for text in texts]
    return [na if text is None else text for text in texts] if None in texts else texts


def _columns(x: Vector, prefix: str = "") -> Iterator[tuple[str, Vector]]:
    """The named columns of a matrix or data frame; one that is a table itself is spread out."""
    if is_frame(x):
        for name, column in x.items():  # type: ignore[attr-defined]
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
        return list(own()) if as_vector(choice).data[0] else None
    if len(labels := to_strings(choice)) != count:
        raise RError(f"invalid '{what}' specification")
    return labels.tolist()  # type: ignore[no-any-return]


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
    cells = [
        _cells(c, quoted if i in places else None, na, dec) for i, (_, c) in enumerate(columns)
    ]
    if rows is not None:
        cells.insert(0, [label(name or "NA" * (name is None)) for name in rows])
    lines = (
        []
        if header is None
        else [sep.join(label(name or "NA" * (name is None)) for name in header)]
    )
    lines += map(sep.join, zip(*cells, strict=True))
    write_text(r, file, eol.join([*lines, ""]), append, fileencoding)


def _as_frame(r: Evaluator, x: Value) -> Value:
    return r.apply(r.find_function("data.frame"), [Promise.of(x, Symbol("x"))])  # type: ignore[no-any-return]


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
