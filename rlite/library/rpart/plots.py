"""Drawing trees."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import compress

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

_LETTER_WIDTH = 0.75  # of the usual letter, against the widest


class _Layout:
    """How the last tree was drawn, so that `text` can label it."""

    uniform, branch, least_branch = False, 1.0, 0.3
    width: float | None = None  # of a fork, as a share of its children's; None if not compressed


def _heights(root: Node, layout: _Layout) -> dict[int, float]:
    """Each fork lies below its parent by that one's gain, or far enough to leave room for text."""
    nodes = dict(root.walk())
    depth = max(nodes).bit_length() - 1
    if layout.uniform:
        return {number: (2 + depth - number.bit_length()) / max(depth, 4) for number in nodes}

    def lowered(least: float) -> dict[int, float]:
        heights = {1: 1.0}
        for number, node in nodes.items():
            drop = (node.risk - sum(child.risk for child in node.children)) / root.risk
            drop = max(drop, least) if any(child.children for child in node.children) else drop
            heights[2 * number] = heights[2 * number + 1] = heights[number] - drop
        return {number: heights[number] for number in nodes}

    return lowered(layout.least_branch * (1 - min(lowered(0).values())) / depth)


def _across(
    node: Node, number: int, width: float | None
) -> tuple[dict[int, float], list[tuple[float, float]]]:
    """The places of a subtree's nodes, whose first leaf is at 1; and its edges at each depth."""
    if not node.children:
        return {number: 1.0}, [(1.0, 1.0)]
    (left, lefts), (right, rights) = (
        _across(child, 2 * number + side, width) for side, child in enumerate(node.children)
    )
    shift = max(left.values())
    if width is not None:
        shift = min(shift, 1 + max(a[1] - b[0] for a, b in zip(lefts, rights, strict=False)))
    places = left | {each: place + shift for each, place in right.items()}
    rights = [(low + shift, high + shift) for low, high in rights]
    below = [(a[0], b[1]) for a, b in zip(lefts, rights, strict=False)]
    middle = places[number] = (places[2 * number] + places[2 * number + 1]) / 2
    reach = (width or 0) * (middle - places[2 * number])
    deeper = max(lefts, rights, key=len)[len(below) :]
    return places, [(middle - reach, middle + reach), *below, *deeper]


def _positions(root: Node, layout: _Layout) -> dict[int, tuple[float, float]]:
    across = _across(root, 1, layout.width)[0]
    return {number: (across[number], y) for number, y in _heights(root, layout).items()}


