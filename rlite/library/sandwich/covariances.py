"""Covariance matrices of coefficients that hold under unequal variances or clustering."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np

from rlite.estimation import robust_covariance as robust
from rlite.estimation.arrays import EPSILON
from rlite.estimation.hypothesis.regression import orthonormal_basis
from rlite.formula.fits import LinearFit
from rlite.formula.inference import frame_beside, single_fit
from rlite.formula.matrices import as_columns, axis_names, like
from rlite.library.api import (
    Choice,
    Dots,
    Evaluator,
    Missing,
    RError,
    Value,
    builtin,
    generic,
    method,
    not_supported,
    warn,
)
from rlite.library.stats.samples import used_factor
from rlite.runtime.attributes import attr, inherits
from rlite.runtime.build import boxed, matrix
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.evaluator import current
from rlite.runtime.factors import factor_codes
from rlite.runtime.values import Array, RList, length

_TYPES = 'type = c("HC3", "const", "HC", "HC0", "HC1", "HC2", "HC4", "HC4m", "HC5"), omega = NULL'

generic(__name__, "estfun(x, ...)")
generic(__name__, "bread(x, ...)")
generic(__name__, "vcovHC(x, ...)")


def _dispersion(fit: LinearFit) -> float:
    """What a generalized linear model's scores are divided by."""
    if not fit.is_glm or as_strings(fit["family"]["family"])[0].startswith(
        ("poisson", "binomial", "Negative Binomial")
    ):
        return 1.0
    weights = as_doubles(fit["weights"])
    return float(((weights * fit.residuals) ** 2).sum() / weights.sum())


def _robust_weights(fit: LinearFit, derivative: int) -> Array:
    """At each scaled residual of a robust fit, psi divided by it, or the derivative of psi."""
    if fit.weights is not None and np.ptp(fit.weights):
        raise not_supported("a weighted robust fit")
    scaled = fit.residuals / as_doubles(fit["s"])
    return as_doubles(current().call(fit["psi"], scaled, deriv=derivative))


def _score_parts(x: Value) -> tuple[LinearFit, Array, Array]:
    """The fit, its design without aliased columns, and the residuals that make its scores."""
    fit = single_fit(x)
    design, weights = fit.design.array(), fit.weights
    residuals = fit.residuals if weights is None else weights * fit.residuals / _dispersion(fit)
    if inherits(x, "rlm"):
        residuals = residuals * _robust_weights(fit, 0) / as_doubles(fit["s"])
    return fit, design if fit.rank == design.shape[1] else design[:, fit.kept], residuals


@method("estfun.lm(x, ...)")
def estfun_lm(x: Value) -> Value:
    """Each case's contribution to the estimating equations of a linear or generalized model."""
    fit, design, residuals = _score_parts(x)
    rows = boxed(fit["residuals"]).attr("names")
    return matrix(design * residuals[:, None], rows, fit.names[fit.kept])


@method("estfun.nls(x, ...)")
def estfun_nls(r: Evaluator, x: RList) -> Value:
    """Each case's contribution to the estimating equations of a nonlinear model."""
    slopes, residuals = (as_doubles(r.call(x["m"][name])) for name in ("gradient", "resid"))
    scores = slopes.reshape(-1, len(residuals)).T * residuals[:, None]
    return matrix(scores, None, r.call("coef", x).names)


@method("bread.nls(x, ...)")
def bread_nls(r: Evaluator, x: RList) -> Value:
    """The inverse of the mean information of a case, for errors of unit variance."""
    summary = r.call("summary", x)
    return r.call("*", summary["cov.unscaled"], r.call("sum", summary["df"]))


@method("bread.lm(x, ...)")
def bread_lm(x: Value) -> Any:
    """The inverse of the mean information of a case."""
    fit = single_fit(x)
    return fit.square(fit.unscaled_covariance * (fit.rank + fit.df) * _dispersion(fit))


@method("bread.rlm(x, ...)")
def bread_rlm(x: Value) -> Array:
    """The inverse of the mean slope of a robust fit's estimating equations."""
    fit, design, _ = _score_parts(x)
    slopes = design.T * _robust_weights(fit, 1) @ design / len(design)
    return np.asarray(np.linalg.inv(slopes) * as_doubles(fit["s"]))


