"""Round numbers: `pretty`, the limits of an axis, and where its ticks go."""

from __future__ import annotations

import math
import sys
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import EPSILON
from rlite.runtime.values import Array

TINY, HUGE = sys.float_info.min, sys.float_info.max
_SLACK = 1e-10  # of a step, for limits that miss a round number by rounding error


class Taste(NamedTuple):
    """The arguments of `pretty` that weigh one step against another."""

    min_n: int = 1
    shrink: float = 0.75
    bias: float = 1.5
    bias_for_5: float = 2.75
    eps_correct: int = 0


_AXIS_TASTE = Taste(1, 0.25, 0.8, 1.7, 2)


def _round_step(rough: float, taste: Taste) -> float:
    """1, 2, 5 or 10 times a power of ten, near `rough`."""
    step = power = 10.0 ** math.floor(math.log10(rough))
    for multiple, bias in ((2, taste.bias), (5, taste.bias_for_5), (10, taste.bias)):
        if multiple * power - rough >= bias * (rough - step):
            break
        step = multiple * power
    return step


def round_cover(low: float, high: float, n: int, taste: Taste) -> tuple[int, int, float]:
    """A round step, and its first and last multiples that cover the range in about `n` steps."""
    size = max(abs(low), abs(high))
    prefers_5 = taste.bias_for_5 >= 1.5 * taste.bias + 0.5
    noise = 1 + (1 / (1 + taste.bias) if prefers_5 else 1.5 / (1 + taste.bias_for_5))
    is_point = size == 0 or high - low < size * noise * max(n, 1) * EPSILON * 3
    if is_point:
        rough = (9 + size / 10 if size > 10 else size or 1.0) * taste.shrink / max(taste.min_n, 1)
    else:
        rough = (
            high / max(n, 1) - low / max(n, 1) if high - low > HUGE else (high - low) / max(n, 1)
        )
    step = _round_step(min(max(rough, TINY), HUGE / 10), taste)
    first, last = math.floor(low / step + 1e-7), math.ceil(high / step - 1e-7)
    if taste.eps_correct > 1 or (taste.eps_correct and not is_point):
        low = low * (1 - EPSILON) if low else -TINY
        high = high * (1 + EPSILON) if high else TINY
    first -= first * step > low + _SLACK * step
    last += last * step < high - _SLACK * step
    if (lacking := taste.min_n - (last - first)) > 0:
        below = lacking - lacking // 2 if first >= 0 else lacking // 2
        below = 0 if low == 0 and first == 0 and high != 0 else below
        first, last = first - below, last + lacking - below
    return first, last, step


def pretty(low: float, high: float, n: int = 5, taste: Taste | None = None) -> Array:
    """Equally spaced round numbers that cover a range."""
    first, last, step = round_cover(float(low), float(high), n, taste or Taste(n // 3))
    return even_ticks(first * step, last * step, last - first)


def even_ticks(first: float, last: float, intervals: int) -> Array:
    if not intervals:
        return np.array([first], dtype=np.float64)
    step = (last - first) / intervals
    ticks = np.arange(intervals + 1.0) * step + first
    ticks[-1] = last
    if (
        0 < abs(step) < math.inf
        and 0 <= (zero := round(-first / step)) <= intervals
        and abs(ticks[zero] / step) < 1e-14
    ):
        ticks[zero] = 0
    return ticks


def extended_limits(low: float, high: float, style: str) -> tuple[float, float]:
    """The ends of an axis for these limits: never equal, and in style "r" 4% further out."""
    size = max(abs(low), abs(high))
    if size == 0:
        low, high = -1.0, 1.0
    elif abs(high - low) < size * 16 * EPSILON:
        room = size * (0.4 if low == high else 0.01)
        low, high = low - room, high + room
    if style == "r":
        room = 0.04 * (high - low) if abs(high - low) < HUGE else 0.04 * high - 0.04 * low
        low, high = max(low - room, -HUGE), min(high + room, HUGE)
    return low, high


def _linear_marks(low: float, high: float, n: int) -> tuple[float, float, int]:
    first, last, step = round_cover(low, high, n, _AXIS_TASTE)
    if last > first:
        first += first * step < low - _SLACK * step
        last -= last > first + 1 and last * step > high + _SLACK * step
    return first * step, last * step, last - first


def power_of_ten(exponent: float) -> float:
    return 10.0 ** min(max(exponent, -307), 308.25)


@lru_cache(maxsize=256)
def axis_marks(low: float, high: float, n: int, log: bool) -> tuple[float, float, int]:
    """`par("xaxp")` for an axis whose ends are given as in `par("usr")`."""
    if low > high:
        first, last, code = axis_marks(high, low, n, log)
        return last, first, code
    if not log:
        return _linear_marks(low, high, n)
    low, high = power_of_ten(low), power_of_ten(high)
    first, last = math.ceil(math.log10(low)), math.floor(math.log10(high))
    if last <= first and high / low > 10:
        first, last = math.ceil(math.log10(low) - 0.5), math.floor(math.log10(high) + 0.5)
    if last <= first:
        start, end, intervals = _linear_marks(low, high, n)
        return start, end, -intervals
    decades = last - first
    return power_of_ten(first), power_of_ten(last), 3 if decades <= 2 else 2 if decades == 3 else 1


def tick_places(
    marks: tuple[float, float, float], ends: tuple[float, float], log: bool, n: float = 5
) -> Array:
    """The ticks that `par("xaxp")` stands for, on an axis with these `par("usr")` ends."""
    first, last, code = marks
    if not log or code < 0:
        return even_ticks(first, last, max(int(abs(code) + 0.25), 1))
    low, high = sorted(map(power_of_ten, ends))
    low, high = min(low, first, last) * (1 - 1e-12), high * (1 + 1e-12)
    top = math.floor(math.log10(high))
    if code == 1:
        stride = max(int(round(abs(math.log10(last) - math.log10(first))) // n), 1)
        ticks = 10.0 ** np.arange(round(math.log10(min(first, last))), top + 1, stride)
    else:
        powers = 10.0 ** np.arange(math.floor(math.log10(low)), top + 1)
        ticks = np.outer(powers, (1, 5) if code == 2 else (1, 2, 5)).ravel()
        ticks = ticks[(ticks >= low) & (ticks <= high)]
    return ticks[::-1] if ends[0] > ends[1] else ticks
