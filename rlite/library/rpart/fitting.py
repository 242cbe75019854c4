"""Growing a tree with `rpart`."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from rlite.estimation.learning import splitting, trees
from rlite.estimation.learning.growing import FREQUENCIES, Control
from rlite.estimation.learning.splitting import Data, Tree
from rlite.estimation.learning.trees import Grower, Node
from rlite.estimation.random.sampling import sample_positions
from rlite.formula.frame import frame_terms, model_frame, model_response, model_weights
from rlite.formula.matrices import axis_names
from rlite.library.api import (
    MISSING,
    Count,
    Dots,
    Doubles,
    Evaluator,
    Integers,
    MatchedCall,
    Missing,
    Quoted,
    RError,
    Value,
    builtin,
    not_supported,
)
from rlite.library.stats.matrix_arguments import partial_choice, real_matrix
from rlite.runtime.attributes import dim_of, inherits, set_attr
from rlite.runtime.build import (
    boxed,
    doubles,
    integers,
    logicals,
    matrix,
    named_list,
    numbered,
    strings,
)
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.factors import as_factor, is_factor, levels_of
from rlite.runtime.frames import make_frame, row_count, row_names, take_rows
from rlite.runtime.seed import random_stream
from rlite.runtime.values import Array, Character, RList, length

LEAF = "<leaf>"
SPLIT_COLUMNS = ("count", "ncat", "improve", "index", "adj")


@builtin(
    "rpart.control(minsplit = 20L, minbucket = round(minsplit/3), cp = 0.01, maxcompete = 4L,"
    " maxsurrogate = 5L, usesurrogate = 2L, xval = 10L, surrogatestyle = 0L, maxdepth = 30L, ...)"
)
def rpart_control(
    minsplit: Count | Missing,
    minbucket: float | Missing,
    cp: float,
    maxcompete: Count,
    maxsurrogate: Count,
    usesurrogate: Count,
    xval: Integers,
    maxdepth: int,
) -> RList:
    """When a tree stops growing, and how it is cross-validated."""
    if not 1 <= maxdepth <= 30:
        raise RError("Maximum depth is 30" if maxdepth > 0 else "Maximum depth must be at least 1")
    least: Any = (
        minsplit
        if minsplit is not MISSING
        else 20
        if isinstance(minbucket, Missing)
        else 3 * minbucket
    )
    parts = {
        "minsplit": least,
        "minbucket": float(round(least / 3)) if minbucket is MISSING else minbucket,
        "cp": cp,
        "maxcompete": maxcompete,
        "maxsurrogate": maxsurrogate,
        "usesurrogate": min(usesurrogate, 2),
        "surrogatestyle": 0,
        "maxdepth": maxdepth,
        "xval": xval,
    }
    return named_list(parts)


def read_control(control: RList) -> Control:
    values: Any = {name: as_doubles(control[name]).item(0) for name in Control._fields}
    return Control(**{name: v if name == "cp" else int(v) for name, v in values.items()})


def predictors(frame: RList) -> dict[str, Value]:
    """The variables of the terms, by name; text becomes a factor, and a matrix its columns."""
    model = frame_terms(frame)
    if any(len(term) > 1 for term in model.codings):
        raise RError("Trees cannot handle interaction terms")
    columns: dict[str, Value] = {}
    for place in (term[0][0] for term in model.codings):
        name, column = model.names[place], boxed(frame.data[place])
        if (dim := column.dim) is not None and len(dim) == 2 and dim[1] > 1:
            titles = axis_names(column, 1)
            for title, cells in zip(
                numbered(dim[1]) if titles is None else titles, real_matrix(column).T, strict=True
            ):
                columns[name + title] = doubles(cells)
        else:
            columns[name] = as_factor(column) if isinstance(column, Character) else column
    return columns


def _free_levels(column: Value) -> int:
    """How many levels a factor has, unless they are ordered."""
    return len(levels_of(column)) if is_factor(column) and not inherits(column, "ordered") else 0


def predictor_matrix(columns: dict[str, Value]) -> Array:
    """A row for each variable; the codes of an unordered factor count from 0."""
    return np.array(
        [as_doubles(v) - 1 if _free_levels(v) else as_doubles(v) for v in columns.values()]
    )


def usable_rows(frame: RList) -> RList:
    """Rows with a response and at least one predictor."""
    if model_response(frame) is None or not frame_terms(frame).labels:
        raise RError("a tree needs a response and at least one predictor")
    if (dim_of(model_response(frame)) or (0, 1))[-1] != 1:
        raise not_supported("a matrix as the response")
    lacks_all = np.isnan(predictor_matrix(predictors(frame))).all(axis=0)
    if (lost := boxed(model_response(frame)).na_mask() | lacks_all).all():
        raise RError("no cases have both a response and a predictor")
    if not lost.any():
        return frame
    omitted = integers(np.flatnonzero(lost) + 1, row_names(frame).data[lost])
    record = omitted.with_attrs({"class": strings(["na.rpart", "omit"])})
    return take_rows(frame, np.flatnonzero(~lost)).with_attrs({"na.action": record})


def _class_settings(y: Array, weights: Array, count: int, parms: RList) -> tuple[Any, ...]:
    totals = np.bincount(y.astype(np.intp), weights, count)
    prior = totals / totals.sum() if parms["prior"] is None else as_doubles(parms["prior"])
    if len(prior) != count or abs(prior.sum() - 1) > 1e-8 or prior.min() < 0:
        raise RError("Priors must sum to 1, with one for each class")
    loss = 1 - np.eye(count) if parms["loss"] is None else real_matrix(parms["loss"])
    if loss.shape != (count, count) or loss.diagonal().any():
        raise RError("Loss matrix must be square, with zero on diagonals")
    rule = partial_choice(
        as_strings(parms["split"] or "gini")[0], ("gini", "information"), "splitting rule"
    )
    scales = (
        np.ones(count)
        if parms["prior"] is None
        else prior * totals.sum() / np.maximum(totals, 1e-300)
    )
    shown = {
        "prior": doubles(prior, numbered(count)),
        "loss": loss,
        "split": 1.0 + (rule != "gini"),
    }
    return splitting.GINI if rule == "gini" else splitting.INFORMATION, loss, scales, shown


def _variable_costs(cost: Array | None, count: int) -> Array:
    if cost is not None and len(cost) != count:
        raise RError("Cost vector is the wrong length")
    if cost is not None and not np.all(cost > 0):
        raise RError("Cost vector must be positive")
    return np.ones(count) if cost is None else cost.copy()


def read_cases(
    frame: RList, columns: dict[str, Value], method: str, parms: RList, cost: Array | None
) -> tuple[Data, Array, Any]:
    """The data to grow on, what turns each class's frequency into its prior, and the `parms`."""
    response, given, x = model_response(frame), model_weights(frame), predictor_matrix(columns)
    weights = np.ones(row_count(frame)) if given is None else np.ascontiguousarray(given)
    if given is not None and given.min() < 0:
        raise RError("negative weights not allowed")
    if given is not None and not (np.isfinite(given).all() and given.any()):
        raise RError("the weights must be finite, and not all zero")
    counts = np.array(list(map(_free_levels, columns.values())))
    costs = _variable_costs(cost, len(columns))
    if method == "anova":
        if not np.isfinite(y := as_doubles(response)).all():
            raise RError("the response must be finite")
        cases = Data(x, counts, y.copy(), weights, splitting.SQUARES, np.empty((0, 0)), costs)
        return cases, np.empty(0), None
    y = as_doubles(classes := as_factor(response)) - 1
    criterion, loss, scales, shown = _class_settings(y, weights, len(levels_of(classes)), parms)
    losses = np.ascontiguousarray(loss * scales[:, None])
    return Data(x, counts, y, weights, criterion, losses, costs), scales, shown


