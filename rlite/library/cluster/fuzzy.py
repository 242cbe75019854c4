"""Fuzzy clustering of dissimilarities."""

from __future__ import annotations

import numpy as np

from rlite.estimation.multivariate import fuzzy
from rlite.library.api import (
    Choice,
    Console,
    Count,
    Dots,
    Evaluator,
    MatchedCall,
    Missing,
    RError,
    Value,
    builtin,
    method,
    warn,
)
from rlite.library.base.formatting import format_number
from rlite.library.cluster.partitions import (
    end_summary,
    read_objects,
    show_components,
    show_parts,
    show_silhouettes,
    silhouette_info,
)
from rlite.library.stats.matrix_arguments import finite_matrix
from rlite.runtime.attributes import set_attr
from rlite.runtime.build import doubles, integers, matrix, named_list
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import RList


@builtin(
    'fanny(x, k, diss = inherits(x, "dist"), memb.exp = 2,'
    ' metric = c("euclidean", "manhattan", "SqEuclidean"), stand = FALSE, iniMem.p = NULL,'
    " cluster.only = FALSE, keep.diss, keep.data, maxit = 500, tol = 1e-15, trace.lev = 0)",
)
def fanny(
    r: Evaluator,
    call: MatchedCall,
    x: Value,
    k: int,
    diss: bool | Missing,
    memb_exp: float,
    metric: Choice,
    stand: bool,
    inimem_p: Value,
    cluster_only: bool,
    keep_diss: bool | None,
    keep_data: bool | None,
    maxit: Count,
    tol: float,
) -> Value:
    """Share each object among `k` clusters; a larger `memb.exp` makes the shares more even."""
    objects = read_objects(r, x, diss, metric, stand)
    if not 1 <= k <= len(objects.full) // 2 - 1:
        raise RError("'k' (number of clusters) must be in {1,2, .., n/2 -1}")
    if not 1 < memb_exp < np.inf:
        raise RError("'memb.exp' must be a finite number > 1")
    start = fuzzy.blocks_in_order(len(objects.full), k)
    if inimem_p is not None:
        shape, start = start.shape, finite_matrix(inimem_p)
        if start.shape != shape or start.min() < 0 or not np.allclose(start.sum(axis=1), 1):
            raise RError("'iniMem.p' must be a nonnegative n * k matrix with rowSums == 1")
    shares, objective, turns = fuzzy.fuzzy_analysis(objects.full, start, memb_exp, maxit, tol)
    if turns < 0:
        warn(f"FANNY algorithm has not converged in 'maxit' = {maxit} iterations")
    crisp = list(dict.fromkeys(shares.argmax(axis=1).tolist()))
    shares = shares[:, [*crisp, *sorted({*range(k)} - {*crisp})]]
    cluster, dunn = shares.argmax(axis=1), np.square(shares).sum() / len(shares)
    if (normalised := (k * dunn - 1) / np.float64(k - 1)) < 1e-7:
        warn("the memberships are all very close to 1/k. Maybe decrease 'memb.exp' ?")
    parts = {
        "membership": matrix(shares, objects.names),
        "coeff": doubles([dunn, normalised], ("dunn_coeff", "normalized")),
        "memb.exp": memb_exp,
        "clustering": integers(cluster + 1, objects.names),
        "k.crisp": float(len(crisp)),
        "objective": doubles([objective, tol], ("objective", "tolerance")),
        "convergence": integers([turns, turns >= 0, maxit], ("iterations", "converged", "maxit")),
        "diss": objects.given if keep_diss else None if cluster_only else objects.kept,
        "call": call,
    }
    if not cluster_only and len(crisp) > 1:
        parts["silinfo"] = silhouette_info(objects, cluster)
    if (not cluster_only if keep_data is None else keep_data) and objects.data is not None:
        parts["data"] = objects.data
    return named_list(parts, ("fanny", "partition"))


def _show_memberships(r: Evaluator, x: RList, dots: Dots) -> None:
    facts = {"m.ship.expon.": x["memb.exp"]}
    for name in ("objective", "convergence"):
        facts |= dict(zip(x[name].names, x[name].elements(), strict=True))
    facts["n"] = len(x["clustering"])
    texts = np.array([[format_number(as_doubles(fact)[0])] for fact in facts.values()], object)
    r.out.write("Fuzzy Clustering object of class 'fanny' :")
    r.out.show(matrix(texts, list(facts), [" "]), quote=False, right=True)
    percents = r.call("round", r.call("*", 100, x["membership"]))
    parts = {
        "Membership coefficients (in %, rounded)": percents,
        "Fuzzyness coefficients": x["coeff"],
        "Closest hard clustering": x["clustering"],
    }
    show_parts(r.out, parts, dots)
    if (crisp := as_doubles(x["k.crisp"])[0]) < x["membership"].dim[1]:
        r.out.line(f"k_crisp (= {crisp:g}) < k !!")


@method("print.fanny(x, ...)", visible=False)
def print_fanny(r: Evaluator, x: RList, dots: Dots) -> Value:
    """Show each object's memberships, and the cluster that has most of it."""
    _show_memberships(r, x, dots)
    return show_components(r.out, x)


@method("summary.fanny(object, ...)")
def summary_fanny(object: RList) -> Value:
    """Mark a fuzzy clustering to print in more detail."""
    return set_attr(object, "class", "summary.fanny")


@method("print.summary.fanny(x, ...)", visible=False)
def print_summary_fanny(r: Evaluator, out: Console, x: RList, dots: Dots) -> Value:
    """Also show the silhouettes."""
    _show_memberships(r, x, dots)
    show_silhouettes(out, x, dots)
    return end_summary(r, x)
