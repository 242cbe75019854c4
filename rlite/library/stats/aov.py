"""Analysis of variance, in one stratum or in those of an `Error` term."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.blas import for_matrix
from rlite.estimation.experiments import is_experiment
from rlite.estimation.householder import decompose
from rlite.formula import frame as frames
from rlite.formula.algebra import is_call_to, joined
from rlite.formula.design import INTERCEPT, Design
from rlite.formula.matrices import as_columns, axis_names
from rlite.formula.qr import qr_list
from rlite.formula.terms import (
    as_formula,
    environment_of,
    make_formula,
    make_terms,
    read_terms,
    select_terms,
)
from rlite.library.api import (
    MISSING,
    Dots,
    Evaluator,
    Lazy,
    LazyDots,
    MatchedCall,
    Promise,
    RError,
    Value,
    builtin,
    method,
    warn,
)
from rlite.library.stats.lm import Parts, Predictors, fit_frame, fit_linear, fit_list
from rlite.runtime.attributes import dim_of, inherits
from rlite.runtime.build import boxed, integers, matrix, named_list
from rlite.runtime.code import Call
from rlite.runtime.values import Array, RList

_LM_ARGUMENTS = ("subset", "weights", "na.action", "offset")


def _classes(parts: Parts) -> tuple[str, ...]:
    is_multiple = (dim_of(parts["residuals"]) or (0, 1))[-1] > 1
    return ("maov", "aov", "mlm", "lm") if is_multiple else ("aov", "lm")


def _frame(r: Evaluator, formula: Value, data: Value, dots: Dots) -> RList:
    """The model frame, with those of `lm`'s arguments that are among the dots."""
    if not len(dots):
        return frames.model_frame(r, formula, data, drop_unused_levels=True)
    given = {
        full: promise
        for name, promise in dots.items()
        for full in _LM_ARGUMENTS
        if name and full.startswith(name)
    }
    exprs = {name: given[name].expr if name in given else None for name in _LM_ARGUMENTS}
    action = given["na.action"].force() if "na.action" in given else MISSING
    extras = {name: exprs[name] for name in ("weights", "offset")}
    return frames.model_frame(r, formula, data, exprs["subset"], action, extras, True)


def _stratum(
    design: Design, x: Array, y: Array, rows: Array, responses: Any, is_small: bool
) -> Parts:
    used = (x[rows] ** 2).sum(axis=0) > 1e-5
    labels = [str(row + 1) for row in np.flatnonzero(rows)]
    names = [name for name, is_used in zip(design.names, used, strict=True) if is_used]
    columns = Predictors.of_matrix(matrix(x[rows][:, used], labels, names))
    assign = integers(np.array(design.assign)[used])
    return fit_linear(
        columns, matrix(y[rows], labels, responses), assign=assign, is_stratum=is_small
    )


def _stratified(
    r: Evaluator, call: Call, terms: Call, data: Value, contrasts: Value, dots: Dots
) -> RList:
    model, env = read_terms(terms), environment_of(terms)
    errors = [each for each in model.variables if is_call_to(each, "Error")]
    if len(errors) > 1:
        raise RError(f"there are {len(errors)} Error terms: only 1 is allowed")
    place = model.variables.index(errors[0])
    fixed = select_terms(terms, [i for i, t in enumerate(model.codings) if place not in dict(t)])
    error_side = errors[0].args[0] if model.intercept else joined("-", (errors[0].args[0], 1.0))
    error = make_terms(make_formula(terms.args[0], error_side, env))
    both = make_formula(terms.args[0], joined("+", (fixed.args[-1], errors[0].args[0])), env)
    frame = _frame(r, both, data, dots)
    levels = frames.predictor_levels(error, frame) or RList([])
    helmert = {n: "contr.helmert" for n, _ in levels.items() if not inherits(frame[n], "ordered")}
    design, strata = Design(fixed, frame, contrasts), Design(error, frame, named_list(helmert))
    weights, offset = frames.model_weights(frame), frames.model_offset(frame)
    scale = 1.0 if weights is None else np.sqrt(weights)[:, None]
    response = boxed(frames.model_response(frame))
    y = as_columns(response) - (0 if offset is None else offset[:, None])
    if not np.isfinite(y).all() or not len(y):
        raise RError("NA/NaN/Inf in 'y'" if len(y) else "0 (non-NA) cases")
    cells = strata.array() if weights is None else strata.array() * scale
    qr = for_matrix(cells, decompose)(cells)
    if qr.rank < len(strata.names):
        warn("Error() model is singular")
    labels = [INTERCEPT, *(label.strip("`") for label in read_terms(error).labels), "Within"]
    numbers = np.full(design.rows, len(labels) - 1)
    numbers[: qr.rank] = np.array(strata.assign)[qr.pivot[: qr.rank]]
    is_small = weights is None and is_experiment(design, y)
    x, y = qr.qty(design.array() * scale), qr.qty(y * scale)
    fits = {}
    for stratum in sorted(set(numbers.tolist())):
        parts = _stratum(design, x, y, numbers == stratum, axis_names(response, 1), is_small)
        fits[labels[stratum]] = fit_list({**parts, "terms": fixed}, _classes(parts))
    attrs = {"error.qr": qr_list(qr), "call": call, "weights": frame["(weights)"], "terms": terms}
    attrs |= {"contrasts": design.contrasts, "xlevels": frames.predictor_levels(fixed, frame)}
    return named_list(fits, ("aovlist", "listof")).with_attrs(attrs)


@builtin(
    "aov(formula, data = NULL, projections = FALSE, qr = TRUE, contrasts = NULL, ...)",
)
def aov(
    r: Evaluator,
    call: MatchedCall,
    formula: Value,
    data: Lazy,
    projections: bool,
    qr: bool,
    contrasts: Value,
    dots: LazyDots,
) -> RList:
    """Fit a linear model for the analysis of variance; an `Error` term gives it strata."""
    values = frames.readings(r, data)[-1]
    if values is None and inherits(formula, "lm"):
        source = frames.model_frame(r, formula)
    else:
        terms = make_terms(as_formula(formula), values)
        if any(is_call_to(variable, "Error") for variable in read_terms(terms).variables):
            return _stratified(r, call, terms, values, contrasts, dots)
        source = _frame(r, terms, values, dots)
    parts = fit_frame(source, call, contrasts)
    if projections:
        parts["projections"] = r.call("proj", fit_list(parts, _classes(parts)))
    if not qr:
        parts.pop("qr", None)
    return fit_list(parts, _classes(parts))


@method("model.frame.aovlist(formula, data = NULL, ...)")
def model_frame_aovlist(r: Evaluator, formula: RList, data: Value) -> RList:
    """The model frame of a fit with strata, for its treatment terms."""
    call, terms = formula.attr("call"), formula.data[0]["terms"]
    env, written = environment_of(terms), dict(call.items())
    dots = Dots([Promise(arg, env) for arg in call.args], call.names)
    return _frame(r, terms, r.eval(written.get("data"), env) if data is None else data, dots)
