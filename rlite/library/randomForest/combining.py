"""Joining forests, and choosing how many predictors to give one."""

from __future__ import annotations

import math
from typing import Annotated, Any

import numpy as np

from rlite.estimation.learning.forest import LEFT, SPLIT, VARIABLE
from rlite.estimation.random.sampling import sample_positions
from rlite.library.api import (
    MISSING,
    Between,
    Caller,
    DataFrame,
    Dots,
    Evaluator,
    Missing,
    RError,
    Value,
    builtin,
)
from rlite.library.randomForest.prediction import as_response, each_tree, with_trees
from rlite.library.stats.matrix_arguments import real_matrix
from rlite.runtime.attributes import inherits, names_of
from rlite.runtime.build import doubles, from_array, named_list
from rlite.runtime.code import Call
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.factors import is_factor, levels_of
from rlite.runtime.frames import row_count
from rlite.runtime.identity import identical
from rlite.runtime.seed import random_stream
from rlite.runtime.values import Array, RList, length

_OF_ONE_FOREST = ("err.rate", "confusion", "mse", "rsq")


def _trees_in_units(forest: RList, first: RList) -> list[Array]:
    """A forest's trees, with their cuts in the units that another scales its predictors to."""
    if not identical(forest["xlevels"], first["xlevels"]):
        raise RError("Unequal numbers of predictor variables, or unlike codes of their levels.")
    spread = as_doubles(first["spread"])
    scales = as_doubles(forest["spread"]) / spread
    shifts = (as_doubles(forest["centre"]) - as_doubles(first["centre"])) / spread
    trees = [tree.copy() for tree in each_tree(forest)]
    for tree in trees:
        forks = tree[:, LEFT] >= 0
        used = tree[forks, VARIABLE].astype(np.intp)
        tree[forks, SPLIT] = tree[forks, SPLIT] * scales[used] + shifts[used]
    return trees


def _pooled(fits: list[RList], name: str, weights: Any, power: float = 1) -> Value:
    """The weighted sum of some power of a part, and then its root; NULL if any fit lacks it."""
    if any(fit[name] is None or length(fit[name]) != length(fits[0][name]) for fit in fits):
        return None
    terms = np.nan_to_num(np.array([as_doubles(fit[name]) for fit in fits]) ** power)
    return from_array(
        (terms * weights).sum(axis=0) ** (1 / power), getattr(fits[0][name], "attrs", None)
    )


def _out_of_bag(fits: list[RList]) -> dict[str, Value]:
    """What all the trees predict for the rows that they held out, if those are the same rows."""
    first = fits[0]
    if not all(identical(fit["y"], first["y"]) for fit in fits):
        return {"predicted": None, "votes": None, "oob.times": None}
    times = np.array([as_doubles(fit["oob.times"]) for fit in fits])
    shares, parts = times / times.sum(axis=0), {"oob.times": doubles(times.sum(axis=0))}
    if first["classes"] is None:
        return {**parts, "predicted": _pooled(fits, "predicted", shares)}
    are_counts = np.nanmax(as_doubles(first["votes"])) > 1
    votes = _pooled(fits, "votes", 1 if are_counts else np.tile(shares, length(first["classes"])))
    cutoff = 1 if first["forest"] is None else as_doubles(first["forest"]["cutoff"])
    best = (real_matrix(votes) / cutoff).argmax(axis=1)
    predicted = as_response(best, as_strings(first["classes"]), names_of(first["predicted"]))
    return {**parts, "votes": votes, "predicted": predicted}


