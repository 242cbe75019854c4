"""Regression that outliers move little."""

from __future__ import annotations

import math
from typing import Literal

import numpy as np

from rlite.estimation.arrays import RANK_TOLERANCE
from rlite.estimation.blocks import Dense, upper_triangle
from rlite.estimation.least_squares import solve
from rlite.estimation.regression import robust
from rlite.formula import frame as frames
from rlite.formula.design import Design
from rlite.formula.fits import LinearFit
from rlite.formula.matrices import as_columns, axis_labels, like
from rlite.library.api import (
    MISSING,
    Dots,
    Doubles,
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
    warn,
)
from rlite.library.MASS.resistant import elemental_samples, with_model_frame
from rlite.library.stats.coefficient_tables import SUMMARY_DIGITS, call_lines, rounded, shown
from rlite.library.stats.lm import Parts, Predictors, fit_linear, fit_list
from rlite.library.stats.lm_summary import correlation_parts, missingness_note, print_correlation
from rlite.library.stats.scalars import number
from rlite.runtime.attributes import attr
from rlite.runtime.build import doubles, integers, matrix
from rlite.runtime.code import Call, Closure, Definition, Function, Symbol
from rlite.runtime.coerce import as_doubles, as_integers
from rlite.runtime.evaluator import current
from rlite.runtime.language import called
from rlite.runtime.subassign import assign_dollar, with_parts
from rlite.runtime.values import NA, Array, Double, RList, Vector

generic(__name__, "rlm(x, ...)")


@builtin("psi.huber(u, k = 1.345, deriv = 0)")
def psi_huber(u: Doubles, k: float, deriv: bool) -> Array:
    """Huber's weight for each scaled residual, or the derivative of his psi function."""
    return abs(u) <= k if deriv else np.minimum(1, k / abs(u))


@builtin("psi.hampel(u, a = 2, b = 4, c = 8, deriv = 0)")
def psi_hampel(u: Doubles, a: float, b: float, c: float, deriv: bool) -> Array:
    """Hampel's weight for each scaled residual, or the derivative of his psi function."""
    size = abs(u)
    if deriv:
        return np.select((size <= a, size <= b, size <= c), (1.0, 0.0, -a / (c - b)))
    return np.where(size <= a, 1, a * np.clip((c - size) / (c - b), 0, 1) / size)


@builtin("psi.bisquare(u, c = 4.685, deriv = 0)")
def psi_bisquare(u: Doubles, c: float, deriv: bool) -> Array:
    """Tukey's weight for each scaled residual, or the derivative of his psi function."""
    squares = np.minimum((u / c) ** 2, 1)
    return (1 - squares) * (1 - 5 * squares) if deriv else robust.bisquare_weights(u, c)


def _tuned(psi: Function, constants: Dots) -> Function:
    """A psi function with its tuning constants filled in."""
    unknown = [name for name, _ in constants.items() if name and name not in psi.formals]
    if unknown:
        warn("some of ... do not match")
    given = constants.without(*unknown).forced()

    if not len(given):
        return psi
    names = (None, "deriv", *(name for name, _ in given.items()))
    body = Call(psi, (Symbol("u"), Symbol("deriv"), *given), names)
    return Closure(Definition({"u": MISSING, "deriv": 0.0}, body), current().global_env)


def _start(r: Evaluator, x: Array, y: Array, init: Value, weights: Array) -> tuple[Array, float]:
    """The first residuals, and the scale if they are those of an S-estimate."""
    count, width = x.shape
    if init == "ls":
        return robust.weighted_fit(x, y, weights)[1], math.nan
    if init in ("lts", "S"):
        samples = elemental_samples(r, count, width, "best" if init == "S" else 200)
        rough = robust.resistant_fit(
            x, y, samples, str(init), count // 2 + (width + 1) // 2, False, 1.548
        )
        coefficients, scale = (
            robust.refined_s(x, y, rough, 1.548) if init == "S" else (rough.coefficients, math.nan)
        )
        return y - x @ coefficients, scale
    if isinstance(init, str):
        raise RError("'init' method is unknown")
    coefficients = as_doubles(
        r.call("coef", init) or init["coef"] if isinstance(init, RList) else init
    )
    if len(coefficients) != width:
        raise RError("'init' must have a value for each coefficient")
    return y - x @ coefficients, math.nan


def _check_problem(x: Array, y: Array, weights: Array | None) -> None:
    if len(y) != len(x):
        raise RError("incompatible dimensions")
    if solve(Dense(x), y[:, None], None, RANK_TOLERANCE).rank < x.shape[1]:
        raise RError("'x' is singular: singular fits are not implemented in 'rlm'")
    if weights is not None and (len(weights) != len(x) or not (weights >= 0).all()):
        raise RError("'weights' must have a value, not negative, for each case")


