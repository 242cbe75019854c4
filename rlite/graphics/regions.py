"""How a page is shared out among figures."""

from __future__ import annotations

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
        return int(self.cells.max())

    def figure(self, number: int, width: float, height: float) -> Box:
        """Where a figure lies, as fractions of a region of this size."""
        if self.cells.size == 1 and not self.respect and min(self.widths[0], self.heights[0]) > 0:
            return WHOLE
        units = [_relative_unit(self.widths, width), _relative_unit(self.heights, height)]
        if self.respect:
            units = [min(units)] * 2
        across = _edges(self.widths, units[0], width)
        down = _edges(self.heights, units[1], height)
        rows, columns = np.nonzero(self.cells == number)
        return Box(
            across[columns.min()],
            across[columns.max() + 1],
            1 - down[rows.max() + 1],
            1 - down[rows.min()],
        )


def _relative_unit(sizes: Array, room: float) -> float:
    shares = sizes[sizes > 0].sum()
    return float((room + sizes[sizes < 0].sum()) / shares) if shares else np.inf


def _edges(sizes: Array, unit: float, room: float) -> list[float]:
    """The lines of the grid, centred, as fractions of the room."""
    edges = np.cumsum([0.0, *(size * unit if size > 0 else -size for size in sizes)]) / room
    return list(np.round(edges + (1 - edges[-1]) / 2, 15).tolist())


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
