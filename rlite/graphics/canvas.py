"""One device's graphical parameters, regions and coordinates, and the page being drawn."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np

from rlite.graphics import ticks
from rlite.graphics.colours import BLACK, TRANSPARENT
from rlite.graphics.display import POINTS_PER_INCH, Box, Colour, Item, Page
from rlite.graphics.regions import WHOLE, Layout, centred, inside_margins, squared
from rlite.runtime.errors import RError
from rlite.runtime.values import NA_REAL, Array

Style: TypeAlias = dict[str, Any]  # graphical parameters by their R names; never changed in place
F = TypeVar("F", bound=Callable[..., Any])

DEFAULTS: Style = {
    "xlog": False, "ylog": False, "adj": 0.5, "ann": True, "ask": False, "bg": TRANSPARENT,
    "bty": "o", "cex": 1.0, "cex.axis": 1.0, "cex.lab": 1.0, "cex.main": 1.2, "cex.sub": 1.0,
    "col": BLACK, "col.axis": BLACK, "col.lab": BLACK, "col.main": BLACK, "col.sub": BLACK,
    "crt": 0.0, "err": 0, "family": "", "fg": BLACK, "font": 1, "font.axis": 1, "font.lab": 1,
    "font.main": 2, "font.sub": 1, "lab": (5, 5, 7), "las": 0, "lend": "round", "lheight": 1.0,
    "ljoin": "round", "lmitre": 10.0, "lty": "solid", "lwd": 1.0, "mex": 1.0,
    "mar": (5.1, 4.1, 4.1, 2.1), "mgp": (3.0, 1.0, 0.0), "mkh": 0.001, "new": False,
    "oma": (0.0, 0.0, 0.0, 0.0), "pch": 1, "ps": 12, "pty": "m", "smo": 1.0, "srt": 0.0,
    "tck": NA_REAL, "tcl": -0.5, "usr": (0.0, 1.0, 0.0, 1.0), "xaxp": (0.0, 1.0, 5.0), "xaxs": "r",
    "xaxt": "s", "xpd": False, "yaxp": (0.0, 1.0, 5.0), "yaxs": "r", "yaxt": "s", "ylbias": 0.2,
}  # fmt: skip
# Parameters that say one thing in different units. The one set last holds; the others follow it.
_RIVALS = (("oma", "omi", "omd"), ("mar", "mai"), ("fig", "fin"), ("plt", "pin"))
_AS_LOOPS_DRAW = ((1,), (2,))  # for so few numbers, Python is quicker than numpy
_SIZING = {"layout", "mex", "pty", *(name for rivals in _RIVALS for name in rivals)}


class Step(NamedTuple):
    action: Callable[..., Any]
    args: tuple[Any, ...]


class Recording(NamedTuple):
    """The parameters when a page began, and the steps since: enough to draw it at another size."""

    start: Style
    steps: list[Step]


def recorded(action: F) -> F:
    """Keep each call of `action(canvas, ...)` in the canvas's recording."""

    @wraps(action)
    def record(canvas: Canvas, *args: Any) -> Any:
        result = action(canvas, *args)
        canvas.recording.steps.append(Step(action, args))
        return result

    return cast(F, record)


