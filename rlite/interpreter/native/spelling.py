"""The letters of strings, for programs that make new strings or take them apart.

One array of integers holds a header, a hash table, where each string starts, and the code points.
A new string is spelt out at the end, and then takes the number of an equal one, or the next number.
The functions on that array are routines: they only ever run as machine code.
"""

from __future__ import annotations

from collections.abc import Collection
from itertools import pairwise

import numpy as np

from rlite.estimation.kernels import Floats, Ints

# The header: the number of strings, of those in the hash table and of its slots; the letters' end.
_COUNT, _HASHED, _SLOTS, _END, _TABLE = range(5)
_MOST_STRINGS, _MOST_LETTERS = 2**19, 2**22  # memory that is never used costs nothing
_STARTS = _TABLE + 2 * _MOST_STRINGS
_LETTERS = _STARTS + _MOST_STRINGS + 1
_LONGEST_NEW = 1000  # or a string that grows in a loop would leave too many copies
_SURROGATES = (0xD800, 0xDFFF)  # which stand for bytes that are not text


def start(pool: Ints, code: int) -> int:
    return pool[_STARTS + code]


def _slot(pool: Ints, first: int, end: int) -> int:
    """Where these letters are in the hash table, or where they would go."""
    mixed, mask = 0, pool[_SLOTS] - 1
    for place in range(first, end):
        mixed = (mixed * 1000003 + pool[place]) & 0xFFFFFFFFFF
    slot = ((mixed & 0x7FFFFFFF) * 2654435761) >> 24 & mask
    while pool[_TABLE + slot]:
        other = start(pool, pool[_TABLE + slot] - 1)
        left = end - first if start(pool, pool[_TABLE + slot]) - other == end - first else -1
        while left > 0 and pool[first + left - 1] == pool[other + left - 1]:
            left -= 1
        if left == 0:
            break
        slot = (slot + 1) & mask
    return _TABLE + slot


def finish(pool: Ints) -> int:
    """The number of the string that has been spelt out; -1 if there was no room for it."""
    count = pool[_COUNT]
    while 2 * count >= pool[_SLOTS]:
        pool[_HASHED], pool[_SLOTS] = 0, min(max(4 * pool[_SLOTS], 256), 2 * _MOST_STRINGS)
        for slot in range(pool[_SLOTS]):
            pool[_TABLE + slot] = 0
    for code in range(pool[_HASHED], count):
        pool[_slot(pool, start(pool, code), start(pool, code + 1))] = code + 1
    first, end = start(pool, count), pool[_END]
    pool[_HASHED], pool[_END] = count, first
    if end - first > _LONGEST_NEW or end >= len(pool):
        return -1
    slot = _slot(pool, first, end)
    if pool[slot] or count + 1 >= _MOST_STRINGS:
        return pool[slot] - 1
    pool[slot] = pool[_COUNT] = pool[_HASHED] = count + 1
    pool[_END] = pool[_STARTS + count + 1] = end
    return count


def add_letter(pool: Ints, letter: int) -> None:
    if pool[_END] < len(pool):
        pool[pool[_END]] = letter
        pool[_END] += 1


def add_part(pool: Ints, code: int, first: int, last: int) -> None:
    """Letters `first` to `last` of a string, counted from one."""
    before = start(pool, code) - 1
    last = min(last, start(pool, code + 1) - 1 - before, max(first, 1) + _LONGEST_NEW)
    for place in range(max(first, 1), last + 1):
        add_letter(pool, pool[before + place])


def add_whole(pool: Ints, number: int) -> None:
    if number < 0:
        add_letter(pool, 45)
    unit = 1
    while unit * 10 <= abs(number):
        unit *= 10
    while unit > 0:
        add_letter(pool, 48 + abs(number) // unit % 10)
        unit //= 10


def recased(pool: Ints, code: int, first: int, shift: int) -> int:
    """A string with the 26 letters from `first` on shifted; -1 unless it is ASCII."""
    is_ascii = True
    for place in range(start(pool, code), start(pool, code + 1)):
        is_ascii = is_ascii and pool[place] < 128
        add_letter(pool, pool[place] + shift * (first <= pool[place] < first + 26))
    made = finish(pool)
    return made if is_ascii else -1


def digits_value(pool: Ints, code: int) -> int:
    """The number that a string of up to 15 digits stands for; else -1."""
    first, end, number = start(pool, code), start(pool, code + 1), 0
    if not 0 < end - first <= 15:
        return -1
    for place in range(first, end):
        if not 48 <= pool[place] <= 57:
            return -1
        number = 10 * number + pool[place] - 48
    return number


def contains(pool: Ints, code: int, part: int) -> int:
    first, size = start(pool, part), start(pool, part + 1) - start(pool, part)
    for place in range(start(pool, code), start(pool, code + 1) - size + 1):
        same = 0
        while same < size and pool[place + same] == pool[first + same]:
            same += 1
        if same == size:
            return 1
    return 0


def code_points(pool: Ints, code: int, result: Floats) -> None:
    for place in range(len(result)):
        result[place] = pool[start(pool, code) + place]


class Pool:
    """The evaluator's side of the array."""

    def __init__(self) -> None:
        self.numbers = np.zeros(_LETTERS + _MOST_LETTERS, np.int64)

    def fill(self, texts: Collection[str]) -> bool:
        """Hold these strings and no others; say whether that could be done."""
        joined = "".join(texts).encode("utf-32-le", "surrogatepass")
        letters, pool = np.frombuffer(joined, np.uint32), self.numbers
        if 2 * len(texts) > _MOST_STRINGS or 2 * len(letters) > _MOST_LETTERS:
            return False
        pool[:_TABLE] = len(texts), 0, 0, _LETTERS + len(letters)
        pool[_STARTS : _STARTS + len(texts) + 1] = np.cumsum([_LETTERS, *map(len, texts)])
        pool[_LETTERS : _LETTERS + len(letters)] = letters
        return not ((letters >= _SURROGATES[0]) & (letters <= _SURROGATES[1])).any()

    def texts(self, codes: Ints) -> list[str]:
        """The strings of these numbers."""
        firsts, ends = self.numbers[_STARTS + codes], self.numbers[_STARTS + 1 + codes]
        stops = (ends - firsts).cumsum()
        places = np.repeat(ends - stops, ends - firsts) + np.arange(stops[-1])
        joined = self.numbers[places].astype(np.uint32).tobytes().decode("utf-32-le")
        return [joined[first:end] for first, end in pairwise([0, *stops.tolist()])]
