"""Reading the rows, columns and cells of a data frame."""

from __future__ import annotations

import contextlib
from bisect import bisect_left

import numpy as np

from rlite.interpreter.parameters import to_bool
from rlite.library.api import MISSING, Evaluator, Missing, RError, Subscripts, Value, method, warn
from rlite.runtime.attributes import dim_of
from rlite.runtime.build import from_array, strings
from rlite.runtime.coerce import as_strings
from rlite.runtime.frames import (
    make_unique,
    row_count,
    row_names,
    take_column_rows,
    take_rows,
)
from rlite.runtime.ordering import match
from rlite.runtime.subscripts import Positions, positions
from rlite.runtime.subset import subset2
from rlite.runtime.values import (
    Character,
    RList,
    label_position,
)

_FEW = 20
_LAST = ["row.names", "class"]


def column_names(x: RList) -> list[str]:
    names = x.names
    return [""] * len(x) if names is None else names.tolist()


def class_last(x: RList) -> RList:
    """Subsetting leaves the attributes in this order, which `dput` shows."""
    if list(x.attrs or ())[-2:] == _LAST:
        return x
    attrs = dict(x.attrs or {})
    for name in _LAST:
        if name in attrs:
            attrs[name] = attrs.pop(name)
    return RList(x.data, attrs)


def take_columns(x: RList, at: list[int]) -> RList:
    """The data frame of the columns at zero-based positions."""
    names = column_names(x)
    attrs = {
        "names": strings(make_unique([names[place] for place in at])),
        "class": x.attr("class"),
        "row.names": x.attr("row.names"),
    }
    return RList([x.data[place] for place in at], attrs)


def _column_positions(x: RList, j: Value) -> list[int]:
    if type(j) is str and j and (place := x.position(j)) >= 0:
        return [place]
    if (type(j) is float or type(j) is int) and 1 <= j <= len(x.data):
        return [int(j) - 1]
    if type(j) is Character and len(j) <= _FEW and all(wanted := j.data.tolist()):
        with contextlib.suppress(ValueError):
            return list(map(column_names(x).index, wanted))
    at: list[int] = positions(j, len(x), x).at.tolist()
    if at and (min(at) < 0 or max(at) >= len(x)):
        raise RError("undefined columns selected")
    return at


def _is_absent_column(x: RList, j: Value) -> bool:
    return j not in x if isinstance(j, str) else isinstance(j, (int, float)) and j >= len(x) + 1


def _only_extension(ordered: list[str], start: str) -> str | None:
    """The name among sorted ones that starts so, if just one does."""
    place = bisect_left(ordered, start)
    found = [name for name in ordered[place : place + 2] if name.startswith(start)]
    return found[0] if start and len(found) == 1 else None


def _row_positions(x: RList, i: Value) -> Positions:
    count = row_count(x)
    if not isinstance(i, (str, Character)):
        return positions(i, count).within(count)
    names = row_names(x)
    if type(i) is str and type(names) is Character and (place := label_position(names, i)) >= 0:
        return Positions(np.array([place]), False, count)
    wanted = as_strings(i)
    at = match(Character(wanted), names)
    if len(absent := (at < 0).nonzero()[0]):
        ordered = sorted(filter(None, names.data.tolist()))
        whole = [_only_extension(ordered, start or "") for start in wanted[absent].tolist()]
        at[absent] = match(strings(whole), names)
    return Positions(at, bool(len(absent) and (at < 0).any()), count)


@method("`[.data.frame`(x, ..., drop)")
def subset_frame(r: Evaluator, x: RList, dots: Subscripts, drop: bool | Missing) -> Value:
    """Rows and columns of a data frame; with one subscript, columns."""
    if len(dots.values) < 2:
        index = dots.values[0] if len(dots) else MISSING
        if drop is not MISSING:
            warn("'drop' argument will be ignored")
        if len(dim_of(index) or ()) == 2:
            return r.call("[", r.call("as.matrix", x), index)
        return x if index is MISSING else class_last(take_columns(x, _column_positions(x, index)))
    i, j, *others = dots.values
    if others:
        if len(others) > 1 or drop is not MISSING:
            raise RError("incorrect number of dimensions")
        drop = drop if others[0] is MISSING else to_bool(others[0], "drop")
    if j is not MISSING:
        if i is not MISSING and drop is not False and _is_absent_column(x, j):
            return None
        at = _column_positions(x, j)
        if i is MISSING and len(at) == 1 and drop is not False:
            return x.data[at[0]]
        x = (
            take_columns(x, at)
            if len(at) != 1 or drop is False
            else RList([x.data[at[0]]], x.attrs)
        )
    rows = None if i is MISSING else _row_positions(x, i)
    if len(x) == 1 and drop is not False:
        return x.data[0] if rows is None else take_column_rows(x.data[0], rows.at, rows.has_na)
    if rows is not None:
        x = class_last(take_rows(x, rows.at, rows.has_na))
    if drop is True and len(x) and row_count(x) == 1:
        return x.with_attrs({"class": None, "row.names": None})
    return x


@method("`[[.data.frame`(x, ..., exact = TRUE)")
def frame_element(r: Evaluator, x: RList, dots: Subscripts, exact: bool) -> Value:
    """One column of a data frame; with two subscripts, one cell."""
    if len(dots) != 2:
        return subset2(x, dots.values, exact)
    i, j = dots.values
    if isinstance(i, (str, Character)):
        i = from_array(_row_positions(x, i).at + 1)
    return r.call("[[", subset2(x, (j,), exact), i)
