"""Raster images: matrices of colours that are kept row by row."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.library.api import (
    Dispatch,
    Dots,
    Evaluator,
    LazyDots,
    RError,
    Subscripts,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.graphics.arguments import coordinates
from rlite.library.grDevices.colours import colour_codes
from rlite.runtime.attributes import dim_of, inherits
from rlite.runtime.build import class_attr, matrix, shape_attrs
from rlite.runtime.coerce import as_strings, as_vector
from rlite.runtime.evaluator import current
from rlite.runtime.values import Array, Character

generic(__name__, "as.raster(x, ...)")


def raster_rows(x: Value) -> Array:
    """A raster keeps its colours row by row."""
    return as_strings(x).reshape(as_vector(x).dim or (-1, 1))


@method("as.raster.default(x, max = 1, ...)")
def as_raster(x: Value, max: float, dots: Dots | None = None) -> Value:
    """An image from a matrix of colours or grey levels, or an array of red, green and blue."""
    if inherits(x, "raster"):
        return x
    vector = as_vector(current().call("matrix", x, dots) if dots and not dim_of(x) else x)
    rows, columns, planes = (*(vector.dim or (len(vector),)), 1, 1)[:3]
    if planes not in (1, 3, 4):
        raise RError("a raster array must have exactly 3 or 4 planes")
    if isinstance(vector, Character):
        codes = vector.data
    else:
        levels = coordinates(vector).reshape(planes, -1).T / max
        known = np.nan_to_num(levels)
        rgb = np.broadcast_to(known[:, :3], (len(known), 3))
        codes = colour_codes(rgb, known[:, 3] if planes == 4 else None).data
        codes[np.isnan(levels).any(axis=1)] = None
    attrs = shape_attrs((rows, columns)) | {"class": class_attr("raster")}
    return Character(codes.reshape(columns, rows).T.ravel(), attrs)


@builtin("is.raster(x)")
def is_raster(x: Value) -> bool:
    """Whether `x` is a raster image."""
    return inherits(x, "raster")


@method("as.matrix.raster(x, ...)")
def as_matrix_raster(x: Value) -> Array:
    """An image's colours as an ordinary matrix."""
    return raster_rows(x)


@method("print.raster(x, ...)", visible=False)
def print_raster(r: Evaluator, x: Value, dots: LazyDots) -> Any:
    """Show an image's colours."""
    r.out.show(raster_rows(x), dots)
    return x


@method("`[.raster`(x, ..., drop = FALSE)", ignore=("drop",))
def subset_raster(r: Evaluator, x: Value, dots: Subscripts) -> Any:
    """Part of an image; with one subscript, just the colours."""
    part = r.call("[", matrix(raster_rows(x)), dots, drop=False)
    return as_raster(part, 1) if dim_of(part) else part


@method("`[<-.raster`(x, ..., value)")
def replace_in_raster(r: Evaluator, x: Value, dots: Subscripts, value: Value) -> Value:
    """Give part of an image other colours."""
    return as_raster(r.call("[<-", matrix(raster_rows(x)), dots, value=_unpacked(value)), 1)


def _unpacked(x: Value) -> Value:
    return matrix(raster_rows(x)) if inherits(x, "raster") else x


@method("is.na.raster(x)")
def raster_gaps(r: Evaluator, x: Value) -> Any:
    """Where an image has no colour."""
    return r.call("is.na", _unpacked(x))


@method("Ops.raster(e1, e2)")
def compare_rasters(r: Evaluator, dispatch: Dispatch, e1: Value, e2: Value) -> Any:
    """Compare an image with another, or with a colour."""
    if dispatch.generic not in ("==", "!="):
        raise RError("operator not meaningful for raster objects")
    return r.call(dispatch.generic, _unpacked(e1), _unpacked(e2))
