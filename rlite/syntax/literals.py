"""Names, strings and numbers as they are written in code."""

from __future__ import annotations

import re
import unicodedata

from rlite.runtime.build import to_value
from rlite.runtime.number_text import parse_number
from rlite.runtime.values import MAX_INTEGER, NA, NA_INT, NA_REAL, NA_STRING, Complex, Value
from rlite.syntax.errors import BadSyntaxError

CONSTANTS: dict[str, Value] = {
    "NULL": None,
    "TRUE": True,
    "FALSE": False,
    "NA": NA,
    "NA_integer_": NA_INT,
    "NA_real_": NA_REAL,
    "NA_character_": NA_STRING,
    "NA_complex_": to_value(Complex.na),
    "Inf": float("inf"),
    "NaN": float("nan"),
}
KEYWORDS = ("if", "else", "for", "in", "while", "repeat", "function", "break", "next")
RESERVED = frozenset((*KEYWORDS, *CONSTANTS))

_NAME = re.compile(r"(?:[^\W\d_]|\.(?![0-9]))[\w.\u0300-\u036f\u0900-\u0dff\u0e31-\u0e4e]*")
_CONTROL = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_ESCAPE_OF = {character: "\\" + letter for letter, character in _CONTROL.items()}
_ESCAPE = (  # compiled only for a script that has one
    r"\\(?:(?P<octal>[0-7]{1,3})|x(?P<byte>[0-9a-fA-F]{1,2})|[uU]\{(?P<braced>[0-9a-fA-F]{1,8})\}"
    r"|u(?P<short>[0-9a-fA-F]{1,4})|U(?P<long>[0-9a-fA-F]{1,8})|(?P<other>[\s\S]))"
)


def is_valid_name(name: str) -> bool:
    """Whether a name needs no backticks."""
    return _NAME.fullmatch(name) is not None and name not in RESERVED


def read_number(text: str) -> Value:
    number = parse_number(text.rstrip("Li")) or 0.0
    if text[-1] == "i":
        return to_value(complex(0, number))
    is_integer = text[-1] == "L" and number <= MAX_INTEGER and number == int(number)
    return int(number) if is_integer else number


def read_string(text: str, offset: int) -> str:
    """The value of a quoted or raw string, or of a name in backticks."""
    if text[0] in "rR":
        margin = len(text) - len(text[2:].lstrip("-"))
        return text[margin + 1 : -margin]
    if "\\" not in text:
        return text[1:-1]

    def unescape(match: re.Match[str]) -> str:
        kind, at = match.lastgroup or "", offset + match.end()
        body = match[kind]
        if kind == "other":
            if body in "xuU":
                raise BadSyntaxError(f"'\\{body}' used without hex digits in character string", at)
            if body not in "abfnrtv\\\"'` \n":
                problem = f"'\\{body}' is an unrecognized escape in character string"
                raise BadSyntaxError(problem, at)
            return _CONTROL.get(body, body)
        code = int(body, 8 if kind == "octal" else 16)
        if code == 0:
            raise BadSyntaxError("nul character not allowed", at)
        if code > (0xFF if kind == "octal" else 0x10FFFF) or 0xD800 <= code <= 0xDFFF:
            raise BadSyntaxError("invalid escape in character string", at)
        return chr(0xDC00 + code if kind in ("octal", "byte") and code > 127 else code)

    value = re.sub(_ESCAPE, unescape, text[1:-1])
    # Bytes written one by one may spell UTF-8.
    return value.encode("utf-8", "surrogateescape").decode("utf-8", "surrogateescape")


def _escape(character: str) -> str:
    code = ord(character)
    if 0xDC80 <= code <= 0xDCFF:
        return f"\\x{code - 0xDC00:02x}"
    if code < 32 or code == 127:
        return _ESCAPE_OF.get(character, f"\\{code:03o}")
    if unicodedata.category(character) in ("Cc", "Cn", "Cs", "Zl", "Zp"):
        return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"
    return character


def quote_string(text: str, quote: str = '"') -> str:
    """Text with its escapes written out, between `quote` marks, which may be empty."""
    text = text.replace("\\", "\\\\")
    if not text.isprintable():
        text = "".join(map(_escape, text))
    return quote + text.replace(quote, "\\" + quote) + quote if quote else text


def quote_name(name: str) -> str:
    """A name, in backticks if it needs them."""
    return name if not name or is_valid_name(name) else quote_string(name, "`")
