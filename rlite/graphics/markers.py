"""The plotting symbols that `pch` chooses."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import TypeGuard

import numpy as np

from rlite.graphics.colours import TRANSPARENT
from rlite.graphics.display import (
    LARGEST_SIZE,
    Colour,
    Font,
    Lines,
    Marker,
    Pen,
    Polygons,
    Shape,
    Text,
)
from rlite.graphics.metrics import text_extent
from rlite.runtime.values import Array

RADIUS = 0.225  # of a circle, as a share of the font's size


def regular_polygon(corners: int, radius: float = 1.0, turn: float = 0.0) -> Array:
    """Its corners as two rows, x and y; the first is at `turn` degrees."""
    angles = np.radians(turn + np.arange(corners) * 360 / corners)
    return radius * np.array([np.cos(angles), np.sin(angles)])


def _strokes(ends: Array) -> Array:
    """Lines through the origin, between opposite ones of four corners."""
    gap = np.full((2, 1), np.nan)
    return np.hstack([ends[:, 0::2], gap, ends[:, 1::2]])


_ROOT_2 = math.sqrt(2)
_SAME_AREA = math.sqrt(math.pi) / 2  # shrinks the square about a circle to the circle's area
_CIRCLE = regular_polygon(32)
_SQUARE, _DIAMOND = regular_polygon(4, _ROOT_2, 45), regular_polygon(4, _ROOT_2)
_UP = regular_polygon(3, math.sqrt(4 * math.pi / math.sqrt(27)), 90)
_STAR_HALF = _UP * [[1], [7 / 6]] - [[0], [_UP[1, 0] / 6]]
_PLUS, _CROSS = _strokes(_DIAMOND), _strokes(_SQUARE)
# For each symbol: its closed outlines, then its strokes.
_PARTS: dict[int, tuple[list[Array], list[Array]]] = {
    0: ([_SQUARE], []),
    1: ([_CIRCLE], []),
    2: ([_UP], []),
    3: ([], [_PLUS]),
    4: ([], [_CROSS]),
    5: ([_DIAMOND], []),
    6: ([-_UP], []),
    7: ([_SQUARE], [_CROSS]),
    8: ([], [_CROSS, _PLUS]),
    9: ([_DIAMOND], [_PLUS]),
    10: ([_CIRCLE], [_PLUS / _ROOT_2]),
    11: ([_STAR_HALF, -_STAR_HALF], []),
    12: ([_SQUARE], [_PLUS / _ROOT_2]),
    13: ([_CIRCLE], [_CROSS]),
    14: ([_SQUARE, np.array([[0.0, 1, -1], [1, -1, -1]])], []),
    15: ([_SQUARE], []),
    16: ([_CIRCLE], []),
    17: ([_UP], []),
    18: ([_DIAMOND / _ROOT_2], []),
    19: ([_CIRCLE], []),
    20: ([_CIRCLE * 2 / 3], []),
    21: ([_CIRCLE], []),
    22: ([_SQUARE * _SAME_AREA], []),
    23: ([_DIAMOND * _SAME_AREA], []),
    24: ([_UP], []),
    25: ([-_UP], []),
}


@lru_cache(maxsize=256)
def _sized_parts(pch: int, size: float) -> list[list[tuple[Array, Array]]]:
    scale = RADIUS * size
    return [[(part[0] * scale, part[1] * scale) for part in parts] for parts in _PARTS[pch]]


def _look(pch: int, pen: Pen, background: Colour) -> tuple[Colour, Pen | None]:
    """The fill and the border."""
    fill = TRANSPARENT if pch < 15 else pen.colour if pch < 21 else background
    return fill, None if 15 <= pch <= 18 or not 0 <= pen.lwd <= LARGEST_SIZE else pen


def _is_solid_disc(pch: int, pen: Pen) -> bool:
    """Its border only makes it larger, and filling is far quicker than stroking."""
    return pch in (19, 20) and pen.colour & 0xFF == 0xFF


def _rim(pch: int, pen: Pen) -> float:
    """What such a border adds to the scale of the outline."""
    return pen.width / 2 / _PARTS[pch][0][0].item(0)


@lru_cache(maxsize=1024)
def marker(pch: int | None, font: Font, pen: Pen, background: Colour) -> Marker:
    """Symbols 0 to 25 are shapes; any other number is the character of that code."""
    if pch is None or not 0 < font.size <= LARGEST_SIZE or 25 < pch < 32:
        return ()
    if pch == ord("."):
        x, y = _SQUARE * max(font.size / 12 * 0.36, 0.5)
        return (Shape(x, y, pen.colour, None),)
    if pch not in _PARTS:
        character = chr(min(abs(pch), 0x10FFFF))
        width, ascent, descent = text_extent(character, font)
        return (Text(-width / 2, (descent - ascent) / 2, character, font, pen.colour),)
    outlines, strokes = _sized_parts(pch, font.size)
    fill, border = _look(pch, pen, background)
    if border and _is_solid_disc(pch, pen):
        x, y = _PARTS[pch][0][0] * (RADIUS * font.size + _rim(pch, pen))
        return (Shape(x, y, fill, None),)
    shapes = [Shape(x, y, fill, border) for x, y in outlines]
    return (*shapes, *[Lines(x, y, pen) for x, y in strokes if border])


def is_polygon(pch: int | None) -> TypeGuard[int]:
    """Whether a symbol is just one closed outline."""
    return pch in _PARTS and len(_PARTS[pch][0]) == 1 and not _PARTS[pch][1]


def marker_polygons(
    pch: int, x: Array, y: Array, sizes: Array, pens: list[tuple[Pen, Colour]], kinds: Array
) -> Polygons:
    """As `marker` at each point, for a symbol that `is_polygon`; `kinds` picks from `pens`."""
    looks, rims = [], []
    for pen, background in pens:
        fill, border = _look(pch, pen, background)
        is_solid = border and _is_solid_disc(pch, pen)
        looks.append((fill, None if is_solid else border))
        rims.append(_rim(pch, pen) if is_solid else 0.0)
    shown = np.isfinite(x + y) & (sizes > 0) & (sizes <= LARGEST_SIZE)
    scales = (RADIUS * sizes + np.take(rims, kinds))[shown, None]
    across, up = _PARTS[pch][0][0]
    return Polygons(
        x[shown, None] + scales * across, y[shown, None] + scales * up, looks, kinds[shown], False
    )
