"""`read.table` and its family."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

import numpy as np

from rlite.files import dialect
from rlite.files.columns import Conversion
from rlite.files.connection import reading
from rlite.files.connection_kinds import Connection, text_source
from rlite.files.doubts import first_doubt
from rlite.files.table import SKIPPED, Layout, Shape, find_shape, read_columns
from rlite.library.api import (
    MISSING,
    Choice,
    Evaluator,
    MatchedCall,
    Missing,
    RError,
    Strings,
    Value,
    builtin,
    warn,
)
from rlite.library.base.text_values import is_valid
from rlite.library.base.wording import valid_names
from rlite.runtime.attributes import inherits, names_of
from rlite.runtime.build import boxed, numbered, strings
from rlite.runtime.coerce import as_integers, as_logicals, as_strings, as_vector
from rlite.runtime.factors import as_factor, is_factor
from rlite.runtime.frames import make_frame
from rlite.runtime.values import (
    VECTOR_TYPES,
    Atomic,
    Character,
    Double,
    Integer,
    Logical,
    RList,
    length,
)

_CLASSES: dict[str | None, Any] = {
    **{kind: cls for kind, cls in VECTOR_TYPES.items() if issubclass(cls, Atomic)},
    "numeric": Double,
    "real": Double,
    "NULL": SKIPPED,
    None: None,
}
_FORMALS = (
    'numerals = c("allow.loss", "warn.loss", "no.loss"), row.names, col.names,'
    ' as.is = !stringsAsFactors, tryLogical = TRUE, na.strings = "NA", colClasses = NA,'
    " nrows = -1, skip = 0, check.names = TRUE, {fill}strip.white = FALSE,"
    " blank.lines.skip = TRUE, {comment}allowEscapes = FALSE, flush = FALSE,"
    ' stringsAsFactors = FALSE, fileEncoding = "", encoding = "unknown", text, skipNul = FALSE'
)


class _Column:
    def __init__(self, name: str, class_name: str | None, values: Atomic | None) -> None:
        self.name = name
        self.class_name = class_name  # None for a guess
        self.values = values  # None if it is skipped


@contextmanager
def input_of(
    r: Evaluator, file: Value, text: Value, file_encoding: str, marked: str
) -> Iterator[Connection]:
    """The connection for a reader's `file`, or for its `text` if it has no file."""
    if text is not MISSING and file in (MISSING, ""):
        if not isinstance(boxed(text), Character):
            raise RError("invalid 'text' argument")
        yield text_source(as_strings(text).tolist())
    elif file is MISSING:
        raise RError('argument "file" is missing, with no default')
    else:
        with reading(r, file, file_encoding or "latin1" * (marked == "latin1")) as source:
            yield source


def checked_text(text: str, description: str, skip_nul: bool = False) -> str:
    """The text of a table, unless it is plainly something else."""
    if "\0" in text and not skip_nul:
        if text.startswith(("PK\x03\x04", "\udcd0\udccf")):
            advice = "if it is a spreadsheet, use readxl::read_excel()"
        else:
            advice = 'if it is "Unicode text", use fileEncoding = "UTF-16"; else skipNul = TRUE'
        raise RError(f"'{description}' has embedded nuls, so it is not UTF-8 text: {advice}")
    if not is_valid(text) and (odd := re.search("[\udc80-\udcff]", text)):
        line = text.count("\n", 0, odd.start()) + 1
        warn(
            f"line {line} of '{description}' is not valid text in this encoding, and its bytes are"
            ' kept: name the right one, as in fileEncoding = "latin1"'
        )
    return text.replace("\0", "") if skip_nul else text


def _table_text(source: Connection, layout: Layout, is_borrowed: bool) -> str:
    """As much text as the table needs; the rest stays in the connection."""
    is_console = source.kind == "terminal"
    if layout.max_rows <= 0 and not is_console:
        return source.read_text()
    wanted = layout.max_rows + (bool(layout.header) if is_borrowed else 100)
    if not is_console:
        text = source.read_lines(layout.skip + wanted)
        if layout.splitter().has_a_record_a_line(text):
            return text
        source.pushed.extend(reversed(re.findall(r".*\n|.+", text)))
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in source.lines():
            if is_console and not line:
                return
            taken.append(line + "\n")
            yield line

    records = layout.splitter().records(islice(lines(), layout.skip, None))
    for _ in islice(filter(None, records), wanted if layout.max_rows > 0 else None):
        pass
    return "".join(taken)


