"""Data frames: lists of equally long columns, with row names."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from rlite.estimation.threads import LONG, in_threads
from rlite.runtime.attributes import attr, dim_of, inherits, is_object
from rlite.runtime.build import boxed, class_attr, from_array, strings, to_value
from rlite.runtime.code import MISSING
from rlite.runtime.coerce import as_strings
from rlite.runtime.deferred import RowNumbers, deferred, integer_range, picker
from rlite.runtime.environment import Environment
from rlite.runtime.evaluator import current
from rlite.runtime.formal import is_formal
from rlite.runtime.ordering import one_based
from rlite.runtime.subset import gather, subset, take
from rlite.runtime.values import (
    NA_INTEGER,
    Array,
    Atomic,
    Attrs,
    Character,
    RList,
    Value,
    Vector,
    length,
)

FRAME_CLASS = class_attr("data.frame")
_SHORT = 200
_KEPT_BY_ROWS = {
    ("factor",): {"class", "levels"},
    ("ordered", "factor"): {"class", "levels"},
    ("Date",): {"class"},
    ("POSIXct", "POSIXt"): {"class", "tzone"},
}


def is_frame(x: Value) -> bool:
    if not isinstance(x, RList) or not x.attrs:
        return False
    if x.attrs.get("class") is FRAME_CLASS or "data.frame" in x.classes:
        return True
    return "row.names" in x.attrs and is_formal(x)  # of a class that contains "data.frame"


def row_count(x: Value) -> int:
    """`NROW(x)`: the rows of a data frame or matrix, else the length."""
    if isinstance(x, RList) and x.attrs:
        if is_frame(x):
            rows = x.attrs.get("row.names")
            return rows.pending if type(rows) is RowNumbers else length(rows)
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
    return deferred(
        Character, length(names), lambda: as_strings(names), pick=partial(_written_rows, names)
    )


def _written_rows(numbers: Vector, at: Array) -> Array:
    return as_strings(
        one_based(at) if isinstance(numbers, RowNumbers) else numbers.like(numbers.data[at])
    )


def are_unwritten_rows(names: Value) -> bool:
    """Whether `row_names` has yet to write these from numbers, so they are distinct and not NA."""
    return isinstance(names, Character) and getattr(picker(names), "func", None) is _written_rows


def make_frame(columns: Mapping[str, Any] | Iterable[tuple[str, Any]], rows: Any = None) -> RList:
    """A data frame of columns of equal length, unchecked. `rows` is the row names or a count."""
    pairs = list(columns.items() if isinstance(columns, Mapping) else columns)
    data = [item if isinstance(item, Vector) else boxed(to_value(item)) for _, item in pairs]
    if rows is None:
        rows = row_count(data[0]) if data else 0
    attrs: Attrs = {
        "names": strings([name for name, _ in pairs]),
        "class": FRAME_CLASS,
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


def is_bare(column: Vector) -> bool:
    """Whether any rows of a column have just its attributes."""
    attrs = column.attrs
    return not attrs or _KEPT_BY_ROWS.get(column.classes) == attrs.keys()


def take_column_rows(column: Value, at: Array, has_na: bool = False) -> Any:
    """The zero-based rows `at` of a column, which may be a matrix or have a class of its own."""
    if isinstance(column, Atomic) and (not column.attrs or is_bare(column)):
        if column.plain is Character and not column.attrs:
            return take(column, at, has_na)
        data = gather(column, at, True) if has_na else column.data.take(at)
        return column.plain(data, column.attrs)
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


def _are_distinct(at: Array) -> bool:
    if len(at) <= _SHORT:
        return len(set(at.tolist())) == len(at)
    if not np.count_nonzero(at[1:] <= at[:-1]):
        return True
    seen = np.zeros(at.max() + 1, dtype=bool)
    seen[at] = True
    return np.count_nonzero(seen) == len(at)


def _taken_row_names(names: Vector, at: Array, has_na: bool) -> Vector:
    def picked() -> Vector:
        if isinstance(names, RowNumbers) and not has_na:
            return one_based(at)
        return names.like(gather(names, at, has_na))

    def unique() -> Array:
        texts = ["NA" if name is None else name for name in as_strings(picked()).tolist()]
        return strings(make_unique(texts)).data

    return deferred(Character, len(at), unique) if has_na or not _are_distinct(at) else picked()


def _holds_numbers(column: Value) -> bool:
    return isinstance(column, Atomic) and not isinstance(column, Character) and is_bare(column)


def take_all_rows(columns: list[Any], at: Array, has_na: bool = False) -> list[Any]:
    """`take_column_rows` of each column."""
    if len(at) < LONG or has_na:
        return [take_column_rows(column, at, has_na) for column in columns]
    bare = [k for k, column in enumerate(columns) if _holds_numbers(column)]
    parts = in_threads(lambda data: data.take(at), [columns[k].data for k in bare])
    taken = {
        k: columns[k].like(data, columns[k].attrs) for k, data in zip(bare, parts, strict=True)
    }
    return [taken.get(k) or take_column_rows(column, at) for k, column in enumerate(columns)]


def take_rows(frame: RList, at: Array, has_na: bool = False) -> RList:
    """`frame[at + 1, , drop = FALSE]`; with `has_na`, -1 gives a row of NA."""
    return frame_of_rows(frame, take_all_rows(frame.data, at, has_na), at, has_na)


def frame_of_rows(frame: RList, columns: list[Any], at: Array, has_na: bool = False) -> RList:
    """`take_rows`, given the rows of each column."""
    names = _taken_row_names(boxed(frame.attr("row.names")), at, has_na)
    return RList(columns, {**(frame.attrs or {}), "row.names": names})


def as_environment(items: RList, parent: Environment | None) -> Environment:
    """An environment of a list's named elements, for evaluating code among a frame's columns."""
    names = items.names
    pairs = zip(() if names is None else names.tolist()[::-1], items.data[::-1])  # noqa: B905
    variables = dict(pairs)
    variables.pop("", None), variables.pop(None, None)
    return Environment(parent, variables)
