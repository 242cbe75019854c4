"""`cbind` and `rbind`."""

from __future__ import annotations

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
from rlite.runtime.attributes import is_object
from rlite.runtime.build import boxed, shape_attrs
from rlite.runtime.coerce import as_vector, data_as
from rlite.runtime.errors import check_length
from rlite.runtime.values import Array, Call, Function, RList, Symbol, Vector, type_of

_EXTENT_NAMES = ("columns", "rows")  # of the extent that the parts must share, for each axis


def _label(r: Evaluator, name: str | None, expr: Value, deparse_level: int) -> str:
    if name:
        return name
    if deparse_level >= 1 and isinstance(expr, Symbol):
        return expr.name
    if deparse_level == 2:
        text = r.deparse(expr)
        return text if len(text) <= 10 else text[:10] + "..."
    return ""


def _part(value: Value) -> Vector:
    if isinstance(value, (Symbol, Call)):
        return RList([value])
    if value is not None and not isinstance(boxed(value), Vector):
        raise RError(f"cannot create a matrix from type '{type_of(value)}'")
    return as_vector(value)


def _matrix_dim(part: Vector) -> tuple[int, ...] | None:
    dim = part.dim
    return dim if dim is not None and len(dim) == 2 else None


def _shared_extent(parts: list[Vector], axis: int) -> int:
    shared = None
    for place, part in enumerate(parts, start=1):
        if (dim := _matrix_dim(part)) is not None:
            if shared not in (None, dim[1 - axis]):
                what = _EXTENT_NAMES[axis]
                raise RError(f"number of {what} of matrices must match (see arg {place})")
            shared = dim[1 - axis]
    return max(map(len, parts)) if shared is None else shared


def _shared_labels(parts: list[Vector], axis: int, extent: int) -> Array | None:
    """The first matrix's labels across the binding, or else the first full vector's names."""
    described = [part for part in parts if part.attrs]
    for part in described:
        if _matrix_dim(part) and (dimnames := part.dimnames) and dimnames[1 - axis] is not None:
            return dimnames[1 - axis]
    vectors = (part for part in described if len(part) == extent and not _matrix_dim(part))
    return next((names for part in vectors if (names := part.names) is not None), None)


def _cells(part: Vector, cls: Any) -> Array:
    data = data_as(part, cls)
    return np.fromiter(data, dtype=object, count=len(data)) if isinstance(data, list) else data


def bind(parts: list[Vector], labels: list[str], axis: int) -> Vector:
    """Join vectors and matrices into a matrix: as rows along axis 0, as columns along axis 1."""
    extent = _shared_extent(parts, axis)
    cls = max((part.plain for part in parts), key=lambda each: each.rank)
    blocks: list[Array] = []  # each transposed, which is how its data lie
    names: list[str | None] = []
    has_names = has_warned = False
    for place, (part, label) in enumerate(zip(parts, labels, strict=True), start=1):
        if (dim := _matrix_dim(part)) is not None:
            blocks.append(_cells(part, cls).reshape(dim[::-1]))
            own = (part.dimnames or (None, None))[axis]
            names += [""] * dim[axis] if own is None else own.tolist()
            has_names |= own is not None
        elif len(part) or not extent:
            if len(part) and (extent % len(part) or len(part) > extent > 0) and not has_warned:
                has_warned = True
                warn(
                    f"number of {_EXTENT_NAMES[axis]} of result is not a multiple"
                    f" of vector length (arg {place})"
                )
            cells = recycle(_cells(part, cls), extent)
            blocks.append(cells[None, :] if axis else cells[:, None])
            names.append(label)
            has_names |= bool(label)
    check_length(extent * len(names))
    data = np.concatenate(blocks, axis=1 - axis).ravel()
    step = -1 if axis else 1
    dimnames = (names if has_names else None, _shared_labels(parts, axis, extent))
    attrs = shape_attrs((len(names), extent)[::step], dimnames[::step])
    return cls(data.tolist() if issubclass(cls, RList) else data, attrs)


def _method(r: Evaluator, name: str, values: list[Value], env: Environment) -> Function | None:
    """The method of the first argument that has one."""
    classes = (boxed(value).classes for value in values if is_object(value))
    return next(filter(None, (r.find_method(name, each, env) for each in classes)), None)


def _bind_call(r: Evaluator, env: Environment, dots: Dots, level: int, axis: int) -> Value:
    values = [promise.force() for promise in dots]
    if (method := _method(r, "cbind" if axis else "rbind", values, env)) is not None:
        if level != 1 and "deparse.level" in method.formals:
            names = (*(name for name, _ in dots.items()), "deparse.level")
            dots = Dots([*dots.values, level], names)
        return r.apply(method, dots.values, dots.names, env=env)
    if all(value is None for value in values):
        return None
    labels = [_label(r, name, promise.expr, level) for name, promise in dots.items()]
    return bind(list(map(_part, values)), labels, axis)


@builtin("cbind(..., deparse.level = 1)")
def cbind(r: Evaluator, env: Caller, dots: LazyDots, deparse_level: int) -> Value:
    """Join vectors, matrices or data frames side by side, as columns."""
    return _bind_call(r, env, dots, deparse_level, 1)


@builtin("rbind(..., deparse.level = 1)")
def rbind(r: Evaluator, env: Caller, dots: LazyDots, deparse_level: int) -> Value:
    """Join vectors, matrices or data frames one below another, as rows."""
    return _bind_call(r, env, dots, deparse_level, 0)