def _estimate_parts(
    x: Value, y: Vector, design: Array, target: Array, estimate: robust.MEstimate
) -> Parts:
    """The components that the last weighted fit gives; `design` and `target` are scaled."""
    columns, response = as_columns(x), as_doubles(y)
    last = fit_linear(Predictors.of_matrix(like(x, design)), like(y, target), estimate.weights)
    fitted = columns @ np.nan_to_num(as_doubles(last["coefficients"]))
    return {
        "coefficients": last["coefficients"],
        "residuals": like(y, response - fitted),
        "wresid": last["residuals"],
        "effects": last["effects"],
        "rank": last["rank"],
        "fitted.values": doubles(fitted, axis_labels(x, 0)),
        "assign": attr(x, "assign"),
        "qr": last["qr"],
        "df.residual": NA,
        "w": Double(estimate.weights),
        "s": estimate.scale,
    }


@method(
    'rlm.default(x, y, weights, ..., w, init = "ls", psi = psi.huber,'
    ' scale.est = c("MAD", "Huber", "proposal 2"), k2 = 1.345, method = c("M", "MM"),'
    ' wt.method = c("inv.var", "case"), maxit = 20, acc = 1e-04, test.vec = "resid",'
    " lqs.control = NULL)"
)
def rlm_default(
    r: Evaluator,
    call: MatchedCall,
    x: Value,
    y: Vector,
    weights: Doubles | None,
    dots: Dots,
    w: Doubles | None,
    init: Value,
    psi: Function | Missing,
    scale_est: Literal["MAD", "Huber", "proposal 2"],
    k2: float,
    method: Literal["M", "MM"],
    wt_method: Literal["inv.var", "case"],
    maxit: int,
    acc: float,
) -> RList:
    """Fit a linear model by an M-estimator, which gives less weight to large residuals."""
    given = r.call("as.matrix", x)
    _check_problem(as_columns(given), as_doubles(y), weights)
    repeats = weights if wt_method == "case" else None
    times = np.ones(len(y)) if repeats is None else repeats
    root = np.ones(len(y)) if weights is None else np.sqrt(weights) ** (repeats is None)
    design = as_columns(given) if (root == 1).all() else as_columns(given) * root[:, None]
    target = as_doubles(y) * root
    if method == "MM":
        psi, init = r.find_function("psi.bisquare"), "S"
    tuned = _tuned(r.find_function("psi.huber") if isinstance(psi, Missing) else psi, dots)
    residuals, fixed = _start(r, design, target, init, times * (1 if w is None else w))
    rescale = robust.rescaler("fixed" if method == "MM" else scale_est, design, repeats, k2)
    scale = fixed if method == "MM" else robust.first_scale(residuals, repeats)

    def weigh(u: Array) -> Array:
        return times * as_doubles(r.call(tuned, u))

    estimate = robust.m_estimate(design, target, residuals, scale, weigh, rescale, maxit, acc)
    if not estimate.converged:
        warn(f"'rlm' failed to converge in {maxit} steps")
    parts = _estimate_parts(given, y, design, target, estimate) | {
        "psi": tuned,
        "k2": k2,
        "weights": None if weights is None else Double(weights),
        "conv": doubles(estimate.changes),
        "converged": estimate.converged,
        "x": given,
        "call": called(call, "rlm"),
    }
    return fit_list(parts, ("rlm", "lm"))


@method(
    'rlm.formula(formula, data, weights, ..., subset, na.action, method = c("M", "MM"),'
    ' wt.method = c("inv.var", "case"), model = TRUE, x.ret = TRUE, y.ret = FALSE,'
    " contrasts = NULL)",
)
def rlm_formula(
    r: Evaluator,
    call: MatchedCall,
    formula: Value,
    data: Value | Missing,
    weights: Quoted | None,
    dots: LazyDots,
    subset: Quoted | None,
    na_action: Value | Missing,
    method: Value,
    wt_method: Value,
    model: bool,
    x_ret: bool,
    y_ret: bool,
    contrasts: Value,
) -> Value:
    """Fit the linear model of a formula by an M-estimator."""
    frame = frames.model_frame(r, formula, data, subset, na_action, {"weights": weights})
    design, y = Design(frame.attr("terms"), frame, contrasts), frames.named_response(frame)
    offset, given = frames.model_offset(frame), frames.model_weights(frame)
    target = y if offset is None else like(y, as_doubles(y) - offset)
    options = {
        "method": method,
        "wt_method": wt_method,
        "weights": np.ones(design.rows) if given is None else given,
    }
    fit = with_model_frame(
        r.call("rlm.default", design.matrix(), target, dots, **options),
        called(call, "rlm"),
        design,
    )
    if offset is not None:
        fit = assign_dollar(
            fit, "fitted.values", like(y, as_doubles(fit["fitted.values"]) + offset)
        )
    unwanted = [name for name, is_kept in (("model", model), ("x", x_ret)) if not is_kept]
    return with_parts(fit, {**dict.fromkeys(unwanted), "y": y if y_ret else None})


