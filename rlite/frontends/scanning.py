"""Reads code that is still being typed. Unlike the parser it accepts anything, and loads fast."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

NAME = r"(?:[^\W\d_]|\.(?!\d))[\w.]*"
_TOKEN = re.compile(
    r"(?P<comment>#.*)"
    r"|(?P<string>[rR](?P<quote>['\"])(?P<dashes>-*)[(\[{][\s\S]*?[)\]}](?P=dashes)(?P=quote)"
    r"|\"(?:[^\"\\]|\\[\s\S])*+\"|'(?:[^'\\]|\\[\s\S])*+')"
    rf"|(?P<name>{NAME}|`[^`]*`)"
    r"|(?P<unclosed>[\"'`][\s\S]*)"
    r"|(?P<number>0[xX][0-9a-fA-F]+L?|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?[Li]?)"
    r"|(?P<operator>%[^%\n]*%|<<?-|->>?|\|>|:::?|[<>=!]=|&&|\|\||[-+*/^<>=!&|~:$@?\\])"
    r"|(?P<space>\s+)|(?P<other>.)"
)


class Token(NamedTuple):
    kind: str  # the name of a group in `_TOKEN`
    text: str


class OpenBracket(NamedTuple):
    """A bracket that is not closed yet, the name before it, and the tokens after it."""

    bracket: str
    name: str
    inside: list[Token]


def tokens(code: str) -> Iterator[Token]:
    return (Token(match.lastgroup or "", match[0]) for match in _TOKEN.finditer(code))


def open_brackets(code: str) -> list[OpenBracket]:
    """The brackets that are open at the end of the code, outermost first."""
    stack: list[OpenBracket] = []
    name = ""
    for token in tokens(code):
        if token.text in ("(", "[", "{"):
            stack.append(OpenBracket(token.text, name, []))
        elif token.text in (")", "]", "}"):
            del stack[-1:]
        elif token.kind in ("space", "comment"):
            continue
        elif stack:
            stack[-1].inside.append(token)
        name = token.text.strip("`") if token.kind == "name" else name if token.text == "[" else ""
    return stack


def last_token(code: str) -> Token:
    return [Token("space", ""), *tokens(code)][-1]
