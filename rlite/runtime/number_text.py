"""Numbers as text, and text as numbers."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rlite.runtime.evaluator import option
from rlite.runtime.values import NA_REAL, Array, is_scalar_na


class NumberFormat(NamedTuple):
    """One layout for a set of numbers."""

    width: int  # of the widest finite number
    decimals: int
    scientific: bool

    def text(self, number: float, na: str = "NA") -> str:
        """The number in this layout, not padded."""
        if not math.isfinite(number):
            return non_finite_text(number, na)
        return "%.*e" % (self.decimals, number + 0.0) if self.scientific else (
            "%.*f" % (self.decimals, number + 0.0)
        )  # fmt: skip


def non_finite_text(number: float, na: str = "NA") -> str:
    if number != number:
        return na if is_scalar_na(number) else "NaN"
    return "Inf" if number > 0 else "-Inf"


def significant(number: float, digits: int) -> tuple[int, int]:
    """The decimal exponent, and how many of `digits` significant digits are needed."""
    mantissa, _, exponent = ("%.*e" % (digits - 1, abs(number))).partition("e")
    return int(exponent), max(len(mantissa.rstrip("0")) - 1, 1)


def layout_deciders(data: Array, digits: int) -> Array:
    """A few of many numbers, which between them need the same layout as all of them do."""
    numbers = data[np.isfinite(data) & (data != 0)]
    if len(numbers) < 200 or digits > 12:
        return data
    size = np.abs(numbers.astype(np.float64))
    exponent = np.floor(np.log10(size))
    mantissa = np.rint(size / 10.0**exponent * 10.0 ** (digits - 1))
    zeros = sum((mantissa % 10.0**count == 0 for count in range(1, digits)), np.zeros(len(size)))
    # Several of each, as the arithmetic here can round differently from `significant`.
    measures = (numbers, -numbers, size, zeros, zeros + exponent)
    chosen = np.concatenate([np.argpartition(measure, 20)[:20] for measure in measures])
    return np.concatenate((numbers[chosen], data[data == 0][:1]))


def common_format(
    numbers: Iterable[float], digits: int, nsmall: int = 0, scipen: int | None = None
) -> NumberFormat:
    """The narrowest layout that shows each number to `digits` significant digits."""
    left = decimals = most_digits = negative = 0
    exponent_width = 4
    digits = max(digits, 1)
    for number in set(numbers):
        if not math.isfinite(number):
            continue
        exponent, needed = significant(number, digits)
        whole = exponent + 1 if exponent > 0 else 1
        # Rounding to `digits` can reach a power of ten that fixed notation stays below.
        if exponent >= digits and exponent < 23 and abs(number) < 10.0**exponent - 0.5:
            whole -= 1
        if number < 0:
            whole += 1
            negative = 1
        left = max(left, whole)
        decimals = max(decimals, needed - exponent - 1)
        most_digits = max(most_digits, needed)
        if abs(exponent) >= 100:
            exponent_width = 5
    if not most_digits:
        return NumberFormat(0, 0, False)
    fixed_width = left + (decimals + 1 if decimals else 0)
    scientific_width = negative + most_digits + (most_digits > 1) + exponent_width
    if fixed_width > scientific_width + (option("scipen", 0) if scipen is None else scipen):
        return NumberFormat(scientific_width, most_digits - 1, True)
    decimals = max(decimals, nsmall)
    return NumberFormat(left + (decimals + 1 if decimals else 0), decimals, False)


def number_text(number: float, digits: int = 15) -> str:
    """One number by itself, as `as.character` (15 digits) and `cat` (7) write it."""
    if 1e-3 <= abs(number) < 1e5 and digits > 4 and option("scipen", 0) >= 0:
        text = "%.*g" % (digits, number)  # in this range fixed notation is never the wider
        if len(text) != 6 or text != "100000":
            return text if "e" not in text else common_format((number,), digits).text(number)
    return common_format((number,), digits).text(number)


def complex_text(number: complex, digits: int = 15) -> str:
    if is_scalar_na(number.real) or is_scalar_na(number.imag):
        return "NA"
    sign = "-" if number.imag < 0 else "+"
    return f"{number_text(number.real, digits)}{sign}{number_text(abs(number.imag), digits)}i"


_HEXADECIMAL = re.compile(r"[-+]?0[xX][0-9a-fA-F.]+(?:[pP][-+]?[0-9]+)?")


def parse_number(text: str) -> float | None:
    """The number that `as.numeric` reads from text; None if it is not one."""
    if text.isascii() and "_" not in text:
        try:
            return float(text)
        except ValueError:
            pass
    text = text.strip()
    if text in ("NA", ""):
        return NA_REAL
    if not _HEXADECIMAL.fullmatch(text):
        return None
    try:
        return float.fromhex(text)
    except OverflowError:
        return -math.inf if text[0] == "-" else math.inf
    except ValueError:
        return None
