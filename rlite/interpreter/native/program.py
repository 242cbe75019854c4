"""Runs machine code on an environment's variables, and takes over where it gives up."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING, Any

from rlite.interpreter.compiler import Generation
from rlite.interpreter.native import draws, layout, statements
from rlite.interpreter.native.emitter import UnsupportedError
from rlite.interpreter.native.expressions import MATH, TAGS
from rlite.interpreter.native.layout import Layout, Path, Place, known_value
from rlite.interpreter.native.statements import FINISHED, SEQUENCE, LoopState, Resumption
from rlite.interpreter.replacement import own_child, own_variable
from rlite.interpreter.sites import known_function
from rlite.runtime.build import boxed, filled, make_call, simplest
from rlite.runtime.environment import Environment, Owned
from rlite.runtime.errors import LoopJump
from rlite.runtime.seed import random_stream
from rlite.runtime.values import (
    Atomic,
    Call,
    Closure,
    Double,
    Integer,
    Logical,
    Symbol,
    Value,
    integer_range,
)

if TYPE_CHECKING:
    from rlite.interpreter.machine import Machine

_TAG_OF = {kind: int(tag) for kind, tag in TAGS.items()}
_TYPE_OF = {tag: kind for kind, tag in _TAG_OF.items()}
_ITEM_TAGS = {Logical: _TAG_OF[bool], Integer: _TAG_OF[int], Double: _TAG_OF[float]}
_DECLARATIONS = [
    *(f"declare double @llvm.{name}.f64(double)" for name in {*MATH.values(), "fabs", "round"}),
    "declare double @llvm.pow.f64(double, double)",
    *(f"declare i64 @llvm.{name}.i64(i64, i64)" for name in ("smax", "smin")),
]


class Program:
    """Machine code with the words that it works on."""

    def __init__(self, shared: Layout, entry: str) -> None:
        if not shared.assigned.isdisjoint(Place(p.path, p.name) for p in shared.vectors):
            raise UnsupportedError
        self.shared, self.generation = shared, Generation.latest
        del shared.env
        from rlite.estimation.native import linking  # LLVM is slow to load

        self.engine = linking.machine_code("\n".join([*_DECLARATIONS, *shared.assembly, entry]))
        signature = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)  # it lets Ctrl-C be noticed
        self.entry = signature(self.engine.get_function_address("entry"))
        self.buffer = (ctypes.c_int64 * shared.size)()
        self.words = memoryview(self.buffer).cast("B").cast("q")
        self.numbers = memoryview(self.buffer).cast("B").cast("d")
        self.cursor = draws.Cursor()
        self.words[layout.CURSOR_ADDRESS] = self.cursor.address

    def put(self, start: int, value: Any) -> None:
        value = value if type(value) in _TAG_OF else simplest(value)
        tag = self.words[start + layout.TAG] = _TAG_OF.get(type(value), 0)
        self.numbers[start + layout.NUMBER] = value if tag else 0.0

    def get(self, start: int) -> Any:
        return _TYPE_OF[self.words[start + layout.TAG]](self.numbers[start + layout.NUMBER])

    def _scopes(self, env: Environment) -> dict[Path, Environment] | None:
        """The environment of each function; None if some name now means another function."""
        scopes: dict[Path, Environment] = {(): env}
        for (path, symbol), (expected, nearness) in self.shared.functions.items():
            function = known_function(scopes[path], symbol)
            if getattr(function, "definition", function) is not expected:
                return None
            if isinstance(function, Closure):
                if (function.env is env, function.env is scopes[path]) != nearness:
                    return None
                scopes[(*path, symbol)] = function.env
        return scopes

    def _put_vector(self, start: int, x: Any, place: Place, room: int) -> None:
        tag = _ITEM_TAGS.get(getattr(x, "plain", None), 0)  # type: ignore[arg-type]
        attrs = (x.attrs if tag else None) or {}
        if not attrs.keys() <= (
            {"dim"} if place in self.shared.named_reads else {"dim", "names", "dimnames"}
        ):
            tag = 0
        if not tag or not x.data.flags.c_contiguous:
            self.words[start + layout.ITEM_TAG] = 0
            return
        dim = x.dim or ()
        fields = (x.data.ctypes.data, len(x), room, tag, *(dim if len(dim) == 2 else (0, 0)))
        for offset, field in enumerate(fields):
            self.words[start + offset] = field

    def _load(self, env: Environment, sequence: Value) -> dict[Place, Any] | None:
        """Fill in the words. Gives the vectors, in their boxes if they may be written."""
        shared = self.shared
        scopes = None if self.generation.stale or env.locks is not None else self._scopes(env)
        if scopes is None:
            return None
        changed = {place.name for place in shared.written}
        for place in (*shared.scalars, *shared.vectors):
            # A function must not read a variable of the loop's by another route.
            if place.path and place.name in changed and _encloses(env, scopes[place.path]):
                return None
        for place, start in shared.scalars.items():
            is_written_vector = place in shared.written and place in shared.vectors
            self.put(start, None if is_written_vector else known_value(scopes[place.path], place))
            self.words[start + layout.CHANGED] = 0
        vectors: dict[Place, Any] = {
            place: _owner(env, place) for place in shared.vectors if place in shared.written
        }
        for place, start in shared.vectors.items():
            box = vectors.get(place)
            if box is not None:
                is_growable = box.buffer is not None and not box.value.attrs and not place.member
                self._put_vector(
                    start, box.value, place, len(box.buffer if is_growable else box.value)
                )
            else:
                x = (
                    sequence
                    if place.name == SEQUENCE.name
                    else boxed(known_value(scopes[place.path], place))
                )
                self._put_vector(start, x, place, 0)
                vectors[place] = x  # kept alive while its address is in use
        return vectors

    def _save(self, env: Environment, vectors: dict[Place, Any]) -> None:
        for place in self.shared.written:
            if place in self.shared.assigned:
                if self.words[(start := self.shared.scalars[place]) + layout.CHANGED]:
                    env.vars[place.name] = self.get(start)
            elif type(box := vectors[place]) is Owned and box.buffer is not None:
                start = self.shared.vectors[place]
                if self.words[start + layout.ITEM_TAG]:
                    box.value.data = box.buffer[: self.words[start + layout.LENGTH]]

    def run(self, r: Machine, env: Environment, sequence: Value = None) -> int | None:
        """What the code returns; None if it does not suit these variables."""
        stream = random_stream(r) if self.shared.draws else None
        if stream is not None and (stream.box_muller or stream.rounding):
            return None
        if (vectors := self._load(env, sequence)) is None:
            return None
        self.words[layout.DEPTH_LIMIT] = r.max_depth - len(r.frames)
        self.words[layout.INTERRUPT_ADDRESS] = ctypes.addressof(r.interrupted)
        r.interrupted.value, outcome = 0, None
        if stream is not None:
            self.cursor.lend(stream)
        try:
            outcome = self.entry(self.buffer)
        finally:
            self._save(env, vectors)
            if stream is not None:
                self.cursor.take_back(draws.NEXT if self.succeeded(outcome) else draws.MARK)
        if r.interrupted.value:
            raise KeyboardInterrupt
        return outcome

    def succeeded(self, outcome: int | None) -> bool:
        return outcome == FINISHED


def _encloses(env: Environment, inner: Environment | None) -> bool:
    while inner is not None and inner is not env:
        inner = inner.parent
    return inner is env


def _owner(env: Environment, place: Place) -> Owned | None:
    """The box of a vector that the loop may write to, after a copy if others refer to it."""
    if place.name not in env or not isinstance(boxed(known_value(env, place)), Atomic):
        return None
    box = own_variable(env, place.name)
    return box if place.member is None else own_child(box, box.value.position(place.member))


class CallProgram(Program):
    """One call of a closure on scalars."""

    def __init__(self, function: Closure) -> None:
        shared = Layout(function.env)
        entry, self.start = statements.call_assembly(shared, function)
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
        shared = Layout(env)
        body = statements.LoopBody(shared, call, is_range)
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
        rest = integer_range(range(start + position * step, start + count * step, step))
        sequence = (
            rest
            if state.is_range
            else Call(Symbol("["), (call.args[1], integer_range(range(position + 1, count + 1))))
        )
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
    r: Machine, function: Closure, items: Atomic, first: int, like: Value
) -> list[Value]:
    """A closure's results on `items[first:]`, for as long as each is a scalar of `like`'s type."""
    results, name, i = statements.RESULTS, Symbol("*function*"), Symbol("i")
    store = make_call("[[", results, i)
    body = make_call("<-", store, make_call(name, make_call("[[", Symbol("X"), i)))
    values = {
        "X": items,
        name.name: function,
        results.name: filled(type(boxed(like)), len(items), 0),
    }
    env = Environment(r.empty_env, values)
    program = LoopProgram(make_call("for", i, None, body), env, is_range=True)
    outcome = program.start(r, env, range(1, len(items) + 1), first)
    if outcome is None:
        return []
    reached = program.words[program.counters + statements.POSITION] - (outcome != FINISHED)
    made = env.get(results.name)
    return made.like(made.data[first:reached]).elements()
