"""Drawing trees of clusters."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.library.api import (
    Choice,
    Dots,
    Doubles,
    Evaluator,
    Integers,
    RError,
    Value,
    builtin,
    method,
)
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.passing import with_defaults
from rlite.library.graphics.styles import graphical_only
from rlite.library.stats.clustering import cutree, merge_steps, tree_labels
from rlite.library.stats.dendrograms import measure
from rlite.runtime.attributes import attr
from rlite.runtime.build import numbered, strings
from rlite.runtime.code import Call
from rlite.runtime.coerce import as_doubles, as_integers, as_strings, as_vector
from rlite.runtime.evaluator import current
from rlite.runtime.values import RList

_LINE_STYLES = ("col", "lty", "lwd")


def _text_depth(r: Evaluator, names: Any, dots: Dots) -> float:
    """The share of the plot's height that upright labels need."""
    inches = as_doubles(r.call("strwidth", strings([*names, "m"]), "inches", cex=dots.get("cex")))
    depth = inches[:-1].max() + inches[-1]  # with a gap of one letter
    return float(min(0.6, depth / as_doubles(r.call("par", "pin"))[1]))


@method(
    "plot.hclust(x, labels = NULL, hang = 0.1, check = TRUE, axes = TRUE, frame.plot = FALSE,"
    ' ann = TRUE, main = "Cluster Dendrogram", sub = NULL, xlab = NULL, ylab = "Height", ...)',
    visible=False,
    ignore=("check",),
)
def plot_hclust(
    r: Evaluator,
    x: RList,
    labels: Value,
    hang: float,
    axes: bool,
    frame_plot: bool,
    ann: bool,
    main: Value,
    sub: Value,
    xlab: Value,
    ylab: Value,
    dots: Dots,
) -> None:
    """Draw the tree; each label hangs below its join by the fraction `hang` of the height."""
    merge, heights = merge_steps(x), as_doubles(x["height"])
    count = len(merge) + 1
    names: Any = tree_labels(x) if labels is None else as_strings(r.call("as.character", labels))
    names = [""] * count if labels is False else numbered(count) if names is None else names
    if len(names) != count:
        raise RError("invalid dendrogram input")
    # Nodes are the leaves and then the joins.
    ends = np.where(merge < 0, -merge - 1, merge + count - 1)
    across, up = np.zeros(2 * count - 1), np.concatenate((np.zeros(count), heights))
    across[as_integers(x["order"]) - 1] = np.arange(1, count + 1)
    places = across.tolist()
    for node, (left, right) in enumerate(ends.tolist(), start=count):
        places[node] = (places[left] + places[right]) / 2
    across, is_leaf = np.array(places), ends < count
    if hang >= 0:
        up[ends[is_leaf]] = heights[is_leaf.nonzero()[0]] - hang * np.ptp(heights)
    r.call("plot.new")
    share = _text_depth(r, names, dots)
    limits = [up.min() - np.ptp(up) * share / (1 - share), up.max()]
    parameters = Painter(r, graphical_only(dots)).parameters()
    r.call("plot.window", [1, count], limits, parameters)
    style = {name: dots.get(name) for name in _LINE_STYLES if name in dots}
    r.call("segments", across[ends], up[ends], across[ends], np.tile(heights, 2), **style)
    r.call("segments", across[ends[:, 0]], heights, across[ends[:, 1]], heights, **style)
    below = up[:count] - 0.01 * np.ptp(limits)
    lettering = {"srt": 90, "adj": [1, 0.3], "xpd": True, "cex": dots.get("cex")}
    r.call("text", across[:count], below, strings(names), with_defaults(parameters, **lettering))
    if axes:
        r.call("axis", 2, parameters, at=r.call("pretty", [heights.min(), heights.max()]))
    if frame_plot:
        r.call("box", parameters)
    if isinstance(call := x["call"], Call) and call.args:
        sub = (
            f'{r.deparse(call.function)} (*, "{as_strings(x["method"])[0]}")'
            if sub is None
            else sub
        )
        xlab = r.deparse(call.args[0]) if xlab is None else xlab
    if ann:
        r.call("title", parameters, main=main, sub=sub, xlab=xlab, ylab=ylab)


@builtin(
    "rect.hclust(tree, k = NULL, which = NULL, x = NULL, h = NULL, border = 2, cluster = NULL)",
    visible=False,
)
def rect_hclust(
    r: Evaluator,
    tree: RList,
    k: int | None,
    which: Integers | None,
    x: Doubles | None,
    h: float | None,
    border: Value,
    cluster: Value,
) -> Value:
    """Draw boxes round the clusters of a plotted tree, and return their members."""
    heights = as_doubles(tree["height"])[::-1]
    if (k is None) == (h is None):
        raise RError("specify exactly one of 'k' and 'h'")
    count = max(int(np.count_nonzero(heights >= (h or 0))) + 1, 2) if k is None else k
    if not 2 <= count <= len(heights):
        raise RError(f"k must be between 2 and {len(heights)}")
    groups = as_vector(cluster or cutree(tree, np.array([count]), None))
    in_order = as_integers(groups)[as_integers(tree["order"]) - 1]
    edges = np.concatenate(([0], np.flatnonzero(np.diff(in_order)) + 1, [len(in_order)]))
    chosen = np.arange(count) if which is None else which - 1
    chosen = chosen if x is None else np.searchsorted(edges, x) - 1
    if np.any((chosen < 0) | (chosen >= count)):
        raise RError(f"all elements of 'which' must be between 1 and {count}")
    bottom, top = as_doubles(r.call("par", "usr"))[2], heights[count - 2 : count].mean()
    r.call("rect", edges[chosen] + 0.66, bottom, edges[chosen + 1] + 0.33, top, border=border)
    return RList([r.call("which", r.call("==", groups, int(i))) for i in in_order[edges[chosen]]])


