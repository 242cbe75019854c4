"""Measuring, testing and changing strings."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import starmap
from operator import methodcaller
from typing import Any, Literal

import numpy as np

from rlite.library.api import Choice, Integers, RError, Value, builtin
from rlite.library.base.regex_syntax import known_pattern
from rlite.library.base.simple_patterns import letter_set
from rlite.library.base.text_values import (
    changed,
    character_of,
    cycled,
    integer_or_na,
    is_valid,
    map_texts,
    recycled,
)
from rlite.printing.text import display_width
from rlite.printing.wrapping import trim_to_width
from rlite.runtime.attributes import inherits
from rlite.runtime.build import boxed, logicals, shape_of, string_array
from rlite.runtime.coerce import as_integers, as_strings
from rlite.runtime.letters import JoinedText, encoded
from rlite.runtime.repeats import without_repeats
from rlite.runtime.values import (
    NA,
    NA_INTEGER,
    NA_LOGICAL,
    Array,
    Character,
    Integer,
    Logical,
    Vector,
)

_MAX_STRING, _LONG_AFFIX = 2**31 - 1, 200
_BLANKS, _MOST_BLANKS = " \t\r\n", 100


_MEASURES: dict[str, Callable[[str], int]] = {
    "chars": len,
    "bytes": lambda text: len(encoded(text)),
    "width": display_width,
}


def _unlabelled_strings(x: Value, asker: str) -> Character:
    if isinstance(x, Character):
        return x
    if inherits(x, "factor"):
        raise RError(f"'{asker}()' requires a character vector")
    return Character(as_strings(x))


def _measure_if_valid(measure: Callable[[str], int], text: str) -> int:
    return measure(text) if is_valid(text) else NA_INTEGER


def _sizes(type: str, text: JoinedText) -> Array | None:
    if type == "width":
        return None
    return text.sizes if type == "chars" or text.text.isascii() else np.diff(_byte_nuls(text)) - 1


def _byte_nuls(text: JoinedText) -> Array:
    return (np.frombuffer(encoded(text.text), np.uint8) == 0).nonzero()[0]


@builtin('nchar(x, type = "chars", allowNA = FALSE, keepNA = NA)')
def nchar(
    x: Value, type: Literal["chars", "bytes", "width"], allowna: bool, keepna: Value
) -> Value:
    """The number of characters in each string, or its bytes or its width on the screen."""
    measure = _MEASURES[type]
    if allowna and type != "bytes":
        measure = partial(_measure_if_valid, measure)
    elif isinstance(x, str):
        return measure(x)
    if x.__class__ is int:
        return len(str(x))
    keep = integer_or_na(keepna) if keepna is not NA else NA_INTEGER
    of_na = NA_INTEGER if (type != "width" if keep == NA_INTEGER else keep) else 2
    together = None if allowna else partial(_sizes, type)
    sizes = map_texts(measure, _unlabelled_strings(x, "nchar"), of_na, np.int32, together)
    return Integer(sizes, shape_of(x) if isinstance(x, Vector) else None)


@builtin("nzchar(x, keepNA = FALSE)")
def nzchar(x: Value, keepna: Value) -> Value:
    """Whether each string has any characters."""
    if type(x) is str:
        return x != ""
    texts, of_na = _unlabelled_strings(x, "nzchar"), NA_LOGICAL if integer_or_na(keepna) == 1 else 1
    return Logical(map_texts(bool, texts, of_na, np.int8, lambda text: text.sizes > 0))


def _one_for_one(convert: Callable[[str], str]) -> Callable[[str], str]:
    """A change of case that leaves alone a letter such as ß, which would become two."""

    def change(text: str) -> str:
        whole = convert(text)
        if len(whole) == len(text) and "ς" not in whole:  # which depends on its place in a word
            return whole
        return "".join(
            new if len(new := convert(old)) == 1 else "i" if old == "İ" else old for old in text
        )

    return change


_UPPER, _LOWER = _one_for_one(str.upper), _one_for_one(str.lower)


@builtin("toupper(x)")
def toupper(x: Value) -> Value:
    """Strings in capital letters."""
    return changed(x, _UPPER, is_letterwise=True)


@builtin("tolower(x)")
def tolower(x: Value) -> Value:
    """Strings in small letters."""
    return changed(x, _LOWER, is_letterwise=True)


@builtin("casefold(x, upper = FALSE)")
def casefold(x: Value, upper: bool) -> Value:
    """Strings in small letters, or in capitals."""
    return toupper(x) if upper else tolower(x)


def _expand_ranges(characters: str) -> str:
    def expand(match: re.Match[str]) -> str:
        if match[1] > match[2]:
            raise RError(f"decreasing range specification ('{match[0]}')")
        return "".join(map(chr, range(ord(match[1]), ord(match[2]) + 1)))

    return re.sub(r"(?s)(.)-(.)", expand, characters)


@lru_cache(maxsize=64)
def _translator(old: str, new: str) -> Callable[[str], str]:
    old, new = _expand_ranges(old), _expand_ranges(new)
    if len(old) > len(new):
        raise RError("'old' is longer than 'new'")
    return methodcaller("translate", str.maketrans(old, new[: len(old)]))


@builtin("chartr(old, new, x)")
def chartr(old: str, new: str, x: Value) -> Value:
    """Replace each character of `old` by the one in the same place in `new`; "a-c" is a range."""
    return changed(x, _translator(old, new), is_letterwise=True)


def _trimmed(which: str, text: JoinedText) -> str | None:
    """A few blanks are taken off the ends of all strings at a time."""
    (begins, ends), blanks = text.bounds, letter_set(_BLANKS)
    ends, is_changed = ends.copy(), False
    for edges, step in ((begins, 1), (ends, -1)):
        at = np.arange(text.count * (which != ("right" if step > 0 else "left")))
        for rounds in itertools.count():
            at = at.compress(blanks.among(text.codes.take(edges.take(at) - (step < 0))))
            if not len(at):
                break
            if rounds > _MOST_BLANKS:
                return None
            edges[at] += step
            is_changed = True
    return text.cut(begins, np.maximum(begins, ends)) if is_changed else text.text


@builtin('trimws(x, which = c("both", "left", "right"), whitespace = "[ \\t\\r\\n]")')
def trimws(x: Value, which: Choice, whitespace: str) -> Value:
    """Strings without the white space at their ends."""
    if whitespace == "[ \t\r\n]":
        strip = {"both": str.strip, "left": str.lstrip, "right": str.rstrip}[which]
        return changed(x, lambda text: strip(text, _BLANKS), partial(_trimmed, which))
    left, right = f"^{whitespace}+", f"{whitespace}+$"
    ends = {"both": f"{left}|{right}", "left": left, "right": right}[which]
    pattern = known_pattern(ends, True).compiled
    return changed(x, lambda text: pattern.sub("", text))


def _have_affix(affix: str, at_end: bool, text: JoinedText) -> Array:
    return text.have(
        affix, np.maximum(text.nuls[1:] - len(affix), 0) if at_end else text.nuls[:-1] + 1
    )


def _test_pairs(x: Value, y: Value, test: Callable[[str, str], bool]) -> Value:
    if type(x) is str and type(y) is str:
        return test(x, y)
    left, right = boxed(x), boxed(y)
    if not (isinstance(left, Character) and isinstance(right, Character)):
        raise RError("non-character object(s)")
    if type(y) is str:
        together = partial(_have_affix, y, test is str.endswith) if len(y) < _LONG_AFFIX else None
        return Logical(map_texts(lambda t: test(t, y), left, NA_LOGICAL, np.int8, together))
    count = max(len(left), len(right)) if len(left) and len(right) else 0
    pairs = zip(*(recycled(side.data.tolist(), count) for side in (left, right)), strict=True)
    if not (left.has_na() or right.has_na()):
        return Logical(np.frombuffer(bytearray(starmap(test, pairs)), np.int8))
    return logicals([NA_LOGICAL if a is None or b is None else test(a, b) for a, b in pairs])


@builtin("startsWith(x, prefix)")
def starts_with(x: Value, prefix: Value) -> Value:
    """Whether each string begins with `prefix`."""
    return _test_pairs(x, prefix, str.startswith)


@builtin("endsWith(x, suffix)")
def ends_with(x: Value, suffix: Value) -> Value:
    """Whether each string ends with `suffix`."""
    return _test_pairs(x, suffix, str.endswith)


def _repeated(texts: Array, times: Array) -> Array:
    results: list[str | None] = []
    for text, n in zip(texts.tolist(), times.tolist(), strict=True):
        if len(text or "") * n > _MAX_STRING:
            raise RError("R character strings are limited to 2^31-1 bytes")
        results.append(None if text is None or n == NA_INTEGER else text * n)
    return string_array(results)


@builtin("strrep(x, times)")
def strrep(x: Value, times: Any) -> Value:
    """Each string repeated, and joined into one."""
    if type(x) is str and type(times) in (int, float) and 0 <= times < _MAX_STRING / (len(x) + 1):
        return x * int(times)
    vector, times = character_of(x), as_integers(times)
    count = max(len(vector), len(times)) if len(vector) and len(times) else 0
    if count and ((times < 0) & (times != NA_INTEGER)).any():
        raise RError("invalid 'times' value")
    columns = [cycled(each, count) if count else each[:0] for each in (vector.data, times)]
    texts = without_repeats(_repeated, *columns)
    names = vector.attr("names") if count == len(vector) else None
    return Character(string_array(texts), names and {"names": names})


@builtin("strtrim(x, width)")
def strtrim(x: Value, width: Integers) -> Character:
    """Strings cut to a width on the screen."""
    vector = character_of(x)
    if len(vector) and (not len(width) or len(vector) % len(width) or width.min() < 0):
        raise RError("invalid 'width' argument")
    pairs = zip(vector.data.tolist(), recycled(width.tolist(), len(vector)), strict=True)
    return Character(string_array([t and trim_to_width(t, w) for t, w in pairs]), vector.attrs)
