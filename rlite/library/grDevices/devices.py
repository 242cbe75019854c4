"""Choosing, copying and closing graphics devices."""

from __future__ import annotations

from typing import Any

from rlite.graphics.canvas import Recording
from rlite.graphics.devices import (
    NULL_DEVICE,
    Devices,
)
from rlite.graphics.display import POINTS_PER_INCH
from rlite.library.api import (
    MISSING,
    Choice,
    Dots,
    Environment,
    Evaluator,
    LazyDots,
    Missing,
    RError,
    Strings,
    Value,
    builtin,
)
from rlite.library.grDevices.opening import UNITS_PER_INCH
from rlite.runtime.build import class_attr, integers, strings
from rlite.runtime.code import Function
from rlite.runtime.values import Integer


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
    return r.call("dev.print", r.find_function(kind), file, rest, **sizes)


@builtin('dev.copy2pdf(file = "Rplot.pdf", ..., out.type = "pdf")', ignore=("out.type",))
def dev_copy2pdf(r: Evaluator, file: str, dots: Dots) -> Integer:
    """Copy the current page to a PDF file of the same size."""
    return _copy_to_file(r, "pdf", file, dots)


@builtin('dev.copy2eps(file = "Rplot.eps", ...)')
def dev_copy2eps(r: Evaluator, file: str, dots: Dots) -> Integer:
    """Copy the current page to an EPS file of the same size."""
    upright = {"horizontal": False, "paper": "special", **dict(dots.items())}
    return _copy_to_file(r, "postscript", file, Dots(list(upright.values()), tuple(upright)))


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
    scale = UNITS_PER_INCH.get(units, device.dpi) / POINTS_PER_INCH
    return [device.canvas.whole.width * scale, device.canvas.whole.height * scale]


@builtin("dev.hold(level = 1L)", ignore=("level",))
def dev_hold() -> int:
    """Hold back drawing until `dev.flush()`; rlite shows a page only between commands anyway."""
    return 0


@builtin("dev.flush(level = 1L)", ignore=("level",))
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


@builtin("dev.capabilities(what = NULL)")
def dev_capabilities(r: Evaluator, what: Strings | None) -> dict[str, Any]:
    """What the current device can draw; or just the features whose names start as `what` does."""
    name = r.state(Devices).current.name
    is_opaque = name in ("jpeg", "bmp")
    features = {
        "semiTransparency": name != "postscript",
        "transparentBackground": "no" if is_opaque else "fully" if name == "postscript" else "semi",
        "rasterImage": "yes",
        "capture": False,
        "locator": False,
        "events": strings([]),
    }
    lacking = ("patterns", "clippingPaths", "masks", "compositing", "transformations", "paths")
    features |= dict.fromkeys((*lacking, "glyphs"), False)
    return {k: v for k, v in features.items() if what is None or k.startswith(tuple(what))}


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
