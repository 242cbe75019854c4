"""`show`: how instances, classes and generic functions print."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.library.api import Dots, Evaluator, Value, builtin, method
from rlite.library.methods.dispatching import Generics
from rlite.library.methods.registry import DATA, HOME, Classes, FormalClass, class_name
from rlite.library.methods.slots import slot
from rlite.printing.text import counted, pad_all
from rlite.runtime.attributes import attr, class_of, is_object
from rlite.runtime.build import matrix
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_strings
from rlite.runtime.formal import is_formal, slots_of
from rlite.runtime.values import Character, RObject, S4Object


@builtin("show(object)", visible=False, dispatch=True)
def show(r: Evaluator, object: Value) -> None:
    """Print a value; `setMethod("show", ...)` decides how the instances of a class print."""
    show_default(r, object)


@builtin("showDefault(object)", visible=False)
def show_default(r: Evaluator, object: Value) -> None:
    """Print an instance slot by slot, whatever `show` method its class has."""
    if not (isinstance(object, RObject) and is_formal(object)):
        return r.out.show(object)
    name = class_of(object)[0]
    definition = r.state(Classes).defined.get(name)
    slots = list(slots_of(object) if definition is None else definition.slots)
    part = slot(r, object, DATA) if DATA in slots else None
    r.out.line(f'{"Object" if is_object(part) else "An object"} of class "{name}"')
    if DATA in slots:
        r.out.show(part)
    for each in slots:
        if each != DATA:
            r.out.line(f'Slot "{each}":')
            r.out.show(slot(r, object, each))
            r.out.line()
    return None


@method("print.S4(x, ...)", visible=False)
def print_instance(r: Evaluator, x: Value, dots: Dots) -> Value:
    """Print an instance of a formal class by its `show` method."""
    r.call("show" if is_formal(x) else "print.default", x)
    return x


@method("format.S4(x, ...)")
def format_instance(r: Evaluator, x: Value, dots: Dots) -> Any:
    """A short description of an instance of a formal class."""
    if not isinstance(x, S4Object):
        return r.call("format.default", x, dots)
    count = len(slots_of(x))
    return f"<S4 class ‘{x.classes[0]}’ [package “{HOME}”] with {counted(count, 'slot')}>"


def show_types(r: Evaluator, types: dict[str, str]) -> None:
    """The table of slots or fields with their classes."""
    table = np.array(pad_all([*types, *types.values()]), dtype=object).reshape(2, -1)
    r.out.show(matrix(table, ("Name: ", "Class:"), [""] * len(types)), quote=False)


def _show_relatives(r: Evaluator, title: str, paths: dict[str, tuple[int, str]], data: Any) -> None:
    if not paths:
        return
    if all(distance == 1 for distance, _ in paths.values()) and data is None:
        return r.out.lines(["", f"{title}: " + ", ".join(f'"{name}"' for name in paths)])
    r.out.lines(["", f"{title}: "])
    for name, (distance, through) in paths.items():
        direct = "from data part" if name == data else "directly"
        how = direct if distance == 1 else f'by class "{through}", distance {distance}'
        r.out.line(f'Class "{name}", {how}')
    return None


def _show_definition(r: Evaluator, definition: FormalClass) -> None:
    classes, name = r.state(Classes), definition.name
    r.out.lines([f'{"Virtual " * definition.is_virtual}Class "{name}" [in "{HOME}"]', ""])
    if definition.slots:
        r.out.line("Slots:")
        show_types(r, definition.slots)
    else:
        kind = "NULL" if "NULL" in definition.members else "S4"
        r.out.line(f'No Slots, prototype of class "{kind}"')
    _show_relatives(r, "Extends", classes.superclasses(name), definition.slots.get(DATA))
    _show_relatives(r, "Known Subclasses", classes.subclasses(name), None)


@builtin("showClass(Class)", visible=False, aliases=("show.classRepresentation",))
def show_class(r: Evaluator, class_: Value) -> None:
    """Print a class's slots, superclasses and subclasses."""
    _show_definition(r, r.state(Classes).find(class_name(class_)))


@method("show.classGeneratorFunction(object)", visible=False)
def show_generator(r: Evaluator, object: Function) -> None:
    """Print the function that `setClass` returned."""
    r.out.line(f"class generator function for class “{class_name(object)}” from package ‘{HOME}’")
    r.out.show(object.replace_attrs(None))


@method("show.standardGeneric(object)", visible=False)
def show_generic(r: Evaluator, object: Function) -> None:
    """Print a generic function."""
    name = attr(object, "generic")
    r.out.lines([f'standardGeneric for "{name}" defined from package "{HOME}"', ""])
    r.out.show(object.replace_attrs(None))
    if (generic := r.state(Generics).get(name)) is not None:
        r.out.line(f"Methods may be defined for arguments: {', '.join(generic.arguments)}")
        r.out.line(f"Use  showMethods({name})  for currently available ones.")


@method("show.MethodDefinition(object)", visible=False)
def show_method(r: Evaluator, object: Function) -> None:
    """Print a method with its signature."""
    target: Character = object.attr("target")
    table = np.array([target.data, as_strings(object.attr("defined"))])
    r.out.lines(["Method Definition:", ""])
    r.out.show(object.replace_attrs(None))
    r.out.lines(["", "Signatures:"])
    r.out.show(matrix(table, ("target", "defined"), target.names))
