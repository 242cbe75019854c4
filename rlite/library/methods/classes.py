"""Defining formal classes, and making and checking their instances."""

from __future__ import annotations

from typing import Any

from rlite.interpreter.parameters import to_str
from rlite.library.api import (
    Dots,
    Evaluator,
    LazyDots,
    RError,
    Strings,
    Value,
    builtin,
    warn,
)
from rlite.library.base.combining import dots_list
from rlite.library.methods.registry import (
    ANY,
    BASIC,
    DATA,
    Classes,
    FormalClass,
    class_name,
    formal_name,
    is_old_class,
    make_generator,
)
from rlite.library.methods.slots import data_part, with_slots
from rlite.runtime.attributes import class_of, dim_of, names_of
from rlite.runtime.build import boxed, make_call, named_list, strings
from rlite.runtime.code import Function, Symbol
from rlite.runtime.coerce import as_items
from rlite.runtime.formal import is_formal, slots_of
from rlite.runtime.values import Attrs, Character, RList, S4Object
from rlite.syntax.parser import parse_one

VIRTUAL = "VIRTUAL"


def named_items(x: Value) -> list[tuple[str, Any]]:
    """The elements of a vector or list, each with its name or an empty one."""
    items, names = as_items(x), names_of(x)
    return list(zip([""] * len(items) if names is None else names.tolist(), items, strict=True))


def declared_types(x: Value) -> list[tuple[str, Any]]:
    """Slots or fields with their classes; plain names may hold anything."""
    return [(name, kind) if name else (to_str(kind, "slots"), ANY) for name, kind in named_items(x)]


@builtin("representation(...)", aliases=("prototype",))
def representation(dots: Dots) -> RList:
    """A list for `setClass`: of the slots' classes, or of their default values."""
    return dots_list(dots)


def empty_instance(r: Evaluator, name: str) -> Value:
    """What a slot of a class holds until it is set."""
    if name in BASIC:
        return r.eval(parse_one(BASIC[name][1]), r.global_env)
    definition = r.state(Classes).defined.get(name)
    if definition is None or definition.is_virtual or type(definition) is not FormalClass:
        members = () if definition is None else definition.members
        return empty_instance(r, members[0]) if members and "NULL" not in members else None
    return _prototype(definition)


def _prototype(definition: FormalClass) -> Value:
    slots = dict(definition.prototype)
    data = slots.pop(DATA, S4Object(None))
    body = RList([]) if data is None else boxed(data)  # an S3 class has no empty instance
    return with_slots(body, {**slots, "class": formal_name(definition.name)})


def _inherit(r: Evaluator, definition: FormalClass) -> None:
    classes = r.state(Classes)
    for parent in definition.contains:
        inherited = classes.defined.get(parent)
        if parent in BASIC or (is_old_class(r, parent) and not (inherited and inherited.slots)):
            definition.slots = {DATA: parent, **definition.slots}
        elif inherited is not None:
            definition.slots |= {
                k: v for k, v in inherited.slots.items() if k not in definition.slots
            }
            definition.prototype = inherited.prototype | definition.prototype
        elif not classes.is_known(parent):
            raise RError(
                f"no definition was found for superclass “{parent}” "
                f"in the specification of class “{definition.name}”"
            )


def _check_default(r: Evaluator, definition: FormalClass, slot: str, value: Value) -> None:
    """As in R, a slot of an S3 class, such as "Date", may start as anything."""
    classes, kind = r.state(Classes), definition.slots[slot]
    if classes.is_known(kind) and not is_old_class(r, kind) and not classes.accepts(kind, value):
        raise RError(
            f"in making the prototype for class “{definition.name}” elements of the prototype "
            f'failed to match the corresponding slot class: {slot} (class "{kind}" )'
        )


def _fill_prototype(r: Evaluator, definition: FormalClass, given: Value) -> None:
    items = named_items(given) if isinstance(given, RList) or given is None else [("", given)]
    values = definition.prototype | {name or DATA: value for name, value in items}
    if strays := [f'"{name}"' for name in values if name not in definition.slots]:
        raise RError(
            f"named elements of prototype do not correspond to slot name: {', '.join(strays)}"
        )
    for name, value in items:
        if name and value is not None:
            _check_default(r, definition, name, value)
    definition.prototype = {
        slot: values[slot] if slot in values else empty_instance(r, kind)
        for slot, kind in definition.slots.items()
    }


