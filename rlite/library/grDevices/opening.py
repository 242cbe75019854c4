"""Opening graphics devices: images of each kind, and the screen."""

from __future__ import annotations

import math
from itertools import count
from pathlib import Path
from typing import Literal

from rlite.graphics.colours import TRANSPARENT
from rlite.graphics.devices import (
    Device,
    Devices,
    DocumentFile,
    FileNames,
    Output,
    PageFiles,
)
from rlite.graphics.display import POINTS_PER_INCH
from rlite.graphics.pdf import PdfDocument
from rlite.graphics.render import BITMAP_FORMATS
from rlite.library.api import (
    Dots,
    Evaluator,
    RError,
    Value,
    builtin,
)
from rlite.library.graphics.arguments import colours, number

UNITS_PER_INCH = {"in": 1.0, "cm": 2.54, "mm": 25.4}
_MAX_PIXELS = 32767


def _open(
    r: Evaluator,
    output: Output,
    size: tuple[float, float],
    pointsize: float = 12,
    bg: Value = None,
    family: str | None = None,
) -> None:
    device = Device(output, size, pointsize, colours(bg, TRANSPARENT)[0])
    device.canvas.update({"family": family or ""})
    r.state(Devices).add(device)


@builtin(
    'svg(filename = "Rplot%03d.svg", width = 7, height = 7, pointsize = 12, onefile = TRUE,'
    ' family = NULL, bg = "white", ...)',
    visible=False,
    ignore=("onefile",),
)
def svg(
    r: Evaluator, filename: str, width: float, height: float, pointsize: float, family: str | None,
    bg: Value,
) -> None:  # fmt: skip
    """Send plots to SVG files, sized in inches, until `dev.off()`."""
    output = PageFiles(FileNames(filename), "svg", POINTS_PER_INCH)
    _open(r, output, (width, height), pointsize, bg, family)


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
