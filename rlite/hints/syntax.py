"""Hints about code that does not parse."""

from __future__ import annotations

import re
import unicodedata

from rlite.syntax.errors import ParseError
from rlite.syntax.typography import TYPED_AS

_VALUES = ("symbol", "numeric constant", "string constant")


def _line_and_place(error: ParseError) -> tuple[str, int]:
    """The line as the message shows it, and where its caret points."""
    *_, numbered, caret = error.message.split("\n")
    margin = len(f"{error.line}: ")
    return numbered[margin:], len(caret) - 1 - margin


def hint_for(error: ParseError) -> str | None:
    """A hint from the text around the fault."""
    line, place = _line_and_place(error)
    before, rest, problem = line[:place], line[place:], error.problem
    if odd := next((letter for letter in rest[:1] + before[-1:] if letter in TYPED_AS), None):
        plain = TYPED_AS[odd].strip() or "a plain space, or nothing,"
        return (
            f"`{odd}` is a typographic character ({unicodedata.name(odd).lower()}), as in text "
            f"copied from a PDF. Type {plain} instead."
        )
    if before.rstrip().endswith("''"):
        return "Two apostrophes ('') make an empty string. Type one double quote (\") instead."
    if "in character string" in problem:
        return "In a string a backslash starts an escape. In a path write / or \\\\ instead."
    if problem == "unexpected '='":
        if before.rstrip()[-1:] in ("<", ">", "!") or rest[1:2] in ("<", ">"):
            return "The comparisons are written <=, >= and !=, with no space inside."
        return "To compare, write == with two equals signs."
    if problem == "unexpected '>'" and not before.strip():
        return "Leave out the > at the start of the line: it is R's prompt."
    if problem == "unexpected 'else'":
        return "Outside braces, `else` must be on the line where the `if` part ends: } else {"
    if problem == "unexpected symbol" and re.search(r"(?<![\w.])[\d.]+$", before):
        return "To multiply, write * between the number and the name."
    is_value = problem.removeprefix("unexpected ") in _VALUES
    if is_value and before.count("(") > before.count(")") and before.endswith(" "):
        return "A comma may be missing before the mark."
    if problem == "unexpected string constant" and (name := re.fullmatch(r"\s*([\w.]+) +", before)):
        return f"A function's arguments go in brackets: {name[1]}( ... )."
    if problem == "unexpected ','" and re.search(r"(?:<-|=) *\([^()]*$", before):
        return "To make a vector, write c( ... )."
    return None
