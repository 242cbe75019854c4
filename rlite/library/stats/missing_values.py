"""Finding and removing the cases that have missing values."""

from __future__ import annotations

import math
from functools import reduce

import numpy as np

from rlite.library.api import Dots, RError, Value, builtin, generic, method
from rlite.runtime.attributes import attr
from rlite.runtime.build import boxed, class_attr, integers
from rlite.runtime.coerce import as_logicals, as_strings
from rlite.runtime.evaluator import current
from rlite.runtime.frames import (
    is_frame,
    row_count,
    take_column_rows,
    take_rows,
    with_fixed_rows,
)
from rlite.runtime.subset import take
from rlite.runtime.values import Array, Atomic, Logical, RList, type_of


def incomplete_rows(x: Value) -> Array:
    """True for each row of a vector, matrix, data frame or list of these that has an NA."""
    vector = boxed(x)
    if isinstance(vector, Atomic):
        missing = vector.na_mask()
        if vector.attrs and (dim := vector.dim):
            return np.asarray(missing.reshape(math.prod(dim[1:]), dim[0]).any(axis=0))
        return missing
    if not isinstance(vector, RList):
        raise RError(f"invalid 'type' ({type_of(x)}) of argument")
    if "POSIXlt" in vector.classes:
        return as_logicals(current().call("is.na", x)) == 1
    items = [item for item in vector.data if item is not None]
    if is_table := is_frame(x):  # whose list columns are not looked into
        items = [item for item in items if not isinstance(item, RList) or is_frame(item)]
    parts = list(map(incomplete_rows, items))
    if len(set(map(len, parts))) > 1:
        raise RError("not all arguments have the same length")
    return (
        reduce(np.logical_or, parts) if parts else np.zeros(row_count(x) if is_table else 0, bool)
    )


@builtin("complete.cases(...)")
def complete_cases(dots: Dots) -> Value:
    """Which rows have no missing value in any of the arguments."""
    if all(item is None for item in dots):
        raise RError("no input has determined the number of cases")
    items = dots.values
    return Logical((~incomplete_rows(items[0] if len(items) == 1 else RList(items))).view(np.int8))


for _name in ("na.omit", "na.exclude", "na.fail", "na.action"):
    generic(__name__, f"{_name}(object, ...)")


def _without_incomplete(x: Value, kind: str) -> Value:
    vector = boxed(x)
    if not (is_frame(x) or (isinstance(vector, Atomic) and len(vector.dim or ()) <= 2)):
        return x
    missing = incomplete_rows(x)
    if not np.count_nonzero(missing):
        return with_fixed_rows(vector) if is_frame(x) else x
    dropped, kept = np.flatnonzero(missing), np.flatnonzero(~missing)
    if is_frame(x):
        numbers = attr(x, "row.names")
        names: Array | None = as_strings(take(boxed(numbers), dropped))
        result = take_rows(vector, kept)
    else:
        if len(vector.dim or ()) == 2:  # listed as they are met, column by column
            cells = np.flatnonzero(vector.na_mask()) % len(missing)
            dropped = cells[np.sort(np.unique(cells, return_index=True)[1])]
        labels = (vector.dimnames or [vector.names])[0]
        names = None if labels is None else labels[dropped]
        result = take_column_rows(x, kept)
    record = integers(dropped + 1, names).with_attrs({"class": class_attr(kind)})
    return result.with_attrs({"na.action": record})


@method("na.omit.default(object, ...)", aliases=("na.omit.data.frame",))
def omit_missing(object: Value) -> Value:
    """Drop the elements or rows that have missing values."""
    return _without_incomplete(object, "omit")


@method("na.exclude.default(object, ...)", aliases=("na.exclude.data.frame",))
def exclude_missing(object: Value) -> Value:
    """As `na.omit`, but a model's residuals and predictions get NA for the dropped rows."""
    return _without_incomplete(object, "exclude")


@method("na.fail.default(object, ...)")
def fail_on_missing(object: Value) -> Value:
    """The object itself, or an error if it has missing values."""
    if object is not None and incomplete_rows(object).any():
        raise RError("missing values in object")
    return object


@builtin("na.pass(object, ...)")
def pass_missing(object: Value) -> Value:
    """The object itself, missing values and all."""
    return object


@method("na.action.default(object, ...)")
def missing_record(object: Value) -> Value:
    """The record of the rows that were dropped for their missing values."""
    if isinstance(object, RList) and "na.action" in object:
        return object["na.action"]
    return attr(object, "na.action")
