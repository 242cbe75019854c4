"""Roots and minima of functions of one variable, after Brent (1973)."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from typing import NamedTuple

from rlite.estimation.kernels import Callback, kernel

EPSILON = sys.float_info.epsilon
DEFAULT_TOLERANCE = EPSILON**0.25
_GOLDEN = (3 - math.sqrt(5)) / 2

Curve = Callable[[float], float]


class Root(NamedTuple):
    x: float
    iterations: int
    precision: float  # the width of the last bracket
    converged: bool = True


def _interpolated_step(
    a: float, b: float, c: float, fa: float, fb: float, fc: float
) -> tuple[float, float]:
    """The secant or inverse quadratic step from `b`, as a numerator >= 0 and a denominator."""
    if a == c:
        ratio = fb / fa
        p, q = (c - b) * ratio, 1 - ratio
    else:
        q, r, s = fa / fc, fb / fc, fb / fa
        p, q = s * ((c - b) * q * (q - r) - (b - a) * (r - 1)), (q - 1) * (r - 1) * (s - 1)
    return (p, -q) if p > 0 else (-p, q)


@kernel(lambda *args: 60, calls_back=True)
def _close_in(
    f: Callback, a: float, b: float, fa: float, fb: float, tolerance: float, limit: int
) -> tuple[float, int, float, bool]:
    c, fc = a, fa
    for iteration in range(limit + 1):
        last_step = b - a
        if abs(fc) < abs(fb):
            a, b, c, fa, fb, fc = b, c, b, fb, fc, fb
        least = 2 * EPSILON * abs(b) + tolerance / 2
        step = (c - b) / 2
        if abs(step) <= least or fb == 0:
            return b, iteration, abs(c - b), True
        if abs(last_step) >= least and abs(fa) > abs(fb):
            p, q = _interpolated_step(a, b, c, fa, fb, fc)
            if p < 0.75 * (c - b) * q - abs(least * q) / 2 and p < abs(last_step * q / 2):
                step = p / q
        if abs(step) < least:
            step = least if step > 0 else -least
        a, fa = b, fb
        b += step
        fb = f(b)
        if (fb > 0 and fc > 0) or (fb < 0 and fc < 0):
            c, fc = a, fa
    return b, limit, abs(c - b), False


def find_root(
    f: Curve,
    lower: float,
    upper: float,
    tolerance: float = DEFAULT_TOLERANCE,
    limit: int = 1000,
    ends: tuple[float, float] | None = None,
) -> Root:
    """A zero of `f`, which changes sign in the interval; `ends` are its values there, if known."""
    at_lower, at_upper = map(float, ends or (f(lower), f(upper)))
    if at_lower == 0 or at_upper == 0:
        return Root(lower if at_lower == 0 else upper, 0, 0.0)
    bracket = float(lower), float(upper), at_lower, at_upper
    return Root(*_close_in(Callback(f), *bracket, float(tolerance), limit))


@kernel(lambda *args: 80, calls_back=True)
def _narrow(
    f: Callback, a: float, b: float, tolerance: float, relative: float, limit: int
) -> float:
    x = w = v = a + _GOLDEN * (b - a)  # the best point, the second best, and the one before
    fx = fw = fv = f(x)
    step = earlier = 0.0
    for _ in range(limit):
        middle = (a + b) / 2
        least = relative * abs(x) + tolerance / 3
        if abs(x - middle) <= 2 * least - (b - a) / 2:
            break
        p = q = r = 0.0
        if abs(earlier) > least:
            r, q = (x - w) * (fx - fv), (x - v) * (fx - fw)
            p, q = (x - v) * q - (x - w) * r, 2 * (q - r)
            p, q = (-p, q) if q > 0 else (p, -q)
            r, earlier = earlier, step
        if abs(p) < abs(q * r / 2) and q * (a - x) < p < q * (b - x):
            step = p / q
            if x + step - a < 2 * least or b - (x + step) < 2 * least:
                step = least if x < middle else -least
        else:
            earlier = (b if x < middle else a) - x
            step = _GOLDEN * earlier
        u = x + (step if abs(step) >= least else least if step > 0 else -least)
        fu = f(u)
        if fu <= fx:
            a, b = (a, x) if u < x else (x, b)
            v, w, x, fv, fw, fx = w, x, u, fw, fx, fu
            continue
        a, b = (u, b) if u < x else (a, u)
        if fu <= fw or w == x:
            v, w, fv, fw = w, u, fw, fu
        elif fu <= fv or v == x or v == w:  # noqa: SIM109
            v, fv = u, fu
    return x


def find_minimum(
    f: Curve,
    lower: float,
    upper: float,
    tolerance: float = DEFAULT_TOLERANCE,
    relative: float = math.sqrt(EPSILON),
    limit: int = sys.maxsize,
) -> float:
    """Where `f` is least in an interval, by golden sections and parabolic steps."""
    return _narrow(Callback(f), float(lower), float(upper), float(tolerance), relative, limit)
