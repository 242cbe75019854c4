"""Choosing and running the method of a formal generic, by the classes of several arguments."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from rlite.interpreter.builtin import Builtin
from rlite.interpreter.dispatch import apply, next_method
from rlite.interpreter.machine import Machine
from rlite.interpreter.matching import match_arguments
from rlite.library.api import (
    MISSING,
    Caller,
    Dispatch,
    Environment,
    LazyDots,
    Promise,
    RError,
    ThisCall,
    Value,
    builtin,
)
from rlite.library.methods.registry import ANY, Classes
from rlite.runtime.attributes import class_of
from rlite.runtime.code import Call, Function, Symbol
from rlite.runtime.environment import Frame, force, is_missing
from rlite.runtime.values import ArgNames

Signature = tuple[str, ...]

_FAR = 1000  # the distance from any class to ANY
GROUPS = {
    "Arith": ("+", "-", "*", "^", "%%", "%/%", "/"),
    "Compare": ("==", ">", "<", "!=", "<=", ">="),
    "Logic": ("&", "|"),
    "Math2": ("round", "signif"),
    "Complex": ("Arg", "Conj", "Im", "Mod", "Re"),
}
GROUPS["Ops"] = (*GROUPS["Arith"], *GROUPS["Compare"], *GROUPS["Logic"])
_GROUPS_OF = {
    name: [group for group, members in GROUPS.items() if name in members]
    for name in (*GROUPS["Ops"], *GROUPS["Math2"])
}


@dataclass
class Generic:
    """`default` is None if there is none, or if it is the body of an internal generic."""

    name: str
    formals: tuple[str, ...]
    arguments: tuple[str, ...]  # those that methods may be chosen by
    default: Function | None = None
    is_internal: bool = False
    defaults: dict[str, Value] = field(default_factory=dict)  # for methods that give none
    value_classes: tuple[str, ...] = ()
    methods: dict[Signature, Function] = field(default_factory=dict)
    sealed: set[Signature] = field(default_factory=set)
    width: int = 1  # how many of the arguments some method looks at
    inherited: dict[Signature, Signature] = field(default_factory=dict)  # for classes met so far
    _places: dict[Any, list[int | None]] = field(default_factory=dict)  # by the shape of a call
    _chosen: dict[Any, tuple[list[Function], Any]] = field(default_factory=dict)

    def change(self, signature: Signature, method: Function | None) -> None:
        """Add or replace a method, or with None remove it."""
        self.methods.pop(signature, None)
        if method is not None:
            self.methods[signature] = method
        self.width = max(map(len, self.methods), default=1)
        self.inherited.clear()
        self._places.clear()
        self._chosen.clear()

    def padded(self, signature: Signature) -> Signature:
        """With a class for each argument that some method looks at."""
        return (*signature, *[ANY] * self.width)[: self.width]

    def lineages(self, classes: Classes, args: Sequence[Any], names: ArgNames) -> list[Any]:
        """All the classes of each argument that some method looks at."""
        if self.arguments == ("...",):
            return [self._shared_lineage(classes, args, names)]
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

    def _shared_lineage(self, classes: Classes, args: Sequence[Any], names: ArgNames) -> Any:
        """The classes that every argument in `...` is of."""
        named = match_arguments(self.formals, args, names).supplied.values()
        each = [classes.paths_of(force(arg)) for at, arg in enumerate(args) if at not in named]
        first = each[0] if each else classes.paths("missing")
        return classes.paths(*[k for k in first if all(k in other for other in each)] or [ANY])

    def applicable(self, lineages: list[Any]) -> list[Function]:
        """The methods that fit, best first."""
        # The entry keeps them alive, so their ids stay theirs.
        key = id(lineages[0]) if len(lineages) == 1 else tuple(map(id, lineages))
        if (found := self._chosen.get(key)) is None:
            fits = ranked(self, lineages)
            found = self._chosen[key] = [self.methods[each] for each in fits], lineages
            met = tuple(next(iter(lineage)) for lineage in lineages)
            if (fits or self.default) and met != self.padded(best := fits[0] if fits else ()):
                self.inherited[met] = best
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


def _checked(r: Machine, generic: Generic, value: Value) -> Value:
    if not any(r.state(Classes).is_a(value, name) for name in generic.value_classes):
        wanted = " or ".join(f"“{name}”" for name in generic.value_classes)
        raise RError(
            f"invalid value from generic function ‘{generic.name}’, "
            f"class “{class_of(value)[0]}”, expected {wanted}"
        )
    return value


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
        value = apply(r, caller.call, caller.caller, methods[0], args, names, chain)
        return _checked(r, generic, value) if generic.value_classes else value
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
    owners, methods = [], []
    for each in (name, *_GROUPS_OF.get(name, ()), dispatch.group or ""):
        if (owner := generics.get(each)) is not None:
            owners.append(owner)
            methods += owner.applicable(owner.lineages(r.state(Classes), args, dots.names))
    shown = Call(Symbol(name), call.args, call.names)
    if not methods:
        return next_method(r, shown, dispatch, args, dots.names)
    chain = Chain(name, dispatch.env, owners[0], methods[1:])
    return apply(r, shown, dispatch.env, methods[0], args, dots.names, chain)


DISPATCHER = Builtin("dispatch(...)", _dispatch_internal, visible=None)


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
