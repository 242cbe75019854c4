"""Growing a random forest."""

from __future__ import annotations

import math
from typing import Annotated, Any

import numpy as np

from rlite.estimation.arrays import distinct
from rlite.estimation.descriptive import median
from rlite.estimation.learning import forest as engine
from rlite.estimation.learning import voting
from rlite.estimation.random.stream import RandomStream
from rlite.formula.frame import model_frame, named_response
from rlite.formula.matrices import as_columns
from rlite.formula.terms import read_terms
from rlite.library.api import (
    Between,
    Count,
    DataFrame,
    Dots,
    Doubles,
    Evaluator,
    Integers,
    MatchedCall,
    Quoted,
    RError,
    Value,
    generic,
    method,
    not_supported,
    warn,
)
from rlite.library.randomForest.prediction import (
    as_response,
    encoded,
    forest_inputs,
    forest_tally,
    proximities,
    vote_matrix,
    with_trees,
)
from rlite.library.randomForest.reports import progress_lines
from rlite.runtime.attributes import inherits, is_number_like, set_attr
from rlite.runtime.build import (
    Labels,
    boxed,
    doubles,
    integers,
    matrix,
    named_list,
    strings,
    without_nulls,
)
from rlite.runtime.code import Call
from rlite.runtime.coerce import as_doubles
from rlite.runtime.factors import as_factor, factor_codes, is_factor, levels_of, make_factor
from rlite.runtime.frames import make_frame, row_count, row_names
from rlite.runtime.language import called
from rlite.runtime.ordering import match
from rlite.runtime.seed import random_stream
from rlite.runtime.subassign import with_parts
from rlite.runtime.values import Array, Character, RList, length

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


def _empty_forest(x: RList, y: Array, classes: int, cutoff: Array | None) -> RList:
    """All that prediction needs but the trees."""
    codings = named_list({name: _coding(column, y, classes) for name, column in x.items()})
    if not len(x) or not np.isfinite(cells := encoded(x, codings)).all():
        raise RError("NA not permitted in predictors")
    cutoff = np.full(classes, 1 / max(classes, 1)) if cutoff is None else cutoff
    if len(cutoff) != classes or not np.all(cutoff > 0):
        raise RError("Incorrect cutoff specified.")
    spread = np.where(np.ptp(cells, axis=0) > 0, cells.std(axis=0), 1)
    parts = {"xlevels": codings, "centre": list(map(median, cells.T)), "spread": spread}
    counts = [
        length(each) if is_factor(v) and not inherits(v, "ordered") else 1
        for each, v in zip(codings, x, strict=True)
    ]
    sizes = {"ncat": integers(counts, x.names), "maxcat": max(counts), "nclass": classes or None}
    return named_list(without_nulls({**parts, "cutoff": cutoff, **sizes}))


