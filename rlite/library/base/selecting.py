"""Finding, choosing and replacing elements by a condition or a position."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.estimation.threads import gathered
from rlite.library.api import (
    MISSING,
    Environment,
    Evaluator,
    Integers,
    Lazy,
    Missing,
    Promise,
    RError,
    Value,
    builtin,
)
from rlite.library.base.shapes import length_of
from rlite.runtime.arithmetic import compare, recycle
from rlite.runtime.attributes import is_number_like, is_object, name_labels, names_of
from rlite.runtime.build import SCALAR_CLASSES, boxed, filled, from_array, name_attrs, shape_attrs
from rlite.runtime.code import Symbol
from rlite.runtime.coerce import as_doubles, as_logicals, as_vector, coerce, data_as
from rlite.runtime.combine import combine
from rlite.runtime.deferred import integer_range
from rlite.runtime.factors import is_factor
from rlite.runtime.ordering import one_based
from rlite.runtime.subassign import assign_subset
from rlite.runtime.subset import take
from rlite.runtime.values import (
    NA,
    NA_LOGICAL,
    Array,
    Atomic,
    Character,
    Integer,
    Logical,
    RList,
    Vector,
    length,
)

_NA_BYTE = NA_LOGICAL % 256


def _positions(at: Array, names: Character | None) -> Integer:
    numbers = one_based(at)
    if names is not None:
        numbers.attrs = {"names": take(names, at)}
    return numbers


@builtin("arrayInd(ind, .dim, .dimnames = NULL, useNames = FALSE)")
def array_indices(ind: Integers, dim: Integers, dimnames: RList | None, usenames: bool) -> Value:
    """The row, column and further subscripts of the cells at these positions of an array."""
    strides = np.cumprod(np.concatenate(([1], dim[:-1])))
    subscripts = (ind[:, None] - 1) // strides % np.maximum(dim, 1) + 1
    subscripts[ind == Integer.na] = Integer.na
    rows = columns = None
    if usenames:
        if dimnames is not None and dimnames.data[0] is not None:
            rows = as_vector(dimnames.data[0]).data[subscripts[:, 0] - 1]
        columns = names_of(dimnames)
        if columns is None or not any(columns):
            numbered = [f"dim{axis + 1}" for axis in range(len(dim))]
            columns = np.array(["row", "col"] if len(dim) == 2 else numbered)
    return from_array(subscripts, shape_attrs(subscripts.shape, (rows, columns)))


@builtin("which(x, arr.ind = FALSE, useNames = TRUE)")
def which(x: Value, arr_ind: bool, usenames: bool) -> Value:
    """The positions of the elements that are TRUE."""
    vector = x if type(x) is Logical else boxed(x)
    if not isinstance(vector, Logical):
        raise RError("argument to 'which' is not logical")
    at = (vector.data == 1 if vector.has_na() else vector.data.view(bool)).nonzero()[0]
    if not vector.attrs:
        return at.item() + 1 if len(at) == 1 else one_based(at)
    if arr_ind and vector.dim is not None:
        return array_indices(at + 1, np.array(vector.dim), vector.attr("dimnames"), usenames)
    return _positions(at, name_labels(vector) if usenames else None)


def _first_extreme(x: Value, find: Any) -> Value:
    data = x.data if isinstance(x, Integer) and not x.has_na() else as_doubles(x)
    if len(data) and not math.isnan(data.item(place := find(data))):
        names = name_labels(x) if getattr(x, "attrs", None) else None
        if names is None:
            return int(place) + 1
        if type(names) is Character:  # not deferred
            label = Character(names.data[place : place + 1].copy())
            return Integer(np.array([place + 1], np.int32), {"names": label})
        return _positions(np.array([place]), names)
    present = np.flatnonzero(~np.isnan(data))
    at = present[find(data[present], keepdims=True)] if len(present) else present
    return _positions(at, name_labels(x))


@builtin("which.max(x)")
def which_max(x: Value) -> Value:
    """The position of the first largest element."""
    return _first_extreme(x, np.ndarray.argmax)


@builtin("which.min(x)")
def which_min(x: Value) -> Value:
    """The position of the first smallest element."""
    return _first_extreme(x, np.ndarray.argmin)


def _branch(value: Lazy) -> Vector:
    if (given := value.force()) is None:
        raise RError("replacement has length zero")
    vector = as_vector(given)
    return vector if len(vector) else filled(vector.plain, 1, vector.na)


def _chosen(truths: Array, yes: Array, no: Array) -> Array:
    """What stands where a truth is NA is arbitrary."""
    if len(yes) == len(no) == 1:  # looking up is quicker than branching
        return gathered(np.concatenate((no, yes)), truths)
    yes, no = (side if len(side) == 1 else recycle(side, len(truths)) for side in (yes, no))
    return np.where(truths.view(bool), yes, no)


@builtin("ifelse(test, yes, no)")
def ifelse(test: Value, yes: Lazy | None, no: Lazy | None) -> Value:
    """For each element of `test`, that of `yes` if it is TRUE and that of `no` if it is FALSE."""
    if yes is None or no is None:  # which is an error only if that branch is needed
        absent = Environment(None, {"yes": MISSING, "no": MISSING})
        yes, no = yes or Promise(Symbol("yes"), absent), no or Promise(Symbol("no"), absent)
    if type(test) is int or (type(test) is float and test == test):
        test = test != 0
    if test is True or test is False:
        if type(given := (yes if test else no).force()) in SCALAR_CLASSES:
            return given
        chosen = _branch(yes if test else no)
        return chosen.like(chosen.data[:1])
    if type(test) is not Logical:
        if is_factor(test):
            raise RError("invalid to change the storage mode of a factor")
        test = Logical(as_logicals(test), as_vector(test).attrs)
    truths, attrs = test.data, test.attrs
    count, flags = len(truths), truths.tobytes()
    has_na = _NA_BYTE in flags
    branches = _branch(yes) if 1 in flags else NA, _branch(no) if 0 in flags else NA
    cls: Any = branches[branches[1].rank > branches[0].rank].plain
    if not issubclass(cls, Atomic):
        first, second = (recycle(data_as(branch, RList), count) for branch in branches)
        cells = zip(truths.tolist(), first, second, strict=True)
        return RList(
            [NA if t == NA_LOGICAL else a if t else b for t, a, b in cells], name_attrs(test.names)
        )
    result = _chosen(truths, *[x.data if x.plain is cls else data_as(x, cls) for x in branches])
    if has_na:
        result[truths == NA_LOGICAL] = cls.na
    return cls(result, attrs)


@builtin("replace(x, list, values)")
def replace(r: Evaluator, x: Lazy, list: Lazy, values: Value) -> Value:
    """A copy of `x` with new values at some positions."""
    old, index = x.force(), list.force()  # R evaluates `values` first
    if is_object(old):
        return r.call("[<-", old, index, value=values)
    return assign_subset(old, [index], values)


@builtin("append(x, values, after = length(x))")
def append(r: Evaluator, x: Value, values: Value, after: int | Missing) -> Value:
    """Insert values after a position; by default, at the end."""
    if is_object(values) and not length(x):
        return r.call("c", values, x)
    if isinstance(after, Missing) or after >= (count := length_of(x)):
        return r.call("c", x, values) if is_object(x) else combine([x, values])
    if isinstance(x, Atomic) and not x.attrs and not is_object(values):
        at = max(after, 0)
        return combine([x.like(x.data[:at]), values, x.like(x.data[at:])])
    if after <= 0:
        return r.call("c", values, x)
    parts = (range(1, after + 1), range(after + 1, count + 1))
    head, tail = (r.call("[", x, integer_range(part)) for part in parts)
    return r.call("c", head, values, tail)


@builtin("xor(x, y)")
def xor(r: Evaluator, x: Value, y: Value) -> Value:
    """Whether exactly one of the two is TRUE, element by element."""
    if type(x) is type(y) is bool:
        return x is not y
    if is_number_like(x) and is_number_like(y) and not is_object(x) and not is_object(y):
        return compare("!=", coerce(x, Logical), coerce(y, Logical))
    return r.call("&", r.call("|", x, y), r.call("!", r.call("&", x, y)))


@builtin("`%||%`(x, y)")
def or_else(x: Value, y: Lazy) -> Value:
    """`x`, or `y` if that is NULL."""
    return y.force() if x is None else x
