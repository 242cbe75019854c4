"""Growing a random forest, and predicting from it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import numpy as np

from rlite.estimation.learning import forest as engine
from rlite.estimation.random.sampling import sample_positions
from rlite.estimation.random.stream import RandomStream
from rlite.formula.frame import model_frame, named_response, prediction_frame
from rlite.formula.terms import delete_response, read_terms
from rlite.library.api import (
    MISSING,
    Between,
    Count,
    DataFrame,
    Dots,
    Doubles,
    Evaluator,
    Integers,
    MatchedCall,
    Missing,
    Quoted,
    RError,
    Value,
    generic,
    method,
    warn,
)
from rlite.library.stats.components import called, with_parts
from rlite.runtime.attributes import inherits, is_number_like, set_attr
from rlite.runtime.build import Labels, boxed, doubles, matrix, named_list, strings
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.factors import as_factor, factor_codes, is_factor, levels_of, make_factor
from rlite.runtime.frames import make_frame, row_count, row_names
from rlite.runtime.ordering import match
from rlite.runtime.seed import random_stream
from rlite.runtime.values import NA_REAL, Array, Character, RList, length

generic(__name__, "randomForest(x, ...)")


def _coding(column: Value, y: Array, classes: int) -> Value:
    """The number that stands for each level of a factor; NULL for a numeric predictor."""
    if not is_factor(column) and not isinstance(boxed(column), Character):
        return None
    factor = as_factor(column)
    levels = levels_of(factor)
    if inherits(column, "ordered") or factor.has_na():
        return doubles(np.arange(len(levels)), levels)
    return doubles(engine.level_ranks(factor_codes(factor), len(levels), y, classes), levels)


def _encoded(x: RList, codings: RList) -> Array:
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
    return engine.standardised(_encoded(x, forest["xlevels"]), centre, spread)


def _bags(
    stream: RandomStream, groups: list[Array], sizes: Array, replace: bool, count: int
) -> Iterator[Array]:
    if len(sizes) != len(groups):
        raise RError("sampsize has too many elements.")
    pairs = list(zip(groups, sizes.tolist(), strict=True))
    if any(
        size < 1 or (size > len(rows) and (not replace or len(groups) > 1)) for rows, size in pairs
    ):
        raise RError("sampsize can not be larger than class frequency")
    for _ in range(count):
        draws = [rows[sample_positions(stream, len(rows), size, replace)] for rows, size in pairs]
        yield np.concatenate(draws)


def _as_response(values: Array, levels: Array | None, names: Labels) -> Value:
    if levels is None:
        return doubles(np.where(np.isnan(values), NA_REAL, values), names)
    return make_factor(np.nan_to_num(values, nan=-1).astype(int), levels, names=names)


def _vote_matrix(tally: engine.Tally, levels: Array, names: Labels, as_shares: bool) -> Value:
    votes = tally.totals / tally.times[:, None] if as_shares else tally.totals
    return set_attr(matrix(votes, names, levels), "class", strings(["matrix", "array", "votes"]))


def _results(
    tally: engine.Tally, levels: Array | None, names: Labels, title: str
) -> dict[str, Any]:
    parts: dict[str, Any] = {"predicted": _as_response(tally.predicted(), levels, names)}
    errors = np.array(tally.errors)
    if tally.y is not None and levels is None:
        parts |= {"mse": errors[:, 0], "rsq": 1 - errors[:, 0] / tally.y.var()}
    elif tally.y is not None and levels is not None:
        table, seen = np.zeros((len(levels), len(levels))), tally.times > 0
        np.add.at(table, (tally.y[seen].astype(int), tally.predicted()[seen].astype(int)), 1)
        parts["err.rate"] = matrix(errors, None, [title, *levels])
        parts["confusion"] = matrix(
            np.column_stack((table, errors[-1, 1:])), levels, [*levels, "class.error"]
        )
    if levels is not None:
        parts["votes"] = _vote_matrix(tally, levels, names, True)
    return parts


def _importance(
    purities: Array, losses: list[Array], levels: Array | None, names: Any
) -> dict[str, Any]:
    last = "IncNodePurity" if levels is None else "MeanDecreaseGini"
    if not losses:
        return {"importance": matrix(purities[:, None], names, [last]), "importanceSD": None}
    titles = ["%IncMSE"] if levels is None else [*levels, "MeanDecreaseAccuracy"]
    errors = np.std(losses, axis=0) / math.sqrt(len(losses))
    return {
        "importance": matrix(
            np.column_stack((np.mean(losses, axis=0), purities)), names, [*titles, last]
        ),
        "importanceSD": doubles(errors, names) if levels is None else matrix(errors, names, titles),
    }


def _proximity(trees: list[engine.Grown], x: Array, names: Labels) -> Value:
    """How often two rows share a leaf, among the trees for which both were out of the bag."""
    together, chances = np.zeros((2, len(x), len(x)))
    for grown in trees:
        leaves, both = engine.leaves_reached(grown.tree, x), np.outer(*[grown.in_bag == 0] * 2)
        together += both & np.equal.outer(leaves, leaves)
        chances += both
    return matrix(np.maximum(together / np.maximum(chances, 1), np.eye(len(x))), names, names)


def _target(y: Value, rows: int) -> tuple[Array, Array | None]:
    """The response, with classes counted from 0, and the classes' names."""
    if length(y) != rows or not rows:
        raise RError("length of response must be the same as predictors")
    if not is_factor(y) and not is_number_like(y):
        raise RError("the response must be a factor or numeric")
    if not np.isfinite(values := as_doubles(y)).all():
        raise RError("NA not permitted in response")
    distinct = len(np.unique(values))
    if not is_factor(y):
        if distinct <= 5:
            warn(
                "The response has five or fewer unique values."
                "  Are you sure you want to do regression?"
            )
        return values, None
    if distinct < 2:
        raise RError("Need at least two classes to do classification.")
    if distinct < len(levels_of(y)):
        raise RError("Can't have empty classes in y.")
    return values - 1, levels_of(y)


