"""Family objects, which tell `glm` the link and the error distribution."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from rlite.estimation import families
from rlite.estimation.extremes import greatest, least
from rlite.estimation.families import LINKS, Errors, Family, Link
from rlite.formula.frame import model_response
from rlite.formula.matrices import as_columns, axis_labels, like
from rlite.formula.terms import remembered
from rlite.interpreter.builtin import Builtin
from rlite.library.api import (
    Caller,
    Console,
    Doubles,
    Environment,
    Evaluator,
    Lazy,
    Promise,
    RError,
    Value,
    builtin,
    method,
    warn,
)
from rlite.library.stats.scalars import number
from rlite.runtime.arithmetic import recycle
from rlite.runtime.attributes import dim_of, inherits
from rlite.runtime.build import boxed, make_call, matrix, named_list
from rlite.runtime.code import Function, Symbol
from rlite.runtime.coerce import as_condition, as_doubles, as_integers, as_strings
from rlite.runtime.evaluator import current
from rlite.runtime.factors import is_factor, levels_of, make_factor
from rlite.runtime.values import NA_REAL, Array, Character, Expression, RList
from rlite.syntax.parser import parse_one

Kernel = Callable[..., Any]
_BINOMIAL_LINKS = ("logit", "probit", "cloglog", "cauchit", "log")
_POISSON_LINKS = ("log", "identity", "sqrt")
# For each family: its errors, and the links that it names, the default first.
_FAMILIES = {
    "gaussian": (families.GAUSSIAN, ("identity", "inverse", "log")),
    "binomial": (families.BINOMIAL, _BINOMIAL_LINKS),
    "quasibinomial": (families.BINOMIAL._replace(aic=None), _BINOMIAL_LINKS),
    "poisson": (families.POISSON, _POISSON_LINKS),
    "quasipoisson": (families.POISSON._replace(aic=None), _POISSON_LINKS),
    "Gamma": (families.GAMMA, ("inverse", "log", "identity")),
    "inverse.gaussian": (families.INVERSE_GAUSSIAN, ("1/mu^2", "inverse", "log", "identity")),
}
_QUASI_VARIANCES = {
    "constant": families.GAUSSIAN,
    "mu(1-mu)": families.BINOMIAL,
    "mu": families.POISSON,
    "mu^2": families.GAMMA,
    "mu^3": families.INVERSE_GAUSSIAN,
}
_INITIALIZE = parse_one("eval(family$initialize)")


def _shaped(argument: Value, result: Any) -> Any:
    return like(argument, result) if isinstance(result, np.ndarray) else result


def _exposed(signature: str, kernel: Kernel | None) -> Builtin:
    """An R function for a numerical one, which `glm` can still call directly."""

    def of_mu(mu: Value) -> Any:
        return None if kernel is None else _shaped(mu, kernel(as_doubles(mu)))

    def of_eta(eta: Value) -> Any:
        return None if kernel is None else _shaped(eta, kernel(as_doubles(eta)))

    def deviances(y: Value, mu: Doubles, wt: Doubles) -> Any:
        columns = as_doubles(y), mu, wt
        count = max(map(len, columns)) if all(map(len, columns)) else 0
        values = None if kernel is None else kernel(*(recycle(each, count) for each in columns))
        return _shaped(y if count == len(columns[0]) else None, values)

    def aic(y: Doubles, n: Doubles, mu: Doubles, wt: Doubles, dev: float) -> Any:
        return kernel(*np.broadcast_arrays(y, n, mu, wt), dev) if kernel else NA_REAL

    bodies: dict[str, Kernel] = {"mu": of_mu, "eta": of_eta, "y, mu, wt": deviances}
    body = bodies.get(signature.partition("(")[2][:-1], aic)
    vars(body)["kernel"] = kernel
    return Builtin(signature, body)


def _kernel(function: Value, convert: Kernel = as_doubles) -> Any:
    """The numerical function behind an R one, or else one that calls it."""
    known = vars(function.body) if isinstance(function, Builtin) and function.body else {}
    if "kernel" in known:
        return known["kernel"]
    if function is None and convert is as_condition:
        return lambda values: True
    return lambda *args: convert(current().call(function, *args))


def family_name(family: RList) -> str:
    return str(as_strings(family["family"])[0])


def numerical_family(family: RList) -> Family:
    """What an R family object computes, whoever wrote its functions."""
    return remembered(family, tuple(family.data), lambda: _read_family(family))


def _read_family(family: RList) -> Family:
    parts = dict(family.items())
    if not all(isinstance(parts.get(name), Function) for name in ("variance", "linkinv")):
        raise RError("'family' argument seems not to be a valid family object", None)
    link = Link(
        str(as_strings(parts["link"])[0]),
        _kernel(parts["linkfun"]),
        _kernel(parts["linkinv"]),
        _kernel(parts["mu.eta"]),
        _kernel(parts.get("valideta"), as_condition),
    )
    errors = Errors(
        _kernel(parts["variance"]),
        _kernel(parts["dev.resids"]),
        _kernel(parts.get("validmu"), as_condition),
        _kernel(parts["aic"], number),
    )
    return Family(family_name(family), link, errors)


def _link_object(link: Link) -> RList:
    parts = {
        "linkfun": _exposed("linkfun(mu)", link.linkfun),
        "linkinv": _exposed("linkinv(eta)", link.linkinv),
        "mu.eta": _exposed("mu.eta(eta)", link.mu_eta),
        "valideta": _exposed("valideta(eta)", link.valideta),
    }
    return named_list({**parts, "name": link.name}, "link-glm")


@cache
def _named_link(name: str) -> RList:
    if name not in LINKS:
        raise RError(f"‘{name}’ link not recognised")
    return _link_object(LINKS[name])


@builtin("make.link(link)")
def make_link(link: str) -> RList:
    """A link function, with its inverse and that one's derivative."""
    return _named_link(link)


