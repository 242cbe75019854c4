"""Delimited text as a header and columns."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import chain, compress, count, islice
from typing import Any

from rlite.files.columns import Conversion
from rlite.files.converter import Converter, dealt_columns
from rlite.files.even_table import even_columns
from rlite.files.fields import Splitter, line_count
from rlite.files.lines import lines_of
from rlite.printing.text import counted
from rlite.runtime.errors import RError
from rlite.runtime.evaluator import warn
from rlite.runtime.values import Atomic, Double, Integer

LINES_FOR_WIDTH = 5  # R settles the number of columns on this many lines
SKIPPED = "skipped"  # in place of a column's class
LONG_TEXT = 20_000  # characters, from which numpy repays its calls


class Layout:
    """How a table is written, and what is wanted of it."""

    header: bool | None = None  # None: only if the first line is one field short
    skip = 0
    max_rows = -1
    fill = False
    flush = False
    skip_blank = True
    named_columns = 0  # how many names the caller has for them
    is_careful = False  # whether to mend or refuse what R would silently misread
    warn_of_short_rows = False

    def __init__(self, sep: str, quotes: str, comment: str, strip: bool, escapes: bool) -> None:
        self.sep, self.quotes, self.comment = sep, quotes, comment
        self.strip, self.escapes = strip, escapes
        self.assumed: list[str] = []

    def copy(self) -> Layout:
        other = object.__new__(Layout)
        vars(other).update(vars(self), assumed=list(self.assumed))
        return other

    def splitter(self, strip: bool | None = None) -> Splitter:
        strip = self.strip if strip is None else strip
        return Splitter(self.sep, self.quotes, self.comment, strip, self.escapes)


class Shape:
    """What the first lines say about a table. Row names are in an extra first column."""

    def __init__(
        self, names: list[str] | None, width: int, has_row_names: bool, lines_before_rows: int
    ) -> None:
        self.names, self.width, self.has_row_names = names, width, has_row_names
        self.lines_before_rows = lines_before_rows


def _unclosed_quote(line: int) -> str:
    return f'the quote that opens on line {line} is never closed; if it is text, use quote = ""'


def find_shape(text: str, layout: Layout) -> Shape:
    splitter = layout.splitter()
    head: list[list[str]] = []
    rows: list[list[str]] = []
    for fields in splitter.records(islice(lines_of(text), layout.skip, None)):
        head.append(fields)
        if fields or not layout.skip_blank:
            rows.append(fields)
        if len(rows) == LINES_FOR_WIDTH:
            break
    if splitter.ended_in_quote:
        raise RError(_unclosed_quote(layout.skip + line_count(head[:-1]) + 1))
    if not rows:
        if not layout.named_columns:
            raise RError("no lines available in input")
        return Shape(None, layout.named_columns, False, layout.skip)
    counts = [len(fields) for fields in rows]
    if not max(counts):
        raise RError("first five rows are empty: giving up")
    is_one_short = max(counts) - counts[0] == 1
    if not (is_one_short if layout.header is None else layout.header):
        return Shape(None, max(counts), False, layout.skip)
    first = next(i for i, fields in enumerate(head) if fields is rows[0])
    header_line = layout.skip + line_count(head[:first])
    names = next(layout.splitter(strip=True).records(islice(lines_of(text), header_line, None)))
    shape = Shape(names, max(counts), is_one_short, header_line + line_count(rows[:1]))
    if layout.is_careful and max(counts) > len(names):
        _reconsider_width(shape, text, layout)
    return shape


def _reconsider_width(shape: Shape, text: str, layout: Layout) -> None:
    """Rows that outrun the header have row names only if they all do so, and not by empty cells."""
    records = layout.splitter().records(islice(lines_of(text), shape.lines_before_rows, None))
    rows = list(islice(filter(None, records), 100))
    width = len(shape.names or ())
    if not any(any(fields[width:]) for fields in rows):
        layout.assumed.append("that the separators at the ends of the rows mean nothing")
    elif layout.named_columns or sum(len(fields) > width for fields in rows) * 2 > len(rows):
        return
    shape.width, shape.has_row_names = width, False


def _misfit(line: int, fields: int, width: int) -> str:
    return f"line {line} has {fields} fields, not {width}"


def _warn_of_short(first: str, lines: int, layout: Layout) -> None:
    if layout.warn_of_short_rows:
        others = f", as do those of {lines - 1} more lines" * (lines > 1)
        warn(f"{first}: its last cells count as empty{others}")


def _even_rows(records: list[list[str]], shape: Shape, layout: Layout) -> Iterator[list[str]]:
    """Rows of the table's width, from records of any length."""
    width, short, long = shape.width, list[int](), list[int]()

    def line_of(index: int) -> int:
        return shape.lines_before_rows + line_count(records[:index]) + 1

    def misfit(index: int) -> str:
        return _misfit(line_of(index), len(records[index]), width)

    done = 0
    for index in compress(count(), map(width.__ne__, map(len, records))):
        yield from records[done:index]
        fields, done = records[index], index + 1
        if not fields and layout.skip_blank:
            continue
        if len(fields) > width and (layout.flush or not any(fields[width:])):
            yield fields[:width]
            continue
        if not layout.fill and (len(fields) % width or not fields):
            number = line_of(index) - shape.lines_before_rows
            raise RError(f"line {number} did not have {width} elements")
        if len(fields) > width and layout.is_careful:
            raise RError(f"{misfit(index)}: a field that holds '{layout.sep}' needs quotes")
        (long if len(fields) > width else short).append(index)
        padded = fields + [""] * (-len(fields) % width if fields else width)
        yield from (padded[start : start + width] for start in range(0, len(padded), width))
    yield from records[done:]
    if long:
        warn(f"{misfit(long[0])}: the extra ones start a new row")
    short = [index for index in short if "".join(records[index]).strip()]
    if short:
        _warn_of_short(misfit(short[0]), len(short), layout)


