"""The three uses of machine code: a loop, a recursive call, and a function mapped over a vector."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from rlite.interpreter.native import layout, statements
from rlite.interpreter.native.layout import Layout, VectorAssignedError
from rlite.interpreter.native.loop_body import LoopBody
from rlite.interpreter.native.program import Program
from rlite.interpreter.native.statements import FINISHED, LoopState, Resumption
from rlite.runtime.build import boxed, filled, make_call
from rlite.runtime.environment import Environment
from rlite.runtime.errors import LoopJump
from rlite.runtime.values import (
    MISSING,
    Atomic,
    Call,
    Closure,
    Symbol,
    Value,
    integer_range,
)

if TYPE_CHECKING:
    from rlite.interpreter.machine import Machine

T = TypeVar("T")


def _written(env: Environment, write: Callable[[Layout], T]) -> tuple[Layout, T]:
    """Write a program, starting again each time a variable turns out to hold a vector."""
    vector_variables: set[Any] = set()
    while True:
        with contextlib.suppress(VectorAssignedError):
            return (shared := Layout(env, vector_variables)), write(shared)


class CallProgram(Program):
    """One call of a closure on scalars."""

    def __init__(self, function: Closure) -> None:
        shared, (entry, self.start) = _written(
            function.env, lambda s: statements.call_assembly(s, function)
        )
        super().__init__(shared, entry)

    def succeeded(self, outcome: int | None) -> bool:
        return bool(self.words[self.start + layout.TAG])

    def call(self, r: Machine, env: Environment, args: list[Value]) -> Any:
        """The result; None if the evaluator must work it out."""
        for place, value in enumerate(args):
            self.put(self.start + 2 * place, value)
        outcome = self.run(r, env)
        return self.get(self.start) if outcome is not None and self.succeeded(outcome) else None


class LoopProgram(Program):
    """The remaining rounds of a loop."""

    def __init__(self, call: Call, env: Environment, is_range: bool) -> None:
        shared, body = _written(env, lambda s: LoopBody(s, call, is_range))
        self.counters, self.resumptions = body.words, body.resumptions
        super().__init__(shared, body.assembly())

    def start(self, r: Machine, env: Environment, sequence: Any, position: int) -> int | None:
        is_range = type(sequence) is range
        counters = (
            position,
            len(sequence or ()),
            *((sequence.start, sequence.step) if is_range else (0, 1)),
        )
        for offset, word in enumerate(counters):
            self.words[self.counters + offset] = word
        return self.run(r, env, sequence)

    def advance(self, r: Machine, env: Environment, sequence: Any, position: int) -> int | None:
        """Run from a round on. Gives the evaluator's next round; None when the loop is over."""
        outcome = self.start(r, env, sequence, position)
        if outcome is None or outcome == FINISHED:
            return position if outcome is None else None
        position = self.words[self.counters + statements.POSITION]
        return position if self._resume(r, env, self.resumptions[outcome - 1]) else None

    def _rest_of_loop(self, state: LoopState) -> Value:
        call = state.call
        if call.head != "for":
            return call
        position, count, start, step = self.words[state.words : state.words + statements.LOOP_WORDS]
        if position == count:
            return None
        sequence: Value = integer_range(range(start + position * step, start + count * step, step))
        if state.vector in self.scratches:
            sequence = self.scratch_value(state.vector, position)
        elif state.vector is not None:
            sequence = make_call("[", call.args[1], integer_range(range(position + 1, count + 1)))
        return Call(call.function, (call.args[0], sequence, call.args[2]))

    def _resume(self, r: Machine, env: Environment, steps: Resumption) -> bool:
        """Finish the round in which the code gave up; False if that ends the loop."""
        # Evaluating may enter this program again, so the counters are read first.
        code = [
            self._rest_of_loop(step) if isinstance(step, LoopState) else step for step in steps[:-1]
        ]
        jump = None
        for step, expr in zip(steps, code, strict=False):
            is_skipped = jump is not None and (jump.is_break or not isinstance(step, LoopState))
            jump = None if isinstance(step, LoopState) else jump
            try:
                if not is_skipped:
                    r.eval(expr, env)
            except LoopJump as raised:
                if raised.env is not env:
                    raise
                jump = raised
        return jump is None or not jump.is_break


def map_scalars(
    r: Machine, function: Closure, items: Atomic, margin: int | None, first: int, like: Value
) -> list[Value]:
    """A closure's results on the elements from `first` on, or on the rows (0) or columns (1).

    They end before the first that is not a scalar of `like`'s type.
    """
    results, name, i, x = statements.RESULTS, Symbol("*function*"), Symbol("i"), Symbol("X")
    count = len(items) if margin is None else (items.dim or ())[margin]
    part = (
        make_call("[[", x, i)
        if margin is None
        else make_call("[", x, *((i, MISSING), (MISSING, i))[margin])
    )
    body = make_call("<-", make_call("[[", results, i), make_call(name, part))
    values = {"X": items, name.name: function, results.name: filled(type(boxed(like)), count, 0)}
    env = Environment(r.empty_env, values)
    program = LoopProgram(make_call("for", i, None, body), env, is_range=True)
    outcome = program.start(r, env, range(1, count + 1), first)
    if outcome is None:
        return []
    reached = program.words[program.counters + statements.POSITION] - (outcome != FINISHED)
    made = env.get(results.name)
    return made.like(made.data[first:reached]).elements()
