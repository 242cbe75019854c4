"""Tibbles: data frames with no row names, which never drop to a vector or match part of a name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from rlite.library.api import (
    MISSING,
    Caller,
    Dots,
    Environment,
    Evaluator,
    LazyDots,
    RError,
    Subscripts,
    Value,
    builtin,
    method,
    warn,
)
from rlite.runtime.attributes import dim_of, inherits
from rlite.runtime.build import class_attr, strings
from rlite.runtime.coerce import as_strings
from rlite.runtime.deferred import RowNumbers
from rlite.runtime.frames import is_frame, make_frame, row_count, row_names, take_column_rows
from rlite.runtime.values import RList

CLASSES = ("tbl_df", "tbl", "data.frame")


def make_tibble(columns: Iterable[tuple[str, Any]], rows: int | None = None) -> RList:
    frame = make_frame(columns, rows)
    order = {"class": class_attr(CLASSES), "row.names": frame.attr("row.names")}
    return frame.replace_attrs({**order, "names": frame.attr("names")})


def unique_names(r: Evaluator, names: Sequence[str], quiet: bool = False) -> list[str]:
    """Names with their position added to each that is empty or repeated."""
    counts = Counter(names)
    mended = [
        name if name and counts[name] == 1 else f"{name}...{number}"
        for number, name in enumerate(names, start=1)
    ]
    changes = [
        f"• `{old}` -> `{new}`" for old, new in zip(names, mended, strict=True) if old != new
    ]
    if changes and not quiet:
        r.message("\n".join(["New names:", *changes]))
    return mended


def _recycled(columns: list[tuple[str, Any]]) -> RList:
    sizes = {row_count(column) for _, column in columns}
    if len(sizes - {1}) > 1:
        raise RError("Tibble columns must have compatible sizes.")
    if repeated := [name for name, count in Counter(n for n, _ in columns).items() if count > 1]:
        raise RError(f"Column name `{repeated[0]}` must not be duplicated.")
    count = max(sizes - {1} or sizes, default=0)
    first = np.zeros(count, dtype=np.intp)
    return make_tibble(
        [(name, c if row_count(c) == count else take_column_rows(c, first)) for name, c in columns],
        count,
    )


@builtin("tibble(...)")
def tibble(r: Evaluator, caller: Caller, dots: LazyDots) -> RList:
    """A tibble of these columns; each may use those before it."""
    columns: list[tuple[str, Any]] = []
    for name, argument in dots.items():
        scope = Environment(argument.env or caller, dict(columns))
        value = argument.force() if argument.env is None else r.eval(argument.expr, scope)
        if value is not None:
            is_spliced = name is None and is_frame(value)
            columns += value.items() if is_spliced else [(name or argument.text, value)]
    return _recycled(columns)


@builtin("as_tibble(x, ..., rownames = NULL)")
def as_tibble(r: Evaluator, x: Value, rownames: str | None) -> RList:
    """A data frame, list or matrix as a tibble; `rownames` names a column for the row names."""
    if isinstance(x, RList) and not x.classes:
        return _recycled(x.items())
    if inherits(x, "table"):
        x = r.call("as.data.frame", x, responseName="n", stringsAsFactors=False)
    frame = (
        x
        if isinstance(x, RList) and is_frame(x)
        else r.call("as.data.frame", x, stringsAsFactors=False)
    )
    first = [] if rownames is None else [(rownames, strings(as_strings(row_names(frame))))]
    return make_tibble([*first, *frame.items()], row_count(frame))


@builtin("is_tibble(x)")
def is_tibble(x: Value) -> bool:
    """Whether an object is a tibble."""
    return inherits(x, "tbl_df")


def _plain(x: RList) -> RList:
    return x.with_attrs({"class": class_attr("data.frame")})


@method("as.data.frame.tbl_df(x, ...)")
def as_data_frame(x: RList, dots: Dots) -> RList:
    """A tibble as an ordinary data frame."""
    return _plain(x)


@method("`[.tbl_df`(x, ..., drop = FALSE)")
def subset_tibble(r: Evaluator, x: RList, dots: Subscripts, drop: bool) -> Any:
    """Some rows or columns of a tibble, which stay a tibble unless `drop` is given."""
    subscripts = dots.values if len(dots) == 2 else [MISSING, *dots.values]
    if len(dots) == 1 and dim_of(dots.values[0]):
        return r.call("[", _plain(x), dots)
    part = r.call("[", _plain(x), *(subscripts + [MISSING])[:2], drop=False)
    if drop and len(dots) == 2 and len(part) == 1:
        return part.data[0]
    return part.with_attrs({"class": x.attr("class"), "row.names": RowNumbers(row_count(part))})


@method("`$.tbl_df`(x, name)")
def tibble_column(x: RList, name: str) -> Any:
    """The column of exactly this name."""
    if name not in x:
        warn(f"Unknown or uninitialised column: `{name}`.")
    return x[name]


@method('str.tbl_df(object, ..., indent.str = " ")', visible=False)
def str_tibble(r: Evaluator, object_: RList, dots: Dots, indent_str: str) -> None:
    """The size of a tibble, and the start of each column."""
    size = f"{row_count(object_):,} × {len(object_):,}"
    r.out.line(f"tibble [{size}] (S3: {'/'.join(object_.classes)})")
    columns = object_.with_attrs({"class": None, "row.names": None})
    r.call("str", columns, dots, no_list=True, indent_str=indent_str)