def _node_table(root: Node, names: list[str], counts: Array, scales: Array) -> RList:
    numbers, nodes = zip(*root.walk(), strict=True)
    columns: dict[str, Any] = {
        "var": strings(
            [names[node.splits[0].variable] if node.children else LEAF for node in nodes]
        ),
        "n": integers([node.cases for node in nodes]),
        "wt": doubles([node.weight for node in nodes]),
        "dev": doubles([node.risk for node in nodes]),
        "yval": doubles([node.value + bool(len(scales)) for node in nodes]),
        "complexity": doubles([node.complexity / (root.risk or 1) for node in nodes]),
        "ncompete": integers([max(len(node.splits) - 1, 0) for node in nodes]),
        "nsurrogate": integers([len(node.surrogates) for node in nodes]),
    }
    if len(scales):
        masses = counts * scales / root.weight
        chances = masses.sum(axis=1, keepdims=True)
        table = np.column_stack((columns["yval"].data, counts, masses / chances, chances))
        columns["yval2"] = matrix(table, None, [""] * (table.shape[1] - 1) + ["nodeprob"])
    return make_frame(columns, integers(numbers))


def _split_tables(root: Node, columns: dict[str, Value]) -> dict[str, Value]:
    """`splits`, and `csplit`, in which a level has 1 for left, 3 for right and 2 if absent."""
    rows, names, subsets, variables = [], [], [], list(columns.items())
    for split in (s for _, node in root.walk() for s in (*node.splits, *node.surrogates)):
        name, column = variables[split.variable]
        kind, index = split.below, split.cut
        if is_factor(column):
            kind = len(levels_of(column))
            by_cut = np.where(np.arange(1, kind + 1) < split.cut, split.below, -split.below)
            subsets.append((by_cut if split.sides is None else split.sides) + 2)
            index = len(subsets)
        rows.append((split.cases, kind, split.merit, index, split.adjusted))
        names.append(name)
    tables: dict[str, Value] = (
        {"splits": matrix(np.array(rows), names, SPLIT_COLUMNS)} if rows else {}
    )
    if subsets:
        width = max(len(levels_of(column)) for column in columns.values())
        padded = [np.pad(sides, (0, width - len(sides)), constant_values=2) for sides in subsets]
        tables["csplit"] = matrix(np.array(padded, dtype=np.int32))
    return tables


