"""`cbind` and `rbind`."""

from __future__ import annotations

from collections.abc import Sequence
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
from rlite.runtime.build import boxed, shape_attrs
from rlite.runtime.coerce import as_strings, as_vector, data_as
from rlite.runtime.errors import check_length
from rlite.runtime.values import (
    VECTOR_TYPES,
    Array,
    Call,
    Character,
    Function,
    Pairlist,
    RList,
    Symbol,
    Vector,
    type_of,
)

_EXTENT_NAMES = ("columns", "rows")  # of the extent that the parts must share, for each axis
_FEW_PARTS = 8
_ATTRS, _DATA, _EXPR, _PLAIN, _RANK = map(attrgetter, ("attrs", "data", "expr", "plain", "rank"))
_VECTORS = frozenset(VECTOR_TYPES.values())
Dims = Sequence[tuple[int, ...] | None]  # of the parts that are matrices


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
    vector = as_vector(value) if value is None else boxed(value)
    if isinstance(vector, Vector):
        return vector
    if not isinstance(value, (Symbol, Call)):
        raise RError(f"cannot create a matrix from type '{type_of(value)}'")
    return RList([value])


def _shared_extent(dims: Dims, axis: int) -> int | None:
    shared = None
    for place, dim in enumerate(dims, start=1):
        if dim is not None:
            if shared is not None and shared != dim[1 - axis]:
                what = _EXTENT_NAMES[axis]
                raise RError(f"number of {what} of matrices must match (see arg {place})")
            shared = dim[1 - axis]
    return shared


def _has_labels(part: Vector) -> bool:
    return part.attrs is not None and ("dimnames" in part.attrs or "names" in part.attrs)


def _dimnames(parts: list[Vector], dims: Dims, labels: list[str], axis: int, extent: int) -> Any:
    """Along the binding, each part's own labels; across it, the first that fit."""
    own: list[str | None] = []
    shared, is_labelled = None, False
    for part, dim, label in zip(parts, dims, labels, strict=True):
        if dim is not None:
            given = part.attr("dimnames")
            along, across = (None, None) if given is None else given.data[:: -1 if axis else 1]
            own += [""] * dim[axis] if along is None else as_strings(along).tolist()
            is_labelled = is_labelled or along is not None
        else:
            across = None
            if len(part.data) or not extent:
                own.append(label)
                is_labelled = is_labelled or bool(label)
            if part.attrs and len(part.data) == extent and (names := part.names) is not None:
                across = Character(names)
        shared = shared or across
    named = Character(np.array(own, dtype=object)) if is_labelled and own else None
    shared = boxed(shared) if extent else None
    return RList([shared, named] if axis else [named, shared]) if named or shared else None


def _blocks(parts: list[Vector], dims: Dims, cls: Any, axis: int, extent: int) -> list[Array]:
    """The cells that each part brings, column by column, converted and recycled."""
    blocks, is_list, misfit = [], cls.rank >= RList.rank, 0
    for place, part in enumerate(parts):
        cells = part.data if part.plain is cls else data_as(part, cls)
        if is_list:
            cells = np.fromiter(cells, dtype=object, count=len(cells))
        if (size := len(cells)) != extent and dims[place] is None:
            if not size:
                continue
            misfit = misfit or (place + 1 if extent % size or size > extent > 0 else 0)
            cells = cells.repeat(extent) if size == 1 else recycle(cells, extent)
        blocks.append(cells)
    if misfit:
        what = _EXTENT_NAMES[axis]
        warn(f"number of {what} of result is not a multiple of vector length (arg {misfit})")
    return blocks


def _interleaved(blocks: list[Array], extent: int, has_matrix: bool) -> Array:
    """The data of the matrix whose rows the blocks hold."""
    if has_matrix or len(blocks) <= _FEW_PARTS < extent:
        return np.concatenate([block.reshape(extent, -1) for block in blocks], 1).ravel()
    return np.concatenate(blocks).reshape(-1, extent).ravel("F")


def _bind(parts: list[Vector], labels: list[str] | None, axis: int, has_attrs: bool) -> Vector:
    """Join vectors and matrices into a matrix: as rows along axis 0, as columns along axis 1."""
    dims: Dims = [None] * len(parts)
    if has_attrs:
        dims = [dim if part.attrs and len(dim := part.dim or ()) == 2 else None for part in parts]
    blocks, has_matrix = list(map(_DATA, parts)), has_attrs and any(dims)
    sizes, kinds = set(map(len, blocks)), set(map(_PLAIN, parts))
    extent = _shared_extent(dims, axis) or 0 if has_matrix else max(sizes)
    cls = max(kinds, key=_RANK) if len(kinds) > 1 else parts[0].plain
    check_length(extent * len(parts))
    if len(kinds) > 1 or sizes != {extent} or cls.rank >= RList.rank:
        cls = RList if cls is Pairlist else cls
        blocks = _blocks(parts, dims, cls, axis, extent)
    data = (
        np.concatenate(blocks) if axis or not extent else _interleaved(blocks, extent, has_matrix)
    )
    count = len(data) // extent if extent else sum(1 if dim is None else dim[axis] for dim in dims)
    attrs = shape_attrs((extent, count) if axis else (count, extent))
    if labels or (has_attrs and any(map(_has_labels, parts))):
        dimnames = _dimnames(parts, dims, labels or [""] * len(parts), axis, extent)
        if dimnames is not None:
            attrs["dimnames"] = dimnames
    return cls(data.tolist() if cls.rank >= RList.rank else data, attrs)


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
        return [_label(r, name, expr, level) for name, expr in zip(names, exprs, strict=True)]
    if Symbol not in map(type, exprs):
        return None
    return [expr.name if type(expr) is Symbol else "" for expr in exprs]


def _bind_call(r: Evaluator, env: Environment, dots: Dots, level: int, axis: int) -> Value:
    parts = values = [promise.force() for promise in dots.values]
    are_vectors = _VECTORS.issuperset(map(type, values))
    may_dispatch = not are_vectors or any(map(_ATTRS, values))
    if may_dispatch and (method := _method(r, "cbind" if axis else "rbind", values, env)):
        if level != 1 and "deparse.level" in method.formals:
            names = (*(name for name, _ in dots.items()), "deparse.level")
            dots = Dots([*dots.values, level], names)
        return r.apply(method, dots.values, dots.names, env=env)
    if not values or (values[0] is None and values.count(None) == len(values)):
        return None
    if not are_vectors:
        parts = [value if isinstance(value, Vector) else _part(value) for value in values]
    return _bind(parts, _labels(r, dots, level), axis, may_dispatch and any(map(_ATTRS, parts)))


@builtin("cbind(..., deparse.level = 1)")
def cbind(r: Evaluator, env: Caller, dots: LazyDots, deparse_level: int) -> Value:
    """Join vectors, matrices or data frames side by side, as columns."""
    return _bind_call(r, env, dots, deparse_level, 1)


@builtin("rbind(..., deparse.level = 1)")
def rbind(r: Evaluator, env: Caller, dots: LazyDots, deparse_level: int) -> Value:
    """Join vectors, matrices or data frames one below another, as rows."""
    return _bind_call(r, env, dots, deparse_level, 0)
