"""`[`, `[[` and `$`, without dispatch. A result never shares its data array with the source."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.runtime.attributes import inherits, names_of
from rlite.runtime.build import SCALAR_CLASSES, boxed, name_attrs, shape_attrs, simplest
from rlite.runtime.code import MISSING, Call
from rlite.runtime.coerce import call_to_list, list_to_call
from rlite.runtime.deferred import IntegerRange, deferred, picker
from rlite.runtime.environment import Environment
from rlite.runtime.errors import RError
from rlite.runtime.letters import BLOCK
from rlite.runtime.subscripts import (
    axis_positions,
    axis_texts,
    cell_positions,
    flat_positions,
    line_position,
    number_positions,
    out_of_bounds,
    partial_position,
    positions,
    single_position,
)
from rlite.runtime.texts import narrowed
from rlite.runtime.unmade_texts import picked_texts
from rlite.runtime.values import (
    Array,
    Atomic,
    Attrs,
    Character,
    Double,
    Integer,
    Logical,
    Pairlist,
    RList,
    Value,
    Vector,
    type_of,
)

_FEW_LABELS = 200
_TRUTH = np.dtype(bool)


def not_subsettable(x: Value) -> RError:
    message = f"object of type '{type_of(x)}' is not subsettable"
    return RError(message, classes=("notSubsettableError",))


def gather(x: Vector, at: Array, has_na: bool = False) -> Any:
    """The data of `x` at zero-based positions; with `has_na`, -1 gives NA."""
    pick = None if type(x) is x.plain or has_na else picker(x)
    if pick is not None and (picked := pick(at)) is not None:
        return picked
    data = x.data
    if type(data) is list:
        return [data[place] if place >= 0 else None for place in at.tolist()]
    if not has_na:
        return data.take(at)
    result = data.take(at) if len(data) else np.empty(len(at), dtype=data.dtype)
    result[(at < 0).nonzero()[0]] = x.na
    return result


class _Picked:
    """Some of the labels of a deferred vector, such as row numbers that are yet to be written."""

    def __init__(self, source: Vector, places: Array) -> None:
        self.source, self.places = source, places

    def __call__(self, at: Array | None = None) -> Array:
        return gather(self.source, self.places if at is None else self.places.take(at))


def _taken_labels(labels: Any, at: Array, has_na: bool) -> Character:
    is_many = len(at) > _FEW_LABELS and not has_na and isinstance(labels, Character)
    if is_many and type(labels) is not Character and not hasattr(labels, "forms"):
        earlier = picker(labels)
        if isinstance(earlier, _Picked):
            labels, at = earlier.source, earlier.places.take(at)
        picked = _Picked(labels, narrowed(at, len(labels)))
        return deferred(Character, len(at), picked, pick=picked)
    if len(at) > BLOCK and not has_na and (texts := picked_texts(boxed(labels), at)) is not None:
        return texts.vector()
    if type(labels) is Character and not has_na:
        return Character(labels.data[at])
    return Character(gather(boxed(labels), at, has_na))


def take(x: Vector, at: Array, has_na: bool = False) -> Any:
    """`x[at + 1]`: names follow, and a factor stays one."""
    cls, own = RList if type(x) is Pairlist else x.plain, x.attrs
    if not own:
        if len(at) > BLOCK and not has_na and (texts := picked_texts(x, at)) is not None:
            return texts.vector()
        return cls(gather(x, at, has_na))
    attrs: Attrs = {}
    if "names" in own:
        attrs["names"] = _taken_labels(own["names"], at, has_na)
    elif "dimnames" in own and (names := x.names) is not None:
        attrs["names"] = _taken_labels(Character(names), at, has_na)
    if "class" in own and "factor" in x.classes:
        for name in ("contrasts", "levels", "class"):
            if name in own:
                attrs[name] = own[name]
    return cls(gather(x, at, has_na), attrs or None)


def _subset_vector(x: Vector, index: Value, drop: bool) -> Vector:
    if index is MISSING:
        dropped = ("tsp",) if inherits(x, "factor") else ("tsp", "class")
        attrs = {name: value for name, value in (x.attrs or {}).items() if name not in dropped}
        return x.like(x.data.copy(), attrs or None)
    extent, is_array = len(x), x.attrs and "dim" in x.attrs
    found = (is_array and cell_positions(x, index)) or positions(index, extent, x)
    if found.end > extent:
        found = found.within(extent)
    result: Vector = take(x, found.at, found.has_na)
    if is_array and len(x.dim or ()) == 1 and (len(found.at) > 1 or not drop):
        shape = shape_attrs((len(found.at),))
        if (dimnames := x.attr("dimnames")) is not None:
            shape["dimnames"] = RList([result.attr("names")], dimnames.attrs)
        return result.with_attrs({"names": None, **shape})
    return result


def _remaining_names(labels: list[Any], kept: list[int]) -> Any:
    """The names of what is left of an array, with at most one axis `kept`."""
    if kept:
        return labels[kept[0]]
    named = [item for item in labels if item is not None]
    return named[0] if len(named) == 1 else None


def array_attrs(shape: Sequence[int], dimnames: RList | None, drop: bool) -> Attrs | None:
    """The attributes of an array of this shape, after dropping extents of one if `drop`."""
    if drop and 1 in shape:
        kept = [axis for axis, extent in enumerate(shape) if extent != 1]
        if len(kept) <= 1:
            return None if dimnames is None else name_attrs(_remaining_names(dimnames.data, kept))
        shape = [shape[axis] for axis in kept]
        if dimnames is not None:
            titles = None if (names := dimnames.names) is None else name_attrs(names[kept])
            dimnames = RList([dimnames.data[axis] for axis in kept], titles)
    elif drop and len(shape) == 1:
        return None if dimnames is None else name_attrs(dimnames.data[0])
    attrs = shape_attrs(shape)
    if dimnames is not None and (
        dimnames.data.count(None) < len(shape) or (dimnames.attrs and not drop) or 0 in shape
    ):
        attrs["dimnames"] = dimnames
    return attrs


def _matrix_data(x: Vector, dim: tuple[int, ...], rows: Array | None, columns: Any) -> Array:
    """None stands for all the rows, or all the columns."""
    by_column = x.data.reshape(dim[1], dim[0])
    if columns is None:
        return x.data.copy() if rows is None else by_column.take(rows, 1).ravel()
    if rows is None:
        return by_column.take(columns, 0).ravel()
    if len(columns) == 1:
        return by_column[columns.item()].take(rows)
    return by_column[columns[:, None], rows].ravel()


def _slab(x: Vector, dim: tuple[int, ...], axes: list[Any]) -> Array | None:
    """As `a[, , k]` is: None unless at most one subscript has several positions."""
    index: list[Any] = []
    several = 0
    for axis in axes:
        if axis is None:
            index.append(slice(None))
        elif len(axis.at) == 1:
            index.append(slice(at := axis.at.item(), at + 1))
        elif (several := several + 1) > 1:
            return None
        else:
            index.append(axis.at)
    return x.data.reshape(dim[::-1])[tuple(index[::-1])].flatten()


def _subset_array(x: Vector, args: Sequence[Value], drop: bool) -> Vector:
    dim, dimnames = x.dim, x.attr("dimnames")
    if dim is None or len(dim) != len(args):
        raise RError("incorrect number of dimensions")
    shape, has_na = list(dim), False
    axes: list[Any] = [None] * len(dim)  # stays None where the subscript is empty
    labels = None if dimnames is None else dimnames.data.copy()
    for k, index in enumerate(args):
        if index is not MISSING:
            axes[k] = found = axis_positions(x, k, dim[k], index)
            shape[k], has_na = len(found.at), has_na or found.has_na
            if labels and labels[k] is not None:
                labels[k] = _taken_labels(labels[k], found.at, found.has_na) if shape[k] else None
    data: Any = None
    if isinstance(x, Atomic) and not has_na:
        if len(dim) == 2:
            data = _matrix_data(x, dim, axes[0] and axes[0].at, axes[1] and axes[1].at)
        else:
            data = _slab(x, dim, axes)
    if data is None:
        every = [axis or positions(MISSING, n) for axis, n in zip(axes, dim, strict=True)]
        data = gather(x, flat_positions(dim, every).at, has_na)
    attrs = array_attrs(shape, RList(labels, dimnames.attrs) if labels else None, drop)
    if inherits(x, "factor"):
        attrs = {**(attrs or {}), "levels": x.attr("levels"), "class": x.attr("class")}
    return x.plain(data, attrs)


def _plain_subset(data: Array, index: Any) -> Array | None:
    """The commonest subscripts of a vector with no attributes; else None."""
    kind = type(index)
    if kind is Logical:
        if len(index.data) != len(data) or index.has_na():
            return None
        return data.take(index.data.view(_TRUTH).nonzero()[0])
    if kind is IntegerRange and type(run := index.pending) is range:
        is_within = run.step == 1 and run.start >= 1 and run.stop <= len(data) + 1
        return data[run.start - 1 : run.stop - 1].copy() if is_within else None
    if kind is Integer or kind is Double:
        found = number_positions(index.data, len(data))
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
    return x.plain(data.copy(), None if dimnames is None else name_attrs(dimnames.data[1 - axis]))


def subset(x: Value, args: Sequence[Value], drop: bool = True) -> Any:
    """`x[...]`; an empty subscript is MISSING."""
    if isinstance(x, Atomic) and drop:
        if (
            x.attrs is None
            and len(args) == 1
            and (x.plain is not Character or type(x) is Character)  # whose strings are made
            and (data := _plain_subset(x.data, args[0])) is not None
        ):
            return x.plain(data).element(0) if len(data) == 1 else x.plain(data)
        if len(args) == 2 and (args[0] is MISSING or args[1] is MISSING):
            index = args[args[0] is MISSING]
            if type(index) in SCALAR_CLASSES and (line := _matrix_line(x, *args)) is not None:
                return line
    if not isinstance(x, Vector):
        return _subset_other(x, args, drop)
    if len(args) > 1:
        result = _subset_array(x, args, drop)
    else:
        result = _subset_vector(x, args[0] if args else MISSING, drop)
    return simplest(result) if len(result) == 1 else result


def _subset_other(x: Value, args: Sequence[Value], drop: bool) -> Any:
    if x is None:
        return None
    if isinstance(x, Call):
        items = subset(call_to_list(x), args)
        return list_to_call(items) if len(items) else None
    if type(x) not in SCALAR_CLASSES:
        raise not_subsettable(x)
    return subset(boxed(x), args, drop)


def cell_position(x: Vector, args: Sequence[Value]) -> int:
    """The flat position of `x[[i, j, ...]]`."""
    dim = x.dim
    if dim is None or len(dim) != len(args):
        raise RError("incorrect number of subscripts")
    flat, stride = 0, 1
    for axis, (extent, index) in enumerate(zip(dim, args, strict=True)):
        names = None if type(index) in (int, float) else axis_texts(x.attr("dimnames"), axis)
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
