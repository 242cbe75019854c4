"""Text as outlines."""

from __future__ import annotations

import cmath
import math
import unicodedata
from functools import cache, lru_cache

import numpy as np

from rlite.graphics.display import Font, Shape, Text
from rlite.graphics.engines import compiled_module
from rlite.graphics.fonts import font_with
from rlite.graphics.metrics import text_extent
from rlite.runtime.values import Array

MOVE, LINE, QUADRATIC, CUBIC, CLOSE = 1, 2, 3, 4, 79  # matplotlib's codes for a path's points
_DESIGN_SIZE = 200  # pixels; FreeType gives points to a 64th of one
_GAP = complex(math.nan, math.nan)
# A Bézier curve is cut into lines: for each new point, the weight of each control point.
_CUTS = {
    code: np.array(
        [
            [math.comb(degree, k) * t**k * (1 - t) ** (degree - k) for k in range(degree + 1)]
            for t in (step / steps for step in range(1, steps + 1))
        ]
    )
    for code, degree, steps in ((QUADRATIC, 2, 3), (CUBIC, 3, 8))
}


def _straightened(points: Array, codes: list[int]) -> list[complex]:
    """The corners of each ring of a path, and a gap after it."""
    corners: list[complex] = []
    place = 0
    while place < len(codes):
        if (cuts := _CUTS.get(codes[place])) is None:
            corners.append(_GAP if codes[place] == CLOSE else points.item(place))
            place += 1
        else:
            start, place = place - 1, place + cuts.shape[1] - 1
            corners += cuts.dot(points[start:place]).tolist()
    return corners


@cache
def _glyph(character: str, family: str, face: int) -> tuple[Array, float]:
    """The outline of a character of size 1, as complex points, and its advance."""
    if unicodedata.category(character) in ("Cc", "Cf"):
        return np.empty(0, dtype=complex), 0.0
    font = font_with(character, family, face)
    font.set_size(_DESIGN_SIZE, 72)
    unhinted = compiled_module("ft2font").LoadFlags.NO_HINTING
    glyph = font.load_glyph(font.get_char_index(ord(character)), flags=unhinted)
    vertices, codes = font.get_path()
    corners = np.array(_straightened(vertices.view(complex).ravel(), codes.tolist()), complex)
    return corners / _DESIGN_SIZE, glyph.linearHoriAdvance / 65536 / _DESIGN_SIZE


@lru_cache(maxsize=4096)
def line_outline(text: str, font: Font) -> Array:
    """Complex points, for text that starts at the origin."""
    parts, advance = [], 0.0
    for character in text:
        outline, width = _glyph("−" if character == "-" else character, font.family, font.face)
        parts.append(outline + advance)
        advance += width
    points = np.concatenate(parts) * font.size
    # Fit the width that the layout allowed for, whichever font stands in.
    allowed, natural = text_extent(text, font).width, advance * font.size
    if natural > allowed:
        points.real *= allowed / natural
        return points
    return points + (allowed - natural) / 2


def text_outline(text: Text) -> Shape:
    turn = cmath.rect(1, math.radians(text.angle))
    points = complex(text.x, text.y) + turn * line_outline(text.text, text.font)
    return Shape(points.real, points.imag, text.colour, None)
