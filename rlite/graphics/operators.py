"""A display list as PDF's drawing operators, which PostScript can be taught too."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from rlite.graphics.colours import channels, is_visible
from rlite.graphics.display import (
    Box,
    Colour,
    Font,
    Item,
    Labels,
    Lines,
    Marker,
    Marks,
    Page,
    Pen,
    Picture,
    Polygons,
    Shape,
    Text,
    Tiles,
)
from rlite.graphics.metrics import core_font_name, kerning, letter_places
from rlite.graphics.notation import Notation, filled

_PATHS = Notation("%.2f %.2f m\n", "%.2f %.2f l\n", "h\n")
_ENDS = {"butt": 0, "round": 1, "square": 2}
_JOINS = {"mitre": 0, "round": 1, "bevel": 2}
_CELL = "{0} {2} m {1} {2} l {1} {3} l {0} {3} l f\n"
_LUMINANCE = 0.213, 0.715, 0.072  # of red, green and blue
_USES_TO_STORE = 3  # a symbol that is used less often is drawn in place


@lru_cache(maxsize=4096)
def _shown_text(text: str, font: Font, encoding: str) -> str | None:
    """The argument of TJ; None if the standard fonts lack some character."""
    try:
        codes = text.encode("ascii" if text.isascii() else encoding).hex()
    except UnicodeEncodeError:
        return None
    kerns = kerning(text, font)
    for place in reversed(range(len(kerns))) if any(kerns) else ():
        if kerns[place]:
            codes = f"{codes[: 2 * place + 2]}>{-kerns[place]}<{codes[2 * place + 2 :]}"
    return f"[<{codes}>]"


@lru_cache(maxsize=64)
def _turn(angle: float) -> str:
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return f"{cos:.4f} {sin:.4f} {-sin:.4f} {cos:.4f}"


def unicode_string(text: str) -> str:
    return f"<feff{text.encode('utf-16-be', 'replace').hex()}>"


class Paper(NamedTuple):
    """A sheet larger than the plot, which sits at its centre or else its lower left; in points."""

    width: float
    height: float
    is_centred: bool = True

    def corner(self, page: Page) -> tuple[float, float]:
        """Where on the sheet the page begins."""
        if not self.is_centred:
            return 0, 0
        return (self.width - page.width) / 2, (self.height - page.height) / 2


class Document:
    """Takes pages one at a time. A subclass stores what they refer to, and makes the file."""

    encoding: str  # of the standard fonts

    def __init__(
        self, title: str = "R Graphics Output", paper: Paper | None = None, is_grey: bool = False
    ) -> None:
        self.title, self.paper, self.is_grey = title, paper, is_grey
        self.fonts: dict[str, None] = {}  # those in use
        self._colour, self._pen = cache(self.colour), cache(self._set_pen)
        self._lettering, self._paint = cache(self._set_lettering), cache(self._set_paint)
        self._stored: dict[int, tuple[Marker, str]] = {}  # by identity, which the marker keeps

    def add_page(self, page: Page) -> None:
        raise NotImplementedError

    def to_bytes(self) -> bytes:
        raise NotImplementedError

    def stored(self, drawing: str) -> str:
        """Operators that repeat a drawing made about the origin."""
        raise NotImplementedError

    def image(self, picture: Picture) -> str:
        """Operators that fill the unit square with a picture's pixels."""
        raise NotImplementedError

    def colour(self, colour: Colour, stroking: bool) -> str:
        parts = channels(colour)[:3]
        if self.is_grey:
            parts = (float(np.dot(parts, _LUMINANCE)),) * 3
        return "%.3f %.3f %.3f %s\n" % (*parts, "RG" if stroking else "rg")

    def _set_pen(self, pen: Pen) -> str:
        dashes = " ".join([f"{length:.2f}" for length in pen.dash_lengths()])
        shape = f"{max(pen.width, 0.01):.2f} w [{dashes}] 0 d"
        corners = f"{_JOINS[pen.join]} j" + f" {pen.mitre_limit:.2f} M" * (pen.join == "mitre")
        return f"{self._colour(pen.colour, True)}{shape} {_ENDS[pen.end]} J {corners}\n"

    def _set_lettering(self, font: Font, colour: Colour, angle: float) -> str:
        self.fonts[name := core_font_name(font)] = None
        return f"{self._colour(colour, False)}BT /{name} {font.size:g} Tf {_turn(angle)}"

    def _set_paint(self, fill: Colour, pen: Pen | None, even_odd: bool = False) -> tuple[str, str]:
        """What stands before an outline, and after it."""
        stroke = self._pen(pen) if pen else ""
        if not is_visible(fill):
            return stroke, "S\n" if pen else "n\n"
        return self._colour(fill, False) + stroke, f"{'B' if pen else 'f'}{'*' * even_odd}\n"

    def _shape(self, shape: Shape) -> str:
        x, y, fill, pen, even_odd = shape
        path = _PATHS.rings(x, y)
        return path and path.join(self._paint(fill, pen, even_odd))

    def _lines(self, lines: Lines) -> str:
        path = _PATHS.lines(lines.x, lines.y)
        return path and f"{self._pen(lines.pen)}{path}S\n"

    def _polygons(self, polygons: Polygons) -> str:
        return _PATHS.polygons(polygons, self._paint)

    def _labels(self, labels: Labels) -> str:
        start = self._lettering(labels.font, labels.colour, labels.angle)
        places = np.clip(np.column_stack(labels[:2]), -1e7, 1e7)
        template = filled([f"{start} %.2f %.2f Tm @ TJ ET\n"], None, places).replace("@", "%s")
        if letter_places(labels.texts, labels.font).is_kerned:
            return template % tuple(
                _shown_text(each, labels.font, "ascii") for each in labels.texts
            )
        return template % tuple([f"[<{each.encode().hex()}>]" for each in labels.texts])

    def _text(self, text: Text) -> str:
        x, y, letters, font, colour, angle = text
        start = f"{self._lettering(font, colour, angle)} {x:.2f} {y:.2f} Tm"
        if (shown := _shown_text(letters, font, self.encoding)) is not None:
            return f"{start} {shown} TJ ET\n"
        from rlite.graphics.outlines import text_outline

        # Outlines, over an unseen stand-in that lets a reader search for the text and copy it.
        stand_in = f"q {start} 3 Tr ({'n' * len(letters)}) Tj ET Q"
        span = f"/Span << /ActualText {unicode_string(letters)} >> BDC {stand_in} EMC\n"
        return span + self._shape(text_outline(text))

    def _stored_marker(self, marker: Marker) -> str:
        if id(marker) not in self._stored:
            self._stored[id(marker)] = marker, self.stored(self.drawing(marker))
        return self._stored[id(marker)][1]

    def _marks(self, marks: Marks) -> str:
        is_varied = 1 < len(marks.markers) > len(marks.x) / _USES_TO_STORE
        drawings = map(self.drawing if is_varied else self._stored_marker, marks.markers)
        return _PATHS.marks(marks, [f"q 1 0 0 1 %.2f %.2f cm {each} Q\n" for each in drawings])

    def _tiles(self, tiles: Tiles) -> str:
        return "".join(
            self._colour(fill, False) + text for fill, text in _PATHS.cells(tiles, _CELL)
        )

    def _picture(self, picture: Picture) -> str:
        box = picture.box
        if not np.isfinite(box).all():
            return ""
        if self.is_grey:
            picture = picture._replace(pixels=picture.pixels.copy())
            picture.pixels[..., :3] = np.rint(picture.pixels[..., :3].dot(_LUMINANCE))[..., None]
        place = f"{_turn(picture.angle)} {box.left:.2f} {box.bottom:.2f} cm"
        size = f"{box.width:.2f} 0 0 {box.height:.2f} 0 0 cm"
        return f"q {self._colour(0xFF, False)}{place} {size} {self.image(picture)} Q\n"

    def _clip(self, box: Box) -> str:
        return "Q q %.2f %.2f %.2f %.2f re W n\n" % (box.left, box.bottom, box.width, box.height)

    def drawing(self, items: Iterable[Item]) -> str:
        return "".join([_WRITERS[type(item)](self, item) for item in items])

    def page_drawing(self, page: Page) -> str:
        paper = f"{self._colour(page.background, False)}0 0 {page.width:g} {page.height:g} re f\n"
        return f"q\n{paper * is_visible(page.background)}{self.drawing(page.items)}Q\n"


_WRITERS: dict[type, Callable[[Document, Any], str]] = {
    Box: Document._clip, Labels: Document._labels, Lines: Document._lines, Marks: Document._marks,
    Picture: Document._picture, Polygons: Document._polygons, Shape: Document._shape,
    Text: Document._text, Tiles: Document._tiles,
}  # fmt: skip
