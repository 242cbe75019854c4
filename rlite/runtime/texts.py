"""A long vector of strings, in the forms that work on it needs.

Reaching a Python string costs more than R's simpler functions do in all. So a vector keeps its
strings joined in blocks, and numbered by their text, once something has needed them so. A result
may start out in one of those forms, and its strings are then made only if they are read.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from itertools import count, repeat
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import numpy as np

from rlite.estimation.hashing import are_distinct, hashed_codes, key_codes, key_places, row_places
from rlite.estimation.sorting import SHORT
from rlite.estimation.threads import gathered
from rlite.runtime.letters import BLOCK, MARK, NUL, JoinedText, joined
from rlite.runtime.repeats import addresses, are_few_objects, mostly_repeat
from rlite.runtime.values import NA_LOGICAL, Array, Attrs, Character, Value, deferred

Groups = tuple[Array, Array]  # each item's number from 0, and where each number first appears
Kept = tuple[str, Array | range]  # a joined text and its nuls

LONGEST_KEPT = 64  # letters, on average; longer strings are joined anew for each use
_CACHED = 4096  # strings, whose dict stays in the processor's cache
_FEW_SEARCHES = 4
_FEW = 32  # strings


def item_codes(items: list[Any]) -> Groups:
    """Number hashable Python items in order of appearance."""
    numbers = dict(zip(dict.fromkeys(items), count()))
    if len(numbers) == len(items):
        return np.arange(len(items)), np.arange(len(items))
    found = itemgetter(*items)(numbers)
    if len(numbers) <= 256:
        data = bytes(found)
        firsts = np.fromiter(map(data.index, range(len(numbers))), np.intp, len(numbers))
        return np.frombuffer(data, np.uint8).astype(np.intp), firsts
    codes = np.array(found, np.intp)
    return codes, np.maximum.accumulate(codes).searchsorted(np.arange(len(numbers)))


def first_by_item(items: Sequence[Any]) -> dict[Any, int]:
    return dict(zip(reversed(items), range(len(items) - 1, -1, -1)))  # noqa: B905


def _looked_up(items: Any, places: dict[Any, int]) -> Array:
    each = items.flat if type(items) is np.ndarray else items
    return np.fromiter(map(places.get, each, repeat(-1)), np.intp, len(items))


def match_items(items: Any, table: Any) -> Array:
    """Where each of some hashable Python items first is among others, or -1."""
    if len(table) > 4 * len(items) + SHORT and len(items) > 1:  # the smaller dict is the quicker
        return key_places(match_items(items, items), match_items(table, items))
    table = table.tolist() if type(table) is np.ndarray else table
    if len(items) == 1:  # a search is quicker than making a dict
        return np.array([table.index(items[0]) if items[0] in table else -1])
    return _looked_up(items, first_by_item(table))


def kept_form(text: JoinedText) -> Kept:
    evenly = text.step and range(0, len(text.text), text.step)
    return text.text, evenly or narrowed(text.nuls, len(text.text))


def _widened(words: list[Array], width: int) -> list[Array]:
    return words + [np.zeros_like(words[0]) for _ in range(len(words), width)]


def narrowed(numbers: Array, count: int) -> Array:
    return numbers.astype(np.min_scalar_type(-count))


class Repeats(NamedTuple):
    """Strings as places among fewer ones. Those are in order of appearance, and may be equal."""

    entries: Texts
    numbers: Array
    firsts: Array  # where each entry first appears

    def groups(self) -> Groups:
        if (own := self.entries.groups) is None or len(own[1]) == len(self.firsts):
            return self.numbers, self.firsts
        return gathered(own[0], self.numbers), self.firsts.take(own[1])


class Texts:
    """Strings that start out as Python's. None of the arrays that it gives may be changed."""

    _joined: list[Kept] | None = None
    _numbers: dict[Any, int] | None = None
    _only: JoinedText | None = None  # of a few strings, for which it costs more to make than to use
    _searches = 0

    def __init__(self, strings: Array) -> None:
        self.count, self.strings = len(strings), strings

    def _make(self) -> Array:
        raise NotImplementedError

    @cached_property
    def strings(self) -> Array:
        return self._make()

    @property
    def is_made(self) -> bool:
        return "strings" in vars(self)

    def at(self, places: Array) -> Array:
        return self.strings.take(places)

    def vector(self, attrs: Attrs | None = None) -> Character:
        """An R vector of them. Its strings are made when they are read."""
        if self.is_made:
            vector = Character(self.strings, attrs)
        else:
            vector = deferred(Character, self.count, lambda: self.strings, attrs, self.at)
        vector.forms = self
        return vector

    def _found_missing(self) -> Array:
        return Character(self.strings).na_mask().nonzero()[0]

    @cached_property
    def missing(self) -> Array:
        """The positions of NA."""
        return self._found_missing()

    def na_mask(self) -> Array:
        is_na = np.zeros(self.count, bool)
        is_na[self.missing] = True
        return is_na

    def present(self, part: slice) -> list[str]:
        """Some of the strings, with "" for NA."""
        texts = self.strings[part].tolist()
        return [text or "" for text in texts] if len(self.missing) else texts

    def stretch(self, part: slice) -> str:
        """Some of the strings as a joined text, unchecked."""
        return f"{NUL}{NUL.join(self.present(part))}{NUL}"

    @property
    def is_joined(self) -> bool:
        return self._joined is not None

    def blocks(self) -> Iterator[tuple[slice, JoinedText | None]]:
        """Stretches of the strings, each as a joined text if it can be one; NA is "" there."""
        start = 0
        for kept in self._joined or ():
            whole = self._only or JoinedText(*kept)
            self._only = whole if whole.count == self.count < _CACHED else None
            yield slice(start, start := start + whole.count), whole
        made: list[Kept] | None = []
        for at in range(start, self.count, BLOCK):
            text = joined(self.present(part := slice(at, min(at + BLOCK, self.count))))
            is_short = text is not None and len(text.text) <= LONGEST_KEPT * text.count
            made = [*made, kept_form(text)] if made is not None and text and is_short else None
            yield part, text
        self._joined = self._joined or made or None

    def longest(self) -> int:
        """The most letters in a string; of many that are not joined, in a sample."""
        if self._joined is not None:
            return max(
                int(np.diff(n[:2] if type(n) is range else n).max()) - 1 for _, n in self._joined
            )
        sample = self.strings[:: self.count // SHORT + 1].tolist()
        return max(map(len, filter(None, sample)), default=0)

    def _words(self) -> list[Array] | None:
        """Columns of integers, with equal rows just for equal strings; None if some are long."""
        columns: list[Array] = []
        for part, text in self.blocks():
            if text is None or (words := text.words()) is None:
                return None
            columns += [np.zeros(self.count, np.uint64) for _ in words.T[len(columns) :]]
            for column, own in zip(columns, words.T, strict=False):
                column[part] = own
        columns[0][self.missing] = ord(MARK)
        return columns

    def _groups_by_text(self) -> Groups | None:
        if self.count > _CACHED and (self.is_joined or not mostly_repeat(self.strings, _CACHED)):
            if (words := self._words()) is not None:
                return None if are_distinct(words) else hashed_codes(words)
            hashes = np.fromiter(map(hash, self.strings.flat), np.int64, self.count)
            if are_distinct([hashes]):
                return None
        return item_codes(self.strings.tolist())

    def _found_groups(self) -> Groups | None:
        if self.is_joined or self.count < _CACHED or not are_few_objects(self.strings):
            return self._groups_by_text()
        objects, firsts = key_codes(addresses(self.strings))  # each is then read just once
        return Repeats(Texts(self.strings.take(firsts)), objects, firsts).groups()

    @cached_property
    def groups(self) -> Groups | None:
        """None if no two are equal."""
        groups = self._found_groups()
        return groups and (narrowed(groups[0], len(groups[1])), narrowed(groups[1], self.count))

    def codes(self) -> Array:
        """The number of each string, from 0 in order of appearance; NA is a value."""
        return np.arange(self.count) if self.groups is None else self.groups[0].astype(np.intp)

    def firsts(self) -> Array:
        """Where each of the `codes` first appears."""
        return np.arange(self.count) if self.groups is None else self.groups[1].astype(np.intp)

    @cached_property
    def repeats(self) -> Repeats | None:
        """None unless most are repeats."""
        return self._found_repeats()

    def _found_repeats(self) -> Repeats | None:
        return self.by_groups() if mostly_repeat(self.strings, self.count / 3) else None

    def by_groups(self) -> Repeats | None:
        """The distinct strings as entries; None if that is all of them."""
        if self.groups is None:
            return None
        distinct = Texts(self.at(self.groups[1]))
        distinct.repeats = distinct.groups = None
        return Repeats(distinct, *self.groups)

    def _index(self) -> dict[Any, int] | None:
        """The number of each distinct string, once they have been searched enough to repay that."""
        self._searches += 1
        if self._numbers is None and self._searches > _FEW_SEARCHES + self.count // BLOCK:
            distinct = self.strings if self.groups is None else self.at(self.groups[1])
            self._numbers = dict(zip(distinct.tolist(), count()))
        return self._numbers

    def equal_to(self, text: str) -> Array:
        """Whether each is this string."""
        if (index := self._index()) is not None:
            if self.groups is not None:
                return self.groups[0] == index.get(text, -1)
            (are_equal := np.zeros(self.count, bool))[index.get(text, slice(0))] = True
            return are_equal
        if self.repeats is not None:
            entries, numbers, _ = self.repeats
            if len(found := (are_equal := entries.equal_to(text)).nonzero()[0]) == 1:
                return numbers == found.item()
            return gathered(are_equal, numbers)
        if len(text) > LONGEST_KEPT or not (
            self.is_joined or (self._searches > 1 and self.count > BLOCK)
        ):
            return self.strings == text
        are_equal = np.empty(self.count, bool)
        for part, whole in self.blocks():
            are_equal[part] = whole.are(text) if whole else self.strings[part] == text
        are_equal[self.missing] = False
        return are_equal

    def equal_in_pairs(self, other: Texts) -> Array:
        """Whether each is the same as the one in its place among as many others."""
        if self.repeats is not None and other.repeats is not None:
            table = self.repeats.entries
            left, right = (
                gathered(table.places_of(t), at) for t, at, _ in (self.repeats, other.repeats)
            )
            return left == right
        if (own := self._words()) is None or (others := other._words()) is None:
            return self.strings == other.strings
        pairs = map(np.equal, _widened(own, len(others)), _widened(others, len(own)))
        return reduce(np.logical_and, pairs)

    def _places_by_index(self, x: Texts) -> Array | None:
        """`places_of`, by looking up the fewer strings in the index of the others."""
        if x.count <= self.count and (index := self._index()) is not None:
            numbers = _looked_up(x.strings, index)
            return numbers if self.groups is None else np.append(self.groups[1], [-1]).take(numbers)
        if x.count > self.count and (index := x._index()) is not None:
            places = np.full(len(index) + 1, -1)
            places[_looked_up(self.strings[::-1], index)] = np.arange(self.count - 1, -1, -1)
            return places[:-1] if x.groups is None else gathered(places, x.groups[0])
        return None

    def places_of(self, x: Texts) -> Array:
        """Where each of some strings first is among these, or -1."""
        if not (x.count and self.count):
            return np.full(x.count, -1)
        if min(x.count, self.count) < _CACHED and (places := self._places_by_index(x)) is not None:
            return places
        if x.count == 1 and x.strings[0] is not None:
            found = self.equal_to(x.strings[0])
            return np.array([at if found[at := found.argmax()] else -1])
        if x.repeats is not None:
            return gathered(self.places_of(x.repeats.entries), x.repeats.numbers)
        if self.repeats is not None:
            return np.append(self.repeats.firsts, [-1]).take(self.repeats.entries.places_of(x))
        fewer, more = sorted((x, self), key=attrgetter("count"))
        is_long = fewer.count > _CACHED or (more.is_joined and more.count > _CACHED)
        if is_long and (keys := x._words()) is not None and (table := self._words()) is not None:
            return row_places(_widened(keys, len(table)), _widened(table, len(keys)))
        return match_items(x.strings, self.strings)


def texts_of(x: Character) -> Texts:
    """The forms of a vector, which stay with it unless it may change in place."""
    if not hasattr(x, "forms"):
        x.forms = Texts(x.data)
    return x.forms or Texts(x.data)


def compared_texts(x: Character, y: str | Character, wants_equal: bool) -> Array:
    """The data of `x == y`, or of `x != y`, for one string or as many as `x` has."""
    missing: Array | None
    if isinstance(y, Character):
        are_equal, missing = texts_of(x).equal_in_pairs(texts_of(y)), x.na_mask() | y.na_mask()
    elif len(x) < _FEW:
        are_equal, missing = x.data == y, x.na_mask() if x.has_na() else None
    else:
        are_equal = (texts := texts_of(x)).equal_to(y)
        missing = texts.missing if len(texts.missing) else None
    result = (are_equal if wants_equal else ~are_equal).view(np.int8)
    if missing is not None:
        result[missing] = NA_LOGICAL
    return result


def suits_forms(x: Character, y: Value) -> bool:
    """Whether `compared_texts` is the way: for one string, or for strings not yet made."""
    if type(y) is str:
        return True
    return (
        isinstance(y, Character)
        and type(x) is not Character is not type(y)
        and len(x) == len(y) > BLOCK
    )
