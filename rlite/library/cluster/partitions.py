"""Partitioning around medoids."""

from __future__ import annotations

from typing import Annotated, Any, NamedTuple

import numpy as np

from rlite.estimation.multivariate import distances, medoids
from rlite.estimation.random.sampling import sample_positions
from rlite.library.api import (
    MISSING,
    Between,
    Choice,
    Console,
    Dots,
    Evaluator,
    Integers,
    MatchedCall,
    Missing,
    RError,
    Value,
    builtin,
    method,
    not_supported,
)
from rlite.library.base.frame_matrices import data_matrix
from rlite.library.base.linear_algebra import axis_names
from rlite.library.base.matrices import as_matrix
from rlite.library.cluster.dissimilarities import dissimilarity, standardised
from rlite.library.stats.distances import square_distances
from rlite.library.stats.matrix_arguments import partial_choice, real_matrix
from rlite.runtime.attributes import inherits, set_attr
from rlite.runtime.build import doubles, integers, matrix, named_list, numbered, strings
from rlite.runtime.coerce import as_integers, as_strings
from rlite.runtime.errors import check_length
from rlite.runtime.factors import levels_of, make_factor
from rlite.runtime.frames import is_frame
from rlite.runtime.seed import random_stream
from rlite.runtime.values import NA, Array, RList, Vector

SILHOUETTE_COLUMNS = ("cluster", "neighbor", "sil_width")
_KEPT_BELOW = 100  # objects, up to which a result keeps its dissimilarities


class Objects(NamedTuple):
    """What is to be clustered."""

    full: Array
    names: Array | None
    data: Vector | None  # None if only dissimilarities were given
    given: Value  # the dissimilarities as an R object

    @property
    def is_small(self) -> bool:
        return len(self.full) < _KEPT_BELOW

    @property
    def kept(self) -> Value:
        return self.given if self.data is not None and self.is_small else None


def read_cells(r: Evaluator, x: Value, stand: bool) -> Vector:
    data = data_matrix(r, x, NA) if is_frame(x) else as_matrix(x)
    cells = standardised(real_matrix(data)) if stand else real_matrix(data)
    return matrix(cells, axis_names(data, 0), axis_names(data, 1))


def objects_of(data: Vector, metric: str) -> Objects:
    cells, names = real_matrix(data), axis_names(data, 0)
    check_length(len(cells) ** 2)
    if metric == "SqEuclidean":
        values = np.square(distances.pairwise(cells))
    else:
        values = distances.pairwise(cells, metric)
    kept = dissimilarity(values, len(cells), names, {"Metric": metric})
    return Objects(distances.square_form(values, len(cells)), names, data, kept)


def read_objects(r: Evaluator, x: Value, diss: bool | Missing, metric: str, stand: bool) -> Objects:
    if inherits(x, "dist") if diss is MISSING else diss:
        objects = Objects(*square_distances(x), None, x)
    else:
        objects = objects_of(read_cells(r, x, stand), metric)
    if not np.isfinite(objects.full).all():
        raise RError("NA values in the dissimilarity matrix not allowed.")
    if len(objects.full) < 2:
        raise RError("need at least 2 objects to cluster")
    return objects


def _cluster_shapes(d: Array, fit: medoids.Medoids) -> tuple[Array, Array]:
    """Each cluster's size and distances; and whether it is isolated: 0 no, 1 L, 2 L*."""
    rows, isolation = [], []
    for number, medoid in enumerate(fit.medoids):
        inside = fit.cluster == number
        block = d[inside]
        within, reach = block.max(axis=0)[inside], d[medoid, inside]
        block[:, inside] = 0 if len(block) == len(d) else np.inf
        outside = block.min(axis=1)
        diameter, gap = within.max(), outside.min()
        rows.append((len(block), reach.max(), reach.sum() / len(block), diameter, gap))
        level = int((within < outside).all()) + int(diameter < gap)  # 1 is L, and 2 is L*
        isolation.append(level if len(block) > 1 else 0)
    return np.array(rows), np.array(isolation)


def silhouette_info(objects: Objects, cluster: Array) -> dict[str, Any]:
    neighbours, widths = medoids.silhouettes(objects.full, cluster)
    order = np.lexsort((-widths, cluster))
    names = as_strings(integers(order + 1)) if objects.names is None else objects.names[order]
    table = np.column_stack((cluster + 1, neighbours + 1, widths))[order]
    return {
        "widths": matrix(table, names, SILHOUETTE_COLUMNS),
        "clus.avg.widths": np.bincount(cluster, widths) / np.bincount(cluster),
        "avg.width": widths.mean(),
    }


