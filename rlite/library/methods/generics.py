"""Generic functions whose method is chosen by the classes of several arguments."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from rlite.interpreter.builtin import Builtin
from rlite.interpreter.dispatch import apply, next_method
from rlite.interpreter.machine import Machine
from rlite.interpreter.matching import match_arguments
from rlite.interpreter.parameters import to_str
from rlite.library.api import (
    MISSING,
    Caller,
    Dispatch,
    Dots,
    Environment,
    LazyDots,
    Promise,
    RError,
    Strings,
    ThisCall,
    Value,
    builtin,
)
from rlite.library.methods.classes import named_items
from rlite.library.methods.registry import ANY, Classes, class_name, formal_name
from rlite.runtime.attributes import attr
from rlite.runtime.build import make_call, strings
from rlite.runtime.environment import Frame, force, is_missing
from rlite.runtime.formal import FORMAL
from rlite.runtime.values import ArgNames, Call, Character, Closure, Definition, Function, Symbol

Signature = tuple[str, ...]
_FAR = 1000  # the distance from any class to ANY
_GROUPS = {
    "Arith": ("+", "-", "*", "/", "^", "%%", "%/%"),
    "Compare": ("==", "!=", "<", ">", "<=", ">="),
    "Logic": ("&", "|"),
    "Math2": ("round", "signif"),
}
_GROUPS["Ops"] = (*_GROUPS["Arith"], *_GROUPS["Compare"], *_GROUPS["Logic"])
_FORMALS = {
    **dict.fromkeys((*_GROUPS["Ops"], "Arith", "Compare", "Logic", "Ops"), ("e1", "e2")),
    **dict.fromkeys(("Math", "Summary", "c"), ("x", "...")),
    "Math2": ("x", "digits"),
    "[": ("x", "i", "j", "...", "drop"),
    "[[": ("x", "i", "j", "..."),
    "[<-": ("x", "i", "j", "...", "value"),
    "[[<-": ("x", "i", "j", "...", "value"),
    "$": ("x", "name"),
    "$<-": ("x", "name", "value"),
}


@dataclass
class Generic:
    """`default` is None if there is none, or if it is the body of an internal generic."""

    name: str
    formals: tuple[str, ...]
    arguments: tuple[str, ...]  # those that methods may be chosen by
    default: Function | None = None
    is_internal: bool = False
    methods: dict[Signature, Function] = field(default_factory=dict)
    width: int = 1  # how many of the arguments some method looks at
    _places: dict[Any, list[int | None]] = field(default_factory=dict)  # by the shape of a call
    _chosen: dict[tuple[int, ...], tuple[list[Function], Any]] = field(default_factory=dict)

    def change(self, signature: Signature, method: Function | None) -> None:
        """Add or replace a method, or with None remove it."""
        self.methods.pop(signature, None)
        if method is not None:
            self.methods[signature] = method
        self.width = max(map(len, self.methods), default=1)
        self._places.clear()
        self._chosen.clear()

    def lineages(self, classes: Classes, args: Sequence[Any], names: ArgNames) -> list[Any]:
        """All the classes of each argument that some method looks at."""
        if (places := self._places.get(names or len(args))) is None:
            supplied = match_arguments(self.formals, args, names).supplied
            places = [supplied.get(name) for name in self.arguments[: self.width]]
            self._places[names or len(args)] = places
        lineages = []
        for place in places:
            given = MISSING if place is None else args[place]
            is_absent = is_missing(given)
            lineages.append(
                classes.paths("missing") if is_absent else classes.paths_of(force(given))
            )
        return lineages

    def applicable(self, lineages: list[Any]) -> list[Function]:
        """The methods that fit, best first."""
        key = (*map(id, lineages),)  # the entry keeps them alive, so their ids stay theirs
        if (found := self._chosen.get(key)) is None:
            methods = [self.methods[each] for each in ranked(self, lineages)]
            found = self._chosen[key] = methods, lineages
        return found[0]


class Generics(dict[str, Generic]):
    """A session's generic functions, by name."""


class Chain(Dispatch):
    """What `callNextMethod` needs: the generic, and the methods that fit less well."""

    __slots__ = ("later", "owner")

    def __init__(self, name: str, env: Environment, owner: Generic, later: list[Function]) -> None:
        self.generic, self.rest, self.env, self.method, self.group = name, (), env, None, None
        self.owner, self.later = owner, later


def ranked(generic: Generic, lineages: Sequence[dict[str, Any]]) -> list[Signature]:
    """The signatures that fit arguments of these classes, nearest first."""
    distances = {}
    for signature in generic.methods:
        pairs = list(zip((*signature, *[ANY] * len(lineages)), lineages, strict=False))
        if all(name == ANY or name in lineage for name, lineage in pairs):
            distances[signature] = [_FAR if n == ANY else lineage[n][0] for n, lineage in pairs]
    return sorted(distances, key=lambda each: (sum(distances[each]), distances[each]))


def _run(r: Machine, call: Value, chain: Chain, args: Sequence[Any], names: ArgNames) -> Any:
    """Call the first of a chain's methods, or else the generic's default."""
    owner, env = chain.owner, chain.env
    if chain.later:
        rest = Chain(chain.generic, env, owner, chain.later[1:])
        return apply(r, call, env, chain.later[0], args, names, rest)
    if owner.is_internal:
        return next_method(r, call, Dispatch(chain.generic, (), env), args, names)
    if owner.default is None:
        raise RError("no next method available")
    return apply(r, call, env, owner.default, args, names)


