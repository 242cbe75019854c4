"""`cbind` and `rbind`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np

from rlite.library.api import (
    Caller,
    Dots,
    Environment,
    Evaluator,
    LazyDots,
    RError,
    Value,
    builtin,
    warn,
)
from rlite.runtime.arithmetic import recycle
from rlite.runtime.build import SCALAR_CLASSES, boxed, matrix, shape_attrs
from rlite.runtime.build import labels as labels_of
from rlite.runtime.coerce import as_strings, data_as
from rlite.runtime.errors import check_length
from rlite.runtime.values import (
    Array,
    Atomic,
    Call,
    Character,
    Double,
    Function,
    Integer,
    Pairlist,
    Raw,
    RList,
    Symbol,
    Vector,
    length,
    type_of,
)

_EXTENT_NAMES = ("columns", "rows")  # of the extent that the parts must share, for each axis
_FEW_PARTS = 8
_ATTRS, _DATA, _EXPR = map(attrgetter, ("attrs", "data", "expr"))
_WIDENED = (float, int, bool)  # scalars that numpy turns into wider numbers as R does
Dim = tuple[int, ...] | None  # of a part that is a matrix


def _label(r: Evaluator, name: str | None, expr: Value, deparse_level: int) -> str:
    if name:
        return name
    if deparse_level >= 1 and isinstance(expr, Symbol):
        return expr.name
    if deparse_level == 2:
        text = r.deparse(expr)
        return text if len(text) <= 10 else text[:10] + "..."
    return ""


def _as_part(value: Value) -> Vector:
    if value is None:
        return Raw(np.empty(0, Raw.dtype))  # the lowest type
    if not isinstance(value, (Symbol, Call)):
        raise RError(f"cannot create a matrix from type '{type_of(value)}'")
    return RList([value])


def _dimnames(
    parts: list[Any], dims: list[Dim], labels: Sequence[str], axis: int, extent: int
) -> RList | None:
    """Along the binding, each part's own labels; across it, the first that fit."""
    own: list[str | None] = []
    shared, is_labelled = None, False
    for part, dim, label in zip(parts, dims, labels, strict=True):
        if dim is None:
            size = 1 if type(part) in SCALAR_CLASSES else len(part.data)
            if size or not extent:
                own.append(label)
                is_labelled = is_labelled or bool(label)
            if shared is None and size == extent and getattr(part, "attrs", None):
                shared = labels_of(part.names)
        elif (given := part.attrs.get("dimnames")) is None or given.data[axis] is None:
            own += [""] * dim[axis]
            shared = shared or (given and given.data[1 - axis])
        else:
            own += as_strings(given.data[axis]).tolist()
            shared, is_labelled = shared or given.data[1 - axis], True
    named = Character(np.fromiter(own, object, len(own))) if is_labelled and own else None
    shared = boxed(shared) if extent and shared else None
    if named is None and shared is None and extent:
        return None
    return RList([shared, named] if axis else [named, shared])


def _cells(part: Any, cls: Any) -> Array:
    cells = data_as(boxed(part), cls)
    return np.fromiter(cells, object, len(cells)) if cls.rank >= RList.rank else cells


def _filled(
    parts: list[Any], dims: list[Dim], cls: Any, axis: int, extent: int, count: int
) -> Array:
    """The data of the matrix with `count` rows or columns: each part converted and recycled."""
    is_list = cls.rank >= RList.rank
    data = np.empty(check_length(extent * count), object if is_list else cls.dtype)
    lines = data.reshape(count, extent) if axis else data.reshape(extent, count).T
    is_number, at = cls is Double or cls is Integer, 0
    for part, dim in zip(parts, dims, strict=True):
        if is_number and type(part) in _WIDENED:
            lines[at] = part
            at += 1
            continue
        cells = part.data if type(part) is cls and not is_list else _cells(part, cls)
        if dim is not None:
            block = cells.reshape(dim[1], extent) if axis else cells.reshape(extent, dim[0]).T
            lines[at : at + dim[axis]] = block
            at += dim[axis]
        elif size := len(cells):
            lines[at] = cells if size in (extent, 1) else recycle(cells, extent)
            at += 1
    return data


def _warn_of_misfit(parts: list[Any], dims: list[Dim], axis: int, extent: int) -> None:
    for place, (part, dim) in enumerate(zip(parts, dims, strict=True), start=1):
        if dim is None and (size := length(part)) and (extent % size or size > extent):
            what = _EXTENT_NAMES[axis]
            warn(f"number of {what} of result is not a multiple of vector length (arg {place})")
            return


