"""Instances of reference classes: environments whose methods change their fields in place."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from rlite.library.api import (
    MISSING,
    Dots,
    Environment,
    Evaluator,
    Invisible,
    Missing,
    RError,
    Value,
    builtin,
    method,
)
from rlite.library.methods.classes import check_new, empty_instance
from rlite.library.methods.registry import BASIC, Classes, FormalClass, formal_name
from rlite.runtime.attributes import class_of
from rlite.runtime.build import make_call
from rlite.runtime.code import DOTS, Closure, Definition, Symbol
from rlite.runtime.environment import ActiveBinding, Owned
from rlite.runtime.evaluator import current
from rlite.runtime.values import S4Object

ROOT = "envRefClass"


@dataclass
class ReferenceClass(FormalClass):
    """`fields` gives each field's class or accessor function; `methods` has only its own."""

    fields: dict[str, Any] = field(default_factory=dict)
    methods: dict[str, Closure] = field(default_factory=dict)
    locked: set[str] = field(default_factory=set)
    parents: tuple[ReferenceClass, ...] = ()
    home: Environment | None = None  # where the methods look for other variables
    generator: Value = None

    @property
    def ancestry(self) -> list[ReferenceClass]:
        """From the most distant superclass to this class; the first named overrides the others."""
        above = (each for parent in reversed(self.parents) for each in parent.ancestry)
        return [*{each.name: each for each in above}.values(), self]

    def instantiate(self, r: Evaluator, arguments: Dots) -> Value:
        instance = Instance(r, self)
        r.call(get_member(instance, "initialize"), arguments)
        return instance


def reference_class(name: str) -> ReferenceClass:
    definition = current().state(Classes).find(name)
    if not isinstance(definition, ReferenceClass):
        raise RError(f"class “{name}” is not a reference class")
    return definition


def _definition_of(instance: Value) -> ReferenceClass:
    return reference_class(class_of(instance)[0])


class Instance(Environment):
    """Holds the fields, and checks what is assigned to them; its parent holds the methods.

    An instance that was loaded from a file is a plain environment of the same layout.
    """

    __slots__ = ("definition", "written")

    def __init__(self, r: Evaluator, definition: ReferenceClass) -> None:
        methods = Environment(definition.home, _bound_methods(self, definition))
        super().__init__(methods, {".self": self})
        self.attrs = {"class": formal_name(definition.name)}
        self.definition = definition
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


def _field_name(instance: Environment, name: str) -> str:
    if name not in _definition_of(instance).fields:
        raise RError(f"‘{name}’ is not a field in class “{class_of(instance)[0]}”", None)
    return name


@method("`$.envRefClass`(x, name)")
def get_member(x: Environment, name: str) -> Any:
    """A field or method of an instance of a reference class."""
    for scope in (x, x.parent):
        if scope is not None and name in scope:
            return scope.get(name)
    raise RError(
        f"‘{name}’ is not a valid field or method name for reference class “{class_of(x)[0]}”"
    )


@method("`$<-.envRefClass`(x, name, value)")
def set_field(x: Environment, name: str, value: Value) -> Environment:
    """Set a field of an instance of a reference class, in place."""
    x.set(_field_name(x, name), value)
    return x


@method("show.envRefClass(object)", visible=False)
def show_instance(r: Evaluator, object: Environment) -> None:
    """Print an instance of a reference class by its own `show` method."""
    r.call(get_member(object, "show"))


@builtin(".refInitFields(.self, ...)", visible=False)
def init_fields(r: Evaluator, self: Environment, dots: Dots) -> Environment:
    """`x$initFields()`: set fields from named arguments, and from instances of superclasses."""
    for name, value in dots.items():
        if name:
            set_field(self, name, value)
        else:
            for inherited in _definition_of(value).fields:
                set_field(self, inherited, value.get(inherited))
    if len(dots):
        check_new(r, self)
    return self


@builtin(".refCopy(.self, shallow = FALSE)")
def copy_instance(r: Evaluator, self: Environment, shallow: bool) -> Instance:
    """`x$copy()`: a separate instance; unless `shallow`, instances in its fields are copied too."""
    copy = Instance(r, _definition_of(self))
    for name, kind in copy.definition.fields.items():
        if isinstance(kind, str):
            value = self.get(name)
            is_nested = not shallow and r.state(Classes).is_a(value, ROOT)
            copy.vars[name] = r.call(get_member(value, "copy")) if is_nested else value
    copy.written = set(getattr(self, "written", ()))
    return copy


@builtin(".refField(.self, name, value)")
def access_field(self: Environment, name: str, value: Value | Missing) -> Any:
    """`x$field()`: get or set the field that a string names."""
    if value is MISSING:
        return self.get(_field_name(self, name))
    set_field(self, name, value)
    return Invisible(None)


@builtin(".refShow(.self)", visible=False)
def show_fields(r: Evaluator, self: Environment) -> None:
    """`x$show()`, unless the class has its own: print each field."""
    r.out.line(f'Reference class object of class "{class_of(self)[0]}"')
    for name in _definition_of(self).fields:
        r.out.line(f'Field "{name}":')
        r.out.show(self.get(name))


@builtin(".refGenerator(.self)")
def generator_of(self: Environment) -> Value:
    """`x$getRefClass()`: the generator of an instance's class."""
    return _definition_of(self).generator


def _standard(code: Value) -> Definition:
    return Definition({"...": MISSING}, code)


_SELF = Symbol(".self")
# The methods that every instance has. They call by name, so that an instance can be saved.
_STANDARD = {
    **dict.fromkeys(
        ("initialize", "initFields"), _standard(make_call(".refInitFields", _SELF, DOTS))
    ),
    **dict.fromkeys(("callSuper", "usingMethods"), _standard(make_call("invisible"))),
    **dict.fromkeys(("getClass", "getRefClass"), _standard(make_call(".refGenerator", _SELF))),
    "copy": _standard(make_call(".refCopy", _SELF, DOTS)),
    "field": _standard(make_call(".refField", _SELF, DOTS)),
    "show": _standard(make_call(".refShow", _SELF)),
}
STANDARD_METHODS = tuple(name for name in _STANDARD if name != "initialize")
