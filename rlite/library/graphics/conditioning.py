"""`coplot`: a scatter plot for each range or level of one or two given variables."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from rlite.formula.frame import data_scope
from rlite.library.api import (
    Doubles,
    Evaluator,
    LazyDots,
    RError,
    Value,
    builtin,
)
from rlite.library.graphics.arguments import coordinates, finite_range, given_or, numbers
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.parameters import temporary_parameters
from rlite.library.grDevices.coordinates import matrix_of
from rlite.runtime.build import boxed
from rlite.runtime.code import Call, Function
from rlite.runtime.coerce import as_strings
from rlite.runtime.factors import as_factor, is_factor, levels_of
from rlite.runtime.values import Array, Character, RList, length


@builtin("co.intervals(x, number = 6, overlap = 0.5)")
def co_intervals(x: Doubles, number: int, overlap: float) -> Array:
    """Ranges that hold equally many values, of which a share is also in the next range."""
    values = np.sort(x[~np.isnan(x)])
    size = len(values) / (number * (1 - overlap) + overlap)
    starts = np.arange(number) * (1 - overlap) * size
    ends = values[np.round(np.column_stack([starts + 1, starts + size])).astype(int) - 1]
    steps = np.diff(values)
    room = 0.5 * steps[steps > 0].min() if steps.any() else 0.0
    return ends[np.append(True, (np.diff(ends, axis=0) > 0).any(axis=1))] + [-room, room]


class _Given(NamedTuple):
    values: Array
    ranges: Array
    levels: Array | None

    def holds(self, place: int) -> Array:
        return (self.values >= self.ranges[place, 0]) & (self.values <= self.ranges[place, 1])


def _given(r: Evaluator, value: Value, chosen: Value, number: float, overlap: float) -> _Given:
    if is_factor(value) or isinstance(boxed(value), Character):
        factor = as_factor(value)
        levels = levels_of(factor)
        codes = (
            np.arange(1.0, len(levels) + 1)
            if chosen is None
            else coordinates(r.call("match", chosen, levels))
        )
        return _Given(
            coordinates(factor), codes[:, None] + [-0.5, 0.5], levels[codes.astype(int) - 1]
        )
    values = coordinates(value)
    ranges = co_intervals(values, int(number), overlap) if chosen is None else matrix_of(r, chosen)
    return _Given(values, ranges[:, [0, -1]], None)


def _draw_given(painter: Painter, given: _Given, is_upright: bool, fills: Array) -> None:
    """The bars that show each panel's range."""
    steps, flip = np.arange(1, len(given.ranges) + 1), -1 if is_upright else 1
    xlim, ylim = (finite_range(given.ranges), (0.5, len(steps) + 0.5))[::flip]
    painter.using(xaxs="i", yaxs="i").start(xlim, ylim)
    starts = (given.ranges[:, 0], steps - 0.3)[::flip]
    stops = (given.ranges[:, 1], steps + 0.3)[::flip]
    painter.rect(*starts, *stops, col=fills[-1 if given.levels is not None else 0])
    if given.levels is None:
        painter.axis(3 + is_upright)
        painter.axis(1 + is_upright, labels=False)
    else:
        x, y = (given.ranges.mean(axis=1), steps)[::flip]
        painter.using(srt=90 * is_upright).text(x, y, given.levels)
    painter.box()


def _terms(formula: Value) -> list[Value]:
    """y, x, and the given variables of `y ~ x | a * b`."""
    right = formula.args[-1] if isinstance(formula, Call) and len(formula.args) == 2 else None
    if not isinstance(formula, Call) or not isinstance(right, Call) or right.head != "|":
        raise RError("invalid conditioning formula")
    given = right.args[1]
    is_pair = isinstance(given, Call) and given.head in ("*", "+")
    return [formula.args[0], right.args[0], *(given.args if is_pair else [given])]


def _arrange(r: Evaluator, rows: int, columns: int, shown: int) -> tuple[float, float]:
    """Panels from the bottom left, then strips for the given ranges; gives the panels' middle."""
    cells = np.arange(1, rows * columns + 1).reshape(rows, columns)[::-1]
    widths, heights = [1.0] * columns, [1.0] * rows
    if shown:
        cells = np.vstack([np.full(columns, cells.size + 1), cells])
        heights = [0.5 * rows, *heights]
    if shown > 1:
        cells = np.column_stack([cells, [0] + [cells.max() + 1] * rows])
        widths.append(0.5 + 0.1 * columns)
    r.call("layout", cells, widths, heights)
    return columns / sum(widths) / 2, rows / sum(heights) / 2


