"""Vectors, matrices and arrays as lines of text."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from rlite.printing.cells import Style, cells, label_cells
from rlite.printing.text import counted, display_width, pad_all, widest
from rlite.runtime.attributes import names_of
from rlite.runtime.build import string_array
from rlite.runtime.number_text import layout_deciders
from rlite.runtime.values import Array, Character, Complex, Double, Integer, Logical, RList, Vector

_OMITTED = " [ reached 'max' / getOption(\"max.print\") -- omitted {} ]"


def _titles(x: Vector) -> Array | None:
    """The names of the dimensions."""
    names = names_of(x.attr("dimnames"))
    return None if names is None else string_array("NA" if each is None else each for each in names)


def _is_left_aligned(x: Vector, style: Style) -> bool:
    return isinstance(x, (Character, RList)) and not style.right


def _labelled_lines(
    names: list[str], texts: list[str], style: Style, has_last_gap: bool
) -> Iterator[str]:
    count, gap = len(texts), " " * style.gap
    both = pad_all(names + texts)
    per_line = max(style.width // (display_width(both[0]) + style.gap), 1)
    for start in range(0, count, per_line):
        end = min(start + per_line, count)
        yield gap.join(both[start:end]) + gap
        yield gap.join(both[count + start : count + end]) + gap * has_last_gap


def _indexed_lines(texts: list[str], justify: str, style: Style) -> Iterator[str]:
    texts = pad_all(texts, justify=justify)
    margin, gap = len(str(len(texts))) + 2, " " * style.gap
    per_line = max((style.width - margin) // max(display_width(texts[0]) + style.gap, 1), 1)
    for start in range(0, len(texts), per_line):
        yield f"[{start + 1}]".rjust(margin) + gap + gap.join(texts[start : start + per_line])


def vector_lines(x: Vector, style: Style) -> Iterator[str]:
    """An atomic vector, or an array of one dimension."""
    names = x.names
    if not len(x):
        kind = "numeric" if isinstance(x, Double) else x.kind
        yield f"{kind}(0)" if names is None else f"named {kind}(0)"
        return
    shown = len(x) if len(x) <= style.max + 1 else max(style.max, 1)
    texts = cells(x.like(x.data[:shown]), style)
    if names is None:
        yield from _indexed_lines(texts, "left" if _is_left_aligned(x, style) else "right", style)
    else:
        if (titles := _titles(x)) is not None:
            yield titles[0]
        labels = label_cells(names[:shown])
        yield from _labelled_lines(labels, texts, style, not isinstance(x, Complex))
    if shown < len(x):
        yield _OMITTED.format(f"{len(x) - shown} entries")


def _row_labels(names: Array | None, count: int, shown: int, title: str | None) -> list[str]:
    """The corner and then each row's label, padded alike."""
    if names is None:
        width = len(str(count + 1)) + 3
        labels = [f"[{row + 1},]".rjust(width) for row in range(shown)]
    else:
        labels = label_cells(names)
        labels, width = labels[:shown], widest(labels)
    if title is not None:
        indent = max(display_width(title) - width, 2)
        labels, width = [" " * indent + label for label in labels], width + indent
    return pad_all([title or "", *labels], width, "left")


def _shortened_column(x: Vector, column: Any, shown: int, style: Style) -> Any:
    """The first rows, and after them those of the rest that count towards a layout of numbers."""
    if not isinstance(x, (Double, Integer, Logical)):
        return column[:shown]
    rest = np.unique(column) if isinstance(x, Logical) else layout_deciders(column, style.digits)
    return np.concatenate((column[:shown], rest))


def _bands(widths: list[int], room: int) -> Iterator[tuple[int, int]]:
    """Where each run of columns starts and ends; no columns make one empty run."""
    start = used = 0
    for column, width in enumerate(widths):
        if column > start and used + width >= room:
            yield start, column
            start, used = column, 0
        used += width
    yield start, len(widths)


def _grid_lines(
    x: Vector,
    shape: Sequence[int],
    dimnames: Sequence[Array | None],
    titles: Array | None,
    style: Style,
    shown_rows: int,
    shown_columns: int,
) -> Iterator[str]:
    """A matrix, cut into bands of columns that fit the width."""
    rows, count = shape[0], shown_columns
    left = _is_left_aligned(x, style)
    margin = _row_labels(dimnames[0], rows, shown_rows, None if titles is None else titles[0])
    names = dimnames[1]
    heads = [f"[,{j + 1}]" for j in range(count)] if names is None else label_cells(names)
    columns = []
    for j in range(count):
        column = x.data[j * rows : (j + 1) * rows]
        if shown_rows < rows:
            column = _shortened_column(x, column, shown_rows, style)
        texts = cells(x.like(column), style) if len(x) else []
        padded = pad_all([heads[j], *texts], 0, "left" if left else "right")[: shown_rows + 1]
        if names is None and isinstance(x, Character):  # `right` leaves such a head on the left
            padded[0] = heads[j].ljust(len(padded[0]))
        columns.append(padded)
    gap, margin_width = " " * style.gap, display_width(margin[0])
    if titles is not None and titles[0] and not titles[0].isascii():  # R pads it by its bytes
        margin[0] = titles[0] + " " * (margin_width - len(titles[0].encode("utf-8", "replace")))
    widths = [display_width(column[0]) + style.gap for column in columns]
    for start, end in _bands(widths, style.width - margin_width):
        if titles is not None:
            yield f"{' ' * margin_width}{titles[1]}"
        yield from map(gap.join, zip(margin, *columns[start:end], strict=False))
        if start < end and not len(x):
            yield from margin[1:]  # an array with no slices has rows but no cells


def matrix_lines(x: Vector, style: Style) -> Iterator[str]:
    rows, columns = x.dim or (0, 0)
    if not rows and not columns:
        yield "<0 x 0 matrix>"
        return
    shown_columns = min(columns, style.max)
    shown_rows = min(rows, max(style.max // columns, 1)) if columns else rows
    titles = _titles(x)
    dimnames = x.dimnames or [None, None]
    yield from _grid_lines(x, (rows, columns), dimnames, titles, style, shown_rows, shown_columns)
    cuts = ((rows - shown_rows, "row"), (columns - shown_columns, "column"))
    if omitted := [counted(count, noun) for count, noun in cuts if count]:
        yield _OMITTED.format(" and ".join(omitted))


def array_lines(x: Vector, style: Style) -> Iterator[str]:
    """An array of three or more dimensions, one matrix at a time."""
    dim = x.dim or ()
    dimnames = x.dimnames or [None] * len(dim)
    titles = _titles(x)
    if not math.prod(dim[2:]):
        yield f"<{' x '.join(map(str, dim))} array of {x.kind}>"
        yield from _grid_lines(x, dim, dimnames, titles, style, dim[0], dim[1])
        yield ""
        return
    size, count = dim[0] * dim[1], math.prod(dim[2:])
    shown = min(count, max(style.max // max(size, 1), 1))
    places = itertools.product(*map(range, reversed(dim[2:])))
    for number, place in enumerate(itertools.islice(places, shown)):
        heading = ", "
        for axis, index in enumerate(reversed(place), start=2):
            names = dimnames[axis]
            title = "" if titles is None or names is None else f"{titles[axis]} = "
            label = index + 1 if names is None else names[index]
            heading += f", {title}{'NA' if label is None else label}"
        yield from (heading, "")
        part = x.like(x.data[number * size : (number + 1) * size])
        yield from _grid_lines(part, dim, dimnames, titles, style, dim[0], dim[1])
        yield ""
    if shown < count:
        yield _OMITTED.format(counted(count - shown, "slice")) + " "
