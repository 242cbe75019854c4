"""The cases in each group, and the parts of a value that they pick out."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from rlite.estimation.sorting import stable_order
from rlite.estimation.threads import LONG, gathered, tally
from rlite.interpreter.builtin import Builtin
from rlite.interpreter.mapping import mapped_over_runs
from rlite.interpreter.repeated import repeated_caller
from rlite.library.api import (
    MISSING,
    Dots,
    Evaluator,
    RError,
    Value,
)
from rlite.library.base.frame_indexing import class_last
from rlite.library.base.group_statistics import statistic_of_runs
from rlite.library.base.shapes import length_of
from rlite.runtime.attributes import attr, is_object
from rlite.runtime.build import (
    boxed,
    make_call,
    name_attrs,
)
from rlite.runtime.code import Function, Symbol
from rlite.runtime.factors import factor_codes, levels_of
from rlite.runtime.frames import (
    as_environment,
    frame_of_rows,
    is_bare,
    is_frame,
    row_count,
    take_column_rows,
)
from rlite.runtime.values import MAX_INTEGER, Array, Atomic, Integer, RList, Vector, length

EACH_ITEM = make_call("[[", Symbol("X"), Symbol("i"))


def group_numbers(group: Integer) -> Array:
    """`factor_codes`, in half the room if they are many."""
    if len(group) < LONG:
        return factor_codes(group)
    codes = np.maximum(group.data, 0)
    codes -= 1
    return codes


def cell_codes(groups: Sequence[Integer]) -> tuple[Array, list[int]]:
    """Each case's cell in the table of the factors, or -1, and the shape of that table."""
    if len(groups) == 1:
        return group_numbers(groups[0]), [len(levels_of(groups[0]))]
    shape = [len(levels_of(group)) for group in groups]
    if math.prod(shape) > MAX_INTEGER:
        raise RError("attempt to make a table with >= 2^31 elements")
    cells, first = groups[-1].data.astype(np.intp), 1
    for group, extent in zip(groups[-2::-1], shape[-2::-1], strict=True):
        cells *= extent
        cells += group.data
        first = first * extent + 1
    cells -= first
    for group in groups:
        if group.has_na():
            cells[group.na_mask()] = -1
    return cells, shape


def _stretches(data: Array, bounds: list[int]) -> Iterable[Array]:
    return map(data.__getitem__, map(slice, bounds, bounds[1:]))


class Groups:
    """Cases in groups, by codes from 0 to `count - 1`; a case whose code is -1 is in none."""

    def __init__(self, codes: Array, count: int, keeps_empty: bool = True) -> None:
        self._codes, self._counts = codes, tally(codes, -1, count + 1)
        sizes = self._counts[1:]
        self.used = sizes.nonzero()[0]  # the codes that occur
        self.sizes = sizes if keeps_empty else sizes[self.used]
        self._places: Array | None = None
        self._bounds: list[int] = []

    @property
    def places(self) -> Array:
        """The positions of the cases, group after group."""
        if self._places is None:
            self._places = stable_order(self._codes, may_be_narrow=True)[self._counts.item(0) :]
        return self._places

    def lined_up(self, data: Array) -> Array:
        """`data[places]`."""
        return data.take(self.places) if len(data) < LONG else gathered(data, self.places)

    def bounds(self) -> list[int]:
        """Where each group starts among `places`, and where the last ends."""
        self._bounds = self._bounds or list(itertools.accumulate(self.sizes.tolist(), initial=0))
        return self._bounds

    def cut(self, data: Array) -> list[Array]:
        """The stretches of an array that is in the order of `places`."""
        return list(_stretches(data, self.bounds()))

    def spread(self, values: Array) -> Array | None:
        """For each case, the value of its group among those `used`; None if some case has none."""
        table = np.empty(len(self._counts) - 1, values.dtype)
        table[self.used] = values
        return None if self._counts.item(0) else gathered(table, self._codes)

    def rows(self) -> list[Array]:
        return self.cut(self.places)


def _column_pieces(column: Value, groups: Groups) -> list[Any]:
    if isinstance(column, Atomic) and is_bare(column):
        parts = groups.cut(groups.lined_up(column.data))
        return list(map(column.plain, parts, itertools.repeat(column.attrs)))
    return [take_column_rows(column, at) for at in groups.rows()]


def frame_pieces(r: Evaluator, x: Value, groups: Groups) -> list[Any]:
    if isinstance(x, RList) and x.classes == ("data.frame",):
        frame = class_last(x)
        rows = groups.rows()
        parts = zip(rows, *[_column_pieces(column, groups) for column in frame.data], strict=True)
        return [frame_of_rows(frame, columns, at) for at, *columns in parts]
    return [r.call("[", x, at + 1, MISSING, drop=False) for at in groups.rows()]


def pieces(r: Evaluator, x: Value, groups: Groups) -> list[Any]:
    """The elements of a vector, or the rows of a data frame, in each group."""
    vector = boxed(x)
    if not isinstance(vector, Vector):
        raise RError("first argument must be a vector")
    if vector.attrs and is_frame(x):
        return frame_pieces(r, x, groups)
    if vector.attrs and vector.dim:
        if is_object(x):
            return [r.call("[", x, at + 1) for at in groups.rows()]
        vector = vector.replace_attrs(name_attrs(vector.names))
    return _column_pieces(vector, groups)


def group_results(
    r: Evaluator, fun: Function, x: Value, groups: Groups, dots: Dots, shown: Value = EACH_ITEM
) -> Vector:
    """`fun` of each group, none of them empty: a list, or a vector if each is one plain number.

    `shown` is what `substitute` sees for a group.
    """
    if not isinstance(x, Atomic) or x.attrs:
        run = repeated_caller(fun, (shown,), dots)
        return RList([run(piece) for piece in pieces(r, x, groups)])
    if type(fun) is Builtin and fun.name == "length" and not dots.values:
        return Integer(groups.sizes.astype(np.int32))
    lined_up = x.plain(data := groups.lined_up(x.data))
    if (done := statistic_of_runs(fun, lined_up, groups.sizes, dots)) is not None:
        return done
    run, bounds = repeated_caller(fun, (shown,), dots), groups.bounds()

    def parts(start: int, stop: int) -> Iterable[Value]:
        return map(x.plain, _stretches(data, bounds[start : stop + 1]))

    return RList(mapped_over_runs(fun, run, lined_up, dots, groups.sizes, parts))


def formula_variables(r: Evaluator, formula: Value, data: Value) -> RList:
    """The variables of a formula, evaluated among the columns of `data`."""
    if not isinstance(data, RList):
        raise RError("a formula needs a data frame to find its variables in")
    listed = attr(r.call("terms", formula), "variables")
    scope = as_environment(data, attr(formula, ".Environment") or r.global_env)
    return RList(r.eval(listed, scope).data, name_attrs(map(r.deparse, listed.args)))


def case_count(x: Value) -> int:
    if not isinstance(x, RList) or x.dim:
        return length(x)
    return row_count(x) if is_frame(x) else length_of(x)