def _column_names(shape: Shape, given: Any, check_names: bool, fill: bool) -> list[str]:
    if given is not MISSING:
        names = as_strings(given).tolist()
        if shape.names is not None and len(shape.names) != len(names):
            warn("header and 'col.names' are of different lengths")
        if fill or shape.names is None or len(names) > shape.width:
            shape.width = max(shape.width, len(names) + shape.has_row_names)
        if shape.names is None and not fill:
            shape.width = len(names)
    elif shape.names is None:
        names = numbered(shape.width, "V")
    else:
        names = shape.names
    if len(names) + shape.has_row_names < shape.width:
        raise RError("more columns than column names")
    if check_names:
        names = valid_names(names)
    return ["row.names"] * shape.has_row_names + names


def _class_names(given: Value, names: Sequence[str]) -> list[str | None]:
    wanted, labels = as_strings(given).tolist() or [None], names_of(given)
    if labels is None:
        return [wanted[place % len(wanted)] for place in range(len(names))]
    if not set(labels) <= set(names):
        warn("not all columns named in 'colClasses' exist")
    by_name = dict(zip(labels, wanted, strict=True))
    return [by_name.get(name) for name in names]


def _kept_as_text(as_is: Value, names: Sequence[str]) -> list[bool]:
    if type(as_is) is bool:
        return [as_is] * len(names)
    choice = as_vector(as_is)
    if isinstance(choice, Logical):
        return [bool(keep) for keep in np.resize(as_logicals(choice), len(names))]
    if isinstance(choice, Character):
        if not set(choice.data) <= set(names):
            warn("not all columns named in 'as.is' exist")
        return [name in choice.data for name in names]
    places = as_integers(choice).tolist()
    if not all(1 <= place <= len(names) for place in places):
        raise RError("invalid numeric 'as.is' expression")
    return [place + 1 in places for place in range(len(names))]


def _finished(r: Evaluator, column: Atomic, class_name: str | None, keep_text: bool) -> Value:
    if class_name == "factor" or (class_name is None and not keep_text):
        return as_factor(column) if isinstance(column, Character) else column
    if class_name in _CLASSES:
        return column
    if class_name in ("Date", "POSIXct"):
        return r.call(f"as.{class_name}", column)
    return r.call("as", column, class_name)


def _with_row_names(columns: list[tuple[str, Any]], given: Value, count: int) -> RList:
    if given is None:
        return make_frame(columns, count)
    rows = as_vector(given)
    if length(given) == 1 and not isinstance(rows, Logical):
        names = [name for name, _ in columns]
        if not isinstance(rows, Character):
            if not 1 <= (place := int(as_integers(rows)[0])) <= len(columns):
                raise RError("attempt to select less than one element in get1index")
            rows = columns.pop(place - 1)[1]
        elif rows.data[0] in names:
            rows = columns.pop(names.index(rows.data[0]))[1]
        elif count != 1:
            raise RError(f"'row.names' names no column: there is no '{rows.data[0]}'")
    elif not isinstance(rows, Character):
        raise RError("invalid 'row.names' specification")
    if is_factor(rows):
        rows = strings(as_strings(rows.attr("levels"))[np.maximum(rows.data, 1) - 1])
    labels = rows if isinstance(rows, Integer) else strings(as_strings(rows))
    if len(labels) != count:
        raise RError("invalid 'row.names' length")
    if len(set(labels.data.tolist())) < count:
        raise RError("duplicate 'row.names' are not allowed")
    if labels.has_na():
        raise RError("missing values in 'row.names' are not allowed")
    return make_frame(columns, labels)


def _typed_columns(
    text: str, shape: Shape, layout: Layout, names: list[str], wanted: Value, conversion: Conversion
) -> list[_Column]:
    class_names = _class_names(wanted, names)
    if shape.has_row_names and class_names[0] is None:
        class_names[0] = "character"
    classes = [_CLASSES.get(class_name, Character) for class_name in class_names]
    shape.width = len(names)
    vectors = read_columns(text, shape, layout, classes, conversion)
    return [_Column(*parts) for parts in zip(names, class_names, vectors, strict=True)]


def _reviewed(columns: list[_Column], layout: Layout, dec: str, has_dec: bool) -> list[str]:
    """Mend decimal commas if that is allowed, and say what was assumed and what is in doubt."""
    guessed = [column for column in columns if column.class_name is None]
    if layout.is_careful and not has_dec and layout.sep != ",":
        vectors, names = [c.values for c in guessed], [c.name for c in guessed]
        for place, numbers in dialect.decimal_comma_columns(vectors, names, layout).items():
            guessed[place].values, dec = numbers, ","
    notes = [f"assumed {', '.join(layout.assumed)}"] * bool(layout.assumed)
    doubt = first_doubt({column.name: column.values for column in guessed}, dec)
    return [*notes, doubt] if doubt else notes


