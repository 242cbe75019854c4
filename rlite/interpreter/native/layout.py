"""What machine code shares with the evaluator: its variables, vectors and functions."""

from __future__ import annotations

from typing import Any, NamedTuple

from rlite.runtime.environment import Environment, Owned, Promise
from rlite.runtime.values import RList, Symbol

# The words that every program has.
DEPTH_LIMIT, INTERRUPT_ADDRESS, CURSOR_ADDRESS, FIXED_WORDS = range(4)
# The words of a scalar, and of a vector.
NUMBER, TAG, CHANGED, SCALAR_WORDS = range(4)
ADDRESS, LENGTH, ROOM, ITEM_TAG, ROWS, COLUMNS, VECTOR_WORDS = range(7)

Path = tuple[Symbol, ...]  # the functions whose environments lead from the loop's to a name's


class Place(NamedTuple):
    """A variable, or with `member` an element of a list: `d$a`."""

    path: Path
    name: str
    member: str | None = None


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


class Layout:
    """The positions in the one array of 64-bit words that a program works on."""

    def __init__(self, env: Environment) -> None:
        self.env = env  # while the program is being written
        self.size = FIXED_WORDS
        self.scalars: dict[Place, int] = {}
        self.vectors: dict[Place, int] = {}
        self.written: set[Place] = set()  # whole or in part
        self.assigned: set[Place] = set()  # as scalars
        self.named_reads: set[Place] = set()  # read with `[`, which would keep any names
        # What each called name must still mean: a builtin, or a closure's definition and
        # whether that closure's environment is the loop's own, and its caller's.
        self.functions: dict[tuple[Path, Symbol], tuple[Any, tuple[bool, bool]]] = {}
        self.draws = False
        self.definitions: dict[tuple[Any, ...], str] = {}  # the names of compiled closures
        self.drawing: set[str] = set()  # those of them that draw random numbers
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
            self.vectors[place] = self.words(VECTOR_WORDS)
        return self.vectors[place]
