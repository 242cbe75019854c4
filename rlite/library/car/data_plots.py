"""Scatter plots with fitted lines, and box plots that name their outliers."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.formula.frame import model_frame
from rlite.formula.matrices import as_columns, axis_names
from rlite.library.api import (
    Dots,
    Evaluator,
    Lazy,
    Missing,
    Quoted,
    RError,
    Strings,
    Value,
    generic,
    method,
)
from rlite.library.car.drawing import (
    LINE,
    PALETTE,
    draw_fit,
    draw_smooth,
    label_points,
    leverages,
    scatter,
    shown_if_any,
)
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.samples import used_factor
from rlite.runtime.attributes import dim_of, is_numeric, names_of, with_names
from rlite.runtime.build import doubles, from_array, string_array
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.factors import factor_codes, levels_of
from rlite.runtime.frames import is_frame, row_count, row_names
from rlite.runtime.values import Array, Call, Integer, RList, length

_MOST_NAMED = 10  # outliers at each end of a box

generic(__name__, "scatterplot(x, ...)", aliases=("sp",))
generic(__name__, "scatterplotMatrix(x, ...)", aliases=("spm",))
generic(__name__, "Boxplot(y, ...)")


def _grouped_frame(r: Evaluator, formula: Call, data: Value, subset: Value) -> tuple[RList, Value]:
    """The frame of a formula that may end in `| group`, and the groups."""
    right = formula.args[-1]
    if not isinstance(right, Call) or right.head != "|":
        return model_frame(r, formula, data, subset), None
    plain = Call(formula.function, (*formula.args[:-1], right.args[0]), None, formula.attrs)
    frame = model_frame(r, plain, data, subset, extras={"groups": right.args[1]})
    return r.call("[", frame, -len(frame)), frame.data[-1]


def _group_codes(groups: Value, count: int) -> tuple[Array, list[str]]:
    if groups is None:
        return np.zeros(count, dtype=np.intp), []
    if len(factor := used_factor(groups)) != count:
        raise RError("'groups' must have one value for each point")
    return factor_codes(factor), levels_of(factor).tolist()


def _draw_groups(
    r: Evaluator,
    x: Array,
    y: Array,
    codes: Array,
    col: Array,
    pch: Value,
    line: Value,
    smooth: Value,
    ellipse: Value,
) -> None:
    for code in range(codes.max(initial=0) + 1):
        kept = (codes == code) & np.isfinite(x + y)
        colour, symbol = (
            col[code % len(col)],
            code + 1 if pch is None else r.call("rep_len", pch, code + 1),
        )
        r.call(
            "points",
            x[kept],
            y[kept],
            col=colour,
            pch=symbol if pch is None else r.call("[", symbol, code + 1),
        )
        if line is not False:
            draw_fit(r, x[kept], y[kept], col=colour)
        if smooth is not False:
            draw_smooth(r, x[kept], y[kept], col=colour, lty=2)
        if ellipse is not False and np.count_nonzero(kept) > 2:
            levels = isinstance(ellipse, RList) and ellipse["levels"]
            looks = {"plot_points": False, "add": True, "col": colour}
            r.call("dataEllipse", x[kept], y[kept], levels=levels or [0.5, 0.95], **looks)


def _margin_boxes(r: Evaluator, x: Array, y: Array, sides: str) -> None:
    """Box plots along the inner edges of the plot."""
    left, right, bottom, top = as_doubles(r.call("par", "usr"))
    for side, values, edge, span in (("x", x, bottom, top - bottom), ("y", y, left, right - left)):
        if side in sides:
            looks = {"at": edge + 0.015 * span, "boxwex": 0.04 * span, "horizontal": side == "x"}
            r.call("boxplot", values, add=True, axes=False, col="white", outline=False, **looks)


@method(
    'scatterplot.default(x, y, boxplots = "xy", regLine = TRUE, legend = TRUE, id = FALSE,'
    " ellipse = FALSE, grid = TRUE, smooth = TRUE, groups = NULL, col = carPalette()[-1],"
    " pch = NULL, ..., by.groups = TRUE)"
)
def scatterplot(
    r: Evaluator,
    x: Lazy,
    y: Lazy,
    boxplots: Value,
    regline: Value,
    legend: Value,
    id: Value,
    ellipse: Value,
    grid: bool,
    smooth: Value,
    groups: Value,
    col: Strings | Missing,
    pch: Value,
    dots: Dots,
) -> Any:
    """A scatter plot with a least-squares line and a smooth, for each group if there are any."""
    dots = with_defaults(dots, xlab=x.text, ylab=y.text)
    if not is_numeric(x.force()):
        return shown_if_any(
            r.call(
                "Boxplot",
                with_names(y.force(), as_strings(from_array(np.arange(length(y.force())) + 1))),
                x.force(),
                dots,
            )
        )
    xs, ys = as_doubles(x.force()), as_doubles(y.force())
    scatter(r, xs, ys, dots, grid, type="n")
    (codes, levels), kept = _group_codes(groups, len(xs)), np.isfinite(xs + ys)
    colours = string_array(PALETTE[1:]) if isinstance(col, Missing) else col
    _draw_groups(r, xs, ys, codes, colours, pch, regline, smooth, ellipse)
    if levels and legend is not False:
        symbols = np.arange(1, len(levels) + 1) if pch is None else pch
        r.call("legend", "topright", legend=levels, col=colours, pch=symbols, bg="white")
    elif not levels and "log" not in dots:
        _margin_boxes(r, xs[kept], ys[kept], "".join(as_strings(boxplots)))
    names = names_of(y.force())
    logs = "".join(as_strings(dots.get("log")))
    drawn = [np.log(v[kept]) if axis in logs else v[kept] for axis, v in (("x", xs), ("y", ys))]
    picked = []
    for code in range(codes.max(initial=0) + 1 if id is not False else 0):
        own, rows = codes[kept] == code, (kept & (codes == code)).nonzero()[0]
        distances = [doubles(leverages(drawn[0][own], drawn[1][own]))]
        found = label_points(
            r, xs[rows], ys[rows], None if names is None else names[rows], id, distances
        )
        if found is not None:  # as in R, a place counts within its group
            places = found.data if levels else rows[found.data - 1].astype(np.int32) + 1
            picked.append(Integer(places, found.attrs))
    return shown_if_any(r.call("sort", r.call("c", *picked)))


@method("scatterplot.formula(formula, data, subset, ...)")
def scatterplot_formula(
    r: Evaluator, formula: Call, data: Value | Missing, subset: Quoted | None, dots: Dots
) -> Any:
    """The scatter plot of `y ~ x`, or of `y ~ x | group`."""
    frame, groups = _grouped_frame(r, formula, data, subset)
    if len(frame) != 2:
        raise RError("incorrect scatterplot formula")
    (ylab, y), (xlab, x) = frame.items()
    settings = with_defaults(dots, xlab=xlab, ylab=ylab, groups=groups)
    return shown_if_any(r.call("scatterplot", x, with_names(y, row_names(frame)), settings))


def _diagonal_panel(r: Evaluator, values: Array, label: str, is_drawn: bool) -> None:
    top = as_doubles(r.call("par", "usr"))[3]
    if is_drawn and len(values := values[np.isfinite(values)]) > 1:
        density = r.call("density", values)
        heights = as_doubles(density["y"]) / as_doubles(density["y"]).max()
        r.call(
            "lines", density["x"], values.min() + 0.7 * np.ptp(values) * heights, col=LINE, lwd=2
        )
        r.call("rug", values)
    r.call("text", np.mean(as_doubles(r.call("par", "usr"))[:2]), top, label, pos=1, cex=1.5)


@method(
    "scatterplotMatrix.default(x, smooth = TRUE, id = FALSE, legend = TRUE, regLine = TRUE,"
    " ellipse = FALSE, var.labels = NULL, diagonal = TRUE, groups = NULL, col = carPalette()[-1],"
    " pch = NULL, main = NULL, ..., by.groups = TRUE)",
    visible=False,
)
def scatterplot_matrix(
    r: Evaluator,
    x: Value,
    smooth: Value,
    id: Value,
    legend: Value,
    regline: Value,
    ellipse: Value,
    var_labels: Strings | None,
    diagonal: Value,
    groups: Value,
    col: Strings | Missing,
    pch: Value,
    main: Value,
) -> None:
    """Scatter plots of each pair of columns, with fitted lines, and densities on the diagonal."""
    table = r.call("data.matrix", r.call("as.data.frame", x))
    columns, labels = (
        as_columns(table).T,
        axis_names(table, 1) if var_labels is None else var_labels,
    )
    if (count := len(columns)) < 2 or labels is None or len(labels) != count:
        raise RError("there must be at least two columns, and a label for each")
    codes, levels = _group_codes(groups, columns.shape[1])
    colours = string_array(PALETTE[1:]) if isinstance(col, Missing) else col
    before = r.call(
        "par", mfrow=[count, count], mar=[0.5] * 4, oma=[4, 4, 4 if main is None else 6, 4]
    )
    try:
        for row, column in np.ndindex(count, count):
            r.call("plot", columns[column], columns[row], type="n", axes=False, xlab="", ylab="")
            r.call("box")
            for side, is_edge in ((1, row == count - 1), (2, column == 0)):
                if is_edge:
                    r.call("axis", side)
            if row != column:
                xs, ys = columns[column], columns[row]
                _draw_groups(r, xs, ys, codes, colours, pch, regline, smooth, ellipse)
                label_points(r, xs, ys, axis_names(table, 0), id, ["mahal"])
            else:
                _diagonal_panel(r, columns[row], labels.item(row), diagonal is not False)
            if levels and legend is not False and row == column == 0:
                r.call(
                    "legend",
                    "bottomright",
                    legend=levels,
                    col=colours,
                    pch=np.arange(len(levels)) + 1,
                    bty="n",
                )
        r.call("title", main, outer=True)
    finally:
        r.call("par", before)


@method("scatterplotMatrix.formula(formula, data = NULL, subset, ...)", visible=False)
def scatterplot_matrix_formula(
    r: Evaluator, formula: Call, data: Value, subset: Quoted | None, dots: Dots
) -> None:
    """The scatter plot matrix of `~ x1 + x2 + ...`, which may end in `| group`."""
    frame, groups = _grouped_frame(r, formula, data, subset)
    r.call("scatterplotMatrix", frame, with_defaults(dots, groups=groups))


@method("Boxplot.default(y, g = NULL, id = TRUE, ...)")
def named_boxplot(r: Evaluator, y: Lazy, g: Lazy, id: Value, dots: Dots) -> Any:
    """Box plots that label their outliers, and give those labels."""
    table = r.call("as.matrix", y.force()) if is_frame(y.force()) else y.force()
    values = as_doubles(table)
    codes, levels = _group_codes(g.force(), len(values))
    if len(dim := dim_of(table) or ()) == 2 and g.force() is None:  # a box for each column
        codes, levels = (
            np.arange(dim[1]).repeat(dim[0]),
            as_strings(r.call("colnames", table, do_NULL=False)).tolist(),
        )
    names = (
        as_strings(id["labels"])
        if isinstance(id, RList) and "labels" in id
        else axis_names(table, 0)
    )
    boxes = [(codes == code).nonzero()[0] for code in range(max(len(levels), 1))]
    titles = with_defaults(
        dots, ylab=y.text, **({"xlab": g.text, "names": levels} if levels else {})
    )
    whiskers = as_columns(
        r.call("boxplot", RList([doubles(values[rows]) for rows in boxes]), titles)["stats"]
    )
    picked = []
    most = as_integers(id["n"]).item(0) if isinstance(id, RList) and "n" in id else _MOST_NAMED
    for place, rows in enumerate(boxes if id is not False else ()):
        for sign, edge in ((-1, whiskers[0, place]), (1, whiskers[-1, place])):
            beyond = rows[sign * values[rows] > sign * edge]
            if len(beyond) > most:
                beyond = beyond[(-sign * values[beyond]).argsort(kind="stable")[:most]]
            if len(beyond):
                picked.append(
                    beyond % row_count(table) + 1 if names is None else names[beyond % len(names)]
                )
                r.call("text", place + 1, values[beyond], picked[-1], pos=4)
    return shown_if_any(from_array(np.concatenate(picked)) if picked else None)


@method("Boxplot.formula(formula, data = NULL, subset, ...)")
def boxplot_formula(
    r: Evaluator, formula: Call, data: Value, subset: Quoted | None, dots: Dots
) -> Any:
    """Box plots of `y ~ group`, or of `~ y`, that label their outliers by row name."""
    frame = model_frame(r, formula, data, subset)
    (ylab, y), *factors = frame.items()
    groups = r.call("interaction", *(factor for _, factor in factors)) if factors else None
    titles = with_defaults(dots, ylab=ylab, xlab=":".join(name for name, _ in factors))
    return shown_if_any(r.call("Boxplot", with_names(y, row_names(frame)), groups, titles))
