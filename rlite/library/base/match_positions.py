"""Where a pattern matches: `regexpr` and its kin."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from rlite.interpreter.builtin import Builtin
from rlite.library.api import Value, builtin
from rlite.library.base.joined_patterns import spans_in
from rlite.library.base.patterns import MATCH_FORMALS, read_pattern
from rlite.library.base.regex_syntax import Pattern
from rlite.library.base.simple_patterns import first_spans
from rlite.library.base.text_values import (
    as_bytes,
    character_of,
    in_joined_blocks,
    map_texts,
)
from rlite.runtime.build import boxed, filled, matrix, strings
from rlite.runtime.code import Call, Closure, Symbol
from rlite.runtime.letters import JoinedText
from rlite.runtime.repeats import LONG
from rlite.runtime.runs import Runs
from rlite.runtime.texts import Texts, texts_of
from rlite.runtime.values import NA_INT, NA_INTEGER, Array, Attrs, Character, Integer, RList

Span = tuple[int, int]  # a start and an end, as Python counts them
Locator = Callable[[Pattern, Character, Attrs], Value]
NO_MATCH = (-2, -3)  # which gives R's start and length of -1
NA_POSITION = NA_INT.with_attrs({"match.length": NA_INT})
_BLIND = {"length", "sum", "min", "max", "[", "[[", "==", "!=", "<", ">", "<=", ">="}
_GLUE = {"{", "(", "if", "-", "+", "*", "/", "&&", "||", "!", "any", "all"}
_LONG_TEXT = 2**13  # letters


def _start_and_size(match: Any, group: int) -> tuple[int, int]:
    start, end = NO_MATCH if match is None else match.span(group)
    return start + 1, end - start


def _spans(matches: Iterable[Any]) -> list[Span]:
    return [match.span() if match else NO_MATCH for match in matches]


def positions_of(spans: list[Span], attrs: Attrs) -> Integer:
    starts = np.array([start + 1 for start, _ in spans], np.int32)
    sizes = np.array([end - start for start, end in spans], np.int32)
    return Integer(starts, {"match.length": Integer(sizes), **attrs})


def _is_ascii(x: Character) -> bool:
    if len(x) < LONG:
        return all(map(str.isascii, filter(None, x.data.tolist())))
    return bool(map_texts(str.isascii, x, True, bool, lambda t: np.array(t.text.isascii())).all())


def _index_attrs(pattern: Pattern, x: Character, by_bytes: bool) -> Attrs:
    is_ascii = pattern.text.isascii() and _is_ascii(x)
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


def _first_spans(pattern: Pattern, texts: Texts, part: slice, text: JoinedText | None) -> Any:
    """Where the first match in each string of a block starts, from 1, and its length."""
    if text is not None and (found := first_spans(pattern, text)) is not None:
        (is_found, (begins, ends)), (starts, sizes) = found, np.full((2, text.count), -1)
        starts[is_found], sizes[is_found] = begins - text.nuls[:-1][is_found], ends - begins
        return starts, sizes
    edges = chain.from_iterable(_spans(map(pattern.compiled.search, texts.present(part))))
    flat = np.fromiter(edges, np.int32)
    return flat[::2] + 1, flat[1::2] - flat[::2]


def _first_matches(pattern: Pattern, x: Character, attrs: Attrs) -> Value:
    compiled = pattern.compiled
    if pattern.perl and compiled.groups:
        attrs = attrs | _capture_attrs(pattern, map_texts(compiled.search, x).tolist())
        for name in attrs.keys() & {"capture.start", "capture.length"}:
            boxed(attrs[name]).shaped()[x.na_mask()] = NA_INTEGER
    if len(x) == 1 and x.data[0] is not None:
        return positions_of(_spans([compiled.search(x.data[0])]), attrs)
    (starts, sizes), texts = np.empty((2, len(x)), np.int32), texts_of(x)
    for part, text in texts.blocks() if len(x) >= LONG else [(slice(None), None)]:
        starts[part], sizes[part] = _first_spans(pattern, texts, part, text)
    starts[texts.missing] = sizes[texts.missing] = NA_INTEGER
    return Integer(starts, {"match.length": Integer(sizes), **attrs})


def _every_match(pattern: Pattern, attrs: Attrs, text: str) -> Value:
    matches = _all_matches(pattern, text) or [None]
    return positions_of(_spans(matches), attrs | _capture_attrs(pattern, matches))


def _is_blind(code: Value, x: Symbol) -> bool:
    """Whether code gives a variable only to standard functions that drop its attributes."""
    if not isinstance(code, Call):
        return code is not x
    if code.head not in _BLIND | _GLUE or Symbol(code.head).shadowed:
        return False
    return all((arg is x and code.head in _BLIND) or _is_blind(arg, x) for arg in code.args)


class Matches(Runs):
    """What `gregexpr` or `regexec` found in many strings; a start and length of -1 is no match."""

    def __init__(self, starts: Array, lengths: Array, counts: Array, attrs: Attrs) -> None:
        super().__init__(Integer(starts), counts)
        self.lengths, self.attrs = lengths, attrs

    def look_plain(self, function: Value) -> bool:
        if isinstance(function, Builtin):
            return function.name in _BLIND
        if not isinstance(function, Closure) or len(function.formals) != 1:
            return False
        return _is_blind(function.definition.body, Symbol(*function.formals))

    def parts(self, start: int, stop: int) -> Iterable[Value]:
        both = (self.stretches(data, start, stop) for data in (self.joined.data, self.lengths))
        for starts, lengths in zip(*both, strict=True):
            if starts.item(0) == NA_INTEGER:
                yield NA_POSITION
            else:
                yield Integer(starts, {"match.length": Integer(lengths), **self.attrs})


def _joined_matches(pattern: Pattern, text: JoinedText) -> tuple[Array, Array, Array] | None:
    if (spans := spans_in(pattern, text)) is None:
        return None
    counts = np.diff(firsts := spans[0].searchsorted(text.nuls))
    found = spans[0] - text.nuls[:-1].repeat(counts), spans[1] - spans[0]
    starts, lengths = (np.insert(a.astype(np.int32), firsts[:-1][counts == 0], -1) for a in found)
    return starts, lengths, np.maximum(counts, 1)


def _matches_in_each(pattern: Pattern, x: Character, attrs: Attrs) -> Value:
    is_long = len(x) >= LONG or (len(x) == 1 and len(x.data[0] or "") > _LONG_TEXT)
    if is_long and not pattern.may_be_empty and not (pattern.perl and pattern.compiled.groups):
        texts = texts_of(x)
        if (found := in_joined_blocks(partial(_joined_matches, pattern), texts)) is not None:
            starts, lengths, counts = found
            starts[(counts.cumsum() - 1)[texts.missing]] = NA_INTEGER
            return Matches(starts, lengths, counts, attrs).as_list()
    return _for_each(_every_match)(pattern, x, attrs)


def _group_labels(compiled: Any) -> list[str] | None:
    return ["", *_group_names(compiled)] if compiled.groupindex else None


def _first_groups(pattern: Pattern, attrs: Attrs, text: str) -> Value:
    compiled = pattern.compiled
    if (match := compiled.search(text)) is None:
        return positions_of([NO_MATCH], attrs)
    spans = list(match.regs)
    attrs = dict(reversed(attrs.items())) if pattern.perl else attrs
    labels = _group_labels(compiled)
    return positions_of(spans, attrs | {"names": strings(labels)} if labels else attrs)


def _groups_in_each(pattern: Pattern, x: Character, attrs: Attrs) -> Value:
    compiled = pattern.compiled
    if len(x) < LONG or compiled.groupindex or pattern.perl or x.has_na():
        return _for_each(_first_groups)(pattern, x, attrs)
    edges, counts = array("i"), array("i")
    for match in map(compiled.search, x.data.flat):
        edges.extend(chain.from_iterable(match.regs) if match else NO_MATCH)
        counts.append(match is not None)
    begins, ends = np.frombuffer(edges, np.intc).reshape(-1, 2).T
    sizes = np.frombuffer(counts, np.intc) * compiled.groups + 1
    return Matches(begins + 1, ends - begins, sizes, attrs).as_list()


def _every_group(pattern: Pattern, attrs: Attrs, text: str) -> Value:
    compiled = pattern.compiled
    if not (matches := _all_matches(pattern, text)):
        return positions_of([NO_MATCH], attrs)
    spans = [
        [_start_and_size(match, group) for match in matches] for group in range(compiled.groups + 1)
    ]
    table, rows = np.array(spans, dtype=np.int32), _group_labels(compiled)
    lengths: Attrs = {"match.length": matrix(table[..., 1], rows)}
    return matrix(table[..., 0], rows).with_attrs(lengths | dict(reversed(attrs.items())))


def _for_each(locate: Callable[[Pattern, Attrs, str], Value]) -> Locator:
    def locate_all(pattern: Pattern, x: Character, attrs: Attrs) -> Value:
        return RList(map_texts(partial(locate, pattern, attrs), x, NA_POSITION).tolist())

    return locate_all


def _declare(name: str, locate: Locator, description: str) -> None:
    def body(
        pattern: Value, text: Value, ignore_case: bool, perl: bool, fixed: bool, usebytes: bool
    ) -> Value:
        if usebytes:
            pattern, text = as_bytes(pattern), as_bytes(text)
        wanted = read_pattern(pattern, text, ignore_case, perl, fixed)
        texts = character_of(text)
        if wanted is None:
            wanted, texts = Pattern(""), filled(Character, len(texts), None)
        return locate(wanted, texts, _index_attrs(wanted, texts, usebytes))

    body.__doc__ = description
    builtin(f"{name}(pattern, text, {MATCH_FORMALS})")(body)


_declare("regexpr", _first_matches, "Where the first match in each string starts, or -1.")
_declare("gregexpr", _matches_in_each, "Where all the matches in each string start.")
_declare("regexec", _groups_in_each, "Where the first match and its groups start.")
_declare("gregexec", _for_each(_every_group), "Where all the matches and their groups start.")
