"""Sorting numbers and ASCII text, through numpy's vectorised sort of plain integers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.kernels import kernel
from rlite.estimation.threads import CORES, LONG, gathered, in_blocks, in_threads

SHORT = 1024  # up to this length, numpy's own stable sort is as quick
_FEW, _CACHED = 200, 20_000
_PLACE_BYTES = np.dtype(np.intp).itemsize


def is_sorted(data: Floats) -> bool:
    """Whether no element is below the one before it; most long arrays show that early."""
    return all((part[1:] >= part[:-1]).all() for part in (data[:64], data))


def sort_in_place(data: Floats) -> None:
    if len(data) < LONG or CORES == 1:
        data.sort()
    else:
        data.partition(half := len(data) // 2)
        in_threads(np.ndarray.sort, (data[:half], data[half:]))


def sorted_copy(data: Floats) -> Floats:
    """Any NaN comes last."""
    result = data.copy()
    if len(data) <= SHORT:
        result.sort()
    elif not is_sorted(data):
        sort_in_place(result)
    return result


def _as_integers(key: Floats) -> Indices:
    """A new array of 64-bit integers in the same order."""
    if key.dtype.kind != "f":
        return key.astype(np.int64)
    bits = (key + 0.0).view(np.int64)  # the sum turns -0 into 0
    if bits.min() < 0:
        flips = bits >> 63
        flips &= 2**63 - 1
        bits ^= flips
    return bits


def _packed(key: Floats, low: int, width: int, place_bits: int) -> Indices:
    """Each key's leading bits above its position; all of them would need `width` bits."""
    packed = np.empty(len(key), np.uint32 if width <= 32 else np.uint64)

    def pack(part: slice) -> None:
        numbers = _as_integers(key[part])
        numbers -= low
        bits = numbers.view(np.uint64)
        if width > 64:
            bits >>= width - 64
        bits <<= place_bits
        bits |= np.arange(part.start, part.start + len(bits), dtype=np.uint64)
        packed[part] = bits

    in_blocks(pack, len(key))
    return packed


def _undecided(packed: Indices, place_bits: int) -> Indices:
    """Where sorted integers have the same leading bits as a neighbour."""
    earlier, later, is_tied = packed[:-1], packed[1:], np.zeros(len(packed), dtype=bool)
    in_blocks(
        lambda part: np.less(earlier[part] ^ later[part], 1 << place_bits, out=is_tied[1:][part]),
        len(later),
    )
    is_tied[:-1] |= is_tied[1:]
    return is_tied.nonzero()[0]


def stable_order(key: Floats, may_be_narrow: bool = False) -> Indices:
    """The positions that sort numbers, none of them NaN, with ties in their given order.

    If they `may_be_narrow`, they are left as 32-bit integers where that spares a copy.
    """
    count = len(key)
    if _FEW < count < _CACHED and key.dtype.kind == "f" and not key.item(0).is_integer():
        ordered = key.take(places := key.argsort())
        if not np.count_nonzero(ordered[1:] == ordered[:-1]):  # so that any sort is stable
            return places
    if count <= SHORT:
        return key.argsort(kind="stable")
    if is_sorted(key):
        return np.arange(count)
    low, high = _as_integers(np.array([key.min(), key.max()])).tolist()
    place_bits = (count - 1).bit_length()
    width = (high - low).bit_length() + place_bits
    sort_in_place(packed := _packed(key, low, width, place_bits))
    undecided = _undecided(packed, place_bits) if width > 64 else None
    packed &= (1 << place_bits) - 1
    if may_be_narrow and packed.itemsize == 4:
        return packed.view(np.int32)
    places = packed.view(np.intp) if packed.itemsize == _PLACE_BYTES else packed.astype(np.intp)
    if undecided is not None and not is_sorted(
        rest := gathered(key, tied := places.take(undecided))
    ):
        places[undecided] = tied.take(rest.argsort(kind="stable"))  # quick if nearly in order
    return places


def lexical_order(keys: Sequence[Floats]) -> Indices:
    """`stable_order` by the first key, with ties broken by the later ones."""
    places = stable_order(keys[-1])
    for key in keys[-2::-1]:
        places = places.take(stable_order(key.take(places)))
    return places


def _with_letters(key: Indices, columns: Iterator[Indices]) -> bool:
    """Append the next columns of bytes to some keys while there is room; False if they run out."""
    room = (1 << 56 - len(key).bit_length()) // (int(key[-1]) + 1)  # positions and a byte must fit
    for column in columns:
        low = column.min()
        if (radix := int(column.max() - low) + 1) > 1:
            key *= radix
            key += column - low
            if not (room := room // radix):
                return True
    return False


def ascii_order(letters: Indices, weights: Sequence[bytes]) -> Indices:
    """The order of rows of bytes: by their first few letters, the ties by a few more, and so on.

    Each of `weights` translates the letters; a later one breaks the ties that are left.
    """
    steps = product([np.frombuffer(table, np.uint8) for table in weights], letters.T.copy())
    places, key = np.arange(len(letters)), np.zeros(len(letters), np.int64)
    open_, rows = places.copy(), places.copy()  # the places that are not settled, and their rows
    while True:
        has_more = _with_letters(key, (table.take(column.take(rows)) for table, column in steps))
        places[open_] = rows = rows.take(moves := stable_order(key))
        tied = _undecided(key := key.take(moves), 0)
        if not (has_more and len(tied)):
            return places
        open_, rows, key = open_.take(tied), rows.take(tied), key.take(tied)
        key = np.cumsum(np.diff(key, prepend=key[0]) != 0)


@kernel(lambda data, *rest: 12 * len(data))
def _find(data: Floats, low: int, high: int, place: int) -> None:
    """Hoare's (1971) FIND: put in its place what belongs there, among `low` to `high`."""
    while low < high:
        pivot, i, j = data[place], low, high
        while i <= j:
            while data[i] < pivot:
                i += 1
            while pivot < data[j]:
                j -= 1
            if i <= j:
                data[i], data[j] = data[j], data[i]
                i, j = i + 1, j - 1
        low, high = i if j < place else low, j if place < i else high


def sort_partly(data: Floats, places: list[int], low: int, high: int) -> None:
    """Put some places right, each with the lesser elements before it; the middle one goes first."""
    if places:
        middle = max(sum(place <= (low + high) // 2 for place in places) - 1, 0)
        _find(data, low, high, places[middle])
        sort_partly(data, places[:middle], low, places[middle] - 1)
        sort_partly(data, places[middle + 1 :], places[middle] + 1, high)
