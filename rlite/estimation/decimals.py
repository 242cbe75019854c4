"""Reading many plain decimal numbers at once."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.kernels import kernel

_NEWLINE, _MINUS, _POINT, _ZERO = map(ord, "\n-.0")
_EXACT = 2**53 // 10  # one more digit still leaves a whole number that a double holds
_POWERS = np.array([float(10**exponent) for exponent in range(23)])  # all that are exact


@kernel(cost=lambda codes, *rest: 2 * len(codes))
def _read(codes: Indices, powers: Floats, numbers: Floats) -> None:
    """A quotient of two exact doubles is rounded correctly (Clinger, 1990)."""
    row, start, whole, digits, before_point, is_plain = 0, 0, 0, 0, -1, True
    for place in range(len(codes)):
        code = codes[place]
        if code >= _ZERO and code <= _ZERO + 9 and whole < _EXACT:
            whole, digits = whole * 10 + code - _ZERO, digits + 1
        elif code == _NEWLINE:
            decimals = 0 if before_point < 0 else digits - before_point
            numbers[row] = math.nan
            if is_plain and digits > 0 and decimals < len(powers):
                size = float(whole) / powers[decimals]
                numbers[row] = -size if codes[start] == _MINUS else size
            row, start, whole, digits, before_point, is_plain = row + 1, place + 1, 0, 0, -1, True
        elif code == _POINT and before_point < 0:
            before_point = digits
        elif code != _MINUS or place != start:
            is_plain = False


def read_decimals(lines: bytes) -> Floats:
    """The number on each line, such as -12.5; NaN if it has another form or too many digits."""
    numbers = np.empty(lines.count(b"\n"))
    _read(np.frombuffer(lines, np.uint8).astype(np.int32), _POWERS, numbers)
    return numbers
