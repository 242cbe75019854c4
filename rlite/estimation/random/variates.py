"""Many variates at once, from the kernels that draw one."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from math import exp, nan
from typing import Any

import numpy as np

from rlite.estimation.kernels import Floats, Ints, Kernel, kernel
from rlite.estimation.random import continuous, counts
from rlite.estimation.random.stream import RandomStream

_BATCH_CELLS = 1 << 18


def _repeat(stream: RandomStream, sampler: Any, parameters: Any, result: Floats) -> None:
    for place in range(len(result)):
        result[place] = sampler(stream, *parameters)


def _vary(stream: RandomStream, sampler: Any, columns: Any, result: Floats) -> None:
    for place in range(len(result)):
        numbers = [column[place] for column in columns]
        if any([number != number for number in numbers]):  # noqa: C419
            result[place] = nan
        else:
            result[place] = sampler(stream, *numbers)


@cache
def _loop(loop: Any, sampler: Any) -> Kernel:
    """A kernel for each sampler, so that only those in heavy use are compiled."""
    return Kernel(loop, lambda stream, sampler, parameters, result: 5 * len(result))


def repeated(stream: RandomStream, sampler: Any, count: int, parameters: Any) -> Floats:
    """`count` variates for one tuple of floats."""
    result = np.empty(count)
    _loop(_repeat, sampler)(stream, sampler, parameters, result)
    return result


def _all_finite(*values: Any) -> bool:
    return all(abs(v) < np.inf if type(v) is float else np.isfinite(v).all() for v in values)


def stretched(standard: Floats, shift: Any, scale: Any) -> Floats:
    if type(scale) is not float or scale != 1:
        standard *= scale
    if type(shift) is not float or shift:
        standard += shift
    return standard


def draw(stream: RandomStream, sampler: Any, count: int, *parameters: Any) -> Floats:
    """`count` variates from a kernel of `continuous` or `counts`.

    Each parameter is a float that is not NaN, or an array of `count` doubles.
    """
    if sampler is continuous.normal or sampler is continuous.uniform:
        shift, scale = parameters
        scale = scale - shift if sampler is continuous.uniform else scale
        if _all_finite(shift, scale) and np.all(scale > 0):
            standard = stream.uniforms if sampler is continuous.uniform else stream.normals
            return stretched(standard(count), shift, scale)
    if np.ndarray not in map(type, parameters):
        return repeated(stream, sampler, count, parameters)
    result, columns = np.empty(count), [np.full(count, parameter) for parameter in parameters]
    _loop(_vary, sampler)(stream, sampler, tuple(columns), result)
    return result


@kernel(lambda stream, size, chances, result: 8 * result.size)
def _multinomial(stream: RandomStream, size: int, chances: Floats, result: Ints) -> None:
    for sample in range(len(result)):
        left = size
        for cell in range(len(chances)):
            result[sample, cell] = int(counts.binomial(stream, left, chances[cell]))
            left -= result[sample, cell]


def multinomial(stream: RandomStream, count: int, size: int, weights: Floats) -> Ints:
    """A row for each sample. Each cell is binomial, given those before it."""
    shares = (weights / weights.sum()).astype(np.longdouble)
    remaining = shares.sum() - (shares.cumsum() - shares)
    chances = np.where(shares > 0, np.clip(shares / remaining, 0, 1), 0).astype(np.float64)
    chances[-1] = 1
    result = np.empty((count, len(weights)), dtype=np.int64)
    _multinomial(stream, size, chances, result)
    return result


def wishart(stream: RandomStream, df: float, root: Floats) -> Floats:
    """By Bartlett's decomposition, from the upper Cholesky factor of the scale matrix."""
    triangle = np.zeros_like(root)
    for column in range(len(root)):
        triangle[column, column] = np.sqrt(continuous.chi_squared(stream, df - column))
        triangle[:column, column] = stream.normals(column)
    factor = triangle @ root
    return factor.T @ factor


def _table_cell(
    stream: RandomStream, log_factorials: Floats, row: int, column: int, total: int
) -> int:
    """One cell given its margins, searched for outward from its mean (Patefield's AS 159)."""
    spare = total - row - column
    start = int(row * (column / total) + 0.5)
    margins = log_factorials[row] + log_factorials[total - row] + log_factorials[column]
    margins += log_factorials[total - column] - log_factorials[total]
    cells = log_factorials[start] + log_factorials[row - start] + log_factorials[column - start]
    first = exp(margins - cells - log_factorials[spare + start])
    u = stream.uniform()
    while u > first:
        up = down = start
        reached = above = below = first
        while up < min(row, column) or down > max(0, -spare):
            if up < min(row, column):
                above *= (column - up) * (row - up) / ((up + 1) * (spare + up + 1))
                up += 1
                reached += above
                if reached >= u:
                    return up
            if down > max(0, -spare):
                below *= down * (spare + down) / ((column - down + 1) * (row - down + 1))
                down -= 1
                reached += below
                if reached >= u:
                    return down
        u = reached * stream.uniform()  # rounding left the total short of u
    return start


@kernel(lambda stream, log_factorials, rows, columns, tables: 10 * tables.size)
def _fill_tables(
    stream: RandomStream, log_factorials: Floats, rows: Ints, columns: Ints, tables: Ints
) -> None:
    last_row, last_column = len(rows) - 1, len(columns) - 1
    for table in range(len(tables)):
        unplaced = len(log_factorials) - 1
        for j in range(len(columns)):
            tables[table, last_row, j] = columns[j]
        for i in range(last_row):
            left, total = rows[i], unplaced
            for j in range(len(columns)):
                column, cell = tables[table, last_row, j], left
                if j < last_column and total:
                    cell = _table_cell(stream, log_factorials, left, column, total)
                tables[table, i, j] = cell
                tables[table, last_row, j] -= cell
                left -= cell
                total -= column
            unplaced -= rows[i]


def log_factorials_to(n: int) -> Floats:
    return np.log(np.maximum(np.arange(n + 1), 1)).cumsum()


def contingency_tables(stream: RandomStream, count: int, rows: Ints, columns: Ints) -> Ints:
    """Random tables with the given margins, under independence: (count, rows, columns)."""
    tables = np.empty((count, len(rows), len(columns)), dtype=np.int64)
    margins = rows.astype(np.int64), columns.astype(np.int64)
    _fill_tables(stream, log_factorials_to(int(rows.sum())), *margins, tables)
    return tables


def batch_sizes(count: int, cells: int) -> list[int]:
    """`count` simulations of so many cells each, split so that a batch takes little memory."""
    size = max(_BATCH_CELLS // max(cells, 1), 1)
    return [min(size, count - start) for start in range(0, count, size)]


def table_batches(stream: RandomStream, count: int, rows: Ints, columns: Ints) -> Iterator[Ints]:
    for size in batch_sizes(count, len(rows) * len(columns)):
        yield contingency_tables(stream, size, rows, columns)
