"""Adaptive Gauss-Kronrod quadrature with Wynn's extrapolation: the QAGS and QAGI methods of
Piessens, de Doncker-Kapenga, Uberhuber and Kahaner (1983), for integrands that take a vector."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.kernels import Kernel
from rlite.estimation.optimize.brent import EPSILON

Integrand = Callable[[Floats], Floats]
_HUGE, _TINY = sys.float_info.max, sys.float_info.min


class Outcome(Enum):
    OK = "OK"
    LIMIT = "maximum number of subdivisions reached"
    ROUNDOFF = "roundoff error was detected"
    BAD_INTEGRAND = "extremely bad integrand behaviour"
    TABLE_ROUNDOFF = "roundoff error is detected in the extrapolation table"
    DIVERGENT = "the integral is probably divergent"


class Integral(NamedTuple):
    value: float
    error: float
    subdivisions: int
    outcome: Outcome


class _Piece(NamedTuple):
    error: float
    start: float
    end: float
    area: float
    absolute: float  # the integral of |f|
    variation: float  # the integral of |f - its mean|


def _estimate(
    values: Floats, kronrod: Floats, gauss: Floats, half: float
) -> tuple[float, float, float, float]:
    """All of a `_Piece` but its ends, from the values at a rule's nodes."""
    pairs = len(kronrod) - 1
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
    if absolute > _TINY / (50 * EPSILON):
        error = max(50 * EPSILON * absolute, error)
    return error, fine * half, absolute, variation


_estimated = Kernel(_estimate, lambda values, *rest: len(values))


def _is_settled(error: float, variation: float, allowed: float) -> bool:
    return error == 0 or (allowed >= error and error != variation)


def single_piece(
    values: Floats, kronrod: Floats, gauss: Floats, half: float, tolerance: float, found: Floats
) -> bool:
    """For compiled R code: fill in the area and its error, and say if `integrate` stops there."""
    found[1], found[0], _, variation = _estimate(values, kronrod, gauss, half)
    return _is_settled(found[1], variation, tolerance * max(1.0, abs(found[0])))


class _Rule:
    """A symmetric rule from its nodes in (0, 1) and its weights, the centre's last."""

    def __init__(self, nodes: list[float], kronrod: list[float], gauss: list[float]) -> None:
        self.nodes = np.array([0.0, *(sign * node for node in nodes for sign in (-1, 1))])
        self.kronrod, self.gauss = np.array(kronrod), np.array(gauss)

    def apply(self, f: Integrand, start: float, end: float) -> _Piece:
        half = (end - start) / 2
        values = np.ascontiguousarray(f((start + end) / 2 + half * self.nodes))
        error, *sums = _estimated(values, self.kronrod, self.gauss, half)
        return _Piece(error, start, end, *sums)


# fmt: off
RULE_21 = _Rule(
    [0.973906528517171720, 0.865063366688984511, 0.679409568299024406, 0.433395394129247191,
     0.148874338981631211, 0.995657163025808081, 0.930157491355708226, 0.780817726586416897,
     0.562757134668604683, 0.294392862701460198],
    [0.032558162307964727479, 0.075039674810919952767, 0.109387158802297641899,
     0.134709217311473325928, 0.147739104901338491375, 0.011694638867371874278,
     0.054755896574351996031, 0.093125454583697605535, 0.123491976262065851078,
     0.142775938577060080797, 0.149445554002916905665],
    [0.066671344308688137594, 0.149451349150580593146, 0.219086362515982043996,
     0.269266719309996355091, 0.295524224714752870174, 0, 0, 0, 0, 0, 0],
)
_RULE_15 = _Rule(
    [0.991455371120812639, 0.949107912342758525, 0.864864423359769073, 0.741531185599394440,
     0.586087235467691130, 0.405845151377397167, 0.207784955007898468],
    [0.022935322010529224964, 0.063092092629978553291, 0.104790010322250183840,
     0.140653259715525918745, 0.169004726639267902827, 0.190350578064785409913,
     0.204432940075298892414, 0.209482141084727828013],
    [0, 0.129484966168869693271, 0, 0.279705391489276667901, 0, 0.381830050505118944950,
     0, 0.417959183673469387755],
)
# fmt: on


