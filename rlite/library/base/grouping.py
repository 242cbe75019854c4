"""Applying a function to each group: `tapply`, `by` and `rowsum`."""

from __future__ import annotations

import itertools
import math

import numpy as np

from rlite.formula.matrices import axis_labels
from rlite.interpreter.parameters import to_strings
from rlite.library.api import (
    Dots,
    Evaluator,
    Lazy,
    LazyDots,
    MatchedCall,
    RError,
    Value,
    builtin,
    generic,
    method,
    option,
    warn,
)
from rlite.library.base.factors import as_factor
from rlite.library.base.frame_indexing import class_last
from rlite.library.base.groups import (
    EACH_ITEM,
    Groups,
    case_count,
    cell_codes,
    formula_variables,
    group_results,
)
from rlite.runtime.attributes import dim_of, inherits, is_numeric, names_of
from rlite.runtime.build import (
    class_attr,
    make_call,
    name_attrs,
    shape_attrs,
)
from rlite.runtime.code import MISSING, Function, Symbol
from rlite.runtime.coerce import as_doubles, as_vector
from rlite.runtime.combine import combine, distinct_lengths
from rlite.runtime.factors import (
    make_factor,
)
from rlite.runtime.frames import is_frame, make_frame, row_count, take_column_rows
from rlite.runtime.ordering import group_codes, one_based, order
from rlite.runtime.subassign import assign_subset
from rlite.runtime.subset import gather, take
from rlite.runtime.values import (
    MAX_INTEGER,
    NA,
    NA_INTEGER,
    Array,
    Atomic,
    Double,
    Integer,
    RList,
    Vector,
    type_of,
)
from rlite.syntax.deparse import deparse

# What `substitute` sees under `by`, and so what a test or a fit prints as its data.
_PART_OF_VECTOR = make_call("[", Symbol("dd"), Symbol("x"), MISSING)
_ROWS_OF_DATA = make_call("[", Symbol("data"), Symbol("x"), MISSING, drop=False)

generic(__name__, "rowsum(x, group, reorder = TRUE, ...)")
generic(__name__, "by(data, INDICES, FUN, ..., simplify = TRUE)")


def _index_factors(index: Value, count: int) -> list[Integer]:
    if isinstance(index, RList) and not inherits(index, "POSIXlt"):
        groups = list(map(as_factor, index.data))
    else:
        groups = [as_factor(index)]
    if not groups:
        raise RError("'INDEX' is of length zero")
    if set(map(len, groups)) != {count}:
        raise RError("arguments must have same length")
    return groups


@builtin("tapply(X, INDEX, FUN = NULL, ..., default = NA, simplify = TRUE)")
def apply_by_index(
    r: Evaluator,
    x: Lazy,
    index: Value,
    fun: Function | None,
    dots: LazyDots,
    default: Value,
    simplify: bool,
) -> Value:
    """Apply a function to each group of values; the result has a dimension for each factor."""
    return tapply(r, x.force(), index, fun, dots, default, simplify)  # R evaluates `INDEX` first


def tapply(
    r: Evaluator,
    x: Value,
    index: Value,
    fun: Function | None,
    dots: Dots,
    default: Value,
    simplify: bool,
    shown: Value = EACH_ITEM,
) -> Value:
    index = formula_variables(r, index, x) if inherits(index, "formula") else index
    groups = _index_factors(index, case_count(x))
    cells, shape = cell_codes(groups)
    if fun is None:
        return Integer(make_factor(cells, None).data)
    rows = Groups(cells, count := math.prod(shape), keeps_empty=False)
    values = group_results(r, fun, x, rows, dots, shown)
    if not simplify:
        values = RList(values.elements())
    elif isinstance(values, RList) and distinct_lengths(values.data) <= {1}:
        values = as_vector(combine(values.data, use_names=False))
    if len(values) < count or default is not NA:
        blank = RList([None]) if isinstance(values, RList) else as_vector(default)
        blank = take(blank, np.zeros(count, dtype=np.intp))
        values = as_vector(assign_subset(blank, (one_based(rows.used),), values))
    titles = names_of(index) if isinstance(index, RList) else None
    return values.replace_attrs(shape_attrs(shape, [g.attr("levels") for g in groups], titles))


