"""Splitting data into groups, and applying a function to each."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.interpreter.repeated import repeated_caller
from rlite.library.api import (
    MISSING,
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
from rlite.library.base.factors import as_factor, merge_levels, observed_factor
from rlite.runtime.attributes import attr, dim_of, inherits, is_object, names_of
from rlite.runtime.build import (
    boxed,
    class_attr,
    integers,
    make_call,
    name_attrs,
    shape_attrs,
    string_array,
)
from rlite.runtime.coerce import as_vector
from rlite.runtime.combine import combine
from rlite.runtime.factors import drop_unused_levels, factor_codes, levels_of, make_factor
from rlite.runtime.frames import as_environment, is_frame, row_count, take_column_rows
from rlite.runtime.ordering import order
from rlite.runtime.subassign import assign_subset
from rlite.runtime.subset import take
from rlite.runtime.values import (
    MAX_INTEGER,
    NA,
    Array,
    Atomic,
    Function,
    Integer,
    RList,
    Symbol,
    Vector,
    length,
)
from rlite.syntax.deparse import deparse

_EACH_ITEM = make_call("[[", Symbol("X"), Symbol("i"))


def cell_codes(groups: Sequence[Integer]) -> tuple[Array, list[int]]:
    """Each case's cell in the table of the factors, or -1, and the shape of that table."""
    shape = [length(group.attr("levels")) for group in groups]
    if math.prod(shape) > MAX_INTEGER:
        raise RError("attempt to make a table with >= 2^31 elements")
    if len(groups) == 1:
        return factor_codes(groups[0]), shape
    cells = np.zeros(len(groups[0]), dtype=np.int32)
    for group, extent in zip(groups[::-1], shape[::-1], strict=True):
        cells *= extent
        cells += group.data
        cells -= 1
    for group in groups:
        cells[group.na_mask()] = -1
    return cells, shape


def group_rows(codes: Array, count: int) -> list[Array]:
    """The positions that have each code from 0 to `count - 1`."""
    if count < 2**15:
        places = codes.astype(np.int16).argsort(kind="stable")  # a radix sort
    else:
        places = order([Integer(codes.astype(np.int32))])
    ends = itertools.accumulate(np.bincount(codes + 1, minlength=count + 1).tolist())
    return [places[start:end] for start, end in itertools.pairwise(ends)]


def pieces(r: Evaluator, x: Value, rows: Sequence[Array]) -> list[Any]:
    """The elements of a vector, or the rows of a data frame, at each set of positions."""
    vector = boxed(x)
    if not isinstance(vector, Vector):
        raise RError("first argument must be a vector")
    if is_frame(x):
        return [r.call("[", x, at + 1, MISSING, drop=False) for at in rows]
    if vector.dim and not is_object(x):
        vector = vector.replace_attrs(name_attrs(vector.names))
    if vector.dim:
        return [r.call("[", x, at + 1) for at in rows]
    if isinstance(vector, Atomic) and not vector.attrs:
        return [vector.like(vector.data.take(at)) for at in rows]
    return [take_column_rows(vector, at) for at in rows]


def apply_each(fun: Function, items: Sequence[Value], dots: Dots) -> list[Value]:
    """`lapply(items, fun, ...)`."""
    return list(map(repeated_caller(fun, (_EACH_ITEM,), dots), items))


