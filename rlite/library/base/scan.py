"""`scan`: reading fields into a vector, or records into a list."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import count, islice, takewhile
from typing import Any

import numpy as np

from rlite.files.columns import Conversion
from rlite.files.connection_kinds import Connection, SpareFields, Terminal
from rlite.files.converter import Converter, Converters, dealt_columns
from rlite.files.even_table import even_columns, word_column
from rlite.files.fields import Splitter
from rlite.files.lines import blocks_of, lines_of
from rlite.files.table import LONG_TEXT, SKIPPED
from rlite.library.api import Count, Evaluator, Missing, RError, Strings, Value, builtin, warn
from rlite.library.utils.read_table import input_of
from rlite.printing.text import counted
from rlite.runtime.attributes import only_names
from rlite.runtime.build import boxed
from rlite.runtime.values import Atomic, RList, length

_BLOCK = 2**18  # characters that are split at a time


def _typed_lines(console: Any, items: list[str], width: int) -> Iterator[str]:
    """Lines from the keyboard up to an empty one, each asked for by the next item's number."""
    console.prompt = lambda: f"{len(items) // width + 1}: "
    try:
        yield from takewhile(str.strip, console.lines())
    finally:
        console.prompt = str


def _gather_items(
    records: Iterable[list[str]],
    items: list[str],
    limit: int,
    source: Connection,
    splitter: Splitter,
) -> None:
    for fields in records:
        items += fields
        if 0 < limit <= len(items):
            if len(items) > limit:
                source.spare = SpareFields(deque(items[limit:]), splitter)
            del items[limit:]
            return


def _spare_items(source: Connection, splitter: Splitter, limit: int) -> list[str]:
    """The next fields, if the last call left more than enough, which were split in the same way."""
    spare = source.spare
    if spare is None or not 0 < limit < len(spare.fields) or spare.splitter.rules != splitter.rules:
        return []
    return [spare.fields.popleft() for _ in range(limit)]


def _whole_records(
    records: Iterable[list[str]], width: int, flush: bool, fill: bool, multi_line: bool
) -> Iterator[list[str]]:
    """The fields of each line, cut or padded as the options ask."""
    pending = 0
    for number, fields in zip(count(1), records):
        if flush:
            fields = fields[: width - pending]
        elif fields[-1:] == [""] and (pending + len(fields)) % width == 1:
            fields = fields[:-1]  # a separator at the end of a line starts no record
        pending = (pending + len(fields)) % width
        if pending and fill:
            fields, pending = fields + [""] * (width - pending), 0
        elif pending and not multi_line:
            raise RError(f"line {number} did not have {width} elements")
        yield fields


def _template_class(template: Value) -> Any:
    vector = boxed(template)
    if not isinstance(vector, Atomic):
        raise RError("invalid 'what' specified")
    return vector.plain


def _classes(what: Value) -> list[Any]:
    if not isinstance(what, RList):
        return [_template_class(what)]
    return [SKIPPED if x is None else _template_class(x) for x in what]


def _converters(what: Value, conversion: Conversion) -> Converters:
    return [None if cls is SKIPPED else Converter(cls, conversion) for cls in _classes(what)]


def _words_at_once(text: str, splitter: Splitter, convert: Any) -> list[Atomic | None] | None:
    """None unless the text is of plain words."""
    if not text or not splitter.is_of_plain_words(text):
        return None
    parts = [word_column(block, convert) for block in blocks_of(text, _BLOCK)]
    return [parts[0].like(np.concatenate([part.data for part in parts]))]


def _columns_of(
    items: list[str], splitter: Splitter, converters: Converters
) -> list[Atomic | None]:
    if splitter.ended_in_quote:
        warn("EOF within quoted string")
    if spare := -len(items) % len(converters):
        warn("number of items read is not a multiple of the number of columns")
        items += [""] * spare
    return dealt_columns(items, converters)


@builtin(
    'scan(file = "", what = double(), nmax = -1L, n = -1L, sep = "",'
    r""" quote = if (identical(sep, "\n")) "" else "'\"", dec = ".", skip = 0L, nlines = 0L,"""
    ' na.strings = "NA", flush = FALSE, fill = FALSE, strip.white = FALSE, quiet = FALSE,'
    ' blank.lines.skip = TRUE, multi.line = TRUE, comment.char = "", allowEscapes = FALSE,'
    ' fileEncoding = "", encoding = "unknown", text, skipNul = FALSE)'
)
def scan(
    r: Evaluator,
    file: Value,
    what: Value,
    nmax: int,
    n: int,
    sep: str | None,
    quote: Strings | Missing,
    dec: str,
    skip: Count,
    nlines: int,
    na_strings: Strings,
    flush: bool,
    fill: bool,
    strip_white: bool,
    quiet: bool,
    blank_lines_skip: bool,
    multi_line: bool,
    comment_char: str,
    allowescapes: bool,
    fileencoding: str,
    encoding: str,
    text: Value | Missing,
    skipnul: bool,
) -> Value:
    """Read fields from a file, from `text` or from the keyboard, where an empty line ends them.

    They take the type of `what`. If that is a list, each record has a field for each element.
    """
    if not (width := len(what) if isinstance(what, RList) else 1):
        raise RError("empty 'what' specified")
    limit = (n // width if n > 0 else nmax) * width
    quotes = "'\"" * (sep != "\n") if isinstance(quote, Missing) else "".join(quote)
    splitter = Splitter(sep or "", quotes, comment_char, strip_white, allowescapes)
    converters = _converters(what, Conversion(frozenset(na_strings.tolist()), dec))
    items: list[str] = []
    columns, by_record = None, isinstance(what, RList) or flush
    with input_of(r, file, text, fileencoding, encoding) as source:
        is_console = isinstance(source, Terminal)
        if not (by_record or skip) and (items := _spare_items(source, splitter, limit)):
            columns = _columns_of(items, splitter, converters)
        elif is_console or max(limit, nlines) > 0 or skipnul or not blank_lines_skip:
            lines = _typed_lines(source, items, width) if is_console else source.lines()
            lines = islice(lines, skip, skip + nlines if nlines > 0 else None)
        else:
            source.read_lines(skip)
            lines = lines_of(content := source.read_text())
            if by_record and len(content) > LONG_TEXT:
                columns = even_columns(content, 0, splitter, converters)
            elif not by_record:
                columns = _words_at_once(content, splitter, converters[0])
        if columns is None:
            records = splitter.records((s.replace("\0", "") for s in lines) if skipnul else lines)
            if not blank_lines_skip:
                records = (fields or [""] for fields in records)
            if by_record:
                records = _whole_records(records, width, flush, fill, multi_line)
            _gather_items(records, items, limit, source, splitter)
            columns = _columns_of(items, splitter, converters)
    if not quiet:
        total = max(len(items) // width, *map(length, columns))
        noun = "record" if isinstance(what, RList) else "item"
        r.out.error(f"Read {counted(total, noun)}\n")
    return RList(columns, only_names(what).attrs) if isinstance(what, RList) else columns[0]
