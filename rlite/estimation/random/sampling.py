"""Random samples of zero-based positions, drawn as R's `sample` draws them."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.kernels import Floats, Ints, kernel
from rlite.estimation.random.stream import BLOCK, RandomStream

_PIECE = 65536  # a uniform gives 16 bits of an index
_ALIAS_FROM = 200  # likely values, past which weighted sampling takes Walker's method
_LARGEST_INTEGER = 2**31 - 1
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


def _accepted(numbers: Floats, n: int, pieces: int) -> tuple[Ints, Ints]:
    """The positions that a run of uniforms yields, and which of its attempts yielded each."""
    digits = (numbers * _PIECE).astype(np.int64)
    candidates = digits[::pieces]
    for piece in range(1, pieces):
        candidates = candidates << 16 | digits[piece::pieces]
    candidates &= (1 << (n - 1).bit_length()) - 1
    attempts = (candidates < n).nonzero()[0]
    return candidates.take(attempts), attempts


def _remembered(stream: RandomStream, n: int, size: int) -> Ints | None:
    """A resample cut from work done once for the whole block, if `n` keeps being asked for."""
    known: Any = stream.memo.get(n, 0)
    if type(known) is int:
        if known < 3:
            stream.memo[n] = known + 1
            return None
        known = stream.memo[n] = _accepted(stream.block, n, 1)
    positions, attempts = known
    start = attempts.searchsorted(stream.position)
    if start + size > len(positions):
        return None
    stream.position = attempts.item(start + size - 1) + 1
    return positions[start : start + size].copy()  # type: ignore[no-any-return]


def with_replacement(stream: RandomStream, n: int, size: int) -> Ints:
    if stream.rounding:
        return _rounded(stream, n, size)
    pieces = (n - 1).bit_length() // 16 + 1
    if pieces == 1 and size and (known := _remembered(stream, n, size)) is not None:
        return known
    result, done = np.empty(size, dtype=np.int64), 0
    while done < size:
        wanted = pieces * min(2 * (size - done) + 16, BLOCK)
        stream.reserve(wanted)
        positions, attempts = _accepted(stream.block[stream.position :][:wanted], n, pieces)
        taken = min(len(positions), size - done)
        result[done : done + taken] = positions[:taken]
        done += taken
        stream.position += wanted if done < size else pieces * (attempts.item(taken - 1) + 1)
    return result


@kernel(lambda stream, pool, result, rounding: 2 * len(result))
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


def without_repeats(stream: RandomStream, n: int, size: int) -> Ints:
    """Draw with replacement and discard repeats, which needs no table of the population."""
    seen: dict[int, None] = {}
    while len(seen) < size:
        seen |= dict.fromkeys(with_replacement(stream, n, size - len(seen)).tolist())
    return np.fromiter(seen, np.int64, size)


def without_replacement(stream: RandomStream, n: int, size: int) -> Ints:
    result = np.empty(size, dtype=np.int64)
    _deal(stream, np.arange(n, dtype=np.int64), result, stream.rounding)
    return result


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
def _heapsort_descending(weights: Floats, order: Ints) -> None:
    """Heapsort is not stable, and the order that it leaves ties in decides the sample."""
    for parent in range(len(weights) // 2 - 1, -1, -1):
        _sift(weights, order, parent, len(weights))
    for end in range(len(weights) - 1, 0, -1):
        weights[0], weights[end] = weights[end], weights[0]
        order[0], order[end] = order[end], order[0]
        _sift(weights, order, 0, end)


@kernel(lambda stream, weights, order, result: len(weights) * len(result) / 5)
def _deal_weighted(stream: RandomStream, weights: Floats, order: Ints, result: Ints) -> None:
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


def weighted(stream: RandomStream, weights: Floats, size: int, replace: bool) -> Ints:
    """A sample with chances in proportion to weights that are finite and not negative."""
    n = len(weights)
    weights = weights / weights.cumsum()[-1]
    if replace and n > _ALIAS_FROM and np.count_nonzero(n * weights > 0.1) > _ALIAS_FROM:
        return _by_aliases(stream, weights, size)
    order = np.arange(n, dtype=np.int64)
    _heapsort_descending(weights, order)
    if replace:
        return order.take(weights[:-1].cumsum().searchsorted(stream.uniforms(size)))
    result = np.empty(size, dtype=np.int64)
    _deal_weighted(stream, weights, order, result)
    return result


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
