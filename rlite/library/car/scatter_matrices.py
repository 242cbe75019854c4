"""Scatter plots of each pair of variables."""

from __future__ import annotations

import numpy as np

from rlite.formula.matrices import as_columns, axis_names
from rlite.library.api import (
    Choice,
    Dots,
    Evaluator,
    Missing,
    Quoted,
    RError,
    Strings,
    Value,
    generic,
    method,
)
from rlite.library.car.data_plots import Layers, colours_of, group_codes, grouped_frame
from rlite.library.car.drawing import (
    LINE,
    label_points,
    options_of,
)
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.matrix_arguments import partial_choice
from rlite.runtime.code import Call
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.values import Array

generic(__name__, "scatterplotMatrix(x, ...)", aliases=("spm",))


def _diagonal_panel(r: Evaluator, values: Array, diagonal: Value) -> None:
    """One variable's distribution, in a panel whose axes both have its range."""
    options, values = options_of(diagonal), values[np.isfinite(values)]
    kinds = ("adaptiveDensity", "density", "histogram", "boxplot", "qqplot", "oned", "none")
    kind = partial_choice(as_strings(options.get("method", "ada"))[0], kinds, "diagonal method")
    if diagonal is False or kind == "none" or len(values) < 2:
        return
    low, span = values.min(), np.ptp(values)
    if kind == "histogram":
        bars = r.call("hist", values, options.get("breaks", "FD"), plot=False)
        edges, counts = as_doubles(bars["breaks"]), as_doubles(bars["density"])
        r.call(
            "rect", edges[:-1], low, edges[1:], low + 0.7 * span * counts / counts.max(), col=LINE
        )
    elif kind == "boxplot":
        looks = {"at": low + 0.4 * span, "boxwex": 0.5 * span, "horizontal": True}
        r.call("boxplot", values, add=True, axes=False, col=LINE, **looks)
    elif kind == "qqplot":
        scores = as_doubles(r.call("qqnorm", values, plot_it=False)["x"])
        r.call("points", low + span * (scores - scores.min()) / np.ptp(scores), values, col=LINE)
    elif kind == "oned":
        r.call("points", values, values, col=LINE)
    else:
        density = r.call("density", values, adjust=options.get("adjust", 1))
        heights = as_doubles(density["y"]) / as_doubles(density["y"]).max()
        r.call("lines", density["x"], low + 0.7 * span * heights, col=LINE)
        r.call("rug", values)


@method(
    "scatterplotMatrix.default(x, smooth = TRUE, id = FALSE, legend = TRUE, regLine = TRUE,"
    " ellipse = FALSE, var.labels = NULL, diagonal = TRUE, plot.points = TRUE, groups = NULL,"
    ' by.groups = TRUE, use = c("complete.obs", "pairwise.complete.obs"), col = carPalette()[-1],'
    " pch = NULL, cex = 1, cex.axis = 1, cex.labels = NULL, cex.main = 1.2, row1attop = TRUE,"
    " main = NULL, ..., log = NULL)",
    visible=False,
)
def scatterplot_matrix(
    r: Evaluator, x: Value, smooth: Value, id: Value, legend: Value, regline: Value, ellipse: Value,
    var_labels: Strings | None, diagonal: Value, plot_points: bool, groups: Value, by_groups: bool,
    use: Choice, col: Strings | Missing, pch: Value, cex: Value, cex_axis: Value, cex_labels: Value,
    cex_main: Value, row1attop: bool, main: Value, log: Value,
) -> None:  # fmt: skip
    """Scatter plots of each pair of columns, with fitted lines, and densities on the diagonal."""
    table = r.call("data.matrix", r.call("as.data.frame", x))
    columns, labels = (
        as_columns(table).T,
        axis_names(table, 1) if var_labels is None else var_labels,
    )
    if (count := len(columns)) < 2 or labels is None or len(labels) != count:
        raise RError("there must be at least two columns, and a label for each")
    codes, levels = group_codes(groups, columns.shape[1])
    if use == "complete.obs":
        columns = np.where(np.isnan(columns).any(axis=0), np.nan, columns)
    fits = Layers(colours_of(col), pch, None, regline, smooth, ellipse)
    points = Layers(fits.colours, pch, cex if plot_points else None, False, False, False)
    before = r.call(
        "par", mfrow=[count, count], mar=[0.5] * 4, oma=[4, 4, 4 if main is None else 6, 4]
    )
    try:
        for row, column in np.ndindex(count, count):
            own = row if row1attop else count - 1 - row
            xs, ys = columns[column], columns[own]
            r.call(
                "plot",
                xs,
                ys,
                type="n",
                axes=False,
                frame_plot=True,
                log=log or "",
                xlab="",
                ylab="",
            )
            edges = (
                (row, column % 2, count - 1, 0),
                (column, row % 2, 0, 1),
                (row, column % 2, 0, 1),
                (column, row % 2, count - 1, 0),
            )
            for side, (place, parity, edge, wanted) in enumerate(edges, start=1):
                if (place, parity) == (edge, wanted):  # axes alternate between the sides
                    r.call("axis", side, cex_axis=cex_axis)
            if own != column:
                fits.draw(r, xs, ys, codes if by_groups else 0 * codes)
                points.draw(r, xs, ys, codes)
                label_points(r, xs, ys, axis_names(table, 0), id, ["mahal"])
                continue
            _diagonal_panel(r, xs, diagonal)
            r.call("mtext", labels.item(own), line=-2, cex=as_doubles(cex_labels or 2.0) * 0.66)
            if levels and legend is not False and own == 0:
                key = {"col": fits.colours, "pch": fits.symbols(r, len(levels)), "bty": "n"}
                r.call("legend", options_of(legend).get("coords", "topright"), legend=levels, **key)
        r.call("title", main, outer=True, cex_main=cex_main)
    finally:
        r.call("par", before)


@method("scatterplotMatrix.formula(formula, data = NULL, subset, ...)", visible=False)
def scatterplot_matrix_formula(
    r: Evaluator, formula: Call, data: Value, subset: Quoted | None, dots: Dots
) -> None:
    """The scatter plot matrix of `~ x1 + x2 + ...`, which may end in `| group`."""
    frame, groups = grouped_frame(r, formula, data, subset)
    r.call("scatterplotMatrix", frame, with_defaults(dots, groups=groups))
