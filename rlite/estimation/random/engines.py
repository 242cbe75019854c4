"""Uniform generators, seeded as R seeds them. A state is the tail of `.Random.seed`, unsigned."""

from __future__ import annotations

import random
from typing import Any, ClassVar

import numpy as np

from rlite.estimation.arrays import Floats, Indices

_WORD = 2**32
_UNIT = 2.328306437080797e-10  # 1 / (2^32 - 1)
_MANY_WORDS, _LONG_RUN = 2**20, 2**15  # repay importing the generator of numpy, and setting it
_SCRAMBLE_STEPS = 50
_POWERS = np.cumprod(np.full(_SCRAMBLE_STEPS + 625, 69069, dtype=np.uint32), dtype=np.uint32)
_OFFSETS = np.cumsum(_POWERS, dtype=np.uint32) - _POWERS + np.uint32(1)


def _scrambled(seed: int) -> Indices:
    """The sequence x <- 69069 x + 1 from `seed`, without its first terms."""
    return (_POWERS * np.uint32(seed % _WORD) + _OFFSETS)[_SCRAMBLE_STEPS:]


class Engine:
    """A generator small enough to run in Python, one number at a time."""

    words: ClassVar[int]

    def seeded(self, seed: int) -> list[int]:
        """The state that `set.seed` gives."""
        return _scrambled(seed)[: self.words].tolist()

    def restore(self, state: list[int]) -> None:
        self._state = list(state)

    def state(self) -> list[int]:
        return list(self._state)

    def step(self, state: list[int]) -> float:
        raise NotImplementedError

    def generate(self, count: int) -> Floats:
        numbers = np.array([self.step(self._state) for _ in range(count)])
        return np.clip(numbers, _UNIT / 2, 1 - _UNIT / 2, out=numbers)

    def skip(self, count: int) -> None:
        for _ in range(count):
            self.step(self._state)


class MersenneTwister(Engine):
    """Matsumoto and Nishimura (1998). The first word is the position among the other 624."""

    words = 625

    def __init__(self) -> None:
        self._python = random.Random(0)
        self._numpy: Any = None  # the same generator: three times as fast, but slow to set
        self._made = self._made_before = 0  # words in all, and before the state was last set

    def seeded(self, seed: int) -> list[int]:
        state = super().seeded(seed)
        state[0] = 624
        return state

    def restore(self, state: list[int]) -> None:
        position = state[0] if 0 < state[0] <= 624 else 624
        self._python.setstate((3, (*state[1:], position), None))
        self._numpy, self._made_before = None, self._made

    def state(self) -> list[int]:
        if self._numpy is None:
            *key, position = self._python.getstate()[1]
            return [position, *key]
        state = self._numpy.state["state"]
        return [state["pos"], *state["key"].tolist()]

    def _words(self, count: int) -> Indices:
        self._made += count
        is_long = self._made > _MANY_WORDS and self._made - self._made_before > _LONG_RUN
        if self._numpy is None and is_long:
            (position, *key), self._numpy = self.state(), np.random.MT19937(0)
            self._numpy.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": position}}
        if self._numpy is None:
            return np.frombuffer(self._python.randbytes(4 * count), "<u4")
        return self._numpy.random_raw(count).view(np.int64)

    def generate(self, count: int) -> Floats:
        numbers = self._words(count).astype(np.float64)
        numbers *= 1 / _WORD
        if count and not numbers.item(numbers.argmin()):
            numbers[numbers == 0] = _UNIT / 2
        return numbers

    def skip(self, count: int) -> None:
        for start in range(0, count, _MANY_WORDS):
            self._words(min(count - start, _MANY_WORDS))


class WichmannHill(Engine):
    """Algorithm AS 183."""

    words = 3
    _MODULI = (30269, 30307, 30323)

    def restore(self, state: list[int]) -> None:
        super().restore([word % m or 1 for word, m in zip(state, self._MODULI, strict=True)])

    def step(self, state: list[int]) -> float:
        total = 0.0
        for place, multiplier in enumerate((171, 172, 170)):
            state[place] = state[place] * multiplier % self._MODULI[place]
            total += state[place] / self._MODULI[place]
        return total % 1


class Multicarry(Engine):
    """Marsaglia's (1997) pair of multiply-with-carry generators."""

    words = 2

    def restore(self, state: list[int]) -> None:
        super().restore([word or 1 for word in state])

    def step(self, state: list[int]) -> float:
        for place, multiplier in enumerate((36969, 18000)):
            state[place] = multiplier * (state[place] & 0xFFFF) + (state[place] >> 16)
        return ((state[0] << 16) % _WORD ^ (state[1] & 0xFFFF)) * _UNIT


class SuperDuper(Engine):
    """Marsaglia's combination of a shift-register and a congruential generator."""

    words = 2

    def restore(self, state: list[int]) -> None:
        super().restore([state[0] or 1, state[1] | 1])

    def step(self, state: list[int]) -> float:
        state[0] ^= state[0] >> 15
        state[0] ^= (state[0] << 17) % _WORD
        state[1] = state[1] * 69069 % _WORD
        return (state[0] ^ state[1]) * _UNIT


class CombinedRecursive(Engine):
    """MRG32k3a of L'Ecuyer (1999)."""

    words = 6
    _FIRST, _SECOND = 4294967087, 4294944443

    def seeded(self, seed: int) -> list[int]:
        words = _scrambled(seed)
        return list(words[words < self._SECOND][: self.words].tolist())

    def step(self, state: list[int]) -> float:
        first = (1403580 * state[1] - 810728 * state[0]) % self._FIRST
        second = (527612 * state[5] - 1370589 * state[3]) % self._SECOND
        state[:] = *state[1:3], first, *state[4:], second
        return ((first - second) % self._FIRST or self._FIRST) * 2.328306549295727688e-10


ENGINES: dict[str, type[Engine]] = {
    "Wichmann-Hill": WichmannHill,
    "Marsaglia-Multicarry": Multicarry,
    "Super-Duper": SuperDuper,
    "Mersenne-Twister": MersenneTwister,
    "L'Ecuyer-CMRG": CombinedRecursive,
}
