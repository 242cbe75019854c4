"""Types, classes and S3 dispatch."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from rlite.interpreter.dispatch import dispatch_frame, dispatch_object, next_method
from rlite.interpreter.machine import Machine
from rlite.interpreter.matching import match_arguments
from rlite.library.api import (
    MISSING,
    Caller,
    Dispatch,
    Dots,
    Environment,
    LazyDots,
    Missing,
    Promise,
    RError,
    Strings,
    Value,
    builtin,
)
from rlite.runtime import attributes, identity
from rlite.runtime.attributes import attr, class_of, dim_of, dispatch_classes, set_attr
from rlite.runtime.build import class_attr, strings
from rlite.runtime.code import Call, Function, Symbol
from rlite.runtime.coerce import as_strings, coerce
from rlite.runtime.environment import Frame
from rlite.runtime.errors import Return
from rlite.runtime.values import VECTOR_TYPES, ArgNames, Double, length, type_of

_BASIC_CLASSES = frozenset(("numeric", "matrix", "array", "function", *VECTOR_TYPES))


def is_primitive(x: Value) -> bool:
    return type_of(x) in ("builtin", "special")


@builtin("typeof(x)")
def typeof(x: Value) -> str:
    """The type in which a value is stored."""
    return type_of(x)


@builtin("is.primitive(x)")
def is_primitive_function(x: Value) -> bool:
    """Whether a function is one of the language's basic operations."""
    return is_primitive(x)


@builtin("class(x)")
def class_(x: Value) -> Value:
    """The classes of a value: its class attribute, or else what its type and shape imply."""
    if (value := attr(x, "class")) is not None:
        return value
    return classes[0] if len(classes := class_of(x)) == 1 else class_attr(classes)


@builtin("oldClass(x)")
def old_class(x: Value) -> Value:
    """The class attribute, or NULL."""
    return attr(x, "class")


@builtin(".class2(x)")
def dispatched_classes(x: Value) -> Value:
    """The classes that S3 dispatch tries, in order."""
    return strings(dispatch_classes(x))


@builtin("`oldClass<-`(x, value)")
def set_old_class(x: Value, value: Value) -> Value:
    """Set the class attribute."""
    return set_attr(x, "class", value)


@builtin("`class<-`(x, value)")
def set_class(x: Value, value: Value) -> Value:
    """Set the class. The name of a basic type converts to that type."""
    classes = value if type_of(value) in ("character", "NULL") else strings(as_strings(value))
    name = classes if type(classes) is str else length(classes) == 1 and as_strings(classes)[0]
    if name not in _BASIC_CLASSES:
        return set_attr(x, "class", classes)
    plain = set_attr(x, "class", None)
    if name == "numeric":
        return plain if attributes.is_numeric(plain) else coerce(plain, Double)
    if name in VECTOR_TYPES:
        return coerce(plain, VECTOR_TYPES[name])
    if name not in class_of(plain):
        if name == "matrix":
            problem = f"the dimension attribute is of length 2 (was {len(dim_of(x) or ())})"
            raise RError(f"invalid to set the class to matrix unless {problem}")
        raise RError(f'cannot set class to "{name}" for this object')
    return plain


@builtin("unclass(x)")
def unclass(x: Value) -> Value:
    """A value without its class attribute."""
    if not attributes.is_object(x):
        return x
    if isinstance(x, Environment):
        raise RError("cannot unclass an environment")
    return set_attr(x, "class", None)


@builtin("inherits(x, what, which = FALSE)")
def inherits(x: Value, what: Value, which: bool) -> Any:
    """Whether a value has one of the given classes."""
    classes = dispatch_classes(x) if attributes.is_object(x) else class_of(x)
    if type(what) is str and not which:
        return what in classes
    if type_of(what) != "character":
        raise RError("'what' must be a character vector or an object with a nameOfClass() method")
    wanted = as_strings(what).tolist()
    if which:
        return [classes.index(name) + 1 if name in classes else 0 for name in wanted]
    return any(name in classes for name in wanted)


