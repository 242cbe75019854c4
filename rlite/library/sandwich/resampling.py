"""Covariance matrices of coefficients from a bootstrap or a jackknife of clusters."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Annotated, Any

import numpy as np

from rlite.estimation.learning.forest import draw_bags
from rlite.estimation.least_squares import normal_solution
from rlite.estimation.random.sampling import sample_positions
from rlite.estimation.threads import BLOCK
from rlite.formula.fits import LinearFit
from rlite.formula.inference import single_fit
from rlite.library.api import Between, Choice, Dots, Evaluator, RError, Value, builtin
from rlite.library.sandwich.covariances import crossed_clusters, without_negative_part
from rlite.runtime.attributes import inherits
from rlite.runtime.coerce import as_doubles
from rlite.runtime.seed import random_stream
from rlite.runtime.values import Array, RList

_ROOT_5, _WEBB = 5**0.5, np.sqrt([0.5, 1, 1.5])
# The factors of each wild bootstrap, and their chances if those are unequal.
_WILD: dict[str, tuple[Any, Any]] = {
    "wild": ([-1.0, 1.0], None),
    "rademacher": ([-1.0, 1.0], None),
    "mammen": ([(1 - _ROOT_5) / 2, (1 + _ROOT_5) / 2], [0.5 + 0.5 / _ROOT_5, 0.5 - 0.5 / _ROOT_5]),
    "webb": ([*-_WEBB[::-1], *_WEBB], None),
}


def _refitter(r: Evaluator, fit: LinearFit) -> Callable[[Array], Array]:
    """The coefficients when each case counts so many times."""
    x, offset = fit.design.array()[:, fit.kept], 0.0 if fit.offset is None else fit.offset
    if not fit.is_glm:
        y, weights = (
            fit.fitted + fit.residuals - offset,
            1.0 if fit.weights is None else fit.weights,
        )
        basis, estimates = x @ fit.inverse, fit.coefficients[fit.kept]
        weighted = basis.T * weights

        def refit(counts: Array) -> Array:
            # In an orthonormal basis, the normal equations lose no digits unless a column vanishes.
            left = weighted * counts
            if (change := normal_solution(left.dot(basis), left.dot(fit.residuals))) is None:
                return as_doubles(r.call("lm.wfit", x, y, counts * weights)["coefficients"])
            return estimates + fit.inverse.dot(change)

        return refit
    settings = {name: fit[name] for name in ("offset", "family", "control")}
    prior = as_doubles(fit["prior.weights"])
    return lambda counts: as_doubles(
        r.call("glm.fit", x, fit["y"], counts * prior, **settings)["coefficients"]
    )


def _new_residuals(r: Evaluator, fit: LinearFit, clusters: Array, kind: str) -> Array:
    groups = int(clusters.max()) + 1
    if kind == "norm":
        return fit.residuals * random_stream(r).normals(groups)[clusters]
    if kind in _WILD:
        factors, chances = _WILD[kind]
        return (
            fit.residuals * as_doubles(r.call("sample", factors, groups, True, chances))[clusters]
        )
    if np.ptp(np.bincount(clusters)):
        raise RError("the residual bootstrap needs clusters of equal size")
    members = clusters.argsort(kind="stable").reshape(groups, -1)
    return fit.residuals[members[sample_positions(random_stream(r), groups, groups, True)].ravel()]


def _replicates(
    r: Evaluator, fit: LinearFit, clusters: Array, kind: str, count: int
) -> Iterator[Array]:
    groups, refit = int(clusters.max()) + 1, _refitter(r, fit)
    if kind == "jackknife":
        yield from (refit(1.0 * (clusters != group)) for group in range(groups))
    elif kind == "xy":
        for start in range(0, count, step := BLOCK // len(clusters) + 1):
            shape, every = (min(step, count - start), groups), [(np.arange(groups), groups)]
            yield from map(
                refit, 1.0 * draw_bags(random_stream(r), shape, every, True)[:, clusters]
            )
    elif fit.is_glm or kind not in (*_WILD, "norm", "residual"):
        raise RError(f"invalid 'type' of bootstrap for this model: {kind}")
    else:
        if kind != "residual":  # factors are drawn for the clusters as they first appear
            clusters = np.unique(clusters, return_index=True)[1].argsort().argsort()[clusters]
        solver = fit.inverse @ fit.spread @ fit.design.array().T
        solver *= 1.0 if fit.weights is None else fit.weights
        yield from (solver @ _new_residuals(r, fit, clusters, kind) for _ in range(count))


@builtin(
    'vcovBS(x, cluster = NULL, R = 250, type = "xy", ..., fix = FALSE,'
    ' center = c("mean", "estimate"), use = "pairwise.complete.obs")'
)
def bootstrap_covariance(
    r: Evaluator, x: RList, cluster: Value, r_: Annotated[int, Between(2)], type: str, fix: bool,
    center: Choice,
) -> Any:  # fmt: skip
    """The covariance of a linear or generalized model's coefficients, by resampling clusters.

    `type` is "xy" or "jackknife"; or for `lm`, "residual", "wild", "mammen", "webb" or "norm".
    """
    if not inherits(x, "lm") or inherits(x, "rlm") or inherits(x, "negbin"):
        raise RError("'x' must be a fit of lm or glm")
    fit, kind = single_fit(x), type.removeprefix("wild-")
    total = np.zeros((fit.rank, fit.rank))
    for sign, clusters in crossed_clusters(r, x, cluster, len(fit.residuals)):
        draws = np.array(list(_replicates(r, fit, clusters, kind, r_)))
        if kind == "jackknife":
            gaps = draws - (draws.mean(axis=0) if center == "mean" else fit.coefficients[fit.kept])
            total += sign * (1 - 1 / len(gaps)) * gaps.T @ gaps
        else:
            spread = r.call("cov", draws, use="pairwise.complete.obs")
            total += sign * as_doubles(spread).reshape(total.shape)
    return without_negative_part(fit.square(total)) if fix else fit.square(total)


@builtin("vcovJK(x, ...)")
def jackknife_covariance(r: Evaluator, x: Value, dots: Dots) -> Value:
    """The covariance of a model's coefficients, by leaving out each cluster in turn."""
    return r.call("sandwich::vcovBS", x, dots, type="jackknife")