@builtin("combine(...)")
def combine(dots: Dots) -> Value:
    """One forest with the trees of several. It has no curves of error."""
    fits: list[Any] = list(dots)
    if not fits or not all(inherits(fit, "randomForest") for fit in fits):
        raise RError("Argument must be a list of randomForest objects")
    if not all(identical(fit["classes"], fits[0]["classes"]) for fit in fits):
        raise RError("the forests must have the same classes")
    forest, sizes = None, np.array([as_doubles(fit["ntree"]) for fit in fits])
    if all(fit["forest"] for fit in fits):
        trees = [tree for fit in fits for tree in _trees_in_units(fit["forest"], fits[0]["forest"])]
        forest = with_trees(fits[0]["forest"], trees)
    shares = sizes / sizes.sum()
    parts = {
        "ntree": sizes.sum(),
        "forest": forest,
        "importance": _pooled(fits, "importance", shares),
        "importanceSD": _pooled(fits, "importanceSD", shares**2, 2),
        "localImportance": _pooled(fits, "localImportance", shares),
        "proximity": _pooled(fits, "proximity", shares),
        "test": None,
        "inbag": None,
    }
    merged = dict(fits[0].items()) | parts | _out_of_bag(fits)
    return named_list({k: v for k, v in merged.items() if k not in _OF_ONE_FOREST}, fits[0].classes)


@builtin("grow(x, how.many, ...)")
def grow(r: Evaluator, caller: Caller, x: RList, how_many: Annotated[int, Between(1)]) -> Value:
    """A forest with more trees, which are grown by repeating its call."""
    if not inherits(x, "randomForest"):
        raise RError("'x' must be a randomForest object")
    kept = [(name, value) for name, value in x["call"].items() if name != "ntree"]
    names, values = zip(*kept, ("ntree", how_many), strict=True)
    return combine(Dots([x, r.eval(Call(x["call"].function, values, names), caller)]))


def _sizes(width: int, scale: str, step: float) -> list[int]:
    if scale == "log" and 0 < step < 1:
        counts = np.rint(width * step ** np.arange(math.floor(math.log(width) / -math.log(step))))
        return list(dict.fromkeys([width, *counts.astype(int).tolist(), 1]))
    if scale == "log" or not step <= -1:
        raise RError("'step' must be between 0 and 1 on the log scale, and else negative")
    return list(range(width, 0, int(step)))


@builtin(
    'rfcv(trainx, trainy, cv.fold = 5, scale = "log", step = 0.5, mtry, recursive = FALSE, ...)'
)
def errors_by_size(
    r: Evaluator, trainx: DataFrame, trainy: Value, cv_fold: Annotated[int, Between(2)], scale: str,
    step: float, mtry: Value | Missing, recursive: bool, dots: Dots,
) -> Any:  # fmt: skip
    """The cross-validated error of forests on fewer and fewer of the most important predictors."""
    if not len(trainx) or not 0 < row_count(trainx) == length(trainy):
        raise RError("length of response must be the same as predictors")
    y = as_doubles(trainy) - is_factor(trainy)
    sizes, folds = _sizes(len(trainx), scale, step), np.empty(len(y), np.intp)
    shuffled = sample_positions(random_stream(r), len(y))
    strata = y if is_factor(trainy) else y.argsort().argsort() * 5 // len(y)
    folds[shuffled[strata[shuffled].argsort(kind="stable")]] = np.arange(len(y)) % cv_fold
    guesses = np.empty((len(sizes), len(y)))
    for fold in range(min(cv_fold, len(y))):
        ranked, held = np.arange(1, len(trainx) + 1), folds == fold
        for row, size in zip(guesses, sizes, strict=True):
            known, unknown = (
                r.call("[", trainx, rows, ranked[:size], drop=False) for rows in (~held, held)
            )
            tries = max(math.isqrt(size), 1) if mtry is MISSING else r.call(mtry, size)
            is_ranking = recursive or size == len(trainx)
            response = r.call("[", trainy, ~held)
            fit = r.call("randomForest", known, response, dots, mtry=tries, importance=is_ranking)
            row[held] = as_doubles(r.call("predict", fit, unknown)) - is_factor(trainy)
            if is_ranking:
                ranked = ranked[(-real_matrix(fit["importance"])[:, -2]).argsort(kind="stable")]
    losses, names = guesses != y if is_factor(trainy) else (guesses - y) ** 2, list(map(str, sizes))
    levels = levels_of(trainy) if is_factor(trainy) else None
    predicted = {
        name: as_response(row, levels, None) for name, row in zip(names, guesses, strict=True)
    }
    errors = doubles(losses.mean(axis=1), names)
    return {"n.var": doubles(sizes), "error.cv": errors, "predicted": named_list(predicted)}
