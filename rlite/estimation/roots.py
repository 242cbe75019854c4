"""The roots of a complex polynomial, by the three-stage method of Jenkins and Traub (1970).

The method fixes the order of the roots, which is roughly that of increasing modulus.
"""

from __future__ import annotations

import cmath
import math

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.errors import EstimationError
from rlite.estimation.linear_algebra import EPSILON

Polynomial = list[complex]  # from the highest power down
Division = tuple[Polynomial, complex]  # by (z - s): the quotient, and the value at s
_TURN = cmath.rect(1, math.radians(94))  # between the directions of successive shifts
_PRODUCT_ERROR = 2 * math.sqrt(2) * EPSILON


def _divide(p: Polynomial, s: complex) -> Division:
    """The quotient of `p` by (z - s), and p(s)."""
    quotient, value = [], p[0]
    for coefficient in p[1:]:
        quotient.append(value)
        value = value * s + coefficient
    return quotient, value


def _least_modulus(p: Polynomial) -> float:
    """Cauchy's lower bound on the roots, to two digits."""
    sizes: Polynomial = [*map(abs, p[:-1]), -abs(p[-1])]
    x = (abs(p[-1]) / abs(p[0])) ** (1 / (len(p) - 1))
    if p[-2]:
        x = min(x, abs(p[-1] / p[-2]))
    while _divide(sizes, x / 10)[1].real > 0:
        x /= 10
    step = x
    while abs(step / x) > 0.005:
        quotient, value = _divide(sizes, x)
        step = (value / _divide(quotient, x)[1]).real
        x -= step
    return x


def _correction(divided: Division, h: Polynomial, s: complex) -> tuple[Polynomial, complex | None]:
    """The quotient of `h` by (z - s), and -p(s) / h(s); None if h(s) is as good as zero."""
    lower, value = _divide(h, s)
    return lower, None if abs(value) <= 10 * EPSILON * abs(h[-1]) else -divided[1] / value


def _shifted(divided: Division, lower: Polynomial, t: complex | None) -> Polynomial:
    """The next polynomial of the sequence that tends to p / (z - the root nearest s)."""
    if t is None:
        return [0j, *lower]
    h = divided[0].copy()
    for i, coefficient in enumerate(lower, 1):
        h[i] += t * coefficient
    return h


def _settled(divided: Division, h: Polynomial, s: complex, steps: int) -> Polynomial:
    for _ in range(steps):
        h = _shifted(divided, *_correction(divided, h, s))
    return h


def _is_root(p: Polynomial, divided: Division, s: complex) -> bool:
    quotient, value = divided
    bound = abs(p[0]) * _PRODUCT_ERROR / (EPSILON + _PRODUCT_ERROR)
    for term in (*quotient, value):
        bound = bound * abs(s) + abs(term)
    return abs(value) <= 20 * (bound * (EPSILON + _PRODUCT_ERROR) - abs(value) * _PRODUCT_ERROR)


def _converge(p: Polynomial, h: Polynomial, s: complex) -> complex | None:
    """Stage three: the shift follows the estimate of the root."""
    last, step, has_nudged = math.inf, math.inf, False
    for _ in range(10):
        if _is_root(p, divided := _divide(p, s), s):
            return s
        size = abs(divided[1])
        if not has_nudged and size >= last and step < 0.05:  # stalled at a cluster of roots
            s *= 1 + math.sqrt(max(step, EPSILON)) * (1 + 1j)
            h = _settled(divided := _divide(p, s), h, s, 5)
            has_nudged, size = True, math.inf
        elif size / 10 > last:
            return None
        last, h = size, _settled(divided, h, s, 1)
        if (t := _correction(divided, h, s)[1]) is not None:
            step, s = abs(t / s), s + t
    return None


def _search(p: Polynomial, h: Polynomial, s: complex, steps: int) -> complex | None:
    """Stage two: a fixed shift, until the estimate of the root settles."""
    divided, has_passed, is_testing, estimate = _divide(p, s), False, True, s
    lower, t = _correction(divided, h, s)
    for step in range(steps):
        previous, h = t or 0, _shifted(divided, lower, t)
        lower, t = _correction(divided, h, s)
        estimate = s + (t or 0)
        if t is None or not is_testing or step == steps - 1:
            continue
        passes = abs(t - previous) < abs(estimate) / 2
        if passes and has_passed:
            if (root := _converge(p, h, estimate)) is not None:
                return root
            is_testing = False
        has_passed = passes
    return _converge(p, h, estimate)


def _next_root(p: Polynomial, direction: complex) -> tuple[complex, complex]:
    degree, radius = len(p) - 1, _least_modulus(p)
    for _ in range(2):
        h = [(degree - i) * a / degree for i, a in enumerate(p[:-1])]
        h = _settled(_divide(p, 0), h, 0, 5)  # stage one: no shift brings out the small roots
        for attempt in range(1, 10):
            direction *= _TURN
            if (root := _search(p, h, radius * direction, 10 * attempt)) is not None:
                return root, direction
    raise EstimationError("root finding failed in 'polyroot'")


def polynomial_roots(coefficients: Floats) -> Floats:
    """All the roots, given coefficients from the highest power down; the first is not zero."""
    p: Polynomial = np.trim_zeros(coefficients, "b").tolist()
    roots = [0j] * (len(coefficients) - len(p))
    direction = cmath.rect(1, -math.pi / 4)
    while len(p) > 2:
        root, direction = _next_root(p, direction)
        roots.append(root)
        p = _divide(p, root)[0]
    if len(p) == 2:
        roots.append(-p[1] / p[0])
    return np.array(roots, dtype=np.complex128)
