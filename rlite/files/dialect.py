"""Tables as people save them: finding the separator, a title, and decimal commas."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from rlite.files.columns import Conversion, guess_column
from rlite.files.doubts import first_cells
from rlite.files.fields import Splitter, line_count
from rlite.files.lines import lines_of
from rlite.files.table import Layout, has_bare_row
from rlite.runtime.build import numbered
from rlite.runtime.errors import RError
from rlite.runtime.evaluator import warn
from rlite.runtime.values import Atomic, Character, Double

_SAMPLE_LINES = 40
_SEPARATORS = (",", ";", "\t", "|")
_NUMBER = r"(?a)\s*[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?\s*"
_THOUSANDS = r"(?a)\s*[-+]?[1-9]\d{0,2}[.,]\d{3}\s*"
_DECLARATION = r'(?i)"?sep=(.)"?[,;\t]*'


class _Reading(NamedTuple):
    """The first lines of a file, split at one separator."""

    sep: str
    records: list[list[str]]
    width: int  # the commonest number of fields
    start: int  # the record that begins the table

    @property
    def rows(self) -> list[list[str]]:
        return [fields for fields in self.records[self.start :] if any(fields)]

    @property
    def evenness(self) -> float:
        """The share of the table's lines that have its width."""
        rows = self.rows
        return sum(len(fields) == self.width for fields in rows) / max(len(rows), 1)

    @property
    def is_table(self) -> bool:
        """Whether it has several columns, under a header that names them all."""
        return (
            self.width > 1 and self.evenness >= 0.75 and len(self.rows[0]) >= max(self.width - 1, 2)
        )

    @property
    def numeric_share(self) -> float:
        cells = [cell for fields in self.rows for cell in fields]
        return sum(map(_is_number, cells)) / max(len(cells), 1)


def _is_number(cell: str) -> bool:
    return re.fullmatch(_NUMBER, cell) is not None


def _is_word(cell: str) -> bool:
    return cell.strip() not in ("", "NA") and not _is_number(cell)


def _heads_numbers(header: list[str], rows: Sequence[list[str]]) -> bool:
    """Whether a word of this line stands over a column of numbers."""
    for place, name in enumerate(header):
        cells = [fields[place] for fields in rows if place < len(fields)]
        if _is_word(name) and any(map(_is_number, cells)) and not any(map(_is_word, cells)):
            return True
    return False


def _title_length(records: list[list[str]], width: int) -> int:
    """How many records stand above the header."""

    def is_title(fields: list[str]) -> bool:
        return len(fields) < width or not any(map(str.strip, fields[1:]))

    start = next((i for i, fields in enumerate(records) if not is_title(fields)), 0)
    titles = [fields for fields in records[:start] if fields]
    if not titles or width < 2:
        return 0
    header = records[start]
    if _heads_numbers(header, records[start + 1 :]) and not _is_number(header[0]):
        return start
    # With no numbers to go by, it is a title only where R could not take it for a header.
    is_hopeless = len(titles[0]) < width - 1 or not any(titles[0]) or not any(titles[0][1:] or "x")
    return start if is_hopeless and all(map(_is_word, header)) and width > 2 else 0


def _reading(lines: list[str], sep: str, layout: Layout, find_title: bool) -> _Reading:
    records = Splitter(sep, layout.quotes, layout.comment).all_records(lines)
    counts = Counter(map(len, filter(None, records)))
    width = max(counts, key=lambda count: (counts[count], count), default=0)
    return _Reading(sep, records, width, _title_length(records, width) if find_title else 0)


def _best_reading(lines: list[str], layout: Layout, find_title: bool) -> _Reading:
    usual = _reading(lines, layout.sep, layout, find_title)
    sample = "".join(lines)
    present = [sep for sep in _SEPARATORS if sep != layout.sep and sep in sample]
    if not present:
        return usual
    readings = [_reading(lines, sep, layout, find_title) for sep in present]
    tables = [reading for reading in readings if reading.is_table]
    if usual.is_table and usual.evenness == 1:
        tables = [t for t in tables if t.evenness == 1 and t.numeric_share > usual.numeric_share]
    elif usual.rows and len(usual.rows[0]) > 1:
        tables = [
            table for table in tables if table.evenness > usual.evenness or not usual.is_table
        ]
    tables.sort(key=lambda table: (table.evenness, table.numeric_share), reverse=True)
    if len(tables) > 1 and len({(t.evenness, t.numeric_share) for t in tables[:2]}) == 1:
        first, second = (_shown(table.sep) for table in tables[:2])
        line = layout.skip + line_count(tables[0].records[: tables[0].start]) + 1
        raise RError(f"line {line} could be split at {first} or at {second}: say which with 'sep'")
    return tables[0] if tables else usual


