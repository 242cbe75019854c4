"""Converting between the units of a page."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from rlite.graphics.devices import Devices
from rlite.graphics.display import POINTS_PER_INCH
from rlite.library.api import (
    Doubles,
    Evaluator,
    builtin,
    warn,
)
from rlite.runtime.values import Array

Units = Literal["device", "ndc", "nic", "nfc", "user", "inches", "lines", "chars", "npc"]


def _unit(r: Evaluator, units: str, axis: int) -> tuple[float, float]:
    """The origin and the length of a unit, in points."""
    device = r.state(Devices).current
    canvas = device.canvas
    regions = {"ndc": canvas.whole, "nic": canvas.inner, "nfc": canvas.figure, "npc": canvas.plot}
    if units in regions:
        start, end = regions[units].span(axis)
        return start, end - start
    if units == "device" and axis and device.name in ("png", "jpeg", "tiff", "bmp", "svg"):
        return canvas.whole.top, -POINTS_PER_INCH / device.dpi
    lengths = {"device": POINTS_PER_INCH / device.dpi, "inches": POINTS_PER_INCH}
    lengths |= {"lines": canvas.line, "chars": canvas.par["cex"] * canvas.character_height}
    return 0.0, lengths[units]


def _converted(r: Evaluator, values: Array, source: str, target: str, axis: int) -> Any:
    canvas = r.state(Devices).current.canvas
    if source == "user":
        points = canvas.to_points(values, axis)
    else:
        origin, size = _unit(r, source, axis)
        points = origin + values * size
    if target == "user":
        return canvas.from_points(points, axis)
    origin, size = _unit(r, target, axis)
    return (points - origin) / size


@builtin('grconvertX(x, from = "user", to = "user")')
def grconvert_x(r: Evaluator, x: Doubles, from_: Units, to: Units) -> Any:
    """Convert horizontal positions from one coordinate system to another."""
    return _converted(r, x, from_, to, 0)


@builtin('grconvertY(y, from = "user", to = "user")')
def grconvert_y(r: Evaluator, y: Doubles, from_: Units, to: Units) -> Any:
    """Convert vertical positions from one coordinate system to another."""
    return _converted(r, y, from_, to, 1)


def _units_per_inch(r: Evaluator, axis: int, warn_log: bool) -> float:
    canvas = r.state(Devices).current.canvas
    if warn_log and canvas.is_log(axis):
        warn(f"{'xy'[axis]} log scale:  {'xy'[axis]}inch() is nonsense")
    return canvas.units_per_point(axis) * POINTS_PER_INCH


@builtin("xinch(x = 1, warn.log = TRUE)")
def xinch(r: Evaluator, x: Doubles, warn_log: bool) -> Array:
    """Inches as distances along the x axis."""
    return x * _units_per_inch(r, 0, warn_log)


@builtin("yinch(y = 1, warn.log = TRUE)")
def yinch(r: Evaluator, y: Doubles, warn_log: bool) -> Array:
    """Inches as distances along the y axis."""
    return y * _units_per_inch(r, 1, warn_log)


@builtin("xyinch(xy = 1, warn.log = TRUE)")
def xyinch(r: Evaluator, xy: Doubles, warn_log: bool) -> Array:
    """Inches as distances along the two axes."""
    return np.resize(xy, 2) * [_units_per_inch(r, axis, warn_log) for axis in (0, 1)]
