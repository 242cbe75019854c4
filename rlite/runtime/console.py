"""A session's output and input."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from rlite.runtime.evaluator import current

Writer = Callable[[str], object]


class Console:
    """Where text goes. `sinks` and `error_sinks` are stacks of diversions, innermost last."""

    def __init__(
        self, write: Writer, write_error: Writer, read: Callable[[str], str | None]
    ) -> None:
        self.sinks: list[Writer] = [write]
        self.error_sinks: list[Writer] = [write_error]
        self.read_line = read  # takes a prompt; None at the end of input

    def write(self, text: str) -> None:
        self.sinks[-1](text)

    def line(self, text: str = "") -> None:
        self.sinks[-1](text + "\n")

    def lines(self, lines: Iterable[str]) -> None:
        self.sinks[-1]("".join([line + "\n" for line in lines]))

    def error(self, text: str) -> None:
        self.error_sinks[-1](text)

    def show(self, value: Any, /, *args: Any, **named: Any) -> None:
        """`print(value, ...)`, with dispatch."""
        current().call("print", value, *args, **named)

    @contextmanager
    def captured(self) -> Iterator[list[str]]:
        """Collect the pieces of text written meanwhile."""
        pieces: list[str] = []
        depth = len(self.sinks)
        self.sinks.append(pieces.append)
        try:
            yield pieces
        finally:
            del self.sinks[depth:]
