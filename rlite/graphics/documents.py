"""The options of PDF and PostScript files, and the page and paper that follow from them."""

from __future__ import annotations

from typing import NamedTuple

from rlite.graphics.display import POINTS_PER_INCH
from rlite.graphics.operators import Document, Paper
from rlite.graphics.pdf import PdfDocument
from rlite.runtime.errors import RError
from rlite.runtime.evaluator import option

_PAPERS = {
    "a4": (595, 841), "a4r": (841, 595), "letter": (612, 792), "us": (612, 792), "usr": (792, 612),
    "legal": (612, 1008), "executive": (522, 756),
}  # fmt: skip
_PAPER_MARGINS = 0.5  # inches


class DocumentOptions(NamedTuple):
    """How a PDF or PostScript file is laid out: what `pdf.options` and `ps.options` set."""

    width: float = 7.0  # in inches; 0 fills the paper
    height: float = 7.0
    onefile: bool = True
    family: str = "Helvetica"
    title: str = "R Graphics Output"
    paper: str = "special"
    horizontal: bool = False
    bg: str = "transparent"
    fg: str = "black"
    pointsize: float = 12.0
    pagecentre: bool = True
    colormodel: str = "srgb"
    usekerning: bool = True

    def sheet(self) -> Paper | None:
        """None if the sheet is as large as the plot."""
        if self.paper == "special":
            return None
        name = option("papersize", "letter") if self.paper == "default" else self.paper
        if (sides := _PAPERS.get(str(name).lower())) is None:
            raise RError(f"invalid paper type '{name}'")
        width, height = sides[::-1] if self.horizontal else sides
        return Paper(width, height, self.pagecentre)

    def size(self) -> tuple[float, float]:
        if (sheet := self.sheet()) is None:
            return self.width, self.height
        return _fitted(self.width, sheet.width), _fitted(self.height, sheet.height)

    def new_document(self, kind: str) -> Document:
        is_grey = self.colormodel.startswith("gr")
        if kind == "pdf":
            return PdfDocument(self.title, self.sheet(), is_grey)
        from rlite.graphics.postscript import PostScriptDocument

        return PostScriptDocument(self.title, self.sheet(), is_grey, self.horizontal)


DOCUMENT_DEFAULTS = {
    "pdf": DocumentOptions(),
    "postscript": DocumentOptions(0.0, 0.0, paper="default", horizontal=True),
}


def _fitted(inches: float, paper_side: float) -> float:
    """A side that is zero, or too long for the paper, fills it up to the margins."""
    room = paper_side / POINTS_PER_INCH - _PAPER_MARGINS
    return inches if 0.1 <= inches <= room else room
