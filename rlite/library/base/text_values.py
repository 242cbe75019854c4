"""What the functions on strings share: taking text from arguments, and working through it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import cycle, islice, repeat
from typing import Any

import numpy as np

from rlite.interpreter.parameters import to_strings
from rlite.library.api import RError, Value, warn
from rlite.runtime.build import boxed, shape_of, string_array
from rlite.runtime.coerce import as_integers
from rlite.runtime.ordering import group_codes
from rlite.runtime.values import NA_INTEGER, Array, Character, Vector, length

_SAMPLE = 512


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


def texts_or_na(data: Array) -> list[str]:
    """Strings as a Python list, with "NA" for NA."""
    texts: list[Any] = data.tolist()
    has_na = None in texts if len(texts) < 100 else Character(data).has_na()
    return ["NA" if text is None else text for text in texts] if has_na else texts


def recycled(items: Sequence[Any], count: int) -> Iterable[Any]:
    """`count` items, starting over as often as needed."""
    if len(items) == count:
        return items
    return repeat(items[0], count) if len(items) == 1 else islice(cycle(items), count)


def text_like(x: Vector, texts: Any) -> Character:
    """Strings with the names and shape of `x`."""
    return Character(string_array(texts), shape_of(x))
