"""Agglomerative and divisive trees."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from rlite.estimation.multivariate import distances, hierarchy, medoids
from rlite.library.api import (
    Choice,
    Console,
    Dots,
    Evaluator,
    MatchedCall,
    Missing,
    Value,
    builtin,
    method,
)
from rlite.library.base.formatting import format_number
from rlite.library.cluster.dissimilarities import dissimilarity
from rlite.library.cluster.partitions import (
    Objects,
    end_summary,
    read_objects,
    show_components,
    show_parts,
)
from rlite.library.stats.clustering import merge_steps
from rlite.runtime.attributes import attr, inherits, set_attr
from rlite.runtime.build import named_list, strings
from rlite.runtime.code import Call
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.values import NA, Array, RList

_LINKAGES = {"ward": "ward.D2", "weighted": "mcquitty"}


def _as_dissimilarity(objects: Objects) -> Value:
    if inherits(objects.given, "dissimilarity"):
        return objects.given
    values = distances.condensed_form(objects.full)
    return dissimilarity(values, len(objects.full), objects.names, {"Metric": "unspecified"})


def _tree(
    objects: Objects,
    order: Array,
    heights: Array,
    merge: Array,
    call: Call,
    linkage: str | None,
    keep_diss: bool | None,
    keep_data: bool | None,
) -> Value:
    is_kept = objects.is_small if keep_diss is None else keep_diss
    parts: dict[str, Any] = {
        "order": order + 1,
        "height": heights,
        "ac" if linkage else "dc": medoids.banner_coefficient(heights),
        "merge": merge,
        "diss": _as_dissimilarity(objects) if is_kept else None,
        "call": call,
        "method": linkage,
        "order.lab": None if objects.names is None else objects.names[order],
        "data": None if keep_data is False else objects.data,
    }
    kept = {name: part for name, part in parts.items() if part is not None or name == "diss"}
    return named_list(kept, ("agnes" if linkage else "diana", "twins"))


@builtin(
    'agnes(x, diss = inherits(x, "dist"), metric = c("euclidean", "manhattan"), stand = FALSE,'
    ' method = "average", par.method, keep.diss, keep.data)',
)
def agnes(
    r: Evaluator,
    call: MatchedCall,
    x: Value,
    diss: bool | Missing,
    metric: Choice,
    stand: bool,
    method: Literal["average", "single", "complete", "ward", "weighted"],
    keep_diss: bool | None,
    keep_data: bool | None,
) -> Value:
    """A tree of clusters built by joining, with a coefficient of how clear they are."""
    objects = read_objects(r, x, diss, metric, stand)
    values, members = distances.condensed_form(objects.full), np.ones(len(objects.full))
    tree = hierarchy.agglomerate(values, members, _LINKAGES.get(method, method), last_wins=True)
    return _tree(
        objects, *medoids.banner_of(tree.merge, tree.height), call, method, keep_diss, keep_data
    )


@builtin(
    'diana(x, diss = inherits(x, "dist"), metric = c("euclidean", "manhattan"), stand = FALSE,'
    " stop.at.k = FALSE, keep.diss, keep.data)",
)
def diana(
    r: Evaluator,
    call: MatchedCall,
    x: Value,
    diss: bool | Missing,
    metric: Choice,
    stand: bool,
    keep_diss: bool | None,
    keep_data: bool | None,
) -> Value:
    """A tree of clusters built by splitting, with a coefficient of how clear they are."""
    objects = read_objects(r, x, diss, metric, stand)
    order, heights = medoids.divide(objects.full)
    return _tree(
        objects,
        order,
        heights,
        medoids.banner_merges(order, heights),
        call,
        None,
        keep_diss,
        keep_data,
    )


@method("print.agnes(x, ...)", visible=False)
def print_agnes(r: Evaluator, out: Console, x: RList, dots: Dots) -> Value:
    """Show the coefficient, the order of the objects and the heights in brief."""
    out.line(f"Call:\t {r.deparse(x['call'])} ")
    out.line(
        f"Agglomerative coefficient:  {format_number(as_doubles(x['ac'])[0])} \nOrder of objects:"
    )
    out.show(x["order.lab"] or x["order"], dots, quote=False)
    out.line("Height (summary):")
    out.show(r.call("summary", x["height"]), dots)
    return show_components(out, x)


@method("summary.agnes(object, ...)")
def summary_agnes(object: RList) -> Value:
    """Mark a tree to print in more detail."""
    return set_attr(object, "class", "summary.agnes")


@method("print.summary.agnes(x, ...)", visible=False)
def print_summary_agnes(r: Evaluator, out: Console, x: RList, dots: Dots) -> Value:
    """Show the coefficient, the order of the objects, and every join with its height."""
    out.line(f"Object of class 'agnes' from call:\n {r.deparse(x['call'])} ")
    out.line(f"Agglomerative coefficient:  {format_number(as_doubles(x['ac'])[0])} ")
    order = x["order.lab"] or x["order"]
    show_parts(out, {"Order of objects": order, "Merge": x["merge"], "Height": x["height"]}, dots)
    return end_summary(r, x)


def _show_splits(out: Console, x: RList, dots: Dots) -> None:
    show_parts(out, {"Merge": x["merge"], "Order of objects": x["order.lab"] or x["order"]}, dots)
    show_parts(out, {"Height": x["height"], "Divisive coefficient": x["dc"]}, dots)


@method("print.diana(x, ...)", visible=False)
def print_diana(out: Console, x: RList, dots: Dots) -> Value:
    """Show the splits, the order of the objects, the heights and the coefficient."""
    _show_splits(out, x, dots)
    return show_components(out, x)


@method("summary.diana(object, ...)")
def summary_diana(object: RList) -> Value:
    """Mark a tree to print in more detail."""
    return set_attr(object, "class", "summary.diana")


@method("print.summary.diana(x, ...)", visible=False)
def print_summary_diana(r: Evaluator, out: Console, x: RList, dots: Dots) -> Value:
    """Also show a summary of the dissimilarities."""
    _show_splits(out, x, dots)
    return end_summary(r, x)


@method("coef.hclust(object, ...)", aliases=("coefHier",))
def coef_hclust(r: Evaluator, object: RList) -> float:
    """The mean over objects of how early they join a tree, against its last join."""
    tree = r.call("as.hclust", object)
    return medoids.banner_coefficient(
        medoids.banner_of(merge_steps(tree), as_doubles(tree["height"]))[1]
    )


@method("coef.twins(object, ...)")
def coef_twins(object: RList) -> Value:
    """The agglomerative or divisive coefficient."""
    return object["ac" if "ac" in object else "dc"]


@method("as.hclust.twins(x, ...)")
def as_hclust(x: RList) -> Value:
    """The tree in the form that `hclust` gives."""
    names = None
    if x["order.lab"] is not None:
        names = strings(as_strings(x["order.lab"])[np.argsort(as_integers(x["order"]))])
    parts = {"merge": x["merge"], "height": np.sort(as_doubles(x["height"])), "order": x["order"]}
    about = {"labels": names, "call": x["call"], "method": x["method"] or NA}
    return named_list({**parts, **about, "dist.method": attr(x["diss"], "Metric")}, "hclust")


@method("as.dendrogram.twins(object, ...)")
def as_dendrogram(r: Evaluator, object: RList, dots: Dots) -> Value:
    """The tree as nested lists."""
    return r.call("as.dendrogram", as_hclust(object), dots)
