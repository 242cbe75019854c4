"""Attributes, classes and S3 dispatch."""

from __future__ import annotations

import contextlib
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
from rlite.runtime.build import class_attr, named_list, strings
from rlite.runtime.coerce import as_strings, coerce
from rlite.runtime.environment import Frame
from rlite.runtime.errors import Return
from rlite.runtime.values import (
    VECTOR_TYPES,
    ArgNames,
    Call,
    Character,
    Double,
    Function,
    RList,
    RObject,
    RowNumbers,
    Symbol,
    length,
    type_of,
)

_OLD_SPELLINGS = {
    ".Names": "names",
    ".Dim": "dim",
    ".Dimnames": "dimnames",
    ".Tsp": "tsp",
    ".Label": "levels",
}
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
    value = attr(x, "class")
    return class_attr(class_of(x)) if value is None else value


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


def _shown(value: Value) -> Value:
    return value.replace_attrs(None) if isinstance(value, RowNumbers) else value


@builtin("attr(x, which, exact = FALSE)")
def get_attribute(x: Value, which: str, exact: bool) -> Value:
    """One attribute of a value, or NULL. The start of its name is enough."""
    if which == "names" and (names := attributes.names_of(x)) is not None:
        return Character(names)
    attrs = (x.attrs if isinstance(x, RObject) else None) or {}
    if which not in attrs and not exact:
        starts = [name for name in attrs if name.startswith(which)]
        which = starts[0] if len(starts) == 1 else which
    return _shown(attrs.get(which))


@builtin("`attr<-`(x, which, value)")
def set_attribute(x: Value, which: str, value: Value) -> Value:
    """Set one attribute; NULL removes it."""
    return set_attr(x, which, value)


@builtin("attributes(x)")
def get_attributes(x: Value) -> Value:
    """All of a value's attributes, as a list."""
    if not isinstance(x, RObject) or not x.attrs:
        return None
    return named_list({name: _shown(value) for name, value in x.attrs.items()})


def _with_attributes(x: Value, items: list[tuple[Any, Value]]) -> Value:
    for name, value in (
        items if len(items) < 2 else sorted(items, key=lambda item: item[0] != "dim")
    ):
        if not name:
            raise RError("attributes must be named")
        x = set_attr(RList([]) if x is None else x, name, value)
    return x


@builtin("`attributes<-`(x, value)")
def set_attributes(x: Value, value: RList) -> Value:
    """Replace all of a value's attributes."""
    has_attrs = isinstance(x, RObject) and x.attrs
    return _with_attributes(x.replace_attrs(None) if has_attrs else x, value.items())  # type: ignore[union-attr]


@builtin("`mostattributes<-`(obj, value)")
def set_most_attributes(obj: Value, value: RList) -> Value:
    """Replace a value's attributes, leaving out names and dimensions that do not fit it."""
    if not len(value):
        return obj
    shape = ("dim", "dimnames", "names")
    result = set_attributes(obj, named_list({k: v for k, v in value.items() if k not in shape}))
    for name in shape:
        if name == "names" and (length(value[name]) != length(obj) or attr(result, "dim")):
            continue
        with contextlib.suppress(RError):
            result = set_attr(result, name, value[name]) if name in value else result
    return result


@builtin("structure(.Data, ...)")
def structure(data: Value, dots: Dots) -> Value:
    """A value with the given attributes added."""
    items = [(_OLD_SPELLINGS.get(name or "", name), value) for name, value in dots.items()]
    if type_of(data) == "double" and "factor" in as_strings(dots.get("class")).tolist():
        data = coerce(data, VECTOR_TYPES["integer"])
    return _with_attributes(data, items)


@builtin("comment(x)")
def comment(x: Value) -> Value:
    """The note attached to a value, which is never printed with it."""
    return attr(x, "comment")


@builtin("`comment<-`(x, value)")
def set_comment(x: Value, value: Value) -> Value:
    """Attach a note to a value."""
    return set_attr(x, "comment", value)


@builtin(
    "identical(x, y, num.eq = TRUE, single.NA = TRUE, attrib.as.set = TRUE, ignore.bytecode = TRUE,"
    " ignore.environment = FALSE, ignore.srcref = TRUE, extptr.as.ref = FALSE)",
    ignore=("ignore.bytecode", "extptr.as.ref"),
)
def identical(x: Value, y: Value) -> bool:
    """Whether two values are exactly the same, in type and attributes too."""
    return identity.identical(x, y)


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
