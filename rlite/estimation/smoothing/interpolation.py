"""Interpolation through points with increasing x: by lines, steps and cubic splines."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.extremes import greatest, least
from rlite.estimation.kernels import kernel
from rlite.estimation.searching import count_up_to
from rlite.estimation.threads import mapped


def interpolate(
    x: Floats, y: Floats, at: Floats, outside: tuple[float, float], step_mix: float | None = None
) -> Floats:
    """Linear interpolation, or steps that take `step_mix` of the value to the right."""

    def values_at(at: Floats) -> Floats:
        right = count_up_to(x, at)
        values = y0 = y.take(left := right - 1, mode="clip")
        if step_mix != 0:
            x0, y1 = x.take(left, mode="clip"), y.take(right, mode="clip")
            with np.errstate(divide="ignore", invalid="ignore"):
                if step_mix is None:
                    values = y0 + (y1 - y0) * ((at - x0) / (x.take(right, mode="clip") - x0))
                else:
                    values = y1 if step_mix == 1 else y0 * (1 - step_mix) + y1 * step_mix
            np.putmask(values, at == x0, y0)
        if len(at) and not x.item(0) <= least(at) <= greatest(at) <= x.item(-1):
            values[at < x[0]], values[at > x[-1]] = outside
            np.putmask(values, np.isnan(at), at)
        return values

    return mapped(values_at, at)


class Cubics(NamedTuple):
    """`y + b t + c t^2 + d t^3` at a distance `t` past each knot; the last extends the curve."""

    x: Floats
    y: Floats
    b: Floats
    c: Floats
    d: Floats

    def __call__(self, at: Floats, derivative: int = 0, straight_start: bool = False) -> Floats:
        return mapped(lambda part: self._values(part, derivative, straight_start), at)

    def _values(self, at: Floats, derivative: int, straight_start: bool) -> Floats:
        i = np.maximum(count_up_to(self.x, at) - 1, 0)
        t, b, c, d = at - self.x[i], self.b[i], self.c[i], self.d[i]
        if straight_start:
            c, d = np.where(t < 0, 0.0, c), np.where(t < 0, 0.0, d)
        if derivative == 0:
            return self.y[i] + t * (b + t * (c + t * d))
        if derivative == 1:
            return b + t * (2 * c + t * 3 * d)
        return 2 * c + t * 6 * d if derivative == 2 else 6 * d


def hermite_cubics(x: Floats, y: Floats, slopes: Floats) -> Cubics:
    """The cubics with given values and slopes at the knots, straight past the last."""
    h = np.diff(x)
    secants = np.diff(y) / h
    c = (3 * secants - 2 * slopes[:-1] - slopes[1:]) / h
    d = (slopes[:-1] + slopes[1:] - 2 * secants) / (h * h)
    return Cubics(x, y, slopes, np.append(c, 0.0), np.append(d, 0.0))


@kernel(cost=lambda pivots, beside, z: 3 * len(z))
def _eliminate(pivots: Floats, beside: Floats, z: Floats) -> None:
    last = len(beside)
    for i in range(last):
        ratio = beside[i] / pivots[i]
        pivots[i + 1] -= ratio * beside[i]
        z[i + 1] -= ratio * z[i]
    z[last] /= pivots[last]
    for i in range(last - 1, -1, -1):
        z[i] = (z[i] - beside[i] * z[i + 1]) / pivots[i]


def _solve_tridiagonal(diagonal: Floats, beside: Floats, target: Floats) -> Floats:
    """A symmetric system that needs no pivoting."""
    _eliminate(diagonal.copy(), beside, solution := target.copy())
    return solution


def _curvatures(x: Floats, h: Floats, secants: Floats, ends: str) -> Floats:
    """A sixth of the second derivative at each knot."""
    diagonal, bends = 2 * (h[:-1] + h[1:]), np.diff(secants)
    if ends == "fmm":
        first = last = 0.0
        if len(x) > 3:  # the third derivatives of the cubics through the four points at each end
            second = bends / (x[2:] - x[:-2])
            first = (second[1] - second[0]) * h[0] ** 2 / (x[3] - x[0])
            last = (second[-2] - second[-1]) * h[-1] ** 2 / (x[-1] - x[-4])
        return _solve_tridiagonal(np.r_[-h[0], diagonal, -h[-1]], h, np.r_[first, bends, last])
    inner = np.pad(_solve_tridiagonal(diagonal, h[1:-1], bends), 1)
    if ends == "natural":
        return inner
    pull = np.zeros(len(bends))
    pull[0] -= h[0]
    pull[-1] -= h[-1]
    unit = np.r_[1.0, _solve_tridiagonal(diagonal, h[1:-1], pull), 1.0]
    gap = secants[0] - secants[-1] - h[0] * inner[1] - h[-1] * inner[-2]
    return inner + unit * gap / (2 * (h[0] + h[-1]) + h[0] * unit[1] + h[-1] * unit[-2])


def cubic_spline(x: Floats, y: Floats, ends: str) -> Cubics:
    """The interpolating spline with "natural", "periodic" or Forsythe-Malcolm-Moler "fmm" ends."""
    n, h = len(x), np.diff(x)
    secants = np.diff(y) / h
    if n < 3:
        return Cubics(x, y, np.full(n, secants[0] if n == 2 else 0.0), np.zeros(n), np.zeros(n))
    s = _curvatures(x, h, secants, ends)
    b = np.append(secants - h * (s[1:] + 2 * s[:-1]), secants[-1] + h[-1] * (s[-2] + 2 * s[-1]))
    d = np.diff(s) / h
    return Cubics(x, y, b, 3 * s, np.append(d, {"fmm": d[-1], "periodic": d[0]}.get(ends, 0.0)))


def hyman_spline(x: Floats, y: Floats) -> Cubics:
    """The "fmm" spline of monotone data, its slopes limited as by Hyman (1983)."""
    slopes, secants = cubic_spline(x, y, "fmm").b, np.diff(y) / np.diff(x)
    before, after = np.r_[secants[0], secants], np.r_[secants, secants[-1]]
    most = 3 * np.minimum(np.abs(before), np.abs(after))
    is_rising = np.where(before * after > 0, after, slopes) >= 0
    slopes = np.where(is_rising, np.clip(slopes, 0, most), np.clip(slopes, -most, 0))
    cubics = hermite_cubics(x, y, slopes)
    cubics.c[-1], cubics.d[-1] = cubics.c[-2] + 3 * cubics.d[-2] * (x[-1] - x[-2]), cubics.d[-2]
    return cubics


def monotone_slopes(x: Floats, y: Floats) -> Floats:
    """Slopes that keep a Hermite spline monotone where the data are (Fritsch and Carlson, 1980)."""
    secants = np.diff(y) / np.diff(x)
    slopes = np.r_[secants[0], (secants[1:] + secants[:-1]) / 2, secants[-1]].tolist()
    for k, secant in enumerate(secants.tolist()):
        if secant == 0:
            slopes[k] = slopes[k + 1] = 0.0
            continue
        alpha, beta = slopes[k] / secant, slopes[k + 1] / secant
        u, v = 2 * alpha + beta - 3, alpha + 2 * beta - 3
        if u > 0 and v > 0 and alpha * (u + v) < u * u:
            scale = 3 * secant / math.hypot(alpha, beta)
            slopes[k], slopes[k + 1] = scale * alpha, scale * beta
    return np.array(slopes)
