"""The parts of a function: reading them, replacing them, and making a function of them."""

from __future__ import annotations

from rlite.library.api import (
    MISSING,
    Caller,
    Environment,
    Evaluator,
    Missing,
    RError,
    Value,
    builtin,
)
from rlite.library.base.classes import is_primitive
from rlite.library.base.functions import sys_function
from rlite.runtime.build import name_attrs
from rlite.runtime.code import Closure, Definition, Function
from rlite.runtime.values import Expression, Pairlist, RList


def _formals_list(formals: dict[str, Value]) -> Value:
    return Pairlist(list(formals.values()), name_attrs(list(formals))) if formals else None


def _function_or_own(r: Evaluator, caller: Environment, fun: Value) -> Value:
    if fun is MISSING:
        return sys_function(r, caller, 0)
    return r.find_function(fun, caller) if isinstance(fun, str) else fun


@builtin("formals(fun, envir = parent.frame())")
def formals(r: Evaluator, fun: Value | Missing, envir: Environment) -> Value:
    """A function's arguments with their defaults, as a list."""
    function = _function_or_own(r, envir, fun)
    if not isinstance(function, Function) or is_primitive(function):
        return None
    return _formals_list(function.formals)


@builtin("body(fun)")
def body(r: Evaluator, caller: Caller, fun: Value | Missing) -> Value:
    """The code of a function that is written in R."""
    function = _function_or_own(r, caller, fun)
    return function.definition.body if isinstance(function, Closure) else None


@builtin("args(name)")
def args(r: Evaluator, caller: Caller, name: Value) -> Value:
    """A function with the same arguments and an empty body, which prints as a summary of them."""
    function = _function_or_own(r, caller, name)
    if not isinstance(function, Function):
        return None
    return Closure(Definition(dict(function.formals), None), r.global_env)


def _named_formals(items: list[tuple[str, Value]]) -> dict[str, Value]:
    if not all(name for name, _ in items):
        raise RError('invalid formal argument list for "as.function"')
    return dict(items)


def _closure(fun: Value) -> Closure:
    if not isinstance(fun, Closure):
        raise RError("only a function that is written in R can be changed")
    return fun


@builtin("`formals<-`(fun, envir, value)")
def set_formals(fun: Value, envir: Environment | None, value: RList) -> Value:
    """Replace a function's arguments."""
    old = _closure(fun)
    return Closure(Definition(_named_formals(value.items()), old.definition.body), envir or old.env)


@builtin("`body<-`(fun, envir, value)")
def set_body(fun: Value, envir: Environment | None, value: Value) -> Value:
    """Replace a function's code."""
    old, code = _closure(fun), value.data[0] if isinstance(value, Expression) else value
    return Closure(Definition(old.formals, code), envir or old.env)


@builtin("as.function(x, envir = parent.frame(), ...)", dispatch=True)
def as_function(x: Value, envir: Environment) -> Value:
    """A function, from a list of its arguments followed by its body."""
    if isinstance(x, Function):
        return x
    if not isinstance(x, RList) or not len(x):
        raise RError("list argument expected")
    return Closure(Definition(_named_formals(x.items()[:-1]), x.data[-1]), envir)
