"""What the names in machine code stand for: a closure's own variables, or the evaluator's."""

from __future__ import annotations

from typing import Any

from rlite.interpreter.mapping import KEEP
from rlite.interpreter.native.boxes import note_list
from rlite.interpreter.native.closure_variables import GONE, ClosureVariables, Fields
from rlite.interpreter.native.conversion import (
    LIST_OPERATIONS,
    Coding,
    cost_of_texts,
    held_form,
    identity,
    record_shape,
    vector_form,
)
from rlite.interpreter.native.layout import RestartError, Variable
from rlite.interpreter.native.operands import (
    DOUBLE,
    FACTOR,
    FRAME,
    INTEGER,
    LIST,
    LOGICAL,
    NULL,
    STORE_WORDS,
    TEXT,
    Form,
    Items,
    Known,
    Operand,
    Record,
    Scalar,
    Store,
    Tag,
    UnsupportedError,
)
from rlite.interpreter.native.places import Found, LongView, Place
from rlite.interpreter.native.promises import Postponed
from rlite.interpreter.native.scopes import LIBRARY, Scope, field_name
from rlite.runtime.code import Function, Symbol
from rlite.runtime.evaluator import current
from rlite.runtime.frames import is_frame
from rlite.runtime.values import Atomic, Character, RList, length

_MOST_FIELDS = 32
_DEEPEST_FIELD = 3


def _paths(place: Place) -> list[str]:
    """The names in `Assigned` of an element of a list, and of the lists that it is within."""
    if place.owner is None or place.route != "member":
        return [place.name]
    outer = _paths(place.owner)
    return [*outer, field_name(outer[-1], place.name)]


def _has_labels(x: Any) -> bool:
    return isinstance(x, str | Character) or getattr(x, "classes", ()) == ("factor",)


