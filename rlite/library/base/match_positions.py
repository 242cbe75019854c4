"""Where a pattern matches: `regexpr` and its kin."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain, repeat
from typing import Any

import numpy as np

from rlite.library.api import Value, builtin
from rlite.library.base.patterns import MATCH_FORMALS, read_pattern
from rlite.library.base.regex_syntax import Pattern
from rlite.library.base.text_values import as_bytes, character_of, map_texts
from rlite.runtime.build import matrix, strings
from rlite.runtime.values import (
    NA_INT,
    NA_INTEGER,
    Array,
    Attrs,
    Character,
    Integer,
    RList,
)

Span = tuple[int, int]  # a start and an end, as Python counts them
Locator = Callable[[Pattern, Array, Attrs], Value]
_NO_MATCH = (-2, -3)  # which gives R's start and length of -1
_NA_POSITION = NA_INT.with_attrs({"match.length": NA_INT})
_BLOCK = 2**12  # matches that are kept at a time


def _start_and_size(match: Any, group: int) -> tuple[int, int]:
    start, end = _NO_MATCH if match is None else match.span(group)
    return start + 1, end - start


def _spans(matches: Iterable[Any]) -> list[Span]:
    return [match.span() if match else _NO_MATCH for match in matches]


def _positions(spans: list[Span], attrs: Attrs) -> Integer:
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
    spans = _spans(map(pattern.compiled.search, texts))
    flat = np.fromiter(chain.from_iterable(spans), np.int32, 2 * len(spans))
    return flat[::2] + 1, flat[1::2] - flat[::2]


def _first_matches(pattern: Pattern, texts: Array, attrs: Attrs) -> Value:
    compiled = pattern.compiled
    if pattern.perl and compiled.groups:
        attrs = attrs | _capture_attrs(pattern, map_texts(compiled.search, texts).tolist())
    if len(texts) == 1 and texts[0] is not None:
        return _positions(_spans([compiled.search(texts[0])]), attrs)
    starts, sizes = np.empty((2, len(texts)), np.int32)
    for start in range(0, len(texts), _BLOCK):
        block = slice(start, start + _BLOCK)
        starts[block], sizes[block] = _first_spans(pattern, texts[block].tolist())
    is_na = Character(texts).na_mask()
    starts[is_na] = sizes[is_na] = NA_INTEGER
    return Integer(starts, {"match.length": Integer(sizes), **attrs})


def _every_match(pattern: Pattern, attrs: Attrs, text: str) -> Value:
    matches = _all_matches(pattern, text) or [None]
    return _positions(_spans(matches), attrs | _capture_attrs(pattern, matches))


def _group_labels(compiled: Any) -> list[str] | None:
    return ["", *_group_names(compiled)] if compiled.groupindex else None


def _first_groups(pattern: Pattern, attrs: Attrs, text: str) -> Value:
    compiled = pattern.compiled
    if (match := compiled.search(text)) is None:
        return _positions([_NO_MATCH], attrs)
    spans = list(match.regs)
    attrs = dict(reversed(attrs.items())) if pattern.perl else attrs
    labels = _group_labels(compiled)
    return _positions(spans, attrs | {"names": strings(labels)} if labels else attrs)


def _every_group(pattern: Pattern, attrs: Attrs, text: str) -> Value:
    compiled = pattern.compiled
    if not (matches := _all_matches(pattern, text)):
        return _positions([_NO_MATCH], attrs)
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