def _design(fit: RList) -> Array:
    return as_columns(fit["x"] or current().call("model.matrix", fit))


@method("print.rlm(x, ...)", visible=False)
def print_rlm(r: Evaluator, x: RList, dots: Dots) -> Value:
    """Show the coefficients and scale of a robust fit."""
    steps, count = len(as_doubles(x["conv"])), len(as_doubles(x["residuals"]))
    r.out.line(f"Call:\n{call_lines(x['call'])}")
    r.out.line(
        f"Converged in {steps} iterations"
        if x["converged"]
        else f"Ran {steps} iterations without convergence"
    )
    r.out.line("\nCoefficients:")
    r.out.show(x["coefficients"], dots)
    r.out.line(f"\nDegrees of freedom: {count} total; {count - x['rank']} residual")
    r.out.write(missingness_note(x["na.action"]))
    r.out.line(f"Scale estimate: {shown(number(x['s']), 3)} ")
    return x


@method('summary.rlm(object, method = c("XtX", "XtWX"), correlation = FALSE, ...)')
def summary_rlm(
    r: Evaluator, object: RList, method: Literal["XtX", "XtWX"], correlation: bool
) -> RList:
    """The coefficients of a robust fit, with Huber's standard errors."""
    fit, scale, residuals = LinearFit(object), number(object["s"]), as_doubles(object["wresid"])
    weights = np.ones(len(residuals)) if fit.weights is None else fit.weights
    repeats = (
        weights
        if dict(object["call"].items()).get("wt.method") == "case"
        else np.ones(len(weights))
    )
    robustness, slopes = (
        as_doubles(r.call(object["psi"], residuals / scale, deriv=d)) for d in (0, 1)
    )
    count, width = repeats.sum(), len(fit.names)
    mean = repeats @ slopes / count
    correction = 1 + width * (repeats @ (slopes - mean) ** 2 / (count - 1)) / (count * mean**2)
    spread = (
        math.sqrt(repeats @ (residuals * robustness) ** 2 / (count - width)) * correction / mean
    )
    if method == "XtWX":
        weights = weights * robustness / (weights @ robustness / weights.sum())
    fit.inverse = np.linalg.inv(upper_triangle(_design(object) * np.sqrt(weights)[:, None]))
    errors = np.sqrt(fit.unscaled_covariance.diagonal()) * spread
    table = np.array((fit.coefficients, errors, fit.coefficients / errors)).T
    parts = {"call": fit["call"], "na.action": fit["na.action"], "residuals": fit["wresid"]}
    parts["coefficients"] = matrix(table, fit.names, ("Value", "Std. Error", "t value"))
    parts |= {
        "sigma": scale,
        "stddev": float(spread),
        "df": integers((width, count - width, width)),
        "r.squared": NA,
        "cov.unscaled": fit.square(fit.unscaled_covariance),
    }
    return fit_list(
        parts | (correlation_parts(fit, False, 1) if correlation else {}), ["summary.rlm"]
    )


@method(f"print.summary.rlm(x, {SUMMARY_DIGITS}, ...)", visible=False)
def print_summary_rlm(r: Evaluator, x: RList, digits: int, dots: Dots) -> Value:
    """Show the summary of a robust fit."""
    df, table = int(as_integers(x["df"])[1]), x["coefficients"]
    r.out.line(f"\nCall: {call_lines(x['call'])}\nResiduals:")
    if df > 5:
        quartiles = r.call("quantile", as_doubles(x["residuals"]), names=False)
        r.out.show(
            doubles(as_doubles(quartiles), ("Min", "1Q", "Median", "3Q", "Max")), digits=digits
        )
    elif df > 0:
        r.out.show(x["residuals"], digits=digits)
    r.out.line("\nCoefficients:")
    r.out.show(r.call("format", like(table, rounded(table.data, digits))), dots, quote=False)
    r.out.line(
        f"\nResidual standard error: {shown(number(x['sigma']), digits)} on {df} degrees of freedom"
    )
    r.out.write(missingness_note(x["na.action"]))
    print_correlation(r, x["correlation"], digits, False, decimals=digits)
    return x


@method("vcov.rlm(object, ...)")
def vcov_rlm(r: Evaluator, object: RList) -> Value:
    """The covariance matrix of the coefficients of a robust fit."""
    summary = summary_rlm(r, object, "XtX", False)
    return like(summary["cov.unscaled"], summary["cov.unscaled"].data * summary["stddev"] ** 2)


@method("predict.rlm(object, newdata = NULL, scale = NULL, ...)", ignore=("scale",))
def predict_rlm(r: Evaluator, object: RList, newdata: Value, dots: Dots) -> Value:
    """Predictions from a robust fit."""
    root = 1 if object["weights"] is None else np.sqrt(as_columns(object["weights"]))
    plain = assign_dollar(object, "qr", r.call("qr", _design(object) * root))
    return r.call("predict.lm", plain, newdata, dots, scale=object["s"])
