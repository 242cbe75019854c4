"""Contour lines, without a plot."""

from __future__ import annotations

from rlite.graphics.contours import just_below
from rlite.library.api import (
    Doubles,
    Evaluator,
    Lazy,
    Missing,
    builtin,
)
from rlite.library.graphics.surfaces import checked_surface, contour_levels, read_grid
from rlite.runtime.build import named_list
from rlite.runtime.values import RList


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
