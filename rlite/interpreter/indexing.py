"""What compiled code calls for a subscript or a part: the commonest cases first, then all."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from rlite.interpreter.access import borrowed, shared
from rlite.interpreter.conditions import signalled
from rlite.interpreter.dispatch import (
    call_builtin,
    call_method,
    choose_method,
)
from rlite.runtime.attributes import dispatch_classes, is_object
from rlite.runtime.code import MISSING, Call, Symbol
from rlite.runtime.environment import INDIRECT, Environment, Owned, Promise
from rlite.runtime.frames import is_frame
from rlite.runtime.subscripts import line_position, partial_position
from rlite.runtime.subset import dollar, subset, subset2
from rlite.runtime.values import (
    SCALAR_KINDS,
    Atomic,
    Character,
    Double,
    Integer,
    Logical,
    RList,
    S4Object,
    Value,
    Vector,
    label_position,
)

if TYPE_CHECKING:
    from rlite.interpreter.machine import Machine

_PLAIN_VECTORS = frozenset((Double, Integer, Logical, Character))
_VECTORS = _PLAIN_VECTORS | {RList}
_NUMBERS = frozenset((int, float))


def length_of(r: Machine, call: Call, env: Environment, target: Any) -> Any:
    x = target.value if type(target) is Owned else target
    if type(x) in _VECTORS and (x.attrs is None or "class" not in x.attrs):
        return len(x.data)
    if type(x) in SCALAR_KINDS:
        return int(x is not None)
    return call_builtin(r, call, env, r.package_function("length"), (borrowed(target),), None)


def index(r: Machine, r_call: Call, env: Environment, op: str, target: Any, args: Any) -> Any:
    """`target[args]` or `target[[args]]`; the target may be an `Owned` box."""
    x = target.value if type(target) is Owned else target
    try:
        if r_call.names is not None or is_object(x):
            function = r.package_function(op)
            return call_builtin(r, r_call, env, function, (shared(target), *args), r_call.names)
        if len(args) > 2 and (offset := array_offset(x, args)) >= 0:
            return x.element(offset)
        if op == "[":
            return subset(x if isinstance(x, Atomic) else shared(target), args)
        if type(target) is Owned:
            for child in target.children.values():
                child.pins += 1
            target.children.clear()
        return subset2(x, args)
    except Exception as failure:
        raise signalled(r, failure, r_call) from None


def index_one(r: Machine, call: Call, env: Environment, op: str, target: Any, i: Any) -> Any:
    x = target.value if type(target) is Owned else target
    kind = type(x)
    if kind is Double and x.attrs is None and type(i) in _NUMBERS and 1 <= i <= len(x.data):
        return x.data.item(int(i) - 1)
    if kind in _VECTORS and (x.attrs is None or "class" not in x.attrs):
        place = element_position(x, i)
        if place < 0:
            if op == "[" and kind is not RList:
                if x.attrs is None and type(i) in _NUMBERS and len(x.data) + 1 <= i < 2**31:
                    return kind(np.array([x.na], x.dtype)).element(0)
                return _subset(r, call, x, (i,))
        elif kind is RList:
            if op == "[[":
                return shared(_child(target, place)) if x is not target else x.data[place]
        elif op == "[[" or x.attrs is None:
            return x.element(place)
        elif len(x.attrs) == 1 and type(names := x.attrs.get("names")) is Character:
            part = slice(place, place + 1)
            return kind(x.data[part].copy(), {"names": Character(names.data[part].copy())})
    elif isinstance(x, Environment) and op == "[[" and type(i) is str and x.attrs is None:
        value = x.vars.get(i)
        return x.get(i) if type(value) in INDIRECT else value
    return index(r, call, env, op, target, (i,))


def _subset(r: Machine, r_call: Call, x: Atomic, args: tuple[Any, ...]) -> Any:
    try:
        return subset(x, args)
    except Exception as failure:
        raise signalled(r, failure, r_call) from None


def element_position(x: Vector, i: Any) -> int:
    """Where the element is that one number or name selects; -1 for any other subscript."""
    if type(i) in _NUMBERS:
        return int(i) - 1 if 1 <= i <= len(x.data) else -1
    return x.position(i) if type(i) is str and i else -1


def cell_offset(x: Any, i: Any, j: Any) -> int:
    """Where `x[i, j]` is, for single numbers or names within a matrix of no class; else -1."""
    dim = x.dim
    if dim is None or len(dim) != 2 or "class" in x.attrs:
        return -1
    if type(i) in _NUMBERS and type(j) in _NUMBERS:
        is_within = 1 <= i <= dim[0] and 1 <= j <= dim[1]
        return int(i) - 1 + (int(j) - 1) * dim[0] if is_within else -1
    row, column = line_position(x, 0, dim[0], i), line_position(x, 1, dim[1], j)
    return -1 if row < 0 or column < 0 else row + column * dim[0]


def array_offset(x: Any, args: Sequence[Any]) -> int:
    """Where `x[i, j, k]` is, for single numbers in an array with no other attribute; else -1."""
    dim = x.dim if type(x) in _PLAIN_VECTORS and x.attrs and len(x.attrs) == 1 else None
    if dim is None or len(dim) != len(args):
        return -1
    offset, stride = 0, 1
    for index, extent in zip(args, dim, strict=True):
        if type(index) not in _NUMBERS or not 1 <= index <= extent:
            return -1
        offset, stride = offset + (int(index) - 1) * stride, stride * extent
    return offset


def frame_cell(r: Machine, env: Environment, op: str, x: Any, i: Any, j: Any) -> int:
    """The column of `x[i, j]`, if that is a cell of a plain column of a data frame; else -1."""
    if type(i) not in (int, float) or not is_frame(x) or not is_standard_frame(r, env, op, x):
        return -1
    place = (
        x.position(j)
        if type(j) is str
        else int(j) - 1
        if type(j) in (int, float) and j >= 1
        else -1
    )
    if not 0 <= place < len(x.data):
        return -1
    column = x.data[place]
    is_plain = isinstance(column, Atomic) and not column.attrs
    return place if is_plain and 1 <= i <= len(column) else -1


def is_standard_frame(r: Machine, env: Environment, op: str, x: Value) -> bool:
    """Whether the method of `op` for `x` is rlite's own one for data frames."""
    chosen = choose_method(r, op, dispatch_classes(x), env)
    return chosen is not None and getattr(chosen[0], "name", "") == f"{op}.data.frame"


