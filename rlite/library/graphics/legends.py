"""`legend`."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from rlite.graphics.canvas import Canvas
from rlite.graphics.colours import colour_name
from rlite.interpreter.matching import match_choice
from rlite.library.api import MISSING, Evaluator, Missing, RError, Value, builtin
from rlite.library.graphics.arguments import (
    coordinates,
    flag,
    given_or,
    labels_of,
    line_types,
    numbers,
)
from rlite.library.graphics.painter import Painter
from rlite.library.grDevices.coordinates import read_points
from rlite.runtime.arithmetic import recycle
from rlite.runtime.build import boxed, strings
from rlite.runtime.values import Array, Character, length

_CORNERS = {
    "bottomright": (1, 0), "bottom": (0.5, 0), "bottomleft": (0, 0), "left": (0, 0.5),
    "topleft": (0, 1), "top": (0.5, 1), "topright": (1, 1), "right": (1, 0.5), "center": (0.5, 0.5),
}  # fmt: skip
_FILL_WIDTH, _FILL_HEIGHT, _LINE_LEAD = 0.8, 0.5, 0.7  # in characters


class _Table(NamedTuple):
    """A legend's size, and where each entry starts from its top left corner, in points."""

    width: float
    height: float
    x: Array
    y: Array


class _Key(NamedTuple):
    """What stands before each label: a filled box, then a line and a symbol. All is in points."""

    character: Array  # the width and height of one
    has_fill: bool
    has_lines: bool
    is_merged: bool  # whether the symbol is on the middle of the line
    line_length: float  # in characters

    @property
    def width(self) -> float:
        line = (self.line_length - _LINE_LEAD * self.is_merged) * self.has_lines
        return float(self.character[0] * (_FILL_WIDTH * self.has_fill + line))

    def boxes(self, x: Array, y: Array) -> tuple[Array, ...]:
        half = self.character[1] * _FILL_HEIGHT / 2
        return x, y - half, x + _FILL_WIDTH * self.character[0], y + half

    def lines(self, x: Array, y: Array) -> tuple[Array, ...]:
        return x + self.width - self.line_length * self.character[0], y, x + self.width, y

    def symbols(self, x: Array, y: Array) -> tuple[Array, ...]:
        return x + self.width - self.is_merged * self.line_length * self.character[0] / 2, y


def _user(canvas: Canvas, *points: Any) -> list[Any]:
    """User coordinates for positions that are horizontal and vertical in turn."""
    return [canvas.from_points(each, place % 2) for place, each in enumerate(points)]


def _arranged(
    widths: Array, rows: int, tall: float, steps: Array, character: Array, title: Array
) -> _Table:
    """Entries go down the columns; `steps` has the height of each one's row."""
    column, row = np.divmod(np.arange(len(steps)), rows)
    body = widths.sum() + 0.5 * character[0]
    width = max(body, title[0] + 0.5 * character[0])
    x = character[0] + (width - body) / 2 + (widths.cumsum() - widths)[column]
    above = title[1] + np.append(0, steps[:rows].cumsum())
    y = above[:-1] + (tall + steps[:rows]) / 2
    return _Table(width, above[-1] + character[1], x, -y[row])


def _top_left(
    painter: Painter, x: Value, y: Value, table: _Table, inset: Value, just: tuple[float, float]
) -> tuple[float, float, _Table]:
    canvas, plot = painter.canvas, painter.canvas.plot
    if isinstance(boxed(x), Character):
        shares = np.array(_CORNERS[match_choice(str(boxed(x).data[0]), tuple(_CORNERS))])
        room = np.array([plot.width, plot.height])
        inward = (numbers(inset, 0) * 2)[:2] * room * (1 - 2 * shares)
        left, bottom = shares * (room - table[:2]) + inward
        return plot.left + left, plot.bottom + bottom + table.height, table
    points = read_points(painter.r, x, y)
    if len(points.x) not in (1, 2):
        raise RError("invalid coordinate lengths")
    across, up = canvas.to_points(points.x, 0), canvas.to_points(points.y, 1)
    if len(across) == 2:
        return across.min(), up.max(), table._replace(width=np.ptp(across), height=np.ptp(up))
    return across[0] - just[0] * table.width, up[0] + (1 - just[1]) * table.height, table


def _in_axis_units(canvas: Canvas, points: Any, axis: int) -> Any:
    offset = points - canvas.plot.span(axis)[0]
    return canvas.ends(axis)[0] + offset * canvas.units_per_point(axis)


def _measurements(canvas: Canvas, table: _Table, corner: Any, texts: Any) -> dict[str, Any]:
    """What `legend` returns: its box, and where each label starts."""
    width, height = (table[axis] * canvas.units_per_point(axis) for axis in (0, 1))
    left, top = (_in_axis_units(canvas, corner[axis], axis) for axis in (0, 1))
    x, y = (_in_axis_units(canvas, texts[axis], axis) for axis in (0, 1))
    return {"rect": {"w": width, "h": height, "left": left, "top": top}, "text": {"x": x, "y": y}}


def _column_widths(text: Array, given: Value, rows: int, per_point: float) -> Array:
    columns = math.ceil(len(text) / rows)
    if given is None:
        return np.full(columns, text.max())
    if np.isnan(widths := coordinates(given)).any():
        return np.maximum.reduceat(text, np.arange(0, len(text), rows))
    return np.resize(np.abs(widths / per_point), columns)


