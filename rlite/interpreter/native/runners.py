"""The three uses of machine code: a loop, a function mapped over vectors, and one call."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from rlite.interpreter.hotspots import ENDED
from rlite.interpreter.mapping import FUNCTION, RESULTS
from rlite.interpreter.matching import match_arguments
from rlite.interpreter.native import layout
from rlite.interpreter.native.closures import Lambda
from rlite.interpreter.native.conversion import record_value
from rlite.interpreter.native.keeping import kept_values
from rlite.interpreter.native.layout import Variable
from rlite.interpreter.native.operands import (
    ADDRESS,
    DOUBLE,
    LENGTH,
    NUMBER,
    TAG,
    Form,
    UnsupportedError,
)
from rlite.interpreter.native.outermost import FINISHED, Outermost, Result
from rlite.interpreter.native.places import Place
from rlite.interpreter.native.program import Program
from rlite.interpreter.native.resumption import LOOP_WORDS, POSITION, LoopState
from rlite.interpreter.operators import KERNELS
from rlite.interpreter.strictness import ASSIGNMENTS, leading_arguments, syntax_of
from rlite.runtime.code import MISSING, Call, Definition, Symbol
from rlite.runtime.deferred import integer_range
from rlite.runtime.environment import (
    INDIRECT,
    Environment,
    Frame,
    Owned,
    Promise,
    force,
    is_missing,
)
from rlite.runtime.errors import LoopJump
from rlite.runtime.evaluator import current
from rlite.runtime.language import symbols_in
from rlite.runtime.values import Double, Integer, Value, Vector

if TYPE_CHECKING:
    from rlite.interpreter.machine import Machine

_NUMBERS = (float, int, bool)
_SOME_VECTOR = Double(np.empty(0))
_UNBOXING = 2e-6  # seconds
_SHORT_CALL = 3e-5  # seconds, against which the cost of handing over shows
_USUAL_CALLS = 30  # that an optimiser makes


class LoopProgram(Program[int]):
    """Rounds of a loop, which steps through a vector, or else a range."""

    def __init__(self, call: Call, env: Environment, sequence: range | Vector, *ways: Any) -> None:
        self.is_range = type(sequence) is range
        write = partial(Outermost.write_loop, call=call, is_range=self.is_range)
        super().__init__(env, call, write, _plain(sequence), *ways)
        self.reached = 0  # the round at which the last run ended

    def advance(self, r: Machine, env: Environment, sequence: Any, rounds: range) -> int | None:
        """Run some rounds. Gives the evaluator's next, or `ENDED`; None if the code cannot run."""
        if self.is_range != (type(sequence) is range):
            return None
        try:
            if not self.load(r, env, _plain(sequence)):
                return None
            steps = (sequence.start, sequence.step) if self.is_range else (0, 1)
            for offset, word in enumerate((rounds.start, rounds.stop, *steps)):
                self.words[self.outline + offset] = word
            if (outcome := self.run(r)) is None:
                return None
            position = self.reached = self.words[self.outline + POSITION]
            if outcome == FINISHED:
                position = rounds.stop if position > rounds.stop else ENDED
            resumption = self.exits[outcome - 1].resumption[:-1] if outcome else ()
            finish = self._ending(r, env, position, resumption)
            # Unlike the rest of the handing over, this grows with the number of rounds.
            self.seconds += _UNBOXING * (heap.opened if (heap := self.exchange.coding.heap) else 0)
        finally:
            self.unload()
        return finish()

    def _ending(
        self, r: Machine, env: Environment, position: int, steps: Sequence[Value | LoopState]
    ) -> Callable[[], int]:
        """What is left to do. It may enter this program again, so the words are read first."""
        code = [self._rest_of(step) if isinstance(step, LoopState) else step for step in steps]
        return lambda: position if _resume(r, env, steps, code) else ENDED

    def _rest_of(self, state: LoopState) -> Value:
        call = state.call
        if call.head != "for":
            return call
        position, count, start, step = self.words[state.counters :][:LOOP_WORDS]
        if position == count:
            return None
        sequence: Value = integer_range(range(start + position * step, start + count * step, step))
        if state.sequence is not None:
            sequence = self.exchange.value(state.sequence, Form(True), position)
        return Call(call.function, (call.args[0], sequence, call.args[2]))


def _plain(sequence: range | Vector) -> Value:
    return None if isinstance(sequence, range) else sequence.like(sequence.data)


def _resume(
    r: Machine, env: Environment, steps: Sequence[Value | LoopState], code: Sequence[Value]
) -> bool:
    """Finish the round in which a program gave up; False if that ends the loop."""
    jump = None
    for step, expr in zip(steps, code, strict=True):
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


