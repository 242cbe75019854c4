"""What the evaluator goes on with, when the outermost code gives up on a statement."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from rlite.interpreter.native.calls import GUARDS
from rlite.interpreter.native.operands import UnsupportedError
from rlite.interpreter.strictness import ASSIGNMENTS
from rlite.runtime.code import Call, Symbol
from rlite.runtime.values import Value

POSITION, COUNT, START, STEP, LOOP_WORDS = range(5)


class LoopState(NamedTuple):
    """A loop around a statement: where its counters are, and any vector that it steps through."""

    call: Call
    counters: int
    sequence: int | None = None


class Guard(NamedTuple):
    """A statement whose value is `tryCatch` or its kin, of a block that is under way."""

    statement: Call

    def around(self, steps: Sequence[Any]) -> Call:
        """The statement, with these in place of the block."""
        if any(isinstance(step, LoopState) for step in steps):
            raise UnsupportedError
        return _with_block(self.statement, Call(Symbol("{"), steps))


# What is left to run: statements, and the loops and guards around them, innermost first.
Resumption = tuple[Value | LoopState | Guard, ...]


def _with_block(expr: Any, block: Call) -> Any:
    if (head := getattr(expr, "head", None)) not in (*ASSIGNMENTS, *GUARDS):
        return block if head == "{" else expr
    return Call(expr.function, [_with_block(arg, block) for arg in expr.args], expr.names)


def within_guards(steps: Sequence[Any]) -> Sequence[Value | LoopState]:
    """With the statements that precede each guard put inside it."""
    for place, step in enumerate(steps):
        if isinstance(step, Guard):
            return within_guards((step.around(steps[:place]), *steps[place + 1 :]))
    return steps
