"""Matching that allows for misspelling: `agrep`, on the edit distance."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.estimation.edit_distance import edit_distances
from rlite.library.api import RError, Value, builtin, not_supported
from rlite.library.base.patterns import chosen
from rlite.library.base.text_values import as_bytes, character_of, first_of, map_texts
from rlite.runtime.attributes import names_of
from rlite.runtime.coerce import as_doubles
from rlite.runtime.letters import encoded
from rlite.runtime.values import NA_REAL, Array, Logical, length


def distances(x: Value, y: Value, partial: bool, ignore_case: bool, by_bytes: bool) -> Array:
    """The edit distance from each string of `x` to each of `y`, as a matrix of doubles."""
    rows, columns = (character_of(as_bytes(each) if by_bytes else each) for each in (x, y))
    fold = str.lower if ignore_case else str
    sources, targets = (map_texts(fold, each.data, "").tolist() for each in (rows, columns))
    table = edit_distances(sources, targets, partial).astype(np.float64)
    table[rows.na_mask()] = table[:, columns.na_mask()] = NA_REAL
    return table


def _near(
    pattern: Value, x: Value, max_distance: Value, ignore_case: bool, by_bytes: bool
) -> Array:
    wanted, names = first_of(pattern, "pattern"), names_of(max_distance)
    if not wanted:
        raise RError("'pattern' must be a non-empty character string")
    if not length(max_distance):
        raise RError("invalid 'max.distance' argument")
    if names is not None and names.tolist() not in (["all"], ["cost"]):
        raise not_supported("a 'max.distance' for one kind of edit")
    bound = float(as_doubles(max_distance)[0])
    size = len(encoded(wanted) if by_bytes else wanted)
    bound = math.ceil(bound * size) if bound < 1 else bound
    return distances(wanted, x, True, ignore_case, by_bytes)[0] <= bound


@builtin(
    "agrep(pattern, x, max.distance = 0.1, costs = NULL, ignore.case = FALSE, value = FALSE,"
    " fixed = TRUE, useBytes = FALSE)"
)
def agrep(
    pattern: Value, x: Value, max_distance: Value, ignore_case: bool, value: bool, usebytes: bool
) -> Any:
    """The positions of the strings that contain something close to `pattern`."""
    return chosen(x, _near(pattern, x, max_distance, ignore_case, usebytes), value)


@builtin(
    "agrepl(pattern, x, max.distance = 0.1, costs = NULL, ignore.case = FALSE, fixed = TRUE,"
    " useBytes = FALSE)"
)
def agrepl(
    pattern: Value, x: Value, max_distance: Value, ignore_case: bool, usebytes: bool
) -> Logical:
    """Whether each string contains something close to `pattern`."""
    return Logical(_near(pattern, x, max_distance, ignore_case, usebytes).view(np.int8))