def index_two(
    r: Machine, call: Call, env: Environment, op: str, target: Any, i: Any, j: Any
) -> Any:
    x = target.value if type(target) is Owned else target
    if type(x) in _PLAIN_VECTORS:
        dimnames = x.attrs and x.attrs.get("dimnames")
        is_nameless = not dimnames or op == "[[" or None not in dimnames.data
        if is_nameless and i is not MISSING and (offset := cell_offset(x, i, j)) >= 0:
            return x.element(offset)
        if op == "[" and not is_object(x):
            return _subset(r, call, x, (i, j))
    elif type(x) is RList and (place := frame_cell(r, env, op, x, i, j)) >= 0:
        return x.data[place].element(int(i) - 1)
    return index(r, call, env, op, target, (i, j))


def _child(target: Any, place: int) -> Any:
    """An element of a list, in its own box if it has one."""
    if type(target) is Owned:
        return target.children.get(place) or target.value.data[place]
    return target.data[place]


def member(r: Machine, r_call: Call, env: Environment, target: Any, name: str) -> Any:
    """`target$name`; both the target and the result may be `Owned` boxes."""
    x = target.value if type(target) is Owned else target
    if type(x) is RList and (attrs := x.attrs) and "class" not in attrs:
        if (place := label_position(attrs.get("names"), name)) >= 0:
            return x.data[place] if x is target else _child(target, place)
    elif (
        isinstance(x, Environment)
        and x.attrs is None
        and type(value := x.vars.get(name)) not in INDIRECT
    ):
        return value
    try:
        if is_object(x) and (chosen := choose_method(r, "$", dispatch_classes(x), env)):
            return call_method(
                r,
                Call(r_call.function, (r_call.args[0], name)),
                chosen,
                (shared(target), name),
                None,
            )
        if isinstance(x, RList):
            if (place := x.position(name)) < 0:
                place = partial_position(x.names, name)
            return None if place < 0 else _child(target, place)
        if isinstance(x, Environment) and type(box := x.vars.get(name)) is Owned:
            return box
        return dollar(x, name)
    except Exception as failure:
        raise signalled(r, failure, r_call) from None


def slot(r: Machine, call: Call, env: Environment, x: Any, name: str) -> Any:
    """`x@name`."""
    value = x.attrs.get(name) if type(x) is S4Object and x.attrs else None
    if value is None or isinstance(value, Symbol):  # a name stands for NULL in a slot
        return call_builtin(
            r, call, env, r.package_function("@"), (Promise.of(x, call.args[0]), name), None
        )
    return value
