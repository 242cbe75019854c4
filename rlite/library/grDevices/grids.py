"""Values on a grid, without a plot: contour lines, and raster images."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.graphics.contours import just_below
from rlite.library.api import (
    Doubles,
    Evaluator,
    Lazy,
    LazyDots,
    Missing,
    RError,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.graphics.arguments import coordinates
from rlite.library.graphics.surfaces import checked_surface, contour_levels, read_grid
from rlite.library.grDevices.colours import colour_codes
from rlite.runtime.attributes import inherits
from rlite.runtime.build import class_attr, named_list, shape_attrs
from rlite.runtime.coerce import as_strings, as_vector
from rlite.runtime.values import Array, Character, RList

generic(__name__, "as.raster(x, ...)")


@builtin("contourLines(x, y, z, nlevels = 10, levels = NULL)")
def contour_lines(
    r: Evaluator,
    x: Lazy | Missing,
    y: Lazy | Missing,
    z: Lazy | Missing,
    nlevels: int,
    levels: Doubles | None,
) -> RList:
    """The contours of a surface, each as a list of its level and its coordinates."""
    surface = checked_surface(read_grid(r, x, y, z))
    tracer, heights = surface.tracer(), contour_levels(surface.z, None, nlevels, levels).tolist()
    lines = ((level, line) for level in heights for line in tracer.lines(just_below(level)))
    return RList([named_list({"level": h, "x": line[:, 0], "y": line[:, 1]}) for h, line in lines])


def raster_rows(x: Value) -> Array:
    """A raster keeps its colours row by row."""
    return as_strings(x).reshape(as_vector(x).dim or (-1, 1))


@method("as.raster.default(x, max = 1, ...)")
def as_raster(x: Value, max: float) -> Value:
    """An image from a matrix of colours or grey levels, or an array of red, green and blue."""
    if inherits(x, "raster"):
        return x
    vector = as_vector(x)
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
