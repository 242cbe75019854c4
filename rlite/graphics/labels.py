"""Setting a label, which is text or a formula, at a point."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress
from typing import Any, NamedTuple, TypeAlias, TypeGuard

import numpy as np

from rlite.graphics.canvas import Style
from rlite.graphics.display import LARGEST_SIZE, Colour, Font, Item, Labels, Lines, Pen, Text
from rlite.graphics.metrics import capital_height, font_family, letter_places, text_extent
from rlite.runtime.values import Array, Value

LOWER_CASE_MIDDLE = 1 / 3  # of the height of capitals


class Maths(NamedTuple):
    """An R expression, to be set as `?plotmath` describes."""

    expr: Value


Label: TypeAlias = str | Maths | None


class Lettering(NamedTuple):
    font: Font
    colour: Colour
    leading: float  # from one baseline to the next


def lettering(style: Style, cex: float, colour: Colour = 0, face: int = 1) -> Lettering:
    """`cex` is absolute: the caller multiplies by `par("cex")` where R does."""
    size = cex * style["ps"]
    return _lettering(size, colour, face, style["family"], style["kerning"], style["lheight"])


@lru_cache(maxsize=256)
def _lettering(
    size: float, colour: Colour, face: int, family: str, is_kerned: bool, line_height: float
) -> Lettering:
    size = size if 0 < size <= LARGEST_SIZE else 0.0
    font = Font(math.floor(size + 0.5), face, font_family(family), is_kerned)
    return Lettering(font, colour, 1.2 * size * line_height)


@lru_cache(maxsize=4096)
def _text_size(text: str, font: Font, leading: float) -> tuple[float, float]:
    lines = text.split("\n")
    width = max([text_extent(line, font).width for line in lines])
    return width, (len(lines) - 1) * leading + capital_height(font)


def label_size(label: Label, letters: Lettering) -> tuple[float, float]:
    """Width and height, in points."""
    if label is None:
        return 0.0, 0.0
    if isinstance(label, Maths):
        from rlite.graphics.plotmath import typeset

        block = typeset(label.expr, letters.font)
        return block.width, block.ascent + block.descent
    return _text_size(label, letters.font, letters.leading)


def place_label(
    label: Label, at: complex, adj: tuple[float, float], angle: float, letters: Lettering
) -> list[Item]:
    """`adj` is the point of the label that goes at `at`; a NaN height centres its ink."""
    font, colour, leading = letters
    if not label or not font.size or not colour & 0xFF or not cmath.isfinite(at):
        return []
    across, up = adj[0] if adj[0] == adj[0] else 0.5, adj[1]
    if isinstance(label, Maths):
        return _place_maths(label, at, (across, 0.5 if math.isnan(up) else up), angle, letters)
    x, y = at.real, at.imag
    items: list[Item] = []
    for dx, dy, line in _line_starts(label, across, up if up == up else None, angle, font, leading):
        items.append(Text(x + dx, y + dy, line, font, colour, angle))
    return items


def are_simple(labels: Sequence[Label]) -> TypeGuard[list[str]]:
    """Whether each is one line of ASCII text."""
    texts: Any = labels
    if set(map(type, texts)) != {str} or not all(texts):
        return False
    return (joined := "".join(texts)).isascii() and joined.isprintable()


def place_simple_labels(
    texts: list[str], at: Array, adj: tuple[float, float], angle: float, letters: Lettering
) -> list[Item]:
    """As `place_label` for each."""
    font, colour, _ = letters
    widths, ascents, descents = letter_places(texts, font).extents
    across = (0.5 if math.isnan(adj[0]) else adj[0]) * widths
    up = (ascents - descents) / 2 if math.isnan(adj[1]) else adj[1] * capital_height(font)
    starts = at - cmath.rect(1, math.radians(angle)) * (across + 1j * up)
    shown = np.isfinite(starts)
    if not font.size or not colour & 0xFF or not shown.any():
        return []
    texts, starts = list(compress(texts, shown.tolist())), starts[shown]
    return [Labels(starts.real, starts.imag, texts, font, colour, angle)]


@lru_cache(maxsize=4096)
def _line_starts(
    text: str, across: float, up: float | None, angle: float, font: Font, leading: float
) -> list[tuple[float, float, str]]:
    """Where each line starts, seen from the label's point."""
    lines, turn = text.split("\n"), cmath.rect(1, math.radians(angle))
    if up is not None:
        first = (1 - up) * (len(lines) - 1) * leading - up * capital_height(font)
    elif len(lines) == 1:
        extent = text_extent(text, font)
        first = (extent.descent - extent.ascent) / 2
    else:
        first = (len(lines) - 1) * leading / 2 - LOWER_CASE_MIDDLE * capital_height(font)
    starts = []
    for number, line in enumerate(lines):
        start = turn * complex(-across * text_extent(line, font).width, first - number * leading)
        starts += [(start.real, start.imag, line)] if line else []
    return starts


def _place_maths(
    label: Maths, at: complex, adj: tuple[float, float], angle: float, letters: Lettering
) -> list[Item]:
    from rlite.graphics.plotmath import typeset

    block, turn = typeset(label.expr, letters.font), cmath.rect(1, math.radians(angle))
    lift = block.descent - adj[1] * (block.ascent + block.descent)
    origin = at + turn * complex(-adj[0] * block.width, lift)
    items: list[Item] = []
    for offset, text, font in block.words:
        start = origin + turn * offset
        items.append(Text(start.real, start.imag, text, font, letters.colour, angle))
    for stroke in block.strokes:
        points = origin + turn * stroke
        items.append(Lines(points.real, points.imag, Pen(letters.colour)))
    return items
