"""Finding and replacing by a pattern: `grep` and `sub`."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any

import numpy as np

from rlite.library.api import RError, Value, builtin, warn
from rlite.library.base.joined_patterns import found_in, replaced_in, replaced_in_long
from rlite.library.base.regex_syntax import LONG_TEXT, Pattern, known_pattern
from rlite.library.base.simple_patterns import Template
from rlite.library.base.text_values import (
    MANY_FOR_PATTERNS,
    Rewrite,
    as_bytes,
    changed,
    character_of,
    first_of,
    from_bytes,
    map_texts,
)
from rlite.runtime.attributes import inherits, names_of
from rlite.runtime.build import filled, strings
from rlite.runtime.repeats import LONG
from rlite.runtime.subset import take
from rlite.runtime.values import Array, Character, Integer, Logical

MATCH_FORMALS = "ignore.case = FALSE, perl = FALSE, fixed = FALSE, useBytes = FALSE"
_CASE_CHANGES: dict[str, Callable[[str], str]] = {"U": str.upper, "L": str.lower, "E": str}


def read_pattern(
    pattern: Value, x: Value, ignore_case: bool, perl: bool, fixed: bool
) -> Pattern | None:
    """The pattern that the arguments describe, for a search of `x`; None if it is NA."""
    if fixed and ignore_case:
        warn("argument 'ignore.case = TRUE' will be ignored")
    if fixed and perl:
        warn("argument 'perl = TRUE' will be ignored")
    text = pattern if type(pattern) is str else first_of(pattern, "pattern")
    if text is None:
        return None
    known = known_pattern(text, perl and not fixed, fixed, ignore_case)
    return known.suited_to(x) if known.may_be_slow else known


def _found(pattern: Pattern, x: Character) -> Array:
    """Whether each string has a match."""
    if pattern.is_literal and len(x) < LONG and None not in (texts := x.data.tolist()):
        return np.frombuffer(bytearray([pattern.text in text for text in texts]), bool)
    return map_texts(pattern.search, x, False, bool, partial(found_in, pattern))


def chosen(x: Value, found: Array, value: bool) -> Any:
    """What `grep` gives: the positions that were found, or the strings there."""
    if not value:
        return Integer(found.nonzero()[0].astype(np.int32) + np.int32(1))
    names = None if inherits(x, "POSIXlt") else names_of(x)
    if names is None and not (vector := character_of(x)).attrs:
        return take(vector, found.nonzero()[0])
    return strings(character_of(x).data[found], None if names is None else names[found])


@builtin(f"grepl(pattern, x, {MATCH_FORMALS})")
def grepl(
    pattern: Value, x: Value, ignore_case: bool, perl: bool, fixed: bool, usebytes: bool
) -> Any:
    """Whether each string contains a match of a regular expression."""
    if usebytes:
        pattern, x = as_bytes(pattern), as_bytes(x)
    wanted = read_pattern(pattern, x, ignore_case, perl, fixed)
    if wanted is not None and type(x) is str:
        return wanted.text in x if wanted.is_literal else wanted.search(x) is not None
    texts = character_of(x)
    if wanted is None:
        return filled(Logical, len(texts), Logical.na)
    return Logical(_found(wanted, texts).view(np.int8))


def _declare_grep(name: str, gives_values: str) -> None:
    @builtin(
        f"{name}(pattern, x, ignore.case = FALSE, perl = FALSE, value = {gives_values},"
        " fixed = FALSE, useBytes = FALSE, invert = FALSE)"
    )
    def grep(
        pattern: Value, x: Value, ignore_case: bool, perl: bool, value: bool, fixed: bool,
        usebytes: bool, invert: bool,
    ) -> Any:  # fmt: skip
        """The positions of the strings that match a regular expression, or those strings."""
        texts = character_of(as_bytes(x) if usebytes else x)
        pattern = as_bytes(pattern) if usebytes else pattern
        wanted = read_pattern(pattern, texts, ignore_case, perl, fixed)
        if wanted is None:
            kind = Character if value else Integer
            return filled(kind, len(texts), kind.na)
        found = _found(wanted, texts)
        return chosen(x, ~found if invert else found, value)


_declare_grep("grep", "FALSE")
_declare_grep("grepv", "TRUE")


def _template(replacement: str, perl: bool, groups: int) -> Template:
    parts: list[tuple[str | int, Callable[[str], str]]] = []
    change = _CASE_CHANGES["E"]
    for token in re.finditer(r"(?s)\\(.?)|[^\\]+", replacement):
        escaped = token[1]
        if perl and escaped in _CASE_CHANGES:
            change = _CASE_CHANGES[escaped]
        elif escaped and escaped in "123456789":
            parts += [(int(escaped), change)] * (int(escaped) <= groups)
        else:
            parts.append((token[0] if escaped is None else escaped, str))
    return parts


def _expander(parts: Template) -> str | Callable[[Any], str]:
    """The text that replaces a match, or a function from the match to that text."""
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


def _replace_all(compiled: Any, new: str | Callable[[Any], str], text: str) -> str:
    """R skips an empty match straight after another match."""
    pieces, start, end = [], 0, -1
    while start <= len(text) and (match := compiled.search(text, start)):
        start = match.end() + (not match[0])
        if match.end() != end:
            pieces += [text[max(end, 0) : match.start()], new(match) if callable(new) else new]
            end = match.end()
    return "".join(pieces) + text[max(end, 0) :]


@lru_cache(maxsize=256)
def _replacers(
    pattern: Pattern, replacement: str, every: bool
) -> tuple[Callable[[str], str], Rewrite | None]:
    """What does the work for one string, and for many."""
    if pattern.fixed and not pattern.text:
        raise RError("zero-length pattern")
    if pattern.is_literal and (pattern.fixed or "\\" not in replacement):
        old, count = pattern.text, -1 if every else 1
        together = partial(replaced_in, pattern, [(replacement, str)], every)
        return lambda text: text.replace(old, replacement, count), together
    compiled = pattern.compiled
    template = _template(replacement, pattern.perl, compiled.groups)
    new = _expander(template)
    if every and pattern.may_be_empty:
        return partial(_replace_all, compiled, new), None
    new = new.replace("\\", "\\\\") if isinstance(new, str) else new
    replace = partial(compiled.sub, new) if every else lambda text: compiled.sub(new, text, 1)

    def replace_in_any(text: str) -> str:
        done = replaced_in_long(pattern, template, text) if len(text) > LONG_TEXT else None
        return replace(text) if done is None else done

    return replace_in_any if every else replace, partial(replaced_in, pattern, template, every)


def _declare_substitution(name: str, every: bool, summary: str) -> None:
    def substitute(
        pattern: Value, replacement: Value, x: Value, ignore_case: bool, perl: bool, fixed: bool,
        usebytes: bool,
    ) -> Value:  # fmt: skip
        if usebytes:
            pattern, replacement, x = map(as_bytes, (pattern, replacement, x))
            return from_bytes(substitute(pattern, replacement, x, ignore_case, perl, fixed, False))
        wanted = read_pattern(pattern, x, ignore_case, perl, fixed)
        new = first_of(replacement, "replacement")
        if wanted is None:
            return changed(x, lambda text: None)
        if new is None:
            search = wanted.compiled.search
            return changed(x, lambda text: None if search(text) else text)
        replace, together = _replacers(wanted, new, every)
        if type(x) is str:
            return replace(x)
        return changed(x, replace, together, many=MANY_FOR_PATTERNS)

    substitute.__doc__ = rf'{summary} in each string; "\\1" in the replacement is the first group.'
    builtin(f"{name}(pattern, replacement, x, {MATCH_FORMALS})")(substitute)


_declare_substitution("sub", False, "Replace the first match")
_declare_substitution("gsub", True, "Replace every match")
