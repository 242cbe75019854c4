"""Agglomerative and divisive trees, drawn as banners and as dendrograms."""

from __future__ import annotations

import numpy as np

from rlite.library.api import Count, Dots, Evaluator, Integers, Value, builtin, method
from rlite.library.base.formatting import format_number
from rlite.library.cluster.hierarchies import as_hclust, coef_twins
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.parameters import temporary_parameters
from rlite.library.graphics.passing import with_defaults
from rlite.runtime.attributes import inherits
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.values import RList, Vector


@builtin("pltree(x, ...)", visible=False)
def pltree(r: Evaluator, x: RList, dots: Dots) -> None:
    """Draw the tree."""
    r.call("plot", as_hclust(x), with_defaults(dots, main=f"Dendrogram of  {r.deparse(x['call'])}"))


@builtin(
    'bannerplot(x, w, fromLeft = TRUE, main = NULL, sub = NULL, xlab = "Height", adj = 0,'
    " col = c(2, 0), border = 0, labels = NULL, nmax.lab = 35, max.strlen = 5, axes = TRUE,"
    " xax.pretty = TRUE, yax.do = TRUE, ..., frame.plot, rev.xax, yaxRight, y.mar)",
    visible=False,
)
def banner_plot(
    r: Evaluator,
    x: RList,
    fromleft: bool,
    main: Value,
    sub: Value,
    xlab: Value,
    adj: float,
    col: Vector,
    border: Value,
    labels: Value,
    nmax_lab: Count,
    max_strlen: Count,
    axes: bool,
    xax_pretty: Value,
    yax_do: bool,
    dots: Dots,
) -> None:
    """A bar between each two neighbours in a tree, over the heights at which they are together."""
    heights = as_doubles(x["height"])[::-1]
    top, step = heights.max(), -1 if fromleft else 1
    bars = np.array((top - heights, heights))[::step]
    style = {"horiz": True, "space": 0, "axes": False, "border": border}
    is_labelled, side = axes and yax_do and len(heights) < nmax_lab, 4 if fromleft else 2
    margins = as_doubles(r.call("par", "mar")).copy()
    if is_labelled:
        margins[side - 1] = max(margins[side - 1], 2.4 + max_strlen / 2.5)
    with temporary_parameters(Painter(r).canvas, mar=margins.tolist()):
        r.call("barplot", bars, dots, col=col.like(col.data[::step]), **style)
        r.call("rect", 0, 0, top, len(heights))
        ticks = as_doubles(r.call("pretty", [0, top], 10 if xax_pretty is True else xax_pretty))
        ticks = np.linspace(0, top, 11) if xax_pretty is False else ticks[ticks <= top]
        if axes:
            r.call(
                "axis", 1, at=ticks if fromleft else top - ticks, labels=r.call("signif", ticks, 3)
            )
        r.call("title", main=main, sub=sub, adj=adj)
        r.call("title", xlab=xlab)
        if is_labelled:
            names = as_strings(labels or x["order.lab"] or x["order"])[::-1]
            shown = r.call("substr", names, 1, max_strlen)
            r.call(
                "axis",
                side,
                at=np.arange(len(names)),
                labels=shown,
                pos=top if fromleft else 0.0,
                las=1,
            )


@method(
    "plot.twins(x, ask = FALSE, which.plots = NULL, main = NULL, sub = NULL, adj = 0,"
    " nmax.lab = 35, max.strlen = 5, xax.pretty = TRUE, ...)",
    visible=False,
    ignore=("ask",),
)
def plot_twins(
    r: Evaluator,
    x: RList,
    which_plots: Integers | None,
    main: Value,
    sub: Value,
    adj: float,
    nmax_lab: Count,
    max_strlen: Count,
    xax_pretty: Value,
    dots: Dots,
) -> None:
    """Draw the banner (1) and the tree (2)."""
    wanted, joins = (1, 2) if which_plots is None else which_plots, inherits(x, "agnes")
    if sub is None:
        coefficient = format_number(round(as_doubles(coef_twins(x)).item(), 2))
        sub = f"{'Agglomerative' if joins else 'Divisive'} Coefficient =  {coefficient}"
    if 1 in wanted:
        title = f"Banner of  {r.deparse(x['call'])}" if main is None else main
        labelling = {"adj": adj, "nmax_lab": nmax_lab, "max_strlen": max_strlen}
        page = with_defaults(dots.without("hang", "cex"), main=title, sub=sub, **labelling)
        r.call("cluster::bannerplot", x, page, fromLeft=joins, xax_pretty=xax_pretty)
    if 2 in wanted:
        pltree(r, x, with_defaults(dots, sub=sub, **({} if main is None else {"main": main})))
