"""Opening, choosing, copying and closing graphics devices."""

from __future__ import annotations

import math
from itertools import count
from pathlib import Path
from typing import Any, Literal

from rlite.graphics.canvas import Recording
from rlite.graphics.colours import TRANSPARENT
from rlite.graphics.devices import (
    NULL_DEVICE,
    Device,
    Devices,
    FileNames,
    Output,
    PageFiles,
    PdfFile,
)
from rlite.graphics.display import POINTS_PER_INCH
from rlite.graphics.render import BITMAP_FORMATS
from rlite.library.api import (
    MISSING,
    Choice,
    Dots,
    Environment,
    Evaluator,
    LazyDots,
    Missing,
    RError,
    Value,
    builtin,
)
from rlite.library.graphics.arguments import colours, number
from rlite.runtime.build import class_attr, integers
from rlite.runtime.values import Function, Integer

_UNITS_PER_INCH = {"in": 1.0, "cm": 2.54, "mm": 25.4}
_MAX_PIXELS = 32767
_LOOKS_ONLY = (
    "fonts", "version", "paper", "encoding", "pagecentre", "useDingbats", "useKerning", "compress",
    "antialias", "symbolfamily", "fallback_resolution", "timestamp", "producer", "author",
)  # fmt: skip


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


def _pdf_output(file: str | None, onefile: bool, title: str = "R Graphics Output") -> Output:
    if file is None:
        return Output()
    names = FileNames(file)
    return PdfFile(names.path(1), title) if onefile else PageFiles(names, "pdf", POINTS_PER_INCH)


@builtin(
    'pdf(file = if (onefile) "Rplots.pdf" else "Rplot%03d.pdf", width = 7, height = 7,'
    ' onefile = TRUE, family = NULL, title = "R Graphics Output", fonts, version, paper, encoding,'
    ' bg = "transparent", fg = "black", pointsize = 12, pagecentre, colormodel = "srgb",'
    " useDingbats, useKerning, fillOddEven = FALSE, compress, timestamp, producer, author)",
    visible=False,
    ignore=_LOOKS_ONLY,
)
def pdf(
    r: Evaluator,
    file: str | None,
    width: float,
    height: float,
    onefile: bool,
    family: str | None,
    title: str,
    bg: Value,
    fg: Value,
    pointsize: float,
) -> None:
    """Send plots to a PDF file, with pages of a size in inches, until `dev.off()`."""
    _open(r, _pdf_output(file, onefile, title), (width, height), pointsize, bg, family)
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
        if kind == "pdf":
            output = _pdf_output(filename, onefile)
        else:
            output = PageFiles(FileNames(filename), kind, POINTS_PER_INCH)
        _open(r, output, (width, height), pointsize, bg, family, name)

    open_device.__doc__ = f"Send plots to {kind.upper()} files, sized in inches, until `dev.off()`."
    signature = (
        f'{name}(filename = "{first}", width = 7, height = 7, pointsize = 12, onefile = TRUE,'
        ' family = NULL, bg = "white", ...)'
    )
    builtin(signature, visible=False)(open_device)


_declare_vector_device("svg", "svg", "Rplot%03d.svg")
_declare_vector_device("cairo_pdf", "pdf", "Rplots.pdf")
_declare_vector_device("postscript", "eps", "Rplot%03d.ps")
_declare_vector_device("cairo_ps", "eps", "Rplot%03d.ps")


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
    ) -> None:
        dpi = number(res, POINTS_PER_INCH)
        if units != "px" and math.isnan(number(res)):
            raise RError("'res' must be specified unless 'units = \"px\"'")
        pixels = [side * dpi / _UNITS_PER_INCH.get(units, dpi) for side in (width, height)]
        if not all(1 <= side <= _MAX_PIXELS for side in pixels):
            raise RError(
                f"unable to start {kind}() device: a side must be 1 to {_MAX_PIXELS} pixels"
            )
        size = int(pixels[0] + 1e-6) / dpi, int(pixels[1] + 1e-6) / dpi
        output = PageFiles(FileNames(filename), kind, dpi, quality)
        _open(r, output, size, pointsize, bg, dots.get("family"))

    open_device.__doc__ = f"Send plots to {kind.upper()} files until `dev.off()`; %d numbers them."
    quality = "quality = 75, "
    signature = (
        f'{kind}(filename = "Rplot%03d.{kind}", width = 480, height = 480, units = "px",'
        f' pointsize = 12, {quality * (kind == "jpeg")}bg = "white", res = NA, ...,'
        f" {quality * (kind != 'jpeg')}type, antialias)"
    )
    builtin(signature, visible=False, ignore=("type", "antialias"))(open_device)


