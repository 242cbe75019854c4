"""Statistics by group: `aggregate` and `ave`."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.estimation.arrays import distinct, run_positions
from rlite.estimation.hashing import key_places
from rlite.formula.frame import model_frame, readings
from rlite.library.api import (
    MISSING,
    DataFrame,
    Dots,
    Evaluator,
    Lazy,
    LazyDots,
    Missing,
    Promise,
    Quoted,
    RError,
    Value,
    builtin,
    generic,
    method,
    warn,
)
from rlite.library.base.factors import as_factor
from rlite.library.base.frame_indexing import class_last, column_names
from rlite.library.base.frame_matrices import flat_columns
from rlite.library.base.group_statistics import running_in_runs
from rlite.library.base.groups import (
    Groups,
    cell_codes,
    group_results,
)
from rlite.runtime.arithmetic import recycle
from rlite.runtime.attributes import dim_of, inherits, is_object, names_of
from rlite.runtime.build import doubles, make_call, numbered, shape_attrs
from rlite.runtime.code import Call, Function, Symbol
from rlite.runtime.coerce import as_strings, as_vector
from rlite.runtime.combine import combine
from rlite.runtime.errors import check_length
from rlite.runtime.factors import factor_codes, is_factor, levels_of
from rlite.runtime.frames import make_frame, row_count, take_column_rows
from rlite.runtime.ordering import match_items, one_based
from rlite.runtime.values import Array, Atomic, Integer, RList, Vector, length

generic(__name__, "aggregate(x, ...)")


def _occupied_groups(groups: list[Integer], rows: int) -> Groups:
    """The rows of each combination of levels that occurs; the first factor varies fastest."""
    codes, count = np.zeros(rows, dtype=np.intp), 1
    for place, group in enumerate(groups):
        own = recycle(factor_codes(group), rows)
        codes = own if not place else np.where((codes | own) < 0, -1, codes + own * count)
        count *= len(levels_of(group))
        if count > rows:
            used = distinct(codes[codes >= 0])
            codes, count = key_places(codes, used), len(used)
    return Groups(codes, count, keeps_empty=False)


def _simplified(r: Evaluator, values: Vector) -> Value:
    if isinstance(values, Atomic):
        return values
    results = values.data
    sizes = set(map(length, results))
    if sizes == {1}:
        classes = {getattr(result, "classes", ()) for result in results}
        is_alike = len(classes) == 1 and is_object(results[0])
        joined = r.call("c", *results) if is_alike else combine(results)
        return as_vector(joined).with_attrs({"names": None})
    if len(sizes) != 1 or 0 in sizes:
        return RList(results)
    shape = (len(results), sizes.pop())
    by_row = np.arange(shape[0] * shape[1]).reshape(shape).ravel(order="F")
    cells = take_column_rows(combine(results, use_names=False), by_row)
    return cells.replace_attrs(shape_attrs(shape, (None, names_of(results[0]))))


def _with_empty_groups(
    keys: list[Any], groups: list[Integer], first: Array, results: list[Any]
) -> list[Any]:
    """The columns of the result, with a row for every combination of the levels."""
    cells, shape = cell_codes([Integer(group.data[first], group.attrs) for group in groups])
    places = np.full(check_length(math.prod(shape)), -1)
    places[cells] = np.arange(len(first))
    grid = np.unravel_index(np.arange(len(places)), shape, order="F")
    columns = [
        Integer(one_based(codes).data, key.attrs)
        if is_factor(key)
        else take_column_rows(key, match_items(range(1, extent + 1), group.data.tolist())[codes])
        for key, group, extent, codes in zip(keys, groups, shape, grid, strict=True)
    ]
    return columns + [take_column_rows(result, places, True) for result in results]


@method("aggregate.data.frame(x, by, FUN, ..., simplify = TRUE, drop = TRUE)")
def aggregate_frame(
    r: Evaluator, x: DataFrame, by: Value, fun: Function, dots: Dots, simplify: bool, drop: bool
) -> Value:
    """A data frame with a statistic of each column for each group of rows."""
    if inherits(by, "formula"):
        return r.call("aggregate.formula", by, x, fun, dots, simplify=simplify, drop=drop)
    if not row_count(x):
        raise RError("no rows to aggregate")
    if not isinstance(by, RList):
        raise RError("'by' must be a list")
    if any(row_count(key) != row_count(x) for key in by.data):
        raise RError("arguments must have same length")
    keys = [as_vector(key).with_attrs({"names": None}) for key in by.data]
    groups = list(map(as_factor, keys))
    rows = _occupied_groups(groups, row_count(x))
    first = rows.places.take(rows.sizes.cumsum() - rows.sizes)
    results = [group_results(r, fun, column, rows, dots) for _, column in flat_columns(x)]
    values = [_simplified(r, each) if simplify else RList(each.elements()) for each in results]
    if drop or not groups:
        values = [take_column_rows(key, first) for key in keys] + values
    else:
        values = _with_empty_groups(keys, groups, first, values)
    names = [name or f"Group.{place + 1}" for place, name in enumerate(column_names(by))]
    names += _value_names(x)
    return class_last(make_frame(zip(names, values, strict=True)))


def _value_names(x: RList) -> list[str]:
    """A matrix among the columns gives its own column names."""
    names: list[str] = []
    for name, column in x.items():
        dim = dim_of(column) or ()
        heads = (column.dimnames or [None, None])[1] if len(dim) == 2 else [name]
        names += numbered(dim[1], "V") if heads is None else list(heads)
    return names


@method("aggregate.default(x, ...)")
def aggregate_default(r: Evaluator, x: Value, dots: LazyDots) -> Value:
    """A statistic of a vector, or of each column of a table, for each group of cases."""
    frame = r.call("as.data.frame", Promise.of(x, Symbol("x")))
    return r.call("aggregate.data.frame", frame, dots)


@method("aggregate.formula(x, data, FUN, ..., subset, na.action = na.omit)")
def aggregate_formula(
    r: Evaluator,
    x: Call,
    data: Lazy | Missing,
    fun: Function,
    dots: Dots,
    subset: Quoted | None,
    na_action: Value,
) -> Value:
    """A statistic of the left side of a formula, for each group that its right side makes."""
    if len(x.args) != 2:
        raise RError("argument 'x' must have both left and right hand sides")
    table = None if data is MISSING else readings(r, data)[-1]
    if x.args[0] is Symbol(".") and isinstance(table, RList):
        used = as_strings(r.call("all.vars", x.args[1])).tolist()
        others = [Symbol(name) for name in column_names(table) if name not in used]
        x = Call(x.function, (make_call("cbind", *others), x.args[1]), attrs=x.attrs)
    response, *keys = model_frame(r, x, table, subset, na_action).items()
    values = r.call("as.data.frame", response[1]) if len(dim_of(response[1]) or ()) == 2 else None
    return r.call(
        "aggregate.data.frame", values or make_frame([response]), make_frame(keys), fun, dots
    )


def _spread(r: Evaluator, results: list[Value], sizes: Array) -> Any:
    """Each group's result recycled to its size, and all of them joined."""
    counts = np.fromiter(map(length, results), np.intp, len(results))
    if not counts.all():
        raise RError("replacement has length zero")
    if (sizes % counts).any():
        warn("number of items to replace is not a multiple of replacement length")
    joined = r.call("c", *results) if is_object(results[0]) else combine(results, use_names=False)
    if (counts == sizes).all():
        return joined
    within = run_positions(0, sizes)
    at = (counts.cumsum() - counts).repeat(sizes) + within % counts.repeat(sizes)
    return take_column_rows(joined, at)


