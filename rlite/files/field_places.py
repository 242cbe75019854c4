"""Finding all the fields of some lines at once, when each of them has the same number."""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np

from rlite.files.fields import Splitter
from rlite.runtime.letters import Letters, decoded, encoded
from rlite.runtime.values import Array

_NEWLINE, _QUOTE = ord("\n"), ord('"')
Bounds = tuple[Array, Array]  # where each field begins, and where it ends


class Fields(NamedTuple):
    """The places of fields in some bytes, without their quotes; each column is a row here."""

    letters: Letters
    begins: Array
    ends: Array


def _separated(codes: Array, is_bare: Array | None, sep: str, width: int) -> Bounds | None:
    is_end = codes == _NEWLINE
    is_end |= codes == ord(sep)
    ends = (is_end if is_bare is None else is_end & is_bare).nonzero()[0]
    begins, is_last = np.append(0, ends[:-1] + 1), codes.take(ends) == _NEWLINE
    is_blank_line = is_last & (begins == ends) & np.append(True, is_last[:-1])
    if is_blank_line.any():
        begins, ends, is_last = (each[~is_blank_line] for each in (begins, ends, is_last))
    is_even = is_last[width - 1 :: width].all() and np.count_nonzero(is_last) * width == len(ends)
    return (begins, ends) if is_even else None


def _spaced(codes: Array, is_bare: Array | None, width: int) -> Bounds | None:
    is_break = codes == _NEWLINE
    is_gap = is_break | (codes == ord(" ")) | (codes == ord("\t"))
    if is_bare is not None:
        is_break, is_gap = is_break & is_bare, is_gap & is_bare
    edges = np.flatnonzero(np.diff(is_gap, prepend=True))
    counts = np.diff(np.searchsorted(edges[::2], np.flatnonzero(is_break)), prepend=0)
    return (edges[::2], edges[1::2]) if ((counts == width) | (counts == 0)).all() else None


def _stripped(codes: Array, begins: Array, ends: Array) -> Bounds:
    """The bounds without the blanks at either end of each field."""
    is_blank = (codes == ord(" ")) | (codes == ord("\t"))
    starting = np.flatnonzero(is_blank.take(begins) & (begins < ends))
    if not (len(starting) or is_blank.take(ends - 1).any()):
        return begins, ends
    edges = np.flatnonzero(np.diff(is_blank, prepend=False))  # of the runs of blanks
    begins, ends, at = begins.copy(), ends.copy(), starting
    begins[at] = np.minimum(edges[np.searchsorted(edges, begins[at], "right")], ends[at])
    at = np.flatnonzero(is_blank[ends - 1] & (begins < ends))
    ends[at] = edges[np.searchsorted(edges, ends[at] - 1, "right") - 1]
    return begins, ends


def _bounds(codes: Array, is_bare: Array | None, splitter: Splitter, width: int) -> Bounds | None:
    if not splitter.sep:
        return _spaced(codes, is_bare, width)
    bounds = _separated(codes, is_bare, splitter.sep, width)
    return _stripped(codes, *bounds) if bounds and splitter.strip else bounds


def _unquoted(is_quote: Array, begins: Array, ends: Array) -> tuple[Bounds, int]:
    """The bounds within the quotes that enclose whole fields, and how many quotes that leaves."""
    is_quoted = is_quote.take(begins) & is_quote.take(ends - 1) & (ends - begins > 1)
    left = np.count_nonzero(is_quote) - 2 * np.count_nonzero(is_quoted)
    return (begins + is_quoted, ends - is_quoted), int(left)


def _mended(codes: Array, is_quote: Array, bounds: Bounds) -> Fields:
    """Quotes are taken out of the text, but for one of each pair that stands for itself."""
    quotes = is_quote.nonzero()[0]
    is_dropped = np.ones(len(quotes), bool)
    is_dropped[2::2] = quotes[2::2] != quotes[1:-1:2] + 1
    is_kept = np.ones(len(codes), bool)
    is_kept[dropped := quotes.compress(is_dropped)] = False
    begins, ends = (places - dropped.searchsorted(places) for places in bounds)
    return Fields(Letters(codes[is_kept].tobytes()), begins, ends)


def _with_quotes(letters: Letters, splitter: Splitter, width: int, marks: bytes) -> Fields | None:
    codes, is_quote = letters.codes, letters.codes == _QUOTE
    if not marks and (
        outer := _bounds(codes, None, splitter, width)
    ):  # most quotes protect nothing
        inner, left = _unquoted(is_quote, *outer)
        if not left:
            return Fields(letters, *inner)
    is_bare = ~np.logical_xor.accumulate(is_quote)
    if not is_bare[-1] or any(((codes == mark) & is_bare).any() for mark in marks):
        return None
    if (outer := _bounds(codes, is_bare, splitter, width)) is None:
        return None
    inner, left = _unquoted(is_quote, *outer)
    if not left:
        return Fields(letters, *inner)
    return _mended(codes, is_quote, outer) if splitter.sep and width > 1 else None


def even_fields(text: str, splitter: Splitter, width: int) -> Fields | None:
    """None if the lines must be split one by one."""
    has_comment = splitter.comment and splitter.comment in text
    if has_comment and not any(map(text.__contains__, splitter.quotes)):
        text = re.sub(f"{re.escape(splitter.comment)}.*", "", text)
    letters = Letters(encoded(text if text.endswith("\n") else text + "\n"))
    marks = "".join(filter(text.__contains__, splitter.other_marks)).encode()
    if '"' in splitter.quotes and '"' in text:
        is_escaped = not splitter.sep and '\\"' in text
        found = None if is_escaped else _with_quotes(letters, splitter, width, marks)
    else:
        bounds = None if marks else _bounds(letters.codes, None, splitter, width)
        found = bounds and Fields(letters, *bounds)
    if found is None or (splitter.sep and width == 1 and (found.begins == found.ends).any()):
        return None
    return Fields(found.letters, *(each.reshape(-1, width).T.copy() for each in found[1:]))


def filled_lines(text: str, splitter: Splitter, width: int) -> tuple[str, list[tuple[int, int]]]:
    """Lines with separators added to the short ones; and those, from 0, with their own widths."""
    codes = Letters(encoded(text.removesuffix("\n") + "\n")).codes
    is_bare = ~np.logical_xor.accumulate(codes == _QUOTE) if '"' in splitter.quotes else True
    ends = ((codes == _NEWLINE) & is_bare).nonzero()[0]
    seps = ((codes == ord(splitter.sep)) & is_bare).nonzero()[0]
    begins, counts = np.append(0, ends + 1)[:-1], np.diff(seps.searchsorted(ends), prepend=0) + 1
    is_mark = np.isin(np.arange(256), list(b'\n \t"'))
    may_be_blank = (counts == 1) & is_mark.take(codes.take(begins))  # so it is left uneven
    short = ((counts < width) & ~may_be_blank).nonzero()[0]
    filled = np.insert(codes, ends[short].repeat(width - counts[short]), ord(splitter.sep))
    lines = (codes == _NEWLINE).nonzero()[0].searchsorted(begins[short])
    return decoded(filled.tobytes()), list(zip(lines.tolist(), counts[short].tolist(), strict=True))