class _EpsilonTable:
    """The lower diagonal of Wynn's table for a sequence of partial results."""

    def __init__(self) -> None:
        self.entries: list[float] = []
        self.recent: list[float] = []

    def extrapolate(self, term: float) -> tuple[float, float]:
        """The limit of the sequence with one more term, and an estimate of its error."""
        count = len(self.entries) + 1
        table, kept = [*self.entries, _HUGE, 0.0, term], min(count, 49)
        result, error = term, _HUGE
        for at in range(count - 1, 1, -2):
            e0, e1, e3, e2 = table[at - 2], table[at - 1], table[at], table[at + 2]
            ahead, behind, across = (
                abs(e1 - e) <= max(abs(e1), abs(e)) * EPSILON for e in (e2, e0, e3)
            )
            if ahead and behind:
                self.entries = table[:count]
                return e2, max(abs(e2 - e1) + abs(e1 - e0), 5 * EPSILON * abs(e2))
            table[at] = e1
            is_flat = ahead or behind or across
            total = 0.0 if is_flat else 1 / (e1 - e3) + 1 / (e2 - e1) - 1 / (e1 - e0)
            if abs(total * e1) <= 1e-4:
                kept = count - at
                break
            table[at] = e1 + 1 / total
            if (change := abs(e2 - e1) + abs(table[at] - e2) + abs(e1 - e0)) <= error:
                result, error = table[at], change
        first = 1 - count % 2
        table[first:count:2] = table[first + 2 :: 2]
        self.entries = table[count - kept : count]
        error = sum(abs(result - old) for old in self.recent) if len(self.recent) == 3 else _HUGE
        self.recent = [result, *self.recent[:2]]
        return result, max(error, 5 * EPSILON * abs(result))


class _Partition:
    """The pieces of the interval, with running totals and signs of round-off."""

    def __init__(self, f: Integrand, rule: _Rule, whole: _Piece) -> None:
        self.f, self.rule, self.pieces = f, rule, [whole]
        self.area, self.error = whole.area, whole.error
        self.stalls = [0, 0]  # bisections that gained nothing: before and while extrapolating
        self.setbacks = 0

    def bisect(self, piece: _Piece, is_extrapolating: bool) -> tuple[_Piece, _Piece]:
        middle = (piece.start + piece.end) / 2
        left = self.rule.apply(self.f, piece.start, middle)
        right = self.rule.apply(self.f, middle, piece.end)
        area, error = left.area + right.area, left.error + right.error
        self.area, self.error = self.area + area - piece.area, self.error + error - piece.error
        if left.variation != left.error and right.variation != right.error:
            if abs(piece.area - area) <= 1e-5 * abs(area) and error >= 0.99 * piece.error:
                self.stalls[is_extrapolating] += 1
            self.setbacks += len(self.pieces) >= 10 and error > piece.error
        self.pieces.remove(piece)
        self.pieces = sorted([left, right, *self.pieces], key=lambda each: -each.error)
        return left, right

    def trouble(self, piece: _Piece, limit: int) -> Outcome:
        middle = abs(piece.start + piece.end) / 2
        if max(abs(piece.start), abs(piece.end)) <= (1 + 100 * EPSILON) * (middle + 1000 * _TINY):
            return Outcome.BAD_INTEGRAND
        if len(self.pieces) == limit:
            return Outcome.LIMIT
        return Outcome.ROUNDOFF if sum(self.stalls) >= 10 or self.setbacks >= 20 else Outcome.OK

    def total(self, outcome: Outcome) -> Integral:
        area = math.fsum(piece.area for piece in self.pieces)
        return Integral(area, self.error, len(self.pieces), outcome)