def checked_tries(mtry: float | None, width: int, classes: int) -> int:
    if mtry is None:
        return math.isqrt(width) if classes else max(width // 3, 1)
    if not 1 <= mtry <= width:
        warn("invalid mtry: reset to within valid range")
    return round(max(1, min(width, mtry)))


def _case_weights(y: Array, classes: int, priors: Array | None) -> Array | None:
    """Weights that give the classes these shares of the whole."""
    if priors is None or not classes:
        return None
    if len(priors) != classes or not np.all(priors > 0):
        raise RError("classwt must have a positive weight for each class")
    codes = y.astype(np.intp)
    return (priors / priors.sum() * len(y) / np.bincount(codes))[codes]


def _bags(
    stream: RandomStream, strata: Value, sizes: Array | None, replace: bool, count: int,
    weights: Array | None,
) -> Array:  # fmt: skip
    """How often each tree draws each row; with several sizes, that many from each stratum."""
    total = length(strata)
    sizes = np.array([total if replace else math.ceil(0.632 * total)]) if sizes is None else sizes
    stratum = factor_codes(as_factor(strata)) if len(sizes) > 1 else np.zeros(total, int)
    groups = [np.flatnonzero(stratum == code) for code in range(stratum.max() + 1)]
    if len(sizes) != len(groups):
        raise RError("sampsize has too many elements.")
    pairs = list(zip(groups, sizes.tolist(), strict=True))
    if any(
        size < 1 or (size > len(rows) and (not replace or len(groups) > 1)) for rows, size in pairs
    ):
        raise RError("sampsize can not be larger than class frequency")
    if weights is not None and not (
        len(weights) == total and np.all((weights > 0) & (weights < np.inf))
    ):
        raise RError("there must be a positive weight for each case")
    return engine.draw_bags(stream, (count, total), pairs, replace, weights)


def _results(
    tally: voting.Tally, levels: Array | None, names: Labels, title: str, as_shares: bool
) -> dict[str, Any]:
    parts: dict[str, Any] = {"predicted": as_response(tally.predicted(), levels, names)}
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
        parts["votes"] = vote_matrix(tally, levels, names, as_shares)
    return parts


def _test_results(
    forest: RList, x: RList, y: Value, levels: Array | None, as_shares: bool
) -> dict[str, Any]:
    if y is not None and length(y) != row_count(x):
        raise RError("xtest and ytest must have the same number of cases")
    truth = None if y is None else as_doubles(y) if levels is None else match(y, strings(levels))
    tally = forest_tally(forest, forest_inputs(forest, x), truth)
    return _results(tally, levels, row_names(x), "Test", as_shares)


def _importance(
    purities: Array, losses: Array | None, levels: Array | None, names: Array | None
) -> dict[str, Any]:
    last = "IncNodePurity" if levels is None else "MeanDecreaseGini"
    if losses is None:
        return {"importance": matrix(purities[:, None], names, [last]), "importanceSD": None}
    titles = ["%IncMSE"] if levels is None else [*levels, "MeanDecreaseAccuracy"]
    errors = np.std(losses, axis=0) / math.sqrt(len(losses))
    return {
        "importance": matrix(
            np.column_stack((np.mean(losses, axis=0), purities)), names, [*titles, last]
        ),
        "importanceSD": doubles(errors, names) if levels is None else matrix(errors, names, titles),
    }


def _unsupervised(r: Evaluator, call: Call, x: RList, settings: dict[str, Any]) -> RList:
    """A forest that tells the rows from as many whose columns are drawn independently."""
    count, names = row_count(x), row_names(x)
    drawn = [(name, r.call("sample", column, count, True)) for name, column in x.items()]
    classes = make_factor(np.arange(2).repeat(count), ("1", "2"))
    both = r.call("rbind", x, make_frame(drawn), make_row_names=False)
    fit = r.call("randomForest.default", both, classes, proximity=True, **settings)
    nearness = matrix(as_columns(fit["proximity"])[:count, :count], names, names)
    blank = dict.fromkeys(("predicted", "err.rate", "confusion", "classes", "y"))
    changed = {"call": called(call, "randomForest"), "type": "unsupervised", "proximity": nearness}
    return named_list({**dict(fit.items()), **blank, **changed}, "randomForest")


def _target(y: Value, rows: int) -> tuple[Array, Array | None]:
    """The response, with classes counted from 0, and the classes' names."""
    if length(y) != rows or not rows:
        raise RError("length of response must be the same as predictors")
    if not is_factor(y) and not is_number_like(y):
        raise RError("the response must be a factor or numeric")
    if not np.isfinite(values := as_doubles(y)).all():
        raise RError("NA not permitted in response")
    count = len(distinct(values))
    if not is_factor(y):
        if count <= 5:
            warn(
                "The response has five or fewer unique values."
                "  Are you sure you want to do regression?"
            )
        return np.ascontiguousarray(values), None
    if count < 2:
        raise RError("Need at least two classes to do classification.")
    if count < len(levels_of(y)):
        raise RError("Can't have empty classes in y.")
    return values - 1, levels_of(y)


@method(
    "randomForest.default(x, y = NULL, xtest = NULL, ytest = NULL, ntree = 500, mtry,"
    " weights = NULL,"
    " replace = TRUE, classwt = NULL, cutoff, strata = NULL, sampsize, nodesize, maxnodes = NULL,"
    " importance = FALSE, localImp = FALSE, nPerm = 1, proximity = FALSE, oob.prox,"
    " norm.votes = TRUE,"
    " do.trace = FALSE, keep.forest, corr.bias = FALSE, keep.inbag = FALSE, ...)",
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
    weights: Doubles | None,
    replace: bool,
    classwt: Doubles | None,
    cutoff: Doubles | None,
    strata: Value,
    sampsize: Integers | None,
    nodesize: Count | None,
    maxnodes: Annotated[int, Between(2)] | None,
    importance: bool,
    localimp: bool,
    proximity: bool,
    oob_prox: bool | None,
    norm_votes: bool,
    do_trace: Count,
    keep_forest: bool | None,
    keep_inbag: bool,
) -> RList:
    """Average many trees, each grown on a resample with a random choice of predictors.

    With no response, the forest serves to measure the proximities of the rows.
    """
    if y is None:
        if weights is not None or localimp:
            raise not_supported("'weights' or 'localImp' without a response")
        growth = {"ntree": ntree, "replace": replace, "nodesize": nodesize, "maxnodes": maxnodes}
        more = {"mtry": mtry, "sampsize": sampsize, "importance": importance, "oob_prox": oob_prox}
        shown = {"do_trace": do_trace, "keep_forest": bool(keep_forest)}
        return _unsupervised(r, call, x, without_nulls(growth | more | shown))
    target, levels = _target(y, row_count(x))
    classes, stream, names = 0 if levels is None else len(levels), random_stream(r), row_names(x)
    forest = _empty_forest(x, target, classes, cutoff)
    inputs, tries = forest_inputs(forest, x), checked_tries(mtry, len(x), classes)
    settings = engine.Settings(classes, tries, nodesize or (1 if classes else 5), maxnodes)
    in_bag = _bags(stream, strata or y, sampsize, replace, ntree, weights)
    priors, seed = _case_weights(target, classes, classwt), int(stream.uniform() * 2**32)
    trees, purity = engine.grow(inputs, target, priors, in_bag, settings, seed)
    tally = voting.Tally(trees, inputs, target, as_doubles(forest["cutoff"]), in_bag)
    losses, local = None, np.zeros((len(inputs) * localimp, len(x)))
    if importance or localimp:
        losses = voting.permutation_losses(trees, in_bag, inputs, target, classes, stream, local)
    forest = with_trees(forest, trees)
    skipped = (in_bag > 0) & (oob_prox is not False) if proximity else None
    parts = {
        "call": called(call, "randomForest"),
        "type": "classification" if classes else "regression",
        **_results(tally, levels, names, "OOB", norm_votes),
        "oob.times": tally.times,
        **({"classes": levels} if classes else {}),
        **_importance(purity, losses, levels, x.names),
        "localImportance": matrix(local.T / np.maximum(tally.times, 1), x.names, names)
        if localimp
        else None,
        "proximity": None if skipped is None else proximities(trees, skipped, inputs, names),
        "ntree": float(ntree),
        "mtry": float(tries),
        "forest": forest if (xtest is None if keep_forest is None else keep_forest) else None,
        **({} if classes else {"coefs": None}),
        "y": y,
        "test": None if xtest is None else _test_results(forest, xtest, ytest, levels, norm_votes),
        "inbag": matrix(in_bag.T, names) if keep_inbag else None,
    }
    fit = named_list(parts, "randomForest")
    if do_trace:
        r.out.lines(progress_lines(fit, do_trace))
    return fit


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