@method(
    "randomForest.default(x, y, xtest = NULL, ytest = NULL, ntree = 500, mtry, weights = NULL,"
    " replace = TRUE, classwt = NULL, cutoff, strata = NULL, sampsize, nodesize, maxnodes = NULL,"
    " importance = FALSE, localImp = FALSE, nPerm = 1, proximity = FALSE, oob.prox,"
    " norm.votes = TRUE,"
    " do.trace = FALSE, keep.forest = TRUE, corr.bias = FALSE, keep.inbag = FALSE, ...)",
    ignore=("do.trace", "keep.forest"),
)
def random_forest(
    r: Evaluator,
    call: MatchedCall,
    x: DataFrame,
    y: Value,
    xtest: DataFrame | None,
    ytest: Value,
    ntree: Annotated[int, Between(1)],
    mtry: float | None,
    replace: bool,
    cutoff: Doubles | None,
    strata: Value,
    sampsize: Integers | None,
    nodesize: Count | None,
    maxnodes: Annotated[int, Between(2)] | None,
    importance: bool,
    proximity: bool,
    keep_inbag: bool,
) -> RList:
    """Average many trees, each grown on a resample with a random choice of predictors."""
    rows, width, stream = row_count(x), len(x), random_stream(r)
    target, levels = _target(y, rows)
    classes = 0 if levels is None else len(levels)
    codings = named_list({name: _coding(column, target, classes) for name, column in x.items()})
    if not np.isfinite(cells := _encoded(x, codings)).all():
        raise RError("NA not permitted in predictors")
    mtry = (math.isqrt(width) if classes else max(width // 3, 1)) if mtry is None else mtry
    if not 1 <= mtry <= width:
        warn("invalid mtry: reset to within valid range")
    tries = max(1, min(width, round(mtry)))
    cutoff = np.full(classes, 1 / max(classes, 1)) if cutoff is None else cutoff
    if len(cutoff) != classes or np.any(cutoff <= 0):
        raise RError("Incorrect cutoff specified.")
    sizes = (
        np.array([rows if replace else math.ceil(0.632 * rows)]) if sampsize is None else sampsize
    )
    stratum = factor_codes(as_factor(strata or y)) if len(sizes) > 1 else np.zeros(rows, int)
    groups = [np.flatnonzero(stratum == code) for code in range(stratum.max() + 1)]
    spread = np.where(np.ptp(cells, axis=0) > 0, cells.std(axis=0), 1)
    forest = named_list(
        {"xlevels": codings, "centre": np.median(cells, axis=0), "spread": spread, "cutoff": cutoff}
    )
    inputs, names = forest_inputs(forest, x), row_names(x)
    settings = engine.Settings(classes, tries, nodesize or (1 if classes else 5), maxnodes)
    bags = _bags(stream, groups, sizes, replace, ntree)
    trees = list(engine.grow(inputs, target, bags, settings, int(stream.uniform() * 2**32)))
    tally, losses = engine.Tally(target, rows, classes, cutoff), []
    for grown in trees:
        held = np.flatnonzero(grown.in_bag == 0)
        tally.add(held, engine.tree_predictions(grown.tree, inputs[held]))
        if importance:
            losses.append(
                engine.permutation_losses(grown.tree, inputs[held], target[held], classes, stream)
            )
    # A tree is kept with a column for each node, which is how it lies in memory.
    forest = with_parts(forest, {"trees": RList([matrix(grown.tree.T) for grown in trees])})
    test = None
    if xtest is not None:
        truth = None if ytest is None else as_doubles(ytest) - (classes > 0)
        test = _results(
            forest_tally(forest, forest_inputs(forest, xtest), truth),
            levels,
            row_names(xtest),
            "Test",
        )
    parts = {
        "call": called(call, "randomForest"),
        "type": "classification" if classes else "regression",
        **_results(tally, levels, names, "OOB"),
        "oob.times": tally.times,
        **({"classes": levels} if classes else {}),
        **_importance(np.mean([grown.purity for grown in trees], axis=0), losses, levels, x.names),
        "localImportance": None,
        "proximity": _proximity(trees, inputs, names) if proximity else None,
        "ntree": float(ntree),
        "mtry": float(tries),
        "forest": forest,
        **({} if classes else {"coefs": None}),
        "y": y,
        "test": test,
        "inbag": matrix(np.array([grown.in_bag for grown in trees]).T, names)
        if keep_inbag
        else None,
    }
    return named_list(parts, "randomForest")


def _predictors(frame: RList) -> RList:
    """The variables of a model frame that some term uses."""
    model = read_terms(frame.attr("terms"))
    used = sorted({place for term in model.codings for place, _ in term})
    return make_frame([frame.items()[place] for place in used], frame.attr("row.names"))


@method("randomForest.formula(formula, data = NULL, ..., subset, na.action = na.fail)")
def random_forest_formula(
    r: Evaluator,
    call: MatchedCall,
    formula: Value,
    data: Value,
    dots: Dots,
    subset: Quoted | None,
    na_action: Value,
) -> Value:
    """A random forest for a formula's response."""
    frame = model_frame(r, formula, data, subset, na_action)
    fit = r.call("randomForest.default", _predictors(frame), named_response(frame), dots)
    about = {"call": called(call, "randomForest"), "terms": frame.attr("terms")}
    fit = with_parts(fit, {**about, "na.action": frame.attr("na.action")})
    return set_attr(fit, "class", strings(["randomForest.formula", "randomForest"]))


def each_tree(forest: RList) -> Iterator[Array]:
    return (as_doubles(tree).reshape(-1, tree.dim[0]) for tree in forest["trees"])


def forest_tally(forest: RList, inputs: Array, truth: Array | None = None) -> engine.Tally:
    """The votes of all trees on the rows that are complete."""
    cutoff, complete = as_doubles(forest["cutoff"]), np.flatnonzero(~np.isnan(inputs).any(axis=1))
    tally, known = engine.Tally(truth, len(inputs), len(cutoff), cutoff), inputs[complete]
    for tree in each_tree(forest):
        tally.add(complete, engine.tree_predictions(tree, known))
    return tally


def new_predictors(r: Evaluator, fit: RList, newdata: Value) -> RList:
    frame = r.call("as.data.frame", newdata)
    if fit["terms"] is None:
        return frame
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
    forest, x = object["forest"], new_predictors(r, object, newdata)
    inputs, names = forest_inputs(forest, x), row_names(x)
    tally = forest_tally(forest, inputs)
    tally.cutoff = tally.cutoff if cutoff is None else cutoff
    if wants_votes and levels is not None:
        result = _vote_matrix(tally, levels, names, norm_votes or type == "prob")
    else:
        result = _as_response(tally.predicted(), levels, names)
    if not predict_all:
        return result
    each = np.array([engine.tree_predictions(tree, inputs) for tree in each_tree(forest)]).T
    individual = matrix(each if levels is None else levels[each.astype(int)], names)
    return named_list({"aggregate": result, "individual": individual})
