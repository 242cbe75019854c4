"""Where the evaluator keeps the values that a program uses, and how to find them again."""

from __future__ import annotations

from collections.abc import Container
from typing import Any, Literal, NamedTuple

from rlite.runtime.code import Function
from rlite.runtime.environment import INDIRECT, UNBOUND, Environment, Owned, Promise
from rlite.runtime.values import RList


class Place(NamedTuple):
    """A name, as seen from the program's own environment or from that of the closure `owner`.

    The route "above" passes over the program's own. A "member" is part of `owner` itself, and a
    "view" is what the function `name` makes of it.
    """

    owner: Place | None
    name: Any
    route: Literal["variable", "function", "above", "member", "view"] = "variable"


class Counted(NamedTuple):
    """The name of a list's element, as in `x[[i - 1]]`: a variable's value, with some more."""

    variable: str
    more: int


class LongView:
    """A view that is held as a vector even when it has one element. Its settings identify it."""

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((type(self), *vars(self).values()))


SEQUENCE = Place(None, "*sequence*")  # what the outermost `for` steps through, if not a range


class Found(NamedTuple):
    holder: Any  # an environment, or the `Found` of a list
    name: Any
    value: Any  # UNBOUND if there is none, or none without running R code

    @property
    def root(self) -> Found:
        """The variable that this is part of, or else itself."""
        return self.holder.root if type(self.holder) is Found else self

    @property
    def binding(self) -> Any:
        """Equal for two routes to one variable."""
        return self.holder.binding if type(self.holder) is Found else self.holder, self.name


class Finder:
    """Finds places, and notes what it saw on the way. The `assigned` names are `env`'s own."""

    def __init__(self, env: Environment, assigned: Container[str], sequence: Any = None) -> None:
        self.env, self.assigned = env, assigned
        self.found = {SEQUENCE: Found(None, SEQUENCE.name, sequence)}
        self.seen: list[tuple[Environment, str, Any, Environment | None]] = []
        self.is_steady = True  # whether no value can change while `seen` holds

    def __getitem__(self, place: Place) -> Found:
        if (found := self.found.get(place)) is None:
            found = self.found[place] = self._find(place)
        return found

    def is_current(self) -> bool:
        """Whether all would be found as before, apart from the variables of `env` itself."""
        for scope, name, bound, parent in self.seen:
            if scope.vars.get(name, UNBOUND) is not bound or scope.parent is not parent:
                return False
        return self.is_steady

    def _value(self, scope: Environment, name: str) -> Any:
        value = scope.vars.get(name, UNBOUND)
        if scope is not self.env and not getattr(scope, "is_standard", False):
            self.seen.append((scope, name, value, scope.parent))
        if type(value) is Owned:
            self.is_steady = False
            return value.value
        if isinstance(value, Promise) and value.env is None:
            return value.value
        return UNBOUND if type(value) in INDIRECT else value

    def _member(self, owner: Found, name: Any) -> Found:
        x = owner.value
        if type(name) is Counted:
            number = self[Place(None, name.variable)].value
            is_whole = type(number) in (int, float) and number % 1 == 0
            name = int(number) + name.more if is_whole else 0
        if isinstance(x, Environment) and type(name) is str:
            return Found(x, name, self._value(x, name))
        if type(x) is RList:
            position = x.position(name) if type(name) is str else name - 1
            if 0 <= position < len(x):
                return Found(owner, position, x.data[position])
        return Found(owner, name, UNBOUND)

    def _find(self, place: Place) -> Found:
        owner, name, route = place
        if owner is None and route == "variable" and name in self.env.vars:
            return Found(self.env, name, self._value(self.env, name))
        if route == "member" and owner is not None:
            return self._member(self[owner], name)
        if route == "view" and owner is not None:
            return Found(self[owner], name, name(self[owner].value))
        scope: Any = self.env if owner is None else self[owner].value.env
        scope = scope.parent if route == "above" else scope
        is_function = route == "function"
        while scope is not None:
            value = self._value(scope, name)
            if name in scope.vars:
                if value is UNBOUND and getattr(scope, "is_standard", False):
                    value = scope.get(name)  # a package's, which loads on first use
                if not is_function or value is UNBOUND or isinstance(value, Function):
                    return Found(scope, name, value)
            elif scope is self.env and not is_function and name in self.assigned:
                return Found(scope, name, value)
            scope = scope.parent
        return Found(None, name, UNBOUND)
