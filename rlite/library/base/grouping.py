"""Splitting data into groups, and applying a function to each."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.estimation.arrays import distinct
from rlite.estimation.hashing import key_places
from rlite.estimation.sorting import sorted_by_key, stable_order
from rlite.estimation.threads import LONG, gathered, tally
from rlite.interpreter.builtin import Builtin
from rlite.interpreter.repeated import repeated_caller
from rlite.library.api import (
    MISSING,
    Dots,
    Evaluator,
    Lazy,
    LazyDots,
    MatchedCall,
    RError,
    Value,
    builtin,
    generic,
    method,
    option,
    warn,
)
from rlite.library.base.factors import as_factor, observed_factor, relabelled
from rlite.library.base.frame_indexing import class_last
from rlite.library.base.group_statistics import statistic_of_runs
from rlite.runtime.arithmetic import recycle
from rlite.runtime.attributes import attr, dim_of, inherits, is_object, names_of
from rlite.runtime.build import (
    boxed,
    class_attr,
    make_call,
    name_attrs,
    shape_attrs,
    string_array,
)
from rlite.runtime.coerce import as_vector
from rlite.runtime.combine import combine
from rlite.runtime.factors import (
    drop_unused_levels,
    factor_codes,
    factor_of,
    levels_of,
    make_factor,
)
from rlite.runtime.frames import (
    as_environment,
    is_bare,
    is_frame,
    row_count,
    take_column_rows,
    take_rows,
)
from rlite.runtime.ordering import one_based
from rlite.runtime.subassign import assign_subset
from rlite.runtime.subset import take
from rlite.runtime.values import (
    MAX_INTEGER,
    NA,
    Array,
    Atomic,
    Function,
    Integer,
    RList,
    Symbol,
    Vector,
    length,
)
from rlite.syntax.deparse import deparse

_EACH_ITEM = make_call("[[", Symbol("X"), Symbol("i"))


def cell_codes(groups: Sequence[Integer]) -> tuple[Array, list[int]]:
    """Each case's cell in the table of the factors, or -1, and the shape of that table."""
    shape = [length(group.attr("levels")) for group in groups]
    if math.prod(shape) > MAX_INTEGER:
        raise RError("attempt to make a table with >= 2^31 elements")
    if len(groups) == 1:
        return factor_codes(groups[0]), shape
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


class Groups:
    """Cases in groups, by codes from 0 to `count - 1`; a case whose code is -1 is in none."""

    def __init__(self, codes: Array, count: int, keeps_empty: bool = True) -> None:
        self._codes, self._counts = codes, tally(codes, -1, count + 1)
        self.used = self._counts[1:].nonzero()[0]  # the codes that occur
        self.sizes = self._counts[1:] if keeps_empty else self._counts[1:].take(self.used)
        self._places: Array | None = None

    @property
    def places(self) -> Array:
        """The positions of the cases, group after group."""
        if self._places is None:
            self._places = stable_order(self._codes)[self._counts.item(0) :]
        return self._places

    def lined_up(self, data: Array) -> Array:
        """`data[places]`."""
        if self._places is not None or len(data) < LONG or len(data) != len(self._codes):
            return data.take(self.places)
        return sorted_by_key(data, self._codes, -1, self._counts)[self._counts.item(0) :]

    def cut(self, data: Array) -> list[Array]:
        """The stretches of an array that is in the order of `places`."""
        ends = self.sizes.cumsum().tolist()
        return list(map(data.__getitem__, map(slice, [0, *ends], ends)))

    def spread(self, values: Array) -> Array | None:
        """For each case, the value of its group among those `used`; None if some case has none."""
        table = np.empty(len(self._counts) - 1, values.dtype)
        table[self.used] = values
        return None if self._counts.item(0) else gathered(table, self._codes)

    def rows(self) -> list[Array]:
        return self.cut(self.places)


def _frame_pieces(r: Evaluator, x: Value, groups: Groups) -> list[Any]:
    if isinstance(x, RList) and x.classes == ("data.frame",):
        frame = class_last(x)
        return [take_rows(frame, at) for at in groups.rows()]
    return [r.call("[", x, at + 1, MISSING, drop=False) for at in groups.rows()]


