"""`pmax` and `pmin`."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.threads import combined
from rlite.library.api import Dots, Evaluator, RError, Value, builtin, warn
from rlite.library.base.shapes import length_of
from rlite.runtime.arithmetic import recycle
from rlite.runtime.attributes import is_object, most_attrs
from rlite.runtime.build import boxed
from rlite.runtime.coerce import as_logicals, as_vector, data_as
from rlite.runtime.frames import is_frame
from rlite.runtime.ordering import sort_key
from rlite.runtime.values import (
    Atomic,
    Character,
    Double,
    Integer,
    Logical,
)

_REALS = (float, Double)
_COMPARED_AS_STORED = {
    ("Date",), ("POSIXct", "POSIXt"), ("table",), ("xtabs", "table"), ("ts",), ("AsIs",),
    ("mts", "ts", "matrix", "array"), ("data.frame",),
}  # fmt: skip
_CHOOSERS = {
    (True, False): np.maximum, (True, True): np.fmax,
    (False, False): np.minimum, (False, True): np.fmin,
}  # fmt: skip


def _parallel_pair(a: Atomic, b: Atomic, beats: Any, na_rm: bool) -> Atomic:
    left, right = a.data, b.data
    if isinstance(a, Character):
        ranks = sort_key(Character(np.concatenate((left, right))))
        left, right = ranks[: len(a)], ranks[len(a) :]
    takes_b = beats(right, left)
    if a.has_na() or b.has_na():
        a_missing, b_missing = a.na_mask(), b.na_mask()
        takes_b = np.where(a_missing | b_missing, a_missing if na_rm else b_missing, takes_b)
    return a.like(np.where(takes_b, b.data, a.data))


def _of_two_reals(a: Any, b: Any, is_max: bool, na_rm: bool) -> Value:
    """The commonest case: real numbers, or vectors of one length; else None."""
    if type(a) not in _REALS or type(b) not in _REALS:
        return None
    if type(a) is type(b) is float:
        return (max(a, b) if is_max else min(a, b)) if a == a and b == b else None
    if type(a) is type(b) and len(a) != len(b):
        return None
    left, right = getattr(a, "data", a), getattr(b, "data", b)
    result = Double(combined(_CHOOSERS[is_max, na_rm], left, right), getattr(a, "attrs", None))
    if result.has_na():  # which numpy may have turned into another NaN
        at = np.isnan(result.data).nonzero()[0]
        left, right = (side if type(side) is float else side[at] for side in (left, right))
        result.data[at] = np.where(np.isnan(right), right, left)
    return result


def _needs_methods(values: list[Any]) -> bool:
    """Whether the stored elements alone cannot say which is larger, as with mixed units of time."""
    classes = {boxed(x).classes for x in values if is_object(x)}
    has_text = any(isinstance(x, (str, Character)) for x in values)
    return bool(classes) and (has_text or not _COMPARED_AS_STORED.issuperset(classes))


def _by_methods(r: Evaluator, name: str, values: list[Any], na_rm: bool) -> Value:
    sizes = list(map(length_of, values))
    count = max(sizes) if all(sizes) else 0
    result, *others = (
        x if size == count else r.call("rep_len", x, count)
        for x, size in zip(values, sizes, strict=True)
    )
    for other in others:
        wins = as_logicals(r.call("<" if name == "pmax" else ">", result, other)) == 1
        wins |= as_logicals(r.call("is.na", result if na_rm else other)) == 1
        result = r.call("[<-", result, wins, value=r.call("[", other, wins))
    return result if sizes[0] == count else r.call("unname", result)


def _parallel(r: Evaluator, name: str, values: list[Any], na_rm: bool) -> Value:
    if not values:
        raise RError("no arguments")
    done = values[0]
    for value in values[1:]:
        done = _of_two_reals(done, value, name == "pmax", na_rm)
    if done is not None or len(values) == 1:
        return done
    first = as_vector(values[0])
    if is_frame(first):
        cells = [r.call("as.matrix", x) if is_object(x) else x for x in values]
        return r.call("[<-", first, value=_parallel(r, name, cells, na_rm))
    if _needs_methods(values):
        return _by_methods(r, name, values, na_rm)
    vectors = list(map(as_vector, values))
    if not all(isinstance(x, (Double, Integer, Logical, Character)) for x in vectors):
        raise RError("invalid input type")
    cls: Any = max(Integer, *(x.plain for x in vectors), key=lambda each: each.rank)
    count = max(map(len, vectors)) if all(map(len, vectors)) else 0
    if count and any(count % len(x) for x in vectors):
        warn("an argument will be fractionally recycled")
    parts = [cls(recycle(data_as(x, cls), 1 if count and len(x) == 1 else count)) for x in vectors]
    result = parts[0]
    for part in parts[1:]:
        result = _parallel_pair(result, part, np.greater if name == "pmax" else np.less, na_rm)
    if len(first) == count:
        return result.replace_attrs(first.attrs)
    has_shape = first.dim or first.attr("tsp")
    return result if has_shape else result.with_attrs(most_attrs(first))


@builtin("pmax(..., na.rm = FALSE)", aliases=("pmax.int",))
def pmax(r: Evaluator, dots: Dots, na_rm: bool) -> Value:
    """At each position, the largest of the arguments' elements."""
    return _parallel(r, "pmax", dots.values, na_rm)


@builtin("pmin(..., na.rm = FALSE)", aliases=("pmin.int",))
def pmin(r: Evaluator, dots: Dots, na_rm: bool) -> Value:
    """At each position, the smallest of the arguments' elements."""
    return _parallel(r, "pmin", dots.values, na_rm)
