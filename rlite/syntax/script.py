"""A script being read from top to bottom."""

from __future__ import annotations

from collections.abc import Iterator

from rlite.syntax.errors import ParseError
from rlite.syntax.parser import Statement, statements


class Script:
    """Gives statements in turn. As in R, one of them may read the lines after it as data."""

    def __init__(self, code: str, origin: str, first_line: int = 1) -> None:
        self.code = code.replace("\r\n", "\n")
        self.origin = origin
        self._first_line = first_line
        self._shown = self._end = 0  # offsets after the lines echoed, and the last statement
        self._statements: Iterator[Statement] | None = None

    def next_statement(self, keep_source: bool) -> Statement | None:
        """None at the end. After a `ParseError`, reading goes on from the next line."""
        if self._statements is None:
            self._skip(self._end)
            self._statements = statements(self.code, self.origin, keep_source, self._first_line)
        try:
            statement = next(self._statements, None)
        except ParseError as error:
            self._end = len(self.code) if error.incomplete else self._after_line(error.offset)
            self._statements = None
            raise
        self._end = statement.end if statement else len(self.code)
        return statement

    def _after_line(self, offset: int) -> int:
        return self.code.find("\n", offset) + 1 or len(self.code)

    def _skip(self, offset: int) -> None:
        self._first_line += self.code.count("\n", 0, offset)
        self.code, self._shown, self._end = self.code[offset:], 0, 0

    def read_line(self, prompt: str) -> str | None:
        """The next line as data; None at the end."""
        start = self._end if self._statements is None else self._after_line(self._end)
        self._statements, self._end = None, self._after_line(start)
        return self.code[start : self._end].removesuffix("\n") if start < len(self.code) else None

    def as_typed(self, statement: Statement, prompt: str, continuation: str) -> list[str]:
        """The lines up to a statement's last that are not yet shown, each after its prompt."""
        start = self._shown
        if statement.end <= start:
            return []
        self._shown = self._after_line(statement.end)
        before = self.code.count("\n", start, statement.start)
        lines = self.code[start : self._shown].removesuffix("\n").split("\n")
        return [(prompt if n <= before else continuation) + line for n, line in enumerate(lines)]