def interact(items: Sequence[Value], drop: bool, sep: str, lex_order: bool) -> Integer:
    """The factor of the combinations of several."""
    if not items:
        raise RError("No factors specified")
    groups = [as_factor(item) for item in items]
    count = max(map(len, groups))
    if any(len(group) and count % len(group) for group in groups):
        warn("longer object length is not a multiple of shorter object length")
    groups = [Integer(np.resize(group.data, count), group.attrs) for group in groups]
    result, *others = groups[::-1] if lex_order else groups
    result = make_factor(factor_codes(result), levels_of(result))
    for group in others:
        cells, (inner, outer) = cell_codes([result, group])
        used = np.unique(cells[cells >= 0]) if drop else np.arange(inner * outer)
        parts = (levels_of(result)[used % max(inner, 1)], levels_of(group)[used // max(inner, 1)])
        texts = [
            sep.join(["NA" if text is None else text for text in pair])
            for pair in zip(*(parts[::-1] if lex_order else parts), strict=True)
        ]
        codes = np.where(cells < 0, -1, np.searchsorted(used, cells)) if drop else cells
        result = make_factor(*merge_levels(make_factor(codes, texts), string_array(texts)))
    return drop_unused_levels(result) if drop else result


@builtin('interaction(..., drop = FALSE, sep = ".", lex.order = FALSE)')
def interaction(dots: Dots, drop: bool, sep: str, lex_order: bool) -> Integer:
    """A factor with a level for each combination of the levels of several."""
    items = dots.values
    is_list = len(items) == 1 and isinstance(items[0], RList)
    return interact(items[0].data if is_list else items, drop, sep, lex_order)


def formula_variables(r: Evaluator, formula: Value, data: Value) -> RList:
    """The variables of a formula, evaluated among the columns of `data`."""
    if not isinstance(data, RList):
        raise RError("a formula needs a data frame to find its variables in")
    listed = attr(r.call("terms", formula), "variables")
    scope = as_environment(data, attr(formula, ".Environment") or r.global_env)
    return RList(r.eval(listed, scope).data, name_attrs(map(r.deparse, listed.args)))


def _split_factor(f: Value, drop: bool, sep: str = ".", lex_order: bool = False) -> Integer:
    if isinstance(f, RList) and not inherits(f, "POSIXlt"):
        return interact(f.data, drop, sep, lex_order)
    return observed_factor(f) if drop else as_factor(f)


def _split_rows(group: Integer, count: int) -> list[Array]:
    if count and not len(group):
        raise RError("group length is 0 but data length > 0")
    if count and count % len(group):
        warn("data length is not a multiple of split variable")
    codes = factor_codes(group)
    return group_rows(
        codes if len(codes) == count else np.resize(codes, count), len(levels_of(group))
    )


generic(__name__, "split(x, f, drop = FALSE, ...)")
generic(__name__, "`split<-`(x, f, drop = FALSE, ..., value)")
generic(__name__, "by(data, INDICES, FUN, ..., simplify = TRUE)")


def _case_count(x: Value) -> int:
    return length(x) if dim_of(x) else row_count(x)


@method('split.default(x, f, drop = FALSE, sep = ".", lex.order = FALSE, ...)')
def split(r: Evaluator, x: Value, f: Value, drop: bool, sep: str, lex_order: bool) -> RList:
    """A list with the elements or rows of `x` for each level of a factor."""
    group = _split_factor(f, drop, sep, lex_order)
    rows = _split_rows(group, length(x) if is_frame(x) else _case_count(x))
    parts = [r.call("[", x, at + 1) for at in rows] if is_frame(x) else pieces(r, x, rows)
    return RList(parts, name_attrs(levels_of(group)))


@method('split.data.frame(x, f, drop = FALSE, sep = ".", lex.order = FALSE, ...)')
def split_frame(r: Evaluator, x: Value, f: Value, drop: bool, sep: str, lex_order: bool) -> RList:
    """A list with the rows of a data frame for each level of a factor, or of a formula's terms."""
    f = formula_variables(r, f, x) if inherits(f, "formula") else f
    group = _split_factor(f, drop, sep, lex_order)
    rows = _split_rows(group, row_count(x))
    parts = [r.call("[", x, at + 1, MISSING, drop=False) for at in rows]
    return RList(parts, name_attrs(levels_of(group)))


@method("`split<-.default`(x, f, drop = FALSE, ..., value)", aliases=("split<-.data.frame",))
def assign_split(r: Evaluator, x: Value, f: Value, drop: bool, value: Vector) -> Value:
    """Replace each group of `x` by the matching element of a list."""
    f = formula_variables(r, f, x) if inherits(f, "formula") else f
    rows = _split_rows(_split_factor(f, drop), _case_count(x))
    for at, item in zip(rows, itertools.cycle(value.elements()), strict=False):
        x = r.call("[<-", x, at + 1, *[MISSING] * is_frame(x), value=item)
    return x


@builtin("unsplit(value, f, drop = FALSE)")
def unsplit(r: Evaluator, value: RList, f: Value, drop: bool) -> Value:
    """Put the groups that `split` made back in their places."""
    group = _split_factor(f, drop)
    if not len(value):
        raise RError("subscript out of bounds")
    blank = take_column_rows(value.data[0], np.full(len(group), -1), True)
    if is_frame(blank):
        names = unsplit(r, RList([attr(part, "row.names") for part in value.data]), f, drop)
        blank = r.call("row.names<-", blank, names)
    return assign_split(r, blank, f, drop, value)


def _index_factors(index: Value, count: int) -> list[Integer]:
    is_list = isinstance(index, RList) and not inherits(index, "POSIXlt")
    groups = [as_factor(item) for item in (as_vector(index).data if is_list else [index])]
    if not groups:
        raise RError("'INDEX' is of length zero")
    if any(len(group) != count for group in groups):
        raise RError("arguments must have same length")
    return groups


@builtin("tapply(X, INDEX, FUN = NULL, ..., default = NA, simplify = TRUE)")
def tapply(
    r: Evaluator,
    x: Value,
    index: Value,
    fun: Function | None,
    dots: LazyDots,
    default: Value,
    simplify: bool,
) -> Value:
    """Apply a function to each group of values; the result has a dimension for each factor."""
    index = formula_variables(r, index, x) if inherits(index, "formula") else index
    groups = _index_factors(index, _case_count(x))
    cells, shape = cell_codes(groups)
    if fun is None:
        return Integer(make_factor(cells, None).data)
    rows = group_rows(cells, math.prod(shape))
    used = [place for place, at in enumerate(rows) if len(at)]
    results = apply_each(fun, pieces(r, x, [rows[place] for place in used]), dots)
    values: Vector = RList(results)
    if simplify and all(length(result) == 1 for result in results):
        values = as_vector(combine(results, use_names=False))
    if len(used) < len(rows) or default is not NA:
        blank = RList([None]) if isinstance(values, RList) else as_vector(default)
        blank = take(blank, np.zeros(len(rows), dtype=np.intp))
        values = as_vector(assign_subset(blank, (integers(np.add(used, 1)),), values))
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
    if len(dim_of(data) or ()) > 1:
        data = r.call("as.data.frame", data)
    index = indices.force()
    if not isinstance(index, RList) and not inherits(index, "formula"):
        index = RList([index], name_attrs(deparse(indices.expr)[:1]))
    result = tapply(r, data, index, fun, dots, NA, simplify)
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
