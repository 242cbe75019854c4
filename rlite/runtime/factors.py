"""Making factors and reading them."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Set
from typing import Any

import numpy as np

from rlite.estimation.hashing import dense_span
from rlite.estimation.threads import gathered, tally
from rlite.runtime.attributes import attr, inherits, is_object, name_labels
from rlite.runtime.build import Labels, class_attr, labels
from rlite.runtime.coerce import as_strings, as_vector
from rlite.runtime.collation import text_key
from rlite.runtime.evaluator import current
from rlite.runtime.number_text import converted_text
from rlite.runtime.ordering import group_codes, match_items, one_based, order
from rlite.runtime.subset import gather
from rlite.runtime.values import (
    NA_INTEGER,
    Array,
    Atomic,
    Attrs,
    Character,
    Double,
    Integer,
    Logical,
    RObject,
    Value,
    Vector,
    length,
)

_FACTOR_CLASS = class_attr("factor")
_ORDERED_CLASS = class_attr(("ordered", "factor"))
_SHORT: dict[type, int] = {Character: 150, Integer: 60, Double: 100, Logical: 60}
_TEXT_OF: dict[type, Callable[[Any], str]] = {
    Integer: str, Double: converted_text, Logical: ("FALSE", "TRUE").__getitem__,
}  # fmt: skip
_ONE = np.ones((), np.intp)  # numpy takes this more quickly than a Python number


def is_factor(x: Value) -> bool:
    return isinstance(x, RObject) and x.attrs is not None and "factor" in x.classes


def levels_of(x: Value) -> Array:
    levels = attr(x, "levels")
    return levels.data if type(levels) is Character else as_strings(levels)


def _stored_codes(codes: Array) -> Array:
    data = one_based(codes).data
    if len(data) and data.item(data.argmin()) <= 0:
        data[data <= 0] = NA_INTEGER
    return data


def looked_up(x: Integer, table: Array) -> Array:
    """For each element of a factor, an entry of a table that has one for NA and then each level."""
    return gathered(table, x.data)


def recoded(x: Integer, places: Array, levels: Labels, ordered: bool = False) -> Integer:
    """A factor with other levels; `places` has the zero-based new code of NA and of each level."""
    return factor_of(looked_up(x, _stored_codes(places)), levels, ordered, name_labels(x))


def level_counts(x: Integer) -> Array:
    """How often NA and then each level occurs."""
    return tally(x.data, 0, length(x.attr("levels")) + 1)


def factor_of(data: Array, levels: Labels, ordered: bool, names: Labels) -> Integer:
    """A factor from its codes as R stores them."""
    attrs: Attrs = {} if names is None else {"names": labels(names)}
    attrs["levels"] = labels(levels)
    attrs["class"] = _ORDERED_CLASS if ordered else _FACTOR_CLASS
    return Integer(data, attrs)


def make_factor(
    codes: Array, levels: Labels, ordered: bool = False, names: Labels = None
) -> Integer:
    """A factor from zero-based codes; a negative code is NA."""
    return factor_of(_stored_codes(codes), levels, ordered, names)


def factor_codes(x: Integer) -> Array:
    """Zero-based codes, with -1 for NA."""
    codes = x.data.astype(np.intp)
    codes -= _ONE
    return np.maximum(codes, -1, out=codes) if x.has_na() else codes


def is_short(x: Vector) -> bool:
    """For a few elements, Python's sets are quicker than any number of array operations."""
    return len(x) <= _SHORT.get(x.plain, -1)


def few_levels(x: Vector, distinct: Set[Any]) -> tuple[list[Any], Character] | None:
    """A short vector's distinct elements in order, and their labels; None for awkward numbers."""
    if isinstance(x, Character):
        values = sorted(distinct - {None}, key=text_key())
        return values, Character(np.array(values, object))
    if isinstance(x, Double) and x.has_na():
        return None
    values = sorted(distinct - {x.na})
    texts = list(map(_TEXT_OF[x.plain], values))
    if isinstance(x, Double) and len(set(texts)) < len(texts):
        return None
    return values, Character(np.array(texts, object))


def _short_factor(x: Vector) -> Integer | None:
    items = x.data.tolist()
    if (found := few_levels(x, set(items))) is None:
        return None
    numbers = dict(zip(found[0], itertools.count(1)))
    numbers[x.na] = NA_INTEGER
    data = np.fromiter(map(numbers.__getitem__, items), np.int32, len(items))
    return factor_of(data, found[1], False, name_labels(x) if x.attrs else None)


def _counted_factor(x: Atomic) -> Integer | None:
    """The factor of whole numbers that lie close together, none of them NA; else None."""
    data = x.data
    if isinstance(x, Double):
        if not len(data) or not data.item(0).is_integer():
            return None
        if np.count_nonzero((data := data.astype(np.int32)) != x.data):
            return None
    if (span := dense_span(data, len(data))) is None or span.start == x.na:
        return None
    used = tally(data, span.start, len(span)).nonzero()[0]
    numbers = np.empty(len(span), dtype=np.int32)
    numbers[used] = np.arange(1, len(used) + 1)
    levels = as_strings(x.plain((used + span.start).astype(x.dtype)))
    return factor_of(gathered(numbers, data, span.start), levels, False, name_labels(x))


def _text_factor(x: Character) -> Integer:
    codes, first = group_codes(x)
    distinct = x if len(first) == len(x) else Character(gather(x, first))
    ranking = order([distinct], na_last=None)
    numbers = np.full(len(first), NA_INTEGER, np.int32)
    numbers[ranking] = np.arange(1, len(ranking) + 1)
    return factor_of(gathered(numbers, codes), gather(distinct, ranking), False, name_labels(x))


def as_factor(x: Value) -> Integer:
    """`as.factor(x)`: the levels are the sorted distinct values, as text."""
    if isinstance(x, Integer) and is_factor(x):
        return x
    vector = as_vector(x)
    if not is_object(x):
        if is_short(vector) and (done := _short_factor(vector)):
            return done
        if isinstance(vector, (Integer, Logical, Double)) and (done := _counted_factor(vector)):
            return done
    if isinstance(vector, Character) and not is_object(x):
        return _text_factor(vector)
    codes, first = group_codes(vector)
    distinct = vector.like(gather(vector, first))
    ranking = order([distinct])
    if is_object(x):
        sorted_values = current().call("[", x, first[ranking] + 1)
        texts = as_strings(current().call("as.character", sorted_values)).tolist()
    else:
        texts = as_strings(distinct)[ranking].tolist()
    # Numbers that differ only past 15 digits share a level.
    levels = [text for text in dict.fromkeys(texts) if text is not None]
    renumber = np.empty(len(first), dtype=np.intp)
    renumber[ranking] = np.arange(len(texts)) if levels == texts else match_items(texts, levels)
    return factor_of(_stored_codes(renumber).take(codes), levels, False, name_labels(x))


def drop_unused_levels(x: Integer) -> Integer:
    used = level_counts(x) > 0
    used[0] = False
    if np.count_nonzero(used) == len(used) - 1:
        return x
    return recoded(x, used.cumsum() - 1, levels_of(x)[used[1:]], inherits(x, "ordered"))
