"""Numbers as text, and one text as a number."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from rlite.runtime.digits import (
    BLOCK_ROWS,
    MANY,
    integer_block,
    real_texts,
    shortest_block,
    side_by_side,
    texts_in_blocks,
    with_texts,
)
from rlite.runtime.evaluator import option
from rlite.runtime.letters import BLOCK, MARK, NUL, JoinedText
from rlite.runtime.repeats import distinct_rows, without_repeats
from rlite.runtime.texts import texts_of
from rlite.runtime.unmade_texts import JoinedTexts, RepeatedTexts
from rlite.runtime.values import NA_INTEGER, NA_REAL, Array, Character, is_real_na, is_scalar_na

NA_BY_COERCION = "NAs introduced by coercion"
_HEXADECIMAL = r"[-+]?0[xX][0-9a-fA-F.]+(?:[pP][-+]?[0-9]+)?"
_SMALL = 2100  # whole numbers below this, such as years, are written just once
_EXPONENTS = 660  # more than the powers of ten that doubles span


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

    def texts(self, data: Array, width: int = 0, na: str = "NA") -> list[str]:
        """Doubles in this layout, with blanks in front of any that are narrower than `width`."""
        if len(data) < MANY:
            return self._each(width, na, data)
        return without_repeats(partial(self._many, width, na), data + 0.0).tolist()

    def _each(self, width: int, na: str, data: Array) -> list[str]:
        numbers = data.tolist()
        if not math.isfinite(sum(numbers)):
            return [self.text(number, na).rjust(width) for number in numbers]
        template = f"%{width}.{self.decimals}{'e' if self.scientific else 'f'}"
        return [template % (number + 0.0) for number in numbers]

    def _many(self, width: int, na: str, data: Array) -> Array:
        return real_texts(
            data, self.scientific, self.decimals, width, partial(self._each, width, na)
        )


def non_finite_text(number: float, na: str = "NA") -> str:
    if number != number:
        return na if is_scalar_na(number) else "NaN"
    return "Inf" if number > 0 else "-Inf"


def significant(number: float, digits: int) -> tuple[int, int]:
    """The decimal exponent, and how many of `digits` significant digits are needed."""
    mantissa, _, exponent = ("%.*e" % (digits - 1, abs(number))).partition("e")
    return int(exponent), len(mantissa.rstrip("0")[1:]) or 1


def layout_deciders(data: Array, digits: int) -> Array:
    """A few of many numbers, which between them need the same layout as all of them do.

    They are one of each sign, exponent and count of digits needed, and any too close to call.
    """
    if len(data) < MANY or digits > 11:
        return data
    numbers = data[np.isfinite(data) & (data != 0)]
    size = np.abs(numbers.astype(np.float64))
    exponents = np.floor(np.log10(size)).astype(np.intp) + _EXPONENTS // 2
    with np.errstate(over="ignore", invalid="ignore"):
        scaled = size * (10.0 ** (digits - 1 + _EXPONENTS // 2 - np.arange(_EXPONENTS)))[exponents]
        mantissas = np.rint(scaled)
        is_clear = (np.abs(scaled - mantissas) < 0.499) & (mantissas < 10.0**digits)
    kinds = (exponents * 32 + (numbers < 0)) * is_clear
    round_ones = np.flatnonzero(is_clear)
    for _ in range(1, digits):
        mantissas[round_ones] = tenths = mantissas[round_ones] / 10
        round_ones = round_ones[tenths == np.floor(tenths)]
        kinds[round_ones] += 2
    chosen = np.zeros(_EXPONENTS * 32, data.dtype)
    chosen[kinds] = numbers
    return np.concatenate((chosen[chosen != 0], numbers[~is_clear], data[data == 0][:1]))


def _whole_width(number: float, digits: int) -> int:
    """How much stands before the point in fixed notation."""
    exponent = significant(number, digits)[0]
    # Rounding to `digits` can reach a power of ten that fixed notation stays below.
    is_below = digits <= exponent < 23 and abs(number) < 10.0**exponent - 0.5
    return max(exponent, 0) + 1 - is_below + (number < 0)


def common_format(
    numbers: Iterable[float], digits: int, nsmall: int = 0, scipen: int | None = None
) -> NumberFormat:
    """The narrowest layout that shows each number to `digits` significant digits."""
    digits, finite = digits or 1, list(filter(math.isfinite, numbers))
    if not finite:
        return NumberFormat(0, 0, False)
    low, high = min(finite), max(finite)
    left = _whole_width(high, digits)
    if low < min(high, 0):
        left = max(left, _whole_width(low, digits))
    decimals, most_digits, is_extreme = 0, 1, False
    sizes = sorted(set(map(abs, finite)))
    for size in sizes:
        exponent, needed = significant(size, digits)
        if needed > most_digits:
            most_digits = needed
        if needed - exponent - 1 > decimals:
            decimals = needed - exponent - 1
        is_extreme |= exponent <= -100
        if needed == digits and size:  # no larger number needs more
            break
    is_extreme |= sizes[-1] > 9e99 and significant(sizes[-1], digits)[0] >= 100
    fixed_width = left + (decimals + 1 if decimals else 0)
    scientific_width = (low < 0) + most_digits + (most_digits > 1) + 4 + is_extreme
    if fixed_width > scientific_width + (option("scipen", 0) if scipen is None else scipen):
        return NumberFormat(scientific_width, most_digits - 1, True)
    decimals = max(decimals, nsmall)
    return NumberFormat(left + (decimals + 1 if decimals else 0), decimals, False)


def double_texts(
    data: Array, digits: int, nsmall: int = 0, scipen: int | None = None, trim: bool = True,
    na: str = "NA",
) -> list[str]:  # fmt: skip
    """Doubles in their common layout; unless `trim`, as wide as that makes the finite ones."""
    layout = common_format(layout_deciders(data, digits).tolist(), digits, nsmall, scipen)
    return layout.texts(data, 0 if trim else layout.width, na)


def _may_differ(text: str) -> bool:
    """Whether R's choice of notation, or its spelling, might not be that of C's "%g"."""
    is_round = text[-5:] == "00000" or text[-6:-1] == "0.000"
    return is_round or text[-1] in "nf" or text == "-0" or "+" in text


def number_text(number: float, digits: int = 15) -> str:
    """One number by itself, as `as.character` (15 digits) and `cat` (7) write it."""
    text, scipen = "%.*g" % (digits, number), option("scipen", 0)
    if (scipen and (scipen < 0 or "e" in text)) or _may_differ(text):
        return common_format((number,), digits).text(number)
    return text


def converted_text(number: float) -> str:
    """`as.character` of one number, which has the `OutDec` option's mark."""
    text = number_text(number)
    return text.replace(".", option("OutDec", ".")) if "." in text else text


