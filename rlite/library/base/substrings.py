"""Parts of strings, by position: `substr` and `substring`."""

from __future__ import annotations

from operator import itemgetter
from typing import Any

import numpy as np

from rlite.interpreter.parameters import to_strings
from rlite.library.api import RError, Value, builtin
from rlite.library.base.text_values import changed, character_of, cycled, recycled
from rlite.runtime.build import boxed, string_array
from rlite.runtime.coerce import as_integers
from rlite.runtime.letters import JoinedText
from rlite.runtime.repeats import LONG
from rlite.runtime.texts import Texts, texts_of
from rlite.runtime.values import NA_INTEGER, Array, Character, length

_NUMBERS = (float, int)


def _spans(count: int, firsts: Array, lasts: Array) -> Any:
    """For each of some strings, its first and last positions; the first is 0 if either is NA."""
    starts, stops = firsts.tolist(), lasts.tolist()
    if count and not (starts and stops):
        raise RError("invalid substring arguments")
    pairs = zip(recycled(starts, count), recycled(stops, count), strict=True)
    if not count or (min(starts) >= 1 and min(stops) >= 0):
        return pairs
    return ((0, 0) if NA_INTEGER in (a, b) else (max(a, 1), max(b, 0)) for a, b in pairs)


def _cut_each(texts: list[Any], firsts: Array, lasts: Array) -> Array:
    pairs = zip(texts, _spans(len(texts), firsts, lasts), strict=True)
    parts = [text and text[first - 1 : last] if first else None for text, (first, last) in pairs]
    return np.fromiter(parts, object, len(parts))


def _bounds(firsts: Any, lasts: Any, text: JoinedText, counts: Array | None = None) -> Any:
    """Of a part of each string of a joined text, or of as many as `counts` says."""
    nuls, ends = text.nuls[:-1], text.nuls[1:]
    if counts is not None:
        nuls, ends = nuls.repeat(counts), ends.repeat(counts)
    starts = np.minimum(nuls + np.maximum(firsts, 1), ends)
    return starts, np.maximum(np.minimum(nuls + 1 + lasts, ends), starts)


def repeated_substrings(texts: Texts, counts: Array, firsts: Array, lasts: Array) -> Array:
    """`counts` parts of each string, whose positions follow each other in `firsts` and `lasts`."""
    bounds = np.append(0, counts.cumsum())
    parts = np.empty(bounds[-1], object)
    for block, text in texts.blocks():
        own = slice(bounds[block.start], bounds[block.stop])
        if text is None:
            each = texts.strings[block].repeat(counts[block]).tolist()
            parts[own] = _cut_each(each, firsts[own], lasts[own])
        else:
            parts[own] = text.pieces(*_bounds(firsts[own], lasts[own], text, counts[block]))
    parts[texts.na_mask().repeat(counts) | (firsts == NA_INTEGER) | (lasts == NA_INTEGER)] = None
    return parts


def substrings(x: Character, firsts: Array, lasts: Array, count: int | None = None) -> Array:
    """`count` parts, by default one of each string; the strings and positions are recycled."""
    count = len(x) if count is None else count
    if count < LONG or not (len(firsts) and len(lasts)):
        return _cut_each(list(recycled(x.data.tolist(), count)), firsts, lasts)
    texts = texts_of(x) if len(x) in (1, count) else Texts(cycled(x.data, count))
    counts = np.full(texts.count, count // texts.count)
    return repeated_substrings(texts, counts, cycled(firsts, count), cycled(lasts, count))


@builtin("substr(x, start, stop)")
def substr(x: Value, start: Any, stop: Any) -> Value:
    """The characters of each string from position `start` to `stop`."""
    if type(start) in _NUMBERS and type(stop) in _NUMBERS and 1 <= start <= stop < 2**31:
        first, last = int(start), int(stop)
        if type(x) is str:
            return x[first - 1 : last]
        cut = itemgetter(slice(first - 1, last))
        return changed(x, cut, lambda text: text.cut(*_bounds(first, last, text)))
    vector = character_of(x)
    return Character(substrings(vector, as_integers(start), as_integers(stop)), vector.attrs)


@builtin("substring(text, first, last = 1000000L)")
def substring(text: Value, first: Value, last: Value) -> Value:
    """Like `substr`, but one string is used again for each pair of positions."""
    if type(first) in _NUMBERS and type(last) in _NUMBERS:
        return substr(text, first, last)
    vector, count = character_of(text), max(length(first), length(last))
    if 0 < len(vector) < count:
        return Character(substrings(vector, as_integers(first), as_integers(last), count))
    return substr(vector, first, last)


def _overwritten(text: str, first: int, last: int, new: str) -> str:
    new = new[: max(min(last, len(text)) - first + 1, 0)]
    return text[: first - 1] + new + text[first - 1 + len(new) :]


@builtin("`substr<-`(x, start, stop, value)")
def set_substr(x: Value, start: Any, stop: Any, value: Value) -> Value:
    """Overwrite characters of each string; its length never changes."""
    are_numbers = type(start) in _NUMBERS and type(stop) in _NUMBERS
    if type(x) is str and type(value) is str and are_numbers and 1 <= start <= stop < 2**31:
        return _overwritten(x, int(start), int(stop), value)
    vector, news = boxed(x), to_strings(value).tolist()
    if not isinstance(vector, Character):
        raise RError("replacing substrings in a non-character object")
    if (count := len(vector)) and not news:
        raise RError("invalid value")
    spans = _spans(count, as_integers(start), as_integers(stop))
    texts = [
        None if text is None or new is None or not first else _overwritten(text, first, last, new)
        for text, (first, last), new in zip(vector.data, spans, recycled(news, count), strict=True)
    ]
    return Character(string_array(texts), vector.attrs)


@builtin("`substring<-`(text, first, last = 1000000L, value)")
def set_substring(text: Value, first: Value, last: Value, value: Value) -> Value:
    """Overwrite the characters of each string from position `first` on."""
    return set_substr(text, first, last, value)
