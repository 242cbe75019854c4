"""Heat maps."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.library.api import (
    MISSING,
    Choice,
    Dots,
    Doubles,
    Evaluator,
    Lazy,
    Missing,
    RError,
    Value,
    builtin,
)
from rlite.library.base.linear_algebra import axis_names, numeric_cells
from rlite.library.base.scaling import scale_default
from rlite.library.stats.dendrograms import order_dendrogram, rev_dendrogram
from rlite.library.stats.matrix_arguments import real_matrix
from rlite.runtime.attributes import inherits
from rlite.runtime.build import integers, matrix, named_list, to_value
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles, as_integers
from rlite.runtime.values import NA, Array, Atomic, length


def _clustered(r: Evaluator, cells: Value, given: Value, functions: list[Any]) -> Value:
    """The dendrogram of a heat map's rows; None if they keep their order."""
    if inherits(given, "dendrogram"):
        return given
    if length(given) == 1 and np.isnan(as_doubles(given)[0]):
        return None
    distance, cluster, reorder = functions
    tree = r.call("as.dendrogram", r.call(cluster, r.call(distance, cells)))
    if given is False:
        return tree
    weights = r.call("rowMeans", cells, na_rm=True) if given is None else given
    return r.call(reorder, tree, weights)


def _tree_order(tree: Value, count: int) -> Array:
    order = np.arange(count) if tree is None else as_integers(order_dendrogram(tree)) - 1
    if len(order) != count:
        raise RError("dendrogram ordering gave index of wrong length")
    return order


def _arrange_heatmap(
    r: Evaluator, trees: list[Value], strips: list[Value], has_title: bool
) -> None:
    """Panels in order of drawing: row strip, column strip, image, row tree, column tree."""
    has_rows, has_columns = (strip is not None for strip in strips)
    image = 1 + has_rows + has_columns
    panels = np.array([[0, 0, image + 2], [0, 0, image - 1], [image + 1, 1, image]])
    widths = np.array([0.05 if trees[0] is None else 1, 0.2, 4])
    heights = np.array([(0.05 if trees[1] is None else 1) + (0.2 if has_title else 0), 0.2, 4])
    across, down = [True, has_rows, True], [True, has_columns, True]
    r.call("layout", panels[np.ix_(down, across)], widths[across], heights[down], respect=True)


@builtin(
    'heatmap(x, Rowv = NULL, Colv = if (symm) "Rowv" else NULL, distfun = dist,'
    " hclustfun = hclust, reorderfun = reorder, add.expr, symm = FALSE,"
    ' revC = identical(Colv, "Rowv"), scale = c("row", "column", "none"), na.rm = TRUE,'
    " margins = c(5, 5), ColSideColors = NULL, RowSideColors = NULL, cexRow, cexCol,"
    " labRow = NULL, labCol = NULL, main = NULL, xlab = NULL, ylab = NULL,"
    " keep.dendro = FALSE, verbose = FALSE, ...)",
    visible=False,
)
def heatmap(
    r: Evaluator,
    x: Value,
    rowv: Value,
    colv: Value,
    distfun: Function,
    hclustfun: Function,
    reorderfun: Function,
    add_expr: Lazy | None,
    symm: bool,
    revc: bool,
    scale: Choice | Missing,
    margins: Doubles,
    colsidecolors: Value,
    rowsidecolors: Value,
    cexrow: float | None,
    cexcol: float | None,
    labrow: Value,
    labcol: Value,
    main: Value,
    xlab: Value,
    ylab: Value,
    keep_dendro: bool,
    dots: Dots,
) -> Value:
    """Colour the cells of a matrix, with rows and columns ordered by their dendrograms."""
    if not isinstance(x, Atomic) or len(x.dim or ()) != 2:
        raise RError("'x' must be a numeric matrix")
    cells, functions = numeric_cells(x), [distfun, hclustfun, reorderfun]
    if min(cells.shape) < 2:
        raise RError("'x' must have at least 2 rows and 2 columns")
    row_tree = _clustered(r, x, rowv, functions)
    column_tree = row_tree if colv == "Rowv" else _clustered(r, r.call("t", x), colv, functions)
    rows, columns = map(_tree_order, (row_tree, column_tree), cells.shape)
    if scale == "column":
        cells = real_matrix(scale_default(x, True, True))
    elif scale == "row" or (scale is MISSING and not symm):
        cells = real_matrix(scale_default(matrix(cells.T), True, True)).T
    upward = rows[::-1] if revc else rows
    saved = r.call("par", no_readonly=True)
    try:
        _arrange_heatmap(
            r, [row_tree, column_tree], [rowsidecolors, colsidecolors], main is not None
        )
        bottom, right = margins[:2]
        _draw_strip(r, rowsidecolors, upward[None, :], [bottom, 0, 0, 0.5])
        _draw_strip(r, colsidecolors, columns[:, None], [0.5, 0, 0, right])
        r.call("par", mar=[bottom, 0, 0, right])
        steps = [np.arange(1.0, len(order) + 1) for order in (columns, rows)]
        r.call(
            "image", *steps, cells[np.ix_(upward, columns)].T, dots, axes=False, xlab="", ylab=""
        )
        _label_cells(r, 1, labcol or to_value(axis_names(x, 1)), columns, cexcol, xlab, bottom)
        _label_cells(r, 4, labrow or to_value(axis_names(x, 0)), upward, cexrow, ylab, right)
        if add_expr is not None:
            add_expr.force()
        side_tree = rev_dendrogram(row_tree) if revc else row_tree
        _draw_tree(r, side_tree, [bottom, 0, 0, 0], horiz=True, yaxs="i")
        _draw_tree(r, column_tree, [0, 0, int(main is not None), right], xaxs="i")
        r.call("title", main, cex_main=1.5 * as_doubles(saved["cex.main"])[0], xpd=NA)
    finally:
        r.call("par", saved)
    trees = {
        "Rowv": row_tree if keep_dendro else None,
        "Colv": column_tree if keep_dendro else None,
    }
    return named_list({"rowInd": integers(rows + 1), "colInd": integers(columns + 1), **trees})


def _label_cells(
    r: Evaluator,
    side: int,
    names: Value,
    order: Array,
    size: float | None,
    title: Value,
    margin: float,
) -> None:
    texts = order + 1 if names is None else r.call("as.character", r.call("[", names, order + 1))
    size = size or 0.2 + 1 / math.log10(len(order))
    at = np.arange(1, len(order) + 1)
    r.call("axis", side, at, labels=texts, las=2, line=-0.5, tick=False, cex_axis=size)
    if title is not None:
        r.call("mtext", title, side=side, line=margin - 1.25)


def _draw_tree(r: Evaluator, tree: Value, margins: list[float], **options: Value) -> None:
    r.call("par", mar=margins)
    if tree is None:
        r.call("plot.new")
    else:
        r.call("plot", tree, axes=False, leaflab="none", **options)


def _draw_strip(r: Evaluator, colours: Value, order: Array, margins: list[float]) -> None:
    if colours is not None:
        r.call("par", mar=margins)
        cells = np.arange(order.size).reshape(order.shape)
        r.call("image", cells, col=r.call("[", colours, order.ravel() + 1), axes=False)
