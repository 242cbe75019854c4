"""Dates, times and durations as vectors: their parts keep the class."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.library.api import Dots, Evaluator, Subscripts, Value, method
from rlite.library.base.time_arithmetic import common_units
from rlite.library.base.time_values import (
    TIME_ATTRIBUTES,
    bare,
    compact,
    converted_for,
    like,
    make_duration,
    make_time,
    restored,
    time_names,
    zone_name,
)
from rlite.runtime.attributes import inherits, set_attr
from rlite.runtime.build import name_attrs
from rlite.runtime.coerce import as_doubles
from rlite.runtime.frames import row_count
from rlite.runtime.subassign import assign_subset, assign_subset2
from rlite.runtime.subset import subset, subset2
from rlite.runtime.values import Array, Double, RList, length

_KEPT = frozenset(TIME_ATTRIBUTES)
_CLASSES = ("POSIXct", "POSIXlt", "difftime")


def _also(generic: str) -> tuple[str, ...]:
    """The names of a method for the classes other than Date."""
    return tuple(f"{generic}.{each}" for each in _CLASSES)


def _again(x: Value, values: Value) -> Any:
    """Numbers taken from `x`, as the same class."""
    return restored(x, like(compact(x), values))


def _component(x: Value, dots: Dots) -> str | None:
    """The part of a `POSIXlt` that a subscript such as "year" names."""
    name = dots.values[-1] if dots.values else None
    return name if isinstance(x, RList) and isinstance(name, str) and name in x else None


@method("`[.Date`(x, ..., drop = TRUE)", aliases=_also("["))
def subset_times(x: Value, dots: Subscripts, drop: bool) -> Any:
    """Some of the dates, times or durations."""
    if type(x) is Double and _KEPT.issuperset(x.attrs or ()) and len(dots.values) == 1:
        place = dots.values[0]
        if type(place) in (int, float) and 1 <= place <= len(x.data):  # the quick way, for loops
            return Double(np.array([x.data.item(int(place) - 1)]), x.attrs)
    if len(dots) == 2 and (name := _component(x, dots)) and isinstance(x, RList):
        return subset(x[name], dots.values[:1])
    return _again(x, subset(bare(compact(x)), dots.values, drop))


@method("`[[.Date`(x, ..., drop = TRUE)", aliases=("[[.POSIXct", "[[.POSIXlt"), ignore=("drop",))
def one_time(x: Value, dots: Subscripts) -> Any:
    """One of the dates, times or durations."""
    if (name := _component(x, dots)) and isinstance(x, RList):
        return x[name]
    return _again(x, subset2(bare(compact(x)), dots.without("exact").values))


@method("`[<-.Date`(x, ..., value)", aliases=_also("[<-"))
def replace_times(x: Value, dots: Subscripts, value: Value) -> Any:
    """Replace some dates, times or durations; text is converted first."""
    if not length(value):
        return x
    return _again(x, assign_subset(bare(compact(x)), dots.values, converted_for(x, value)))


@method("`[[<-.POSIXlt`(x, ..., value)")
def replace_one_time(x: RList, dots: Subscripts, value: Value) -> Any:
    """Replace one time, or one part such as "year" of all of them."""
    if _component(x, dots):
        return assign_subset2(x, dots.values, value)
    return replace_times(x, dots, value)


@method("c.Date(..., recursive = FALSE)", aliases=_also("c"), ignore=("recursive",))
def join_times(r: Evaluator, dots: Dots) -> Any:
    """Join dates, times or durations; each is converted to the class of the first."""
    first = model = dots.values[0]
    if inherits(first, "difftime"):
        model = make_duration(None, common_units(dots.values))
    elif inherits(first, "POSIXt"):
        zones = {zone_name(x) for x in dots}
        model = make_time(None, zones.pop() or None if len(zones) == 1 else None)
    parts = Dots([converted_for(model, x) for x in dots], dots.names)
    return restored(first, like(model, r.call("c", parts)))


def _declare_keeping_class(generic: str, classes: tuple[str, ...], formals: str = "x, ...") -> None:
    @method(
        f"`{generic}.{classes[0]}`({formals})",
        aliases=tuple(f"{generic}.{each}" for each in classes[1:]),
    )
    def keep_class(r: Evaluator, x: Value, dots: Dots) -> Any:
        """As for numbers, with a result of the same class."""
        return _again(x, r.call(generic, bare(compact(x)), dots))


for _generic in ("rep", "length<-", "unique"):
    _declare_keeping_class(_generic, ("Date", *_CLASSES))
for _generic in ("sort", "rev"):
    _declare_keeping_class(_generic, ("POSIXlt",))


def _declare_on_instants(generic: str) -> None:
    @method(f"{generic}.POSIXlt(x, ...)")
    def on_instants(r: Evaluator, x: Value, dots: Dots) -> Value:
        """As for the same times as a `POSIXct`."""
        return r.call(generic, bare(compact(x)), dots)


for _generic in (
    "is.na",
    "is.nan",
    "is.finite",
    "is.infinite",
    "anyNA",
    "duplicated",
    "anyDuplicated",
    "as.double",
):
    _declare_on_instants(_generic)


@method("as.list.Date(x, ...)", aliases=_also("as.list"))
def list_times(x: Value, dots: Dots) -> RList:
    """A list with one date, time or duration in each element."""
    times = bare(compact(x))
    return RList([_again(x, item) for item in times.elements()], name_attrs(times.names))


@method("is.numeric.Date(x)", aliases=("is.numeric.POSIXt", "is.numeric.difftime"))
def is_not_numeric(x: Value) -> bool:
    """Dates, times and durations do not count as numbers."""
    return False


@method("xtfrm.Date(x)", aliases=_also("xtfrm"))
def time_order(x: Value) -> Array:
    """Numbers that sort as the dates, times or durations do."""
    return as_doubles(compact(x))


@method("length.POSIXlt(x)")
def count_times(x: Value) -> int:
    """How many times there are."""
    return row_count(x)


@method("names.POSIXlt(x)")
def get_time_names(x: Value) -> Array | None:
    """The names of the times."""
    return time_names(x)


@method("`names<-.POSIXlt`(x, value)")
def set_time_names(x: RList, value: Value) -> Any:
    """Name the times."""
    return assign_subset2(x, ["year"], set_attr(x["year"], "names", value))
