"""Fitting a distribution to a sample by maximum likelihood."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rlite.estimation.descriptive import quantiles
from rlite.estimation.distributions import dgamma
from rlite.estimation.kernels import Callback
from rlite.formula.matrices import as_columns
from rlite.interpreter.repeated import repeated_caller
from rlite.library.api import Dots, Evaluator, RError, Value, builtin, method
from rlite.library.base.formatting import format_numbers
from rlite.library.stats.matrix_arguments import partial_choice
from rlite.library.stats.model_generics import log_likelihood
from rlite.library.stats.optim import METHODS, minimise
from rlite.library.stats.scalars import number
from rlite.runtime import summation
from rlite.runtime.attributes import is_numeric
from rlite.runtime.build import doubles, matrix, named_list
from rlite.runtime.code import Function, Symbol
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.values import Array, Double, RList

Estimates = dict[str, float]
Likelihood = Callable[..., float]  # its logarithm, at some values of the parameters
_DENSITIES = {
    "beta": "dbeta", "cauchy": "dcauchy", "chi-squared": "dchisq", "exponential": "dexp", "f": "df",
    "gamma": "dgamma", "geometric": "dgeom", "log-normal": "dlnorm", "lognormal": "dlnorm",
    "logistic": "dlogis", "negative binomial": "dnbinom", "normal": "dnorm", "poisson": "dpois",
    "t": "dt", "weibull": "dweibull",
}  # fmt: skip
_OPTIMIZER_ARGUMENTS = ("lower", "upper", "method", "control")


def _closed_form(density: str, x: Array) -> tuple[Estimates, list[float]] | None:
    """The estimates, and their variances times the size of the sample."""
    if density == "dlnorm" and (x <= 0).any():
        raise RError("need positive values to fit a log-Normal")
    if density == "dexp" and (x < 0).any():
        raise RError("Exponential values must be >= 0")
    if density in ("dnorm", "dlnorm"):
        values, suffix = (x, "") if density == "dnorm" else (np.log(x), "log")
        variance = values.var()
        estimates = {f"mean{suffix}": values.mean(), f"sd{suffix}": np.sqrt(variance)}
        return estimates, [variance, variance / 2]
    mean = x.mean()
    return {
        "dpois": ({"lambda": mean}, [mean]),
        "dexp": ({"rate": 1 / mean}, [1 / mean**2]),
        "dgeom": ({"prob": 1 / (1 + mean)}, [mean / (1 + mean) ** 3]),
    }.get(density)


def _starting_values(density: str, x: Array) -> Estimates:
    mean = x.sum() / len(x)
    variance = np.square(x - mean).sum() / (len(x) - 1)
    if density == "dweibull":
        if (x <= 0).any():
            raise RError("Weibull values must be > 0")
        shape = 1.2 / np.log(x).std(ddof=1)
        return {"shape": shape, "scale": np.exp(np.log(x).mean() + 0.572 / shape)}
    if density == "dgamma":
        if (x < 0).any():
            raise RError("gamma values must be >= 0")
        return {"shape": mean**2 / variance, "rate": mean / variance}
    if density == "dnbinom":
        return {"size": mean**2 / (variance - mean) if variance > mean else 100.0, "mu": mean}
    lower, median, upper = quantiles(x, (0.25, 0.5, 0.75))
    if density in ("dcauchy", "dlogis"):
        return {"location": median, "scale": (upper - lower) / 2}
    if density == "dt":
        return {"m": median, "s": (upper - lower) / 2, "df": 10.0}
    raise RError("'start' must be a named list")


def _gamma_likelihood(x: Array, otherwise: Likelihood) -> Likelihood:
    """The sample counts only through its mean, and how far its logs fall short of the mean's."""
    mean = float(x.mean())
    shortfall = float(np.log(mean / x).mean())

    def likelihood(shape: float, rate: float) -> float:
        if not (shape > 0 and rate > 0):
            return otherwise(shape, rate)  # which warns as R does
        return len(x) * (dgamma.at(mean, shape, 1 / rate, True) - (shape - 1) * shortfall)

    return likelihood


def _shifted_t_likelihood(r: Evaluator, x: Array, names: Sequence[str]) -> Likelihood:
    def likelihood(*values: Value) -> float:
        given = {"m": 0.0, "s": 1.0} | dict(zip(names, values, strict=True))
        centre, scale = number(given["m"]), number(given["s"])
        logs = r.call("dt", (x - centre) / scale, given.get("df"), log=True)
        return float(as_doubles(logs).sum() - len(x) * np.log(scale))

    return likelihood


def _log_likelihood(r: Evaluator, density: Any, x: Array, names: Sequence[str]) -> Likelihood:
    """As a function of the values of the parameters that have these names."""
    if density == "dt":
        return _shifted_t_likelihood(r, x, names)
    sample, function = Double(x), r.find_function(density) if isinstance(density, str) else density
    gives_logs = "log" in function.formals
    passed = (*names, "log") if gives_logs else tuple(names)
    shown = [Symbol(name or "value") for name in ("x", *passed)]
    at = repeated_caller(function, shown, names=(None, *passed))
    if not gives_logs:
        return lambda *values: float(np.log(as_doubles(at(sample, *values))).sum())
    return lambda *values: summation.total(as_doubles(at(sample, *values, True)))


