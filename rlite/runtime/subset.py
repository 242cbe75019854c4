"""`[`, `[[` and `$`, without dispatch. A result never shares its data array with the source."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.runtime.attributes import inherits, names_of
from rlite.runtime.build import boxed, name_attrs, shape_attrs, simplest
from rlite.runtime.coerce import call_to_list, list_to_call
from rlite.runtime.environment import Environment
from rlite.runtime.errors import RError
from rlite.runtime.subscripts import (
    Positions,
    axis_positions,
    cell_positions,
    flat_positions,
    line_position,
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
    Double,
    Integer,
    IntegerRange,
    Logical,
    Pairlist,
    RList,
    Value,
    Vector,
    picker,
    type_of,
)


def not_subsettable(x: Value) -> RError:
    message = f"object of type '{type_of(x)}' is not subsettable"
    return RError(message, classes=("notSubsettableError",))


def gather(x: Vector, at: Array, has_na: bool = False) -> Any:
    """The data of `x` at zero-based positions; with `has_na`, -1 gives NA."""
    if type(x) is not x.plain and not has_na and (pick := picker(x)) is not None:
        return pick(at)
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
    if (labels := x.attrs.get("names")) is None and (names := x.names) is not None:
        labels = Character(names)
    if labels is not None:
        attrs["names"] = Character(gather(boxed(labels), at, has_na))
    if inherits(x, "factor"):
        attrs |= {k: x.attrs[k] for k in ("contrasts", "levels", "class") if k in x.attrs}
    return cls(gather(x, at, has_na), attrs or None)


def _subset_vector(x: Vector, index: Value, drop: bool) -> Vector:
    if index is MISSING:
        return x.like(x.data.copy(), x.attrs)
    extent = len(x)
    cells = cell_positions(x, index) if x.attrs and getattr(index, "attrs", None) else None
    found = (cells or positions(index, extent, x)).within(extent)
    result: Vector = take(x, found.at, found.has_na)
    if x.attrs and "dim" in x.attrs and len(x.dim or ()) == 1 and (len(result) > 1 or not drop):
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
    attrs = shape_attrs([shape[axis] for axis in kept])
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


def _plain_subset(data: Array, index: Any) -> Array | None:
    """The commonest subscripts of a vector with no attributes; else None."""
    kind = type(index)
    if kind is Logical:
        is_aligned = len(index.data) == len(data) and not index.has_na()
        return data.compress(index.data.view(np.bool_)) if is_aligned else None
    if kind is IntegerRange and type(run := index.pending) is range:
        is_within = run.step == 1 and run.start >= 1 and run.stop <= len(data) + 1
        return data[run.start - 1 : run.stop - 1].copy() if is_within else None
    if kind is Integer or kind is Double:
        found = positions(index, len(data))
        return None if found.has_na or found.end > len(data) else data.take(found.at)
    if (kind is float or kind is int) and -len(data) <= index <= -1:
        return np.concatenate((data[: int(-index) - 1], data[int(-index) :]))
    return None


def _matrix_line(x: Atomic, row: Any, column: Any) -> Vector | None:
    """One whole row or column, of several elements, of a matrix with no class; else None."""
    dim = x.dim
    if dim is None or len(dim) != 2 or "class" in (x.attrs or ()):
        return None
    axis = int(row is MISSING)
    place = line_position(x, axis, dim[axis], column if axis else row)
    if place < 0 or dim[1 - axis] < 2:
        return None
    data = x.data[place * dim[0] : (place + 1) * dim[0]] if axis else x.data[place :: dim[0]]
    dimnames = x.attr("dimnames")
    return x.plain(data.copy(), dimnames and name_attrs(dimnames.data[1 - axis]))


def subset(x: Value, args: Sequence[Value], drop: bool = True) -> Any:
    """`x[...]`; an empty subscript is MISSING."""
    if isinstance(x, Atomic) and drop:
        if (
            x.attrs is None
            and len(args) == 1
            and (data := _plain_subset(x.data, args[0])) is not None
        ):
            return x.plain(data).element(0) if len(data) == 1 else x.plain(data)
        is_line = len(args) == 2 and (args[0] is MISSING or args[1] is MISSING)
        if is_line and (line := _matrix_line(x, *args)) is not None:
            return line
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
        position = x.position(name) if isinstance(x, RList) else -1
        if position < 0 and (position := partial_position(names_of(x), name)) < 0:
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
