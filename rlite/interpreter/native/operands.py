"""What an R expression stands for while machine code is written.

Every element is a double: NA of any type is NaN, and a string is its number in the program's table.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from rlite.runtime.code import Call, Symbol


class UnsupportedError(Exception):
    """The code is outside what machine code does."""

    within: tuple[Any, ...] = ()  # the expressions that were being written


class Tag(NamedTuple):
    """An R type, as its place in the order of coercion: the largest of `least` and `registers`."""

    least: int
    most: int
    registers: frozenset[str] = frozenset()

    @property
    def is_factor(self) -> bool:
        return FACTOR.least <= self.least <= self.most <= FACTOR.most

    def __or__(self, other: Tag) -> Tag:
        least, most = max(self.least, other.least), max(self.most, other.most)
        return Tag(least, most, self.registers | other.registers if least < most else frozenset())


# A factor is held as its labels. It can only be subscripted, sampled, compared and passed on.
# So can a list, which is held as handles (`boxes.py`).
UNSET, NULL, LOGICAL, INTEGER, DOUBLE, TEXT = (Tag(code, code) for code in range(6))
FACTOR, LIST = Tag(6, 21), Tag(22, 22)  # each set of levels in a run has a code of its own
ANY, ANY_OR_LIST = Tag(UNSET.least, FACTOR.most), Tag(UNSET.least, LIST.most)

# Names are known while the code is written. A value whose names are not may be used, but not kept.
Names = tuple[str, ...] | None
UNTRACKED: Names = ()
Axes = tuple[Names, ...]  # a vector's names, or a matrix's row names and column names
NO_NAMES: Axes = (None,)
FRAME = ("data.frame",)  # the classes of a plain data frame


class RowName(tuple[str, ...]):
    """UNTRACKED, for a scalar that is named after a row of the evaluator's data frame.

    The row's number is in a register, so a value that is stored or made a vector loses this.
    """

    frame: Any  # its place
    row: str


def settled_axes(axes: Axes) -> Axes:
    return (UNTRACKED,) if type(axes[0]) is RowName else axes


class Form(NamedTuple):
    """What is fixed about a variable. `item` is the LLVM type of a vector's elements in memory."""

    is_vector: bool
    axes: Axes = NO_NAMES
    item: str = "double"
    tag: Tag = ANY

    @property
    def is_list(self) -> bool:
        return self.tag.most == LIST.most

    @property
    def is_shaped(self) -> bool:
        """Whether it is a matrix or a list with names. Of scalars, only NULL fits these."""
        return len(self.axes) > 1 or (self.is_list and self.axes != NO_NAMES)

    def copied(self, is_vector: bool) -> Form:
        """For a store of the program's own."""
        return Form(is_vector, self.axes, tag=ANY_OR_LIST if self.is_list else ANY)

    def joined(self, other: Form) -> Form:
        """A form that the values of both fit."""
        for scalar, shaped in ((self, other), (other, self)):
            if scalar[:2] == (False, NO_NAMES) and shaped.is_shaped:
                return shaped.copied(True)
        if len(self.axes) != len(other.axes):
            raise UnsupportedError
        axes = tuple(a if a == b else UNTRACKED for a, b in zip(self.axes, other.axes, strict=True))
        wider = self if self.is_list else other
        return wider._replace(axes=axes).copied(self.is_vector or other.is_vector)


# The 64-bit words of a store. A scalar has only the first three, with its number for an address.
ADDRESS, TAG, CHANGED, LENGTH, ROOM, ROWS, COLUMNS, STORE_WORDS = range(8)
NUMBER = ADDRESS


class Store(NamedTuple):
    """Where a variable or a result is kept."""

    fields: str  # the address of its words
    form: Form
    is_spare: bool = False  # whether one expression alone refers to it
    is_changing: bool = False  # whether a call may assign to it


class Scalar(NamedTuple):
    """One element, or with its tag NULL."""

    number: str
    tag: Tag
    axes: Axes = NO_NAMES


class Items(NamedTuple):
    """A vector or a matrix: `at` writes the code for the element at a zero-based position."""

    size: str
    at: Callable[[str], str]
    tag: Tag
    axes: Axes = NO_NAMES
    dims: tuple[str, str] | None = None
    is_checked: bool = False  # if not, each element must be asked for, as it may give up
    store: Store | None = None  # that holds just these elements


class Record(NamedTuple):
    """A list, or a complex number, whose shape is fixed. Its parts are operands, or `Known`."""

    names: tuple[str | None, ...] | None
    fields: tuple[Any, ...]
    classes: tuple[str, ...] = ()
    is_complex: bool = False


class Known(NamedTuple):
    """A function, a list or an environment, which is the same throughout a run; or a `Record`."""

    value: Any
    place: Any = None  # where the evaluator has it
    scope: Any = None  # or, for a function that the code itself makes, where it was made
    choice: Any = None  # how a method was chosen, if it needs to know


class Labelled(NamedTuple):
    """What a `Known` holds for a one-way table, once the code has checked what its names are."""

    items: Items  # with names that are not tracked
    names: tuple[str, ...]
    classes: tuple[str, ...]

    @property
    def named(self) -> Items:
        return self.items._replace(axes=(self.names,))


Operand = Scalar | Items


def call_of(function: Any, *args: Any, names: Any = None) -> Call:
    """A call in which operands may stand for expressions; a string names the function."""
    return Call(Symbol(function) if type(function) is str else function, args, names)


def form_of(x: Operand) -> Form:
    return Form(True, settled_axes(x.axes), tag=x.tag).copied(isinstance(x, Items))


def bare(x: Operand) -> Any:
    """Without names or dimensions."""
    return x._replace(axes=NO_NAMES, dims=None) if isinstance(x, Items) else Scalar(x.number, x.tag)


def unlabelled(x: Any) -> Any:
    """A table as a vector whose names are not tracked; any other value as it is."""
    return x.value.items if isinstance(x, Known) and type(x.value) is Labelled else x


def rearranged(x: Operand) -> Axes:
    """The names of a vector made from some of the elements of `x`."""
    return (UNTRACKED,) if len(x.axes) == 1 and x.axes != NO_NAMES else NO_NAMES


def taken_apart(x: Any) -> tuple[Record | None, list[Operand]]:
    """The shape of a list, with None for each vector in it, and those vectors."""
    if not isinstance(x, Known):
        return None, [x]
    if not isinstance(x.value, Record):
        raise UnsupportedError
    parts = [taken_apart(field) for field in x.value.fields]
    shape = x.value._replace(fields=tuple(shape for shape, _ in parts))
    return shape, [vector for _, vectors in parts for vector in vectors]


def put_together(shape: Record | None, vectors: Iterator[Operand]) -> Any:
    if shape is None:
        return next(vectors)
    return Known(shape._replace(fields=tuple(put_together(f, vectors) for f in shape.fields)))
