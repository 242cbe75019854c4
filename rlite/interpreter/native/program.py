"""Writes a program, compiles it, and runs it on an environment's variables."""

from __future__ import annotations

import contextlib
import ctypes
import math
import weakref
from array import array
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from time import perf_counter
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

import numpy as np

from rlite.estimation.kernels import in_background
from rlite.estimation.native.cursor import lent
from rlite.interpreter.native import layout
from rlite.interpreter.native.exchange import Exchange
from rlite.interpreter.native.layout import Facts, Layout, RestartError
from rlite.interpreter.native.messenger import Messenger
from rlite.interpreter.native.operands import UnsupportedError
from rlite.interpreter.native.outermost import Exit, Outermost
from rlite.interpreter.native.places import Finder
from rlite.interpreter.native.scopes import Assigned
from rlite.interpreter.units import Generation
from rlite.runtime.environment import Environment
from rlite.runtime.seed import random_stream
from rlite.runtime.values import Value

if TYPE_CHECKING:
    from rlite.interpreter.machine import Machine

T = TypeVar("T")

_MOST_RESTARTS = 40
_MOST_LINES = 20_000
_OPTIMISING = 4  # how many times as long as compiling in haste it takes
_DEEPEST_FRAMES = 10_000  # of calls that keep vectors


@lru_cache(maxsize=32)
def _compiled(assembly: str, is_thorough: bool) -> tuple[Any, Any, Any]:
    """The engine, which must outlive them, and the functions that run and that free memory."""
    from rlite.estimation.native import linking  # LLVM is slow to load

    memory = [layout.MEMORY] if "@grow" in assembly else []
    engine = linking.machine_code("\n".join([*memory, assembly]), int(is_thorough))
    # `CFUNCTYPE` lets the main thread run, and so notice Ctrl-C.
    entry = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)(engine.get_function_address("entry"))
    address = engine.get_function_address("release") if memory else 0
    return engine, entry, ctypes.PYFUNCTYPE(None, ctypes.c_int64)(address)


def _free(code: tuple[Any, Any, Any], words: Any) -> None:
    block, words[layout.LAST_BLOCK] = words[layout.LAST_BLOCK], 0
    if block:
        code[2](block)


class _Draft(NamedTuple):
    shared: Layout
    exits: list[Exit]
    outline: Any
    assembly: str


def _draft(code: Value, write: Any, finder: Callable[[], Finder], facts: Facts) -> _Draft:
    for _ in range(_MOST_RESTARTS):
        with contextlib.suppress(RestartError):
            outline = write(writer := Outermost(Layout(finder(), facts), code))
            if (assembly := writer.assembly()).count("\n") > _MOST_LINES:
                break
            return _Draft(writer.shared, writer.exits, outline, assembly)
    raise UnsupportedError


