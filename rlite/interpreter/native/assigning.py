"""Assigning whole variables in machine code: a closure's own, or the evaluator's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rlite.interpreter.native.journals import JOURNAL_WORDS, note_old_vector
from rlite.interpreter.native.layout import RestartError, Variable
from rlite.interpreter.native.operands import (
    FACTOR,
    FRAME,
    LENGTH,
    LIST,
    LOGICAL,
    NO_NAMES,
    NULL,
    TAG,
    UNSET,
    UNTRACKED,
    Form,
    Items,
    Known,
    Operand,
    Record,
    RowName,
    Scalar,
    Store,
    UnsupportedError,
    form_of,
)
from rlite.interpreter.native.places import Found, Place
from rlite.interpreter.native.scopes import Scope
from rlite.interpreter.native.variables import Variables
from rlite.runtime.environment import Environment


class Assigning(Variables):
    def written(self, place: Place, first: Form | None = None) -> Variable:
        """A variable of the evaluator's that is about to be changed."""
        shared, found = self.shared, self.shared.finder[place]
        if place in shared.recipes:
            raise UnsupportedError
        # Only the loop may change part of a list, since a function may hold the list.
        is_loops_own = found.root.holder is shared.finder.env and self.scope is self.outermost
        if not isinstance(found.holder, Environment) and not is_loops_own:
            raise UnsupportedError
        variable = self._variable(place, first)
        if self._is_gone(place) or (variable.is_copied and UNTRACKED in variable.form.axes):
            raise UnsupportedError
        if self.scope is not self.outermost:
            self._note_outer(place.name)
            variable.journal = variable.journal or shared.words(JOURNAL_WORDS)
            variable.is_shared = True
        variable.is_written = True
        return variable

    def _record_parts(self, old: Known, record: Record) -> list[tuple[Place, Operand]]:
        """A list takes the place of one of the same shape, so only the elements change."""
        shape, places = self.part_places(old)
        if len(places) != len(record.fields) or shape != record._replace(fields=shape.fields):
            raise UnsupportedError
        parts: list[tuple[Place, Operand]] = []
        for place, x in zip(places, record.fields, strict=True):
            if not isinstance(x, Known):
                variable = self.written(place)
                if not variable.is_copied or variable.form.axes != x.axes:
                    raise UnsupportedError
                x = self.fitted(
                    self._key(place), self.store_of(variable), self.narrowed(x, NULL, FACTOR)
                )
                parts.append((place, self.copied(x) if isinstance(x, Items) else x))
            elif isinstance(x.value, Record):
                parts += self._record_parts(self.known(place), x.value)
            elif x.place != place:
                raise UnsupportedError
        return parts

    def _begin(self, place: Place, x: Operand) -> None:
        """Before a plain assignment: the variable starts afresh if its form has to change."""
        scope, name, old = self.outermost, place.name, self.shared.variables.get(place)
        is_gone = self._is_gone(place)
        if old is None or is_gone:
            scope.blocks[-1].add(name)
            scope.variables.pop(name, None)
        if old and (is_gone or not self.suits(name, old.form, x)) and scope.renew(name):
            self.shared.retire(place)

    def assign_place(self, place: Place, x: Any) -> None:
        record = getattr(x := self.as_record(x), "value", None)
        if isinstance(record, Record) and record.classes != FRAME:
            if self.scope is not self.outermost or place.route == "above":
                raise UnsupportedError
            for part, field in self._record_parts(self.known(place), record):
                self.put(self.store_of(self.shared.variables[part]), field)
                self.note_change(self.shared.variables[part])
            return
        if isinstance(x, Known) or UNTRACKED in x.axes:
            held_back = self.shared.facts.held_back
            is_own = self.scope is self.outermost and place == Place(None, place.name)
            if is_own and place.name not in held_back:
                held_back.add(place.name)
                raise RestartError
            raise UnsupportedError
        if is_plain := self.scope is self.outermost and place == Place(None, place.name):
            self._begin(place, x)
        variable = self.written(place, form_of(x) if is_plain else None)
        store, holder = self.store_of(variable), self.shared.finder[place].holder
        is_vector = isinstance(x, Items) or form_of(x).is_list
        if not variable.is_copied and (store.form.is_vector or is_vector):
            self.require_copy(place)
        if variable.is_copied and self.suits(place.name, store.form, x):
            x = self.fitted(self._key(place), store, x)
        elif store.form.is_vector or store.form.axes != x.axes or isinstance(x, Items):
            raise UnsupportedError
        if type(holder) is Found:
            if self.is_column(place):
                x = self.as_column(x, store)
            x = self.narrowed(x, LOGICAL, FACTOR)  # NULL would remove it
        if store.form.is_vector and self.scope is not self.outermost:
            x = self.copied(x) if isinstance(x, Items) else x
            note_old_vector(self, variable)
        self.put(store, x)
        self.note_change(variable)

    def require_copy(self, place: Place, is_vector: bool = False) -> None:
        """Start again, with a variable that the program holds in a store of its own."""
        facts, form = self.shared.facts, self.shared.variables[place].form
        if place.route == "view" or (place in facts.replaced and form.is_vector >= is_vector):
            raise UnsupportedError
        facts.replaced.add(place)
        facts.widen(self._key(place), form.copied(form.is_vector or is_vector))

    def as_column(self, x: Operand, store: Store) -> Items:
        if not store.form.is_vector or x.axes != NO_NAMES:
            raise UnsupportedError
        size = self.field(store, LENGTH)
        return Items(size, self.recycled(x, size), x.tag)

    def assign_outer(self, name: str, x: Any) -> None:
        if isinstance(variable := self.outer_variable(name), Place):
            return self.assign_place(variable, x)
        if isinstance(x, Known) or x.axes != variable.form.axes:
            raise UnsupportedError
        home = self.outer_home(name)
        self.put(variable, self.fitted((home.key, name, home.versions[name]), variable, x))

    def assign_within(self, name: str, x: Any) -> Scalar:
        """An assignment within an expression, which is like one by a function that it calls."""
        if not isinstance(x, Scalar) or form_of(x) != Form(False):
            raise UnsupportedError
        self._note_outer(name)
        if isinstance(bound := self.resolve(name), Place) and self.scope is self.outermost:
            with self.seen_from(Scope(None, None, self.outermost)):
                self.assign_place(bound, x)
        elif isinstance(bound, Store) and bound.form == Form(False):
            self.scope.left_out.pop(name, None)
            self.put(bound, x)
        else:
            raise UnsupportedError
        return x

    def remove(self, names: Sequence[str]) -> None:
        """Leave variables of the present scope without a value."""
        variables = [self.resolve(name) for name in names]
        if len(set(names)) < len(names) or any(n not in self.scope.assigned.wholes for n in names):
            raise UnsupportedError
        held = [self.written(x) for x in variables if isinstance(x, Place)]
        stores = [*map(self.store_of, held), *[x for x in variables if isinstance(x, Store)]]
        if len(stores) < len(names) or not all(x.is_copied for x in held):
            raise UnsupportedError
        for store in stores:
            self.narrowed(self.contents(store), NULL, LIST)
        for store in stores:
            self.set_field(store, TAG, str(UNSET.least))
        for variable in held:
            self.note_change(variable)

    def assign_name(self, name: str, x: Scalar | Items | Known) -> None:
        if self.scope is self.outermost:
            return self.assign_place(self.resolve(name), x)
        assigned = self.scope.assigned
        may_change = name in assigned.lists or assigned.wholes.count(name) > 1
        is_alone = not (may_change or self.shared.facts.outer_names) and len(self.scope.blocks) == 1
        if isinstance(x, Scalar) and type(x.axes[0]) is RowName and is_alone:
            self.scope.left_out.pop(name, None)
            self.scope.variables[name] = x
            return None
        self.bind(name, self.as_record(x) if may_change or name in self.scope.left_out else x)
