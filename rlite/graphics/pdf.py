"""Pages as a PDF file.

Nearly every script draws to one, and importing matplotlib's PDF backend alone takes longer than
GNU R takes for a whole lab, so the few operators that a display list needs are written here.
"""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from rlite.graphics.colours import channels, is_visible
from rlite.graphics.display import (
    Box,
    Colour,
    Font,
    Item,
    Lines,
    Marker,
    Marks,
    Page,
    Pen,
    Picture,
    Shape,
    Text,
    Tiles,
)
from rlite.graphics.metrics import core_font_name, kerning
from rlite.graphics.outlines import text_outline
from rlite.runtime.values import Array

_CATALOG, _PAGES, _RESOURCES = 1, 2, 3
_ENDS = {"butt": 0, "round": 1, "square": 2}
_JOINS = {"mitre": 0, "round": 1, "bevel": 2}
_ENCODING = "<< /BaseEncoding /WinAnsiEncoding /Differences [45 /minus] >>"
_FAR = 1e7  # points; readers mishandle larger numbers
_SHORT_PATH = 40


def _path(x: Array, y: Array, close: str = "") -> str:
    """Operators for the outlines in `x` and `y`, with `close` after each."""
    if len(x) <= _SHORT_PATH:
        words, verb = [], "m"
        for across, up in zip(x.tolist(), y.tolist(), strict=True):
            if abs(across) < _FAR and abs(up) < _FAR:
                words.append("%.2f %.2f %s\n" % (across, up, verb))
                verb = "l"
            elif math.isfinite(across + up):
                break
            elif verb == "l":
                words.append(close)
                verb = "m"
        else:
            return "".join(words) + (close if verb == "l" else "")
    known = np.isfinite(x + y)
    starts = (known & ~np.append(False, known[:-1]))[known]
    verbs = np.array(["%.2f %.2f l\n", close + "%.2f %.2f m\n"], dtype=object)[starts.astype(int)]
    points = np.clip(np.column_stack([x[known], y[known]]), -_FAR, _FAR)
    text = "".join(verbs.tolist()) % tuple(points.ravel().tolist())
    return text.removeprefix(close) + close if text else ""


@lru_cache(maxsize=4096)
def _shown_text(text: str, font: Font) -> str | None:
    """The argument of TJ; None if the standard fonts lack some character."""
    try:
        codes = text.encode("cp1252")
    except UnicodeEncodeError:
        return None
    kerns = (f">{-kern}<" if kern else "" for kern in (*kerning(text, font), 0))
    return (
        "[<" + "".join(f"{code:02x}{kern}" for code, kern in zip(codes, kerns, strict=True)) + ">]"
    )


def _turned(angle: float, x: float, y: float) -> str:
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return f"{cos:.4f} {sin:.4f} {-sin:.4f} {cos:.4f} {x:.2f} {y:.2f}"


def _unicode_string(text: str) -> str:
    return f"<feff{text.encode('utf-16-be', 'replace').hex()}>"


class Paper(NamedTuple):
    """A sheet larger than the plot, which sits at its centre or else its lower left; in points."""

    width: float
    height: float
    is_centred: bool = True


