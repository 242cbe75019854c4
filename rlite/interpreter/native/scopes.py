"""The environments of R code, as they are known while its machine code is written."""

from __future__ import annotations

from typing import Any

from rlite.interpreter.native.operands import (
    Known,
)
from rlite.interpreter.native.places import Place
from rlite.interpreter.strictness import ASSIGNMENTS, syntax_of
from rlite.runtime.values import Call, Symbol, Value


class Assigned:
    """The variables that some code assigns: whole, and by subscript."""

    def __init__(self, expr: Value) -> None:
        self.wholes: list[str] = []
        self.parts: list[str] = []
        self._search(expr)

    def _search(self, expr: Any) -> None:
        if not isinstance(expr, Call) or expr.head in ("function", "replicate"):
            return
        if expr.head in (*ASSIGNMENTS, "for") and expr.args:
            target = expr.args[0]
            if isinstance(target, Symbol):
                self.wholes.append(target.name)
            elif syntax_of(target) in ("[", "[[") and isinstance(target.args[0], Symbol):
                self.parts.append(target.args[0].name)
        for arg in expr.args:
            self._search(arg)

    def __contains__(self, name: object) -> bool:
        return name in self.wholes or name in self.parts


class Scope:
    """The environment of one call while its code is written, or the outermost one.

    What it does not bind is looked for in `parent`, or else from the closure at `owner`.
    """

    def __init__(
        self, key: Any, body: Value, parent: Scope | None = None, owner: Place | None = None
    ) -> None:
        self.key, self.parent, self.owner = key, parent, owner
        self.assigned = Assigned(body)
        self.function: Known | None = None  # of which this is a call
        self.variables: dict[str, Any] = {}  # stores, operands, `Known`, and for `...` a call
        self.left_out: dict[str, bool] = {}  # for each formal that has not been assigned to
        self.results: list[tuple[str, Any]] = []  # each with the label that the code has gone to
        self.loops: list[tuple[str, str]] = []  # the labels for `next` and `break`
        self.branches = 0  # the `if`s around the statement
        self.opening = 0  # the line at which its variables are cleared


LIBRARY = Scope(None, None)  # around the code that stands in for a builtin
