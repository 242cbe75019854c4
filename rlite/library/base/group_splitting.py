"""Splitting data by factors, and putting the parts back."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np

from rlite.estimation.arrays import distinct
from rlite.estimation.hashing import key_places
from rlite.library.api import (
    MISSING,
    Dots,
    Evaluator,
    RError,
    Value,
    builtin,
    generic,
    method,
    warn,
)
from rlite.library.base.factors import as_factor, observed_factor, relabelled
from rlite.library.base.groups import (
    Groups,
    case_count,
    cell_codes,
    formula_variables,
    frame_pieces,
    group_numbers,
    pieces,
)
from rlite.runtime.arithmetic import recycle
from rlite.runtime.attributes import attr, inherits, is_object
from rlite.runtime.build import (
    boxed,
    name_attrs,
    string_array,
)
from rlite.runtime.combine import combine
from rlite.runtime.factors import (
    drop_unused_levels,
    factor_of,
    levels_of,
    make_factor,
)
from rlite.runtime.frames import (
    is_frame,
    row_count,
    take_column_rows,
)
from rlite.runtime.ordering import one_based
from rlite.runtime.runs import Runs
from rlite.runtime.subassign import assign_subset
from rlite.runtime.values import (
    Atomic,
    Integer,
    RList,
    Vector,
    length,
)

_MANY_GROUPS = 64


def interact(items: Sequence[Value], drop: bool, sep: str, lex_order: bool) -> Integer:
    """The factor of the combinations of several."""
    if not items:
        raise RError("No factors specified")
    groups = [as_factor(item) for item in items]
    count = max(map(len, groups))
    if any(len(group) and count % len(group) for group in groups):
        warn("longer object length is not a multiple of shorter object length")
    count *= all(map(len, groups))
    groups = [Integer(recycle(group.data, count), group.attrs) for group in groups]
    result, *others = groups[::-1] if lex_order else groups
    result = factor_of(result.data, levels_of(result), False, None)
    for group in others:
        cells, (inner, outer) = cell_codes([result, group])
        is_sparse = drop and inner * outer > count
        used = distinct(cells[cells >= 0]) if is_sparse else np.arange(inner * outer)
        parts = (levels_of(result)[used % max(inner, 1)], levels_of(group)[used // max(inner, 1)])
        texts = [
            sep.join(["NA" if text is None else text for text in pair])
            for pair in zip(*(parts[::-1] if lex_order else parts), strict=True)
        ]
        codes = key_places(cells, used) if is_sparse else cells
        result = relabelled(make_factor(codes, None), string_array(texts))
    return drop_unused_levels(result) if drop else result


@builtin('interaction(..., drop = FALSE, sep = ".", lex.order = FALSE)')
def interaction(dots: Dots, drop: bool, sep: str, lex_order: bool) -> Integer:
    """A factor with a level for each combination of the levels of several."""
    items = dots.values
    is_list = len(items) == 1 and isinstance(items[0], RList)
    return interact(items[0].data if is_list else items, drop, sep, lex_order)


def _split_factor(f: Value, drop: bool, sep: str = ".", lex_order: bool = False) -> Integer:
    if isinstance(f, RList) and not inherits(f, "POSIXlt"):
        return interact(f.data, drop, sep, lex_order)
    return observed_factor(f) if drop else as_factor(f)


def _split_rows(group: Integer, count: int) -> Groups:
    if count and not len(group):
        raise RError("group length is 0 but data length > 0")
    if count and count % len(group):
        warn("data length is not a multiple of split variable")
    return Groups(recycle(group_numbers(group), count), len(levels_of(group)))


generic(__name__, "split(x, f, drop = FALSE, ...)")
generic(__name__, "`split<-`(x, f, drop = FALSE, ..., value)")


@method('split.default(x, f, drop = FALSE, sep = ".", lex.order = FALSE, ...)')
def split(r: Evaluator, x: Value, f: Value, drop: bool, sep: str, lex_order: bool) -> RList:
    """A list with the elements or rows of `x` for each level of a factor."""
    group = _split_factor(f, drop, sep, lex_order)
    rows = _split_rows(group, length(x) if is_frame(x) else case_count(x))
    if isinstance(x, Atomic) and not x.attrs and len(rows.sizes) >= _MANY_GROUPS:
        runs = Runs(x.plain(rows.lined_up(x.data)), rows.sizes)
        return runs.as_list(name_attrs(levels_of(group)))
    parts = [r.call("[", x, at + 1) for at in rows.rows()] if is_frame(x) else pieces(r, x, rows)
    return RList(parts, name_attrs(levels_of(group)))


@method('split.data.frame(x, f, drop = FALSE, sep = ".", lex.order = FALSE, ...)')
def split_frame(r: Evaluator, x: Value, f: Value, drop: bool, sep: str, lex_order: bool) -> RList:
    """A list with the rows of a data frame for each level of a factor, or of a formula's terms."""
    f = formula_variables(r, f, x) if inherits(f, "formula") else f
    group = _split_factor(f, drop, sep, lex_order)
    parts = frame_pieces(r, x, _split_rows(group, row_count(x)))
    return RList(parts, name_attrs(levels_of(group)))


def _are_exact_parts(x: Value, value: Vector, groups: Groups) -> bool:
    """Whether `value` has a plain vector to fit each group of the plain vector `x`."""
    if not isinstance(value, RList) or not len(groups.places):
        return False
    is_plain = all(isinstance(boxed(v), Atomic) and not is_object(v) for v in (x, *value.data))
    return is_plain and list(map(length, value.data)) == groups.sizes.tolist()


@method("`split<-.default`(x, f, drop = FALSE, ..., value)", aliases=("split<-.data.frame",))
def assign_split(r: Evaluator, x: Value, f: Value, drop: bool, value: Vector) -> Value:
    """Replace each group of `x` by the matching element of a list."""
    f = formula_variables(r, f, x) if inherits(f, "formula") else f
    rows = _split_rows(_split_factor(f, drop), case_count(x))
    if _are_exact_parts(x, value, rows):
        joined = combine(value.data, use_names=False)
        return assign_subset(x, (one_based(rows.places),), joined)
    for at, item in zip(rows.rows(), itertools.cycle(value.elements()), strict=False):
        x = r.call("[<-", x, at + 1, *[MISSING] * is_frame(x), value=item)
    return x


@builtin("unsplit(value, f, drop = FALSE)")
def unsplit(r: Evaluator, value: RList, f: Value, drop: bool) -> Value:
    """Put the groups that `split` made back in their places."""
    group = _split_factor(f, drop)
    if not len(value):
        raise RError("subscript out of bounds")
    first = value.data[0] if is_frame(value.data[0]) else r.call("[", value.data[0], 0)
    blank = take_column_rows(first, np.full(len(group), -1), True)
    if is_frame(blank):
        names = unsplit(r, RList([attr(part, "row.names") for part in value.data]), f, drop)
        blank = r.call("row.names<-", blank, names)
    return assign_split(r, blank, f, drop, value)
