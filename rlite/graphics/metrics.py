"""The size of text, from Adobe's metrics for Helvetica, Times and Courier.

Every device lays text out by these, so a plot has the same geometry on each and on any machine.
"""

from __future__ import annotations

import re
import unicodedata
from functools import cache, lru_cache
from itertools import repeat
from typing import NamedTuple

import numpy as np

from rlite.graphics.display import Font
from rlite.graphics.engines import font_path
from rlite.runtime.values import Array

_CORE_FONTS = {
    "sans": ("Helvetica", "Helvetica-Bold", "Helvetica-Oblique", "Helvetica-BoldOblique"),
    "serif": ("Times-Roman", "Times-Bold", "Times-Italic", "Times-BoldItalic"),
    "mono": ("Courier", "Courier-Bold", "Courier-Oblique", "Courier-BoldOblique"),
}
_ASCII_GLYPHS = {"-": "minus", "'": "quotesingle", "`": "grave"}  # not those of the same codes
_SYMBOL_GLYPHS = {"\u2126": "Omega", "\u2329": "angleleft", "\u232a": "angleright"}
_GLYPH = re.compile(r"C (-?\d+) ; WX (\d+) ; N (\w+) ; B -?\d+ (-?\d+) -?\d+ (-?\d+)")


class Extent(NamedTuple):
    width: float
    ascent: float
    descent: float


def core_font_name(font: Font) -> str:
    return _CORE_FONTS[font.family][(font.face - 1) % 4]


def font_family(name: str) -> str:
    """Which of "sans", "serif" and "mono" stands in for a family."""
    if not name:
        return "sans"
    if re.search("mono|courier|consol", name, re.IGNORECASE):
        return "mono"
    serifs = "(?<!sans)(?<!sans.)serif|times|roman|palatino|georgia|garamond|bookman|cambria"
    return "serif" if re.search(serifs, name, re.IGNORECASE) else "sans"


class _CoreFont:
    """An AFM file, in thousandths of the font's size."""

    def __init__(self, name: str) -> None:
        with open(font_path("pdfcorefonts", f"{name}.afm"), "rb") as file:
            sizes, _, self.pairs = file.read().decode("ascii", "replace").partition("StartKernData")
        self.glyphs: dict[str, Extent] = {}
        self.names: dict[str, str] = {}
        for code, width, glyph, low, high in _GLYPH.findall(sizes):
            self.glyphs[glyph] = Extent(int(width), int(high), -int(low))
            if 32 <= int(code) < 127:
                self.names[chr(int(code))] = glyph
        self.names |= _ASCII_GLYPHS | _SYMBOL_GLYPHS
        self.kerning, self.followers = cache(self._kerning), cache(self._followers)

    def glyph_name(self, character: str) -> str:
        if character not in self.names:
            from rlite.graphics.fonts import glyph_name

            self.names[character] = glyph_name(character)
        return self.names[character]

    def extent(self, character: str) -> Extent | None:
        return self.glyphs.get(self.glyph_name(character))

    def _kerning(self, left: str, right: str) -> int:
        if " " in (left, right):
            return 0
        return self.followers(self.glyph_name(left)).get(self.glyph_name(right), 0)

    def _followers(self, glyph: str) -> dict[str, int]:
        """A glyph's pairs stand together, each on a line "KPX first second amount"."""
        key = f"KPX {glyph} "
        if (start := self.pairs.find(key)) < 0:
            return {}
        words = self.pairs[start : self.pairs.find("\n", self.pairs.rfind(key))].split()
        return dict(zip(words[2::4], map(int, words[3::4]), strict=True))


_core_font = cache(_CoreFont)


@cache
def _character_extent(character: str, name: str) -> Extent:
    if unicodedata.category(character) in ("Mn", "Cc", "Cf"):
        return Extent(0, 0, 0)
    font = _core_font(name)
    known = font.extent(character) or font.extent(unicodedata.normalize("NFKD", character)[0])
    if known := known or _core_font("Symbol").extent(character):
        return known
    if unicodedata.east_asian_width(character) in "WF":
        return Extent(1000, 800, 100)
    return Extent(560, 530, 0) if character.islower() else Extent(700, 718, 0)


def kerning(text: str, font: Font) -> list[int]:
    """What to add between each character and the next, in thousandths of the font's size."""
    if not font.is_kerned:
        return []
    between = _core_font(core_font_name(font)).kerning
    return list(map(between, text, text[1:]))


@lru_cache(maxsize=8192)
def text_extent(text: str, font: Font) -> Extent:
    """The size of one line of text, in points."""
    if not text:
        return Extent(0.0, 0.0, 0.0)
    name, scale = core_font_name(font), font.size / 1000
    widths, ascents, descents = zip(*map(_character_extent, text, repeat(name)), strict=True)
    width = sum(widths) + sum(kerning(text, font))
    return Extent(width * scale, max(ascents) * scale, max(descents) * scale)


class Letters(NamedTuple):
    """The letters of many texts, end to end. Lengths are in points."""

    codes: Array
    owners: Array  # the text of each
    offsets: Array  # from the start of its text
    extents: Array  # of the texts: three rows, as in `Extent`
    is_kerned: bool


def letter_places(texts: list[str], font: Font) -> Letters:
    """As `text_extent`, for ASCII texts of which none is empty."""
    name, sizes = core_font_name(font), np.fromiter(map(len, texts), np.intp, len(texts))
    codes, firsts = np.frombuffer("".join(texts).encode(), np.uint8), sizes.cumsum() - sizes
    table = np.zeros((3, 128))
    for code in np.bincount(codes).nonzero()[0].tolist():
        table[:, code] = _character_extent(chr(code), name)
    widths, *heights = table.take(codes, 1)
    pairs, kerns = codes[:-1].astype(np.intp) * 128 + codes[1:], np.zeros(128 * 128)
    pairs[firsts[1:] - 1] = 0
    for pair in np.bincount(pairs).nonzero()[0].tolist():
        kerns[pair] = sum(kerning(chr(pair // 128) + chr(pair % 128), font)) if pair else 0
    widths[:-1] += kerns[pairs]
    owners, starts = np.arange(len(texts)).repeat(sizes), widths.cumsum() - widths
    extents = [np.add.reduceat(widths, firsts), *np.maximum.reduceat(heights, firsts, axis=1)]
    offsets, scale = starts - starts[firsts][owners], font.size / 1000
    return Letters(codes, owners, offsets * scale, np.multiply(extents, scale), bool(kerns.any()))


def capital_height(font: Font) -> float:
    return text_extent("M", font).ascent
