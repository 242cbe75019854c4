"""A stream of uniform numbers, generated a block ahead so that a single draw is cheap."""

from __future__ import annotations

import math
import os
from typing import Any

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.kernels import Kernel
from rlite.estimation.probability.normal import (
    fill_quantiles,
    standard_quantile,
    standard_quantiles,
)
from rlite.estimation.random.engines import ENGINES

_FIRST_BLOCK = 512  # small, as some scripts set the seed before every few draws
_FEW = 30  # normal variates, which are quicker one by one than by numpy
BLOCK = 16384  # fits the processor's cache
_TWO_27 = 134217728.0  # inversion joins two uniforms, for more than 32 bits in the tails
_NOTHING = np.empty(0)


def _joined(coarse: float, fine: float) -> float:
    return (math.floor(_TWO_27 * coarse) + fine) / _TWO_27


def normal_by_inversion(stream: RandomStream) -> float:
    return standard_quantile(_joined(stream.uniform(), stream.uniform()))


def draw_normals(stream: RandomStream, work: Floats, normals: Floats) -> None:
    for i in range(len(work)):
        work[i] = _joined(stream.uniform(), stream.uniform())
    fill_quantiles(work, normals)


def _fill_normals(uniforms: Floats, stride: int, work: Floats, normals: Floats) -> None:
    """From the pairs of uniforms that start `stride` apart."""
    for i in range(len(work)):
        work[i] = _joined(uniforms[stride * i], uniforms[stride * i + 1])
    fill_quantiles(work, normals)


def _fill_normals_at_once(uniforms: Floats, stride: int, work: Floats, normals: Floats) -> None:
    coarse, fine = uniforms[:-1:stride], uniforms[1::stride]
    if len(normals) <= _FEW:
        normals[:] = [*map(standard_quantile, map(_joined, coarse.tolist(), fine.tolist()))]
        return
    np.floor(coarse * _TWO_27, out=work)
    work += fine
    work *= 1 / _TWO_27
    normals[:] = standard_quantiles(work)


_invert = Kernel(_fill_normals, lambda *args: 40 + len(args[2]) / 10, _fill_normals_at_once)


def _inverted(uniforms: Floats, stride: int) -> Floats:
    normals = np.empty(count := (len(uniforms) - 2) // stride + 1)
    _invert(uniforms, stride, np.empty(count), normals)
    return normals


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

    def restore(self, state: Indices) -> None:
        self._engine.restore(state)
        self._known_state = state
        self._generated = 0  # since the known state
        self._set_block(_NOTHING)

    def tell(self) -> int:
        """How many numbers have been used since the state was last set."""
        return self._generated - len(self.block) + self.position

    def bookmark(self) -> tuple[Indices, int]:
        return self._known_state, self.tell()

    def return_to(self, state: Indices, used: int) -> None:
        """Go back to a bookmark, by replaying the engine."""
        self._engine.restore(state)
        self._engine.skip(used)
        self.restore(self._engine.state())

    def state(self) -> Indices:
        """The state after the last number used."""
        self.return_to(*self.bookmark())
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
        self._normals = _inverted(self.block, 1)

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
        if self.position + 2 * count > len(self._normals) + 1:
            # Until the kernel is compiled, many short calls share one pass over the block.
            if count > _FIRST_BLOCK or _invert.entries or self._generated <= _FIRST_BLOCK:
                return self._fresh_normals(count)
            self._prepare_normals(count)
        self.position += 2 * count
        return self._normals[self.position - 2 * count : self.position : 2].copy()

    def _fresh_normals(self, count: int) -> Floats:
        if count <= BLOCK:
            return _inverted(self._take(2 * count), 2)
        numbers = np.empty(count)
        for start in range(0, count, BLOCK):
            part = numbers[start : start + BLOCK]
            _invert(self._take(2 * len(part)), 2, np.empty(len(part)), part)
        return numbers

    def _box_muller(self) -> float:
        spare, self.spare_normal = self.spare_normal, None
        if spare is not None:
            return spare
        angle = math.tau * self.uniform()
        radius = math.sqrt(-2 * math.log(self.uniform()))
        self.spare_normal = radius * math.sin(angle)
        return radius * math.cos(angle)
