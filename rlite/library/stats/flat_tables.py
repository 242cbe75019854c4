"""Flat tables: several factors down the side and across the top."""

from __future__ import annotations

import itertools
import math

import numpy as np

from rlite.formula.frame import model_frame
from rlite.library.api import (
    Choice,
    Count,
    Dots,
    Evaluator,
    LazyDots,
    Missing,
    Quoted,
    RError,
    Strings,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.base.table_margins import margin_axes
from rlite.library.base.tables import filled_dimnames, titles_of
from rlite.printing.text import pad_all
from rlite.runtime.attributes import dim_of, inherits
from rlite.runtime.build import (
    boxed,
    class_attr,
    make_call,
    matrix,
    name_attrs,
    shape_attrs,
    strings,
)
from rlite.runtime.code import Call, Symbol
from rlite.runtime.coerce import as_strings
from rlite.runtime.environment import force
from rlite.runtime.values import Array, Atomic, RList, Vector, length

Variables = list[tuple[str, list[str]]]  # each with its levels

generic(__name__, "ftable(x, ...)")


def make_flat(cells: Atomic, rows: Variables, columns: Variables) -> Atomic:
    """A flat table from its cells, column by column."""
    shape = [math.prod(len(levels) for _, levels in side) for side in (rows, columns)]
    row_vars, col_vars = (
        RList([strings(levels) for _, levels in side], name_attrs([name for name, _ in side]))
        for side in (rows, columns)
    )
    attrs = {"class": class_attr("ftable"), "row.vars": row_vars, "col.vars": col_vars}
    return cells.replace_attrs({**shape_attrs(shape), **attrs})


def _flatten(x: Atomic, rows: list[int], columns: list[int]) -> Vector:
    dimnames, titles, kept = filled_dimnames(x), titles_of(x), rows + columns
    others = tuple(k for k in range(len(dimnames)) if k not in kept)
    values = np.moveaxis(x.shaped().sum(others, x.dtype, keepdims=True), kept, range(len(kept)))
    shape = [math.prod(len(dimnames[k]) for k in side) for side in (rows, columns)]
    down, across = ([(titles[k], list(dimnames[k])) for k in side] for side in (rows, columns))
    return make_flat(x.like(values.reshape(shape).ravel(order="F")), down, across)


def _variables(x: Vector, side: str) -> Variables:
    listed = x.attr(side)
    pairs = [] if listed is None else listed.items()
    return [
        (name, ["NA" if text is None else text for text in as_strings(levels)])
        for name, levels in pairs
    ]


@method("as.table.ftable(x, ...)")
def flat_as_table(x: Atomic) -> Atomic:
    """The table with a dimension for each factor of a flat table."""
    pairs = [pair for side in ("row.vars", "col.vars") for pair in x.attr(side).items()]
    shape = [length(levels) for _, levels in pairs]
    attrs = shape_attrs(shape, [boxed(levels) for _, levels in pairs], [name for name, _ in pairs])
    return x.like(
        x.shaped().reshape(shape).ravel(order="F"), {**attrs, "class": class_attr("table")}
    )


@method("ftable.default(..., exclude = c(NA, NaN), row.vars = NULL, col.vars = NULL)")
def flat_table(
    r: Evaluator, dots: LazyDots, exclude: Value, row_vars: Value, col_vars: Value
) -> Vector:
    """Lay a table of several factors out flat, with `row.vars` down and `col.vars` across."""
    if not len(dots):
        raise RError("nothing to tabulate")
    x = force(dots.values[0])
    if inherits(x, "ftable"):
        x = flat_as_table(x)
    elif not dim_of(x):
        x = r.call("table", dots, exclude=exclude)
    every = range(len(x.dim))
    columns = (
        margin_axes(x, col_vars) if col_vars is not None or row_vars is not None else [every[-1]]
    )
    rows = [k for k in every if k not in columns] if row_vars is None else margin_axes(x, row_vars)
    if col_vars is None:
        columns = [k for k in every if k not in rows]
    return _flatten(x, rows, columns)


@method("ftable.formula(formula, data = NULL, subset, na.action, ...)")
def flat_table_by_formula(
    r: Evaluator, formula: Call, data: Value, subset: Quoted | None, na_action: Value | Missing
) -> Value:
    """A flat table with the left side of a formula across and its right side down."""
    if len(formula.args) != 2:
        raise RError("'formula' must have both left and right hand sides")
    if not dim_of(data):
        joined = Call(formula.function, [make_call("+", *formula.args)], attrs=formula.attrs)
        data = r.call("table", model_frame(r, joined, data, subset, na_action))
    columns, rows = (
        None if side is Symbol(".") else r.call("all.vars", side) for side in formula.args
    )
    return r.call("ftable.default", data, row_vars=rows, col_vars=columns)


def _level_labels(variables: Variables) -> list[list[str]]:
    """For each variable its level in each row or column, left blank while it stays the same."""
    sizes = [len(levels) for _, levels in variables]
    return [
        [text for level in levels for text in [level] + [""] * (math.prod(sizes[k + 1 :]) - 1)]
        * math.prod(sizes[:k])
        for k, (_, levels) in enumerate(variables)
    ]


def _label_grid(
    rows: Variables, columns: Variables, count: int, layout: str, lsep: str
) -> list[list[str]]:
    """The columns on the left: the names and levels down the side, then the names across."""
    above = len(columns) - (layout in ("row.compact", "compact") and bool(columns))
    side = [
        [""] * above + [name, *labels]
        for (name, _), labels in zip(rows, _level_labels(rows), strict=True)
    ]
    titles = [name for name, _ in columns]
    titles += [""] * (above + 1 + count - len(titles))
    if layout in ("non.compact", "row.compact") or not side:
        return [*side, titles]
    side[-1] = [lsep.join(filter(None, pair)) for pair in zip(side[-1], titles, strict=True)]
    return side


@method(
    'format.ftable(x, quote = TRUE, digits = getOption("digits"), method = c("non.compact",'
    ' "row.compact", "col.compact", "compact"), lsep = " | ", justify = c("left", "right"), ...)'
)
def format_flat(
    r: Evaluator,
    x: Atomic,
    quote: bool,
    digits: Count,
    method: Choice,
    lsep: str,
    justify: Strings,
    dots: Dots,
) -> Value:
    """A flat table as a matrix of text, with its labels."""
    mark = '"' * quote
    rows, columns = (
        [
            (f"{mark}{name}{mark}", [f"{mark}{text}{mark}" for text in levels])
            for name, levels in side
        ]
        for side in (_variables(x, "row.vars"), _variables(x, "col.vars"))
    )
    count, width = (math.prod(len(levels) for _, levels in side) for side in (rows, columns))
    if x.dim != (count, width):
        raise RError("the labels of this flat table do not fit its cells")
    left = _label_grid(rows, columns, count, method, lsep)
    marks = dots.without("zero.print")
    texts = as_strings(
        r.call("format.default", x.replace_attrs(None), marks, digits=digits)
    ).tolist()
    if (zero := dots.get("zero.print")) is not None:
        texts = [zero if value == 0 else text for value, text in zip(x.data, texts, strict=True)]
    heads, blank = _level_labels(columns), [""] * (len(left[0]) - count - len(columns))
    right = [
        [*(labels[j] for labels in heads), *blank, *texts[j * count : (j + 1) * count]]
        for j in range(width)
    ]
    grid = [pad_all(column, justify=justify[0]) for column in left]
    grid += [pad_all(column, justify=justify[-1]) for column in right]
    return matrix(np.array(grid, dtype=object).T)


@builtin(
    'write.ftable(x, file = "", quote = TRUE, append = FALSE, digits = getOption("digits"),'
    ' sep = " ", ...)',
    visible=False,
)
def write_flat(
    r: Evaluator,
    x: Value,
    file: Value,
    quote: bool,
    append: bool,
    digits: Count,
    sep: str,
    dots: Dots,
) -> Value:
    """Write a flat table as text."""
    grid = r.call("format.ftable", x, dots, quote=quote, digits=digits).shaped()
    r.call("cat", "".join(sep.join(row) + "\n" for row in grid), file=file, append=append)
    return x


@method('print.ftable(x, digits = getOption("digits"), ...)', visible=False)
def print_flat(r: Evaluator, x: Value, digits: Count, dots: Dots) -> Value:
    """Show a flat table."""
    return write_flat(r, x, "", False, False, digits, " ", dots)


@method("head.ftable(x, n = 6L, ...)")
def flat_head(r: Evaluator, x: Atomic, n: int) -> Value:
    """The labels and the first rows of a flat table, as text."""
    grid = r.call("format.ftable", x).shaped()
    return _as_text(r, grid[: n if n < 0 else len(grid) - x.shaped().shape[0] + n])


@method("tail.ftable(x, n = 6L, keepnums = FALSE, ...)")
def flat_tail(r: Evaluator, x: Atomic, n: int) -> Value:
    """The last lines of a flat table, as text."""
    grid = r.call("format.ftable", x).shaped()
    return _as_text(r, grid[-n if n < 0 else max(len(grid) - n, 0) :])


def _as_text(r: Evaluator, lines: Array) -> Value:
    return r.call("noquote", matrix(lines, [""] * len(lines), [""] * lines.shape[1]))


@method('as.matrix.ftable(x, sep = "_", ...)')
def flat_as_matrix(x: Atomic, sep: str) -> Atomic:
    """A flat table as a matrix whose row and column names join the levels."""
    sides = [_variables(x, side) for side in ("row.vars", "col.vars")]
    names = [
        list(map(sep.join, itertools.product(*(levels for _, levels in side)))) for side in sides
    ]
    titles = [sep.join(name for name, _ in side) for side in sides]
    return x.replace_attrs(shape_attrs(x.dim or (), names, titles))


@method("as.data.frame.ftable(x, ...)")
def flat_as_frame(r: Evaluator, x: Atomic, dots: Dots) -> Value:
    """A data frame with a row for each cell of a flat table."""
    return r.call("as.data.frame", flat_as_table(x), dots)
