"""Text as outlines, from the fonts on this machine or those that come with matplotlib."""

from __future__ import annotations

import cmath
import math
import unicodedata
from functools import cache, lru_cache
from typing import Any

import numpy as np

from rlite.graphics.display import Font, Shape, Text
from rlite.graphics.metrics import text_extent
from rlite.runtime.values import Array

_FAMILIES = {
    "sans": ("Arial", "Liberation Sans", "Nimbus Sans", "DejaVu Sans"),
    "serif": ("Times New Roman", "Liberation Serif", "Nimbus Roman", "STIXGeneral"),
    "mono": ("Courier New", "Liberation Mono", "DejaVu Sans Mono"),
}
_FALLBACKS = ("DejaVu Sans", "STIXGeneral")
_DESIGN_SIZE = 200  # pixels; curves are cut into lines at this size
_GAP = np.array([complex(np.nan, np.nan)])


def _open(path: Any) -> Any:
    from matplotlib.font_manager import get_font

    return get_font(path)


@cache
def _preferred_files(family: str, face: int) -> list[Any]:
    from matplotlib.font_manager import FontProperties, fontManager

    installed = {entry.name for entry in fontManager.ttflist}
    weight = "bold" if face in (2, 4) else "normal"
    slant: Any = "italic" if face in (3, 4) else "normal"
    return [
        fontManager.findfont(FontProperties(family=[name], weight=weight, style=slant))
        for name in (*_FAMILIES[family], *_FALLBACKS)
        if name in installed
    ]


@cache
def _other_files() -> list[str]:
    """Every font, with upright sans-serif ones first: for Chinese, Korean and the like."""
    from matplotlib.font_manager import fontManager

    entries = sorted(
        (entry for entry in fontManager.ttflist if "Last Resort" not in entry.name),
        key=lambda entry: (entry.style != "normal", entry.weight != 400, "Serif" in entry.name),
    )
    return list(dict.fromkeys(entry.fname for entry in entries))


@cache
def _characters(path: Any) -> frozenset[int]:
    return frozenset(_open(path).get_charmap())


def _font_with(character: str, family: str, face: int) -> Any:
    preferred = _preferred_files(family, face)
    for files in (lambda: preferred, _other_files):
        for path in files():
            if ord(character) in _characters(path):
                return _open(path)
    return _open(preferred[0])


@cache
def _glyph(character: str, family: str, face: int) -> tuple[Array, float]:
    """The outline of a character of size 1, as complex points, and its advance."""
    from matplotlib import ft2font
    from matplotlib.path import Path

    if unicodedata.category(character) in ("Cc", "Cf"):
        return _GAP, 0.0
    font = _font_with(character, family, face)
    font.set_size(_DESIGN_SIZE, 72)
    flags: Any = getattr(ft2font, "LoadFlags", None)  # new in matplotlib 3.10
    unhinted = flags.NO_HINTING if flags else vars(ft2font)["LOAD_NO_HINTING"]
    glyph = font.load_glyph(font.get_char_index(ord(character)), flags=unhinted)
    vertices, codes = font.get_path()
    rings = Path(vertices, codes).to_polygons() if len(vertices) else []
    parts = [part for ring in rings for part in (np.asarray(ring) @ [1, 1j], _GAP)]
    advance = glyph.linearHoriAdvance / 65536
    return np.concatenate([_GAP, *parts]) / _DESIGN_SIZE, advance / _DESIGN_SIZE


@lru_cache(maxsize=4096)
def _line_outline(text: str, font: Font) -> Array:
    parts, advance = [_GAP], 0.0
    for character in text:
        outline, width = _glyph("−" if character == "-" else character, font.family, font.face)
        parts.append(outline + advance)
        advance += width
    points = np.concatenate(parts) * font.size
    # Fit the width that the layout allowed for, whichever font stands in.
    allowed, natural = text_extent(text, font).width, advance * font.size
    squeeze = min(allowed / natural, 1.0) if natural else 1.0
    return points.real * squeeze + (allowed - natural * squeeze) / 2 + 1j * points.imag


def text_outline(text: Text) -> Shape:
    turn = cmath.rect(1, math.radians(text.angle))
    points = complex(text.x, text.y) + turn * _line_outline(text.text, text.font)
    return Shape(points.real, points.imag, text.colour, None)