@method("bread.default(x, ...)")
def bread_default(r: Evaluator, x: Value, dots: Dots) -> Value:
    """The inverse of the mean information of a case."""
    return r.call("*", r.call("vcov", x, dots), r.call("nobs", x))


def scores_of(r: Evaluator, x: Value) -> tuple[Array, Array | None]:
    """A model's scores, and the names of its coefficients."""
    scores = boxed(r.call("estfun", x))
    return as_columns(scores), axis_names(scores, 1)


def wrapped(r: Evaluator, x: Value, meat: Array, count: int, names: Any, is_whole: bool) -> Value:
    """The sandwich around a meat that is the mean over `count` cases, or just that meat."""
    if is_whole:
        bread = as_columns(r.call("bread", x))
        meat = bread @ meat @ bread / count
    return matrix(meat, names, names)


@builtin("meat(x, adjust = FALSE, ...)")
def plain_meat(r: Evaluator, x: Value, adjust: bool) -> Value:
    """The mean outer product of a model's scores."""
    scores, names = scores_of(r, x)
    return matrix(scores.T @ scores / (len(scores) - adjust * scores.shape[1]), names, names)


@builtin("sandwich(x, bread. = bread, meat. = meat, ...)")
def sandwich(
    r: Evaluator, x: Value, bread: Value | Missing, meat: Value | Missing, dots: Dots
) -> Value:
    """A covariance matrix of the form bread, meat, bread; by default White's estimator."""
    if isinstance(bread, (Missing, Function)):
        bread = r.call(bread if isinstance(bread, Function) else "bread", x)
    if isinstance(meat, (Missing, Function)):
        meat = r.call(meat if isinstance(meat, Function) else "meat", x, dots)
    scores, names = scores_of(r, x)
    return matrix(
        as_columns(bread) @ as_columns(meat) @ as_columns(bread) / len(scores), names, names
    )


@builtin("vcovOPG(x, adjust = FALSE, ...)")
def vcov_opg(r: Evaluator, x: Value, adjust: bool) -> Value:
    """The inverse of the sum of the outer products of a model's scores."""
    scores, names = scores_of(r, x)
    n, k = scores.shape
    return matrix(np.linalg.inv(scores.T @ scores) * n / (n - adjust * k), names, names)


def _leverages(fit: LinearFit) -> Array:
    hats = np.zeros(len(fit.residuals))
    used = slice(None) if fit.weights is None else fit.weights > 0
    hats[used] = np.concatenate([(block * block).sum(axis=0) for _, block in fit.basis_blocks()])
    return hats


def _variances(fit: LinearFit, residuals: Array, kind: str) -> Array:
    squares, n = residuals * residuals, len(residuals)
    if kind == "const":
        return np.full(n, squares.sum() / (n - fit.rank))
    if kind in ("HC", "HC0", "HC1"):
        return squares * (np.divide(n, n - fit.rank) if kind == "HC1" else 1)
    hats = _leverages(fit)
    if np.count_nonzero(is_whole := hats > 1 - EPSILON**0.5):
        cases = ", ".join(map(str, as_strings(attr(fit["residuals"], "names"))[is_whole][:10]))
        warn(f"{kind} covariances are numerically unstable for hat values close to 1: {cases}")
    return squares * robust.inflation(kind, hats, fit.rank)


@method(f"vcovHC.default(x, {_TYPES}, sandwich = TRUE, ...)")
def vcov_hc(r: Evaluator, x: Value, type: Choice, omega: Value, sandwich: bool) -> Value:
    """The covariance of a model's coefficients, allowing each case its own error variance."""
    fit, design, residuals = _score_parts(x)
    if isinstance(omega, Function):
        omega = r.call(omega, residuals, _leverages(fit), len(design) - fit.rank)
    variances = _variances(fit, residuals, type) if omega is None else as_doubles(omega)
    if len(variances) not in (1, len(design)):
        raise RError("'omega' must have one value for each case")
    meat = design.T @ (design * variances[:, None]) / len(design)
    return wrapped(r, x, meat, len(design), fit.names[fit.kept], sandwich)


@builtin(f"meatHC(x, {_TYPES}, ...)")
def meat_hc(r: Evaluator, x: Value, type: Choice, omega: Value) -> Value:
    """The middle matrix of `vcovHC`."""
    return vcov_hc(r, x, type, omega, False)


