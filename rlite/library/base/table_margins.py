"""The totals of a table, and its cells as shares of them."""

from __future__ import annotations

import numpy as np

from rlite.library.api import (
    Evaluator,
    RError,
    Value,
    builtin,
)
from rlite.library.base.tables import (
    titles_of,
)
from rlite.runtime import summation
from rlite.runtime.attributes import inherits, is_numeric, names_of
from rlite.runtime.build import (
    from_array,
    shape_attrs,
)
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.ordering import match_items
from rlite.runtime.subscripts import positions
from rlite.runtime.values import (
    Array,
    Character,
    Double,
    Integer,
    RList,
    Vector,
    length,
)


def margin_axes(x: Vector, margin: Value) -> list[int]:
    """The zero-based dimensions that numbers or names pick."""
    count = len(x.dim or ())
    if isinstance(margin, (str, Character)):
        axes = match_items(as_strings(margin).tolist(), titles_of(x))
        if (axes < 0).any():
            raise RError("not all elements of 'MARGIN' are names of dimensions")
        return axes.tolist()
    found = positions(margin, count)
    if found.has_na or found.end > count or len(set(found.at.tolist())) < len(found.at):
        raise RError("'MARGIN' does not match dim(X)")
    return found.at.tolist()


def _sums(x: Vector, axes: list[int]) -> Array:
    """Sums over the other dimensions, which stay with an extent of one."""
    if isinstance(x, (Character, RList)):
        raise RError(f"invalid 'type' ({x.kind}) of argument")
    values = as_doubles(x).reshape(x.dim or -1, order="F")
    others = tuple(axis for axis in range(values.ndim) if axis not in axes)
    return values.sum(axis=others, keepdims=True, dtype=np.longdouble).astype(np.float64)


@builtin("marginSums(x, margin = NULL)", aliases=("margin.table",))
def margin_sums(r: Evaluator, x: Vector, margin: Value) -> Value:
    """The totals of a table over all dimensions but those in `margin`."""
    if x.dim is None:
        if not is_numeric(x):
            raise RError("'x' is not an array")
        x = x.replace_attrs(shape_attrs((len(x),)))
    if not length(margin):
        return r.call("sum", x)
    axes, dim = margin_axes(x, margin), x.dim or ()
    sums = np.moveaxis(_sums(x, axes), axes, range(len(axes)))
    dimnames, titles = x.dimnames or [None] * len(dim), names_of(x.attr("dimnames"))
    attrs = shape_attrs(
        [dim[axis] for axis in axes],
        [dimnames[axis] for axis in axes],
        None if titles is None else titles[axes],
    )
    result: Vector = (
        from_array(sums) if isinstance(x, Double) else Integer(as_integers(from_array(sums)))
    )
    return result.with_attrs({**attrs, "class": x.attr("class") if inherits(x, "table") else None})


@builtin("proportions(x, margin = NULL)", aliases=("prop.table",))
def proportions(r: Evaluator, x: Vector, margin: Value) -> Value:
    """The cells of a table as shares of the total, or of their row or column."""
    if not length(margin):
        if isinstance(x, (Integer, Double)) and len(x) and x.classes in ((), ("table",)):
            shares = as_doubles(x)
            return Double(shares / summation.total(shares), x.attrs)
        return r.call("/", x, r.call("sum", x))
    if inherits(x, "data.frame") or x.dim is None:
        raise RError("'x' is not an array")
    shares = as_doubles(x).reshape(x.dim, order="F") / _sums(x, margin_axes(x, margin))
    return from_array(shares, x.attrs)
