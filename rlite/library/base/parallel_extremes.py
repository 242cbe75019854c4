"""`pmax` and `pmin`."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.library.api import Dots, Evaluator, RError, Value, builtin, warn
from rlite.runtime.arithmetic import recycle
from rlite.runtime.attributes import inherits, is_object
from rlite.runtime.coerce import as_vector, data_as
from rlite.runtime.ordering import sort_key
from rlite.runtime.values import (
    Atomic,
    Character,
    Double,
    Integer,
    Logical,
)


def _parallel_pair(a: Atomic, b: Atomic, beats: Any, na_rm: bool) -> Atomic:
    left, right = a.data, b.data
    if isinstance(a, Character):
        ranks = sort_key(Character(np.concatenate((left, right))))
        left, right = ranks[: len(a)], ranks[len(a) :]
    takes_b = beats(right, left)
    a_missing, b_missing = a.na_mask(), b.na_mask()
    if np.count_nonzero(a_missing) or np.count_nonzero(b_missing):
        takes_b = np.where(a_missing | b_missing, a_missing if na_rm else b_missing, takes_b)
    return a.like(np.where(takes_b, b.data, a.data))


def _parallel(r: Evaluator, dots: Dots, beats: Any, na_rm: bool) -> Value:
    if not dots.values:
        raise RError("no arguments")
    first = as_vector(dots.values[0])
    bound = dots.values[-1] if len(dots) == 2 and not na_rm else None
    if type(first) is Double and type(bound) is float and bound == bound:
        return Double(np.where(beats(bound, first.data), bound, first.data), first.attrs)
    if type(first) is type(bound) is Double and len(first.data) == len(bound.data):
        return _parallel_pair(first, bound, beats, False).replace_attrs(first.attrs)
    if is_object(first) and not isinstance(first, Atomic):  # a data frame
        cells = [r.call("as.matrix", x) if is_object(x) else x for x in dots]
        return r.call("[<-", first, value=_parallel(r, Dots(cells), beats, na_rm))
    if inherits(first, "factor") and not all(inherits(x, "factor") for x in dots):
        warn("‘<’ not meaningful for factors")
        return first
    vectors = [as_vector(value) for value in dots]
    if not all(isinstance(x, (Double, Integer, Logical, Character)) for x in vectors):
        raise RError("invalid input type")
    cls: Any = max(Integer, *(x.plain for x in vectors), key=lambda each: each.rank)
    count = max(map(len, vectors)) if all(map(len, vectors)) else 0
    if count and any(count % len(x) for x in vectors):
        warn("an argument will be fractionally recycled")
    parts = [cls(recycle(data_as(x, cls), 1 if count and len(x) == 1 else count)) for x in vectors]
    result = parts[0]
    for part in parts[1:]:
        result = _parallel_pair(result, part, beats, na_rm)
    return result.replace_attrs(first.attrs) if len(first) == count else result


@builtin("pmax(..., na.rm = FALSE)", aliases=("pmax.int",))
def pmax(r: Evaluator, dots: Dots, na_rm: bool) -> Value:
    """At each position, the largest of the arguments' elements."""
    return _parallel(r, dots, np.greater, na_rm)


@builtin("pmin(..., na.rm = FALSE)", aliases=("pmin.int",))
def pmin(r: Evaluator, dots: Dots, na_rm: bool) -> Value:
    """At each position, the smallest of the arguments' elements."""
    return _parallel(r, dots, np.less, na_rm)
