"""Distinct values and matching."""

from __future__ import annotations

import math
import operator
from functools import reduce
from typing import Any

import numpy as np

from rlite.estimation.hashing import LONG, first_equal_rows
from rlite.library.api import (
    Integers,
    RError,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.base.margins import margin_attrs
from rlite.library.base.matrices import axis_numbers, permuted_data
from rlite.runtime import ordering
from rlite.runtime.attributes import (
    inherits,
    is_object,
)
from rlite.runtime.build import boxed, from_array, shape_of
from rlite.runtime.code import MISSING
from rlite.runtime.coerce import as_vector
from rlite.runtime.evaluator import current
from rlite.runtime.items import item_codes
from rlite.runtime.ordering import one_based
from rlite.runtime.subset import gather, subset, take
from rlite.runtime.values import (
    NA_INTEGER,
    Array,
    Character,
    Double,
    Integer,
    Logical,
    Vector,
    label_position,
)

KEPT_CLASSES = ("factor", "Date", "POSIXct", "difftime")  # by `unique`
_KEPT_ATTRS = ("class", "levels", "tzone", "units")
_KEYED = (Double, Integer, Character)
_NUMBERS = (float, int)
_SHORT = 100  # up to this length, Python's sets are quicker than numpy
_FEW = 24  # up to this many values, comparing with each is quicker than looking up


def short_keys(x: Value) -> list[Any] | None:
    """The elements of a short vector with no class or NA, which Python compares as R does."""
    if not isinstance(x, _KEYED) or len(x) > _SHORT or (x.attrs and "class" in x.attrs):
        return None
    keys = x.data.tolist()
    has_na = math.isnan(sum(keys)) if isinstance(x, Double) else x.na in keys
    return None if has_na else keys


def _are_alike(x: Vector, y: Value) -> bool:
    """Whether both are text or both are numbers, with no class."""
    return isinstance(x, Character) == isinstance(y, Character) and not is_object(x)


def _scalar_place(x: Value, table: Value) -> int | None:
    """Where a scalar is in `table`, or -1, if Python may look for it there; else None."""
    if type(x) is str:
        is_short = type(table) is Character and len(table) < LONG
        return label_position(table, x) if is_short else None
    keys = short_keys(table) if type(x) in _NUMBERS and type(table) is not Character else None
    return None if keys is None else keys.index(x) if x in keys else -1


def _has_own_text(x: Vector) -> bool:
    """Whether its class says how it is written. That of a factor is left to `ordering.match`."""
    classes = x.classes
    return "factor" not in classes and current().find_method("as.character", classes) is not None


def _comparable(x: Value, other: Value) -> Value:
    """An object is compared as text, but for times among non-text and dates among dates."""
    if not isinstance(x, Vector):
        if x is not None and not isinstance(boxed(x), Vector):
            raise RError("'match' requires vector arguments")
        return x
    if not is_object(x):
        return x
    if inherits(x, "POSIXt") and not isinstance(boxed(other), Character):
        return current().call("as.POSIXct", x)
    if inherits(x, "Date") and inherits(other, "Date"):
        return x
    if _has_own_text(x) or (type(boxed(other)) is Logical and not inherits(x, "factor")):
        return current().call("as.character", x)
    return x


def matched_places(x: Value, table: Value) -> Array:
    return ordering.match(_comparable(x, table), _comparable(table, x))


@builtin("match(x, table, nomatch = NA_integer_, incomparables = NULL)")
def match(x: Value, table: Value, nomatch: Integers, incomparables: Value) -> Value:
    """For each element of `x`, the position of its first match in `table`."""
    if incomparables is None and (place := _scalar_place(x, table)) is not None and place >= 0:
        return place + 1
    places = matched_places(x, table)
    if incomparables is not None and incomparables is not False:
        places[matched_places(x, incomparables) >= 0] = -1
    result = one_based(places)
    if len(places) and places.item(places.argmin()) < 0:
        result.data[places < 0] = nomatch[0] if len(nomatch) else NA_INTEGER
    return result


@builtin("`%in%`(x, table)")
def is_in(x: Value, table: Value) -> Value:
    """For each element of `x`, whether `table` holds it."""
    if (place := _scalar_place(x, table)) is not None:
        return place >= 0
    wanted = short_keys(table)
    if wanted is not None and isinstance(x, _KEYED) and _are_alike(x, table):
        if len(x) <= _SHORT and NA_INTEGER not in wanted:
            flags = bytearray(map(set(wanted).__contains__, x.data.tolist()))
            return Logical(np.frombuffer(flags, np.int8))
        if not isinstance(x, Character) and 0 < len(wanted) <= _FEW and NA_INTEGER not in wanted:
            return Logical(reduce(np.logical_or, (x.data == key for key in wanted)).view(np.int8))
    return Logical((matched_places(x, table) >= 0).view(np.int8))


@builtin("is.element(el, set)")
def is_element(el: Value, set_: Value) -> Any:
    """For each element of `el`, whether `set` holds it."""
    return is_in(el, set_)


def _repeats(x: Vector, from_last: bool, incomparables: Value = False) -> Array:
    """True for each element that equals an earlier one, or with `from_last` a later one."""
    if from_last:
        repeated = _repeats(x.like(x.data[::-1].copy()), False)[::-1].copy()
    elif (keys := short_keys(x)) is not None:
        seen: dict[Any, int] = {}
        places = range(len(keys))
        firsts = map(seen.setdefault, keys, places)
        repeated = np.frombuffer(bytearray(map(operator.ne, firsts, places)), bool)
    else:
        repeated = np.ones(len(x), dtype=bool)
        repeated[ordering.first_places(x)] = False
    if incomparables is not False:
        repeated &= matched_places(x, incomparables) < 0
    return repeated


def _vector_for(name: str, x: Value) -> Vector:
    if isinstance(x, Vector):
        return x
    if x is not None and not isinstance(boxed(x), Vector):
        raise RError(f"{name}() applies only to vectors")
    return as_vector(x)


def _first_repeat(repeated: Array, from_last: bool) -> int:
    places = repeated.nonzero()[0]
    return int(places[-1 if from_last else 0]) + 1 if len(places) else 0


for _name in ("unique", "duplicated", "anyDuplicated"):
    generic(__name__, f"{_name}(x, incomparables = FALSE, ...)", strict=True)


@method(
    "unique.default(x, incomparables = FALSE, fromLast = FALSE, nmax = NA, ...)", ignore=("nmax",)
)
def unique_default(x: Value, incomparables: Value, fromlast: bool) -> Value:
    """The distinct values, in order of first appearance."""
    if x is None:
        return None
    vector = _vector_for("unique", x)
    if incomparables is not False or fromlast:
        kept = np.flatnonzero(~_repeats(vector, fromlast, incomparables))
    elif (keys := short_keys(vector)) is not None:
        distinct = dict.fromkeys(keys)
        return vector.plain(np.fromiter(distinct, vector.data.dtype, len(distinct)))
    else:
        kept = ordering.first_places(vector)
    if isinstance(vector, Character) and not vector.attrs:
        return vector if len(kept) == len(vector) else take(vector, kept)
    if not vector.attrs or not any(name in KEPT_CLASSES for name in vector.classes):
        return vector.like(gather(vector, kept))
    attrs = {name: value for name, value in vector.attrs.items() if name in _KEPT_ATTRS}
    return vector.like(gather(vector, kept), attrs)


@method(
    "duplicated.default(x, incomparables = FALSE, fromLast = FALSE, nmax = NA, ...)",
    ignore=("nmax",),
)
def duplicated_default(x: Value, incomparables: Value, fromlast: bool) -> Logical:
    """Which elements repeat an earlier one."""
    return Logical(_repeats(_vector_for("duplicated", x), fromlast, incomparables).view(np.int8))


@method("anyDuplicated.default(x, incomparables = FALSE, fromLast = FALSE, ...)")
def any_duplicated_default(x: Value, incomparables: Value, fromlast: bool) -> int:
    """The position of the first element that repeats an earlier one, or 0."""
    if (keys := short_keys(x)) is not None and len(set(keys)) == len(keys):
        return 0
    vector = _vector_for("duplicated", x)
    if len(vector) > LONG and not fromlast:  # most repeats show early
        for size in (len(vector) // 256, len(vector) // 16):
            start = vector.like(gather(vector, np.arange(size)))
            if place := _first_repeat(_repeats(start, False, incomparables), False):
                return place
    return _first_repeat(_repeats(vector, fromlast, incomparables), fromlast)


def _repeated_slices(x: Vector, axes: list[int], from_last: bool) -> Array:
    dim = x.dim or (len(x),)
    count, inner = math.prod(dim[a] for a in axes), [a for a in range(len(dim)) if a not in axes]
    if not len(x):
        return np.ones(count, bool)
    codes = permuted_data(from_array(ordering.group_codes(x)[0]), dim, inner + axes)
    rows = codes.reshape(count, -1)[:: -1 if from_last else 1]
    if rows.shape[1] < count // 100:
        repeated = first_equal_rows(rows.T.copy()) != np.arange(count)
    else:
        repeated = np.ones(count, bool)
        repeated[item_codes(list(map(bytes, np.ascontiguousarray(rows))))[1]] = False
    return repeated[::-1].copy() if from_last else repeated


_SLICE_FORMALS = "(x, incomparables = FALSE, MARGIN = 1, fromLast = FALSE, ...)"


@method(f"unique.matrix{_SLICE_FORMALS}", aliases=("unique.array",))
def unique_matrix(x: Vector, margin: Value, fromlast: bool) -> Value:
    """The distinct rows, or the distinct slices along another margin."""
    if len(axes := axis_numbers(x, margin, "MARGIN")) != 1:
        raise RError("'MARGIN' must be a single dimension")
    kept = from_array(~_repeated_slices(x, axes, fromlast))
    subscripts = [kept if place in axes else MISSING for place in range(len(x.dim or ()))]
    return subset(x, subscripts, drop=False)


@method(f"duplicated.matrix{_SLICE_FORMALS}", aliases=("duplicated.array",))
def duplicated_matrix(x: Vector, margin: Value, fromlast: bool) -> Value:
    """Which rows, or slices along another margin, repeat an earlier one."""
    axes = axis_numbers(x, margin, "MARGIN")
    repeated = _repeated_slices(x, axes, fromlast)
    if len(x) and len(repeated) == len(x):
        return from_array(repeated, shape_of(x))
    return from_array(repeated, margin_attrs(x, axes, as_array=True))


@method(f"anyDuplicated.matrix{_SLICE_FORMALS}", aliases=("anyDuplicated.array",))
def any_duplicated_matrix(x: Vector, margin: Value, fromlast: bool) -> int:
    """The position of the first row that repeats an earlier one, or 0."""
    return _first_repeat(as_vector(duplicated_matrix(x, margin, fromlast)).data, fromlast)
