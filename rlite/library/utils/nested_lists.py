"""Merging lists, and refilling them from a vector."""

from __future__ import annotations

from rlite.library.api import Dots, Evaluator, RError, Value, builtin, method
from rlite.runtime.attributes import inherits
from rlite.runtime.build import boxed, class_attr, shape_of
from rlite.runtime.coerce import as_vector
from rlite.runtime.values import (
    RList,
    Vector,
    length,
)


@builtin("modifyList(x, val, keep.null = FALSE)")
def modify_list(r: Evaluator, x: RList, val: RList, keep_null: bool) -> Value:
    """Update a list with the named elements of another, at every depth; NULL removes one."""
    for name, item in val.items():
        if isinstance(item, RList) and isinstance(x[name], RList):
            item = modify_list(r, x[name], item, keep_null)
        if name and keep_null:
            x = r.call("[<-", x, name, value=RList([item]))
        elif name:
            x = r.call("[[<-", x, name, value=item)
    return x


@builtin("as.relistable(x)")
def as_relistable(x: Vector) -> Vector:
    """Mark a list so that `unlist` remembers its shape, for `relist`."""
    if inherits(x, "relistable"):
        return x
    return x.with_attrs({"class": class_attr(("relistable", *(x.classes or (x.kind,))))})


@builtin("is.relistable(x)")
def is_relistable(x: Value) -> bool:
    """Whether `as.relistable` has marked a value."""
    return inherits(x, "relistable")


@method("unlist.relistable(x, ...)")
def unlist_relistable(r: Evaluator, x: Vector, dots: Dots) -> Value:
    """The elements of a list, with the list itself as the attribute `skeleton`."""
    return boxed(r.call("unlist", x.with_attrs({"class": None}), dots)).with_attrs({"skeleton": x})


@builtin('relist(flesh, skeleton = attr(flesh, "skeleton"))')
def relist(flesh: Vector, skeleton: Value) -> Value:
    """Pour the elements of a vector into the shape of a list: the reverse of `unlist`."""
    used = 0

    def fill(part: Value) -> Value:
        nonlocal used
        if isinstance(part, RList):
            return RList(list(map(fill, part)), part.attrs)
        start, used = used, used + length(part)
        if used > len(flesh):
            raise RError("'flesh' is shorter than 'skeleton'")
        return flesh.like(flesh.data[start:used], shape_of(as_vector(part)))

    return fill(skeleton)
