"""Reads R code, one top-level expression at a time."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs
from lark import Lark, Token, UnexpectedCharacters, UnexpectedToken

from rlite.runtime.values import Call, Value
from rlite.syntax.errors import BadSyntaxError, ParseError
from rlite.syntax.tokens import significant_tokens
from rlite.syntax.tree import PLACEHOLDER, Builder

_DESCRIPTIONS = {
    "NAME": "symbol",
    "STRING": "string constant",
    "NUMBER": "numeric constant",
    "CONSTANT": "numeric constant",
    "SPECIAL": "SPECIAL",
    "LEFT_ASSIGN": "assignment",
    "PLACEHOLDER": "input",
}


class Statement(NamedTuple):
    """A top-level expression, with its offsets in the text and its first line."""

    expr: Value
    start: int
    end: int
    line: int


class _KeepLayoutTokens:
    """A do-nothing post-lexer: naming these terminals stops lark from dropping them as unused."""

    always_accept = ("NEWLINE", "SEMICOLON", "UNCLOSED")

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        return stream


@cache
def _lark() -> Lark:
    package = Path(__file__).parent.parent
    grammar = package / "grammar" / "r.lark"  # where the wheel has it
    if not grammar.exists():
        grammar = package.parent / "grammar" / "r.lark"
    options: dict[str, Any] = {"parser": "lalr", "lexer": "basic", "maybe_placeholders": False}
    options |= {"transformer": Builder(), "postlex": _KeepLayoutTokens()}
    try:
        folder = platformdirs.user_cache_path("rlite", ensure_exists=True)
        options["cache"] = str(folder / f"parser-{sys.implementation.cache_tag}.cache")
    except OSError:
        pass  # with no cache folder, the table is built at each start
    return Lark(grammar.read_text(encoding="utf-8"), **options)


def _has_placeholder(expr: Value) -> bool:
    if isinstance(expr, Call):
        return any(map(_has_placeholder, (expr.function, *expr.args)))
    return expr is PLACEHOLDER


def _statements(text: str, keep_source: bool, first_line: int) -> Iterator[Statement]:
    lark = _lark()
    parser: Any = None
    first: Any = None
    last: Any = None
    placeholder: Token | None = None

    def finish() -> Statement:
        try:
            expr = parser.feed_eof(last)
        except UnexpectedToken:
            raise BadSyntaxError("unexpected end of input", last.end_pos, True) from None
        if placeholder is not None and _has_placeholder(expr):
            raise BadSyntaxError("invalid use of pipe placeholder", placeholder.start_pos or 0)
        return Statement(expr, first.start_pos, last.end_pos, first.line + first_line - 1)

    try:
        for token in significant_tokens(lark.lex(text)):
            if token.type == "TOP_END":
                yield finish()
                parser = placeholder = None
                continue
            if parser is None:
                parser, first = lark.parse_interactive(""), token
            if token.type == "PLACEHOLDER":
                placeholder = token
            elif keep_source and token.type in ("FUNCTION", "BACKSLASH"):
                # Asked when the function is reduced, at which time `last` is its last token.
                token.value = lambda start: text[start : last.end_pos]  # noqa: B023
            parser.feed_token(token)
            last = token
    except UnexpectedCharacters as error:
        raise BadSyntaxError("unexpected input", error.pos_in_stream or 0) from None
    except UnexpectedToken as error:
        found = _DESCRIPTIONS.get(error.token.type, f"'{error.token}'")
        raise BadSyntaxError(f"unexpected {found}", error.token.start_pos or 0) from None
    if parser is not None:
        yield finish()


def statements(
    text: str, origin: str = "<text>", keep_source: bool = False, first_line: int = 1
) -> Iterator[Statement]:
    """The top-level expressions in turn; a `ParseError` comes only when its place is reached."""
    try:
        yield from _statements(text, keep_source, first_line)
    except BadSyntaxError as fault:
        raise ParseError(fault, text, origin, first_line) from None


def parse(text: str, origin: str = "<text>", keep_source: bool = False) -> list[Value]:
    return [statement.expr for statement in statements(text, origin, keep_source)]


def parse_one(text: str) -> Any:
    """The expression in text that is known to hold just one."""
    (expr,) = parse(text)
    return expr


def is_incomplete(text: str) -> bool:
    """Whether the text is unfinished, rather than complete or wrong."""
    try:
        parse(text)
    except ParseError as error:
        return error.incomplete
    return False
