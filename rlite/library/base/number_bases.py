"""Integers written in bases other than ten."""

from __future__ import annotations

from functools import partial

import numpy as np

from rlite.library.api import (
    Count,
    Dots,
    Doubles,
    Evaluator,
    RError,
    Subscripts,
    Value,
    builtin,
    method,
)
from rlite.library.base.text_values import character_of, map_texts
from rlite.runtime.build import boxed, class_attr, shape_of, string_array
from rlite.runtime.coerce import as_doubles, as_integers
from rlite.runtime.letters import JoinedText
from rlite.runtime.subset import subset
from rlite.runtime.values import MAX_INTEGER, NA_INTEGER, Array, Atomic, Character, Integer, Raw

_PYTHON_PREFIXES = {2: "0b", 8: "0o"}


def _declare(name: str, base: int, letter: str) -> None:
    @builtin(f"as.{name}(x)")
    def convert(x: Atomic) -> Integer:
        """Whole numbers, or their digits as text, to be shown in hexadecimal or in octal."""
        if isinstance(x, Character):
            data = map_texts(lambda text: read_integer(text, base), x.data, NA_INTEGER, np.int32)
            is_exact = (data != NA_INTEGER) | x.na_mask()
        else:
            data = as_integers(x)
            is_exact = (data == as_doubles(x)) | x.na_mask()
        if not is_exact.all():
            raise RError(f"'x' cannot be coerced to class \"{name}\"")
        return Integer(data, {**(shape_of(x) or {}), "class": class_attr(name)})

    def digits(x: Atomic) -> list[str | None]:
        return [
            None if n == NA_INTEGER else format(n % 2**32, letter) for n in as_integers(x).tolist()
        ]

    @method(f"as.character.{name}(x, ...)")
    def as_character(x: Atomic, dots: Dots) -> Character:
        """The digits of each number."""
        return Character(string_array(digits(x)))

    @method(f"format.{name}(x, width = NULL, upper.case = FALSE, ...)")
    def format_digits(x: Atomic, width: Count | None, upper_case: bool, dots: Dots) -> Character:
        """The digits of each number, with zeros in front to make one width."""
        texts = [text and (text.upper() if upper_case else text) for text in digits(x)]
        size = max([width or 0, *map(len, filter(None, texts))])
        return Character(string_array([text and text.zfill(size) for text in texts]), shape_of(x))

    @method(f"print.{name}(x, ...)", visible=False)
    def show(r: Evaluator, x: Atomic, dots: Dots) -> Value:
        """Show the digits of each number."""
        r.out.show(format_digits(x, None, False, dots), dots)
        return x

    @method(f"`[.{name}`(x, ...)")
    def part(x: Atomic, dots: Subscripts) -> Value:
        """Some of the numbers."""
        return convert(boxed(subset(x, dots.values)))

    @method(f"`&.{name}`(a, b)")
    def both(r: Evaluator, a: Atomic, b: Atomic) -> Value:
        """The bits that are set in both numbers."""
        return convert(boxed(r.call("bitwAnd", convert(a), convert(b))))

    @method(f"`|.{name}`(a, b)")
    def either(r: Evaluator, a: Atomic, b: Atomic) -> Value:
        """The bits that are set in either number."""
        return convert(boxed(r.call("bitwOr", convert(a), convert(b))))

    @method(f"`!.{name}`(a)")
    def flipped(r: Evaluator, a: Atomic) -> Value:
        """The number with every bit changed."""
        return convert(boxed(r.call("bitwNot", a)))


_declare("hexmode", 16, "x")
_declare("octmode", 8, "o")


def read_integer(text: str, base: int) -> int:
    """The integer that C's `strtol` reads from the whole text, or NA."""
    digits = text.lstrip().lstrip("+-")
    if not base:
        base = 16 if digits[:2] in ("0x", "0X") else 8 if digits[:1] == "0" else 10
    has_python_prefix = digits[:2].lower() == _PYTHON_PREFIXES.get(base)
    if not (digits.isascii() and digits.isalnum()) or has_python_prefix:
        return NA_INTEGER
    try:
        number = int(text, base)
    except ValueError:
        return NA_INTEGER
    return number if abs(number) <= MAX_INTEGER else NA_INTEGER


def _read_digits(base: int, text: JoinedText) -> Array | None:
    """The integers of a joined text, if each is a few digits that suit the base."""
    (begins, ends), digits = text.bounds, text.codes - text.codes.dtype.type(ord("0"))
    longest = int((sizes := ends - begins).max())
    if not base and not ((digits.take(begins) == 0) & (sizes > 1)).any():  # none has a prefix
        base = 10
    if not base or base**longest > MAX_INTEGER or not sizes.all():
        return None
    if np.count_nonzero(digits < min(base, 10)) != sizes.sum():
        return None
    numbers = np.zeros(text.count, np.int32)
    for place in range(longest, 0, -1):
        numbers *= base
        numbers += digits.take(ends - place, mode="clip") * (place <= sizes)
    return numbers


@builtin("strtoi(x, base = 0L)")
def strtoi(x: Value, base: int) -> Value:
    """Read integers written in a base from 2 to 36; by default a prefix 0x or 0 says which."""
    if base and not 2 <= base <= 36:
        raise RError("invalid 'base' argument")
    if type(x) is str and (number := read_integer(x, base)) != NA_INTEGER:
        return number
    read, together = partial(read_integer, base=base), partial(_read_digits, base)
    return Integer(map_texts(read, character_of(x), NA_INTEGER, np.int32, together))


@builtin("numToBits(x)")
def number_bits(x: Doubles) -> Raw:
    """The 64 bits of each double: from the last of its fraction to its sign."""
    return Raw(np.unpackbits(x.astype("<f8").view(np.uint8), bitorder="little"))
