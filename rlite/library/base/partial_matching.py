"""Matching strings by their beginnings: `pmatch` and `charmatch`."""

from __future__ import annotations

from bisect import bisect_left
from functools import cached_property
from itertools import islice, takewhile

import numpy as np

from rlite.library.api import Strings, Value, builtin
from rlite.library.base.text_values import integer_or_na, texts_or_na
from rlite.runtime.values import Array, Integer


class _Entries:
    """The places of strings, from 1, by their whole text or by its beginning."""

    def __init__(self, table: Array) -> None:
        self.places: dict[str, list[int]] = {}
        for place, entry in enumerate(texts_or_na(table), start=1):
            self.places.setdefault(entry, []).append(place)

    @cached_property
    def _ordered(self) -> list[str]:
        return sorted(self.places)

    def fitting(self, text: str, is_exact: bool) -> list[list[int]]:
        """The places left for the entry `text`, or for the first two that begin with it."""
        if is_exact:
            return [self.places[text]] if self.places.get(text) else []
        later = map(
            self._ordered.__getitem__, range(bisect_left(self._ordered, text), len(self.places))
        )
        entries = takewhile(lambda entry: entry.startswith(text), later)
        return list(islice(filter(None, map(self.places.__getitem__, entries)), 2))


def _is_one(fits: list[list[int]]) -> bool:
    return sum(map(len, fits)) == 1


@builtin("pmatch(x, table, nomatch = NA_integer_, duplicates.ok = FALSE)")
def pmatch(x: Strings, table: Strings, nomatch: Value, duplicates_ok: bool) -> Integer:
    """Where each string is in `table`, or else the one entry that begins with it."""
    entries, found = _Entries(table), dict[int, int]()
    for is_exact in (True, False):
        for row, text in enumerate(texts_or_na(x)):
            fits = entries.fitting(text, is_exact) if text and row not in found else []
            if fits and (is_exact or _is_one(fits)):
                found[row] = fits[0][0] if duplicates_ok else fits[0].pop(0)
    absent = integer_or_na(nomatch)
    return Integer(np.array([found.get(row, absent) for row in range(len(x))], np.int32))


@builtin("charmatch(x, table, nomatch = NA_integer_)")
def charmatch(x: Strings, table: Strings, nomatch: Value) -> Integer:
    """Like `pmatch`, with 0 for a string that matches several entries."""
    entries, absent = _Entries(table), integer_or_na(nomatch)
    found = [entries.fitting(t, True) or entries.fitting(t, False) for t in texts_or_na(x)]
    places = [fits[0][0] if _is_one(fits) else 0 if fits else absent for fits in found]
    return Integer(np.array(places, np.int32))
