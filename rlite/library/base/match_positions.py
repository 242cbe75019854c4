"""Where a pattern matches: `regexpr` and its kin, and `regmatches`."""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain
from typing import Any

import numpy as np

from rlite.library.api import RError, Strings, Value, builtin
from rlite.library.base.patterns import MATCH_FORMALS, Pattern, read_pattern
from rlite.library.base.text_values import character_of, map_texts, recycled
from rlite.runtime.attributes import attr, dim_of
from rlite.runtime.build import from_array, matrix, name_attrs, string_array, strings
from rlite.runtime.coerce import as_integers, as_items, as_logicals, as_strings
from rlite.runtime.values import NA_INTEGER, NA_LOGICAL, Array, Attrs, Character, Integer, RList

Span = tuple[int, int]  # a first position, counted from one, and a length
NO_MATCH, NA_MATCH = (-1, -1), (NA_INTEGER, NA_INTEGER)


def _span(match: Any, group: int = 0) -> Span:
    if match is None:
        return NO_MATCH
    start, end = match.span(group)
    return start + 1, end - start


def _positions(spans: list[Span], attrs: Attrs) -> Integer:
    flat = np.fromiter(chain.from_iterable(spans), np.int32, 2 * len(spans))
    return Integer(flat[::2].copy(), {"match.length": Integer(flat[1::2].copy()), **attrs})


def _index_attrs(pattern: Pattern, texts: Array) -> Attrs:
    is_ascii = all(map(str.isascii, filter(None, (pattern.text, *texts.tolist()))))
    return {"index.type": "chars", "useBytes": is_ascii}


def _group_names(compiled: Any) -> list[str]:
    names = {number: name for name, number in compiled.groupindex.items()}
    return [names.get(number + 1, "") for number in range(compiled.groups)]


def _capture_attrs(pattern: Pattern, matches: list[Any]) -> Attrs:
    if not pattern.perl or not (names := _group_names(pattern.compiled)):
        return {}
    spans = [[_span(match, group + 1) for group in range(len(names))] for match in matches]
    table = np.array(spans, dtype=np.int32).reshape(len(matches), len(names), 2)
    return {
        "capture.start": matrix(table[..., 0], None, names),
        "capture.length": matrix(table[..., 1], None, names),
        "capture.names": strings(names),
    }


def _all_matches(compiled: Any, text: str) -> list[Any]:
    matches, start = [], 0
    while (match := compiled.search(text, start)) is not None:
        matches.append(match)
        start = match.end() + (match.end() == match.start())
        if start >= len(text):
            break
    return matches


def _first_matches(pattern: Pattern, texts: Array) -> Value:
    matches = map_texts(pattern.compiled.search, texts).tolist()
    spans = list(map(_span, matches))
    for row in np.flatnonzero(Character(texts).na_mask()):
        spans[row] = NA_MATCH
    return _positions(spans, _index_attrs(pattern, texts) | _capture_attrs(pattern, matches))


def _every_match(pattern: Pattern, text: str, attrs: Attrs) -> Value:
    matches = _all_matches(pattern.compiled, text) or [None]
    return _positions(list(map(_span, matches)), attrs | _capture_attrs(pattern, matches))


def _group_labels(compiled: Any) -> list[str] | None:
    return ["", *_group_names(compiled)] if compiled.groupindex else None


def _first_groups(pattern: Pattern, text: str, attrs: Attrs) -> Value:
    compiled = pattern.compiled
    if (match := compiled.search(text)) is None:
        return _positions([NO_MATCH], attrs)
    spans = [_span(match, group) for group in range(compiled.groups + 1)]
    attrs = dict(reversed(attrs.items())) if pattern.perl else attrs
    return _positions(spans, attrs | (name_attrs(_group_labels(compiled)) or {}))


def _every_group(pattern: Pattern, text: str, attrs: Attrs) -> Value:
    compiled = pattern.compiled
    if not (matches := _all_matches(compiled, text)):
        return _positions([NO_MATCH], attrs)
    spans = [[_span(match, group) for match in matches] for group in range(compiled.groups + 1)]
    table, rows = np.array(spans, dtype=np.int32), _group_labels(compiled)
    lengths: Attrs = {"match.length": matrix(table[..., 1], rows)}
    return matrix(table[..., 0], rows).with_attrs(lengths | dict(reversed(attrs.items())))


