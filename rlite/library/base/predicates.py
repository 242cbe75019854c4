"""Asking what type a value is, and which of its elements are missing."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from rlite.library.api import Evaluator, RError, Value, builtin, generic, method, warn
from rlite.runtime.attributes import dim_of, is_numeric, is_object
from rlite.runtime.build import boxed, shape_of, simplest
from rlite.runtime.code import Call, Function, Symbol
from rlite.runtime.coerce import as_vector
from rlite.runtime.environment import Environment
from rlite.runtime.evaluator import current
from rlite.runtime.values import (
    NA,
    Array,
    Atomic,
    Character,
    Complex,
    Double,
    Expression,
    Logical,
    Raw,
    RList,
    Vector,
    is_real_na,
    is_scalar_na,
    length,
    type_of,
)

_NEVER_NA = frozenset((int, str, bool))


def _declare_test(name: str, what: str, test: Callable[[Value], bool], is_generic: bool) -> None:
    def body(x: Value) -> bool:
        return test(x)

    body.__doc__ = f"Whether `x` is {what}."
    builtin(f"is.{name}(x)", dispatch=is_generic)(body)


def _has_type(*kinds: str) -> Callable[[Value], bool]:
    return lambda x: type_of(x) in kinds


_TESTS: dict[str, tuple[str, Callable[[Value], bool]]] = {
    "null": ("NULL", lambda x: x is None),
    "logical": ("a logical vector", _has_type("logical")),
    "integer": ("stored as integers", lambda x: type_of(x) == "integer" and is_numeric(x)),
    "double": ("stored as real numbers", _has_type("double")),
    "complex": ("a complex vector", _has_type("complex")),
    "character": ("a character vector", _has_type("character")),
    "raw": ("a vector of bytes", _has_type("raw")),
    "list": ("a list", _has_type("list", "pairlist")),
    "pairlist": ("a pairlist or NULL", _has_type("pairlist", "NULL")),
    "expression": ("an expression vector", _has_type("expression")),
    "symbol": ("a name", _has_type("symbol")),
    "name": ("a name", _has_type("symbol")),
    "call": ("an unevaluated call", _has_type("language")),
    "language": ("R code", lambda x: isinstance(x, (Symbol, Call, Expression))),
    "function": ("a function", lambda x: isinstance(x, Function)),
    "environment": ("an environment", _has_type("environment")),
    "atomic": ("a vector other than a list", lambda x: isinstance(boxed(x), Atomic)),
    "recursive": (
        "able to hold other objects",
        lambda x: isinstance(x, (RList, Call, Function, Environment)),
    ),
    "object": ("of some class", is_object),
    "numeric": ("a vector of numbers", is_numeric),
    "matrix": ("a matrix", lambda x: len(dim_of(x) or ()) == 2),
    "array": ("an array, such as a matrix", lambda x: dim_of(x) is not None),
}
for _name, (_what, _test) in _TESTS.items():
    _declare_test(_name, _what, _test, _name in ("numeric", "matrix", "array"))


@builtin('is.vector(x, mode = "any")')
def is_vector(x: Value, mode: str) -> bool:
    """Whether `x` is a vector or list of this mode, with no attributes but names."""
    vector = boxed(x)
    if mode == "any":
        fits = isinstance(vector, Vector) and vector.kind != "pairlist"
    elif mode == "numeric":
        fits = is_numeric(x)
    else:
        fits = isinstance(x, RList) if mode == "list" else type_of(x) == mode
    return fits and (x is None or set(vector.attrs or ()) <= {"names"})


def _is_na_item(item: Value) -> bool:
    return item != item or (isinstance(item, Atomic) and len(item) == 1 and item.has_na())


def missing_mask(x: Value) -> Array:
    """`is.na(x)` as a flat boolean array, with dispatch."""
    if is_object(x):
        return np.equal(as_vector(current().call("is.na", x)).data, 1)
    return _plain_missing_mask(as_vector(x))


def _plain_missing_mask(x: Vector) -> Array:
    if isinstance(x, Atomic):
        return x.na_mask()
    return np.array(list(map(_is_na_item, x.data)), dtype=bool)


@builtin("is.na(x)", dispatch=True)
def is_na(x: Value) -> Value:
    """Which elements are missing; NaN counts as missing."""
    if type(x) is float:
        return x != x
    if type(x) is Double and not x.attrs:
        return Logical(np.isnan(x.data).view(np.int8))
    if type(x) in _NEVER_NA:
        return False
    vector = as_vector(x) if x is None else boxed(x)
    if not isinstance(vector, Vector):
        warn(f"is.na() applied to non-(list or vector) of type '{type_of(x)}'")
        return Logical(np.zeros(length(x), np.int8))
    return Logical(_plain_missing_mask(vector).view(np.int8), shape_of(vector))


@builtin("anyNA(x, recursive = FALSE)", dispatch=True)
def any_na(x: Value, recursive: bool) -> bool:
    """Whether any element is missing."""
    if isinstance(x, Atomic) and not is_object(x):
        return x.has_na()
    if isinstance(x, RList) and (recursive or "data.frame" in x.classes):
        return any(any_na(item, recursive) for item in x.data)
    return bool(np.count_nonzero(missing_mask(x)))


generic(__name__, "`is.na<-`(x, value)")


@method("`is.na<-.default`(x, value)")
def set_na(r: Evaluator, x: Value, value: Value) -> Value:
    """Make the elements at these places missing."""
    return r.call("[<-", x, value, value=NA)


def _number_test(x: Value, test: Callable[[Array], Array], whole: bool) -> Logical:
    """`test` of real or complex numbers; `whole` is its result for an integer."""
    if type(x) is Double and not x.attrs:
        return Logical(test(x.data).view(np.int8))
    vector = as_vector(x) if x is None else boxed(x)
    if not isinstance(vector, Atomic):
        raise RError(f"default method not implemented for type '{type_of(x)}'")
    if isinstance(vector, (Double, Complex)):
        result = test(vector.data)
    else:
        result = ~vector.na_mask() & (whole and not isinstance(vector, (Character, Raw)))
    return Logical(result.view(np.int8), shape_of(vector))


def _is_other_nan(data: Array) -> Array:
    undefined = np.isnan(data)
    return undefined & ~is_real_na(data.real) if np.count_nonzero(undefined) else undefined


@builtin("is.nan(x)", dispatch=True)
def is_nan(x: Value) -> Value:
    """Which elements are NaN, the result of 0/0; NA is not."""
    if type(x) is float:
        return x != x and not is_scalar_na(x)
    return _number_test(x, _is_other_nan, False)


@builtin("is.finite(x)", dispatch=True)
def is_finite(x: Value) -> Value:
    """Which elements are numbers that are neither infinite nor missing."""
    return math.isfinite(x) if type(x) is float else _number_test(x, np.isfinite, True)


@builtin("is.infinite(x)", dispatch=True)
def is_infinite(x: Value) -> Value:
    """Which elements are Inf or -Inf."""
    return math.isinf(x) if type(x) is float else _number_test(x, np.isinf, False)


def _single(x: Value) -> Value:
    return simplest(x.replace_attrs(None)) if isinstance(x, Logical) else x


@builtin("isTRUE(x)")
def is_true(x: Value) -> bool:
    """Whether `x` is one logical value, and TRUE."""
    return _single(x) is True


@builtin("isFALSE(x)")
def is_false(x: Value) -> bool:
    """Whether `x` is one logical value, and FALSE."""
    return _single(x) is False
