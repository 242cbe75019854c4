"""Pages as a PostScript file, which is encapsulated if it has one page and no paper."""

from __future__ import annotations

import math

import numpy as np

from rlite.graphics.colours import channels
from rlite.graphics.display import Colour, Page, Picture
from rlite.graphics.operators import Document, Paper

# PDF's operators. PostScript has one colour at a time, so the two are kept as variables.
_PROLOGUE = """\
/q {gsave} def /Q {grestore} def /cm {6 array astore concat} def
/m {moveto} def /l {lineto} def /h {closepath} def /W {clip} def /n {newpath} def
/re {4 2 roll moveto 1 index 0 rlineto 0 exch rlineto neg 0 rlineto closepath} def
/w {setlinewidth} def /d {setdash} def /J {setlinecap} def /j {setlinejoin} def
/M {setmiterlimit} def
/rg {3 array astore /paint exch def} def /RG {3 array astore /ink exch def} def
/painted {paint aload pop setrgbcolor} def /S {ink aload pop setrgbcolor stroke} def
/f {painted fill} def /f* {painted eofill} def /B {q f Q S} def /B* {q f* Q S} def
/BT {q painted} def /ET {Q} def /Tf {dup /size exch def selectfont} def /Tm {cm 0 0 m} def
/TJ {{dup type /stringtype eq {show} {size mul -1000 div 0 rmoveto} ifelse} forall} def
/Tr {pop} def /Tj {pop} def /BDC {pop pop} def /EMC {} def
/Latin1 ISOLatin1Encoding dup length array copy dup 39 /quotesingle put dup 96 /grave put def
/recode {dup findfont dup length dict copy dup /Encoding Latin1 put definefont pop} def
"""
_BYTES_PER_LINE = 40


class PostScriptDocument(Document):
    """PostScript has no transparency, so colours are as they would look on white."""

    encoding = "latin-1"

    def __init__(
        self, title: str, paper: Paper | None, is_grey: bool, is_landscape: bool = False
    ) -> None:
        """`paper` is measured as it is read, so it is wider than tall if `is_landscape`."""
        super().__init__(title, paper, is_grey)
        self.is_landscape = is_landscape
        self._procedures: list[str] = []
        self._pages: list[str] = []
        self._sheet, self._bounds = (0, 0), (0, 0, 0, 0)

    def colour(self, colour: Colour, stroking: bool) -> str:
        *parts, alpha = channels(colour)
        on_white = bytes(round(255 * (1 - alpha * (1 - part))) for part in parts)
        return super().colour(int.from_bytes(on_white + b"\xff"), stroking)

    def stored(self, drawing: str) -> str:
        name = f"X{len(self._procedures)}"
        self._procedures.append(f"/{name} {{\n{drawing}}} def\n")
        return name

    def image(self, picture: Picture) -> str:
        pixels, (rows, columns, _) = picture.pixels, picture.pixels.shape
        on_white = np.rint(255 - pixels[..., 3:] / 255 * (255 - pixels[..., :3])).astype(np.uint8)
        digits = on_white.tobytes().hex("\n", -_BYTES_PER_LINE)
        return (
            f"{columns} {rows} 8 [{columns} 0 0 {-rows} 0 {rows}] /row {3 * columns} string def\n"
            f"{{currentfile row readhexstring pop}} false 3 colorimage\n{digits}\n"
        )

    def add_page(self, page: Page) -> None:
        paper = self.paper or Paper(page.width, page.height)
        (left, bottom), width, height = paper.corner(page), page.width, page.height
        place, sheet = f"{left:g} {bottom:g} translate", (paper.width, paper.height)
        if self.is_landscape:
            place, sheet = f"{paper.height:g} 0 translate 90 rotate {place}", sheet[::-1]
            left, bottom, width, height = paper.height - bottom - height, left, height, width
        self._sheet = math.ceil(sheet[0]), math.ceil(sheet[1])
        self._bounds = int(left), int(bottom), math.ceil(left + width), math.ceil(bottom + height)
        number, drawing = len(self._pages) + 1, self.page_drawing(page)
        self._pages.append(f"%%Page: {number} {number}\nq {place}\n{drawing}Q showpage\n")

    def to_bytes(self) -> bytes:
        is_encapsulated = len(self._pages) == 1 and self.paper is None
        paper = "" if is_encapsulated else "<< /PageSize [%d %d] >> setpagedevice\n" % self._sheet
        parts = [
            f"%!PS-Adobe-3.0{' EPSF-3.0' * is_encapsulated}\n%%Creator: rlite\n",
            f"%%Title: {self.title.encode('unicode_escape').decode()}\n%%LanguageLevel: 2\n",
            f"%%Orientation: {'Landscape' if self.is_landscape else 'Portrait'}\n",
            f"%%BoundingBox: {' '.join(map(str, self._bounds))}\n",
            f"%%Pages: {len(self._pages)}\n%%EndComments\n",
            f"%%BeginProlog\n{_PROLOGUE}",
            *self._procedures,
            f"%%EndProlog\n%%BeginSetup\n{paper}",
            *(f"/{name} recode\n" for name in self.fonts),
            "%%EndSetup\n",
            *self._pages,
            "%%EOF\n",
        ]
        return "".join(parts).encode("ascii")
