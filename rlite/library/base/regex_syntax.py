"""R's two dialects of regular expression, translated for Python."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

from rlite.library.base.regex_guards import guarded, needed_letters
from rlite.runtime.errors import RError
from rlite.runtime.evaluator import warn
from rlite.runtime.texts import texts_of
from rlite.runtime.values import Character, Value

_SPECIAL = re.compile(r"[\\|()\[{^$*+?.]")
_NAMED_CLASS = r"\[:\^?[a-z]+:\]"
_SINGLE = r"(?s)\\Q(?P<quoted>.*?)(?:\\E|\Z)|\\x\{[0-9a-fA-F]+\}|\\."
_EXTENDED_TOKEN = rf"{_SINGLE}|(?P<set>\[\^?\]?(?:{_NAMED_CLASS}|[^\]])*\])|\(\?|."
_PERL_TOKEN = rf"{_SINGLE}|(?P<set>\[\^?\]?(?:{_NAMED_CLASS}|\\.|[^\]])*\])|."
_SET_MEMBER = rf"{_NAMED_CLASS}|[\\\[]"
# Set syntax that `re` lacks, and repeated groups, on which it can take exponential time.
_BEYOND_RE = re.compile(r"\[[:\[]|--|&&|~~|\|\||\)[+*{]")
LONG_STRING = 1000  # letters, from which a search that starts over at each one is felt
LONG_TEXT = 10_000  # letters in one string, from which numpy repays its calls
_HEX_ESCAPE = r"\\x\{([0-9a-fA-F]+)\}"
_EXTENDED_ESCAPES = {r"\<": r"\m", r"\>": r"\M", r"\e": r"\x1b", "$": r"\Z"}
_VERTICAL = r"\n-\r\x85\u2028\u2029"
_PERL_ESCAPES = {
    r"\v": f"[{_VERTICAL}]",
    r"\z": r"\Z",
    r"\Z": r"(?=\n?\Z)",
    r"\e": r"\x1b",
    r"\H": r"[^\h]",
}
_REASONS = {
    "missing )": "Missing ')'",
    "unterminated character set": "Missing ']'",
    "bad escape (end of pattern)": "Trailing backslash",
    "bad character range": "Invalid character range",
    "unknown property": "Unknown character class name",
    "multiple repeat": "Invalid use of repetition operators",
}


def _extended_set(text: str) -> str:
    """Within brackets a backslash is an ordinary character."""
    members = re.sub(_SET_MEMBER, lambda m: m[0] if len(m[0]) > 1 else "\\" + m[0], text[1:])
    return "[" + members


def _from_extended(pattern: str) -> str:
    parts: list[str] = []
    depth = 0
    for match in re.finditer(_EXTENDED_TOKEN, pattern):
        token = match[0]
        if match["quoted"] is not None:
            token = re.escape(match["quoted"])
        elif match["set"]:
            token = _extended_set(token)
        elif token in ("*", "+", "?") and (not parts or parts[-1] in ("(", "|", "^")):
            continue  # a repetition of nothing
        elif token == "(?" and pattern[match.end() : match.end() + 1] in ("=", "!", "<"):
            raise re.error("Invalid regexp")
        elif token == ")" and not depth:
            token = r"\)"
        elif token[0] == "\\" and token[1:].isalpha() and token[1] not in "abBdDefnrsStwWx":
            token = token[1]
        depth += (token[0:1] == "(") - (token == ")")
        parts.append(_EXTENDED_ESCAPES.get(token, token))
    return "".join(parts)


def _from_perl(pattern: str) -> str:
    def translate(match: re.Match[str]) -> str:
        if match["quoted"] is not None:
            return re.escape(match["quoted"])
        if match["set"]:
            return re.sub(r"\\.", lambda m: _VERTICAL if m[0] == r"\v" else m[0], match[0])
        return _PERL_ESCAPES.get(match[0], match[0])

    return re.sub(_PERL_TOKEN, translate, pattern.removeprefix("(*UCP)"))


def compiled_source(
    source: str, flags: str, is_longest: bool = False, for_bytes: bool = False
) -> Any:
    """By `re`, which is faster, unless the pattern needs what only `regex` has."""
    if "\\x{" in source:
        source = re.sub(_HEX_ESCAPE, lambda match: f"\\U{int(match[1], 16):08x}", source)
    source = f"(?{flags}){source}" if flags else source
    code: Any = source.encode() if for_bytes else source
    if not (is_longest or _BEYOND_RE.search(source)):
        with suppress(re.error):
            return re.compile(code)
    import regex

    try:
        return regex.compile(code, regex.POSIX if is_longest else 0)
    except regex.error as error:
        raise re.error(error.msg) from None


def translated(pattern: Pattern) -> tuple[str, str, bool]:
    """Python's source for a pattern, its flags, and whether it must seek the longest match."""
    source, flags, is_longest = _translated(pattern)
    return guarded(source) if pattern.is_guarded else source, flags, is_longest


