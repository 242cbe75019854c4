"""Matching strings by their beginnings: `pmatch` and `charmatch`."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.library.api import Strings, Value, builtin
from rlite.library.base.text_values import integer_or_na, texts_or_na
from rlite.runtime.values import Integer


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
