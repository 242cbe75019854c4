"""Dissimilarities between rows of numbers, factors or both."""

from __future__ import annotations

import numpy as np

from rlite.estimation.multivariate import distances, medoids
from rlite.library.api import (
    Choice,
    Console,
    Dots,
    Doubles,
    Evaluator,
    RError,
    Value,
    builtin,
    method,
    not_supported,
)
from rlite.library.base.linear_algebra import axis_names
from rlite.library.stats.distances import dist_size, make_dist
from rlite.library.stats.matrix_arguments import real_matrix
from rlite.runtime.attributes import attr, inherits, is_number_like
from rlite.runtime.build import boxed, class_attr, named_list, strings
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.factors import is_factor
from rlite.runtime.frames import is_frame
from rlite.runtime.values import NA_REAL, Array, Attrs, Character, Double, Logical, RList, Vector

_DECLARED_TYPES = {
    "asymm": "A",
    "symm": "S",
    "factor": "N",
    "ordered": "O",
    "numeric": "I",
    "logratio": "L",
    "ordratio": "T",
}


def standardised(cells: Array) -> Array:
    """Each column centred, and divided by its mean absolute deviation."""
    centred = cells - np.nanmean(cells, axis=0)
    return centred / np.nanmean(np.abs(centred), axis=0)


def dissimilarity(values: Array, size: int, names: Array | None, more: Attrs) -> Vector:
    known = np.where(np.isnan(values), NA_REAL, values) if Double(values).has_na() else values
    return make_dist(known, size, names, {**more, "class": class_attr(("dissimilarity", "dist"))})


def _column_types(frame: RList, declared: RList) -> list[str]:
    types = []
    for place, column in enumerate(frame, start=1):
        if not is_number_like(column) and not is_factor(column):
            raise RError(f"invalid type character for column numbers {place}")
        plain = "A" if isinstance(boxed(column), Logical) else "I"
        types.append("O" if inherits(column, "ordered") else "N" if is_factor(column) else plain)
    for name, columns in declared.items():
        if name not in _DECLARED_TYPES:
            raise not_supported(f"type '{name}'")
        is_named = isinstance(boxed(columns), Character)
        for place in (
            map(frame.position, as_strings(columns)) if is_named else as_integers(columns) - 1
        ):
            if not 0 <= place < len(types):
                raise RError(f"type${name} must refer to columns of x")
            types[place] = _DECLARED_TYPES[name]
    return types


def _on_scale(r: Evaluator, column: Array, kind: str) -> Array:
    """Ratios as their logarithms, or as the ranks of their distinct values."""
    return as_doubles(r.call({"L": "log10", "T": "factor"}.get(kind, "c"), column))


@builtin(
    'daisy(x, metric = c("euclidean", "manhattan", "gower"), stand = FALSE, type = list(),'
    " weights, warnBin = warnType, warnAsym = warnType, warnConst = warnType, warnType = TRUE)",
    ignore=("warnBin", "warnAsym", "warnConst", "warnType"),
)
def daisy(
    r: Evaluator, x: Value, metric: Choice, stand: bool, type: RList, weights: Doubles | None
) -> Value:
    """Dissimilarities between rows; Gower's, unless every column is numeric."""
    frame = x if isinstance(x, RList) and is_frame(x) else r.call("as.data.frame", x)
    types, cells = _column_types(frame, type), real_matrix(r.call("data.matrix", frame))
    if {"L", "T"} & set(types):
        cells = np.column_stack([_on_scale(r, *pair) for pair in zip(cells.T, types, strict=True)])
        types = ["I" if kind == "L" else kind for kind in types]
    if set(types) == {"I"} and metric != "gower":
        values = distances.pairwise(standardised(cells) if stand else cells, metric)
        return dissimilarity(values, len(cells), axis_names(x, 0), {"Metric": metric})
    cells = cells - [is_factor(v) and kind == "A" for v, kind in zip(frame, types, strict=True)]
    values = medoids.gower(
        cells, "".join(types), np.resize(1.0 if weights is None else weights, len(types))
    )
    more: Attrs = {"Metric": "mixed", "Types": strings(types)}
    return dissimilarity(values, len(cells), axis_names(x, 0), more)


def _footer(x: Value) -> list[str]:
    metric, types = as_strings(attr(x, "Metric") or "unspecified")[0], attr(x, "Types")
    listed = "" if types is None else f";  Types = {', '.join(as_strings(types))} "
    return [f"Metric :  {metric} {listed}", f"Number of objects : {dist_size(x)}"]


@method("print.dissimilarity(x, ...)", visible=False)
def print_dissimilarity(r: Evaluator, out: Console, x: Value, dots: Dots) -> Value:
    """Show the dissimilarities, and how they were measured."""
    out.line("Dissimilarities :")
    r.call("print.dist", x, dots)
    out.lines(["", *_footer(x)])
    return x


@method('summary.dissimilarity(object, digits = max(3, getOption("digits") - 2), ...)')
def summary_dissimilarity(r: Evaluator, object: Value, digits: int) -> Value:
    """The quartiles and mean of the dissimilarities."""
    return named_list(
        {"summ": r.call("summary", as_doubles(object), digits=digits), "dist": object},
        "summary.dissimilarity",
    )


@method("print.summary.dissimilarity(x, ...)", visible=False)
def print_summary_dissimilarity(out: Console, x: RList, dots: Dots) -> Value:
    """Show the quartiles of the dissimilarities."""
    out.line(f"{len(as_doubles(x['dist']))} dissimilarities, summarized :")
    out.show(x["summ"], dots)
    out.lines(_footer(x["dist"]))
    return x