@builtin(
    "setClass(Class, representation = list(), prototype = NULL, contains = character(),"
    " validity = NULL, access, where, version, sealed = FALSE, package, S3methods = FALSE,"
    " slots = NULL)",
    visible=False,
    ignore=("where", "package"),
)
def set_class(
    r: Evaluator, class_: str, representation: Value, prototype: Value, contains: Value,
    validity: Function | None, slots: Value, sealed: bool,
) -> Value:  # fmt: skip
    """Define a class with typed slots; the result is a function that makes its instances."""
    classes, parts = r.state(Classes), named_items(representation)
    if class_ in classes.defined and classes.defined[class_].is_sealed:
        raise RError(f"“{class_}” has a sealed class definition and cannot be redefined")
    own = [(name, kind) for name, kind in parts if name] + declared_types(slots)
    parents = [class_name(each) for each in (*(k for n, k in parts if not n), *as_items(contains))]
    definition = FormalClass(
        class_,
        tuple(parent for parent in parents if parent != VIRTUAL),
        {name: class_name(kind) for name, kind in own},
        is_virtual=VIRTUAL in parents or not (own or parents or prototype),
        validity=validity,
        is_sealed=sealed,
    )
    _inherit(r, definition)
    unknown = {n: k for n, k in definition.slots.items() if not classes.is_known(k) and k != class_}
    if unknown:
        listed = ", ".join(f'{name}(class "{kind}")' for name, kind in unknown.items())
        warn(f'undefined slot classes in definition of "{class_}": {listed}')
    _fill_prototype(r, definition, prototype)
    classes.change(r, class_, definition)
    return make_generator(r, class_)


@builtin("setClassUnion(name, members = character(), where)", visible=False, ignore=("where",))
def set_class_union(r: Evaluator, name: str, members: Strings) -> Value:
    """Define a virtual class that each of `members` extends."""
    r.state(Classes).change(r, name, FormalClass(name, is_virtual=True, members=tuple(members)))
    return make_generator(r, name)


@builtin("setOldClass(Classes, where)", visible=False, ignore=("where",))
def set_old_class(r: Evaluator, classes: Strings) -> None:
    """Make S3 classes known, so that slots and methods can name them."""
    for name, parent in zip(classes[::-1], ["oldClass", *classes[::-1]], strict=False):
        if name not in BASIC:
            r.state(Classes).change(r, name, FormalClass(name, (parent,), is_virtual=True))


@builtin("removeClass(Class, where)", ignore=("where",))
def remove_class(r: Evaluator, class_: str) -> bool:
    """Forget a class; say whether there was one."""
    if is_defined := class_ in r.state(Classes).defined:
        r.state(Classes).change(r, class_, None)
    return is_defined


@builtin("isClass(Class, formal = TRUE, where)", ignore=("where",))
def is_class(r: Evaluator, class_: str) -> bool:
    """Whether a class is defined."""
    return r.state(Classes).is_known(class_)


@builtin("isVirtualClass(Class, formal = TRUE, where)", ignore=("where",))
def is_virtual_class(r: Evaluator, class_: Value) -> bool:
    """Whether a class can have no instances of its own."""
    definition = r.state(Classes).defined.get(name := class_name(class_))
    return name not in BASIC if definition is None else definition.is_virtual


@builtin("isClassUnion(Class)")
def is_class_union(r: Evaluator, class_: Value) -> bool:
    """Whether a class came from `setClassUnion`."""
    return bool(getattr(r.state(Classes).defined.get(class_name(class_)), "members", ()))


@builtin("getClass(Class, .Force = FALSE, where)", aliases=("getClassDef",), ignore=("where",))
def get_class(r: Evaluator, class_: Value) -> S4Object:
    """A class's definition, which prints as its slots and relatives."""
    definition = r.state(Classes).find(class_name(class_))
    slots = RList(list(definition.slots.values()), {"names": strings(list(definition.slots))})
    attrs: Attrs = {"className": definition.name, "slots": slots, "virtual": definition.is_virtual}
    classes, name = r.state(Classes), definition.name
    attrs["prototype"] = _prototype(definition)
    attrs["contains"] = _extensions(
        {k: (name, k, v[0]) for k, v in classes.superclasses(name).items()}
    )
    attrs["subclasses"] = _extensions(
        {k: (k, name, v[0]) for k, v in classes.subclasses(name).items()}
    )
    return S4Object(attrs | {"class": formal_name("classRepresentation", "methods")})


def _extensions(links: dict[str, tuple[str, str, int]]) -> RList:
    """For each relative of a class: which extends which, and in how many steps."""
    kind = formal_name("SClassExtension", "methods")
    parts = {
        name: S4Object({"subClass": low, "superClass": high, "distance": float(far), "class": kind})
        for name, (low, high, far) in links.items()
    }
    return named_list(parts)


