"""Finding, replacing and splitting by a pattern: `grep`, `sub` and `strsplit`."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import cycle, pairwise
from operator import itemgetter, methodcaller
from typing import Any, NamedTuple

import numpy as np

from rlite.interpreter.parameters import to_strings
from rlite.library.api import RError, Value, builtin, warn
from rlite.library.base.regex_syntax import compile_pattern
from rlite.library.base.text_values import changed, character_of, first_of, map_texts
from rlite.runtime.attributes import inherits, names_of
from rlite.runtime.build import boxed, filled, name_attrs, strings
from rlite.runtime.values import Array, Character, Integer, Logical, RList

MATCH_FORMALS = "ignore.case = FALSE, perl = FALSE, fixed = FALSE, useBytes = FALSE"
_SPECIAL = re.compile(r"[\\|()\[{^$*+?.]")
_REPLACEMENT_TOKEN = re.compile(r"\\(.?)|[^\\]+", re.DOTALL)
_CASE_CHANGES: dict[str, Callable[[str], str]] = {"U": str.upper, "L": str.lower, "E": str}


class Pattern(NamedTuple):
    """A pattern with the choice of how to read it."""

    text: str
    perl: bool = False
    fixed: bool = False
    ignore_case: bool = False

    @property
    def is_literal(self) -> bool:
        """Whether plain string methods will do, which are faster."""
        return self.fixed or not (self.ignore_case or _SPECIAL.search(self.text))

    @property
    def compiled(self) -> Any:
        return compile_pattern(*self)


_known_pattern = lru_cache(maxsize=256)(Pattern)  # quicker than making one, in a loop


def read_pattern(pattern: Value, ignore_case: bool, perl: bool, fixed: bool) -> Pattern | None:
    """The pattern that the arguments describe; None if it is NA."""
    if fixed and ignore_case:
        warn("argument 'ignore.case = TRUE' will be ignored")
    if fixed and perl:
        warn("argument 'perl = TRUE' will be ignored")
    text = first_of(pattern, "pattern")
    return None if text is None else _known_pattern(text, perl and not fixed, fixed, ignore_case)


def _found(pattern: Pattern, data: Array) -> Array:
    """Whether each string has a match."""
    if pattern.is_literal:
        wanted = pattern.text
        return map_texts(lambda text: wanted in text, data, False, bool)
    return map_texts(pattern.compiled.search, data, False, bool)


def chosen(x: Value, found: Array, value: bool) -> Any:
    """What `grep` gives: the positions that were found, or the strings there."""
    if not value:
        return np.flatnonzero(found) + 1
    names = None if inherits(x, "POSIXlt") else names_of(x)
    return strings(character_of(x).data[found], None if names is None else names[found])


@builtin(f"grepl(pattern, x, {MATCH_FORMALS})", ignore=("useBytes",))
def grepl(pattern: Value, x: Value, ignore_case: bool, perl: bool, fixed: bool) -> Any:
    """Whether each string contains a match of a regular expression."""
    wanted = read_pattern(pattern, ignore_case, perl, fixed)
    if wanted is not None and type(x) is str:
        return wanted.compiled.search(x) is not None
    texts = character_of(x).data
    return filled(Logical, len(texts), Logical.na) if wanted is None else _found(wanted, texts)


def _declare_grep(name: str, gives_values: str) -> None:
    @builtin(
        f"{name}(pattern, x, ignore.case = FALSE, perl = FALSE, value = {gives_values},"
        " fixed = FALSE, useBytes = FALSE, invert = FALSE)",
        ignore=("useBytes",),
    )
    def grep(
        pattern: Value, x: Value, ignore_case: bool, perl: bool, value: bool, fixed: bool,
        invert: bool,
    ) -> Any:  # fmt: skip
        """The positions of the strings that match a regular expression, or those strings."""
        wanted, texts = read_pattern(pattern, ignore_case, perl, fixed), character_of(x)
        if wanted is None:
            kind = Character if value else Integer
            return filled(kind, len(texts), kind.na)
        return chosen(x, _found(wanted, texts.data) != invert, value)


_declare_grep("grep", "FALSE")
_declare_grep("grepv", "TRUE")


def _expander(replacement: str, perl: bool, groups: int) -> str | Callable[[Any], str]:
    """The text that replaces a match, or a function from the match to that text."""
    parts: list[tuple[str | int, Callable[[str], str]]] = []
    change = _CASE_CHANGES["E"]
    for token in _REPLACEMENT_TOKEN.finditer(replacement):
        escaped = token[1]
        if perl and escaped in _CASE_CHANGES:
            change = _CASE_CHANGES[escaped]
        elif escaped and escaped in "123456789":
            parts += [(int(escaped), change)] * (int(escaped) <= groups)
        else:
            parts.append((token[0] if escaped is None else escaped, str))
    if all(isinstance(part, str) for part, _ in parts):
        return "".join(str(part) for part, _ in parts)
    if len(parts) == 1 and parts[0][1] is str:
        return lambda match: match[parts[0][0]] or ""
    if all(case is str for _, case in parts):
        fields = (p.replace("%", "%%") if isinstance(p, str) else "%s" for p, _ in parts)
        template = "".join(fields)
        pick = itemgetter(*[part - 1 for part, _ in parts if isinstance(part, int)])
        return lambda match: template % pick(match.groups(""))
    return lambda match: "".join(
        [part if isinstance(part, str) else case(match[part] or "") for part, case in parts]
    )


@lru_cache(maxsize=256)
def _replacer(pattern: Pattern, replacement: str, every: bool) -> Callable[[str], str]:
    if pattern.fixed and not pattern.text:
        raise RError("zero-length pattern")
    if pattern.is_literal and (pattern.fixed or "\\" not in replacement):
        old, count = pattern.text, -1 if every else 1
        return lambda text: text.replace(old, replacement, count)
    compiled = pattern.compiled
    new = _expander(replacement, pattern.perl, compiled.groups)
    if not every or compiled.match("") is None:
        template = new.replace("\\", "\\\\") if isinstance(new, str) else new
        replace = compiled.sub
        return partial(replace, template) if every else lambda text: replace(template, text, 1)

    def replace_all(text: str) -> str:
        """R skips an empty match straight after another match."""
        pieces, end = [], -1
        for match in compiled.finditer(text):
            if match.end() != end:
                pieces += [text[max(end, 0) : match.start()], new(match) if callable(new) else new]
                end = match.end()
        return "".join(pieces) + text[max(end, 0) :]

    return replace_all


def _substitute(wanted: Pattern | None, replacement: Value, x: Value, every: bool) -> Value:
    new = first_of(replacement, "replacement")
    if wanted is None:
        return changed(x, lambda text: None)
    if new is None:
        search = wanted.compiled.search
        return changed(x, lambda text: None if search(text) else text)
    return changed(x, _replacer(wanted, new, every))


@builtin(f"sub(pattern, replacement, x, {MATCH_FORMALS})", ignore=("useBytes",))
def sub(
    pattern: Value, replacement: Value, x: Value, ignore_case: bool, perl: bool, fixed: bool
) -> Value:
    r"""Replace the first match in each string; "\\1" in the replacement is the first group."""
    return _substitute(read_pattern(pattern, ignore_case, perl, fixed), replacement, x, False)


@builtin(f"gsub(pattern, replacement, x, {MATCH_FORMALS})", ignore=("useBytes",))
def gsub(
    pattern: Value, replacement: Value, x: Value, ignore_case: bool, perl: bool, fixed: bool
) -> Value:
    r"""Replace every match in each string; "\\1" in the replacement is the first group."""
    return _substitute(read_pattern(pattern, ignore_case, perl, fixed), replacement, x, True)


def _split_by_search(compiled: Any, text: str, looks_back: bool) -> list[str]:
    """R searches what is left as if it were a whole string, and an empty match takes a letter."""
    pieces: list[str] = []
    start = 0
    while start < len(text):
        if looks_back:
            text, start = text[start:], 0
        match = compiled.search(text, start)
        if match is None:
            return [*pieces, text[start:]]
        pieces.append(text[start : match.start()] if match.end() > start else text[start])
        start = max(match.end(), start + 1)
    return pieces


@lru_cache(maxsize=256)
def _splitter(split: str | None, perl: bool, fixed: bool) -> Callable[[str], list[str]]:
    if split is None:
        return lambda text: [text]
    if not split:
        return list
    pattern = Pattern(split, perl, fixed)
    if not pattern.is_literal:
        compiled = pattern.compiled
        looks_back = re.search(r"(?<!\[)\^|\(\?<[=!]|\\[bB<>A]", split) is not None
        if looks_back or "(" in split or "\\K" in split or compiled.match(""):
            return partial(_split_by_search, compiled, looks_back=looks_back)
    split_all = methodcaller("split", split) if pattern.is_literal else compiled.split

    def split_plainly(text: str) -> list[str]:
        pieces = split_all(text)
        return pieces if pieces[-1] else pieces[:-1]

    return split_plainly


@builtin("strsplit(x, split, fixed = FALSE, perl = FALSE, useBytes = FALSE)", ignore=("useBytes",))
def strsplit(x: Value, split: Value, fixed: bool, perl: bool) -> RList:
    """A list with the pieces of each string; an empty `split` gives single characters."""
    if type(x) is str and (split is None or type(split) is str):
        return RList([Character(np.array(_splitter(split or "", perl, fixed)(x), object))])
    vector = boxed(x)
    if not isinstance(vector, Character):
        raise RError("non-character argument")
    splitters = [_splitter(each, perl, fixed) for each in to_strings(split).tolist() or [""]]
    pieces: list[str | None] = []
    ends = [0]
    for text, splitter in zip(vector.data.tolist(), cycle(splitters)):
        pieces += (None,) if text is None else splitter(text)
        ends.append(len(pieces))
    joined = np.fromiter(pieces, object, len(pieces))  # its slices cost less than new arrays
    return RList([Character(joined[a:b]) for a, b in pairwise(ends)], name_attrs(vector.names))
