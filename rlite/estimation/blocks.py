"""Tall matrices that are visited a block of rows at a time, and their triangular factors."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, reduce
from operator import iadd
from typing import Protocol, TypeVar

import numpy as np

from rlite.estimation import blas
from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.bare_lapack import inverse_of, reduce_in_place, upper_cholesky
from rlite.estimation.threads import in_threads

_BLOCK_CELLS = 2**17  # a megabyte, to stay in the processor's cache
_HELD_CELLS = 2**21
_STRETCH = 6  # blocks that a thread takes at a time
_FEW_CELLS = 2**15  # for which reflections are as quick as cross-products
_PANEL = 32  # rows of a factor that are found together
_ONE_PASS_CONDITION = 100.0
_LEAST_SHARE = 1e-12  # of a column's sum of squares that cross-products can tell from zero
_ROUNDING_SHARE = 1e-23  # and that is left of a column which the others make exactly

T = TypeVar("T")
Blocks = Iterator[tuple[slice, Floats]]


class Rows(Protocol):
    """A matrix that can make any of its rows."""

    shape: tuple[int, int]

    def fill(self, rows: slice | Indices, out: Floats) -> None:
        """Write these rows into `out`, transposed."""


class Dense:
    """A matrix that is held whole."""

    def __init__(self, array: Floats) -> None:
        self.array = array
        self.shape = (array.shape[0], array.shape[1])

    def fill(self, rows: slice | Indices, out: Floats) -> None:
        out[:] = self.array[rows].T


class Columns:
    """A matrix that is held as one or more separate columns."""

    def __init__(self, columns: Sequence[Floats]) -> None:
        self.columns = columns
        self.shape = (len(columns[0]), len(columns))

    def fill(self, rows: slice | Indices, out: Floats) -> None:
        for place, column in enumerate(self.columns):
            out[place] = column[rows]


class Chosen:
    """The rows of another matrix where a mask is true."""

    def __init__(self, source: Rows, mask: Floats) -> None:
        self.source, self.places = source, np.flatnonzero(mask)
        self.shape = (len(self.places), source.shape[1])

    def fill(self, rows: slice | Indices, out: Floats) -> None:
        self.source.fill(self.places[rows], out)


def whole(x: Rows) -> Floats:
    if isinstance(x, Dense):
        return x.array
    out, size = np.empty(x.shape[::-1]), block_rows(x)
    if out.size <= _HELD_CELLS:
        x.fill(slice(None), out)
    else:
        parts = [slice(start, start + size) for start in range(0, x.shape[0], size)]
        in_threads(lambda rows: x.fill(rows, out[:, rows]), parts)
    return out.T


def held(x: Rows) -> Rows:
    """A matrix that will be visited many times: made once, unless it is large."""
    return Dense(whole(x)) if x.shape[0] * x.shape[1] <= _HELD_CELLS else x


def block_rows(x: Rows) -> int:
    return max(_BLOCK_CELLS // (x.shape[1] + 1), 8 * x.shape[1])


def is_one_block(x: Rows) -> bool:
    return x.shape[0] <= block_rows(x)


def _filled(block: Floats, x: Rows, rows: slice, y: Floats | None, scale: Floats | None) -> Floats:
    width = x.shape[1]
    if y is not None:
        block[width:] = y[rows].T
    if scale is None:
        x.fill(rows, block[:width])
    elif isinstance(x, Dense):
        np.multiply(x.array[rows].T, scale[rows], out=block[:width])
        block[width:] *= scale[rows]
    else:
        x.fill(rows, block[:width])
        block *= scale[rows]
    return block


def blocks(
    x: Rows,
    y: Floats | None = None,
    scale: Floats | None = None,
    size: int | None = None,
    starts: range | None = None,
) -> Blocks:
    """Transposed blocks of `[x y]`, each row times `scale`. A block is reused for the next."""
    count, width = x.shape
    size = max(min(size or block_rows(x), count), 1)
    buffer = np.empty((width if y is None else width + y.shape[1], size))
    for start in starts or range(0, count, size):
        rows = slice(start, start + size)
        block = buffer if rows.stop <= count else np.empty((len(buffer), count - start))
        yield rows, _filled(block, x, rows, y, scale)


def shared_out(
    work: Callable[[Blocks], T], x: Rows, y: Floats | None = None, scale: Floats | None = None,
    size: int | None = None,
) -> list[T]:  # fmt: skip
    """The results for fixed stretches of the blocks, which all cores may work on."""
    starts = range(0, x.shape[0], size or block_rows(x))
    if len(starts) < 2 * _STRETCH:
        return [work(blocks(x, y, scale, size))]
    stretches = [starts[first : first + _STRETCH] for first in range(0, len(starts), _STRETCH)]
    return in_threads(lambda own: work(blocks(x, y, scale, size, own)), stretches)


def times(x: Rows, b: Floats) -> Floats:
    """`x @ b`."""
    if isinstance(x, Dense):
        return x.array.dot(b)
    if is_one_block(x):
        return whole(x).dot(b)
    result = np.empty((x.shape[0], *b.shape[1:]), order="F")

    def fill(own: Blocks) -> None:
        for rows, block in own:
            result[rows] = block.T @ b

    shared_out(fill, x)
    return result


def fill_products(mixture: Floats, x: Rows, scale: Floats | None, out: Floats) -> None:
    """Make each column of `out` the product of `mixture` and that row of `x` times `scale`."""

    def fill(own: Blocks) -> None:
        for rows, block in own:
            np.matmul(mixture, block, out=out[:, rows])

    shared_out(fill, x, scale=scale)


def squared_lengths(mixture: Floats, x: Rows, scale: Floats | None = None) -> Floats:
    """That of `mixture @ row`, for each row of `x` times `scale`."""
    if isinstance(x, Dense) and x.array.size <= _FEW_CELLS and scale is None:
        return np.add.reduce(np.square(mixture.dot(x.array.T)))
    result = np.empty(x.shape[0])

    def fill(own: Blocks) -> None:
        for rows, block in own:
            mixed = mixture @ block
            result[rows] = np.einsum("ij,ij->j", mixed, mixed)

    shared_out(fill, x, scale=scale)
    return result


@lru_cache(maxsize=8)
def _on_or_above(rows: int, columns: int) -> Floats:
    return np.tri(columns, rows, dtype=bool).T


def _reduced(x: Floats) -> Floats:
    """`upper_triangle` of a matrix that may be overwritten."""
    if x.size:
        reduce_in_place(x)
    return upper_part(x)


def upper_part(x: Floats) -> Floats:
    """`np.triu`, less the rows that it leaves empty."""
    top = x[: x.shape[1]]
    return np.where(_on_or_above(*top.shape), top, 0.0)


def upper_triangle(x: Floats) -> Floats:
    """The R of `x`'s QR decomposition."""
    return _reduced(np.array(x, dtype=np.float64))


