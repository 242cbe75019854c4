"""`regmatches`: the parts of strings that `regexpr` and its kin found."""

from __future__ import annotations

import numpy as np

from rlite.library.api import RError, Value, builtin
from rlite.library.base.match_positions import Matches
from rlite.library.base.substrings import repeated_substrings, substrings
from rlite.library.base.text_values import as_bytes, character_of, from_bytes, recycled
from rlite.runtime.attributes import attr
from rlite.runtime.build import name_attrs, shape_of, simplest, string_array, strings
from rlite.runtime.coerce import as_integers, as_items, as_logicals, as_strings, as_vector
from rlite.runtime.repeats import LONG
from rlite.runtime.runs import Runs, runs_of
from rlite.runtime.texts import texts_of
from rlite.runtime.values import (
    NA_LOGICAL,
    Character,
    RList,
)

Span = tuple[int, int]  # a first position, counted from one, and a length


def _check_lengths(x: Character, *counts: int) -> None:
    if set(counts) != {len(x)}:
        raise RError("‘x’ and ‘m’ must have the same length")


def _spans_of(positions: Value) -> list[Span]:
    starts, lengths = as_integers(positions), as_integers(attr(positions, "match.length"))
    if len(starts) != len(lengths):
        raise RError("'m' must be the result of regexpr(), gregexpr() or regexec()")
    return list(zip(starts.tolist(), lengths.tolist(), strict=True))


def _spans_by_string(x: Character, m: Value) -> list[list[Span]]:
    spans = list(map(_spans_of, m)) if isinstance(m, RList) else [[s] for s in _spans_of(m)]
    _check_lengths(x, len(spans))
    return spans


def _pieces(text: str, spans: list[Span]) -> list[str]:
    """The text before the first match, that match, the text up to the next, and so on."""
    pieces, end = [], 0
    for start, size in spans:
        if start > end:  # and so not a group within the match before
            pieces += [text[end : start - 1], text[start - 1 : start - 1 + size]]
            end = start - 1 + size
    return [*pieces, text[end:]]


def _matched(text: str | None, positions: Value) -> Value:
    spans = _spans_of(positions)
    if text is None or not spans or spans[0][0] < 0:
        return strings([])
    parts = [text[start - 1 : start - 1 + size] for start, size in spans]
    return Character(np.fromiter(parts, object, len(parts)), shape_of(as_vector(positions)))


def _first_matched(x: Character, m: Value) -> Character:
    """The text of each match that `regexpr` found; strings with none are left out."""
    starts, sizes = as_integers(m), as_integers(attr(m, "match.length"))
    _check_lengths(x, len(starts), len(sizes))
    kept = (starts > 0) & ~x.na_mask()
    firsts, lasts = starts[kept], starts[kept] + sizes[kept] - 1
    if len(x) < LONG:
        found = substrings(Character(x.data[kept]), firsts, lasts)
    else:
        found = repeated_substrings(texts_of(x), kept.astype(np.intp), firsts, lasts)
    names = x.names
    return strings(found, None if names is None else names[kept])


def _all_matched(x: Character, matches: Matches) -> RList:
    """The text of each match that `gregexpr` found."""
    _check_lengths(x, len(matches.sizes))
    starts = matches.joined.data
    is_kept = (starts >= 0) & ~x.na_mask().repeat(matches.sizes)
    counts = np.add.reduceat(is_kept, matches.bounds[:-1], dtype=np.intp)
    firsts = starts.compress(is_kept)
    lasts = firsts + matches.lengths.compress(is_kept) - 1
    parts = repeated_substrings(texts_of(x), counts, firsts, lasts)
    return Runs(Character(parts), counts).as_list(name_attrs(x.names))


def _counts_bytes(m: Value) -> bool:
    if isinstance(matches := runs_of(m), Matches):
        return matches.attrs.get("index.type") == "bytes"
    positions = m.data if isinstance(m, RList) else [m]
    kinds = (attr(each, "index.type") for each in positions)
    return simplest(next(filter(None, kinds), None)) == "bytes"


@builtin("regmatches(x, m, invert = FALSE)")
def regmatches(x: Value, m: Value, invert: Value) -> Value:
    """The parts of strings that `regexpr` and its kin found; with `invert`, the rest."""
    inverted = int(invert) if type(invert) is bool else as_logicals(invert)[0]
    if not _counts_bytes(m):
        return _parts(character_of(x), m, inverted)
    parts = _parts(character_of(as_bytes(x)), m, inverted)
    if isinstance(parts, RList):
        return RList(list(map(from_bytes, parts)), parts.attrs)
    return from_bytes(parts)


def _parts(vector: Character, m: Value, inverted: int) -> Character | RList:
    names = vector.names
    if not inverted and not isinstance(m, RList):
        return _first_matched(vector, m)
    if not inverted and isinstance(matches := runs_of(m), Matches):
        return _all_matched(vector, matches)
    if not inverted:
        _check_lengths(vector, len(each := as_items(m)))
        return RList(list(map(_matched, vector.data.tolist(), each)), name_attrs(names))
    pairs = zip(vector.data.tolist(), _spans_by_string(vector, m), strict=True)
    step = 1 if inverted == NA_LOGICAL else 2
    rests = [[None] if t is None else _pieces(t, spans)[::step] for t, spans in pairs]
    return RList([strings(rest) for rest in rests], name_attrs(names))


@builtin("`regmatches<-`(x, m, invert = FALSE, value)")
def set_regmatches(x: Value, m: Value, invert: bool, value: Value) -> Value:
    """Replace the parts of strings that `regexpr` or `gregexpr` found."""
    if not _counts_bytes(m):
        return _with_parts(character_of(x), m, invert, value)
    news = RList(list(map(as_bytes, as_items(value))))
    return from_bytes(_with_parts(character_of(as_bytes(x)), m, invert, news))


def _with_parts(vector: Character, m: Value, invert: bool, value: Value) -> Character:
    texts, spans = vector.data.tolist(), _spans_by_string(vector, m)
    is_each = isinstance(m, RList) or invert
    rows = [row for row in range(len(texts)) if is_each or spans[row][0][0] > 0]
    if rows and not (values := as_items(value)):
        raise RError("must have replacement values for matches")
    for row, new in zip(rows, recycled(values, len(rows)) if rows else (), strict=True):
        if texts[row] is None:
            continue
        pieces, news = _pieces(texts[row], spans[row]), as_strings(new).tolist()
        count = len(pieces[not invert :: 2])
        if count and (not news or None in news):
            raise RError("missing replacement values are not allowed")
        pieces[not invert :: 2] = list(recycled(news, count))
        texts[row] = "".join(pieces)
    return Character(string_array(texts), vector.attrs)
