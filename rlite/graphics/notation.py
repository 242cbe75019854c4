"""Coordinates as text, for the vector formats: a template for each step, filled all at once."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from rlite.graphics.colours import is_visible
from rlite.graphics.display import Colour, Marks, Tiles
from rlite.runtime.values import Array

_FAR = 1e7  # points; readers mishandle larger numbers
_SHORT_PATH = 40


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
        steps = np.array([self.line, close + self.move], dtype=object)[starts.astype(int)]
        points = np.clip(np.column_stack([x[known], y[known]]), -_FAR, _FAR)
        text = "".join(steps.tolist()) % tuple(points.ravel().tolist())
        return text.removeprefix(close) + close if text else ""

    def rings(self, x: Array, y: Array) -> str:
        return self.lines(x, y, self.close)

    @staticmethod
    def marks(marks: Marks, templates: Sequence[str]) -> str:
        """Each point in the template of its marker."""
        if len(marks.x) == 1:  # as loops draw them
            x, y = marks.x.item(), marks.y.item()
            return templates[0] % (x, y) if abs(x) + abs(y) < _FAR else ""
        shown = np.abs(marks.x) + np.abs(marks.y) < _FAR
        points = np.column_stack([marks.x, marks.y])[shown]
        if marks.kinds is None:
            template = templates[0] * len(points)
        else:
            template = "".join([templates[kind] for kind in marks.kinds[shown].tolist()])
        return template % tuple(points.ravel().tolist())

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
