"""Making factors and reading them."""

from __future__ import annotations

import numpy as np

from rlite.runtime.attributes import attr, inherits, is_object, names_of
from rlite.runtime.build import Labels, class_attr, labels
from rlite.runtime.coerce import as_strings, as_vector
from rlite.runtime.evaluator import current
from rlite.runtime.ordering import collation_key, group_codes, match_items, order
from rlite.runtime.subset import gather
from rlite.runtime.values import (
    NA_INTEGER,
    Array,
    Attrs,
    Character,
    Integer,
    Value,
)

_FACTOR_CLASS = class_attr("factor")
_ORDERED_CLASS = class_attr(("ordered", "factor"))
_SHORT = 400


def is_factor(x: Value) -> bool:
    return inherits(x, "factor")


def levels_of(x: Value) -> Array:
    return as_strings(attr(x, "levels"))


def _stored_codes(codes: Array) -> Array:
    data = codes.astype(np.int32)
    data += 1
    data[data <= 0] = NA_INTEGER
    return data


def _factor_of(data: Array, levels: Labels, ordered: bool, names: Labels) -> Integer:
    attrs: Attrs = {} if names is None else {"names": labels(names)}
    attrs["levels"] = labels(levels)
    attrs["class"] = _ORDERED_CLASS if ordered else _FACTOR_CLASS
    return Integer(data, attrs)


def make_factor(
    codes: Array, levels: Labels, ordered: bool = False, names: Labels = None
) -> Integer:
    """A factor from zero-based codes; a negative code is NA."""
    return _factor_of(_stored_codes(codes), levels, ordered, names)


def factor_codes(x: Integer) -> Array:
    """Zero-based codes, with -1 for NA."""
    codes = np.maximum(x.data, 0, dtype=np.intp)
    codes -= 1
    return codes


def _short_factor(x: Integer | Character) -> Integer:
    """For a few elements, Python's sets are quicker than any number of array operations."""
    items = x.data.tolist()
    levels = sorted(set(items) - {x.na}, key=collation_key if isinstance(x, Character) else None)
    numbers = {x.na: NA_INTEGER} | dict(zip(levels, range(1, len(levels) + 1), strict=True))
    data = np.array([numbers[item] for item in items], dtype=np.int32)
    return _factor_of(data, list(map(str, levels)), False, x.names)


def as_factor(x: Value) -> Integer:
    """`as.factor(x)`: the levels are the sorted distinct values, as text."""
    if isinstance(x, Integer) and is_factor(x):
        return x
    vector = as_vector(x)
    if len(vector) <= _SHORT and isinstance(vector, (Integer, Character)) and not is_object(x):
        return _short_factor(vector)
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
    return _factor_of(_stored_codes(renumber).take(codes), levels, False, names_of(x))


def drop_unused_levels(x: Integer) -> Integer:
    codes, levels = factor_codes(x), levels_of(x)
    used = np.bincount(codes + 1, minlength=len(levels) + 1)[1:] > 0
    if used.all():
        return x
    renumber = np.append(np.cumsum(used) - 1, -1)
    return make_factor(renumber[codes], levels[used], inherits(x, "ordered"), x.names)
