"""Tibbles written row by row, and names moved between rows and columns."""

from __future__ import annotations

import numpy as np

from rlite.library.api import (
    DataFrame,
    Dots,
    Evaluator,
    LazyDots,
    RError,
    Subscripts,
    Value,
    builtin,
    method,
)
from rlite.library.tibble.tibbles import make_tibble
from rlite.runtime.attributes import inherits, names_of
from rlite.runtime.build import boxed, class_attr, integers, strings
from rlite.runtime.coerce import as_integers, as_strings
from rlite.runtime.factors import is_factor
from rlite.runtime.frames import row_count, row_names, take_column_rows
from rlite.runtime.values import NA_REAL, Character, RList, Vector, length


@builtin("tribble(...)")
def tribble(r: Evaluator, dots: Dots) -> RList:
    """A tibble from the names of its columns, each as `~name`, and then its cells row by row."""
    names, cells = [], list(dots)
    while cells and inherits(cells[0], "formula"):
        names.append(as_strings(cells.pop(0).args[-1])[0])
    if cells and not names:
        raise RError("Must specify at least one column using the `~name` syntax.")
    if names and len(cells) % len(names):
        raise RError("Data must be rectangular.")
    columns = []
    for place, name in enumerate(names):
        own = cells[place :: len(names)]
        is_flat = all(length(cell) == 1 and not isinstance(cell, RList) for cell in own)
        columns.append((name, r.call("unname", r.call("c", *own)) if is_flat else RList(own)))
    untyped = r.call("logical").with_attrs({"class": class_attr("vctrs_unspecified")})
    return make_tibble(columns if cells else [(name, untyped) for name in names])


@method("print.vctrs_unspecified(x, ...)", visible=False)
def print_unspecified(r: Evaluator, x: Value, dots: Dots) -> Value:
    """Show the length of a column that has no type yet, as in a `tribble` with no rows."""
    r.out.line(f"<unspecified> [{length(x)}]")
    return x


@method("`[.vctrs_unspecified`(x, ...)")
def subset_unspecified(r: Evaluator, x: Vector, dots: Subscripts) -> Value:
    """Elements of a column that has no type yet, which have none either."""
    return boxed(r.call("[", r.call("unclass", x), dots)).with_attrs({"class": x.attr("class")})


def _with_first(table: RList, name: str, column: Value) -> RList:
    if name in table:
        raise RError(f"Column name `{name}` must not be duplicated.")
    wider = make_tibble([(name, column), *table.items()], row_count(table))
    return wider.with_attrs({"class": table.attr("class")})


def _place(count: int, before: Value, after: Value, names: list[str]) -> int:
    """How many rows or columns precede the new ones."""
    if before is not None and after is not None:
        raise RError("Can't specify both `.before` and `.after`.")
    if (given := after if before is None else before) is None:
        return count
    if isinstance(given, str) and given not in names:
        raise RError(f"Can't find column `{given}` in `.data`.")
    number = names.index(given) + 1 if isinstance(given, str) else as_integers(given).item(0)
    return min(max(number - (before is not None), 0), count)


@builtin("add_column(.data, ..., .before = NULL, .after = NULL)")
def add_column(r: Evaluator, data: DataFrame, dots: LazyDots, before: Value, after: Value) -> RList:
    """A data frame with more columns, at its end or beside a given one."""
    old, count = data.items(), row_count(data)
    added = r.call("tibble::tibble", dots)
    if row_count(added) not in (1, count):
        raise RError("New columns must be compatible with `.data`.")
    if repeated := [name for name, _ in added.items() if name in data]:
        raise RError(f"Column name `{repeated[0]}` must not be duplicated.")
    rows = np.arange(count) % max(row_count(added), 1)
    new = [(name, take_column_rows(column, rows)) for name, column in added.items()]
    at = _place(len(old), before, after, [name for name, _ in old])
    wider = make_tibble([*old[:at], *new, *old[at:]], count)
    return wider.with_attrs({"class": data.attr("class")})


@builtin("add_row(.data, ..., .before = NULL, .after = NULL)", aliases=("add_case",))
def add_row(r: Evaluator, data: DataFrame, dots: LazyDots, before: Value, after: Value) -> RList:
    """A data frame with more rows, given column by column; the other columns are NA there."""
    added, count = r.call("tibble::tibble", dots), row_count(data)
    if any(name not in data for name, _ in added.items()):
        raise RError("New rows can't add columns.")
    more = row_count(added) if len(added) else 1
    at = _place(count, before, after, [])
    order = np.concatenate((np.arange(at), count + np.arange(more), np.arange(at, count)))
    columns = []
    for name, column in data.items():
        new = added[name] if name in added else r.call("[", column, [NA_REAL] * more)
        if is_factor(column) != is_factor(new):
            column, new = r.call("as.character", column), r.call("as.character", new)
        columns.append((name, take_column_rows(r.call("c", column, new), order)))
    return make_tibble(columns, count + more).with_attrs({"class": data.attr("class")})


@builtin('rownames_to_column(.data, var = "rowname")')
def rownames_to_column(data: DataFrame, var: str) -> RList:
    """A data frame with its row names as its first column."""
    return _with_first(data, var, strings(as_strings(row_names(data))))


@builtin('rowid_to_column(.data, var = "rowid")')
def rowid_to_column(data: DataFrame, var: str) -> RList:
    """A data frame with the rows' numbers as its first column."""
    return _with_first(data, var, integers(range(1, row_count(data) + 1)))


@builtin('column_to_rownames(.data, var = "rowname")')
def column_to_rownames(r: Evaluator, data: DataFrame, var: str) -> Value:
    """A plain data frame with one of its columns as its row names."""
    if isinstance(boxed(data.attr("row.names")), Character):
        raise RError("`.data` must be a data frame without row names.")
    if var not in data:
        raise RError(f"Can't find column `{var}` in `.data`.")
    rest = make_tibble([item for item in data.items() if item[0] != var], row_count(data))
    return r.call("row.names<-", r.call("as.data.frame", rest), data[var])


@builtin('enframe(x, name = "name", value = "value")')
def enframe(r: Evaluator, x: Value, name: str | None, value: str) -> RList:
    """A vector's names, or positions, and its values, as the columns of a tibble."""
    names = names_of(x)
    labels = integers(range(1, length(x) + 1)) if names is None else strings(names)
    first = [] if name is None else [(name, labels)]
    return make_tibble([*first, (value, r.call("unname", x))], length(x))


@builtin("deframe(x)")
def deframe(r: Evaluator, x: DataFrame) -> Value:
    """The second column of a table, named by its first."""
    return x.data[0] if len(x) == 1 else r.call("setNames", x.data[1], x.data[0])


@builtin("view(x, title = NULL, ...)", visible=False, ignore=("title",))
def view(r: Evaluator, x: Value) -> Value:
    """Show a table as `View` does, in an interactive session only; gives the table."""
    if r.call("interactive"):
        r.call("View", x)
    return x
