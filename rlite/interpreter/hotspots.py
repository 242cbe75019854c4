"""Decides when a loop or a function has run long enough to be worth machine code.

Times are in seconds. Both ways give the same results, so the clock decides only the speed.
"""

from __future__ import annotations

import contextlib
import itertools
import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from time import perf_counter
from typing import TYPE_CHECKING, Any

from rlite.estimation.foresight import foresee
from rlite.interpreter.operators import loop_items, loop_sequence
from rlite.runtime.code import MISSING, Call, Definition
from rlite.runtime.environment import Environment, Frame
from rlite.runtime.values import Value

if TYPE_CHECKING:
    from rlite.interpreter.machine import Machine

WARM_UP = 0.001  # spent in some code before compiling it is considered
COMPILING = 0.005  # what that is expected to cost
LOADING = 0.011  # each of the writer of programs and LLVM
ENTERING = 2e-5  # handing a loop's variables over
CALLING = 2.5e-6  # handing a function's arguments over
CONVERTING = 1.2e-7  # handing over a string, or an element of a list
GAIN = 1.1  # how much faster machine code must be, to be used again
ENDED = -1  # in place of a loop's next round
_LOADED = ("rlite.interpreter.native.runners", "llvmlite")
_ENDLESS = range(2**62)
_SHORT = 4  # rounds
_LONGEST_STRETCH = 4096
_MOST_PROGRAMS = 6
_MOST_FAILURES = 3
_THRIFT = 20  # how many times as long as a failed attempt the evaluator runs before another
_WHILE_IMPROVING = 0.001  # a run is kept short, so that the next may have the better code
_LONGEST_RUN = 0.02  # for a round may come to cost more than the evaluator's
_FASTEST_GROWTH = _ENTRIES_IN_A_RUN = 16
_MOST_PATIENCE = 2**13  # calls
_SPEED_UP = 30  # of machine code, roughly
_HASTE = 3  # how many times as long it may take until it is optimised
_SAMPLE = 32  # calls


def _clock(r: Machine) -> float:
    return perf_counter() - r.compiling_seconds


class Hotspot:
    """The programs made for some code. There may be several, for different kinds of values."""

    later_ways = frozenset(("texts",))  # of writing it, for when a first program has fallen short

    def __init__(self) -> None:
        self.programs: list[Any] = []
        self.seconds = 0.0  # in the evaluator, since the last attempt at a program
        self.pace = 0.0  # the evaluator's time for a round or a call
        self.failures = 0
        self.wasted = 0.0  # on the last of them
        self.is_hopeless = False
        self.patience = 1  # rounds or calls to run after machine code has gained nothing
        self.wait = 0  # until it is tried again

    def consider(self, r: Machine, ahead: float, runner: str, *args: Any) -> bool:
        """Try to make a program, if the time spent and the time `ahead` call for one."""
        cost = COMPILING + LOADING * sum(name not in sys.modules for name in _LOADED)
        wait = max(WARM_UP * 8**self.failures, _THRIFT * self.wasted if WARM_UP else 0)
        if self.seconds < wait or self.seconds + ahead < cost:
            return False
        started, budget, self.seconds = perf_counter(), self.seconds + ahead, 0.0
        if (program := self._new_program(runner, args, budget)) is None:
            self.failures, self.wasted = self.failures + 1, perf_counter() - started
            self.is_hopeless = self.failures >= _MOST_FAILURES and not self.programs
        else:
            self.programs = [program, *self.programs[: _MOST_PROGRAMS - 1]]
            self.patience, self.wait = 1, 0
        r.compiling_seconds += perf_counter() - started
        return True

    def _subject(self, *args: Any) -> tuple[Value, Environment]:
        """The code or the closure that `pace` is the time of, and where it runs."""
        raise NotImplementedError

    def _new_program(self, runner: str, args: tuple[Any, ...], budget: float) -> Any:
        from rlite.interpreter.prospects import is_promising  # it imports the compiler

        try:
            is_worth_trying = is_promising(*self._subject(*args), self.pace if GAIN > 0 else 0)
            return self._compiled(runner, args, budget) if is_worth_trying else None
        except RecursionError:
            return None
        except Exception:
            if os.environ.get("RLITE_DEBUG"):
                raise
            return None  # a fault in an optimisation must not stop a program that is right

    def _compiled(self, runner: str, args: tuple[Any, ...], budget: float) -> Any:
        from rlite.interpreter.native import operands, runners

        try:
            program = getattr(runners, runner)(*args)
            ways = program.shared.facts.may_help & self.later_ways
            if self.programs and ways:  # values have not been of the kinds that it relies on
                with contextlib.suppress(operands.UnsupportedError):
                    program = getattr(runners, runner)(*args, (" ".join(ways),))
        except operands.UnsupportedError:
            return None
        is_known = any(program.signature == old.signature for old in self.programs)
        if is_known or program.shared.converted * CONVERTING > budget:
            return None
        program.compile()
        return program