def pieces(r: Evaluator, x: Value, groups: Groups) -> list[Any]:
    """The elements of a vector, or the rows of a data frame, in each group."""
    vector = boxed(x)
    if not isinstance(vector, Vector):
        raise RError("first argument must be a vector")
    if is_frame(x):
        return _frame_pieces(r, x, groups)
    if vector.dim and not is_object(x):
        vector = vector.replace_attrs(name_attrs(vector.names))
    if vector.dim:
        return [r.call("[", x, at + 1) for at in groups.rows()]
    if isinstance(vector, Atomic) and is_bare(vector):
        parts = groups.cut(groups.lined_up(vector.data))
        return list(map(vector.plain, parts, itertools.repeat(vector.attrs)))
    return [take_column_rows(vector, at) for at in groups.rows()]


def group_results(r: Evaluator, fun: Function, x: Value, groups: Groups, dots: Dots) -> Vector:
    """`fun` of each group, none of them empty: a list, or a vector if each is one plain number."""
    if type(fun) is Builtin and isinstance(x, Atomic) and not x.attrs:
        lined_up = x.like(groups.lined_up(x.data))
        if (done := statistic_of_runs(fun, lined_up, groups.sizes, dots)) is not None:
            return done
        items: Any = map(x.plain, groups.cut(lined_up.data))
    else:
        items = pieces(r, x, groups)
    return RList(list(map(repeated_caller(fun, (_EACH_ITEM,), dots), items)))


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


def formula_variables(r: Evaluator, formula: Value, data: Value) -> RList:
    """The variables of a formula, evaluated among the columns of `data`."""
    if not isinstance(data, RList):
        raise RError("a formula needs a data frame to find its variables in")
    listed = attr(r.call("terms", formula), "variables")
    scope = as_environment(data, attr(formula, ".Environment") or r.global_env)
    return RList(r.eval(listed, scope).data, name_attrs(map(r.deparse, listed.args)))


def _split_factor(f: Value, drop: bool, sep: str = ".", lex_order: bool = False) -> Integer:
    if isinstance(f, RList) and not inherits(f, "POSIXlt"):
        return interact(f.data, drop, sep, lex_order)
    return observed_factor(f) if drop else as_factor(f)


def _split_rows(group: Integer, count: int) -> Groups:
    if count and not len(group):
        raise RError("group length is 0 but data length > 0")
    if count and count % len(group):
        warn("data length is not a multiple of split variable")
    return Groups(recycle(factor_codes(group), count), len(levels_of(group)))


generic(__name__, "split(x, f, drop = FALSE, ...)")
generic(__name__, "`split<-`(x, f, drop = FALSE, ..., value)")
generic(__name__, "by(data, INDICES, FUN, ..., simplify = TRUE)")


def _case_count(x: Value) -> int:
    return length(x) if dim_of(x) else row_count(x)


@method('split.default(x, f, drop = FALSE, sep = ".", lex.order = FALSE, ...)')
def split(r: Evaluator, x: Value, f: Value, drop: bool, sep: str, lex_order: bool) -> RList:
    """A list with the elements or rows of `x` for each level of a factor."""
    group = _split_factor(f, drop, sep, lex_order)
    rows = _split_rows(group, length(x) if is_frame(x) else _case_count(x))
    parts = [r.call("[", x, at + 1) for at in rows.rows()] if is_frame(x) else pieces(r, x, rows)
    return RList(parts, name_attrs(levels_of(group)))


