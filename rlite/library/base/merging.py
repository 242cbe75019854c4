"""Joining two data frames by their common columns."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.threads import BLOCK, LONG, gathered, in_threads
from rlite.library.api import (
    MISSING,
    DataFrame,
    Dots,
    Evaluator,
    Missing,
    Promise,
    RError,
    Strings,
    Value,
    generic,
    method,
    warn,
)
from rlite.library.base.frame_binding import bind_rows
from rlite.library.base.frame_indexing import class_last, column_names
from rlite.runtime.attributes import is_object
from rlite.runtime.build import boxed, strings
from rlite.runtime.code import Symbol
from rlite.runtime.coerce import as_integers, as_logicals, as_vector
from rlite.runtime.combine import combine
from rlite.runtime.errors import check_length
from rlite.runtime.factors import is_factor
from rlite.runtime.frames import is_frame, make_frame, row_count, row_names, take_all_rows
from rlite.runtime.ordering import match, match_items, order, row_codes
from rlite.runtime.subset import take
from rlite.runtime.values import Array, Character, Integer, Logical, RList, Vector

Columns = list[tuple[str, Any]]

generic(__name__, "merge(x, y, ...)")


def _key_places(frame: RList, by: Value) -> list[int]:
    """The zero-based key columns; -1 stands for the row names."""
    keys = as_vector(by)
    if isinstance(keys, Character):
        names = ["row.names", *column_names(frame)]
        if wrong := [key for key in keys.data.tolist() if names.count(key) != 1]:
            what = "a uniquely valid column" if len(wrong) == 1 else "uniquely valid columns"
            raise RError(f"'by' must specify {what}")
        places = [names.index(key) - 1 for key in keys.data.tolist()]
    elif isinstance(keys, Logical) and len(keys):
        if len(keys) != len(frame):
            raise RError("'by' must match number of columns")
        places = np.flatnonzero(as_logicals(keys) == 1).tolist()
    else:
        places = [number - 1 for number in as_integers(keys).tolist()]
        if any(not -1 <= place < len(frame) for place in places):
            raise RError("'by' must match numbers of columns")
    return list(dict.fromkeys(places))


def _keys_and_rest(frame: RList, by: Value) -> tuple[Columns, Columns]:
    places, items = _key_places(frame, by), frame.items()
    keys = [items[p] if p >= 0 else ("Row.names", row_names(frame)) for p in places]
    return keys, [item for place, item in enumerate(items) if place not in places]


def _joint_key(r: Evaluator, left: Value, right: Value) -> Vector:
    sides = (left, right)
    as_text = any(is_factor(side) or isinstance(boxed(side), Character) for side in sides)
    plain = [r.call("as.character", s) if as_text and is_object(s) else s for s in sides]
    return as_vector(combine(plain, use_names=False))


def _sort_columns(tables: list[Array]) -> None:
    """Sort each column of the first table in place, and move the others' cells likewise."""
    moves = np.ascontiguousarray(tables[0].T).argsort(kind="stable")
    moves += np.arange(len(moves))[:, None] * len(tables[0])
    for table in tables:
        table.T[...] = table.T.take(moves)