def cluster_codes(r: Evaluator, x: RList, cluster: Value, count: int) -> list[Array]:
    cluster = attr(x, "cluster") if cluster is None else cluster
    if cluster is None:
        return [np.arange(count)]
    if inherits(cluster, "formula"):
        cluster = frame_beside(r, x, cluster)
    codes = [
        factor_codes(used_factor(part))
        for part in (cluster if isinstance(cluster, RList) else [cluster])
    ]
    if x["na.action"] is not None and all(
        len(part) == count + length(x["na.action"]) for part in codes
    ):
        codes = [np.delete(part, as_integers(x["na.action"]) - 1) for part in codes]
    if not codes or any(len(part) != count for part in codes):
        raise RError("number of observations in 'cluster' and 'estfun()' do not match")
    if min(part.min() for part in codes) < 0:
        raise RError("cannot handle NAs in 'cluster': either refit the model without the NA"
                     " observations in 'cluster' or impute the NAs")  # fmt: skip
    return codes


def crossed_clusters(
    r: Evaluator, x: RList, cluster: Value, count: int
) -> Iterator[tuple[int, Array]]:
    """Each crossing of some ways of clustering, with its sign by inclusion and exclusion."""
    codes = cluster_codes(r, x, cluster, count)
    for size in range(1, len(codes) + 1):
        for chosen in combinations(codes, size):
            cells = np.ravel_multi_index(chosen, [part.max() + 1 for part in chosen])
            yield -((-1) ** size), np.unique(cells, return_inverse=True)[1]


def without_negative_part(covariance: Value) -> Value:
    values, vectors = np.linalg.eigh(as_columns(covariance))
    return like(covariance, vectors * np.maximum(values, 0) @ vectors.T)


def _cluster_meat(x: Value, scores: Array, clusters: Array, kind: str, cadjust: bool) -> Array:
    groups = int(clusters.max()) + 1
    factor = np.divide(groups, groups - 1) if cadjust else 1.0
    if kind in ("HC2", "HC3"):
        fit, design, residuals = _score_parts(x)
        if fit.weights is not None:
            raise not_supported(f"type = '{kind}' for a weighted or generalized model")
        power = -0.5 if kind == "HC2" else -1.0
        adjusted = robust.leverage_adjusted(residuals, orthonormal_basis(design), clusters, power)
        scores, factor = design * adjusted[:, None], factor * (groups - 1) / groups
    sums = robust.cluster_sums(scores, clusters)
    return factor * sums.T @ sums / len(scores)


@builtin(
    "vcovCL(x, cluster = NULL, type = NULL, sandwich = TRUE, fix = FALSE, cadjust = TRUE,"
    " multi0 = FALSE, ...)"
)
def vcov_cl(
    r: Evaluator,
    x: RList,
    cluster: Value,
    type: str | None,
    sandwich: bool,
    fix: bool,
    cadjust: bool,
) -> Value:
    """The covariance of a model's coefficients, allowing correlation within clusters of cases."""
    kind = type or ("HC1" if x.classes[:1] == ("lm",) else "HC0")
    if kind not in ("HC", "HC0", "HC1", "HC2", "HC3"):
        raise RError("'arg' should be one of ‘HC’, ‘HC0’, ‘HC1’, ‘HC2’, ‘HC3’")
    scores, names = scores_of(r, x)
    (n, k), meat = scores.shape, np.zeros((scores.shape[1],) * 2)
    for sign, clusters in crossed_clusters(r, x, cluster, n):
        meat += sign * _cluster_meat(x, scores, clusters, kind, cadjust)
    result = wrapped(
        r, x, meat * (np.divide(n - 1, n - k) if kind == "HC1" else 1), n, names, sandwich
    )
    return without_negative_part(result) if fix else result


@builtin("meatCL(x, cluster = NULL, type = NULL, cadjust = TRUE, multi0 = FALSE, ...)")
def meat_cl(r: Evaluator, x: RList, cluster: Value, type: str | None, cadjust: bool) -> Any:
    """The middle matrix of `vcovCL`."""
    return vcov_cl(r, x, cluster, type, False, False, cadjust)
