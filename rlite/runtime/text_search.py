"""Finding strings among many, in whichever form those are."""

from __future__ import annotations

from functools import reduce
from operator import attrgetter

import numpy as np

from rlite.estimation.hashing import row_places
from rlite.estimation.threads import gathered
from rlite.runtime.items import looked_up, match_items
from rlite.runtime.letters import BLOCK
from rlite.runtime.texts import CACHED, LONGEST_KEPT, Texts, texts_of
from rlite.runtime.values import NA_LOGICAL, Array, Character, Value

_FEW = 32  # strings, which are quicker to compare as they are


def equal_to(texts: Texts, text: str) -> Array:
    """Whether each is this string."""
    if (index := texts.index()) is not None:
        if texts.groups is not None:
            return texts.groups[0] == index.get(text, -1)
        (are_equal := np.zeros(texts.count, bool))[index.get(text, slice(0))] = True
        return are_equal
    if texts.repeats is not None:
        entries, numbers, _ = texts.repeats
        if len(found := (are_equal := equal_to(entries, text)).nonzero()[0]) == 1:
            return numbers == found.item()
        return gathered(are_equal, numbers)
    is_worth_joining = texts.searches > 1 and texts.count > BLOCK
    if len(text) > LONGEST_KEPT or not (texts.is_joined or is_worth_joining):
        return texts.strings == text
    are_equal = np.empty(texts.count, bool)
    for part, whole in texts.blocks():
        are_equal[part] = whole.are(text) if whole else texts.strings[part] == text
    are_equal[texts.missing] = False
    return are_equal


def _common_words(x: Texts, y: Texts) -> tuple[list[Array], list[Array]] | None:
    """The `words` of both, in equally many columns."""
    if (left := x.words()) is None or (right := y.words()) is None:
        return None
    for own, other in ((left, right), (right, left)):
        own += [np.zeros_like(own[0]) for _ in other[len(own) :]]
    return left, right


def _places_by_index(x: Texts, table: Texts) -> Array | None:
    """`text_places`, by looking up the fewer strings in the index of the others."""
    if x.count <= table.count and (index := table.index()) is not None:
        numbers = looked_up(x.strings, index)
        return numbers if table.groups is None else np.append(table.groups[1], [-1]).take(numbers)
    if x.count > table.count and (index := x.index()) is not None:
        places = np.full(len(index) + 1, -1)
        places[looked_up(table.strings[::-1], index)] = np.arange(table.count - 1, -1, -1)
        return places[:-1] if x.groups is None else gathered(places, x.groups[0])
    return None


def text_places(x: Texts, table: Texts) -> Array:
    """Where each string first is in a table, or -1."""
    fewer, more = sorted((x, table), key=attrgetter("count"))
    if not fewer.count:
        return np.full(x.count, -1)
    if fewer.count < CACHED and (places := _places_by_index(x, table)) is not None:
        return places
    if x.count == 1 and x.strings[0] is not None:
        found = equal_to(table, x.strings[0])
        return np.array([at if found[at := found.argmax()] else -1])
    if x.repeats is not None:
        return gathered(text_places(x.repeats.entries, table), x.repeats.numbers)
    if table.repeats is not None:
        return np.append(table.repeats.firsts, [-1]).take(text_places(x, table.repeats.entries))
    is_long = fewer.count > CACHED or (more.count > CACHED and more.is_joined)
    if is_long and (words := _common_words(x, table)):
        return row_places(*words)
    return match_items(x.strings, table.strings)


def _equal_in_pairs(x: Texts, y: Texts) -> Array:
    if x.repeats is not None and y.repeats is not None:
        sides = (
            (text_places(each.entries, x.repeats.entries), each.numbers)
            for each in (x.repeats, y.repeats)
        )
        return np.equal(*[gathered(*side) for side in sides])
    words = _common_words(x, y)
    return reduce(np.logical_and, map(np.equal, *words)) if words else x.strings == y.strings


def suits_forms(x: Character, y: Value) -> bool:
    """Whether `compared_texts` is the way: for one string, or for strings not yet made."""
    if not isinstance(y, Character):
        return type(y) is str
    return Character not in (type(x), type(y)) and len(x) == len(y) > BLOCK


def compared_texts(x: Character, y: str | Character, wants_equal: bool) -> Array:
    """The data of `x == y`, or of `x != y`, for one string or as many as `x` has."""
    missing: Array | None
    if isinstance(y, Character):
        are_equal, missing = _equal_in_pairs(texts_of(x), texts_of(y)), x.na_mask() | y.na_mask()
    elif len(x) < _FEW:
        are_equal, missing = x.data == y, x.na_mask() if x.has_na() else None
    else:
        are_equal = equal_to(texts := texts_of(x), y)
        missing = texts.missing if len(texts.missing) else None
    result = (are_equal if wants_equal else ~are_equal).view(np.int8)
    if missing is not None:
        result[missing] = NA_LOGICAL
    return result
