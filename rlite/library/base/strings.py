"""Measuring, cutting and changing strings."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import Any, Literal

import numpy as np

from rlite.library.api import Choice, Integers, RError, Strings, Value, builtin
from rlite.library.base.regex_syntax import compile_pattern
from rlite.library.base.text_values import (
    changed,
    character_of,
    encoded,
    integer_or_na,
    map_texts,
    recycled,
)
from rlite.printing.text import display_width
from rlite.printing.wrapping import trim_to_width
from rlite.runtime.attributes import inherits
from rlite.runtime.build import boxed, logicals, shape_of, string_array
from rlite.runtime.coerce import as_integers, as_strings
from rlite.runtime.values import (
    NA_INTEGER,
    NA_LOGICAL,
    Attrs,
    Character,
    Integer,
    Logical,
    Vector,
    length,
)

_NUMBERS = (float, int)
_MAX_STRING = 2**31 - 1


_MEASURES: dict[str, Callable[[str], int]] = {
    "chars": len,
    "bytes": lambda text: len(encoded(text)),
    "width": display_width,
}


@builtin('nchar(x, type = "chars", allowNA = FALSE, keepNA = NA)', ignore=("allowNA",))
def nchar(x: Value, type: Literal["chars", "bytes", "width"], keepna: Value) -> Value:
    """The number of characters in each string, or its bytes or its width on the screen."""
    measure = _MEASURES[type]
    if isinstance(x, str):
        return measure(x)
    if inherits(x, "factor"):
        raise RError("'nchar()' requires a character vector")
    data = as_strings(x)
    try:
        sizes = np.fromiter(map(measure, data.flat), np.int32, len(data))
    except (TypeError, AttributeError):  # an NA
        keep = integer_or_na(keepna)
        is_kept = type != "width" if keep == NA_INTEGER else keep
        sizes = map_texts(measure, data, NA_INTEGER if is_kept else 2, np.int32)
    return Integer(sizes, shape_of(x) if isinstance(x, Vector) else None)


@builtin("nzchar(x, keepNA = FALSE)")
def nzchar(x: Value, keepna: Value) -> Logical:
    """Whether each string has any characters."""
    if inherits(x, "factor"):
        raise RError("'nzchar()' requires a character vector")
    na = NA_LOGICAL if integer_or_na(keepna) == 1 else 1
    truths = map_texts(bool, as_strings(x), na, np.int8)
    return Logical(truths, shape_of(x) if isinstance(x, Character) else None)


def _spans(count: int, start: Value, stop: Value) -> Iterable[tuple[int, int]]:
    """For each of some strings, its first and last positions; the first is 0 if either is NA."""
    firsts, lasts = as_integers(start).tolist(), as_integers(stop).tolist()
    if count and not (firsts and lasts):
        raise RError("invalid substring arguments")
    pairs = zip(recycled(firsts, count), recycled(lasts, count), strict=True)
    if not count or (min(firsts) >= 1 and min(lasts) >= 0):
        return pairs
    return ((0, 0) if NA_INTEGER in (a, b) else (max(a, 1), max(b, 0)) for a, b in pairs)


def _cut(texts: list[Any], start: Value, stop: Value, attrs: Attrs | None) -> Character:
    pairs = zip(texts, _spans(len(texts), start, stop), strict=True)
    parts = [text and text[first - 1 : last] if first else None for text, (first, last) in pairs]
    return Character(np.fromiter(parts, object, len(parts)), attrs)


@builtin("substr(x, start, stop)")
def substr(x: Value, start: Any, stop: Any) -> Value:
    """The characters of each string from position `start` to `stop`."""
    if type(start) in _NUMBERS and type(stop) in _NUMBERS and 1 <= start <= stop < 2**31:
        if type(x) is str:
            return x[int(start) - 1 : int(stop)]
        return changed(x, itemgetter(slice(int(start) - 1, int(stop))))
    vector = character_of(x)
    return _cut(vector.data.tolist(), start, stop, vector.attrs)


@builtin("substring(text, first, last = 1000000L)")
def substring(text: Value, first: Value, last: Value) -> Value:
    """Like `substr`, but one string is used again for each pair of positions."""
    if (count := max(length(first), length(last))) <= 1:
        return substr(text, first, last)
    if type(text) is str:
        return _cut([text] * count, first, last, None)
    vector = character_of(text)
    if 0 < len(vector) < count:
        return _cut(list(recycled(vector.data.tolist(), count)), first, last, None)
    return substr(vector, first, last)


@builtin("`substr<-`(x, start, stop, value)")
def set_substr(x: Vector, start: Value, stop: Value, value: Strings) -> Character:
    """Overwrite characters of each string; its length never changes."""
    if not isinstance(x, Character):
        raise RError("replacing substrings in a non-character object")
    if len(x) and not len(value):
        raise RError("invalid value")
    texts: list[str | None] = []
    news = recycled(value.tolist(), len(x))
    spans = _spans(len(x), start, stop)
    for text, (first, last), new in zip(x.data.tolist(), spans, news, strict=True):
        if text is None or new is None or not first:
            texts.append(None)
        else:
            begin = first - 1
            new = new[: max(min(last, len(text)) - begin, 0)]
            texts.append(text[:begin] + new + text[begin + len(new) :])
    return Character(string_array(texts), x.attrs)


@builtin("`substring<-`(text, first, last = 1000000L, value)")
def set_substring(text: Vector, first: Value, last: Value, value: Strings) -> Character:
    """Overwrite the characters of each string from position `first` on."""
    return set_substr(text, first, last, value)


def _one_for_one(convert: Callable[[str], str]) -> Callable[[str], str]:
    """A change of case that leaves alone a letter such as ß, which would become two."""

    def change(text: str) -> str:
        if text.isascii():
            return convert(text)
        return "".join(new if len(new := convert(old)) == 1 else old for old in text)

    return change


_UPPER, _LOWER = _one_for_one(str.upper), _one_for_one(str.lower)


@builtin("toupper(x)")
def toupper(x: Value) -> Value:
    """Strings in capital letters."""
    return changed(x, _UPPER)


@builtin("tolower(x)")
def tolower(x: Value) -> Value:
    """Strings in small letters."""
    return changed(x, _LOWER)


@builtin("casefold(x, upper = FALSE)")
def casefold(x: Value, upper: bool) -> Value:
    """Strings in small letters, or in capitals."""
    return changed(x, _UPPER if upper else _LOWER)


def _expand_ranges(characters: str) -> str:
    def expand(match: re.Match[str]) -> str:
        if match[1] > match[2]:
            raise RError(f"decreasing range specification ('{match[0]}')")
        return "".join(map(chr, range(ord(match[1]), ord(match[2]) + 1)))

    return re.sub(r"(?s)(.)-(.)", expand, characters)


@builtin("chartr(old, new, x)")
def chartr(old: str, new: str, x: Value) -> Value:
    """Replace each character of `old` by the one in the same place in `new`; "a-c" is a range."""
    old, new = _expand_ranges(old), _expand_ranges(new)
    if len(old) > len(new):
        raise RError("'old' is longer than 'new'")
    table = str.maketrans(old, new[: len(old)])
    return changed(x, lambda text: text.translate(table))


@builtin('trimws(x, which = c("both", "left", "right"), whitespace = "[ \\t\\r\\n]")')
def trimws(x: Value, which: Choice, whitespace: str) -> Value:
    """Strings without the white space at their ends."""
    if whitespace == "[ \t\r\n]":
        strip = {"both": str.strip, "left": str.lstrip, "right": str.rstrip}[which]
        return changed(x, lambda text: strip(text, " \t\r\n"))
    left, right = f"^{whitespace}+", f"{whitespace}+$"
    ends = {"both": f"{left}|{right}", "left": left, "right": right}[which]
    pattern = compile_pattern(ends, perl=True)
    return changed(x, lambda text: pattern.sub("", text))


def _test_pairs(x: Value, y: Value, test: Callable[[str, str], bool]) -> Value:
    if type(x) is str and type(y) is str:
        return test(x, y)
    left, right = boxed(x), boxed(y)
    if not (isinstance(left, Character) and isinstance(right, Character)):
        raise RError("non-character object(s)")
    if type(y) is str:
        return Logical(map_texts(lambda text: test(text, y), left.data, NA_LOGICAL, np.int8))
    count = max(len(left), len(right)) if len(left) and len(right) else 0
    pairs = zip(*(recycled(side.data.tolist(), count) for side in (left, right)), strict=True)
    return logicals([NA_LOGICAL if a is None or b is None else test(a, b) for a, b in pairs])


@builtin("startsWith(x, prefix)")
def starts_with(x: Value, prefix: Value) -> Value:
    """Whether each string begins with `prefix`."""
    return _test_pairs(x, prefix, str.startswith)


@builtin("endsWith(x, suffix)")
def ends_with(x: Value, suffix: Value) -> Value:
    """Whether each string ends with `suffix`."""
    return _test_pairs(x, suffix, str.endswith)


@builtin("strrep(x, times)")
def strrep(x: Value, times: Integers) -> Character:
    """Each string repeated, and joined into one."""
    vector = character_of(x)
    count = max(len(vector), len(times)) if len(vector) and len(times) else 0
    texts: list[str | None] = []
    for text, n in zip(*(recycled(v.tolist(), count) for v in (vector.data, times)), strict=True):
        if NA_INTEGER < n < 0:
            raise RError("invalid 'times' value")
        if len(text or "") * n > _MAX_STRING:
            raise RError("R character strings are limited to 2^31-1 bytes")
        texts.append(None if text is None or n == NA_INTEGER else text * n)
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
