"""Measuring, cutting and changing strings."""

from __future__ import annotations

import re
from collections.abc import Callable
from operator import itemgetter
from typing import Any, Literal

import numpy as np

from rlite.interpreter.parameters import to_strings
from rlite.library.api import Choice, Dots, Integers, RError, Strings, Value, builtin, warn
from rlite.library.base.pasting import recycled, texts_or_na
from rlite.library.base.regex_syntax import compile_pattern
from rlite.printing.text import display_width
from rlite.printing.wrapping import trim_to_width
from rlite.runtime.attributes import inherits
from rlite.runtime.build import boxed, logicals, shape_of, string_array
from rlite.runtime.coerce import as_integers, as_strings
from rlite.runtime.ordering import group_codes
from rlite.runtime.values import (
    MAX_INTEGER,
    NA_INTEGER,
    NA_LOGICAL,
    Array,
    Character,
    Integer,
    Logical,
    Vector,
    length,
)

_SAMPLE = 512
_NUMBERS = (float, int)
_MAX_STRING = 2**31 - 1


def encoded(text: str) -> bytes:
    """The bytes of a string, with those that were not UTF-8 as they were read."""
    return text.encode("utf-8", "surrogateescape")


def integer_or_na(x: Value) -> int:
    """The first element of an argument that may be NA; an empty one is."""
    return int(as_integers(x)[0]) if length(x) else NA_INTEGER


def character_of(x: Value) -> Character:
    """`x` itself if it is text, else `as.character(x)`."""
    vector = boxed(x)
    return vector if isinstance(vector, Character) else Character(to_strings(x))