@builtin("standardGeneric(f, fdef)", visible=None, ignore=("fdef",))
def standard_generic(r: Machine, caller: Caller, f: str) -> Any:
    """Call the method of generic `f` that best fits the arguments of the calling function."""
    generic = r.state(Generics).get(f)
    if generic is None or not isinstance(caller, Frame):
        raise RError(f'call to standardGeneric("{f}") apparently not from the body of that generic')
    args, names = caller.args, caller.arg_names
    lineages = generic.lineages(r.state(Classes), args, names)
    methods = generic.applicable(lineages)
    if methods:
        chain = Chain(f, caller.caller, generic, methods[1:])
        return apply(r, caller.call, caller.caller, methods[0], args, names, chain)
    if generic.default is None:
        found = zip(generic.arguments, lineages, strict=False)
        shown = ", ".join(f'{name} = "{next(iter(lineage))}"' for name, lineage in found)
        problem = f"unable to find an inherited method for function ‘{f}’ for signature ‘{shown}’"
        raise RError(problem, None)
    return _run(r, caller.call, Chain(f, caller.caller, generic, methods), args, names)


def _dispatch_internal(r: Machine, dispatch: Dispatch, call: ThisCall, dots: LazyDots) -> Any:
    """The S3 method by which an operator or other internal generic reaches its formal methods."""
    name, generics = dispatch.generic, r.state(Generics)
    args = [MISSING if arg.expr is MISSING else arg for arg in dots.values]
    groups = [group for group, members in _GROUPS.items() if name in members]
    owners = [generics[each] for each in (name, *groups, dispatch.group or "") if each in generics]
    methods = [
        method
        for owner in owners
        for method in owner.applicable(owner.lineages(r.state(Classes), args, dots.names))
    ]
    shown = Call(Symbol(name), call.args, call.names)
    if not methods:
        return next_method(r, shown, dispatch, args, dots.names)
    return _run(r, shown, Chain(name, dispatch.env, owners[0], methods), args, dots.names)


_DISPATCHER = Builtin("dispatch(...)", _dispatch_internal, visible=None)


def _arguments_of(formals: Sequence[str]) -> tuple[str, ...]:
    return tuple(formal for formal in formals if formal != "...")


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
    ignore=("where", "package", "valueClass"),
)
def set_generic(
    r: Machine, caller: Caller, name: str, def_: Function | None, signature: Strings | None,
    useasdefault: Value,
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
    generics[name] = Generic(name, formals, arguments, default)
    attrs: dict[str, Any] = {"generic": name, "class": formal_name("standardGeneric", "methods")}
    r.global_env.set(name, model.replace_attrs(attrs))
    return name


def _can_be_default(existing: Function, model: Function) -> bool:
    return _arguments_of(tuple(existing.formals)) == _arguments_of(tuple(model.formals))


def generic_name(f: Value) -> str:
    return f.name if isinstance(f, Builtin) else to_str(attr(f, "generic") or f, "f")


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


@builtin(
    "setMethod(f, signature = character(), definition, where, valueClass = NULL, sealed = FALSE)",
    visible=False,
    ignore=("where", "valueClass", "sealed"),
)
def set_method(r: Machine, caller: Caller, f: Value, signature: Value, definition: Function) -> str:
    """Define what a generic function does for arguments of some classes."""
    name, generics = generic_name(f), r.state(Generics)
    if name not in generics:
        if name not in _FORMALS and _existing(r, name, caller) is None:
            raise RError(f"no existing definition for function ‘{name}’")
        set_generic(r, caller, name, None, None, True)
    generic = generics[name]
    classes = read_signature(generic, signature)
    _check_method(r, generic, classes, definition)
    generic.change(classes, definition)
    if generic.is_internal:
        for member in _GROUPS.get(name, (name,)):
            for kind in {FORMAL, *classes[:2]} & {FORMAL, *r.state(Classes).defined}:
                r.register_method(member, kind, _DISPATCHER)
    return name


@builtin("setReplaceMethod(f, ...)", visible=False)
def set_replace_method(r: Machine, f: str, dots: Dots) -> Any:
    """`setMethod` for the function that assigns to `f(x)`."""
    return r.call("setMethod", f + "<-", dots)


def _running_method(env: Environment | None, asker: str) -> tuple[Frame, Chain]:
    while env is not None:
        if isinstance(env, Frame) and isinstance(env.dispatch, Chain):
            return env, env.dispatch
        env = env.parent
    raise RError(f"{asker}() called from outside a method dispatch")


def _current_arguments(frame: Frame, chain: Chain) -> tuple[list[Any], ArgNames]:
    """A method's arguments again, with the values that its variables now have."""
    args, formals = list(frame.args), tuple(frame.function.formals)
    for formal, place in match_arguments(formals, args, frame.arg_names).supplied.items():
        if formal in chain.owner.formals and args[place] is not MISSING:
            args[place] = Promise(Symbol(formal), frame)
    return args, frame.arg_names


@builtin("callNextMethod(...)", visible=None)
def call_next_method(r: Machine, caller: Caller, dots: LazyDots) -> Any:
    """From a method, call the one that it overrides; by default with the same arguments."""
    frame, chain = _running_method(caller, "callNextMethod")
    args, names = (dots.values, dots.names) if len(dots) else _current_arguments(frame, chain)
    value = _run(r, frame.call, chain, args, names)
    r.visible = True
    return value


@builtin("callGeneric(...)", visible=None)
def call_generic(r: Machine, caller: Caller, dots: LazyDots) -> Any:
    """From a method, call its generic again; in a group's method, the operator that was used."""
    frame, chain = _running_method(caller, "callGeneric")
    args, names = (dots.values, dots.names) if len(dots) else _current_arguments(frame, chain)
    return r.apply(r.find_function(chain.generic, caller), args, names, env=caller)
