"""Householder QR that keeps the order of columns and moves dependent ones to the end."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.bare_lapack import reduce_in_place
from rlite.estimation.blocks import (
    Dense,
    Rows,
    fill_products,
    triangular_factor,
    upper_inverse,
    upper_part,
    upper_triangle,
)
from rlite.estimation.scipy_parts import blas

_FEW_COLUMNS = 8
_FEW_REFLECTIONS, _SHORT = 600, 200  # of columns of up to that length, to be made one at a time
_TALL_CELLS, _TALL_SHAPE = 2**17, 4  # from which reflections are rebuilt from R
_MILD_CONDITION = 300.0
_PANEL = 32  # reflections that are applied together


def _reflect_singly(normals: Floats, at: int, size: int, cells: Floats, starts: range) -> None:
    """Reflect stretches of flat `cells` in place, by the vector operations that LINPACK uses."""
    dot, add_multiple, head = blas("ddot"), blas("daxpy"), normals.item(at)
    for start in starts:
        share = -dot(normals, cells, size, at, 1, start, 1) / head
        add_multiple(normals, cells, size, share, at, 1, start, 1)


class Householder(NamedTuple):
    """A decomposition in LINPACK's compact form, which is that of R's `qr`."""

    qr: Floats  # (n, p): R on and above the diagonal, the reflections below it
    qraux: Floats  # (p,): the first element of each reflection
    pivot: Indices  # (p,), zero-based
    rank: int

    @property
    def triangle(self) -> Floats:
        """The (rank, rank) factor of the independent columns."""
        return upper_part(self.qr[:, : self.rank])

    def _reflect(self, y: Floats, transpose: bool) -> Floats:
        result = np.array(y, dtype=np.float64, order="F")
        steps = range(min(self.rank, len(self.qr) - 1))
        is_long = len(result) > _SHORT and result.size <= 2 * len(result)
        if not is_long and len(steps) * result.size > _FEW_REFLECTIONS * min(len(result), _SHORT):
            return self._reflect_at_once(result, len(steps), transpose)
        rows, cells = len(result), result.ravel(order="F")
        for step in steps if transpose else reversed(steps):
            if head := self.qraux.item(step):
                (normal := self.qr[step:, step].copy())[0] = head
                _reflect_singly(normal, 0, rows - step, cells, range(step, len(cells), rows))
        return result

    def _reflect_at_once(self, y: Floats, count: int, transpose: bool) -> Floats:
        """Overwrite a matrix, by the reflections' product in the form of Puglisi (1992)."""
        for start in range(0, count, _PANEL)[:: 1 if transpose else -1]:
            heads = self.qraux[start : min(start + _PANEL, count)]
            normals = self.qr[start:, start : start + len(heads)] * (heads != 0)
            normals[: len(heads)] = np.tril(normals[: len(heads)], -1) + np.diag(heads)
            inner = np.triu(normals.T @ normals, 1) + np.diag(heads + (heads == 0))
            shares = np.linalg.solve(inner.T if transpose else inner, normals.T @ y[start:])
            y[start:] -= (shares.T @ normals.T).T
        return y

    def qty(self, y: Floats) -> Floats:
        """Q'y, for a vector or a matrix."""
        return self._reflect(y, transpose=True)

    def qy(self, y: Floats) -> Floats:
        return self._reflect(y, transpose=False)

    def basis(self) -> Floats:
        """The first `rank` columns of Q."""
        return self.qy(np.eye(len(self.qr), self.rank))

    def coefficients(self, y: Floats, aliased: float = np.nan) -> Floats:
        """The least-squares solution, in the original order of the columns."""
        result = np.full((len(self.pivot), *y.shape[1:]), aliased, dtype=np.float64)
        result[self.pivot[: self.rank]] = self.back_solved(self.qty(y))
        return result

    def back_solved(self, effects: Floats) -> Floats:
        """The coefficients of the independent columns, from Q'y. A vector rounds as in LINPACK."""
        if effects.size > len(effects):
            return np.linalg.solve(self.triangle, effects[: self.rank])
        kept, add_multiple = effects.ravel()[: self.rank].copy(), blas("daxpy")
        for step in reversed(range(self.rank)):
            kept[step] /= self.qr.item(step, step)
            if step:
                add_multiple(self.qr[:step, step], kept, step, -kept.item(step))
        return kept.reshape(self.rank, *effects.shape[1:])

    def fitted(self, y: Floats) -> Floats:
        effects = self.qty(y)
        effects[self.rank :] = 0
        return self.qy(effects)

    def residuals(self, y: Floats) -> Floats:
        effects = self.qty(y)
        effects[: self.rank] = 0
        return self.qy(effects)