def map_texts(
    function: Callable[[str], Any], data: Array, na: Any = None, dtype: Any = object
) -> Array:
    """`function` of each string, and `na` for NA. Long data that repeats is worked on once."""
    count = len(data)
    if count > 2 * _SAMPLE and len(set(data[:: count // _SAMPLE])) < 0.7 * _SAMPLE:
        codes, firsts = group_codes(Character(data))
        return map_texts(function, data[firsts], na, dtype).take(codes)
    if Character(data).has_na():
        return np.fromiter((na if t is None else function(t) for t in data.flat), dtype, count)
    return np.fromiter(map(function, data.flat), dtype, count)


def changed(x: Value, function: Callable[[str], str | None]) -> Value:
    """Each string changed by `function`, with the attributes kept and NA left alone."""
    if type(x) is str and (result := function(x)) is not None:
        return result
    vector = character_of(x)
    return Character(map_texts(function, vector.data), vector.attrs)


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


def _spans(x: Character, start: Array, stop: Array) -> tuple[list[Any], list[int], list[int]]:
    """The strings and the ends of their slices; a string is None if either position is NA."""
    if len(x) and not (len(start) and len(stop)):
        raise RError("invalid substring arguments")
    first, last = (
        np.tile(ends, -(-len(x) // max(len(ends), 1)))[: len(x)] for ends in (start, stop)
    )
    texts = x.data.copy()
    texts[(first == NA_INTEGER) | (last == NA_INTEGER)] = None
    return texts.tolist(), (np.maximum(first, 1) - 1).tolist(), np.maximum(last, 0).tolist()


@builtin("substr(x, start, stop)")
def substr(x: Value, start: Any, stop: Any) -> Value:
    """The characters of each string from position `start` to `stop`."""
    if type(start) in _NUMBERS and type(stop) in _NUMBERS and 1 <= start <= stop < 2**31:
        if type(x) is str:
            return x[int(start) - 1 : int(stop)]
        return changed(x, itemgetter(slice(int(start) - 1, int(stop))))
    vector = character_of(x)
    texts, begins, ends = _spans(vector, as_integers(start), as_integers(stop))
    parts = [text and text[begin:end] for text, begin, end in zip(texts, begins, ends, strict=True)]
    return Character(string_array(parts), vector.attrs)


@builtin("substring(text, first, last = 1000000L)")
def substring(text: Value, first: Value, last: Value) -> Value:
    """Like `substr`, but one string is used again for each pair of positions."""
    if (count := max(length(first), length(last))) > 1:
        vector = character_of(text)
        text = Character(np.resize(vector.data, count)) if 0 < len(vector) < count else vector
    return substr(text, first, last)


@builtin("`substr<-`(x, start, stop, value)")
def set_substr(x: Vector, start: Integers, stop: Integers, value: Strings) -> Character:
    """Overwrite characters of each string; its length never changes."""
    if not isinstance(x, Character):
        raise RError("replacing substrings in a non-character object")
    if len(x) and not len(value):
        raise RError("invalid value")
    texts: list[str | None] = []
    news = recycled(value.tolist(), len(x))
    for text, begin, end, new in zip(*_spans(x, start, stop), news, strict=True):
        if text is None or new is None:
            texts.append(None)
        else:
            new = new[: max(min(end, len(text)) - begin, 0)]
            texts.append(text[:begin] + new + text[begin + len(new) :])
    return Character(string_array(texts), x.attrs)


@builtin("`substring<-`(text, first, last = 1000000L, value)")
def set_substring(text: Vector, first: Integers, last: Integers, value: Strings) -> Character:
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


def read_integer(text: str, base: int) -> int:
    """The integer that C's `strtol` reads from the whole text, or NA."""
    digits = text.lstrip().lstrip("+-")
    if not base:
        base = 16 if digits[:2] in ("0x", "0X") else 8 if digits[:1] == "0" else 10
    has_python_prefix = digits[:2].lower() == {2: "0b", 8: "0o"}.get(base)
    if not (digits.isascii() and digits.isalnum()) or has_python_prefix:
        return NA_INTEGER
    try:
        number = int(text, base)
    except ValueError:
        return NA_INTEGER
    return number if abs(number) <= MAX_INTEGER else NA_INTEGER


@builtin("strtoi(x, base = 0L)")
def strtoi(x: Strings, base: int) -> Integer:
    """Read integers written in a base from 2 to 36; by default a prefix 0x or 0 says which."""
    if base and not 2 <= base <= 36:
        raise RError("invalid 'base' argument")
    return Integer(map_texts(lambda text: read_integer(text, base), x, NA_INTEGER, np.int32))


def _matches(text: str, table: list[Any], is_exact: bool) -> list[int]:
    """The zero-based places of the entries that equal `text`, or that begin with it."""
    test = text.__eq__ if is_exact else lambda entry: entry.startswith(text)
    return [place for place, entry in enumerate(table) if entry is not None and test(entry)]


@builtin("pmatch(x, table, nomatch = NA_integer_, duplicates.ok = FALSE)")
def pmatch(x: Strings, table: Strings, nomatch: Value, duplicates_ok: bool) -> Integer:
    """Where each string is in `table`, or else the one entry that begins with it."""
    entries: list[Any] = texts_or_na(table)
    found: dict[int, int] = {}
    for is_exact in (True, False):
        for row, text in enumerate(texts_or_na(x)):
            places = _matches(text, entries, is_exact) if text and row not in found else []
            if places and (is_exact or len(places) == 1):
                found[row] = places[0] + 1
                if not duplicates_ok:
                    entries[places[0]] = None
    absent = integer_or_na(nomatch)
    return Integer(np.array([found.get(row, absent) for row in range(len(x))], np.int32))


@builtin("charmatch(x, table, nomatch = NA_integer_)")
def charmatch(x: Strings, table: Strings, nomatch: Value) -> Integer:
    """Like `pmatch`, with 0 for a string that matches several entries."""
    entries, absent = texts_or_na(table), integer_or_na(nomatch)
    found = [_matches(t, entries, True) or _matches(t, entries, False) for t in texts_or_na(x)]
    places = [0 if len(each) > 1 else each[0] + 1 if each else absent for each in found]
    return Integer(np.array(places, np.int32))


def first_of(x: Value, name: str) -> str | None:
    """The one string that an argument should be; R warns of any more."""
    if type(x) is str:
        return x
    texts = to_strings(x)
    if not len(texts):
        raise RError(f"invalid '{name}' argument")
    if len(texts) > 1:
        warn(f"argument '{name}' has length > 1 and only the first element will be used")
    return texts[0]


@builtin("gettext(..., domain = NULL, trim = TRUE)", ignore=("domain", "trim"))
def gettext(dots: Dots) -> list[str | None]:
    """The arguments as strings; rlite has no translations."""
    return [text for x in dots for text in to_strings(x).tolist()]


@builtin("ngettext(n, msg1, msg2, domain = NULL)", ignore=("domain",))
def ngettext(n: int, msg1: str, msg2: str) -> str:
    """The singular message if `n` is 1, else the plural one."""
    return msg1 if n == 1 else msg2
