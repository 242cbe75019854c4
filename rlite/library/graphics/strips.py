"""Strip charts."""

from __future__ import annotations

from typing import Literal

import numpy as np

from rlite.library.api import (
    MISSING,
    Dots,
    Evaluator,
    Lazy,
    LazyDots,
    Missing,
    Quoted,
    RError,
    Value,
    generic,
    method,
)
from rlite.library.graphics.arguments import (
    coordinates,
    given_or,
    known_range,
    number,
)
from rlite.library.graphics.grouped import group_names, samples_by_formula
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.scatter import recycled_element
from rlite.runtime.factors import is_factor
from rlite.runtime.values import Array, RList

generic(__name__, "stripchart(x, ...)")


def _stack_heights(ordered: Array) -> Array:
    """How many equal values come before each."""
    return np.arange(len(ordered)) - np.searchsorted(ordered, ordered)


@method(
    'stripchart.default(x, method = "overplot", jitter = 0.1, offset = 1/3, vertical = FALSE,'
    " group.names, add = FALSE, at = NULL, xlim = NULL, ylim = NULL, ylab = NULL, xlab = NULL,"
    ' dlab = "", glab = "", log = "", pch = 0, col = NULL, cex = par("cex"), axes = TRUE,'
    " frame.plot = axes, ...)",
    visible=False,
    aliases=("stripchart.data.frame",),
)
def stripchart_default(
    r: Evaluator, x: Value, method: Literal["overplot", "jitter", "stack"], jitter: float,
    offset: float, vertical: bool, group_names_: Value | Missing, add: bool, at: Value, xlim: Value,
    ylim: Value, ylab: Value, xlab: Value, dlab: Value, glab: Value, log: str, pch: Value,
    col: Value, cex: Value, axes: bool, frame_plot: bool, dots: Dots,
) -> None:  # fmt: skip
    """Draw each sample as points along a line; ties may be jittered or stacked."""
    if is_factor(x):
        raise RError("invalid first argument")
    groups, painter = x if isinstance(x, RList) else RList([x]), Painter(r, dots)
    samples, count = [coordinates(group) for group in groups], len(groups)
    places = np.arange(1.0, count + 1) if at is None else coordinates(at)
    if not count or len(places) != count:
        raise RError(f"'at' must have length equal to the number {count} of groups")
    flip, strokes = -1 if vertical else 1, painter.looks(("lty", "lwd"))
    if not add:
        spread = jitter * (5 if count == 1 else 2)
        room = {"jitter": (-spread, spread), "stack": (-1, 1) if count == 1 else (0, 0.5)}
        lines = np.add((1, count), room.get(method, 0))
        across, up = (known_range(np.concatenate(samples)), lines)[::flip]
        painter.start(given_or(xlim, across), given_or(ylim, up), log)
        if frame_plot:
            painter.box()
        if axes and count > 1:
            names = group_names(groups) if group_names_ is MISSING else group_names_
            painter.axis(2 - vertical, places, names, **strokes)
        if axes:
            painter.axis(1 + vertical, **strokes)
        across, up = (dlab, glab)[::flip]
        painter.title(xlab=given_or(xlab, across), ylab=given_or(ylab, up))
    character = painter.canvas.character_height * (0.75 if vertical else 1) * number(cex, 1)
    step = offset * character * painter.canvas.units_per_point(1 - vertical)
    for group, (values, place) in enumerate(zip(samples, places, strict=True)):
        line = np.full(len(values), place)
        if method == "jitter":
            line += coordinates(r.call("runif", len(values), -jitter, jitter))
        elif method == "stack":
            values = np.sort(values)
            line += step * _stack_heights(values)
        looks = {"pch": recycled_element(pch, group), "col": recycled_element(col, group)}
        across, up = (values, line)[::flip]
        painter.xy(across, up, **painter.looks(("type", "bg")), **strokes, **looks, cex=cex)


@method("stripchart.formula(x, data = NULL, dlab = NULL, ..., subset, na.action)", visible=False)
def stripchart_formula(
    r: Evaluator,
    x: Value,
    data: Lazy,
    dlab: Value,
    dots: LazyDots,
    subset: Quoted | None,
    na_action: Value | Missing,
) -> None:
    """Draw a strip of the response for each group that the right-hand side makes."""
    samples = samples_by_formula(r, x, data, subset, na_action)
    r.call("stripchart.default", samples.groups, dots, dlab=given_or(dlab, samples.response))