def column_norms(x: Floats) -> Floats:
    """Euclidean norms, safe from overflow and underflow."""
    if x.size > 1000:
        squares = np.einsum("i...,i...->...", x, x)
        if not x.T[~((squares > 1e-250) & (squares < 1e250))].any():
            return np.sqrt(squares)
    return np.hypot.reduce(x, axis=0, initial=0.0)


def independent_columns(triangle: Floats, tol: float) -> tuple[Indices, int]:
    """The pivot and rank of a matrix, from any triangular factor of it.

    A column is dependent if the earlier ones leave less than `tol` of its norm.
    """
    rows, count = triangle.shape
    norms = column_norms(triangle)
    if rows >= count:
        is_clear = abs(triangle.diagonal()) > tol * norms
        if (rank := np.count_nonzero(is_clear)) == count:
            return np.arange(count), count
        if not triangle[:count][~is_clear].any():  # no later column leans on a dependent one
            return (~is_clear).argsort(kind="stable"), int(rank)
    work = triangle / np.where(norms == 0, 1, norms)
    kept: list[int] = []
    dropped: list[int] = []
    for column in range(count):
        if len(kept) == rows:
            break
        rest = work[len(kept) : column + 1, column:]
        normal = rest[:, 0].copy()
        size = np.linalg.norm(normal)
        if size < tol or size == 0:
            dropped.append(column)
            continue
        normal[0] += np.copysign(size, normal[0])
        rest -= np.outer(normal, normal @ rest / (size * abs(normal[0])))
        kept.append(column)
    unseen = range(len(kept) + len(dropped), count)
    return np.array([*kept, *unseen, *dropped], dtype=np.intp), len(kept)


def is_few(rows: int, count: int) -> bool:
    """Whether a matrix is small enough to be decomposed a column at a time."""
    return count * count * max(rows, _SHORT) <= 2 * _FEW_REFLECTIONS * _SHORT


def decompose_singly(x: Floats, pivot: Indices, rank: int) -> Householder:
    """`decompose_in_order`, rounding as LINPACK does."""
    qr, qraux = (
        x.T.take(pivot, axis=0).astype(np.float64, order="C", copy=False).T,
        np.zeros(len(pivot)),
    )
    rows, cells, norm, scale = len(x), qr.ravel(order="F"), blas("dnrm2"), blas("dscal")
    for step in range(min(rows - 1, len(pivot))):
        at, left = step * (rows + 1), rows - step
        if size := norm(cells, left, at) * (-1 if cells.item(at) < 0 else 1):
            scale(1 / size, cells, left, at)
            cells[at] = qraux[step] = cells.item(at) + 1
            _reflect_singly(cells, at, left, cells, range(at + rows, len(cells), rows))
            cells[at] = -size
    if rows <= len(pivot):
        qraux[rows - 1 :] = abs(qr[-1, rows - 1 :])
    return Householder(qr, qraux, pivot, rank)


