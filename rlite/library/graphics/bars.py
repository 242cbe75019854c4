"""Bar plots."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlite.formula.frame import model_frame
from rlite.graphics.colours import colour_name
from rlite.graphics.display import POINTS_PER_INCH
from rlite.library.api import (
    MISSING,
    Dots,
    Doubles,
    Evaluator,
    Invisible,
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
    flag,
    given_or,
    known_range,
    labels_of,
)
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.passing import with_defaults
from rlite.library.grDevices.coordinates import matrix_of
from rlite.runtime.arithmetic import recycle
from rlite.runtime.attributes import dim_of, names_of
from rlite.runtime.build import boxed
from rlite.runtime.coerce import as_strings, as_vector
from rlite.runtime.factors import is_factor
from rlite.runtime.subset import take
from rlite.runtime.values import Array, Atomic, Character, Logical, RList, length

generic(__name__, "barplot(height, ...)")


class _Bars(NamedTuple):
    """Each bar's edges: along the axis of the categories, then along that of the values."""

    start: Array
    end: Array
    base: Array
    tip: Array


def _arrange(
    table: Array, width: Array, space: Array, offset: Array, base: float, beside: bool
) -> _Bars:
    rows, columns = table.shape
    count = table.size if beside else columns
    gaps = space * width.mean()
    if beside and len(gaps) == 2:
        gaps = gaps[::-1].repeat((1, rows - 1))
    widths, offsets = (
        recycle(recycle(each, rows if beside else columns), count) for each in (width, offset)
    )
    end = (recycle(gaps, count) + widths).cumsum()
    if beside:
        return _Bars(end - widths, end, base + offsets, table.ravel(order="F") + offsets)
    levels = np.vstack([np.full(columns, base), table.cumsum(axis=0)]) + offsets
    return _Bars(end - widths, end, levels[:-1], levels[1:])


def _value_range(bars: _Bars, offset: Array, is_log: bool) -> tuple[float, float]:
    """With a sliver of room on the far side of the base line."""
    shift = recycle(offset, bars.tip.shape[-1])
    heights = bars.tip - shift
    beyond = shift + heights * (0.9 if is_log else -0.01)
    stacked_base = bars.base[:1].ravel() * (0.9 if is_log else 1) if bars.tip.ndim == 2 else ()
    return known_range(np.concatenate([bars.tip.ravel(), beyond.ravel(), stacked_base]))


def _recycled_along(value: Value, count: int, backward: bool = False) -> Value:
    if not length(value):
        return value
    return take(as_vector(value), np.arange(count)[:: -1 if backward else 1] % length(value))


def _draw_bars(painter: Painter, bars: _Bars, looks: dict[str, Any], horiz: bool) -> None:
    start, end, low, high = bars
    if high.ndim == 2:  # stacks, of which each takes the looks afresh
        looks = {name: _recycled_along(value, len(high)) for name, value in looks.items()}
        start, end = start.repeat(len(high)), end.repeat(len(high))
    painter.rect(*((low, start, high, end) if horiz else (start, low, end, high)), **looks)


def _bar_legend(
    painter: Painter, texts: Value, looks: dict[str, Any], flip: bool, more: RList
) -> None:
    r, canvas, count = painter.r, painter.canvas, length(texts)
    keys = {
        "legend": texts,
        "fill": looks["col"],
        "density": looks["density"],
        "angle": looks["angle"],
    }
    keys = {name: _recycled_along(each, count, flip) for name, each in keys.items() if length(each)}
    inset = 0.1 * POINTS_PER_INCH
    x = canvas.from_points(canvas.plot.right - inset, 0)
    y = canvas.from_points(canvas.plot.top - inset, 1)
    given = Dots(more.data, tuple(name or None for name, _ in more.items()) or None)
    place = {} if None in (given.names or ()) else {"x": x, "y": y}
    r.call(
        "legend",
        with_defaults(
            given, **place, **keys, xjust=1, yjust=1, xpd=painter.style["xpd"] is not False
        ),
    )


def _heights(r: Evaluator, height: Value) -> Array:
    vector = boxed(height)
    if not isinstance(vector, Atomic) or is_factor(vector) or len(vector.dim or ()) > 2:
        raise RError("'height' must be a vector or a matrix")
    if isinstance(vector, Character):
        raise RError("non-numeric argument to binary operator")
    if not len(vector):
        raise RError("need finite 'xlim' values")
    return matrix_of(r, vector)


def _log_base(table: Array, offset: Array, limits: Value) -> float:
    """Where bars start on a logarithmic axis."""
    if np.nanmin(table + offset.min()) <= 0:
        raise RError("log scale error: at least one 'height + offset' value <= 0")
    return float(0.9 * np.nanmin(table) if limits is None else coordinates(limits)[0])


def _start(painter: Painter, across: Any, up: Any, horiz: bool, log: str) -> None:
    """A new plot whose axis of values is not widened, unless that was asked for."""
    style, limits = ("xaxs", (up, across)) if horiz else ("yaxs", (across, up))
    painter.using(**{style: painter.given.get(style, "i")}).start(*limits, log)


