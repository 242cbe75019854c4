"""Values that a program hands to the evaluator one after another, for a list."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rlite.interpreter.native.conversion import record_attrs, record_list, record_value
from rlite.interpreter.native.operands import (
    LOGICAL,
    NUMBER,
    STORE_WORDS,
    UNTRACKED,
    Axes,
    Form,
    Known,
    Record,
    RowName,
    Scalar,
    Store,
    UnsupportedError,
    bare,
    taken_apart,
)
from rlite.interpreter.native.places import Place
from rlite.runtime.build import boxed, name_attrs
from rlite.runtime.frames import row_names
from rlite.runtime.subset import take
from rlite.runtime.values import RList, Value

if TYPE_CHECKING:
    from rlite.interpreter.native.exchange import Exchange
    from rlite.interpreter.native.expressions import Expressions


class Column(NamedTuple):
    """The words of two stores: some values' elements, and each value's type and extents."""

    numbers: int
    kinds: int
    axes: Axes


class Kept(NamedTuple):
    """A column of vectors, or with a `shape` one for each vector in a list."""

    columns: list[Column]
    shape: Record | None
    positions: int | None = None  # the words of a store of where they go, if not at the end
    rows: tuple[int, Place] | None = None  # those of a store of the rows that name them; the frame


def _add(w: Expressions, start: int, whole: str) -> None:
    w.append(Store(w.word(start), Form(True)), w.as_items(w.integer(whole)))


def keep(w: Expressions, x: Any) -> Kept:
    if isinstance(x, Scalar) and type(label := x.axes[0]) is RowName:
        kept = keep(w, bare(w.numbers(x)))
        _add(w, start := w.shared.words(STORE_WORDS), label.row)
        return kept._replace(rows=(start, label.frame))
    shape, vectors = taken_apart(w.as_record(x))
    parts = [w.checked(w.as_items(w.sequence(part))) for part in vectors]
    if not parts or any(UNTRACKED in part.axes for part in parts):
        raise UnsupportedError
    columns = []
    for part in parts:
        column = Column(w.shared.words(STORE_WORDS), w.shared.words(STORE_WORDS), part.axes)
        w.append(Store(w.word(column.numbers), Form(True)), part)
        for whole in (w.code(part.tag), *(part.dims or (part.size,))):
            _add(w, column.kinds, whole)
        columns.append(column)
    return Kept(columns, shape)


def keep_element(w: Expressions, owner: Known, index: Any, x: Any) -> None:
    """`owner[[index]] <- x`, which the evaluator carries out when the program ends."""
    shared, place = w.shared, owner.place
    is_plain = type(owner.value) is RList and not owner.value.attrs and place is not None
    if not is_plain or w.scope is not w.outermost or place in shared.kept:
        raise UnsupportedError
    if shared.finder[place].holder is not shared.finder.env:
        raise UnsupportedError
    x = x if isinstance(x, Known) else w.data(x, LOGICAL)  # NULL would remove an element
    extent = w.member(owner, len, "[[<-", "view")
    size = w.whole(w.read(extent).number)
    position = w.position(w.as_scalar(w.numbers(index)), w.count_by("add", size, "1"))
    shared.kept[place] = kept = keep(w, x)._replace(positions=shared.words(STORE_WORDS))
    _add(w, kept.positions or 0, position)
    longer = w.integer(w.count_by("smax", size, w.count_by("add", position, "1")))
    w.set_field(w.store_of(shared.variables[extent]), NUMBER, longer.number, "double")


def _column_values(exchange: Exchange, column: Column) -> list[Value]:
    numbers, coding = exchange.elements(column.numbers), exchange.coding
    kinds, axes = exchange.elements(column.kinds).astype(np.int64), column.axes
    kinds = kinds[: len(kinds) - len(kinds) % (len(axes) + 1)].reshape(-1, len(axes) + 1)
    if not len(kinds):
        return []
    sizes = kinds[:, 1:].prod(axis=1)
    return coding.values_at(numbers, sizes.cumsum() - sizes, kinds[:, 0], axes, kinds[:, 1:])


def _named_by_rows(exchange: Exchange, values: list[Value], start: int) -> list[Value]:
    names = take(row_names(exchange.held[start]), exchange.elements(start).astype(np.intp) - 1)
    pairs = zip(values, names.data, strict=False)
    return [boxed(x).replace_attrs(name_attrs([name])) for x, name in pairs]


def kept_values(exchange: Exchange, kept: Kept) -> list[Value]:
    columns = [_column_values(exchange, column) for column in kept.columns]
    if kept.rows is not None:
        return _named_by_rows(exchange, columns[0], kept.rows[0])
    if (shape := kept.shape) is None:
        return columns[0]
    if shape.is_complex or any(shape.fields):
        return [record_value(shape, iter(parts)) for parts in zip(*columns, strict=False)]
    attrs = record_attrs(shape)
    return [record_list(shape, list(fields), attrs) for fields in zip(*columns, strict=False)]
