"""Hands the evaluator's variables to a program, and takes back those that it has changed."""

from __future__ import annotations

import ctypes
from functools import partial
from typing import Any

import numpy as np

from rlite.interpreter.native import dictionaries, journals, recipes
from rlite.interpreter.native.conversion import (
    SCALAR_TAGS,
    Coding,
    held_form,
    identity,
    vector_form,
)
from rlite.interpreter.native.heap import Heap
from rlite.interpreter.native.keeping import kept_values
from rlite.interpreter.native.layout import Layout, Variable
from rlite.interpreter.native.operands import (
    ADDRESS,
    COLUMNS,
    FACTOR,
    LENGTH,
    NO_NAMES,
    NUMBER,
    ROOM,
    ROWS,
    TAG,
    TEXT,
    UNSET,
    Form,
    Tag,
)
from rlite.interpreter.native.places import Counted, Finder, Found, Place
from rlite.interpreter.native.spelling import Pool
from rlite.interpreter.replacement import own_child, own_variable, replace_child
from rlite.runtime.build import boxed
from rlite.runtime.environment import Environment, Owned
from rlite.runtime.number_text import number_text
from rlite.runtime.values import Array, Double, Integer, Logical, RList, Value

_MOST_TEXTS = 100_000  # that are remembered from one run to the next
_DATA_FIELD = object.__basicsize__  # where an array keeps its address; `.ctypes` takes far longer
_read_address = ctypes.c_int64.from_address


