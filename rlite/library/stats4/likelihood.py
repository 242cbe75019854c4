"""Maximum likelihood for a model given by its negative log-likelihood."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.interpreter.builtin import Builtin
from rlite.library.api import (
    MISSING,
    Caller,
    Dots,
    Evaluator,
    LazyDots,
    MatchedCall,
    Missing,
    RError,
    Value,
    builtin,
    method,
)
from rlite.library.methods.registry import ANY, Classes, FormalClass
from rlite.library.stats.glm_inference import profile_list, trace_profile
from rlite.library.stats.nls_profile import draw_profiles
from rlite.runtime.attributes import names_of
from rlite.runtime.build import class_attr, doubles, matrix, named_list, simplest
from rlite.runtime.code import Closure, Function
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.values import NA_INT, NA_REAL, Array, Double, RList, S4Object, length

_PROFILE_STEPS = 100


def _instance(r: Evaluator, name: str, **slots: Value) -> S4Object:
    if not (classes := r.state(Classes)).is_known(name):
        classes.change(r, name, FormalClass(name, slots=dict.fromkeys(slots, ANY)))
    return S4Object({**slots, "class": class_attr(name).with_attrs({"package": "stats4"})})


class _Parameters:
    """The arguments of a likelihood, each of which may be a vector, laid end to end."""

    def __init__(self, r: Evaluator, function: Function, start: Value) -> None:
        self.r, self.function = r, function
        env = function.env if isinstance(function, Closure) else r.global_env
        given = start if isinstance(start, RList) else RList([])
        self.defaults: dict[str, Value] = {}
        for name, default in function.formals.items():
            if name in given:
                self.defaults[name] = given[name]
            elif name != "...":
                self.defaults[name] = NA_REAL if default is MISSING else r.eval(default, env)
        ends = np.cumsum([length(value) for value in self.defaults.values()]).tolist()
        self.places = dict(zip(self.defaults, map(slice, [0, *ends], ends), strict=False))
        self.flat = r.call("unlist", named_list(self.defaults))

    def spread(self, given: Value | Missing, filler: Array | float) -> Array:
        """One number for each parameter, from a vector or from a list of some of them."""
        values = np.full(length(self.flat), filler)
        if isinstance(given, RList):
            for name, value in given.items():
                if name not in self.places:
                    raise RError(
                        "some named values are not arguments to the supplied log-likelihood"
                    )
                values[self.places[name]] = np.resize(
                    as_doubles(value), length(self.defaults[name])
                )
        elif given is not MISSING and length(given):
            values[:] = np.resize(as_doubles(given), len(values))
        return values

    def objective(self, fixed: Array) -> Function:
        """An R function of the parameters at which `fixed` is NA."""
        free = np.isnan(fixed)

        def evaluate(p: Value) -> Value:
            values = fixed.copy()
            values[free] = as_doubles(p)
            parts = [simplest(Double(values[place])) for place in self.places.values()]
            return self.r.call(self.function, Dots(parts, tuple(self.places)))

        return Builtin("objective(p)", evaluate)


@builtin(
    'mle(minuslogl, start, optim = stats::optim, method = "BFGS", fixed = list(), nobs, lower,'
    " upper, ...)"
)
def mle(
    r: Evaluator,
    call: MatchedCall,
    minuslogl: Function,
    start: Value | Missing,
    optim: Function,
    method: str | Missing,
    fixed: Value,
    nobs: int | Missing,
    lower: Value | Missing,
    upper: Value | Missing,
    dots: Dots,
) -> S4Object:
    """Estimate parameters by minimising a negative log-likelihood that takes them as arguments."""
    parameters = _Parameters(r, minuslogl, start)
    names = as_strings(r.call("names", parameters.flat))
    held = parameters.spread(fixed, NA_REAL)
    free = np.isnan(held)
    bounds = {
        side: parameters.spread(given, filler)[free]
        for side, given, filler in (("lower", lower, -math.inf), ("upper", upper, math.inf))
        if given is not MISSING
    }
    chosen = method if isinstance(method, str) else "L-BFGS-B" if bounds else "BFGS"
    first = parameters.spread(start, as_doubles(parameters.flat))[free]
    is_named = start is MISSING or names_of(start) is not None
    first_guess = doubles(first, names[free] if is_named else None)
    objective = parameters.objective(held)
    found = r.call(optim, first_guess, objective, dots, method=chosen, hessian=True, **bounds)
    estimates = held.copy()
    estimates[free] = as_doubles(found["par"])
    return _instance(
        r,
        "mle",
        call=call,
        coef=found["par"],
        fullcoef=doubles(estimates, names),
        fixed=doubles(held, names),
        vcov=r.call("solve", found["hessian"]) if free.any() else matrix(np.empty((0, 0))),
        min=found["value"],
        details=found,
        minuslogl=minuslogl,
        nobs=NA_INT if isinstance(nobs, Missing) else nobs,
        method=chosen,
        start=named_list(parameters.defaults),
        limits=named_list(bounds),
    )


def _show_estimates(r: Evaluator, x: Any, slot: str) -> None:
    r.out.line("\nCall:")
    r.out.show(x.attr("call"))
    r.out.line("\nCoefficients:")
    r.out.show(x.attr(slot))


@method("show.mle(object)", visible=False)
def show_fit(r: Evaluator, object: Value) -> None:
    """Show the call and the estimates of a likelihood fit."""
    _show_estimates(r, object, "fullcoef")


def _standard_errors(fit: Any) -> Array:
    return np.sqrt(fit.attr("vcov").shaped().diagonal())


@method("summary.mle(object, ...)")
def summary_fit(r: Evaluator, object: Any) -> S4Object:
    """The estimates of a likelihood fit with their standard errors."""
    estimates = object.attr("coef")
    table = np.column_stack((as_doubles(estimates), _standard_errors(object)))
    return _instance(
        r,
        "summary.mle",
        call=object.attr("call"),
        coef=matrix(table, names_of(estimates), ["Estimate", "Std. Error"]),
        m2logL=2 * as_doubles(object.attr("min")).item(),
    )


@method("show.summary.mle(object)", visible=False)
def show_summary(r: Evaluator, object: Any) -> None:
    """Show the summary of a likelihood fit."""
    r.out.line("Maximum likelihood estimation")
    _show_estimates(r, object, "coef")
    r.call("cat", "\n-2 log L:", object.attr("m2logL"), "\n")


def _declare_accessor(name: str, slot: str) -> None:
    @method(f"{name}(object, ...)")
    def accessor(object: Any) -> Value:
        """That part of a likelihood fit."""
        return object.attr(slot)


_declare_accessor("coef.mle", "fullcoef")
_declare_accessor("coef.summary.mle", "coef")
_declare_accessor("vcov.mle", "vcov")
_declare_accessor("nobs.mle", "nobs")


@method("logLik.mle(object, ...)")
def log_likelihood(object: Any) -> Value:
    """The log-likelihood at the estimates."""
    counts = {"nobs": object.attr("nobs"), "df": length(object.attr("coef"))}
    return Double(-as_doubles(object.attr("min")), {**counts, "class": class_attr("logLik")})


@method("update.mle(object, ...)")
def update_fit(r: Evaluator, caller: Caller, object: Any, dots: LazyDots) -> Value:
    """Fit again with some arguments changed."""
    holder = named_list({"call": object.attr("call")})
    return r.eval(r.call("update.default", holder, dots, evaluate=False), caller)


@method("profile.mle(fitted, alpha = 0.01, ...)")
def profile_fit(r: Evaluator, fitted: Any, alpha: float) -> RList:
    """The signed root of the likelihood ratio as each parameter moves away from its estimate."""
    full = fitted.attr("fullcoef")
    held, least = as_doubles(fitted.attr("fixed")), as_doubles(fitted.attr("min")).item()
    parameters = _Parameters(r, fitted.attr("minuslogl"), fitted.attr("start"))
    free = np.flatnonzero(np.isnan(held))
    limits = dict(fitted.attr("limits").items())

    def refit(place: int, value: float, _is_first: bool) -> tuple[float, Array]:
        values, others = held.copy(), free != place
        values[place] = value
        objective = parameters.objective(values)
        bounds = {side: as_doubles(limit)[others] for side, limit in limits.items()}
        start = full.data[free[others]]
        if not len(start):
            return 2 * (as_doubles(r.call(objective, start)).item() - least), values
        found = r.call("optim", start, objective, method=fitted.attr("method"), **bounds)
        values[free[others]] = as_doubles(found["par"])
        return 2 * (as_doubles(found["value"]).item() - least), values

    limit = math.sqrt(as_doubles(r.call("qchisq", 1 - alpha, 1)).item())
    profiles = {
        full.names[place]: trace_profile(
            refit, full.data, place, error * limit / 5, limit, _PROFILE_STEPS
        )
        for place, error in zip(free.tolist(), _standard_errors(fitted), strict=True)
    }
    classes = ("profile.mle", "profile.glm", "profile")
    return profile_list(profiles, full.names, "z", classes, **{"original.fit": fitted})


@method("plot.profile.mle(x, conf = c(99, 95, 90, 80, 50)/100, absVal = TRUE, ...)", visible=False)
def plot_profile(r: Evaluator, x: RList, conf: Value, absval: bool, dots: LazyDots) -> None:
    """Plot each parameter's profile, with lines at the cutoffs of several confidence levels."""
    levels = np.sqrt(as_doubles(r.call("qchisq", conf, 1)))
    draw_profiles(r, x, levels, "z", absval, dots)


@method("confint.mle(object, parm, level = 0.95, ...)")
def confint_fit(r: Evaluator, object: Value, parm: Value | Missing, level: float) -> Value:
    """Confidence intervals for the parameters, from the profile likelihood."""
    r.out.line("Profiling...")
    profile = profile_fit(r, object, min(0.01, 1 - level))
    return r.call("confint", profile, profile.attr("names") if parm is MISSING else parm, level)
