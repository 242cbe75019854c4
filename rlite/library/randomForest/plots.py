"""Plots of a forest's errors, and of the importance and effect of each variable."""

from __future__ import annotations

import numpy as np

from rlite.estimation.arrays import EPSILON, distinct
from rlite.library.api import (
    MISSING,
    Caller,
    Count,
    DataFrame,
    Dots,
    Evaluator,
    Lazy,
    Missing,
    Quoted,
    RError,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.graphics.passing import with_defaults
from rlite.library.randomForest.prediction import (
    forest_inputs,
    forest_tally,
    kept_forest,
    new_predictors,
)
from rlite.library.randomForest.reports import Measure, importance
from rlite.library.stats.matrix_arguments import real_matrix
from rlite.runtime.attributes import is_numeric
from rlite.runtime.build import doubles, matrix, named_list
from rlite.runtime.code import Symbol
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.factors import as_factor, levels_of
from rlite.runtime.frames import row_count
from rlite.runtime.values import RList


@builtin(
    "varImpPlot(x, sort = TRUE, n.var = 30, type = NULL, class = NULL, scale = TRUE, main, ...)",
    visible=False,
)
def importance_plot(
    r: Evaluator,
    x: Lazy,
    sort: bool,
    n_var: Count,
    type: Measure,
    class_: str | None,
    scale: bool,
    main: Value | Missing,
    dots: Dots,
) -> Value:
    """A dot chart of the importance of the variables."""
    if not isinstance(fit := x.force(), RList) or fit["importance"] is None:
        raise RError("This function only works for objects of class `randomForest'")
    table = importance(fit, type, class_, scale)
    cells, (names, titles) = real_matrix(table)[:, -2:], table.attr("dimnames").data
    title, is_pair = x.text if main is MISSING else main, cells.shape[1] == 2
    panels = {"mfrow": [1, 2], "mar": [4, 5, 4, 1], "mgp": [2, 0.8, 0], "oma": [0, 0, 2, 0]}
    saved = r.call("par", **panels) if is_pair else RList([])
    try:
        for column, label in zip(cells.T, as_strings(titles)[-2:], strict=True):
            order = np.argsort(-column, kind="stable")[:n_var][::-1] if sort else slice(n_var)
            page = with_defaults(dots, xlab=label, main="" if is_pair else title)
            r.call("dotchart", doubles(column[order], as_strings(names)[order]), page)
        if is_pair:
            r.call("mtext", title, outer=True, side=3, cex=1.2)
    finally:
        r.call("par", saved)
    return matrix(cells, names, as_strings(titles)[-2:])


@method('plot.randomForest(x, type = "l", main, ...)', visible=False)
def plot_forest(r: Evaluator, x: Lazy, type: Value, main: Value | Missing, dots: Dots) -> Value:
    """Plot the out-of-bag error against the number of trees."""
    errors = x.force()["err.rate"] or x.force()["mse"]
    page = with_defaults(dots, xlab="trees", ylab="Error", main=x.text if main is MISSING else main)
    r.call("matplot", np.arange(1, row_count(errors) + 1), errors, page, type=type)
    return errors


generic(__name__, "partialPlot(x, ...)")


@method(
    "partialPlot.randomForest(x, pred.data, x.var, which.class, w, plot = TRUE, add = FALSE,"
    " n.pt = 51, rug = TRUE, ...)",
    visible=False,
)
def partial_plot(
    r: Evaluator,
    env: Caller,
    x: RList,
    pred_data: DataFrame,
    x_var: Quoted,
    which_class: str | None,
    plot: bool,
    add: bool,
    n_pt: Count,
    rug: bool,
    dots: Dots,
) -> Value:
    """The mean prediction, or centred log share of votes, as one variable is set to each value."""
    name = x_var.name if isinstance(x_var, Symbol) else as_strings(r.eval(x_var, env))[0]
    if (column := pred_data[name]) is None:
        raise RError("undefined columns selected")
    if is_number := is_numeric(column):
        seen = distinct(as_doubles(r.call("na.omit", column)))
        values = np.linspace(seen[0], seen[-1], min(n_pt, len(seen)))
    else:
        values = levels_of(as_factor(column))
    chosen, means = 0 if which_class is None else list(x["classes"].data).index(which_class), []
    for value in values:
        changed = new_predictors(r, x, r.call("[[<-", pred_data, name, value=value))
        tally = forest_tally(kept_forest(x), forest_inputs(x["forest"], changed))
        shares = tally.totals / tally.times[:, None]
        if tally.classes:
            logs = np.log(np.maximum(shares, EPSILON))
            shares = logs - logs.mean(axis=1, keepdims=True)
        means.append(np.nanmean(shares[:, chosen]))
    page = with_defaults(dots, xlab=name, ylab="", main=f"Partial Dependence on {name}")
    if plot and is_number:
        r.call("lines" if add else "plot", values, means, dots if add else page, type="l")
        if rug:
            r.call("rug", r.call("quantile", column, np.arange(1, 10) / 10, na_rm=True))
    elif plot:
        r.call("barplot", doubles(means, values), with_defaults(page, col="blue"))
    return named_list({"x": values, "y": means})
