"""What the functions on strings share: taking text from arguments, and working through it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import cycle, islice, repeat
from typing import Any

import numpy as np

from rlite.estimation.threads import gathered
from rlite.interpreter.parameters import to_strings
from rlite.library.api import RError, Value, warn
from rlite.runtime.build import boxed, shape_of, string_array
from rlite.runtime.coerce import as_integers
from rlite.runtime.letters import (
    BLOCK,
    NUL,
    JoinedText,
    checked,
    concatenated,
    decoded,
    encoded,
    joined_rows,
)
from rlite.runtime.repeats import LONG, addresses, distinct_rows
from rlite.runtime.subset import gather
from rlite.runtime.texts import Texts, texts_of
from rlite.runtime.unmade_texts import JoinedTexts, RepeatedTexts
from rlite.runtime.values import (
    NA_INTEGER,
    Array,
    Character,
    Double,
    Integer,
    Logical,
    Raw,
    Vector,
    length,
)

# The results for all strings of a joined text; None if it cannot tell.
Together = Callable[[JoinedText], Array | None]
Rewrite = Callable[[JoinedText], str | None]  # the same, if the results are strings: joined
Columns = Callable[[list[Any], int], Sequence[str | Sequence[str]]]

MANY_FOR_PATTERNS = 100  # strings, from which it pays to join them for a search
_FEW = 4  # strings, which are quicker one by one
_SHORT = 50  # strings, among which Python finds NA sooner than numpy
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


def raw_vector(data: bytes) -> Raw:
    return Raw(np.frombuffer(data, dtype=np.uint8).copy())


def integer_or_na(x: Value) -> int:
    """The first element of an argument that may be NA; an empty one is."""
    return int(as_integers(x)[0]) if length(x) else NA_INTEGER


def character_of(x: Value) -> Character:
    """`x` itself if it is text, else `as.character(x)`."""
    vector = x if type(x) is Character else boxed(x)
    return vector if isinstance(vector, Character) else Character(to_strings(x))


def map_texts(
    function: Callable[[str], Any],
    x: Character | Array,
    na: Any = None,
    dtype: Any = object,
    together: Together | None = None,
) -> Array:
    """`function` of each string, and `na` for NA. Many may go to `together` instead."""
    if len(x) >= LONG:
        forms = texts_of(x) if isinstance(x, Character) else Texts(x)
        return _map_long(function, forms, na, dtype, together)
    return _map_each(function, x.data if isinstance(x, Character) else x, na, dtype)


def _map_each(function: Callable[[str], Any], data: Array, na: Any, dtype: Any) -> Array:
    texts = data.tolist()
    if None in texts if len(texts) < _SHORT else Character(data).has_na():
        return np.fromiter((na if t is None else function(t) for t in texts), dtype, len(texts))
    return np.fromiter(map(function, texts), dtype, len(texts))


def _map_long(
    function: Callable[[str], Any], texts: Texts, na: Any, dtype: Any, together: Together | None
) -> Array:
    if texts.repeats is not None:
        entries, numbers, _ = texts.repeats
        return gathered(map_texts(function, entries.vector(), na, dtype, together), numbers)
    results = np.empty(texts.count, dtype)
    for part, text in texts.blocks() if together else [(slice(None), None)]:
        found = together(text) if together and text else None
        if found is None:
            found = _map_each(function, texts.strings[part], na, dtype)
        results[part] = found
    results[texts.missing] = np.fromiter([na], dtype)
    return results


def _rewritten(texts: Texts, function: Callable[[str], Any], rewrite: Rewrite | None) -> Texts:
    if texts.repeats is not None:
        entries, numbers, firsts = texts.repeats
        return RepeatedTexts(_rewritten(entries, function, rewrite), numbers, firsts)
    if rewrite and texts.count >= MANY_FOR_PATTERNS:
        blocks = (text and checked(rewrite(text), text.count) for _, text in texts.blocks())
        if (done := JoinedTexts(blocks)).count == texts.count:
            done = done.without(texts.na_mask()) if len(texts.missing) else done
            return texts if done.has_letters_of(texts) else done
    return Texts(map_texts(function, texts.vector()))


def changed(
    x: Value,
    function: Callable[[str], str | None],
    rewrite: Rewrite | None = None,
    is_letterwise: bool = False,
    many: int = LONG,
) -> Value:
    """Each string changed by `function`, with the attributes kept and NA left alone.

    Many may go to `rewrite` instead. A function that changes each letter by itself serves as that.
    """
    if type(x) is str and (result := function(x)) is not None:
        return result
    vector = character_of(x)
    if len(vector) >= many:
        rewrite = (lambda whole: function(whole.text)) if is_letterwise else rewrite
        return _rewritten(texts_of(vector), function, rewrite).vector(vector.attrs)
    if is_letterwise and len(vector) > _FEW and not vector.has_na():
        texts = (function(NUL.join(vector.data.tolist())) or "").split(NUL)
        if len(texts) == len(vector):
            return Character(np.fromiter(texts, object, len(texts)), vector.attrs)
    return Character(map_texts(function, vector.data), vector.attrs)


def in_joined_blocks(
    work: Callable[[JoinedText], Sequence[Array] | None], texts: Texts
) -> list[Array] | None:
    """The arrays that `work` gives for each block of some strings, put end to end.

    None if it gives none for some block, or that cannot be joined. NA is taken for "".
    """
    results = []
    for _, text in texts.blocks():
        if text is None or (result := work(text)) is None:
            return None
        results.append(result)
    return [np.concatenate(parts) for parts in zip(*results, strict=True)]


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
    has_na = None in texts if len(texts) < _SHORT else Character(data).has_na()
    return ["NA" if text is None else text for text in texts] if has_na else texts


def cycled(data: Array, count: int) -> Array:
    """`recycled` for an array."""
    return data if len(data) == count else np.tile(data, count // len(data) + 1)[:count]


def recycled(items: Sequence[Any], count: int) -> Iterable[Any]:
    """`count` items, starting over as often as needed."""
    if len(items) == count:
        return items
    return repeat(items[0], count) if len(items) == 1 else islice(cycle(items), count)


def _row_keys(x: Vector) -> Array | None:
    """Numbers that are equal only for equal elements; None for strings that seldom repeat."""
    if not isinstance(x, Character):
        return x.data
    if len(x) < LONG:
        return addresses(x.data)
    return None if (repeats := texts_of(x).repeats) is None else repeats.numbers


def by_rows(make: Columns, args: list[Any], count: int, sep: str = "") -> Character:
    """`count` strings, from the columns that `make` gives for recycled arguments and a count.

    It gets a block of rows at a time, and only one of those that are the same.
    """
    if count < 4 * LONG:
        return Character(concatenated(make(args, count), count, sep))
    places = [place for place, x in enumerate(args) if isinstance(x, Vector) and len(x) > 1]
    if any(args[at].classes or args[at].plain not in _BY_ROWS for at in places):
        return Character(concatenated(make(args, count), count, sep))
    keys = [cycled(key, count) for at in places if (key := _row_keys(args[at])) is not None]
    distinct = distinct_rows(*keys) if len(keys) == len(places) else None
    rows = np.arange(count) if distinct is None else distinct[0]

    def blocks() -> Iterator[tuple[Sequence[Any], int]]:
        for start in range(0, len(rows), BLOCK):
            parts, at = list(args), rows[start : start + BLOCK]
            for place in places:
                x = args[place]
                parts[place] = x.like(gather(x, at if len(x) == count else at % len(x)))
            yield make(parts, len(at)), len(at)

    texts: Texts = JoinedTexts(checked(joined_rows(*block, sep), block[1]) for block in blocks())
    if texts.count < len(rows):
        texts = Texts(np.concatenate([concatenated(*block, sep) for block in blocks()]))
    return (texts if distinct is None else RepeatedTexts(texts, *distinct[::-1])).vector()


def text_like(x: Vector, texts: Any) -> Character:
    """Strings with the names and shape of `x`."""
    return Character(string_array(texts), shape_of(x))
