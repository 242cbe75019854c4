"""New responses drawn from a fitted model."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.arrays import ratio
from rlite.formula.fits import LinearFit
from rlite.formula.matrices import axis_labels
from rlite.library.api import (
    Count,
    Evaluator,
    RError,
    Value,
    method,
)
from rlite.library.stats.scalars import number
from rlite.library.stats.variates import rnorm
from rlite.runtime.attributes import inherits, is_numeric
from rlite.runtime.build import to_value
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import make_frame
from rlite.runtime.values import RList


def _draws(r: Evaluator, fit: RList, count: int) -> list[Any]:
    family = fit["family"]
    if family is not None and as_strings(family["family"])[0] != "gaussian":
        if family["simulate"] is None:
            raise RError(f"family '{as_strings(family['family'])[0]}' not implemented")
        drawn = r.call(family["simulate"], fit, count)
        if isinstance(drawn, RList):
            return drawn.data
        return list(drawn.data.reshape(count, -1) if is_numeric(drawn) else drawn)
    linear = LinearFit(fit)
    variance = ratio(number(r.call("deviance", fit)), linear.df)
    spread = np.sqrt(variance if linear.weights is None else variance / linear.weights)
    noise = as_doubles(rnorm(r, len(linear.fitted) * count, 0.0, to_value(spread)))
    return list(noise.reshape(count, -1) + linear.fitted)


@method("simulate.lm(object, nsim = 1, seed = NULL, ...)")
def simulate_lm(r: Evaluator, object: RList, nsim: Count, seed: Value) -> Value:
    """New responses drawn from a fitted model, one column for each simulation."""
    if inherits(object, "mlm"):
        raise RError("simulate() is not yet implemented for multivariate lm()")
    if ".Random.seed" not in r.global_env:
        r.call("runif", 1)
    before = r.global_env.get(".Random.seed")
    if seed is not None:
        r.call("set.seed", seed)
    try:
        columns = _draws(r, object, nsim)
    finally:
        if seed is not None:
            r.global_env.set(".Random.seed", before)
    rows = axis_labels(object["fitted.values"], 0)
    table = make_frame({f"sim_{i + 1}": column for i, column in enumerate(columns)}, rows)
    if seed is not None:
        before = r.call("structure", seed, kind=r.call("as.list", r.call("RNGkind")))
    return table.with_attrs({"seed": before})
