"""Dendrograms: trees of clusters as nested lists."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rlite.estimation.multivariate.hierarchy import leaf_order
from rlite.library.api import (
    Choice,
    Console,
    Dots,
    Doubles,
    Evaluator,
    MatchedCall,
    RError,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.base.formatting import format_number
from rlite.library.stats.clustering import merge_steps, tree_labels
from rlite.runtime.attributes import attr, inherits
from rlite.runtime.build import boxed, class_attr, integers, named_list
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.combine import combine
from rlite.runtime.subset import subset2
from rlite.runtime.values import NA_STRING, Attrs, RList, Vector

_CLASS: Attrs = {"class": class_attr("dendrogram")}


def measure(node: Value, name: str) -> float:
    """A node's height, midpoint or number of members; zero if it has none."""
    value = attr(node, name)
    return 0.0 if value is None else float(as_doubles(value)[0])


def nodes_of(tree: Value) -> Iterator[Any]:
    """Every node, each before its branches, from left to right."""
    pending = [tree]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, RList):
            pending += node.data[::-1]


def leaves_of(tree: Value) -> list[Any]:
    return [node for node in nodes_of(tree) if not isinstance(node, RList)]


def _midpoint(branches: list[Any]) -> float:
    """How far a node lies from its first leaf: halfway between its outer branches."""
    before_last = sum(measure(branch, "members") for branch in branches[:-1])
    return (measure(branches[0], "midpoint") + before_last + measure(branches[-1], "midpoint")) / 2


def _rebuilt(node: Vector, branches: list[Any]) -> RList:
    return RList(branches, {**(node.attrs or {}), "midpoint": _midpoint(branches)})


generic(__name__, "as.dendrogram(object, ...)")


@method("as.dendrogram.dendrogram(object, ...)")
def as_dendrogram(object: Value) -> Value:
    """A dendrogram as it is."""
    return object


@method("as.dendrogram.hclust(object, hang = -1, check = TRUE, ...)", ignore=("check",))
def as_dendrogram_hclust(object: RList, hang: float) -> Value:
    """A tree of clusters as nested lists; leaves hang by the fraction `hang`, or reach zero."""
    heights, names = as_doubles(object["height"]).tolist(), tree_labels(object)
    nodes: list[RList] = []

    def leaf(number: int, top: float, is_paired: bool) -> Vector:
        label: Attrs = {"label": number if names is None else names[number - 1]}
        size: Attrs = {
            "members": 1,
            "height": 0.0 if hang < 0 else max(0.0, top - hang * heights[-1]),
        }
        return integers(number).replace_attrs(
            {**(label | size if is_paired else size | label), "leaf": True}
        )

    for pair, height in zip(merge_steps(object).tolist(), heights, strict=True):
        branches = [leaf(-i, height, max(pair) < 0) if i < 0 else nodes[i - 1] for i in pair]
        members = int(sum(measure(branch, "members") for branch in branches))
        attrs: Attrs = {"members": members, "midpoint": _midpoint(branches), "height": height}
        nodes.append(RList(branches, attrs))
    return nodes[-1].with_attrs(_CLASS)


@method("as.hclust.dendrogram(x, ...)")
def as_hclust(call: MatchedCall, x: RList) -> Value:
    """A binary dendrogram in the form that `hclust` gives."""
    forks = [node for node in nodes_of(x) if isinstance(node, RList)][::-1]
    if any(len(fork) != 2 for fork in forks):
        raise RError("dendrogram with non-binary splits cannot be coerced")
    forks.sort(key=lambda fork: measure(fork, "height"))
    leaves = sorted(leaves_of(x), key=lambda node: as_doubles(node)[0])
    numbers = {id(node): -place for place, node in enumerate(leaves, start=1)}
    numbers |= {id(node): step for step, node in enumerate(forks, start=1)}
    merge = np.array([[numbers[id(branch)] for branch in fork] for fork in forks])
    parts = {
        "merge": merge,
        "height": [measure(fork, "height") for fork in forks],
        "order": leaf_order(merge),
        "labels": combine([attr(node, "label") for node in leaves]),
        "call": call,
        "method": NA_STRING,
        "dist.method": NA_STRING,
    }
    return named_list(parts, "hclust")


