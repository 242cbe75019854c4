"""Many variates at once, from the kernels that draw one."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, lru_cache
from math import exp, inf, nan, sqrt
from typing import Any

import numpy as np

from rlite.estimation.arrays import Indices
from rlite.estimation.compensated import halves
from rlite.estimation.elementwise import apply_across, stretches
from rlite.estimation.extremes import greatest, least
from rlite.estimation.kernels import Floats, Ints, Kernel, kernel
from rlite.estimation.random import continuous, counts
from rlite.estimation.random.sampling import inverted
from rlite.estimation.random.stream import BLOCK, RandomStream

_BATCH_CELLS = 1 << 18
_MANY = 50  # variates, for which whole arrays beat a loop that has yet to be compiled


def _repeat(stream: RandomStream, sampler: Any, parameters: Any, result: Floats) -> int:
    failures = 0
    for place in range(len(result)):
        result[place] = sampler(stream, *parameters)
        failures += result[place] != result[place]
    return failures


def _vary(stream: RandomStream, sampler: Any, columns: Any, result: Floats) -> None:
    apply_across(sampler, (stream,), columns, (), result)


@cache
def _loop(loop: Any, sampler: Any) -> Kernel:
    """A kernel for each sampler, so that only those in heavy use are compiled."""
    return Kernel(loop, lambda stream, sampler, parameters, result: 8 * len(result))


@lru_cache(maxsize=32)
def _inversion_table(sampler: Any, *parameters: float) -> Floats | None:
    """The running chances of 0, 1, 2 ..., if the sampler would invert one uniform by them."""
    if sampler is counts.poisson and 0 < (mean := parameters[0]) < counts.LARGE_POISSON:
        return np.append(exp(-mean), mean / np.arange(1, counts.POISSON_TERMS)).cumprod().cumsum()
    if sampler is not counts.binomial:
        return None
    size, p = parameters[0], min(parameters[1], 1 - parameters[1])
    if not (p > 0 and 0 < size < 1e9 and size * p < counts.LARGE_BINOMIAL and size % 1 == 0):
        return None
    odds, steps = p / (1 - p), np.arange(1, min(size + 1, counts.BINOMIAL_TERMS))
    totals = np.append((1 - p) ** size, odds * (size + 1) / steps - odds).cumprod().cumsum()
    return np.nextafter(totals, 0)  # here a uniform that equals a total is past it


def _by_table(stream: RandomStream, totals: Floats, count: int) -> Indices:
    """Inversion of many uniforms at once; one that is past the table is drawn again."""
    drawn, done = np.empty(count, np.int32), 0
    while done < count:
        uniforms = stream.uniforms(min(count - done, BLOCK))
        if greatest(uniforms) > totals.item(-1):
            uniforms = uniforms[uniforms <= totals[-1]]
        drawn[done : done + len(uniforms)] = inverted(totals[:-1], uniforms)
        done += len(uniforms)
    return drawn


def repeated(stream: RandomStream, sampler: Any, count: int, parameters: Any) -> tuple[Floats, int]:
    """`count` variates for one tuple of floats that are not NaN, and how many failed.

    Counts may come as integers.
    """
    if sampler is continuous.normal and 0 < parameters[1] < inf > abs(parameters[0]):
        return stretched(stream.normals(count), *parameters), 0
    if count >= _MANY and (totals := _inversion_table(sampler, *parameters)) is not None:
        drawn = _by_table(stream, totals, count)
        is_mirrored = sampler is counts.binomial and parameters[1] > 0.5
        return int(parameters[0]) - drawn if is_mirrored else drawn, 0
    if sampler is counts.binomial and count > BLOCK:
        size, prob = parameters
        if size % 1 == 0 and 0 < prob < 1 and size * min(prob, 1 - prob) >= counts.LARGE_BINOMIAL:
            sampler, parameters = (
                counts.large_binomial,
                (size, prob, *counts.binomial_hat(size, prob)),
            )
    result, run = np.empty(count), _loop(_repeat, sampler)
    if count <= BLOCK:
        return result, run(stream, sampler, parameters, result)
    # In blocks, so that the code can be optimised on the way.
    return result, sum(
        [run(stream, sampler, parameters, part) for _, part in stretches((), result, BLOCK)]
    )


def stretched(standard: Floats, shift: Any, scale: Any) -> Floats:
    if type(scale) is not float or scale != 1:
        standard *= scale
    if type(shift) is not float or shift:
        standard += shift
    return standard


def _lies_within(x: Floats, low: float, high: float = inf) -> bool:
    return low < least(x) and greatest(x) < high


def varied(
    stream: RandomStream, sampler: Any, count: int, columns: list[Floats]
) -> tuple[Floats, int]:
    """As `repeated`, for parameters that are arrays of length one or `count`."""
    if count and (sampler is continuous.normal or sampler is continuous.uniform):
        shift, scale = columns
        scale = scale - shift if sampler is continuous.uniform else scale
        if _lies_within(shift, -inf) and _lies_within(scale, 0.0):
            standard = stream.uniforms if sampler is continuous.uniform else stream.normals
            return stretched(standard(count), shift, scale), 0
    if count >= _MANY and sampler is counts.binomial and columns[0][:2].tolist() == [1]:
        prob = columns[1]
        if _lies_within(prob, 0.0, 1.0):
            is_rarer = stream.uniforms(count) >= np.maximum(prob, 1 - prob)
            return (is_rarer != (prob > 0.5)).astype(np.int32), 0
    result, packed = np.empty(count), tuple(map(np.ascontiguousarray, columns))
    for own, part in stretches(packed, result, BLOCK):
        _loop(_vary, sampler)(stream, sampler, own, part)
    if failures := np.count_nonzero(has_failed := np.isnan(result)):
        result[has_failed] = nan  # even where a parameter is NA
    return result, int(failures)


def _share(part: float, high: float, low: float) -> float:
    """`part / (high + low)`, rounded once: whether it is above a half decides what is drawn."""
    rough = part / high
    (a, b), (c, d), product = halves(rough), halves(high), rough * high
    lost = b * d - (((product - a * c) - b * c) - a * d)
    return min(rough + ((part - product) - lost - rough * low) / high, 1.0)


@kernel(lambda weights: 20 * len(weights))
def make_successive(weights: Floats) -> bool:
    """Turn weights into the chance of each cell given that those before it were missed.

    False unless they are finite, not negative, and not all zero.
    """
    total = high = low = 0.0
    for weight in weights:
        total += weight if weight >= 0 else nan
    if not 0 < total < inf:
        return False
    for cell in range(len(weights) - 1, -1, -1):
        share = weights[cell] / total
        larger, smaller = max(high, share), min(high, share)
        high = larger + smaller
        low += smaller - (high - larger)
        weights[cell] = _share(share, high, low) if share > 0 else 0.0
    weights[len(weights) - 1] = 1.0
    return True


@kernel(lambda stream, size, chances, result: 12 * len(result))
def fill_multinomial(stream: RandomStream, size: int, chances: Floats, result: Floats) -> None:
    """Sample after sample. Each cell is binomial, by the chances that `make_successive` gives."""
    for start in range(0, len(result), len(chances)):
        left = float(size)
        for cell in range(len(chances)):
            result[start + cell] = counts.binomial(stream, left, chances[cell])
            left -= result[start + cell]


@kernel(lambda stream, df, triangles: 6 * triangles.size)
def _fill_bartlett(stream: RandomStream, df: float, triangles: Floats) -> None:
    for draw in range(len(triangles)):
        for column in range(triangles.shape[1]):
            triangles[draw, column, column] = sqrt(continuous.chi_squared(stream, df - column))
            for row in range(column):
                triangles[draw, row, column] = stream.normal()


def wishart(stream: RandomStream, count: int, df: float, root: Floats) -> Floats:
    """By Bartlett's decomposition, from the upper Cholesky factor of the scale: (count, p, p)."""
    triangles = np.zeros((count, *root.shape))
    _fill_bartlett(stream, df, triangles)
    factors = triangles @ root
    return factors.transpose(0, 2, 1) @ factors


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
