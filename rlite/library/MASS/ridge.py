"""Ridge regression."""

from __future__ import annotations

import numpy as np

from rlite.formula import frame as frames
from rlite.formula.design import Design
from rlite.formula.matrices import as_columns
from rlite.library.api import (
    Dots,
    Doubles,
    Evaluator,
    LazyDots,
    Missing,
    Quoted,
    RError,
    Value,
    builtin,
    method,
)
from rlite.library.base.formatting import format_number, format_numbers
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.scalars import number
from rlite.library.stats.term_tests import design_factor
from rlite.runtime.build import doubles, matrix, named_list
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import NA, RList


@builtin(
    "lm.ridge(formula, data, subset, na.action, lambda = 0, model = FALSE, x = FALSE, y = FALSE,"
    " contrasts = NULL, ...)",
    ignore=("model", "x", "y"),
)
def lm_ridge(
    r: Evaluator,
    formula: Value,
    data: Value | Missing,
    subset: Quoted | None,
    na_action: Value | Missing,
    lambda_: Doubles,
    contrasts: Value,
) -> RList:
    """Ridge regression on scaled predictors, for one or more penalties."""
    frame = frames.model_frame(r, formula, data, subset, na_action)
    design = Design(frame.attr("terms"), frame, contrasts)
    first, count = int(design.intercept), design.rows
    names, width = design.names[first:], design.shape[1] - first
    if count <= first or not width:
        raise RError("infinite or missing values in 'x'")
    # The triangular factor stands in for the data; without its first row, for the centred data.
    factor = design_factor(design)
    means, x, y = factor[0, 1:] / factor[0, 0], factor[first:, first:-1], factor[first:, -1]
    scales = np.sqrt((x**2).sum(axis=0) / count)
    if not (scales > (1e-13 * abs(means[:-1]) if first else 0)).all():
        raise RError("infinite or missing values in 'x'")
    x = x / scales
    u, singular, vt = np.linalg.svd(x, full_matrices=False)
    effects, shrunk = u.T @ y, singular[:, None] ** 2 + lambda_
    variance = ((y - u @ effects) ** 2).sum() / (count - width - first)
    coefficients = vt.T @ ((singular * effects)[:, None] / shrunk)
    df = count - (singular[:, None] ** 2 / shrunk).sum(axis=0)
    gcv = ((y[:, None] - x @ coefficients) ** 2).sum(axis=0) / df**2
    labels = format_numbers(lambda_)
    parts = {
        "coef": matrix(coefficients, names, labels)
        if len(labels) > 1
        else doubles(coefficients, names),
        "scales": doubles(scales, names),
        "Inter": first,
        "lambda": lambda_,
        "ym": means[-1] if first else NA,
        "xm": doubles(means[:-1], names) if first else NA,
        "GCV": doubles(gcv, labels),
        "kHKB": (width - 2) * variance / ((effects / singular) ** 2).sum(),
        "kLW": (width - 2) * variance * count / (effects @ effects),
    }
    return named_list(parts, "ridgelm")


@method("coef.ridgelm(object, ...)")
def coef_ridgelm(object: RList) -> Value:
    """The ridge coefficients on the original scale, a row for each penalty."""
    values = as_columns(object["coef"]).T / as_doubles(object["scales"])
    names = object["scales"].names
    if number(object["Inter"]):
        values = np.column_stack((number(object["ym"]) - values @ as_doubles(object["xm"]), values))
        names = ["", *names]
    return matrix(values, object["GCV"].names, names) if len(values) > 1 else doubles(values, names)


@method("print.ridgelm(x, ...)", visible=False)
def print_ridgelm(r: Evaluator, x: RList, dots: Dots) -> Value:
    """Show the ridge coefficients."""
    r.out.show(coef_ridgelm(x), dots)
    return x


@method("plot.ridgelm(x, ...)", visible=False)
def plot_ridgelm(r: Evaluator, x: RList, dots: LazyDots) -> None:
    """Draw the ridge trace."""
    r.call(
        "matplot",
        x["lambda"],
        as_columns(x["coef"]).T,
        with_defaults(dots, type="l", xlab="x$lambda", ylab="t(x$coef)"),
    )


@method("select.ridgelm(obj)", visible=False)
def select_ridgelm(r: Evaluator, obj: RList) -> None:
    """Show three choices of the ridge penalty."""
    r.out.line(f"modified HKB estimator is {format_number(number(obj['kHKB']))} ")
    r.out.line(f"modified L-W estimator is {format_number(number(obj['kLW']))} ")
    best = as_doubles(obj["lambda"])[as_doubles(obj["GCV"]).argmin()]
    r.out.line(f"smallest value of GCV  at {format_number(best)} ")