class PdfDocument:
    """Takes pages one at a time, and keeps only their compressed drawing."""

    def __init__(self, title: str = "R Graphics Output", paper: Paper | None = None) -> None:
        self.title, self.paper = title, paper
        self._objects: list[bytes] = [b""] * _RESOURCES
        self._pages: list[int] = []
        self._resources: dict[str, dict[str, str]] = {"Font": {}, "ExtGState": {}, "XObject": {}}
        self._colour, self._pen = cache(self._set_colour), cache(self._set_pen)

    def _add(self, entries: str, stream: bytes | None = None) -> int:
        if stream is None:
            self._objects.append(f"<< {entries} >>".encode())
        else:
            packed = zlib.compress(stream, 1)
            head = f"<< {entries} /Filter /FlateDecode /Length {len(packed)} >>\nstream\n"
            self._objects.append(head.encode() + packed + b"\nendstream")
        return len(self._objects)

    def _external(self, entries: str, stream: bytes) -> str:
        number = self._add(entries, stream)
        self._resources["XObject"][f"X{number}"] = f"{number} 0 R"
        return f"/X{number} Do"

    def _set_colour(self, colour: Colour, stroking: bool) -> str:
        red, green, blue, alpha = channels(colour)
        key, operator = ("CA", "RG") if stroking else ("ca", "rg")
        name = f"{key}{colour & 0xFF}"
        self._resources["ExtGState"].setdefault(name, f"<< /{key} {alpha:.3f} >>")
        return f"/{name} gs {red:.3f} {green:.3f} {blue:.3f} {operator}\n"

    def _set_pen(self, pen: Pen) -> str:
        dashes = " ".join(f"{length:.2f}" for length in pen.dash_lengths())
        shape = f"{max(pen.width, 0.01):.2f} w [{dashes}] 0 d"
        return f"{self._colour(pen.colour, True)}{shape} {_ENDS[pen.end]} J {_JOINS[pen.join]} j\n"

    def _shape(self, shape: Shape) -> str:
        path, filled = _path(shape.x, shape.y, "h\n"), is_visible(shape.fill)
        if not path or not (filled or shape.pen):
            return ""
        if not filled:
            return f"{self._pen(shape.pen)}{path}S\n" if shape.pen else ""
        paint = ("B" if shape.pen else "f") + "*" * shape.even_odd
        pen = self._pen(shape.pen) if shape.pen else ""
        return f"{self._colour(shape.fill, False)}{pen}{path}{paint}\n"

    def _text(self, text: Text) -> str:
        name, place = core_font_name(text.font), _turned(text.angle, text.x, text.y)
        entries = f"<< /Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding {_ENCODING} >>"
        self._resources["Font"][name] = entries
        start = f"BT /{name} {text.font.size:g} Tf {place} Tm"
        if (shown := _shown_text(text.text, text.font)) is not None:
            return f"{self._colour(text.colour, False)}{start} {shown} TJ ET\n"
        # Outlines, over an unseen stand-in that lets a reader search for the text and copy it.
        stand_in = f"q {start} 3 Tr ({'n' * len(text.text)}) Tj ET Q"
        span = f"/Span << /ActualText {_unicode_string(text.text)} >> BDC {stand_in} EMC\n"
        return span + self._shape(text_outline(text))

    def _marker(self, marker: Marker, reach: float) -> str:
        entries = f"/Subtype /Form /BBox [{-reach} {-reach} {reach} {reach}]"
        return self._external(
            f"{entries} /Resources {_RESOURCES} 0 R", self._drawing(marker, reach)
        )

    def _marks(self, marks: Marks, reach: float, forms: dict[int, str]) -> str:
        for marker in marks.markers:
            if id(marker) not in forms:
                forms[id(marker)] = f"q 1 0 0 1 %.2f %.2f cm {self._marker(marker, reach)} Q\n"
        lines = [forms[id(marker)] for marker in marks.markers]
        if len(marks.x) == 1:  # as loops draw them
            x, y = marks.x.item(), marks.y.item()
            return lines[0] % (x, y) if abs(x) + abs(y) < _FAR else ""
        shown = np.abs(marks.x) + np.abs(marks.y) < _FAR
        points = np.column_stack([marks.x, marks.y])[shown]
        if marks.kinds is None:
            template = lines[0] * len(points)
        else:
            template = "".join([lines[kind] for kind in marks.kinds[shown].tolist()])
        return template % tuple(points.ravel().tolist())

    def _tiles(self, tiles: Tiles) -> str:
        sizes = tiles.right - tiles.left, tiles.top - tiles.bottom
        boxes = np.column_stack([tiles.left, tiles.bottom, *sizes])
        known = np.isfinite(boxes).all(axis=1)
        fills = tiles.fills[known].tolist()
        lines = {f: self._colour(f, False) + "%.2f %.2f %.2f %.2f re f\n" for f in set(fills)}
        return "".join([lines[fill] for fill in fills]) % tuple(boxes[known].ravel().tolist())

    def _picture(self, picture: Picture) -> str:
        pixels, box = picture.pixels, picture.box
        entries = f"/Subtype /Image /Height {pixels.shape[0]} /Width {pixels.shape[1]}"
        entries += f" /BitsPerComponent 8 /Interpolate {str(picture.smooth).lower()}"
        mask = self._add(f"{entries} /ColorSpace /DeviceGray", pixels[..., 3].tobytes())
        entries += f" /ColorSpace /DeviceRGB /SMask {mask} 0 R"
        draw = self._external(entries, pixels[..., :3].tobytes())
        place = f"{_turned(picture.angle, box.left, box.bottom)} cm"
        size = f"{box.width:.2f} 0 0 {box.height:.2f} 0 0 cm"
        return f"q {self._colour(0xFF, False)}{place} {size} {draw} Q\n"

    def _drawing(self, items: Iterable[Item], reach: float) -> bytes:
        parts = ["q\n"]
        forms: dict[int, str] = {}
        for item in items:
            if isinstance(item, Lines):
                path = _path(item.x, item.y)
                parts.append(f"{self._pen(item.pen)}{path}S\n" if path else "")
            elif isinstance(item, Text):
                parts.append(self._text(item))
            elif isinstance(item, Shape):
                parts.append(self._shape(item))
            elif isinstance(item, Marks):
                parts.append(self._marks(item, reach, forms))
            elif isinstance(item, Box):
                area = item.left, item.bottom, item.width, item.height
                parts.append("Q q %.2f %.2f %.2f %.2f re W n\n" % area)
            else:
                parts.append(self._tiles(item) if isinstance(item, Tiles) else self._picture(item))
        return "".join([*parts, "Q\n"]).encode("ascii")

    def add_page(self, page: Page) -> None:
        x, y = np.array([[0, 1, 1, 0], [0, 0, 1, 1]]) * [[page.width], [page.height]]
        items = [Shape(x, y, page.background, None), *page.items]
        contents = self._add("", self._drawing(items, round(page.width + page.height)))
        width, height, is_centred = self.paper or Paper(page.width, page.height)
        left, bottom = (
            ((page.width - width) / 2, (page.height - height) / 2) if is_centred else (0, 0)
        )
        sheet = " ".join(f"{edge:g}" for edge in (left, bottom, left + width, bottom + height))
        entries = f"/Type /Page /Parent {_PAGES} 0 R /MediaBox [{sheet}]"
        entries += f" /Resources {_RESOURCES} 0 R /Contents {contents} 0 R"
        self._pages.append(self._add(entries))

    def to_bytes(self) -> bytes:
        kids = " ".join(f"{number} 0 R" for number in self._pages)
        resources = " ".join(
            f"/{kind} << {' '.join(f'/{name} {entry}' for name, entry in entries.items())} >>"
            for kind, entries in self._resources.items()
        )
        objects = [
            f"<< /Type /Catalog /Pages {_PAGES} 0 R >>".encode(),
            f"<< /Type /Pages /Kids [{kids}] /Count {len(self._pages)} >>".encode(),
            f"<< {resources} >>".encode(),
            *self._objects[_RESOURCES:],
            f"<< /Title {_unicode_string(self.title)} /Producer (rlite) >>".encode(),
        ]
        file, index = bytearray(b"%PDF-1.5\n%\x81\xe2\x81\xe3\n"), "0000000000 65535 f \n"
        for number, body in enumerate(objects, start=1):
            index += f"{len(file):010d} 00000 n \n"
            file += b"%d 0 obj\n%b\nendobj\n" % (number, body)
        size = len(objects) + 1
        trailer = f"<< /Size {size} /Root {_CATALOG} 0 R /Info {size - 1} 0 R >>"
        end = f"xref\n0 {size}\n{index}trailer\n{trailer}\nstartxref\n{len(file)}\n%%EOF\n"
        return bytes(file) + end.encode()
