"""Fuzzy c-means clustering."""

from __future__ import annotations

import numpy as np

from rlite.estimation.arrays import EPSILON
from rlite.estimation.multivariate.fuzzy import fuzzy_means
from rlite.estimation.random.sampling import sample_positions
from rlite.library.api import (
    Console,
    Count,
    Dots,
    Doubles,
    Evaluator,
    MatchedCall,
    RError,
    Value,
    builtin,
    method,
)
from rlite.library.base.linear_algebra import axis_names
from rlite.library.base.matrices import as_matrix
from rlite.library.stats.matrix_arguments import finite_matrix
from rlite.runtime.build import integers, matrix, named_list, numbered
from rlite.runtime.coerce import as_doubles, as_integers
from rlite.runtime.frames import is_frame
from rlite.runtime.seed import random_stream
from rlite.runtime.values import Array, RList, length


def _start(r: Evaluator, cells: Array, centers: Value) -> Array:
    if is_frame(centers) or length(centers) != 1:
        start = finite_matrix(centers)
        if start.shape[1] != cells.shape[1] or len(np.unique(start, axis=0)) < len(start):
            raise RError("initial centers must be distinct, with a column for each of 'x'")
        return start
    count = int(as_integers(centers)[0])
    for is_retry in (False, True):
        rows = finite_matrix(r.call("unique", matrix(cells))) if is_retry else cells
        if not 1 <= count <= len(rows):
            raise RError("More cluster centers than distinct data points.")
        start = rows[sample_positions(random_stream(r), len(rows), count)]
        if len(set(map(bytes, np.ascontiguousarray(start)))) == count:
            break
    return start


@builtin(
    'cmeans(x, centers, iter.max = 100, verbose = FALSE, dist = "euclidean", method = "cmeans",'
    " m = 2, rate.par = NULL, weights = 1, control = list())"
)
def c_means(
    r: Evaluator, call: MatchedCall, x: Value, centers: Value, iter_max: Count, m: float,
    weights: Doubles, control: RList,
) -> Value:  # fmt: skip
    """Like `kmeans`, but each row belongs in part to every cluster; a larger `m` blurs them."""
    array = as_matrix(x)
    cells = finite_matrix(array)
    masses = np.resize(weights, len(cells))
    if not m > 1 or not (masses >= 0).all() or not masses.any():
        raise RError("'m' must be greater than 1, and 'weights' not negative")
    start, tolerance = _start(r, cells, centers), as_doubles(control["reltol"] or EPSILON**0.5)[0]
    sample_positions(random_stream(r), len(cells))  # R shuffles the rows, which moves the stream
    centres, fit = fuzzy_means(cells, start, masses / masses.sum(), m, iter_max, tolerance)
    cluster, names, titles = fit.shares.argmax(axis=1), axis_names(array, 0), numbered(len(start))
    parts = {
        "centers": matrix(centres, titles, axis_names(array, 1)),
        "size": np.bincount(cluster, None, len(start)),
        "cluster": integers(cluster + 1, names),
        "membership": matrix(fit.shares, names, titles),
        "iter": float(fit.iterations),
        "withinerror": fit.objective,
        "call": call,
    }
    return named_list(parts, "fclust")


@method("print.fclust(x, ...)", visible=False)
def print_fuzzy_means(out: Console, x: RList, dots: Dots) -> Value:
    """Show the centres, the memberships, and the cluster that has most of each row."""
    out.line(f"Fuzzy c-means clustering with {length(x['size'])} clusters")
    parts = {
        "Cluster centers": x["centers"],
        "Memberships": x["membership"],
        "Closest hard clustering": x["cluster"],
        "Available components": x.attr("names"),
    }
    for title, part in parts.items():
        out.line(f"\n{title}:")
        out.show(part, dots)
    return x
