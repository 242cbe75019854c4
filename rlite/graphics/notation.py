"""Coordinates as text, for the vector formats: a template for each step, filled all at once."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from rlite.graphics.colours import is_visible
from rlite.graphics.display import Colour, Marks, Polygons, Tiles
from rlite.runtime.values import Array

_FAR = 1e7  # points; readers mishandle larger numbers
_SHORT_PATH = 40
_NUMBER = "%.2f"
_MANY_NUMBERS = 1500  # from here on, tables of digits are quicker than `%`


def _bytes_of(texts: Sequence[str], width: int | None = None) -> Array:
    """A row for each text, filled up with zero bytes."""
    return np.array(texts, f"S{width or ''}").view(np.uint8).reshape(len(texts), -1)


@cache
def _digit_groups() -> list[Array]:
    """Four bytes for each group of three digits: signed thousands, tens, and the rest."""
    leading = ["", *map(str, range(1, 1000))]
    full = [str(number)[1:] for number in range(1000, 2000)]
    tables = (
        leading + ["-" + digits for digits in leading],
        leading + full,
        [f"{digits[0]}.{digits[1:]}" for digits in full],
    )
    return [_bytes_of(table, 4).view(np.uint32).ravel() for table in tables]


def _digits(numbers: Array) -> Array:
    """Numbers to two decimals: one more dimension, for the bytes, of which some are zero."""
    hundredths = np.rint(np.minimum(np.abs(numbers), _FAR - 1) * 100).astype(np.uint32)
    tens = hundredths // 1000
    places = [tens, hundredths - tens * 1000]
    if tens.max() >= 1000 or numbers.min() < 0:
        top = tens // 1000
        places[:1] = top + 1000 * (numbers < 0), tens - top * 1000 + 1000 * (top > 0)
    tables = _digit_groups()[-len(places) :]
    return np.stack(list(map(np.take, tables, places)), axis=-1).view(np.uint8)


def filled(templates: Sequence[str], kinds: Array | None, numbers: Array) -> str:
    """Each row of numbers in the template of its kind. Templates differ only at their ends."""
    if numbers.size < _MANY_NUMBERS:
        chosen = (
            templates[:1] * len(numbers)
            if kinds is None
            else [templates[k] for k in kinds.tolist()]
        )
        return "".join(chosen) % tuple(numbers.ravel().tolist())
    heads = _bytes_of([template.partition(_NUMBER)[0] for template in templates])
    tails = _bytes_of([template.rpartition(_NUMBER)[2] for template in templates])
    between = _bytes_of([*templates[0].split(_NUMBER)[1:-1], ""])
    digits = _digits(numbers)
    words = np.concatenate((digits, np.broadcast_to(between, (len(numbers), *between.shape))), 2)
    kinds = np.zeros(len(numbers), np.intp) if kinds is None else kinds
    rows = np.hstack((heads.take(kinds, 0), words.reshape(len(numbers), -1), tails.take(kinds, 0)))
    return rows.tobytes().translate(None, b"\0").decode("ascii")


def _corners(x: Array, y: Array) -> Array:
    """For each row, x and y in turn."""
    points = np.empty((*x.shape, 2))
    points[..., 0], points[..., 1] = x, y
    return np.minimum(np.maximum(points, -_FAR, out=points), _FAR, out=points).reshape(len(x), -1)


class Notation:
    """How a format moves to a point, draws to one, and closes an outline."""

    def __init__(self, move: str, line: str, close: str) -> None:
        self.move, self.line, self.close = move, line, close

    def lines(self, x: Array, y: Array, close: str = "") -> str:
        """The stretches between missing values, with `close` after each."""
        if len(x) <= _SHORT_PATH:
            xs, ys = x.tolist(), y.tolist()
            if xs and math.hypot(*xs, *ys) < _FAR:  # so none is missing
                numbers = xs + ys
                numbers[::2], numbers[1::2] = xs, ys
                return (self.move + self.line * (len(xs) - 1) + close) % tuple(numbers)
            words, step = [], self.move
            for across, up in zip(xs, ys, strict=True):
                if -_FAR < across < _FAR and -_FAR < up < _FAR:
                    words.append(step % (across, up))
                    step = self.line
                elif math.isfinite(across + up):
                    break
                elif step is self.line:
                    words.append(close)
                    step = self.move
            else:
                return "".join(words) + (close if step is self.line else "")
        known = np.isfinite(x + y)
        starts = (known & ~np.append(False, known[:-1]))[known]
        if not len(starts):
            return ""
        text = filled(
            [self.line, close + self.move], starts.view(np.int8), _corners(x[known], y[known])
        )
        return text.removeprefix(close) + close

    def rings(self, x: Array, y: Array) -> str:
        return self.lines(x, y, self.close)

    def polygons(self, polygons: Polygons, painting: Callable[..., tuple[str, str]]) -> str:
        """`painting` gives what stands before and after an outline of some fill and pen."""
        if not len(polygons.x):
            return ""
        outline = self.move + self.line * (polygons.x.shape[1] - 1) + self.close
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
