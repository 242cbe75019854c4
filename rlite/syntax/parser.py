"""Reads R code, one top-level expression at a time."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import compress
from typing import Any, NamedTuple

from rlite.runtime.code import Call
from rlite.runtime.values import Value
from rlite.syntax.errors import BadSyntaxError, ParseError
from rlite.syntax.table import END, load_table
from rlite.syntax.tokens import Token, lex, significant_tokens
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


def _gatherer(parts: list[int]) -> Callable[[list[Any]], list[Any]] | None:
    """Picks from the values of a rule's parts those that count; None if all just stay."""
    if 2 not in parts:
        return None if all(parts) else lambda values: list(compress(values, parts))

    def gather(values: list[Any]) -> list[Any]:
        kept: list[Any] = []
        for use, value in zip(parts, values, strict=True):
            if use == 2 and not kept:
                kept = value  # a copy would make a long list take quadratic time
            elif use:
                kept += value if use == 2 else [value]
        return kept

    return gather


class _Automaton:
    """Runs the grammar's LALR table."""

    def __init__(self) -> None:
        table, builder = load_table(), Builder()
        self.pattern = re.compile(table["pattern"])
        self.states, self.accept = table["states"], table["accept"]
        self.rules = [
            (name, len(parts), _gatherer(parts), getattr(builder, method or "", None))
            for name, method, _, parts in table["rules"]
        ]
        self.is_unit = [stands_for and parts == [1] for *_, stands_for, parts in table["rules"]]
        self.after = cache(self._after)

    def _after(self, below: int, name: str, kind: str) -> int:
        """The state for a finished `name`, past the rules that would only rename it.

        A lone number is an atom, a postfix, and so on through every level of precedence.
        """
        while True:
            state = self.states[below][name]
            action = self.states[state].get(kind, 1)
            if action > 0 or not self.is_unit[-action]:
                return state
            name = self.rules[-action][0]

    def feed(self, stack: list[int], values: list[Any], kind: str, token: Token) -> bool:
        """Take in a token, or the end; False if it cannot stand here."""
        states, state = self.states, stack[-1]
        while (action := states[state].get(kind)) is not None:
            if action > 0:
                stack.append(action)
                values.append(token)
                return True
            name, size, gather, build = self.rules[-action]
            first = len(values) - size
            parts = values[first:] if gather is None else gather(values[first:])
            values[first:] = (build(parts) if build else parts,)
            state = self.after(stack[first], name, kind)
            stack[first + 1 :] = (state,)
        return kind == END and state == self.accept


_automaton = cache(_Automaton)


def _has_placeholder(expr: Value) -> bool:
    if isinstance(expr, Call):
        return any(map(_has_placeholder, (expr.function, *expr.args)))
    return expr is PLACEHOLDER


def _statements(text: str, keep_source: bool, first_line: int) -> Iterator[Statement]:
    automaton = _automaton()
    stack: list[int] = [1]
    values: list[Any] = []
    first: Any = None
    last: Any = None
    placeholder: Token | None = None

    def finish() -> Statement:
        end = last.start_pos + len(last)
        if not automaton.feed(stack, values, END, last):
            raise BadSyntaxError("unexpected end of input", end, True)
        if placeholder is not None and _has_placeholder(values[0]):
            raise BadSyntaxError("invalid use of pipe placeholder", placeholder.start_pos)
        return Statement(values[0], first.start_pos, end, first.line + first_line - 1)

    def source_from(start: int) -> str:
        """Asked when a function is reduced, at which time `last` is its last token."""
        return text[start : last.start_pos + len(last)]

    for token in significant_tokens(lex(text, automaton.pattern)):
        if (kind := token.type) == "TOP_END":
            yield finish()
            stack, values, placeholder = [1], [], None
            continue
        if not values:
            first = token
        if kind == "PLACEHOLDER":
            placeholder = token
        elif kind in ("FUNCTION", "BACKSLASH"):
            token.source_from = source_from if keep_source else None
        if not automaton.feed(stack, values, kind, token):
            found = _DESCRIPTIONS.get(kind, f"'{token}'")
            raise BadSyntaxError(f"unexpected {found}", token.start_pos)
        last = token
    if values:
        yield finish()


def statements(
    text: str, origin: str = "<text>", keep_source: bool = False, first_line: int = 1
) -> Iterator[Statement]:
    """The top-level expressions in turn; a `ParseError` comes only when its place is reached."""
    try:
        yield from _statements(text, keep_source, first_line)
    except BadSyntaxError as fault:
        raise ParseError(fault, text, origin, first_line) from None
    except RecursionError:
        too_deep = BadSyntaxError("an expression is nested too deeply", len(text))
        raise ParseError(too_deep, text, origin, first_line) from None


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
