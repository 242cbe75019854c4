"""Reading and setting slots, and asking about or changing a value's formal class."""

from __future__ import annotations

from typing import Any

from rlite.interpreter.parameters import to_str
from rlite.library.api import Evaluator, Quoted, RError, Value, builtin
from rlite.library.methods.registry import (
    ANY,
    BASIC,
    DATA,
    Classes,
    class_name,
    formal_name,
    is_old_class,
)
from rlite.runtime.attributes import attr, class_of, is_object, names_of, set_attr
from rlite.runtime.build import boxed, strings
from rlite.runtime.code import Function, Symbol
from rlite.runtime.formal import NULL_SLOT, is_formal, slots_of
from rlite.runtime.values import Character, RObject, S4Object

_OF_THE_DATA = ("names", "dim", "row.names", "levels", "tzone")  # attributes that are no slots


class Conversions(dict[tuple[str, str], Function]):
    """The functions from `setAs`, by the classes that they convert from and to."""


class Replacements(Conversions):
    """Those that `as<-` uses."""


def with_slots(x: RObject, values: dict[str, Any]) -> Any:
    """An instance with these slots set, unchecked."""
    slots = {name: NULL_SLOT if value is None else value for name, value in values.items()}
    if DATA in slots:
        kept = {name: value for name, value in (x.attrs or {}).items() if name not in _OF_THE_DATA}
        x = boxed(slots.pop(DATA)).with_attrs(kept)
    return x.with_attrs(slots)


def data_part(r: Evaluator, x: Any) -> Any:
    """The vector or function that an instance of a class that contains one is made of."""
    slots = r.state(Classes).find(class_of(x)[0]).slots
    lineage = list(r.state(Classes).paths(slots.get(DATA, ANY)))
    old = [name for name in lineage if name != "oldClass" and is_old_class(r, name)]
    return x.with_attrs({**dict.fromkeys(slots), "class": strings(old) if old else None})


@builtin("getDataPart(object)")
def get_data_part(r: Evaluator, object: Value) -> Any:
    """The vector or function that an instance is made of, without its slots."""
    return slot(r, object, DATA)


@builtin("isS4(object)")
def is_s4(object: Value) -> bool:
    """Whether a value is an instance of a formal class."""
    return is_formal(object)


@builtin("slot(object, name)")
def slot(r: Evaluator, object: Value, name: str) -> Any:
    """The slot that a string names."""
    value = attr(object, name)
    if name == DATA and not isinstance(object, S4Object):
        part = data_part(r, object) if is_formal(object) else object
        return part if is_object(part) or names_of(part) is None else set_attr(part, "names", None)
    if value is None:
        raise RError(f'no slot of name "{name}" for this object of class "{class_of(object)[0]}"')
    return None if value is NULL_SLOT else value


def _slot_name(name: Value) -> str:
    return name.name if isinstance(name, Symbol) else to_str(name, "name")


@builtin("`@`(object, name)")
def at(r: Evaluator, object: Value, name: Quoted) -> Any:
    """A slot of an instance of a formal class."""
    wanted = _slot_name(name)
    if type(object) is S4Object and (value := object.attr(wanted)) is not None:
        return None if value is NULL_SLOT else value
    if not is_formal(object) and wanted != DATA:
        if (method := r.find_method("@", class_of(object))) is not None:
            return r.call(method, object, wanted)
        kind = class_of(object)[0]
        raise RError(f'no applicable method for `@` applied to an object of class "{kind}"')
    return slot(r, object, wanted)


@builtin("`slot<-`(object, name, check = TRUE, value)")
def set_slot(r: Evaluator, object: Value, name: str, check: bool, value: Value) -> Any:
    """Set the slot that a string names."""
    classes, kind = r.state(Classes), class_of(object)[0]
    slots = classes.defined[kind].slots if kind in classes.defined else {}
    if name not in slots:
        raise RError(f"‘{name}’ is not a slot in class “{kind}”")
    if check and not classes.accepts(slots[name], value):
        raise RError(
            f"assignment of an object of class “{class_of(value)[0]}” is not valid for @‘{name}’ "
            f'in an object of class “{kind}”; is(value, "{slots[name]}") is not TRUE'
        )
    if type(object) is S4Object:
        return S4Object({**(object.attrs or {}), name: NULL_SLOT if value is None else value})
    return with_slots(boxed(object), {name: value})


@builtin("`@<-`(object, name, value)")
def set_at(r: Evaluator, object: Value, name: Quoted, value: Value) -> Any:
    """Set a slot to a value of the class that it was declared with."""
    return set_slot(r, object, _slot_name(name), True, value)


