"""k-means clustering."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.multivariate import kmeans
from rlite.estimation.random.sampling import sample_positions
from rlite.library.api import (
    Choice,
    Console,
    Dots,
    Evaluator,
    RError,
    Value,
    builtin,
    method,
    warn,
)
from rlite.library.base.linear_algebra import axis_names
from rlite.library.base.matching import unique_matrix
from rlite.library.base.matrices import as_matrix
from rlite.library.stats.matrix_arguments import finite_matrix, real_matrix
from rlite.printing.text import counted
from rlite.runtime import summation
from rlite.runtime.build import integers, matrix, named_list, numbered
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.frames import is_frame
from rlite.runtime.seed import random_stream
from rlite.runtime.values import Array, RList, length


def _distinct_rows(cells: Array) -> Array:
    if len(set(np.add.reduce(cells, 1).tolist())) == len(cells):
        return cells
    return real_matrix(unique_matrix(matrix(cells), 1, False))


def _random_starts(r: Evaluator, cells: Array, count: int, starts: int) -> Array:
    stream = random_stream(r)
    if count < 1:
        raise RError("number of cluster centres must lie between 1 and nrow(x)")
    if starts < 2 and count <= len(cells):
        centres = cells[sample_positions(stream, len(cells), count)]
        if len(_distinct_rows(centres)) == count:
            return centres[None]
    distinct = _distinct_rows(cells)
    if len(distinct) < count:
        raise RError("more cluster centers than distinct data points.")
    return distinct[[sample_positions(stream, len(distinct), count) for _ in range(max(starts, 1))]]


def _given_start(cells: Array, centers: Value) -> Array:
    start = real_matrix(centers)
    if not len(start) or len(_distinct_rows(start)) < len(start):
        raise RError("initial centers are not distinct")
    if start.shape[1] != cells.shape[1]:
        raise RError("must have same number of columns in 'x' and 'centers'")
    if not np.isfinite(start).all():
        raise RError("NA/NaN/Inf in foreign function call (arg 4)")
    return start


def _checked(fit: kmeans.Partition, limit: int) -> kmeans.Partition:
    if fit.fault == kmeans.OUT_OF_ITERATIONS:
        warn(f"did not converge in {counted(limit, 'iteration')}")
    elif fit.fault == kmeans.OUT_OF_TRANSFERS:
        most = kmeans.TRANSFERS_PER_POINT * len(fit.cluster)
        warn(f"Quick-TRANSfer stage steps exceeded maximum (= {most})")
    if 0 in fit.sizes.tolist():
        warn("empty cluster: try a better set of initial centers")
    return fit


@builtin(
    "kmeans(x, centers, iter.max = 10L, nstart = 1L,"
    ' algorithm = c("Hartigan-Wong", "Lloyd", "Forgy", "MacQueen"), trace = FALSE)'
)
def k_means(
    r: Evaluator, x: Value, centers: Value, iter_max: int, nstart: int, algorithm: Choice
) -> Value:
    """Split the rows into clusters with the least sum of squares about their means."""
    array = as_matrix(x)
    columns = finite_matrix(array)
    cells = np.ascontiguousarray(columns)
    if iter_max < 1:
        raise RError("'iter.max' must be positive")
    if length(centers) == 1 and not is_frame(centers):
        starts = _random_starts(r, cells, int(as_integers(centers)[0]), nstart)
    else:
        starts = _given_start(cells, centers)[None]
    if algorithm == "Hartigan-Wong" and starts.shape[1] >= max(len(cells), 2):
        raise RError("number of cluster centres must lie between 1 and nrow(x)")
    runs = (_checked(run, iter_max) for run in kmeans.k_means(cells, starts, algorithm, iter_max))
    best = min(runs, key=lambda run: summation.total(run.within))  # the first, whatever its labels
    within = total = summation.total(best.within)
    if len(best.sizes) > 1:
        total = summation.total(np.square(columns - columns.sum(axis=0) / len(cells)).ravel("F"))
    has_fault = best.fault or (algorithm == "Hartigan-Wong" and len(best.sizes) > 1)
    parts = {
        "cluster": integers(best.cluster + 1, axis_names(array, 0)),
        "centers": matrix(best.centres, numbered(len(best.sizes)), axis_names(array, 1)),
        "totss": total,
        "withinss": best.within,
        "tot.withinss": within,
        "betweenss": total - within,
        "size": best.sizes,
        "iter": best.iterations,
        "ifault": best.fault if has_fault else None,
    }
    return named_list(parts, "kmeans")


@method("print.kmeans(x, ...)", visible=False)
def print_kmeans(out: Console, x: RList, dots: Dots) -> Value:
    """Show the clusters' sizes, means, members and sums of squares."""
    sizes = as_strings(x["size"])
    out.line(f"K-means clustering with {len(sizes)} clusters of sizes {', '.join(sizes)}")
    for title, name in (
        ("Cluster means", "centers"),
        ("Clustering vector", "cluster"),
        ("Within cluster sum of squares by cluster", "withinss"),
    ):
        out.line(f"\n{title}:")
        out.show(x[name], dots)
    share = 100 * as_doubles(x["betweenss"])[0] / as_doubles(x["totss"])[0]
    shown = f"{share:5.1f}".replace("nan", "NaN")
    out.line(f" (between_SS / total_SS = {shown} %)\n\nAvailable components:\n")
    out.show(x.attr("names"))
    if x["ifault"] == kmeans.OUT_OF_ITERATIONS:
        out.line("Warning: did *not* converge in specified number of iterations")
    return x


@method('fitted.kmeans(object, method = c("centers", "classes"), ...)')
def fitted_kmeans(r: Evaluator, object: RList, method: Choice) -> Any:
    """The centre of each row's cluster, or its number."""
    if method == "classes":
        return object["cluster"]
    return r.call("[", object["centers"], object["cluster"], True, drop=False)
