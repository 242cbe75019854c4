"""Outlines and pens in the form that Agg takes."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from rlite.graphics.colours import channels
from rlite.graphics.display import Font, Pen, Shape, unbroken_runs
from rlite.graphics.outlines import CLOSE, LINE, MOVE, line_outline
from rlite.runtime.values import Array

_ENDS = {"round": "round", "butt": "butt", "square": "projecting"}
_JOINS = {"round": "round", "mitre": "miter", "bevel": "bevel"}
NO_PEN = Pen(0, 0.0)
_LONG_PATH = 128  # from here on, Agg leaves out corners that would not show


class Path:
    """What Agg reads of a matplotlib `Path`."""

    __slots__ = ("codes", "should_simplify", "vertices")
    simplify_threshold = 1 / 9  # pixels

    def __init__(self, vertices: Array, codes: Array | None = None) -> None:
        self.vertices, self.codes = vertices, codes
        self.should_simplify = codes is None and len(vertices) >= _LONG_PATH


class Context:
    """What Agg reads of a matplotlib graphics context."""

    _alpha, _forced_alpha = 1.0, False

    def __init__(self, pen: Pen | None, clip: Array | None, snaps: bool, smooth: bool) -> None:
        self._antialiased = smooth
        self._linewidth, self._cliprect = max(pen.width, 0.01) if pen else 0.0, clip
        # Level and upright lines are sharp on whole pixels; symbols would be distorted.
        snap, pen = None if snaps and pen else False, pen or NO_PEN
        self._rgb = channels(pen.colour)
        self._capstyle, self._joinstyle = _ENDS[pen.end], _JOINS[pen.join]
        dashes = 0, pen.dash_lengths() or None
        self.get_snap, self.get_dashes = lambda: snap, lambda: dashes

    get_clip_path = staticmethod(lambda: (None, None))
    get_hatch_path = get_sketch_params = staticmethod(lambda: None)
    get_hatch_color = staticmethod(lambda: (0.0, 0.0, 0.0, 0.0))
    get_hatch_linewidth = staticmethod(lambda: 0.0)


def as_vertices(x: Array, y: Array, spare: int = 0) -> Array:
    vertices = np.zeros((len(x) + spare, 2))
    vertices[: len(x), 0], vertices[: len(x), 1] = x, y
    return vertices


@lru_cache(maxsize=64)
def ring_codes(corners: int) -> Array:
    return np.repeat(np.array([MOVE, LINE, CLOSE], np.uint8), [1, max(corners - 1, 0), 1])


def closed_path(x: Array, y: Array) -> Path:
    vertices = as_vertices(x, y, 1)
    if len(x) and math.isfinite(x.dot(y)):
        return Path(vertices, ring_codes(len(x)))
    known = np.zeros(len(x) + 2, dtype=bool)
    known[1:-1] = np.isfinite(x + y)
    is_corner, follows = known[1:], known[:-1]
    codes = np.where(is_corner, MOVE + follows.view(np.uint8), np.uint8(CLOSE))
    vertices[~is_corner] = 0
    kept = is_corner | follows
    return Path(vertices.compress(kept, axis=0), codes[kept])


@lru_cache(maxsize=4096)
def text_path(text: str, font: Font) -> Path:
    points = line_outline(text, font)
    return closed_path(points.real, points.imag)


def _encloses(ring: Array, point: complex) -> bool:
    return bool(abs(np.angle((np.roll(ring, -1) - point) / (ring - point)).sum()) > math.pi)


def with_holes(x: Array, y: Array) -> tuple[Array, Array]:
    """Agg fills by winding number, so a ring inside an odd number of others runs the other way."""
    points = x + 1j * y
    rings = [points[run] for run in unbroken_runs(x, y)]
    for ring in rings:
        depth = sum(_encloses(other, ring[0]) for other in rings if other is not ring)
        is_anticlockwise = np.vdot(ring, np.roll(ring, -1)).imag > 0
        ring[:] = ring[:: 1 if is_anticlockwise == (depth % 2 == 0) else -1]
    return points.real, points.imag


def mitres(points: Array, pen: Pen) -> Shape:
    """The tips that turn the bevelled corners of a line into mitres, within the pen's limit."""
    points = points[np.append(True, np.diff(points) != 0)]
    with np.errstate(all="ignore"):
        steps = np.diff(points)
        into, out = steps[:-1] / abs(steps[:-1]), steps[1:] / abs(steps[1:])
        is_kept = 2 / abs(into + out) <= pen.mitre_limit
        outward = np.sign((out / into).imag) * -0.5j * pen.width
        tip = outward * 2 * (into + out) / abs(into + out) ** 2
        offsets = [0 * tip, outward * into, tip, outward * out, tip * math.nan]
    outline = (points[1:-1] + offsets).T[is_kept].ravel()
    return Shape(outline.real, outline.imag, pen.colour, None)
