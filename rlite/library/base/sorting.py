"""Sorting, ordering, ranking and reversing."""

from __future__ import annotations

from functools import cmp_to_key
from typing import Any, Literal

import numpy as np

from rlite.estimation.sorting import SHORT, sort_partly, sorted_copy
from rlite.library.api import (
    Choice,
    Dots,
    Evaluator,
    RError,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.base.shapes import length_of
from rlite.runtime import ordering
from rlite.runtime.arithmetic import recycle
from rlite.runtime.attributes import attr, inherits, is_numeric, is_object, only_names
from rlite.runtime.build import boxed, from_array, labels, name_attrs, named_list
from rlite.runtime.coerce import as_doubles, as_integers, as_logicals, as_vector
from rlite.runtime.deferred import integer_range
from rlite.runtime.evaluator import current
from rlite.runtime.frames import row_count
from rlite.runtime.ordering import one_based
from rlite.runtime.subset import subset, take
from rlite.runtime.values import (
    NA,
    NA_INTEGER,
    NA_LOGICAL,
    Array,
    Atomic,
    Character,
    Double,
    Integer,
    RList,
    Vector,
    length,
)

_FEW_RANKS = 200  # which two searches find sooner than a scan for ties does
_TRUE = np.ones(1, dtype=bool)
_SORTED_AS_STORED = (("factor",), ("table",))
SortMethod = Literal["auto", "shell", "quick", "radix"]


def _na_placement(na_last: Value) -> bool | None:
    """Whether NAs go last or first; None if they are left out."""
    if type(na_last) is bool:
        return na_last
    flags = as_logicals(na_last)
    if len(flags) != 1:
        raise RError("invalid 'na.last' value")
    return None if flags[0] == NA_LOGICAL else bool(flags[0])


def _key(x: Value, method_name: str | None = None) -> Vector:
    """A plain vector that sorts as `x` does. The radix method puts text in code point order."""
    if is_object(x) and boxed(x).classes not in _SORTED_AS_STORED:
        x = x if inherits(x, "factor") else current().call("xtfrm", x)
    vector = as_vector(x)
    if method_name == "radix" and isinstance(vector, Character):
        ranks = ordering.sort_key(vector, by_code_point=True).astype(np.int32)
        ranks[vector.na_mask()] = NA_INTEGER
        return Integer(ranks)
    return vector


@builtin("xtfrm(x)", dispatch=True, aliases=("xtfrm.default",))
def xtfrm(x: Vector) -> Value:
    """Numbers that sort in the same order as `x`."""
    if inherits(x, "data.frame"):
        raise RError("cannot xtfrm data frames")
    if isinstance(x, (Integer, Double)):
        return only_names(x) if is_numeric(x) else x.replace_attrs(None)
    if isinstance(x, RList) and is_object(x):
        return _ranks_by_comparison(x)
    return rank(current(), x.replace_attrs(None), "keep", "min")


def _ranks_by_comparison(x: Value) -> Integer:
    """For a class that defines only `[`, `>` and `==`."""
    r = current()
    items = [r.call("[", x, place + 1) for place in range(length_of(x))]

    def compare(i: int, j: int) -> int:
        if as_logicals(r.call("==", items[i], items[j]))[0] == 1:
            return 0
        return 1 if as_logicals(r.call(">", items[i], items[j]))[0] == 1 else -1

    return one_based(np.argsort(sorted(range(len(items)), key=cmp_to_key(compare))))


@builtin('order(..., na.last = TRUE, decreasing = FALSE, method = c("auto", "shell", "radix"))')
def order(dots: Dots, na_last: Value, decreasing: Value, method: Choice) -> Value:
    """The positions that would sort the first argument, with ties broken by the later ones."""
    values = dots.values
    if None in values:
        raise RError(f"argument {values.index(None) + 1} is not a vector")
    keys = [_key(x, method) for x in values]
    if len(keys) > 1 and len(set(map(len, keys))) > 1:
        raise RError("argument lengths differ")
    flags: Any = decreasing
    if type(decreasing) is not bool:
        if not (truths := as_logicals(decreasing).tolist()) or NA_LOGICAL in truths:
            raise RError("'decreasing' must be TRUE or FALSE")
        flags = recycle(list(map(bool, truths)), len(keys))
    return one_based(ordering.order(keys, flags, _na_placement(na_last)))


@builtin(
    "sort.list(x, partial = NULL, na.last = TRUE, decreasing = FALSE, method = NULL)",
)
def sort_list(x: Value, na_last: Value, decreasing: bool, method: SortMethod | None) -> Value:
    """The positions that would sort one vector."""
    if isinstance(x, RList) and not is_object(x):
        raise RError("'x' must be atomic")
    return one_based(ordering.order([_key(x, method)], decreasing, _na_placement(na_last)))


generic(__name__, "sort(x, decreasing = FALSE, ...)", strict=True)


def _partly_sorted(x: Vector, places: Array, na_last: Value) -> Value:
    """Many places, or a long vector, are soonest put right by sorting all."""
    whole = as_vector(sort_default(x, False, na_last, None, False))
    if len(outside := places[(places < 1) | (places > len(whole))]):
        raise RError(f"index {outside[0]} outside bounds")
    if len(places) > 10 or len(x) > SHORT or not isinstance(x, Atomic):
        return whole
    known = take(x, np.flatnonzero(~x.na_mask()))
    if len(known) < len(whole):
        return whole
    ranks = as_doubles(current().call("rank", known, ties_method="min")).copy()
    sort_partly(ranks, sorted({place - 1 for place in places.tolist()}), 0, len(ranks) - 1)
    return take(whole, ranks.astype(np.intp) - 1)


@method(
    "sort.default(x, decreasing = FALSE, na.last = NA, partial = NULL, method = NULL,"
    " index.return = FALSE, ...)",
)
def sort_default(
    x: Value, decreasing: Value, na_last: Value, method: SortMethod | None, index_return: bool,
    partial: Value = None,
) -> Value:  # fmt: skip
    """The elements in increasing or decreasing order; NAs are dropped unless `na.last` says."""
    if type(decreasing) is not bool:
        if length(decreasing) != 1 or is_numeric(decreasing):
            raise RError(
                "'decreasing' must be a length-1 logical vector.\nDid you intend to set 'partial'?"
            )
        decreasing = bool(as_logicals(decreasing)[0] == 1)
    if partial is not None and not is_object(x):
        if decreasing or index_return:
            raise RError("unsupported options for partial sorting")
        return _partly_sorted(as_vector(x).replace_attrs(None), as_integers(partial), na_last)
    if isinstance(x, (Double, Integer)) and not x.attrs and not index_return:
        has_na = x.has_na()
        if not has_na or na_last is NA:
            data = sorted_copy(x.data.compress(~x.na_mask()) if has_na else x.data)
            return x.plain(data[::-1].copy() if decreasing else data)
    if x is None:
        return None
    if not isinstance(boxed(x), Atomic) and not is_object(x):
        raise RError("'x' must be atomic")
    at = ordering.order([_key(x, method)], decreasing, _na_placement(na_last))
    if isinstance(x, Atomic) and (not x.attrs or x.attrs.keys() == {"names"}):
        result: Value = take(x, at)
    else:
        places = one_based(at)
        result = current().call("[", x, places) if is_object(x) else subset(x, [places])
    return named_list({"x": result, "ix": one_based(at)}) if index_return else result


@builtin(
    "sort.int(x, partial = NULL, na.last = NA, decreasing = FALSE, method = NULL,"
    " index.return = FALSE)",
)
def sort_int(
    x: Value, decreasing: bool, na_last: Value, method: SortMethod | None, index_return: bool,
    partial: Value,
) -> Value:  # fmt: skip
    """Sort a vector, without looking for a method of `sort`."""
    return sort_default(x, decreasing, na_last, method, index_return, partial)


generic(__name__, "sort_by(x, y, ...)")


@method("sort_by.default(x, y, ...)", aliases=("sort_by.data.frame",))
def sort_by(r: Evaluator, x: Value, y: Value, dots: Dots) -> Value:
    """Sort a vector, or a data frame's rows, by other vectors or by a formula's terms."""
    if inherits(y, "formula"):
        keys = r.call(
            "eval", r.call("attr", r.call("terms", y), "variables"), x, attr(y, ".Environment")
        )
        y = RList([key for part in keys for key in (part if isinstance(part, RList) else [part])])
    places = r.call("order", Dots(y.data if isinstance(y, RList) else [y]), dots)
    if inherits(x, "data.frame"):
        return r.call("[", x, places, True, drop=False)
    return r.call("[", x, places)


@builtin("is.unsorted(x, na.rm = FALSE, strictly = FALSE)", dispatch=True)
def is_unsorted(x: Value, na_rm: bool, strictly: bool) -> Value:
    """Whether some element is smaller than the one before it."""
    if length(x) <= 1:
        return False
    vector = _key(x)
    if not isinstance(vector, Atomic) or (vector.has_na() and not na_rm):
        return NA
    key = ordering.sort_key(vector)
    key = key.compress(~vector.na_mask()) if vector.has_na() else key
    return bool(np.any(key[1:] <= key[:-1] if strictly else key[1:] < key[:-1]))


def _tied_places(ordered: Array) -> Array:
    """Where an element equals the next."""
    return (ordered[1:] == ordered[:-1]).nonzero()[0]


def _tied_ranks(r: Evaluator, x: Vector, ties: str) -> Array:
    """The ranks of elements of which none is NA."""
    count = len(x)
    keys = [x := from_array(ordering.sort_key(x)) if isinstance(x, Character) else x]
    is_shared = ties in ("average", "min", "max")
    if is_shared and count <= _FEW_RANKS:
        (ordered := (key := ordering.sort_key(x)).copy()).sort()
        least, most = ordered.searchsorted(key) + 1, ordered.searchsorted(key, "right")
        if ties == "average":
            return (least + most) / 2
        return (least if ties == "min" else most).astype(np.int32)
    if ties in ("last", "random"):
        keys.append(as_vector(r.call("runif", count)) if ties == "random" else reverse_count(count))
    places = ordering.order(keys)
    tied = _tied_places(ordering.sort_key(x).take(places)) if is_shared else places[:0]
    ranks = np.arange(1, count + 1, dtype=np.float64 if ties == "average" else np.int32)
    if len(tied):
        edges = np.concatenate((_TRUE, tied[1:] - tied[:-1] > 1, _TRUE)).nonzero()[0]
        first, last = tied.take(edges[:-1]), tied.take(edges[1:] - 1) + 1
        shared = (first + last) / 2 if ties == "average" else last if ties == "max" else first
        ranks[last] = shared = shared + 1
        ranks[tied] = shared.repeat(last - first)
    result = np.empty_like(ranks)
    result[places] = ranks
    return result


def reverse_count(count: int) -> Integer:
    return integer_range(range(count, 0, -1))


@builtin(
    'rank(x, na.last = TRUE, ties.method = c("average", "first", "last", "random", "max", "min"))'
)
def rank(r: Evaluator, x: Value, na_last: Value, ties_method: Choice) -> Value:
    """Each element's place in sorted order; ties share their mean place by default."""
    if isinstance(x, RList) and inherits(x, "data.frame") and row_count(x) == 1:
        x = r.call("unlist", x)
    names = r.call("names", x) if isinstance(x, RList) and x.classes else attr(x, "names")
    key, names = _key(x), labels(names or (None if isinstance(x, RList) else as_vector(x).names))
    if not isinstance(key, Atomic):
        raise RError(f"unimplemented type '{key.kind}' in 'greater'")
    if not key.has_na():
        return from_array(_tied_ranks(r, key, ties_method), name_attrs(names))
    missing = key.na_mask()
    ranks = from_array(_tied_ranks(r, key.like(key.data[~missing]), ties_method))
    keeps = na_last == "keep"
    if not keeps and _na_placement(na_last) is None:
        return ranks.replace_attrs(None if names is None else name_attrs(names.data[~missing]))
    result, absent = np.full(len(key), ranks.na, dtype=ranks.dtype), np.count_nonzero(missing)
    goes_first = not keeps and not _na_placement(na_last)
    result[~missing] = ranks.data + absent * goes_first
    if not keeps:
        result[missing] = np.arange(1, absent + 1) + (0 if goes_first else len(ranks))
    return ranks.like(result, name_attrs(names))


generic(__name__, "rev(x)", strict=True)


@method("rev.default(x)")
def rev_default(r: Evaluator, x: Value) -> Value:
    """The elements in reverse order."""
    if isinstance(x, Character) and type(x) is not Character and not x.attrs:
        return take(x, np.arange(len(x) - 1, -1, -1))  # its strings may never need to be made
    if isinstance(x, Vector) and not x.attrs:
        return x.like(x.data[::-1].copy())
    if isinstance(x, Vector) and not len(x):
        return x
    if isinstance(x, Vector) and x.attrs and x.attrs.keys() == {"names"}:
        return take(x, np.arange(len(x) - 1, -1, -1))
    if is_object(x):
        return r.call("[", x, reverse_count(length_of(x)))
    return subset(x, [reverse_count(length(x))])
