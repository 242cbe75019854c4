"""Lengths, names, dimensions and their labels."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.library.api import Evaluator, RError, Value, builtin, generic, method
from rlite.runtime.attributes import (
    attr,
    dim_of,
    inherits,
    is_object,
    label_strings,
    name_labels,
    names_of,
    set_attr,
)
from rlite.runtime.build import boxed, integers, numbered, shape_of, strings
from rlite.runtime.coerce import as_doubles, as_integers, as_vector
from rlite.runtime.combine import plain_type
from rlite.runtime.environment import Environment
from rlite.runtime.errors import check_length
from rlite.runtime.evaluator import current
from rlite.runtime.frames import is_frame, make_unique, row_count
from rlite.runtime.listing import listed_names
from rlite.runtime.runs import runs_of
from rlite.runtime.subset import take
from rlite.runtime.values import Array, Character, Integer, RList, RObject, Vector, length

_SCALARS = frozenset((bool, int, float, str))


def length_of(x: Value) -> int:
    """`length(x)`, with dispatch."""
    if not is_object(x):
        return length(x)
    count = current().call("length", x)
    return count if type(count) is int else int(as_doubles(count)[0])


def without_fields(x: Value) -> Any:
    """A `POSIXlt` as a `POSIXct`; by dispatch, so that only then is the calendar loaded."""
    return current().call("as.POSIXct", x) if inherits(x, "POSIXlt") else x


def extents(x: Value) -> tuple[int, ...] | None:
    """`dim(x)`, with dispatch."""
    if not isinstance(x, RObject) or not x.attrs:
        return None
    if "class" not in x.attrs or x.classes == ("table",):
        return dim_of(x)
    if isinstance(x, RList) and x.classes == ("data.frame",):
        return row_count(x), len(x.data)
    dim = current().call("dim", x)
    return None if dim is None else tuple(as_integers(dim).tolist())


@builtin("length(x)", dispatch=True)
def get_length(x: Value) -> int:
    """The number of elements."""
    return length(x)


@builtin("`length<-`(x, value)", dispatch=True)
def set_length(x: Value, value: Value) -> Value:
    """Cut a vector short, or pad it with NA."""
    if length(value) != 1:
        raise RError("wrong length for 'value' argument" if length(value) else "invalid value")
    if not (count := as_doubles(value)[0]) >= 0:
        raise RError("invalid value")
    if x is None and not count:
        return None
    vector = RList([]) if x is None else as_vector(x)
    at = np.arange(check_length(count))
    at[len(vector) :] = -1
    result: Vector = take(vector, at, has_na=True)
    if (names := result.names) is not None:
        names[len(vector) :] = ""
    return result


@builtin("lengths(x, use.names = TRUE)", dispatch=True)
def lengths(x: Value, use_names: bool) -> Value:
    """The length of each element of a list."""
    vector = as_vector(x)
    if not isinstance(vector, RList):
        counts: Array | list[int] = np.ones(len(vector))
    elif runs := runs_of(vector):
        counts = runs.sizes
    elif _SCALARS.issuperset(map(type, vector.data)):
        counts = np.ones(len(vector))
    elif plain_type(vector.data):
        counts = [len(item.data) for item in vector.data]
    else:
        counts = list(map(length_of, vector.data))
    attrs = {k: v for k, v in (shape_of(vector) or {}).items() if use_names or k == "dim"}
    return Integer(np.array(counts, dtype=np.int32), attrs or None)


@builtin("names(x)", dispatch=True)
def get_names(x: Value) -> Value:
    """The names of the elements, or NULL."""
    if isinstance(x, Environment):
        return strings(listed_names(x))
    if (names := attr(x, "names")) is not None:
        return names
    names = names_of(x)
    return None if names is None else Character(names)


@builtin("`names<-`(x, value)", dispatch=True)
def set_names(r: Evaluator, x: Value, value: Value) -> Value:
    """Name the elements; NULL removes the names."""
    return set_attr(x, "names", r.call("as.character", value) if is_object(value) else value)


@builtin("dim(x)", dispatch=True)
def get_dim(x: Value) -> Value:
    """The extents of a matrix, array or data frame; NULL for a vector."""
    return attr(x, "dim")


@builtin("`dim<-`(x, value)", dispatch=True)
def set_dim(x: Value, value: Value) -> Value:
    """Give a vector the shape of a matrix or array; NULL makes it a plain vector again."""
    if value is None and not isinstance(x, Vector):
        return x
    return set_attr(x, "dim", value).with_attrs({"names": None})


@builtin("dimnames(x)", dispatch=True)
def get_dimnames(x: Value) -> Value:
    """A list of the labels along each dimension, or NULL."""
    return attr(x, "dimnames")


@builtin("`dimnames<-`(x, value)", dispatch=True)
def set_dimnames(x: Value, value: Value) -> Value:
    """Label each dimension of a matrix or array."""
    return set_attr(x, "dimnames", value)


@builtin("nrow(x)")
def nrow(x: Value) -> int | None:
    """The number of rows; NULL for a vector."""
    dim = extents(x)
    return None if dim is None else dim[0]


@builtin("ncol(x)")
def ncol(x: Value) -> Value:
    """The number of columns; NULL for a vector."""
    dim = extents(x)
    if dim is None:
        return None
    return dim[1] if len(dim) > 1 else integers([Integer.na])


@builtin("NROW(x)")
def nrow_or_length(x: Value) -> int:
    """The number of rows, taking a vector as one column."""
    dim = extents(x)
    return length_of(x) if dim is None else dim[0]


@builtin("NCOL(x)")
def ncol_or_one(x: Value) -> int:
    """The number of columns, taking a vector as one column."""
    dim = extents(x) or ()
    return dim[1] if len(dim) > 1 else int(x is not None)


def _dimnames(r: Evaluator, x: Value) -> RList | None:
    dimnames: RList | None = r.call("dimnames", x) if is_object(x) else attr(x, "dimnames")
    return dimnames


def _axis_labels(r: Evaluator, x: Value, axis: int, do_null: bool, prefix: str) -> Value:
    dimnames = _dimnames(r, x)
    if dimnames is not None and len(dimnames) > axis and dimnames.data[axis] is not None:
        return dimnames.element(axis)
    count = ncol_or_one(x) if axis else nrow_or_length(x)
    return None if do_null else strings(numbered(count, prefix))


@builtin('rownames(x, do.NULL = TRUE, prefix = "row")')
def rownames(r: Evaluator, x: Value, do_null: bool, prefix: str) -> Value:
    """The row names of a matrix or data frame."""
    return _axis_labels(r, x, 0, do_null, prefix)


@builtin('colnames(x, do.NULL = TRUE, prefix = "col")')
def colnames(r: Evaluator, x: Value, do_null: bool, prefix: str) -> Value:
    """The column names of a matrix or data frame."""
    return attr(x, "names") if is_frame(x) else _axis_labels(r, x, 1, do_null, prefix)


def _with_axis_labels(r: Evaluator, x: Value, axis: int, value: Value) -> Value:
    dimnames = _dimnames(r, x)
    if dimnames is None:
        if value is None:
            return x
        dimnames = RList([None] * len(extents(x) or ()))
    if len(dimnames) <= axis:
        raise RError(
            "attempt to set 'colnames' on an object with less than two dimensions"
            if axis
            else "attempt to set 'rownames' on an object with no dimensions"
        )
    items = [value if place == axis else item for place, item in enumerate(dimnames)]
    labels = RList(items, dimnames.attrs)
    return r.call("dimnames<-", x, labels) if is_object(x) else set_attr(x, "dimnames", labels)


@builtin("`rownames<-`(x, value)")
def set_rownames(r: Evaluator, x: Value, value: Value) -> Value:
    """Name the rows of a matrix or data frame."""
    return r.call("row.names<-", x, value) if is_frame(x) else _with_axis_labels(r, x, 0, value)


@builtin("`colnames<-`(x, value)")
def set_colnames(r: Evaluator, x: Value, value: Value) -> Value:
    """Name the columns of a matrix or data frame."""
    return r.call("names<-", x, value) if is_frame(x) else _with_axis_labels(r, x, 1, value)


@builtin("unname(obj, force = FALSE)")
def unname(obj: Value, force: bool) -> Value:
    """The object without its names or dimnames."""
    if name_labels(obj) is not None:
        obj = set_attr(obj, "names", None)
    if is_frame(obj):
        return current().call("row.names<-", obj, None) if force else obj
    return obj if attr(obj, "dimnames") is None else boxed(obj).with_attrs({"dimnames": None})


generic(__name__, "labels(object, ...)")


@method("labels.default(object, ...)")
def labels_default(r: Evaluator, object: Value) -> Value:
    """The names or dimnames, with positions in place of those that are absent."""

    def filled_in(names: Value, count: int) -> Value:
        given = [""] * count if names is None else label_strings(names)
        return strings([name or str(place) for place, name in enumerate(given, start=1)])

    if (dim := extents(object)) is None:
        return filled_in(get_names(object), length(object))
    dimnames = _dimnames(r, object) or RList([None] * len(dim))
    return RList(list(map(filled_in, dimnames, dim)), dimnames.attrs)


@builtin('provideDimnames(x, sep = "", base = list(LETTERS), unique = TRUE)')
def provide_dimnames(r: Evaluator, x: Value, sep: str, base: RList, unique: bool) -> Value:
    """Label the dimensions that have no labels."""
    dim = extents(x) or ()
    dimnames = _dimnames(r, x) or RList([None] * len(dim))
    items = list(dimnames)
    for axis in (axis for axis, item in enumerate(items) if item is None):
        texts = np.resize(label_strings(base.data[axis % len(base)]), dim[axis]).tolist()
        items[axis] = strings(make_unique(texts, sep) if unique else texts)
    return r.call("dimnames<-", x, RList(items, dimnames.attrs))
