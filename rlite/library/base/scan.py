"""`scan`: reading fields into a vector, or records into a list."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import count, islice, takewhile
from typing import Any

from rlite.files.columns import Conversion, converter, dealt_columns
from rlite.files.connection import Connection, Terminal
from rlite.files.even_table import even_table
from rlite.files.fields import Splitter
from rlite.files.table import MEDIUM_TEXT, lines_of
from rlite.library.api import Count, Evaluator, Missing, RError, Strings, Value, builtin, warn
from rlite.library.utils.read_table import input_of
from rlite.runtime.attributes import only_names
from rlite.runtime.build import boxed
from rlite.runtime.values import Atomic, RList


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
                source.pushed.append(splitter.line(items[limit:]))
            del items[limit:]
            return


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
    templates = what.data if isinstance(what, RList) else [what]
    if not templates:
        raise RError("empty 'what' specified")
    width = len(templates)
    limit = (n // width if n > 0 else nmax) * width
    quotes = "'\"" * (sep != "\n") if isinstance(quote, Missing) else "".join(quote)
    splitter = Splitter(sep or "", quotes, comment_char, strip_white, allowescapes)
    items: list[str] = []
    conversion = Conversion(frozenset(na_strings.tolist()), dec)
    converters = [
        None
        if each is None and isinstance(what, RList)
        else converter(_template_class(each), conversion)
        for each in templates
    ]
    table, by_record = None, isinstance(what, RList) or flush
    with input_of(r, file, text, fileencoding, encoding) as source:
        is_console = isinstance(source, Terminal)
        lines = _typed_lines(source, items, width) if is_console else source.lines()
        lines = islice(lines, skip, skip + nlines if nlines > 0 else None)
        is_whole = not (is_console or max(limit, nlines) > 0 or skipnul) and blank_lines_skip
        if is_whole:
            source.read_lines(skip)
            lines = lines_of(content := source.read_text())
            if by_record and len(content) > MEDIUM_TEXT and "\0" not in content:
                table = even_table(content, splitter, width)
        if is_whole and not by_record:
            items = splitter.words(content)
        elif table is None:
            records = splitter.records((s.replace("\0", "") for s in lines) if skipnul else lines)
            if not blank_lines_skip:
                records = (fields or [""] for fields in records)
            if by_record:
                records = _whole_records(records, width, flush, fill, multi_line)
            _gather_items(records, items, limit, source, splitter)
    if splitter.ended_in_quote:
        warn("EOF within quoted string")
    if len(items) % width:
        warn("number of items read is not a multiple of the number of columns")
        items += [""] * (-len(items) % width)
    columns = table.columns(converters) if table else dealt_columns(items, converters)
    if not quiet:
        total, noun = (
            table.row_count if table else len(items) // width,
            "record" if isinstance(what, RList) else "item",
        )
        r.out.error(f"Read {total} {noun}{'s' * (total != 1)}\n")
    return RList(columns, only_names(what).attrs) if isinstance(what, RList) else columns[0]