def number_list(numbers: list[float], digits: int = 15) -> list[str]:
    """`number_text` of each, by one call of Python's `%` for those that it writes as R does."""
    if option("scipen", 0):
        return [number_text(number, digits) for number in numbers]
    whole = f"%.{digits}g\n" * len(numbers) % tuple(numbers)
    texts = whole.split("\n")[:-1]
    if "000" in whole or "+" in whole or "n" in whole or "-0\n" in whole:
        pairs = zip(numbers, texts, strict=True)
        return [number_text(n, digits) if _may_differ(text) else text for n, text in pairs]
    return texts


def _few_texts(data: Array) -> Array:
    numbers = data.tolist()
    if data.dtype.kind != "f":
        texts: list[Any] = [None if number == NA_INTEGER else f"{number}" for number in numbers]
    elif "NA" in (texts := number_list(numbers)):
        texts = [None if text == "NA" else text for text in texts]
    return np.fromiter(texts, object, len(texts))


def _many_texts(data: Array) -> Array:
    is_real = data.dtype.kind == "f"
    if len(data) < MANY or (is_real and option("scipen", 0) < 0):
        return _few_texts(data)
    return texts_in_blocks(data, shortest_block if is_real else integer_block, _few_texts)


@cache
def _small_texts() -> Array:
    return np.fromiter(map(str, range(_SMALL)), object, _SMALL)


def number_texts(data: Array, point: str | None = None) -> Array:
    """`as.character` of doubles or integers, as an object array; the point is `OutDec`."""
    if data.dtype.kind == "f" and (point := point or option("OutDec", ".")) != ".":
        return np.array(
            [text and text.replace(".", point) for text in number_texts(data, ".")], object
        )
    if len(data) > 30 and data.dtype == np.int32:
        if (unsigned := data.view(np.uint32)).item(unsigned.argmax()) < _SMALL:
            return _small_texts().take(data)
        if len(data) < 4 * MANY:
            return _few_texts(data)
    return _few_texts(data) if len(data) < MANY else without_repeats(_many_texts, data)


def number_vector(data: Array) -> Character:
    """`number_texts` as a vector. As in R, many strings are made only when they are read."""
    if len(data) < BLOCK_ROWS or option("scipen", 0) < 0 or option("OutDec", ".") != ".":
        return Character(number_texts(data))
    if (distinct := distinct_rows(data)) is not None:
        entries = texts_of(number_vector(data.take(distinct[0])))
        return RepeatedTexts(entries, *distinct[::-1]).vector()
    make_block = shortest_block if data.dtype.kind == "f" else integer_block

    def joined(part: Array) -> JoinedText:
        block, is_odd = make_block(part)
        block = with_texts(block, is_odd, [text or "" for text in _few_texts(part[is_odd]).flat])
        return JoinedText(NUL + side_by_side([block], MARK).replace(MARK, NUL))

    blocks = (joined(data[at : at + BLOCK]) for at in range(0, len(data), BLOCK))
    is_na = is_real_na(data) if data.dtype.kind == "f" else data == NA_INTEGER
    return JoinedTexts(blocks, is_na.nonzero()[0]).vector()


def complex_text(number: complex, digits: int = 15) -> str:
    if is_scalar_na(number.real) or is_scalar_na(number.imag):
        return "NA"
    sign = "-" if number.imag < 0 else "+"
    return f"{number_text(number.real, digits)}{sign}{number_text(abs(number.imag), digits)}i"


def ascii_float(text: str) -> float:
    """Python's `float`, without the other digits and the underscores that R does not read."""
    return float(text if text.isascii() and "_" not in text else "")


def parse_number(text: str) -> float | None:
    """The number that `as.numeric` reads from text; None if it is not one."""
    try:
        return ascii_float(text)
    except ValueError:
        pass
    text = text.strip()
    if text in ("NA", ""):
        return NA_REAL
    if "x" not in text.lower() or not re.fullmatch(_HEXADECIMAL, text):
        return None
    try:
        return float.fromhex(text)
    except OverflowError:
        return -math.inf if text[0] == "-" else math.inf
    except ValueError:
        return None
