"""Choosing how many predictors a forest tries at each split."""

from __future__ import annotations

import math

import numpy as np

from rlite.library.api import Count, DataFrame, Dots, Evaluator, RError, Value, builtin
from rlite.library.base.formatting import format_number
from rlite.library.randomForest.forests import checked_tries
from rlite.library.stats.matrix_arguments import real_matrix
from rlite.runtime.build import matrix
from rlite.runtime.factors import is_factor


@builtin(
    "tuneRF(x, y, mtryStart, ntreeTry = 50, stepFactor = 2, improve = 0.05, trace = TRUE,"
    " plot = TRUE, doBest = FALSE, ...)"
)
def tune_forest(
    r: Evaluator,
    x: DataFrame,
    y: Value,
    mtrystart: float | None,
    ntreetry: Count,
    stepfactor: float,
    improve: float,
    trace: bool,
    plot: bool,
    dobest: bool,
    dots: Dots,
) -> Value:
    """Step `mtry` down and then up, while the out-of-bag error falls by the share `improve`."""
    if not improve >= 0 or not stepfactor >= 1:
        raise RError("'improve' must be non-negative, and 'stepFactor' at least 1")
    start, errors = checked_tries(mtrystart, len(x), is_factor(y)), {}

    def error_at(tries: int) -> float:
        fit = r.call("randomForest::randomForest", x, y, dots, mtry=tries, ntree=ntreetry)
        errors[tries] = error = real_matrix(fit["err.rate"] or fit["mse"])[-1, 0]
        shown = f"{format_number(round(100 * error, 2))}%" if is_factor(y) else format_number(error)
        if trace:
            gap = " " if tries == start else "\t"
            r.out.line(f"mtry = {tries} {gap}OOB error = {shown} ")
        return float(error)

    best = error_at(start)
    for side, factor, whole in (("left", 1 / stepfactor, math.ceil), ("right", stepfactor, int)):
        if trace:
            r.out.line(f"Searching {side} ...")
        tries = start
        while (tries := min(whole(round(tries * factor, 9)), len(x))) not in errors:
            gain = 1 - np.divide(error_at(tries), best)
            r.out.line(f"{format_number(gain)} {format_number(improve)} ")
            if not gain > improve:
                break
            best = errors[tries]
    names = [f"{tries}.OOB" if is_factor(y) else str(tries) for tries in sorted(errors)]
    table = matrix(np.array(sorted(errors.items())), names, ("mtry", "OOBError"))
    if plot:
        r.call("plot", table, xlab="mtry", ylab="OOB Error", type="o", log="x", xaxt="n")
        r.call("axis", 1, at=sorted(errors))
    if dobest:
        chosen = min(sorted(errors), key=errors.__getitem__)
        return r.call("randomForest::randomForest", x, y, dots, mtry=chosen)
    return table