class Exchange:
    """The words that a program works on."""

    def __init__(self, shared: Layout) -> None:
        self.shared = shared
        self.buffer = (ctypes.c_int64 * shared.size)()
        self.words = memoryview(self.buffer).cast("B").cast("q")
        self.numbers = memoryview(self.buffer).cast("B").cast("d")
        self.coding = Coding(dict(shared.texts), Pool() if shared.letters else None)
        self.held: dict[int, Any] = {}  # what must stay alive while its address is in use
        self._coded: dict[int, tuple[bytes, Array, Array]] = {}
        self.written = [
            (p, v) for p, v in (*shared.retired, *shared.variables.items()) if v.is_written
        ]
        self.lists = {place: kept for place, kept in shared.kept.items() if place is not None}
        self.has_changes = bool(self.written or self.lists or shared.recipes or shared.dictionaries)
        self._changed = [*dict(self.written), *self.lists, *shared.recipes]
        # Only routes that end in one name, or in a count, can turn out to lead to one variable.
        self._rivals = [
            (place, other)
            for changed in self._changed
            for place in _with_owners(changed)
            for other in set(shared.aliases.values())
            if other != place and (other.name == place.name or _may_be_one_element(place, other))
        ]
        self._aliases = [pair for pair in shared.aliases.items() if pair[0] != pair[1]]

    def _suits(self, finder: Finder) -> bool:
        """Whether the names mean what they did when the program was written."""
        for symbol in self.shared.unbound:
            if symbol.shadowed:
                return False
        for place, expected in self.shared.known.items():
            if identity(finder[place].value) != expected:
                return False
        for place, first in self._aliases:
            if finder[place].binding != finder[first].binding:
                return False
        for place, other in self._rivals:
            if finder[place].binding == finder[other].binding:
                return False
        if any(finder[place].holder is not finder.env for place in self.shared.own):
            return False
        for place in self._changed:
            holder, scope = finder[place].holder, finder[place].root.holder
            is_own = scope is finder.env or (scope is holder and place not in self.lists)
            if scope is None or not is_own or scope.locks is not None:
                return False
        return True

    def load(self, finder: Finder) -> bool:
        """Fill in the variables; say whether the program suits them."""
        if not self._suits(finder):
            return False
        if (pool := self.coding.pool) or len(self.coding.codes) > _MOST_TEXTS:
            self.coding, self._coded = Coding(dict(self.shared.texts), pool), {}
        self.coding.factors = {}
        if self.shared.facts.boxes:
            boxes = partial(self.elements, self.shared.heap)
            self.coding.heap = Heap(self.coding, self.shared.shapes, boxes)
        for place, variable in self.shared.variables.items():
            if self.shared.heap and type(finder[place].value) is RList:
                _share(finder[place].root)
            if not self.put(variable, finder[place].value) and variable.is_needed:
                return False
        if start := self.shared.heap:
            data = self.held[start] = np.array(self.coding.heap.numbers or [0.0], np.float64)
            self._point(start, data, len(data))
        if (places := self.shared.dictionaries) and not dictionaries.stand_apart(finder, places):
            return False
        for place, (start, *_) in places.items():
            data = self.held[start] = dictionaries.table_of(self, finder, place)
            self._point(start, data, len(data))
        for start, frame in (kept.rows for kept in self.shared.kept.values() if kept.rows):
            self.held[start] = finder[frame].value
        for table, start in self.shared.tables.items():
            data = self.held[start] = table(self.coding)
            self._point(start, data, len(data))
        if pool is not None:
            self._point(self.shared.letters, pool.numbers, len(pool.numbers))
            # A negative `scipen` would change how whole numbers are written.
            if number_text(10000.0) != "10000" or not pool.fill(self.coding.codes):
                return False
        for place, variable in self.written:
            if variable.form.is_vector and not variable.is_copied:
                box = self.held[variable.start] = _owner(finder[place])
                x, room = box.value, box.buffer
                may_grow = room is not None and not x.attrs
                self._point(variable.start, x.data, len(room if may_grow else x.data))
        return True

    def _point(self, start: int, data: Array, room: int) -> None:
        words = self.words
        words[start + ADDRESS] = _read_address(id(data) + _DATA_FIELD).value
        words[start + LENGTH], words[start + ROOM] = len(data), room

    def _form(self, value: Any) -> Form | None:
        is_boxed = type(value) is RList and self.shared.facts.boxes
        form = held_form(value) if is_boxed else vector_form(value)
        return form if form and self._code(form, value) is not None else None

    def _code(self, form: Form, value: Any) -> Any:
        return self.coding.factor_code(value) if form.tag is FACTOR else form.tag.least

    def put(self, variable: Variable, value: Any) -> bool:
        start, form = variable.start, variable.form
        if form.is_vector:
            if form == _PLAIN_FORMS.get(getattr(value, "plain", None)) and not value.attrs:
                data = self.held[start] = np.ascontiguousarray(value.data)
                self._point(start, data, len(data))
                self.words[start + TAG] = form.tag.least
                return True
            if (found := self._form(value)) is None or found.axes != form.axes:
                return False
            return self._put_vector(variable, boxed(value), found)
        if (tag := SCALAR_TAGS.get(type(value))) is None:
            found = self._form(value)
            if found is None or found.axes != form.axes or len(value) != 1:
                return False
            code = self._code(found, value)
            tag, value = Tag(code, code), self.coding.numbers_of(value).item()
        elif form.axes != NO_NAMES:
            return False
        elif tag is TEXT:
            value = self.coding.code(value)
        self.words[start + TAG] = tag.least
        self.numbers[start + NUMBER] = 0.0 if value is None else value
        return True

    def _put_vector(self, variable: Variable, x: Any, found: Form) -> bool:
        start = variable.start
        if not variable.is_copied and found != variable.form:
            return False
        if variable.is_copied or found.tag is FACTOR:
            data = np.empty(0) if x is None else self.coding.numbers_of(x)
        else:
            data = self._codes_of(start, x) if found.tag is TEXT else np.ascontiguousarray(x.data)
        self.held[start] = data
        self._point(start, data, len(data))
        self.words[start + TAG] = self._code(found, x)
        if len(found.axes) > 1:
            self.words[start + ROWS], self.words[start + COLUMNS] = x.dim
        return True

    def _codes_of(self, start: int, x: Any) -> Array:
        """The last result is kept, as coding strings costs more than a short loop."""
        addresses = x.data.tobytes()
        if start not in self._coded or self._coded[start][0] != addresses:
            # The copy keeps the addresses valid.
            self._coded[start] = addresses, self.coding.numbers_of(x), x.data.copy()
        return self._coded[start][1]

    def elements(self, start: int) -> Array:
        """A view of the doubles in one of the program's own stores."""
        count = self.words[start + LENGTH]
        if not count:
            return np.empty(0)
        memory: Any = (ctypes.c_double * count).from_address(self.words[start + ADDRESS])
        return np.frombuffer(memory)

    def value(self, start: int, form: Form, skipped: int = 0) -> Value:
        code = self.words[start + TAG]
        if form.is_vector:
            dims = self.words[start + ROWS], self.words[start + COLUMNS]
            return self.coding.value_of(self.elements(start)[skipped:], code, form.axes, dims)
        number = self.numbers[start + NUMBER]
        if number == number and form.axes == NO_NAMES and code in _SCALAR_TYPES:
            return _SCALAR_TYPES[code](number)
        return self.coding.value_of(np.array([number]), code, form.axes)

    def undo(self) -> None:
        """Take back what functions have assigned since the last checkpoint."""
        for _, variable in self.written:
            if variable.journal:
                journals.undo(self, variable)
        for each in self.shared.dictionaries.values():
            self.words[each.log + LENGTH] = self.words[each.checkpoint]

    def save(self, finder: Finder) -> None:
        for place, variable in self.written:
            start, found = variable.start, finder[place]
            if self.words[variable.latest] != variable.version:
                continue
            if variable.form.is_vector and not variable.is_copied:
                if (box := self.held[start]).buffer is not None:
                    box.value.data = box.buffer[: self.words[start + LENGTH]]
            elif self.words[start + TAG] == UNSET.least:
                found.holder.vars.pop(found.name, None)
            else:
                _assign(found, self.value(start, variable.form))
        for place, kept in self.lists.items():
            positions = self.elements(kept.positions).astype(np.intp).tolist()
            if positions:
                (box := _owner(finder[place])).children.clear()
                items = box.value.data
                items += [None] * (max(positions) + 1 - len(items))
                for position, value in zip(positions, kept_values(self, kept), strict=False):
                    items[position] = value
        for place, dictionary in self.shared.dictionaries.items():
            dictionaries.play_back(self, dictionary, finder[place].value)
        for place, recipe in self.shared.recipes.items():
            if self.words[recipe.is_made]:
                finder.env.vars[place.name] = recipes.follow(self, recipe, finder.env)

    def release(self) -> None:
        self.held.clear()
        self.coding.heap = None


