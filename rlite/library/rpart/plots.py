"""Drawing trees."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.learning.trees import Node
from rlite.library.api import (
    MISSING,
    Choice,
    Dots,
    Evaluator,
    Lazy,
    Missing,
    RError,
    Value,
    builtin,
    generic,
    method,
    option,
)
from rlite.library.base.formatting import format_number
from rlite.library.graphics.passing import with_defaults
from rlite.library.rpart.display import name_length, node_conditions, printcp
from rlite.library.rpart.using import read_tree
from rlite.library.stats.matrix_arguments import real_matrix
from rlite.runtime.build import named_list
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.subset import dollar
from rlite.runtime.values import Array, RList

generic(__name__, "post(tree, ...)")


class _Layout:
    """How the last tree was drawn, so that `text` can label it."""

    uniform, least_branch = False, 0.3


def _positions(root: Node, layout: _Layout) -> dict[int, tuple[float, float]]:
    nodes = dict(root.walk())
    drops = {
        n: 1.0 if layout.uniform else node.risk - sum(c.risk for c in node.children)
        for n, node in nodes.items()
        if node.children
    }
    least = layout.least_branch * sum(drops.values()) / max(len(drops), 1)
    heights, leaves = {1: 0.0}, [n for n in nodes if n not in drops]
    for number in sorted(nodes)[1:]:
        heights[number] = heights[number // 2] - max(drops[number // 2], least)
    across = {number: float(place) for place, number in enumerate(leaves, start=1)}
    for number in sorted(drops, reverse=True):
        across[number] = (across[2 * number] + across[2 * number + 1]) / 2
    depth = -min(heights.values())
    return {number: (across[number], 1 + heights[number] / depth) for number in nodes}


def _branching(fit: RList) -> Node:
    if not (root := read_tree(fit)).children:
        raise RError("fit is not a tree, just a root")
    return root


@method(
    "plot.rpart(x, uniform = FALSE, branch = 1, compress = FALSE, nspace, margin = 0,"
    " minbranch = 0.3, ...)",
    visible=False,
    ignore=("compress", "nspace"),
)
def plot_rpart(
    r: Evaluator,
    x: RList,
    uniform: bool,
    branch: float,
    margin: float,
    minbranch: float,
    dots: Dots,
) -> Value:
    """Draw the branches, each as long as its split's gain unless `uniform`; `text` labels them."""
    layout = r.state(_Layout)
    layout.uniform, layout.least_branch = uniform, minbranch
    places = _positions(_branching(x), layout)
    xs, ys = np.array(list(places.values())).T
    limits = [[v.min() - margin * np.ptp(v), v.max() + margin * np.ptp(v)] for v in (xs, ys)]
    r.call("plot", *limits, with_defaults(dots, type="n", axes=False, xlab="", ylab=""))
    above_x, above_y = np.array([places[number // 2] for number in places if number > 1]).T
    shoulders = above_x + (xs[1:] - above_x) * branch
    r.call("segments", above_x, above_y, shoulders, above_y)
    r.call("segments", shoulders, above_y, xs[1:], ys[1:])
    return named_list({"x": xs, "y": ys})


@method(
    "text.rpart(x, splits = TRUE, label, FUN = text, all = FALSE, pretty = NULL,"
    ' digits = getOption("digits") - 3L, use.n = FALSE, fancy = FALSE, minlength = 1L, ...)',
    visible=False,
    ignore=("fancy",),
)
def text_rpart(
    r: Evaluator,
    x: RList,
    splits: bool,
    all: bool,
    pretty: Value,
    digits: int,
    use_n: bool,
    minlength: int,
    dots: Dots,
) -> None:
    """Label a drawn tree with its tests, which hold to the left, and its predictions."""
    root = _branching(x)
    conditions = node_conditions(r, x, root, digits, name_length(minlength, pretty))
    places = _positions(root, r.state(_Layout))
    tests, outcomes, classes = [], [], x.attr("ylevels")
    for place, (number, node) in enumerate(root.walk()):
        value, size = f"{node.value:.{digits}g}", f"n={node.cases}"
        if classes is not None:
            levels = as_strings(classes)
            counts = real_matrix(x["frame"]["yval2"])[place, 1 : 1 + len(levels)]
            value, size = levels[int(node.value) - 1], "/".join(f"{count:g}" for count in counts)
        tests.append(conditions[2 * number] if node.children and splits else "")
        outcomes.append(
            (f"{value}\n{size}" if use_n else value) if all or not node.children else ""
        )
    xs, ys = np.array(list(places.values())).T
    for texts, side in ((tests, 3), (outcomes, 1)):
        r.call("text", xs, ys, texts, with_defaults(dots, pos=side, offset=0.2, xpd=True))


def _validated(cptable: Value) -> Array:
    """The columns of a table of subtrees, which must include the cross-validated errors."""
    table = real_matrix(cptable)
    if table.shape[1] < 5:
        raise RError("'cptable' does not contain cross-validation results")
    return table.T


def _error_limits(errors: Array, spreads: Array) -> list[float]:
    return [min(errors - spreads) - 0.1, max(errors + spreads) + 0.1]


@method(
    'post.rpart(tree, title., filename, digits = getOption("digits") - 2, pretty = TRUE,'
    " use.n = TRUE, horizontal = TRUE, ...)",
    visible=False,
)
def post_rpart(
    r: Evaluator,
    tree: Lazy,
    title: Value | Missing,
    filename: str | None,
    digits: int,
    pretty: Value,
    use_n: bool,
    horizontal: bool,
    dots: Dots,
) -> None:
    """Draw a labelled tree in a PostScript file, or on the current device if `filename` is ""."""
    fit, path = tree.force(), f"{tree.text}.ps" if filename is None else filename
    if title is MISSING:
        title = f"Endpoint = {r.deparse(dollar(fit, 'terms').args[0])}"
    if path:
        r.call("postscript", path, dots, horizontal=horizontal)
    try:
        r.call("plot", fit, uniform=True, branch=0.2, margin=0.1)
        r.call("text", fit, all=True, use_n=use_n, digits=digits, pretty=pretty)
        r.call("title", title)
    finally:
        if path:
            r.call("dev.off")


@builtin(
    'plotcp(x, minline = TRUE, lty = 3, col = 1, upper = c("size", "splits", "none"), ...)',
    visible=False,
)
def plotcp(
    r: Evaluator, x: RList, minline: bool, lty: Value, col: Value, upper: Choice, dots: Dots
) -> None:
    """Plot each subtree's cross-validated error, with a line one standard error above the least."""
    cp, splits, _, errors, spreads = _validated(x["cptable"])
    places, limits = np.arange(1, len(cp) + 1), _error_limits(errors, spreads)
    page = with_defaults(dots, ylim=limits, xlab="cp", ylab="X-val Relative Error")
    r.call("plot", places, errors, page, type="o", xaxt="n")
    r.call("segments", places, errors - spreads, places, errors + spreads)
    typical = np.append(math.inf, np.sqrt(cp[1:] * cp[:-1]))
    r.call("axis", 1, at=places, labels=[format_number(value, 2) for value in typical])
    if upper != "none":
        r.call("axis", 3, at=places, labels=splits + (upper == "size"))
        r.call("mtext", "size of tree" if upper == "size" else "number of splits", side=3, line=3)
    if minline:
        r.call("abline", h=(errors + spreads)[errors.argmin()], lty=lty, col=col)


@builtin("rsq.rpart(x)", visible=False)
def rsq_rpart(r: Evaluator, x: RList) -> None:
    """Show the table of subtrees; plot R squared, and then the error, against their splits."""
    table = printcp(r, r.out, x, int(as_doubles(option("digits"))[0]) - 2)
    _, splits, apparent, errors, spreads = _validated(table)
    page = {"xlab": "Number of Splits", "type": "o"}
    r.call("plot", splits, 1 - apparent, ylab="R-square", ylim=[0, 1], **page)
    r.call("lines", splits, 1 - errors, type="o", lty=2)
    r.call("legend", 0, 1, ["Apparent", "X Relative"], lty=[1, 2])
    limits = _error_limits(errors, spreads)
    r.call("plot", splits, errors, ylab="X Relative Error", ylim=limits, **page)
    r.call("segments", splits, errors - spreads, splits, errors + spreads)