def _frame(
    r: Evaluator, columns: list[_Column], as_is: Value, row_names: Value, has_row_names: bool
) -> RList:
    keeps = _kept_as_text(as_is, [column.name for column in columns])
    kept = [
        (column.name, _finished(r, column.values, column.class_name, keep))
        for column, keep in zip(columns, keeps, strict=True)
        if column.values is not None
    ]
    if row_names is MISSING:
        row_names = 1 if has_row_names and columns[0].values is not None else None
    return _with_row_names(kept, row_names, length(kept[0][1]) if kept else 0)


def _declare_reader(name: str, defaults: str, summary: str) -> None:
    def read(
        r: Evaluator,
        call: MatchedCall,
        file: Value | Missing,
        header: bool,
        sep: str,
        quote: Strings,
        dec: str,
        numerals: Choice,
        row_names: Value | Missing,
        col_names: Value | Missing,
        as_is: Value | Missing,
        trylogical: bool,
        na_strings: Strings,
        colclasses: Value,
        nrows: float,
        skip: int,
        check_names: bool,
        fill: bool | Missing,
        strip_white: bool,
        blank_lines_skip: bool,
        comment_char: str,
        allowescapes: bool,
        flush: bool,
        stringsasfactors: bool,
        fileencoding: str,
        encoding: str,
        text: Value | Missing,
        skipnul: bool,
    ) -> RList:
        given = set(filter(None, call.names or ()))
        if isinstance(fill, Missing):
            fill = name != "read.table" or not blank_lines_skip
        if len(dec) != 1:
            raise RError("invalid decimal separator")
        layout = Layout(sep, "".join(quote), comment_char, strip_white, allowescapes)
        layout.header = header if "header" in given or name != "read.table" else None
        layout.skip, layout.max_rows = max(skip, 0), int(nrows) if 0 < nrows < np.inf else -1
        layout.fill, layout.flush, layout.skip_blank = fill, flush, blank_lines_skip
        layout.named_columns = 0 if col_names is MISSING else length(col_names)
        layout.is_careful = name == "read.csv" and bool(sep)
        layout.warn_of_short_rows = layout.is_careful and "fill" not in given
        with input_of(r, file, text, fileencoding, encoding) as source:
            content = _table_text(source, layout, inherits(file, "connection"))
        content = checked_text(content, source.description, skipnul)
        if layout.is_careful:
            dialect.adapt_layout(content, layout, given)
        elif advice := dialect.layout_advice(content, layout, given):
            r.message(f"{name} of '{source.description}': {advice}")
        shape = find_shape(content, layout)
        names = _column_names(shape, col_names, check_names, fill)
        conversion = Conversion(frozenset(na_strings.tolist()), dec, numerals, trylogical)
        columns = _typed_columns(content, shape, layout, names, colclasses, conversion)
        if notes := _reviewed(columns, layout, dec, "dec" in given):
            r.message(f"{name} of '{source.description}': {'; '.join(notes)}")
        as_is = not stringsasfactors if as_is is MISSING else as_is
        return _frame(r, columns, as_is, row_names, shape.has_row_names)

    read.__doc__ = (
        f"{summary} `file` is a path, a URL or a connection; `text` holds the lines themselves."
        " Each column gets the simplest type that suits all its fields, unless `colClasses` says."
    )
    own = {"fill": "", "comment": ""}
    if name == "read.table":
        own = {"fill": "fill = !blank.lines.skip, ", "comment": 'comment.char = "#", '}
    else:
        defaults += ', fill = TRUE, comment.char = ""'
    builtin(f"{name}(file, {defaults}, {_FORMALS.format(**own)})")(read)


_declare_reader(
    "read.table",
    r'''header = FALSE, sep = "", quote = "\"'", dec = "."''',
    "Read a data frame from text whose fields are separated by blanks, or by `sep`.",
)
_declare_reader(
    "read.csv",
    r'header = TRUE, sep = ",", quote = "\"", dec = "."',
    "Read a data frame from comma-separated text. Unless `sep`, `dec` or `skip` is given, another"
    " separator, decimal commas and a title above the header are recognised, with a message.",
)
_declare_reader(
    "read.csv2",
    r'header = TRUE, sep = ";", quote = "\"", dec = ","',
    "Read a data frame from text with semicolons between fields and decimal commas.",
)
_declare_reader(
    "read.delim",
    r'header = TRUE, sep = "\t", quote = "\"", dec = "."',
    "Read a data frame from tab-separated text.",
)
_declare_reader(
    "read.delim2",
    r'header = TRUE, sep = "\t", quote = "\"", dec = ","',
    "Read a data frame from tab-separated text with decimal commas.",
)
