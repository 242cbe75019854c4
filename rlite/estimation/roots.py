"""The roots of a complex polynomial, by the three-stage method of Jenkins and Traub (1970).

The method fixes the order of the roots, which is roughly that of increasing modulus. A polynomial
of degree `n` is the first `n + 1` pairs of real and imaginary parts in an array, from the highest
power down.
"""

from __future__ import annotations

from math import exp, inf, log, nan, sqrt
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import EPSILON, Floats
from rlite.estimation.errors import EstimationError
from rlite.estimation.kernels import kernel

Number = tuple[float, float]  # a complex one, which kernels do not have
_TURN = -0.069756473744125301, 0.99756405025982425  # 94 degrees, between successive shifts
_PRODUCT_ERROR = 2 * sqrt(2) * EPSILON


class _Stage(NamedTuple):
    """The polynomial that tends to p / (z - the root nearest a shift), and room for two more."""

    h: Floats
    quotient: Floats  # of p by (z - the shift)
    lower: Floats  # the same of h


def _modulus(re: float, im: float) -> float:
    large, small = max(abs(re), abs(im)), min(abs(re), abs(im))
    if 1e-150 < large < 1e150:
        return sqrt(large * large + small * small)
    return large * sqrt(1 + (small / large) * (small / large)) if large > 0 else large


def _size(p: Floats, i: int) -> float:
    return _modulus(p[2 * i], p[2 * i + 1])


def _times(a: Number, b: Number) -> tuple[float, float]:
    return a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]


def _negated_ratio(a: Number, b: Number) -> tuple[float, float]:
    """-a / b, by Smith's (1962) method."""
    if abs(b[0]) >= abs(b[1]):
        share = b[1] / b[0]
        scale = b[0] + b[1] * share
        return (-a[0] - a[1] * share) / scale, (a[0] * share - a[1]) / scale
    share = b[0] / b[1]
    scale = b[0] * share + b[1]
    return (-a[0] * share - a[1]) / scale, (a[0] - a[1] * share) / scale


def _divide(p: Floats, n: int, s: Number, quotient: Floats) -> tuple[float, float]:
    """p(s), with the quotient of `p` by (z - s); that may take the place of `p`."""
    re, im, (x, y) = p[0], p[1], s
    for i in range(0, 2 * n, 2):
        quotient[i], quotient[i + 1] = re, im
        re, im = re * x - im * y + p[i + 2], re * y + im * x + p[i + 3]
    return re, im


def _cauchy_polynomial(p: Floats, n: int, x: float) -> tuple[float, float]:
    """Its value and slope."""
    value, slope = _size(p, 0), 0.0
    for i in range(1, n + 1):
        value, slope = value * x + _size(p, i) * (1 if i < n else -1), slope * x + value
    return value, slope


def _least_modulus(p: Floats, n: int) -> float:
    """Cauchy's lower bound on the roots, to two digits."""
    x = exp((log(_size(p, n)) - log(_size(p, 0))) / n)
    if _size(p, n - 1) > 0:
        x = min(x, _size(p, n) / _size(p, n - 1))
    while _cauchy_polynomial(p, n, x * 0.1)[0] > 0:
        x *= 0.1
    step = x
    while abs(step / x) > 0.005:
        value, slope = _cauchy_polynomial(p, n, x)
        step = value / slope
        x -= step
    return x


def _correction(stage: _Stage, n: int, s: Number, value: Number) -> tuple[float, float]:
    """-p(s) / h(s) from the `value` of p; zero if h(s) is as good as zero."""
    own = _divide(stage.h, n - 1, s, stage.lower)
    if _modulus(own[0], own[1]) <= 10 * EPSILON * _size(stage.h, n - 1):
        return 0.0, 0.0
    return _negated_ratio(value, own)


def _shift(stage: _Stage, n: int, t: Number) -> None:
    """Take `h` a step on, after a correction."""
    (h, quotient, lower), (x, y) = stage, t
    is_sound = x != 0 or y != 0
    h[0], h[1] = (quotient[0], quotient[1]) if is_sound else (0.0, 0.0)
    for i in range(2, 2 * n, 2):
        re, im = lower[i - 2], lower[i - 1]
        h[i] = quotient[i] + (x * re - y * im) if is_sound else re
        h[i + 1] = quotient[i + 1] + (x * im + y * re) if is_sound else im


def _settle(stage: _Stage, n: int, s: Number, value: Number, steps: int) -> None:
    for _ in range(steps):
        _shift(stage, n, _correction(stage, n, s, value))


