"""Random variates."""

from __future__ import annotations

from rlite.library.api import Doubles, Evaluator, Value, builtin
from rlite.runtime.arithmetic import recycle
from rlite.runtime.seed import random_stream


@builtin("runif(n, min = 0, max = 1)")
def runif(r: Evaluator, n: Doubles, min: Doubles, max: Doubles) -> Value:
    """Uniform variates."""
    count = int(n[0]) if len(n) == 1 else len(n)
    low = recycle(min, count)
    return low + (recycle(max, count) - low) * random_stream(r).uniforms(count)


@builtin("rnorm(n, mean = 0, sd = 1)")
def rnorm(r: Evaluator, n: Doubles, mean: Doubles, sd: Doubles) -> Value:
    """Normal variates."""
    count = int(n[0]) if len(n) == 1 else len(n)
    return recycle(mean, count) + recycle(sd, count) * random_stream(r).normals(count)
