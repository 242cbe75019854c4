"""Columns of text as vectors: of the type that suits them, or of a type that is asked for."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from itertools import filterfalse
from typing import Any, NamedTuple

import numpy as np

from rlite.runtime.build import string_array, strings
from rlite.runtime.coerce import TRUTH, as_complexes
from rlite.runtime.errors import RError
from rlite.runtime.evaluator import warn
from rlite.runtime.number_reading import plain_numbers
from rlite.runtime.number_text import parse_number
from rlite.runtime.values import (
    MAX_INTEGER,
    Atomic,
    Character,
    Complex,
    Double,
    Integer,
    Logical,
    Raw,
)

_STRICT_TRUTH = {"T": 1, "TRUE": 1, "F": 0, "FALSE": 0}
_REAL = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_COMPLEX = rf"(?a)\s*[-+]?{_REAL}(?:i|[-+]{_REAL}i)?\s*"
_NOT_OF_INTEGERS = (*"eEnNxX\r\f\v", " \n", "\t\n")  # what else a number may hold
_EXPECTED = {
    Logical: "a logical", Integer: "an integer", Double: "a real", Complex: "a complex",
    Raw: "a raw",
}  # fmt: skip


class Conversion(NamedTuple):
    na_strings: frozenset[str | None] = frozenset({"NA"})
    dec: str = "."
    numerals: str = "allow.loss"
    try_logical: bool = True


def _with_gaps(cls: Any, values: Any, texts: Sequence[Any], gaps: Collection[Any]) -> Atomic:
    """A vector as long as `texts`: NA for each of the `gaps`, and the values in between."""
    data = np.asarray(values, dtype=cls.dtype)
    if len(data) < len(texts):
        is_gap = np.fromiter(map(gaps.__contains__, texts), bool, len(texts))
        present, data = data, np.full(len(texts), cls.na, dtype=cls.dtype)
        data[~is_gap] = present
    return cls(data)


def character_column(texts: Sequence[Any], na_strings: frozenset[str | None]) -> Character:
    if na_strings.isdisjoint(texts):
        return strings(texts)
    return strings([None if text in na_strings else text for text in texts])


def _number(text: str) -> float:
    number = None if text.strip() in ("", "NA") else parse_number(text)
    if number is None:
        raise ValueError(text)
    return number


def _numbers(texts: Sequence[str], dec: str) -> tuple[Any, bool]:
    """The values, and whether all are written as integers. ValueError if one is no number."""
    _number(texts[0].replace(dec, "."))  # most columns of words end here
    joined = "\n".join(texts) + "\n"
    if dec != ".":
        if "." in joined:
            raise ValueError(dec)
        texts = [text.replace(dec, ".") for text in texts]
    if (values := plain_numbers(texts)) is None:
        if "" in texts or "NA" in texts:
            raise ValueError("a field is missing")
        values = np.fromiter(map(_number, texts), np.float64, len(texts))
    look_whole = dec not in joined and not any(map(joined.__contains__, _NOT_OF_INTEGERS))
    return values, look_whole and np.abs(values).max() <= MAX_INTEGER


def _unbroken_numbers(texts: Sequence[Any], gaps: Any, dec: str) -> tuple[Any, bool] | None:
    """`_numbers`, if that settles a column without a search for missing values."""
    if not texts or any(gap and gap != "NA" and parse_number(gap) is not None for gap in gaps):
        return None
    try:
        return _numbers(texts, dec)
    except (ValueError, TypeError, AttributeError):  # the last two come from NA
        return None


def _loses_digits(texts: Sequence[str], conversion: Conversion) -> bool:
    """Whether `numerals` forbids reading these as doubles; it may warn instead."""
    if conversion.numerals == "allow.loss":
        return False
    for text in texts:
        digits = re.sub(r"[eE].*|\D", "", text).lstrip("0")
        if len(digits) > 16 or int(digits or 0) > 2**53:
            if conversion.numerals == "no.loss":
                return True
            warn(f'accuracy loss in conversion from "{text}" to numeric')
    return False


def _are_complex(texts: Sequence[str]) -> bool:
    return all(not text[:1].isalpha() and re.fullmatch(_COMPLEX, text) for text in texts)


def _typed(present: Sequence[str], conversion: Conversion) -> tuple[Any, Any]:
    """The class and the values of fields that are not missing; no class if they are just text."""
    if not present:
        return Logical, []
    if conversion.try_logical and all(text in _STRICT_TRUTH for text in present):
        return Logical, [_STRICT_TRUTH[text] for text in present]
    try:
        values, are_integers = _numbers(present, conversion.dec)
    except ValueError:
        if _are_complex(present) and any("i" in text for text in present):
            return Complex, as_complexes(strings(present))
        return None, None
    if are_integers:
        return Integer, values
    return (None, None) if _loses_digits(present, conversion) else (Double, values)


def _without(texts: Sequence[Any], gaps: Any) -> Sequence[str]:
    return texts if gaps.isdisjoint(texts) else [text for text in texts if text not in gaps]


def _is_word(text: str) -> bool:
    """Whether one field shows its column to be text."""
    return text[:1].isalpha() and text not in _STRICT_TRUTH and parse_number(text) is None


def guess_column(texts: Sequence[Any], conversion: Conversion) -> Atomic:
    """`type.convert`: logical, integer, double or complex if every field is; else text."""
    gaps = {*conversion.na_strings, "", None}
    is_usual = conversion.numerals == "allow.loss"
    if is_usual and (numbers := _unbroken_numbers(texts, gaps, conversion.dec)) is not None:
        return Integer(numbers[0].astype(np.int32)) if numbers[1] else Double(numbers[0])
    if _is_word(next(filterfalse(gaps.__contains__, texts), "")):
        return character_column(texts, conversion.na_strings)
    cls, values = _typed(_without(texts, gaps), conversion)
    if cls is None and (blanks := set(filter(str.isspace, filter(None, texts))) - gaps):
        gaps |= blanks
        cls, values = _typed(_without(texts, gaps), conversion)
    if cls is None:
        return character_column(texts, conversion.na_strings)
    return _with_gaps(cls, values, texts, gaps)


def _values_as(cls: Any, texts: Sequence[str], dec: str) -> Any:
    if cls is Logical:
        return [TRUTH[text] for text in texts]
    if cls is Raw:
        return [bytes.fromhex(text.zfill(2))[0] for text in texts]
    if cls is Complex:
        if not _are_complex(texts):
            raise ValueError(cls)
        return as_complexes(Character(string_array(texts)))
    values, are_integers = _numbers(texts, dec) if texts else ([], True)
    if cls is Integer and not are_integers:
        raise ValueError(cls)
    return values


def column_as(cls: Any, texts: Sequence[str], conversion: Conversion) -> Atomic:
    """A vector of this class, with `scan`'s error for a field that does not fit."""
    if cls is Character:
        return character_column(texts, conversion.na_strings)
    gaps = {*conversion.na_strings, "", "NA"}
    if cls is Double and (numbers := _unbroken_numbers(texts, gaps, conversion.dec)) is not None:
        return Double(numbers[0])
    texts = [*map(str.strip, texts)]
    present = _without(texts, gaps)
    try:
        return _with_gaps(cls, _values_as(cls, present, conversion.dec), texts, gaps)
    except (ValueError, KeyError):
        misfit = next(text for text in present if not _fits(cls, text, conversion.dec))
        raise RError(f"scan() expected '{_EXPECTED[cls]}', got '{misfit}'") from None


def _fits(cls: Any, text: str, dec: str) -> bool:
    try:
        _values_as(cls, [text], dec)
    except (ValueError, KeyError):
        return False
    return True
