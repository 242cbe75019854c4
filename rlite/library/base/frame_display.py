"""Data frames as text."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.library.api import Count, Dots, Evaluator, Value, method, option
from rlite.library.base.frame_building import as_is
from rlite.library.base.frame_indexing import column_names
from rlite.library.base.frame_matrices import (
    bound_columns,
    flat_columns,
    shown_name,
)
from rlite.printing.cells import cells, default_style
from rlite.printing.text import counted, pad_all
from rlite.runtime import frames
from rlite.runtime.attributes import is_object, label_strings
from rlite.runtime.build import Labels, boxed, shape_of, string_array, strings
from rlite.runtime.coerce import as_strings
from rlite.runtime.factors import is_factor
from rlite.runtime.frames import is_frame, row_count, take_rows
from rlite.runtime.values import (
    Atomic,
    Character,
    RList,
)


@method("format.data.frame(x, ...)")
def format_frame(r: Evaluator, x: RList, dots: Dots) -> RList:
    """A data frame with every column as text."""
    settings = (
        dots
        if "justify" in dots
        else Dots([*dots, "none"], (*(n for n, _ in dots.items()), "justify"))
    )
    columns = [r.call("format", column, settings) for column in x.data]
    columns = [column if is_frame(column) else as_is(column) for column in columns]
    return RList(
        columns,
        {
            "names": strings(map(shown_name, column_names(x), map(boxed, x.data))),
            "row.names": frames.with_fixed_rows(x).attr("row.names"),
            "class": strings(["data.frame"]),
        },
    )


def _printed_column(r: Evaluator, item: Value, digits: int | None) -> Any:
    column = boxed(item)
    if is_frame(column):
        return RList([_printed_column(r, part, digits) for part in column.data], column.attrs)
    if is_factor(column) or (isinstance(column, Character) and not is_object(column)):
        return Character(label_strings(column), shape_of(column))
    if isinstance(column, Atomic) and column.classes in ((), ("ts",)):
        texts = cells(column, default_style(digits=digits, quote=False))
        is_padded = not isinstance(column, Character)
        return Character(string_array(pad_all(texts) if is_padded else texts), shape_of(column))
    return boxed(r.call("format", column, digits=digits, na_encode=False, justify="none"))


@method(
    "print.data.frame(x, ..., digits = NULL, quote = FALSE, right = TRUE, row.names = TRUE,"
    " max = NULL)",
    visible=False,
)
def print_frame(
    r: Evaluator,
    x: RList,
    dots: Dots,
    digits: Count | None,
    quote: bool,
    right: bool,
    row_names: Value,
    max: Count | None,
) -> RList:
    """Show a data frame as a table."""
    count = row_count(x)
    if not len(x):
        r.out.line(f"data frame with 0 columns and {counted(count, 'row')}")
        return x
    if not count:
        r.out.show(x.attr("names"), quote=False)
        r.out.line("<0 rows> (or 0-length row.names)")
        return x
    limit = int(option("max.print", 99999)) if max is None else max
    shown = min(count, limit // len(x))
    part = x if shown == count else take_rows(x, np.arange(shown))
    pairs = list(flat_columns(_printed_column(r, part, digits), is_shown=True))
    rows: Labels = frames.row_names(part)
    if row_names is not True:
        rows = [""] * shown if row_names is False else as_strings(row_names)[:shown]
    grid = bound_columns([texts for _, texts in pairs], shown, rows, [name for name, _ in pairs])
    r.out.show(grid, dots, quote=quote, right=right, max=len(grid) + 1)
    if shown < count:
        r.out.line(f" [ reached 'max' / getOption(\"max.print\") -- omitted {count - shown} rows ]")
    return x
