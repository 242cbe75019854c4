"""`cbind` and `rbind`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from rlite.interpreter.builtin import Builtin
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
from rlite.runtime.build import SCALAR_CLASSES, boxed, shape_attrs
from rlite.runtime.build import labels as labels_of
from rlite.runtime.code import Call, Function, Symbol
from rlite.runtime.coerce import as_strings, data_as
from rlite.runtime.errors import check_length
from rlite.runtime.values import (
    ArgNames,
    Atomic,
    Character,
    Double,
    Integer,
    Pairlist,
    Raw,
    RList,
    Vector,
    type_of,
)

_EXTENT_NAMES = ("columns", "rows")  # of the extent that the parts must share, for each axis
_AXES = {"rbind": 0, "cbind": 1}
_FEW_PARTS = 8
_NOTHING = Raw(np.empty(0, Raw.dtype))  # stands for NULL, as the lowest type
_ATTRS, _DATA, _EXPR, _RANK = map(attrgetter, ("attrs", "data", "expr", "rank"))
_WIDENED = (float, int, bool)  # scalars that numpy turns into wider numbers as R does
_SCALAR_SHAPES = {scalar: (cls, 1) for scalar, cls in SCALAR_CLASSES.items()}
Shape = tuple[Any, Any]  # a part's type, and its length or the dimensions of a matrix


class _Layout(NamedTuple):
    """Where the parts go in the result. It depends on their shapes alone, so loops reuse it."""

    cls: Any
    extent: int  # that the parts share
    width: int  # the rows or columns that they add up to
    targets: list[slice | None]  # for each part, among the cells; for `rbind` of a matrix, the rows
    misfit: int  # the first part, from 1, that is not recycled a whole number of times
    dim: Value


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
        return _NOTHING
    if not isinstance(value, (Symbol, Call)):
        raise RError(f"cannot create a matrix from type '{type_of(value)}'")
    return RList([value])


def _extent(shapes: Sequence[Shape], axis: int) -> int:
    shared = None
    for place, (_, size) in enumerate(shapes, start=1):
        if type(size) is tuple:
            if shared not in (None, size[1 - axis]):
                what = _EXTENT_NAMES[axis]
                raise RError(f"number of {what} of matrices must match (see arg {place})")
            shared = size[1 - axis]
    return max([size for _, size in shapes]) if shared is None else shared


@lru_cache(maxsize=64)
def _layout(shapes: tuple[Shape, ...], axis: int) -> _Layout:
    extent, misfit = _extent(shapes, axis), 0
    widths = [size[axis] if type(size) is tuple else bool(size or not extent) for _, size in shapes]
    count, at, targets = sum(widths), 0, list[slice | None]()
    check_length(extent * count)
    for place, ((_, size), width) in enumerate(zip(shapes, widths, strict=True), start=1):
        if type(size) is not tuple and size and (extent % size or size > extent):
            misfit = misfit or place
        if not width * extent:
            targets.append(None)
        elif axis:
            targets.append(slice(at * extent, (at + width) * extent))
        else:
            targets.append(slice(at, at + width) if type(size) is tuple else slice(at, None, count))
        at += width
    cls = max([cls for cls, _ in shapes], key=_RANK)
    dim = shape_attrs((extent, count) if axis else (count, extent))["dim"]
    return _Layout(RList if cls is Pairlist else cls, extent, count, targets, misfit, dim)


def _dimnames(
    parts: list[Any], shapes: list[Shape], labels: Sequence[str], axis: int, extent: int
) -> RList | None:
    """Along the binding, each part's own labels; across it, the first that fit."""
    own: list[str | None] = []
    shared, is_labelled = None, False
    for part, (_, size), label in zip(parts, shapes, labels):  # noqa: B905
        if type(size) is not tuple:
            if size or not extent:
                own.append(label)
                is_labelled = is_labelled or bool(label)
            if shared is None and size == extent and getattr(part, "attrs", None):
                shared = part.attrs.get("names") or labels_of(part.names)
        elif (given := part.attrs.get("dimnames")) is None or given.data[axis] is None:
            own += [""] * size[axis]
            shared = shared or (given and given.data[1 - axis])
        else:
            own += as_strings(given.data[axis]).tolist()
            shared, is_labelled = shared or given.data[1 - axis], True
    named = Character(np.fromiter(own, object, len(own))) if is_labelled and own else None
    shared = boxed(shared) if extent and shared else None
    if named is None and shared is None and extent:
        return None
    return RList([shared, named] if axis else [named, shared])


