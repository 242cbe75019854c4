"""Fitting a distribution to a sample by maximum likelihood."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rlite.estimation.descriptive import quantiles
from rlite.formula.matrices import as_columns
from rlite.interpreter.builtin import Builtin
from rlite.interpreter.repeated import repeated_caller
from rlite.library.api import Dots, Doubles, Evaluator, RError, Value, builtin, method
from rlite.library.base.formatting import format_numbers
from rlite.library.stats.model_generics import log_likelihood
from rlite.library.stats.scalars import number
from rlite.runtime import summation
from rlite.runtime.attributes import is_numeric
from rlite.runtime.build import doubles, matrix, named_list
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.values import Array, Double, Function, RList, Symbol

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
    mean, variance = x.mean(), x.var(ddof=1)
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


def _gamma_likelihood(log_density: Callable[..., Value], x: Array, shape: int) -> Likelihood:
    """The sample counts only through its mean, and how far its logs fall short of the mean's."""
    mean = float(x.mean())
    shortfall = float(np.log(mean / x).mean())
    return lambda *values: (
        len(x)
        * (number(log_density(mean, *values, True)) - (number(values[shape]) - 1) * shortfall)
    )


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
    if density == "dgamma" and "shape" in names and x.min() > 0:
        return _gamma_likelihood(at, x, names.index("shape"))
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


def _search_options(dots: Dots, parameters: int) -> dict[str, Any]:
    options = {name: dots.get(name) for name in _OPTIMIZER_ARGUMENTS if name in dots}
    if "lower" in options or "upper" in options:
        return {"method": "L-BFGS-B", **options}
    return {"method": "BFGS" if parameters > 1 else "Nelder-Mead", **options}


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
    options = _search_options(dots, len(first))
    if density == "dgamma" and not len(start) and len(first) == 2:
        options.setdefault("control", {"parscale": [1.0, first["rate"]]})

    likelihood = _log_likelihood(r, density, sample, [*first, *fixed])

    def loss(par: Doubles) -> float:
        return -likelihood(*par.tolist(), *fixed.values())

    best = r.call("optim", list(first.values()), Builtin("fn(par)", loss), hessian=True, **options)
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


@method("logLik.fitdistr(object, ...)")
def loglik_fitdistr(object: RList) -> Value:
    """The log-likelihood at the estimates."""
    return log_likelihood(number(object["loglik"]), nobs=object["n"], df=len(object["estimate"]))
