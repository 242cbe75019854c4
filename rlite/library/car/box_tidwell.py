"""Powers of the predictors, by the method of Box and Tidwell."""

from __future__ import annotations

import numpy as np

from rlite.estimation.distributions import pt
from rlite.estimation.hypothesis.regression import error_sum, nested_f, regress
from rlite.formula.design import Design
from rlite.formula.frame import model_frame, model_response
from rlite.library.api import (
    Count,
    Dots,
    Evaluator,
    Quoted,
    RError,
    Value,
    builtin,
    method,
    warn,
)
from rlite.library.base.formatting import format_number, format_p_values
from rlite.library.stats.htest import joined
from rlite.runtime.build import matrix, named_list
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import Array, RList


def _tidwell_step(y: Array, x: Array, others: Array, logs: Array) -> tuple[Array, Array, int]:
    """The ratios by which powers should change, the t values that call for it, and their df."""
    count, base = x.shape[1], np.column_stack((x, np.ones(len(y)), others))
    first, (second, residuals) = regress(base, y)[0], regress(np.column_stack((x * logs, base)), y)
    if (second.pivot[: 2 * count] != np.arange(2 * count)).any() or second.rank < 2 * count:
        raise RError("the transformed variables are collinear")
    df, slopes = len(y) - second.rank, second.coefficients[:count, 0]
    errors = np.linalg.norm(second.inverse[:count], axis=1) * np.sqrt(residuals @ residuals / df)
    return 1 + slopes / first.coefficients[:count, 0], slopes / errors, df


@builtin(
    "boxTidwell(formula, other.x = NULL, data = NULL, subset, na.action, verbose = FALSE,"
    " tol = 0.001, max.iter = 25, ...)"
)
def box_tidwell(
    r: Evaluator,
    formula: Value,
    other_x: Value,
    data: Value,
    subset: Quoted | None,
    tol: float,
    max_iter: Count,
) -> RList:
    """The powers of a formula's predictors that make a regression linear, by Box and Tidwell."""
    frames = [
        model_frame(r, each, data, subset, "na.pass")
        for each in (formula, other_x)
        if each is not None
    ]
    designs = [Design(frame.attr("terms"), frame) for frame in frames]
    rows = np.column_stack(
        (as_doubles(model_response(frames[0])), *(d.array()[:, 1:] for d in designs))
    )
    rows, names = rows[~np.isnan(rows).any(axis=1)], list(designs[0].names[1:])
    y, x, others = rows[:, 0], rows[:, 1 : len(names) + 1], rows[:, len(names) + 1 :]
    if not x.size or x.min() <= 0:
        raise RError("the variables to be transformed must have only positive values")
    powers, scores, df = _tidwell_step(y, x, others, np.log(x))
    before, iterations = np.ones(len(names)), 0
    while np.abs((before - powers) / (powers + tol)).max() > tol and iterations <= max_iter:
        ratios = _tidwell_step(y, x**powers, others, powers * np.log(x))[0]
        before, powers, iterations = powers, powers * ratios, iterations + 1
    if iterations > max_iter:
        warn("maximum iterations exceeded")
    table = np.column_stack((powers, scores, 2 * pt(-np.abs(scores), df)))
    result = matrix(
        table,
        names if len(names) > 1 else [""],
        ("MLE of lambda", "Score Statistic (t)", "Pr(>|t|)"),
    )
    linear = np.column_stack((np.ones(len(y)), x, others))
    joint = nested_f(error_sum(linear, y), error_sum(np.hstack((linear, x * np.log(x))), y))
    parts = {"result": result, "iterations": float(iterations)}
    return named_list(parts | {"test": [joint.statistic, *joint.df, joint.p_value]}, "boxTidwell")


@method('print.boxTidwell(x, digits = getOption("digits") - 2, ...)', visible=False)
def print_box_tidwell(r: Evaluator, x: RList, digits: int, dots: Dots) -> Value:
    """Show the estimated powers of predictors."""
    r.call("printCoefmat", x["result"], dots, digits=digits, cs_ind=1, tst_ind=2, has_Pvalue=True)
    r.out.line(f"\niterations =  {joined(x['iterations'])} ")
    statistic, count, df, p_value = as_doubles(x["test"])
    if count > 1:
        r.out.line("\nScore test for null hypothesis that all lambdas = 1:")
        figures = f"F = {format_number(statistic, digits)}, df = {count:.0f} and {df:.0f}"
        r.out.line(f"{figures}, Pr(>F) = {format_p_values(p_value, digits - 1)[0]}\n")
    return x
