"""`cbind` and `rbind`."""

from __future__ import annotations

from operator import attrgetter
from typing import Any, NamedTuple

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
from rlite.runtime.coerce import as_strings, as_vector, data_as
from rlite.runtime.errors import check_length
from rlite.runtime.values import Call, Character, Double, Function, RList, Symbol, Vector, type_of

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


class _Part(NamedTuple):
    vector: Vector
    dim: tuple[int, ...] | None  # if it is a matrix
    label: str


def _part(value: Value, label: str) -> _Part:
    vector = as_vector(value) if value is None else boxed(value)
    if isinstance(vector, Vector):
        dim = vector.dim if vector.attrs else None
        return _Part(vector, dim if dim is not None and len(dim) == 2 else None, label)
    if not isinstance(value, (Symbol, Call)):
        raise RError(f"cannot create a matrix from type '{type_of(value)}'")
    return _Part(RList([value]), None, label)


def _shared_extent(parts: list[_Part], axis: int) -> int:
    shared = None
    for place, (_, dim, _) in enumerate(parts, start=1):
        if dim is not None:
            if shared not in (None, dim[1 - axis]):
                what = _EXTENT_NAMES[axis]
                raise RError(f"number of {what} of matrices must match (see arg {place})")
            shared = dim[1 - axis]
    return max([len(part.vector) for part in parts]) if shared is None else shared


def _axis_labels(part: _Part, axis: int) -> Value:
    dimnames = part.vector.attr("dimnames")
    return None if dimnames is None else dimnames.data[axis]


def _shared_labels(parts: list[_Part], axis: int, extent: int) -> Any:
    """The labels across the binding, from the first matrix or full vector that has any."""
    for part in parts:
        if part.dim is not None:
            labels = boxed(_axis_labels(part, 1 - axis))
        else:
            labels = part.vector.names if len(part.vector) == extent else None
        if labels is not None:
            return labels
    return None


def _own_labels(parts: list[_Part], axis: int) -> list[str | None] | None:
    """A label for each row or column that the parts bring, if any of them has one."""
    given = [part.label or None if part.dim is None else _axis_labels(part, axis) for part in parts]
    if given.count(None) == len(given):
        return None
    names: list[str | None] = []
    for part, labels in zip(parts, given, strict=True):
        if part.dim is None:
            names.append(part.label)
        else:
            names += [""] * part.dim[axis] if labels is None else as_strings(labels).tolist()
    return names


def _warn_of_misfit(parts: list[_Part], axis: int, extent: int) -> None:
    for place, (vector, dim, _) in enumerate(parts, start=1):
        if dim is None and (size := len(vector)) and (extent % size or size > extent > 0):
            what = _EXTENT_NAMES[axis]
            warn(f"number of {what} of result is not a multiple of vector length (arg {place})")
            return


def _bind(parts: list[_Part], axis: int) -> Vector:
    """Join vectors and matrices into a matrix: as rows along axis 0, as columns along axis 1."""
    extent = _shared_extent(parts, axis)
    _warn_of_misfit(parts, axis, extent)
    cls = max([part.vector for part in parts], key=attrgetter("rank")).plain
    if extent:
        parts = [part for part in parts if part.dim or len(part.vector)]
    count = sum([1 if part.dim is None else part.dim[axis] for part in parts])
    is_list, step, start = issubclass(cls, RList), -1 if axis else 1, 0
    data = np.empty(check_length(extent * count), dtype=object if is_list else cls.dtype)
    lines = data.reshape(count, extent) if axis else data.reshape(extent, count).T
    for vector, dim, _ in parts:
        cells = vector.data if vector.plain is cls else data_as(vector, cls)
        cells = np.fromiter(cells, dtype=object, count=len(cells)) if is_list else cells
        if dim is None:
            lines[start] = cells if len(cells) in (1, extent) else recycle(cells, extent)
            start += 1
        else:
            block = cells.reshape(dim[::-1])
            lines[start : start + dim[axis]] = block if axis else block.T
            start += dim[axis]
    own, shared = _own_labels(parts, axis), _shared_labels(parts, axis, extent)
    dimnames = () if own is None and shared is None else (own, shared)[::step]
    return cls(data.tolist() if is_list else data, shape_attrs((count, extent)[::step], dimnames))


def _bind_doubles(values: list[Any], labels: list[str], axis: int) -> Vector | None:
    """The commonest case of `_bind`: plain real vectors and matrices that fit, and numbers."""
    extent, count, lines, names = None, 0, [], []
    for value, label in zip(values, labels, strict=True):
        size, width = extent, 1
        if type(value) is float:
            line: Any = value
        elif type(value) is not Double:
            return None
        elif not value.attrs:
            size = len(line := value.data)
        elif len(value.attrs) == 1 and len(dim := value.dim or ()) == 2:
            line, label = value.data.reshape(dim[1], dim[0]), ""
            size, width, line = (dim[0], dim[1], line) if axis else (dim[1], dim[0], line.T)
        else:
            return None
        if extent is not None and size != extent:
            return None
        lines.append((slice(count, count + width), line))
        names += [label] * width
        extent, count = size, count + width
    if not extent:
        return None
    data, step = np.empty(check_length(extent * count)), -1 if axis else 1
    cells = data.reshape(count, extent) if axis else data.reshape(extent, count).T
    for places, line in lines:
        cells[places] = line
    attrs = shape_attrs((count, extent)[::step])
    if any(names):
        attrs["dimnames"] = RList([Character(np.array(names, dtype=object)), None][::step])
    return Double(data, attrs)


def _method(r: Evaluator, name: str, values: list[Value], env: Environment) -> Function | None:
    """The method of the first argument that has one."""
    for value in values:
        if is_object(value) and (found := r.find_method(name, boxed(value).classes, env)):
            return found
    return None


def _bind_call(r: Evaluator, env: Environment, dots: Dots, level: int, axis: int) -> Value:
    values = [promise.force() for promise in dots.values]
    if level == 1 and not dots.names:
        labels = [p.expr.name if type(p.expr) is Symbol else "" for p in dots.values]
    else:
        labels = [_label(r, name, promise.expr, level) for name, promise in dots.items()]
    if (result := _bind_doubles(values, labels, axis)) is not None:
        return result
    if (method := _method(r, "cbind" if axis else "rbind", values, env)) is not None:
        if level != 1 and "deparse.level" in method.formals:
            names = (*(name for name, _ in dots.items()), "deparse.level")
            dots = Dots([*dots.values, level], names)
        return r.apply(method, dots.values, dots.names, env=env)
    if values.count(None) == len(values):
        return None
    return _bind(list(map(_part, values, labels)), axis)


@builtin("cbind(..., deparse.level = 1)")
def cbind(r: Evaluator, env: Caller, dots: LazyDots, deparse_level: int) -> Value:
    """Join vectors, matrices or data frames side by side, as columns."""
    return _bind_call(r, env, dots, deparse_level, 1)


@builtin("rbind(..., deparse.level = 1)")
def rbind(r: Evaluator, env: Caller, dots: LazyDots, deparse_level: int) -> Value:
    """Join vectors, matrices or data frames one below another, as rows."""
    return _bind_call(r, env, dots, deparse_level, 0)
