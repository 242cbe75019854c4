"""Machine code for the outermost loop, whose variables are the evaluator's own."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rlite.interpreter.native import draws, layout
from rlite.interpreter.native.emitter import Scalar
from rlite.interpreter.native.layout import Layout, Place
from rlite.interpreter.native.statements import (
    FINISHED,
    LOOP_WORDS,
    SEQUENCE,
    LoopState,
    Resumption,
    Statements,
    assigned_names,
)
from rlite.runtime.values import Call, Value


class LoopBody(Statements):
    """It gives up by returning the number of the statement at which the evaluator resumes."""

    def __init__(self, shared: Layout, call: Call, is_range: bool) -> None:
        super().__init__(shared, (), shared.env)
        self.assigned = frozenset(assigned_names(call))
        self.resumptions: list[Resumption] = []
        self.words, cells = self.counters()
        vector = None if is_range else shared.vector(Place((), SEQUENCE.name))
        self.rounds(LoopState(call, self.words, vector), cells, ())

    def assembly(self) -> str:
        exits = [f"give_up{n}:\nret i64 {n}" for n in range(1, len(self.resumptions) + 1)]
        ending = "\n".join([f"ret i64 {FINISHED}", *exits])
        return self.text("define i64 @entry(ptr noalias %words)", ending)

    @contextmanager
    def atomic(self, expr: Any, rest: Resumption) -> Iterator[None]:
        self.resumptions.append((expr, *rest))
        self.give_up = f"give_up{len(self.resumptions)}"
        cursor = self.load("ptr", self.word(layout.CURSOR_ADDRESS))
        mark = self.value(f"getelementptr ptr, ptr {cursor}, i64 {draws.MARK}")
        self.store("ptr", self.load("ptr", cursor), mark)
        yield

    def counters(self) -> tuple[int, list[str]]:
        words = self.shared.words(LOOP_WORDS)
        return words, [self.word(words + part) for part in range(LOOP_WORDS)]

    def assign_scalar(self, name: str, x: Scalar) -> None:
        super().assign_scalar(name, x)
        place = Place((), name)
        self.shared.assigned.add(place)
        self.store("i64", "1", self.word(self.shared.scalar(place) + layout.CHANGED))

    def own_vector(self, name: str) -> int | None:
        place = Place((), name)
        return self.shared.vector(place) if place in self.shared.vector_variables else None

    def note_vector(self, name: str) -> None:
        self.shared.vector_variables.add(Place((), name))

    def note_change(self, target: Value, vector: int) -> None:
        self.shared.written.add(self.place(target))
        self.store("i64", "1", self.word(vector + layout.VECTOR_CHANGED))