def _is_root(quotient: Floats, n: int, s: Number, size: float) -> bool:
    bound, reach = _size(quotient, 0) * _PRODUCT_ERROR / (EPSILON + _PRODUCT_ERROR), _modulus(*s)
    for i in range(n + 1):
        bound = bound * reach + (_size(quotient, i) if i < n else size)
    return size <= 20 * (bound * (EPSILON + _PRODUCT_ERROR) - size * _PRODUCT_ERROR)


def _converge(p: Floats, n: int, h: Floats, stage: _Stage, start: Number) -> tuple[float, float]:
    """Stage three: the shift follows the estimate of the root. NaN if that fails."""
    for i in range(2 * n):
        stage.h[i] = h[i]
    (x, y), last, step, has_nudged = start, inf, inf, False
    for _ in range(10):
        re, im = _divide(p, n, (x, y), stage.quotient)
        size = _modulus(re, im)
        if _is_root(stage.quotient, n, (x, y), size):
            return x, y
        if not has_nudged and size >= last and step < 0.05:  # stalled at a cluster of roots
            nudge = sqrt(max(step, EPSILON))
            x, y = _times((x, y), (1 + nudge, nudge))
            re, im = _divide(p, n, (x, y), stage.quotient)
            _settle(stage, n, (x, y), (re, im), 5)
            has_nudged, size = True, inf
        elif size / 10 > last:
            break
        last = size
        _settle(stage, n, (x, y), (re, im), 1)
        dx, dy = _correction(stage, n, (x, y), (re, im))
        if dx != 0 or dy != 0:
            step, x, y = _modulus(dx, dy) / _modulus(x, y), x + dx, y + dy
    return nan, nan


def _search(
    p: Floats, n: int, stage: _Stage, third: _Stage, s: Number, steps: int
) -> tuple[float, float]:
    """Stage two: a fixed shift, until the estimate of the root settles."""
    value, has_passed, is_testing = _divide(p, n, s, stage.quotient), False, True
    dx, dy = _correction(stage, n, s, value)
    for step in range(steps):
        last_dx, last_dy = dx, dy
        _shift(stage, n, (dx, dy))
        dx, dy = _correction(stage, n, s, value)
        if (dx == 0 and dy == 0) or not is_testing or step == steps - 1:
            continue
        passes = _modulus(dx - last_dx, dy - last_dy) < _modulus(s[0] + dx, s[1] + dy) / 2
        if passes and has_passed:
            x, y = _converge(p, n, stage.h, third, (s[0] + dx, s[1] + dy))
            if x == x:
                return x, y
            is_testing = False
        has_passed = passes
    return _converge(p, n, stage.h, third, (s[0] + dx, s[1] + dy))


def _start(p: Floats, n: int, stage: _Stage) -> None:
    """Stage one: no shift brings out the small roots."""
    for i in range(2 * n):
        stage.h[i] = (n - i // 2) * p[i] / n
    _settle(stage, n, (0.0, 0.0), _divide(p, n, (0.0, 0.0), stage.quotient), 5)


@kernel(cost=lambda p, *rest: 12 * len(p) ** 2)
def _find_roots(p: Floats, second: _Stage, third: _Stage, roots: Floats) -> bool:
    """Each root is divided out of `p` in turn."""
    east, north, degree = sqrt(0.5), -sqrt(0.5), len(roots) // 2
    for n in range(degree, 1, -1):
        radius, x, y = _least_modulus(p, n), nan, nan
        for attempt in range(18):
            _start(p, n, second)
            east, north = _times((east, north), (_TURN[0], _TURN[1]))
            steps = 10 * (attempt % 9 + 1)
            x, y = _search(p, n, second, third, (radius * east, radius * north), steps)
            if x == x:
                break
        if x != x:
            return False
        roots[2 * (degree - n)], roots[2 * (degree - n) + 1] = x, y
        _divide(p, n, (x, y), p)
    roots[-2], roots[-1] = _negated_ratio((p[2], p[3]), (p[0], p[1]))
    return True


def polynomial_roots(coefficients: Floats) -> Floats:
    """All the roots, given coefficients from the highest power down; the first is not zero."""
    roots, count = np.zeros(max(len(coefficients) - 1, 0), np.complex128), len(coefficients)
    while count > 1 and not coefficients.item(count - 1):
        count -= 1
    if count > 1:
        p, room = coefficients[:count].astype(np.complex128), np.empty((6, 2 * count))
        stages = _Stage(room[0], room[1], room[2]), _Stage(room[3], room[4], room[5])
        if not _find_roots(p.view(np.float64), *stages, roots[1 - count :].view(np.float64)):
            raise EstimationError("root finding failed in 'polyroot'")
    return roots