@builtin("power(lambda = 1)")
def power(lambda_: float) -> RList:
    """The link that raises the mean to a power; the logarithm for a power of zero or less."""
    if lambda_ != lambda_:
        raise RError("invalid argument 'lambda'")
    return _link_object(families.power_link(lambda_))


def chosen_link(link: Promise, family: str, usual: tuple[str, ...]) -> RList:
    """The link that an argument names or holds."""
    if link.text in usual:
        return _named_link(link.text)
    value = link.force()
    if isinstance(boxed(value), Character):
        return _named_link(as_strings(value)[0])
    if isinstance(value, RList) and inherits(value, "link-glm"):
        return value
    listed = ", ".join(f"‘{name}’" for name in usual)
    raise RError(
        f'link "{link.text}" not available for {family} family; available links are {listed}'
    )


def family_object(name: str, link: RList, errors: Errors, starts_as: str, **more: Value) -> RList:
    """An R family, whose starting values are those of the kind `starts_as`."""
    start = make_call(".glm.start", starts_as, Symbol("y"), Symbol("weights"))
    parts = {
        "family": name,
        "link": link["name"],
        "linkfun": link["linkfun"],
        "linkinv": link["linkinv"],
        "variance": _exposed("variance(mu)", errors.variance),
        "dev.resids": _exposed("dev.resids(y, mu, wt)", errors.dev_resids),
        "aic": _exposed("aic(y, n = 1, mu, wt, dev = NA)", errors.aic),
        "mu.eta": link["mu.eta"],
        "initialize": Expression([start]),
        "validmu": _exposed("validmu(mu)", errors.validmu),
        "valideta": link["valideta"],
    }
    return named_list({**parts, **more}, "family")


def _binomial_start(kind: str, y: Value, weights: Array) -> dict[str, Any]:
    columns = as_columns(y) if not isinstance(boxed(y), Character) else np.full((1, 1), np.nan)
    if columns.shape[1] > 2:
        raise RError(
            f"for the '{kind}' family, y must be a vector of 0 and 1's\n"
            "or a 2 column matrix where col 1 is no. successes and col 2 is no. failures",
            _INITIALIZE,
        )
    if columns.shape[1] == 2:
        counts, trials, fault = columns, columns.sum(axis=1), "counts"
        shares, weights = np.where(trials == 0, 0, columns[:, 0] / trials), weights * trials
        means = (trials * shares + 0.5) / (trials + 1)
    else:
        shares = 1.0 * (as_integers(y) != 1) if is_factor(y) else columns[:, 0]
        if np.count_nonzero(weights) < len(weights):
            shares = np.where(weights == 0, 0.0, shares)
        if len(shares) and not 0 <= least(shares) <= greatest(shares) <= 1:
            raise RError("y values must be 0 <= y <= 1", _INITIALIZE)
        counts, trials, fault = weights * shares, np.ones(len(shares)), "#successes"
        means = (counts + 0.5) / (weights + 1)
    if kind == "binomial" and np.count_nonzero(abs(counts - np.rint(counts)) > 1e-3):
        current().warn(f"non-integer {fault} in a binomial glm!", _INITIALIZE)
    return {"y": shares, "weights": weights, "n": trials, "mustart": means}


def _starting_means(kind: str, y: Array) -> Array:
    smallest = least(y) if len(y) else 1
    if kind in ("poisson", "quasipoisson", "negative binomial"):
        if smallest < 0:
            name = {"poisson": "'Poisson'", "quasipoisson": "'quasiPoisson'"}.get(kind, kind)
            raise RError(f"negative values not allowed for the {name} family", _INITIALIZE)
        return y + (y == 0) / 6 if kind == "negative binomial" else y + 0.1
    if kind == "Gamma" and smallest <= 0:
        raise RError("non-positive values not allowed for the 'Gamma' family", _INITIALIZE)
    if kind == "inverse.gaussian" and smallest <= 0:
        raise RError(
            "positive values only are allowed for the 'inverse.gaussian' family", _INITIALIZE
        )
    if kind == "mu(1-mu)":
        return np.clip(y, 0.001, 0.999)
    return y + 0.1 * (y == 0) if kind.startswith("mu") else y