@builtin("is.leaf(object)")
def is_leaf(object: Value) -> bool:
    """Whether a node of a dendrogram has no branches."""
    return attr(object, "leaf") is not None


@method("`[[.dendrogram`(x, ..., drop = TRUE)", ignore=("drop",))
def branch_of(x: Value, dots: Dots) -> Value:
    """A branch, as a dendrogram."""
    return boxed(subset2(x, dots.values)).with_attrs(_CLASS)


@method("cophenetic.dendrogram(x)")
def cophenetic_dendrogram(r: Evaluator, x: Value) -> Value:
    """For each pair of leaves, from left to right, the height at which they join."""
    order = (tree := r.call("as.hclust", x))["order"]
    heights = r.call("as.matrix", r.call("cophenetic", tree))
    return r.call("as.dist", r.call("[", heights, order, order))


@builtin("order.dendrogram(x)")
def order_dendrogram(x: Value) -> Value:
    """The numbers of the leaves, from left to right."""
    if not inherits(x, "dendrogram"):
        raise RError("'order.dendrogram' requires a dendrogram")
    return combine(leaves_of(x))


@method("labels.dendrogram(object, ...)")
def labels_dendrogram(object: Value) -> Value:
    """The labels of the leaves, from left to right."""
    return combine([attr(node, "label") for node in leaves_of(object)])


@method("nobs.dendrogram(object, ...)")
def nobs_dendrogram(object: Value) -> Value:
    """The number of leaves."""
    return attr(object, "members")


@method("rev.dendrogram(x)")
def rev_dendrogram(x: Value) -> Value:
    """The mirror image."""
    return _rebuilt(x, list(map(rev_dendrogram, x.data[::-1]))) if isinstance(x, RList) else x


@method("reorder.dendrogram(x, wts, agglo.FUN = sum, ...)")
def reorder_dendrogram(r: Evaluator, x: Value, wts: Doubles, agglo_fun: Function) -> Value:
    """Put the lighter branch first at every fork."""
    if not isinstance(x, RList):
        if not 1 <= as_doubles(x)[0] <= len(wts):
            raise RError("'wts' must have a weight for each leaf")
        return boxed(x).with_attrs({"value": float(wts[int(as_doubles(x)[0]) - 1])})
    branches = [reorder_dendrogram(r, branch, wts, agglo_fun) for branch in x]
    branches.sort(key=lambda branch: measure(branch, "value"))
    weight = r.call(agglo_fun, [measure(branch, "value") for branch in branches])
    return _rebuilt(x, branches).with_attrs({"value": weight})


@method("cut.dendrogram(x, h, ...)")
def cut_dendrogram(x: RList, h: float) -> Value:
    """The tree above a height, and the branches below it."""
    lower: list[Value] = []

    def pruned(node: Any) -> Value:
        if isinstance(node, RList) and (measure(node, "height") > h or node is x):
            branches = list(map(pruned, node))
            members = int(sum(measure(branch, "members") for branch in branches))
            return _rebuilt(node, branches).with_attrs({"members": members})
        lower.append(node.with_attrs(_CLASS))
        about: Attrs = {"members": 1, "height": node.attr("height"), "leaf": True}
        return integers(len(lower)).replace_attrs({**about, "label": f"Branch {len(lower)}"})

    return named_list({"upper": pruned(x), "lower": RList(lower)})


def _renumbered(node: Any, offset: int) -> Vector:
    if isinstance(node, RList):
        return RList([_renumbered(branch, offset) for branch in node], node.attrs)
    return integers(as_doubles(node) + offset).replace_attrs(node.attrs)