def _for_each(locate: Callable[[Pattern, str, Attrs], Value]) -> Callable[[Pattern, Array], Value]:
    def locate_all(pattern: Pattern, texts: Array) -> Value:
        attrs, na = _index_attrs(pattern, texts), _positions([NA_MATCH], {})
        return RList([na if text is None else locate(pattern, text, attrs) for text in texts])

    return locate_all


def _declare(name: str, locate: Callable[[Pattern, Array], Value], description: str) -> None:
    def body(pattern: Value, text: Strings, ignore_case: bool, perl: bool, fixed: bool) -> Value:
        wanted = read_pattern(pattern, ignore_case, perl, fixed)
        if wanted is None:
            return locate(Pattern(""), np.full(len(text), None))
        return locate(wanted, text)

    body.__doc__ = description
    builtin(f"{name}(pattern, text, {MATCH_FORMALS})", ignore=("useBytes",))(body)


_declare("regexpr", _first_matches, "Where the first match in each string starts, or -1.")
_declare("gregexpr", _for_each(_every_match), "Where all the matches in each string start.")
_declare("regexec", _for_each(_first_groups), "Where the first match and its groups start.")
_declare("gregexec", _for_each(_every_group), "Where all the matches and their groups start.")


def _spans_of(positions: Value) -> list[Span]:
    starts, lengths = as_integers(positions), as_integers(attr(positions, "match.length"))
    if len(starts) != len(lengths):
        raise RError("'m' must be the result of regexpr(), gregexpr() or regexec()")
    return list(zip(starts.tolist(), lengths.tolist(), strict=True))


def _spans_by_string(x: Character, m: Value) -> list[list[Span]]:
    spans = list(map(_spans_of, m)) if isinstance(m, RList) else [[s] for s in _spans_of(m)]
    if len(spans) != len(x):
        raise RError("‘x’ and ‘m’ must have the same length")
    return spans


def _pieces(text: str, spans: list[Span]) -> list[str]:
    """The text before the first match, that match, the text up to the next, and so on."""
    pieces, end = [], 0
    for start, size in spans:
        if start > end:  # and so not a group within the match before
            pieces += [text[end : start - 1], text[start - 1 : start - 1 + size]]
            end = start - 1 + size
    return [*pieces, text[end:]]


def _matched(text: str | None, spans: list[Span], positions: Value) -> Value:
    if text is None or not spans or spans[0][0] < 0:
        return strings([])
    found = string_array([text[start - 1 : start - 1 + size] for start, size in spans])
    if attr(positions, "dim") is None and attr(positions, "names") is None:
        return Character(found)
    shape = ("dim", "dimnames") if dim_of(positions) else ("names",)
    return from_array(found).with_attrs({name: attr(positions, name) for name in shape})


def _first_matched(x: Character, m: Value) -> Character:
    """The text of each match that `regexpr` found; strings with none are left out."""
    starts, sizes = as_integers(m), as_integers(attr(m, "match.length"))
    if not len(x) == len(starts) == len(sizes):
        raise RError("‘x’ and ‘m’ must have the same length")
    kept = (starts > 0) & ~x.na_mask()
    begins = starts[kept] - 1
    rows = zip(x.data[kept].tolist(), begins.tolist(), (begins + sizes[kept]).tolist(), strict=True)
    names = x.names
    return strings([text[a:b] for text, a, b in rows], None if names is None else names[kept])


@builtin("regmatches(x, m, invert = FALSE)")
def regmatches(x: Value, m: Value, invert: Value) -> Value:
    """The parts of strings that `regexpr` and its kin found; with `invert`, the rest."""
    vector = character_of(x)
    names, inverted = vector.names, as_logicals(invert)[0]
    if not inverted and not isinstance(m, RList):
        return _first_matched(vector, m)
    pairs = list(zip(vector.data.tolist(), _spans_by_string(vector, m), strict=True))
    if inverted:
        step = 1 if inverted == NA_LOGICAL else 2
        rests = [[None] if t is None else _pieces(t, spans)[::step] for t, spans in pairs]
        return RList([strings(rest) for rest in rests], name_attrs(names))
    found = [_matched(*pair, each) for pair, each in zip(pairs, as_items(m), strict=True)]
    return RList(found, name_attrs(names))


@builtin("`regmatches<-`(x, m, invert = FALSE, value)")
def set_regmatches(x: Value, m: Value, invert: bool, value: Value) -> Character:
    """Replace the parts of strings that `regexpr` or `gregexpr` found."""
    vector = character_of(x)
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
