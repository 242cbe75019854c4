"""Which attributes the result of a binary operator takes from its operands."""

from __future__ import annotations

from typing import Any

from rlite.runtime.build import shape_of
from rlite.runtime.errors import RError
from rlite.runtime.values import Attrs, Vector

_SHAPES = frozenset(("names", "dim", "dimnames"))
SHAPES_AND_CLASS = _SHAPES | {"class"}


def result_attrs(x: Vector, y: Vector, keep_all: bool) -> Attrs | None:
    """The attributes of the result of a binary operation; those of `x` win."""
    if not y.attrs and (not x.attrs or (keep_all and len(x.data) >= len(y.data) > 0)):
        return x.attrs
    count = max(len(x), len(y)) if len(x) and len(y) else 0
    if x.dim is not None and y.dim is not None and x.dim != y.dim:
        raise RError("non-conformable arrays")
    attrs: Attrs = {}
    for operand in (y, x):
        if operand.attrs and len(operand) == count:
            attrs |= operand.attrs if keep_all else shape_of(operand) or {}
        elif operand.dim is not None and count and (len(operand) != 1 or not keep_all):
            raise RError(
                f"dims [product {len(operand)}] do not match the length of object [{count}]"
            )
    for operand in (y, x):
        if operand.attr("tsp") is not None:
            if len(operand) < count:
                raise RError("time-series/vector length mismatch")
            if not count:
                raise RError("cannot assign 'tsp' to zero-length vector")
            attrs |= {"tsp": operand.attr("tsp"), "class": operand.attr("class")}
    if "dim" in attrs:
        attrs.pop("names", None)
    return {k: v for k, v in attrs.items() if v is not None} or None


def simple_attrs(left: Any, right: Any, kept: frozenset[str] = _SHAPES) -> Any:
    """`result_attrs` if nothing is recycled and all attributes are among `kept`; else False."""
    attrs: Any
    if not isinstance(left, Vector):
        attrs = right.attrs if isinstance(right, Vector) else None
    elif not isinstance(right, Vector):
        attrs = left.attrs
    elif len(left.data) != len(right.data):
        return False
    else:
        attrs, other = left.attrs or right.attrs, right.attrs
        if other and other is not attrs:
            if left.dim != right.dim:
                return False
            attrs = other | attrs
    if attrs and (not kept.issuperset(attrs) or ("names" in attrs and "dim" in attrs)):
        return False
    return attrs
