"""Reading a large table through pyarrow, when it is so regular that R's rules and Arrow's agree."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from rlite.estimation.threads import in_blocks
from rlite.files.columns import Conversion, converter, guess_column
from rlite.files.lines import lines_of
from rlite.files.table import SKIPPED, Layout, Shape
from rlite.runtime.values import MAX_INTEGER, NA_INTEGER, NA_REAL, Atomic, Double, Integer

_SAMPLE_ROWS = 200
_WORDS = pa.dictionary(pa.int32(), pa.string())


class _IrregularError(Exception):
    """The text needs the general reader."""


class _Bytes:
    """A text in UTF-8, which numpy searches several times faster than Python does."""

    def __init__(self, text: str) -> None:
        self.data = text.encode()
        self._found: dict[str, bool] = {}

    def count(self, piece: str) -> int:
        wanted, codes = piece.encode(), np.frombuffer(self.data, np.uint8)

        def count_from(starts: slice) -> int:
            block = codes[starts.start : starts.stop + len(wanted) - 1]
            size = max(len(block) - len(wanted) + 1, 0)
            fits = (block[at : at + size] == byte for at, byte in enumerate(wanted))
            return int(np.count_nonzero(reduce(np.logical_and, fits)))

        return sum(in_blocks(count_from, len(codes), 2**18))

    def has(self, *pieces: str) -> bool:
        for piece in set(pieces) - self._found.keys():
            is_possible = all(byte in self.data for byte in piece.encode())
            self._found[piece] = is_possible and self.count(piece) > 0
        return any(map(self._found.get, pieces))


def _is_regular(body: _Bytes, layout: Layout) -> bool:
    if layout.strip or layout.escapes or (layout.quotes and body.count(layout.quotes[0]) % 2):
        return False
    if layout.sep == "\n" or body.has(*layout.comment, *layout.quotes[1:]):
        return False
    if layout.sep:
        return True
    odd_spacing = ("\t", "  ", " \n", "\n ", "\\", *(quote * 2 for quote in layout.quotes))
    return b" " not in (body.data[:1], body.data[-1:]) and not body.has(*odd_spacing)


def _values(column: Any, dtype: Any, na: Any) -> Any:
    """The numbers of an Arrow array, read from its buffers: `to_numpy` would load pandas."""
    validity, data = column.buffers()[:2]
    values = np.frombuffer(data, dtype, len(column)).copy()
    if column.null_count:
        bits = np.unpackbits(np.frombuffer(validity, np.uint8), bitorder="little")
        values[bits[: len(column)] == 0] = na
    return values


def _number_column(column: Any, cls: Any, body: _Bytes, layout: Layout) -> Atomic:
    if column.type == pa.float64():
        values = _values(column, np.float64, NA_REAL)
        # Arrow takes +1 for a double, where R takes it for an integer.
        if cls is Integer or (body.has("+") and not np.any(np.abs(values % 1) > 0)):
            raise _IrregularError
        return Double(values)
    values = _values(column, np.int64, 0)
    if body.has("0x", "0X", " \n", "\t\n", f" {layout.sep or chr(10)}"):
        raise _IrregularError
    if cls is not Double and np.abs(values).max(initial=0) <= MAX_INTEGER:
        return Integer(_values(column, np.int64, NA_INTEGER).astype(np.int32))
    if cls is Integer:
        raise _IrregularError
    is_missing = _values(column, np.int64, 1) != values
    return Double(np.where(is_missing, NA_REAL, values.astype(np.float64)))


def _word_column(column: Any, cls: Any, layout: Layout, conversion: Conversion) -> Atomic:
    """Each distinct field is converted once."""
    words = column.dictionary.to_pylist()
    if layout.quotes and layout.quotes[0] in "".join(words):
        raise _IrregularError  # in R a quote may open in the middle of a field
    distinct = converter(cls, conversion)(words)
    return distinct.like(distinct.data[_values(column.indices, np.int32, 0)])


def _numeric_places(body: str, shape: Shape, layout: Layout, conversion: Conversion) -> set[int]:
    records = layout.splitter().records(lines_of(body))
    rows = list(islice(filter(None, records), _SAMPLE_ROWS))
    if set(map(len, rows)) != {shape.width}:
        raise _IrregularError
    sample = (guess_column(texts, conversion) for texts in zip(*rows, strict=True))
    return {place for place, column in enumerate(sample) if isinstance(column, (Integer, Double))}


def _read(
    text: str, shape: Shape, layout: Layout, classes: Sequence[Any], conversion: Conversion
) -> list[Atomic | None]:
    sep = layout.sep or " "
    if conversion.numerals != "allow.loss" or shape.width == 1:
        raise _IrregularError
    if not _is_regular(body := _Bytes(text), layout):
        raise _IrregularError
    numeric = _numeric_places(text, shape, layout, conversion)
    names = [str(place) for place in range(shape.width)]
    as_words = [
        name
        for place, (name, cls) in enumerate(zip(names, classes, strict=True))
        if place not in numeric or cls not in (None, Integer, Double)
    ]
    table = csv.read_csv(
        pa.BufferReader(body.data),
        csv.ReadOptions(column_names=names, block_size=2**20),
        csv.ParseOptions(
            delimiter=sep, quote_char=layout.quotes[:1] or False, newlines_in_values=True
        ),
        csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(as_words, _WORDS),
            null_values=["", *filter(None, conversion.na_strings)],
            true_values=[],
            false_values=[],
            decimal_point=conversion.dec,
        ),
        pa.system_memory_pool(),  # Arrow's own keeps what it has freed
    )
    columns: list[Atomic | None] = []
    for chunks, cls in zip(table.columns, classes, strict=True):
        column = (
            chunks.dictionary_encode() if chunks.type == pa.string() else chunks
        ).combine_chunks(pa.system_memory_pool())
        if column.type == _WORDS:
            words = _word_column(column, None if cls is SKIPPED else cls, layout, conversion)
            columns.append(None if cls is SKIPPED else words)
        elif column.type in (pa.int64(), pa.float64()):
            columns.append(_number_column(column, cls, body, layout))
        else:
            raise _IrregularError
    return columns


def read_regular_table(
    body: str, shape: Shape, layout: Layout, classes: Sequence[Any], conversion: Conversion
) -> list[Atomic | None] | None:
    """The columns, as `read_columns` gives them; None if the text is not regular enough."""
    try:
        return _read(body, shape, layout, classes, conversion)
    except (_IrregularError, pa.ArrowException, UnicodeError):
        return None
