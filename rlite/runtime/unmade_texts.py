"""Long vectors of strings that start out in another form. The strings are made if they are read."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, takewhile
from typing import Any

import numpy as np

from rlite.estimation.hashing import key_codes
from rlite.estimation.sorting import is_sorted
from rlite.estimation.threads import gathered
from rlite.runtime.build import boxed
from rlite.runtime.items import Groups
from rlite.runtime.letters import BLOCK, NUL, JoinedText
from rlite.runtime.repeats import variety
from rlite.runtime.texts import (
    LONGEST_KEPT,
    Kept,
    Repeats,
    Texts,
    kept_form,
    narrowed,
    texts_of,
)
from rlite.runtime.values import Array, Character, Vector

_FEW = 200
_PICKING = 16  # strings could be made together in the time that one takes by itself


class JoinedTexts(Texts):
    """Strings that start out joined."""

    _picks = 0

    def __init__(self, blocks: Iterable[JoinedText | None], missing: Array | None = None) -> None:
        """They end early at a block that is None, which `count` then shows."""
        self._joined = [kept_form(text) for text in takewhile(bool, blocks) if text]
        self._starts = [0, *accumulate(len(nuls) - 1 for _, nuls in self._joined)]
        self.count = self._starts[-1]
        self.missing = np.empty(0, np.intp) if missing is None else missing
        self.repeats = None

    def _make(self) -> Array:
        strings = np.empty(self.count, object)
        for part, text in self.blocks():
            strings[part] = text and text.strings()
        strings[self.missing] = None
        del self.repeats  # which is cheap to judge now
        if sum(len(text) for text, _ in self._joined or ()) > LONGEST_KEPT * self.count:
            self._joined = None
        return strings

    def _block_of(self, places: Any) -> Any:
        return np.searchsorted(self._starts, places, "right") - 1

    def _each_at(self, kept: list[Kept], places: Array) -> Iterator[str]:
        for block, place in zip(self._block_of(places).tolist(), places.tolist(), strict=True):
            (text, nuls), place = kept[block], place - self._starts[block]
            yield text[nuls[place] + 1 : nuls[place + 1]]

    def _sorted_at(self, kept: list[Kept], places: Array) -> Iterator[Array]:
        for block, own in enumerate(np.split(places, places.searchsorted(self._starts[1:-1]))):
            if len(own):
                text, own = JoinedText(*kept[block]), own - self._starts[block]
                yield text.pieces(text.nuls.take(own) + 1, text.nuls.take(own + 1))

    def at(self, places: Array) -> Array:
        """Just those strings are made, until it would have been cheaper to make all."""
        is_bulk = len(places) > _FEW and is_sorted(places)
        self._picks += len(places) + BLOCK // 8 if is_bulk else _PICKING * (len(places) + _PICKING)
        if self.is_made or self._joined is None or self._picks > 1.5 * self.count:
            return super().at(places)
        if is_bulk:
            strings = np.concatenate(list(self._sorted_at(self._joined, places)))
        else:
            strings = np.fromiter(self._each_at(self._joined, places), object, len(places))
        if len(missing := self.missing):
            strings[missing.take(missing.searchsorted(places), mode="clip") == places] = None
        return strings

    def stretch(self, part: slice) -> str:
        if self._joined is None:
            return super().stretch(part)
        pieces, (first, last) = [NUL], self._block_of([part.start, part.stop - 1])
        for block in range(first, last + 1):
            (text, nuls), start = self._joined[block], self._starts[block]
            own = nuls[max(part.start - start, 0) : part.stop - start + 1]
            pieces.append(text[own[0] + 1 : own[-1] + 1])
        return "".join(pieces)

    def seem_few(self) -> bool:
        """Whether most seem to be repeats, to judge by the first ones."""
        text, nuls = (self._joined or [])[0]
        sample = text[1 : nuls[min(len(nuls) - 1, 3 * math.isqrt(self.count))]].split(NUL)
        return variety(np.fromiter(map(hash, sample), np.int64, len(sample))) < self.count / 3

    def has_letters_of(self, other: Texts) -> bool:
        pairs = zip(self._joined or (), other._joined or (), strict=False)
        return other.is_joined and all(a[0] == b[0] for a, b in pairs)

    def without(self, is_na: Array) -> JoinedTexts:
        """With NA in the place of some."""

        def emptied(part: slice, text: JoinedText | None) -> JoinedText | None:
            if text is None or not is_na[part].any():
                return text
            begins, ends = text.bounds
            return JoinedText(text.cut(begins, np.where(is_na[part], begins, ends)))

        blocks = (emptied(*block) for block in self.blocks())
        return JoinedTexts(blocks, (is_na | self.na_mask()).nonzero()[0])


class CutTexts(JoinedTexts):
    """Some of the strings of a joined vector, which are cut out of it when they are needed."""

    source: JoinedTexts | None

    def __init__(self, source: JoinedTexts, places: Array) -> None:
        self.count, self.source, self.places = len(places), source, narrowed(places, source.count)
        self._starts, self.repeats = [*range(0, self.count, BLOCK), self.count], None

    def _found_missing(self) -> Array:
        assert self.source is not None
        is_na = self.source.na_mask()
        return (is_na.take(self.places) if len(self.source.missing) else is_na).nonzero()[0]

    @cached_property
    def _joined(self) -> list[Kept] | None:  # type: ignore[override]
        assert self.source is not None
        whole = JoinedText(self.source.stretch(slice(0, self.source.count)))
        self.missing, self.source = self.missing, None
        parts = np.split(self.places, self._starts[1:-1])
        cuts = (whole.cut(whole.nuls.take(at) + 1, whole.nuls[1:].take(at)) for at in parts)
        return [kept_form(JoinedText(text)) for text in cuts]

    def _make(self) -> Array:
        if self.source is None or not self.source.is_made:
            return super()._make()
        strings, self.missing = self.source.at(self.places), self.missing
        self.source = self._joined = None
        del self.repeats
        return strings

    def words(self) -> list[Array] | None:
        source = self.source
        if source and self.count > source.count / 2 and (columns := source.words()) is not None:
            return [gathered(column, self.places) for column in columns]
        return super().words()

    def at(self, places: Array) -> Array:
        if self.source is None or len(places) > _FEW:
            return super().at(places)
        return self.source.at(self.places.take(places))


class RepeatedTexts(Texts):
    """Strings that start out as places among fewer ones."""

    def __init__(self, entries: Texts, numbers: Array, firsts: Array | None = None) -> None:
        """`firsts` may be given if all the entries are used, in order of appearance."""
        self.count, self.entries = len(numbers), entries
        self.numbers = narrowed(numbers, entries.count)
        if firsts is not None:
            self.repeats = Repeats(entries, self.numbers, narrowed(firsts, self.count))

    def _make(self) -> Array:
        return gathered(self.entries.strings, self.numbers)

    def at(self, places: Array) -> Array:
        return self.entries.at(self.numbers.take(places))

    def _found_missing(self) -> Array:
        is_na = self.entries.na_mask()
        return (gathered(is_na, self.numbers) if is_na.any() else is_na).nonzero()[0]

    def longest(self) -> int:
        return self.entries.longest()

    def _found_repeats(self) -> Repeats:
        codes, firsts = key_codes(self.numbers)
        used = Texts(self.entries.at(self.numbers.take(firsts)))
        return Repeats(used, narrowed(codes, len(firsts)), narrowed(firsts, self.count))

    def _found_groups(self) -> Groups | None:
        return self.repeats and self.repeats.groups()


class PickedTexts(Texts):
    """Some of the strings of another vector."""

    def __init__(self, source: Texts, places: Array) -> None:
        self.count, self.source, self.places = len(places), source, narrowed(places, source.count)

    def _make(self) -> Array:
        strings = self.source.at(self.places)
        del self.source, self.places
        return strings

    def at(self, places: Array) -> Array:
        return super().at(places) if self.is_made else self.source.at(self.places.take(places))


def picked_texts(x: Vector, places: Array) -> Texts | None:
    """Many strings of a vector; None unless it pays to leave them where they are."""
    if not isinstance(x, Character) or getattr(x, "forms", True) is None:
        return None
    texts = texts_of(x)
    if isinstance(texts, RepeatedTexts):
        return RepeatedTexts(texts.entries, texts.numbers.take(places))
    if (repeats := vars(texts).get("repeats")) is not None:
        return RepeatedTexts(repeats.entries, repeats.numbers.take(places))
    if texts.count < len(places) / 3:
        return RepeatedTexts(texts, places)
    if isinstance(texts, CutTexts) and texts.source is not None:
        return CutTexts(texts.source, texts.places.take(places))
    if isinstance(texts, JoinedTexts) and not texts.is_made:
        return CutTexts(texts, places)
    if isinstance(texts, PickedTexts) and not texts.is_made:
        return PickedTexts(texts.source, texts.places.take(places))
    is_much = len(places) > texts.count / 4  # all of the source is kept alive meanwhile
    return PickedTexts(texts, places) if is_much else None


def chained_texts(parts: Sequence[Any]) -> Texts | None:
    """Vectors of strings one after another; None unless most of the strings are only joined."""
    if not all(type(x) is str or isinstance(x, Character) for x in parts):
        return None
    each = [texts_of(boxed(x)) for x in parts]
    starts = [0, *accumulate(texts.count for texts in each)]
    unmade = sum(t.count for t in each if isinstance(t, JoinedTexts) and not t.is_made)
    if unmade < max(starts[-1] // 2, BLOCK):
        return None
    missing = [texts.missing + start for texts, start in zip(each, starts, strict=False)]
    whole = JoinedTexts((text for t in each for _, text in t.blocks()), np.concatenate(missing))
    return whole if whole.count == starts[-1] else None