def _records(body: str, shape: Shape, layout: Layout) -> list[list[str]]:
    splitter = layout.splitter()
    source = splitter.records(lines_of(body))
    if layout.max_rows > 0:
        records, wanted = [], layout.max_rows
        while wanted and (fields := next(source, None)) is not None:
            records.append(fields)
            wanted -= bool(fields) or not layout.skip_blank
    else:
        records = splitter.all_records(list(lines_of(body)))
    if splitter.ended_in_quote:
        problem = _unclosed_quote(shape.lines_before_rows + line_count(records[:-1]) + 1)
        if layout.is_careful:
            raise RError(problem)
        warn(f"EOF within quoted string: {problem}")
    return records


def _without_bare_rows(rows: list[list[str]], layout: Layout) -> list[list[str]]:
    kept = [fields for fields in rows if fields[-1].strip() or "".join(fields).strip()]
    if lost := len(rows) - len(kept):
        layout.assumed.append(f"that {counted(lost, 'row')} of bare separators can go")
    return kept


def has_bare_row(text: str, sep: str, start: int = 0) -> bool:
    """Whether some line from `start` on holds nothing but separators, blanks and quotes."""
    bare = f'[{re.escape(sep)} \t"]++(?![^\n])'
    return bool(re.compile(bare).match(text, start) or re.compile("\n" + bare).search(text, start))


def _must_drop_rows(text: str, start: int, layout: Layout) -> bool:
    return layout.is_careful and has_bare_row(text, layout.sep, start)


def _is_full(column: Atomic | None) -> bool:
    """Whether it has a number in every row, so that none is bare."""
    return isinstance(column, (Integer, Double)) and not column.has_na()


def _cells(body: str, shape: Shape, layout: Layout) -> list[str]:
    """The fields of every row, one after another, however irregular the text."""
    rows = _records(body, shape, layout)
    if set(map(len, rows)) - {shape.width}:
        rows = list(_even_rows(rows, shape, layout))
    if layout.skip_blank and shape.width > 1 and _must_drop_rows(body, 0, layout):
        rows = _without_bare_rows(rows, layout)
    return list(chain.from_iterable(rows))


def read_columns(
    text: str, shape: Shape, layout: Layout, classes: Sequence[Any], conversion: Conversion
) -> list[Atomic | None]:
    """A vector of each of the `classes`: None asks for a guess, and SKIPPED for nothing."""
    start = sum(len(line) + 1 for line in islice(lines_of(text), shape.lines_before_rows))
    rows = layout.max_rows if layout.max_rows > 0 else None
    converters = [None if cls is SKIPPED else Converter(cls, conversion) for cls in classes]
    splitter, cells, is_long = layout.splitter(), None, len(text) - start > LONG_TEXT
    if layout.skip_blank and is_long:
        short: list[tuple[int, int]] | None = [] if layout.fill and not rows else None
        columns = even_columns(text, start, splitter, converters, rows, short)
        if columns and (any(map(_is_full, columns)) or not _must_drop_rows(text, start, layout)):
            if short:
                _warn_of_short(_misfit(*short[0], shape.width), len(short), layout)
            return columns
    elif layout.skip_blank and not rows and not _must_drop_rows(text, start, layout):
        cells = splitter.even_fields(text[start:], shape.width)
    return dealt_columns(cells or _cells(text[start:], shape, layout), converters)
