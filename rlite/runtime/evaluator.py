"""How the lower layers run R code: the one way to reach upward."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from rlite.runtime.code import Function
from rlite.runtime.values import ArgNames, Value

if TYPE_CHECKING:
    from rlite.runtime.console import Console
    from rlite.runtime.environment import Environment, Frame

T = TypeVar("T")


class Evaluator(Protocol):
    """One R session, as library code sees it."""

    global_env: Environment
    base_env: Environment
    empty_env: Environment
    options: dict[str, Value]
    out: Console
    frames: list[Frame]
    visible: bool
    interactive: bool
    arguments: list[str]  # what `commandArgs` gives

    def eval(self, expr: Value, env: Environment) -> Any:
        """The value of an expression."""

    def call(self, function: Value, /, *args: Any, **named: Any) -> Any:
        """Call a function, or the packages' function of that name, with dispatch.

        Arguments go through `to_value`, and a promise stays lazy. A `Dots` is spliced in. In a
        keyword `_` stands for `.`, and a last `_` is dropped: `na_rm`, `lambda_`.
        """

    def apply(
        self,
        function: Value,
        args: Sequence[Any],
        names: ArgNames = None,
        call: Value = None,
        env: Environment | None = None,
    ) -> Any:
        """Call a function on R values or promises, as `call` would if it stood in `env`."""

    def find_function(self, name: str, env: Environment | None = None) -> Function:
        """The function that `name` means in `env`, or in the packages if there is no `env`."""

    def package_function(self, name: str) -> Any:
        """The function of this name in a loaded package, whatever masks it; or None."""

    def find_method(
        self, generic: str, classes: Sequence[str], env: Environment | None = None
    ) -> Function | None:
        """The S3 method for the first of `classes` that has one."""

    def deparse(self, value: Value) -> str:
        """R code for a value, on one line."""

    def warn(self, message: str, call: Value = ...) -> None:
        """Signal a warning."""

    def message(self, text: str) -> None:
        """Signal a message; a newline is added."""

    def state(self, kind: Callable[[], T]) -> T:
        """This session's one instance of `kind`. If it has `close`, the session's end calls it."""


ACTIVE: ContextVar[Evaluator] = ContextVar("evaluator")
current = ACTIVE.get


def warn(message: str) -> None:
    """Signal a warning from the builtin or operator that is running."""
    current().warn(message)


def option(name: str, default: Any = None) -> Any:
    """An option of the running session."""
    evaluator = ACTIVE.get(None)
    return default if evaluator is None else evaluator.options.get(name, default)
