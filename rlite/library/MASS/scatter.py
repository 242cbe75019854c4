"""Centres and covariance matrices that outliers move little."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.regression import scatter
from rlite.formula.matrices import as_columns, axis_labels
from rlite.library.api import (
    Choice,
    Count,
    Doubles,
    Evaluator,
    LazyDots,
    MatchedCall,
    Missing,
    RError,
    Value,
    builtin,
    warn,
)
from rlite.library.MASS.resistant import elemental_samples
from rlite.library.stats.covariance import covariance_to_correlation
from rlite.library.stats.lm import Parts, fit_list
from rlite.runtime.build import boxed, doubles, integers, matrix
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import Array, Logical, RList


def _table(r: Evaluator, x: Value) -> tuple[Array, Any]:
    """The values of a matrix or data frame, and the names of its columns."""
    given = r.call("as.matrix", x)
    values = as_columns(given)
    if not np.isfinite(values).all():
        raise RError("missing or infinite values are not allowed")
    if len(values) <= values.shape[1] or not values.size:
        raise RError(f"at least {values.shape[1] + 1} cases are needed")
    return values, axis_labels(given, 1)


def _good_cases(
    r: Evaluator, x: Array, count: int, by_volume: bool, nsamp: Value
) -> tuple[Array, Parts]:
    total, width = x.shape
    if count <= width or count >= total:
        limit = f"at least {width + 1}" if count <= width else f"at most {total - 1}"
        raise RError(f"'quantile' must be {limit}")
    if not np.subtract(*np.quantile(x, (0.75, 0.25), axis=0)).all():
        raise RError("at least one column has IQR 0")
    samples = elemental_samples(r, total, width + 1, nsamp)
    core = scatter.tightest_core(x, samples, count, by_volume)
    parts = {
        "msg": f"{core.singular} singular samples of size {width + 1} out of {len(samples)}",
        "crit": core.criterion,
        "best": integers(core.cases + 1),
    }
    return x[scatter.consistent_cases(x, core.cases)], parts


@builtin(
    "cov.rob(x, cor = FALSE, quantile.used = floor((n + p + 1)/2),"
    ' method = c("mve", "mcd", "classical"), nsamp = "best", seed)'
)
def cov_rob(
    r: Evaluator, x: Value, cor: bool, quantile_used: int | Missing, method: Choice, nsamp: Value
) -> RList:
    """The mean and covariance of the cases that agree with the tightest half of the data."""
    values, names = _table(r, x)
    good, search = values, Parts()
    if method != "classical":
        count = (
            (sum(values.shape) + 1) // 2 if isinstance(quantile_used, Missing) else quantile_used
        )
        good, search = _good_cases(r, values, count, method == "mve", nsamp)
    covariance = r.call("var", matrix(good, None, names))
    parts = {"center": doubles(good.mean(axis=0), names), "cov": covariance, **search}
    parts["cor"] = covariance_to_correlation(covariance) if cor else None
    return fit_list({**parts, "n.obs": len(values)})


def _declare_shorthand(method: str) -> None:
    @builtin(f"cov.{method}(...)")
    def shorthand(r: Evaluator, dots: LazyDots) -> Value:
        """`cov.rob`, by the minimum volume ellipsoid or the minimum covariance determinant."""
        return r.call("cov.rob", dots, method=method)


_declare_shorthand("mve")
_declare_shorthand("mcd")


def _given_centre(center: Value, width: int) -> Array | None:
    values = as_doubles(center)
    if isinstance(boxed(center), Logical) and len(values) == 1:
        return None if values[0] else np.zeros(width)
    if len(values) != width:
        raise RError("'center' is not the right length")
    return values


@builtin("cov.trob(x, wt = rep(1, n), cor = FALSE, center = TRUE, nu = 5, maxit = 25, tol = 0.01)")
def cov_trob(
    r: Evaluator,
    call: MatchedCall,
    x: Value,
    wt: Doubles | Missing,
    cor: bool,
    center: Value,
    nu: float,
    maxit: Count,
    tol: float,
) -> RList:
    """The centre and scatter matrix of a multivariate t law with `nu` degrees of freedom."""
    values, names = _table(r, x)
    weights = np.ones(len(values)) if isinstance(wt, Missing) else wt
    if len(weights) != len(values):
        raise RError("length of 'wt' must equal number of observations")
    if not (weights >= 0).all() or not weights.any():
        raise RError("weights must be non-negative and not all zero")
    if not (nu > 0 and maxit):
        raise RError("'nu' and 'maxit' must be positive")
    given = _given_centre(center, values.shape[1])
    centre, spread, iterations = scatter.t_scatter(values, weights, given, nu, maxit, tol)
    if iterations is None:
        warn("Probable convergence failure")
    covariance = matrix(spread, names, names)
    parts = {
        "cov": covariance,
        "center": doubles(centre, names),
        "wt": None if isinstance(wt, Missing) else doubles(wt),
        "n.obs": int(np.count_nonzero(weights)),
        "cor": covariance_to_correlation(covariance) if cor else None,
    }
    return fit_list({**parts, "call": call, "iter": maxit if iterations is None else iterations})
