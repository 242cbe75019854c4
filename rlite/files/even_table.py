"""Reading a table whose rows all have the same number of fields, a stretch of them at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, pairwise, starmap
from typing import Any

import numpy as np

from rlite.estimation.threads import in_threads
from rlite.files.converter import Converter, Converters
from rlite.files.field_places import Fields, even_fields, filled_lines
from rlite.files.fields import Splitter
from rlite.runtime.coerce import data_as
from rlite.runtime.letters import MARK, NUL, JoinedText, Letters
from rlite.runtime.number_reading import Decimals, decimals
from rlite.runtime.repeats import LONG
from rlite.runtime.unmade_texts import JoinedTexts
from rlite.runtime.values import Atomic, Double, Integer

STRETCH = 2**20  # characters that are parsed at a time, or more for a wide table
_STRETCH_OF_COLUMN = 2**12
_SAMPLE = 20  # rows
_Parts = dict[int, Any]  # of columns in one stretch: numbers, a joined text, or None if not numbers


class _UnevenError(Exception):
    """The text needs the general reader."""


def _stretches(text: str, start: int, size: int, has_quotes: bool) -> list[slice]:
    """Runs of whole rows, of which each has its quotes in pairs."""
    edges = [start]
    while (end := edges[-1]) < len(text):
        is_open, step = False, size
        while end < len(text) and (is_open or step):
            begin, end = end, text.find("\n", end + step) + 1 or len(text)
            is_open, step = has_quotes and is_open != _has_odd_quotes(text[begin:end]), 0
        edges.append(end)
    return list(starmap(slice, pairwise(edges)))


def _has_odd_quotes(text: str) -> bool:
    return bool(np.count_nonzero(Letters(text).codes == ord('"')) % 2)


def _numbers(fields: Fields, converters: dict[int, Converter]) -> _Parts:
    """Columns of about the same width are read in one go, so that a wide table costs few calls."""
    letters, parts = fields.letters, {}
    widths = ((fields.ends - fields.begins).max(axis=1) - 1) // 8
    for _, group in groupby(sorted(converters, key=widths.item), widths.item):
        begins, ends = fields.begins[places := list(group)], fields.ends[places]
        found = decimals(
            letters, begins.ravel(), ends.ravel(), converters[places[0]].conversion.dec
        )
        columns = zip(*(each.reshape(len(places), -1) for each in found), strict=True)
        for place, own, *bounds in zip(places, columns, begins, ends, strict=True):
            parts[place] = converters[place].completed(Decimals(*own), letters, *bounds)
    return parts


def _number_column(parts: list[Atomic]) -> Atomic:
    kind = Double if Double in map(type, parts) else Integer
    return kind(np.concatenate([data_as(part, kind) for part in parts]))


class _Reader:
    def __init__(self, text: str, splitter: Splitter, converters: Converters, fills: bool) -> None:
        self.fills = fills and bool(splitter.sep) and not splitter.other_marks
        self.short: dict[int, list[tuple[int, int]]] = {}  # by the start of a stretch
        self.text, self.splitter, self.width = text, splitter, len(converters)
        self.converters = {place: each for place, each in enumerate(converters) if each}
        self.rows: dict[int, int] = {}  # by the start of a stretch: its rows, or those wanted

    def fields(self, stretch: slice) -> Fields:
        found = even_fields(text := self.text[stretch], self.splitter, self.width)
        if found is None and self.fills:
            text, self.short[stretch.start] = filled_lines(text, self.splitter, self.width)
            found = even_fields(text, self.splitter, self.width)
        if found is None:
            raise _UnevenError
        rows = self.rows.setdefault(stretch.start, found.begins.shape[1])
        return Fields(found.letters, found.begins[:, :rows], found.ends[:, :rows])

    def parts(self, numeric: Sequence[int], others: Sequence[int], fields: Fields) -> _Parts:
        letters, begins, ends = fields
        if not begins.size:
            return {}
        parts = {place: letters.cut(begins[place], ends[place]) for place in others}
        wanted = {place: self.converters[place] for place in numeric}
        return parts | _numbers(fields, wanted) if wanted else parts

    def numeric_places(self, fields: Fields) -> list[int]:
        rows = min(fields.begins.shape[1], _SAMPLE)
        sample = fields.letters.cut_apart(*(each[:, :rows].ravel() for each in fields[1:]))
        return [
            place
            for place, convert in self.converters.items()
            if convert.may_be_decimals(sample[place * rows : (place + 1) * rows])
        ]

    def read(self, numeric: list[int], others: list[int], stretch: slice) -> _Parts:
        return self.parts(numeric, others, self.fields(stretch))

    def first_rows(self, stretches: list[slice], count: int) -> list[slice]:
        for number, stretch in enumerate(stretches, start=1):
            if (count := count - self.fields(stretch).begins.shape[1]) <= 0:
                self.rows[stretch.start] += count
                return stretches[:number]
        return stretches

    def columns(self, stretches: list[slice]) -> dict[int, Atomic]:
        """Those that turn out not to be numbers after all are read again, as text."""
        numeric = self.numeric_places(first := self.fields(stretches[0]))
        others = sorted(self.converters.keys() - numeric)
        found = [self.parts(numeric, others, first)]
        found += in_threads(partial(self.read, numeric, others), stretches[1:])
        if not any(found):
            raise _UnevenError
        if doubtful := [place for place in numeric if not all(p[place] for p in found if p)]:
            again = in_threads(partial(self.read, [], doubtful), stretches)
            found = [parts | own for parts, own in zip(found, again, strict=True)]
        return {
            place: self.column(place, [p.pop(place) for p in found if p])
            for place in self.converters
        }

    def short_lines(self) -> Iterator[tuple[int, int]]:
        first = 1
        for begin, end in pairwise([0, *sorted(self.short)]):
            first += self.text.count("\n", begin, end)
            yield from ((first + line, width) for line, width in self.short[end])

    def column(self, place: int, parts: list[Any]) -> Atomic:
        if isinstance(parts[0], Atomic):
            return _number_column(parts)
        return self.converters[place].of_joined(JoinedTexts(map(JoinedText, parts)))


def even_columns(
    text: str, start: int, splitter: Splitter, converters: Converters, rows: int | None = None,
    short: list[tuple[int, int]] | None = None,
) -> list[Atomic | None] | None:  # fmt: skip
    """The columns that have a converter, from `start` on; None if lines must be read one by one.

    Given the list `short`, lines may have too few fields: it gets the number and width of each.
    """
    if splitter.escapes or splitter.sep in ("\n", '"') or start >= len(text):
        return None
    if not (splitter.sep + splitter.other_marks).isascii() or NUL in text or MARK in text:
        return None
    reader = _Reader(text, splitter, converters, short is not None)
    size = max(STRETCH, _STRETCH_OF_COLUMN * len(converters))
    stretches = _stretches(text, start, size, '"' in splitter.quotes and '"' in text)
    try:
        columns = reader.columns(stretches if rows is None else reader.first_rows(stretches, rows))
    except _UnevenError:
        return None
    if short is not None:
        short += reader.short_lines()
    return list(map(columns.get, range(len(converters))))


def word_column(text: str, convert: Converter) -> Atomic:
    """The column of all the words of an ASCII text."""
    codes = (letters := Letters(text)).codes
    edges = np.flatnonzero(np.diff(codes <= ord(" "), prepend=True, append=True))
    begins, ends = edges[::2], edges[1::2]
    has_controls = ((codes < ord("\t")) | (codes - 14 < 14)).any()  # at which `split` does not
    is_many = len(begins) > LONG and not has_controls
    if is_many and convert.may_be_decimals(letters.cut_apart(begins[:_SAMPLE], ends[:_SAMPLE])):
        found = decimals(letters, begins, ends, convert.conversion.dec)
        return convert.completed(found, letters, begins, ends) or convert(text.split())
    return convert(text.split())
