"""Finding all the fields of a table at once, when each of its rows has the same number."""

from __future__ import annotations

import numpy as np

from rlite.files.columns import Converter, Converters
from rlite.files.fields import Splitter
from rlite.runtime.letters import Letters, encoded
from rlite.runtime.repeats import LONG
from rlite.runtime.values import Array, Atomic

_NEWLINE, _QUOTE = ord("\n"), ord('"')
Bounds = tuple[Array, Array]  # where each field begins, and where it ends


def _separated(codes: Array, is_bare: Array, sep: str, width: int) -> Bounds | None:
    ends = np.flatnonzero(((codes == ord(sep)) | (codes == _NEWLINE)) & is_bare)
    begins, is_last = np.append(0, ends[:-1] + 1), codes[ends] == _NEWLINE
    is_blank_line = is_last & (begins == ends) & np.append(True, is_last[:-1])
    if is_blank_line.any():
        begins, ends, is_last = (each[~is_blank_line] for each in (begins, ends, is_last))
    is_even = is_last[width - 1 :: width].all() and np.count_nonzero(is_last) * width == len(ends)
    return (begins, ends) if is_even else None


def _spaced(codes: Array, is_bare: Array, width: int) -> Bounds | None:
    is_break = (codes == _NEWLINE) & is_bare
    is_gap = is_break | (((codes == ord(" ")) | (codes == ord("\t"))) & is_bare)
    edges = np.flatnonzero(np.diff(is_gap, prepend=True))
    counts = np.diff(np.searchsorted(edges[::2], np.flatnonzero(is_break)), prepend=0)
    return (edges[::2], edges[1::2]) if ((counts == width) | (counts == 0)).all() else None


def _stripped(codes: Array, begins: Array, ends: Array) -> Bounds:
    """The bounds without the blanks at either end of each field."""
    is_blank = (codes == ord(" ")) | (codes == ord("\t"))
    edges = np.flatnonzero(np.diff(is_blank, prepend=False))  # of the runs of blanks
    begins, ends = begins.copy(), ends.copy()
    at = np.flatnonzero(is_blank[begins])
    begins[at] = np.minimum(edges[np.searchsorted(edges, begins[at], "right")], ends[at])
    at = np.flatnonzero(is_blank[ends - 1] & (begins < ends))
    ends[at] = edges[np.searchsorted(edges, ends[at] - 1, "right") - 1]
    return begins, ends


class EvenTable:
    """The fields of a text, by their places in it."""

    def __init__(self, letters: Letters, bounds: Bounds, width: int, mend: Splitter | None) -> None:
        self.letters = letters
        self.begins, self.ends = (each.reshape(-1, width).T for each in bounds)
        self.mend = mend  # for fields that still hold their quotes

    def columns(self, converters: Converters, rows: int | None = None) -> list[Atomic | None]:
        """The columns that have a converter, or their first `rows`."""
        bounds = zip(converters, self.begins[:, :rows], self.ends[:, :rows], strict=True)
        return [each and self._column(each, begins, ends) for each, begins, ends in bounds]

    def _column(self, convert: Converter, begins: Array, ends: Array) -> Atomic:
        """Fields that repeat are converted once."""
        if self.mend is None and (column := convert.of_decimals(self.letters, begins, ends)):
            return column
        texts, numbers = self.letters.distinct_pieces(begins, ends)
        vector = convert(texts if self.mend is None else list(map(self.mend.field, texts)))
        return vector if numbers is None else vector.like(vector.data.take(numbers))


def word_column(text: str, convert: Converter) -> Atomic:
    """The column of all the words of an ASCII text."""
    letters = Letters(text)
    edges = np.flatnonzero(np.diff(letters.codes <= ord(" "), prepend=True, append=True))
    is_many = len(edges) > 2 * LONG and not ((letters.codes < 9) | (letters.codes - 14 < 14)).any()
    return (is_many and convert.of_decimals(letters, edges[::2], edges[1::2])) or convert(
        text.split()
    )


def even_table(text: str, splitter: Splitter, width: int) -> EvenTable | None:
    """The table, unless it needs to be read line by line."""
    sep, has_quotes = splitter.sep, '"' in splitter.quotes and '"' in text
    if splitter.escapes or not (sep + splitter.other_marks).isascii():
        return None
    if sep in ("\n", '"') or (not sep and '\\"' in text):
        return None
    letters = Letters(encoded(text if text.endswith("\n") else text + "\n"))
    codes, is_quote = letters.codes, letters.codes == _QUOTE
    is_bare = ~np.logical_xor.accumulate(is_quote) if has_quotes else np.ones(len(codes), bool)
    marks = [ord(mark) for mark in splitter.other_marks if mark in text]
    if not is_bare[-1] or any(((codes == mark) & is_bare).any() for mark in marks):
        return None
    bounds = _separated(codes, is_bare, sep, width) if sep else _spaced(codes, is_bare, width)
    if bounds is None or not len(bounds[0]):
        return None
    begins, ends = _stripped(codes, *bounds) if sep and splitter.strip else bounds
    is_plain = True
    if has_quotes:
        is_quoted = is_quote[begins] & is_quote[ends - 1] & (ends - begins > 1)
        if is_plain := 2 * np.count_nonzero(is_quoted) == np.count_nonzero(is_quote):
            begins, ends = begins + is_quoted, ends - is_quoted
    if is_plain and not (sep and width == 1 and (begins == ends).any()):
        return EvenTable(letters, (begins, ends), width, None)
    return EvenTable(letters, bounds, width, splitter) if sep and width > 1 else None
