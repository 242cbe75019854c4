"""`setRefClass`, and what its generator offers after `$`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from rlite.interpreter.builtin import Builtin
from rlite.library.api import (
    MISSING,
    Caller,
    Dots,
    Evaluator,
    Invisible,
    Quoted,
    RError,
    Strings,
    Value,
    builtin,
    method,
    warn,
)
from rlite.library.methods.classes import VIRTUAL, declared_types, named_items
from rlite.library.methods.reference_objects import (
    ROOT,
    STANDARD_METHODS,
    ReferenceClass,
    reference_class,
)
from rlite.library.methods.registry import Classes, class_name, make_generator
from rlite.library.methods.showing import show_types
from rlite.printing.wrapping import wrap
from rlite.runtime.attributes import attr
from rlite.runtime.build import make_call, strings
from rlite.runtime.code import DOTS, Call, Closure, Definition, Symbol
from rlite.runtime.coerce import as_items, as_strings
from rlite.runtime.evaluator import current
from rlite.runtime.language import symbols_in
from rlite.runtime.values import RList


def _definition(generator: Value) -> ReferenceClass:
    return reference_class(class_name(generator))


def _local_assignments(code: Value) -> Iterator[Call]:
    """Each `target <- value` in some code."""
    if isinstance(code, Call):
        if code.head in ("<-", "="):
            yield code
        for argument in code.args:
            yield from _local_assignments(argument)


def _check_assignments(definition: ReferenceClass, name: str, function: Closure) -> None:
    slips = [
        current().deparse(call)
        for call in _local_assignments(function.definition.body)
        if not definition.fields.keys().isdisjoint(symbols_in(call.args[0])[:1])
    ]
    if slips:
        warn(
            f"local assignment to field name will not change the field:\n    {'; '.join(slips)}\n"
            f' Did you mean to use "<<-"? ( in method "{name}" for class "{definition.name}")'
        )


def _add_methods(definition: ReferenceClass, methods: list[tuple[Any, Any]]) -> None:
    for name, function in methods:
        if isinstance(function, RList) and not name:
            _add_methods(definition, function.items())
        elif name and isinstance(function, Closure):
            definition.methods[name] = function
            _check_assignments(definition, name, function)
        else:
            raise RError("the methods of a reference class must be named functions")


@builtin(
    "setRefClass(Class, fields = character(), contains = NULL, methods = NULL, where, ...)",
    visible=False,
    ignore=("where",),
)
def set_ref_class(
    r: Evaluator, caller: Caller, class_: str, fields: Value, contains: Value, methods: Value
) -> Value:
    """Define a class whose instances are changed in place, by methods called as `x$method()`."""
    parents = [class_name(each) for each in as_items(contains)]
    bases = [name for name in parents if name not in (VIRTUAL, ROOT)]
    above = tuple(map(_definition, bases))
    own = {
        name: kind
        if isinstance(kind, Closure) and not attr(kind, "className")
        else class_name(kind)
        for name, kind in declared_types(fields)
    }
    definition = ReferenceClass(
        class_,
        contains=(*bases,) or (ROOT,),
        is_virtual=VIRTUAL in parents,
        fields={name: kind for each in above for name, kind in each.fields.items()} | own,
        locked={name for each in above for name in each.locked},
        parents=above,
        home=caller,
        generator=make_generator(r, class_, "refObjectGenerator"),
    )
    _add_methods(definition, named_items(methods))
    r.state(Classes).change(r, class_, definition)
    return definition.generator


@builtin("getRefClass(Class, where)", ignore=("where",))
def get_ref_class(class_: Value) -> Value:
    """The generator of a reference class."""
    return _definition(class_).generator


def _field_types(definition: ReferenceClass) -> dict[str, str]:
    return {
        name: kind if isinstance(kind, str) else "activeBindingFunction"
        for name, kind in definition.fields.items()
    }


def _method_names(definition: ReferenceClass) -> list[str]:
    own = (name for each in reversed(definition.ancestry) for name in each.methods)
    return list(dict.fromkeys((*own, *STANDARD_METHODS)))


def _methods(generator: Value, dots: Dots) -> Any:
    if not len(dots):
        return sorted(_method_names(_definition(generator)), key=str.lower)
    _add_methods(_definition(generator), dots.items())
    return Invisible(None)


def _fields(generator: Value) -> Value:
    types = _field_types(_definition(generator))
    return strings(list(types.values()), list(types))


def _lock(generator: Value, dots: Dots) -> Any:
    locked = _definition(generator).locked
    locked.update(name for names in dots for name in as_items(names))
    return Invisible(None) if len(dots) else strings(sorted(locked))


def _accessors(r: Evaluator, generator: Value, fields: Strings) -> Invisible:
    methods = _definition(generator).methods
    for name in fields.tolist():
        assignment = make_call("<<-", Symbol(name), Symbol("value"))
        setter = make_call("{", assignment, make_call("invisible", Symbol(".self")))
        title = name[:1].upper() + name[1:]
        methods[f"get{title}"] = Closure(Definition({}, Symbol(name)), r.global_env)
        methods[f"set{title}"] = Closure(Definition({"value": MISSING}, setter), r.global_env)
    return Invisible(None)


@method("show.refObjectGenerator(generator)", visible=False)
def show_generator(r: Evaluator, generator: Value) -> Invisible:
    """Print the fields, methods and superclasses of a reference class."""
    definition = _definition(generator)
    r.out.lines([f'Generator for class "{definition.name}":', ""])
    r.out.line("Class fields:" if definition.fields else "No fields defined")
    if definition.fields:
        show_types(r, _field_types(definition))
    above = [*(each.name for each in reversed(definition.ancestry[:-1])), ROOT]
    for title, names in (
        ("Class Methods", _method_names(definition)),
        ("Reference Superclasses", above),
    ):
        listed = ", ".join(f'"{name}"' for name in names)
        r.out.lines(["", f"{title}: ", *wrap(listed, 80, 5, 5)])
    r.out.line()
    return Invisible(None)


def _help(r: Evaluator, generator: Value, topic: Quoted) -> Invisible:
    """The usage of a method, and the string with which its body begins."""
    name = as_strings(topic)[0]
    owners = [each for each in _definition(generator).ancestry if name in each.methods]
    if not owners:
        raise RError(f"topic ‘{name}’ is not a method name in class “{class_name(generator)}”")
    definition = owners[-1].methods[name].definition
    usage = r.deparse(Closure(Definition(definition.formals, None), r.global_env))
    arguments = usage[usage.index("(") : usage.rindex(")") + 1]
    body = definition.body
    notes = [s for s in body.args[:1] if type(s) is str] if isinstance(body, Call) else []
    r.out.lines(["Call:", f"${name}{arguments}", "", "", *notes, ""])
    return Invisible(None)


def _tool(formals: str, body: Callable[..., Any]) -> Builtin:
    return Builtin(f"tool(generator{formals})", body)


_TOOLS = {
    "methods": _tool(", ...", _methods),
    "fields": _tool("", _fields),
    "lock": _tool(", ...", _lock),
    "accessors": _tool(", fields", _accessors),
    "help": _tool(", topic", _help),
    "show": _tool("", show_generator),
}


@method("`$.refObjectGenerator`(x, name)")
def generator_member(r: Evaluator, x: Value, name: str) -> Value:
    """A generator's `new`, `className`, or a tool such as `methods`, `fields` or `help`."""
    if name == "new" and isinstance(x, Closure):
        return x.replace_attrs(None)
    if name == "className":
        return class_name(x)
    if name not in _TOOLS:
        raise RError(f"‘{name}’ is not a valid field or method name for a class generator")
    code = Call(_TOOLS[name], (class_name(x), DOTS))
    return Closure(Definition({"...": MISSING}, code), r.global_env)