class MapProgram(LoopProgram):
    """A loop that may keep a value from each round. One that gives up is left to be run again."""

    def _ending(
        self, r: Machine, env: Environment, position: int, steps: Sequence[Value | LoopState]
    ) -> Callable[[], int]:
        position, self.reached = position - bool(steps), self.reached - bool(steps)
        if (kept := self.shared.kept.get(None)) is not None:
            (results := env.get(RESULTS).data).extend(kept_values(self.exchange, kept))
            del results[position:]
        return lambda: position


def _targets(expr: Any) -> set[str]:
    """The names in all that some code assigns to, within its functions too."""
    if not isinstance(expr, Call):
        return set()
    own = (
        symbols_in(expr.args[0]) if expr.head in (*ASSIGNMENTS, "<<-", "for") and expr.args else ()
    )
    return set(own).union(*map(_targets, expr.args))


@lru_cache(maxsize=64)
def _constant_formals(definition: Definition) -> set[str]:
    return definition.formals.keys() - _targets(definition.body)


def _is_timeless(promise: Promise) -> bool:
    """Whether a promise has the same value whenever it is forced."""
    definition = getattr(getattr(promise.env, "function", None), "definition", None)
    return definition is not None and _constant_formals(definition) >= set(symbols_in(promise.expr))


def _known(expr: Any, env: Any) -> Any:
    """A constant's or a variable's value; something like it for what cannot fail; else MISSING."""
    if syntax_of(expr) == "[" and len(expr.args) == 2 and not expr.names:
        x, index = (_known(arg, env) for arg in expr.args)
        x = x.value if type(x) is Owned else x
        is_plain = type(x) in _NUMBERS or (type(x) in (Double, Integer) and not x.attrs)
        return _SOME_VECTOR if is_plain and type(index) in _NUMBERS else MISSING
    if isinstance(expr, Call):
        is_operator = syntax_of(expr) in (*KERNELS, "(")
        values = [_known(arg, env) for arg in expr.args] if is_operator else [MISSING]
        others = [x for x in values if type(x) not in _NUMBERS]
        return 0.0 if not others else _SOME_VECTOR if others == [_SOME_VECTOR] else MISSING
    if not isinstance(expr, Symbol):
        return expr
    scope = env.where(expr.name)
    bound = MISSING if scope is None else scope.vars[expr.name]
    if isinstance(bound, Promise) and bound.env is None:
        return bound.value
    if type(bound) is Promise and _is_timeless(bound):
        return _known(bound.expr, bound.env)
    return MISSING if type(bound) in INDIRECT and type(bound) is not Owned else bound


def _indexed(expr: Value) -> set[str]:
    """The variables that some code takes to be vectors."""
    if not isinstance(expr, Call):
        return set()
    is_indexed = (
        expr.head in ("[", "length", "seq_along") and expr.args and type(expr.args[0]) is Symbol
    )
    return set().union([expr.args[0].name] if is_indexed else [], *map(_indexed, expr.args))


