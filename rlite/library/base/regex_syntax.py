"""R's two dialects of regular expression, translated for the `regex` package."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

import regex

from rlite.runtime.errors import RError
from rlite.runtime.evaluator import warn

_NAMED_CLASS = r"\[:\^?[a-z]+:\]"
_QUOTED = r"\\Q(?P<quoted>.*?)(?:\\E|\Z)"
_EXTENDED_TOKEN = re.compile(
    rf"{_QUOTED}|\\x\{{[0-9a-fA-F]+\}}|\\.|(?P<set>\[\^?\]?(?:{_NAMED_CLASS}|[^\]])*\])|\(\?|.",
    re.DOTALL,
)
_PERL_TOKEN = re.compile(
    rf"{_QUOTED}|\\x\{{[0-9a-fA-F]+\}}|\\.|(?P<set>\[\^?\]?(?:{_NAMED_CLASS}|\\.|[^\]])*\])|.",
    re.DOTALL,
)
_SET_MEMBER = re.compile(rf"{_NAMED_CLASS}|[\\\[]")
_HEX_ESCAPE = re.compile(r"\\x\{([0-9a-fA-F]+)\}")
_EXTENDED_ESCAPES = {r"\<": r"\m", r"\>": r"\M", r"\e": r"\x1b", "$": r"\Z"}
_PERL_ESCAPES = {r"\z": r"\Z", r"\Z": r"(?=\n?\Z)", r"\e": r"\x1b", r"\H": r"[^\h]"}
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
    members = _SET_MEMBER.sub(lambda m: m[0] if len(m[0]) > 1 else "\\" + m[0], text[1:])
    return "[" + members


def _from_extended(pattern: str) -> str:
    parts: list[str] = []
    depth = 0
    for match in _EXTENDED_TOKEN.finditer(pattern):
        token = match[0]
        if match["quoted"] is not None:
            token = regex.escape(match["quoted"])
        elif match["set"]:
            token = _extended_set(token)
        elif token in ("*", "+", "?") and (not parts or parts[-1] in ("(", "|", "^")):
            continue  # a repetition of nothing
        elif token == "(?" and pattern[match.end() : match.end() + 1] in ("=", "!", "<"):
            raise regex.error("Invalid regexp")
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
            return regex.escape(match["quoted"])  # type: ignore[no-any-return]
        return _PERL_ESCAPES.get(match[0], match[0])

    return _PERL_TOKEN.sub(translate, pattern.removeprefix("(*UCP)"))


@lru_cache(maxsize=512)
def compile_pattern(
    pattern: str, perl: bool = False, fixed: bool = False, ignore_case: bool = False
) -> Any:
    """A compiled pattern of the `regex` package that matches what R's would."""
    if fixed:
        return regex.compile(regex.escape(pattern))
    flags = regex.IGNORECASE if ignore_case else 0
    try:
        if perl:
            source = _from_perl(pattern)
            wants_unicode = re.search(r"\\[pPhHX]|\(\*UCP|[^\x00-\x7f]", pattern)
            flags |= 0 if wants_unicode else regex.ASCII
        else:
            source = _from_extended(pattern)
            # Of several alternatives POSIX takes the longest, where Perl takes the first.
            is_longest = "|" in source and not re.search(r"[*+?}]\?", source)
            flags |= regex.DOTALL | (regex.POSIX if is_longest else 0)
        return regex.compile(_HEX_ESCAPE.sub(lambda m: f"\\U{int(m[1], 16):08x}", source), flags)
    except (regex.error, OverflowError, RecursionError) as error:
        problem = getattr(error, "msg", "pattern is too large")
    if perl:
        warn(f"PCRE pattern compilation error\n\t'{problem}'")
        raise RError(f"invalid regular expression '{pattern}'")
    reason = _REASONS.get(problem, "Invalid regexp")
    warn(f"TRE pattern compilation error '{reason}'")
    raise RError(f"invalid regular expression '{pattern}', reason '{reason}'")
