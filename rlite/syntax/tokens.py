"""Text as tokens, with reserved words told apart and only the newlines that end an expression."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from rlite.syntax.errors import BadSyntaxError
from rlite.syntax.literals import CONSTANTS, KEYWORDS
from rlite.syntax.table import NO_TOKEN

MAX_NESTING = 1000

_WORDS = {word: word.upper() for word in KEYWORDS} | dict.fromkeys(CONSTANTS, "CONSTANT")
_WORDS |= {"else": "_ELSE", "in": "_IN", "NULL": "NULL"}
_TAKES_HEADER = frozenset(("IF", "FOR", "WHILE", "FUNCTION", "BACKSLASH"))
_OPENERS = {"_LPAREN": "(", "LBRACKET": "[", "LBRACKET2": "[[", "LBRACE": "{"}
_CLOSERS = frozenset(("_RPAREN", "_RBRACKET", "_RBRACE"))
_ENDS_OPERAND = _CLOSERS | frozenset(
    ("NAME", "STRING", "NUMBER", "NULL", "CONSTANT", "BREAK", "NEXT", "PLACEHOLDER")
)


class Token(str):
    __slots__ = ("line", "source_from", "start_pos", "type")
    type: str
    start_pos: int
    line: int
    source_from: Any  # of `function`: gives its text, or None


def lex(text: str, pattern: re.Pattern[str]) -> Iterator[Token]:
    line = 1
    for match in pattern.finditer(text):
        kind: Any = match.lastgroup
        start = match.end(1)
        if not (token := Token(text[start : match.end()])):
            if kind == NO_TOKEN:
                return
            raise BadSyntaxError("unexpected input", start)
        token.type, token.start_pos, token.line = kind, start, line
        if "\n" in token:
            line += token.count("\n")
        yield token


def significant_tokens(tokens: Iterator[Token]) -> Iterator[Token]:
    """Tokens for the parser. One of type "TOP_END" follows each top-level expression."""
    brackets: list[str] = []  # "h" for the parenthesis after `if`, `for`, `while` or `function`
    previous, complete = "", False
    held: Token | None = None  # a newline in braces, which an `else` after it cancels
    for token in tokens:
        kind = token.type
        if kind == "NAME":
            kind = token.type = _WORDS.get(token, kind)
        elif kind == "NEWLINE":
            if complete and not brackets:
                token.type, complete = "TOP_END", False
                yield token
            elif complete and brackets[-1] == "{":
                token.type, held = "_END", token
            continue
        elif kind == "SEMICOLON":
            token.type = "_END" if brackets or not complete else "TOP_END"
        elif kind == "UNCLOSED":
            raise BadSyntaxError("unexpected INCOMPLETE_STRING", token.start_pos, True)
        if held is not None and kind != "_ELSE":
            yield held
        held, complete = None, kind in _ENDS_OPERAND
        if kind in _OPENERS:
            brackets += "h" if previous in _TAKES_HEADER else _OPENERS[kind]
            if len(brackets) > MAX_NESTING:
                problem = f"contextstack overflow: brackets are nested over {MAX_NESTING} deep"
                raise BadSyntaxError(problem, token.start_pos)
        elif kind in _CLOSERS and brackets and brackets.pop() == "h":
            complete = False
        previous = kind
        yield token
