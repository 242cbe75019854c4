"""R vectors and matrices as the arrays that model code works on, and back."""

from __future__ import annotations

from rlite.runtime.attributes import attr, dim_of
from rlite.runtime.build import boxed
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import Array, Character, Double, RObject, Value, Vector


def optional_doubles(x: Value) -> Array | None:
    return None if x is None else as_doubles(x)


def as_columns(x: Value) -> Array:
    """A matrix, or a vector as a matrix of one column."""
    data, dim = as_doubles(x), dim_of(x)
    return data.reshape(dim, order="F") if dim is not None and len(dim) == 2 else data[:, None]


def like(template: Value, data: Array) -> Double:
    """Numbers with the attributes of `template`."""
    return Double(data.ravel(order="F"), template.attrs if isinstance(template, RObject) else None)


def axis_labels(x: Value, axis: int) -> Character | None:
    """A matrix's row or column names, which may be deferred; a vector's names label its rows."""
    dimnames = attr(x, "dimnames")
    if dimnames is None:
        return boxed(attr(x, "names")) if axis == 0 and isinstance(x, Vector) else None
    return boxed(dimnames.data[axis]) if axis < len(dimnames) else None


def axis_names(x: Value, axis: int) -> Array | None:
    labels = axis_labels(x, axis)
    return None if labels is None else labels.data
