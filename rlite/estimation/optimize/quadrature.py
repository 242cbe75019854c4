"""Adaptive Gauss-Kronrod quadrature with Wynn's extrapolation: the QAGS and QAGI methods of
Piessens, de Doncker-Kapenga, Uberhuber and Kahaner (1983), for integrands that take a vector."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import EPSILON, Floats, ratio
from rlite.estimation.kernels import Callback, kernel
from rlite.estimation.optimize.extrapolation import TABLE_SIZE, TERMS, extrapolate, start_table
from rlite.estimation.probability.tails import HUGE, TINY

OK, _LIMIT, _ROUNDOFF, _BAD_INTEGRAND, _TABLE_ROUNDOFF, _DIVERGENT = range(6)
MESSAGES = (
    "OK",
    "maximum number of subdivisions reached",
    "roundoff error was detected",
    "extremely bad integrand behaviour",
    "roundoff error is detected in the extrapolation table",
    "the integral is probably divergent",
)
BOUNDED_POINTS, UNBOUNDED_POINTS = 21, 15
_ERROR, _START, _END, _AREA, PIECE_SIZE = range(5)
# Bisections that gained nothing, before and while extrapolating, are signs of round-off.
_ERRORS, _AREAS, _COUNT, _STALLS, _LATE_STALLS, _SETBACKS, TOTALS_SIZE = range(7)
_MOST_PIECES = 2**20

# Symmetric rules: their nodes in (0, 1), and their weights with the centre's last.
_NODES_21 = (
    0.973906528517171720, 0.865063366688984511, 0.679409568299024406, 0.433395394129247191,
    0.148874338981631211, 0.995657163025808081, 0.930157491355708226, 0.780817726586416897,
    0.562757134668604683, 0.294392862701460198,
)  # fmt: skip
_KRONROD_21 = (
    0.032558162307964727479, 0.075039674810919952767, 0.109387158802297641899,
    0.134709217311473325928, 0.147739104901338491375, 0.011694638867371874278,
    0.054755896574351996031, 0.093125454583697605535, 0.123491976262065851078,
    0.142775938577060080797, 0.149445554002916905665,
)  # fmt: skip
_GAUSS_21 = (
    0.066671344308688137594, 0.149451349150580593146, 0.219086362515982043996,
    0.269266719309996355091, 0.295524224714752870174, 0, 0, 0, 0, 0, 0,
)  # fmt: skip
_NODES_15 = (
    0.991455371120812639, 0.949107912342758525, 0.864864423359769073, 0.741531185599394440,
    0.586087235467691130, 0.405845151377397167, 0.207784955007898468,
)  # fmt: skip
_KRONROD_15 = (
    0.022935322010529224964, 0.063092092629978553291, 0.104790010322250183840,
    0.140653259715525918745, 0.169004726639267902827, 0.190350578064785409913,
    0.204432940075298892414, 0.209482141084727828013,
)  # fmt: skip
_GAUSS_15 = (
    0, 0.129484966168869693271, 0, 0.279705391489276667901, 0, 0.381830050505118944950,
    0, 0.417959183673469387755,
)  # fmt: skip


class Integral(NamedTuple):
    value: float
    error: float
    subdivisions: int
    outcome: int  # its place among `MESSAGES`


class Integrand(NamedTuple):
    """An unbounded range is mapped to (0, 1], where the function has the `heights`."""

    fill: Callback  # the `values` at the `points`
    points: Floats
    values: Floats
    heights: Floats
    lower: float
    upper: float


class Partition(NamedTuple):
    pieces: Floats  # the worst first; there are as many rows as are allowed
    totals: Floats
    table: Floats
    relative: float
    absolute: float


def _node(f: Integrand, start: float, end: float, place: int) -> float:
    nodes = _NODES_21 if len(f.points) == BOUNDED_POINTS else _NODES_15
    offset = nodes[(place - 1) >> 1] if place else 0.0
    return (start + end) / 2 + (end - start) / 2 * (-offset if place & 1 else offset)


def _fill_heights(f: Integrand, start: float, end: float) -> None:
    is_bounded, low, high = (
        len(f.points) == BOUNDED_POINTS,
        min(f.lower, f.upper),
        max(f.lower, f.upper),
    )
    origin = low if low > -math.inf else high if high < math.inf else 0.0
    way, turns = -1.0 if origin == high else 1.0, 2 if low == -high and not is_bounded else 1
    for turn in range(turns):
        for i in range(len(f.points)):
            t = _node(f, start, end, i)
            f.points[i] = t if is_bounded else origin + (-way if turn else way) * ratio(1 - t, t)
        f.fill()
        for i in range(len(f.points)):
            f.heights[i] = f.heights[i] + f.values[i] if turn else f.values[i]
    for i in range(0 if is_bounded else len(f.points)):
        t = _node(f, start, end, i)
        f.heights[i] = ratio(ratio(f.heights[i], t), t if f.lower < f.upper else -t)


def _estimate(f: Integrand, start: float, end: float) -> tuple[float, float, float, float]:
    """The error and the area of a piece, and the integrals of |f| and of |f - its mean|."""
    _fill_heights(f, start, end)
    values, half, pairs = f.heights, (end - start) / 2, len(f.points) >> 1
    kronrod = _KRONROD_21 if len(values) == BOUNDED_POINTS else _KRONROD_15
    gauss = _GAUSS_21 if len(values) == BOUNDED_POINTS else _GAUSS_15
    fine, coarse = kronrod[pairs] * values[0], gauss[pairs] * values[0]
    absolute = abs(fine)
    for k in range(pairs):
        left, right = values[2 * k + 1], values[2 * k + 2]
        fine += kronrod[k] * (left + right)
        coarse += gauss[k] * (left + right)
        absolute += kronrod[k] * (abs(left) + abs(right))
    mean = fine / 2
    variation = kronrod[pairs] * abs(values[0] - mean)
    for k in range(pairs):
        variation += kronrod[k] * (abs(values[2 * k + 1] - mean) + abs(values[2 * k + 2] - mean))
    absolute, variation = absolute * abs(half), variation * abs(half)
    error = abs((fine - coarse) * half)
    if variation and error:
        error = variation * min(1.0, 200 * error / variation) ** 1.5
    if absolute > TINY / (50 * EPSILON):
        error = max(50 * EPSILON * absolute, error)
    return error, fine * half, absolute, variation


def _allowed(parts: Partition, area: float) -> float:
    return max(parts.absolute, parts.relative * abs(area))


def _width(parts: Partition, place: int) -> float:
    return abs(parts.pieces[place, _END] - parts.pieces[place, _START])


def _move(pieces: Floats, target: int, source: int) -> None:
    for field in range(PIECE_SIZE):
        pieces[target, field] = pieces[source, field]


def _insert(parts: Partition, error: float, start: float, end: float, area: float) -> None:
    pieces, place = parts.pieces, int(parts.totals[_COUNT])
    parts.totals[_COUNT] += 1
    while place and pieces[place - 1, _ERROR] <= error:
        _move(pieces, place, place - 1)
        place -= 1
    pieces[place, _ERROR], pieces[place, _AREA] = error, area
    pieces[place, _START], pieces[place, _END] = start, end


def _bisect(f: Integrand, parts: Partition, place: int, is_late: bool) -> tuple[float, int]:
    """Replace a piece by its halves. Gives the sum of their errors, and any trouble."""
    pieces, totals = parts.pieces, parts.totals
    old_error, old_area = pieces[place, _ERROR], pieces[place, _AREA]
    start, end, count = pieces[place, _START], pieces[place, _END], int(totals[_COUNT])
    middle = (start + end) / 2
    left_error, left_area, _, left_variation = _estimate(f, start, middle)
    right_error, right_area, _, right_variation = _estimate(f, middle, end)
    area, error = left_area + right_area, left_error + right_error
    totals[_AREAS] = totals[_AREAS] + area - old_area
    totals[_ERRORS] = totals[_ERRORS] + error - old_error
    if left_variation != left_error and right_variation != right_error:
        if abs(old_area - area) <= 1e-5 * abs(area) and error >= 0.99 * old_error:
            totals[_LATE_STALLS if is_late else _STALLS] += 1
        totals[_SETBACKS] += count >= 10 and error > old_error
    for later in range(place + 1, count):
        _move(pieces, later - 1, later)
    totals[_COUNT] -= 1
    _insert(parts, right_error, middle, end, right_area)
    _insert(parts, left_error, start, middle, left_area)
    if max(abs(start), abs(end)) <= (1 + 100 * EPSILON) * (abs(middle) + 1000 * TINY):
        return error, _BAD_INTEGRAND
    if count + 1 == len(pieces):
        return error, _LIMIT
    is_stalled = totals[_STALLS] + totals[_LATE_STALLS] >= 10 or totals[_SETBACKS] >= 20
    return error, _ROUNDOFF if is_stalled else OK


def _refine(f: Integrand, parts: Partition) -> tuple[float, float, float, int]:
    """Bisect the worst piece, extrapolating each time the smallest pieces have been halved.

    Gives the limit; its error, `HUGE` if it is of no use; that of the large pieces; the outcome.
    """
    totals, value, small = parts.totals, parts.totals[_AREAS], _width(parts, 0) * 0.375
    error, correction, large_error, target = HUGE, 0.0, 0.0, 0.0
    place, failures, is_extrapolating = 0, 0, False
    while True:
        replaced, half = parts.pieces[place, _ERROR], _width(parts, place) / 2
        added, outcome = _bisect(f, parts, place, is_extrapolating)
        if totals[_ERRORS] <= _allowed(parts, totals[_AREAS]):
            return value, HUGE, correction, OK
        if outcome != OK:
            return value, error, correction, outcome
        place = 0
        if totals[_COUNT] == 2:
            large_error, target = totals[_ERRORS], _allowed(parts, totals[_AREAS])
            start_table(parts.table, value, totals[_AREAS])
        if totals[_COUNT] == 2 or parts.table[TERMS] < 2:
            continue
        large_error = large_error - replaced + (added if half > small else 0.0)
        if not is_extrapolating and _width(parts, 0) > small:
            continue
        is_extrapolating = True
        while place < totals[_COUNT] and not _width(parts, place) > small:
            place += 1
        if place < totals[_COUNT] and totals[_LATE_STALLS] < 5 and large_error > target:
            continue
        estimate, uncertainty = extrapolate(parts.table, totals[_AREAS])
        failures += 1
        outcome = _TABLE_ROUNDOFF if failures > 5 and error < 1e-3 * totals[_ERRORS] else OK
        if uncertainty < error:
            value, error, correction, failures = estimate, uncertainty, large_error, 0
            target = _allowed(parts, value)
        if outcome != OK or (failures == 0 and error <= target):
            return value, error, correction, outcome
        place, is_extrapolating, small, large_error = 0, False, small / 2, totals[_ERRORS]


def _plain_sum(parts: Partition) -> float:
    total = lost = 0.0
    for place in range(int(parts.totals[_COUNT])):
        area = parts.pieces[place, _AREA]
        before, total = total, total + area
        lost += (before - total) + area if abs(before) > abs(area) else (area - total) + before
    return total + lost


def _refined(f: Integrand, parts: Partition, absolute: float) -> tuple[float, float, int]:
    """The extrapolated limit or the plain sum, whichever is the more trustworthy."""
    changes_sign = abs(parts.totals[_AREAS]) < (1 - 50 * EPSILON) * absolute
    value, error, correction, outcome = _refine(f, parts)
    area, plain_error, is_useless = parts.totals[_AREAS], parts.totals[_ERRORS], error == HUGE
    if parts.totals[_LATE_STALLS] >= 5 and not is_useless:
        error, outcome = error + correction, _ROUNDOFF if outcome == OK else outcome
    if outcome != OK and not is_useless:
        is_useless = (
            error / abs(value) > plain_error / abs(area) if value and area else error > plain_error
        )
    if is_useless:
        return _plain_sum(parts), plain_error, outcome
    if area and not (changes_sign and max(abs(value), abs(area)) <= 0.01 * absolute):
        is_close = 0.01 <= value / area <= 100 and plain_error <= abs(area)
        outcome = outcome if is_close else _DIVERGENT
    return value, error, outcome


@kernel(lambda f, parts: 100 if len(f.points) == BOUNDED_POINTS else 600, calls_back=True)
def area_under(f: Integrand, parts: Partition) -> tuple[float, float, int, int]:
    """The fields of an `Integral`."""
    is_bounded = len(f.points) == BOUNDED_POINTS
    if f.lower == f.upper and not is_bounded:
        return 0.0, 0.0, 1, OK
    start, end = (f.lower, f.upper) if is_bounded else (0.0, 1.0)
    error, area, absolute, variation = _estimate(f, start, end)
    allowed = _allowed(parts, area)
    if len(parts.pieces) == 1:
        return area, error, 1, _LIMIT
    if allowed < error <= 100 * EPSILON * absolute:
        return area, error, 1, _ROUNDOFF
    if error == 0 or (allowed >= error and error != variation):
        return area, error, 1, OK
    for place in range(TOTALS_SIZE):
        parts.totals[place] = area if place == _AREAS else error if place == _ERRORS else 0.0
    _insert(parts, error, start, end, area)
    area, error, outcome = _refined(f, parts, absolute)
    return area, error, int(parts.totals[_COUNT]), outcome


def point_count(lower: float, upper: float) -> int:
    """How many the integrand is given at a time."""
    return BOUNDED_POINTS if math.isfinite(lower) and math.isfinite(upper) else UNBOUNDED_POINTS


def integrate(
    f: Callable[[Floats], Floats], lower: float, upper: float, relative: float, absolute: float,
    limit: int = 100,
) -> Integral:  # fmt: skip
    """The integral between limits that may be infinite. `f` must not keep its argument."""
    count = point_count(lower, upper)
    points, values = np.empty(count), np.empty(count)

    def fill() -> None:
        values[:] = f(points)

    integrand = Integrand(
        Callback(fill), points, values, np.empty(count), float(lower), float(upper)
    )
    room = (
        np.empty((min(limit, _MOST_PIECES), PIECE_SIZE)),
        np.empty(TOTALS_SIZE),
        np.empty(TABLE_SIZE),
    )
    return Integral(*area_under(integrand, Partition(*room, float(relative), float(absolute))))
