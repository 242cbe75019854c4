"""Writing Python functions. Constants are parameters, so one shape of code is compiled once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

_CACHE_SIZE = 4096
_MOST_LISTED = 12


class Namespace:
    """The names that generated code may use, and the code made for them so far."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.names = names
        self.makers: dict[str, Any] = {}

    def maker(self, source: str) -> Any:
        if (maker := self.makers.get(source)) is None:
            if len(self.makers) >= _CACHE_SIZE:
                self.makers.clear()
            scope: dict[str, Any] = {}
            exec(compile(source, "<R code>", "exec"), self.names, scope)
            maker = self.makers[source] = scope["make"]
        return maker


class FunctionWriter:
    """The body of one Python function. Text from R code enters only as constants or by `repr`."""

    def __init__(self, parameters: str) -> None:
        self.lines = [f" def function({parameters}):"]
        self.constants: list[Any] = []
        self.depth = 2
        self.temporaries = 0

    def line(self, text: str) -> None:
        self.lines.append(" " * self.depth + text)

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        self.line(header + ":")
        self.depth += 1
        count = len(self.lines)
        yield
        if len(self.lines) == count:
            self.line("pass")
        self.depth -= 1

    def constant(self, value: Any) -> str:
        self.constants.append(value)
        return f"k{len(self.constants) - 1}"

    def listed(self, sequence: str, places: Sequence[int]) -> str:
        """Code for a list of the items at some places."""
        if len(places) > _MOST_LISTED:
            return f"[{sequence}[place] for place in {self.constant(places)}]"
        return f"[{', '.join([f'{sequence}[{place}]' for place in places])}]"

    def temporary(self, initial: str | None = None) -> str:
        self.temporaries += 1
        name = f"t{self.temporaries}"
        if initial is not None:
            self.line(f"{name} = {initial}")
        return name

    def build(self, namespace: Namespace) -> Any:
        names = ", ".join([f"k{number}" for number in range(len(self.constants))])
        source = "\n".join([f"def make({names}):", *self.lines, " return function"])
        return namespace.maker(source)(*self.constants)
