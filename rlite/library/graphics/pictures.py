"""Drawing raster images."""

from __future__ import annotations

import numpy as np

from rlite.graphics import shapes
from rlite.library.api import (
    Dots,
    Evaluator,
    LazyDots,
    RError,
    Value,
    builtin,
    method,
)
from rlite.library.graphics.arguments import colours, coordinates
from rlite.library.graphics.painter import Painter
from rlite.library.grDevices.rasters import raster_rows
from rlite.runtime.build import strings


@builtin(
    "rasterImage(image, xleft, ybottom, xright, ytop, angle = 0, interpolate = TRUE, ...)",
    visible=False,
)
def raster_image(
    r: Evaluator, image: Value, xleft: Value, ybottom: Value, xright: Value, ytop: Value,
    angle: float, interpolate: bool, dots: Dots,
) -> None:  # fmt: skip
    """Add an image, stretched to fill a rectangle."""
    rows, painter = raster_rows(r.call("as.raster", image)), Painter(r, dots)
    if not rows.size:
        raise RError("Empty raster")
    pixels = np.array(colours(strings(rows.ravel()))).reshape(rows.shape)
    edges = np.broadcast_arrays(*map(coordinates, (xleft, xright, ybottom, ytop)))
    for box in np.column_stack(edges):
        shapes.draw_picture(painter.canvas, pixels, box, angle, interpolate, painter.style)


@method(
    "plot.raster(x, y, xlim = c(0, ncol(x)), ylim = c(0, nrow(x)), asp = 1, add = FALSE, ...)",
    visible=False,
)
def plot_raster(
    r: Evaluator, x: Value, xlim: Value, ylim: Value, asp: Value, add: bool, dots: LazyDots
) -> None:
    """Draw an image, one unit to a pixel."""
    if not add:
        Painter(r).using(xaxs="i", yaxs="i").start(xlim, ylim, asp=asp)
    r.call("rasterImage", x, 0, 0, *raster_rows(x).shape[::-1], dots)