@builtin("getSlots(x)")
def get_slots(r: Evaluator, x: Value) -> Character:
    """The class of each slot of a class."""
    slots = r.state(Classes).find(class_name(x)).slots
    return strings(list(slots.values()), list(slots))


@builtin("slotNames(x)")
def slot_names(r: Evaluator, x: Value) -> Character:
    """The names of the slots of an instance, or of a class."""
    name = class_name(x) if type(x) is str or attr(x, "className") else class_of(x)[0]
    definition = r.state(Classes).defined.get(name)
    return strings([] if definition is None else list(definition.slots))


@builtin(".hasSlot(object, name)")
def has_slot(object: Value, name: str) -> bool:
    """Whether an instance has a slot of this name."""
    return attr(object, name) is not None


@builtin("is(object, class2 = NULL)")
def is_a(r: Evaluator, object: Value, class2: Value) -> Any:
    """Whether a value is of a class or one that extends it; with no class, all that it is of."""
    classes = r.state(Classes)
    if class2 is None:
        return list(classes.paths_of(object))
    return classes.is_a(object, class_name(class2))


@builtin("extends(class1, class2 = NULL)")
def extends(r: Evaluator, class1: Value, class2: Value) -> Any:
    """Whether one class extends another; with just one, all that it extends."""
    lineage = list(r.state(Classes).paths(class_name(class1)))
    return lineage if class2 is None else class_name(class2) in (*lineage, ANY)


@builtin("setAs(from, to, def, replace = NULL, where)", visible=False, ignore=("where",))
def set_as(r: Evaluator, from_: str, to: str, def_: Function, replace: Function | None) -> None:
    """Define how `as` converts from one class to another, and how `as<-` replaces that part."""
    r.state(Conversions)[from_, to] = def_
    if replace is not None:
        r.state(Replacements)[from_, to] = replace


def _as_relative(r: Evaluator, x: Any, target: str) -> Any:
    """An instance as one of its superclasses or subclasses."""
    classes = r.state(Classes)
    wanted = classes.defined[target].slots
    if not classes.is_a(x, target):
        return r.call("new", target, x)
    body = data_part(r, x) if DATA in wanted else S4Object(None)
    kept = {name: value for name, value in slots_of(x).items() if name in wanted}
    return with_slots(boxed(body), {**kept, "class": formal_name(target)})


@builtin("as(object, Class, strict = TRUE)")
def as_class(r: Evaluator, object: Value, class_: Value, strict: bool) -> Any:
    """Convert a value to a class: a basic one, a relative of its own, or by a `setAs` rule."""
    classes, target, source = r.state(Classes), class_name(class_), class_of(object)[0]
    lineage, definition = classes.paths_of(object), classes.defined.get(target)
    if source == target:
        return object
    for each in (*lineage, ANY):
        if (each, target) in r.state(Conversions):
            return r.call(r.state(Conversions)[each, target], object)
    is_concrete = target in BASIC or not (definition is None or definition.is_virtual)
    is_dressed = attr(object, "class") or (target == "vector" and attr(object, "dim"))
    if classes.is_a(object, target) and not (strict and is_concrete and is_dressed):
        return object
    if definition is not None and (target in lineage or source in classes.paths(target)):
        return _as_relative(r, object, target)
    if target in lineage and is_formal(object):
        return data_part(r, object)
    if target in BASIC and not isinstance(object, S4Object):
        converted = r.call(f"as.{target.replace('NULL', 'null')}", object)
        keeps_names = target == "integer" and not is_object(object)
        return set_attr(converted, "names", attr(object, "names")) if keeps_names else converted
    raise RError(f"no method or default for coercing “{source}” to “{target}”")


@builtin("canCoerce(object, Class)")
def can_coerce(r: Evaluator, object: Value, class_: Value) -> bool:
    """Whether `as` can convert a value to a class."""
    try:
        as_class(r, object, class_, True)
    except RError:
        return False
    return True


@builtin("`as<-`(object, Class, value)")
def set_part(r: Evaluator, object: Value, class_: Value, value: Value) -> Any:
    """Replace the slots that an instance has from one of its superclasses."""
    for each in r.state(Classes).paths_of(object):
        if (replace := r.state(Replacements).get((each, class_name(class_)))) is not None:
            return r.call(replace, object, value)
    part = as_class(r, value, class_, True)
    return with_slots(boxed(object), slots_of(part) if is_formal(part) else {DATA: part})
