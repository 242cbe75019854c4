"""The commonest assignments to part of a variable, in place. Each says whether it could be done."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rlite.interpreter.indexing import (
    array_offset,
    cell_offset,
    element_position,
)
from rlite.runtime.attributes import is_object
from rlite.runtime.code import MISSING
from rlite.runtime.environment import Environment, Owned
from rlite.runtime.subscripts import line_position
from rlite.runtime.values import Atomic, Character, Double, Integer, Logical, RList, Value

_OWNABLE = frozenset((Double, Integer, Logical, Character, RList))
_SHORT = 1000  # elements, which it is no loss to copy in vain
FITS = {(Double, float), (Double, int), (Integer, int), (Logical, bool), (Character, str)}


def set_element(box: Any, i: Any, value: Any) -> bool:
    """`x[i] <- value` in place, for one number or name in an owned vector; else False."""
    if type(box) is not Owned or box.pins:
        return False
    x = box.value
    if (type(x), type(value)) not in FITS:
        is_named_number = type(value) is Double is type(x) and len(value.data) == 1
        return is_named_number and set_element(box, i, value.data.item())
    if x.attrs is not None and "class" in x.attrs:
        return False
    size, is_number = len(x.data), type(i) is int or type(i) is float
    place = int(i) - 1 if is_number and 1 <= i <= size else element_position(x, i)
    if place >= 0:
        x.data[place] = value
        return True
    room = box.buffer
    if (
        fits := is_number
        and i == size + 1
        and x.attrs is None
        and room is not None
        and size < len(room)
    ):
        room[size] = value
        x.data = room[: size + 1]
    return fits


def set_item(box: Any, i: Any, value: Value) -> bool:
    """The same for `x[[i]] <- value`, where `x` may also be a list or an environment."""
    if type(box) is not Owned or type(x := box.value) is not RList:
        return (
            set_member(box, i, value)
            if type(i) is str and type(box) is not Owned
            else set_element(box, i, value)
        )
    if box.pins or (x.attrs is not None and "class" in x.attrs):
        return False
    if (place := element_position(x, i)) >= 0 and value is not None:
        x.data[place] = value
        box.children.pop(place, None)
    elif x.attrs is not None or type(i) not in (int, float):
        return False
    elif value is not None and i == len(x.data) + 1:
        x.data.append(value)
    elif value is None and i == len(x.data) > 0:
        box.children.pop(place, None)
        x.data.pop()
    else:
        return False
    return True


def set_member(box: Any, name: str, value: Value) -> bool:
    """The same for `x$name <- value`."""
    if type(box) is Owned:
        return type(box.value) is RList and set_item(box, name, value)
    if is_plain := isinstance(box, Environment) and name != "" and box.attrs is box.locks is None:
        box.set(name, value)
    return is_plain


def _fits_line(x: Atomic, value: Any, size: int) -> bool:
    are_whole = type(x) is Double and isinstance(value, Integer) and not value.has_na()
    return (are_whole or type(value) is type(x)) and len(value.data) == size


def set_cell(box: Any, i: Any, j: Any, value: Any) -> bool:
    """The same for `x[i, j] <- value`, where one subscript may be empty."""
    if type(box) is not Owned or box.pins or not isinstance(x := box.value, Atomic):
        return False
    fits = (type(x), type(value)) in FITS
    if i is not MISSING and j is not MISSING:
        if fits := fits and (offset := cell_offset(x, i, j)) >= 0:
            x.data[offset] = value
        return fits
    dim, axis = x.dim, int(i is MISSING)
    if dim is None or len(dim) != 2 or is_object(x):
        return False
    if not fits and not _fits_line(x, value, dim[1 - axis]):
        return False
    value = value if fits else value.data
    if (place := line_position(x, axis, dim[axis], j if axis else i)) < 0:
        return False
    x.data[slice(place * dim[0], (place + 1) * dim[0]) if axis else slice(place, None, dim[0])] = (
        value
    )
    return True


def set_in_cube(box: Any, i: Any, j: Any, k: Any, value: Any) -> bool:
    """The same for `x[i, j, k] <- value`."""
    offset = array_offset(box.value, (i, j, k)) if type(box) is Owned else -1
    return offset >= 0 and set_element(box, offset + 1, value)


# For an operator and its number of subscripts.
SETTERS: dict[Any, Callable[..., bool]] = {
    ("[", 1): set_element, ("[[", 1): set_item, ("$", 1): set_member, ("[", 2): set_cell,
    ("[", 3): set_in_cube,
}  # fmt: skip


def newly_owned(variables: dict[str, Any], name: str) -> Owned | None:
    """Give a variable that shares a short vector a copy of its own, and give the new box."""
    x: Any = variables.get(name)
    if type(x) not in _OWNABLE or len(x.data) > _SHORT or (x.attrs and "class" in x.attrs):
        return None
    box = variables[name] = Owned(type(x)(x.data.copy(), x.attrs))
    return box


def outer_binding(env: Environment, name: str) -> Any:
    """What `name[i] <<- value` changes, unless that is locked."""
    scope = env.parent and env.parent.where(name)
    return None if scope is None or scope.locks is not None else scope.vars[name]