def _averaged(r: Evaluator, x: Vector, items: list[Any], fun: Function) -> Value:
    items = items[0].data if len(items) == 1 and isinstance(items[0], RList) else items
    if len(x) and not all(map(length, items)):
        raise RError("group length is 0 but data length > 0")
    rows = _occupied_groups(list(map(as_factor, items)), len(x))
    if (running := running_in_runs(fun, x, rows.sizes, rows.lined_up)) is not None:
        return r.call("[<-", x, one_based(rows.places), value=running)
    results = group_results(r, fun, x, rows, Dots([]))
    if not len(results):
        return x
    items = results.elements() if isinstance(results, RList) else []
    if items and set(map(type, items)) == {float}:
        results = doubles(items)
    if isinstance(results, RList):
        joined = _spread(r, items, rows.sizes)
    elif x.attrs or results.rank < x.rank or (each := rows.spread(results.data)) is None:
        joined = results.like(results.data.repeat(rows.sizes))
    else:
        return results.like(each)
    return r.call("[<-", x, one_based(rows.places), value=joined)


@builtin("ave(x, ..., FUN = mean)")
def average_by_group(r: Evaluator, x: Lazy, dots: Dots, fun: Function) -> Value:
    """Each value replaced by the mean, or another statistic, of its group."""
    values = x.force()  # R evaluates the groups first
    if inherits(values, "POSIXlt"):
        times = _averaged(r, r.call("as.POSIXct", values), dots.values, fun)
        return r.call("as.POSIXlt", times)
    return _averaged(r, as_vector(values), dots.values, fun)
