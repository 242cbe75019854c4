"""Where a pattern matches: `regexpr` and its kin, and `regmatches`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import chain, repeat
from typing import Any

import numpy as np

from rlite.library.api import RError, Value, builtin
from rlite.library.base.patterns import MATCH_FORMALS, read_pattern
from rlite.library.base.regex_syntax import Pattern
from rlite.library.base.substrings import substrings
from rlite.library.base.text_values import as_bytes, character_of, from_bytes, map_texts, recycled
from rlite.runtime.attributes import attr
from rlite.runtime.build import matrix, name_attrs, shape_of, simplest, string_array, strings
from rlite.runtime.coerce import as_integers, as_items, as_logicals, as_strings, as_vector
from rlite.runtime.values import (
    NA_INT,
    NA_INTEGER,
    NA_LOGICAL,
    Array,
    Attrs,
    Character,
    Integer,
    RList,
)

Span = tuple[int, int]
Locator = Callable[[Pattern, Array, Attrs], Value]
NO_MATCH = (-2, -3)  # which gives R's start and length of -1
_NA_POSITION = NA_INT.with_attrs({"match.length": NA_INT})
_BLOCK = 2**12  # matches that are kept at a time


def _start_and_size(match: Any, group: int) -> Span:
    start, end = NO_MATCH if match is None else match.span(group)
    return start + 1, end - start


def _positions(spans: list[Span], attrs: Attrs) -> Integer:
    """From where matches start and end, counted as Python does; NO_MATCH stands for none."""
    starts = np.array([start + 1 for start, _ in spans], np.int32)
    sizes = np.array([end - start for start, end in spans], np.int32)
    return Integer(starts, {"match.length": Integer(sizes), **attrs})


def _index_attrs(pattern: Pattern, texts: Array, by_bytes: bool) -> Attrs:
    is_ascii = pattern.text.isascii() and all(map(str.isascii, filter(None, texts.tolist())))
    if not (is_ascii or by_bytes):
        return {}
    return {"index.type": "chars" if is_ascii else "bytes", "useBytes": True}


def _group_names(compiled: Any) -> list[str]:
    names = {number: name for name, number in compiled.groupindex.items()}
    return [names.get(number + 1, "") for number in range(compiled.groups)]


def _capture_attrs(pattern: Pattern, matches: list[Any]) -> Attrs:
    if not pattern.perl or not (names := _group_names(pattern.compiled)):
        return {}
    spans = [
        [_start_and_size(match, group + 1) for group in range(len(names))] for match in matches
    ]
    table = np.array(spans, dtype=np.int32).reshape(len(matches), len(names), 2)
    return {
        "capture.start": matrix(table[..., 0], None, names),
        "capture.length": matrix(table[..., 1], None, names),
        "capture.names": strings(names),
    }


def _all_matches(pattern: Pattern, text: str) -> list[Any]:
    """R looks for no second match where it found an empty one, nor at the end of the text."""
    if not pattern.may_be_empty:
        return list(pattern.compiled.finditer(text))
    matches, start = [], 0
    while start < (len(text) or pattern.perl) and (match := pattern.compiled.search(text, start)):
        matches.append(match)
        start = match.end() + (not match[0])
    return matches


def _first_spans(pattern: Pattern, texts: list[Any]) -> tuple[Array, Array]:
    """Where the first match in each text starts, from 1, and its length."""
    if not all(texts):
        texts = [text or "" for text in texts]
    if pattern.is_literal:
        found = np.fromiter(map(str.find, texts, repeat(pattern.text)), np.int32, len(texts))
        is_found = found >= 0
        return found + is_found, np.where(is_found, len(pattern.text), found)
    spans = [match.span() if match else NO_MATCH for match in map(pattern.compiled.search, texts)]
    flat = np.fromiter(chain.from_iterable(spans), np.int32, 2 * len(spans))
    return flat[::2] + 1, flat[1::2] - flat[::2]


def _first_matches(pattern: Pattern, texts: Array, attrs: Attrs) -> Value:
    compiled = pattern.compiled
    if pattern.perl and compiled.groups:
        attrs = attrs | _capture_attrs(pattern, map_texts(compiled.search, texts).tolist())
    if len(texts) == 1 and texts[0] is not None:
        return _positions(
            [match.span() if (match := compiled.search(texts[0])) else NO_MATCH], attrs
        )
    starts, sizes = np.empty((2, len(texts)), np.int32)
    for start in range(0, len(texts), _BLOCK):
        block = slice(start, start + _BLOCK)
        starts[block], sizes[block] = _first_spans(pattern, texts[block].tolist())
    is_na = Character(texts).na_mask()
    starts[is_na] = sizes[is_na] = NA_INTEGER
    return Integer(starts, {"match.length": Integer(sizes), **attrs})


def _every_match(pattern: Pattern, attrs: Attrs, text: str) -> Value:
    matches = _all_matches(pattern, text) or [None]
    return _positions(
        [match.span() if match else NO_MATCH for match in matches],
        attrs | _capture_attrs(pattern, matches),
    )


def _group_labels(compiled: Any) -> list[str] | None:
    return ["", *_group_names(compiled)] if compiled.groupindex else None


def _first_groups(pattern: Pattern, attrs: Attrs, text: str) -> Value:
    compiled = pattern.compiled
    if (match := compiled.search(text)) is None:
        return _positions([NO_MATCH], attrs)
    spans = list(match.regs)
    attrs = dict(reversed(attrs.items())) if pattern.perl else attrs
    labels = _group_labels(compiled)
    return _positions(spans, attrs | {"names": strings(labels)} if labels else attrs)


def _every_group(pattern: Pattern, attrs: Attrs, text: str) -> Value:
    compiled = pattern.compiled
    if not (matches := _all_matches(pattern, text)):
        return _positions([NO_MATCH], attrs)
    spans = [
        [_start_and_size(match, group) for match in matches] for group in range(compiled.groups + 1)
    ]
    table, rows = np.array(spans, dtype=np.int32), _group_labels(compiled)
    lengths: Attrs = {"match.length": matrix(table[..., 1], rows)}
    return matrix(table[..., 0], rows).with_attrs(lengths | dict(reversed(attrs.items())))


def _for_each(locate: Callable[[Pattern, Attrs, str], Value]) -> Locator:
    def locate_all(pattern: Pattern, texts: Array, attrs: Attrs) -> Value:
        return RList(map_texts(partial(locate, pattern, attrs), texts, _NA_POSITION).tolist())

    return locate_all


def _declare(name: str, locate: Locator, description: str) -> None:
    def body(
        pattern: Value, text: Value, ignore_case: bool, perl: bool, fixed: bool, usebytes: bool
    ) -> Value:
        if usebytes:
            pattern, text = as_bytes(pattern), as_bytes(text)
        wanted, texts = read_pattern(pattern, ignore_case, perl, fixed), character_of(text).data
        if wanted is None:
            wanted, texts = Pattern(""), np.full(len(texts), None)
        return locate(wanted, texts, _index_attrs(wanted, texts, usebytes))

    body.__doc__ = description
    builtin(f"{name}(pattern, text, {MATCH_FORMALS})")(body)


_declare("regexpr", _first_matches, "Where the first match in each string starts, or -1.")
_declare("gregexpr", _for_each(_every_match), "Where all the matches in each string start.")
_declare("regexec", _for_each(_first_groups), "Where the first match and its groups start.")
_declare("gregexec", _for_each(_every_group), "Where all the matches and their groups start.")


def _check_lengths(x: Character, *counts: int) -> None:
    if set(counts) != {len(x)}:
        raise RError("‘x’ and ‘m’ must have the same length")


def _spans_of(positions: Value) -> list[Span]:
    """Each start, counted from 1, and length."""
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
    found = substrings(x.data[kept], starts[kept], starts[kept] + sizes[kept] - 1)
    names = x.names
    return strings(found, None if names is None else names[kept])


def _counts_bytes(m: Value) -> bool:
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
    return (
        parts.like(list(map(from_bytes, parts.data)), parts.attrs)
        if isinstance(parts, RList)
        else from_bytes(parts)
    )


def _parts(vector: Character, m: Value, inverted: int) -> Character | RList:
    names = vector.names
    if not inverted and not isinstance(m, RList):
        return _first_matched(vector, m)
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