@builtin(
    'legend(x, y = NULL, legend, fill = NULL, col = NULL, border = "black", lty, lwd, pch,'
    ' angle = 45, density = NULL, bty = "o", bg = par("bg"), box.lwd = NULL, box.lty = NULL,'
    " box.col = NULL, pt.bg = NA, cex = 1, pt.cex = cex, pt.lwd = lwd, xjust = 0, yjust = 1,"
    " x.intersp = 1, y.intersp = 1, adj = c(0, 0.5), text.width = NULL, text.col = NULL,"
    " text.font = NULL, merge = do.lines && has.pch, trace = FALSE, plot = TRUE, ncol = 1,"
    " horiz = FALSE, title = NULL, inset = 0, xpd, title.col = text.col[1], title.adj = 0.5,"
    " title.cex = cex[1], title.font = text.font[1], seg.len = 2)",
    visible=False,
)
def legend(
    r: Evaluator, x: Value, y: Value, legend: Value | Missing, fill: Value, col: Value,
    border: Value, lty: Value | Missing, lwd: Value | Missing, pch: Value | Missing, angle: Value,
    density: Value, bty: str, bg: Value | Missing, box_lwd: Value, box_lty: Value, box_col: Value,
    pt_bg: Value, cex: Value, pt_cex: Value | Missing, pt_lwd: Value | Missing, xjust: float,
    yjust: float, x_intersp: float, y_intersp: Value, adj: Value, text_width: Value,
    text_col: Value, text_font: Value, merge: bool | Missing, plot: bool, ncol: int, horiz: bool,
    title: Value, inset: Value, xpd: Value | Missing, title_col: Value | Missing, title_adj: Value,
    title_cex: Value | Missing, title_font: Value | Missing, seg_len: float,
) -> dict[str, Any]:  # fmt: skip
    """Add a key to the plot's symbols, lines or fills, at a point or a place such as "topleft"."""
    if legend is MISSING:
        if y is None:
            raise RError('argument "legend" is missing, with no default')
        legend, y = y, None
    painter = Painter(r) if xpd is MISSING else Painter(r).using(xpd=xpd)
    canvas, count = painter.canvas, len(labels_of(legend))
    canvas.require_plot()
    if not count:
        raise RError("'legend' is of length 0")
    lty, lwd, pch = (None if each is MISSING else each for each in (lty, lwd, pch))
    bg = colour_name(canvas.par["bg"]) if bg is MISSING else bg
    pt_cex, title_cex = (cex if each is MISSING else each for each in (pt_cex, title_cex))
    title_col = text_col if title_col is MISSING else title_col
    title_font = text_font if title_font is MISSING else title_font
    if isinstance(boxed(pch), Character) and length(pch) == 1 and boxed(pch).data[0]:
        pch = strings(boxed(pch).data[0])
    has_lines = lwd is not None or (lty is not None and set(line_types(lty)) != {"blank"})
    is_merged = has_lines and (pch is not None if merge is MISSING else flag(merge))
    character = np.array([0.75, 1]) * canvas.character_height * canvas.par["cex"] * numbers(cex)[0]
    key = _Key(character, fill is not None or density is not None, has_lines, is_merged, seg_len)

    rows = 1 if horiz else math.ceil(count / max(ncol, 1))
    text_widths, text_heights = painter.text_sizes(legend, cex, text_font)
    tall = max(text_heights.max(), character[1])
    steps = tall + character[1] * (recycle(np.array(numbers(y_intersp)), count) - 1)
    key_room = key.width + character[0] * x_intersp
    widths = _column_widths(text_widths, text_width, rows, canvas.units_per_point(0))
    heading = np.zeros(2)
    if title is not None:
        heading = painter.text_sizes(title, title_cex, title_font).max(axis=1)
        heading[1] = max(heading[1], character[1] * numbers(title_cex)[0] / numbers(cex)[0])
        heading[1] += steps[0] - tall
    table = _arranged(widths + key_room + character[0], rows, tall, steps, character, heading)
    left, top, table = _top_left(painter, x, y, table, inset, (xjust, yjust))
    starts, levels = left + table.x, top + table.y
    measured = _measurements(canvas, table, (left, top), (starts + key_room, levels))
    if not plot:
        return measured

    if bty != "n":
        frame = _user(canvas, left, top, left + table.width, top - table.height)
        painter.rect(*frame, col=bg, border=box_col, lty=box_lty, lwd=box_lwd)
    if key.has_fill:
        boxes = _user(canvas, *key.boxes(starts, levels))
        painter.rect(*boxes, col=fill, border=border, density=density, angle=angle)
    if has_lines:
        ink = given_or(col, colour_name(canvas.par["col"]))
        strokes = _user(canvas, *key.lines(starts, levels))
        painter.segments(*strokes, col=ink, lty=given_or(lty, 1), lwd=lwd)
    if pch is not None:
        weights = np.nan_to_num(numbers(lwd if pt_lwd is MISSING else pt_lwd), nan=1.0)
        looks: dict[str, Any] = {"cex": pt_cex, "bg": pt_bg, "lwd": weights}
        painter.xy(*_user(canvas, *key.symbols(starts, levels)), pch=pch, col=col, **looks)
    if title is not None:
        share, base = numbers(title_adj)[0], top - heading[1] + (steps[0] - tall) / 2
        across, up = _user(canvas, left + table.width * share, base)
        painter.text(across, up, title, (share, 0.0), cex=title_cex, col=title_col, font=title_font)
    across, up = _user(canvas, starts + key_room, levels)
    painter.text(across, up, legend, adj, cex=cex, col=text_col, font=text_font)
    return measured
