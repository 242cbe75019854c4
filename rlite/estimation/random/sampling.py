"""Random samples of zero-based positions, drawn as R's `sample` draws them."""

from __future__ import annotations

from bisect import bisect_left
from functools import cached_property
from math import inf

import numpy as np

from rlite.estimation.hashing import key_firsts
from rlite.estimation.kernels import Floats, Ints, Kernel, kernel
from rlite.estimation.random.stream import BLOCK, RandomStream

_PIECE = 65536  # a uniform gives 16 bits of an index
_ALIAS_FROM = 200  # likely values, past which weighted sampling takes Walker's method
_LARGEST_INTEGER = 2**31 - 1
_GUIDES = 256
_LARGE_SAMPLE = 2000
_SPARSE_FROM = 10_000_000


def mask_for(n: int) -> int:
    """The least run of binary ones that covers every position below `n`."""
    mask = 0
    while mask < n - 1:
        mask = 2 * mask + 1
    return mask


def rejection_index(stream: RandomStream, n: int, mask: int) -> int:
    while True:
        bits = int(stream.uniform() * _PIECE)
        rest = (mask + 1) >> 16
        while rest:
            bits = (bits << 16) + int(stream.uniform() * _PIECE)
            rest >>= 16
        if bits & mask < n:
            return bits & mask


def _rounded(stream: RandomStream, n: int, size: int) -> Ints:
    if n <= _LARGEST_INTEGER:
        return (stream.uniforms(size) * n).astype(np.int64)
    pairs = stream.uniforms(2 * size)
    return ((np.floor(pairs[::2] * 2**25) + pairs[1::2]) / 2**25 * n).astype(np.int64)


def random_index(stream: RandomStream, n: int) -> int:
    """One position below `n`."""
    if stream.rounding:
        return int(n * stream.uniform()) if n <= _LARGEST_INTEGER else _rounded(stream, n, 1).item()
    return rejection_index(stream, n, (1 << (n - 1).bit_length()) - 1)


@kernel(lambda stream, n, result: 2 * len(result))
def draw_indices(stream: RandomStream, n: int, result: Ints) -> None:
    mask = mask_for(n)
    for place in range(len(result)):
        result[place] = rejection_index(stream, n, mask)


def _draw_blocks(stream: RandomStream, n: int, result: Ints) -> None:
    """As `draw_indices`, a block at a time: quicker for large samples, with nothing to compile."""
    pieces, done = (n - 1).bit_length() // 16 + 1, 0
    while done < len(result):
        wanted = pieces * min(len(result) - done, BLOCK)
        digits = (stream.uniforms(wanted) * _PIECE).astype(np.int64)
        candidates = digits[::pieces]
        for piece in range(1, pieces):
            candidates = candidates << 16 | digits[piece::pieces]
        candidates &= mask_for(n)
        accepted = candidates.take((candidates < n).nonzero()[0])
        result[done : done + len(accepted)] = accepted
        done += len(accepted)


def with_replacement(stream: RandomStream, n: int, size: int) -> Ints:
    if stream.rounding:
        return _rounded(stream, n, size)
    result = np.empty(size, dtype=np.int64)
    (_draw_blocks if size > _LARGE_SAMPLE else draw_indices)(stream, n, result)
    return result


def _deal(stream: RandomStream, pool: Ints, result: Ints, rounding: bool) -> None:
    """Draw from the pool, filling each gap with its last member."""
    left = len(pool)
    mask = mask_for(left)
    for place in range(len(result)):
        if left - 1 <= mask >> 1:
            mask >>= 1
        chosen = int(left * stream.uniform()) if rounding else rejection_index(stream, left, mask)
        left -= 1
        result[place] = pool[chosen]
        pool[chosen] = pool[left]


deal = kernel(lambda stream, pool, result, rounding: 2 * len(result))(_deal)


@kernel(lambda stream, pool, dealt, rounding: 2 * len(pool))
def random_rank_sum(stream: RandomStream, pool: Ints, dealt: Ints, rounding: bool) -> float:
    """Wilcoxon's statistic for `len(dealt)` of `len(pool)` ranks; both are only room."""
    for place in range(len(pool)):
        pool[place] = place
    _deal(stream, pool, dealt, rounding)
    total = 0.0
    for place in range(len(dealt)):
        total += dealt[place] - place
    return total


