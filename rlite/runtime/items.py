"""Numbering and finding hashable Python items, with dicts."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count, repeat
from operator import itemgetter
from typing import Any

import numpy as np

from rlite.estimation.hashing import key_places
from rlite.estimation.sorting import SHORT
from rlite.runtime.values import Array

Groups = tuple[Array, Array]  # each item's number from 0, and where each number first appears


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


def looked_up(items: Any, places: dict[Any, int]) -> Array:
    each = items.flat if type(items) is np.ndarray else items
    return np.fromiter(map(places.get, each, repeat(-1)), np.intp, len(items))


def match_items(items: Any, table: Any) -> Array:
    """Where each of some hashable Python items first is among others, or -1."""
    if len(table) > 4 * len(items) + SHORT and len(items) > 1:  # the smaller dict is the quicker
        return key_places(match_items(items, items), match_items(table, items))
    table = table.tolist() if type(table) is np.ndarray else table
    if len(items) == 1:  # a search is quicker than making a dict
        return np.array([table.index(items[0]) if items[0] in table else -1])
    return looked_up(items, first_by_item(table))
