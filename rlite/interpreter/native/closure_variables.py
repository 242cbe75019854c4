"""The variables of a closure's own, and the elements of the lists that they hold."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from rlite.interpreter.native.items import ItemWriter
from rlite.interpreter.native.layout import Layout, RestartError
from rlite.interpreter.native.operands import (
    FRAME,
    NO_NAMES,
    NULL,
    TAG,
    UNSET,
    Form,
    Known,
    Operand,
    Record,
    Store,
    UnsupportedError,
    form_of,
)
from rlite.interpreter.native.places import Place
from rlite.interpreter.native.scopes import Scope, field_name, made_within
from rlite.interpreter.strictness import member_key
from rlite.runtime.code import MISSING, Function, Symbol
from rlite.runtime.environment import Environment

GONE = Known(MISSING)  # a variable whose form is not known here
_STACK = Form(True, (None, None))


class Fields(NamedTuple):
    """A variable that holds a list. Each element is a variable too."""

    scope: Scope
    name: str
    shape: Record  # with the keys for `field_name` as its fields


def _shape_of(record: Record) -> Record:
    names = record.names or ()
    are_keys = all(names) and len(set(names)) == len(record.fields)
    return record._replace(fields=names if are_keys else tuple(range(len(record.fields))))


class ClosureVariables(ItemWriter):
    def __init__(self, shared: Layout, outermost: Scope) -> None:
        super().__init__(shared)
        self.scope = self.outermost = outermost

    @contextmanager
    def seen_from(self, scope: Scope) -> Iterator[None]:
        outer, self.scope = self.scope, scope
        try:
            yield
        finally:
            self.scope = outer

    @contextmanager
    def within(self, scope: Scope) -> Iterator[None]:
        scope.opening = len(self.lines)
        self.do("")
        with self.seen_from(scope), self.region_apart():
            yield

    @contextmanager
    def block(self) -> Iterator[None]:
        """Around statements that may not run."""
        scope = self.scope
        scope.blocks.append(set())
        try:
            yield
        finally:
            for name in scope.blocks.pop():
                if name in scope.fleeting or isinstance(scope.variables.get(name), Known):
                    scope.fleeting.add(name)
                    scope.variables[name] = GONE

    def home(self, name: str, scope: Scope) -> Any:
        """The scope that binds a name, or else the name's place."""
        if scope is self.outermost:
            return Place(None, name)
        if name in scope.variables or name in scope.assigned.wholes:
            return scope
        outer = self.home(name, scope.parent) if scope.parent else Place(scope.owner, name)
        if name not in scope.assigned.parts:
            return outer
        # `x[[key]] <- value` makes a variable here, but an environment is not copied.
        x = self.shared.finder[outer] if isinstance(outer, Place) else outer.variables.get(name)
        return outer if isinstance(getattr(x, "value", None), Environment) else scope

    def fields_of(self, expr: Any) -> Fields | None:
        """The closure's list that a variable is, or an element of one."""
        expr = self.as_variable(expr)
        home = self.home(expr.name, self.scope) if type(expr) is Symbol else None
        bound = home.variables.get(expr.name) if isinstance(home, Scope) else None
        return bound if isinstance(bound, Fields) else None

    def as_variable(self, expr: Any) -> Any:
        """The variable that `x$name` stands for, if there is one; else the expression."""
        key = member_key(expr)
        if key is None or (owner := self.fields_of(expr.args[0])) is None:
            return expr
        self.require_set(owner)
        if owner.shape.classes == FRAME:
            self.shared.require_unbound(f"{expr.head}.data.frame")
        return Symbol(field_name(owner.name, key)) if key in owner.shape.fields else expr

    def require_set(self, owner: Fields) -> None:
        """A list that was assigned in a branch may not have been."""
        if owner.name not in set().union(*owner.scope.blocks):
            names = [field_name(owner.name, key) for key in owner.shape.fields]
            if not names or not isinstance(first := owner.scope.variables[names[0]], Store):
                raise UnsupportedError
            self.check("ne", self.field(first, TAG), str(UNSET.least))

    def first_form(self, name: str, scope: Scope, form: Form) -> Form:
        """The form to try for a variable, given that of its first value."""
        if name in scope.assigned.stacks and form == Form(False):
            return _STACK
        return form._replace(is_vector=form.is_vector or name in scope.assigned.parts)

    def local(self, scope: Scope, name: str, form: Form) -> Store:
        form = self.shared.facts.forms.get((scope.key, name, scope.versions[name]), form)
        store = scope.variables[name] = self.new_store(self.first_form(name, scope, form))
        self.lines[scope.opening] += (
            f"\nstore i64 {UNSET.least}, ptr {self.word(TAG, store.fields)}"
        )
        return store

    def suits(self, name: str, form: Form, x: Operand) -> bool:
        """Whether a variable can take a value with no more than being made a vector."""
        return (
            form.axes == x.axes
            or name in self.scope.assigned.stacks
            or (x.tag == NULL and form.is_shaped)
            or (form[:2] == (False, NO_NAMES) and form_of(x).is_list)
        )

    def fitted(self, key: Any, store: Store, x: Operand) -> Operand:
        """`x`, once the store's form is wide enough for it."""
        is_guess = store.form == _STACK and key not in self.shared.facts.forms
        if x.tag == NULL and store.form.is_shaped:
            return x
        joined = form_of(x) if is_guess and len(x.axes) > 1 else store.form.joined(form_of(x))
        if joined[:2] != store.form[:2] or joined.is_list > store.form.is_list:
            self.shared.facts.widen(key, joined)
        return x

    def _peel_loop(self, is_needed: bool) -> None:
        """Start again with the first round of a loop written apart, if that may help."""
        facts = self.shared.facts
        if (loop := self.scope.peelable.get(len(self.scope.blocks) - 1)) is None:
            return
        facts.may_help.add("peels")
        if is_needed or facts.peels or loop.head != "while":  # which often has no round at all
            facts.peeled.add(loop)
            raise RestartError

    def bind(self, name: str, x: Any) -> None:
        """Give a closure's variable a value, which later statements may change."""
        scope = self.scope
        scope.left_out.pop(name, None)
        old = scope.variables.get(name, GONE)
        record = x.value if isinstance(x, Known) and isinstance(x.value, Record) else None
        if record is not None:
            is_kept = isinstance(old, Fields) and old.shape == _shape_of(record)
        else:
            is_kept = isinstance(old, Store) and not isinstance(x, Known)
        if old is not GONE and not (is_kept and (record or self.suits(name, old.form, x))):
            if scope.renew(name):
                old, is_kept = GONE, False
            else:
                self._peel_loop(not is_kept or len(old.form.axes) != len(x.axes))
                if not is_kept:
                    raise UnsupportedError
        if old is GONE:
            scope.blocks[-1].add(name)
        if record is not None:
            scope.variables[name] = Fields(scope, name, shape := _shape_of(record))
            for key, field in zip(shape.fields, record.fields, strict=True):
                self.bind(field_name(name, key), field)
        elif isinstance(x, Known):
            # Earlier in a loop, or after a branch, a call of this name would find another function.
            if (x.scope or isinstance(x.value, Function)) and len(scope.blocks) > 1:
                raise UnsupportedError
            if any(each.is_fragile for each in made_within(x)):
                raise UnsupportedError
            scope.variables[name] = x
        else:
            store = old if is_kept else self.local(scope, name, form_of(x))
            self.put(store, self.fitted((scope.key, name, scope.versions[name]), store, x))
