"""Printing and plotting support vector machines."""

from __future__ import annotations

import numpy as np

from rlite.estimation.learning.support_vectors import KERNELS, ONE_CLASS, TYPES
from rlite.library.api import (
    Console,
    Count,
    DataFrame,
    Dots,
    Evaluator,
    Promise,
    RError,
    Value,
    method,
    option,
)
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.matrix_arguments import real_matrix
from rlite.runtime.attributes import is_numeric, set_attr
from rlite.runtime.build import doubles, make_call, strings
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.frames import make_frame
from rlite.runtime.values import RList
from rlite.syntax.deparse import deparse


def _kind(x: RList) -> int:
    return int(as_integers(x["type"])[0])


@method("print.svm(x, ...)", visible=False)
def print_svm(r: Evaluator, out: Console, x: RList) -> Value:
    """Show the machine's settings and its number of support vectors."""
    kind, kernel = TYPES[_kind(x)], KERNELS[as_integers(x["kernel"])[0]]
    cutoff = int(0.8 * as_doubles(option("width"))[0])
    out.lines(["", "Call:", *deparse(x["call"], cutoff), "", "", "Parameters:"])
    out.lines([f"   SVM-Type:  {kind} ", f" SVM-Kernel:  {kernel} "])
    shown = {
        "cost": kind == TYPES[0] or _kind(x) > ONE_CLASS,
        "degree": kernel == "polynomial",
        "gamma": kind not in (TYPES[0], TYPES[-1]),
        "coef.0": kernel in ("polynomial", "sigmoid"),
        "nu": kind.startswith(("nu", "one")),
        "epsilon": kind.startswith("eps"),
    }
    for name in filter(shown.get, shown):
        r.call("cat", f"{name:>11}: ", x[name.replace(".", "")], "\n")
    out.line(
        "\n" * shown["epsilon"] + f"\nNumber of Support Vectors:  {as_strings(x['tot.nSV'])[0]}\n"
    )
    return x


@method("summary.svm(object, ...)")
def summary_svm(object: RList) -> Value:
    """Mark a machine to print in more detail."""
    return set_attr(object, "class", "summary.svm")


@method("print.summary.svm(x, ...)", visible=False)
def print_summary_svm(r: Evaluator, out: Console, x: RList) -> Value:
    """Also show the support vectors of each class, and the results of cross-validation."""
    print_svm(r, out, x)
    if _kind(x) < ONE_CLASS:
        r.call(
            "cat",
            " (",
            x["nSV"],
            ")\n\n\nNumber of Classes: ",
            x["nclasses"],
            "\n\nLevels: \n",
            x["levels"],
        )
    out.write("\n\n")
    if _kind(x) == ONE_CLASS:
        out.write("\nNumber of Classes: 1\n\n\n")
    if (scores := x["MSE"] or x["accuracies"]) is not None:
        out.line(f"{len(scores)}-fold cross-validation on training data:\n")
        if x["MSE"] is not None:
            r.call("cat", "Total Mean Squared Error:", x["tot.MSE"], "\n")
            r.call("cat", "Squared Correlation Coefficient:", x["scorrcoeff"], "\n")
        else:
            r.call("cat", "Total Accuracy:", x["tot.accuracy"], "\n")
        r.call(
            "cat", "Mean Squared Errors:\n" if x["MSE"] else "Single Accuracies:\n", scores, "\n\n"
        )
    out.write("\n\n")
    return x


@method("coef.svm(object, ...)")
def coef_svm(object: RList) -> Value:
    """The intercept and slopes of a linear machine, on the scaled predictors."""
    if as_integers(object["kernel"])[0] or as_integers(object["nclasses"])[0] > 2:
        raise RError("Only implemented for regression or binary classification with linear kernel.")
    slopes, names = (
        as_doubles(object["coefs"]) @ real_matrix(object["SV"]),
        object["SV"].dimnames[1],
    )
    titles = ["(Intercept)", *([""] * len(slopes) if names is None else names)]
    return doubles(np.append(-as_doubles(object["rho"]), slopes), titles)


@method(
    "plot.svm(x, data, formula = NULL, fill = TRUE, grid = 50, slice = list(),"
    ' symbolPalette = palette(), svSymbol = "x", dataSymbol = "o", ...)',
    visible=False,
)
def plot_svm(
    r: Evaluator,
    x: RList,
    data: DataFrame,
    formula: Value,
    fill: bool,
    grid: Count,
    slice: RList,
    symbolpalette: Value,
    svsymbol: Value,
    datasymbol: Value,
    dots: Dots,
) -> None:
    """Show the classes' regions in the plane of two predictors, and mark the support vectors."""
    if _kind(x) > ONE_CLASS:
        return
    if x["terms"] is None:
        raise RError("only a machine that was fitted to a formula can be plotted")
    response, *predictors = as_strings(r.call("all.vars", x["terms"]))
    if formula is None and len(predictors) != 2:
        raise RError("missing formula.")
    up, across = predictors if formula is None else as_strings(r.call("all.vars", formula))
    xs, ys = as_doubles(data[across]), as_doubles(data[up])
    is_support = np.isin(np.arange(1, len(xs) + 1), as_integers(x["index"]))
    classes = r.call("as.integer", r.call("as.factor", data[response] or 1))
    looks = {
        "pch": r.call("ifelse", is_support, svsymbol, datasymbol),
        "col": r.call("[", symbolpalette, classes),
    }
    page = with_defaults(dots, xlab=across, ylab=up, main="SVM classification plot")
    if not fill:
        r.call("plot", xs, ys, page.without("col", "color.palette"), **looks)
        return
    steps = [np.linspace(np.nanmin(v), np.nanmax(v), grid) for v in (xs, ys)]
    held = {
        n: slice[n] if n in slice else 0.0 if is_numeric(data[n]) else r.call("sort", data[n])
        for n in predictors
    }
    columns = {name: r.call("[", value, np.ones(grid * grid)) for name, value in held.items()}
    columns |= {across: np.tile(steps[0], grid), up: np.repeat(steps[1], grid)}
    regions = as_doubles(r.call("predict", x, make_frame(columns))).reshape(grid, grid).T
    names = as_strings(x["levels"] or strings(["FALSE", "TRUE"]))
    edges = np.arange(len(names) + 1) + (-0.5 if x["levels"] is None else 0.5)
    marks = make_call("points", doubles(xs), doubles(ys), **looks)
    axes = make_call("{", make_call("axis", 1), make_call("axis", 2), marks)
    key = make_call("axis", 4, doubles(edges[1:] - 0.5), strings(names), las=3)
    later = {"plot_axes": Promise(axes, r.global_env), "key_axes": Promise(key, r.global_env)}
    r.call("filled.contour", *steps, regions, with_defaults(page, levels=edges, **later))