_PLAIN_FORMS: dict[Any, Form | None] = {
    kind: vector_form(kind(())) for kind in (Double, Integer, Logical)
}
_SCALAR_TYPES = {tag.least: kind for kind, tag in SCALAR_TAGS.items() if kind in (bool, int, float)}


def _with_owners(place: Place) -> list[Place]:
    is_part = place.owner is not None and place.route in ("member", "view")
    return [place, *(_with_owners(place.owner) if is_part and place.owner else ())]


def _may_be_one_element(place: Place, other: Place) -> bool:
    return place.owner == other.owner and Counted in (type(place.name), type(other.name))


def _share(found: Found) -> None:
    """A list's elements may come back in other lists, so nothing may change them in place."""
    if found.holder is not None and type(found.holder.vars.get(found.name)) is Owned:
        found.holder.get(found.name)


def _owner(found: Found) -> Owned:
    """The box of a vector that is to be changed, after a copy if others refer to it."""
    if isinstance(found.holder, Environment):
        return own_variable(found.holder, found.name)
    box = _owner(found.holder)
    # A view that is changed where it lies is one of all the elements.
    return own_child(box, found.name) if type(found.name) is int else box


def _assign(found: Found, value: Value) -> None:
    if isinstance(found.holder, Environment):
        found.holder.vars[found.name] = value
    elif type(found.name) is int:
        replace_child(_owner(found.holder), found.name, value)
    else:
        _assign(found.holder, found.name.restored(_owner(found.holder).share(), value))
