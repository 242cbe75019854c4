"""What the names in machine code stand for."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rlite.interpreter.mapping import KEEP
from rlite.interpreter.native.conversion import identity, vector_form
from rlite.interpreter.native.items import ItemWriter
from rlite.interpreter.native.layout import Layout, RestartError, Variable
from rlite.interpreter.native.operands import (
    CHANGED,
    DOUBLE,
    FACTOR,
    LOGICAL,
    NO_NAMES,
    NULL,
    STORE_WORDS,
    TAG,
    TEXT,
    UNSET,
    UNTRACKED,
    Form,
    Items,
    Known,
    Operand,
    Record,
    Scalar,
    Store,
    UnsupportedError,
    form_of,
)
from rlite.interpreter.native.places import Found, Place
from rlite.interpreter.native.scopes import LIBRARY, Scope
from rlite.runtime.build import name_attrs
from rlite.runtime.environment import Environment
from rlite.runtime.evaluator import current
from rlite.runtime.frames import is_frame
from rlite.runtime.values import MISSING, Atomic, Function, RList, Symbol, length


class Variables(ItemWriter):
    def __init__(self, shared: Layout, outermost: Scope) -> None:
        super().__init__(shared)
        self.scope = self.outermost = outermost

    @contextmanager
    def within(self, scope: Scope) -> Iterator[None]:
        outer, self.scope, scope.opening = self.scope, scope, len(self.lines)
        self.do("")
        try:
            yield
        finally:
            self.scope = outer

    @contextmanager
    def block(self) -> Iterator[None]:
        """Around code that may not run, so that a list which it binds cannot be used after it."""
        variables = self.scope.variables
        before = set(variables)
        try:
            yield
        finally:
            for name in variables.keys() - before:
                if isinstance(variables[name], Known):
                    variables[name] = Known(MISSING)

    def _home(self, name: str, scope: Scope) -> Any:
        """The scope that binds a name, or else the name's place."""
        while scope is not self.outermost and name not in scope.variables:
            if name in scope.assigned:
                break
            if scope.parent is None:
                return Place(scope.owner, name)
            scope = scope.parent
        return Place(None, name) if scope is self.outermost else scope

    def resolve(self, name: str) -> Any:
        """A variable of a closure's own, or the place of any other."""
        home = self._home(name, self.scope)
        if isinstance(home, Scope):
            self.shared.effects += name in self.shared.facts.outer_names
            return home.variables.get(name) or self.local(home, name, Form(False))
        return self.shared.first_route(home)

    def outer_variable(self, name: str) -> Any:
        """What `name <<- value` assigns: a place, or the store of an enclosing closure's scalar."""
        scope = self.scope
        if scope is self.outermost:
            home = Place(None, name, "above")
        else:
            home = self._home(name, scope.parent) if scope.parent else Place(scope.owner, name)
        if isinstance(home, Place):
            self.shared.value_at(home)
            return self.shared.first_route(home)
        store = home.variables.get(name)
        if not isinstance(store, Store) or store.form != Form(False):
            raise UnsupportedError
        self._note_outer(name)
        self.narrowed(self.contents(store), NULL, FACTOR)  # if it is unset, R looks further out
        home.left_out.pop(name, None)
        return store

    def _note_outer(self, name: Any) -> None:
        if name not in self.shared.facts.outer_names:
            self.shared.facts.outer_names.add(name)
            raise RestartError
        self.shared.effects += 1

    def local(self, scope: Scope, name: str, form: Form) -> Store:
        is_subscripted = name in scope.assigned.parts
        form = self.shared.facts.forms.get((scope.key, name), form)
        store = self.new_store(form._replace(is_vector=form.is_vector or is_subscripted))
        self.lines[scope.opening] += (
            f"\nstore i64 {UNSET.least}, ptr {self.word(TAG, store.fields)}"
        )
        scope.variables[name] = store
        return store

    def known(self, place: Place) -> Known:
        if place in self.shared.variables:
            raise UnsupportedError
        value = self.shared.value_at(place)
        self.shared.known[place] = identity(value)
        return Known(value, place)

    def function_named(self, name: str) -> Known:
        scope: Any = self.scope
        while True:
            bound = scope.variables.get(name)
            if isinstance(bound, Known) and (bound.scope or isinstance(bound.value, Function)):
                return bound
            if name == "Recall" and scope.function is not None:
                self.shared.require_unbound(name)
                return scope.function
            if scope is LIBRARY or name == KEEP.name:
                return Known(name)
            if scope.parent is None and (builtin := Symbol(name).builtin) is not None:
                self.shared.require_unbound(name)
                return Known(builtin)
            if scope.parent is None:
                return self.known(self.shared.first_route(Place(scope.owner, name, "function")))
            scope = scope.parent

    def member(self, owner: Known, name: Any, op: str, route: Any = "member") -> Place:
        """The place of part of a value, for which `op` must have no method that matters."""
        if owner.place is None or isinstance(owner.value, Function):
            raise UnsupportedError
        if not isinstance(owner.value, Atomic) and owner.value.attr("dim") is not None:
            raise UnsupportedError
        classes = owner.value.classes
        for each in classes:
            self.shared.require_unbound(f"{op}.{each}")
        if classes not in (("data.frame",), ("ts",)) and current().find_method(op, classes):
            raise UnsupportedError
        return self.shared.first_route(Place(owner.place, name, route))

    def _variable(self, place: Place, first: Form | None = None) -> Variable:
        """With `first`, the form of a value that is assigned before the variable is read."""
        shared = self.shared
        if place in shared.variables:
            return shared.variables[place]
        if place in shared.known:
            raise UnsupportedError
        found, assigned = shared.finder[place], self.outermost.assigned
        is_own = found.holder is shared.finder.env
        is_replaced = is_own and found.name in assigned.wholes
        if place.route == "member" and type(whole := found.holder) is Found:
            is_replaced = whole.holder is shared.finder.env and whole.name in assigned.wholes
        is_subscripted = is_own and found.name in assigned.parts
        form = shared.facts.forms.get(place, first)
        if form is None:
            if (form := vector_form(value := shared.value_at(place))) is None:
                raise UnsupportedError
            if value is None or (length(value) == 1 and len(form.axes) == 1):
                form = form if is_subscripted else Form(False, form.axes)
        is_copied = is_replaced or (is_subscripted and not LOGICAL <= form.tag <= DOUBLE)
        if is_copied:
            form = Form(form.is_vector or is_subscripted, form.axes)
        return shared.add_variable(place, form, is_copied, is_needed=first is None)

    def store_of(self, variable: Variable) -> Store:
        return Store(self.word(variable.start), variable.form)

    def read(self, binding: Any, is_lasting: bool = True) -> Any:
        """The value of what `resolve` gave. Unless it `is_lasting`, it is used before any call."""
        if not isinstance(binding, Place):
            return self.contents(binding) if isinstance(binding, Store) else binding
        if binding not in self.shared.variables and identity(self.shared.value_at(binding)):
            return self.known(binding)
        x = self.contents(self.store_of(self._variable(binding)))
        if binding.name not in self.shared.facts.outer_names:
            return x
        self.shared.effects += 1
        return self.copied(x) if is_lasting and isinstance(x, Items) else x

    def _fitting(self, key: Any, store: Store, x: Operand) -> Store:
        joined = store.form.joined(form_of(x))
        if joined[:2] != store.form[:2]:
            self.shared.facts.widen(key, joined)
        return store

    def bind(self, name: str, x: Any) -> None:
        """Give a closure's variable a value, which later statements may change."""
        scope = self.scope
        scope.left_out.pop(name, None)
        if isinstance(x, Known):
            is_list = x.place is None and x.scope is None
            is_once = (
                name not in (*scope.variables, *scope.assigned.parts)
                and scope.assigned.wholes.count(name) < 2
            )
            if not is_once or (not is_list and (scope.branches or scope.loops)):
                raise UnsupportedError
            scope.variables[name] = x
            return
        store = scope.variables.get(name) or self.local(scope, name, form_of(x))
        if not isinstance(store, Store):
            raise UnsupportedError
        self.put(self._fitting((scope.key, name), store, x), x)

    def written(self, place: Place, first: Form | None = None) -> Variable:
        """A variable of the evaluator's that is about to be changed."""
        shared, found = self.shared, self.shared.finder[place]
        if not isinstance(holder := found.holder, Environment):
            # Part of a list: only the loop may change it, since a function may hold the list.
            is_loops = holder is not None and holder.holder is shared.finder.env
            if not is_loops or self.scope is not self.outermost or place.owner is None:
                raise UnsupportedError
        variable = self._variable(place, first)
        if variable.is_copied and UNTRACKED in variable.form.axes:
            raise UnsupportedError
        if self.scope is not self.outermost:
            self._note_outer(place.name)
            variable.journal = variable.journal or shared.words(STORE_WORDS)
        variable.is_written = True
        return variable

    def _assign_record(self, place: Place, record: Record) -> None:
        """A list takes the place of one with the same names, so only the elements change."""
        old = self.known(place)
        names = record.names and tuple(name or "" for name in record.names)
        if type(old.value) is not RList or not names or len(set(names)) < len(names):
            raise UnsupportedError
        if identity(old.value) != identity(RList([], name_attrs(names))) or place.owner is not None:
            raise UnsupportedError
        stores = []
        for name, x in zip(names, record.fields, strict=True):
            store = self.store_of(variable := self.written(part := self.member(old, name, "$")))
            if not variable.is_copied or store.form.axes != x.axes:
                raise UnsupportedError
            stores.append(
                (self._fitting(part, store, x), self.copied(x) if isinstance(x, Items) else x)
            )
        for store, x in stores:
            self.put(store, x)
            self.set_field(store, CHANGED, "1")

    def assign_place(self, place: Place, x: Any) -> None:
        if isinstance(x, Known) and isinstance(x.value, Record):
            return self._assign_record(place, x.value)
        if isinstance(x, Known) or UNTRACKED in x.axes:
            raise UnsupportedError
        is_plain = self.scope is self.outermost and place == Place(None, place.name)
        variable = self.written(place, form_of(x) if is_plain else None)
        store = self.store_of(variable)
        if is_plain and variable.is_copied and store.form.axes == x.axes:
            self._fitting(place, store, x)
        elif store.form.is_vector or store.form.axes != x.axes or isinstance(x, Items):
            raise UnsupportedError
        elif not isinstance(holder := self.shared.finder[place].holder, Environment):
            if is_frame(holder.value):
                raise UnsupportedError
            x = self.narrowed(x, LOGICAL, TEXT)  # NULL would remove it
        self.put(store, x)
        self.set_field(store, CHANGED, "1")

    def assign_outer(self, name: str, x: Any) -> None:
        if isinstance(variable := self.outer_variable(name), Place):
            return self.assign_place(variable, x)
        if not isinstance(x, Scalar) or x.axes != NO_NAMES:
            raise UnsupportedError
        self.put(variable, x)

    def assign_name(self, name: str, x: Scalar | Items | Known) -> None:
        if self.scope is self.outermost:
            self.assign_place(self.resolve(name), x)
        else:
            self.bind(name, x)
