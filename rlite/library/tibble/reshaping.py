"""Tibbles written row by row, and names moved between rows and columns."""

from __future__ import annotations

from rlite.library.api import DataFrame, Dots, Evaluator, RError, Subscripts, Value, builtin, method
from rlite.library.tibble.tibbles import make_tibble
from rlite.runtime.attributes import inherits, names_of
from rlite.runtime.build import boxed, class_attr, integers, strings
from rlite.runtime.coerce import as_strings
from rlite.runtime.frames import row_count, row_names
from rlite.runtime.values import Character, RList, Vector, length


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