@builtin("setValidity(Class, method, where)", ignore=("where",))
def set_validity(r: Evaluator, class_: Value, method: Function) -> S4Object:
    """Give a class a function that returns TRUE for a sound instance, or what is wrong with it."""
    r.state(Classes).find(class_name(class_)).validity = method
    return get_class(r, class_)


@builtin("getValidity(ClassDef)")
def get_validity(r: Evaluator, classdef: Value) -> Function | None:
    """The function that `setValidity` gave a class, or NULL."""
    return r.state(Classes).find(class_name(classdef)).validity


def _problems(r: Evaluator, x: Any) -> list[str]:
    classes, name = r.state(Classes), class_of(x)[0]
    if name not in classes.defined:
        return []
    values = slots_of(x)
    problems = [
        f'invalid object for slot "{slot}" in class "{name}": got class '
        f'"{class_of(value)[0]}", should be or extend class "{kind}"'
        for slot, kind in classes.defined[name].slots.items()
        if slot != DATA and not classes.accepts(kind, value := values.get(slot))
    ]
    for each in reversed(classes.paths(name)):
        check = classes.defined[each].validity if each in classes.defined else None
        if check is not None and not problems:
            verdict = boxed(r.call(check, x))
            problems = verdict.data.tolist() if isinstance(verdict, Character) else []
    return problems


@builtin("validObject(object, test = FALSE, complete = FALSE)")
def valid_object(r: Evaluator, object: Value, test: bool, complete: bool) -> Any:
    """Stop unless an instance's slots have their classes and its validity functions accept it."""
    problems = _problems(r, object)
    if complete and is_formal(object):
        problems += [
            f"In slot ‘{slot}’ of class “{class_of(value)[0]}”: {problem}"
            for slot, value in slots_of(boxed(object)).items()
            for problem in _problems(r, value)
        ]
    if not problems:
        return True
    if test:
        return problems
    if len(problems) > 1:
        problems = [f"{number}: {text}" for number, text in enumerate(problems, start=1)]
    lines = (f"invalid class “{class_of(object)[0]}” object: {text}" for text in problems)
    raise RError("\n".join(lines))


def check_new(r: Evaluator, x: Value) -> None:
    """`validObject`, with the call that R shows for a new instance."""
    call = make_call("validObject", Symbol(".Object"))
    r.apply(r.find_function("validObject"), [x], call=call)


def _with_superclass_part(r: Evaluator, x: Any, part: Value) -> Any:
    classes, name, other = r.state(Classes), class_of(x)[0], class_of(part)[0]
    slots = classes.find(name).slots
    if is_formal(part) and (classes.is_a(x, other) or classes.is_a(part, name)):
        shared = {k: v for k, v in slots_of(boxed(part)).items() if k in slots}
        has_data = DATA in slots and not isinstance(part, S4Object)
        return with_slots(x, shared | ({DATA: data_part(r, part)} if has_data else {}))
    if DATA in slots and classes.is_a(part, slots[DATA]):
        return with_slots(x, {DATA: part})
    if DATA in slots and dim_of(part) and classes.is_a(cells := r.call("c", part), slots[DATA]):
        return with_slots(x, {DATA: cells})
    raise RError(
        f"cannot use object of class “{other}” in new():  class “{name}” does not extend that class"
    )


@builtin("initialize(.Object, ...)", dispatch=True)
def initialize(r: Evaluator, object: Value, dots: Dots) -> Value:
    """Set slots from named arguments, and from unnamed instances of superclasses; then check."""
    x, name = object, class_of(object)[0]
    slots = r.state(Classes).find(name).slots
    named = {slot: value for slot, value in dots.items() if slot}
    if strays := [slot for slot in named if slot not in slots]:
        plural = "s" * (len(strays) > 1)
        raise RError(
            f"invalid name{plural} for slot{plural} of class “{name}”: {', '.join(strays)}"
        )
    for slot, value in reversed(dots.items()):
        x = x if slot else _with_superclass_part(r, x, value)
    x = with_slots(boxed(x), named)
    if len(dots):
        check_new(r, x)
    return x


@builtin("new(Class, ...)")
def new(r: Evaluator, class_: Value, dots: LazyDots) -> Any:
    """Make an instance of a class, with the slots or fields that are given."""
    name = class_name(class_)
    if name in BASIC:
        return dots.values[0].force() if len(dots) else empty_instance(r, name)
    definition = r.state(Classes).find(name)
    if definition.is_virtual:
        raise RError(f'trying to generate an object from a virtual class ("{name}")')
    return definition.instantiate(r, dots) or r.call("initialize", empty_instance(r, name), dots)
