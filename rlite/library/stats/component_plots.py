"""Scree plots and biplots."""

from __future__ import annotations

import numpy as np

from rlite.library.api import (
    MISSING,
    Choice,
    Count,
    Dots,
    Doubles,
    Evaluator,
    Integers,
    Lazy,
    Missing,
    RError,
    Value,
    generic,
    method,
    warn,
)
from rlite.library.base.linear_algebra import axis_names
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.passing import with_defaults
from rlite.library.graphics.styles import graphical_only
from rlite.library.stats.matrix_arguments import real_matrix
from rlite.runtime.attributes import names_of
from rlite.runtime.build import doubles, matrix, numbered, to_value
from rlite.runtime.coerce import as_doubles, as_vector
from rlite.runtime.values import Array, RList

generic(__name__, "screeplot(x, ...)")
generic(__name__, "biplot(x, ...)")


@method(
    'screeplot.default(x, npcs = min(10, length(x$sdev)), type = c("barplot", "lines"), main, ...)',
    aliases=("plot.prcomp", "plot.princomp"),
    visible=False,
)
def screeplot(
    r: Evaluator, x: Lazy, npcs: Count | Missing, type: Choice, main: Value | Missing, dots: Dots
) -> None:
    """Plot the variances of the first principal components."""
    if not isinstance(fit := x.force(), RList):
        raise RError("'x' must be the result of a principal component analysis")
    sdev = fit["sdev"]
    count, names = 10 if isinstance(npcs, Missing) else npcs, names_of(sdev)
    variances = doubles(as_doubles(sdev)[:count] ** 2, None if names is None else names[:count])
    dots = with_defaults(dots, main=x.text if main is MISSING else main, ylab="Variances")
    if type == "barplot":
        r.call("barplot", variances, dots)
        return
    places = np.arange(1, len(variances) + 1)
    r.call("plot", places, variances, with_defaults(dots, type="b", axes=False, xlab=""))
    r.call("axis", 2)
    r.call("axis", 1, at=places, labels=variances.attr("names") or True)


def _symmetric_reach(values: Array) -> Array:
    return np.array([-abs(np.nanmin(values)), abs(np.nanmax(values))])


def _pair(value: Value) -> list[Value]:
    """A setting for the points and for the arrows."""
    items = as_vector(value).elements() or [None]
    return [items[0], items[min(1, len(items) - 1)]]


@method(
    "biplot.default(x, y, var.axes = TRUE, col = 1:2, cex = 1, xlabs = NULL, ylabs = NULL,"
    " expand = 1, xlim = NULL, ylim = NULL, arrow.len = 0.1, main = NULL, sub = NULL, xlab = NULL,"
    " ylab = NULL, ...)",
    visible=False,
)
def biplot_default(
    r: Evaluator,
    x: Value,
    y: Value,
    var_axes: bool,
    col: Value,
    cex: Value,
    xlabs: Value,
    ylabs: Value,
    expand: float,
    xlim: Doubles | None,
    ylim: Doubles | None,
    arrow_len: float,
    main: Value,
    sub: Value,
    xlab: Value,
    ylab: Value,
    dots: Dots,
) -> None:
    """Plot cases as labels and variables as arrows, each on their own pair of axes."""
    cases, variables = real_matrix(x)[:, :2], real_matrix(y)[:, :2]
    if any(part.shape[1] < 2 or np.isnan(part).all() for part in (cases, variables)):
        raise RError("'x' and 'y' must each have two columns of numbers")
    reach = [_symmetric_reach(cases[:, axis]) for axis in (0, 1)]
    if xlim is None and ylim is None:
        reach = [_symmetric_reach(np.concatenate(reach))] * 2
    limits = [
        own if given is None else given for own, given in zip(reach, (xlim, ylim), strict=True)
    ]
    ratio = max((_symmetric_reach(variables[:, i]) / reach[i]).max() for i in (0, 1)) / expand
    colours, sizes, titles = _pair(col), _pair(cex), axis_names(x, 1)
    x_title, y_title = ("", "") if titles is None else titles[:2]
    margins = as_doubles(r.call("par", "mar")) + np.array([0, 0, main is not None, 0])
    saved = r.call("par", pty="s", mar=margins)
    painter = Painter(r, graphical_only(dots))
    parameters = painter.parameters()
    try:
        page = {"main": main, "sub": sub, "xlab": xlab or x_title, "ylab": ylab or y_title}
        r.call("plot", *cases.T, dots, type="n", xlim=limits[0], ylim=limits[1], **page)
        names = xlabs or to_value(axis_names(x, 0)) or numbered(len(cases))
        r.call(
            "text",
            *cases.T,
            r.call("as.character", names),
            parameters,
            cex=sizes[0],
            col=colours[0],
        )
        r.call("plot.window", limits[0] * ratio, limits[1] * ratio, parameters)
        for side in (3, 4):
            painter.axis(side, col=colours[1], **painter.looks(("lty", "lwd")))
        r.call("box", col=colours[0])
        names = ylabs or to_value(axis_names(y, 0)) or numbered(len(variables), "Var ")
        r.call("text", *variables.T, names, parameters, cex=sizes[1], col=colours[1])
        if var_axes:
            r.call("arrows", 0.0, 0.0, *(0.8 * variables.T), col=colours[1], length=arrow_len)
    finally:
        r.call("par", saved)


def _chosen_columns(x: Value, choices: Array, factors: Array) -> Value:
    titles = axis_names(x, 1)
    cells = real_matrix(x)[:, choices] * factors
    return matrix(cells, axis_names(x, 0), None if titles is None else titles[choices])


@method(
    "biplot.prcomp(x, choices = 1L:2L, scale = 1, pc.biplot = FALSE, ...)",
    aliases=("biplot.princomp",),
    visible=False,
)
def biplot_components(
    r: Evaluator, x: RList, choices: Integers, scale: float, pc_biplot: bool, dots: Dots
) -> None:
    """A biplot of two principal components."""
    scores, axes = x["x"] or x["scores"], x["rotation"] or x["loadings"]
    if len(choices) != 2:
        raise RError("length of choices must be 2")
    if scores is None:
        raise RError("object has no scores")
    if choices.min() < 1 or choices.max() > scores.dim[1]:
        raise RError("subscript out of bounds")
    if not 0 <= scale <= 1:
        warn("'scale' is outside [0, 1]")
    root = np.sqrt(scores.dim[0])
    weights = (as_doubles(x["sdev"])[choices - 1] * root) ** scale / (root if pc_biplot else 1)
    cases = _chosen_columns(scores, choices - 1, 1 / weights)
    r.call("biplot.default", cases, _chosen_columns(axes, choices - 1, weights), dots)
