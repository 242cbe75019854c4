"""Fitting ordered logistic and probit regressions."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np

from rlite.estimation.optimize.nash import variable_metric
from rlite.estimation.optimize.problem import Minimum, Stopping, central_hessian
from rlite.estimation.regression import ordinal
from rlite.estimation.regression.ordinal import OrdinalModel
from rlite.formula import frame as frames
from rlite.formula.design import Design
from rlite.library.api import (
    Choice,
    Dots,
    Doubles,
    Evaluator,
    Lazy,
    MatchedCall,
    Missing,
    Quoted,
    RError,
    Value,
    builtin,
    warn,
)
from rlite.library.stats.lm import fit_list
from rlite.library.stats.scalars import number
from rlite.runtime.build import doubles, integers, matrix, strings
from rlite.runtime.coerce import as_doubles
from rlite.runtime.errors import not_supported
from rlite.runtime.factors import factor_codes, is_factor, levels_of
from rlite.runtime.frames import row_names
from rlite.runtime.values import Array, RList

_START_LINKS = {"logistic": "logit", "probit": "probit", "cauchit": "cauchit"}


def chosen_columns(design: Design, names: Any) -> Array:
    return design.array()[:, [design.names.index(name) for name in names]]


def cumulative_model(design: Design, names: Any, method: str) -> OrdinalModel:
    frame = design.frame
    weights, offset = frames.model_weights(frame), frames.model_offset(frame)
    return OrdinalModel(
        chosen_columns(design, names),
        factor_codes(frames.model_response(frame)),
        np.ones(design.rows) if weights is None else weights,
        np.zeros(design.rows) if offset is None else offset,
        method,
    )


def _starting_values(r: Evaluator, model: OrdinalModel, levels: int) -> tuple[Array, Array]:
    """Coefficients from a binary regression at the middle cut, and evenly spread cut points."""
    middle, family = levels // 2, r.call("binomial", _START_LINKS.get(model.method, "probit"))
    x = np.column_stack((np.ones(len(model.x)), model.x))
    fit = r.call(
        "glm.fit", x, model.codes >= middle, model.weights, family=family, offset=model.offset
    )
    if not fit["converged"]:
        raise RError("attempt to find suitable starting values failed")
    estimates, ranks = as_doubles(fit["coefficients"]), np.arange(1, levels)
    spacing = np.log(ranks / (levels - ranks)) / (1 if model.method == "logistic" else 1.7)
    return estimates[1:], spacing - spacing[middle - 1] - estimates[0]


def best_fit(
    model: OrdinalModel, coefficients: Array, cuts: Array, stop: Stopping | None = None
) -> Minimum:
    start = np.append(coefficients, ordinal.free_parameters(cuts))
    return variable_metric(model.loss, model.gradient, start, stop or Stopping())


def _response_levels(y: Value) -> Array:
    if not is_factor(y):
        raise RError("response must be a factor")
    if len(levels := levels_of(y)) < 3:
        raise RError("response must have 3 or more levels")
    return levels


@builtin(
    "polr(formula, data, weights, start, ..., subset, na.action, contrasts = NULL, Hess = FALSE,"
    ' model = TRUE, method = c("logistic", "probit", "loglog", "cloglog", "cauchit"))',
)
def polr(
    r: Evaluator,
    call: MatchedCall,
    formula: Value,
    data: Lazy | Missing,
    weights: Quoted | None,
    start: Doubles | None,
    dots: Dots,
    subset: Quoted | None,
    na_action: Value | Missing,
    contrasts: Value,
    hess: bool,
    model_: bool,
    method: Choice,
) -> RList:
    """Fit a proportional-odds or another cumulative link model to an ordered response."""
    frame = frames.model_frame(
        r, formula, frames.readings(r, data)[-1], subset, na_action, {"weights": weights}
    )
    terms, levels = frame.attr("terms"), _response_levels(frames.model_response(frame))
    design = Design(terms, frame, contrasts)
    if not design.intercept:
        warn("an intercept is needed and assumed")
    names = design.names[design.intercept :]
    if start is not None and len(start) != len(names) + len(levels) - 1:
        raise RError("'start' is not of the correct length")
    model = cumulative_model(design, names, method)
    estimates, cuts = (
        _starting_values(r, model, len(levels)) if start is None else np.split(start, [len(names)])
    )
    if not (kept := ~np.isnan(estimates)).all():
        warn("design appears to be rank-deficient, so dropping some coefs")
        names, estimates = strings(names).data[kept].tolist(), estimates[kept]
        model = cumulative_model(design, names, method)
    best = best_fit(model, estimates, cuts, _stopping(dots))
    estimates, cuts = best.x[: len(names)], ordinal.cut_points(best.x[len(names) :])
    eta = model.offset + model.x @ estimates
    rows, count = row_names(frame), float(model.weights.sum())
    cut_names = [f"{low}|{high}" for low, high in pairwise(levels)]
    parts: dict[str, Any] = {
        "coefficients": doubles(estimates, names),
        "zeta": doubles(cuts, cut_names),
        "deviance": 2 * best.value,
        "fitted.values": matrix(ordinal.probabilities(method, cuts, eta), rows, levels),
        "lev": strings(levels),
        "terms": terms,
        "df.residual": count - len(best.x),
        "edf": len(best.x),
        "n": count,
        "nobs": count,
        "call": call,
        "method": method,
        "convergence": best.code,
    }
    counts = best.evaluations, best.gradients
    parts["niter"] = integers(counts, ("f.evals.function", "g.evals.gradient"))
    parts["lp"] = doubles(eta, rows)
    if hess:
        labels = names + cut_names
        parts["Hessian"] = matrix(central_hessian(model.gradient, best.x), labels, labels)
    parts["model"] = frame if model_ else None
    parts |= {"na.action": frame.attr("na.action"), "contrasts": design.contrasts}
    return fit_list({**parts, "xlevels": frames.predictor_levels(terms, frame)}, ["polr"])


def _stopping(dots: Dots) -> Stopping:
    control = dots.get("control") or RList([])
    settings = {"maxit": "limit", "reltol": "relative"}
    unknown = [n for n, _ in dots.without("control").items()] + [
        n for n, _ in control.items() if n not in settings
    ]
    if unknown:
        raise not_supported(f"argument '{unknown[0]}'")
    stop = Stopping()
    limit, relative = control["maxit"] or stop.limit, control["reltol"] or stop.relative
    return stop._replace(limit=int(number(limit)), relative=number(relative))