def decompose_in_order(x: Floats, pivot: Indices, rank: int) -> Householder:
    """The decomposition of `x`, whose pivot and rank are known."""
    rows, count = x.shape
    if not x.size:
        return Householder(np.array(x, order="F"), np.zeros(count), pivot, 0)
    if is_few(rows, count) and (count <= _FEW_COLUMNS or not (x % 1).any()):
        return decompose_singly(x, pivot, rank)
    qr, qraux = x.T.take(pivot, axis=0).astype(np.float64, copy=False).T, np.zeros(count)
    for step, scale in enumerate(reduce_in_place(qr).tolist()[: rows - 1]):
        if scale == 0 and qr[step, step]:  # LINPACK reflects a column that LAPACK leaves alone
            qr[step, step:] *= -1
            qraux[step] = 2.0
        else:
            qr[step + 1 :, step] *= scale
            qraux[step] = scale
    if rows <= count:
        qraux[rows - 1 :] = abs(qr[rows - 1, rows - 1 :])
    return Householder(qr, qraux, pivot, rank)


class _Top(NamedTuple):
    """What the first rows of a tall matrix tell of its reflections."""

    triangle: Floats  # R, with the signs that reflections would give it
    inverse: Floats  # of R with a positive diagonal
    factors: Floats  # the LU factors of the top of Q less those signs


def _top_of(x: Rows, scale: Floats | None, factor: Floats) -> _Top | None:
    """None if Q, as `x` over any triangular `factor` of it, would lose digits."""
    width, signs = x.shape[1], np.empty(len(factor))
    if not _is_tall(x) or factor.shape != (width, width) or not factor.diagonal().all():
        return None
    inverse = upper_inverse(factor := factor * np.sign(factor.diagonal())[:, None])
    if not (column_norms(factor) * column_norms(inverse.T)).max() < _MILD_CONDITION:
        return None
    x.fill(slice(width), top := np.empty((width, width)))
    top = (top if scale is None else top * scale[:width]).T @ inverse
    for i in range(width):
        signs[i] = 1.0 if top[i, i] < -1e-15 else -1.0  # a pivot that should be zero is positive
        top[i, i] -= signs[i]
        top[i + 1 :, i] /= top[i, i]
        top[i + 1 :, i + 1 :] -= top[i + 1 :, i, None] * top[i, i + 1 :]
    return _Top(signs[:, None] * factor, inverse, top)


def rebuilt(x: Rows, scale: Floats | None, factor: Floats) -> Householder | None:
    """The decomposition of a tall matrix from its R, in one pass, after Ballard and others (2014).

    The reflections are the lower factor of Q less some signs. None if Q would lose digits.
    """
    if (top := _top_of(x, scale, factor)) is None:
        return None
    width, heads, compact = x.shape[1], abs(top.factors.diagonal()), np.empty(x.shape[::-1])
    fill_products((top.inverse @ upper_inverse(np.triu(top.factors)) * heads).T, x, scale, compact)
    compact.T[:width] = np.tril(top.factors, -1) * heads + top.triangle
    return Householder(compact.T, heads, np.arange(width), width)


def reflected_triangle(x: Floats) -> Floats:
    """The R that LAPACK would give, signs and all, sooner if the matrix is tall."""
    is_tall = _is_tall(rows := Dense(x))
    top = is_tall and _top_of(rows, None, triangular_factor(rows, np.empty((len(x), 0))))
    return top.triangle if top else upper_triangle(x)


def _is_tall(x: Rows) -> bool:
    return x.shape[0] * x.shape[1] >= _TALL_CELLS and x.shape[0] >= _TALL_SHAPE * x.shape[1]


def decompose(x: Floats, tol: float = 1e-7) -> Householder:
    """The QR decomposition of a finite (n, p) matrix."""
    order = np.arange(x.shape[1])
    if _is_tall(rows := Dense(x)) and tol * _MILD_CONDITION < 1:
        factor = triangular_factor(rows, np.empty((len(x), 0)))
        if (quick := rebuilt(rows, None, factor)) is not None:
            return quick
    plain = decompose_in_order(x, order, min(x.shape))
    if not x.size:
        return plain
    pivot, rank = independent_columns(upper_part(plain.qr), tol)
    if pivot.tolist() == order.tolist():
        return Householder(plain.qr, plain.qraux, pivot, rank)
    return decompose_in_order(x, pivot, rank)
