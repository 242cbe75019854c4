"""B-splines, by the recurrence of Cox and de Boor."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.householder import decompose
from rlite.estimation.searching import count_up_to

_CHUNK = 4096  # points at a time, to stay in the processor's cache


def local_basis(
    knots: Floats, x: Floats, derivative: int = 0, order: int = 4, span: Indices | None = None
) -> tuple[Indices, Floats]:
    """The first of the B-splines that reach each of `x`, and their (order, n) values."""
    if span is None:
        last = knots.searchsorted(knots[-order]) - 1
        span = np.maximum(np.minimum(count_up_to(knots, x) - 1, last), order - 1)
    near = knots.take(span + np.arange(2 - order, order)[:, None])  # the knots about each span
    values, gaps = np.ones((1, len(x))), near - x
    has_no_width = order > 1 and np.count_nonzero(near[order - 1] <= near[order - 2])
    for degree in range(1, order):
        left, right = slice(order - 1 - degree, order - 1), slice(order - 1, order - 1 + degree)
        widths = near[right] - near[left]
        if has_no_width:
            widths[widths <= 0] = np.inf
        shares, values = values / widths, np.zeros((degree + 1, len(x)))
        is_derivative = degree >= order - derivative
        np.multiply(shares, -degree if is_derivative else gaps[right], out=values[:-1])
        shares *= -degree if is_derivative else gaps[left]
        values[1:] -= shares
    return span - (order - 1), values


def design(knots: Floats, x: Floats, order: int = 4, derivative: int = 0) -> Floats:
    """All the B-splines at `x`, as columns; beyond the knots the end pieces continue."""
    result = np.zeros((len(x), len(knots) - order), order="F")
    for start in range(0, len(x), _CHUNK):
        first, values = local_basis(knots, x[start : start + _CHUNK], derivative, order)
        cells = np.arange(start, start + len(first)) + len(x) * first
        result.T.reshape(-1)[cells + len(x) * np.arange(order)[:, None]] = values
    return result


def clamped(interior: Floats, boundary: Floats, order: int) -> Floats:
    return np.sort(np.concatenate((boundary.repeat(order), interior)))


@lru_cache(maxsize=8)  # a fit and its predictions share their knots
def _straightening(knots: bytes, low: float, high: float, first: int) -> Floats:
    """The mixtures of B-splines, from the `first` on, that have no curvature at either end."""
    curvatures = design(np.frombuffer(knots), np.array([low, high]), derivative=2)[:, first:].T
    return decompose(curvatures).qty(np.eye(len(curvatures)))[2:]


def natural_design(interior: Floats, boundary: Floats, x: Floats, intercept: bool) -> Floats:
    """A basis of the cubic splines that are straight beyond the boundary knots."""
    knots, first = clamped(interior, boundary, 4), int(not intercept)
    nearest = np.minimum(np.maximum(x, boundary[0]), boundary[1])
    basis = design(knots, nearest)
    if np.count_nonzero(outside := x != nearest):
        basis[outside] += (x - nearest)[outside, None] * design(knots, nearest[outside], 4, 1)
    mixture = _straightening(knots.tobytes(), *boundary.tolist(), first)
    return (mixture @ basis.T[first:]).T
