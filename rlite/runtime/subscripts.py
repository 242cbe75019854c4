"""Subscripts as zero-based positions."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.runtime.build import boxed
from rlite.runtime.code import MISSING, Symbol
from rlite.runtime.deferred import IntegerRange
from rlite.runtime.errors import RError
from rlite.runtime.ordering import group_codes, match
from rlite.runtime.values import (
    NA_INTEGER,
    NA_LOGICAL,
    Array,
    Atomic,
    Character,
    Double,
    Integer,
    Logical,
    RList,
    Value,
    Vector,
    label_position,
    type_of,
)

_SHORT = 200
_FEW_NAMES = 8  # for which a search is quicker than making a dict
_ONE = np.array(1, np.intp)  # which numpy takes sooner than it does a number
_UNSIGNED = np.dtype(np.uintp)
NO_POSITION = -1  # an NA subscript, or a name that is not there


class Positions:
    __slots__ = ("at", "end", "has_na", "new_names")

    def __init__(
        self, at: Array, has_na: bool = False, end: int = 0, new_names: tuple[str | None, ...] = ()
    ) -> None:
        self.at, self.has_na = at, has_na
        self.end = end  # above every position; beyond the extent only if a subscript is
        self.new_names = new_names  # of the positions from the extent on

    def within(self, extent: int) -> Positions:
        """The same, with every position past the extent made NA."""
        if self.end <= extent:
            return self
        return Positions(np.where(self.at >= extent, NO_POSITION, self.at), True, extent)


def out_of_bounds() -> RError:
    return RError("subscript out of bounds", classes=("subscriptOutOfBoundsError",))


def _logical_positions(data: Array, extent: int) -> Positions:
    if 0 < len(data) < extent:
        data = np.tile(data, -(-extent // len(data)))[:extent]
    at = (data != 0 if len(data) > _SHORT else data).nonzero()[0]  # it is quicker on long bools
    if not len(at) or data.item(data.argmin()) != NA_LOGICAL:
        return Positions(at, False, len(data))
    return Positions(np.where(data[at] == NA_LOGICAL, NO_POSITION, at), True, len(data))


def _all_but(dropped: Array | int | slice, extent: int) -> Positions:
    keep = np.empty(extent, bool)
    keep.fill(True)
    keep[dropped] = False
    return Positions(keep.nonzero()[0], False, extent)


def number_positions(data: Array, extent: int) -> Positions:
    at = data.astype(np.intp)
    if not len(at):
        return Positions(at)
    at -= _ONE
    # Read as unsigned, whatever was below one, or NA, is among the largest.
    if 0 <= (high := at.item(at.view(_UNSIGNED).argmax())) < 2**53:
        return Positions(at, False, high + 1)
    if -extent - 1 <= at.item(at.argmin()) <= at.item(at.argmax()) < -1:
        return _all_but(-2 - at, extent)
    missing = ~np.isfinite(data) if data.dtype.kind == "f" else data == NA_INTEGER
    at[gaps := missing.nonzero()[0]] = 0
    if 0 <= (high := at.item(at.view(_UNSIGNED).argmax())) < 2**53:
        at[gaps] = NO_POSITION
        return Positions(at, True, high + 1 if len(gaps) < len(at) else 0)
    numbers = np.where(missing, 0, np.clip(data, -(2.0**53), 2.0**53)).astype(np.intp)
    has_na = bool(np.count_nonzero(missing))
    if numbers.min() < 0:
        if numbers.max() > 0 or has_na:
            raise RError("only 0's may be mixed with negative subscripts")
        dropped = numbers[(numbers < 0) & (numbers >= -extent)]
        return number_positions(dropped, extent) if len(dropped) else positions(MISSING, extent)
    return Positions(numbers[(numbers > 0) | missing] - 1, has_na, int(numbers.max()))


def _name_positions(wanted: Character, extent: int, names: Array | None) -> Positions:
    known = Character(np.empty(0, object) if names is None else names)
    if len(wanted) <= _FEW_NAMES and all(items := wanted.data.tolist()):
        try:
            places = list(map(known.data.tolist().index, items))
            return Positions(np.array(places, np.intp), False, extent)
        except ValueError:
            pass  # some name is new
    at = match(wanted if not wanted.attrs else Character(wanted.data), known)
    if not all(known.data.tolist()):
        at[~wanted.data.astype(bool)] = NO_POSITION  # "" and NA match nothing
    if not len(absent := (at < 0).nonzero()[0]):
        return Positions(at, False, extent)
    texts = wanted.data.take(absent)
    codes, firsts = group_codes(Character(texts))
    if not all(texts.take(firsts).tolist()):  # each "" and NA is a new element
        keys = np.where(texts.astype(bool), codes, -1 - np.arange(len(texts)))
        codes, firsts = group_codes(Double(keys.astype(np.float64)))
    at[absent] = extent + codes
    return Positions(at, False, extent + len(firsts), tuple(texts.take(firsts).tolist()))


def positions(index: Any, extent: int, names: Array | Vector | None = None) -> Positions:
    """What a subscript selects from `extent` elements. A vector as `names` stands for its names."""
    kind = type(index)
    if kind is Integer or kind is Double:
        return number_positions(index.data, extent)
    if kind is Logical:
        return _logical_positions(index.data, extent)
    if index is MISSING:
        return Positions(np.arange(extent), False, extent)
    if kind is int or kind is float:
        if 1 <= index <= extent:
            return Positions(np.array([int(index) - 1]), False, extent)
        if 1 <= -index <= extent:
            return _all_but(int(-index) - 1, extent)
    if kind is str and index and isinstance(names, Vector):
        if (place := names.position(index)) >= 0:
            return Positions(np.array([place]), False, extent)
        return Positions(np.array([extent]), False, extent + 1, (index,))
    if kind is IntegerRange and type(run := index.pending) is range and run.step == 1 <= run.start:
        return Positions(np.arange(run.start - 1, run.stop - 1), False, run.stop - 1)
    is_run = kind is IntegerRange and type(run) is range and len(run) > 0
    if is_run and run.step == -1 >= run.start >= -extent:
        return _all_but(slice(-run.start - 1, -run.stop - 1), extent)
    vector = boxed(index.name if isinstance(index, Symbol) else index)
    if isinstance(vector, (Integer, Double)):
        return number_positions(vector.data, extent)
    if isinstance(vector, Logical):
        return _logical_positions(vector.data, extent)
    if isinstance(vector, Character):
        known = names.names if isinstance(names, Vector) else names
        return _name_positions(vector, extent, known)
    if index is None:
        return Positions(np.empty(0, dtype=np.intp))
    raise RError(f"invalid subscript type '{type_of(index)}'")


def axis_texts(dimnames: RList | None, axis: int) -> Array | None:
    """The names along one dimension. Those along the others may stay deferred."""
    labels = None if dimnames is None else boxed(dimnames.data[axis])
    return None if labels is None else labels.data


def axis_positions(x: Vector, axis: int, extent: int, index: Value) -> Positions:
    """What a subscript selects along one dimension of an array, which it may not exceed."""
    names = None
    if isinstance(index, (str, Character)):
        if (dimnames := x.attr("dimnames")) is None:
            raise RError("no 'dimnames' attribute for array") if len(x.dim or ()) != 2 else (
                out_of_bounds()
            )  # fmt: skip
        names = axis_texts(dimnames, axis)
    found = positions(index, extent, names)
    if found.end > extent:
        if isinstance(index, (bool, Logical)):
            raise RError("(subscript) logical subscript too long")
        raise out_of_bounds()
    return found


def line_position(x: Vector, axis: int, extent: int, index: Any) -> int:
    """The row (0) or column (1) that one number or name selects; -1 for any other subscript."""
    if type(index) is int or type(index) is float:
        return int(index) - 1 if 1 <= index <= extent else NO_POSITION
    dimnames = x.attr("dimnames") if type(index) is str and index else None
    return NO_POSITION if dimnames is None else label_position(dimnames.data[axis], index)


def cell_positions(x: Vector, index: Value) -> Positions | None:
    """The cells of an array that the rows of an index matrix name; None for any other index."""
    if not isinstance(index, (Integer, Double, Character)) or not index.attrs or not x.attrs:
        return None
    dim, shape = x.dim, index.dim
    if dim is None or shape is None or len(shape) != 2 or shape[1] != len(dim):
        return None
    missing = index.na_mask().reshape(shape, order="F")
    if isinstance(index, Character):
        columns = [
            axis_positions(x, axis, extent, Character(column[~missing.any(axis=1)])).at + 1
            for axis, (extent, column) in enumerate(zip(dim, index.shaped().T, strict=True))
        ]
        cells = np.ones(shape, dtype=np.intp)
        cells[~missing.any(axis=1)] = np.column_stack(columns)
    else:
        cells = np.where(missing, 1, index.shaped()).astype(np.intp)
    if (cells < 0).any():
        raise RError("negative values are not allowed in a matrix subscript")
    if (cells > np.array(dim)).any():
        raise out_of_bounds()
    flat = (cells - 1) @ np.cumprod((1, *dim[:-1]))
    at = np.where(missing.any(axis=1), NO_POSITION, flat)[(cells != 0).all(axis=1)]
    return Positions(at, bool(missing.any()), len(x))


def flat_positions(dim: tuple[int, ...], axes: list[Positions]) -> Positions:
    """The cells of an array at every combination of positions along its dimensions."""
    flat, stride, has_na = axes[0].at, dim[0], axes[0].has_na
    for k in range(1, len(dim)):
        at, has_na = axes[k].at, has_na or axes[k].has_na
        cells = flat + at.item() * stride if len(at) == 1 else (at * stride)[:, None] + flat
        if has_na:
            cells = np.where((at[:, None] < 0) | (flat < 0), NO_POSITION, cells)
        flat, stride = cells.ravel(), stride * dim[k]
    return Positions(flat, has_na, stride)


def partial_position(names: Array | None, name: str) -> int:
    """The position of `name`, or else of the only name that starts with it."""
    known = [] if names is None else names.tolist()
    if name in known:
        return known.index(name)
    starts = [place for place, text in enumerate(known) if text and text.startswith(name)]
    return starts[0] if len(starts) == 1 else NO_POSITION


def single_position(index: Value, extent: int, names: Array | Vector | None) -> int:
    """The one position that a `[[` subscript selects; it may be past the extent."""
    if isinstance(index, Symbol):
        if index is MISSING:
            raise RError("invalid subscript type 'symbol'")
        index = index.name
    if isinstance(index, Atomic) or index is None:
        if index is None or len(index) != 1:
            amount = "more" if index is not None and len(index) else "less"
            raise RError(f"attempt to select {amount} than one element in get1index")
        if index.has_na():
            return NO_POSITION
        index = index.element(0)
    if isinstance(index, str):
        if isinstance(names, Vector):
            return names.position(index) if index else NO_POSITION
        known = [] if names is None else names.tolist()
        return known.index(index) if index and index in known else NO_POSITION
    if not isinstance(index, (int, float)):
        raise RError(f"invalid subscript type '{type_of(index)}'")
    if not abs(index) < 2**53:
        return NO_POSITION
    number = int(index)
    if number > 0:
        return number - 1
    where = "get1index <real>" if type(index) is float else "get1index <integer>"
    if number == 0:
        raise RError(f"attempt to select less than one element in {where}")
    if extent == 2 and number >= -2:
        return 2 + number
    raise RError(f"invalid negative subscript in {where}")
