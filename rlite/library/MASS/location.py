"""Huber's estimates of location and scale."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.descriptive import median
from rlite.estimation.regression import robust
from rlite.library.api import MISSING, Doubles, Evaluator, Missing, RError, builtin
from rlite.library.stats.lm import Parts
from rlite.library.stats.scalars import number


@builtin("hubers(y, k = 1.5, mu, s, initmu = median(y), tol = 1e-06)")
def hubers(
    y: Doubles, k: float, mu: float | None, s: float | None, initmu: float | Missing, tol: float
) -> Parts:
    """Huber's joint estimates of location and scale, or of one given the other."""
    y = y[~np.isnan(y)]
    if not len(y):
        raise RError("'y' has no values that are not missing")
    centre = mu if mu is not None else median(y) if isinstance(initmu, Missing) else initmu
    scale = 1.4826 * median(abs(y - median(y))) if s is None else s
    divisor = (len(y) - (mu is None)) * robust.winsorized_variance(k)
    rounds = 30 if s is None else 10_000
    for _ in range(rounds if scale else 0):
        clipped = np.clip(y, centre - k * scale, centre + k * scale)
        moved = float(clipped.mean()) if mu is None else mu
        rescaled = math.sqrt(((clipped - moved) ** 2).sum() / divisor) if s is None else s
        if max(abs(moved - centre), abs(rescaled - scale)) < tol * scale:
            break
        centre, scale = moved, rescaled
    return {"mu": centre, "s": scale}


@builtin("huber(y, k = 1.5, tol = 1e-06)")
def huber(r: Evaluator, y: Doubles, k: float, tol: float) -> Parts:
    """Huber's estimate of location, with the median absolute deviation as its scale."""
    if not (scale := number(r.call("mad", y, na_rm=True))):
        raise RError("cannot estimate scale: MAD is zero for this sample")
    return hubers(y, k, None, scale, MISSING, tol)