@method('merge.dendrogram(x, y, ..., height, adjust = c("auto", "add.max", "none"))')
def merge_dendrograms(
    x: Value, y: Value, dots: Dots, height: float | None, adjust: Choice
) -> Value:
    """Join dendrograms under a new root; leaves are renumbered if each tree counts from 1."""
    trees = [x, y, *dots]
    if not all(inherits(tree, "dendrogram") for tree in trees):
        raise RError("only dendrograms can be merged with a dendrogram")
    tallest = max(measure(tree, "height") for tree in trees)
    if height is not None and height < tallest:
        raise RError(f"'height' must be at least {tallest:g}, the maximal height of its components")
    numbers = [as_doubles(order_dendrogram(tree)) for tree in trees]
    shifts = adjust == "add.max" or (adjust == "auto" and all(n.min() == 1 for n in numbers[:2]))
    offsets = np.cumsum([0, *(n.max() * shifts for n in numbers[:-1])]).tolist()
    branches = [
        _renumbered(tree, offset).with_attrs({"class": None})
        for tree, offset in zip(trees, offsets, strict=True)
    ]
    size: Attrs = {"members": sum(map(len, numbers)), "height": height or 1.1 * tallest}
    return RList(branches, size | _CLASS | {"midpoint": _midpoint(branches)})


@builtin("dendrapply(X, FUN, ...)")
def dendrapply(r: Evaluator, x: Vector, fun: Function, dots: Dots) -> Value:
    """Apply a function to every node, and keep the tree's shape."""
    result: Value = r.call(fun, x.with_attrs(_CLASS), dots)
    if not isinstance(x, RList):
        return result
    branches = [dendrapply(r, boxed(branch), fun, dots) for branch in x]
    return RList(branches, result.attrs if isinstance(result, RList) else None)


@method('print.dendrogram(x, digits = getOption("digits"), ...)', visible=False)
def print_dendrogram(out: Console, x: Vector, digits: int) -> Value:
    """Describe a dendrogram in one line."""
    if is_leaf(x):
        what = f"leaf '{as_strings(x.attr('label'))[0]}'"
    else:
        what = f"with {len(x)} branches and {measure(x, 'members'):.0f} members total"
    out.line(f"'dendrogram' {what}, at height {format_number(measure(x, 'height'), digits)} ")
    return x


class _Outline(NamedTuple):
    r: Evaluator
    digits: int
    dash: str
    has_attributes: bool  # at the branches; a leaf always shows its own

    def _attributes(self, node: Any) -> str:
        usual = ("class", "height", "members", "leaf", "label")
        others = {name: value for name, value in node.attrs.items() if name not in usual}
        if (flat := self.r.call("unlist", others)) is None:
            return ""
        texts = as_strings(self.r.call("format", self.r.call("as.list", flat), digits=self.digits))
        return ", ".join(map("{} = {}".format, flat.names, map(str.strip, texts)))

    def lines(self, node: Any, indent: str, levels: float) -> Iterator[str]:
        stem = (indent[:-1] + "`" if indent.endswith(" ") else indent) + self.dash
        height = format_number(measure(node, "height"), self.digits)
        if not isinstance(node, RList):
            label, more = node.attr("label"), self._attributes(node)
            shown = (
                self.r.deparse(label) if isinstance(label, str) else as_strings(label or node)[0]
            )
            raised = f"h= {height}" if measure(node, "height") else ""
            yield f"{stem}leaf {shown} {f'({raised} {more} )' if raised or more else ''}"
            return
        size = f"{len(node)} branches and {measure(node, 'members'):.0f} members at h = {height}"
        if self.has_attributes and (more := self._attributes(node)):
            size += f", {more}"
        yield f"{stem}[dendrogram w/ {size}]{' ..' if levels <= 0 else ''}"
        for place, branch in enumerate(() if levels <= 0 else node, start=1):
            yield from self.lines(
                branch, indent + ("  |" if place < len(node) else "   "), levels - 1
            )


@method(
    "str.dendrogram(object, max.level = NA, digits.d = 3L, give.attr = FALSE, wid, nest.lev = 0L,"
    ' indent.str = "", last.str, stem = "--", ...)',
    visible=False,
)
def str_dendrogram(
    r: Evaluator, object: Value, max_level: float, digits_d: int, give_attr: bool, nest_lev: int,
    indent_str: str, stem: str,
) -> None:  # fmt: skip
    """Show a dendrogram as an indented outline."""
    r.out.lines(
        _Outline(r, digits_d, stem, give_attr).lines(object, indent_str, max_level - nest_lev)
    )