def without_repeats(stream: RandomStream, n: int, size: int) -> Ints:
    """Draw with replacement and discard repeats, which needs no table of the population."""
    drawn = with_replacement(stream, n, size)
    if size <= _LARGE_SAMPLE and len(set(drawn.tolist())) == size:
        return drawn
    seen = np.sort(drawn := drawn.take(key_firsts(drawn)))
    later: dict[int, None] = {}
    while wanted := size - len(drawn) - len(later):
        more = with_replacement(stream, n, wanted)
        is_new = seen.take(seen.searchsorted(more), mode="clip") != more
        later |= dict.fromkeys(more[is_new].tolist())
    return np.append(drawn, np.fromiter(later, np.int64, len(later)))


def without_replacement(stream: RandomStream, n: int, size: int) -> Ints:
    result = np.empty(size, dtype=np.int64)
    deal(
        stream,
        np.arange(n, dtype=np.int32 if n <= _LARGEST_INTEGER else np.int64),
        result,
        stream.rounding,
    )
    return result


@kernel(lambda stream, columns, best: columns.size)
def fill_best_columns(stream: RandomStream, columns: Floats, best: Ints) -> None:
    """Reservoir sampling among each row's near-largest values. Columns count from 1.

    A row with NaN gets the least 32-bit integer.
    """
    for row in range(len(best)):
        size, is_whole = 0.0, True
        for column in range(len(columns)):
            value = abs(columns[column, row])
            is_whole = is_whole and value == value
            size = value if size < value < inf else size
        largest, tolerance, ties, chosen = columns[0, row], 1e-5 * size, 1, 0
        for column in range(1, len(columns) if is_whole else 0):
            value = columns[column, row]
            if value > largest + tolerance:
                largest, ties, chosen = value, 1, column
            elif value >= largest - tolerance:
                ties += 1
                chosen = column if ties * stream.uniform() < 1 else chosen
        best[row] = chosen + 1 if is_whole else -_LARGEST_INTEGER - 1


def is_sparse(n: int, size: int) -> bool:
    return n > _SPARSE_FROM and size <= n / 2


def _sift(weights: Floats, order: Ints, parent: int, end: int) -> None:
    weight, item = weights[parent], order[parent]
    child = 2 * parent + 1
    while child < end:
        if child + 1 < end and weights[child] > weights[child + 1]:
            child += 1
        if weight <= weights[child]:
            break
        weights[parent], order[parent] = weights[child], order[child]
        parent, child = child, 2 * child + 1
    weights[parent], order[parent] = weight, item