class CallProgram(Program[Result]):
    """A call of a closure, for which the evaluator has just made the frame."""

    def __init__(self, frame: Frame, *ways: Any) -> None:
        function = frame.function
        self.shape = frame.arg_names or len(frame.args)
        supplied = match_arguments(tuple(function.formals), frame.args, frame.arg_names).supplied
        code = Lambda(function.formals, function.definition.body)
        self.leading = [supplied[name] for name in leading_arguments(*code, supplied, function.env)]
        self.changed: set[str] = set()  # the names that the call may assign to outside itself
        if (values := self.arguments(frame)) is None:
            raise UnsupportedError
        self.names = [f"*{place}*" for place in range(len(values))]
        call = Call(FUNCTION, [Symbol(name) for name in self.names], frame.arg_names)
        indexed = [self.names[supplied[name]] for name in _indexed(code.body) if name in supplied]

        def write(w: Outermost) -> Result:
            w.outermost.assigned.parts.extend(indexed)  # even if one element long now
            return w.write_value(call)

        super().__init__(self._environment(frame, values), call, write, None, *ways)
        # Each call hands over the whole of such a variable, which only a recursion can repay.
        lists = [place for place, x in self.shared.variables.items() if x.form.is_list]
        self.has_lists = bool(lists or self.shared.dictionaries)
        is_recursive = any(each.is_recursive for each in self.shared.closures.values())
        if self.has_lists and (not is_recursive or any(x.owner is None for x in lists)):
            raise UnsupportedError
        self.changed = self.shared.facts.outer_names
        self.inputs = [self.shared.variables.get(Place(None, name)) for name in self.names]
        self.args: Any = None  # of the last call

    def arguments(self, frame: Frame) -> list[Value] | None:
        """Their values, if the call has this shape and nobody can tell when they are taken."""
        args = frame.args
        if (frame.arg_names or len(args)) != self.shape or MISSING in args:
            return None
        for place in self.leading:
            if is_missing(args[place]):  # which a subscript would take for an empty one
                return None
            force(args[place])
        values = []
        for value in args:
            if not isinstance(value, Promise) or value.env is None:
                values.append(force(value))
            elif _known(value.expr, value.env) is MISSING or self._may_change(value.expr):
                return None
            else:  # the promise stays as it is, for the evaluator may yet run the call
                values.append(current().eval(value.expr, value.env))
        return values

    def _may_change(self, expr: Value) -> bool:
        return bool(self.changed) and not self.changed.isdisjoint(symbols_in(expr))

    def _environment(self, frame: Frame, values: list[Value]) -> Environment:
        env = Environment(None)
        env.vars = {FUNCTION.name: frame.function, **dict(zip(self.names, values, strict=True))}
        return env

    def _is_reloaded(self, frame: Frame, values: list[Value]) -> bool:
        """Hand over new arguments, if nothing else has changed since the last call."""
        if self.finder is None or self.finder.env.vars[FUNCTION.name] is not frame.function:
            return False
        if not self.shared.takes_new_arguments:
            return False
        for name, variable, value in zip(self.names, self.inputs, values, strict=True):
            if variable is None:
                if value is not self.finder.env.vars[name]:
                    return False
            elif not self.exchange.put(variable, value):
                return False
        return self.is_loaded()

    def call(self, r: Machine, frame: Frame, values: list[Value]) -> Any:
        """The result; MISSING if the evaluator must work it out."""
        is_loaded = self._is_reloaded(frame, values) or self.load(
            r, self._environment(frame, values)
        )
        self.args = frame.args
        return self._result(r) if is_loaded else MISSING

    def _result(self, r: Machine) -> Any:
        if self.run(r) != FINISHED:
            return MISSING
        r.visible = bool(self.words[layout.VISIBLE])
        shape, stores = self.outline
        if shape is None:
            result = self.exchange.value(*stores[0])
        else:
            result = record_value(shape, (self.exchange.value(*store) for store in stores))
        if self.words[layout.ALLOCATED] > layout.KEPT_BYTES:
            self.unload()
        return result

    def _first_input(self, args: Any) -> Variable | None:
        """The first argument's variable, if the last call had `args` and can be made again."""
        is_ready = args is self.args and self.shared.takes_new_arguments and self.is_loaded()
        return self.inputs[0] if is_ready else None

    def again(self, r: Machine, args: Any, first: Value) -> Any:
        """The last call with another first argument, which needs no frame; or MISSING."""
        variable = self._first_input(args)
        return self._result(r) if variable and self.exchange.put(variable, first) else MISSING

    def direct(self, args: Any, x: Any, is_vector: bool) -> Callable[[Any], Any] | None:
        """The same as a function of numbers like `x`, which gives None unless all are finite.

        No R code may run between its calls. An array that it gives lasts only until the next.
        """
        first, (shape, stores), words = self._first_input(args), self.outline, self.words
        if first is None or first.is_copied or shape is not None or self.seconds > _SHORT_CALL:
            return None
        (start, form), size = stores[0], len(x) if is_vector else 1
        if self.shared.draws or self.shared.errands or self.exchange.has_changes:
            return None
        if words[first.start + TAG] != DOUBLE.least or form.is_vector < is_vector:
            return None
        if type(x) is float and form != Form(False):  # its names may be wanted
            return None
        self.count_time(_USUAL_CALLS * self.seconds)
        numbers, entry = self.exchange.numbers, self.entry()
        tag = start + TAG
        place: Any = first.start + NUMBER
        point: Any = numbers
        if first.form.is_vector:
            place, point = slice(None), np.empty(words[first.start + LENGTH])
            self.exchange.put(first, Double(point, getattr(args[0], "attrs", None)))
        elif type(x) is np.ndarray:
            place, point = slice(None), np.asarray(numbers[place : place + 1])
        address, result = 0, point

        def number(x: Any) -> float | None:
            point[place] = x
            if entry() == FINISHED and words[tag] == DOUBLE.least:
                return value if (value := numbers[start + NUMBER]) - value == 0 else None
            return None

        def vector(x: Any) -> Any:
            nonlocal address, result
            point[place] = x
            if entry() != FINISHED or words[tag] != DOUBLE.least or words[start + LENGTH] != size:
                return None
            if address != words[start + ADDRESS]:
                address, result = words[start + ADDRESS], self.exchange.elements(start)
            if not math.isfinite(result.dot(result)):
                return None
            return result if is_vector else result.item(0)

        return vector if form.is_vector else number
