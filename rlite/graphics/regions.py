"""How a page is shared out among figures."""

from __future__ import annotations

import math
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from rlite.graphics.display import Box
from rlite.runtime.values import Array

WHOLE = Box(0.0, 1.0, 0.0, 1.0)


class Layout(NamedTuple):
    """A grid whose cells hold the numbers of figures, from 1; 0 leaves a cell empty.

    A positive width or height is relative, and a negative one is that many points.
    """

    cells: Array
    widths: Array
    heights: Array
    respect: bool = False  # whether a unit of width is as long as a unit of height

    @staticmethod
    def grid(rows: int, columns: int, by_column: bool = False) -> Layout:
        numbers = np.arange(1, rows * columns + 1)
        cells = numbers.reshape((rows, columns), order="F" if by_column else "C")
        return Layout(cells, np.ones(columns), np.ones(rows))

    @property
    def figures(self) -> int:
        return self.cells.item(self.cells.argmax())

    def figure(self, number: int, width: float, height: float) -> Box:
        """Where a figure lies, as fractions of a region of this size."""
        if self.cells.size == 1 and not self.respect and min(self.widths[0], self.heights[0]) > 0:
            return WHOLE
        widths, heights = self.widths.tolist(), self.heights.tolist()
        units = [_relative_unit(widths, width), _relative_unit(heights, height)]
        if self.respect:
            units = [min(units)] * 2
        across, down = _edges(widths, units[0], width), _edges(heights, units[1], height)
        rows, columns = (places.tolist() for places in (self.cells == number).nonzero())
        left, right = across[min(columns)], across[max(columns) + 1]
        return Box(left, right, 1 - down[max(rows) + 1], 1 - down[min(rows)])


def _relative_unit(sizes: list[float], room: float) -> float:
    shares = sum(size for size in sizes if size > 0)
    return (room + sum(size for size in sizes if size < 0)) / shares if shares else math.inf


def _edges(sizes: list[float], unit: float, room: float) -> list[float]:
    """The lines of the grid, centred, as fractions of the room."""
    edges = list(accumulate((size * unit if size > 0 else -size for size in sizes), initial=0.0))
    return [round(edge / room + (1 - edges[-1] / room) / 2, 15) for edge in edges]


def inside_margins(margins: tuple[float, ...], width: float, height: float) -> Box:
    """What margins (bottom, left, top, right) leave, as fractions of a region of this size."""
    bottom, left, top, right = margins
    return Box(left / width, 1 - right / width, bottom / height, 1 - top / height)


def centred(width: float, height: float, x: float = 0.5, y: float = 0.5) -> Box:
    return Box(x - width / 2, x + width / 2, y - height / 2, y + height / 2)


def squared(part: Box, width: float, height: float) -> Box:
    """The largest square in the middle of a part of a region of this size."""
    side = min(part.width * width, part.height * height)
    x, y = (part.left + part.right) / 2, (part.bottom + part.top) / 2
    return centred(side / width, side / height, x, y)
