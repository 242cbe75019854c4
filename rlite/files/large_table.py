"""Reading a large table through pyarrow, when it is so regular that R's rules and Arrow's agree."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial, reduce
from itertools import islice, pairwise, starmap
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from rlite.estimation.hashing import key_firsts
from rlite.estimation.threads import gathered, in_threads
from rlite.files.columns import Conversion, Converter, guess_column
from rlite.files.lines import lines_of
from rlite.files.table import SKIPPED, Layout, Shape
from rlite.runtime.build import filled
from rlite.runtime.coerce import data_as
from rlite.runtime.letters import BLOCK, NUL, decoded
from rlite.runtime.texts import RepeatedTexts, Texts
from rlite.runtime.values import (
    MAX_INTEGER,
    NA_INTEGER,
    NA_REAL,
    Atomic,
    Character,
    Double,
    Integer,
)

_SAMPLE_ROWS, _SAMPLE_CELLS = 200, 5000
STRETCH = 2**21  # characters that are parsed at a time, or more for a wide table
_STRETCH_OF_COLUMN = 2**13
_POOL = pa.system_memory_pool()  # Arrow's own keeps what it has freed
_WORDS = pa.dictionary(pa.int32(), pa.string())


class _IrregularError(Exception):
    """The text needs the general reader."""


class _Bytes:
    """A text in UTF-8, which numpy searches several times faster than Python does."""

    def __init__(self, text: str) -> None:
        self.data = text.encode()
        self._found: dict[str, bool] = {}

    @cached_property
    def has_plus_sign(self) -> bool:
        """Other than in an exponent."""
        return self.has("+") and self.count("+") > self.count("e+") + self.count("E+")

    def count(self, piece: str) -> int:
        wanted, codes = piece.encode(), np.frombuffer(self.data, np.uint8)

        size = max(len(codes) - len(wanted) + 1, 0)
        fits = (codes[at : at + size] == byte for at, byte in enumerate(wanted))
        return int(np.count_nonzero(reduce(np.logical_and, fits)))

    def has(self, *pieces: str) -> bool:
        for piece in set(pieces) - self._found.keys():
            is_possible = all(byte in self.data for byte in piece.encode())
            self._found[piece] = is_possible and self.count(piece) > 0
        return any(map(self._found.get, pieces))


def _quotes_whole_fields(body: _Bytes, quote: str, sep: str) -> bool:
    """In R a quote may also open or close in the middle of a field."""
    codes = np.frombuffer(body.data, np.uint8)
    places = np.flatnonzero(codes == ord(quote))
    beside = np.concatenate((places[::2] - 1, places[1::2] + 1))
    return not codes.take(beside, mode="clip").tobytes().translate(None, f"{quote}{sep}\n".encode())


def _is_regular(body: _Bytes, layout: Layout) -> bool:
    if layout.escapes or layout.sep == "\n" or not layout.quotes.isascii():
        return False
    if body.has(*layout.comment, *layout.quotes[1:]):
        return False
    if layout.quotes and not _quotes_whole_fields(body, layout.quotes[0], layout.sep or " "):
        return False
    if layout.sep:
        return True
    odd_spacing = ("\t", "  ", " \n", "\n ", "\\", *(quote * 2 for quote in layout.quotes))
    return b" " not in (body.data[:1], body.data[-1:]) and not body.has(*odd_spacing)


def _has_padding(body: _Bytes, sep: str) -> bool:
    pairs = [blank + mark for blank in " \t" for mark in (sep, "\n") if blank != sep]
    ends = body.data[:1] + body.data[-1:]
    return bool(set(ends) & set(b" \t")) or body.has(*pairs, *(pair[::-1] for pair in pairs))


def _values(column: Any, dtype: Any, na: Any) -> Any:
    """The numbers of an Arrow array, read from its buffers: `to_numpy` would load pandas."""
    validity, data = column.buffers()[:2]
    values = np.frombuffer(data, dtype, len(column)).copy()
    if column.null_count:
        bits = np.unpackbits(np.frombuffer(validity, np.uint8), bitorder="little")
        values[bits[: len(column)] == 0] = na
    return values


def _numbers(column: Any, cls: Any, body: _Bytes, layout: Layout) -> Atomic | None:
    """None if R may read the fields otherwise."""
    if column.type == pa.null():
        return filled(Integer, len(column), NA_INTEGER)
    if column.type == pa.float64() and cls is not Integer:
        values = _values(column, np.float64, NA_REAL)
        # Arrow takes +1 for a double, where R takes it for an integer; and it reads nan(ind).
        is_whole = body.has_plus_sign and not np.any(values % 1 > 0)
        has_nan = np.count_nonzero(np.isnan(values)) > column.null_count
        return None if is_whole or (has_nan and body.has("(")) else Double(values)
    if column.type != pa.int64() or body.has(
        "0x", "0X", " \n", "\t\n", f" {layout.sep or chr(10)}"
    ):
        return None
    values = _values(column, np.int64, 0)
    if values.min(initial=0) >= -MAX_INTEGER and values.max(initial=0) <= MAX_INTEGER:
        return Integer(_values(column, np.int64, NA_INTEGER).astype(np.int32))
    is_missing = _values(column, np.int64, 1) != values
    return None if cls is Integer else Double(np.where(is_missing, NA_REAL, values))


def _number_column(parts: list[Atomic], cls: Any) -> Atomic:
    kind = Double if cls is Double or Double in map(type, parts) else Integer
    return kind(np.concatenate([data_as(part, kind) for part in parts]))


def _texts(words: Any) -> list[str]:
    """The strings of an Arrow array."""
    _, offsets, data = words.buffers()
    edges = np.frombuffer(offsets, np.int32, len(words) + 1)
    letters, texts = np.frombuffer(data or b"", np.uint8), list[str]()
    for start in range(0, len(words), BLOCK):
        own = edges[start : start + BLOCK + 1]
        texts += decoded(
            np.insert(letters[own[0] : own[-1]], own[1:-1] - own[0], 0).tobytes()
        ).split(NUL)
    return texts


def _unified(parts: list[Any]) -> Any:
    return pa.chunked_array(parts).combine_chunks(_POOL)


def _word_column(parts: list[Any], cls: Any, strips: bool, conversion: Conversion) -> Atomic | None:
    """Each distinct field is converted once, unless hardly any repeat."""
    if cls is SKIPPED:
        return None
    if len((start := _unified(parts[:2])).dictionary) < 0.98 * len(start):
        parts[:] = [_unified(parts)]
    texts, places = list[str](), []
    while parts:
        words = parts.pop(0)
        places.append(_values(words.indices, np.int32, 0) + len(texts))
        texts += _texts(words.dictionary)
    texts = [text.strip(" \t") for text in texts] if strips else texts
    distinct = Converter(cls, conversion)(texts)
    numbers = np.concatenate(places)
    if isinstance(distinct, Character) and len(distinct) < len(numbers) / 3:
        return RepeatedTexts(Texts(distinct.data), numbers, key_firsts(numbers)).made().vector()
    return distinct.like(gathered(distinct.data, numbers))


def _numeric_places(body: str, shape: Shape, layout: Layout, conversion: Conversion) -> set[int]:
    records = layout.splitter().records(lines_of(body))
    rows = list(islice(filter(None, records), min(_SAMPLE_ROWS, _SAMPLE_CELLS // shape.width + 5)))
    if set(map(len, rows)) != {shape.width}:
        raise _IrregularError
    sample = (guess_column(texts, conversion) for texts in zip(*rows, strict=True))
    return {place for place, column in enumerate(sample) if isinstance(column, (Integer, Double))}


def _stretches(text: str, start: int, size: int, quote: str) -> list[slice]:
    """Runs of whole rows, of which each has its quotes in pairs."""
    edges = [start]
    while edges[-1] < len(text):
        end = text.find("\n", edges[-1] + size) + 1 or len(text)
        is_open = quote and _Bytes(text[edges[-1] : end]).count(quote) % 2
        while is_open and end < len(text):
            begin, end = end, text.find("\n", end) + 1 or len(text)
            is_open = not text.count(quote, begin, end) % 2
        if is_open:
            raise _IrregularError
        edges.append(end)
    return list(starmap(slice, pairwise(edges)))


class _Reader:
    def __init__(
        self, text: str, layout: Layout, classes: Sequence[Any], conversion: Conversion
    ) -> None:
        self.text, self.layout, self.classes, self.conversion = text, layout, classes, conversion
        # Arrow does not tell which fields were in quotes, and those keep their blanks.
        self.strips = layout.strip and not any(map(text.__contains__, layout.quotes))
        self.names = list(map(str, range(len(classes))))

    def parts(self, wanted: Sequence[int], numeric: set[int], stretch: slice) -> list[Any]:
        """Some columns of a stretch: `_numbers` for the `numeric` ones, else Arrow's words."""
        layout = self.layout
        if not _is_regular(body := _Bytes(self.text[stretch]), layout):
            raise _IrregularError
        if layout.strip and not self.strips and _has_padding(body, layout.sep or " "):
            raise _IrregularError
        table = csv.read_csv(
            pa.BufferReader(body.data),
            csv.ReadOptions(
                use_threads=False, block_size=len(body.data) + 1, column_names=self.names
            ),
            csv.ParseOptions(
                delimiter=layout.sep or " ",
                quote_char=layout.quotes[:1] or False,
                newlines_in_values=True,
            ),
            csv.ConvertOptions(
                check_utf8=False,
                include_columns=list(map(str, wanted)),
                column_types={str(place): _WORDS for place in wanted if place not in numeric},
                null_values=["", *filter(None, self.conversion.na_strings)],
                true_values=[],
                false_values=[],
                decimal_point=self.conversion.dec,
            ),
            _POOL,
        )
        columns = (chunks.combine_chunks(_POOL) for chunks in table.columns)
        return [
            _numbers(column, self.classes[place], body, layout) if place in numeric else column
            for place, column in zip(wanted, columns, strict=True)
        ]

    def columns(
        self, wanted: Sequence[int], numeric: set[int], stretches: list[slice]
    ) -> dict[int, Atomic | None]:
        """Those that turn out not to be plain numbers after all are read again, as words."""
        read = partial(self.parts, wanted, numeric)
        found = list(map(list, zip(*in_threads(read, stretches), strict=True)))
        columns: dict[int, Atomic | None] = {}
        for place, parts in zip(wanted, found, strict=True):
            cls = self.classes[place]
            if place not in numeric:
                columns[place] = _word_column(parts, cls, self.strips, self.conversion)
            elif all(parts):
                columns[place] = _number_column(parts, cls)
            parts.clear()
        doubtful = [place for place in wanted if place not in columns]
        return columns | self.columns(doubtful, set(), stretches) if doubtful else columns


def read_regular_table(
    text: str,
    start: int,
    shape: Shape,
    layout: Layout,
    classes: Sequence[Any],
    conversion: Conversion,
) -> list[Atomic | None] | None:
    """The columns of the rows from `start` on; None if the text is not regular enough."""
    if conversion.numerals != "allow.loss" or shape.width == 1 or start >= len(text):
        return None
    places = range(shape.width)
    size = max(STRETCH, _STRETCH_OF_COLUMN * shape.width)
    try:
        stretches = _stretches(text, start, size, layout.quotes[:1])
        numeric = _numeric_places(text[stretches[0]], shape, layout, conversion)
        numeric -= {place for place in places if classes[place] not in (None, Integer, Double)}
        columns = _Reader(text, layout, classes, conversion).columns(places, numeric, stretches)
    except (_IrregularError, pa.ArrowException, UnicodeError):
        return None
    _POOL.release_unused()
    return [columns[place] for place in places]
