"""Errors and the other ways of leaving R code early."""

from __future__ import annotations

from typing import Any

from rlite.runtime.code import MISSING
from rlite.runtime.values import Value

MAX_VECTOR_LENGTH = 2**31 - 1


class RError(Exception):
    """An R error. Raise it with R's message; the interpreter adds the call and runs handlers."""

    def __init__(self, message: str, call: Value = MISSING, classes: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.call = call  # MISSING until the interpreter knows it
        self.classes = classes or ("simpleError",)  # ahead of "error" and "condition"
        self.condition: Value = None
        self.signalled = False
        self.target: Any = None  # the `tryCatch` handler that the error is on its way to
        self.calls: list[Value] = []  # the call stack when it was signalled, outermost first
        self.env: Any = None  # where the failing code ran
        self.place: tuple[str, int] | None = None  # file and line of the top-level expression


class Jump(BaseException):
    """Control flow that unwinds the stack and is not an error."""


class Return(Jump):
    def __init__(self, env: Any, value: Value) -> None:
        self.env = env
        self.value = value


class LoopJump(Jump):
    def __init__(self, env: Any, is_break: bool) -> None:
        self.env = env
        self.is_break = is_break


class Unwind(Jump):
    """A jump to the `tryCatch` handler or restart that is `target`."""

    def __init__(self, target: Any, payload: Any) -> None:
        self.target = target
        self.payload = payload


class Quit(Jump):
    def __init__(self, status: int) -> None:
        self.status = status


def missing_argument(name: str) -> RError:
    message = f'argument "{name}" is missing, with no default'
    return RError(message, classes=("evalError", "missingArgError"))


def not_supported(what: str) -> RError:
    """The error for an argument or case that R has and rlite lacks."""
    return RError(f"{what} is not supported")


def check_length(count: float, item_bytes: int = 8) -> int:
    """`count` as an int, if a vector may be that long."""
    if count > MAX_VECTOR_LENGTH:
        raise RError(f"cannot allocate vector of size {count * item_bytes / 2**30:.1f} Gb")
    return int(count)