class Variables(ClosureVariables):
    def resolve(self, name: str) -> Any:
        """A variable of a closure's own, or the place of any other."""
        home = self.home(name, self.scope)
        if isinstance(home, Scope):
            bound = home.variables.get(name) or self.local(home, name, Form(False))
            if name not in self.shared.facts.outer_names:
                return bound
            self.shared.effects += 1
            return bound._replace(is_changing=True) if isinstance(bound, Store) else bound
        if (place := self.shared.first_route(home)) not in self.shared.recipes:
            return place
        if self.frame_words is not None:  # a function of its own cannot see these registers
            raise UnsupportedError
        return self.outermost.variables[name]

    def outer_home(self, name: str) -> Any:
        """The scope or the place that `name <<- value` assigns to."""
        if (scope := self.scope) is self.outermost:
            return Place(None, name, "above")
        return self.home(name, scope.parent) if scope.parent else Place(scope.owner, name)

    def outer_variable(self, name: str) -> Any:
        """What `name <<- value` assigns: a place, or a store of an enclosing closure's."""
        if isinstance(home := self.outer_home(name), Place):
            self.shared.value_at(home)
            return self.shared.first_route(home)
        self._note_outer(name)
        if not isinstance(store := home.variables.get(name), Store):
            raise UnsupportedError
        self.narrowed(self.contents(store), NULL, LIST)  # if it is unset, R looks further out
        home.left_out.pop(name, None)
        return store

    def is_changing(self, binding: Any) -> bool:
        """Whether a call may assign to what `resolve` gave."""
        if isinstance(binding, Place):
            return binding.name in self.shared.facts.outer_names
        return isinstance(binding, Store) and binding.is_changing

    def _note_outer(self, name: Any) -> None:
        if name not in self.shared.facts.outer_names:
            self.shared.facts.outer_names.add(name)
            raise RestartError
        self.shared.effects += 1
        self.shared.assignments += 1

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
            bound = bound.forced() if isinstance(bound, Postponed) else bound
            if isinstance(bound, Known) and (
                bound.scope or isinstance(bound.value, Function | str)
            ):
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

    def require_builtin(self, name: str) -> None:
        function = self.function_named(name).value
        if function != name and function is not current().package_function(name):
            raise UnsupportedError

    def member(self, owner: Known, name: Any, op: str, route: Any = "member") -> Place:
        """The place of part of a value, for which `op` must have no method that matters."""
        if owner.place is None or isinstance(owner.value, Function):
            raise UnsupportedError
        if not isinstance(owner.value, Atomic) and owner.value.attr("dim") is not None:
            raise UnsupportedError
        classes = owner.value.classes
        self.require_no_method(op, classes, classes in (FRAME, ("ts",)))
        return self.shared.first_route(Place(owner.place, name, route))

    def require_no_method(self, op: str, classes: tuple[str, ...], but_ours: bool = False) -> None:
        for each in classes:
            self.shared.require_unbound(f"{op}.{each}")
        if classes and not but_ours and current().find_method(op, classes):
            raise UnsupportedError

    def part_places(self, x: Known) -> tuple[Record, list[Place]]:
        """The shape of the evaluator's list or complex number, and where its parts are."""
        if (shape := record_shape(x.value)) is None or len(shape.fields) > _MOST_FIELDS:
            raise UnsupportedError
        if len(_paths(x.place)) > _DEEPEST_FIELD:  # as in a linked list
            raise UnsupportedError
        for op in LIST_OPERATIONS:
            self.require_no_method(op, shape.classes)
        route = "view" if shape.is_complex else "member"
        return shape, [self.member(x, key, "$", route) for key in shape.fields]

    def as_record(self, x: Any) -> Any:
        """A copy of the evaluator's list, if `x` is one; else `x`."""
        if not isinstance(x, Known) or x.place is None or record_shape(x.value) is None:
            return x
        shape, places = self.part_places(x)
        return Known(shape._replace(fields=tuple(self.as_record(self.read(p)) for p in places)))

    def _variable(self, place: Place, first: Form | None = None) -> Variable:
        """With `first`, the form of a value that is assigned before the variable is read."""
        shared = self.shared
        if place in shared.variables:
            return shared.variables[place]
        if place in shared.known:
            raise UnsupportedError
        root = shared.finder[place].root
        assigned, is_own = self.outermost.assigned, root.holder is shared.finder.env
        is_replaced = is_own and any(path in assigned.wholes for path in _paths(place))
        is_replaced |= place in shared.facts.replaced
        if place.route == "view":
            is_replaced = hasattr(place.name, "restored")
        is_subscripted = is_own and _paths(place)[-1] in assigned.parts
        form = shared.facts.forms.get(self._key(place), first)
        if form is None:
            is_boxed = type(value := shared.value_at(place)) is RList and shared.boxes_lists()
            if (form := held_form(value) if is_boxed else vector_form(value)) is None:
                raise UnsupportedError
            if is_boxed:
                note_list(shared, value)
            shared.converted += cost_of_texts(value) if form.tag == TEXT else 0
            if form.tag is FACTOR and Coding({}).factor_code(value) is None:
                raise UnsupportedError
            is_short = value is None or (length(value) == 1 and len(form.axes) == 1)
            if (
                is_short
                and not is_subscripted
                and not is_boxed
                and not isinstance(place.name, LongView)
            ):
                form = Form(False, form.axes)
        is_copied = is_replaced or (is_subscripted and not LOGICAL <= form.tag <= DOUBLE)
        if is_copied := is_copied or form.is_list:
            form = self.first_form(_paths(place)[-1], self.outermost, form.copied(form.is_vector))
        return shared.add_variable(place, form, is_copied, not first)

    def _key(self, place: Place) -> Any:
        return place, self.outermost.versions[place.name] if place.owner is None else 0

    def note_change(self, variable: Variable) -> None:
        self.store("i64", str(variable.version), self.word(variable.latest))

    def coded(self, table: Any) -> Items:
        """A vector that the exchange works out once it has numbered all the strings."""
        if table not in self.shared.tables:
            self.shared.tables[table] = self.shared.words(STORE_WORDS)
        return self.contents(Store(self.word(self.shared.tables[table]), Form(True, tag=DOUBLE)))

    def collation(self) -> Items:
        """For each string's number, its rank in sorted order."""
        return self.coded(Coding.ranks)

    def expects_text(self, x: Operand, is_likely: bool = False) -> bool:
        """Whether to write code for strings, for a value whose type is known only at run time."""
        if not x.tag.least < TEXT.least <= x.tag.most:
            return x.tag == TEXT
        values = (self.shared.finder[place].value for place in self.shared.variables)
        if self.shared.texts or any(map(_has_labels, values)):
            self.shared.facts.may_help.add("texts")
            return is_likely or self.shared.facts.texts
        return bool(is_likely and self.shared.letters)

    def comparable(self, x: Operand) -> Operand:
        """Strings as their ranks, and numbers as they are."""
        if not self.expects_text(x):
            return self.narrowed(x, LOGICAL, DOUBLE)
        is_text, ranks = self.is_within(x.tag, TEXT), self.collation()

        def one(item: Scalar) -> Scalar:
            cell = self.cell("double", item.number)
            with self.when(is_text):
                self.check("slt", code := self.whole(item.number), ranks.size)
                self.store("double", self.require_number(ranks.at(code)), cell)
            return Scalar(self.load("double", cell), DOUBLE)

        return self.each(one, x)

    def levels(self, tag: Tag) -> Items:
        """The numbers of the strings that are a factor's levels."""
        numbers, starts = self.coded(Coding.level_numbers), self.coded(Coding.level_starts)
        ends = [self.count_by("sub", self.code(tag), str(FACTOR.least - n)) for n in (0, 1)]
        start, end = (self.whole(starts.at(place)) for place in ends)

        def at(position: str) -> str:
            return numbers.at(self.count_by("add", start, position))

        return Items(self.count_by("sub", end, start), at, DOUBLE, is_checked=True)

    def codes(self, x: Any) -> Any:
        """A factor as its integers, none of which may be NA; any other value as it is."""
        if isinstance(x, Known) or not x.tag.is_factor:
            return x
        table, own = self.coded(Coding.level_positions), self.code(x.tag)
        count = self.count_by("sub", self.coded(Coding.level_starts).size, "1")

        def one(label: Scalar) -> Scalar:
            row = self.count_by("add", self.count_by("mul", self.whole(label.number), count), own)
            return Scalar(table.at(self.count_by("sub", row, str(FACTOR.least))), INTEGER)

        return self.each(one, x)

    def store_of(self, variable: Variable) -> Store:
        return Store(self.word(variable.start), variable.form)

    def read(self, binding: Any, is_lasting: bool = True) -> Any:
        """The value of what `resolve` gave. Unless it `is_lasting`, it is used before any call."""
        if isinstance(binding, Postponed):
            return binding.forced()
        if isinstance(binding, Fields):
            self.require_set(binding)
            names = [field_name(binding.name, key) for key in binding.shape.fields]
            fields = [self.read(binding.scope.variables[name]) for name in names]
            return Known(binding.shape._replace(fields=tuple(fields)))
        if isinstance(binding, Store):
            return self._contents_now(binding, binding.is_changing and is_lasting)
        if not isinstance(binding, Place):
            return binding
        if binding not in self.shared.variables and self._is_known(self.shared.value_at(binding)):
            return self.known(binding)
        if self._is_gone(binding):
            raise UnsupportedError
        variable = self._variable(binding)
        variable.is_shared |= self.frame_words is not None
        self.shared.effects += (is_changing := self.is_changing(binding))
        return self._contents_now(self.store_of(variable), is_changing and is_lasting)

    def _is_known(self, value: Any) -> bool:
        is_boxed = type(value) is RList and held_form(value) and self.shared.boxes_lists()
        return bool(identity(value)) and not is_boxed

    def _contents_now(self, store: Store, is_copied: bool) -> Operand:
        x = self.contents(store)
        return self.copied(x) if is_copied and isinstance(x, Items) else x

    def is_column(self, binding: Any) -> bool:
        """Whether a variable is part of a data frame, and so must keep its length."""
        holder = self.shared.finder[binding].holder if isinstance(binding, Place) else None
        return type(holder) is Found and is_frame(holder.value)

    def _is_gone(self, place: Place) -> bool:
        is_own = place == self.shared.aliases.get(Place(None, place.name))
        return is_own and self.outermost.variables.get(place.name) is GONE