def _shell_order(codes: Array) -> Array:
    """The order that Shell's sort with Knuth's gaps leaves. It decides how R's result lists ties.

    An insertion sort with a gap is a stable sort of each column of a table that many columns wide.
    """
    count, gap = len(codes), 1
    while gap <= count // 9:
        gap = 3 * gap + 1
    top = int(codes.max(initial=0)) + 1
    keys = np.full(count + gap, top, np.min_scalar_type(top))
    keys[:count], places = codes, np.arange(count + gap, dtype=np.int32)
    while gap:
        tables = [each[: -(-count // gap) * gap].reshape(-1, gap) for each in (keys, places)]
        step = max(BLOCK // max(len(tables[0]), 1), 1)  # columns, which stay in the cache
        parts = [[table[:, at : at + step] for table in tables] for at in range(0, gap, step)]
        list((in_threads if count >= LONG else map)(_sort_columns, parts))
        gap //= 3
    return places[:count]


def _rows_by_rank(ranks: Array, sizes: Array, shows_lone: bool) -> Array:
    """`_shell_order`; in one pass if no ties matter. `sizes` counts the ranks from 1."""
    if (sizes > 1).any() or (shows_lone and len(ranks) > len(sizes)):
        return _shell_order(ranks)
    places = np.empty(int(ranks.max(initial=0)) + 1, np.int32)
    places[ranks] = np.arange(len(ranks), dtype=np.int32)
    return np.concatenate(
        ((ranks == 0).nonzero()[0], places[1:]), dtype=np.int32, casting="same_kind"
    )


def _matching_rows(
    codes: Array, split: int, usable: Array, kept: tuple[bool, bool], sort: bool
) -> tuple[Array, Array, Array, Array]:
    """The rows of x and of y that pair up, and those of each that have no partner."""
    sides = codes[:split], codes[split:]
    counts = [np.bincount(side, minlength=len(usable)) for side in sides]
    shared = usable & (counts[0] > 0) & (counts[1] > 0)
    ranks = (np.cumsum(shared) * shared).astype(np.min_scalar_type(len(shared)))
    x_sizes, y_sizes = sizes = [count[shared] for count in counts]
    # The order of lone rows shows unless they are dropped, or are to be sorted by distinct keys.
    shows = [
        own and not (sort and n.max(initial=0) < 2) for own, n in zip(kept, counts, strict=True)
    ]
    left, right = map(_rows_by_rank, (ranks.take(side) for side in sides), sizes, shows)
    x_alone, y_alone = len(left) - x_sizes.sum(), len(right) - y_sizes.sum()
    if (y_sizes == 1).all():
        return left[x_alone:], right[y_alone:].repeat(x_sizes), left[:x_alone], right[:y_alone]
    runs = np.repeat(y_sizes, x_sizes)  # for each row of x, how many rows of y it meets
    total = check_length(runs.sum())
    starts = np.repeat(np.cumsum(y_sizes) - y_sizes, x_sizes) - (np.cumsum(runs) - runs)
    y_rows = right[y_alone:][np.arange(total) + np.repeat(starts, runs)]
    return np.repeat(left[x_alone:], runs), y_rows, left[:x_alone], right[:y_alone]


def _suffixed(
    left: Columns, right: Columns, keys: list[str], suffixes: Array, no_dups: bool
) -> list[str]:
    x_names, y_names = ([name for name, _ in side] for side in (left, right))
    both = set(x_names) & set(y_names)
    clashing = both | set(keys) if no_dups else both
    names = keys + [name + suffixes[0] * (name in both) for name in x_names]
    names += [name + suffixes[1] * (name in clashing) for name in y_names]
    firsts = match_items(names, names).tolist()
    if repeats := [f"‘{name}’" for place, name in enumerate(names) if firsts[place] != place]:
        subject = "name {} is" if len(repeats) == 1 else "names {} are"
        warn(f"column {subject.format(', '.join(repeats))} duplicated in the result")
    return names


def _pair_order(r: Evaluator, distinct: list[Vector], codes: Array, rows: Array) -> Array:
    """Matched pairs sort by their key; several keys sort as one string."""
    has_few_ties = len(rows) <= len(distinct[0])
    if has_few_ties:
        distinct = [take(key, codes.take(rows).astype(np.intp)) for key in distinct]
    text = distinct[0] if len(distinct) == 1 else as_vector(r.call("paste", *distinct, sep="\r"))
    if has_few_ties:
        return order([text])
    ranks = np.empty(len(text), dtype=np.int32)
    ranks[order([text])] = np.arange(len(text))
    return order([Integer(gathered(ranks.take(codes), rows))])


def _taken(columns: Columns, rows: Array) -> list[Any]:
    has_na = bool(len(rows) and rows.min() < 0)
    return take_all_rows(
        [column for _, column in columns], rows.astype(np.intp, copy=False), has_na
    )


def _paired_rows(
    r: Evaluator,
    keys: list[Vector],
    split: int,
    incomparables: Value,
    kept: tuple[bool, bool],
    sort: bool,
) -> list[Array]:
    """`_matching_rows`, with the lone ones of the `kept` sides; without any, pairs are sorted."""
    codes, first = row_codes(keys)
    codes, keys[:] = codes.astype(np.int32), [take(key, first) for key in keys]
    usable = match(keys[0], incomparables) < 0
    x_rows, y_rows, *alone = _matching_rows(codes, split, usable, kept, sort)
    alone = [rows[: len(rows) * is_kept] for rows, is_kept in zip(alone, kept, strict=True)]
    if sort and not any(map(len, alone)):
        places = _pair_order(r, keys, codes, x_rows)
        x_rows, y_rows = x_rows.take(places), y_rows.take(places)
    return [x_rows, y_rows, *alone]


def _as_frame(r: Evaluator, table: Value, name: str) -> Any:
    """A vector becomes one column of this name."""
    return table if is_frame(table) else r.call("as.data.frame", Promise.of(table, Symbol(name)))


@method(
    "merge.data.frame(x, y, by = intersect(names(x), names(y)), by.x = by, by.y = by, all = FALSE,"
    ' all.x = all, all.y = all, sort = TRUE, suffixes = c(".x", ".y"), no.dups = TRUE,'
    " incomparables = NULL, ...)",
    ignore=("all",),  # it acts through the defaults of all.x and all.y
)
def merge_frames(
    r: Evaluator,
    x: DataFrame,
    y: Value,
    by: Value | Missing,
    by_x: Value | Missing,
    by_y: Value | Missing,
    all_x: bool,
    all_y: bool,
    sort: bool,
    suffixes: Strings,
    no_dups: bool,
    incomparables: Value,
) -> RList:
    """Join the rows of two data frames whose key columns are equal; `all` keeps the others too."""
    y = _as_frame(r, y, "y")
    if by is MISSING:
        shared = set(column_names(y))
        by = strings([name for name in column_names(x) if name in shared])
    x_keys, x_rest = _keys_and_rest(x, by if by_x is MISSING else by_x)
    y_keys, y_rest = _keys_and_rest(y, by if by_y is MISSING else by_y)
    if len(x_keys) != len(y_keys):
        raise RError("'by.x' and 'by.y' specify different numbers of columns")
    names = _suffixed(x_rest, y_rest, [name for name, _ in x_keys], suffixes, no_dups)
    if not x_keys:
        y_rows, x_rows = np.divmod(
            np.arange(check_length(row_count(x) * row_count(y))), max(row_count(x), 1)
        )
        return make_frame(zip(names, _taken(x_rest, x_rows) + _taken(y_rest, y_rows), strict=True))
    if incomparables is not None and len(x_keys) > 1:
        raise RError("'incomparables' is supported only for merging on a single column")
    keys = [_joint_key(r, a, b) for (_, a), (_, b) in zip(x_keys, y_keys, strict=True)]
    pairs = _paired_rows(r, keys, row_count(x), incomparables, (all_x, all_y), sort)
    x_rows, y_rows, x_alone, y_alone = pairs
    key_columns = _taken(x_keys, np.concatenate((x_rows, x_alone)))
    if len(y_alone):
        key_columns = _with_keys_of_y(r, key_columns, _taken(y_keys, y_alone))
    if len(x_alone) or len(y_alone):
        x_rows = np.concatenate((x_rows, x_alone, np.full(len(y_alone), -1)))
        y_rows = np.concatenate((y_rows, np.full(len(x_alone), -1), y_alone))
        if sort:
            places = as_integers(r.call("order", *key_columns)) - 1
            x_rows, y_rows = x_rows[places], y_rows[places]
            key_columns = take_all_rows(key_columns, places)
    columns = key_columns + _taken(x_rest, x_rows) + _taken(y_rest, y_rows)
    return class_last(make_frame(zip(names, columns, strict=True)))


def _with_keys_of_y(r: Evaluator, of_x: list[Any], of_y: list[Any]) -> list[Any]:
    frames = [
        make_frame((str(k), column) for k, column in enumerate(side)) for side in (of_x, of_y)
    ]
    return bind_rows(r, Dots(frames)).data


@method("merge.default(x, y, ...)")
def merge_default(r: Evaluator, x: Value, y: Value, dots: Dots) -> Value:
    """Join two tables, as data frames, by their common columns."""
    return r.call("merge.data.frame", _as_frame(r, x, "x"), y, dots)
