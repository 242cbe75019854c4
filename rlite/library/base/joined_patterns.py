"""Matching a pattern in a joined text, which spares a call for each of its strings."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import chain
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np

from rlite.library.base.regex_guards import first_repeat
from rlite.library.base.regex_syntax import (
    Pattern,
    compiled_source,
    translated,
)
from rlite.library.base.regex_tokens import tokens_of
from rlite.library.base.simple_patterns import (
    Spans,
    Template,
    first_of_each,
    first_spans,
    possible_spans,
    simple_spans,
    stretches,
    with_groups,
    with_marks,
)
from rlite.runtime.letters import MARK, NUL, JoinedText, interleaved, joined
from rlite.runtime.values import Array

_START, _END, _ANY = r"(?<=\x00)", r"(?=\x00)", r"[^\x00]"
_CONFINED = {
    "^": _START, r"\A": _START, r"\Z": _END, "$": r"(?=\n?\x00)",
    r"\D": r"[^\x00\d]", r"\S": r"[^\x00\s]", r"\W": r"[^\x00\w]",
}  # fmt: skip
_HARMLESS_ESCAPES = "123456789abdfmMnrstvw"
_ASCII_CLASSES = {
    "alpha": "A-Za-z", "upper": "A-Z", "lower": "a-z", "digit": "0-9", "alnum": "0-9A-Za-z",
    "punct": r"!-/:-@\[-`{-~", "blank": r" \t", "space": r" \t-\r", "xdigit": "0-9A-Fa-f",
}  # fmt: skip
_OTHER_BYTES = bytes(range(2, 256))


class _Confined(NamedTuple):
    """A pattern that stays within a string, in the form that finds only the first match in each.

    If it is anchored it takes the nul before the string; else a last group takes the rest.
    """

    first: Any
    is_anchored: bool
    every: Any
    is_only_at_start: bool
    takes_rest: bool  # of a string, so that there is no second match


def _confined_token(token: str, flags: str, is_ascii: bool) -> str:
    """A token that never matches a nul; an error if there is none for this one."""
    if token == ".":
        return _ANY if "s" in flags else r"[^\x00\n]"
    if token in _CONFINED:
        return _CONFINED[token]
    if token[0] == "[":
        for name, members in _ASCII_CLASSES.items() if is_ascii and "i" not in flags else ():
            token = token.replace(f"[:{name}:]", members)
        if compiled_source(token, flags).match(NUL):
            token = re.sub(r"^\[\^([-\]]?)", lambda m: r"[^\x00" + (m[1] and "\\" + m[1]), token)
        is_harmless = not compiled_source(token, flags).match(NUL)
    else:
        is_escape = token[0] == "\\" and token[1].isalnum()
        is_harmless = token != "(?" and (not is_escape or token[1] in _HARMLESS_ESCAPES)
    if not is_harmless:
        raise re.error("it may cross from one string to the next")
    return token


def _takes_rest(tokens: list[str]) -> bool:
    """Whether a pattern ends with one letter and then `.*`."""
    if len(tokens) < 3 or tokens[-2:] != [_ANY, "*"] or "|" in tokens:
        return False
    return tokens[-3][-1] not in "*+?})" and not tokens[-3][1:].isalnum()


def _unrolled(tokens: list[str]) -> list[str]:
    """The same pattern with no repeat on its first letter, which `re` can then skip ahead to."""
    if len(tokens) < 2 or not (tokens[0][0] == "[" or tokens[0] in (r"\d", r"\s", r"\w")):
        return tokens
    first, *rest = tokens
    if rest[0] == "+":
        return [first, first, "*", *rest[1:]]
    if re.fullmatch(r"\{[1-9]\}", rest[0]) and "".join(rest[1:2])[:1] not in tuple("?+*{"):
        return [first] * int(rest[0][1]) + rest[1:]
    return tokens


def _leading_repeat(tokens: list[str]) -> str | None:
    """The letter of a branch such as `x+z` or `(x*)z`, whose match never starts just after an x."""
    return repeat.letter if (repeat := first_repeat(tokens)) and not repeat.before else None


def _from_first_start(tokens: list[str]) -> list[str]:
    """A pattern with the same first match in each string, which tries fewer starts."""
    if "|" in tokens or (letter := _leading_repeat(tokens)) is None:
        return _unrolled(tokens)
    if letter == _ANY:
        return [_START, *tokens]
    if tokens[1] == "+":
        return [letter, f"(?<!{letter}{letter})", letter, "*", *tokens[2:]]
    return [f"(?<!{letter})", *tokens]


def _is_ascii(text: str) -> bool:
    """Whether the classes of ASCII will do; in Unicode four more codes are spaces."""
    return text.isascii() and not any(map(text.__contains__, "\x1c\x1d\x1e\x1f"))


@lru_cache(maxsize=64)
def _confined(pattern: Pattern, is_ascii: bool, needs_extent: bool) -> _Confined | None:
    source, flags, is_longest = translated(pattern)
    is_longest &= needs_extent
    flags += "a" * (is_ascii and source.isascii() and "a" not in flags)  # whose classes are quicker
    try:
        tokens = [_confined_token(token, flags, is_ascii) for token in tokens_of(source)]
        once = _from_first_start(tokens)
        is_anchored = once[:1] == [_START] and "|" not in once
        first = rf"(?:{''.join(once)})([^\x00]*+\x00)"
        first = rf"\x00(?:{''.join(once[1:])})" if is_anchored else first
        return _Confined(
            None if is_longest else compiled_source(first, flags),
            is_anchored,
            compiled_source("".join(_unrolled(tokens)), flags, is_longest),
            tokens[:1] == [_START] and "|" not in tokens,
            _takes_rest(tokens) and not _leading_repeat(tokens),
        )
    except re.error:
        return None


def found_in(pattern: Pattern, text: JoinedText) -> Array | None:
    """Whether each string has a match; None if they must be tried one by one."""
    if (spans := possible_spans(pattern, text)) is not None:
        return first_of_each(spans[0], text)[0]
    if (confined := _confined(pattern, _is_ascii(text.text), False)) is None:
        return None
    marked = confined.first.sub(MARK, text.text).encode(errors="replace")
    return np.frombuffer(
        marked.translate(None, _OTHER_BYTES), bool, text.count, not confined.is_anchored
    )


def spans_in(pattern: Pattern, text: JoinedText) -> Spans | None:
    """Every match of a pattern that cannot match nothing; None as above."""
    if (spans := simple_spans(pattern, text)) is not None:
        return spans
    if (confined := _confined(pattern, _is_ascii(text.text), True)) is None:
        return None
    pairs = map(methodcaller("span"), confined.every.finditer(text.text))
    edges = np.fromiter(chain.from_iterable(pairs), np.intp)
    return (edges[::2], edges[1::2]) if (edges[::2] < edges[1::2]).all() else None


def _constant(template: Template) -> str | None:
    parts = [part for part, _ in template if isinstance(part, str)]
    return "".join(parts) if len(parts) == len(template) else None


def _replaced_simply(
    pattern: Pattern, template: Template, every: bool, text: JoinedText
) -> str | None:
    """`replaced_in`, if the pattern is simple."""
    new = _constant(template)
    if every and pattern.is_literal and new is not None:
        return text.text.replace(pattern.text, new)
    first = None if every else first_spans(pattern, text)
    if (spans := simple_spans(pattern, text) if every else first and first[1]) is None:
        return None
    if new is None:
        return with_groups(pattern, text, spans, template)
    if len(new) <= 1 and new.isascii():
        return with_marks(text, spans, new)
    return with_marks(text, spans, MARK).replace(MARK, new)


def replaced_in_long(pattern: Pattern, template: Template, text: str) -> str | None:
    """One long string with every match replaced; None unless the pattern is simple."""
    results = []
    for part in stretches(pattern, text) or ():
        whole = joined([part])
        if not (done := whole and _replaced_simply(pattern, template, True, whole)):
            return None
        results.append(done[1:-1])
    return "".join(results) if results else None


def replaced_in(pattern: Pattern, template: Template, every: bool, whole: JoinedText) -> str | None:
    """The text with each string's first match replaced, or `every` one; None as above."""
    if done := _replaced_simply(pattern, template, every, whole):
        return done
    text = whole.text
    if (confined := _confined(pattern, _is_ascii(text), True)) is None:
        return None
    every = every or confined.takes_rest
    is_once = confined.is_only_at_start or not every
    if (compiled := confined.first if is_once else confined.every) is None:
        return None
    if is_once:
        template = [(NUL, str), *template] if confined.is_anchored else [*template, (-1, str)]
    if (new := _constant(template)) is not None:
        return compiled.sub(new.replace("\\", "\\\\"), text)
    pieces, step = compiled.split(text), compiled.groups + 1
    last = pieces.pop()

    def column(part: str | int, change: Callable[[str], str]) -> Any:
        if isinstance(part, str):
            return part
        texts = pieces[part % step :: step]
        texts = texts if all(texts) else [text or "" for text in texts]
        return texts if change is str or not texts else change(NUL.join(texts)).split(NUL)

    columns = [pieces[::step], *[column(*part) for part in template]]
    return interleaved(columns, len(pieces) // step) + last
