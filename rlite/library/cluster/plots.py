"""Plots of partitions and their silhouettes."""

from __future__ import annotations

import numpy as np

from rlite.estimation.arrays import distinct
from rlite.library.api import (
    Caller,
    Dots,
    Evaluator,
    Integers,
    RError,
    Value,
    generic,
    method,
)
from rlite.library.base.formatting import format_number
from rlite.library.cluster.silhouettes import silhouette_partition
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.matrix_arguments import real_matrix
from rlite.runtime.attributes import inherits
from rlite.runtime.build import numbered
from rlite.runtime.coerce import as_doubles, as_integers
from rlite.runtime.frames import is_frame
from rlite.runtime.values import NA, RList, Vector, length


@method('plot.silhouette(x, col = "gray", border = NA, ...)', visible=False)
def plot_silhouette(r: Evaluator, x: Value, col: Vector, border: Value, dots: Dots) -> None:
    """Draw the widths as bars, sorted within each cluster."""
    cluster, _, widths = real_matrix(x).T
    order, (numbers, codes) = (
        np.lexsort((widths, -cluster)),
        np.unique(cluster, return_inverse=True),
    )
    colours = r.call("[", col, codes[order] + 1) if len(col) == len(numbers) else col
    summary = f"Average silhouette width :  {format_number(round(widths.mean(), 2))}"
    page = with_defaults(dots, main="Silhouette plot", sub=summary, xlab="Silhouette width")
    gaps = np.diff(codes[order], prepend=codes[order[0]]) != 0
    bars = {"horiz": True, "space": 1.0 * gaps, "col": colours, "border": border}
    heights = as_doubles(
        r.call("barplot", widths[order], page, xlim=[min(0, widths.min()), 1], **bars)
    )
    for code, number in enumerate(numbers):
        note = f"{number:g}:  {np.sum(codes == code)}  |  {widths[codes == code].mean():.2f}"
        r.call("text", 1.0, heights[codes[order] == code].mean(), note, adj=1, xpd=True)


generic(__name__, "clusplot(x, ...)")


@method(
    "clusplot.default(x, clus, diss = FALSE, color = FALSE, shade = FALSE, labels = 0,"
    " lines = 2, ...)",
    visible=False,
    ignore=("lines",),
)
def clusplot(
    r: Evaluator,
    x: Value,
    clus: Value,
    diss: bool,
    color: bool,
    shade: bool,
    labels: int,
    dots: Dots,
) -> None:
    """Plot the objects on two principal components, with the hull of each cluster."""
    if diss or inherits(x, "dist"):
        points = real_matrix(r.call("cmdscale", x))
    else:
        cells = r.call("data.matrix", x) if is_frame(x) else x
        points = real_matrix(r.call("prcomp", cells, scale_=real_matrix(cells).shape[1] > 2)["x"])
    if points.shape[1] < 2 or length(clus) != len(points):
        raise RError("clusplot needs two or more variables, and a cluster for each object")
    xs, ys, codes = points[:, 0], points[:, 1], as_integers(r.call("as.factor", clus))
    page = with_defaults(dots, main="CLUSPLOT", xlab="Component 1", ylab="Component 2")
    r.call("plot", xs, ys, with_defaults(page, pch=codes, col="darkgreen"))
    for code in distinct(codes).tolist():
        own = points[codes == code, :2]
        hull, colour = own[as_integers(r.call("chull", own)) - 1], code + 1 if color else "purple"
        r.call(
            "polygon",
            hull,
            border=colour,
            col=colour if shade else NA,
            density=10 if shade else None,
        )
        if labels in (1, 2, 4, 5):
            r.call("text", *own.mean(axis=0), code, font=2, cex=1.5)
    if labels in (2, 3):
        r.call("text", xs, ys, numbered(len(xs)), pos=3, cex=0.7)


@method("clusplot.partition(x, ...)", visible=False)
def clusplot_partition(r: Evaluator, caller: Caller, x: RList, dots: Dots) -> None:
    """Plot a partition's clusters on two principal components."""
    # A partition of dissimilarities does not keep them, but its call says where they are.
    objects = x["data"] or x["diss"]
    if objects is None and x["call"] is not None:
        objects = r.eval(x["call"].args[0], caller)
    if objects is None:
        raise RError("no diss nor data found for clusplot()")
    r.call("clusplot.default", objects, x["clustering"], dots, diss=x["data"] is None)


@method("plot.partition(x, ask = FALSE, which.plots = 1:2, ...)", visible=False, ignore=("ask",))
def plot_partition(
    r: Evaluator, caller: Caller, x: RList, which_plots: Integers, dots: Dots
) -> None:
    """Plot the clusters (1) and the silhouettes (2)."""
    if 1 in which_plots and x["data"] is not None:
        clusplot_partition(r, caller, x, dots)
    if 2 in which_plots and x["silinfo"] is not None:
        r.call("plot", silhouette_partition(x), dots.without("color", "shade", "labels", "lines"))