def upper_inverse(triangle: Floats) -> Floats:
    """The inverse of an upper triangle; a large one by halves, which spares work on the zeros."""
    if len(triangle) <= _PANEL:
        return inverse_of(triangle)
    half, inverse = len(triangle) // 2, np.zeros(triangle.shape)
    first = inverse[:half, :half] = upper_inverse(triangle[:half, :half])
    last = inverse[half:, half:] = upper_inverse(triangle[half:, half:])
    inverse[:half, half:] = -first @ (triangle[:half, half:] @ last)
    return inverse


def _products(x: Rows, y: Floats, scale: Floats | None) -> Floats:
    """The cross-products of `[x y]`, each row times `scale`."""
    is_alone = x.shape[0] <= (2 * _STRETCH - 1) * block_rows(x)
    work = min(x.shape[0], block_rows(x)) * x.shape[1] ** 2 if is_alone else 0
    multiply = blas.for_work(work, np.matmul)

    def total(own: Blocks) -> Floats:
        return reduce(iadd, (multiply(block, block.T) for _, block in own))

    return reduce(iadd, shared_out(total, x, y, scale))


def cross_products(x: Rows, y: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """X'WX and X'Wy."""
    if isinstance(x, Dense) and x.array.size <= _BLOCK_CELLS:
        weighted = x.array.T * weights
        return weighted.dot(x.array), weighted.dot(y)
    products = _products(x, y[:, None], np.sqrt(weights))
    return products[:-1, :-1], products[:-1, -1]


def _cholesky(products: Floats) -> tuple[Floats, Floats]:
    """The upper factor, and which columns rounding swamps; their rows of it are zero."""
    least = _LEAST_SHARE * products.diagonal()
    with np.errstate(invalid="ignore"):
        if least.all() and ((factor := upper_cholesky(products)).diagonal() ** 2 > least).all():
            return factor, np.zeros(len(products), dtype=bool)
    factor = np.zeros(products.shape)
    for start in range(0, len(products), _PANEL):
        rows, done = slice(start, start + _PANEL), factor[:start, start:]
        left, panel = products[rows, start:] - done[:, :_PANEL].T @ done, factor[rows, start:]
        for place, limit in enumerate(least[rows].tolist()):
            row = left[place, place:] - panel[:place, place] @ panel[:place, place:]
            if row[0] > limit:
                panel[place, place:] = row / math.sqrt(row[0])
    return factor, factor.diagonal() == 0


def _products_after(
    x: Rows, y: Floats, scale: Floats | None, mixture: Floats, again: Floats
) -> Floats:
    """The cross-products of `[x y] @ mixture`, whose columns outside `again` are orthonormal."""
    turn = mixture.T[again]

    def totals(data: Blocks) -> tuple[Floats, Floats]:
        own, across = np.zeros((len(turn),) * 2), np.zeros(turn.shape)
        for _, block in data:
            piece = turn @ block
            own += piece @ piece.T
            if len(turn) < len(mixture):
                across += piece @ block.T
        return own, across

    own, across = [sum(each) for each in zip(*shared_out(totals, x, y, scale), strict=True)]
    products = np.eye(len(mixture))
    products[again] = products.T[again] = across @ mixture
    products[np.ix_(again, again)] = own
    return products


def _factor_by_products(x: Rows, y: Floats, scale: Floats | None) -> Floats | None:
    """The factor from cross-products, which are fast but square the condition number.

    Unless that is small, a second pass factors the columns as the first has nearly orthogonalised
    them (CholeskyQR2). None if even that would lose digits.
    """
    products = _products(x, y, scale)
    squares = products.diagonal()
    if not ((squares == 0) | ((squares > 1e-200) & (squares < 1e200))).all():
        return None
    first, swamped = _cholesky(products)
    first[swamped, swamped] = 1
    inverse = upper_inverse(first)
    spreads = np.einsum("ij,ij,j->i", inverse, inverse, 1.0 * ~swamped)
    is_mild = (squares * spreads).max() < _ONE_PASS_CONDITION**2
    if is_mild and not swamped.any():
        return first
    if (squares == 0).any() and any(b[squares == 0].any() for _, b in blocks(x, y, scale)):
        return None  # their squares underflowed
    if is_mild and not swamped[x.shape[1] :].any():
        turn = inverse.T[swamped]
        left = sum(np.square(turn @ block).sum(axis=1) for _, block in blocks(x, y, scale))
        if (left <= _ROUNDING_SHARE * squares[swamped]).all():
            first[swamped, swamped] = 0
            return first
    again = swamped if is_mild else np.ones(len(first), dtype=bool)
    second, _ = _cholesky(_products_after(x, y, scale, inverse, again))
    return second @ first if (abs(second.diagonal()[~swamped] - 1) < 0.5).all() else None


def triangular_factor(x: Rows, y: Floats, scale: Floats | None = None) -> Floats:
    """The R of the QR decomposition of `[x y]`, up to the signs of its rows."""
    count, width = x.shape
    if count * width <= _FEW_CELLS or count <= 2 * width:
        return _reduced(_filled(np.empty((width + y.shape[1], count)), x, slice(None), y, scale).T)
    if (factor := _factor_by_products(x, y, scale)) is not None:
        return factor
    factor = np.empty((0, width + y.shape[1]))
    for _, block in blocks(x, y, scale):
        factor = _reduced(np.hstack((factor.T, block)).T)
    return factor


def design_columns(columns: Floats, has_intercept: bool) -> Columns:
    """The columns of a matrix as a design, after one of ones if there is an intercept."""
    own = list(columns.T)
    return Columns([np.ones(len(columns)), *own] if has_intercept else own)
