"""Defining formal generic functions and their methods."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rlite.interpreter.builtin import Builtin
from rlite.interpreter.machine import Machine
from rlite.interpreter.matching import match_arguments
from rlite.interpreter.parameters import to_str
from rlite.library.api import (
    MISSING,
    Caller,
    Dots,
    Environment,
    RError,
    Strings,
    Value,
    builtin,
    not_supported,
)
from rlite.library.methods.classes import named_items
from rlite.library.methods.dispatching import DISPATCHER, GROUPS, Generic, Generics, Signature
from rlite.library.methods.registry import ANY, Classes, class_name, formal_name
from rlite.runtime.attributes import attr
from rlite.runtime.build import make_call, strings
from rlite.runtime.code import Call, Closure, Definition, Function
from rlite.runtime.formal import FORMAL
from rlite.runtime.values import Character

_FORMALS = {
    **dict.fromkeys((*GROUPS["Ops"], "Arith", "Compare", "Logic", "Ops"), ("e1", "e2")),
    **dict.fromkeys(("Math", "Summary", "c"), ("x", "...")),
    "Math2": ("x", "digits"),
    "Complex": ("z",),
    "[": ("x", "i", "j", "...", "drop"),
    "[[": ("x", "i", "j", "..."),
    "[<-": ("x", "i", "j", "...", "value"),
    "[[<-": ("x", "i", "j", "...", "value"),
    "$": ("x", "name"),
    "$<-": ("x", "name", "value"),
}


def _arguments_of(formals: Sequence[str]) -> tuple[str, ...]:
    """Those that methods are chosen by: `...` only if there is no other."""
    return tuple(formal for formal in formals if formal != "...") or tuple(formals)


def _existing(r: Machine, name: str, env: Environment) -> Function | None:
    try:
        return r.find_function(name, env)
    except RError:
        return None


def _internal_generic(name: str, existing: Function | None) -> Generic | None:
    if name not in _FORMALS and not (isinstance(existing, Builtin) and existing.dispatch):
        return None
    formals = _FORMALS[name] if existing is None or name in _FORMALS else tuple(existing.formals)
    return Generic(name, formals, _arguments_of(formals), is_internal=True)


def _calls_standard_generic(code: Value) -> bool:
    return isinstance(code, Call) and (
        code.head == "standardGeneric" or any(map(_calls_standard_generic, code.args))
    )


@builtin(
    "setGeneric(name, def = NULL, group = list(), valueClass = character(), where, package,"
    " signature = NULL, useAsDefault = TRUE)",
    ignore=("where", "package"),
)
def set_generic(
    r: Machine, caller: Caller, name: str, def_: Function | None, signature: Strings | None,
    useasdefault: Value, valueclass: Strings,
) -> str:  # fmt: skip
    """Create a generic function; an existing function of that name becomes its default method."""
    generics, existing = r.state(Generics), _existing(r, name, caller)
    if (internal := _internal_generic(name, existing)) is not None:
        generics.setdefault(name, internal)
        return name
    if attr(existing, "generic") is not None and name in generics:
        existing, def_ = generics[name].default, def_ or existing
    if (model := def_ or existing) is None:
        raise RError(
            f"must supply a function skeleton for ‘{name}’, explicitly or via an existing function"
        )
    default = existing
    if not (isinstance(model, Closure) and _calls_standard_generic(model.definition.body)):
        default = model
        model = Closure(Definition(model.formals, make_call("standardGeneric", name)), r.global_env)
    elif existing is not None and not _can_be_default(existing, model):
        r.message(f"Creating a new generic function for ‘{name}’ in the global environment")
        default = None
    if useasdefault is not True:
        default = useasdefault if isinstance(useasdefault, Function) else None
    formals = tuple(model.formals)
    arguments = _arguments_of(formals) if signature is None else tuple(signature)
    generics[name] = Generic(
        name, formals, arguments, default, defaults=model.formals, value_classes=tuple(valueclass)
    )
    attrs: dict[str, Any] = {"generic": name, "signature": strings(arguments)}
    attrs["class"] = formal_name("standardGeneric", "methods")
    r.global_env.set(name, model.replace_attrs(attrs))
    return name


def _can_be_default(existing: Function, model: Function) -> bool:
    return _arguments_of(tuple(existing.formals)) == _arguments_of(tuple(model.formals))


def generic_name(f: Value) -> str:
    name = f.name if isinstance(f, Builtin) else to_str(attr(f, "generic") or f, "f")
    return "as.double" if name == "as.numeric" else name


def read_signature(generic: Generic, signature: Value) -> Signature:
    """The class for each of a generic's arguments in order, without any ANY at the end."""
    items = named_items(signature)
    names = tuple(name or None for name, _ in items)
    if strays := [name for name in names if name and name not in generic.arguments]:
        raise RError(
            f"there are named arguments in the signature that are not formal arguments of "
            f"‘{generic.name}’: {', '.join(strays)}"
        )
    if len(items) > len(generic.arguments):
        raise RError(
            f"more elements in the method signature ({len(items)}) than in the generic signature "
            f"({len(generic.arguments)}) for function ‘{generic.name}’"
        )
    if generic.arguments == ("...",) and items:
        return (class_name(items[0][1]),)
    places = match_arguments(generic.arguments, [kind for _, kind in items], names).supplied
    classes = [class_name(items[places[a]][1]) if a in places else ANY for a in generic.arguments]
    while len(classes) > 1 and classes[-1] == ANY:
        classes.pop()
    return tuple(classes)


