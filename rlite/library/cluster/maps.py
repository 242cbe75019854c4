"""`clusplot`: clusters as ellipses in a plane (Pison, Struyf and Rousseeuw 1999)."""

from __future__ import annotations

from itertools import combinations
from typing import Annotated, Any

import numpy as np

from rlite.estimation.multivariate.ellipsoids import Ellipsoid, enclosing
from rlite.library.api import (
    MISSING,
    Between,
    Caller,
    Dots,
    Evaluator,
    Lazy,
    Missing,
    RError,
    Value,
    generic,
    method,
)
from rlite.library.base.formatting import format_number
from rlite.library.base.linear_algebra import axis_names
from rlite.library.cluster.partitions import read_cells
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.matrix_arguments import real_matrix
from rlite.runtime.attributes import inherits
from rlite.runtime.build import matrix, numbered, strings
from rlite.runtime.coerce import as_doubles
from rlite.runtime.factors import factor_codes, levels_of
from rlite.runtime.values import NA, NA_REAL, Array, RList, length

generic(__name__, "clusplot(x, ...)")


def _filled(r: Evaluator, data: Value) -> Array:
    cells = real_matrix(data)
    if not (is_missing := np.isnan(cells)).any():
        return cells
    if is_missing.all(axis=0).any() or is_missing.all(axis=1).any():
        raise RError("one or more objects or variables contain only missing values")
    r.message("Missing values were displaced by the median of the corresponding variable(s)")
    return np.where(is_missing, np.nanmedian(cells, axis=0), cells)


def _plane(r: Evaluator, x: Value, diss: bool) -> tuple[Array, float, Array | None]:
    """The objects on two components, the share of their variation in those, and their names."""
    if diss:
        scaling = r.call("cmdscale", x, eig=True, add=True)
        share, points = as_doubles(scaling["GOF"])[0], scaling["points"]
        return real_matrix(points), share, axis_names(points, 0)
    cells = _filled(r, data := read_cells(r, x, False))
    if cells.shape[1] == 1:
        return np.column_stack((cells, np.zeros(len(cells)))), 1.0, axis_names(data, 0)
    components = r.call("princomp", cells, cor=cells.shape[1] > 2)
    variances = as_doubles(components["sdev"]) ** 2
    share = variances[:2].sum() / variances.sum()
    return real_matrix(components["scores"])[:, :2], share, axis_names(data, 0)


def _link(r: Evaluator, ellipses: list[Ellipsoid], joins_centres: bool) -> Value:
    """Draw a line between each two that do not overlap on it, and give the lengths."""
    lengths = np.zeros((len(ellipses), len(ellipses)))
    for (i, first), (j, second) in combinations(enumerate(ellipses), 2):
        step = second.centre - first.centre
        start, end = first.extent(step), 1 - second.extent(step)
        lengths[i, j] = lengths[j, i] = NA_REAL
        if start < end:
            ends = first.centre + np.outer((0, 1) if joins_centres else (start, end), step)
            lengths[i, j] = lengths[j, i] = np.linalg.norm(ends[1] - ends[0])
            r.call("lines", ends, col=6)
    return matrix(lengths)


def _shadings(ellipses: list[Ellipsoid], sizes: Array) -> Array:
    """Lines to the inch, which rise with a cluster's objects for its area."""
    areas = np.array([abs(np.linalg.det(each.axes)) for each in ellipses])
    densities = np.divide(sizes, areas, out=np.zeros(len(areas)), where=areas > 1e-7 * areas.max())
    return np.asarray(3 + 37 * densities / (densities.sum() or 1))


@method(
    "clusplot.default(x, clus, diss = FALSE, s.x.2d, stand = FALSE, lines = 2, shade = FALSE,"
    ' color = FALSE, labels = 0, plotchar = TRUE, col.p = "dark green", col.txt = col.p,'
    " col.clus = if (color) c(2, 4, 6, 3) else 5, cex = 1, cex.txt = cex, span = TRUE, add = FALSE,"
    " xlim = NULL, ylim = NULL, main, sub, verbose = FALSE, ...)",
    visible=False,
)
def clusplot(
    r: Evaluator, x: Lazy, clus: Value, diss: bool, stand: bool,
    lines: Annotated[int, Between(0, 2)], shade: bool, color: bool,
    labels: Annotated[int, Between(0, 5)], plotchar: bool, col_p: Value, col_txt: Value,
    col_clus: Value, cex: Value, cex_txt: Value, span: bool, add: bool, xlim: Value, ylim: Value,
    main: Value | Missing, sub: Value | Missing, dots: Dots,
) -> Any:  # fmt: skip
    """Plot the objects on two principal components, with an ellipse around each cluster."""
    points, share, names = _plane(r, x.force(), diss or inherits(x.force(), "dist"))
    if length(clus) != len(points):
        raise RError("The clustering vector is of incorrect length")
    if (groups := r.call("factor", clus)).has_na():
        raise RError("NA-values are not allowed in clustering vector")
    points = real_matrix(r.call("scale", points)) if stand else points
    codes, titles = factor_codes(groups), levels_of(groups)
    ellipses = [enclosing(points[codes == code], 5000 * span) for code in range(len(titles))]
    outlines, shadings = (
        [each.outline() for each in ellipses],
        _shadings(ellipses, np.bincount(codes)),
    )
    if not add:
        spans = r.call("apply", np.vstack((points, *outlines)), 2, "range").shaped().T
        page = with_defaults(dots, xlab="Component 1", ylab="Component 2")
        limits = {"xlim": xlim or spans[0], "ylim": ylim or spans[1]}
        heading = f"CLUSPLOT( {x.text} )" if main is MISSING else main
        r.call("plot", points, page, type="n", main=heading, **limits)
        percent = format_number(round(100 * share, 2))
        note = f"These two components explain {percent} % of the point variability."
        r.call("title", sub=note if sub is MISSING else sub, adj=0)
    symbols = dots.get("pch") or (codes % 19 + 1 if plotchar else 1)
    r.call("points", points, pch=symbols, col=col_p, cex=cex)
    grades = shadings.argsort().argsort() * 4 // max(len(titles), 4) if color else 0 * shadings
    for outline, shading, grade, title in zip(outlines, shadings, grades, titles, strict=True):
        colour = r.call("[", col_clus, grade % max(length(col_clus), 1) + 1)
        filling = {"col": colour, "density": shading} if shade else {"col": NA}
        r.call("polygon", outline, border=colour, **filling)
        if labels in (1, 2, 4, 5):
            top = outline[outline[:, 1].argmax()]
            r.call("text", *top, title, pos=3, offset=0.2, font=4, col=colour, xpd=True)
    if labels in (2, 3):
        shown = numbered(len(points)) if names is None else names
        r.call("text", points, labels=strings(shown), pos=3, offset=0.2, col=col_txt, cex=cex_txt)
    return {"Distances": _link(r, ellipses, lines == 1) if lines else None, "Shading": shadings}


@method("clusplot.partition(x, main = NULL, dist = NULL, ...)", visible=False)
def clusplot_partition(
    r: Evaluator, caller: Caller, x: RList, main: Value, dist: Value, dots: Dots
) -> Value:
    """Plot a partition's clusters on two principal components."""
    objects, source = x["data"] or dist or x["diss"], x["call"]
    if objects is None and source is not None:  # its call says where they are
        objects = r.eval(source.args[0], caller)
    if objects is None:
        raise RError("no diss nor data found for clusplot()")
    heading = main or f"clusplot({r.deparse(source)})"
    return r.call("clusplot.default", objects, x["clustering"], dots, main=heading)
