"""X-splines (Blanc and Schlick 1995), with points as complex numbers."""

from __future__ import annotations

import numpy as np

from rlite.runtime.values import Array

_STEPS = np.linspace(0, 1, 25)


def _rise(u: Array, span: float) -> Array:
    """A quintic from 0 to 1, for a control point whose pull reaches over `span` intervals."""
    p = 2 * span**2
    return np.maximum(u, 0) ** 3 * (10 - p + (2 * p - 15) * u + (6 - p) * u * u)


def _pulls(t: Array, shape: float) -> tuple[Array, Array]:
    """The weights of the points before and after the knot at t = 0, which has this shape."""
    if shape >= 0:
        span = 1 + shape
        return _rise((shape - t) / span, span), _rise((t + shape) / span, span)
    q = -shape
    before = -t * (q - t * (2 * q + t * t * (-2 * q + t * q)))
    return before, t * (q + t * (2 * q + t * (8 - 12 * q + t * (14 * q - 11 + t * (4 - 5 * q)))))


def x_spline(points: Array, shapes: Array, is_open: bool, reaches_ends: bool) -> Array:
    count = len(points)
    if not is_open:
        order = np.arange(-1, count + 2) % count
    else:
        order = (
            np.clip(np.arange(-1, count + 1), 0, count - 1) if reaches_ends else np.arange(count)
        )
        shapes = np.concatenate([[0], shapes[1:-1], [0]])
    pieces = []
    for four in np.lib.stride_tricks.sliding_window_view(order, 4):
        first, third = _pulls(_STEPS, shapes[four[1]])
        fourth, second = _pulls(1 - _STEPS, shapes[four[2]])
        weights = np.array([first, second, third, fourth])
        pieces.append(points[four] @ weights / weights.sum(axis=0))
    return np.concatenate(pieces)