class _Drawing:
    """The edges and nodes of a dendrogram, in coordinates across and up the tree."""

    def __init__(self, is_square: bool, is_centred: bool) -> None:
        self.is_square, self.is_centred = is_square, is_centred
        self.edges: dict[Any, list[tuple[float, ...]]] = {}  # by their `edgePar`
        self.nodes: dict[Any, list[tuple[float, float, Value]]] = {}  # by their `nodePar`

    def add(self, node: Value, first: float) -> tuple[float, float]:
        """Lay out a node whose first leaf stands at `first`, and give its position."""
        offset = (
            (measure(node, "members") - 1) / 2 if self.is_centred else measure(node, "midpoint")
        )
        x, y = first + offset, measure(node, "height")
        for branch in node if isinstance(node, RList) else ():
            to_x, to_y = self.add(branch, first)
            first += measure(branch, "members")
            corner = [(x, y, to_x, y), (to_x, y, to_x, to_y)]
            edges = self.edges.setdefault(attr(branch, "edgePar"), [])
            edges += corner if self.is_square else [(x, y, to_x, to_y)]
        self.nodes.setdefault(attr(node, "nodePar"), []).append((x, y, attr(node, "label")))
        return x, y


def _settings(given: Value, names: tuple[str, ...], prefix: str = "") -> dict[str, Value]:
    """From a list or a named vector."""
    parts = current().call("as.list", given)
    return {name: parts[prefix + name] for name in names if prefix + name in parts}


@method(
    'plot.dendrogram(x, type = c("rectangle", "triangle"), center = FALSE, edge.root = FALSE,'
    ' nodePar = NULL, edgePar = list(), leaflab = c("perpendicular", "textlike", "none"),'
    ' dLeaf = NULL, xlab = "", ylab = "", xaxt = "n", yaxt = "s", horiz = FALSE,'
    " frame.plot = FALSE, xlim = NULL, ylim = NULL, ...)",
    visible=False,
)
def plot_dendrogram(
    r: Evaluator,
    x: Value,
    type: Choice,
    center: bool,
    edge_root: bool,
    nodepar: Value,
    edgepar: Value,
    leaflab: Choice,
    dleaf: float | None,
    xlab: Value,
    ylab: Value,
    xaxt: str | None,
    yaxt: str,
    horiz: bool,
    frame_plot: bool,
    xlim: Value,
    ylim: Value,
    dots: Dots,
) -> None:
    """Draw a dendrogram, upright or on its side."""
    drawing = _Drawing(type == "rectangle", center)
    root_x, root_y = drawing.add(x, 1)
    top = root_y * 1.0625 if edge_root else root_y
    drawing.edges.setdefault(None, []).append((root_x, root_y, root_x, top))
    span, step = [0.5, measure(x, "members") + 0.5], -1 if horiz else 1
    x_limits, y_limits = (span, [0, top][::step])[::step]
    x_axis, y_axis = (xaxt, yaxt)[::step]
    page = {"xlim": xlim or x_limits, "ylim": ylim or y_limits, "xaxt": x_axis, "yaxt": y_axis}
    r.call("plot", 0.0, dots, type="n", xlab=xlab, ylab=ylab, frame_plot=frame_plot, **page)
    for own, edges in drawing.edges.items():
        ends = np.array(edges).T[[1, 0, 3, 2] if horiz else [0, 1, 2, 3]]
        r.call("segments", *ends, **_settings(own or edgepar, _LINE_STYLES))
    for own, nodes in drawing.nodes.items():
        places, style = np.array([node[:2] for node in nodes]), own or nodepar
        if style is not None:
            r.call("points", *places.T[::step], **_settings(style, ("pch", "cex", "col", "bg")))
        named = [node[2] is not None for node in nodes]
        if leaflab != "none" and any(named):
            texts = [as_strings(node[2])[0] for node in nodes if node[2] is not None]
            spots = places[named] - [0, top / 60 if dleaf is None else dleaf]
            turn = {"srt": 90, "adj": [1, 0.5]} if leaflab == "perpendicular" else {"adj": [0.5, 1]}
            lettering = _settings(style, ("cex", "col", "font"), "lab.")
            placing = {"adj": [0, 0.5]} if horiz else turn
            r.call("text", *spots.T[::step], texts, xpd=True, **placing, **lettering)
