"""Predicting from a random forest."""

from __future__ import annotations

from typing import Literal

import numpy as np

from rlite.estimation.learning import forest as engine
from rlite.estimation.learning import voting
from rlite.formula.frame import prediction_frame
from rlite.formula.terms import delete_response
from rlite.library.api import (
    MISSING,
    Doubles,
    Evaluator,
    Missing,
    RError,
    Value,
    method,
)
from rlite.runtime.attributes import set_attr
from rlite.runtime.build import (
    Labels,
    boxed,
    doubles,
    integers,
    matrix,
    named_list,
    numbered,
    shape_attrs,
    strings,
)
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.factors import is_factor, make_factor
from rlite.runtime.frames import row_count, row_names
from rlite.runtime.ordering import match
from rlite.runtime.subassign import with_parts
from rlite.runtime.values import NA_REAL, Array, Atomic, Double, RList, length


def encoded(x: RList, codings: RList) -> Array:
    if not all(name in x for name, _ in codings.items()):
        raise RError("variables in the training data missing in newdata")
    columns = []
    for name, coding in codings.items():
        if coding is None:
            if is_factor(x[name]):
                raise RError(
                    "Type of predictors in new data do not match that of the training data."
                )
            columns.append(as_doubles(x[name]))
            continue
        places = match(x[name], coding.attr("names"))
        if np.any((places < 0) & ~boxed(x[name]).na_mask()):
            raise RError("New factor levels not present in the training data")
        columns.append(np.append(coding.data, np.nan)[places])
    if any(len(column) != row_count(x) for column in columns):
        raise RError("each predictor must be a single column")
    return np.column_stack(columns)


def forest_inputs(forest: RList, x: RList) -> Array:
    centre, spread = as_doubles(forest["centre"]), as_doubles(forest["spread"])
    return engine.standardised(encoded(x, forest["xlevels"]), centre, spread)


def as_response(values: Array, levels: Array | None, names: Labels) -> Value:
    if levels is None:
        return doubles(np.where(np.isnan(values), NA_REAL, values), names)
    return make_factor(np.nan_to_num(values, nan=-1).astype(int), levels, names=names)


def vote_matrix(tally: voting.Tally, levels: Array, names: Labels, as_shares: bool) -> Value:
    votes = tally.totals / tally.times[:, None] if as_shares else tally.totals
    return set_attr(matrix(votes, names, levels), "class", strings(["matrix", "array", "votes"]))


def kept_forest(fit: RList) -> RList:
    if fit["forest"] is None:
        raise RError("No forest component in the object")
    return fit["forest"]


def each_tree(forest: RList, part: slice = slice(None)) -> list[Array]:
    trees = forest["trees"].data[part]
    return [as_doubles(tree).reshape(-1, engine.PREDICTION + 1) for tree in trees]


def with_trees(forest: RList, trees: list[Array]) -> RList:
    """A tree is kept with a column for each node, which is how it lies in memory."""
    sizes = list(map(len, trees))
    kept = RList([Double(tree.ravel(), shape_attrs(tree.shape[::-1])) for tree in trees])
    counts: dict[str, Value] = {
        "ndbigtree": integers(sizes),
        "nrnodes": max(sizes),
        "ntree": float(len(trees)),
    }
    return with_parts(forest, {**counts, "trees": kept})


def proximities(trees: list[Array], skipped: Array, x: Array, names: Labels) -> Value:
    """How often two rows share a leaf, among the trees that skip neither."""
    is_used = 1.0 - skipped
    shares = voting.shared_leaves(trees, x, skipped) / np.maximum(is_used.T @ is_used, 1)
    return matrix(np.maximum(shares, np.eye(len(x))), names, names)


def forest_tally(forest: RList, inputs: Array, truth: Array | None = None) -> voting.Tally:
    """The votes of all trees on the rows that are complete."""
    return voting.Tally(each_tree(forest), inputs, truth, as_doubles(forest["cutoff"]))


def new_predictors(r: Evaluator, fit: RList, newdata: Value) -> RList:
    is_row = isinstance(newdata, Atomic) and newdata.dim is None
    frame = r.call("as.data.frame", newdata := r.call("t", newdata) if is_row else newdata)
    if fit["terms"] is None:
        names = kept_forest(fit)["xlevels"].attr("names")
        is_by_place = r.call("colnames", newdata) is None and len(frame) == length(names)
        return frame.with_attrs({"names": names}) if is_by_place else frame
    terms = delete_response(fit["terms"]).with_attrs({"dataClasses": None})
    labels = as_strings(terms.attr("term.labels"))
    return prediction_frame(
        r.call("terms", r.call("reformulate", labels, env=terms.attr(".Environment"))), frame
    )


@method(
    'predict.randomForest(object, newdata, type = "response", norm.votes = TRUE,'
    " predict.all = FALSE, proximity = FALSE, nodes = FALSE, cutoff, ...)"
)
def predict_forest(
    r: Evaluator,
    object: RList,
    newdata: Value | Missing,
    type: Literal["response", "prob", "vote", "class"],
    norm_votes: bool,
    predict_all: bool,
    proximity: bool,
    nodes: bool,
    cutoff: Doubles | None,
) -> Value:
    """The forest's prediction for new rows; without them, the out-of-bag predictions."""
    levels = None if object["classes"] is None else as_strings(object["classes"])
    wants_votes = type in ("prob", "vote")
    if wants_votes and levels is None:
        raise RError("'prob' or 'vote' not meaningful for regression")
    if newdata is MISSING:
        return r.call(
            "napredict", object["na.action"], object["votes" if wants_votes else "predicted"]
        )
    forest, x = kept_forest(object), new_predictors(r, object, newdata)
    inputs, names = forest_inputs(forest, x), row_names(x)
    tally = forest_tally(forest, inputs)
    tally.cutoff = tally.cutoff if cutoff is None else cutoff
    if wants_votes and levels is not None:
        result = vote_matrix(tally, levels, names, norm_votes or type == "prob")
    else:
        result = as_response(tally.predicted(), levels, names)
    if not (predict_all or proximity or nodes):
        return result
    is_complete, trees = ~np.isnan(inputs).any(axis=1), each_tree(forest)
    inputs, rows = inputs[is_complete], names.data[is_complete]
    leaves, each = voting.descend(trees, inputs)
    if predict_all:
        individual = matrix(each.T if levels is None else levels[each.T.astype(int)], rows)
        result = named_list({"aggregate": result, "individual": individual})
    if proximity:
        nearness = proximities(trees, np.zeros(leaves.shape, bool), inputs, rows)
        result = named_list({"predicted": result, "proximity": nearness})
    ends = matrix(leaves.T + 1, rows, numbered(len(trees))) if nodes else None
    return boxed(result).with_attrs({"nodes": ends})