@method("by.default(data, INDICES, FUN, ..., simplify = TRUE)", aliases=("by.data.frame",))
def by_groups(
    r: Evaluator,
    call: MatchedCall,
    data: Value,
    indices: Lazy,
    fun: Function,
    dots: LazyDots,
    simplify: bool,
) -> Value:
    """Apply a function to the rows of a data frame for each level of one or more factors."""
    shown = _ROWS_OF_DATA if len(dim_of(data) or ()) > 1 or is_frame(data) else _PART_OF_VECTOR
    title = deparse(indices.expr)[:1]
    if len(dim_of(data) or ()) > 1:
        data, title = r.call("as.data.frame", data), ["INDICES"]
    index = indices.force()
    if not isinstance(index, RList) and not inherits(index, "formula"):
        index = RList([index], name_attrs(title))
    result = tapply(r, data, index, fun, dots, NA, simplify, shown)
    return as_vector(result).with_attrs({"call": call, "class": class_attr("by")})


@method("print.by(x, ..., vsep)", visible=False)
def print_by(r: Evaluator, x: Vector, dots: Dots, vsep: str | None) -> Value:
    """Show the result for each group under its levels."""
    dimnames = x.dimnames or []
    titles = names_of(x.attr("dimnames"))
    rule = "-" * int(0.75 * option("width", 80)) if vsep is None else vsep
    cells = itertools.product(*[names.tolist() for names in dimnames[::-1] if names is not None])
    for place, cell in enumerate(cells):
        if place:
            r.out.line(f"{rule} ")
        for axis, level in enumerate(reversed(cell)):
            r.out.line(f"{'' if titles is None else titles[axis]}: {level}")
        r.out.show(x.element(place), dots)
    return x


def _rowsum_groups(group: Value, count: int, reorder: bool) -> tuple[Array, Array]:
    """Each row's group, from 0, and the groups' labels."""
    keys = as_vector(group)
    if len(keys) != count:
        raise RError("incorrect length for 'group'")
    if isinstance(keys, Atomic) and keys.has_na():
        warn("missing values for 'group'")
    codes, first = group_codes(keys)
    if reorder:
        places = order([keys.like(gather(keys, first))])
        codes, first = places.argsort().take(codes), first.take(places)
    return codes, to_strings(take_column_rows(keys, first))


def _group_sums(x: Value, codes: Array, count: int, na_rm: bool) -> Atomic:
    """The sums of each column, one column after another."""
    if not is_numeric(x):
        raise RError("'x' must be numeric")
    cells = as_doubles(x).reshape(-1, len(codes) or 1)
    cells = np.where(np.isnan(cells), 0, cells) if na_rm else cells
    sums = np.array([np.bincount(codes, column, count) for column in cells], np.float64).ravel()
    if type_of(x) == "double":
        return Double(sums)
    return Integer(np.where(np.abs(sums) <= MAX_INTEGER, sums, NA_INTEGER).astype(np.int32))


@method("rowsum.default(x, group, reorder = TRUE, na.rm = FALSE, ...)")
def rowsum(x: Vector, group: Value, reorder: bool, na_rm: bool) -> Value:
    """The sums of the rows in each group."""
    rows, columns = x.dim if x.dim and len(x.dim) == 2 else (len(x), 1)
    codes, labels = _rowsum_groups(group, rows, reorder)
    attrs = shape_attrs((len(labels), columns), [labels, axis_labels(x, 1)])
    return _group_sums(x, codes, len(labels), na_rm).replace_attrs(attrs)


@method("rowsum.data.frame(x, group, reorder = TRUE, na.rm = FALSE, ...)")
def rowsum_frame(x: RList, group: Value, reorder: bool, na_rm: bool) -> Value:
    """The sums of a data frame's rows in each group."""
    codes, labels = _rowsum_groups(group, row_count(x), reorder)
    if not all(map(is_numeric, x.data)):
        raise RError("non-numeric data frame in rowsum")
    sums = [(name, _group_sums(column, codes, len(labels), na_rm)) for name, column in x.items()]
    return class_last(make_frame(sums, labels))
