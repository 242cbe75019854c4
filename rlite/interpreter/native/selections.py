"""The positions that subscripts select, in machine code."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import TYPE_CHECKING, Any, NamedTuple

from rlite.interpreter.native import routines
from rlite.interpreter.native.emitter import constant, literal
from rlite.interpreter.native.fixed import fixed_texts
from rlite.interpreter.native.operands import (
    DOUBLE,
    INTEGER,
    LOGICAL,
    NO_NAMES,
    TEXT,
    UNTRACKED,
    Axes,
    Form,
    Items,
    Names,
    Scalar,
    UnsupportedError,
)
from rlite.interpreter.native.operations import count
from rlite.interpreter.strictness import syntax_of
from rlite.runtime.code import MISSING, Call

if TYPE_CHECKING:
    from rlite.interpreter.native.expressions import Expressions


class Selection(NamedTuple):
    """Zero-based positions. With no `size` there is one, and its dimension is dropped."""

    size: str | None
    at: Callable[[str], str]
    axes: Axes = NO_NAMES
    dims: tuple[str, str] | None = None
    is_checked: bool = True


def only(position: str) -> Selection:
    return Selection(None, lambda _: position)


def literal_key(w: Expressions, x: Any) -> str | int | None:
    """The string or the positive number that a subscript is known to be."""
    number = constant(x.number) if isinstance(x, Scalar) else None
    if number is None or number != number:
        return None
    if x.tag == TEXT:
        return list(w.shared.texts)[int(number)]
    return int(number) if x.tag in (INTEGER, DOUBLE) and 1 <= number < 2**31 else None


def _place_of(w: Expressions, text: Scalar, names: tuple[str, ...]) -> str:
    """The one-based position of a string among some names, or 0."""
    found = literal(0)
    for place, name in reversed(list(enumerate(names, start=1))):
        if name:
            is_it = w.test("oeq", text.number, w.constant(name).number)
            found = w.select(is_it, "double", literal(place), found)
    return found


def one_position(w: Expressions, x: Scalar, extent: str, names: Names) -> Selection:
    key = literal_key(w, x)
    if isinstance(key, str):
        if not key or key not in (names or ()):
            raise UnsupportedError
        x = w.constant(key := (names or ()).index(key) + 1)
    elif names and x.tag.most == TEXT.most:
        number = w.select(w.is_within(x.tag, TEXT), "double", _place_of(w, x, names), x.number)
        w.require(w.negated(w.is_within(x.tag, LOGICAL)))
        x = Scalar(number, DOUBLE)
    picked = names and (UNTRACKED if key is None else names[key - 1 : key])
    return only(w.position(x, extent))._replace(axes=(picked,))


def is_negated(expr: Any) -> bool:
    """Whether a subscript is written as one that leaves positions out: `-i`, or `c(-i, -j)`."""
    if syntax_of(expr) == "-":
        return len(expr.args) == 1
    return isinstance(expr, Call) and expr.head in ("c", "(") and any(map(is_negated, expr.args))


def _by_name(w: Expressions, x: Items, names: tuple[str, ...], wanted: Names) -> Selection:
    def at(position: str) -> str:
        place = _place_of(w, Scalar(x.at(position), TEXT), names)
        return w.position(Scalar(place, DOUBLE), str(len(names)))

    return Selection(x.size, at, (wanted,), is_checked=False)


def _listed_cells(w: Expressions, x: Items, dims: Sequence[str]) -> Selection:
    """The cells of an array that the rows of a matrix of numbers name."""
    index, (rows, columns) = w.narrowed(x, INTEGER, DOUBLE), x.dims or ("", "")
    w.check("eq", columns, str(len(dims)))

    def at(row: str) -> str:
        starts = [w.count_by("mul", rows, str(axis)) for axis in range(len(dims))]
        numbers = [Scalar(index.at(w.count_by("add", start, row)), DOUBLE) for start in starts]
        return _offset(w, [*map(w.position, numbers, dims)], dims)

    return Selection(rows, at, is_checked=False)


def _selection(
    w: Expressions, expr: Any, extent: str, names: Names, dims: Sequence[str] = ()
) -> Selection:
    """With `dims`, this is the one subscript of an array."""
    if expr is MISSING:
        return Selection(extent, lambda at: at, (names,))
    x, axes = w.index(expr), (names and UNTRACKED,)
    is_negative = is_negated(expr)
    if isinstance(x, Scalar) and not is_negative:
        return one_position(w, x, extent, names)
    if isinstance(x, Scalar):
        gap = w.position(w.unary("-", x), extent)

        def skipping(at: str) -> str:
            return w.count_by("add", at, w.flag(w.holds("sge", at, gap)))

        return Selection(w.count_by("sub", extent, "1"), skipping, axes)
    if dims and x.dims:
        if x.tag.least >= INTEGER.least or getattr(expr, "head", None) in ("cbind", "which"):
            return _listed_cells(w, x, dims)
        x = w.narrowed(x, LOGICAL)
    if names and x.tag == TEXT:
        return _by_name(w, x, names, fixed_texts(w, expr))
    index = w.narrowed(x, LOGICAL, DOUBLE)
    if index.tag.least >= INTEGER.least and not is_negative:
        return Selection(
            index.size,
            lambda at: w.position(Scalar(index.at(at), DOUBLE), extent),
            axes,
            is_checked=False,
        )
    w.reserve(places := w.new_store(Form(True)), w.count_by("smax", extent, index.size))
    is_logical = w.flag(w.is_within(index.tag, LOGICAL))
    out = w.array(w.held(places, extent, INTEGER), "ints")
    size = w.routine(routines.select, "i64", w.array(index), count(is_logical), out)
    w.check("sge", size, "0")
    return Selection(size, lambda at: w.load("i64", w.item_address(places, at, "i64")), axes)


def _offset(w: Expressions, positions: Sequence[str], dims: Sequence[str]) -> str:
    offset = positions[-1]
    for position, extent in zip(positions[-2::-1], dims[-2::-1], strict=True):
        offset = w.count_by("add", position, w.count_by("mul", offset, extent))
    return offset


def array_cells(
    w: Expressions, dims: Sequence[str], axes: Axes, exprs: Sequence[Any], keeps_dims: bool = False
) -> Selection:
    """What one subscript of an array selects, or one for each of its dimensions."""
    if len(exprs) == 1 and exprs[0] is not MISSING:
        return _selection(w, exprs[0], reduce(partial(w.count_by, "mul"), dims), None, dims)
    if len(exprs) != len(dims):
        raise UnsupportedError
    parts = [_selection(w, *each) for each in zip(exprs, dims, axes, strict=True)]
    if keeps_dims:
        parts = [each._replace(size=each.size or "1") for each in parts]
    kept = [each for each in parts if each.size is not None]
    named = [each.axes for each in parts if each.size is None and each.axes != NO_NAMES]

    def cell(*places: str) -> str:
        left = iter(places)
        return _offset(
            w, [each.at("0" if each.size is None else next(left)) for each in parts], dims
        )

    if not kept:
        return only(cell())._replace(axes=named[0] if len(named) == 1 else NO_NAMES)
    if len(kept) == 1:
        if named:
            w.check("ne", kept[0].size or "", "1")
        return kept[0]._replace(at=cell)
    if len(kept) > 2:
        raise UnsupportedError
    height, width = (each.size or "" for each in kept)
    for size in (height, width):
        w.check("sgt", size, "0" if keeps_dims else "1")
    return Selection(
        w.count_by("mul", height, width),
        lambda at: cell(*w.row_and_column(at, height)),
        (*kept[0].axes, *kept[1].axes),
        (height, width),
        kept[0].is_checked and kept[1].is_checked,
    )


def cells(w: Expressions, x: Items, exprs: Sequence[Any], keeps_dims: bool = False) -> Selection:
    """What the subscripts of a vector or a matrix select. A selection may stand for them."""
    if len(exprs) == 1 and isinstance(exprs[0], Selection):
        return exprs[0]
    if x.dims is not None:
        return array_cells(w, x.dims, x.axes, exprs, keeps_dims)
    if len(exprs) != 1:
        raise UnsupportedError
    return _selection(w, exprs[0], x.size, x.axes[0])


def settled(w: Expressions, chosen: Selection) -> Selection:
    """Positions that are all in range, and that writing to the vector does not change."""
    if chosen.is_checked or chosen.size is None:
        return chosen
    places = w.spare(chosen.size)
    with w.positions(chosen.size) as at:
        w.store("i64", chosen.at(at), w.item_address(places, at, "i64"))
    return chosen._replace(at=lambda at: w.load("i64", w.item_address(places, at, "i64")))
