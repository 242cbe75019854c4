"""`[`, `[[` and `$`, without dispatch. A result never shares its data array with the source."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.runtime.attributes import inherits, names_of
from rlite.runtime.build import boxed, name_attrs, simplest
from rlite.runtime.coerce import call_to_list, list_to_call
from rlite.runtime.environment import Environment
from rlite.runtime.errors import RError
from rlite.runtime.subscripts import (
    Positions,
    axis_positions,
    cell_positions,
    flat_positions,
    out_of_bounds,
    partial_position,
    positions,
    single_position,
)
from rlite.runtime.values import (
    MISSING,
    Array,
    Atomic,
    Attrs,
    Call,
    Character,
    Integer,
    IntegerRange,
    Logical,
    Pairlist,
    RList,
    Value,
    Vector,
    type_of,
)


def not_subsettable(x: Value) -> RError:
    message = f"object of type '{type_of(x)}' is not subsettable"
    return RError(message, classes=("notSubsettableError",))


def gather(x: Vector, at: Array, has_na: bool = False) -> Any:
    """The data of `x` at zero-based positions; with `has_na`, -1 gives NA."""
    data = x.data
    if isinstance(x, RList):
        return [data[place] if place >= 0 else None for place in at.tolist()]
    if not has_na:
        return data.take(at)
    result = data.take(at) if len(data) else np.empty(len(at), dtype=data.dtype)
    result[at < 0] = x.na
    return result


def take(x: Vector, at: Array, has_na: bool = False) -> Any:
    """`x[at + 1]`: names follow, and a factor stays one."""
    cls = RList if isinstance(x, Pairlist) else x.plain
    if not x.attrs:
        return cls(gather(x, at, has_na))
    attrs: Attrs = {}
    if (names := x.names) is not None:
        attrs["names"] = Character(gather(Character(names), at, has_na))
    if inherits(x, "factor"):
        attrs |= {k: x.attrs[k] for k in ("contrasts", "levels", "class") if k in x.attrs}
    return cls(gather(x, at, has_na), attrs or None)


def _subset_vector(x: Vector, index: Value, drop: bool) -> Vector:
    if index is MISSING:
        return x.like(x.data.copy(), x.attrs)
    extent = len(x)
    found = (cell_positions(x, index) or positions(index, extent, x)).within(extent)
    result: Vector = take(x, found.at, found.has_na)
    if x.attrs and len(x.dim or ()) == 1 and (len(result) > 1 or not drop):
        shape: Attrs = {"dim": Integer(np.array([len(result)], dtype=np.int32))}
        if (dimnames := x.attr("dimnames")) is not None:
            shape["dimnames"] = RList([result.attr("names")], dimnames.attrs)
        return result.with_attrs({"names": None, **shape})
    return result


def array_attrs(shape: Sequence[int], dimnames: RList | None, drop: bool) -> Attrs | None:
    """The attributes of an array of this shape, after dropping extents of one if `drop`."""
    kept = [axis for axis, extent in enumerate(shape) if extent != 1 or not drop]
    if len(kept) <= 1 and drop:
        if dimnames is None:
            return None
        named = [item for item in dimnames.data if item is not None]
        names = dimnames.data[kept[0]] if kept else named[0] if len(named) == 1 else None
        return None if names is None else {"names": names}
    attrs: Attrs = {"dim": Integer(np.array([shape[axis] for axis in kept], dtype=np.int32))}
    if dimnames is not None:
        items = [dimnames.data[axis] for axis in kept]
        titles = dimnames.names
        if any(item is not None for item in items) or (titles is not None and not drop):
            attrs["dimnames"] = RList(items, None if titles is None else name_attrs(titles[kept]))
    return attrs


def _matrix_data(x: Atomic, dim: tuple[int, ...], args: Sequence[Value], axes: Any) -> Array:
    by_column = x.data.reshape(dim[1], dim[0])
    if args[1] is not MISSING:
        if args[0] is not MISSING:
            return by_column[axes[1].at[:, None], axes[0].at].ravel()
        return by_column.take(axes[1].at, axis=0).ravel()
    return by_column.take(axes[0].at, axis=1).ravel()


def _subset_array(x: Vector, args: Sequence[Value], drop: bool) -> Vector:
    dim = x.dim
    if dim is None or len(dim) != len(args):
        raise RError("incorrect number of dimensions")
    axes: list[Positions] = [axis_positions(x, k, dim[k], args[k]) for k in range(len(dim))]
    if len(dim) == 2 and isinstance(x, Atomic) and not axes[0].has_na and not axes[1].has_na:
        data = _matrix_data(x, dim, args, axes)
    else:
        cells = flat_positions(dim, axes)
        data = gather(x, cells.at, cells.has_na)
    dimnames = x.attr("dimnames")
    if dimnames is not None:
        picked = [
            None if item is None or not len(axis.at)
            else item if index is MISSING
            else Character(gather(boxed(item), axis.at, axis.has_na))
            for item, axis, index in zip(dimnames.data, axes, args, strict=True)
        ]  # fmt: skip
        dimnames = RList(picked, dimnames.attrs)
    attrs = array_attrs([len(axis.at) for axis in axes], dimnames, drop)
    if inherits(x, "factor"):
        attrs = {**(attrs or {}), "levels": x.attr("levels"), "class": x.attr("class")}
    return x.like(data, attrs)


def _plain_subset(x: Atomic, args: Sequence[Any]) -> Array | None:
    """The data for the commonest subscripts of a vector or a matrix with no names; else None."""
    data, index = x.data, args[0]
    if x.attrs is None and len(args) == 1:
        if type(index) is Logical and len(index.data) == len(data) and not index.has_na():
            return data.compress(index.data.view(bool))
        if type(index) in (int, float) and -len(data) <= index <= -1:
            return np.concatenate((data[: int(-index) - 1], data[int(-index) :]))
        if type(index) is IntegerRange and type(run := index.pending) is range:
            is_within = run.step == 1 and run.start >= 1 and run.stop <= len(data) + 1
            return data[run.start - 1 : run.stop - 1].copy() if is_within else None
    elif len(args) == 2 and x.attrs and len(x.attrs) == 1 and len(dim := x.dim or ()) == 2:
        rows, column = dim[0], args[1]
        if column is MISSING and type(index) in (int, float) and 1 <= index <= rows:
            return data[int(index) - 1 :: rows].copy()
        if index is MISSING and type(column) in (int, float) and 1 <= column <= dim[1]:
            return data[(int(column) - 1) * rows : int(column) * rows].copy()
    return None


def subset(x: Value, args: Sequence[Value], drop: bool = True) -> Any:
    """`x[...]`; an empty subscript is MISSING."""
    if isinstance(x, Atomic) and args and drop and (data := _plain_subset(x, args)) is not None:
        result = x.plain(data)
        return result.element(0) if len(data) == 1 else result
    if x is None:
        return None
    if isinstance(x, Call):
        items = subset(call_to_list(x), args)
        return list_to_call(items) if len(items) else None
    vector = boxed(x)
    if not isinstance(vector, Vector):
        raise not_subsettable(x)
    if len(args) <= 1:
        return simplest(_subset_vector(vector, args[0] if args else MISSING, drop))
    return simplest(_subset_array(vector, args, drop))


def cell_position(x: Vector, args: Sequence[Value]) -> int:
    """The flat position of `x[[i, j, ...]]`."""
    dim = x.dim
    if dim is None or len(dim) != len(args):
        raise RError("incorrect number of subscripts")
    flat, stride = 0, 1
    for extent, index, names in zip(dim, args, x.dimnames or [None] * len(dim), strict=True):
        position = single_position(index, extent, names)
        if not 0 <= position < extent:
            raise out_of_bounds()
        flat += position * stride
        stride *= extent
    return flat


def _element(x: Vector, position: int) -> Value:
    if x.attrs and inherits(x, "factor"):
        return take(x.with_attrs({"names": None}), np.array([position]))
    return x.element(position)


def subset2(x: Value, args: Sequence[Value], exact: bool = True) -> Any:
    """`x[[...]]`."""
    if x is None:
        return None
    if isinstance(x, Environment):
        name = simplest(args[0]) if len(args) == 1 else None
        name = name.data[0] if isinstance(name, Character) and len(name) == 1 else name
        if not isinstance(name, str):
            raise RError("wrong arguments for subsetting an environment")
        return x.get(name)
    vector = call_to_list(x) if isinstance(x, Call) else boxed(x)
    if not isinstance(vector, Vector):
        raise not_subsettable(x)
    if not args:
        raise RError("invalid subscript type 'symbol'")
    if len(args) > 1:
        return _element(vector, cell_position(vector, args))
    index = args[0]
    if isinstance(index, Atomic) and len(index) > 1:
        if not isinstance(vector, RList):
            raise RError("attempt to select more than one element in vectorIndex")
        for level, step in enumerate(index.elements()):
            if level and x is None:
                raise RError(f"no such index at level {level}")
            if level < len(index) - 1 and not isinstance(x, (RList, Call)):
                raise RError(f"recursive indexing failed at level {level}\n")
            x = subset2(x, (step,))
        return x
    if not exact and isinstance(index, str):
        position = partial_position(vector.names, index)
    else:
        position = single_position(index, len(vector), vector)
    if 0 <= position < len(vector):
        return _element(vector, position)
    if position < 0 and isinstance(vector, RList):
        return None
    raise out_of_bounds()


def dollar(x: Value, name: str) -> Any:
    """`x$name`."""
    if isinstance(x, (RList, Call)):
        position = partial_position(names_of(x), name)
        if position < 0:
            return None
        return x.data[position] if isinstance(x, RList) else x.args[position - 1]
    if isinstance(x, Environment):
        return x.get(name)
    if x is None:
        return None
    if isinstance(boxed(x), Atomic):
        raise RError("$ operator is invalid for atomic vectors")
    if type_of(x) == "S4":
        raise RError("$ operator not defined for this S4 class")
    raise not_subsettable(x)
