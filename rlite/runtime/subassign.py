"""`[<-`, `[[<-` and `$<-`, without dispatch.

Each takes a `box` that owns `x`, if there is one, and then changes `x` in place where it can.
Otherwise a vector that results has data of its own. Nothing is written until all checks pass.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.runtime.arithmetic import recycle
from rlite.runtime.attributes import most_attrs
from rlite.runtime.build import argument_labels, boxed, name_attrs, simplest, string_array
from rlite.runtime.code import MISSING, Call, Symbol
from rlite.runtime.coerce import as_strings, call_to_list, data_as, list_to_call
from rlite.runtime.environment import Environment, Owned
from rlite.runtime.errors import RError, check_length
from rlite.runtime.evaluator import warn
from rlite.runtime.subscripts import (
    Positions,
    axis_positions,
    cell_positions,
    flat_positions,
    positions,
    single_position,
)
from rlite.runtime.subset import cell_position, not_subsettable, subset2, take
from rlite.runtime.values import (
    Array,
    Atomic,
    Character,
    Raw,
    RList,
    Value,
    Vector,
    length,
    longer_labels,
    type_of,
)

NOT_A_MULTIPLE = "number of items to replace is not a multiple of replacement length"


def _grow_data(x: Vector, size: int, box: Owned | None) -> None:
    old = len(x.data)
    if isinstance(x, RList):
        x.data.extend([None] * (size - old))
        return
    buffer = None if box is None or x.data.base is not box.buffer else box.buffer
    if buffer is None or len(buffer) < size:
        buffer = np.empty(size if box is None else max(size, old * 2), dtype=x.data.dtype)
        buffer[:old] = x.data
        if box is not None:
            box.buffer = buffer
    buffer[old:size] = x.na
    x.data = buffer[:size]


def _grow(x: Vector, found: Positions, box: Owned | None) -> None:
    """Lengthen a vector that nothing else refers to."""
    old, size = len(x), check_length(found.end)
    names = x.names
    _grow_data(x, size, box)
    if x.attrs or found.new_names:
        attrs = {k: v for k, v in most_attrs(x).items() if k != "tsp"}
        if names is not None or found.new_names:
            added = string_array(found.new_names or [""] * (size - old))
            known = x.attr("names")
            if not isinstance(known, Character):
                known = Character(np.full(old, "", dtype=object) if names is None else names)
            attrs = {"names": longer_labels(known, added), **attrs}
        x.attrs = attrs or None


def _store(x: Vector, found: Positions, value: Vector, box: Owned | None) -> Vector:
    """Write `value`, recycled, at positions that have been checked."""
    cls, items, at = x.plain, value.data, found.at
    if value.plain is not cls:
        if isinstance(x, Raw) != isinstance(value, Raw) and max(x.rank, value.rank) < RList.rank:
            raise RError(
                f"incompatible types (from {value.kind} to {x.kind}) in subassignment type fix"
            )
        cls = cls if x.rank >= value.rank else value.plain
        items = data_as(value, cls)
    if found.has_na:
        if len(items) > 1:
            raise RError("NAs are not allowed in subscripted assignments")
        at = at[at >= 0]
    if box is None or box.pins or cls is not x.plain:
        becomes_list = x.rank < RList.rank <= cls.rank
        attrs = name_attrs(x.names) if becomes_list else x.attrs
        x, box = cls(data_as(x, cls).copy(), attrs), None
    if found.end > len(x.data):
        _grow(x, found, box)
    if not len(at):
        return x
    if isinstance(x, RList):
        for place, item in zip(at.tolist(), recycle(items, len(at)), strict=True):
            x.data[place] = item
            if box is not None:
                box.children.pop(place, None)
    else:
        x.data[at] = items if len(items) in (1, len(at)) else recycle(items, len(at))
    return x


def _without(x: RList, at: Array) -> Vector:
    if len(at) == 1 and 0 <= (place := at.item(0)) < len(x) and set(x.attrs or ()) <= {"names"}:
        (items := x.data.copy()).pop(place)
        if (names := x.names) is None:
            return x.like(items)
        return x.like(
            items, {"names": Character(np.concatenate((names[:place], names[place + 1 :])))}
        )
    keep = np.ones(len(x), dtype=bool)
    keep[at[(at >= 0) & (at < len(x))]] = False
    if keep.all():
        return x.like(x.data.copy(), x.attrs)
    kept = take(x, keep.nonzero()[0])
    return x.like(kept.data, {**(kept.attrs or {}), **most_attrs(x)} or None)


def _replacement_vector(x: Vector, value: Value) -> Vector:
    vector = x.like(x.data[:0]) if value is None else boxed(value)
    if isinstance(vector, Vector):
        return vector
    if isinstance(x, RList):
        return RList([value])
    raise RError(
        f"incompatible types (from {type_of(value)} to {x.kind}) in subassignment type fix"
    )


def _edit_call(call: Call, items: Vector) -> Value:
    return list_to_call(items).replace_attrs(call.attrs) if len(items) else None


def _target(x: Value, value: Value) -> Vector:
    """The vector that a scalar or NULL stands for, when `value` goes into it."""
    if x is None:
        model = boxed(value)
        return model.like(model.data[:0]) if isinstance(model, Vector) else RList([])
    if not isinstance(vector := boxed(x), Vector):
        raise not_subsettable(x)
    return vector


def assign_subset(x: Value, args: Sequence[Value], value: Value, box: Owned | None = None) -> Any:
    """`x[...] <- value`."""
    if isinstance(x, Vector):
        target: Any = x
    elif isinstance(x, Call):
        return _edit_call(x, assign_subset(call_to_list(x), args, value))
    elif x is None and not length(value):
        return None
    else:
        target = _target(x, value)
    if len(args) <= 1:
        index = args[0] if args else MISSING
        cells = cell_positions(target, index) if target.attrs else None
        found = cells or positions(index, len(target.data), target)
        if isinstance(index, (str, Character)) and not cells and len(target.dim or ()) == 1:
            names = name_attrs(target.names) or {}  # assigning by name leaves a named vector
            target, box = target.replace_attrs({**names, **most_attrs(target)} or None), None
        if value is None and isinstance(target, RList):
            if found.end > len(target) and not found.new_names:  # R first lengthens the list
                target = _store(target, Positions(found.at[:0], end=found.end), RList([]), None)
            return _without(target, found.at)
    else:
        dim = target.dim
        if dim is None or len(dim) != len(args):
            on_matrix = " on matrix" if len(args) == 2 else ""
            raise RError(f"incorrect number of subscripts{on_matrix}")
        axes = [axis_positions(target, k, dim[k], args[k]) for k in range(len(dim))]
        found = flat_positions(dim, axes)
    items = value if isinstance(value, Vector) else _replacement_vector(target, value)
    if count := len(found.at):
        if not (size := len(items.data)):
            raise RError("replacement has length zero")
        if count % size:
            if len(args) > 1:
                raise RError(NOT_A_MULTIPLE)
            warn(NOT_A_MULTIPLE)
    return _store(target, found, items, box)


def _element_positions(x: Vector, args: Sequence[Value]) -> Positions:
    if len(args) > 1:
        if len(x.dim or ()) != len(args):
            raise RError("[[ ]] improper number of subscripts")
        return Positions(np.array([cell_position(x, args)]))
    if not args or args[0] is MISSING:
        raise RError("[[ ]] with missing subscript")
    index = args[0]
    position = single_position(index, len(x), x)
    if position >= 0:
        return Positions(np.array([position]), False, position + 1)
    if not isinstance(index, (str, Character, Symbol)):
        raise RError("[[ ]] subscript out of bounds")
    return Positions(np.array([len(x)]), False, len(x) + 1, (as_strings(index)[0],))


def assign_subset2(x: Value, args: Sequence[Value], value: Value, box: Owned | None = None) -> Any:
    """`x[[...]] <- value`."""
    if isinstance(x, Environment):
        name = boxed(args[0]) if len(args) == 1 else None
        if not isinstance(name, Character) or len(name) != 1:
            raise RError("wrong args for environment subassignment")
        if name.data[0] == "":
            raise RError("attempt to use zero-length variable name")
        x.set(name.data[0] or "NA", value)
        return x
    if isinstance(x, Call):
        return _edit_call(x, assign_subset2(call_to_list(x), args, value))
    if x is None and value is None:
        return None
    target = RList([]) if x is None else boxed(x)
    if not isinstance(target, Vector):
        raise not_subsettable(x)
    index = args[0] if len(args) == 1 else None
    if isinstance(index, Atomic) and len(index) > 1:
        if not isinstance(target, RList):
            raise RError("[[ ]] subscript out of bounds")
        head, rest = index.element(0), simplest(index.like(index.data[1:]))
        value = assign_subset2(subset2(target, (head,)), (rest,), value)
        args = (head,)
    found = _element_positions(target, args)
    if isinstance(target, RList):
        if value is None and len(args) == 1:
            return _without(target, found.at)
        return _store(target, found, RList([value]), box)
    if not length(value):
        raise RError("replacement has length zero")
    item = boxed(value)
    if isinstance(item, Atomic) and len(item) > 1:
        raise RError("more elements supplied than there are to replace")
    return _store(target, found, item if isinstance(item, Atomic) else RList([value]), box)


def assign_dollar(x: Value, name: str, value: Value, box: Owned | None = None) -> Any:
    """`x$name <- value`."""
    vector = boxed(x)
    if isinstance(vector, Atomic):
        if len(vector):
            warn("Coercing LHS to a list")
        x, box = RList(vector.elements(), vector.attrs), None
    return assign_subset2(x, (name,), value, box)


def with_parts(x: RList, parts: dict[str, Value]) -> RList:
    """A list with these elements set; NULL removes one."""
    known = dict(x.items())
    if len(known) < len(x) or "" in known or None in known or x.attr("dim") is not None:
        for name, part in parts.items():
            x = assign_dollar(x, name, part)
        return x
    merged = {k: v for k, v in (known | parts).items() if v is not None or k not in parts}
    return RList(
        list(merged.values()), {**(x.attrs or {}), "names": argument_labels(tuple(merged))}
    )