class Program(Generic[T]):
    """`write` fills in the outermost function, and what it gives is kept as `outline`."""

    outline: T

    def __init__(
        self,
        env: Environment,
        code: Value,
        write: Callable[[Outermost], T],
        sequence: Value = None,
        ways: Sequence[str] = ("", "peels", "labels", "boxes"),
    ) -> None:
        """The `ways` of `Facts` are tried in turn, until one leaves no gaps."""
        self.assigned, self.generation = Assigned(code), Generation.latest
        finder, drafts, helpful = partial(Finder, env, self.assigned, sequence), [], {ways[0]}
        for way in filter(helpful.__contains__, ways):
            facts = Facts(way)
            with contextlib.suppress(UnsupportedError):
                drafts.append(_draft(code, write, finder, facts))
                if not drafts[-1].shared.gaps:
                    break
            helpful |= facts.may_help
        if not drafts:
            raise UnsupportedError
        self.shared, self.exits, self.outline, self.assembly = min(
            drafts, key=lambda each: each.shared.gaps
        )
        self.shared.forget_values()
        self.finder: Finder | None = None  # while the words hold what it found

    @property
    def signature(self) -> Any:
        """Equal for programs that do the same, and suit the same variables."""
        return (
            self.assembly,
            self.shared.texts,
            self.shared.shapes,
            self.shared.routines,
            [(each.written, each.function) for each in self.shared.errands],
            self.shared.known,
            self.shared.variables,
            self.generation,
        )

    def compile(self) -> None:
        shared = self.shared
        self.seconds = 0.0  # that the last run took
        self.exchange = Exchange(shared)
        self.words = self.exchange.words
        self._address = ctypes.addressof(self.exchange.buffer)
        self._messenger = Messenger(shared.errands, self.exchange) if shared.errands else None
        self.words[layout.ERRANDS_ADDRESS] = self._messenger.address if self._messenger else 0
        self._blank = array("q", self.words)
        # The steps that would optimise it, each after as much running time as it would take.
        steps = (self._link_code, self._link_routines)
        self._upgrades = [(_OPTIMISING * step(is_thorough=False), step) for step in steps]
        self._credit, self.is_improving = self._upgrades[0][0], False
        self._frame_words, self._deepest = sum(shared.frame_words), 2**31
        if self._frame_words and any(each.is_recursive for each in shared.closures.values()):
            self._frame_words = max(shared.frame_words) * (_DEEPEST_FRAMES + 1)
            self._deepest = _DEEPEST_FRAMES
        weakref.finalize(self, _free, self._code, self.words)  # it also keeps the first code alive

    def _link_code(self, is_thorough: bool) -> float:
        """Gives the seconds that compiling took."""
        from rlite.estimation.native import linking  # noqa: F401 - loading LLVM is not counted

        started = perf_counter()
        self._code = _compiled(self.assembly, is_thorough)
        return perf_counter() - started

    def _link_routines(self, is_thorough: bool) -> float:
        from rlite.estimation.native import linking

        started = perf_counter()
        for (function, kinds), word in self.shared.routines.items():
            self.words[word] = self._blank[word] = linking.address(function, kinds, is_thorough)
        return perf_counter() - started

    def improve(self, ahead: float) -> None:
        """Have the code optimised, if the time that it has taken and will take makes that pay."""
        if self._credit < ahead and not self.is_improving:
            self.is_improving, step = True, self._upgrades.pop(0)[1]
            self._credit += self._upgrades[0][0] if self._upgrades else math.inf
            in_background(self._upgrade, step)

    def count_time(self, seconds: float) -> None:
        self._credit -= seconds
        if self._credit < 0:
            self.improve(0.0)

    def entry(self) -> Callable[[], int]:
        """The bare machine code, which neither lends the stream nor hands variables back."""
        return partial(self._code[1], self._address)

    def _upgrade(self, step: Callable[..., float]) -> None:
        step(is_thorough=True)
        self.is_improving = False

    def load(self, r: Machine, env: Environment, sequence: Value = None) -> bool:
        """Start afresh with the variables of `env`; say whether the code suits them."""
        self.unload()
        self.words[:] = self._blank
        finder = Finder(env, self.assigned, sequence)
        if self.generation.stale or not self.exchange.load(finder):
            return False
        self.finder = finder
        self.words[layout.INTERRUPT_ADDRESS] = ctypes.addressof(r.interrupted)
        if self._frame_words:
            self._frames = np.zeros(self._frame_words, np.int64)
            self.words[layout.FRAMES_ADDRESS] = self._frames.ctypes.data
        return True

    def unload(self) -> None:
        self.finder = None
        self.exchange.release()
        _free(self._code, self.words)

    def is_loaded(self) -> bool:
        """Whether all variables but those of the environment itself are as they were loaded."""
        if self.finder is None or self.generation.stale:
            return False
        for symbol in self.shared.unbound:
            if symbol.shadowed:
                return False
        return self.finder.is_current()

    def run(self, r: Machine) -> int | None:
        """`FINISHED`, or the number of the exit; None if the code cannot run now."""
        stream = random_stream(r) if self.shared.draws else None
        if stream is not None:
            if stream.box_muller or stream.rounding:
                return None
            self.words[layout.CURSOR_ADDRESS] = lent(stream).address
        self.words[layout.DEPTH_LIMIT] = min(r.max_depth - len(r.frames), self._deepest)
        r.interrupted.value, outcome, started = 0, None, perf_counter()
        try:
            if self._messenger is None:
                outcome = self._code[1](self._address)
            else:
                outcome = self._messenger.during(r, stream and stream.cursor, self.entry())
        finally:
            self.seconds = perf_counter() - started
            self.count_time(self.seconds)
            is_undone = outcome and self.exits[outcome - 1].has_effects
            if self.exchange.has_changes and self.finder is not None:
                if is_undone:
                    self.exchange.undo()
                self.exchange.save(self.finder)
                self.finder = None
            if stream is not None:
                stream.cursor.take_back(bool(is_undone))
        if r.interrupted.value:
            raise KeyboardInterrupt
        return outcome
