"""Many strings as numbers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rlite.estimation.threads import gathered
from rlite.runtime.evaluator import warn
from rlite.runtime.letters import BLOCK, JoinedText, Letters, low_masks
from rlite.runtime.number_text import NA_BY_COERCION, ascii_float, parse_number
from rlite.runtime.repeats import LONG
from rlite.runtime.texts import Texts, texts_of
from rlite.runtime.values import NA_REAL, Array, Character

_MOST_LETTERS = 19  # whose number fits 64 bits
_POWERS = 10 ** np.arange(_MOST_LETTERS + 1, dtype=np.uint64)
# Steps that turn the eight digits of a word into four pairs, two fours, and one number.
_MERGES = ((10, 8, 0x00FF00FF00FF00FF), (100, 16, 0x0000FFFF0000FFFF), (10_000, 32, 0xFFFFFFFF))
_MANY_ODD = 100  # strings, which Python takes a microsecond each to refuse
_NUMBER_LETTERS = b"0123456789+-.abcdefxpinty"  # with hexadecimals, "infinity" and "nan"
_OTHER_LETTERS = bytes(code > 32 and code | 32 not in _NUMBER_LETTERS for code in range(256))


class Decimals(NamedTuple):
    values: Array
    is_odd: Array  # what is no plain decimal such as -12.5, or has too many digits
    has_point: Array


def _block_decimals(letters: Letters, begins: Array, ends: Array, point: str) -> Decimals:
    is_negative = letters.codes.take(begins, mode="clip") == ord("-")
    sizes = ends - begins - is_negative
    width = -(-min(int(sizes.max(initial=1)), _MOST_LETTERS) // 8) * 8
    rows = letters.rows(np.maximum(ends - width, 0), width)
    rows -= ord("0")
    rows &= ~low_masks(width, np.uint8).take(width - sizes, axis=0, mode="clip")
    whole = np.zeros(len(sizes), np.uint64)
    others, points, places = np.zeros((3, len(sizes)), np.uint8)  # places count from the point
    for word in np.ascontiguousarray(rows.view("<u8").T):
        digits = word.view(np.uint8)
        is_other = digits > 9
        at_point = (digits == (ord(point) - ord("0")) % 256).view("<u8")
        places += np.bitwise_count(-at_point) // 8 + 8 * points
        points += np.bitwise_count(at_point)
        others += np.bitwise_count(is_other.view("<u8"))
        digits *= ~is_other
        for factor, shift, mask in _MERGES:
            word = (word * factor + (word >> shift)) & mask
        whole *= 10**8
        whole += word
    is_odd = (others != points) | (points > 1) | (sizes <= points) | (sizes > _MOST_LETTERS)
    if points.any():  # each point was read as a zero
        power = _POWERS.take(places - points, mode="clip")
        whole -= whole // (10 * power) * (9 * power * points)
        values = whole.view(np.int64) / power.view(np.int64)
    else:
        values = whole.view(np.int64).astype(np.float64)
    # Both integers are exact as doubles, so their quotient is rounded correctly.
    is_odd |= (whole > 2**53) | (ends < width)
    values *= 1 - 2 * is_negative.view(np.int8)
    return Decimals(values, is_odd, points > 0)


def decimals(letters: Letters, begins: Array, ends: Array, point: str = ".") -> Decimals:
    """The numbers between pairs of positions in a text of bytes, read eight digits at a time."""
    parts = [slice(at, at + 2 * BLOCK) for at in range(0, len(begins), 2 * BLOCK)]
    found = [_block_decimals(letters, begins[part], ends[part], point) for part in parts]
    return Decimals(*map(np.concatenate, zip(*found, strict=True)))


def plain_numbers(texts: Sequence[Any]) -> Array | None:
    """The numbers of texts, if none is NA and each is one that Python reads as R does."""
    try:
        joined = "".join(texts)
        return np.array(texts, np.float64) if joined.isascii() and "_" not in joined else None
    except (ValueError, TypeError):
        return None


def _read_each(texts: list[Any], failures: list[str]) -> list[float]:
    """`parse_number` of each, or NA; it is called only where Python's `float` will not do."""
    try:
        joined = "".join(texts)
    except TypeError:
        joined = "".join(texts := [text or "" for text in texts])
    reading = map(float if joined.isascii() and "_" not in joined else ascii_float, texts)
    numbers: list[float] = []
    while len(numbers) < len(texts):
        try:
            numbers += reading  # which keeps what came before an error
        except ValueError:
            if (number := parse_number(text := texts[len(numbers)])) is None:
                failures[:] = [text]
            numbers.append(NA_REAL if number is None else number)
    return numbers


def _have_other_letters(text: JoinedText) -> Array:
    """Whether each ASCII string has a letter that no number has, as "$5" and "12kg" do."""
    are_other = np.frombuffer(text.codes.tobytes().translate(_OTHER_LETTERS), bool)
    return np.logical_or.reduceat(are_other, text.nuls[:-1]) if are_other.any() else are_other[:0]


def _read_many(texts: Texts, failures: list[str]) -> Array:
    if texts.repeats is not None:
        return gathered(_read_many(texts.repeats.entries, failures), texts.repeats.numbers)
    numbers = np.empty(texts.count)
    for part, text in texts.blocks():
        if text is None or text.codes.itemsize > 1:
            numbers[part] = _read_each(texts.present(part), failures)
            continue
        begins, ends = text.bounds
        values, is_odd, _ = decimals(text, begins, ends)
        values[is_empty := begins == ends] = NA_REAL
        odd = (is_odd & ~is_empty).nonzero()[0]
        if len(odd) > _MANY_ODD and (is_word := _have_other_letters(text)).any():
            values[is_word], odd = NA_REAL, odd.compress(~is_word.take(odd))
            failures[:] = text.cut_apart(begins[is_word][:1], ends[is_word][:1])
        values[odd] = _read_each(text.cut_apart(begins[odd], ends[odd]), failures)
        numbers[part] = values
    return numbers


def parse_numbers(x: Character) -> Array:
    """`as.numeric` of strings, with its warning if some are not numbers."""
    failures: list[str] = []
    if len(x) < LONG:
        numbers = np.array(_read_each(x.data.tolist(), failures), np.float64)
    else:
        numbers = _read_many(texts_of(x), failures)
    if failures:
        warn(NA_BY_COERCION)
    return numbers