for _kind in BITMAP_FORMATS:
    _declare_bitmap_device(_kind)


def _unused_plot_file() -> Path:
    paths = (Path.cwd() / f"Rplots{number or ''}.pdf" for number in count())
    return next(path for path in paths if not path.exists())


@builtin("dev.new(..., noRStudioGD = FALSE)", visible=False, ignore=("noRStudioGD",))
def dev_new(r: Evaluator, dots: Dots) -> None:
    """Open another default device: the screen, or in a script a file such as Rplots1.pdf."""
    output = r.state(Devices).screen or PdfFile(_unused_plot_file())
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


def _named(devices: Devices, *numbers: int) -> Integer:
    names = [devices.open[n].name if n in devices.open else "null device" for n in numbers]
    return integers(numbers, names)


@builtin("dev.cur()")
def dev_cur(r: Evaluator) -> Integer:
    """The number and name of the active device."""
    devices = r.state(Devices)
    return _named(devices, devices.number)


@builtin("dev.list()")
def dev_list(r: Evaluator) -> Integer | None:
    """The open devices."""
    devices = r.state(Devices)
    return _named(devices, *sorted(devices.open)) if devices.open else None


@builtin("dev.next(which = dev.cur())")
def dev_next(r: Evaluator, which: int) -> Integer:
    """The open device after this one."""
    return _named(r.state(Devices), r.state(Devices).neighbour(which, 1))


@builtin("dev.prev(which = dev.cur())")
def dev_prev(r: Evaluator, which: int) -> Integer:
    """The open device before this one."""
    return _named(r.state(Devices), r.state(Devices).neighbour(which, -1))


@builtin("dev.set(which = dev.next())")
def dev_set(r: Evaluator, which: int) -> Integer:
    """Make a device the active one."""
    devices = r.state(Devices)
    if which == NULL_DEVICE or not devices.open:
        r.call("dev.new")
    else:
        devices.number = which if which in devices.open else devices.neighbour(which, 1)
    return dev_cur(r)


@builtin("dev.off(which = dev.cur())")
def dev_off(r: Evaluator, which: int) -> Integer:
    """Close a device, which finishes its file, and give the device that is now active."""
    if which == NULL_DEVICE:
        raise RError("cannot shut down device 1 (the null device)")
    r.state(Devices).remove(which)
    return dev_cur(r)


@builtin("graphics.off()", visible=False)
def graphics_off(r: Evaluator) -> None:
    """Close every device."""
    r.state(Devices).close()


def _recording(r: Evaluator) -> Recording | None:
    devices = r.state(Devices)
    if not devices.open:
        raise RError("cannot copy from the null device")
    canvas = devices.current.canvas
    return (
        None
        if canvas.page is None
        else Recording(canvas.recording.start, canvas.recording.steps[:])
    )


@builtin("dev.copy(device, ..., which = dev.next())")
def dev_copy(r: Evaluator, device: Function | Missing, dots: LazyDots, which: int) -> Integer:
    """Draw the current page again on a new device or another open one, and make that active."""
    recording = _recording(r)
    if device is not MISSING:
        r.call(device, dots)
    elif which in (NULL_DEVICE, r.state(Devices).number):
        raise RError(
            "cannot copy to the null device"
            if which == NULL_DEVICE
            else "cannot copy device to itself"
        )
    else:
        dev_set(r, which)
    if recording is not None:
        r.state(Devices).current.canvas.replay(recording)
    return dev_cur(r)


@builtin("dev.print(device = postscript, ...)")
def dev_print(r: Evaluator, device: Function, dots: LazyDots) -> Integer:
    """Copy the current page to a file."""
    original = r.state(Devices).number
    dev_off(r, int(dev_copy(r, device, dots, original).data[0]))
    return dev_set(r, original)


