"""Joining data frames one below the other, or side by side."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rlite.library.api import Dots, Evaluator, LazyDots, RError, Value, method, warn
from rlite.library.base.factor_methods import combine_factors
from rlite.library.base.factors import factor_in_given_order, with_levels
from rlite.library.base.frame_building import data_frame
from rlite.library.base.frame_conversion import matrix_as_frame
from rlite.library.base.frame_indexing import column_names
from rlite.runtime.arithmetic import recycle
from rlite.runtime.attributes import (
    dim_of,
    inherits,
    is_object,
    label_strings,
    most_attrs,
)
from rlite.runtime.build import boxed, name_attrs, string_array, strings
from rlite.runtime.coerce import as_strings, as_vector
from rlite.runtime.combine import combine
from rlite.runtime.deferred import RowNumbers, deferred, integer_range
from rlite.runtime.factors import as_factor, is_factor, levels_of
from rlite.runtime.frames import is_frame, make_frame, make_unique, row_count, take_column_rows
from rlite.runtime.ordering import first_places, match_items
from rlite.runtime.values import Atomic, Character, Integer, RList, Vector, length


class Part(NamedTuple):
    """The rows that one argument of `rbind` adds."""

    columns: list[Any]
    size: int
    tag: str | None
    rows: Vector | None  # of a data frame
    is_vector: bool = False  # its tag is a row name only if some other row has a name


def _matched_columns(items: RList, names: list[str]) -> list[Any]:
    own = items.names
    if own is None or (given := own.tolist()) == names or not any(given):
        return items.data
    if sorted(given) != sorted(names):
        raise RError("names do not match previous names")
    return [items.data[place] for place in match_items(names, given).tolist()]


def _part(item: Value, tag: str | None, names: list[str], number: int) -> Part:
    x = as_vector(item)
    if not isinstance(x, RList):
        x = x.replace_attrs(None) if is_factor(x) else x
        if len(x) > len(names) or len(names) % len(x):
            warn(f"number of columns of result, {len(names)}, is not a multiple of vector length"
                 f" {len(x)} of arg {number}")  # fmt: skip
        x = x.with_attrs({"names": None}) if x.attrs else x
        places = recycle(np.arange(len(x)), len(names))[:, None]
        return Part([take_column_rows(x, at) for at in places], 1, tag, None, True)
    if is_frame(x):
        if len(x) != len(names):
            raise RError("numbers of columns of arguments do not match")
        return Part(_matched_columns(x, names), row_count(x), tag, boxed(x.attr("row.names")))
    if len(set(map(length, x.data))) > 1:
        raise RError("invalid list argument: all variables should have the same length")
    columns = _matched_columns(x, names) if len(x) == len(names) else x.data
    return Part([columns[k % len(x)] for k in range(len(names))], length(x.data[0]), tag, None)


def _has_attributes_of(model: Vector, x: Value) -> bool:
    """Whether `x` is a factor with just the levels and the class that `model` has."""
    if not isinstance(x, Integer) or not x.attrs or len(x.attrs) != 2:
        return False
    if x.attrs == model.attrs:
        return True
    return x.classes == model.classes and levels_of(x).tolist() == levels_of(model).tolist()


def _stacked_factor(items: list[Any], parts: Sequence[Part]) -> Value:
    """Data frames add their labels to the levels; a vector or list must use those that exist."""
    first = boxed(items[0])
    if all(_has_attributes_of(first, item) for item in items) and is_factor(first):
        return Integer(np.concatenate([item.data for item in items]), first.attrs)
    groups = [x if is_factor(x) else factor_in_given_order(as_strings(x)) for x in items]
    levels = dict.fromkeys(
        text
        for item, group, part in zip(items, groups, parts, strict=True)
        if is_factor(item) or (part.rows is not None and isinstance(boxed(item), Character))
        for text in levels_of(group).tolist()
    )
    joined = as_factor(combine_factors(Dots(groups), True))
    if any(text not in levels for text in levels_of(joined).tolist()):
        warn("invalid factor level, NA generated")
    ordered = all(inherits(item, "ordered") for item in items if is_factor(item))
    return with_levels(joined, string_array(list(levels)), ordered)


def stacked(r: Evaluator, items: list[Any]) -> Any:
    """Vectors, matrices or data frames one below the other, with the class of the first."""
    first = boxed(items[0])
    if isinstance(first, Atomic) and all(type(x) is first.plain and not x.attrs for x in items):
        return first.plain(np.concatenate([item.data for item in items]))
    if is_frame(first) or len(dim_of(first) or ()) == 2:
        joined = r.call("rbind", *items)
        return joined if is_frame(first) else joined.with_attrs({"class": first.attr("class")})
    classes = first.classes
    if classes in ((), ("ts",), ("table",), ("AsIs",)):
        plain = [Character(label_strings(item)) if is_factor(item) else item for item in items]
        joined = as_vector(combine(plain, use_names=False))
        return joined.with_attrs({"class": first.attr("class")}) if "AsIs" in classes else joined
    if all(is_object(item) and item.attrs == first.attrs for item in items):
        return as_vector(combine(items, use_names=False)).replace_attrs(most_attrs(first))
    start = row_count(first)
    for item in items[1:]:
        end = start + row_count(item)
        first, start = r.call("[<-", first, np.arange(start, end) + 1, value=item), end
    return first


def _is_counting(rows: Vector) -> bool:
    return isinstance(rows, RowNumbers) or (
        isinstance(rows, Integer)
        and rows.data.tobytes() == np.arange(1, len(rows) + 1, dtype=np.int32).tobytes()
    )


def _stacked_row_names(parts: Sequence[Part]) -> Vector:
    if not any(part.tag or not (part.rows is None or _is_counting(part.rows)) for part in parts):
        return RowNumbers(sum(part.size for part in parts))
    labels: list[Vector] = []
    count, is_counting = 0, True
    for part in parts:
        rows: Vector = RowNumbers(part.size) if part.rows is None else part.rows
        if part.tag:
            own = [f"{part.tag}.{name}" for name in rows.data.tolist()]
            rows = strings(own if part.size > 1 else [part.tag])
            is_counting = is_counting and part.is_vector
        elif part.is_vector or (is_counting and _is_counting(rows)):
            rows = integer_range(range(count + 1, count + part.size + 1))
        else:
            is_counting = False
        labels.append(rows)
        count += part.size
    if is_counting:
        return RowNumbers(count)
    joined = as_vector(combine(labels))
    if len(first_places(joined)) == count:
        return joined
    return deferred(
        Character, count, lambda: string_array(make_unique(as_strings(joined).tolist(), ""))
    )


def _unfolded(r: Evaluator, item: Value, as_factors: bool) -> Any:
    """A matrix as a data frame, in which a two-way table has a row for each cell."""
    if len(dim_of(item) or ()) != 2:
        return item
    if inherits(item, "table"):
        return r.call("as.data.frame", item, stringsAsFactors=as_factors)
    return matrix_as_frame(as_vector(item), None, False, as_factors)


def _template(r: Evaluator, items: Sequence[Value]) -> RList:
    """The data frame that gives the result its names, classes and levels."""
    for item in items:
        if isinstance(item, RList) and is_frame(item):
            return item
    first = as_vector(items[0])
    return data_frame(r, Dots([first] if isinstance(first, RList) else first.elements()))


@method(
    "rbind.data.frame(..., deparse.level = 1, make.row.names = TRUE, stringsAsFactors = FALSE,"
    " factor.exclude = TRUE)",
    ignore=("deparse.level",),
)
def bind_rows(
    r: Evaluator, dots: Dots, make_row_names: bool = True, stringsasfactors: bool = False
) -> RList:
    """Put data frames, lists or vectors one below the other; columns are matched by name."""
    given = [(tag, _unfolded(r, x, stringsasfactors)) for tag, x in dots.items() if length(x)]
    filled = [(tag, item) for tag, item in given if not is_frame(item) or row_count(item)]
    if not filled:
        return given[0][1] if given else make_frame([])
    template = _template(r, [item for _, item in filled])
    names = column_names(template)
    parts = [_part(item, tag, names, k + 1) for k, (tag, item) in enumerate(filled)]
    columns = []
    for place, model in enumerate(template.data):
        items = [part.columns[place] for part in parts]
        if is_factor(model):
            columns.append(_stacked_factor(items, parts))
        elif items[0] is model or not is_object(model):
            columns.append(stacked(r, items))
        else:
            columns.append(stacked(r, [take_column_rows(model, np.arange(0)), *items]))
    rows = _stacked_row_names(parts) if make_row_names else RowNumbers(sum(p.size for p in parts))
    attrs = {key: value for key, value in (template.attrs or {}).items() if key != "class"}
    if not any(is_frame(item) for _, item in filled):  # R makes the frame of finished columns
        labels = filled[0][1].attr("names") if isinstance(filled[0][1], RList) else None
        whole = Dots([RList(columns, name_attrs(labels))])
        template = data_frame(r, whole, stringsasfactors=stringsasfactors)
        columns, attrs["names"] = template.data, template.attr("names")
    return RList(columns, {**attrs, "row.names": rows, "class": template.attr("class")})


@method("cbind.data.frame(..., deparse.level = 1)", ignore=("deparse.level",))
def bind_columns(r: Evaluator, dots: LazyDots) -> Value:
    """Put data frames, matrices and vectors side by side."""
    return r.call("data.frame", dots, check_names=False)
