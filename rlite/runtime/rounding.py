"""Rounding to decimal places and to significant digits, as R does since version 4."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.runtime.values import Array

_LOG10_2 = math.log10(2)
_MAX_POWER = 308
_DOUBLE_DIGITS = 15
_CLEAR_OF_HALF = 0.499999
_USUAL_DIGITS = frozenset(range(_DOUBLE_DIGITS))


def round_decimals(x: Array, digits: Any) -> Array:
    """Of the two neighbours with that many decimals, the nearer as doubles; a tie goes to even."""
    if not isinstance(digits, np.ndarray) and digits in _USUAL_DIGITS and x.size:
        if not digits:
            return np.rint(x)
        scale = 10.0**digits
        scaled = x * scale
        whole = np.rint(scaled)
        # Only a number very near a half, or with few bits to spare, needs the care below.
        scaled -= whole
        gaps, sizes = np.abs(scaled, scaled), np.abs(whole)
        whole /= scale
        if gaps.item(gaps.argmax()) + sizes.item(sizes.argmax()) * 1e-14 < _CLEAR_OF_HALF:
            return whole
        doubtful = (~(gaps + sizes * 1e-14 < _CLEAR_OF_HALF)).nonzero()[0]
        whole[doubtful] = round_decimals(x[doubtful], np.array([digits]))
        return whole
    digits = np.floor(np.add(digits, 0.5))
    if not np.any(digits):
        return np.rint(x)
    size = np.abs(x)
    scale = 10.0 ** np.clip(digits, -_MAX_POWER, _MAX_POWER)
    spare = 10.0 ** np.maximum(digits - _MAX_POWER, 0)  # the part of the scale that would overflow
    scaled = size * scale * spare
    below = np.floor(scaled)
    down, up = below / scale / spare, np.ceil(scaled) / scale / spare
    excess = (size - down) - (up - size)
    goes_down = excess < 0
    ties = excess == 0
    goes_down[ties] = below[ties] % 2 == 0
    has_room = digits + (np.frexp(size)[1] - 0.5) * _LOG10_2 <= _DOUBLE_DIGITS
    result = np.where(has_room & np.isfinite(x), np.copysign(np.where(goes_down, down, up), x), x)
    return np.where(np.isnan(digits), digits, result)


def usual_decimals(x: float, digits: int) -> float:
    """`round_decimals` for one number; NaN if it is an unusual case. Machine code calls it too."""
    size, scale = abs(x), 10.0 ** min(max(digits, 0), _DOUBLE_DIGITS)
    if not 0 <= digits <= _DOUBLE_DIGITS or not size * scale < 1e14:
        return math.nan
    below = math.floor(size * scale)
    down, up = below / scale, math.ceil(size * scale) / scale
    excess = (size - down) - (up - size)
    return math.copysign(down if excess < 0 or (excess == 0 and below % 2 == 0) else up, x)


def round_number(x: float, digits: int) -> float:
    usual = usual_decimals(x, digits)
    return usual if usual == usual else float(round_decimals(np.array([x]), digits)[0])


def round_significant(x: Array, digits: Any) -> Array:
    """`signif`."""
    digits = np.maximum(np.floor(np.add(digits, 0.5)), 1)
    shift = digits - 1 - np.floor(np.log10(np.abs(x)))
    scale = 10.0 ** np.minimum(np.abs(shift), _MAX_POWER)
    spare = 10.0 ** np.maximum(shift - _MAX_POWER, 0)
    result = np.where(
        shift > 0, np.rint(x * scale * spare) / scale / spare, np.rint(x / scale) * scale
    )
    result = np.where(np.isfinite(result) & (digits <= 22), result, x)
    return np.where(np.isnan(digits), digits, result)


def usual_significant(x: float, digits: int) -> float:
    """The same for `round_significant`."""
    if not (1e-7 < abs(x) < 1e22 and 1 <= digits <= _DOUBLE_DIGITS):  # the scale is then exact
        return math.nan
    shift = digits - 1 - math.floor(math.log10(abs(x)))
    scale = 10.0 ** abs(shift)
    scaled = x * scale if shift > 0 else x / scale
    whole = math.floor(scaled + 0.5)
    whole -= whole - scaled == 0.5 and whole % 2 == 1
    return whole / scale if shift > 0 else whole * scale


def significant_number(x: float, digits: int) -> float:
    usual = usual_significant(x, digits)
    return usual if usual == usual else float(round_significant(np.array([x]), digits)[0])
