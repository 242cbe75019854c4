"""Regression on the half or so of the cases that fit best."""

from __future__ import annotations

import math
from itertools import combinations
from typing import Literal

import numpy as np

from rlite.estimation.distributions import dnorm, qnorm
from rlite.estimation.regression import robust
from rlite.formula import frame as frames
from rlite.formula.design import INTERCEPT, Design
from rlite.formula.matrices import as_columns, like
from rlite.library.api import (
    Evaluator,
    LazyDots,
    MatchedCall,
    Missing,
    Quoted,
    RError,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.base.formatting import format_numbers
from rlite.library.stats.coefficient_tables import (
    SUMMARY_DIGITS,
    call_lines,
    print_named,
)
from rlite.library.stats.lm import Predictors, fit_list
from rlite.library.stats.lm_predict import new_design
from rlite.library.stats.model_generics import padded
from rlite.library.stats.scalars import number
from rlite.runtime.build import doubles, integers, named_list
from rlite.runtime.coerce import as_doubles
from rlite.runtime.frames import row_names
from rlite.runtime.seed import random_stream
from rlite.runtime.values import (
    Array,
    RList,
    Vector,
)

generic(__name__, "lqs(x, ...)")

_MOST_SAMPLES = 5_000_000
_ALL_TRIED_BELOW = 5000  # samples, with `nsamp = "best"`


def elemental_samples(r: Evaluator, count: int, width: int, wanted: Value) -> Array:
    possible = math.comb(count, width)
    if wanted == "exact" or (wanted == "best" and possible < _ALL_TRIED_BELOW):
        if possible > _MOST_SAMPLES:
            raise RError(f"there are too many samples to try them all ({possible})")
        return np.array(list(combinations(range(count), width)))
    draws = (
        min(500 * width, 3000)
        if isinstance(wanted, str)
        else min(int(number(wanted)), _MOST_SAMPLES)
    )
    return robust.random_samples(
        random_stream(r).uniforms(draws * width).reshape(draws, width), count
    )


def with_model_frame(fit: RList, call: Value, design: Design) -> RList:
    frame, terms = design.frame, design.frame.attr("terms")
    parts = dict(fit.items()) | {
        "call": call,
        "terms": terms,
        "contrasts": design.contrasts,
        "xlevels": frames.predictor_levels(terms, frame),
        "na.action": frame.attr("na.action"),
    }
    return fit_list({**parts, "model": frame}, fit.classes)


def _trimmed_scales(
    method: str, criterion: float, residuals: Array, count: int, width: int
) -> list[float]:
    """A scale from the criterion, and one from the residuals that it does not reject."""
    total = len(residuals)
    cut = qnorm((total + count) / (2 * total))
    first = math.sqrt(max(criterion, 0)) / cut
    if method == "lts":
        first = math.sqrt(max(criterion, 0) / count / (1 - 2 * total * dnorm(cut) * cut / count))
    kept = residuals[abs(residuals) <= 2.5 * first]
    return [first, float(np.sqrt(kept @ kept / (len(kept) - width)))]


@method(
    'lqs.default(x, y, intercept = TRUE, method = c("lts", "lqs", "lms", "S"), quantile,'
    ' k0 = 1.548, ..., nsamp = "best", adjust = TRUE, control, seed)'
)
def lqs_default(
    r: Evaluator,
    x: Value,
    y: Vector,
    intercept: bool,
    method: Literal["lts", "lqs", "lms", "S"],
    quantile: int | None,
    k0: float,
    nsamp: Value,
    adjust: bool,
) -> RList:
    """Fit a regression to the half or so of the cases that fit it best."""
    given = Predictors.of_matrix(r.call("as.matrix", x))
    columns, names, response = as_columns(r.call("as.matrix", x)), given.names, as_doubles(y)
    if len(columns) != len(response) or not np.isfinite(columns.sum() + response.sum()):
        raise RError("'x' and 'y' must have the same number of rows, and no missing values")
    if intercept:
        columns, names = np.column_stack((np.ones(len(columns)), columns)), [INTERCEPT, *names]
    total, width = columns.shape
    usual = {"lts": total // 2 + (width + 1) // 2, "lqs": (total + width + 1) // 2}
    count = quantile or usual.get(method, (total + 1) // 2)
    if not 0 < count < total or width > total:
        raise RError(f"'quantile' must be at most {total - 1}")
    samples = elemental_samples(r, total, width, nsamp)
    best = robust.resistant_fit(columns, response, samples, method, count, adjust and intercept, k0)
    coefficients, scale = (
        robust.refined_s(columns, response, best, k0) if method == "S" else (best.coefficients, 0)
    )
    residuals = response - columns @ coefficients
    parts = {
        "crit": best.criterion,
        "sing": f"{best.singular} singular samples of size {width} out of {len(samples)}",
        "coefficients": doubles(coefficients, names),
        "bestone": integers(best.sample + 1),
        "fitted.values": like(y, response - residuals),
        "residuals": like(y, residuals),
        "scale": scale
        if method == "S"
        else _trimmed_scales(method, best.criterion, residuals, count, width),
    }
    return named_list(parts, "lqs")


@method("lqs.formula(formula, data, ..., subset, na.action, contrasts = NULL)")
def lqs_formula(
    r: Evaluator,
    call: MatchedCall,
    formula: Value,
    data: Value | Missing,
    dots: LazyDots,
    subset: Quoted | None,
    na_action: Value | Missing,
    contrasts: Value,
) -> RList:
    """Fit the linear model of a formula to the half or so of the cases that fit it best."""
    frame = frames.model_frame(r, formula, data, subset, na_action)
    design, y = Design(frame.attr("terms"), frame, contrasts), frames.named_response(frame)
    fit = r.call("lqs.default", design.without_intercept(), y, dots, intercept=design.intercept)
    return with_model_frame(fit, call, design)


def _declare_shorthand(name: str, criterion: str) -> None:
    @builtin(f"{name}(...)")
    def shorthand(r: Evaluator, dots: LazyDots) -> Value:
        """`lqs`, by least trimmed squares or by the least median of squares."""
        return r.call("lqs", dots, method=criterion)


_declare_shorthand("ltsreg", "lts")
_declare_shorthand("lmsreg", "lms")


@method(f"print.lqs(x, {SUMMARY_DIGITS}, ...)", visible=False)
def print_lqs(r: Evaluator, x: RList, digits: int) -> Value:
    """Show the coefficients and scale of a resistant fit."""
    if x["call"] is not None:
        r.out.line(f"Call:\n{call_lines(x['call'])}\n")
    r.out.line("Coefficients:")
    print_named(r, x["coefficients"], digits)
    r.out.line(f"\nScale estimates {' '.join(format_numbers(as_doubles(x['scale']), digits))} \n")
    return x


@method("predict.lqs(object, newdata = NULL, na.action = na.pass, ...)")
def predict_lqs(object: RList, newdata: Value, na_action: Value) -> Value:
    """Predictions from a resistant fit."""
    if newdata is None:
        return padded(object, object["fitted.values"])
    design = new_design(object, newdata, na_action)
    return doubles(design.array() @ as_doubles(object["coefficients"]), row_names(design.frame))
