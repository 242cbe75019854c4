"""Fixed-width fields, counting fields, and finding the type that suits them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate, islice

from rlite.files.columns import Conversion, guess_column
from rlite.files.connection import reading
from rlite.files.fields import Splitter
from rlite.files.lines import lines_of
from rlite.interpreter.parameters import to_strings
from rlite.library.api import (
    MISSING,
    Choice,
    Dots,
    Evaluator,
    Missing,
    RError,
    Strings,
    Value,
    builtin,
    generic,
    method,
    warn,
)
from rlite.runtime.attributes import dim_of
from rlite.runtime.build import integers, shape_of, strings
from rlite.runtime.coerce import as_integers, as_items, as_strings, as_vector
from rlite.runtime.factors import as_factor
from rlite.runtime.repeats import distinct_rows
from rlite.runtime.values import (
    NA_INTEGER,
    Character,
    RList,
)


def _fixed_fields(line: str, widths: list[int]) -> Iterator[str]:
    ends = accumulate(map(abs, widths))
    for width, end in zip(widths, ends, strict=True):
        if width >= 0:
            yield line[end - width : end] or "NA"


@builtin(
    r'read.fwf(file, widths, header = FALSE, sep = "\t", skip = 0L, row.names, col.names, n = -1L,'
    ' buffersize = 2000, fileEncoding = "", ...)',
    ignore=("buffersize",),
)
def read_fwf(
    r: Evaluator,
    file: Value,
    widths: Value,
    header: bool,
    sep: str,
    skip: int,
    row_names: Value | Missing,
    col_names: Value | Missing,
    n: int,
    fileencoding: str,
    dots: Dots,
) -> Value:
    """Read a data frame whose columns have fixed widths. A negative width skips characters."""
    parts = as_items(widths) if isinstance(widths, RList) else [widths]
    sizes = [size for part in parts for size in as_integers(part).tolist()]
    with reading(r, file, fileencoding) as source:
        lines = islice(source.lines(), skip, None)
        head = list(islice(lines, int(header)))
        body = list(islice(lines, n * len(parts) if n >= 0 else None))
    if len(body) % len(parts):
        warn(f"last record incomplete, {len(body) % len(parts)} lines discarded")
    records = map("".join, zip(*[iter(body)] * len(parts), strict=False))
    text = head + [sep.join(_fixed_fields(record, sizes)) for record in records]
    named = {"row_names": row_names, "col_names": col_names}
    named = {name: value for name, value in named.items() if value is not MISSING}
    return r.call("read.table", dots, text=strings(text), header=header, sep=sep, quote="", **named)


def _fortran_fields(code: str) -> list[tuple[str, int, int]]:
    """The letter, width and decimals of each field that a code such as "2F5.1" stands for."""
    if (parts := re.fullmatch(r"(\d*)([FDIAX])(\d*)(?:\.(\d+))?", code.strip().upper())) is None:
        raise RError(f"invalid format '{code}'")
    if not parts[3] and parts[2] != "X":
        raise RError("missing lengths for some fields")
    return [(parts[2], int(parts[3] or 1), int(parts[4] or 0))] * int(parts[1] or 1)


@builtin("read.fortran(file, format, ..., as.is = TRUE, colClasses = NA)")
def read_fortran(r: Evaluator, file: Value, format: Value, dots: Dots, as_is: Value) -> Value:
    """Read fixed-width fields that Fortran's codes describe, such as "I3", "F5.2", "A4" or "2X"."""
    lines = [
        [field for code in as_strings(line) for field in _fortran_fields(code)]
        for line in (format.data if isinstance(format, RList) else [format])
    ]
    widths = RList([integers([-w if kind == "X" else w for kind, w, _ in line]) for line in lines])
    fields = [field for line in lines for field in line if field[0] != "X"]
    classes = [{"I": "integer", "A": "character"}.get(kind, "numeric") for kind, _, _ in fields]
    table = r.call("read.fwf", file, widths, dots, as_is=as_is, colClasses=classes)
    pairs = zip(table.data, fields, strict=True)
    return table.like([r.call("/", x, 10.0**n) if n else x for x, (_, _, n) in pairs], table.attrs)


@builtin(
    r"""count.fields(file, sep = "", quote = "\"'", skip = 0, blank.lines.skip = TRUE,"""
    ' comment.char = "#")'
)
def count_fields(
    r: Evaluator,
    file: Value,
    sep: str,
    quote: Strings,
    skip: int,
    blank_lines_skip: bool,
    comment_char: str,
) -> Value:
    """How many fields each line has; NA for a line that ends inside quotes."""
    with reading(r, file) as source:
        lines = list(islice(lines_of(source.read_text()), max(skip, 0), None))
    counts: list[int] = []
    for fields in Splitter(sep, "".join(quote), comment_char).all_records(lines):
        if fields or not blank_lines_skip:
            counts += [NA_INTEGER] * "".join(fields).count("\n") + [len(fields)]
    return integers(counts) if counts else None


generic(__name__, "type.convert(x, ...)")


@method(
    'type.convert.default(x, na.strings = "NA", as.is, dec = ".",'
    ' numerals = c("allow.loss", "warn.loss", "no.loss"), tryLogical = TRUE, ...)'
)
def type_convert(
    x: Value,
    na_strings: Strings,
    as_is: bool | Missing,
    dec: str,
    numerals: Choice,
    trylogical: bool,
    dots: Dots,
) -> Value:
    """Text as logical values or numbers, if all of it reads so; else as it is, or as a factor."""
    if as_is is MISSING:
        warn("'as.is' should be specified by the caller; using TRUE")
    conversion = Conversion(frozenset(na_strings.tolist()), dec, numerals, trylogical)
    texts = to_strings(x)
    places, numbers = distinct_rows(texts) or (slice(None), None)
    column = guess_column(texts[places].tolist(), conversion)
    column = column if numbers is None else column.like(column.data.take(numbers))
    if as_is is False and isinstance(column, Character):
        return as_factor(column)
    return column.replace_attrs(shape_of(as_vector(x))) if dim_of(x) else column


@method("type.convert.list(x, ...)", aliases=("type.convert.data.frame",))
def type_convert_list(r: Evaluator, x: RList, dots: Dots) -> RList:
    """Convert each element or column."""
    return x.like([r.call("type.convert", item, dots) for item in x.data], x.attrs)
