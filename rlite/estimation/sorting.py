"""Sorting numbers and ASCII text, through numpy's vectorised sort of plain integers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from rlite.estimation.arrays import Floats, Indices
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


def stable_order(key: Floats) -> Indices:
    """The positions that sort numbers, none of them NaN, with ties in their given order."""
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


def _mixed_radix_keys(letters: Indices) -> Iterator[Indices]:
    """A few integers for each row of bytes, which sort as the rows do."""
    most = 1 << 64 - len(letters).bit_length()  # to leave `stable_order` room for the positions
    key, size = np.zeros(len(letters), np.int64), 1
    for column in map(np.ascontiguousarray, letters.T):
        low = column.min()
        if (radix := int(column.max() - low) + 1) == 1:
            continue
        if (size := size * radix) > most:
            yield key
            key, size = np.zeros(len(letters), np.int64), radix
        key *= radix
        key += column - low
    yield key


def _letter_order(letters: Indices, weights: Sequence[bytes], groups: Indices) -> Indices:
    """By some groups, and then by rows of bytes under each of the weights."""
    data, keys = letters.tobytes(), [groups]
    for table in weights:
        keys += _mixed_radix_keys(
            np.frombuffer(data.translate(table), np.uint8).reshape(letters.shape)
        )
    return lexical_order(keys)


def ascii_order(letters: Indices, weights: Sequence[bytes]) -> Indices:
    """The order of rows of bytes. The first few letters that vary settle most of it.

    Each of `weights` translates the letters; a later one breaks the ties that are left.
    """
    translated = np.frombuffer(letters.tobytes().translate(weights[0]), np.uint8)
    key = next(_mixed_radix_keys(translated.reshape(letters.shape)))
    ordered = gathered(key, places := stable_order(key))
    if len(tied := _undecided(ordered, 0)):
        rows = places.take(tied)
        groups = np.cumsum(np.diff(ordered.take(tied), prepend=0) != 0)
        places[tied] = rows.take(_letter_order(letters.take(rows, axis=0), weights, groups))
    return places