def _name_places(middles: Array, count: int, groups: int) -> Array:
    """A place for the name of each bar, or of each group."""
    if count not in (len(middles), groups):
        raise RError("incorrect number of names")
    return middles.reshape(count, -1).mean(axis=1)


@method(
    "barplot.default(height, width = 1, space = NULL, names.arg = NULL, legend.text = NULL,"
    " beside = FALSE, horiz = FALSE, density = NULL, angle = 45, col = NULL, border = NULL,"
    " main = NULL, sub = NULL, xlab = NULL, ylab = NULL, xlim = NULL, ylim = NULL, xpd = TRUE,"
    ' log = "", axes = TRUE, axisnames = TRUE, cex.axis = NULL, cex.names = NULL, inside = TRUE,'
    ' plot = TRUE, axis.lty = 0, offset = 0, add = FALSE, ann = !add && par("ann"),'
    " args.legend = NULL, ...)",
    ignore=("inside",),
)
def barplot_default(
    r: Evaluator, height: Value, width: Doubles, space: Doubles | None, names_arg: Value,
    legend_text: Value, beside: bool, horiz: bool, density: Value, angle: Value, col: Value,
    border: Value, main: Value, sub: Value, xlab: Value, ylab: Value, xlim: Value, ylim: Value,
    xpd: Value, log: str, axes: bool, axisnames: bool, cex_axis: Value, cex_names: Value,
    plot: bool, axis_lty: Value, offset: Doubles, add: bool, ann: bool | Missing,
    args_legend: Value, dots: Dots,
) -> Any:  # fmt: skip
    """Draw a bar for each value; a matrix's columns are stacked, or grouped if `beside`."""
    table, is_matrix = _heights(r, height), len(dim_of(height) or ()) == 2
    if not (len(width) and len(offset)) or (space is not None and not len(space)):
        raise RError("'width', 'space' and 'offset' must not be empty")
    space = given_or(space, np.array([0.0, 1.0] if is_matrix and beside else [0.2]))
    beside, is_log = beside or not is_matrix, ("x" if horiz else "y") in log
    across, up = (ylim, xlim) if horiz else (xlim, ylim)
    base = _log_base(table, offset, up) if is_log else 0.0
    bars = _arrange(table, width, space, offset, base, beside)
    middles = bars.end - (bars.end - bars.start) / 2
    result = middles.reshape(table.shape, order="F") if beside else middles
    if not plot:
        return result
    painter = Painter(r, dots).using(xpd=xpd)
    if not add:
        across = given_or(across, (bars.start.min(), bars.end.max()))
        _start(painter, across, given_or(up, _value_range(bars, offset, is_log)), horiz, log)
    if col is None:
        col = r.call("gray.colors", len(table)) if is_matrix else "grey"
    looks = {"col": col, "border": given_or(border, colour_name(painter.canvas.par["fg"]))}
    looks |= {"density": density, "angle": angle}
    _draw_bars(painter, bars, looks, horiz)
    names = given_or(names_arg, r.call("colnames", height) if is_matrix else names_of(height))
    if axisnames and names is not None:
        places = _name_places(middles, len(labels_of(names)), table.shape[1])
        strokes = painter.looks(("lwd",)) | {"lty": axis_lty}
        painter.using(cex_axis=cex_names).axis(1 + horiz, places, names, **strokes)
    if isinstance(boxed(legend_text), Logical):
        legend_text = r.call("rownames", height) if flag(legend_text) and is_matrix else None
    if legend_text is not None:
        _bar_legend(painter, legend_text, looks, horiz == beside, r.call("as.list", args_legend))
    if (not add and painter.style["ann"]) if ann is MISSING else ann:
        painter.title(main=main, sub=sub, xlab=xlab, ylab=ylab)
    if axes:
        painter.using(cex_axis=cex_axis).axis(2 - horiz, **painter.looks(("lty", "lwd")))
    return Invisible(result)


@method(
    "barplot.formula(formula, data, subset, na.action, horiz = FALSE, xlab = NULL,"
    " ylab = NULL, ...)",
    visible=None,
)
def barplot_formula(
    r: Evaluator, formula: Value, data: Value | Missing, subset: Quoted | None,
    na_action: Value | Missing, horiz: bool, xlab: Value, ylab: Value, dots: LazyDots,
) -> Any:  # fmt: skip
    """Draw a bar of the response for each level of one or two categorical variables."""
    frame = model_frame(r, formula, None if data is MISSING else data, subset, na_action)
    names, (response, *factors) = as_strings(frame.attr("names")), frame.data
    if len(factors) not in (1, 2):
        raise RError("formula must specify one or two categorical variables")
    if r.call("anyDuplicated", r.call("[", frame, -1)):
        raise RError("duplicated categorical values - try another formula or subset")
    if is_wide := dim_of(response) is not None:
        height = r.call("colnames<-", r.call("t", response), r.call("as.character", factors[0]))
    else:
        height = r.call("tapply", response, RList(factors), r.find_function("c"))
    titles = [names[-1], None if is_wide else names[0]][:: -1 if horiz else 1]
    texts = {"xlab": given_or(xlab, titles[0]), "ylab": given_or(ylab, titles[1])}
    return r.call("barplot.default", height, dots, horiz=horiz, **texts)