@method('split.data.frame(x, f, drop = FALSE, sep = ".", lex.order = FALSE, ...)')
def split_frame(r: Evaluator, x: Value, f: Value, drop: bool, sep: str, lex_order: bool) -> RList:
    """A list with the rows of a data frame for each level of a factor, or of a formula's terms."""
    f = formula_variables(r, f, x) if inherits(f, "formula") else f
    group = _split_factor(f, drop, sep, lex_order)
    parts = _frame_pieces(r, x, _split_rows(group, row_count(x)))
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
    rows = _split_rows(_split_factor(f, drop), _case_count(x))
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
    blank = take_column_rows(value.data[0], np.full(len(group), -1), True)
    if is_frame(blank):
        names = unsplit(r, RList([attr(part, "row.names") for part in value.data]), f, drop)
        blank = r.call("row.names<-", blank, names)
    return assign_split(r, blank, f, drop, value)


def _index_factors(index: Value, count: int) -> list[Integer]:
    is_list = isinstance(index, RList) and not inherits(index, "POSIXlt")
    groups = [as_factor(item) for item in (as_vector(index).data if is_list else [index])]
    if not groups:
        raise RError("'INDEX' is of length zero")
    if any(len(group) != count for group in groups):
        raise RError("arguments must have same length")
    return groups


@builtin("tapply(X, INDEX, FUN = NULL, ..., default = NA, simplify = TRUE)")
def apply_by_index(
    r: Evaluator,
    x: Lazy,
    index: Value,
    fun: Function | None,
    dots: LazyDots,
    default: Value,
    simplify: bool,
) -> Value:
    """Apply a function to each group of values; the result has a dimension for each factor."""
    return tapply(r, x.force(), index, fun, dots, default, simplify)  # R evaluates `INDEX` first


def tapply(
    r: Evaluator,
    x: Value,
    index: Value,
    fun: Function | None,
    dots: Dots,
    default: Value,
    simplify: bool,
) -> Value:
    index = formula_variables(r, index, x) if inherits(index, "formula") else index
    groups = _index_factors(index, _case_count(x))
    cells, shape = cell_codes(groups)
    if fun is None:
        return Integer(make_factor(cells, None).data)
    rows = Groups(cells, count := math.prod(shape), keeps_empty=False)
    values = group_results(r, fun, x, rows, dots)
    if not simplify:
        values = RList(values.elements())
    elif isinstance(values, RList) and {1}.issuperset(map(length, values.data)):
        values = as_vector(combine(values.data, use_names=False))
    if len(values) < count or default is not NA:
        blank = RList([None]) if isinstance(values, RList) else as_vector(default)
        blank = take(blank, np.zeros(count, dtype=np.intp))
        values = as_vector(assign_subset(blank, (one_based(rows.used),), values))
    titles = names_of(index) if isinstance(index, RList) else None
    return values.replace_attrs(shape_attrs(shape, [g.attr("levels") for g in groups], titles))


@method("by.default(data, INDICES, FUN, ..., simplify = TRUE)", aliases=("by.data.frame",))
def by_groups(
    r: Evaluator,
    call: MatchedCall,
    data: Value,
    indices: Lazy,
    fun: Function,
    dots: LazyDots,
    simplify: bool,
) -> Value:
    """Apply a function to the rows of a data frame for each level of one or more factors."""
    if len(dim_of(data) or ()) > 1:
        data = r.call("as.data.frame", data)
    index = indices.force()
    if not isinstance(index, RList) and not inherits(index, "formula"):
        index = RList([index], name_attrs(deparse(indices.expr)[:1]))
    result = tapply(r, data, index, fun, dots, NA, simplify)
    return as_vector(result).with_attrs({"call": call, "class": class_attr("by")})


@method("print.by(x, ..., vsep)", visible=False)
def print_by(r: Evaluator, x: Vector, dots: Dots, vsep: str | None) -> Value:
    """Show the result for each group under its levels."""
    dimnames = x.dimnames or []
    titles = names_of(x.attr("dimnames"))
    rule = "-" * int(0.75 * option("width", 80)) if vsep is None else vsep
    cells = itertools.product(*[names.tolist() for names in dimnames[::-1] if names is not None])
    for place, cell in enumerate(cells):
        if place:
            r.out.line(f"{rule} ")
        for axis, level in enumerate(reversed(cell)):
            r.out.line(f"{'' if titles is None else titles[axis]}: {level}")
        r.out.show(x.element(place), dots)
    return x