@builtin("signature(...)")
def make_signature(dots: Dots) -> Character:
    """The classes of the arguments that a method is for."""
    return strings(list(map(class_name, dots)), dots.names and [name or "" for name in dots.names])


def _check_method(r: Machine, generic: Generic, signature: Signature, method: Function) -> None:
    listed = ", ".join(f'{a}="{k}"' for a, k in zip(generic.arguments, signature, strict=False))
    opening = f"in method for ‘{generic.name}’ with signature ‘{listed}’"
    for argument, kind in zip(generic.arguments, signature, strict=False):
        if not r.state(Classes).is_known(kind):
            r.message(f"{opening}: no definition for class “{kind}”")
        is_taken = generic.is_internal or not {argument, "..."}.isdisjoint(method.formals)
        if not is_taken and kind not in (ANY, "missing"):
            raise RError(
                f'{opening}: formal arguments ({argument} = "{kind}") omitted in the method '
                "definition cannot be in the signature"
            )
    is_closed = not generic.is_internal and "..." not in generic.formals
    if is_closed and set(generic.formals) < set(method.formals) - {"..."}:
        raise RError(
            f"methods can add arguments to the generic ‘{generic.name}’ only if '...' is an "
            "argument to the generic"
        )


def _with_defaults(generic: Generic, method: Function) -> Function:
    """An argument to which a method gives no default has the generic's."""
    own = method.formals
    added = {
        k: v for k, v in generic.defaults.items() if v is not MISSING and own.get(k) is MISSING
    }
    if not added or not isinstance(method, Closure):
        return method
    return Closure(Definition(own | added, method.definition.body), method.env, method.attrs)


@builtin(
    "setMethod(f, signature = character(), definition, where, valueClass = NULL, sealed = FALSE)",
    visible=False,
    ignore=("where", "valueClass"),
)
def set_method(
    r: Machine, caller: Caller, f: Value, signature: Value, definition: Function, sealed: bool
) -> str:
    """Define what a generic function does for arguments of some classes."""
    name, generics = generic_name(f), r.state(Generics)
    if name not in generics:
        if name not in _FORMALS and _existing(r, name, caller) is None:
            raise RError(f"no existing definition for function ‘{name}’")
        set_generic(r, caller, name, None, None, True, strings([]).data)
    generic = generics[name]
    classes = read_signature(generic, signature)
    if classes in generic.sealed:
        raise RError(f"the method for function ‘{name}’ is sealed and cannot be re-defined")
    _check_method(r, generic, classes, definition)
    if sealed:
        generic.sealed.add(classes)
    generic.change(classes, _with_defaults(generic, definition))
    if generic.is_internal:
        for member in GROUPS.get(name, (name,)):
            for kind in {FORMAL, *classes[:2]} & {FORMAL, *r.state(Classes).defined}:
                r.register_method(member, kind, DISPATCHER)
    return name


@builtin("getGroupMembers(group, recursive = FALSE)")
def group_members(group: str, recursive: bool) -> list[str]:
    """The functions that a method for a group, such as "Arith" or "Compare", serves."""
    if group not in GROUPS:
        raise not_supported(f"the group ‘{group}’")
    if group == "Ops":
        return ["Arith", "Compare", "Logic", *GROUPS[group] * recursive]
    return list(GROUPS[group])


@builtin("setReplaceMethod(f, ...)", visible=False)
def set_replace_method(r: Machine, f: str, dots: Dots) -> Any:
    """`setMethod` for the function that assigns to `f(x)`."""
    return r.call("setMethod", f + "<-", dots)
