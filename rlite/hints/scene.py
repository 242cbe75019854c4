"""What is known of a failed command."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from rlite.hints.scope import peek, peek_code
from rlite.interpreter.machine import Machine
from rlite.runtime.code import Call, Symbol
from rlite.runtime.environment import Environment
from rlite.runtime.errors import RError
from rlite.runtime.frames import is_frame
from rlite.runtime.values import RList, Value

# A pattern for a message, and what may make a hint from the scene and the pattern's groups.
Rule = tuple[str, Callable[..., str | None]]


def parts_of(code: Value) -> Iterator[Any]:
    """Code and all the arguments within it, but not the names after `$`."""
    pending = [code]
    while pending:
        part = pending.pop()
        yield part
        if isinstance(part, Call):
            pending += part.args[:1] if part.head in ("$", "@") else part.args[::-1]


class Scene:
    def __init__(self, r: Machine, command: Value, error: RError | None, call: Value) -> None:
        self.r, self.command = r, command
        self.call = call if isinstance(call, Call) else None  # that failed, or first warned
        self.env: Environment = (error and error.env) or r.global_env

    @cached_property
    def parts(self) -> list[Any]:
        """The parts of the failing call, then those of the whole command."""
        return [*parts_of(self.call), *parts_of(self.command)]

    def calls(self, *heads: str) -> list[Call]:
        return [part for part in self.parts if isinstance(part, Call) and part.head in heads]

    def value(self, code: Value) -> Any:
        return peek_code(self.env, code)

    @cached_property
    def named_frames(self) -> dict[str, RList]:
        """The data frames that the command mentions."""
        names = [part.name for part in self.parts if isinstance(part, Symbol)]
        return {name: value for name in names if is_frame(value := peek(self.env, name))}

    @cached_property
    def frames(self) -> dict[str, RList]:
        """Those, and then the workspace's, newest first."""
        workspace = self.r.global_env
        own = {n: v for n in reversed(workspace.names()) if is_frame(v := peek(workspace, n))}
        return self.named_frames | own
