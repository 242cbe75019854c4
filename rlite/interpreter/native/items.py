"""Vectors in machine code. Element-wise steps fuse into one loop, unless they are stored."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

from rlite.interpreter.native.emitter import FALSE, TRUE
from rlite.interpreter.native.layout import LONGEST, LONGEST_SPARE
from rlite.interpreter.native.operands import (
    ADDRESS,
    COLUMNS,
    DOUBLE,
    FACTOR,
    INTEGER,
    LENGTH,
    LIST,
    LOGICAL,
    NO_NAMES,
    NULL,
    NUMBER,
    ROOM,
    ROWS,
    STORE_WORDS,
    TAG,
    TEXT,
    UNTRACKED,
    Axes,
    Form,
    Items,
    Operand,
    Scalar,
    Store,
    Tag,
    settled_axes,
)
from rlite.interpreter.native.operations import NA, Argument, Operations
from rlite.runtime.values import NA_INTEGER, NA_LOGICAL

_MISSING_ITEMS = {"i8": NA_LOGICAL, "i32": NA_INTEGER}
_ANY_NUMBER = "%element"  # stands in while the type of an operation's result is found


class ItemWriter(Operations):
    frame_words: int | None = None  # of a closure's stores; the outermost code has no frame

    def new_store(self, form: Form, is_spare: bool = False) -> Store:
        if not form.is_vector:
            return Store(self.cell("[2 x i64]"), form)
        if self.frame_words is None:
            return Store(self.word(self.shared.words(STORE_WORDS)), form, is_spare)
        self.frame_words += STORE_WORDS
        return Store(self.word(self.frame_words - STORE_WORDS, "%frame"), form, is_spare)

    def spare(self, room: str) -> Store:
        self.reserve(store := self.new_store(Form(True), is_spare=True), room)
        return store

    def field(self, store: Store, field: int, kind: str = "i64") -> str:
        return self.load(kind, self.word(field, store.fields))

    def set_field(self, store: Store, field: int, value: str, kind: str = "i64") -> None:
        self.store(kind, value, self.word(field, store.fields))

    def reserve(self, store: Store, room: str, kept: str = "0") -> None:
        """Make room in a store of the program's own, keeping so many of its elements."""
        if room == "0":
            return
        with self.when(self.holds("ugt", room, self.field(store, ROOM))):
            most = LONGEST_SPARE if store.is_spare else LONGEST
            args = f"ptr %words, ptr {store.fields}, i64 {room}, i64 {kept}, i64 {most}"
            self.require(self.emit(f"call i1 @grow({args})"))

    def item_address(self, store: Store, position: str, kind: str | None = None) -> str:
        start = self.field(store, ADDRESS, "ptr")
        return self.emit(f"getelementptr {kind or store.form.item}, ptr {start}, i64 {position}")

    def read_item(self, store: Store, position: str) -> str:
        kind = store.form.item
        item = self.load(kind, self.item_address(store, position))
        if kind == "double":
            return item
        is_missing = self.emit(f"icmp eq {kind} {item}, {_MISSING_ITEMS[kind]}")
        number = self.emit(f"sitofp {kind} {item} to double")
        return self.select(is_missing, "double", NA, number)

    def write_item(self, store: Store, position: str, number: str) -> None:
        kind, item = store.form.item, number
        if kind != "double":
            whole = self.emit(f"fptosi double {number} to {kind}")
            item = self.select(
                self.test("ord", number, number), kind, whole, str(_MISSING_ITEMS[kind])
            )
        self.store(kind, item, self.item_address(store, position))

    def contents(self, store: Store) -> Any:
        form = store.form
        tag = form.tag
        if tag.least < tag.most:
            tag = tag._replace(registers=frozenset((self.field(store, TAG),)))
        if not form.is_vector:
            return Scalar(self.field(store, NUMBER, "double"), tag, form.axes)
        dims = (self.field(store, ROWS), self.field(store, COLUMNS)) if len(form.axes) > 1 else None
        at = partial(self.read_item, store)
        return Items(self.field(store, LENGTH), at, tag, form.axes, dims, True, store)

    def held(self, store: Store, size: str, tag: Tag) -> Items:
        """The first elements of a store that has just been filled."""
        return Items(size, partial(self.read_item, store), tag, is_checked=True, store=store)

    def describe(self, store: Store, x: Items) -> None:
        """Set a store's type and extents to those of `x`."""
        fields = {TAG: self.code(x.tag), LENGTH: x.size}
        for field, value in (
            fields | dict(zip((ROWS, COLUMNS), x.dims or (), strict=False))
        ).items():
            self.set_field(store, field, value)

    def put(self, store: Store, x: Operand) -> None:
        """Make a store hold `x`, which may be made from what it holds now."""
        if isinstance(x, Scalar) and not store.form.is_vector:
            self.set_field(store, NUMBER, x.number, "double")
            return self.set_field(store, TAG, self.code(x.tag))
        if isinstance(x, Scalar) and store.form.is_shaped and x.axes != store.form.axes:
            x = self.as_items(self.narrowed(x, NULL))._replace(dims=("0", "0"))
        x = self.copied(self.as_items(x))
        self.swap_memory(store, x.store or store)
        self.describe(store, x)

    def swap_memory(self, first: Store, second: Store) -> None:
        for field in (ADDRESS, ROOM):
            words = self.field(first, field), self.field(second, field)
            self.set_field(first, field, words[1])
            self.set_field(second, field, words[0])

    def write_items(self, store: Store, x: Items, start: str = "0") -> None:
        if x.size == "1":
            return self.write_item(store, start, x.at("0"))
        with self.positions(x.size) as position:
            self.write_item(store, self.count_by("add", start, position), x.at(position))

    def for_each(self, x: Items, take: Callable[[str], None]) -> None:
        if x.size == "1":
            return take(x.at("0"))
        with self.positions(x.size) as position:
            take(x.at(position))

    def append(self, store: Store, *parts: Items, start: str | None = None) -> str:
        """Lengthen a store by parts that are not made from it, and give its new length."""
        end = start or self.field(store, LENGTH)
        size = reduce(partial(self.count_by, "add"), [x.size for x in parts], end)
        self.reserve(store, size, end)
        for x in parts:
            self.write_items(store, x, end)
            end = self.count_by("add", end, x.size)
        self.set_field(store, LENGTH, size)
        return size

    def copied(self, x: Items) -> Items:
        """In a spare store, which may be changed."""
        if x.store is not None and x.store.is_spare:
            return x
        self.write_items(store := self.spare(x.size), x)
        return self.held(store, x.size, x.tag)._replace(axes=x.axes, dims=x.dims)

    def stored(self, x: Items) -> Items:
        return x if x.store is not None else self.copied(x)

    def checked(self, x: Items) -> Items:
        """Elements of which only some, or some several times, may be asked for."""
        return x if x.is_checked else self.copied(x)

    def lent(self, x: Items) -> Items:
        """Stored, for more than one expression to refer to."""
        store: Any = (x := self.stored(x)).store
        return x._replace(store=store._replace(is_spare=False))

    def array(self, x: Items, kind: str = "floats") -> Argument:
        """A vector as the argument of a routine."""
        store: Any = (x if x.store and x.store.form.item == "double" else self.copied(x)).store
        return kind, f"ptr {self.field(store, ADDRESS, 'ptr')}, i64 {x.size}"

    def letters(self) -> Argument:
        """The pool of letters, as the argument of a routine."""
        self.shared.letters = self.shared.letters or self.shared.words(STORE_WORDS)
        return self.array(
            self.contents(Store(self.word(self.shared.letters), Form(True, tag=DOUBLE))), "ints"
        )

    def blank(self, size: str, tag: Tag = DOUBLE) -> Items:
        """Room for a routine to fill."""
        return self.held(self.spare(size), size, tag)

    def as_items(self, x: Operand) -> Items:
        if isinstance(x, Items):
            return x
        size = self.select(self.is_within(x.tag, NULL), "i64", "0", "1")
        return Items(size, lambda _: x.number, x.tag, settled_axes(x.axes), is_checked=True)

    def as_scalar(self, x: Operand) -> Scalar:
        """The one element, without names or dimensions."""
        if isinstance(x, Scalar):
            return Scalar(x.number, x.tag)
        self.check("eq", x.size, "1")
        return Scalar(x.at("0"), x.tag)

    def steps(self, start: str, step: str, size: str) -> Items:
        def at(position: str) -> str:
            offset = position if step == "1" else self.count_by("mul", step, position)
            return self.integer(self.count_by("add", start, offset)).number

        return Items(size, at, INTEGER, is_checked=True)

    def common(self, *tags: Tag) -> Tag:
        """The type of a mixture, in which strings must not meet numbers, nor lists either."""
        widest = reduce(Tag.__or__, tags)
        if widest.most == LIST.most:
            has_list = self.is_within(widest, LIST)
            for tag in tags:
                self.require(self.negated(self.is_within(tag, FACTOR)))
                self.require(self.negated(self.both(has_list, self.is_within(tag, LOGICAL, TEXT))))
        if widest.most in (TEXT.most, LIST.most) and len(tags) > 1:
            has_text = self.is_within(widest, TEXT)
            for tag in tags:
                is_number = self.is_within(tag, LOGICAL, DOUBLE)
                self.require(self.negated(self.both(has_text, is_number)))
        return widest

    def recycled(self, x: Operand, size: str) -> Callable[[str], str]:
        """The elements of `x`, repeated to a length that is a multiple of its own."""
        if isinstance(x, Scalar) or x.size == size:
            return self.as_items(x).at
        with self.when(self.holds("ne", x.size, size)):
            self.check("ult", self.count_by("sub", x.size, "1"), size)
            self.check("eq", self.count_by("urem", size, x.size), "0")

        def at(position: str) -> str:
            cell = self.cell("i64", position)
            with self.when(self.holds("sge", position, x.size)):
                self.store("i64", self.count_by("urem", position, x.size), cell)
            return x.at(self.load("i64", cell))

        return at

    def _shape(self, operands: Sequence[Operand], size: str) -> tuple[Axes, Any]:
        """The names and dimensions that arithmetic gives its result."""
        for x in operands:
            # R does not recycle a table, nor combine it with a matrix.
            if isinstance(x, Items) and not x.dims and self.shared.may_be_table(x.axes):
                self.check("eq", x.size, size)
                self.require(FALSE if any(len(y.axes) > 1 for y in operands) else TRUE)
        if matrices := [x for x in operands if isinstance(x, Items) and x.dims]:
            dims: Any = matrices[0].dims
            for matrix in matrices:
                self.check("eq", matrix.size, size)
                self.check("eq", (matrix.dims or dims)[0], dims[0])
            return next((x.axes for x in matrices if x.axes != (None, None)), (None, None)), dims
        for x in operands:
            if isinstance(x, Scalar) and x.axes != NO_NAMES:
                self.check("ne", size, "1")
            elif isinstance(x, Items) and x.axes != NO_NAMES:
                self.require(TRUE if x.axes == (UNTRACKED,) else self.holds("eq", x.size, size))
                return x.axes, None
        return NO_NAMES, None

    def each(self, operation: Callable[..., Scalar], *operands: Any) -> Operand:
        """An operation on scalars, or on each element of vectors."""
        sizes = [x.size for x in operands if isinstance(x, Items)]
        if not sizes:
            axes = next((x.axes for x in operands if x.axes != NO_NAMES), NO_NAMES)
            return operation(*operands)._replace(axes=axes)
        size = reduce(partial(self.count_by, "smax"), sizes)
        readers = [(self.recycled(x, size), x.tag) for x in operands]
        written = len(self.lines)
        tag = operation(*(Scalar(_ANY_NUMBER, x.tag) for x in operands)).tag
        del self.lines[written:]

        def at(position: str) -> str:
            return operation(*(Scalar(read(position), tag) for read, tag in readers)).number

        return Items(size, at, tag, *self._shape(operands, size))
