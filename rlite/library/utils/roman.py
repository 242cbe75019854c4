"""Roman numerals."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.library.api import (
    Dispatch,
    Dots,
    Evaluator,
    Integers,
    Subscripts,
    Value,
    builtin,
    method,
    warn,
)
from rlite.library.base.text_values import map_texts
from rlite.runtime.build import boxed, class_attr, strings
from rlite.runtime.coerce import as_integers
from rlite.runtime.subset import subset
from rlite.runtime.values import NA_INTEGER, Character, Integer, Logical

_LARGEST = 4999
_NUMERALS = {
    "M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40, "X": 10,
    "IX": 9, "V": 5, "IV": 4, "I": 1,
}  # fmt: skip


def roman_numeral(number: int) -> str:
    text = ""
    for letters, value in _NUMERALS.items():
        count, number = divmod(number, value)
        text += letters * count
    return text


def _read_numeral(text: str) -> int:
    if text.isascii() and text.isdigit():
        return min(int(text), _LARGEST + 1)
    rest, number = text.upper(), 0
    for letters, value in _NUMERALS.items():
        while rest.startswith(letters):
            rest, number = rest.removeprefix(letters), number + value
    if text.upper() not in (roman_numeral(number), "I" * min(number, 6)):
        warn(f"invalid roman numeral: {text}")
        return NA_INTEGER
    return number


@builtin("as.roman(x)")
def as_roman(x: Value) -> Integer:
    """Whole numbers from 1 to 4999, or numerals such as "XIV", to be shown as Roman numerals."""
    vector = boxed(x)
    if isinstance(vector, Character):
        numbers = map_texts(_read_numeral, vector.data, NA_INTEGER, np.int32)
    else:
        numbers = as_integers(x)
    data = np.where((numbers > 0) & (numbers <= _LARGEST), numbers, NA_INTEGER).astype(np.int32)
    return Integer(data, {"class": class_attr("roman")})


@method("as.character.roman(x, ...)")
def numerals(x: Integers, dots: Dots) -> Character:
    """Roman numerals as strings."""
    return strings([roman_numeral(number) if number > 0 else None for number in x.tolist()])


@method("format.roman(x, ...)")
def format_roman(r: Evaluator, x: Integers, dots: Dots) -> Any:
    """Roman numerals as strings of one width."""
    return r.call("format", numerals(x, dots), dots)


@method("print.roman(x, quote = FALSE, ...)", visible=False)
def print_roman(r: Evaluator, x: Value, quote: bool, dots: Dots) -> Value:
    """Show Roman numerals."""
    if len(numbers := as_integers(x)):
        r.out.show(numerals(numbers, dots), dots, quote=quote)
    else:
        r.out.line("<0-length roman>")
    return x


@method("`[.roman`(x, ...)")
def subset_roman(x: Value, dots: Subscripts) -> Integer:
    """Some of the numerals."""
    return as_roman(subset(x, dots.values))


@method("Ops.roman(e1, e2)")
def operate(r: Evaluator, dispatch: Dispatch, e1: Value, e2: Value) -> Any:
    """Arithmetic on Roman numerals gives Roman numerals."""
    sides = (as_roman(e) if isinstance(boxed(e), Character) else boxed(e) for e in (e1, e2))
    result = r.call(dispatch.generic, *(side.replace_attrs(None) for side in sides))
    return result if isinstance(boxed(result), Logical) else as_roman(result)


@method("Summary.roman(..., na.rm = FALSE)")
def summarise(r: Evaluator, dispatch: Dispatch, dots: Dots, na_rm: bool) -> Integer:
    """The sum, product or extremes of Roman numerals."""
    return as_roman(r.call(dispatch.generic, *map(as_integers, dots), na_rm=na_rm))