@builtin(".glm.start(kind, y, weights)", visible=False)
def glm_start(caller: Caller, kind: str, y: Value, weights: Doubles) -> None:
    """Check the response of a `glm`, and set `mustart` and `n` where its family is initialized."""
    if kind in ("binomial", "quasibinomial"):
        variables = _binomial_start(kind, y, weights)
    elif is_factor(y) or isinstance(boxed(y), Character):
        raise RError("NA/NaN/Inf in 'y': the response must be numeric for this family", _INITIALIZE)
    else:
        variables = {"n": np.ones(len(weights)), "mustart": _starting_means(kind, as_doubles(y))}
    for name, value in variables.items():
        caller.set(name, like(None, value))


def _simulate_binomial(r: Evaluator, object: RList, nsim: int) -> Value:
    fitted, trials = as_doubles(object["fitted.values"]), as_doubles(object["prior.weights"])
    if (trials % 1).any():
        raise RError("cannot simulate from non-integer prior.weights")
    draws = as_doubles(r.call("rbinom", nsim * len(fitted), trials, fitted)).reshape(nsim, -1)
    response = None if object["model"] is None else model_response(object["model"])
    if is_factor(response):
        return RList([make_factor(draw.astype(int), levels_of(response)) for draw in draws])
    if (dim_of(response) or (0, 1))[-1] == 2:
        names = axis_labels(object["fitted.values"], 0), axis_labels(response, 1)
        return RList([matrix(np.array((draw, trials - draw)).T, *names) for draw in draws])
    return like(None, (draws / trials).ravel())


def _simulate_poisson(r: Evaluator, object: RList, nsim: int) -> Value:
    if (as_doubles(object["prior.weights"]) != 1).any():
        warn("ignoring prior weights")
    fitted = as_doubles(object["fitted.values"])
    return r.call("rpois", nsim * len(fitted), fitted)


def _simulate_gamma(r: Evaluator, object: RList, nsim: int) -> Value:
    weights, fitted = as_doubles(object["prior.weights"]), as_doubles(object["fitted.values"])
    if (weights != 1).any():
        r.message("using weights as shape parameters")
    shape = number(r.call("MASS::gamma.shape", object)["alpha"]) * weights
    return r.call("rgamma", nsim * len(fitted), shape=shape, rate=shape / fitted)


_SIMULATORS = {
    "binomial": _simulate_binomial,
    "poisson": _simulate_poisson,
    "Gamma": _simulate_gamma,
}


def _standard_family(name: str, link: RList) -> RList:
    more: dict[str, Value] = {}
    if name in _SIMULATORS:
        more["simulate"] = Builtin("simulate(object, nsim)", _SIMULATORS[name])
    more["dispersion"] = 1.0 if name in ("binomial", "poisson") else NA_REAL
    return family_object(name, link, _FAMILIES[name][0], name, **more)


@cache
def _usual_family(name: str, link: str) -> RList:
    return _standard_family(name, _named_link(link))


def _declare(name: str, links: tuple[str, ...]) -> None:
    @builtin(f'{name}(link = "{links[0]}")')
    def family(link: Lazy) -> RList:
        """The family of this error distribution, with a link function, for `glm`."""
        written = link.expr if isinstance(link.expr, str) else link.text
        if written in links:
            return _usual_family(name, written)
        return _standard_family(name, chosen_link(link, name, links))


for _name, (_, _links) in _FAMILIES.items():
    _declare(_name, _links)


@builtin('quasi(link = "identity", variance = "constant")')
def quasi(link: Lazy, variance: Lazy) -> RList:
    """The family that has just a link and a variance function, and so no likelihood."""
    name = variance.text.replace(" ", "")
    if name not in _QUASI_VARIANCES:
        name = str(as_strings(variance.force())[0])
    if name not in _QUASI_VARIANCES:
        raise RError(
            f"'variance' \"{name}\" is invalid: possible values are"
            ' "mu(1-mu)", "mu", "mu^2", "mu^3" and "constant"'
        )
    errors = _QUASI_VARIANCES[name]._replace(aic=None)
    chosen = chosen_link(link, "quasi", tuple(LINKS))
    return family_object("quasi", chosen, errors, name, varfun=name, dispersion=NA_REAL)


@method("print.family(x, ...)", visible=False)
def print_family(out: Console, x: RList) -> Value:
    """Show the names of a family and its link."""
    out.line(f"\nFamily: {family_name(x)} \nLink function: {as_strings(x['link'])[0]} \n")
    return x


def as_family(r: Evaluator, family: Value, env: Environment) -> RList:
    """A family from itself, its function or its name."""
    if isinstance(boxed(family), Character):
        family = r.call("get", family, mode="function", envir=env)
    if isinstance(family, Function):
        family = r.call(family)
    if not isinstance(family, RList) or family["family"] is None:
        raise RError("'family' not recognized")
    return family
