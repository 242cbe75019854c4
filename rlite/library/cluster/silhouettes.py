"""How well each object fits its cluster."""

from __future__ import annotations

import numpy as np

from rlite.estimation.multivariate import medoids
from rlite.library.api import (
    Console,
    Dots,
    Evaluator,
    MatchedCall,
    RError,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.base.linear_algebra import axis_names
from rlite.library.cluster.partitions import SILHOUETTE_COLUMNS
from rlite.library.stats.distances import square_distances
from rlite.library.stats.matrix_arguments import real_matrix
from rlite.runtime.attributes import attr, inherits
from rlite.runtime.build import doubles, integers, matrix, named_list, numbered
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.values import NA, RList

generic(__name__, "silhouette(x, ...)")


@method("silhouette.partition(x, ...)")
def silhouette_partition(x: RList) -> Value:
    """The silhouettes that a partition holds."""
    if x["silinfo"] is None:
        raise RError("invalid partition object")
    return x["silinfo"]["widths"].with_attrs(
        {"Ordered": True, "call": x["call"], "class": "silhouette"}
    )


@method("silhouette.default(x, dist = NULL, dmatrix = NULL, ...)")
def silhouette(call: MatchedCall, x: Value, dist: Value, dmatrix: Value) -> Value:
    """For each object, from -1 to 1, how much nearer it is to its own cluster than to the next."""
    numbers, cluster = np.unique(
        as_integers(x["clustering"] if isinstance(x, RList) else x), return_inverse=True
    )
    if not 1 < len(numbers) < len(cluster):
        return NA
    if dist is None and dmatrix is None:
        raise RError("Need either a dissimilarity 'dist' or diss.matrix 'dmatrix'")
    if len(d := square_distances(dist or dmatrix)[0]) != len(cluster):
        raise RError("clustering 'x' and dissimilarity 'dist' are incompatible")
    neighbours, widths = medoids.silhouettes(d, cluster)
    table = matrix(
        np.column_stack((numbers[cluster], numbers[neighbours], widths)), None, SILHOUETTE_COLUMNS
    )
    return table.with_attrs({"Ordered": False, "call": call, "class": "silhouette"})


@builtin("sortSilhouette(object, ...)")
def sort_silhouette(object: Value) -> Value:
    """Silhouettes in order of cluster, and within each from the widest down."""
    if not inherits(object, "silhouette"):
        raise RError("invalid silhouette object")
    cells, names = real_matrix(object), axis_names(object, 0)
    order = np.lexsort((-cells[:, 2], cells[:, 0]))
    rows = as_strings(integers(order + 1)) if names is None else names[order]
    about = {"call": attr(object, "call"), "class": "silhouette", "iOrd": integers(order + 1)}
    return matrix(cells[order], rows, SILHOUETTE_COLUMNS).with_attrs({**about, "Ordered": True})


@method("summary.silhouette(object, FUN = mean, ...)")
def summary_silhouette(r: Evaluator, object: Value, fun: Function) -> Value:
    """The mean silhouette width, or another summary, in each cluster and over all."""
    cluster, _, widths = real_matrix(object).T
    parts = {
        "si.summary": r.call("summary", widths),
        "clus.avg.widths": r.call("tapply", widths, cluster, fun),
        "clus.sizes": r.call("table", cluster, dnn="cl"),
        "avg.width": r.call(fun, widths),
        "call": attr(object, "call"),
    }
    return named_list(parts, "summary.silhouette")


@method("print.summary.silhouette(x, ...)", visible=False)
def print_summary_silhouette(r: Evaluator, out: Console, x: RList, dots: Dots) -> Value:
    """Show the clusters' sizes and mean widths."""
    sizes, source = as_integers(x["clus.sizes"]), r.deparse(x["call"])
    out.line(f"Silhouette of {sizes.sum()} units in {len(sizes)} clusters from {source} :")
    ids = x["clus.sizes"].names.tolist()
    listed = "" if ids == numbered(len(ids)) else f", ids = ({', '.join(ids)}),"
    out.line(f" Cluster sizes{listed} and average silhouette widths:")
    out.show(doubles(as_doubles(x["clus.avg.widths"]), as_strings(integers(sizes))), dots)
    out.line("Individual silhouette widths:")
    out.show(x["si.summary"], dots)
    return x
