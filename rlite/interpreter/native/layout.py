"""What machine code shares with the evaluator: its variables, vectors and functions."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from rlite.interpreter.native.emitter import UnsupportedError
from rlite.runtime.environment import Environment, Owned, Promise
from rlite.runtime.values import NA_INTEGER, RList, Symbol

# The words that every program has.
DEPTH_LIMIT, INTERRUPT_ADDRESS, CURSOR_ADDRESS, FIXED_WORDS = range(4)
# The words of a scalar, and of a vector.
NUMBER, TAG, CHANGED, SCALAR_WORDS = range(4)
ADDRESS, LENGTH, ROOM, ITEM_TAG, ROWS, COLUMNS, VECTOR_CHANGED, VECTOR_WORDS = range(8)
SCRATCH_LENGTH = 8192  # numpy is as fast on longer vectors

Path = tuple[Symbol, ...]  # the functions whose environments lead from the loop's to a name's


class Place(NamedTuple):
    """A variable, or with `member` an element of a list: `d$a`."""

    path: Path
    name: str
    member: str | None = None
    as_codes: bool = False  # strings, read as numbers that can be compared


def known_value(env: Environment, place: Place) -> Any:
    """The value at a place, if it can be had without running code."""
    scope = env.where(place.name)
    value: Any = None if scope is None else scope.vars[place.name]
    if isinstance(value, Promise):
        value = value.value if value.env is None else None
    value = value.value if type(value) is Owned else value
    if place.member is None:
        return value
    is_plain = type(value) is RList and value.classes in ((), ("data.frame",))
    return value[place.member] if is_plain else None


class VectorAssignedError(Exception):
    """A variable has turned out to hold a vector, so the program must be written again."""


class Layout:
    """The positions in the one array of 64-bit words that a program works on."""

    def __init__(self, env: Environment, vector_variables: set[Any]) -> None:
        self.env = env  # while the program is being written
        # The variables that are given whole vectors: places, or a closure's definition and a name.
        self.vector_variables = vector_variables
        self.size = FIXED_WORDS
        self.scalars: dict[Place, int] = {}
        self.vectors: dict[Place, int] = {}
        self.scratches: set[int] = set()  # the program's own vectors, of doubles whatever the tag
        self.kernels: dict[tuple[Any, ...], int] = {}  # the word for each one's address
        self.assigned: set[Place] = set()  # as scalars
        self.written: set[Place] = set()  # vectors, whole or in part
        self.named_reads: set[int] = set()  # vectors read in a way that would keep any names
        # What each called name must still mean: a builtin, or a closure's definition and
        # whether that closure's environment is the loop's own, and its caller's.
        self.functions: dict[tuple[Path, Symbol], tuple[Any, tuple[bool, bool]]] = {}
        self.generics: set[str] = set()  # which must have no method of the user's for numbers
        self.text_codes: dict[str | None, int] = {None: NA_INTEGER}
        self.draws = False
        self.definitions: dict[tuple[Any, ...], str] = {}  # the names of compiled closures
        self.unfinished: list[Any] = []  # the definitions being written
        self.drawing: set[str] = set()  # the compiled closures that draw random numbers
        self.is_recursive = False
        self.assembly: list[str] = []

    def words(self, count: int) -> int:
        self.size += count
        return self.size - count

    def scalar(self, place: Place) -> int:
        if place not in self.scalars:
            self.scalars[place] = self.words(SCALAR_WORDS)
        return self.scalars[place]

    def vector(self, place: Place) -> int:
        if place not in self.vectors:
            is_own = place in self.vector_variables
            self.vectors[place] = self.scratch() if is_own else self.words(VECTOR_WORDS)
        return self.vectors[place]

    def scratch(self) -> int:
        self.scratches.add(start := self.words(VECTOR_WORDS))
        return start

    def text_code(self, text: str | None) -> int:
        return self.text_codes.setdefault(text, len(self.text_codes))

    def kernel(self, function: Any, forms: tuple[type, ...]) -> int:
        if (function, forms) not in self.kernels:
            self.kernels[function, forms] = self.words(1)
        return self.kernels[function, forms]

    @contextmanager
    def without_draws(self) -> Iterator[None]:
        """Around code that runs sooner than R would run it, which must not reorder random draws."""
        drew, self.draws = self.draws, False
        try:
            yield
            if self.draws:
                raise UnsupportedError
        finally:
            self.draws |= drew
