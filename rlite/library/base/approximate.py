"""Matching that allows for misspelling: `agrep`, on the edit distance."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.library.api import RError, Value, builtin, not_supported
from rlite.library.base.patterns import chosen
from rlite.library.base.text_values import as_bytes, character_of, first_of, map_texts
from rlite.runtime.attributes import names_of
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import NA_LOGICAL, Array, Logical, length


def edit_distance(source: str, target: str, partial: bool = False) -> int:
    """The fewest insertions, deletions and substitutions that make `target`, or any part of it."""
    row = [0] * (len(target) + 1) if partial else list(range(len(target) + 1))
    for done, letter in enumerate(source, start=1):
        above, row = row, [done]
        for place, other in enumerate(target):
            row.append(min(above[place] + (letter != other), above[place + 1] + 1, row[-1] + 1))
    return min(row) if partial else row[-1]


def _near(
    pattern: Value, x: Value, max_distance: Value, ignore_case: bool, by_bytes: bool
) -> Array:
    if by_bytes:
        pattern, x = as_bytes(pattern), as_bytes(x)
    wanted, names = first_of(pattern, "pattern"), names_of(max_distance)
    if not wanted:
        raise RError("'pattern' must be a non-empty character string")
    if not length(max_distance):
        raise RError("invalid 'max.distance' argument")
    if names is not None and names.tolist() not in (["all"], ["cost"]):
        raise not_supported("a 'max.distance' for one kind of edit")
    bound = float(as_doubles(max_distance)[0])
    bound = math.ceil(bound * len(wanted)) if bound < 1 else bound
    fold = str.lower if ignore_case else str

    def is_near(text: str) -> bool:
        return edit_distance(fold(wanted), fold(text), partial=True) <= bound

    return map_texts(is_near, character_of(x).data, NA_LOGICAL, np.int8)


@builtin(
    "agrep(pattern, x, max.distance = 0.1, costs = NULL, ignore.case = FALSE, value = FALSE,"
    " fixed = TRUE, useBytes = FALSE)"
)
def agrep(
    pattern: Value, x: Value, max_distance: Value, ignore_case: bool, value: bool, usebytes: bool
) -> Any:
    """The positions of the strings that contain something close to `pattern`."""
    return chosen(x, _near(pattern, x, max_distance, ignore_case, usebytes) == 1, value)


@builtin(
    "agrepl(pattern, x, max.distance = 0.1, costs = NULL, ignore.case = FALSE, fixed = TRUE,"
    " useBytes = FALSE)"
)
def agrepl(
    pattern: Value, x: Value, max_distance: Value, ignore_case: bool, usebytes: bool
) -> Logical:
    """Whether each string contains something close to `pattern`."""
    return Logical(_near(pattern, x, max_distance, ignore_case, usebytes))
