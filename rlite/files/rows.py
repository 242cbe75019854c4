"""Columns as lines of delimited text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rlite.runtime import digits
from rlite.runtime.evaluator import option
from rlite.runtime.letters import checked, encoded
from rlite.runtime.number_text import number_texts
from rlite.runtime.repeats import LONG
from rlite.runtime.texts import Texts, texts_of
from rlite.runtime.unmade_texts import JoinedTexts, RepeatedTexts
from rlite.runtime.values import Array, Atomic, Character, Double

_BLOCK_CELLS = 2**17


class RowFormat(NamedTuple):
    sep: str
    eol: str
    na: str
    dec: str
    is_numbered: bool = False  # whether the first column holds row numbers, to go in quotes


def _cells(column: Atomic, form: RowFormat) -> list[str]:
    if isinstance(column, Character):
        texts = column.data.tolist()
        return [form.na if text is None else text for text in texts] if column.has_na() else texts
    texts = number_texts(column.data, ".").tolist()
    if form.dec == "." and not column.has_na():
        return texts
    return [form.na if text in (None, "NaN") else text.replace(".", form.dec) for text in texts]


def _text_block(texts: Texts, form: RowFormat) -> Array | None:
    if texts.repeats is not None:
        block = _text_block(texts.repeats.entries, form)
        return None if block is None else block.take(texts.repeats.numbers, axis=0)
    if (block := digits.text_block(texts.stretch(slice(0, texts.count)), texts.count)) is None:
        return None
    return digits.with_texts(block, texts.na_mask(), [form.na] * len(texts.missing))


def _block(column: Atomic, form: RowFormat) -> Array | None:
    if len(encoded(form.na)) > digits.WIDEST:
        return None
    if isinstance(column, Character):
        return _text_block(texts_of(column), form)
    if option("scipen", 0) < 0 or len(form.dec.encode()) != 1:
        return _text_block(Texts(np.array(_cells(column, form), object)), form)
    if isinstance(column, Double):
        block, is_odd = digits.shortest_block(column.data, form.dec)
    else:
        block, is_odd = digits.integer_block(column.data)
    return digits.with_texts(block, is_odd, _cells(column.like(column.data[is_odd]), form))


def _run_block(columns: list[Atomic], form: RowFormat) -> Array | None:
    """One block for some columns of the same type, with the separators between them."""
    if len(columns) == 1:
        return _block(columns[0], form)
    cells = np.stack([column.data for column in columns], axis=1)
    if (block := _block(columns[0].like(cells.ravel()), form)) is None:
        return None
    gap = np.frombuffer(encoded(form.sep), np.uint8)
    block = np.hstack([np.broadcast_to(gap, (len(block), len(gap))), block])
    return block.reshape(len(cells), -1)[:, len(gap) :]


def _runs(columns: Sequence[Atomic], form: RowFormat) -> list[list[Atomic]]:
    """Short columns of numbers go with like neighbours, so that a wide table costs few calls."""
    runs = [[columns[0]]]
    for column in columns[1:]:
        is_alike = type(column) is type(runs[-1][0]) and not isinstance(column, Character)
        has_room = len(column) * len(runs[-1]) < digits.BLOCK_ROWS
        if is_alike and has_room and (len(runs) > 1 or not form.is_numbered):
            runs[-1].append(column)
        else:
            runs.append([column])
    return runs


def _gaps(count: int, form: RowFormat) -> list[str]:
    """What stands before the first of `count` parts of a line, and after each."""
    quote, (first, *later) = '"' * form.is_numbered, [form.sep] * (count - 1) + [form.eol]
    return [quote, quote + first, *later]


def _lines(columns: Sequence[Atomic], form: RowFormat) -> str:
    runs, count = _runs(columns, form), len(columns[0])
    if count * len(columns) >= digits.MANY * len(runs):
        blocks = [block for run in runs if (block := _run_block(run, form)) is not None]
        if len(blocks) == len(runs):
            blocks.insert(0, np.empty((count, 0), np.uint8))
            return digits.side_by_side(blocks, _gaps(len(runs), form))
    template = "%s".join(gap.replace("%", "%%") for gap in _gaps(len(columns), form))
    rows = zip(*[_cells(column, form) for column in columns], strict=True)
    return "".join(map(template.__mod__, rows))


def _rows_of(column: Atomic, part: slice) -> Atomic:
    """Many strings stay in the form that they are in."""
    if not isinstance(column, Character) or len(column) < LONG:
        return column.like(column.data[part])
    if (repeats := (texts := texts_of(column)).repeats) is not None:
        return RepeatedTexts(repeats.entries, repeats.numbers[part]).vector()
    if (text := checked(texts.stretch(part), part.stop - part.start)) is None:
        return Character(column.data[part])
    missing = texts.missing[slice(*texts.missing.searchsorted([part.start, part.stop]))]
    return JoinedTexts([text], missing - part.start).vector()


def row_blocks(columns: Sequence[Atomic], form: RowFormat) -> Iterator[str]:
    """The lines for columns of integers, of doubles, or of text that is ready to be written."""
    step = max(_BLOCK_CELLS // len(columns), digits.MANY)
    count = len(columns[0])
    for start in range(0, count, step):
        part = slice(start, min(start + step, count))
        yield _lines([_rows_of(column, part) for column in columns], form)
