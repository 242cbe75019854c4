"""Making data frames, and protecting a column from conversion."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rlite.library.api import (
    MISSING,
    Dots,
    Evaluator,
    LazyDots,
    Missing,
    RError,
    Subscripts,
    Value,
    builtin,
    method,
    warn,
)
from rlite.library.base.frame_shape import checked_row_names
from rlite.runtime.arithmetic import recycle
from rlite.runtime.attributes import (
    dim_of,
    label_strings,
    set_attr,
)
from rlite.runtime.build import boxed, class_attr, labels, numbered, strings
from rlite.runtime.code import Call, Symbol
from rlite.runtime.coerce import as_integers, as_strings, as_vector
from rlite.runtime.deferred import RowNumbers
from rlite.runtime.environment import expression_of, force
from rlite.runtime.factors import as_factor
from rlite.runtime.frames import (
    are_unwritten_rows,
    is_frame,
    make_frame,
    make_unique,
    row_count,
    take_column_rows,
)
from rlite.runtime.values import Array, Atomic, Character, Integer, RList, Vector, length
from rlite.syntax.deparse import deparse
from rlite.syntax.literals import is_valid_name


class Block(NamedTuple):
    """The columns that one argument of `data.frame` gives."""

    columns: list[Any]
    names: list[str] | None
    size: int
    rows: Vector | None = None  # unless they are automatic


def is_distinct(names: Array) -> bool:
    return len(set(names.tolist())) == len(names)


def vector_block(x: Vector, as_factors: bool = False) -> Block:
    names = (x.attr("names") or labels(x.names)) if x.attrs else None
    if as_factors and isinstance(x, Character):
        x = as_factor(x)
    if names is None:
        return Block([x], None, len(x))
    rows = boxed(names) if are_unwritten_rows(names) or is_distinct(as_strings(names)) else None
    return Block([x.with_attrs({"names": None})], None, len(x), rows)


def _says_something(rows: Vector) -> bool:
    return isinstance(rows, Integer) or are_unwritten_rows(rows) or any(rows.data)


def _block(r: Evaluator, value: Value, as_factors: bool) -> Block:
    x = boxed(value)
    if isinstance(x, Atomic) and (not x.attrs or (not x.dim and x.classes in ((), ("factor",)))):
        return vector_block(x, as_factors)
    if not is_frame(x):
        named = {"stringsAsFactors": as_factors} if isinstance(x, (Character, RList)) else {}
        x = r.call("as.data.frame", x, optional=True, **named)
    rows, names = x.attr("row.names"), x.names
    return Block(
        x.data,
        None if names is None else names.tolist(),
        length(rows),
        None if isinstance(rows, RowNumbers) else boxed(rows),
    )


def _expression_name(expr: Value) -> str:
    if isinstance(expr, Call) and expr.head == "I" and len(expr.args) == 1:
        expr = expr.args[0]
    return expr.name if isinstance(expr, Symbol) else deparse(expr, max_lines=1)[0]


def _block_names(block: Block, tag: str | None, argument: Any, fix_empty: bool) -> list[str]:
    if len(block.columns) != 1:
        names = block.names or numbered(len(block.columns))
        return [f"{tag}.{name}" for name in names] if tag else names
    if block.names:
        return block.names
    return [tag or (_expression_name(expression_of(argument)) if fix_empty else "")]


def syntactic_names(names: list[str]) -> list[str]:
    if all(name and is_valid_name(name) for name in names):
        return make_unique(names)
    from rlite.library.base.wording import valid_names  # most data frames can do without it

    return valid_names(names)


def _recycled(block: Block, count: int, blocks: Sequence[Block]) -> list[Any]:
    if block.size == count:
        return block.columns
    if not block.size or count % block.size or any(map(dim_of, block.columns)):
        counts = ", ".join(map(str, dict.fromkeys(each.size for each in blocks)))
        raise RError(f"arguments imply differing number of rows: {counts}")
    at = recycle(np.arange(block.size), count)
    return [take_column_rows(column, at) for column in block.columns]


def _inherited_rows(blocks: Sequence[Block], count: int, check_rows: bool) -> Vector | int:
    named = [
        block.rows for block in blocks if block.rows is not None and _says_something(block.rows)
    ]
    if check_rows and len({tuple(label_strings(rows).tolist()) for rows in named}) > 1:
        raise RError("mismatch of row names in arguments of 'data.frame'")
    for rows in named:
        if len(rows) == count:
            if isinstance(rows, Character) and not are_unwritten_rows(rows) and rows.has_na():
                raise RError("row names contain missing values")
            return rows
        warn("row names were found from a short variable and have been discarded")
        break
    return count


def _with_given_rows(frame: RList, given: Value) -> RList:
    """`row.names` may name or number the column that holds the row names."""
    count, rows = row_count(frame), as_vector(given)
    if len(rows) == 1 and count != 1 and len(frame):
        name = rows.data[0]
        place = frame.position(name) if isinstance(name, str) else as_integers(rows)[0] - 1
        if not 0 <= place < len(frame):
            raise RError("'row.names' should specify one of the variables")
        items = frame.items()
        rows = items.pop(place)[1]
        frame = make_frame(items, count)
    if len(frame) and len(rows) != count:
        raise RError("row names supplied are of the wrong length")
    texts = label_strings(rows).tolist()
    if None in texts:
        raise RError("row names contain missing values")
    if len(set(texts)) < len(texts):
        seen: set[str] = set()
        repeats = dict.fromkeys(text for text in texts if text in seen or seen.add(text))  # type: ignore[func-returns-value]
        raise RError(f"duplicate row.names: {', '.join(repeats)}")
    return frame.with_attrs({"row.names": checked_row_names(rows)})


@builtin(
    "data.frame(..., row.names = NULL, check.rows = FALSE, check.names = TRUE,"
    " fix.empty.names = TRUE, stringsAsFactors = FALSE)"
)
def data_frame(
    r: Evaluator,
    dots: LazyDots,
    row_names: Value | Missing = MISSING,
    check_rows: bool = False,
    check_names: bool = True,
    fix_empty_names: bool = True,
    stringsasfactors: bool = False,
) -> RList:
    """A table of cases by variables, from vectors, matrices, lists and other data frames."""
    blocks, names = [], []
    for tag, argument in dots.items():
        blocks.append(_block(r, force(argument), stringsasfactors))
        names += _block_names(blocks[-1], tag, argument, fix_empty_names)
    count = max([block.size for block in blocks], default=0)
    columns = [column for block in blocks for column in _recycled(block, count, blocks)]
    if fix_empty_names and "" in names:
        names = [name or f"Var.{place + 1}" for place, name in enumerate(names)]
    if check_names:
        checked = iter(syntactic_names([name for name in names if name != ""]))
        names = [name if name == "" else next(checked) for name in names]
    rows = _inherited_rows(blocks, count, check_rows) if row_names is MISSING else count
    frame = make_frame(zip(names, columns, strict=True), rows)
    return frame if row_names in (MISSING, None) else _with_given_rows(frame, row_names)


@builtin("list2DF(x = list(), nrow = 0L)")
def list_to_frame(x: RList, nrow: int) -> RList:
    """A data frame whose columns are the elements of a list, unchanged."""
    if len(set(map(length, x.data))) > 1:
        raise RError("all variables should have the same length")
    return make_frame(x.items(), None if len(x) else nrow)


@builtin("is.data.frame(x)")
def is_data_frame(x: Value) -> bool:
    """Whether a value is a data frame."""
    return is_frame(x)


@builtin("I(x)")
def as_is(x: Value) -> Value:
    """Protect a value from conversion in a data frame, or an expression in a formula."""
    classes = dict.fromkeys(("AsIs", *getattr(x, "classes", ())))
    return set_attr(x, "class", strings(classes))


def without_as_is(x: Value) -> Any:
    """A value without the class that `I` gave it."""
    target = boxed(x)
    classes = [name for name in target.classes if name != "AsIs"]
    return target.with_attrs({"class": class_attr(classes) if classes else None})


@method("`[.AsIs`(x, ...)")
def subset_as_is(r: Evaluator, x: Value, dots: Subscripts) -> Value:
    """Part of a protected value, which stays protected."""
    return as_is(r.call("[", without_as_is(x), dots))


@method("print.AsIs(x, ...)", visible=False)
def print_as_is(r: Evaluator, x: Value, dots: Dots) -> Value:
    """Show a protected value as if it were not."""
    r.out.show(without_as_is(x), dots)
    return x