@builtin("isa(x, what)")
def isa(x: Value, what: Strings) -> bool:
    """Whether a value has all of the given classes."""
    return set(what) <= set(dispatch_classes(x) if attributes.is_object(x) else class_of(x))


@builtin(
    "identical(x, y, num.eq = TRUE, single.NA = TRUE, attrib.as.set = TRUE, ignore.bytecode = TRUE,"
    " ignore.environment = FALSE, ignore.srcref = TRUE, extptr.as.ref = FALSE)",
    ignore=("ignore.bytecode", "extptr.as.ref"),
)
def identical(
    x: Value, y: Value, num_eq: bool, single_na: bool, attrib_as_set: bool, ignore_environment: bool
) -> bool:
    """Whether two values are exactly the same, in type and attributes too."""
    if num_eq and single_na and attrib_as_set and not ignore_environment:
        return identity.identical(x, y)
    return identity.identical(
        x, y, identity.Rules(num_eq, single_na, attrib_as_set, ignore_environment)
    )


def _calling_frame(caller: Environment, name: str) -> Frame:
    if not isinstance(caller, Frame):
        raise RError(f"{name} called from outside a function")
    return caller


@builtin("UseMethod(generic, object)", visible=None)
def call_method(r: Machine, caller: Caller, generic: str, object: Value | Missing) -> Value:
    """Hand the running call over to the method for its first argument's class."""
    frame = _calling_frame(caller, "UseMethod")
    raise Return(frame, dispatch_frame(r, frame, generic, object))


def _direct_dispatch(frame: Frame, generic: str | None) -> Dispatch:
    """The state of dispatch in a method that was called by its own name."""
    classes = dispatch_classes(dispatch_object(frame.function, frame.args, frame.arg_names))
    name = (frame.call.head if isinstance(frame.call, Call) else None) or ""
    for place, each in enumerate(classes):
        if name.endswith(f".{each}"):
            return Dispatch(
                generic or name[: -len(each) - 1], classes[place + 1 :], frame.caller, name
            )
    return Dispatch(generic or name.partition(".")[0], classes, frame.caller, name)


@lru_cache(maxsize=256)
def _supplied(formals: tuple[str, ...], count: int, names: ArgNames) -> list[tuple[Symbol, int]]:
    """Each formal that a running call has supplied, with the argument's place."""
    plan = match_arguments(formals, [None] * count, names)
    return [(Symbol(formal), place) for formal, place in plan.supplied.items()]


@builtin("NextMethod(generic = NULL, object = NULL, ...)", visible=None, ignore=("object",))
def call_next_method(r: Machine, caller: Caller, generic: str | None, dots: LazyDots) -> Value:
    """Call the method for the next class, with the same arguments and any new ones."""
    frame = _calling_frame(caller, "NextMethod")
    dispatch = frame.dispatch or _direct_dispatch(frame, generic)
    args, names = list(frame.args), frame.arg_names
    for formal, place in _supplied(tuple(frame.function.formals), len(args), names):
        if args[place] is not MISSING:
            args[place] = Promise(formal, frame)
    if dots.values:
        given = Dots(args, names).without(*filter(None, dots.names or ()))
        args, names = r.arguments_for((given, dots), {})
    call = Call(Symbol(dispatch.generic), frame.call.args, frame.call.names)
    return next_method(r, call, dispatch, args, names)


@builtin(
    "registerS3method(genname, class, method, envir = parent.frame())",
    visible=False,
    ignore=("envir",),
    aliases=(".S3method",),
)
def register_s3_method(r: Machine, genname: str, class_: str, method: Function) -> None:
    """Make a function the method of a generic for a class, whatever its name."""
    r.register_method(genname, class_, method)


@builtin("data.class(x)")
def data_class(x: Value) -> str:
    """The first class of a value, with integers counted as numeric."""
    first = class_of(x)[0]
    return "numeric" if first == "integer" else first
