"""Instances of reference classes: environments whose methods change their fields in place."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rlite.interpreter.builtin import Builtin
from rlite.library.api import (
    MISSING,
    Dots,
    Environment,
    Evaluator,
    Invisible,
    Missing,
    RError,
    Value,
    method,
)
from rlite.library.methods.classes import check_new, empty_instance
from rlite.library.methods.registry import BASIC, Classes, FormalClass, formal_name
from rlite.runtime.attributes import class_of
from rlite.runtime.environment import ActiveBinding, Owned
from rlite.runtime.evaluator import current
from rlite.runtime.values import DOTS, Call, Closure, Definition, S4Object, Symbol

ROOT = "envRefClass"


@dataclass
class ReferenceClass(FormalClass):
    """`fields` gives each field's class or accessor function; `methods` has only its own."""

    fields: dict[str, Any] = field(default_factory=dict)
    methods: dict[str, Closure] = field(default_factory=dict)
    locked: set[str] = field(default_factory=set)
    parent: ReferenceClass | None = None
    home: Environment | None = None  # where the methods look for other variables
    generator: Value = None

    @property
    def ancestry(self) -> list[ReferenceClass]:
        """From the most distant superclass to this class."""
        return [*(self.parent.ancestry if self.parent else ()), self]

    def instantiate(self, r: Evaluator, arguments: Dots) -> Value:
        instance = Instance(r, self)
        r.call(instance.methods.get("initialize"), arguments)
        return instance


class Instance(Environment):
    """Holds the fields; its parent holds the methods."""

    __slots__ = ("definition", "methods", "written")

    def __init__(self, r: Evaluator, definition: ReferenceClass) -> None:
        self.definition = definition
        self.methods = Environment(definition.home, _bound_methods(self, definition))
        super().__init__(self.methods, {".self": self})
        self.attrs = {"class": formal_name(definition.name)}
        self.written: set[str] = set()
        for name, kind in definition.fields.items():
            if isinstance(kind, Closure):
                self.vars[name] = ActiveBinding(Closure(kind.definition, self))
            else:
                self.vars[name] = _unset_field(r, name, kind)
        self.locks = set()  # so that every assignment comes through `set`

    def set(self, name: str, value: Any) -> None:
        kind = self.definition.fields.get(name)
        given = value.value if type(value) is Owned else value
        if isinstance(kind, str) and not current().state(Classes).is_a(given, kind):
            raise RError(
                f"invalid assignment for reference class field ‘{name}’, should be from class "
                f"“{kind}” or a subclass (was class “{class_of(given)[0]}”)",
                None,
            )
        if name in self.written and name in self.definition.locked:
            raise RError(f"invalid replacement: reference class field ‘{name}’ is read-only", None)
        self.written.add(name)
        super().set(name, value)


def _unset_field(r: Evaluator, name: str, kind: str) -> Value:
    if kind in BASIC:
        return empty_instance(r, kind)
    marker = formal_name("uninitializedField", "methods")
    return S4Object({"field": name, "className": kind, "class": marker})


def _bound_methods(instance: Instance, definition: ReferenceClass) -> dict[str, Any]:
    """Each method sees the instance's fields and, as `callSuper`, the method that it overrides."""
    methods = {name: Closure(code, instance) for name, code in _STANDARD.items()}
    for ancestor in definition.ancestry:
        for name, function in ancestor.methods.items():
            scope = Environment(instance, {"callSuper": methods.get(name, methods["callSuper"])})
            methods[name] = Closure(function.definition, scope)
    return methods


def _instance(x: Any) -> Instance:
    if not isinstance(x, Instance):
        raise RError("the object has lost its reference class; make it again with new()")
    return x


def _init_fields(r: Evaluator, self: Value, dots: Dots) -> Value:
    instance = _instance(self)
    for name, value in dots.items():
        if name:
            set_field(instance, name, value)
        else:
            for inherited in _instance(value).definition.fields:
                set_field(instance, inherited, value.get(inherited))
    if len(dots):
        check_new(r, instance)
    return instance


def _copy(r: Evaluator, self: Value, shallow: bool) -> Instance:
    original = _instance(self)
    copy = Instance(r, original.definition)
    for name, kind in original.definition.fields.items():
        if isinstance(kind, str):
            value = original.get(name)
            is_nested = isinstance(value, Instance) and not shallow
            copy.vars[name] = r.call(value.methods.get("copy")) if is_nested else value
    copy.written = set(original.written)
    return copy


def _field(r: Evaluator, self: Value, name: str, value: Value | Missing) -> Any:
    if value is MISSING:
        return _instance(self).get(_field_name(_instance(self), name))
    set_field(self, name, value)
    return Invisible(None)


def _show(r: Evaluator, self: Value) -> None:
    instance = _instance(self)
    r.out.line(f'Reference class object of class "{instance.definition.name}"')
    for name in instance.definition.fields:
        r.out.line(f'Field "{name}":')
        r.out.show(instance.get(name))


def _generator(self: Value, class_: Value) -> Value:
    return _instance(self).definition.generator


def _nothing(self: Value, dots: Dots) -> None:
    return None


def _standard(formals: str, body: Callable[..., Any], visible: bool = False) -> Definition:
    """The code of a method that every instance has."""
    function = Builtin(f"method(self{formals})", body, visible)
    return Definition({"...": MISSING}, Call(function, (Symbol(".self"), DOTS)))


_STANDARD = {
    **dict.fromkeys(("initialize", "initFields"), _standard(", ...", _init_fields)),
    **dict.fromkeys(("callSuper", "usingMethods"), _standard(", ...", _nothing)),
    **dict.fromkeys(("getClass", "getRefClass"), _standard(", Class = NULL", _generator, True)),
    "copy": _standard(", shallow = FALSE", _copy, True),
    "field": _standard(", name, value", _field, True),
    "show": _standard("", _show),
}
STANDARD_METHODS = tuple(name for name in _STANDARD if name != "initialize")


def _field_name(instance: Instance, name: str) -> str:
    if name not in instance.definition.fields:
        raise RError(f"‘{name}’ is not a field in class “{instance.definition.name}”", None)
    return name


@method("`$.envRefClass`(x, name)")
def get_member(x: Value, name: str) -> Any:
    """A field or method of an instance of a reference class."""
    instance = _instance(x)
    for scope in (instance, instance.methods):
        if name in scope:
            return scope.get(name)
    raise RError(
        f"‘{name}’ is not a valid field or method name for reference class “{class_of(x)[0]}”"
    )


@method("`$<-.envRefClass`(x, name, value)")
def set_field(x: Value, name: str, value: Value) -> Value:
    """Set a field of an instance of a reference class, in place."""
    instance = _instance(x)
    instance.set(_field_name(instance, name), value)
    return instance


@method("show.envRefClass(object)", visible=False)
def show_instance(r: Evaluator, object: Value) -> None:
    """Print an instance of a reference class by its own `show` method."""
    r.call(_instance(object).methods.get("show"))
