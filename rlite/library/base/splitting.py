"""`strsplit`: cutting strings at a pattern."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from itertools import cycle, takewhile
from operator import methodcaller
from typing import Any

import numpy as np

from rlite.interpreter.parameters import to_strings
from rlite.library.api import RError, Value, builtin
from rlite.library.base.joined_patterns import replaced_in
from rlite.library.base.regex_syntax import (
    LONG_STRING,
    LONG_TEXT,
    Pattern,
    compiled_source,
    has_long_string,
    known_pattern,
    translated,
)
from rlite.library.base.text_values import MANY_FOR_PATTERNS, as_bytes, from_bytes
from rlite.runtime.build import boxed, name_attrs, strings
from rlite.runtime.letters import MARK, NUL, JoinedText
from rlite.runtime.runs import Runs
from rlite.runtime.texts import Texts, texts_of
from rlite.runtime.unmade_texts import JoinedTexts
from rlite.runtime.values import NA_STRING, Array, Character, RList

Splitter = Callable[[str], list[str]]
_BOOK = 200_000  # letters in one string, whose pieces are better left joined


@lru_cache(maxsize=256)
def _looks_back(pattern: Pattern) -> bool:
    return re.search(r"(?<!\[)\^|\(\?<[=!]|\\[bB<>A]", pattern.text) is not None


@lru_cache(maxsize=256)
def _is_plain(pattern: Pattern) -> bool:
    """Whether Python splits at it as R does, but for an empty last piece."""
    if pattern.is_literal:
        return True
    has_extras = "(" in pattern.text or "\\K" in pattern.text
    return not (pattern.may_be_empty or has_extras or _looks_back(pattern))


def _search_of_rest(pattern: Pattern, text: str) -> Callable[[int], tuple[int, int] | None]:
    """Finds the next match from a position, in what is left as if that were a whole string."""
    compiled = pattern.compiled
    if not _looks_back(pattern):
        return lambda start: (match := compiled.search(text, start)) and match.span()
    whole: Any = text
    if len(text) > LONG_TEXT and text.isascii() and pattern.text.isascii():
        with suppress(re.error):  # a view of bytes is cut with no copy
            compiled, whole = compiled_source(*translated(pattern), True), memoryview(text.encode())
    return lambda start: (match := compiled.search(whole[start:])) and (
        start + match.start(), start + match.end()
    )  # fmt: skip


def _split_by_search(pattern: Pattern, text: str) -> list[str]:
    """An empty match takes a letter."""
    search, pieces, start = _search_of_rest(pattern, text), list[str](), 0
    while start < len(text):
        if (span := search(start)) is None:
            return [*pieces, text[start:]]
        pieces.append(text[start : span[0]] if span[1] > start else text[start])
        start = max(span[1], start + 1)
    return pieces


@lru_cache(maxsize=256)
def _splitter(split: str | None, perl: bool, fixed: bool, is_guarded: bool = False) -> Splitter:
    if split is None:
        return lambda text: [text]
    if not split:
        return list
    pattern = known_pattern(split, perl, fixed, False, is_guarded)
    if not _is_plain(pattern):
        return partial(_split_by_search, pattern)
    split_all = methodcaller("split", split) if pattern.is_literal else pattern.compiled.split

    def split_plainly(text: str) -> list[str]:
        pieces = split_all(text)
        return pieces if pieces[-1] else pieces[:-1]

    return split_plainly


def _vector(splitter: Splitter, text: str) -> Character:
    pieces = splitter(text)
    return Character(np.fromiter(pieces, object, len(pieces)))


def _split_joined(pattern: Pattern, text: JoinedText, is_na: Array) -> tuple[str, Array] | None:
    """The pieces of all the strings as a joined text, and how many each has; NA has one."""
    if pattern.text:
        marked = replaced_in(pattern, [(MARK, str)], True, text)
    else:
        marked = MARK.join(text.text).replace(NUL + MARK, NUL)
    if marked is None:
        return None
    pieces = JoinedText(marked)
    begins, ends = pieces.bounds
    is_last = pieces.codes.take(ends) == 0
    is_kept = ~is_last | (begins < ends)
    is_kept[is_last] |= is_na
    sizes = np.diff(np.cumsum(is_kept)[is_last], prepend=0)
    if is_kept.all():
        return marked.replace(MARK, NUL), sizes
    return pieces.cut(begins[is_kept], ends[is_kept]), sizes


def _split_together(pattern: Pattern, texts: Texts) -> Runs | None:
    is_na = texts.na_mask()
    blocks = (text and _split_joined(pattern, text, is_na[part]) for part, text in texts.blocks())
    found = [each for each in takewhile(bool, blocks) if each]
    if sum(len(sizes) for _, sizes in found) < texts.count:
        return None
    sizes = np.concatenate([sizes for _, sizes in found])
    parts = (JoinedText(whole) for whole, _ in found if len(whole) > 1)
    pieces = JoinedTexts(parts, (sizes.cumsum() - 1)[is_na])
    return Runs(pieces.vector() if pieces.count else strings([]), sizes)


def _split_all(x: Character, splits: list[Any], perl: bool, fixed: bool) -> RList:
    attrs = name_attrs(x.names)
    is_book = len(x) == 1 and bool(splits[0]) and len(x.data[0] or "") > _BOOK
    if (is_book or len(x) >= 2 * MANY_FOR_PATTERNS) and len(splits) == 1 and splits[0] is not None:
        pattern = known_pattern(splits[0], perl, fixed, False, is_book)
        if _is_plain(pattern) and (runs := _split_together(pattern, texts_of(x))) is not None:
            return runs.as_list(attrs)
    splitters = [_splitter(split, perl, fixed, has_long_string(x)) for split in splits]
    pairs = zip(x.data.tolist(), cycle(splitters))
    return RList([NA_STRING if t is None else _vector(each, t) for t, each in pairs], attrs)


@builtin("strsplit(x, split, fixed = FALSE, perl = FALSE, useBytes = FALSE)")
def strsplit(x: Value, split: Value, fixed: bool, perl: bool, usebytes: bool) -> RList:
    """A list with the pieces of each string; an empty `split` gives single characters."""
    if (
        type(x) is str
        and len(x) <= _BOOK
        and (split is None or type(split) is str)
        and not usebytes
    ):
        return RList([_vector(_splitter(split or "", perl, fixed, len(x) >= LONG_STRING), x)])
    if not isinstance(vector := boxed(x), Character):
        raise RError("non-character argument")
    if usebytes:
        parts = strsplit(as_bytes(x), as_bytes(split), fixed, perl, False)
        return RList(list(map(from_bytes, parts)), parts.attrs)
    splits = [split] if type(split) is str else to_strings(split).tolist() or [""]
    return _split_all(vector, splits, perl, fixed)
