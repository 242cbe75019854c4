"""Builds R calls as the parser reduces each rule of the grammar."""

from __future__ import annotations

from typing import Any

from rlite.runtime.build import name_attrs
from rlite.runtime.code import MISSING, Call, Symbol
from rlite.runtime.language import with_first_argument
from rlite.runtime.values import Pairlist, Value
from rlite.syntax.errors import BadSyntaxError
from rlite.syntax.literals import CONSTANTS, is_valid_name, read_number, read_string
from rlite.syntax.tokens import Token

PLACEHOLDER = Symbol("_")
_EXTRACTORS = ("$", "[", "[[", "@")
Argument = tuple[str | None, Value]


def _text(token: Token) -> str:
    if token.type != "STRING" and token[0] != "`":
        return str(token)
    return read_string(str(token), token.start_pos)


def _name(token: Token) -> str:
    if not (name := _text(token)):
        raise BadSyntaxError("attempt to use zero-length variable name", token.start_pos)
    return name


def _call(token: Token, *args: Value, name: str | None = None) -> Call:
    call = Call(Symbol(name or str(token)), args)
    call.line = token.line
    return call


def _fill_head(chain: Value, value: Value) -> Call | None:
    """`_$a[1]` with `value` for the placeholder; None if `chain` is not of that form."""
    if not isinstance(chain, Call) or chain.head not in _EXTRACTORS or not chain.args:
        return None
    first = value
    if chain.args[0] is not PLACEHOLDER and (first := _fill_head(chain.args[0], value)) is None:
        return None
    return Call(chain.function, (first, *chain.args[1:]), chain.names)


class Builder:
    """Each method is named after a rule, and gets the values of the rule's parts."""

    def name(self, parts: list[Any]) -> Value:
        token = parts[0]
        return Symbol(_name(token) if token[0] == "`" else str(token))

    def string(self, parts: list[Any]) -> Value:
        return _text(parts[0])

    def number(self, parts: list[Any]) -> Value:
        return read_number(str(parts[0]))

    def constant(self, parts: list[Any]) -> Value:
        return CONSTANTS[parts[0]]

    def placeholder(self, parts: list[Any]) -> Value:
        return PLACEHOLDER

    def parenthesised(self, parts: list[Any]) -> Value:
        return Call(Symbol("("), parts)

    def unary(self, parts: list[Any]) -> Value:
        return _call(*parts)

    keyword_form = unary

    def binary(self, parts: list[Any]) -> Value:
        left, operator, right = parts
        return _call(operator, left, right, name="^" if operator == "**" else None)

    def right_assign(self, parts: list[Any]) -> Value:
        value, arrow, target = parts
        return _call(arrow, target, value, name="<-" if arrow == "->" else "<<-")

    def pipe(self, parts: list[Any]) -> Value:
        value, token, call = parts
        if not isinstance(call, Call):
            problem = "The pipe operator requires a function call as RHS"
        elif (chain := _fill_head(call, value)) is not None:
            return chain
        elif call.head and not is_valid_name(call.head) and call.head[0] not in "._" and (
            not call.head[0].isalpha() or call.head.isalpha()
        ):  # fmt: skip
            problem = f"function '{call.head}' not supported in RHS call of a pipe"
        elif not (holes := [name for name, arg in call.items() if arg is PLACEHOLDER]):
            return with_first_argument(call, value)
        elif len(holes) > 1:
            problem = "pipe placeholder may only appear once"
        elif holes[0] is None:
            problem = "pipe placeholder can only be used as a named argument"
        else:
            args = [value if arg is PLACEHOLDER else arg for arg in call.args]
            return Call(call.function, args, call.names)
        raise BadSyntaxError(problem, token.start_pos)

    def argument(self, parts: list[Any]) -> Argument:
        return None, parts[0] if parts else MISSING

    def named_argument(self, parts: list[Any]) -> Argument:
        return _name(parts[0]), parts[2] if len(parts) > 2 else MISSING

    formal = named_argument

    def arguments(self, parts: list[Argument]) -> tuple[Any, ...]:
        return tuple(zip(*parts, strict=True))

    def call(self, parts: list[Any]) -> Value:
        function, (names, args) = parts
        if len(args) == 1 and args[0] is MISSING and names[0] is None:
            names = args = ()
        return Call(Symbol(function) if isinstance(function, str) else function, args, names)

    def index(self, parts: list[Any]) -> Value:
        target, bracket, (names, args) = parts
        call = Call(Symbol(str(bracket)), (target, *args), (None, *names))
        call.line = bracket.line
        return call

    def function(self, parts: list[Any]) -> Value:
        keyword, *formals, body = parts
        names = [name for name, _ in formals]
        if len(set(names)) < len(names):
            repeated = next(name for name in names if names.count(name) > 1)
            raise BadSyntaxError(f"repeated formal argument '{repeated}'", keyword.start_pos)
        defaults = Pairlist([value for _, value in formals], name_attrs(names)) if names else None
        call = _call(keyword, defaults, body, None, name="function")
        if keyword.source_from is not None:
            call.source = keyword.source_from(keyword.start_pos)
        return call