def _copy_to_file(r: Evaluator, kind: str, file: str, dots: Dots) -> Integer:
    size = dict(zip(("width", "height"), dev_size(r, "in"), strict=True))
    sizes = {name: dots.get(name, side) for name, side in size.items()}
    rest = dots.without(*size)
    return r.call("dev.print", r.find_function(kind), file, rest, **sizes)  # type: ignore[no-any-return]


@builtin('dev.copy2pdf(file = "Rplot.pdf", ..., out.type = "pdf")', ignore=("out.type",))
def dev_copy2pdf(r: Evaluator, file: str, dots: Dots) -> Integer:
    """Copy the current page to a PDF file of the same size."""
    return _copy_to_file(r, "pdf", file, dots)


@builtin('dev.copy2eps(file = "Rplot.eps", ...)')
def dev_copy2eps(r: Evaluator, file: str, dots: Dots) -> Integer:
    """Copy the current page to an EPS file of the same size."""
    return _copy_to_file(r, "postscript", file, dots)


@builtin(
    'savePlot(filename = paste0("Rplot.", type), type = c("png", "jpeg", "tiff", "bmp", "pdf"))',
    visible=False,
)
def save_plot(r: Evaluator, filename: str | Missing, type: Choice) -> None:
    """Copy the current page to an image file."""
    name = f"Rplot.{type}" if filename is MISSING else str(filename)
    size = {} if type == "pdf" else {"units": "in", "res": 96}
    _copy_to_file(r, type, name, Dots(list(size.values()), tuple(size) or None))


class _RecordedPlot(Environment):
    __slots__ = ("recording",)
    recording: Recording | None


@builtin("recordPlot(load = NULL, attach = NULL)", ignore=("load", "attach"))
def record_plot(r: Evaluator) -> Value:
    """The current page, for `replayPlot` to draw again in this session."""
    plot = _RecordedPlot(r.empty_env)
    plot.recording = _recording(r)
    return plot.replace_attrs({"class": class_attr("recordedplot")})


@builtin("replayPlot(x, ...)", visible=False, aliases=("print.recordedplot",))
def replay_plot(r: Evaluator, x: Value) -> None:
    """Draw a page that `recordPlot` kept."""
    if not isinstance(x, _RecordedPlot):
        raise RError('argument is not of class "recordedplot"')
    if x.recording is not None:
        r.state(Devices).current.canvas.replay(x.recording)


@builtin('dev.size(units = c("in", "cm", "px"))')
def dev_size(r: Evaluator, units: Choice) -> list[float]:
    """The width and height of the page."""
    device = r.state(Devices).current
    scale = _UNITS_PER_INCH.get(units, device.dpi) / POINTS_PER_INCH
    return [device.canvas.whole.width * scale, device.canvas.whole.height * scale]


@builtin("dev.hold(level = 1L)", visible=False, ignore=("level",))
def dev_hold() -> int:
    """Hold back drawing until `dev.flush()`; rlite shows a page only between commands anyway."""
    return 0


@builtin("dev.flush(level = 1L)", visible=False, ignore=("level",))
def dev_flush(r: Evaluator) -> int:
    """Show what has been drawn so far."""
    r.state(Devices).flush()
    return 0


@builtin("dev.interactive(orNone = FALSE)")
def dev_interactive(r: Evaluator, ornone: bool) -> bool:
    """Whether plots go to a screen that someone is watching."""
    devices = r.state(Devices)
    if not r.interactive or devices.screen is None:
        return False
    return devices.current.output is devices.screen if devices.open else ornone


@builtin("devAskNewPage(ask = NULL)", visible=None)
def dev_ask_new_page(r: Evaluator, ask: bool | None) -> Any:
    """Read or set `par("ask")`."""
    canvas = r.state(Devices).current.canvas
    old, r.visible = canvas.par["ask"], ask is None
    canvas.update({"ask": old if ask is None else ask})
    return old


@builtin(
    'dev.control(displaylist = c("inhibit", "enable"))', visible=False, ignore=("displaylist",)
)
def dev_control() -> None:
    """Turn the recording of pages on or off; rlite's devices always record."""
