"""The `as.*` functions for the basic types, and modes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.library.api import Dots, Evaluator, RError, Value, builtin, generic, method
from rlite.runtime.attributes import inherits, mode_of, names_of, only_names
from rlite.runtime.build import boxed, name_attrs
from rlite.runtime.code import Call, Function, Symbol
from rlite.runtime.coerce import as_items, as_strings, as_vector, coerce, data_as
from rlite.runtime.environment import Environment
from rlite.runtime.factors import is_factor
from rlite.runtime.number_text import converted_text, number_vector, parse_number
from rlite.runtime.values import (
    MAX_INTEGER,
    VECTOR_TYPES,
    Atomic,
    Character,
    Complex,
    Double,
    Expression,
    Integer,
    Logical,
    Pairlist,
    Raw,
    RList,
    Vector,
    length,
    type_of,
)

_SCALAR_TYPES = {Logical: bool, Integer: int, Double: float, Character: str}


def _as_digits(x: Character, cls: Any) -> Value:
    """A few strings of digits alone, as a loop gets from `strsplit`; None for any others."""
    if len(x.data) > 20 or not all(texts := x.data.tolist()):
        return None
    if (
        not ((digits := "".join(texts)).isascii() and digits.isdigit())
        or len(digits) > len(texts) + 8
    ):
        return None
    return cls(np.array(list(map(int, texts)), cls.dtype))


def _as_whole_number(x: Value) -> Value:
    number = _as_real_number(x)
    return int(number) if number is not None and abs(number) <= MAX_INTEGER else None


def _as_real_number(x: Value) -> float | None:
    return parse_number(x) if type(x) is str else float(x) if isinstance(x, (float, int)) else None


def _as_text(x: Value) -> Value:
    return str(x) if type(x) is int else converted_text(x) if type(x) is float and x == x else None


def _declare_conversion(
    cls: Any, what: str, of_scalar: Callable[[Value], Value] | None = None, *aliases: str
) -> None:
    """`of_scalar` is a short cut, which gives None where it does not apply."""
    scalar = _SCALAR_TYPES.get(cls)

    def body(x: Value) -> Value:
        if type(x) is scalar:
            return x
        if of_scalar and not isinstance(x, Vector) and (result := of_scalar(x)) is not None:
            return result
        if type(x) is Character and cls in (Integer, Double) and (result := _as_digits(x, cls)):
            return result
        if cls is Character and isinstance(x, (Double, Integer)):
            return number_vector(x.data)
        if cls is Character and isinstance(x, Character) and not x.attrs:
            return x
        return cls(data_as(x, cls))

    body.__doc__ = f"The elements as {what}, without names or other attributes."
    builtin(f"as.{cls.kind}(x = NULL, ...)", dispatch=True, aliases=aliases)(body)


_declare_conversion(Logical, "TRUE or FALSE")
_declare_conversion(Integer, "whole numbers, rounded toward zero", _as_whole_number)
_declare_conversion(Double, "real numbers", _as_real_number, "as.numeric")
_declare_conversion(Complex, "complex numbers")
_declare_conversion(Character, "text", _as_text, "as.character.default")
_declare_conversion(Raw, "bytes")


def _vector_class(mode: str) -> Any:
    return VECTOR_TYPES.get("double" if mode == "numeric" else mode)


@builtin("as.name(x)", aliases=("as.symbol",))
def as_name(x: Value) -> Symbol:
    """The name that a string spells."""
    if isinstance(x, Symbol):
        return x
    if not isinstance(boxed(x), Atomic) or not length(x):
        raise RError(f"invalid type/length (symbol/{length(x)}) in vector allocation")
    if (text := as_strings(x)[0]) == "":
        raise RError("attempt to use zero-length variable name")
    return Symbol("NA" if text is None else text)


def _as_generic_vector(x: Value, cls: Any) -> Value:
    if isinstance(x, (Function, Environment)):
        raise RError(f"cannot coerce type '{type_of(x)}' to vector of type '{cls.kind}'")
    if cls is Expression and not isinstance(x, Vector):
        return Expression([x])
    if cls is Pairlist and not length(x):
        return None
    return coerce(as_vector(x) if isinstance(x, Call) else x, cls)


@builtin('as.vector(x, mode = "any")', dispatch=True)
def as_plain_vector(x: Value, mode: str) -> Value:
    """A vector of this mode. An atomic one loses its attributes."""
    if mode == "any":
        if inherits(x, "data.frame"):
            return only_names(as_vector(x))
        return x.replace_attrs(None) if isinstance(x, Atomic) and x.attrs else x
    if mode == "symbol":
        return as_name(x)
    if (cls := _vector_class(mode)) is None:
        raise RError(f"vector: cannot make a vector of mode '{mode}'.")
    if cls is RList and (inherits(x, "data.frame") or (isinstance(x, Atomic) and not is_factor(x))):
        return RList(data_as(x, RList), name_attrs(names_of(x)))
    return _as_generic_vector(x, cls) if issubclass(cls, RList) else cls(data_as(x, cls))


generic(__name__, "as.list(x, ...)", strict=True)


@method("as.list.default(x, ...)", aliases=("as.list.data.frame",))
def as_list_default(x: Value) -> Value:
    """A list of the elements, with their names."""
    if type_of(x) == "list":
        return only_names(as_vector(x)) if inherits(x, "data.frame") else x
    if isinstance(x, (Vector, Call)):
        return RList(list(as_items(x)), name_attrs(as_vector(x).names))
    return _as_generic_vector(x, RList)


@method("as.list.function(x, ...)")
def as_list_function(r: Evaluator, x: Function) -> Value:
    """The formals of a function, followed by its body."""
    formals = x.formals
    names = name_attrs([*formals, ""]) if formals else None
    return RList([*formals.values(), r.call("body", x)], names)


@builtin("as.pairlist(x)")
def as_pairlist(x: Value) -> Value:
    """The elements as a pairlist."""
    return _as_generic_vector(x, Pairlist)


@builtin("as.expression(x, ...)")
def as_expression(x: Value) -> Value:
    """The elements, or a piece of code, as an expression vector."""
    return _as_generic_vector(x, Expression)


@builtin("as.null(x, ...)")
def as_null(x: Value, dots: Dots) -> None:
    """NULL, whatever is given."""


@builtin("mode(x)")
def mode(x: Value) -> str:
    """The broad type of a value: integers and real numbers are both "numeric"."""
    return mode_of(x)


@builtin("storage.mode(x)")
def storage_mode(x: Value) -> str:
    """How a value is stored."""
    return "function" if isinstance(x, Function) else type_of(x)


@builtin("`storage.mode<-`(x, value)")
def set_storage_mode(x: Value, value: str) -> Value:
    """Change the type of the elements, and keep the attributes."""
    if (cls := _vector_class(value)) is None:
        raise RError("invalid value")
    if inherits(x, "factor") and cls is not Integer:
        raise RError("invalid to change the storage mode of a factor")
    return coerce(x, cls)


@builtin("`mode<-`(x, value)")
def set_mode(r: Evaluator, x: Value, value: str) -> Value:
    """Change the mode of the elements, and keep the attributes."""
    if storage_mode(x) == value:
        return x
    return set_storage_mode(x, value) if _vector_class(value) else r.call(f"as.{value}", x)
