"""Listing, drawing and comparing discrete outcomes."""

from __future__ import annotations

from typing import Annotated, Any

import numpy as np

from rlite.library.api import MISSING, Between, Evaluator, Missing, Value, builtin
from rlite.runtime.build import matrix
from rlite.runtime.values import Atomic, length


@builtin("permutations(n)")
def permutations(n: Annotated[int, Between(1, 11)]) -> Atomic:
    """Every order of the numbers from 1 to `n`, one in each row."""
    orders = np.ones((1, 1), np.int32)
    for last in range(2, n + 1):
        longer = np.pad(orders, ((0, 0), (0, 1)), constant_values=last)
        orders = np.concatenate([np.roll(longer, -turn, axis=1) for turn in range(last)])
    return matrix(orders)


@builtin("bincombinations(p)")
def binary_combinations(p: Annotated[int, Between(1, 26)]) -> Atomic:
    """Every sequence of `p` zeros and ones, one in each row."""
    return matrix(((np.arange(2**p)[:, None] >> np.arange(p)[::-1]) & 1).astype(np.float64))


@builtin("rdiscrete(n, probs, values = 1:length(probs), ...)")
def discrete_draws(r: Evaluator, n: Value, probs: Value, values: Value | Missing) -> Any:
    """Draw from some values with given probabilities."""
    places = r.call("sample.int", length(probs), n, True, probs)
    return places if values is MISSING else r.call("[", values, places)


@builtin("hamming.distance(x, y)")
def hamming_distance(r: Evaluator, x: Atomic, y: Atomic | None) -> Value:
    """At how many places two vectors differ; for a matrix, each two of its rows."""
    if y is not None or len(x.dim or ()) != 2:
        return r.call("sum", r.call("!=", x, y))
    rows, names = x.shaped(), (x.dimnames or [None])[0]
    return matrix(np.array([(rows != row).sum(axis=1) for row in rows], np.float64), names, names)