def importance_of(tree: Tree, names: list[str], is_regression: bool) -> Value:
    """Each variable's improvements, with a share of those that it is a surrogate for."""
    totals = {
        names[place]: total for place, total in trees.importances(tree, is_regression).items()
    }
    ranked = sorted(sorted(totals), key=lambda name: -totals[name])
    return doubles([totals[name] for name in ranked], ranked) if totals else None


def fold_numbers(r: Evaluator, xval: Array, rows: int) -> Array:
    """The group of each row, drawn at random if `xval` is a number of groups."""
    if len(xval) not in (1, rows):
        raise RError("Wrong length for 'xval'")
    if len(xval) == 1 and xval[0] > 1:
        return np.asarray(sample_positions(random_stream(r), rows) % xval[0])
    if xval.min() == xval.max():
        raise RError("'xval' must give at least two groups")
    return xval


def _complexity_table(r: Evaluator, grower: Grower, tree: Tree, xval: Array) -> Value:
    table = trees.pruning_sequence(tree, grower.control.cp)
    if len(xval) != 1 or xval[0] > 1:
        groups = fold_numbers(r, xval, len(grower.data.y))
        table = np.column_stack((table, *grower.cross_validate(tree, table[:, 0], groups)))
    table[:, np.arange(table.shape[1]) != 1] /= table[0, 2]
    titles = ("CP", "nsplit", "rel error", "xerror", "xstd")
    return matrix(table, numbered(len(table)), titles[: table.shape[1]])


@builtin(
    "rpart(formula, data = NULL, weights, subset, na.action, method, model = FALSE, x = FALSE,"
    " y = TRUE, parms = NULL, control = NULL, cost, ...)",
)
def rpart(
    r: Evaluator,
    call: MatchedCall,
    formula: Value,
    data: Value,
    weights: Quoted | None,
    subset: Quoted | None,
    na_action: Value | Missing,
    method: Literal["anova", "class", "poisson", "exp"] | None,
    model: bool,
    x: bool,
    y: bool | Missing,
    parms: RList,
    control: RList,
    cost: Doubles | None,
    dots: Dots,
) -> Value:
    """A classification or regression tree, with the cross-validated error of each subtree."""
    if method in ("poisson", "exp"):
        raise not_supported(f'method = "{method}"')
    known = (*Control._fields, "xval", "surrogatestyle")
    for name in filter(None, dots.names or ()):
        if not any(each.startswith(name) for each in known):
            raise RError(f"Argument {name} not matched")
    action = None if na_action is MISSING else na_action
    frame = usable_rows(model_frame(r, formula, data, subset, action, {"weights": weights}))
    response, columns, rows = model_response(frame), predictors(frame), row_names(frame)
    method = method or (
        "class" if is_factor(response) or isinstance(response, Character) else "anova"
    )
    classes = as_factor(response).attr("levels") if method == "class" else None
    settings = named_list(dict(r.call("rpart::rpart.control", dots).items() + control.items()))
    cases, scales, shown = read_cases(frame, columns, method, parms, cost)
    grower = Grower(cases, rules := read_control(settings))
    folds = as_integers(settings["xval"])
    root = trees.linked(tree := grower.tree(int(folds.max(initial=0))), cases.levels)
    outcomes = doubles(cases.y, rows) if classes is None else integers(cases.y + 1)
    cells = cases.x.T + (cases.levels > 0) if x else cases.x
    parts = {
        "frame": _node_table(root, list(columns), tree.nodes[:, FREQUENCIES:], scales),
        "where": integers(trees.final_nodes(tree, cases.x, rules.usesurrogate) + 1, rows),
        "call": call,
        "terms": frame.attr("terms"),
        "cptable": _complexity_table(r, grower, tree, folds),
        "method": method,
        "parms": shown,
        "control": settings,
        "numresp": 1 if classes is None else length(classes) + 2,
        **_split_tables(root, columns),
        "variable.importance": importance_of(tree, list(columns), classes is None),
        "model": frame if model else None,
        "y": outcomes if (not model if y is MISSING else y) else None,
        "x": set_attr(matrix(cells, rows, list(columns)), "class", "rpart.matrix") if x else None,
        "wt": cases.weights if x else None,
        "ordered": logicals([inherits(v, "ordered") for v in columns.values()], list(columns)),
        "na.action": frame.attr("na.action"),
    }
    fit = named_list({k: v for k, v in parts.items() if v is not None or k == "parms"}, "rpart")
    factors = {name: levels_of(column) for name, column in columns.items() if is_factor(column)}
    return fit.with_attrs({"xlevels": named_list(factors), "ylevels": classes})