def _result(estimates: Estimates, covariance: Array, **rest: Any) -> RList:
    names = list(estimates)
    parts = {
        "estimate": doubles(list(estimates.values()), names),
        "sd": doubles(np.sqrt(covariance.diagonal()), names),
    }
    return named_list({**parts, "vcov": matrix(covariance, names, names), **rest}, "fitdistr")


def _density(densfun: Value) -> Any:
    """The function that was given, or the name of the one for a distribution."""
    if isinstance(densfun, Function):
        return densfun
    if (name := _DENSITIES.get(str(as_strings(densfun)[0]).lower())) is None:
        raise RError("unsupported distribution")
    return name


def _search(
    r: Evaluator, loss: Callback, first: Estimates, dots: Dots, control: Value
) -> dict[str, Any]:
    lower = as_doubles(dots.get("lower") if "lower" in dots else -math.inf)
    upper = as_doubles(dots.get("upper") if "upper" in dots else math.inf)
    method = "BFGS" if len(first) > 1 else "Nelder-Mead"
    if "method" in dots:
        method = partial_choice(as_strings(dots.get("method"))[0], METHODS, "'method'")
    elif "lower" in dots or "upper" in dots:
        method = "L-BFGS-B"
    return minimise(
        r, doubles(list(first.values())), loss, None, method, (lower, upper), control, True
    )


@builtin("fitdistr(x, densfun, start = NULL, ...)")
def fitdistr(r: Evaluator, x: Value, densfun: Value, start: RList, dots: Dots) -> RList:
    """Estimate the parameters of a distribution, given by name or as a density function."""
    if not is_numeric(x) or not len(sample := as_doubles(x)):
        raise RError("'x' must be a non-empty numeric vector")
    if not np.isfinite(sample).all():
        raise RError("'x' contains missing or infinite values")
    density = _density(densfun)
    if isinstance(density, str) and (known := _closed_form(density, sample)):
        if len(start):
            raise RError(
                f"supplying pars for the {as_strings(densfun)[0]} distribution is not supported"
            )
        estimates = {name: float(value) for name, value in known[0].items()}
        value = _log_likelihood(r, density, sample, list(estimates))(*estimates.values())
        return _result(estimates, np.diag(known[1]) / len(sample), n=len(sample), loglik=value)
    fixed = {name or "": value for name, value in dots.without(*_OPTIMIZER_ARGUMENTS).items()}
    given = {name: number(value) for name, value in start.items()}
    guesses = given or _starting_values(density, sample)
    first = {name: float(value) for name, value in guesses.items() if name not in fixed}
    likelihood, control = _log_likelihood(r, density, sample, [*first, *fixed]), dots.get("control")
    if density == "dgamma" and list(first) == ["shape", "rate"] and not fixed:
        likelihood = _gamma_likelihood(sample, likelihood) if sample.min() > 0 else likelihood
        if control is None and not len(start):
            control = named_list({"parscale": doubles([1.0, first["rate"]])})
    loss = Callback(lambda par: -likelihood(*par.tolist(), *fixed.values()))
    best = _search(r, loss, first, dots, control)
    if number(best["convergence"]):
        raise RError("optimization failed")
    estimates = dict(zip(first, as_doubles(best["par"]).tolist(), strict=True))
    return _result(
        estimates,
        as_columns(r.call("solve", best["hessian"])),
        loglik=-number(best["value"]),
        n=len(sample),
    )


@method('print.fitdistr(x, digits = getOption("digits"), ...)', visible=False)
def print_fitdistr(r: Evaluator, x: RList, digits: int) -> Value:
    """Show the estimates, with their standard errors in parentheses."""
    cells = format_numbers(np.array((as_doubles(x["estimate"]), as_doubles(x["sd"]))), digits)
    rows = ([f" {cell}" for cell in cells[::2]], [f"({cell})" for cell in cells[1::2]])
    names = [
        " " * ((len(rows[1][0]) - len(name)) // 2) + f" {name} " for name in x["estimate"].names
    ]
    r.out.show(
        matrix(np.array(rows, dtype=object), ("", ""), names),
        quote=False,
    )
    return x


@method("coef.fitdistr(object, ...)")
def coef_fitdistr(object: RList) -> Value:
    """The estimates."""
    return object["estimate"]


@method("vcov.fitdistr(object, ...)")
def vcov_fitdistr(object: RList) -> Value:
    """The covariance matrix of the estimates."""
    return object["vcov"]


@method("logLik.fitdistr(object, ..., REML = FALSE)")
def loglik_fitdistr(object: RList) -> Value:
    """The log-likelihood at the estimates."""
    return log_likelihood(number(object["loglik"]), nobs=object["n"], df=len(object["estimate"]))