@kernel(lambda weights, order: 12 * len(weights))
def sort_descending(weights: Floats, order: Ints) -> None:
    """Heapsort is not stable, and the order that it leaves ties in decides the sample."""
    for parent in range(len(weights) // 2 - 1, -1, -1):
        _sift(weights, order, parent, len(weights))
    for end in range(len(weights) - 1, 0, -1):
        weights[0], weights[end] = weights[end], weights[0]
        order[0], order[end] = order[end], order[0]
        _sift(weights, order, 0, end)


@kernel(lambda stream, weights, order, result: len(weights) * len(result) / 5)
def deal_weighted(stream: RandomStream, weights: Floats, order: Ints, result: Ints) -> None:
    mass, last = 1.0, len(weights) - 1
    for place in range(len(result)):
        target = mass * stream.uniform()
        chosen, reached = 0, weights[0]
        while chosen < last and reached < target:
            chosen += 1
            reached += weights[chosen]
        result[place] = order[chosen]
        mass -= weights[chosen]
        for later in range(chosen, last):
            weights[later], order[later] = weights[later + 1], order[later + 1]
        last -= 1


@kernel(lambda shares, queue, large, alias: len(shares))
def _fill_aliases(shares: Floats, queue: Ints, large: int, alias: Ints) -> None:
    """Top up each share below one from a larger; `queue[large:]` are the larger ones."""
    for place in range(len(shares) - 1):
        if large == len(shares):
            break
        small, donor = queue[place], queue[large]
        alias[small] = donor
        shares[donor] += shares[small] - 1
        if shares[donor] < 1:
            large += 1


@kernel(lambda stream, shares, alias, result: 3 * len(result))
def _draw_aliases(stream: RandomStream, shares: Floats, alias: Ints, result: Ints) -> None:
    mask = mask_for(len(shares))
    for place in range(len(result)):
        cell = rejection_index(stream, len(shares), mask)
        result[place] = cell if stream.uniform() < shares[cell] else alias[cell]


def _by_aliases(stream: RandomStream, weights: Floats, size: int) -> Ints:
    """Walker's alias method, as in Ripley (1987), algorithm 3.13B."""
    n = len(weights)
    shares, alias = weights * n, np.arange(n, dtype=np.int64)
    small, large = alias[shares < 1], alias[shares >= 1]
    if len(small):
        _fill_aliases(shares, np.concatenate((small, large[::-1])), len(small), alias)
    if not stream.rounding:
        result = np.empty(size, dtype=np.int64)
        _draw_aliases(stream, shares, alias, result)
        return result
    spots = stream.uniforms(size) * n
    cells = spots.astype(np.int64)
    return np.where(spots < shares[cells] + cells, cells, alias[cells])


def _fill_ranks(totals: Floats, uniforms: Floats, guide: Ints, ranks: Ints) -> None:
    """The guide table of Chen and Asau (1974) says where to start each search."""
    rank = 0
    for cell in range(len(guide)):
        while rank < len(totals) and totals[rank] < cell / len(guide):
            rank += 1
        guide[cell] = rank
    for place in range(len(uniforms)):
        rank = guide[int(uniforms[place] * len(guide))]
        while rank < len(totals) and totals[rank] < uniforms[place]:
            rank += 1
        ranks[place] = rank


def _fill_by_bisection(totals: Floats, uniforms: Floats, guide: Ints, ranks: Ints) -> None:
    ranks[:] = totals.searchsorted(uniforms)


_rank = Kernel(_fill_ranks, lambda totals, uniforms, *rest: len(uniforms) / 12, _fill_by_bisection)


def inverted(totals: Floats, uniforms: Floats) -> Ints:
    """How many of some rising totals are below each uniform."""
    if len(totals) == 1:
        return (uniforms > totals[0]).view(np.int8)
    if len(uniforms) < 2 * _GUIDES:
        return totals.searchsorted(uniforms)
    _rank(totals, uniforms, np.empty(_GUIDES, np.int32), ranks := np.empty(len(uniforms), np.int32))
    return ranks


class Weights:
    """Chances in proportion to weights that are finite and not negative, ready to sample by."""

    def __init__(self, weights: Floats) -> None:
        self.shares = weights / weights.cumsum()[-1]
        self.positive = int(np.count_nonzero(weights))
        self.suits_aliases = np.count_nonzero(len(weights) * self.shares > 0.1) > _ALIAS_FROM

    @cached_property
    def _descending(self) -> tuple[Floats, Ints, Floats]:
        """The shares, where each came from, and their running totals but the last."""
        shares, order = self.shares.copy(), np.arange(len(self.shares), dtype=np.int64)
        sort_descending(shares, order)
        return shares, order, shares[:-1].cumsum()

    def one(self, stream: RandomStream, replace: bool) -> int:
        if replace and self.suits_aliases:
            return self.sample(stream, 1, replace).item()
        _, order, totals = self._descending
        return order.item(bisect_left(totals.data, stream.uniform()))

    def sample(self, stream: RandomStream, size: int, replace: bool) -> Ints:
        if replace and self.suits_aliases:
            return _by_aliases(stream, self.shares, size)
        shares, order, totals = self._descending
        if replace:
            return order.take(inverted(totals, stream.uniforms(size)))
        result = np.empty(size, dtype=np.int64)
        deal_weighted(stream, shares.copy(), order.copy(), result)
        return result


def weighted(stream: RandomStream, weights: Floats, size: int, replace: bool) -> Ints:
    return Weights(weights).sample(stream, size, replace)


def sample_positions(
    stream: RandomStream, n: int, size: int | None = None, replace: bool = False
) -> Ints:
    """`sample.int(n, size, replace) - 1`; by default a permutation."""
    size = n if size is None else size
    if size == 1:
        return np.array([random_index(stream, n)], dtype=np.int64)
    if replace:
        return with_replacement(stream, n, size)
    return (without_repeats if is_sparse(n, size) else without_replacement)(stream, n, size)