def _shown(sep: str) -> str:
    return '"\\t"' if sep == "\t" else f'"{sep}"'


def _is_one_column_of_decimals(reading: _Reading) -> bool:
    """Whether R would split each number at its decimal comma, and take the halves for row names."""
    if len(next(filter(any, reading.records[reading.start :]), ())) != 1:
        return False
    rows = reading.rows[1:]
    if not all(_is_number(",".join(fields)) for fields in rows):
        return False
    wholes = [fields[0] for fields in rows]
    is_numbered = wholes == numbered(len(rows))
    return any(len(fields) == 2 for fields in rows) and not is_numbered


def adapt_layout(text: str, layout: Layout, given: Collection[str]) -> None:
    """Change what the call left at its default to suit the file, noting each assumption."""
    lines = list(islice(lines_of(text), layout.skip, layout.skip + _SAMPLE_LINES))
    sep, skip = layout.sep, layout.skip
    may_declare = lines and "=" in lines[0] and "skip" not in given
    declared = re.fullmatch(_DECLARATION, lines[0]) if may_declare else None
    if declared and ("sep" not in given or declared[1] == sep):
        layout.sep, layout.skip, lines = declared[1], 1, lines[1:]
    find_title = "skip" not in given and bool(layout.header) and not layout.named_columns
    if "sep" in given or declared:
        reading = _reading(lines, layout.sep, layout, find_title)
    else:
        reading = _best_reading(lines, layout, find_title)
        can_be_single = layout.header and "dec" not in given and reading.sep == ","
        is_single = can_be_single and _is_one_column_of_decimals(reading)
        layout.sep = ";" if is_single else reading.sep
    layout.skip += line_count(reading.records[: reading.start])
    layout.assumed += [f"sep = {_shown(layout.sep)}"] * (layout.sep != sep)
    layout.assumed += [f"skip = {layout.skip}"] * (layout.skip != skip)


def layout_advice(text: str, layout: Layout, given: Collection[str]) -> str | None:
    """What a file seems to need, for a reader that does only as it is told."""
    trial = layout.copy()
    with suppress(RError):
        adapt_layout(text, trial, given)
    if trial.assumed:
        return f"it seems to need {', '.join(trial.assumed)}"
    if layout.sep and layout.fill and has_bare_row(text, layout.sep):
        return "its lines of bare separators or blanks are read as rows of missing values"
    return None


def _first_text(column: Character) -> str:
    return next(filter(None, first_cells(column)), None) or next(filter(None, column.data), "")


def decimal_comma_columns(
    columns: Sequence[Atomic | None], names: Sequence[str], layout: Layout
) -> dict[int, Atomic]:
    """By position, the numbers of those columns of text that hold numbers such as 1,5."""
    converted: dict[int, Atomic] = {}
    texts: list[str] = []
    for place, column in enumerate(columns):
        if isinstance(column, Character) and _is_number(_first_text(column)):
            numbers = guess_column(column.data.tolist(), Conversion(frozenset(), ","))
            if isinstance(numbers, Double):
                converted[place] = numbers
                texts += [text for text in column.data.tolist() if text and "," in text]
    if not texts:
        return {}
    name = names[next(iter(converted))]
    pointed = [p for p, c in enumerate(columns) if isinstance(c, Double) and (c.data % 1 > 0).any()]
    if pointed:
        warn(
            f"column '{name}' has commas in its numbers and '{names[pointed[0]]}' has points,"
            " so the first is left as text: say which is the decimal mark with 'dec'"
        )
        return {}
    if layout.sep != ";" and all(map(re.compile(_THOUSANDS).fullmatch, texts)):
        warn(
            f"the comma of {texts[0]} in column '{name}' may mark decimals or thousands,"
            ' so the column is left as text: for decimals use dec = ","'
        )
        return {}
    layout.assumed.append('dec = ","')
    return converted
