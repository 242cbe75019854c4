"""Columns as lines of delimited text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rlite.runtime import digits
from rlite.runtime.coerce import as_strings
from rlite.runtime.evaluator import option
from rlite.runtime.repeats import distinct_rows
from rlite.runtime.values import Array, Atomic, Character, Double

_BLOCK_CELLS = 2**17
_WIDEST_CELL = 200  # bytes; a block gives each cell of a column the room of its widest


class RowFormat(NamedTuple):
    sep: str
    eol: str
    na: str
    dec: str
    is_numbered: bool = False  # whether the first column holds row numbers, to go in quotes


def _cells(column: Atomic, form: RowFormat) -> list[str]:
    texts = as_strings(column).tolist()
    if isinstance(column, Character) or (form.dec == "." and not column.has_na()):
        return texts
    return [form.na if text in (None, "NaN") else text.replace(".", form.dec) for text in texts]


def _block(column: Atomic, form: RowFormat) -> Array | None:
    if isinstance(column, Character) and (distinct := distinct_rows(column.data)) is not None:
        block = digits.text_block(column.data.take(distinct[0]).tolist(), _WIDEST_CELL)
        return None if block is None else block.take(distinct[1], axis=0)
    if isinstance(column, Character) or option("scipen", 0) < 0 or len(form.dec.encode()) != 1:
        return digits.text_block(_cells(column, form), _WIDEST_CELL)
    if isinstance(column, Double):
        block, is_odd = digits.shortest_block(column.data, form.dec)
    else:
        block, is_odd = digits.integer_block(column.data)
    if is_odd.any():
        odd = digits.text_block(_cells(column.like(column.data[is_odd]), form), _WIDEST_CELL)
        if odd is None:
            return None
        block = np.pad(block, ((0, 0), (0, max(odd.shape[1] - block.shape[1], 0))))
        block[is_odd] = np.pad(odd, ((0, 0), (0, block.shape[1] - odd.shape[1])))
    return block


def _lines(columns: Sequence[Atomic], form: RowFormat) -> str:
    quote = '"' * form.is_numbered
    gaps = [form.sep] * (len(columns) - 1) + [form.eol]
    gaps[0] = quote + gaps[0]
    if (count := len(columns[0])) >= digits.MANY:
        blocks = [block for column in columns if (block := _block(column, form)) is not None]
        if len(blocks) == len(columns):
            return digits.side_by_side([np.empty((count, 0), np.uint8), *blocks], [quote, *gaps])
    template = quote + "".join("%s" + gap.replace("%", "%%") for gap in gaps)
    rows = zip(*[_cells(column, form) for column in columns], strict=True)
    return "".join(map(template.__mod__, rows))


def row_blocks(columns: Sequence[Atomic], form: RowFormat) -> Iterator[str]:
    """The lines for columns of integers, of doubles, or of text that is ready to be written."""
    step = max(_BLOCK_CELLS // len(columns), digits.MANY)
    for start in range(0, len(columns[0]), step):
        yield _lines([column.like(column.data[start : start + step]) for column in columns], form)