def _bind(parts: list[Any], labels: Sequence[str] | None, axis: int) -> Vector:
    """Join vectors and matrices into a matrix: as rows along axis 0, as columns along axis 1."""
    dims: list[Dim] = []
    cls: Any = Raw
    sizes: list[int] = []  # of the vectors
    shared, count, is_labelled = -1, 0, labels is not None
    for place, part in enumerate(parts):
        dim, size = None, 1
        if (kind := SCALAR_CLASSES.get(type(part))) is None:
            if not isinstance(part, Vector):
                parts[place] = part = _as_part(part)
            kind, size = part.plain, len(part.data)
            if attrs := part.attrs:
                is_labelled = is_labelled or "dimnames" in attrs or "names" in attrs
                dim = dim if "dim" in attrs and len(dim := part.dim) == 2 else None
        if kind.rank > cls.rank:
            cls = RList if kind is Pairlist else kind
        dims.append(dim)
        if dim is None:
            sizes.append(size)
        elif shared in (-1, dim[1 - axis]):
            shared, count = dim[1 - axis], count + dim[axis]
        else:
            what = _EXTENT_NAMES[axis]
            raise RError(f"number of {what} of matrices must match (see arg {place + 1})")
    extent = max(sizes) if shared < 0 else shared
    if not {extent, min(extent, 1)}.issuperset(sizes):
        _warn_of_misfit(parts, dims, axis, extent)
    count += len(sizes) - (sizes.count(0) if extent else 0)
    data = _filled(parts, dims, cls, axis, extent, count) if extent else _cells(None, cls)
    attrs = shape_attrs((extent, count) if axis else (count, extent))
    if (is_labelled or not extent) and (
        dimnames := _dimnames(parts, dims, labels or [""] * len(parts), axis, extent)
    ) is not None:
        attrs["dimnames"] = dimnames
    return cls(data.tolist() if cls.rank >= RList.rank else data, attrs)


def _bind_alike(parts: list[Any], labels: Sequence[str] | None, axis: int) -> Vector | None:
    """`_bind` for many atomic vectors of one type and length, as `do.call` gives; else None."""
    first = parts[0]
    if not isinstance(first, Atomic) or len(set(map(type, parts))) > 1 or not len(first):
        return None
    blocks, attrs = list(map(_DATA, parts)), list(filter(None, map(_ATTRS, parts)))
    if len(set(map(len, blocks))) > 1 or set(chain.from_iterable(attrs)) - {"names"}:
        return None
    data = np.concatenate(blocks).reshape(len(blocks), -1)
    names = attrs[0]["names"] if attrs else None
    return matrix(data.T, names, labels) if axis else matrix(data, labels, names)


def _method(r: Evaluator, name: str, values: list[Any], env: Environment) -> Function | None:
    """The method of the first argument that has one."""
    for value in values:
        attrs = getattr(value, "attrs", None)
        if attrs and "class" in attrs and (found := r.find_method(name, value.classes, env)):
            return found
    return None


def _labels(r: Evaluator, dots: Dots, level: int) -> list[str] | None:
    """What each argument is called; None if none has a name."""
    exprs = list(map(_EXPR, dots.values))
    if level != 1 or dots.names:
        names = dots.names or [None] * len(exprs)
        labels = [_label(r, name, expr, level) for name, expr in zip(names, exprs, strict=True)]
        return labels if any(labels) else None
    if Symbol not in map(type, exprs):
        return None
    return [expr.name if type(expr) is Symbol else "" for expr in exprs]


def _bind_call(r: Evaluator, env: Environment, dots: Dots, level: int, axis: int) -> Value:
    values = [promise.force() for promise in dots.values]
    if len(values) > _FEW_PARTS and (alike := _bind_alike(values, _labels(r, dots, level), axis)):
        return alike
    if method := _method(r, "cbind" if axis else "rbind", values, env):
        if level != 1 and "deparse.level" in method.formals:
            names = (*(name for name, _ in dots.items()), "deparse.level")
            dots = Dots([*dots.values, level], names)
        return r.apply(method, dots.values, dots.names, env=env)
    if not values or (values[0] is None and values.count(None) == len(values)):
        return None
    return _bind(values, _labels(r, dots, level), axis)


@builtin("cbind(..., deparse.level = 1)")
def cbind(r: Evaluator, env: Caller, dots: LazyDots, deparse_level: int) -> Value:
    """Join vectors, matrices or data frames side by side, as columns."""
    return _bind_call(r, env, dots, deparse_level, 1)


@builtin("rbind(..., deparse.level = 1)")
def rbind(r: Evaluator, env: Caller, dots: LazyDots, deparse_level: int) -> Value:
    """Join vectors, matrices or data frames one below another, as rows."""
    return _bind_call(r, env, dots, deparse_level, 0)
