"""A page as an SVG file. Text stays text, stretched to the width that the layout allowed for."""

from __future__ import annotations

import base64
import re
import zlib
from functools import cache

import numpy as np

from rlite.graphics.colours import is_visible
from rlite.graphics.display import (
    POINTS_PER_INCH,
    Box,
    Colour,
    Font,
    Item,
    Labels,
    Lines,
    Marks,
    Page,
    Pen,
    Picture,
    Polygons,
    Shape,
    Text,
    Tiles,
)
from rlite.graphics.metrics import text_extent
from rlite.graphics.notation import Notation
from rlite.graphics.png import png_file

_PATHS = Notation("M%.2f %.2f", "L%.2f %.2f", "Z")
_FAMILIES = {
    "sans": "Helvetica, Arial, 'Liberation Sans', sans-serif",
    "serif": "Times, 'Times New Roman', 'Liberation Serif', serif",
    "mono": "Courier, 'Courier New', 'Liberation Mono', monospace",
}
_FACES = ("", "font-weight:bold", "font-style:italic", "font-weight:bold;font-style:italic")
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "-": "−"})
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def _paint(role: str, colour: Colour) -> str:
    if not is_visible(colour):
        return f"{role}:none;"
    opacity = f"{role}-opacity:{(colour & 0xFF) / 255:.3f};" * (colour & 0xFF != 0xFF)
    return f"{role}:#{colour >> 8:06x};{opacity}"


def _stroke(pen: Pen) -> str:
    dashes = ",".join(f"{length:.2f}" for length in pen.dash_lengths())
    return (
        f"{_paint('stroke', pen.colour)}stroke-width:{max(pen.width, 0.01):.2f};"
        + f"stroke-linecap:{pen.end};" * (pen.end != "round")
        + f"stroke-linejoin:{pen.join.replace('mitre', 'miter')};" * (pen.join != "round")
        + f"stroke-miterlimit:{pen.mitre_limit:g};" * (pen.join == "mitre")
        + f"stroke-dasharray:{dashes};" * bool(dashes)
    )


def _style(fill: Colour, pen: Pen | None, even_odd: bool) -> str:
    return _paint("fill", fill) + (_stroke(pen) if pen else "") + "fill-rule:evenodd" * even_odd


def _text_style(font: Font, colour: Colour) -> str:
    size = f"font-size:{font.size:g}px;font-family:{_FAMILIES[font.family]};"
    return _paint("fill", colour) + size + _FACES[(font.face - 1) % 4]


class _Drawing:
    """Elements in the page's own coordinates, in which y runs upward."""

    def __init__(self) -> None:
        self.definitions: dict[str, str] = {}
        self.style, self.text_style = cache(_style), cache(_text_style)

    def define(self, tag: str, content: str) -> str:
        """Names come from the content, so that plots can share one HTML page."""
        name = f"d{zlib.crc32(content.encode()):x}{zlib.adler32(content.encode()):x}"
        self.definitions[name] = f'<{tag} id="{name}">{content}</{tag}>\n'
        return name

    def text(self, text: Text) -> str:
        place = f"translate({text.x:.2f} {text.y:.2f}) rotate({text.angle:g}) scale(1 -1)"
        width = text_extent(text.text, text.font).width
        content = _NOT_IN_XML.sub("", text.text).translate(_ESCAPES)
        return (
            f'<text transform="{place}" textLength="{width:.2f}" lengthAdjust="spacingAndGlyphs"'
            f' style="{self.text_style(text.font, text.colour)}">{content}</text>\n'
        )

    def painting(self, fill: Colour, pen: Pen | None, even_odd: bool = False) -> tuple[str, str]:
        """What stands before an outline, and after it."""
        return f'<path style="{self.style(fill, pen, even_odd)}" d="', '"/>\n'

    def marks(self, marks: Marks) -> str:
        drawings = ("".join(map(self.element, m)).replace("\n", "") for m in marks.markers)
        names = (self.define("g", drawing) for drawing in drawings)
        return _PATHS.marks(marks, [f'<use xlink:href="#{n}" x="%.2f" y="%.2f"/>\n' for n in names])

    def tiles(self, tiles: Tiles) -> str:
        paths = (
            f'<path style="{_paint("fill", fill)}" d="{cells}"/>\n'
            for fill, cells in _PATHS.cells(tiles, "M{0} {2}H{1}V{3}H{0}Z")
        )
        return f'<g shape-rendering="crispEdges">\n{"".join(paths)}</g>\n'

    def picture(self, picture: Picture) -> str:
        box = picture.box
        if not np.isfinite(box).all():
            return ""
        data = base64.b64encode(png_file(picture.pixels, POINTS_PER_INCH)).decode()
        place = f"translate({box.left:.2f} {box.bottom:.2f}) rotate({picture.angle:g})"
        place += f" matrix({box.width:.2f} 0 0 {-box.height:.2f} 0 {box.height:.2f})"
        sharp = ' image-rendering="optimizeSpeed" style="image-rendering:pixelated"'
        return (
            f'<image transform="{place}" width="1" height="1" preserveAspectRatio="none"'
            f'{sharp * (not picture.smooth)} xlink:href="data:image/png;base64,{data}"/>\n'
        )

    def element(self, item: Item) -> str:
        if isinstance(item, Lines):
            return _PATHS.lines(item.x, item.y).join(self.painting(0, item.pen))
        if isinstance(item, Shape):
            return _PATHS.rings(item.x, item.y).join(self.painting(*item[2:]))
        if isinstance(item, Polygons):
            return _PATHS.polygons(item, self.painting)
        if isinstance(item, Labels):
            return "".join(map(self.text, item.each()))
        if isinstance(item, Text):
            return self.text(item)
        if isinstance(item, Marks):
            return self.marks(item)
        if isinstance(item, Box):
            area = item.left, item.bottom, item.width, item.height
            outline = '<rect x="%.2f" y="%.2f" width="%.2f" height="%.2f"/>' % area
            return f'</g>\n<g clip-path="url(#{self.define("clipPath", outline)})">\n'
        return self.tiles(item) if isinstance(item, Tiles) else self.picture(item)


def svg_file(page: Page) -> bytes:
    drawing, width, height = _Drawing(), f"{page.width:g}", f"{page.height:g}"
    body = "".join(map(drawing.element, page.items))
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
        f' width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}"'
        ' xml:space="preserve" stroke-linecap="round" stroke-linejoin="round"'
        f">\n<defs>\n{''.join(drawing.definitions.values())}</defs>\n"
        f'<rect width="{width}" height="{height}" style="{_paint("fill", page.background)}"/>\n'
        f'<g transform="matrix(1 0 0 -1 0 {height})">\n<g>\n{body}</g>\n</g>\n</svg>\n'
    ).encode()
