"""Simulating ARIMA series."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.extremes import has_nan
from rlite.estimation.series.autoregression import is_stationary, least_root
from rlite.estimation.series.filters import moving_sum, recursive_sum
from rlite.library.api import (
    MISSING,
    Evaluator,
    Lazy,
    LazyDots,
    Missing,
    RError,
    Value,
    builtin,
)
from rlite.library.stats.scalars import with_na
from rlite.library.stats.ts_filters import integrated
from rlite.library.stats.ts_support import as_series
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles
from rlite.runtime.errors import check_length
from rlite.runtime.seed import random_stream
from rlite.runtime.values import Array, Double, RList, length


def _simulated_orders(model: RList) -> tuple[Array, Array, int]:
    phi, theta, order = as_doubles(model["ar"]), as_doubles(model["ma"]), model["order"]
    if has_nan(phi) or not is_stationary(phi):
        raise RError("'ar' part of model is not stationary")
    if order is None:
        return phi, theta, 0
    if length(order) != 3:
        raise RError("'model$order' must be of length 3")
    p, d, q = as_doubles(order).tolist()
    for name, count, given in (("ar", p, phi), ("ma", q, theta)):
        if count != len(given):
            raise RError(f"inconsistent specification of '{name}' order")
    if not d >= 0 or d != round(d):
        raise RError("number of differences must be a positive integer")
    return phi, theta, int(d)


@builtin(
    "arima.sim(model, n, rand.gen = rnorm, innov = rand.gen(n, ...), n.start = NA,"
    " start.innov = rand.gen(n.start, ...), ...)"
)
def arima_sim(
    r: Evaluator, model: Value, n: int, rand_gen: Function | Missing, innov: Lazy | Missing,
    n_start: float, start_innov: Lazy | Missing, dots: LazyDots,
) -> Value:  # fmt: skip
    """Simulate an ARIMA process, given as a list of `ar`, `ma` and `order`."""
    if not isinstance(model, RList):
        raise RError("'model' must be list")
    if n <= 0:
        raise RError("'n' must be strictly positive")
    phi, theta, differences = _simulated_orders(model)
    least = len(phi) + len(theta)
    burn_in = (
        least + math.ceil(6 / math.log(least_root(phi))) if math.isnan(n_start) else int(n_start)
    )
    if burn_in < least:
        raise RError("burn-in 'n.start' must be as long as 'ar + ma'")
    if rand_gen is innov is start_innov is MISSING and not len(dots):
        x = random_stream(r).normals(check_length(burn_in + n))
    else:
        early, late = (
            as_doubles(
                r.call("rnorm" if rand_gen is MISSING else rand_gen, count, dots)
                if isinstance(given, Missing)
                else given.force()
            )
            for given, count in ((start_innov, burn_in), (innov, n))
        )
        if len(early) < burn_in:
            raise RError(f"'start.innov' is too short: need {burn_in} point{'s' * (burn_in > 1)}")
        x = np.concatenate((early[:burn_in], late[:n], [np.nan] * (n - len(late))))
    if len(theta):
        x = moving_sum(x, np.array([1.0, *theta.tolist()]))
        x[: len(theta)] = 0
    x = recursive_sum(x, phi)[burn_in:]
    x = integrated(x, 1, differences, np.zeros(differences)) if differences else x
    return as_series(Double(with_na(x) if has_nan(x) else x))
