"""Fitting generalized linear models."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from rlite.estimation.blocks import Dense, Rows, times
from rlite.estimation.families import is_whole
from rlite.estimation.irls import Control, Estimate, Response, irls
from rlite.formula import frame as frames
from rlite.formula.design import Design
from rlite.formula.fits import LinearFit, Problem, shared_labels
from rlite.formula.matrices import axis_labels, axis_names, optional_doubles
from rlite.library.api import (
    MISSING,
    Caller,
    Dots,
    Doubles,
    Environment,
    Evaluator,
    Lazy,
    MatchedCall,
    Missing,
    Quoted,
    RError,
    Value,
    builtin,
    not_supported,
    warn,
)
from rlite.library.stats.families import as_family, numerical_family
from rlite.library.stats.lm import Parts, Predictors, parts_list
from rlite.library.stats.scalars import number
from rlite.runtime.attributes import dim_of
from rlite.runtime.build import Labels, doubles, labels, name_attrs, named_list, without_nulls
from rlite.runtime.coerce import as_condition, as_doubles
from rlite.runtime.evaluator import current
from rlite.runtime.frames import row_count, row_names
from rlite.runtime.identity import identical
from rlite.runtime.language import list_arguments
from rlite.runtime.values import NA_REAL, Array, Attrs, Double, RList, Vector

_UNSET = dict.fromkeys(("start", "etastart", "mustart", "n"))


@builtin("glm.control(epsilon = 1e-08, maxit = 25, trace = FALSE)")
def glm_control(epsilon: float, maxit: Value, trace: Value) -> RList:
    """The settings that stop the iterations of `glm`."""
    if not epsilon > 0:
        raise RError("value of 'epsilon' must be > 0")
    if not number(maxit) >= 1:
        raise RError("maximum number of iterations must be > 0")
    return named_list({"epsilon": epsilon, "maxit": maxit, "trace": trace})


_USUAL_CONTROL = glm_control(1e-8, 25.0, False)


def complete_control(r: Evaluator, control: RList) -> RList:
    if control is _USUAL_CONTROL or not len(control):
        return _USUAL_CONTROL
    return r.call("glm.control", list_arguments(control))


@lru_cache(maxsize=4)
def read_control(control: RList) -> Control:
    def trace(deviance: float, iteration: int | None) -> None:
        if iteration is None:
            current().call("cat", "Step halved: new deviance = ", deviance, "\n", sep="")
        else:
            current().call("cat", "Deviance =", deviance, "Iterations -", f"{iteration}\n")

    def report(message: str) -> None:
        current().warn(message, None)

    epsilon, maxit = number(control["epsilon"]), int(min(number(control["maxit"]), 1e9))
    return Control(report, epsilon, maxit, trace if as_condition(control["trace"]) else None)


@dataclass(frozen=True)
class Model:
    """All of a generalized linear model but its predictors."""

    response: Response
    trials: Array
    means: Array  # where the iterations start, by default
    control: Control

    def fit(self, x: Rows, eta: Array | None = None, start: Array | None = None) -> Estimate:
        if eta is None and start is not None:
            eta = times(x, start) + self.response.offset
        elif eta is None:
            eta, start = self.response.family.link.linkfun(self.means), None
            if self.response.family.name == "gaussian" and not np.isfinite(eta).all():
                if np.isfinite(self.means).all():
                    raise RError("cannot find valid starting values: please specify some")
                raise RError("NA/NaN/Inf in 'y'")
        return irls(x, self.response, eta, self.control, start)

    def with_offset(self, offset: Array) -> Model:
        return replace(self, response=replace(self.response, offset=offset))

    def aic(self, estimate: Estimate) -> float:
        response, point = self.response, estimate.point
        if (aic := response.family.errors.aic) is None:
            return NA_REAL
        value = aic(response.y, self.trials, point.mu, response.weights, point.deviance)
        is_suspect = value == math.inf and response.family.name == "poisson"
        if is_suspect and len(odd := response.y[~is_whole(response.y)]):
            warn(f"non-integer x = {odd[0]:f}")
        return float(value) + 2 * estimate.rank


def prepare(
    r: Evaluator,
    y: Value,
    weights: Array | None,
    offset: Array | None,
    family: RList,
    control: RList,
) -> Model:
    """Let the family check the response and choose where to start."""
    count = row_count(y)
    if not count:
        raise RError("no observations informative at iteration 1")
    weights = np.ones(count) if weights is None else weights
    offset = np.zeros(count) if offset is None else offset
    if len(weights) != count or len(offset) != count:
        raise RError("the response, the weights and the offset must have the same length")
    known = {"y": y, "weights": Double(weights), "nobs": count, "family": family}
    scope = Environment(r.global_env, known | _UNSET)
    initialize = family["initialize"]
    for expr in initialize.data if isinstance(initialize, RList) else [initialize]:
        r.eval(expr, scope)
    values, weights, trials, means = map(
        as_doubles, map(scope.get, ("y", "weights", "n", "mustart"))
    )
    if len(values) != count:
        raise RError("the response must be a vector for this family")
    response = Response(values, weights, offset, numerical_family(family))
    return Model(response, trials, means, read_control(control))


def model_of(r: Evaluator, fit: LinearFit) -> Model:
    """The model of a fit, to be fitted again with other predictors."""
    y, weights = fit["y"], optional_doubles(fit["prior.weights"])
    if y is None:
        y, weights = frames.model_response(fit.frame), frames.model_weights(fit.frame)
    return prepare(
        r, y, weights, fit.offset, fit["family"], complete_control(r, fit["control"] or RList([]))
    )


def estimate_parts(
    model: Model, estimate: Estimate, x: Predictors, names: Labels, family: RList, intercept: bool
) -> Parts:
    """The components that `glm.fit` returns."""
    response, point, step = model.response, estimate.point, estimate.step
    attrs = name_attrs(names)
    slope, coefficients = point.slope, np.array(point.coefficients)
    linear: Parts = {"effects": None, "R": None, "rank": estimate.rank, "qr": None}
    if step is None:
        weights = response.weights * slope**2 / response.family.errors.variance(point.mu)
    else:
        if step.rank < len(coefficients):
            coefficients[step.solution.pivot[step.rank :]] = NA_REAL
        problem = Problem(step.x, step.z, step.weights, step.solution, model.control.tol)
        cases, weights = x, step.weights
        if step.informative is not None:
            cases, weights = x.cases(step.informative), np.zeros(len(response.y))
            weights[step.informative] = step.weights
        linear["effects"], linear["R"] = problem.effects(x.names), problem.triangle(x.names)
        linear["qr"] = problem.qr(lambda: _shape_only(cases.attrs()), for_glm=True)
    count = int(np.count_nonzero(response.weights))
    return {
        "coefficients": doubles(coefficients, shared_labels(tuple(x.names)) if x.names else None),
        "residuals": Double((response.y - point.mu) / slope, attrs),
        "fitted.values": Double(point.mu, attrs),
        **linear,
        "family": family,
        "linear.predictors": Double(point.eta, attrs),
        "deviance": point.deviance,
        "aic": model.aic(estimate),
        "null.deviance": response.null_deviance(intercept),
        "iter": estimate.iterations,
        "weights": Double(weights, attrs),
        "prior.weights": Double(response.weights, attrs),
        "df.residual": count - estimate.rank,
        "df.null": count - intercept,
        "y": Double(response.y, attrs),
        "converged": estimate.converged,
        "boundary": estimate.boundary,
    }


def _estimate(
    model: Model, x: Predictors, start: Array | None, etastart: Array | None, mustart: Array | None
) -> Estimate:
    if x.rows.shape[0] != len(model.response.y):
        raise RError("dimensions of 'x' and 'y' do not match")
    if start is not None and len(start) != len(x.names):
        listed = current().deparse(labels(x.names))
        raise RError(
            f"length of 'start' should equal {len(x.names)}"
            f" and correspond to initial coefs for {listed}"
        )
    if mustart is not None:
        model = replace(model, means=mustart)
    return model.fit(x.rows, etastart, start if etastart is None else None)


def _check_rank(estimate: Estimate, x: Predictors, singular_ok: bool) -> None:
    if not singular_ok and estimate.rank < len(x.names):
        raise RError("singular fit encountered")


@builtin(
    "glm.fit(x, y, weights = NULL, start = NULL, etastart = NULL, mustart = NULL, offset = NULL,"
    " family = gaussian(), control = list(), intercept = TRUE, singular.ok = TRUE)"
)
def glm_fit(
    r: Evaluator,
    x: Value,
    y: Vector,
    weights: Doubles | None,
    start: Doubles | None,
    etastart: Doubles | None,
    mustart: Doubles | None,
    offset: Doubles | None,
    family: RList,
    control: RList,
    intercept: bool,
    singular_ok: bool,
) -> RList:
    """Fit a generalized linear model to a design matrix."""
    columns = Predictors.of_matrix(x if dim_of(x) else r.call("as.matrix", x))
    model = prepare(r, y, weights, offset, family, complete_control(r, control))
    estimate = _estimate(model, columns, start, etastart, mustart)
    _check_rank(estimate, columns, singular_ok)
    parts = estimate_parts(model, estimate, columns, axis_labels(y, 0), family, intercept)
    if axis_names(x, 1) is None:
        parts["coefficients"] = parts["coefficients"].replace_attrs(None)
    return parts_list(parts)


def frame_model(r: Evaluator, frame: RList, family: RList, control: RList) -> Model:
    weights, offset = frames.model_weights(frame), frames.model_offset(frame)
    if weights is not None and (weights < 0).any():
        raise RError("negative weights not allowed")
    if (y := frames.model_response(frame)) is None:
        raise RError("the formula needs a response")
    return prepare(r, y, weights, offset, family, control)


def frame_estimate(model: Model, x: Predictors, frame: RList, start: Array | None) -> Estimate:
    """The fit from the given coefficients, or from any starting values in the model frame."""
    eta, mu = optional_doubles(frame["(etastart)"]), optional_doubles(frame["(mustart)"])
    return _estimate(model, x, start, eta, mu)


def frame_parts(
    model: Model, estimate: Estimate, x: Predictors, frame: RList, family: RList
) -> Parts:
    """The components of `glm.fit` for a model frame; its null model keeps any offset."""
    intercept, names = frames.frame_terms(frame).intercept, row_names(frame)
    parts = estimate_parts(model, estimate, x, names, family, intercept)
    if intercept and model.response.has_offset:
        null = replace(model, means=estimate.point.mu).fit(Dense(np.ones((x.rows.shape[0], 1))))
        if not null.converged:
            warn("fitting to calculate the null deviance did not converge -- increase 'maxit'?")
        parts["null.deviance"] = null.point.deviance
    return parts


def _shape_only(attrs: Attrs) -> Attrs:
    return {name: value for name, value in attrs.items() if name in ("dim", "dimnames")}


@builtin(
    "glm(formula, family = gaussian, data, weights, subset, na.action, start = NULL, etastart,"
    ' mustart, offset, control = list(...), model = TRUE, method = "glm.fit", x = FALSE, y = TRUE,'
    " singular.ok = TRUE, contrasts = NULL, ...)"
)
def glm(
    r: Evaluator,
    caller: Caller,
    call: MatchedCall,
    formula: Value,
    family: Value | Missing,
    data: Lazy | Missing,
    weights: Quoted | None,
    subset: Quoted | None,
    na_action: Value | Missing,
    start: Doubles | None,
    etastart: Quoted | None,
    mustart: Quoted | None,
    offset: Quoted | None,
    control: RList | Missing,
    model: bool,
    method: Value,
    x: bool,
    y: bool,
    singular_ok: bool,
    contrasts: Value,
    dots: Dots,
) -> RList:
    """Fit a generalized linear model, such as a logistic or a Poisson regression."""
    is_frame_only = identical(method, "model.frame")
    if not (is_frame_only or identical(method, "glm.fit") or method is r.find_function("glm.fit")):
        raise not_supported("a 'method' other than glm.fit")
    chosen = r.call("gaussian") if family is MISSING else as_family(r, family, caller)
    extras = {"weights": weights, "etastart": etastart, "mustart": mustart, "offset": offset}
    fitted_data, kept_data = frames.readings(r, data)
    frame = frames.model_frame(r, formula, fitted_data, subset, na_action, extras, True)
    if is_frame_only:
        return frame
    if isinstance(control, Missing):
        settings = r.call("glm.control", dots) if len(dots) else _USUAL_CONTROL
    else:
        settings = complete_control(r, control)
    terms = frame.attr("terms")
    design, problem = Design(terms, frame, contrasts), frame_model(r, frame, chosen, settings)
    columns = Predictors.of_design(design)
    estimate = frame_estimate(problem, columns, frame, start)
    _check_rank(estimate, columns, singular_ok)
    parts = frame_parts(problem, estimate, columns, frame, chosen)
    if not y:
        del parts["y"]
    optional = {"model": frame if model else None, "na.action": frame.attr("na.action")}
    optional["x"] = design.matrix() if x else None
    parts |= without_nulls(optional)
    parts |= {"call": call, "formula": formula, "terms": terms}
    parts["data"] = terms.attr(".Environment") if data is MISSING else kept_data
    parts |= {
        "offset": None if frames.model_offset(frame) is None else Double(problem.response.offset),
        "control": settings,
        "method": method,
        "contrasts": design.contrasts,
        "xlevels": design.levels(),
    }
    return parts_list(parts, ("glm", "lm"))