def _branches(places: dict[int, tuple[float, float]], branch: float) -> tuple[Array, Array, Array]:
    """For each node but the root: its parent's place, where its branch turns down, and its own."""
    above = np.array([places[number // 2] for number in places if number > 1])
    own = np.array(list(places.values()))[1:]
    return above, above + (own - above) * (branch, 0), own


def _branching(fit: RList) -> Node:
    if not (root := read_tree(fit)).children:
        raise RError("fit is not a tree, just a root")
    return root


@method(
    "plot.rpart(x, uniform = FALSE, branch = 1, compress = FALSE, nspace, margin = 0,"
    " minbranch = 0.3, branch.col = 1, branch.lty = 1, branch.lwd = 1, ...)",
    visible=False,
)
def plot_rpart(
    r: Evaluator,
    x: RList,
    uniform: bool,
    branch: float,
    compress: bool,
    nspace: float | None,
    margin: float,
    minbranch: float,
    branch_col: Value,
    branch_lty: Value,
    branch_lwd: Value,
    dots: Dots,
) -> Value:
    """Draw the branches, each as long as its split's gain unless `uniform`; `text` labels them."""
    layout = r.state(_Layout)
    layout.uniform, layout.branch, layout.least_branch = uniform, branch, minbranch
    width = branch if nspace is None else nspace
    layout.width = width if compress and width >= 0 else None
    places = _positions(_branching(x), layout)
    xs, ys = np.array(list(places.values())).T
    limits = [[v.min() - margin * np.ptp(v), v.max() + margin * np.ptp(v)] for v in (xs, ys)]
    r.call("plot", *limits, with_defaults(dots, type="n", axes=False, xlab="", ylab=""))
    above, shoulders, own = _branches(places, branch)
    for start, end in ((above, shoulders), (shoulders, own)):
        r.call("segments", *start.T, *end.T, col=branch_col, lty=branch_lty, lwd=branch_lwd)
    return named_list({"x": xs, "y": ys})


def _frame_nodes(
    r: Evaluator, root: Node, centres: Array, texts: list[str], size: tuple[float, float], bg: Value
) -> None:
    """An oval at each fork and a box at each leaf. A size below 1 is the text's share of it."""
    lines = [text.split("\n") for text in texts]
    needed = max(len(line) for text in lines for line in text), max(map(len, lines))
    letters = [own if own >= 1 else most / own for own, most in zip(size, needed, strict=True)]
    half = as_doubles(r.call("par", "cxy")) * (_LETTER_WIDTH, 1) * letters / 2
    angles = np.linspace(0, 2 * np.pi, 61)
    oval = math.sqrt(2) * np.column_stack((np.cos(angles), np.sin(angles)))
    box = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    for centre, (_, node) in zip(centres, root.walk(), strict=True):
        r.call("polygon", centre + half * (oval if node.children else box), col=bg, xpd=True)


def _outcomes(fit: RList, root: Node, digits: int, use_n: bool) -> Iterator[str]:
    classes = fit.attr("ylevels")
    for place, (_, node) in enumerate(root.walk()):
        value, size = f"{node.value:.{digits}g}", f"n={node.cases}"
        if classes is not None:
            levels = as_strings(classes)
            counts = real_matrix(fit["frame"]["yval2"])[place, 1 : 1 + len(levels)]
            value, size = levels[int(node.value) - 1], "/".join(f"{count:g}" for count in counts)
        yield f"{value}\n{size}" if use_n else value


@method(
    "text.rpart(x, splits = TRUE, label, FUN = text, all = FALSE, pretty = NULL,"
    ' digits = getOption("digits") - 3L, use.n = FALSE, fancy = FALSE, fwidth = 0.8,'
    ' fheight = 0.8, bg = par("bg"), minlength = 1L, ...)',
    visible=False,
)
def text_rpart(
    r: Evaluator, x: RList, splits: bool, all: bool, pretty: Value, digits: int, use_n: bool,
    fancy: bool, fwidth: float, fheight: float, bg: Lazy | Missing, minlength: int, dots: Dots,
) -> None:  # fmt: skip
    """Label a drawn tree with its predictions, and its tests, which hold to the left.

    If `fancy`, each branch has its own test, and each node a frame.
    """
    root, layout = _branching(x), r.state(_Layout)
    conditions = node_conditions(r, x, root, digits, name_length(minlength, pretty))
    places, is_fork = _positions(root, layout), [bool(node.children) for _, node in root.walk()]
    centres, outcomes = np.array(list(places.values())), list(_outcomes(x, root, digits, use_n))

    def write(where: Array, texts: Iterable[str], side: int | None) -> None:
        r.call("text", *where.T, list(texts), with_defaults(dots, pos=side, offset=0.2, xpd=True))

    if fancy:
        if not min(fwidth, fheight) > 0:
            raise RError("'fwidth' and 'fheight' must be positive")
        paper = r.call("par", "bg") if isinstance(bg, Missing) else bg.force()
        paper = "white" if as_strings(paper).tolist() == ["transparent"] else paper
        _frame_nodes(r, root, centres, outcomes, (fwidth, fheight), paper)
    if splits and fancy:
        _, shoulders, own = _branches(places, layout.branch)
        write((shoulders + own) / 2, map(conditions.__getitem__, list(places)[1:]), None)
    elif splits:
        write(centres[is_fork], (conditions[2 * n] for n in compress(places, is_fork)), 3)
    is_shown = [all or not fork for fork in is_fork]
    write(centres[is_shown], compress(outcomes, is_shown), None if fancy else 1)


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
        r.call("plot", fit, uniform=True, branch=0.2, compress=True, margin=0.1)
        r.call("text", fit, all=True, fancy=True, use_n=use_n, digits=digits, pretty=pretty)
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
