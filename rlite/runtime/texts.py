"""A long vector of strings, in the forms that work on it needs.

Reaching a Python string costs more than R's simpler functions do in all. So a vector keeps its
strings joined in blocks, and numbered by their text, once something has needed them so. A result
may start out in one of those forms, and its strings are then made only if they are read.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from rlite.estimation.hashing import are_distinct, hashed_codes, key_codes
from rlite.estimation.sorting import SHORT
from rlite.estimation.threads import gathered
from rlite.runtime.deferred import deferred
from rlite.runtime.items import Groups, item_codes
from rlite.runtime.letters import BLOCK, MARK, NUL, JoinedText, joined
from rlite.runtime.repeats import addresses, are_few_objects, mostly_repeat
from rlite.runtime.values import Array, Attrs, Character

Kept = tuple[str, Array | range]  # a joined text and its nuls

LONGEST_KEPT = 64  # letters, on average; longer strings are joined anew for each use
CACHED = 4096  # strings, whose dict stays in the processor's cache
_FEW_SEARCHES = 4
_READING = 500  # strings could be made in the time of one read of an unmade vector


def kept_form(text: JoinedText) -> Kept:
    evenly = text.step and range(0, len(text.text), text.step)
    return text.text, evenly or narrowed(text.nuls, len(text.text))


def narrowed(numbers: Array, count: int) -> Array:
    """A copy of numbers below `count`, in the least room."""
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
    _reads = searches = 0

    def __init__(self, strings: Array) -> None:
        self.count, self.strings = len(strings), strings

    def _make(self) -> Array:
        """The strings, for a class that starts out in another form."""
        raise NotImplementedError

    @cached_property
    def strings(self) -> Array:
        return self._make()

    @property
    def is_made(self) -> bool:
        return "strings" in vars(self)

    def at(self, places: Array) -> Array:
        return self.strings.take(places)

    def _pick(self, places: Array) -> Array | None:
        """`at`, until it seems that a loop is reading them one by one."""
        self._reads += 1
        return None if self.is_made or self._reads * _READING > self.count else self.at(places)

    def vector(self, attrs: Attrs | None = None) -> Character:
        """An R vector of them. Its strings are made when they are read."""
        if self.is_made:
            vector = Character(self.strings, attrs)
        else:
            vector = deferred(Character, self.count, lambda: self.strings, attrs, self._pick)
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
            self._only = whole if whole.count == self.count < CACHED else None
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
            steps = (n.step if type(n) is range else np.diff(n).max() for _, n in self._joined)
            return int(max(steps)) - 1
        sample = self.strings[:: self.count // SHORT + 1].tolist()
        return max(map(len, filter(None, sample)), default=0)

    def words(self) -> list[Array] | None:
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
        if self.count > CACHED and (self.is_joined or not mostly_repeat(self.strings, CACHED)):
            if (words := self.words()) is not None:
                return None if are_distinct(words) else hashed_codes(words)
            hashes = np.fromiter(map(hash, self.strings.flat), np.int64, self.count)
            if are_distinct([hashes]):
                return None
        return item_codes(self.strings.tolist())

    def _found_groups(self) -> Groups | None:
        if self.is_joined or self.count < CACHED or not are_few_objects(self.strings):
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

    def index(self) -> dict[Any, int] | None:
        """The number of each distinct string, once they have been searched enough to repay that."""
        self.searches += 1
        if self._numbers is None and self.searches > _FEW_SEARCHES + self.count // BLOCK:
            distinct = self.strings if self.groups is None else self.at(self.groups[1])
            self._numbers = dict(zip(distinct.tolist(), count()))
        return self._numbers


def texts_of(x: Character) -> Texts:
    """The forms of a vector, which stay with it unless it may change in place."""
    if not hasattr(x, "forms"):
        x.forms = Texts(x.data)
    return x.forms or Texts(x.data)
