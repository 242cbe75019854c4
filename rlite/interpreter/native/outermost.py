"""The function at which a program starts, whose variables are the evaluator's own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from rlite.estimation.native.cursor import MARK
from rlite.interpreter.mapping import KEEP
from rlite.interpreter.native import layout
from rlite.interpreter.native.calls import writes
from rlite.interpreter.native.expressions import NOTHING
from rlite.interpreter.native.journals import write_checkpoint
from rlite.interpreter.native.keeping import keep
from rlite.interpreter.native.layout import Layout
from rlite.interpreter.native.lists import overlap, stepper
from rlite.interpreter.native.operands import (
    LENGTH,
    STORE_WORDS,
    UNTRACKED,
    Form,
    Operand,
    Record,
    Store,
    UnsupportedError,
    form_of,
    taken_apart,
)
from rlite.interpreter.native.places import SEQUENCE
from rlite.interpreter.native.resumption import LOOP_WORDS, LoopState, Resumption, within_guards
from rlite.interpreter.native.scopes import Scope
from rlite.interpreter.native.statements import Statements
from rlite.runtime.code import Call
from rlite.runtime.values import Value

FINISHED = 0  # any other result of a program numbers the statement at which it gave up

Result = tuple[Record | None, list[tuple[int, Form]]]


class Exit(NamedTuple):
    """A statement at which the program may give up."""

    resumption: Sequence[Value | LoopState]
    has_effects: bool  # which must then be undone


class Outermost(Statements):
    def __init__(self, shared: Layout, code: Value) -> None:
        super().__init__(shared, Scope(None, code))
        self.exits: list[Exit] = []
        self.entry.append(f"{self.next_frame} = load ptr, ptr {self.word(layout.FRAMES_ADDRESS)}")

    def write_loop(self, call: Call, is_range: bool) -> int:
        """The rounds of a loop, from the counters at the words that this gives."""
        state, cells, _ = self.loop_state(call)
        with self.atomic(state, ()):
            sequence = None if is_range else stepper(self, self.read(SEQUENCE))[0]
        self.rounds(state, cells, sequence, ())
        return state.counters

    def write_value(self, expr: Value) -> Result:
        """An expression, whose vectors go to stores at the words that this gives."""
        stores = []
        with self.atomic(expr, ()):
            shape, vectors = taken_apart(self.as_record(self.value(expr)))
            for x in vectors:
                if UNTRACKED in x.axes or not self.shared.is_visibility_known:
                    raise UnsupportedError
                stores.append((start := self.shared.words(STORE_WORDS), form := form_of(x)))
                self.put(Store(self.word(start), form), x)
        return shape, stores

    @contextmanager
    def atomic(self, expr: Any, rest: Resumption) -> Iterator[None]:
        if self.scope is not self.outermost:
            yield
            return
        self.exits.append(Exit(steps := within_guards((expr, *rest)), False))
        self.give_up = f"give_up{(number := len(self.exits))}"
        opening, effects = len(self.lines), self.shared.effects
        self.do("")
        yield
        if self.shared.effects != effects:
            self.lines[opening] = "call void @checkpoint(ptr %words)"
            self.exits[number - 1] = Exit(steps, True)

    def loop_state(self, call: Call) -> tuple[LoopState, list[str], Store]:
        if self.scope is not self.outermost:
            return super().loop_state(call)
        counters, sequence = self.shared.words(LOOP_WORDS), self.shared.words(STORE_WORDS)
        cells = [self.word(counters + part) for part in range(LOOP_WORDS)]
        return LoopState(call, counters, sequence), cells, Store(self.word(sequence), Form(True))

    def _checkpoint(self) -> str:
        """A function that notes the state which giving up goes back to."""
        w = self.nested()
        if self.shared.draws:
            cursor = w.load("ptr", w.word(layout.CURSOR_ADDRESS))
            mark = w.emit(f"getelementptr ptr, ptr {cursor}, i64 {MARK}")
            w.store("ptr", w.load("ptr", cursor), mark)
        for variable in self.shared.variables.values():
            if variable.journal:
                write_checkpoint(w, variable)
        for each in self.shared.dictionaries.values():
            w.store("i64", w.load("i64", w.word(each.log + LENGTH)), w.word(each.checkpoint))
        return w.text("define internal void @checkpoint(ptr %words) alwaysinline", "ret void")

    def _require_no_stale_copies(self) -> None:
        """Changes to a list are not in place until the end, so other routes would miss them."""
        shared = self.shared
        versions = [*shared.retired, *shared.variables.items()]
        if any(each.is_shared and place in dict(shared.retired) for place, each in versions):
            raise UnsupportedError
        is_recursive = any(each.is_recursive for each in shared.closures.values())
        if is_recursive and any(each.outputs.keys() - {None} for each in shared.errands):
            raise UnsupportedError  # an inner call would overwrite the parts of its result
        routes = [p for p in (*shared.variables, *shared.known) if p.route in ("member", "view")]
        if any(place.owner in shared.kept and place.name is not len for place in routes):
            raise UnsupportedError
        for changed in (place for place, each in versions if each.is_written):
            while changed.owner is not None and changed.route in ("member", "view"):
                if any(p.owner == changed.owner and overlap(changed, p) for p in routes):
                    raise UnsupportedError
                changed = changed.owner

    def assembly(self) -> str:
        self._require_no_stale_copies()
        exits = [f"give_up{n}:\nret i64 {n}" for n in range(1, len(self.exits) + 1)]
        entry = self.text(
            "define i64 @entry(ptr %words)", "\n".join([f"ret i64 {FINISHED}", *exits])
        )
        return "\n".join([*self.shared.declared, *self.shared.assembly, self._checkpoint(), entry])


@writes(KEEP.name, "x")
def _keep(w: Outermost, name: str, expr: Any) -> Operand:
    w.shared.kept[None] = keep(w, w.value(expr))
    return NOTHING
