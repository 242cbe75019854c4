"""Partitioning many objects around the medoids of samples."""

from __future__ import annotations

from typing import Annotated

import numpy as np

from rlite.estimation.multivariate import large_medoids
from rlite.library.api import (
    Between,
    Choice,
    Console,
    Dots,
    Evaluator,
    MatchedCall,
    RError,
    Value,
    builtin,
    method,
    not_supported,
)
from rlite.library.base.formatting import format_number
from rlite.library.base.linear_algebra import axis_names
from rlite.library.cluster.partitions import (
    objects_of,
    read_cells,
    show_components,
    show_parts,
    silhouette_info,
)
from rlite.library.stats.matrix_arguments import real_matrix
from rlite.runtime.attributes import inherits, set_attr
from rlite.runtime.build import integers, matrix, named_list, strings
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.seed import random_stream
from rlite.runtime.values import Array, RList


def _cluster_table(fit: large_medoids.Sampled, centres: Array, metric: str) -> Value:
    sizes, farthest = np.bincount(fit.cluster), np.zeros(len(centres))
    np.maximum.at(farthest, fit.cluster, fit.reach)
    between = large_medoids.distances_to(centres, centres, metric)
    np.fill_diagonal(between, np.inf)
    means, isolation = np.bincount(fit.cluster, fit.reach) / sizes, farthest / between.min(axis=0)
    titles = ("size", "max_diss", "av_diss", "isolation")
    return matrix(np.column_stack((sizes, farthest, means, isolation)), None, titles)


@builtin(
    'clara(x, k, metric = c("euclidean", "manhattan", "jaccard"), stand = FALSE,'
    " cluster.only = FALSE, samples = 5, sampsize = NULL, trace = 0, medoids.x = TRUE,"
    " keep.data = medoids.x, rngR = FALSE, pamLike = FALSE, correct.d = TRUE)"
)
def clara(
    r: Evaluator,
    call: MatchedCall,
    x: Value,
    k: int,
    metric: Choice,
    stand: bool,
    cluster_only: bool,
    samples: Annotated[int, Between(1)],
    sampsize: int | None,
    medoids_x: bool,
    keep_data: bool,
    rngr: bool,
    pamlike: bool,
) -> Value:
    """Split many rows into `k` clusters, around the best medoids that some samples of them have."""
    if inherits(x, "dist"):
        raise RError("'x' is a \"dist\" object, but should be a data matrix or frame")
    if metric == "jaccard":
        raise not_supported('metric = "jaccard"')
    given = read_cells(r, x, False)
    data = read_cells(r, given, True) if stand else given
    cells, names, titles = real_matrix(data), axis_names(data, 0), axis_names(data, 1)
    if not 1 <= k < len(cells):
        raise RError("The number of cluster should be at least 1 and at most n-1.")
    if (
        not k
        < (size := min(len(cells), 40 + 2 * k) if sampsize is None else sampsize)
        <= len(cells)
    ):
        raise RError(f"'sampsize' = {size} must exceed 'k', and not the {len(cells)} objects")
    uniforms = random_stream(r).uniforms if rngr else large_medoids.fixed_uniforms()
    fit = large_medoids.best_of_samples(cells, k, metric, (samples, size), uniforms, pamlike)
    if cluster_only:
        return integers(fit.cluster + 1, names)
    labels = as_strings(integers(fit.sample + 1)) if names is None else names[fit.sample]
    sample = objects_of(matrix(cells[fit.sample], labels, titles), metric)
    centres = real_matrix(given)[fit.medoids], None if names is None else names[fit.medoids]
    parts = {
        "sample": fit.sample + 1 if names is None else labels,
        "medoids": matrix(*centres, titles) if medoids_x else None,
        "i.med": fit.medoids + 1,
        "clustering": integers(fit.cluster + 1, names),
        "objective": fit.reach.mean(),
        "clusinfo": _cluster_table(fit, cells[fit.medoids], metric),
        "diss": sample.given,
        "call": call,
        **({"silinfo": silhouette_info(sample, fit.cluster[fit.sample])} if k > 1 else {}),
        **({"data": data} if keep_data else {}),
    }
    return named_list(parts, ("clara", "partition"))


@method("print.clara(x, ...)", visible=False)
def print_clara(r: Evaluator, out: Console, x: RList, dots: Dots) -> Value:
    """Show the medoids, the clusters' sizes and the best sample."""
    out.line(f"Call:\t {r.deparse(x['call'])} ")
    show_parts(out, {"Medoids": x["medoids"]}, dots)
    out.write(f"Objective function:\t {format_number(as_doubles(x['objective'])[0])}\n")
    out.write("Clustering vector: \t")
    r.call("str", x["clustering"], vec_len=7)
    sizes = " ".join(map(format_number, real_matrix(x["clusinfo"])[:, 0]))
    out.line(f"Cluster sizes:\t    \t {sizes} ")
    show_parts(out, {"Best sample": x["sample"]}, dots)
    return show_components(out, x)


@method("summary.clara(object, ...)")
def summary_clara(object: RList) -> Value:
    """Mark a partition to print in more detail."""
    return set_attr(object, "class", strings(["summary.clara"]))


@method("print.summary.clara(x, ...)", visible=False)
def print_summary_clara(r: Evaluator, out: Console, x: RList, dots: Dots) -> Value:
    """Also show each object's cluster, and the silhouettes of the best sample."""
    out.line(f"Object of class 'clara' from call:\n {r.deparse(x['call'])} ")
    show_parts(out, {"Medoids": x["medoids"]}, dots)
    out.line(f"Objective function:\t  {format_number(as_doubles(x['objective'])[0])} ")
    show_parts(out, {"Numerical information per cluster": x["clusinfo"]}, dots)
    if (info := x["silinfo"]) is not None:
        show_parts(out, {"Average silhouette width per cluster": info["clus.avg.widths"]}, dots)
        width = format_number(as_doubles(info["avg.width"])[0])
        out.line(f"Average silhouette width of best sample: {width} ")
    show_parts(out, {"\nBest sample": x["sample"], "Clustering vector": x["clustering"]}, dots)
    if info is not None:
        show_parts(out, {"\nSilhouette plot information for best sample": info["widths"]}, dots)
    return show_components(out, x, r.call("summary", x["diss"]))