@builtin(
    'pam(x, k, diss = inherits(x, "dist"), metric = c("euclidean", "manhattan"), medoids = NULL,'
    " nstart = NULL, stand = FALSE, cluster.only = FALSE, do.swap = TRUE, keep.diss, keep.data,"
    ' variant = c("original", "o_1", "o_2", "f_3", "f_4", "f_5", "faster"), pamonce = FALSE,'
    " trace.lev = 0)",
)
def pam(
    r: Evaluator,
    call: MatchedCall,
    x: Value,
    k: int,
    diss: bool | Missing,
    metric: Choice,
    medoids_: Integers | None,
    nstart: Annotated[int, Between(1)] | None,
    stand: bool,
    cluster_only: bool,
    do_swap: bool,
    keep_diss: bool | None,
    keep_data: bool | None,
    variant: Choice,
    pamonce: Annotated[int, Between(0, 6)],
    trace_lev: int,
) -> Value:
    """Split objects into `k` clusters, each around the member that is nearest to the rest."""
    if variant in ("f_4", "f_5", "faster") or pamonce > 3:  # the others make the same swaps
        raise not_supported("a 'variant' or 'pamonce' that makes several swaps at once")
    if trace_lev:
        raise not_supported("argument 'trace.lev'")
    objects = read_objects(r, x, diss, metric, stand)
    d, names = objects.full, objects.names
    if keep_data and objects.data is None:
        raise RError("Cannot keep data when 'x' is a dissimilarity!")
    if not 1 <= k < len(d):
        raise RError("Number of clusters 'k' must be in {1,2, .., n-1}; hence n >= 2")
    if medoids_ is not None:
        starts = [(medoids_ - 1).tolist()]
        if len(medoids_) != k or len(set(starts[0]) & set(range(len(d)))) != k:
            raise RError(f"'medoids' must be NULL or {k} distinct indices in {{1,2, .., n}}")
    elif nstart is None:
        starts = [medoids.build_medoids(d, k)]
    else:
        starts = [sample_positions(random_stream(r), len(d), k).tolist() for _ in range(nstart)]
    fits = (medoids.partition_around_medoids(d, start, do_swap) for start in starts)
    fit = min(fits, key=lambda each: each.objective[1])
    clustering, ids = integers(fit.cluster + 1, names), integers(fit.medoids + 1)
    if cluster_only:
        return clustering
    shapes, isolation = _cluster_shapes(d, fit)
    chosen: Any = ids if names is None else names[fit.medoids]
    if objects.data is not None:
        rows = None if names is None else chosen
        measured = real_matrix(read_cells(r, x, False) if stand else objects.data)
        chosen = matrix(measured[fit.medoids], rows, axis_names(objects.data, 1))
    parts = {
        "medoids": chosen,
        "id.med": ids,
        "clustering": clustering,
        "objective": doubles(fit.objective, ("build", "swap")),
        "isolation": make_factor(isolation, ("no", "L", "L*"), names=numbered(k)),
        "clusinfo": matrix(shapes, None, ("size", "max_diss", "av_diss", "diameter", "separation")),
        "silinfo": silhouette_info(objects, fit.cluster) if k > 1 else None,
        "diss": objects.kept if keep_diss is None else objects.given if keep_diss else None,
        "call": call,
        **({} if objects.data is None or keep_data is False else {"data": objects.data}),
    }
    return named_list(parts, ("pam", "partition"))


@builtin('medoids(x, clustering, diss = inherits(x, "dist"), USE.NAMES = FALSE, ...)')
def cluster_medoids(
    r: Evaluator, x: Value, clustering: Value, diss: bool | Missing, use_names: bool, dots: Dots
) -> Value:
    """The number of the object in each cluster that is nearest to the rest."""
    metric = partial_choice(
        as_strings(dots.get("metric", "e"))[0], ("euclidean", "manhattan"), "metric"
    )
    d, groups = read_objects(r, x, diss, metric, False).full, r.call("factor", clustering)
    if len(groups) != len(d) or dots.without("metric"):
        raise RError("medoids() takes a cluster for each object, and no option but 'metric'")
    members = [np.flatnonzero(groups.data == code + 1) for code in range(len(levels_of(groups)))]
    places = [own[medoids.build_medoids(d[np.ix_(own, own)], 1)[0]] + 1 for own in members]
    return integers(places, levels_of(groups) if use_names else None)


def _show_partition(r: Evaluator, x: RList, dots: Dots) -> None:
    r.out.line("Medoids:")
    r.out.show(r.call("cbind", Dots([x["id.med"], x["medoids"]], ("ID", None))), dots)
    parts = {"Clustering vector": x["clustering"], "Objective function": x["objective"]}
    show_parts(r.out, parts, dots)


def show_parts(out: Console, parts: dict[str, Value], dots: Dots) -> None:
    for title, part in parts.items():
        out.line(f"{title}:")
        out.show(part, dots, quote=False)


def show_silhouettes(out: Console, x: RList, dots: Dots) -> None:
    titles = (
        "\nSilhouette plot information",
        "Average silhouette width per cluster",
        "Average silhouette width of total data set",
    )
    show_parts(out, dict(zip(titles, x["silinfo"] or (), strict=False)), dots)


def show_components(out: Console, x: RList, summary: Value = None) -> RList:
    """The end of every display, after any summary of the dissimilarities."""
    if summary is not None:
        out.line()
        out.show(summary)
    out.line("\nAvailable components:")
    out.show(x.attr("names"))
    return x


def end_summary(r: Evaluator, x: RList) -> RList:
    """The end of a summary, which describes the dissimilarities if they were kept."""
    return show_components(r.out, x, None if x["diss"] is None else r.call("summary", x["diss"]))


@method("print.pam(x, ...)", visible=False)
def print_pam(r: Evaluator, x: RList, dots: Dots) -> Value:
    """Show the medoids and each object's cluster."""
    _show_partition(r, x, dots)
    return show_components(r.out, x)


@method("summary.pam(object, ...)")
def summary_pam(object: RList) -> Value:
    """Mark a partition to print in more detail."""
    return set_attr(object, "class", "summary.pam")


@method("print.summary.pam(x, ...)", visible=False)
def print_summary_pam(r: Evaluator, out: Console, x: RList, dots: Dots) -> Value:
    """Also show the clusters' sizes, their isolation and the silhouettes."""
    _show_partition(r, x, dots)
    out.line("\nNumerical information per cluster:")
    out.show(x["clusinfo"], dots)
    out.line("\nIsolated clusters:")
    for code, kind in ((2, "L"), (3, "L*")):
        out.write(f" {kind}-clusters: ")
        out.show(strings(x["isolation"].names[as_integers(x["isolation"]) == code]), quote=False)
    show_silhouettes(out, x, dots)
    return end_summary(r, x)
