"""Uniform generators, seeded as R seeds them. A state is the tail of `.Random.seed`."""

from __future__ import annotations

import random
from typing import ClassVar

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.kernels import Kernel

_WORD = 2**32
_UNIT = 2.328306437080797e-10  # 1 / (2^32 - 1)
_MULTIPLIER, _SCRAMBLE_STEPS = 69069, 50
_LAG, _ORDER = 397, 624  # of the Mersenne Twister
TWISTER, OPENING = "Mersenne-Twister", _ORDER - _LAG
_SKIPPED_AT_ONCE = 2**16
_POWERS = np.cumprod(np.full(_SCRAMBLE_STEPS + 625, _MULTIPLIER, dtype=np.int32), dtype=np.int32)
_OFFSETS = (np.cumsum(_POWERS, dtype=np.int32) - _POWERS + 1)[_SCRAMBLE_STEPS:]
_POWERS = _POWERS[_SCRAMBLE_STEPS:]
_FIRST_WORD, _LAGGED_WORD = ((_POWERS.item(at), _OFFSETS.item(at)) for at in (1, 1 + _LAG))


def _scrambled(seed: int) -> Indices:
    """The sequence x <- 69069 x + 1 from `seed`, without its first terms, as signed words."""
    words = _POWERS * ((seed + _WORD // 2) % _WORD - _WORD // 2)
    words += _OFFSETS
    return words


class Engine:
    """A generator small enough to run in Python, one number at a time, on unsigned words."""

    words: ClassVar[int]

    def seeded(self, seed: int) -> Indices:
        """The state that `set.seed` gives."""
        return _scrambled(seed)[: self.words]

    def restore(self, state: Indices) -> None:
        self._state = self.usable(state.view(np.uint32).tolist())

    def usable(self, state: list[int]) -> list[int]:
        """Without words that the generator would never get away from."""
        return state

    def state(self) -> Indices:
        return np.array(self._state, dtype=np.uint32).view(np.int32)

    def step(self, state: list[int]) -> float:
        raise NotImplementedError

    def generate(self, count: int) -> Floats:
        numbers = np.array([self.step(self._state) for _ in range(count)])
        return np.clip(numbers, _UNIT / 2, 1 - _UNIT / 2, out=numbers)

    def skip(self, count: int) -> None:
        for start in range(0, count, _SKIPPED_AT_ONCE):
            self.generate(min(count - start, _SKIPPED_AT_ONCE))


def _twisted(first: int, second: int, lagged: int) -> int:
    joined = (first & 0x80000000) | (second & 0x7FFFFFFF)
    return lagged ^ (joined >> 1) ^ (-(joined & 1) & 0x9908B0DF)


def _tempered(word: int) -> float:
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680
    word ^= (word << 15) & 0xEFC60000
    return max((word ^ (word >> 18)) / _WORD, _UNIT / 2)


def fill_opening(seed: int, numbers: Floats) -> None:
    """The twister's first numbers after a seed. Up to `OPENING`, they need no state to be kept."""
    word = (seed * _FIRST_WORD[0] + _FIRST_WORD[1]) & 0xFFFFFFFF
    lagged = (seed * _LAGGED_WORD[0] + _LAGGED_WORD[1]) & 0xFFFFFFFF
    for i in range(len(numbers)):
        following = (_MULTIPLIER * word + 1) & 0xFFFFFFFF
        numbers[i] = _tempered(_twisted(word, following, lagged))
        word, lagged = following, (_MULTIPLIER * lagged + 1) & 0xFFFFFFFF


def _fill_by_twister(state: Indices, numbers: Floats) -> None:
    done = 0
    while done < len(numbers):
        if state[0] == _ORDER:
            for i in range(1, OPENING + 1):
                state[i] = _twisted(state[i], state[i + 1], state[i + _LAG])
            for i in range(OPENING + 1, _ORDER):
                state[i] = _twisted(state[i], state[i + 1], state[i - OPENING])
            state[_ORDER], state[0] = _twisted(state[_ORDER], state[1], state[_LAG]), 0
        first, count = state[0] + 1, min(_ORDER - state[0], len(numbers) - done)
        for i in range(count):
            numbers[done + i] = _tempered(state[first + i] & 0xFFFFFFFF)
        state[0], done = first - 1 + count, done + count


def _fill_by_python(state: Indices, numbers: Floats) -> None:
    """Python's own generator is the same one."""
    generator, (position, *key) = random.Random(0), state.view(np.uint32).tolist()
    generator.setstate((3, (*key, position), None))
    numbers[:] = np.frombuffer(generator.randbytes(4 * len(numbers)), "<u4")
    numbers *= 1 / _WORD
    np.maximum(numbers, _UNIT / 2, out=numbers)
    *key, position = generator.getstate()[1]
    state.view(np.uint32)[:] = position, *key


_twist = Kernel(_fill_by_twister, lambda state, numbers: 200 + len(numbers) / 30, _fill_by_python)


class MersenneTwister(Engine):
    """Matsumoto and Nishimura (1998). The first word is the position among the other 624."""

    words = 625

    def seeded(self, seed: int) -> Indices:
        state = _scrambled(seed)
        state[0] = _ORDER
        return state

    def restore(self, state: Indices) -> None:
        self._key = state.copy()
        if not 0 < state.item(0) <= _ORDER:
            self._key[0] = _ORDER

    def state(self) -> Indices:
        return self._key.copy()

    def generate(self, count: int) -> Floats:
        _twist(self._key, numbers := np.empty(count))
        return numbers


class WichmannHill(Engine):
    """Algorithm AS 183."""

    words = 3
    _MODULI = (30269, 30307, 30323)

    def usable(self, state: list[int]) -> list[int]:
        return [word % m or 1 for word, m in zip(state, self._MODULI, strict=True)]

    def step(self, state: list[int]) -> float:
        total = 0.0
        for place, multiplier in enumerate((171, 172, 170)):
            state[place] = state[place] * multiplier % self._MODULI[place]
            total += state[place] / self._MODULI[place]
        return total % 1


class Multicarry(Engine):
    """Marsaglia's (1997) pair of multiply-with-carry generators."""

    words = 2

    def usable(self, state: list[int]) -> list[int]:
        return [word or 1 for word in state]

    def step(self, state: list[int]) -> float:
        for place, multiplier in enumerate((36969, 18000)):
            state[place] = multiplier * (state[place] & 0xFFFF) + (state[place] >> 16)
        return ((state[0] << 16) % _WORD ^ (state[1] & 0xFFFF)) * _UNIT


class SuperDuper(Engine):
    """Marsaglia's combination of a shift-register and a congruential generator."""

    words = 2

    def usable(self, state: list[int]) -> list[int]:
        return [state[0] or 1, state[1] | 1]

    def step(self, state: list[int]) -> float:
        state[0] ^= state[0] >> 15
        state[0] ^= (state[0] << 17) % _WORD
        state[1] = state[1] * 69069 % _WORD
        return (state[0] ^ state[1]) * _UNIT


class CombinedRecursive(Engine):
    """MRG32k3a of L'Ecuyer (1999)."""

    words = 6
    _FIRST, _SECOND = 4294967087, 4294944443

    def seeded(self, seed: int) -> Indices:
        words = _scrambled(seed)
        return words[words.view(np.uint32) < self._SECOND][: self.words]

    def step(self, state: list[int]) -> float:
        first = (1403580 * state[1] - 810728 * state[0]) % self._FIRST
        second = (527612 * state[5] - 1370589 * state[3]) % self._SECOND
        state[:] = *state[1:3], first, *state[4:], second
        return ((first - second) % self._FIRST or self._FIRST) * 2.328306549295727688e-10


ENGINES: dict[str, type[Engine]] = {
    "Wichmann-Hill": WichmannHill,
    "Marsaglia-Multicarry": Multicarry,
    "Super-Duper": SuperDuper,
    TWISTER: MersenneTwister,
    "L'Ecuyer-CMRG": CombinedRecursive,
}
