"""Making factors and reading them."""

from __future__ import annotations

import numpy as np

from rlite.runtime.attributes import attr, inherits, is_object, names_of
from rlite.runtime.build import Labels, class_attr, labels
from rlite.runtime.coerce import as_strings, as_vector
from rlite.runtime.evaluator import current
from rlite.runtime.ordering import group_codes, order
from rlite.runtime.subset import take
from rlite.runtime.values import (
    NA_INTEGER,
    Array,
    Attrs,
    Character,
    Integer,
    Value,
)


def is_factor(x: Value) -> bool:
    return inherits(x, "factor")


def levels_of(x: Value) -> Array:
    return as_strings(attr(x, "levels"))


def make_factor(
    codes: Array, levels: Labels, ordered: bool = False, names: Labels = None
) -> Integer:
    """A factor from zero-based codes; a negative code is NA."""
    data = np.where(codes < 0, NA_INTEGER, codes + 1).astype(np.int32)
    attrs: Attrs = {} if names is None else {"names": labels(names)}
    attrs["levels"] = labels(levels)
    attrs["class"] = class_attr(("ordered", "factor") if ordered else "factor")
    return Integer(data, attrs)


def factor_codes(x: Integer) -> Array:
    """Zero-based codes, with -1 for NA."""
    return np.maximum(x.data, 0).astype(np.intp) - 1  # type: ignore[no-any-return]


def as_factor(x: Value) -> Integer:
    """`as.factor(x)`: the levels are the sorted distinct values, as text."""
    if isinstance(x, Integer) and is_factor(x):
        return x
    vector = as_vector(x)
    codes, first = group_codes(vector)
    distinct = take(vector, first).replace_attrs(None)
    ranking = order([distinct])
    if is_object(x):
        sorted_values = current().call("[", x, first[ranking] + 1)
        texts = as_strings(current().call("as.character", sorted_values))
    else:
        texts = as_strings(distinct)[ranking]
    # Numbers that differ only past 15 digits share a level.
    present = Character(texts).na_mask() == 0
    level_codes, level_places = group_codes(Character(texts[present]))
    renumber = np.full(len(first), -1, dtype=np.intp)
    renumber[ranking[present]] = level_codes
    return make_factor(renumber[codes], texts[present][level_places], names=names_of(x))


def drop_unused_levels(x: Integer) -> Integer:
    codes, levels = factor_codes(x), levels_of(x)
    used = np.bincount(codes + 1, minlength=len(levels) + 1)[1:] > 0
    if used.all():
        return x
    renumber = np.append(np.cumsum(used) - 1, -1)
    return make_factor(renumber[codes], levels[used], inherits(x, "ordered"), x.names)