def _panels(
    givens: list[_Given], rows: int | None, columns: int | None
) -> tuple[int, int, list[Array]]:
    """The size of the grid, and which observations each panel holds."""
    first = [givens[0].holds(place) for place in range(len(givens[0].ranges))]
    if len(givens) == 2:
        second = [givens[1].holds(place) for place in range(len(givens[1].ranges))]
        return len(second), len(first), [a & b for b in second for a in first]
    rows = rows or (math.ceil(len(first) / columns) if columns else round(math.sqrt(len(first))))
    columns = columns or math.ceil(len(first) / rows)
    if rows * columns < len(first):
        raise RError("rows * columns too small")
    return rows, columns, first


def _kept(r: Evaluator, setting: Value, kept: Array) -> Any:
    return r.call("[", r.call("rep_len", setting, len(kept)), kept)


def _frame_panel(painter: Painter, place: int, grid: tuple[int, int], count: int) -> None:
    """Axes go round the outside of the grid, and every other one has labels."""
    row, column = divmod(place, grid[1])
    edges = row == 0, column == 0, row == grid[0] - 1, column == grid[1] - 1 or place == count - 1
    for side in (np.flatnonzero(edges) + 1).tolist():
        painter.axis(side, labels=(column if side % 2 else row) % 2 == (side in (1, 4)))
    painter.box()


def _variables(r: Evaluator, formula: Value, data: Value) -> tuple[list[str], list[Value]]:
    """The names and values of y, x and the given variables."""
    terms = _terms(formula)
    values = [r.eval(term, data_scope(data, formula)) for term in terms]
    if len(set(map(length, values))) > 1:
        raise RError("incompatible variable lengths")
    return [r.deparse(term) for term in terms], values


def _missing_rows(r: Evaluator, totals: Array) -> Array | None:
    """The numbers of the rows with an NA, which are also printed."""
    rows = np.flatnonzero(np.isnan(totals)) + 1
    if not len(rows):
        return None
    r.out.line(f"\n Missing rows: {', '.join(map(str, rows))} ")
    return rows


@builtin(
    "coplot(formula, data = NULL, given.values = NULL, panel = points, rows = NULL, columns = NULL,"
    ' show.given = TRUE, col = par("fg"), pch = par("pch"), bar.bg = c(gray(0.8), gray(0.95)),'
    " xlab = NULL, ylab = NULL, subscripts = FALSE, axlabels, number = 6, overlap = 0.5,"
    " xlim = NULL, ylim = NULL, ...)",
    visible=False,
)
def coplot(
    r: Evaluator, formula: Value, data: Value, given_values: Value, panel: Function,
    rows: int | None, columns: int | None, show_given: bool, col: Value, pch: Value, bar_bg: Value,
    xlab: Value, ylab: Value, subscripts: bool, number: Value, overlap: Value,
    xlim: Value, ylim: Value, dots: LazyDots,
) -> Any:  # fmt: skip
    """Plot `y ~ x | a` in a panel for each range or level of `a`, or of `a * b`."""
    names, (y, x, *others) = _variables(r, formula, data)
    chosen = given_values.data if isinstance(given_values, RList) else [given_values]
    givens = [
        _given(r, value, chosen[at % len(chosen)], numbers(number)[-at], numbers(overlap)[-at])
        for at, value in enumerate(others)
    ]
    rows, columns, members = _panels(givens, rows, columns)
    across, up, painter = coordinates(x), coordinates(y), Painter(r)
    ends = given_or(xlim, finite_range(across)), given_or(ylim, finite_range(up))
    mar = 0 if len(givens) == 2 else 0.5
    with temporary_parameters(painter.canvas, mfrow=[1, 1], mar=[mar] * 4, oma=[5, 6, 5, 4]):
        middles = _arrange(r, rows, columns, show_given * len(givens))
        for place, kept in enumerate(members):
            painter.start(*ends)
            if kept.any():
                looks = {"col": _kept(r, col, kept), "pch": _kept(r, pch, kept)}
                looks |= {"subscripts": kept} if subscripts else {}
                r.call("grid", lty="solid")
                r.call(panel, across[kept], up[kept], dots, **looks)
            _frame_panel(painter, place, (rows, columns), len(members))
        for _ in range(len(members), rows * columns):
            painter.canvas.new_plot()
        for axis, own in enumerate((xlab, ylab)):
            usual = [names[1 - axis], f"Given : {names[-1 if axis else 2]}"]
            texts = [*(text or "" for text in as_strings(own)), *usual[length(own) :]]
            painter.mtext(texts[0], axis + 1, 3.5, outer=True, at=middles[axis])
            if axis < len(givens):
                painter.mtext(texts[1], axis + 3, 2.5, outer=True, at=middles[axis])
            if axis < len(givens) and show_given:
                r.call("par", mar=[mar, 3.5, mar, 0] if axis else [4, mar, 0, mar])
                _draw_given(painter, givens[axis], bool(axis), as_strings(bar_bg))
    return _missing_rows(r, across + up + sum(given.values for given in givens))
