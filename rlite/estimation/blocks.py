"""Tall matrices that are visited a block of rows at a time, and their triangular factors."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Protocol

import numpy as np

from rlite.estimation.arrays import Floats, Indices

_BLOCK_CELLS = 2**17  # a megabyte, to stay in the processor's cache
_ONE_PASS_CONDITION = 100.0
_LEAST_SHARE = 1e-12  # of a column's sum of squares that cross-products can tell from zero
_ROUNDING_SHARE = 1e-23  # and that is left of a column which the others make exactly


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
    for start in range(0, x.shape[0], size):
        x.fill(rows := slice(start, start + size), out[:, rows])
    return out.T


def block_rows(x: Rows) -> int:
    return max(_BLOCK_CELLS // (x.shape[1] + 1), 8 * x.shape[1])


def is_one_block(x: Rows) -> bool:
    return x.shape[0] <= block_rows(x)


def blocks(
    x: Rows, y: Floats | None = None, scale: Floats | None = None, size: int | None = None
) -> Iterator[tuple[slice, Floats]]:
    """Transposed blocks of `[x y]`, each row times `scale`. A block is reused for the next."""
    count, width = x.shape
    size = max(min(size or block_rows(x), count), 1)
    buffer = np.empty((width if y is None else width + y.shape[1], size))
    for start in range(0, count, size):
        rows = slice(start, start + size)
        block = buffer if rows.stop <= count else np.empty((len(buffer), count - start))
        x.fill(rows, block[:width])
        if y is not None:
            block[width:] = y[rows].T
        if scale is not None:
            block *= scale[rows]
        yield rows, block


def times(x: Rows, b: Floats) -> Floats:
    """`x @ b`."""
    if isinstance(x, Dense):
        return x.array.dot(b)
    result = np.empty((x.shape[0], *b.shape[1:]), order="F")
    for rows, block in blocks(x):
        result[rows] = block.T @ b
    return result


def squared_lengths(mixture: Floats, x: Rows, scale: Floats | None = None) -> Floats:
    """That of `mixture @ row`, for each row of `x` times `scale`."""
    result = np.empty(x.shape[0])
    for rows, block in blocks(x, scale=scale):
        mixed = mixture @ block
        result[rows] = np.einsum("ij,ij->j", mixed, mixed)
    return result


@lru_cache(maxsize=8)
def _on_or_above(size: int) -> Floats:
    return np.tri(size, dtype=bool).T


def upper_triangle(x: Floats) -> Floats:
    """The R of `x`'s QR decomposition."""
    compact = np.linalg.qr(x, mode="raw")[0].T[: x.shape[1]]
    return np.where(_on_or_above(x.shape[1])[: len(compact)], compact, 0.0)


def upper_inverse(triangle: Floats) -> Floats:
    """The inverse of an upper triangle; a large one by halves, which spares work on the zeros."""
    if len(triangle) <= 64:
        return np.linalg.inv(triangle)
    half, inverse = len(triangle) // 2, np.zeros(triangle.shape)
    first = inverse[:half, :half] = upper_inverse(triangle[:half, :half])
    last = inverse[half:, half:] = upper_inverse(triangle[half:, half:])
    inverse[:half, half:] = -first @ (triangle[:half, half:] @ last)
    return inverse


def cross_products(x: Rows, y: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """X'WX and X'Wy."""
    if isinstance(x, Dense) and is_one_block(x):
        weighted = x.array.T * weights
        return weighted.dot(x.array), weighted.dot(y)
    products = np.asarray(sum(part @ part.T for _, part in blocks(x, y[:, None], np.sqrt(weights))))
    return products[:-1, :-1], products[:-1, -1]


def _cholesky(products: Floats) -> tuple[Floats, Floats]:
    """The upper factor, and which columns rounding swamps; their rows of it are zero."""
    swamped = np.zeros(len(products), dtype=bool)
    with suppress(np.linalg.LinAlgError):
        factor = np.linalg.cholesky(products).T
        if (factor.diagonal() ** 2 > _LEAST_SHARE * products.diagonal()).all():
            return factor, swamped
    factor = np.zeros(products.shape)
    for column in range(len(products)):
        row = products[column, column:] - factor[:column, column] @ factor[:column, column:]
        swamped[column] = not row[0] > _LEAST_SHARE * products[column, column]
        if not swamped[column]:
            factor[column, column:] = row / np.sqrt(row[0])
    return factor, swamped


def _products_after(data: Iterator[tuple[slice, Floats]], mixture: Floats, again: Floats) -> Floats:
    """The cross-products of `data @ mixture`, whose columns outside `again` are orthonormal."""
    turn = mixture.T[again]
    own, across = np.zeros((len(turn),) * 2), np.zeros(turn.shape)
    for _, block in data:
        piece = turn @ block
        own += piece @ piece.T
        if len(turn) < len(mixture):
            across += piece @ block.T
    products = np.eye(len(mixture))
    products[again] = products.T[again] = across @ mixture
    products[np.ix_(again, again)] = own
    return products


def _factor_by_products(x: Rows, y: Floats, scale: Floats | None) -> Floats | None:
    """The factor from cross-products, which are fast but square the condition number.

    Unless that is small, a second pass factors the columns as the first has nearly orthogonalised
    them (CholeskyQR2). None if even that would lose digits.
    """
    products = np.asarray(sum(block @ block.T for _, block in blocks(x, y, scale)))
    squares = products.diagonal()
    if not ((squares == 0) | ((squares > 1e-200) & (squares < 1e200))).all():
        return None
    first, swamped = _cholesky(products)
    first[swamped, swamped] = 1
    inverse = upper_inverse(first)
    is_mild = (squares * (inverse[:, ~swamped] ** 2).sum(axis=1)).max() < _ONE_PASS_CONDITION**2
    if is_mild and not swamped.any():
        return first
    if (squares == 0).any() and any(b[squares == 0].any() for _, b in blocks(x, y, scale)):
        return None  # their squares underflowed
    again = swamped if is_mild else np.ones(len(first), dtype=bool)
    products = _products_after(blocks(x, y, scale), inverse, again)
    is_exact = products.diagonal() <= _ROUNDING_SHARE * squares
    if is_mild and is_exact[swamped].all() and not swamped[x.shape[1] :].any():
        first[swamped, swamped] = 0
        return first
    second, _ = _cholesky(products)
    return second @ first if (abs(second.diagonal()[~swamped] - 1) < 0.5).all() else None


def triangular_factor(x: Rows, y: Floats, scale: Floats | None = None) -> Floats:
    """The R of the QR decomposition of `[x y]`, up to the signs of its rows."""
    is_large = not is_one_block(x) or (x.shape[1] > 100 and x.shape[0] > 2 * x.shape[1])
    if is_large and (factor := _factor_by_products(x, y, scale)) is not None:
        return factor
    factor = np.empty((0, x.shape[1] + y.shape[1]))
    for _, block in blocks(x, y, scale):
        factor = upper_triangle(np.hstack((factor.T, block)).T if len(factor) else block.T)
    return factor
