"""Operators and control forms as functions, for when they are passed as values or rebound."""

from __future__ import annotations

from rlite.interpreter import operators, units
from rlite.interpreter.machine import Machine
from rlite.library.api import (
    MISSING,
    Caller,
    Dots,
    Lazy,
    LazyDots,
    Missing,
    Promise,
    RError,
    Subscripts,
    ThisCall,
    Value,
    builtin,
)
from rlite.runtime import arithmetic, subassign, subset
from rlite.runtime.build import class_attr
from rlite.runtime.code import Call, Symbol
from rlite.runtime.coerce import as_strings
from rlite.runtime.environment import Frame
from rlite.runtime.formal import is_formal
from rlite.runtime.language import with_first_argument
from rlite.runtime.values import Character

_CONTROL = (
    "{", "(", "if", "for", "while", "repeat", "break", "next", "return", "function",
    "<-", "=", "<<-", "&&", "||",
)  # fmt: skip


def _declare_control(name: str) -> None:
    @builtin(f"`{name}`(...)", visible=None)
    def control(r: Machine, caller: Caller, dots: LazyDots) -> Value:
        """A form of the language's own syntax."""
        evaluated = name in ("(", "&&", "||", "return")
        args = [dot if evaluated or dot.env is None else dot.expr for dot in dots]
        return units.run_form(r, Call(Symbol(name), args), caller)


def _declare_operator(name: str) -> None:
    @builtin(f"`{name}`(e1, e2)", dispatch="Ops")
    def operator(e1: Value, e2: Value | Missing) -> Value:
        """An arithmetic, comparison or logical operator, applied element by element."""
        if e2 is not MISSING:
            return operators.KERNELS[name](name, e1, e2)
        if name not in ("+", "-"):
            raise RError("invalid unary operator")
        return arithmetic.unary(name, e1)


for _name in _CONTROL:
    _declare_control(_name)
for _name in operators.KERNELS:
    _declare_operator(_name)


@builtin("`!`(x)", dispatch="Ops")
def logical_not(x: Value) -> Value:
    """TRUE where `x` is FALSE, and the reverse."""
    return arithmetic.unary("!", x)


@builtin("`:`(from, to)")
def colon(r: Machine, call: ThisCall, from_: Value, to: Value) -> Value:
    """The numbers from one value to another in steps of one."""
    return operators.colon(r, call, from_, to)


@builtin("switch(EXPR, ...)", visible=None)
def switch(r: Machine, expr: Value, dots: LazyDots) -> Value:
    """Evaluate the one of several alternatives that a name or a number selects."""
    branches = Call(Symbol("switch"), [dot.expr for dot in dots], dots.names)
    call = with_first_argument(branches, expr)
    branch = operators.switch_branch(r, call, expr)
    r.visible = bool(branch)
    return dots.values[branch - 1].force() if branch else None


@builtin("`~`(...)")
def tilde(caller: Caller, call: ThisCall, dots: LazyDots) -> Value:
    """A model formula: the unevaluated call, with the environment where it was written."""
    if call.classes:
        return call
    return call.replace_attrs({"class": class_attr("formula"), ".Environment": caller})


@builtin("`[`(x, ..., drop = TRUE)", dispatch=True)
def extract(x: Value, dots: Subscripts, drop: bool) -> Value:
    """The elements that subscripts select, by position, name or truth."""
    return subset.subset(x, dots.values, drop)


@builtin("`[[`(x, ..., exact = TRUE, drop = TRUE)", dispatch=True, ignore=("drop",))
def extract_one(x: Value, dots: Subscripts, exact: bool) -> Value:
    """One element, by position or name."""
    return subset.subset2(x, dots.values, exact)


@builtin(".subset(x, ..., drop = TRUE)")
def plain_extract(x: Value, dots: Subscripts, drop: bool) -> Value:
    """As `[`, whatever the class."""
    return extract(x, dots, drop)


@builtin(".subset2(x, ..., exact = TRUE)")
def plain_extract_one(x: Value, dots: Subscripts, exact: bool) -> Value:
    """As `[[`, whatever the class."""
    return extract_one(x, dots, exact)


def _member_name(given: Promise) -> str:
    name = given.expr
    scope = given.env
    if isinstance(scope, Frame) and scope.dispatch and scope.dispatch.generic in ("$", "$<-"):
        name = given.force()  # `NextMethod` passes on the method's own argument
    if not isinstance(name, (Symbol, str, Character)):
        raise RError("invalid subscript type 'language'")
    return str(as_strings(name)[0])


@builtin("`$`(x, name)", dispatch=True)
def extract_member(x: Value, name: Lazy) -> Value:
    """The element of a list, or the variable of an environment, that has a name."""
    return subset.dollar(x, _member_name(name))


def _with_value(dots: Dots) -> tuple[list[Value], Value]:
    if not dots.values or dots.values[-1] is MISSING:
        raise RError("missing value to assign")
    return dots.values[:-1], dots.values[-1]


@builtin("`[<-`(x, ...)", dispatch=True)
def replace(x: Value, dots: Subscripts) -> Value:
    """A copy with the selected elements replaced."""
    return subassign.assign_subset(x, *_with_value(dots))


@builtin("`[[<-`(x, ...)", dispatch=True)
def replace_one(x: Value, dots: Subscripts) -> Value:
    """A copy with one element replaced."""
    return subassign.assign_subset2(x, *_with_value(dots))


@builtin("`$<-`(x, name, value)", dispatch=True)
def replace_member(x: Value, name: Lazy, value: Value) -> Value:
    """A copy with the element of a name replaced, added or, by NULL, removed."""
    return subassign.assign_dollar(x, _member_name(name), value)


@builtin("getElement(object, name)")
def get_element(r: Machine, object: Value, name: Value) -> Value:
    """The element, or the slot, of exactly this name."""
    return r.call("slot" if is_formal(object) else "[[", object, name)