class Canvas:
    """`inner`, `figure` and `plot` are R's regions, in points on the page."""

    def __init__(
        self,
        size: tuple[float, float] = (7.0, 7.0),  # in inches
        pointsize: float = 12.0,
        background: Colour = TRANSPARENT,
        on_page_end: Callable[[Page], None] = lambda page: None,
    ) -> None:
        self.whole = Box(0.0, size[0] * POINTS_PER_INCH, 0.0, size[1] * POINTS_PER_INCH)
        self.character_height = 1.2 * pointsize
        self.on_page_end = on_page_end
        self.par: Style = DEFAULTS | {"ps": int(pointsize), "bg": background}
        self.par |= {"layout": Layout.grid(1, 1), "figure": 1, "kerning": True}
        self.page: Page | None = None
        self.has_plot = False
        self.recording = Recording(self.par, [])
        self._clip: Box | None = None
        self._own_clip: tuple[Any, Box] | None = None  # from `clip()`, with the `xpd` of the time
        self._lay_out()

    def _margins(self, in_lines: str, in_inches: str) -> tuple[float, ...]:
        if in_lines in self.par:
            return tuple(count * self.line for count in self.par[in_lines])
        return tuple(inches * POINTS_PER_INCH for inches in self.par[in_inches])

    def _sized(self, name: str, region: Box) -> Box:
        width, height = (inches * POINTS_PER_INCH for inches in self.par[name])
        return centred(width / region.width, height / region.height)

    def _lay_out(self) -> None:
        par, whole = self.par, self.whole
        self.line: float = par["mex"] * par["cex"] * self.character_height
        if "omd" in par:
            self.omd = Box(*par["omd"])
        else:
            self.omd = inside_margins(self._margins("oma", "omi"), whole.width, whole.height)
        inner = self.inner = whole.part(self.omd)
        if "fig" in par or "fin" in par:
            self.fig = Box(*par["fig"]) if "fig" in par else self._sized("fin", inner)
        elif inner.width > 0 and inner.height > 0:
            self.fig = par["layout"].figure(par["figure"], inner.width, inner.height)
        else:
            self.fig = WHOLE
        figure = self.figure = inner.part(self.fig)
        self.margins = self._margins("mar", "mai")
        if "plt" in par or not (figure.width and figure.height):
            self.plt = Box(*par.get("plt", WHOLE))
        elif "pin" in par:
            self.plt = self._sized("pin", figure)
        else:
            self.plt = inside_margins(self.margins, figure.width, figure.height)
            if par["pty"] == "s":
                self.plt = squared(self.plt, figure.width, figure.height)
        self.plot = figure.part(self.plt)
        self._map_coordinates()

    def _map_coordinates(self) -> None:
        self._maps = []
        for axis in (0, 1):
            (start, end), (low, high) = self.plot.span(axis), self.ends(axis)
            slope = (end - start) / (high - low)
            self._maps.append((start, low, slope, self.is_log(axis)))

    def ends(self, axis: int) -> tuple[float, float]:
        """The part of `par("usr")` for the x axis (0) or the y axis (1)."""
        usr = self.par["usr"]
        return usr[2 * axis], usr[2 * axis + 1]

    def is_log(self, axis: int) -> bool:
        return bool(self.par["ylog" if axis else "xlog"])

    def to_points(self, values: Any, axis: int) -> Any:
        start, low, slope, log = self._maps[axis]
        if not log and type(values) is np.ndarray and values.shape in _AS_LOOPS_DRAW:
            return np.array([(value - low) * slope + start for value in values.tolist()])
        return ((np.log10(values) if log else values) - low) * slope + start

    def from_points(self, points: Any, axis: int) -> Any:
        start, low, slope, log = self._maps[axis]
        values = (points - start) / slope + low
        return np.power(10.0, values) if log else values

    def units_per_point(self, axis: int) -> float:
        """In the units of `par("usr")`."""
        return float(1 / np.float64(self._maps[axis][2]))

    @recorded
    def update(self, changes: Style) -> None:
        """Set parameters, which must be valid."""
        par = self.par | changes
        for rivals in _RIVALS:
            if not changes.keys().isdisjoint(rivals):
                par = {k: v for k, v in par.items() if k in changes or k not in rivals}
        if "layout" in changes:
            par = _without(par, *({"fig", "fin"} - changes.keys()))
        if not changes.keys().isdisjoint(("mar", "mai", "pty")):
            par = _without(par, "plt", "pin")
        if not changes.keys().isdisjoint(("layout", "oma", "omi", "omd")):
            par["figure"] = par["layout"].figures  # so that the next plot starts a page
        if "xpd" in changes and changes["xpd"] != self.par["xpd"]:
            self._own_clip = None
        self.par = par
        if "figure" in changes or not _SIZING.isdisjoint(changes):
            self._lay_out()
        else:
            self._map_coordinates()

    @property
    def starts_page(self) -> bool:
        """Whether the next plot will be on a new page."""
        if self.par["new"]:
            return self.page is None
        return self.page is None or self.par["figure"] >= self.par["layout"].figures

    def new_plot(self) -> None:
        """Move on to the next figure, or to a new page."""
        stays = self.par["new"]
        if self.starts_page:
            self.end_page()
            self.par = self.par | {"figure": self.par["figure"] if stays else 1}
            self.recording = Recording(self.par, [])
            self._begin_page()
            self._enter_figure(self.par["figure"])
        else:
            self._enter_figure(self.par["figure"] + (not stays))

    def _begin_page(self) -> None:
        self.page = Page(self.whole.width, self.whole.height, self.par["bg"], [])
        self._clip = None

    def end_page(self) -> None:
        page, self.page = self.page, None
        if page is not None:
            self.on_page_end(page)

    @recorded
    def _enter_figure(self, number: int) -> None:
        self.par = self.par | {"figure": number, "xlog": False, "ylog": False, "new": False}
        self.has_plot, self._own_clip = False, None
        self._lay_out()
        if self.inner.width <= 0 or self.inner.height <= 0:
            raise RError("outer margins too large (figure region too small)")
        if min(self.fig) < -1e-7 or max(self.fig) > 1 + 1e-7:
            raise RError("figure region too large")
        if self.plot.width <= 0 or self.plot.height <= 0:
            raise RError("figure margins too large")
        if min(self.plt) < -1e-7 or max(self.plt) > 1 + 1e-7:
            raise RError("plot region too large")
        self.has_plot = True
        self._scale((0.0, 1.0), (0.0, 1.0), self.par)

    @recorded
    def set_window(
        self, xlim: Sequence[float], ylim: Sequence[float], log: str, asp: float, style: Style
    ) -> None:
        """Set up coordinates for these limits; `asp` is the length of a y unit in x units."""
        self.par = self.par | {f"{name}log": True for name in log}
        if 1e-300 < asp < math.inf and not log:
            spans = abs(xlim[1] - xlim[0]) / asp, abs(ylim[1] - ylim[0])
            room = self.plot.width, self.plot.height
            if any(spans):
                per_point = max(spans[0] / room[0], spans[1] / room[1])
                extra = (room[0] * per_point - spans[0]) * asp, room[1] * per_point - spans[1]
            else:
                size = 0.8 * (abs(xlim[0]) or 1)
                extra = size * asp, size
            xlim, ylim = _widened(xlim, extra[0] / 2), _widened(ylim, extra[1] / 2)
        self._scale(xlim, ylim, style)

    def _scale(self, xlim: Sequence[float], ylim: Sequence[float], style: Style) -> None:
        changes: Style = {"usr": ()}
        for axis, (name, limits) in enumerate((("x", xlim), ("y", ylim))):
            log = self.is_log(axis)
            low, high = (math.log10(max(end, 1e-307)) if log else float(end) for end in limits)
            ends = ticks.extended_limits(low, high, style[f"{name}axs"])
            changes["usr"] += ends
            changes[f"{name}axp"] = ticks.axis_marks(*ends, style["lab"][axis], log)
        self.par = self.par | changes
        self._map_coordinates()

    def tick_places(self, axis: int, style: Style) -> Array:
        marks = style["yaxp" if axis else "xaxp"]
        return ticks.tick_places(marks, self.ends(axis), self.is_log(axis), style["lab"][axis])

    @recorded
    def clip_to(self, x: Array, y: Array) -> None:
        edges = (*sorted(self.to_points(x, 0)), *sorted(self.to_points(y, 1)))
        self._own_clip = self.par["xpd"], Box(*edges)

    def region(self, xpd: bool | None) -> Box:
        """Where drawing shows: the plot, the figure (True) or the whole page (None)."""
        if self._own_clip is not None and self._own_clip[0] == xpd:
            return self._own_clip[1]
        return self.whole if xpd is None else self.figure if xpd else self.plot

    def require_plot(self) -> None:
        if not self.has_plot:
            raise RError("plot.new has not been called yet")

    def add(self, items: Sequence[Item], xpd: bool | None) -> None:
        """Put items on the page, clipped as `xpd` says."""
        if self.page is None or not self.has_plot:
            raise RError("plot.new has not been called yet")
        if (clip := self.region(xpd)) is not self._clip:
            self._clip = clip
            self.page.items.append(clip)
        self.page.items += items
        if self.par["new"]:
            self.par = self.par | {"new": False}

    def replay(self, recording: Recording) -> None:
        """Draw a recorded page afresh, laid out for this canvas."""
        self.end_page()
        paper = self.par["bg"] if recording.start["bg"] == TRANSPARENT else recording.start["bg"]
        self.par = recording.start | {"bg": paper, "kerning": self.par["kerning"]}
        self.recording = Recording(self.par, list(recording.steps))
        self._begin_page()
        for action, args in recording.steps:
            action(self, *args)


def _without(par: Style, *names: str) -> Style:
    return {name: value for name, value in par.items() if name not in names}


def _widened(limits: Sequence[float], room: float) -> tuple[float, float]:
    room = room if limits[1] >= limits[0] else -room
    return limits[0] - room, limits[1] + room
