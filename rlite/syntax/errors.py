"""Syntax errors."""

from __future__ import annotations

from rlite.runtime.errors import RError


class BadSyntaxError(Exception):
    """A fault at an offset in the text; the parser turns it into a `ParseError`."""

    def __init__(self, problem: str, offset: int, incomplete: bool = False) -> None:
        self.problem = problem
        self.offset = offset
        self.incomplete = incomplete


class ParseError(RError):
    """Text that is not R. It is `incomplete` if more text could mend it."""

    def __init__(self, fault: BadSyntaxError, text: str, origin: str, first_line: int = 1) -> None:
        start = text.rfind("\n", 0, fault.offset) + 1
        self.problem = fault.problem
        self.incomplete = fault.incomplete
        self.offset = fault.offset
        self.line = text.count("\n", 0, start) + first_line
        self.column = fault.offset - start + 1
        skipped = max(self.column - 70, 0)
        shown = text[start + skipped : start + skipped + 100].partition("\n")[0].replace("\t", " ")
        margin = f"{self.line}: "
        caret = " " * (len(margin) + self.column - 1 - skipped) + "^"
        where = f"{origin}:{self.line}:{self.column}"
        super().__init__(f"{where}: {fault.problem}\n{margin}{shown}\n{caret}")
