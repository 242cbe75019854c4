"""Runs machine code on an environment's variables."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING, Any

import numpy as np

from rlite.interpreter.native import draws, layout, probability  # noqa: F401 - it adds builtins
from rlite.interpreter.native.emitter import UnsupportedError
from rlite.interpreter.native.expressions import TAGS
from rlite.interpreter.native.functions import MATH
from rlite.interpreter.native.layout import Layout, Path, Place, known_value
from rlite.interpreter.native.statements import FINISHED, SEQUENCE
from rlite.interpreter.replacement import own_child, own_variable
from rlite.interpreter.sites import known_function
from rlite.interpreter.units import Generation
from rlite.runtime.build import boxed, simplest
from rlite.runtime.environment import Environment, Owned
from rlite.runtime.seed import random_stream
from rlite.runtime.values import (
    Atomic,
    Character,
    Closure,
    Double,
    Integer,
    Logical,
    Symbol,
    Value,
)

if TYPE_CHECKING:
    from rlite.interpreter.machine import Machine

_TAG_OF = {kind: int(tag) for kind, tag in TAGS.items()}
_TYPE_OF = {tag: kind for kind, tag in _TAG_OF.items()}
_ITEM_TAGS = {Logical: _TAG_OF[bool], Integer: _TAG_OF[int], Double: _TAG_OF[float]}
_ITEM_CLASSES: dict[int, Any] = {tag: cls for cls, tag in _ITEM_TAGS.items()}
_NUMBERS = ("default", "numeric", "double", "integer", "logical", "matrix", "array")
_DECLARATIONS = [
    *(f"declare double @llvm.{name}.f64(double)" for name in {*MATH.values(), "fabs", "round"}),
    "declare double @llvm.fma.f64(double, double, double)",
    "declare double @llvm.pow.f64(double, double)",
    *(f"declare i64 @llvm.{name}.i64(i64, i64)" for name in ("smax", "smin")),
]


class Program:
    """Machine code with the words that it works on."""

    def __init__(self, shared: Layout, entry: str) -> None:
        if not shared.assigned.isdisjoint(Place(p.path, p.name) for p in shared.vectors):
            raise UnsupportedError
        if shared.is_recursive and shared.scratches:
            raise UnsupportedError  # the levels would share their scratch vectors
        self.shared, self.generation = shared, Generation.latest
        del shared.env
        from rlite.estimation.native import linking  # LLVM is slow to load

        self.engine = linking.machine_code("\n".join([*_DECLARATIONS, *shared.assembly, entry]))
        signature = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)  # it lets Ctrl-C be noticed
        self.entry = signature(self.engine.get_function_address("entry"))
        self.buffer = (ctypes.c_int64 * shared.size)()
        self.words = memoryview(self.buffer).cast("B").cast("q")
        self.numbers = memoryview(self.buffer).cast("B").cast("d")
        self.coded: dict[Place, Any] = {}
        self.cursor = draws.Cursor()
        self.words[layout.CURSOR_ADDRESS] = self.cursor.address
        for kernel, word in shared.kernels.items():
            self.words[word] = ctypes.cast(linking.compiled(*kernel), ctypes.c_void_p).value or 0
        self.scratches = {start: np.empty(layout.SCRATCH_LENGTH) for start in shared.scratches}
        for start, buffer in self.scratches.items():
            self.words[start + layout.ADDRESS] = buffer.ctypes.data
            self.words[start + layout.ROOM] = len(buffer)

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

    def _put_vector(self, start: int, x: Any, room: int) -> None:
        tag = _ITEM_TAGS.get(getattr(x, "plain", None), 0)  # type: ignore[arg-type]
        allowed = {"dim"} if start in self.shared.named_reads else {"dim", "names", "dimnames"}
        self.words[start + layout.ITEM_TAG] = self.words[start + layout.VECTOR_CHANGED] = 0
        if not tag or not allowed.issuperset(x.attrs or ()) or not x.data.flags.c_contiguous:
            return
        if start not in self.scratches:
            dim = x.dim or (0, 0)
            fields = (x.data.ctypes.data, len(x), room, tag, *(dim if len(dim) == 2 else (-1, 0)))
            for offset, field in enumerate(fields):
                self.words[start + offset] = field
        elif not x.attrs and len(x) <= layout.SCRATCH_LENGTH and not x.has_na():
            self.scratches[start][: len(x)] = x.data
            self.words[start + layout.LENGTH], self.words[start + layout.ITEM_TAG] = len(x), tag

    def _load(self, env: Environment, sequence: Value) -> dict[Place, Any] | None:
        """Fill in the words. Gives the vectors, in their boxes if they may be written."""
        shared = self.shared
        scopes = None if self.generation.stale or env.locks is not None else self._scopes(env)
        if scopes is None:
            return None
        for generic in shared.generics:
            if Symbol(generic).has_methods and any(
                Symbol(f"{generic}.{c}").shadowed for c in _NUMBERS
            ):
                return None
        changed = {place.name for place in shared.written | shared.assigned}
        for place in (*shared.scalars, *shared.vectors):
            # A function must not read a variable of the loop's by another route.
            if place.path and place.name in changed and _encloses(env, scopes[place.path]):
                return None
        for place, start in shared.scalars.items():
            self.put(
                start, None if place in shared.written else known_value(scopes[place.path], place)
            )
            self.words[start + layout.CHANGED] = 0
        vectors: dict[Place, Any] = {
            place: _owner(env, place) for place in shared.written - shared.vector_variables
        }
        for place, start in shared.vectors.items():
            if (box := vectors.get(place)) is not None:
                is_growable = box.buffer is not None and not box.value.attrs and not place.member
                self._put_vector(start, box.value, len(box.buffer if is_growable else box.value))
            else:
                x = (
                    sequence
                    if place.name == SEQUENCE.name
                    else known_value(scopes[place.path], place)
                )
                x = self._coded(place, x, changed) if place.as_codes else x
                vectors[place] = boxed(x)  # kept alive while its address is in use
                self._put_vector(start, vectors[place], -1)
        return vectors

    def _coded(self, place: Place, x: Value, changed: set[str]) -> Integer | None:
        """Strings as numbers. The last result is kept, as coding costs more than a short loop."""
        if not isinstance(x, Character) or place.name in changed:
            return None
        addresses = x.data.tobytes()
        if self.coded.get(place, (None,))[0] != addresses:
            codes = np.array(list(map(self.shared.text_code, x.data)), dtype=np.int32)
            self.coded[place] = addresses, codes, x.data.copy()  # which keeps the addresses valid
        return Integer(self.coded[place][1], x.attrs)

    def _save(self, env: Environment, vectors: dict[Place, Any]) -> None:
        for place in self.shared.assigned:
            if self.words[(start := self.shared.scalars[place]) + layout.CHANGED]:
                env.vars[place.name] = self.get(start)
        for place in self.shared.written:
            start = self.shared.vectors[place]
            if not self.words[start + layout.VECTOR_CHANGED]:
                continue
            if start in self.scratches:
                env.vars[place.name] = self.scratch_value(start)
            elif (box := vectors[place]).buffer is not None:
                box.value.data = box.buffer[: self.words[start + layout.LENGTH]]

    def scratch_value(self, start: int, skipped: int = 0) -> Value:
        cls = _ITEM_CLASSES[self.words[start + layout.ITEM_TAG]]
        numbers = self.scratches[start][skipped : self.words[start + layout.LENGTH]]
        return simplest(cls(numbers.astype(cls.dtype)))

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
