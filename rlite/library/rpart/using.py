"""Predicting from a tree, and pruning it."""

from __future__ import annotations

from typing import Literal

import numpy as np

from rlite.estimation.learning.splitting import Tree
from rlite.estimation.learning.trees import Node, final_nodes, linked
from rlite.formula.frame import named_response, prediction_frame
from rlite.formula.terms import delete_response
from rlite.library.api import (
    MISSING,
    Choice,
    Evaluator,
    Integers,
    Missing,
    RError,
    Value,
    builtin,
    generic,
    method,
    warn,
)
from rlite.library.base.linear_algebra import axis_names
from rlite.library.rpart.fitting import (
    LEAF,
    importance_of,
    predictor_matrix,
    predictors,
    read_control,
)
from rlite.library.stats.matrix_arguments import real_matrix
from rlite.runtime.attributes import names_of
from rlite.runtime.build import doubles, from_array, integers, matrix, strings
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.factors import make_factor
from rlite.runtime.frames import row_names, take_rows
from rlite.runtime.ordering import match, match_items
from rlite.runtime.subassign import with_parts
from rlite.runtime.values import Array, RList, length


def variable_names(fit: RList) -> list[str]:
    if fit["frame"] is None or fit["ordered"] is None:
        raise RError('Not a legitimate "rpart" object')
    return list(fit["ordered"].names)


def _level_counts(fit: RList) -> Array:
    return np.array([length(fit.attr("xlevels")[name]) for name in variable_names(fit)])


def _stored_splits(fit: RList) -> tuple[Array, Array]:
    levels = _level_counts(fit)
    table = np.empty((0, 5)) if fit["splits"] is None else real_matrix(fit["splits"])
    count, kind, merit, index, adjusted = table.T
    names = axis_names(fit["splits"], 0) if len(table) else ()
    variables = match_items(list(() if names is None else names), variable_names(fit))
    is_factor, subsets = levels[variables] > 0, np.zeros((len(table), levels.max()), np.int8)
    if is_factor.any():
        subsets[is_factor] = real_matrix(fit["csplit"])[index[is_factor].astype(int) - 1] - 2
    return np.column_stack((variables, index, kind * ~is_factor, merit, count, adjusted)), subsets


def _stored_tree(fit: RList) -> Tree:
    """The tree that the tables of a fit describe; every factor is split by its levels."""
    (splits, subsets), table = _stored_splits(fit), fit["frame"]
    own = [as_doubles(table[name]) for name in ("n", "wt", "dev", "yval", "complexity")]
    is_fork, numbers = as_strings(table["var"]) != LEAF, as_doubles(table.attr("row.names"))
    primaries, surrogates = is_fork + as_doubles(table["ncompete"]), as_doubles(table["nsurrogate"])
    lefts, rights = (match(doubles(2 * numbers + side), doubles(numbers)) for side in (0, 1))
    sizes, follows = primaries + surrogates, lefts == np.arange(1, len(lefts) + 1)
    if sizes.sum() != len(splits) or not np.array_equal(is_fork, follows & (rights > lefts)):
        raise RError('Not a legitimate "rpart" object')
    usual = np.sign(own[0][rights] - own[0][lefts])
    nodes = np.column_stack((*own, sizes.cumsum() - sizes, primaries, surrogates, rights, usual))
    return Tree(np.ascontiguousarray(nodes), np.ascontiguousarray(splits), subsets)


def read_tree(fit: RList) -> Node:
    return linked(_stored_tree(fit), _level_counts(fit))


def class_shares(fit: RList) -> Array:
    """For each node, the probability of each class."""
    count = len(as_strings(fit.attr("ylevels")))
    return real_matrix(fit["frame"]["yval2"])[:, 1 + count : 1 + 2 * count]


@method(
    'predict.rpart(object, newdata, type = c("vector", "prob", "class", "matrix"),'
    " na.action = na.pass, ...)"
)
def predict_rpart(
    r: Evaluator,
    object: RList,
    newdata: Value | Missing,
    type: Literal["vector", "prob", "class", "matrix"] | Missing,
    na_action: Value,
) -> Value:
    """The mean, the class or the classes' probabilities in the leaf that each case reaches."""
    if newdata is MISSING:
        places, names = as_integers(object["where"]) - 1, object["where"].attr("names")
    else:
        terms = delete_response(object["terms"])
        frame = prediction_frame(terms, newdata, object.attr("xlevels"), na_action)
        columns = predictors(frame)
        x = predictor_matrix(columns) - as_doubles(object["ordered"])[:, None]
        policy = read_control(object["control"]).usesurrogate
        places, names = final_nodes(_stored_tree(object), x, policy), row_names(frame)
    table, classes = object["frame"], object.attr("ylevels")
    if classes is None and type in ("prob", "class"):
        raise RError('Invalid prediction for "rpart" object')
    if classes is None or type == "vector":
        result: Value = doubles(as_doubles(table["yval"])[places], names)
    elif type == "class":
        result = make_factor(as_integers(table["yval"])[places] - 1, classes, names=names)
    elif type == "matrix":
        result = matrix(real_matrix(table["yval2"])[places], names)
    else:
        result = matrix(class_shares(object)[places], names, classes)
    return r.call("napredict", object["na.action"], result) if newdata is MISSING else result