def _cells(part: Any, cls: Any) -> Any:
    """The part in a form that numpy can store among cells of that type."""
    if type(part) in _WIDENED and (cls is Double or cls is Integer):
        return part
    cells = data_as(boxed(part), cls)
    return np.fromiter(cells, object, len(cells)) if cls.rank >= RList.rank else cells


def _filled(parts: list[Any], shapes: list[Shape], layout: _Layout, axis: int) -> Any:
    """The data of the result, with each part converted and recycled."""
    cls, extent, count, targets, _, _ = layout
    is_list = cls.rank >= RList.rank
    data = np.empty(extent * count, object if is_list else cls.dtype)
    for part, (_, size), target in zip(parts, shapes, targets):  # noqa: B905
        if target is None:
            continue
        cells = part.data if type(part) is cls and not is_list else _cells(part, cls)
        if type(size) is not tuple:
            data[target] = cells if size in (extent, 1) else recycle(cells, extent)
        elif axis:
            data[target] = cells
        else:
            data.reshape(extent, count)[:, target] = cells.reshape(extent, -1)
    return data.tolist() if is_list else data


def _bind(r: Evaluator, dots: Dots, parts: list[Any], level: int, axis: int) -> Vector:
    """Join vectors and matrices into a matrix: as rows along axis 0, as columns along axis 1."""
    shapes: list[Shape] = []
    has_labels = has_vector = False
    for part in parts:
        if (shape := _SCALAR_SHAPES.get(type(part))) is None:
            if not isinstance(part, Vector):
                parts[len(shapes)] = part = _as_part(part)
            if attrs := part.attrs:
                has_labels = has_labels or "dimnames" in attrs or "names" in attrs
                if "dim" in attrs and len(dim := part.dim or ()) == 2:
                    shapes.append((part.plain, dim))
                    continue
            shape = part.plain, len(part.data)
        shapes.append(shape)
        has_vector = True
    layout = (_layout if len(parts) <= _FEW_PARTS else _layout.__wrapped__)(tuple(shapes), axis)
    if layout.misfit:
        what = _EXTENT_NAMES[axis]
        warn(f"number of {what} of result is not a multiple of vector length (arg {layout.misfit})")
    attrs = {"dim": layout.dim}
    labels = _labels(r, dots, level) if has_vector else None
    if (labels or has_labels or not layout.extent) and (
        dimnames := _dimnames(parts, shapes, labels or [""] * len(parts), axis, layout.extent)
    ) is not None:
        attrs["dimnames"] = dimnames
    return layout.cls(_filled(parts, shapes, layout, axis), attrs)


def bound_alike(function: Builtin, parts: list[Any], names: ArgNames) -> Vector | None:
    """`rbind` or `cbind` of many vectors or lists of one type and length; else None."""
    if function.name not in _AXES or "deparse.level" in (names or ()):
        return None
    first, axis = parts[0], _AXES[function.name]
    if not (isinstance(first, Atomic) or type(first) is RList) or len(set(map(type, parts))) > 1:
        return None
    blocks, attrs = list(map(_DATA, parts)), list(filter(None, map(_ATTRS, parts)))
    if set(map(len, blocks)) != {len(first) or None} or set().union(*attrs) - {"names"}:
        return None
    if type(first) is RList:
        data: Any = list(chain.from_iterable(blocks if axis else zip(*blocks, strict=True)))
    else:
        data = np.concatenate(blocks).reshape(len(blocks), -1).ravel("C" if axis else "F")
    order = slice(None, None, -1 if axis else 1)
    labels = names and [name or "" for name in names]
    dimnames = [labels, attrs[0]["names"] if attrs else None][order]
    return first.plain(data, shape_attrs([len(blocks), len(first)][order], dimnames))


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
    if method := _method(r, "cbind" if axis else "rbind", values, env):
        if level != 1 and "deparse.level" in method.formals:
            names = (*(name for name, _ in dots.items()), "deparse.level")
            dots = Dots([*dots.values, level], names)
        return r.apply(method, dots.values, dots.names, env=env)
    if not values or (values[0] is None and values.count(None) == len(values)):
        return None
    return _bind(r, dots, values, level, axis)


@builtin("cbind(..., deparse.level = 1)")
def cbind(r: Evaluator, env: Caller, dots: LazyDots, deparse_level: int) -> Value:
    """Join vectors, matrices or data frames side by side, as columns."""
    return _bind_call(r, env, dots, deparse_level, 1)


@builtin("rbind(..., deparse.level = 1)")
def rbind(r: Evaluator, env: Caller, dots: LazyDots, deparse_level: int) -> Value:
    """Join vectors, matrices or data frames one below another, as rows."""
    return _bind_call(r, env, dots, deparse_level, 0)