def _translated(pattern: Pattern) -> tuple[str, str, bool]:
    text, flags = pattern.text, "i" * pattern.ignore_case
    if pattern.is_literal:
        return re.escape(text), "", False
    if pattern.perl:
        wants_unicode = not text.isascii() or re.search(r"\\[pPhHX]|\(\*UCP", text)
        return _from_perl(text), flags + "a" * (not wants_unicode), False
    # Of several alternatives POSIX takes the longest, where Perl takes the first.
    if not any(map(_SPECIAL.search, words := text.split("|"))):
        return "|".join(map(re.escape, sorted(words, key=len, reverse=True))), flags, False
    source = _from_extended(text)
    return source, flags + "s", "|" in source and not re.search(r"[*+?}]\?", source)


def has_long_string(x: Value) -> bool:
    if isinstance(x, Character):
        return texts_of(x).longest() >= LONG_STRING
    return isinstance(x, str) and len(x) >= LONG_STRING


class Pattern:
    """A pattern with the choice of how to read it."""

    def __init__(
        self,
        text: str,
        perl: bool = False,
        fixed: bool = False,
        ignore_case: bool = False,
        is_guarded: bool = False,
    ) -> None:
        self.is_guarded = is_guarded
        self.text, self.perl, self.fixed, self.ignore_case = text, perl, fixed, ignore_case
        self.is_literal = fixed or not (ignore_case or _SPECIAL.search(text))

    @cached_property
    def compiled(self) -> Any:
        """A compiled pattern that matches what R's would."""
        try:
            return compiled_source(*translated(self))
        except (re.error, OverflowError, RecursionError) as error:
            problem = getattr(error, "msg", "pattern is too large")
        if self.perl:
            warn(f"PCRE pattern compilation error\n\t'{problem}'")
            raise RError(f"invalid regular expression '{self.text}'")
        reason = _REASONS.get(problem, "Invalid regexp")
        warn(f"TRE pattern compilation error '{reason}'")
        raise RError(f"invalid regular expression '{self.text}', reason '{reason}'")

    @cached_property
    def search(self) -> Callable[[str], Any]:
        """That of `compiled`; in long strings it first looks for letters that a match needs."""
        search = self.compiled.search
        if not self.is_guarded or self.ignore_case:
            return search
        needed = needed_letters(_translated(self)[0])
        return lambda text: search(text) if all(map(text.__contains__, needed)) else None

    @cached_property
    def may_be_slow(self) -> bool:
        """Whether a search can take time that grows with the square of a string's length."""
        return not self.is_literal and guarded(source := _translated(self)[0]) != source

    def suited_to(self, x: Value) -> Pattern:
        """The same pattern, in a form that is slower on short strings but safe on long ones."""
        if not (self.may_be_slow and has_long_string(x)):
            return self
        return known_pattern(self.text, self.perl, self.fixed, self.ignore_case, True)

    @cached_property
    def may_be_empty(self) -> bool:
        """Whether a match may have no letters, judged by some trials; then R and Python differ."""
        matches = (
            match for trial in ("", "a", "1", "a1 A._ ") for match in self.compiled.finditer(trial)
        )
        return not all(match[0] for match in matches)


known_pattern = lru_cache(maxsize=512)(Pattern)  # so that a loop compiles each just once