@method('residuals.rpart(object, type = c("usual", "pearson", "deviance"), ...)')
def residuals_rpart(r: Evaluator, object: RList, type: Choice) -> Value:
    """The response minus its leaf's mean; for classes, a measure of how unlikely its class was."""
    response = object["y"]
    if response is None:
        response = named_response(r.call("model.frame", object))
    y, places = as_doubles(response), as_integers(object["where"]) - 1
    fitted = as_doubles(object["frame"]["yval"])[places]
    if object.attr("ylevels") is None:
        residuals = y - fitted
    elif type == "usual":
        residuals = real_matrix(object["parms"]["loss"])[y.astype(int) - 1, fitted.astype(int) - 1]
    else:
        chances = class_shares(object)[places, y.astype(int) - 1]
        residuals = (1 - chances) / chances if type == "pearson" else -2 * np.log(chances)
    return r.call("naresid", object["na.action"], doubles(residuals, names_of(response)))


generic(__name__, "prune(tree, ...)")


@method("prune.rpart(tree, cp, ...)")
def prune_rpart(r: Evaluator, tree: RList, cp: float) -> Value:
    """Cut off the splits whose complexity is at most `cp`."""
    is_fork = as_strings(tree["frame"]["var"]) != LEAF
    stays = is_fork & (as_doubles(tree["frame"]["complexity"]) > cp)
    if np.array_equal(stays, is_fork):
        return tree
    steps = real_matrix(tree["cptable"]).copy()
    count = min(int(np.sum(steps[:, 0] > cp)) + 1, len(steps))
    steps[count - 1, 0], rows = cp, np.arange(len(steps)) < count
    shorter = r.call("[", from_array(steps, tree["cptable"].attrs), rows, True, drop=False)
    pruned = with_parts(_with_forks(r, tree, stays), {"cptable": shorter})
    importance = importance_of(
        _stored_tree(pruned), variable_names(tree), tree.attr("ylevels") is None
    )
    return with_parts(pruned, {"variable.importance": importance})


@builtin("snip.rpart(x, toss)")
def snip_rpart(r: Evaluator, x: RList, toss: Integers) -> Value:
    """Turn the nodes of these numbers into leaves."""
    numbers, tossed = as_integers(x["frame"].attr("row.names")).tolist(), set(toss.tolist())
    if absent := sorted(tossed.difference(numbers)):
        warn(f"Nodes {' '.join(map(str, absent))} are not in this tree")
    stays = [
        tossed.isdisjoint(number >> up for up in range(number.bit_length())) for number in numbers
    ]
    return _with_forks(r, x, (as_strings(x["frame"]["var"]) != LEAF) & stays)


def _with_forks(r: Evaluator, tree: RList, stays: Array) -> RList:
    """A tree with only these of its splits."""
    table = tree["frame"]
    numbers, is_fork = as_integers(table.attr("row.names")), as_strings(table["var"]) != LEAF
    kept = (match(integers(numbers // 2), integers(numbers[stays])) >= 0) | (numbers == 1)
    sizes = is_fork + as_integers(table["ncompete"]) + as_integers(table["nsurrogate"])
    changes: dict[str, Value] = {"var": strings(np.where(stays, as_strings(table["var"]), LEAF))}
    changes |= {
        name: integers(as_integers(table[name]) * stays) for name in ("ncompete", "nsurrogate")
    }
    where = tree["where"]
    # In this order of the nodes, the last kept one at or before a node is its kept ancestor.
    places = np.cumsum(kept)[as_integers(where) - 1]
    parts = {
        "frame": take_rows(with_parts(table, changes), np.flatnonzero(kept)),
        "where": from_array(places, where.attrs),
        "splits": r.call("[", tree["splits"], np.repeat(stays, sizes), True, drop=False),
    }
    return with_parts(tree, parts)
