"""The families of generalised linear models, whose functions neither R can store for the other."""

from __future__ import annotations

from rlite.interpreter.builtin import Builtin
from rlite.runtime.build import make_call
from rlite.runtime.code import Call, Symbol
from rlite.runtime.coerce import as_doubles
from rlite.runtime.evaluator import Evaluator
from rlite.runtime.values import RList

_FAMILIES = (
    "binomial", "gaussian", "Gamma", "inverse.gaussian", "poisson", "quasibinomial", "quasipoisson",
)  # fmt: skip
_LINKS = ("logit", "probit", "cauchit", "cloglog", "identity", "log", "sqrt", "1/mu^2", "inverse")
_VARIANCES = ("constant", "mu(1-mu)", "mu", "mu^2", "mu^3")
_LARGE_MEAN = 2.0**60


def qualified(package: str, name: str) -> Call:
    return make_call("::", Symbol(package), Symbol(name))


def family_recipe(r: Evaluator, family: RList) -> Call | None:
    """The call that makes a family again, if it is one of the usual ones."""
    name, link = family["family"], family["link"]
    if link not in _LINKS:
        return None
    if name in _FAMILIES:
        return make_call(qualified("stats", name), link=link)
    if name == "quasi" and family["varfun"] in _VARIANCES:
        return make_call(qualified("stats", name), link=link, variance=family["varfun"])
    if str(name).startswith("Negative Binomial") and isinstance(family["variance"], Builtin):
        # The name has the shape only to four decimals; the variance is mu + mu^2 / theta.
        excess = as_doubles(r.call(family["variance"], _LARGE_MEAN))[0] - _LARGE_MEAN
        theta = float(_LARGE_MEAN**2 / excess)
        return make_call(qualified("MASS", "negative.binomial"), theta, link=link)
    return None
