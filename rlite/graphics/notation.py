"""Coordinates as text, for the vector formats: a template for each step, filled all at once."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from rlite.graphics.colours import is_visible
from rlite.graphics.display import Colour, Marks, Polygons, Tiles
from rlite.runtime.digits import BLOCK_ROWS, fixed_block, side_by_side
from rlite.runtime.values import Array

_FAR = 1e7  # points; readers mishandle larger numbers
_NUMBER = "%.2f"
_MANY_NUMBERS = 1500  # from here on, tables of digits are quicker than `%`


def _bytes_of(texts: Sequence[str]) -> Array:
    """A row for each text, filled up with zero bytes."""
    return np.array(texts, "S").view(np.uint8).reshape(len(texts), -1)


def filled(templates: Sequence[str], kinds: Array | None, numbers: Array) -> str:
    """Each row of numbers in the template of its kind. Templates differ only at their ends."""
    if numbers.size >= _MANY_NUMBERS:
        return _filled_in_blocks(templates, kinds, numbers)
    if kinds is None:
        return templates[0] * len(numbers) % tuple(numbers.ravel().tolist())
    return "".join([templates[kind] for kind in kinds.tolist()]) % tuple(numbers.ravel().tolist())


def _filled_in_blocks(templates: Sequence[str], kinds: Array | None, numbers: Array) -> str:
    heads = _bytes_of([template.partition(_NUMBER)[0] for template in templates])
    tails = _bytes_of([template.rpartition(_NUMBER)[2] for template in templates])
    between = _bytes_of([*templates[0].split(_NUMBER)[1:-1], ""])
    kinds, parts = np.zeros(len(numbers), np.intp) if kinds is None else kinds, []
    step = BLOCK_ROWS // len(between) + 1
    for start in range(0, len(numbers), step):
        block, rows = numbers[start : start + step], kinds[start : start + step]
        digits = fixed_block(block.ravel(), 2)[0].reshape(*block.shape, -1)
        gaps = np.broadcast_to(between, (len(block), *between.shape))
        words = np.concatenate((digits, gaps), 2).reshape(len(block), -1)
        parts.append(side_by_side([heads.take(rows, 0), words, tails.take(rows, 0)], [""] * 3))
    return "".join(parts)


def _corners(x: Array, y: Array) -> Array:
    """For each row, x and y in turn."""
    points = np.empty((*x.shape, 2))
    points[..., 0], points[..., 1] = x, y
    return np.minimum(np.maximum(points, -_FAR, out=points), _FAR, out=points).reshape(len(x), -1)


class Notation:
    """How a format moves to a point, draws to one, and closes an outline."""

    def __init__(self, move: str, line: str, close: str) -> None:
        self.move, self.line, self.close = move, line, close
        self._template = lru_cache(maxsize=64)(self._steps)

    def lines(self, x: Array, y: Array, close: str = "") -> str:
        """The stretches between missing values, with `close` after each."""
        if 2 * len(x) < _MANY_NUMBERS:
            xs, ys = x.tolist(), y.tolist()
            numbers = xs + ys
            numbers[::2], numbers[1::2] = xs, ys
            if xs and math.hypot(*numbers) < _FAR:  # so none is missing
                return (self.move + self.line * (len(xs) - 1) + close) % tuple(numbers)
            kept = list(filter(math.isfinite, numbers))
            template = self._template(np.isfinite(x + y).tobytes(), close)
            if template.count("%") == len(kept) and math.hypot(*kept) < _FAR:
                return template % tuple(kept)
        known = np.isfinite(x + y)
        starts = (known & ~np.append(False, known[:-1]))[known]
        if not len(starts):
            return ""
        steps, points = [self.line, close + self.move], _corners(x[known], y[known])
        return filled(steps, starts.view(np.int8), points).removeprefix(close) + close

    def _steps(self, known: bytes, close: str) -> str:
        """The template for points of which those with a zero byte are missing."""
        runs = filter(None, known.split(b"\0"))
        return "".join([self.move + self.line * (len(run) - 1) + close for run in runs])

    def rings(self, x: Array, y: Array) -> str:
        return self.lines(x, y, self.close)

    def polygons(self, polygons: Polygons, painting: Callable[..., tuple[str, str]]) -> str:
        """`painting` gives what stands before and after an outline of some fill and pen."""
        if not len(polygons.x):
            return ""
        outline = (
            self.move + self.line * (polygons.x.shape[1] - 1) + self.close * polygons.is_closed
        )
        templates = [outline.join(painting(*look)) for look in polygons.looks]
        return filled(templates, polygons.kinds, _corners(polygons.x, polygons.y))

    @staticmethod
    def marks(marks: Marks, templates: Sequence[str]) -> str:
        """Each point in the template of its marker."""
        if len(marks.x) == 1:  # as loops draw them
            x, y = marks.x.item(), marks.y.item()
            return templates[0] % (x, y) if abs(x) + abs(y) < _FAR else ""
        shown = np.abs(marks.x) + np.abs(marks.y) < _FAR
        if not np.count_nonzero(shown):
            return ""
        kinds = None if marks.kinds is None else marks.kinds[shown]
        return filled(templates, kinds, _corners(marks.x[shown], marks.y[shown]))

    @staticmethod
    def cells(tiles: Tiles, template: str) -> Iterator[tuple[Colour, str]]:
        """For each colour, its cells in a template that takes left, right, bottom and top."""
        x, y = (
            np.array([f"{edge:.2f}" for edge in np.clip(edges, -_FAR, _FAR).tolist()], object)
            for edges in tiles[:2]
        )
        fills = tiles.fills * np.outer(*(np.isfinite(np.diff(edges)) for edges in tiles[:2]))
        # Cells of one colour above each other become one.
        is_start = np.ones(fills.shape, dtype=bool)
        is_start[:, 1:] = fills[:, 1:] != fills[:, :-1]
        across, up = np.nonzero(is_start)
        ends = np.append(up[1:], 0)
        ends[ends == 0] = fills.shape[1]
        colours = fills[across, up]
        order = np.argsort(colours, kind="stable")
        edges = (x[across], x[across + 1], y[up], y[ends])
        texts = list(map(template.format, *(edge[order].tolist() for edge in edges)))
        colours = colours[order]
        changes = np.flatnonzero(colours[1:] != colours[:-1]) + 1
        for start, end in pairwise([0, *changes.tolist(), len(texts)]):
            if is_visible(colour := colours.item(start)):
                yield colour, "".join(texts[start:end])
