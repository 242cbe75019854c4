"""Data frames: lists of equally long columns, with row names."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from rlite.runtime.attributes import attr, dim_of, inherits, is_object
from rlite.runtime.build import boxed, class_attr, from_array, strings, to_value
from rlite.runtime.coerce import as_strings
from rlite.runtime.environment import Environment
from rlite.runtime.evaluator import current
from rlite.runtime.subset import gather, subset, take
from rlite.runtime.values import (
    MISSING,
    NA_INTEGER,
    Array,
    Attrs,
    Character,
    Integer,
    RList,
    RowNumbers,
    Value,
    Vector,
    deferred,
    integer_range,
    length,
)


def is_frame(x: Value) -> bool:
    return isinstance(x, RList) and inherits(x, "data.frame")


def row_count(x: Value) -> int:
    """`NROW(x)`: the rows of a data frame or matrix, else the length."""
    if isinstance(x, RList) and x.attrs:
        if inherits(x, "data.frame"):
            return length(x.attrs.get("row.names"))
        if inherits(x, "POSIXlt"):
            return max(map(length, x.data))
    dim = dim_of(x)
    return length(x) if dim is None else dim[0]


def has_automatic_rows(frame: Value) -> bool:
    return isinstance(attr(frame, "row.names"), RowNumbers)


def with_fixed_rows(frame: RList) -> RList:
    """Automatic row names made ordinary ones, which `as.matrix` and `cbind` keep."""
    if not has_automatic_rows(frame):
        return frame
    return frame.with_attrs({"row.names": integer_range(range(1, row_count(frame) + 1))})


def row_names(frame: Value) -> Character:
    """The row names as text, which is made only if something reads it."""
    names = boxed(attr(frame, "row.names"))
    if isinstance(names, Character):
        return names
    return deferred(Character, length(names), lambda: as_strings(names))


def make_frame(columns: Mapping[str, Any] | Iterable[tuple[str, Any]], rows: Any = None) -> RList:
    """A data frame of columns of equal length, unchecked. `rows` is the row names or a count."""
    pairs = list(columns.items() if isinstance(columns, Mapping) else columns)
    data = [boxed(to_value(column)) for _, column in pairs]
    if rows is None:
        rows = row_count(data[0]) if data else 0
    attrs: Attrs = {
        "names": strings([name for name, _ in pairs]),
        "class": class_attr("data.frame"),
    }
    attrs["row.names"] = RowNumbers(rows) if isinstance(rows, int) else boxed(to_value(rows))
    return RList(data, attrs)


def make_unique(names: Sequence[str], sep: str = ".") -> list[str]:
    """`make.unique`: number the repeats of each name."""
    taken, counts = set(names), dict[str, int]()
    if len(taken) == len(names):
        return list(names)
    result = []
    for name in names:
        if name not in counts:
            counts[name] = 0
            result.append(name)
            continue
        while (candidate := f"{name}{sep}{counts[name] + 1}") in taken:
            counts[name] += 1
        counts[name] += 1
        taken.add(candidate)
        result.append(candidate)
    return result


def take_column_rows(column: Value, at: Array, has_na: bool = False) -> Any:
    """The zero-based rows `at` of a column, which may be a matrix or have a class of its own."""
    vector = boxed(column)
    if not vector.attrs or (vector.dim is None and vector.classes in ((), ("factor",))):
        return take(vector, at, has_na)
    index = from_array(np.where(at < 0, NA_INTEGER, at + 1) if has_na else at + 1)
    if vector.dim is None or len(vector.dim) == 1:
        if not is_frame(vector):
            return boxed(current().call("[", vector, index))
    elif not is_object(vector):
        return subset(vector, (index, *[MISSING] * (len(vector.dim) - 1)), drop=False)
    return current().call("[", vector, index, MISSING, drop=False)


def _taken_row_names(names: Vector, at: Array, has_na: bool) -> Vector:
    is_distinct = not has_na and (
        len(at) < 2 or bool((at[1:] > at[:-1]).all()) or np.bincount(at).max() == 1
    )

    def picked() -> Vector:
        if isinstance(names, RowNumbers) and not has_na:
            return Integer((at + 1).astype(np.int32))
        return names.like(gather(names, at, has_na))

    if is_distinct:
        return picked()

    def unique() -> Array:
        texts = ["NA" if name is None else name for name in as_strings(picked()).tolist()]
        return strings(make_unique(texts)).data

    return deferred(Character, len(at), unique)


def take_rows(frame: RList, at: Array, has_na: bool = False) -> RList:
    """`frame[at + 1, , drop = FALSE]`; with `has_na`, -1 gives a row of NA."""
    columns = [take_column_rows(column, at, has_na) for column in frame.data]
    names = _taken_row_names(boxed(frame.attr("row.names")), at, has_na)
    return RList(columns, {**(frame.attrs or {}), "row.names": names})


def as_environment(items: RList, parent: Environment | None) -> Environment:
    """An environment of a list's named elements, for evaluating code among a frame's columns."""
    return Environment(parent, {name: item for name, item in reversed(items.items()) if name})
