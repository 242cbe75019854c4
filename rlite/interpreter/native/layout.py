"""What all the functions of one program share: an array of words, and what is known of them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from rlite.interpreter.native.operands import (
    ADDRESS,
    CHANGED,
    NO_NAMES,
    ROOM,
    STORE_WORDS,
    UNTRACKED,
    Axes,
    Form,
    UnsupportedError,
)
from rlite.interpreter.native.places import Finder, Place
from rlite.runtime.code import Symbol
from rlite.runtime.environment import UNBOUND

# The words that every program has. Vectors live in a chain of blocks, which are freed together.
(
    DEPTH_LIMIT, INTERRUPT_ADDRESS, CURSOR_ADDRESS, FRAMES_ADDRESS, VISIBLE, LAST_BLOCK, ALLOCATED,
    ERRANDS_ADDRESS, FIXED_WORDS,
) = range(9)  # fmt: skip
KEPT_BYTES = 2**20  # of vectors' memory, from one call to the next
LONGEST = 2**27  # elements in a variable of the program's own
LONGEST_SPARE = 2**16  # and in the value of an expression: numpy does better on more

MEMORY = f"""
declare ptr @malloc(i64)
declare void @free(ptr)
declare ptr @memcpy(ptr, ptr, i64)
define internal i1 @grow(ptr %words, ptr %store, i64 %wanted, i64 %kept, i64 %most) nounwind cold {{
  %is.allowed = icmp ule i64 %wanted, %most
  br i1 %is.allowed, label %allocate, label %fail
allocate:
  %room = mul i64 %wanted, 2
  %bytes = mul i64 %room, 8
  %all = add i64 %bytes, 16
  %block = call ptr @malloc(i64 %all)
  %is.null = icmp eq ptr %block, null
  br i1 %is.null, label %fail, label %link
link:
  %last.at = getelementptr i64, ptr %words, i64 {LAST_BLOCK}
  %last = load ptr, ptr %last.at
  store ptr %last, ptr %block
  store ptr %block, ptr %last.at
  %total.at = getelementptr i64, ptr %words, i64 {ALLOCATED}
  %before = load i64, ptr %total.at
  %total = add i64 %before, %all
  store i64 %total, ptr %total.at
  %new = getelementptr i8, ptr %block, i64 16
  %address.at = getelementptr i64, ptr %store, i64 {ADDRESS}
  %old = load ptr, ptr %address.at
  %kept.bytes = mul i64 %kept, 8
  call ptr @memcpy(ptr %new, ptr %old, i64 %kept.bytes)
  store ptr %new, ptr %address.at
  %room.at = getelementptr i64, ptr %store, i64 {ROOM}
  store i64 %room, ptr %room.at
  ret i1 true
fail:
  ret i1 false
}}
define void @release(ptr %last) nounwind {{
entry:
  br label %test
test:
  %block = phi ptr [%last, %entry], [%earlier, %free]
  %is.done = icmp eq ptr %block, null
  br i1 %is.done, label %done, label %free
free:
  %earlier = load ptr, ptr %block
  call void @free(ptr %block)
  br label %test
done:
  ret void
}}
"""


class RestartError(Exception):
    """Something has been learned that code already written depends on."""


class Facts:
    """What one attempt at writing a program hands on to the next."""

    def __init__(self, way: str = "") -> None:
        """Other ways of writing are tried if the plain one falls short and they `may_help`."""
        self.peels, self.labels = way != "", "labels" in way
        self.boxes, self.texts = "boxes" in way, "texts" in way
        self.may_help: set[str] = set()
        self.elements: dict[str | None, Form] = {}  # of lists that are boxed, by name
        self.rewritten: dict[Any, Any] = {}  # code that must be the same in each attempt
        self.forms: dict[Any, Form] = {}  # of variables and results that take several
        self.outer_names: set[Any] = set()  # assigned from within a function
        self.inlined: set[Any] = set()  # the bodies of closures that give lists
        self.assigning: set[Any] = set()  # calls of `[` whose subscripts may use `<<-`
        self.lifted: set[Any] = set()  # those of local functions that call themselves
        self.read_lists: set[Any] = set()  # the places of lists whose elements are read by number
        self.replaced: set[Place] = set()  # vectors that a closure replaces whole
        self.held_back: set[str] = set()  # the variables that need a recipe
        self.errands: set[Any] = set()  # calls for which the builtin's rule has failed
        self.peeled: set[Any] = set()  # loops whose first round changes the form of a variable
        self.recursion_has_effects = False
        self.has_tables = False  # which pass for vectors whose names are not tracked

    def offers_labels(self) -> bool:
        """Whether this attempt tracks the names of tables and rows; if not, a later one may."""
        self.may_help.add("labels")
        return self.labels

    def widen(self, key: Any, form: Form) -> None:
        self.forms[key] = form
        raise RestartError


@dataclass
class Variable:
    """A variable of the evaluator's, and the store that stands for it."""

    start: int
    form: Form
    is_copied: bool  # to and from a store of the program's own; else a vector is used where it is
    is_needed: bool  # whether it may be read before it is assigned
    latest: int  # a word with the `version` that was last assigned, or 0
    version: int = 1  # among those of one variable, each of which has its own form
    is_written: bool = False
    is_shared: bool = False  # with a closure, whose code would not notice another version
    journal: int = 0  # its words, if closures assign the variable


