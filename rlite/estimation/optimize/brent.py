"""Roots and minima of functions of one variable, after Brent (1973).

Each search is a step that takes the value at `state[POINT]`, and says whether to go on at the new
point there. So compiled R code can drive it, as well as the functions here.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import EPSILON, Floats
from rlite.estimation.kernels import Callback, kernel

DEFAULT_TOLERANCE = EPSILON**0.25
_GOLDEN = (3 - math.sqrt(5)) / 2
# The places in a state. The letters are Brent's.
POINT, TURNS, WIDTH, _A, _B, _C, _X, _W, _V, _FA, _FC, _FX, _FW, _FV = range(14)
_STEP, _EARLIER, _TOLERANCE, _RELATIVE, STATE_SIZE = range(14, 19)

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


def start_root(state: Floats, a: float, b: float, fa: float, tolerance: float) -> None:
    state[POINT], state[TURNS], state[_A], state[_FA] = b, -1.0, a, fa
    state[_C], state[_FC], state[_TOLERANCE] = a, fa, tolerance


def root_step(state: Floats, fb: float) -> bool:
    b, a, fa, c, fc = state[POINT], state[_A], state[_FA], state[_C], state[_FC]
    if (fb > 0 and fc > 0) or (fb < 0 and fc < 0):
        c, fc = a, fa
    last_step = b - a
    if abs(fc) < abs(fb):
        a, b, c, fa, fb, fc = b, c, b, fb, fc, fb
    least, step = 2 * EPSILON * abs(b) + state[_TOLERANCE] / 2, (c - b) / 2
    state[POINT], state[TURNS], state[WIDTH] = b, state[TURNS] + 1, abs(c - b)
    if abs(step) <= least or fb == 0:
        return False
    if abs(last_step) >= least and abs(fa) > abs(fb):
        p, q = _interpolated_step(a, b, c, fa, fb, fc)
        if p < 0.75 * (c - b) * q - abs(least * q) / 2 and p < abs(last_step * q / 2):
            step = p / q
    if abs(step) < least:
        step = least if step > 0 else -least
    state[POINT], state[_A], state[_FA], state[_C], state[_FC] = b + step, b, fb, c, fc
    return True


@kernel(lambda *args: 80, calls_back=True)
def _close_in(f: Callback, state: Floats, value: float, limit: int) -> bool:
    for _ in range(limit + 1):
        if not root_step(state, value):
            return True
        value = f(state[POINT])
    is_crossed = (value > 0) != (state[_FC] > 0)
    state[WIDTH] = abs(state[_C if is_crossed else _A] - state[POINT])
    return False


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
    start_root(state := np.empty(STATE_SIZE), lower, upper, at_lower, tolerance)
    converged = _close_in(Callback(f), state, at_upper, limit)
    return Root(state.item(POINT), int(state.item(TURNS)), state.item(WIDTH), converged)


def start_minimum(state: Floats, a: float, b: float, tolerance: float, relative: float) -> None:
    state[POINT], state[TURNS], state[_A], state[_B] = a + _GOLDEN * (b - a), 0.0, a, b
    state[_STEP], state[_EARLIER], state[_TOLERANCE], state[_RELATIVE] = (
        0.0,
        0.0,
        tolerance,
        relative,
    )


def _rank_point(state: Floats, u: float, fu: float) -> None:
    """Narrow the bracket, and keep the best point, the second best, and the one before."""
    x, w, v, fx, fw, fv = state[_X], state[_W], state[_V], state[_FX], state[_FW], state[_FV]
    if state[TURNS] == 0:
        x, w, v, fx, fw, fv = u, u, u, fu, fu, fu
    elif fu <= fx:
        state[_B if u < x else _A] = x
        v, w, x, fv, fw, fx = w, x, u, fw, fx, fu
    else:
        state[_A if u < x else _B] = u
        if fu <= fw or w == x:
            v, w, fv, fw = w, u, fw, fu
        elif fu <= fv or v == x or v == w:  # noqa: SIM109
            v, fv = u, fu
    state[_X], state[_W], state[_V], state[_FX], state[_FW], state[_FV] = x, w, v, fx, fw, fv
    state[TURNS] += 1


def minimum_step(state: Floats, value: float) -> bool:
    _rank_point(state, state[POINT], value)
    a, b, x, w, v, fx = state[_A], state[_B], state[_X], state[_W], state[_V], state[_FX]
    step, earlier = state[_STEP], state[_EARLIER]
    middle, least = (a + b) / 2, state[_RELATIVE] * abs(x) + state[_TOLERANCE] / 3
    if abs(x - middle) <= 2 * least - (b - a) / 2:
        state[POINT] = x
        return False
    p = q = r = 0.0
    if abs(earlier) > least:
        r, q = (x - w) * (fx - state[_FV]), (x - v) * (fx - state[_FW])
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
    state[POINT] = x + (step if abs(step) >= least else least if step > 0 else -least)
    state[_STEP], state[_EARLIER] = step, earlier
    return True


@kernel(lambda *args: 120, calls_back=True)
def _narrow(
    f: Callback, state: Floats, a: float, b: float, tolerance: float, relative: float, limit: int
) -> float:
    start_minimum(state, a, b, tolerance, relative)
    while minimum_step(state, f(state[POINT])) and state[TURNS] <= limit:
        pass
    return state[_X]


def find_minimum(
    f: Curve,
    lower: float,
    upper: float,
    tolerance: float = DEFAULT_TOLERANCE,
    relative: float = math.sqrt(EPSILON),
    limit: int = sys.maxsize,
) -> float:
    """Where `f` is least in an interval, by golden sections and parabolic steps."""
    settings = float(lower), float(upper), float(tolerance), relative, limit
    return _narrow(Callback(f), np.empty(STATE_SIZE), *settings)
