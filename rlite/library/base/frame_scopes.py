"""Evaluating code among the columns of a data frame: `with`, `within`, `subset`, `transform`."""

from __future__ import annotations

import numpy as np

from rlite.library.api import (
    MISSING,
    Caller,
    Dots,
    Environment,
    Evaluator,
    Lazy,
    LazyDots,
    Missing,
    Promise,
    RError,
    Value,
    generic,
    method,
)
from rlite.library.base.frame_building import data_frame
from rlite.library.base.frame_indexing import class_last, column_names
from rlite.library.base.frame_replacing import assign_frame
from rlite.runtime.build import boxed, named_list, strings
from rlite.runtime.code import Symbol
from rlite.runtime.frames import as_environment, is_frame, row_count, take_column_rows, take_rows
from rlite.runtime.values import Array, Logical, RList, Vector, type_of

generic(__name__, "with(data, expr, ...)")
generic(__name__, "within(data, expr, ...)")
generic(__name__, "subset(x, ...)")
generic(__name__, "transform(`_data`, ...)")


def _scope(data: Value, parent: Environment) -> Environment:
    if isinstance(data, Environment):
        return data
    if data is not None and not isinstance(data, RList):
        kind = type_of(data)
        raise RError("numeric 'envir' arg not of length one" if kind in ("double", "integer")
                     else f"invalid 'envir' argument of type '{kind}'")  # fmt: skip
    return as_environment(data or RList([]), parent)


@method("with.default(data, expr, ...)", visible=None)
def with_data(r: Evaluator, caller: Caller, data: Value, expr: Lazy) -> Value:
    """Evaluate an expression with the columns of a data frame or list as variables."""
    return r.eval(expr.expr, _scope(data, caller))


@method("within.data.frame(data, expr, ..., keepAttrs = TRUE)", aliases=("within.list",))
def within(r: Evaluator, caller: Caller, data: RList, expr: Lazy) -> Value:
    """A copy of the data with the changes that an expression makes to its columns."""
    scope = as_environment(data, caller)
    old = dict(scope.vars)
    r.eval(expr.expr, scope)
    names = list(dict.fromkeys([*reversed(scope.vars), *old]))
    values = RList([scope.get(name) if name in scope.vars else None for name in names])
    for name, value in zip(names, values.data, strict=True):
        if value is not old.get(name):
            is_empty = value is not None and is_frame(data) and not row_count(data)
            column = take_column_rows(value, np.arange(0)) if is_empty else value
            data = r.call("[[<-", data, name, value=column)
    return data


def _true_places(condition: Value) -> Logical:
    truth = boxed(condition)
    if not isinstance(truth, Logical):
        raise RError("'subset' must be logical")
    return Logical((truth.data == 1).view(np.int8))


def selected_columns(
    r: Evaluator, select: Promise | Missing, names: Array | None, env: Environment
) -> Value:
    """A column subscript, in which a column's name stands for its number."""
    if isinstance(select, Missing):
        return MISSING
    numbers = {name: place + 1 for place, name in enumerate(() if names is None else names)}
    return r.eval(select.expr, Environment(env, numbers))


@method("subset.default(x, subset, ...)")
def subset_default(r: Evaluator, x: Value, subset: Value) -> Value:
    """The elements or rows for which a condition is TRUE."""
    return r.call("[", x, _true_places(subset))


@method("subset.matrix(x, subset, select, drop = FALSE, ...)")
def subset_matrix(
    r: Evaluator,
    caller: Caller,
    x: Vector,
    subset: Value | Missing,
    select: Lazy | Missing,
    drop: bool,
) -> Value:
    """The rows of a matrix for which a condition is TRUE, and the columns in `select`."""
    rows = MISSING if subset is MISSING else _true_places(subset)
    columns = selected_columns(r, select, (x.dimnames or [None, None])[1], caller)
    return r.call("[", x, rows, columns, drop=drop)


def _is_ordinary(x: RList) -> bool:
    """Whether choosing all the columns would change nothing."""
    is_bare = len(x.attrs or ()) == 3 and x.classes == ("data.frame",)
    return is_bare and len(set(column_names(x))) == len(x)


@method("subset.data.frame(x, subset, select, drop = FALSE, ...)")
def subset_frame(
    r: Evaluator,
    caller: Caller,
    x: RList,
    subset: Lazy | Missing,
    select: Lazy | Missing,
    drop: bool,
    dots: LazyDots,
) -> Value:
    """The rows for which `subset`, evaluated among the columns, is TRUE."""
    for name, _ in dots.items():
        r.warn(f"extra argument ‘{name or ''}’ will be disregarded")
    if isinstance(subset, Missing):
        rows = Logical(np.ones(row_count(x), dtype=np.int8))
    else:
        rows = _true_places(r.eval(subset.expr, as_environment(x, caller)))
    columns = selected_columns(r, select, x.names, caller)
    if columns is MISSING and not drop and len(rows) == row_count(x) and _is_ordinary(x):
        return class_last(take_rows(x, rows.data.nonzero()[0]))
    return r.call("[", x, rows, True if columns is MISSING and len(x) else columns, drop=drop)


@method("transform.data.frame(`_data`, ...)", aliases=("transform.default",))
def transform(r: Evaluator, caller: Caller, data: Value, dots: LazyDots) -> RList:
    """A data frame with columns changed or added, each computed from the old columns."""
    frame = data
    if not (isinstance(frame, RList) and is_frame(frame)):
        frame = data_frame(r, Dots([Promise.of(data, Symbol("_data"))]), check_names=False)
    scope = as_environment(frame, caller)
    values = {name: r.eval(item.expr, scope) for name, item in dots.items() if name}
    changed = {name: value for name, value in values.items() if name in frame}
    added = {name: value for name, value in values.items() if name not in frame}
    if changed:
        frame = assign_frame(r, frame, Dots([strings(changed)]), named_list(changed))
    columns = Dots([frame, *added.values()], (None, *added))
    return data_frame(r, columns, check_names=False) if added else frame