@dataclass
class Compiled:
    """A closure, for one choice of the forms of its arguments."""

    name: str
    result: Form
    has_effects: bool = False
    is_finished: bool = False
    is_recursive: bool = False


class Layout:
    def __init__(self, finder: Finder, facts: Facts) -> None:
        self.finder, self.facts = finder, facts
        self.size = FIXED_WORDS
        self.variables: dict[Place, Variable] = {}
        self.retired: list[tuple[Place, Variable]] = []  # their earlier versions
        self.recipes: dict[Place, Any] = {}
        self.known: dict[Place, Any] = {}  # with each one's `identity`
        self.aliases: dict[Place, Place] = {}  # for each route, the first that led to its variable
        self._first_routes: dict[Any, Place] = {}
        self.unbound: set[Symbol] = set()  # names that R code must not have given a function
        self.own: set[Place] = set()  # lists that are changed, which must not be from further out
        self.routines: dict[tuple[Any, ...], int] = {}  # the word for each one's address
        self.errands: list[Any] = []
        self.dictionaries: dict[Place, Any] = {}
        self.inheriting: set[Place] = set()  # those of them whose enclosures are searched too
        self.texts: dict[str, int] = {}
        self.tables: dict[Any, int] = {}  # the store for each method of `Coding` that is used
        self.kept: dict[Place | None, Any] = {}  # for a list, or for what is being mapped
        self.converted = 0  # strings and elements of lists, each of which takes time to hand over
        self.letters = 0  # the store for the `Pool`, if strings are spelt
        self.heap = self.words(STORE_WORDS) if facts.boxes else 0  # the store for boxes
        self.shapes: dict[Axes, int] = {NO_NAMES: 0}  # the number that a box has for its axes
        self.unboxed: set[str | None] = set()  # the names in `Facts.elements` that code relies on
        self.assumes_no_tables = False
        self.draws = False
        self.is_visibility_known = True
        self.effects = 0  # counts the steps written whose order or repetition would show
        self.assignments = 0  # those of them that may assign to an outer variable
        self.gaps = 0  # branches at which the code gives up, as they could not be written
        self.effectful: list[Any] = []  # the calls that have had some, in their order
        self.closures: dict[tuple[Any, ...], Compiled] = {}
        self.frame_words: list[int] = []
        self.inlined = 0
        self.inlining: list[Any] = []  # the bodies that are being written in line
        self.declared: dict[str, None] = {}
        self.assembly: list[str] = []

    def forget_values(self) -> None:
        """Once the program is written, it must not keep the workspace alive."""
        del self.finder, self._first_routes

    def words(self, count: int) -> int:
        self.size += count
        return self.size - count

    def first_route(self, place: Place) -> Place:
        key = self.finder[place].binding, place.route == "function"
        return self.aliases.setdefault(place, self._first_routes.setdefault(key, place))

    def value_at(self, place: Place) -> Any:
        if (value := self.finder[place].value) is UNBOUND:
            raise UnsupportedError
        return value

    def add_variable(self, place: Place, form: Form, is_copied: bool, is_needed: bool) -> Variable:
        start, earlier = self.words(STORE_WORDS), [v for p, v in self.retired if p == place]
        latest = earlier[0].latest if earlier else start + CHANGED
        variable = Variable(start, form, is_copied, is_needed, latest, len(earlier) + 1)
        self.variables[place] = variable
        return variable

    def retire(self, place: Place) -> None:
        self.retired.append((place, self.variables.pop(place)))

    def require_unbound(self, name: str) -> None:
        if Symbol(name).shadowed:
            raise UnsupportedError
        self.unbound.add(Symbol(name))

    @property
    def takes_new_arguments(self) -> bool:
        """Whether they can be handed over alone. They may bring strings that tables would lack."""
        return not (self.tables or self.letters or self.heap)

    def boxes_lists(self) -> bool:
        """To be asked on meeting a list."""
        self.facts.may_help.add("boxes")
        return self.facts.boxes

    def may_be_table(self, axes: Axes) -> bool:
        is_untracked = UNTRACKED in axes
        self.assumes_no_tables |= is_untracked and not self.facts.has_tables
        return is_untracked and self.facts.has_tables

    def text_code(self, text: str) -> int:
        return self.texts.setdefault(text, len(self.texts))

    def routine(self, function: Any, kinds: tuple[Any, ...]) -> int:
        if (function, kinds) not in self.routines:
            self.routines[function, kinds] = self.words(1)
        return self.routines[function, kinds]

    @contextmanager
    def tentatively(self) -> Iterator[None]:
        """Around code that is dropped if it fails, and with it the need for its variables."""
        registers: tuple[dict[Any, Any], ...] = (
            self.variables, self.known, self.aliases, self._first_routes, self.closures,
            self.dictionaries, self.kept,
        )  # fmt: skip
        before, converted = [set(each) for each in registers], self.converted
        try:
            yield
        except UnsupportedError:
            for register, keys in zip(registers, before, strict=True):
                for key in register.keys() - keys:
                    del register[key]
            self.converted = converted
            raise

    @contextmanager
    def without_effects(self) -> Iterator[None]:
        """Around code that runs sooner than R would run it."""
        before = self.effects
        yield
        if self.effects != before:
            raise UnsupportedError
