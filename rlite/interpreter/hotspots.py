"""Decides when a loop or a recursive function has run long enough to be worth machine code."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING, Any

from rlite.interpreter.operators import KERNELS, loop_items, loop_sequence
from rlite.runtime.environment import Environment, Frame, Promise, force
from rlite.runtime.values import MISSING, Atomic, Call, Closure, Definition, Symbol, Value, Vector

if TYPE_CHECKING:
    from rlite.interpreter.machine import Machine

# Times are in seconds. Both ways give the same results, so the clock decides only the speed.
WARM_UP = 0.004  # spent in a loop before compiling is considered
COMPILING = 0.04  # what loading LLVM and compiling are expected to cost
ENTERING = 3e-5  # and handing the variables over
_CALLS = 3000  # before compiling
_SHORT = 4
_TRIAL = 100
_LONGEST_STRETCH = 4096
_SCALARS = (float, int, bool)


class Loop:
    """Hands a loop its rounds in stretches, and between them may let machine code run the rest."""

    def __init__(self, call: Call) -> None:
        self.call = call
        self.seconds = 0.0
        self.rounds = 0
        self.programs: dict[bool, Any] = {}  # for a range or not; None if there can be none
        self.patience = 1  # rounds to run after machine code has gained nothing
        self.next_try = 0

    def items(self, r: Machine, env: Environment, value: Value = MISSING) -> Iterable[Value]:
        """The values of a `for` loop's variable; for any other loop, an endless supply."""
        sequence = None if value is MISSING else loop_sequence(self.call, value)
        is_short = sequence is not None and len(sequence) < _SHORT
        if is_short or self.programs.get(type(sequence) is range or sequence is None, self) is None:
            return itertools.repeat(None) if sequence is None else loop_items(sequence)
        return itertools.chain.from_iterable(self._stretches(r, env, sequence))

    def _is_worthwhile(self, left: float, is_range: bool) -> bool:
        expected = self.seconds / self.rounds * left if self.rounds else 0.0
        if is_range in self.programs:
            return self.programs[is_range] is not None and expected >= ENTERING
        ahead = self.seconds if left == float("inf") else expected
        return self.seconds >= WARM_UP and self.seconds + ahead >= COMPILING

    def _program(self, env: Environment, is_range: bool) -> Any:
        if is_range not in self.programs:
            from rlite.interpreter.native import emitter, runners  # they import the compiler

            try:
                self.programs[is_range] = runners.LoopProgram(self.call, env, is_range)
            except emitter.UnsupportedError:
                self.programs[is_range] = None
        return self.programs[is_range]

    def _stretches(self, r: Machine, env: Environment, sequence: Any) -> Iterator[Iterable[Value]]:
        is_range = sequence is None or type(sequence) is range
        count = float("inf") if sequence is None else len(sequence)
        position: int | None = 0
        size = 16 if sequence is None or not self.programs else 0  # many `while` loops end soon
        while position is not None and position < count:
            size = int(min(size, count - position))
            started = perf_counter()
            yield (
                range(size) if sequence is None else loop_items(sequence, position, position + size)
            )
            self.seconds += perf_counter() - started
            self.rounds += size
            position += size
            size = min(2 * size + 16, _LONGEST_STRETCH)
            if (
                position < count
                and self.rounds >= self.next_try
                and self._is_worthwhile(count - position, is_range)
            ):
                if (program := self._program(env, is_range)) is None:
                    continue
                started = perf_counter()
                reached = program.advance(r, env, sequence, position)
                spent = perf_counter() - started
                is_gain = reached is None or (
                    spent > 20 * ENTERING if sequence is None  # its rounds are not counted
                    else (reached - position) * self.seconds > 1.5 * spent * self.rounds
                )  # fmt: skip
                self.patience = (
                    max(self.patience // 2, 1)
                    if is_gain
                    else min(2 * self.patience, 16 * _LONGEST_STRETCH)
                )
                position, size, self.next_try = (
                    reached,
                    self.patience,
                    self.rounds + self.patience - 1,
                )


def _is_harmless(expr: Value, env: Environment) -> bool:
    """Whether an expression is only arithmetic on numbers that are already known."""
    if isinstance(expr, Call):
        is_operator = (expr.head in KERNELS or expr.head == "(") and not expr.function.shadowed  # type: ignore[union-attr]
        return is_operator and all(_is_harmless(arg, env) for arg in expr.args)
    if isinstance(expr, Symbol):
        scope = env.where(expr.name)
        expr = scope and scope.vars[expr.name]
        expr = expr.value if isinstance(expr, Promise) and expr.env is None else expr
    return type(expr) in _SCALARS


def repeats_work(function: Closure) -> bool:
    """Whether a function loops or calls itself, so that one call could be worth machine code."""

    def repeats(expr: Value) -> bool:
        if not isinstance(expr, Call):
            return False
        scope = expr.head and function.env.where(expr.head)
        is_own = bool(scope and scope.vars[expr.head] is function)
        return is_own or expr.head in ("for", "while", "repeat") or any(map(repeats, expr.args))

    return repeats(function.definition.body)


def watched_calls(definition: Definition, code: Callable[..., Any]) -> Callable[..., Any]:
    """The code of a function, which moves to machine code after many calls."""
    wait, patience = _CALLS, 1

    def run(r: Machine, frame: Frame) -> Any:
        nonlocal wait, patience
        if (wait := wait - 1) > 0:
            return code(r, frame)
        if definition.native is None:
            from rlite.interpreter.native import emitter, runners  # they import the compiler

            try:
                definition.native = runners.CallProgram(frame.function)
            except emitter.UnsupportedError:
                definition.code = code
                return code(r, frame)
        args = [frame.vars[name] for name in definition.formals]
        if all(
            _is_harmless(arg.expr, arg.env)
            if isinstance(arg, Promise) and arg.env
            else arg is not MISSING
            for arg in args
        ):
            result = definition.native.call(r, frame.function.env, [force(arg) for arg in args])
            if result is not None:
                r.visible, patience = True, 1
                return result
        wait = patience = 2 * patience
        return code(r, frame)

    return run


def mapped(
    r: Machine,
    function: Value,
    run: Callable[[Value], Value],
    x: Vector,
    parts: Callable[[int, int], Iterable[Value]] | None = None,
    margin: int | None = None,
) -> list[Value]:
    """The results of `run`, which calls `function` with just its argument, on each element of `x`.

    With `margin` it is on each row (0) or column (1), of which `parts` gives a range.
    """
    count = len(x) if margin is None else (x.dim or ())[margin]
    parts = parts or partial(loop_items, x)
    if type(function) is not Closure or not isinstance(x, Atomic) or count < 2 * _TRIAL:
        # Not `map`: Python 3.12 allows little recursion through its C functions.
        return [run(part) for part in parts(0, count)]
    results = list(map(run, parts(0, _TRIAL // 2)))  # these pay for imports and compiling
    started = perf_counter()
    results += map(run, parts(_TRIAL // 2, _TRIAL))
    kinds = set(map(type, results[_TRIAL // 2 :]))
    is_slow = (perf_counter() - started) * 2 * count / _TRIAL >= COMPILING
    if is_slow and len(kinds) == 1 and kinds <= set(_SCALARS):
        from rlite.interpreter.native import emitter, runners  # they import the compiler

        with contextlib.suppress(emitter.UnsupportedError):
            results += runners.map_scalars(r, function, x, margin, _TRIAL, results[-1])
    results += map(run, parts(len(results), count))
    return results
