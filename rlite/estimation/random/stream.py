"""A stream of uniform numbers, generated a block ahead so that a single draw is cheap."""

from __future__ import annotations

import math
import os
from typing import Any

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.probability.normal import standard_quantile, standard_quantiles
from rlite.estimation.random.engines import ENGINES

_FIRST_BLOCK = 256  # small, as some scripts set the seed before every few draws
_FEW = 20  # normal variates, which so soon after a seed are quicker one by one
BLOCK = 16384  # fits the processor's cache
_TWO_27 = 134217728.0  # inversion joins two uniforms, for more than 32 bits in the tails
_NOTHING = np.empty(0)


def _inverted(coarse: Floats, fine: Floats) -> Floats:
    joined = np.floor(coarse * _TWO_27)
    joined += fine
    joined *= 1 / _TWO_27
    return standard_quantiles(joined)


def normal_by_inversion(stream: RandomStream) -> float:
    coarse = math.floor(_TWO_27 * stream.uniform())
    return standard_quantile((coarse + stream.uniform()) / _TWO_27)


class RandomStream:
    """R's random numbers. `block[position:]` has been generated and not yet used."""

    def __init__(self, kind: str = "Mersenne-Twister", seed: int | None = None) -> None:
        self.box_muller = False
        self.rounding = False  # R's way of sampling before version 3.6
        self.cursor: Any = None  # what machine code reads the block through
        self.use_engine(kind, seed)

    def use_engine(self, kind: str, seed: int | None) -> None:
        self.kind = kind
        self._engine = ENGINES[kind]()
        self.seed(seed)

    def seed(self, seed: int | None) -> None:
        """Start afresh; with no seed, unpredictably."""
        self.spare_normal: float | None = None
        self.restore(self._engine.seeded(int.from_bytes(os.urandom(4)) if seed is None else seed))

    def restore(self, state: list[int]) -> None:
        self._engine.restore(state)
        self._known_state = state
        self._generated = 0  # since the known state
        self._set_block(_NOTHING)

    def tell(self) -> int:
        """How many numbers have been used since the state was last set."""
        return self._generated - len(self.block) + self.position

    def seek(self, used: int) -> None:
        """Go back to what `tell` once said, by replaying the engine."""
        self._engine.restore(self._known_state)
        self._engine.skip(used)
        self.restore(self._engine.state())

    def state(self) -> list[int]:
        """The state after the last number used."""
        self.seek(self.tell())
        return self._known_state

    @property
    def progress(self) -> tuple[int, int]:
        """Something that changes with each number used."""
        return id(self._known_state), self.tell()

    def _set_block(self, block: Floats) -> None:
        self.block = block
        self.position = 0
        self._numbers: Any = block.data
        self._normals = _NOTHING  # the normal that would be drawn at each position

    def reserve(self, count: int) -> None:
        """Make sure that `count` more numbers are in the block."""
        if self.position + count > len(self.block):
            size = max(count, min(max(self._generated, _FIRST_BLOCK), BLOCK))
            fresh = self._engine.generate(size)
            self._generated += size
            left = self.block[self.position :]
            self._set_block(np.concatenate((left, fresh)) if len(left) else fresh)

    def uniform(self) -> float:
        position = self.position
        try:
            number = self._numbers[position]
        except IndexError:
            self.reserve(1)
            return self.uniform()
        self.position = position + 1
        return number

    def _take(self, count: int) -> Floats:
        left = len(self.block) - self.position
        if count - left >= BLOCK:
            numbers = self._engine.generate(count - left)
            self._generated += count - left
            if left:
                numbers = np.concatenate((self.block[self.position :], numbers))
            self._set_block(_NOTHING)
            return numbers
        self.reserve(count)
        self.position += count
        return self.block[self.position - count : self.position]

    def uniforms(self, count: int) -> Floats:
        """A new array of the next `count` numbers."""
        if count <= BLOCK:
            return self._take(count).copy()
        numbers = np.empty(count)
        for start in range(0, count, BLOCK):
            numbers[start : start + BLOCK] = self._take(min(BLOCK, count - start))
        return numbers

    def _prepare_normals(self, count: int) -> None:
        self.reserve(2 * count)
        self._normals = _inverted(self.block[:-1], self.block[1:])

    def normal(self) -> float:
        """One standard normal variate."""
        if self.box_muller:
            return self._box_muller()
        if self.position >= len(self._normals):
            if self._generated <= _FIRST_BLOCK:
                return normal_by_inversion(self)
            self._prepare_normals(1)
        self.position += 2
        return self._normals.item(self.position - 2)

    def normals(self, count: int) -> Floats:
        """A new array of standard normal variates."""
        if self.box_muller:
            return np.array([self._box_muller() for _ in range(count)])
        if count <= _FIRST_BLOCK:
            if self.position + 2 * count > len(self._normals) + 1:
                if count <= _FEW and self._generated <= _FIRST_BLOCK:
                    return np.array([normal_by_inversion(self) for _ in range(count)])
                self._prepare_normals(count)
            self.position += 2 * count
            return self._normals[self.position - 2 * count : self.position : 2].copy()
        numbers = np.empty(count)
        for start in range(0, count, BLOCK):
            pairs = self._take(2 * min(BLOCK, count - start))
            numbers[start : start + BLOCK] = _inverted(pairs[::2], pairs[1::2])
        return numbers

    def _box_muller(self) -> float:
        spare, self.spare_normal = self.spare_normal, None
        if spare is not None:
            return spare
        angle = math.tau * self.uniform()
        radius = math.sqrt(-2 * math.log(self.uniform()))
        self.spare_normal = radius * math.sin(angle)
        return radius * math.cos(angle)
