"""What the functions on strings share: taking text from arguments, and working through it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import cycle, islice, repeat
from typing import Any

import numpy as np

from rlite.interpreter.parameters import to_strings
from rlite.library.api import RError, Value, warn
from rlite.runtime.build import boxed, shape_of, string_array
from rlite.runtime.coerce import as_integers
from rlite.runtime.letters import BLOCK, NUL, JoinedText, decoded, encoded, joined, separated
from rlite.runtime.repeats import LONG, interned, without_repeats
from rlite.runtime.values import (
    NA_INTEGER,
    Array,
    Character,
    Double,
    Integer,
    Logical,
    Vector,
    length,
)

# The results for all strings of a joined text; None if it cannot tell.
Together = Callable[[JoinedText], Array | None]

_FEW = 4  # strings, which are quicker one by one
_BY_ROWS = (Logical, Integer, Double, Character)


def is_valid(text: str) -> bool:
    """Whether a string holds no byte that was not UTF-8."""
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False


def as_bytes(x: Value) -> Value:
    """Strings with a letter for each of their bytes, which is how `useBytes` sees them."""
    return changed(x, lambda text: encoded(text).decode("latin-1"), is_letterwise=True)


def from_bytes(x: Value) -> Value:
    """The reverse of `as_bytes`."""
    return changed(x, lambda text: decoded(text.encode("latin-1", "replace")), is_letterwise=True)


def integer_or_na(x: Value) -> int:
    """The first element of an argument that may be NA; an empty one is."""
    return int(as_integers(x)[0]) if length(x) else NA_INTEGER


def character_of(x: Value) -> Character:
    """`x` itself if it is text, else `as.character(x)`."""
    vector = x if type(x) is Character else boxed(x)
    return vector if isinstance(vector, Character) else Character(to_strings(x))


def map_texts(
    function: Callable[[str], Any],
    data: Array,
    na: Any = None,
    dtype: Any = object,
    together: Together | None = None,
) -> Array:
    """`function` of each string, and `na` for NA. Long data may go to `together` instead."""
    if len(data) >= LONG:
        return without_repeats(partial(_map_long, function, na, dtype, together), interned(data))
    texts = data.tolist()
    if None in texts:
        return np.fromiter((na if t is None else function(t) for t in texts), dtype, len(texts))
    return np.fromiter(map(function, texts), dtype, len(texts))


def _map_long(
    function: Callable[[str], Any], na: Any, dtype: Any, together: Together | None, data: Array
) -> Array:
    results = np.empty(len(data), dtype)
    for start in range(0, len(data), BLOCK):
        block, found = data[start : start + BLOCK], results[start : start + BLOCK]
        present: Any = slice(None)
        if (is_na := Character(block).na_mask()).any():
            found[is_na], present = np.fromiter([na], dtype), ~is_na
        texts, part = block[present].tolist(), None
        if together and len(texts) >= LONG and (text := joined(texts)):
            part = together(text)
        found[present] = np.fromiter(map(function, texts), dtype) if part is None else part
    return results


def changed(
    x: Value,
    function: Callable[[str], str | None],
    together: Together | None = None,
    is_letterwise: bool = False,
) -> Value:
    """Each string changed by `function`, with the attributes kept and NA left alone.

    A function that changes each letter by itself can be given a joined text.
    """
    if type(x) is str and (result := function(x)) is not None:
        return result
    vector = character_of(x)
    if is_letterwise and _FEW < len(vector.data) < LONG and not vector.has_na():
        texts = (function(NUL.join(vector.data.tolist())) or "").split(NUL)
        if len(texts) == len(vector.data):
            return Character(np.fromiter(texts, object, len(texts)), vector.attrs)
    together = rewriting(lambda whole: function(whole.text)) if is_letterwise else together
    return Character(map_texts(function, vector.data, None, object, together), vector.attrs)


def rewriting(rewrite: Callable[[JoinedText], str | None]) -> Together:
    """For a function from one joined text to another."""
    return lambda text: None if (new := rewrite(text)) is None else separated(new, text.count)


def in_joined_blocks(
    work: Callable[[JoinedText], Sequence[Array] | None], texts: Array
) -> list[Array] | None:
    """The arrays that `work` gives for each block of some strings, put end to end.

    None if it gives none for some block, or that cannot be joined. No string may be NA.
    """
    results = []
    for start in range(0, len(texts), BLOCK):
        text = joined(texts[start : start + BLOCK].tolist())
        if text is None or (result := work(text)) is None:
            return None
        results.append(result)
    return [np.concatenate(parts) for parts in zip(*results, strict=True)]


def without_na(texts: Array) -> tuple[Array, Array]:
    """Strings with "" in the place of NA, and where those places are."""
    is_na = Character(texts).na_mask()
    return np.where(is_na, "", texts) if is_na.any() else texts, is_na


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


def cycled(data: Array, count: int) -> Array:
    """`recycled` for an array."""
    return data if len(data) == count else np.tile(data, count // len(data) + 1)[:count]


def recycled(items: Sequence[Any], count: int) -> Iterable[Any]:
    """`count` items, starting over as often as needed."""
    if len(items) == count:
        return items
    return repeat(items[0], count) if len(items) == 1 else islice(cycle(items), count)


def by_rows(make: Callable[[list[Any], int], Array], args: list[Any], count: int) -> Array:
    """The `count` strings that `make` builds from recycled arguments, given with a count.

    It gets a block of rows at a time, and only one of those that are the same.
    """
    if count < LONG:
        return make(args, count)
    places = [place for place, x in enumerate(args) if isinstance(x, Vector) and len(x) > 1]
    if any(args[at].classes or args[at].plain not in _BY_ROWS for at in places):
        return make(args, count)

    def make_all(*columns: Array) -> Array:
        texts, parts = np.empty(len(columns[0]), object), list(args)
        for start in range(0, len(texts), BLOCK):
            block = texts[start : start + BLOCK]
            for place, column in zip(places, columns, strict=True):
                parts[place] = args[place].like(column[start : start + BLOCK])
            block[:] = make(parts, len(block))
        return texts

    return without_repeats(make_all, *[cycled(args[place].data, count) for place in places])


def text_like(x: Vector, texts: Any) -> Character:
    """Strings with the names and shape of `x`."""
    return Character(string_array(texts), shape_of(x))
