"""Simulating ARIMA series."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.extremes import has_nan
from rlite.estimation.series.autoregression import is_stationary, least_root
from rlite.estimation.series.filters import moving_sum, recursive_sum
from rlite.library.api import (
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
from rlite.library.stats.ts_support import (
    Timing,
    make_series,
)
from rlite.runtime.coerce import as_doubles
from rlite.runtime.errors import check_length
from rlite.runtime.seed import random_stream
from rlite.runtime.values import Array, Function, RList, length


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


def _innovations(r: Evaluator, draw: Function | Missing, count: int, dots: LazyDots) -> Array:
    if isinstance(draw, Missing) and not len(dots):
        check_length(count)
        return random_stream(r).normals(count)
    return as_doubles(r.call("rnorm" if isinstance(draw, Missing) else draw, count, dots))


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
    early, late = (
        _innovations(r, rand_gen, count, dots) if isinstance(given, Missing)
        else as_doubles(given.force())
        for given, count in ((start_innov, burn_in), (innov, n))
    )  # fmt: skip
    if len(early) < burn_in:
        raise RError(f"'start.innov' is too short: need {burn_in} point{'s' * (burn_in > 1)}")
    x = np.concatenate((early[:burn_in], late[:n], [np.nan] * (n - len(late))))
    if len(theta):
        x = moving_sum(x, np.array([1.0, *theta.tolist()]))
        x[: len(theta)] = 0
    x = recursive_sum(x, phi)[burn_in:]
    x = integrated(x, 1, differences, np.zeros(differences)) if differences else x
    return make_series(with_na(x), Timing.counted(1.0, len(x), 1.0))
