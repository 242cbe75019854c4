"""Opening graphics devices: files of each kind, and the screen."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, Literal

from rlite.graphics.colours import TRANSPARENT
from rlite.graphics.devices import (
    Device,
    Devices,
    DocumentFile,
    DocumentPages,
    FileNames,
    Output,
    PageFiles,
    PdfDefaults,
)
from rlite.graphics.display import POINTS_PER_INCH
from rlite.graphics.operators import Document
from rlite.graphics.pdf import Paper, PdfDocument
from rlite.graphics.render import BITMAP_FORMATS
from rlite.library.api import (
    Dots,
    Evaluator,
    RError,
    Value,
    builtin,
)
from rlite.library.graphics.arguments import colours, given_or, number

UNITS_PER_INCH = {"in": 1.0, "cm": 2.54, "mm": 25.4}
_MAX_PIXELS = 32767
_PAPERS = {
    "a4": (595, 841), "a4r": (841, 595), "letter": (612, 792), "us": (612, 792), "usr": (792, 612),
    "legal": (612, 1008), "executive": (522, 756), "default": (595, 841),
}  # fmt: skip
_PAPER_MARGINS = 0.5  # inches
# These say how the file stores the picture, which rlite decides.
_STORAGE = (
    "fonts",
    "version",
    "encoding",
    "useDingbats",
    "compress",
    "timestamp",
    "producer",
    "author",
)


def _open(
    r: Evaluator,
    output: Output,
    size: tuple[float, float],
    pointsize: float = 12,
    bg: Value = None,
    family: str | None = None,
    name: str | None = None,
) -> None:
    if not all(0 < side < math.inf for side in size):
        raise RError(f"invalid width={size[0]:g} or height={size[1]:g}")
    if not 0 < pointsize < math.inf:
        raise RError("invalid 'pointsize' argument")
    device = Device(output, size, pointsize, colours(bg, TRANSPARENT)[0], name)
    device.canvas.update({"family": family or ""})
    r.state(Devices).add(device)


def _given_or(defaults: PdfDefaults, *given: Any) -> PdfDefaults:
    return PdfDefaults._make(map(given_or, given, defaults))


def _paper(name: str, is_centred: bool) -> Paper | None:
    if name == "special":
        return None
    if name.lower() not in _PAPERS:
        raise RError(f"invalid paper type '{name}' (pdf)")
    return Paper(*_PAPERS[name.lower()], is_centred)


def _fitted(inches: float, paper_side: float) -> float:
    """A side that is zero, or too long for the paper, fills it up to the margins."""
    room = paper_side / POINTS_PER_INCH - _PAPER_MARGINS
    return inches if 0.1 <= inches <= room else room


def _document_output(
    file: str | None, onefile: bool, new_document: Callable[[], Document]
) -> Output:
    if file is None:
        return Output()
    names = FileNames(file)
    if onefile:
        return DocumentFile(names.path(1), new_document())
    return DocumentPages(names, new_document)


def _postscript_document() -> Document:
    from rlite.graphics.postscript import PostScriptDocument

    return PostScriptDocument()


@builtin(
    'pdf(file = if (onefile) "Rplots.pdf" else "Rplot%03d.pdf", width, height,'
    ' onefile = TRUE, family = NULL, title = "R Graphics Output", fonts, version,'
    ' paper = "special", encoding, bg = "transparent", fg = "black", pointsize,'
    ' pagecentre = TRUE, colormodel = "srgb",'
    " useDingbats, useKerning = TRUE, fillOddEven = FALSE, compress, timestamp, producer, author)",
    visible=False,
    ignore=_STORAGE,
)
def pdf(
    r: Evaluator,
    file: str | None,
    width: float | None,
    height: float | None,
    onefile: bool,
    family: str | None,
    title: str,
    paper: str,
    pagecentre: bool,
    bg: Value,
    fg: Value,
    pointsize: float | None,
    colormodel: Literal["srgb", "rgb", "cmyk"],  # all in colour; grey is refused
) -> None:
    """Send plots to a PDF file, with pages of a size in inches, until `dev.off()`."""
    defaults = r.state(Devices).pdf_defaults
    width, height, pointsize, family = _given_or(defaults, width, height, pointsize, family)
    if sheet := _paper(paper, pagecentre):
        width, height = _fitted(width, sheet.width), _fitted(height, sheet.height)
    output = _document_output(file, onefile, partial(PdfDocument, title, sheet))
    _open(r, output, (width, height), pointsize, bg, family)
    r.state(Devices).current.canvas.update(dict.fromkeys(("fg", "col"), colours(fg)[0]))


def _declare_vector_device(name: str, kind: str, first: str) -> None:
    def open_device(
        r: Evaluator,
        filename: str,
        width: float,
        height: float,
        pointsize: float,
        onefile: bool,
        family: str | None,
        bg: Value,
    ) -> None:
        names = FileNames(filename)
        if kind == "SVG":
            output: Output = PageFiles(names, "svg", POINTS_PER_INCH)
        elif kind == "PDF":
            output = _document_output(filename, onefile, PdfDocument)
        else:
            is_one = onefile and not names.is_numbered
            output = _document_output(filename, is_one, _postscript_document)
        _open(r, output, (width, height), pointsize, bg, family, name)

    open_device.__doc__ = f"Send plots to {kind} files, sized in inches, until `dev.off()`."
    signature = (
        f'{name}(filename = "{first}", width = 7, height = 7, pointsize = 12, onefile = TRUE,'
        ' family = NULL, bg = "white", ...)'
    )
    builtin(signature, visible=False)(open_device)


_declare_vector_device("svg", "SVG", "Rplot%03d.svg")
_declare_vector_device("cairo_pdf", "PDF", "Rplots.pdf")
_declare_vector_device("postscript", "PostScript", "Rplot%03d.ps")
_declare_vector_device("cairo_ps", "PostScript", "Rplot%03d.ps")


def _declare_bitmap_device(kind: str) -> None:
    def open_device(
        r: Evaluator,
        filename: str,
        width: float,
        height: float,
        units: Literal["px", "in", "cm", "mm"],
        pointsize: float,
        bg: Value,
        res: Value,
        dots: Dots,
        quality: int,
        antialias: str | None,
    ) -> None:
        dpi = number(res, POINTS_PER_INCH)
        if units != "px" and math.isnan(number(res)):
            raise RError("'res' must be specified unless 'units = \"px\"'")
        if not 0 < dpi < math.inf:
            raise RError("invalid 'res' argument")
        pixels = [side * dpi / UNITS_PER_INCH.get(units, dpi) for side in (width, height)]
        if not all(1 <= side <= _MAX_PIXELS for side in pixels):
            raise RError(
                f"unable to start {kind}() device: a side must be 1 to {_MAX_PIXELS} pixels"
            )
        size = int(pixels[0] + 1e-6) / dpi, int(pixels[1] + 1e-6) / dpi
        output = PageFiles(FileNames(filename), kind, dpi, quality, antialias != "none")
        _open(r, output, size, pointsize, bg, dots.get("family"))

    open_device.__doc__ = f"Send plots to {kind.upper()} files until `dev.off()`; %d numbers them."
    quality = "quality = 75, "
    signature = (
        f'{kind}(filename = "Rplot%03d.{kind}", width = 480, height = 480, units = "px",'
        f' pointsize = 12, {quality * (kind == "jpeg")}bg = "white", res = NA, ...,'
        f" {quality * (kind != 'jpeg')}type, antialias)"
    )
    builtin(signature, visible=False, ignore=("type",))(open_device)


for _kind in BITMAP_FORMATS:
    _declare_bitmap_device(_kind)


def _unused_plot_file() -> Path:
    paths = (Path.cwd() / f"Rplots{number or ''}.pdf" for number in count())
    return next(path for path in paths if not path.exists())


@builtin("dev.new(..., noRStudioGD = FALSE)", visible=False, ignore=("noRStudioGD",))
def dev_new(r: Evaluator, dots: Dots) -> None:
    """Open another default device: the screen, or in a script a file such as Rplots1.pdf."""
    output = r.state(Devices).screen or DocumentFile(_unused_plot_file(), PdfDocument())
    if isinstance(output, DocumentFile) and output.path.stem != "Rplots":
        r.message(f'dev.new(): using pdf(file="{output.path.name}")')
    size = number(dots.get("width"), output.size[0]), number(dots.get("height"), output.size[1])
    _open(r, output, size, number(dots.get("pointsize"), 12), dots.get("bg"))


@builtin("windows(width = NA, height = NA, ...)", visible=False, aliases=("win.graph",))
def windows(r: Evaluator, width: Value, height: Value, dots: Dots) -> None:
    """Open another default device, on any system."""
    r.call("dev.new", dots, width=width, height=height)


@builtin(
    'x11(display = "", width = NA, height = NA, ...)', visible=False, aliases=("X11", "quartz")
)
def x11(r: Evaluator, display: Value, width: Value, height: Value, dots: Dots) -> None:
    """Open another default device, on any system."""
    is_size = isinstance(display, (int, float))  # on Windows the width comes first
    windows(r, *((display, width) if is_size else (width, height)), dots)


@builtin("windowsFonts(...)", visible=False, aliases=("quartzFonts", "X11Fonts", "pdfFonts"))
def register_fonts(dots: Dots) -> None:
    """Accepted so that scripts from any system run: rlite finds a font for each letter itself."""


@builtin("windowsFont(family)", aliases=("quartzFont", "X11Font"))
def system_font(family: Value) -> Value:
    """A font family, for `windowsFonts`."""
    return family


@builtin(
    "pdf.options(width, height, pointsize, reset = FALSE, encoding, family, useDingbats,"
    " useKerning = TRUE, bg)",
    visible=False,
    ignore=_STORAGE,
)
def pdf_options(
    r: Evaluator, width: float | None, height: float | None, pointsize: float | None, reset: bool,
    family: str | None,
) -> dict[str, Any]:  # fmt: skip
    """Set the size and font of later PDF plots, and give the old ones."""
    devices = r.state(Devices)
    old = devices.pdf_defaults
    new = _given_or(PdfDefaults() if reset else old, width, height, pointsize, family)
    if not all(0 < size < math.inf for size in new[:3]):
        raise RError("'width', 'height' and 'pointsize' must be positive")
    devices.pdf_defaults = new
    return old._asdict()


@builtin("setEPS(...)", visible=False, aliases=("setPS",))
def set_eps() -> None:
    """Make `postscript` write encapsulated files, which in rlite it always does."""
