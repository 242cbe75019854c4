"""Plots of partitions and their silhouettes."""

from __future__ import annotations

import numpy as np

from rlite.library.api import Count, Dots, Evaluator, Integers, Value, method
from rlite.library.base.formatting import format_number
from rlite.library.cluster.silhouettes import silhouette_partition, sort_silhouette
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.matrix_arguments import real_matrix
from rlite.runtime.attributes import attr
from rlite.runtime.coerce import as_doubles, as_integers
from rlite.runtime.subassign import with_parts
from rlite.runtime.values import NA, RList, length


def _describe_clusters(r: Evaluator, count: int, has_means: bool) -> None:
    r.call("mtext", r.call("str2lang", f"{count} ~ ~clusters ~ ~C[j]"), adj=1.04, line=1)
    if has_means:
        key = 'paste(j, " :  ", n[j], " | ", ave[i %in% Cj], "  ", s[i])'
        r.call("mtext", r.call("str2lang", key), adj=1.04, line=0)


@method(
    "plot.silhouette(x, nmax.lab = 40, max.strlen = 5, main = NULL, sub = NULL,"
    ' xlab = expression("Silhouette width " * s[i]), col = "gray", do.col.sort = length(col) > 1,'
    ' border = 0, cex.names = par("cex.axis"), do.n.k = TRUE, do.clus.stat = TRUE, ...)',
    visible=False,
)
def plot_silhouette(
    r: Evaluator, x: Value, nmax_lab: float, max_strlen: Count, main: Value, sub: Value,
    xlab: Value, col: Value, do_col_sort: bool, border: Value, cex_names: Value, do_n_k: bool,
    do_clus_stat: bool, dots: Dots,
) -> None:  # fmt: skip
    """Draw the widths as bars, sorted within each cluster."""
    ranked = sort_silhouette(x)
    cluster, _, widths = real_matrix(ranked)[::-1].T
    numbers, codes = np.unique(cluster, return_inverse=True)
    if length(col) == len(numbers):
        col = r.call("[", col, codes + 1)
    elif length(col) > 1:
        places = as_integers(attr(ranked, "iOrd")) - 1 if do_col_sort else np.arange(len(codes))
        col = r.call("[", col, places[::-1] % length(col) + 1)
    names = r.call("substring", r.call("rev", r.call("rownames", ranked)), 1, max_strlen)
    bars = r.call(
        "barplot", widths, with_defaults(dots, xlim=[min(0, widths.min()), 1], las=1), horiz=True,
        space=0.5 * (np.diff(codes, prepend=codes[0]) != 0), col=col, border=border, xlab=xlab,
        names_arg=names if len(codes) < nmax_lab else None, cex_names=cex_names, mgp=[2.5, 1, 0],
    )  # fmt: skip
    source = attr(x, "call")
    origin = "" if source is None else f" of {r.deparse(source).removeprefix('silhouette')}"
    summary = f"Average silhouette width :  {format_number(round(widths.mean(), 2))}"
    r.call("title", main or f"Silhouette plot{origin}", sub or summary, adj=0)
    if do_n_k:
        r.call("mtext", f"n = {len(codes)}", adj=0)
        _describe_clusters(r, len(numbers), do_clus_stat)
    for code, number in enumerate(numbers if do_clus_stat else ()):
        note = f"{number:g} :   {np.sum(codes == code)}  |  {widths[codes == code].mean():.2f}"
        r.call("text", 1.04, as_doubles(bars)[codes == code].mean(), note, adj=1, xpd=NA)


_OF_SILHOUETTES = ("nmax.lab", "max.strlen")
_OF_MAPS = (
    "stand", "lines", "shade", "color", "labels", "plotchar", "span", "xlim", "ylim", "col.p",
    "col.txt", "col.clus", "cex.txt",
)  # fmt: skip


@method(
    "plot.partition(x, ask = FALSE, which.plots = NULL, data = x$data, dist = NULL, ...)",
    visible=False,
    ignore=("ask",),
)
def plot_partition(
    r: Evaluator, x: RList, which_plots: Integers | None, data: Value, dist: Value, dots: Dots
) -> None:
    """Plot the clusters (1), if their objects are at hand, and the silhouettes (2)."""
    if (which_plots is None or 1 in which_plots) and (data or dist or x["diss"]) is not None:
        r.call("clusplot", with_parts(x, {"data": data}), dots.without(*_OF_SILHOUETTES), dist=dist)
    if (which_plots is None or 2 in which_plots) and x["silinfo"] is not None:
        r.call("plot", silhouette_partition(x), dots.without(*_OF_MAPS))
