"""Hierarchical clustering."""

from __future__ import annotations

import numpy as np

from rlite.estimation.extremes import greatest, least
from rlite.estimation.multivariate import distances, hierarchy
from rlite.library.api import (
    Console,
    Doubles,
    Evaluator,
    Integers,
    MatchedCall,
    RError,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.stats.distances import dist_size, make_dist
from rlite.library.stats.matrix_arguments import partial_choice
from rlite.runtime.attributes import attr, dim_of, inherits
from rlite.runtime.build import doubles, integers, matrix, named_list
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.values import Array, Attrs, RList, length
from rlite.syntax.deparse import deparse

_LARGEST_DISTANCE = 1e150  # whose square is still finite


@builtin('hclust(d, method = "complete", members = NULL)')
def hclust(
    r: Evaluator, call: MatchedCall, d: Value, method: str, members: Doubles | None
) -> Value:
    """Build a tree of clusters from distances, by joining the nearest two at each step."""
    if method == "ward":
        r.message('The "ward" method has been renamed to "ward.D"; note new "ward.D2"')
        method = "ward.D"
    linkage = partial_choice(method, hierarchy.LINKAGES, f"clustering method {method}")
    size, values = dist_size(d), as_doubles(d)
    if size < 2:
        raise RError("must have n >= 2 objects to cluster")
    largest = max(greatest(values), -least(values))
    if not largest < np.inf:
        raise RError("NA/NaN/Inf in foreign function call (arg 10)")
    if members is not None and (len(members) != size or not np.all(members > 0)):
        raise RError("invalid length of members")
    if largest > _LARGEST_DISTANCE:
        raise RError("dissimilarities are too large")
    tree = hierarchy.agglomerate(values, np.ones(size) if members is None else members, linkage)
    parts = {"merge": tree.merge, "height": tree.height, "order": tree.order}
    about = {"labels": attr(d, "Labels"), "method": linkage, "call": call}
    return named_list({**parts, **about, "dist.method": attr(d, "method")}, "hclust")


@method("print.hclust(x, ...)", visible=False)
def print_hclust(out: Console, x: RList) -> Value:
    """Show how a tree was made."""
    if x["call"] is not None:
        out.lines(["", "Call:", "".join(deparse(x["call"])), ""])
    for title, name in (("Cluster method   :", "method"), ("Distance         :", "dist.method")):
        if x[name] is not None:
            out.line(f"{title} {as_strings(x[name])[0] or 'NA'} ")
    out.line(f"Number of objects: {length(x['height']) + 1} \n")
    return x


generic(__name__, "as.hclust(x, ...)")


@method("as.hclust.default(x, ...)")
def as_hclust_default(x: Value) -> Value:
    """A tree of clusters as it is."""
    if not inherits(x, "hclust"):
        raise RError("argument 'x' cannot be coerced to class “hclust”")
    return x


def _merge_matrix(tree: RList) -> Array:
    merge = tree["merge"]
    dim = dim_of(merge)
    if dim is None or len(dim) != 2 or dim[1] != 2 or not dim[0]:
        raise RError("invalid 'tree' ('merge' component)")
    return as_integers(merge).reshape(dim, order="F")


def merge_steps(tree: RList) -> Array:
    """The `merge` matrix, checked to describe a tree."""
    merge = _merge_matrix(tree)
    hierarchy.cut(merge, 1)
    return merge


def tree_labels(tree: RList) -> Array | None:
    return None if tree["labels"] is None else as_strings(tree["labels"])


@builtin("cutree(tree, k = NULL, h = NULL)")
def cutree(tree: RList, k: Integers | None, h: Doubles | None) -> Value:
    """The cluster of each object, when a tree is cut into `k` groups or at height `h`."""
    merge = _merge_matrix(tree)
    size, counts = len(merge) + 1, k
    if counts is None:
        if h is None:
            raise RError("either 'k' or 'h' must be specified")
        if np.any(np.diff(heights := as_doubles(tree["height"])) < 0):
            raise RError("the 'height' component of 'tree' is not sorted (increasingly)")
        counts = size - np.searchsorted(heights, h, side="right")
    if not len(counts) or not all(1 <= count <= size for count in counts.tolist()):
        raise RError(f"elements of 'k' must be between 1 and {size}")
    groups = [hierarchy.cut(merge, count) for count in counts.tolist()]
    if len(counts) == 1:
        return integers(groups[0], tree_labels(tree))
    titles = integers(k) if k is not None else doubles(h)
    return matrix(np.array(groups).T, tree_labels(tree), as_strings(titles))


generic(__name__, "cophenetic(x)")


@method("cophenetic.default(x)")
def cophenetic(r: Evaluator, call: MatchedCall, x: Value) -> Value:
    """For each pair of objects, the height at which a tree joins them."""
    tree = r.call("as.hclust", x)
    full = hierarchy.cophenetic(merge_steps(tree), as_doubles(tree["height"]))
    more: Attrs = {"call": call, "Diag": False, "Upper": False}
    return make_dist(distances.condensed_form(full), len(full), tree_labels(tree), more)