def _conclusion(parts: _Partition, whole: _Piece, limit: Integral, correction: float) -> Integral:
    """The extrapolated limit or the plain sum, whichever is the more trustworthy."""
    value, error, outcome = limit.value, limit.error, limit.outcome
    if error == _HUGE:
        return parts.total(outcome)
    if parts.stalls[1] >= 5:
        error += correction
        outcome = Outcome.ROUNDOFF if outcome is Outcome.OK else outcome
    if outcome is not Outcome.OK:
        scales = (abs(value), abs(parts.area)) if value and parts.area else (1.0, 1.0)
        if error / scales[0] > parts.error / scales[1]:
            return parts.total(outcome)
    changes_sign = abs(whole.area) < (1 - 50 * EPSILON) * whole.absolute
    is_negligible = changes_sign and max(abs(value), abs(parts.area)) <= 0.01 * whole.absolute
    if parts.area and not is_negligible:
        is_close = 0.01 <= value / parts.area <= 100 and parts.error <= abs(parts.area)
        outcome = outcome if is_close else Outcome.DIVERGENT
    return Integral(value, error, len(parts.pieces), outcome)


def _refine(parts: _Partition, bound: Callable[[float], float], limit: int) -> Integral:
    """Bisect the worst piece, extrapolating each time the smallest pieces have been halved."""
    whole = piece = parts.pieces[0]
    table, small = _EpsilonTable(), abs(whole.end - whole.start) * 0.375
    value, error, correction, failures = whole.area, _HUGE, 0.0, 0
    is_extrapolating, can_extrapolate = False, True
    while True:
        halves = parts.bisect(piece, is_extrapolating)
        if parts.error <= bound(parts.area):
            return parts.total(Outcome.OK)
        if (outcome := parts.trouble(piece, limit)) is not Outcome.OK:
            break
        replaced, piece = piece, parts.pieces[0]
        if len(parts.pieces) == 2:
            large_error, target = parts.error, bound(parts.area)
            table.entries = [whole.area, parts.area]
        if len(parts.pieces) == 2 or not can_extrapolate:
            continue
        large_error -= replaced.error
        if abs(halves[0].end - halves[0].start) > small:
            large_error += halves[0].error + halves[1].error
        if not is_extrapolating and abs(piece.end - piece.start) > small:
            continue
        is_extrapolating = True
        large = next((each for each in parts.pieces if abs(each.end - each.start) > small), None)
        if large and parts.stalls[1] < 5 and large_error > target:
            piece = large
            continue
        estimate, uncertainty = table.extrapolate(parts.area)
        failures += 1
        if failures > 5 and error < 1e-3 * parts.error:
            outcome = Outcome.TABLE_ROUNDOFF
        if uncertainty < error:
            value, error, correction, failures = estimate, uncertainty, large_error, 0
            if error <= (target := bound(value)):
                break
        if outcome is not Outcome.OK:
            break
        can_extrapolate = len(table.entries) > 1
        is_extrapolating, small, large_error = False, small / 2, parts.error
    return _conclusion(parts, whole, Integral(value, error, 0, outcome), correction)


def _on_unit_interval(f: Integrand, lower: float, upper: float) -> Integrand:
    """An integrand on (0, 1] with the same integral as `f` has over an unbounded range."""

    def mapped(t: Floats) -> Floats:
        distance = (1 - t) / t
        if math.isfinite(lower):
            return f(lower + distance) / t / t
        if math.isfinite(upper):
            return f(upper - distance) / t / t
        return (f(distance) + f(-distance)) / t / t

    return mapped


def integrate(
    f: Integrand, lower: float, upper: float, relative: float, absolute: float, limit: int = 100
) -> Integral:
    """The integral of `f` between limits that may be infinite."""
    rule = RULE_21
    if not (math.isfinite(lower) and math.isfinite(upper)):
        if lower == upper:
            return Integral(0.0, 0.0, 1, Outcome.OK)
        if lower > upper:
            return integrate(lambda x: -f(x), upper, lower, relative, absolute, limit)
        f, rule, lower, upper = _on_unit_interval(f, lower, upper), _RULE_15, 0.0, 1.0

    def bound(area: float) -> float:
        return max(absolute, relative * abs(area))

    whole = rule.apply(f, lower, upper)
    error, allowed = whole.error, bound(whole.area)
    if limit == 1:
        outcome = Outcome.LIMIT
    elif allowed < error <= 100 * EPSILON * whole.absolute:
        outcome = Outcome.ROUNDOFF
    elif _is_settled(error, whole.variation, allowed):
        outcome = Outcome.OK
    else:
        return _refine(_Partition(f, rule, whole), bound, limit)
    return Integral(whole.area, error, 1, outcome)