class Loop(Hotspot):
    """Hands a loop its rounds in stretches, and between them may let machine code run some."""

    later_ways = Hotspot.later_ways | {"boxes"}

    def __init__(self, call: Call, runner: str = "LoopProgram") -> None:
        super().__init__()
        self.call, self.runner = call, runner
        self.reach = 1  # rounds that machine code has shown that it can be given at once
        self.rounds = 0

    def items(self, r: Machine, env: Environment, value: Value = MISSING) -> Iterable[Value]:
        """The values of a `for` loop's variable; for any other loop, an endless supply."""
        if value is MISSING:
            if self.is_hopeless:
                return _ENDLESS
            # Many `while` loops end too soon for timing them to be worth its cost.
            untimed = range(self._rounds_in(ENTERING) * (self.reach == 1))
            return itertools.chain(untimed, self._timed(r, env, _ENDLESS))
        sequence = loop_sequence(self.call, value)
        if self.is_hopeless or len(sequence) < _SHORT or 0 < len(sequence) * self.pace < ENTERING:
            return sequence if isinstance(sequence, range) else loop_items(sequence)
        return self._timed(r, env, sequence)

    def _subject(self, *args: Any) -> tuple[Value, Environment]:
        return self.call.args[-1], args[1]

    def _timed(self, r: Machine, env: Environment, sequence: Any) -> Iterable[Value]:
        stretches = self.stretches(r, env, sequence)
        return itertools.chain.from_iterable(loop_items(sequence, *each) for each in stretches)

    def _rounds_in(self, seconds: float) -> int:
        return math.ceil(seconds / self.pace) if self.pace > 0 and seconds < math.inf else 1

    def stretches(self, r: Machine, env: Environment, sequence: Any) -> Iterator[tuple[int, int]]:
        """Where each run of rounds that is left to the evaluator starts and stops."""
        count, position, size = len(sequence), 0, 1
        while position != ENDED and position < count:
            left = count - position
            if self.programs and self.wait <= 0 and left * self.pace >= ENTERING:
                position, size = self._advance(r, env, sequence, position), 1
                if self.wait == 1 and position not in (ENDED, count):
                    yield position, position + 1  # perhaps the one that it gave up on
                    position, self.wait = position + 1, 0
                continue
            # A `while` loop ends within a stretch, which is then not timed.
            most = position // 2 + 1 if sequence is _ENDLESS else self.rounds // 2 + 1
            size = min(max(size, self._rounds_in(WARM_UP)), most, _LONGEST_STRETCH)
            size, started = min(max(size, self.wait), left), _clock(r)
            yield position, position + size
            spent = _clock(r) - started
            steady = min(self.pace, spent / size)  # one stretch may have paid for an import
            self.seconds, self.pace = self.seconds + steady * size, spent / size
            position, self.rounds, self.wait = position + size, self.rounds + size, self.wait - size
            ahead = steady * (self.rounds if sequence is _ENDLESS else left - size)
            if steady and not self.is_hopeless:
                self.consider(r, ahead, self.runner, self.call, env, sequence)
            if self.failures or self.programs:  # until then, machine code may take the kernels over
                foresee(ahead, spent)

    def _advance(self, r: Machine, env: Environment, sequence: Any, position: int) -> int:
        """Let machine code run, for longer each time that it has done better than the evaluator."""
        stop = min(position + max(self.reach, self._rounds_in(WARM_UP / 2)), len(sequence))
        started, reached, growth = _clock(r), None, 0.0
        for program in self.programs:
            if (reached := program.advance(r, env, sequence, range(position, stop))) is not None:
                total = _clock(r) - started
                spent = program.seconds if reached == stop < len(sequence) else total
                saved = (program.reached - position) * self.pace
                if reached == stop and sequence is not _ENDLESS and _HASTE * saved > GAIN * spent:
                    program.improve(spent * (len(sequence) - stop) / (stop - position))
                if saved > GAIN * spent:
                    growth = _growth(spent, total - spent, program.is_improving)
                elif program.shared.heap and reached == stop:  # a later try may have long lists
                    self.programs.remove(program)
                    self.failures, self.wasted = self.failures + 1, total
                else:
                    self.programs.sort(key=lambda each: each is program)  # another may do better
                break
        self.reach = int(min(max(growth * (stop - position), 1), 2**40))
        if growth:
            self.patience = max(self.patience // 2, 1)
            self.wait = 0 if reached in (stop, ENDED) else 1
        else:
            self.patience = min(2 * self.patience, 2**16)
            self.wait = self.patience + 8 * self._rounds_in(_clock(r) - started)
        return position if reached is None else reached


def _growth(running: float, entering: float, is_improving: bool) -> float:
    """How many times as long the next run may be. It must be long enough to be worth entering."""
    longest = min(_FASTEST_GROWTH * running, _WHILE_IMPROVING if is_improving else _LONGEST_RUN)
    return max(running, longest, _ENTRIES_IN_A_RUN * entering) / running if running else 1.0


class Calls(Hotspot):
    """Runs a function's body, and times it until it is known whether machine code does better."""

    def __init__(self, definition: Definition, code: Callable[..., Any]) -> None:
        super().__init__()
        self.definition, self.code = definition, code
        self.entered = 0.0  # when the clock was last read within the outermost call in progress
        self.count = 0
        self.is_recursive = False
        self.trials: list[float] = []  # the seconds that each gained
        self.latest: Any = None  # the program that last gave a result

    def run(self, r: Machine, frame: Frame) -> Any:
        self.wait -= 1
        if self.programs and self.wait < 0 and (result := self._natively(r, frame)) is not MISSING:
            return result
        self.count += 1
        if not self.count % _SAMPLE or self.pace > WARM_UP:
            self._review(r, frame)
        if self.entered:
            self.is_recursive = True
            return self.code(r, frame)
        self.entered = _clock(r)
        try:
            return self.code(r, frame)
        finally:
            self.seconds, self.entered = self.seconds + _clock(r) - self.entered, 0.0

    def _subject(self, *args: Any) -> tuple[Value, Environment]:
        return args[0].function, args[0]

    def _review(self, r: Machine, frame: Frame) -> None:
        if self.entered:
            self.seconds += (now := _clock(r)) - self.entered
            self.entered = now
        self.pace = self.seconds / self.count
        is_quick = self.pace < CALLING and not self.is_recursive and not self.programs
        if (is_quick and not self.definition.is_objective) or self.is_hopeless:
            self.definition.code = self.code
        elif self.consider(r, self.seconds, "CallProgram", frame):
            self.count = 0

    def _natively(self, r: Machine, frame: Frame) -> Any:
        for program in self.programs:
            if (values := program.arguments(frame)) is None:
                continue
            if program.has_lists and len(self.trials) == _SAMPLE:  # which may be growing
                self.trials.clear()
            is_on_trial = len(self.trials) < _SAMPLE and not self.definition.is_objective
            started = _clock(r) if is_on_trial or self.entered else 0.0
            if (result := program.call(r, frame, values)) is MISSING:
                continue
            if is_on_trial:
                inner_calls = _SPEED_UP * max(program.seconds - CALLING, 0) * self.is_recursive
                self._judge(self.pace + inner_calls - GAIN * (_clock(r) - started))
            if self.entered:
                self.entered += _clock(r) - started  # which is not the evaluator's time
            self.patience, self.latest = max(self.patience // 2, 1), program
            return result
        self.wait = self.patience = 2 * self.patience
        if self.patience > _MOST_PATIENCE:
            self.definition.code = self.code
        return MISSING

    def _judge(self, gain: float) -> None:
        self.trials.append(gain)
        if len(self.trials) == _SAMPLE and self.pace > 0:
            is_usually_lost = sorted(self.trials)[_SAMPLE // 2] < 0
            if is_usually_lost and (not self.is_recursive or sum(self.trials) < 0):
                self.definition.code = self.code
