"""Generates the code between a call and a builtin's body, once for each shape of call.

An entry is called as `entry(r, r_call, env, dispatch, args)`. A strict one gets values; the other
kind gets values, promises or MISSING.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from rlite.interpreter import arguments
from rlite.interpreter.builtin import Builtin, Invisible
from rlite.interpreter.codegen import FunctionWriter, Namespace
from rlite.interpreter.conditions import method_call, signalled
from rlite.interpreter.matching import Plan, match_arguments
from rlite.interpreter.parameters import (
    Parameter,
    choice_converter,
    read_annotation,
    to_function,
)
from rlite.runtime.attributes import is_object
from rlite.runtime.build import simplest, to_value
from rlite.runtime.code import MISSING, Call, Function, Symbol
from rlite.runtime.coerce import as_strings
from rlite.runtime.environment import (
    Dots,
    Promise,
    expression_of,
    force,
    is_missing,
)
from rlite.runtime.errors import RError, missing_argument
from rlite.runtime.evaluator import current
from rlite.runtime.values import MAX_INTEGER, VECTOR_TYPES, ArgNames, RList, Value

_INJECTED_MARKS = frozenset(("caller", "call", "matched call"))
_INJECTED_TYPES = {"Evaluator": "r", "Machine": "r", "Console": "r.out", "Dispatch": "dispatch"}
_MAX_SHAPES = 256
_MOST_ORDERED = 100  # of the arguments in `...`; those that are written out are fewer
_READY = frozenset((float, str, bool, type(None), RList))  # results that need no conversion
BINARY_GROUPS = ("Ops", "matrixOps")


class Binding(NamedTuple):
    """A Python parameter: what it asks for, and its formal unless the interpreter supplies it."""

    parameter: Parameter
    formal: str | None


def _python_name(formal: str) -> str:
    return formal.replace(".", "_").strip("_")


@cache
def _parameter(module: str, annotation: Any) -> Parameter:
    is_text = isinstance(annotation, str)
    return read_annotation(eval(annotation, vars(sys.modules[module])) if is_text else annotation)


@cache
def _bindings(body: Any, formals: tuple[str, ...]) -> list[Binding]:
    spellings: dict[str, list[str]] = {}
    for formal in sorted(formals, key=lambda formal: formal != formal.lower()):
        for name in dict.fromkeys((_python_name(formal), _python_name(formal).lower())):
            spellings.setdefault(name, []).append(formal)
    bindings = []
    for name in body.__code__.co_varnames[: body.__code__.co_argcount]:
        parameter = _parameter(body.__globals__["__name__"], body.__annotations__[name])
        base = getattr(parameter.base, "__name__", "")
        if parameter.base is Dots:
            bindings.append(Binding(parameter, "..."))
        elif base in _INJECTED_TYPES or not _INJECTED_MARKS.isdisjoint(parameter.marks):
            bindings.append(Binding(parameter, None))
        elif spelt := spellings.get(name.strip("_")):
            # Of `x` and `X`, or `data` and `.data`, a last underscore asks for the second.
            bindings.append(Binding(parameter, spelt[-1 if name.endswith("_") else 0]))
        else:
            raise TypeError(f"{body.__name__}: no formal for parameter {name}")
    return bindings


def refused_formals(function: Builtin) -> set[str]:
    """The formals that a builtin lists and does not support."""
    if function.body is None:
        return set()
    taken = {binding.formal for binding in _bindings(function.body, tuple(function.formals))}
    return function.formals.keys() - taken - {"...", *function.ignored}


def _finished(r: Any, result: Any, visible: bool | None) -> Value:
    if type(result) is Invisible:
        r.visible, result = False, result.value
    elif visible is not None:
        r.visible = visible
    return result if type(result) in _READY else simplest(to_value(result))


def _failed(r: Any, failure: Exception, call: Value, dispatch: Any) -> RError:
    return signalled(r, failure, MISSING if call is None else method_call(call, dispatch))


# All that generated code refers to.
_HELPERS: tuple[Any, ...] = (
    Dots, Promise, expression_of, force, is_missing, is_object, missing_argument, to_function,
    arguments.as_written, arguments.call_of, arguments.default_scope, arguments.dot_values,
    arguments.function_at, arguments.further_arguments, arguments.matched_call, arguments.promise,
    arguments.promises, arguments.refuse, arguments.required,
)  # fmt: skip
_NAMESPACE = Namespace(
    {item.__name__: item for item in _HELPERS}
    | {"MISSING": MISSING, "READY": _READY, "VECTORS": frozenset(VECTOR_TYPES.values())}
    | {"failed": _failed, "finished": _finished}
)


class _EntryWriter(FunctionWriter):
    def __init__(self, function: Builtin, plan: Plan, names: ArgNames, strict: bool) -> None:
        super().__init__("r, r_call, env, dispatch, args")
        self.function, self.plan, self.names, self.strict = function, plan, names, strict

    def injected(self, parameter: Parameter) -> str:
        function = self.constant(self.function)
        call = f"call_of({function}, r_call, dispatch, args, {self.constant(self.names)})"
        if "matched call" in parameter.marks:
            formals, plan = self.constant(tuple(self.function.formals)), self.constant(self.plan)
            head = f"(shown := {call}).function"
            return f"matched_call({head}, {formals}, {plan}, as_written(shown, args))"
        if parameter.marks:
            return "env" if "caller" in parameter.marks else call
        if parameter.base.__name__ == "Dispatch":
            return f"dispatch or {self.constant(parameter.base)}.by_name({function}.name, env)"
        return _INJECTED_TYPES[parameter.base.__name__]

    def dots(self, parameter: Parameter) -> str:
        places, names = self.plan.dots, self.constant(self.plan.dot_names)
        items = self.listed("args", places)
        if parameter.is_lazy:
            return f"Dots(promises({items}), {names})"
        if parameter.takes_missing and not self.strict:
            return f"Dots([MISSING if is_missing(a) else force(a) for a in {items}], {names})"
        if places and not self.strict and next(iter(self.function.formals)) != "...":
            return f"further_arguments({items}, {names})"
        return f"Dots({items if self.strict or not places else f'dot_values({items})'}, {names})"

    def converters(self, parameter: Parameter, formal: str) -> tuple[Any, ...]:
        if "choice" not in parameter.marks:
            return parameter.converters
        r = current()
        choices = as_strings(
            r.eval(self.function.formals[formal], r.global_env.parent or r.base_env)
        )
        return (choice_converter(tuple(choices)),)

    def converted(self, parameter: Parameter, formal: str, value: str) -> str:
        steps = "{}"
        if parameter.base is Function:
            steps = f"function_at({{}}, env, r_call, args, {self.plan.supplied.get(formal)})"
        for converter in self.converters(parameter, formal):
            steps = f"{self.constant(converter)}({steps}, {self.constant(formal)})"
        if steps == "{}":
            return value
        if parameter.base in (bool, float, int, str) and len(parameter.converters) == 1:
            skip = f"type(value := {value}) is {parameter.base.__name__}"
            skip += " or value is None" * parameter.takes_null
            return f"(value if {skip} else {steps.format('value')})"
        if parameter.takes_null:
            return f"(None if (value := {value}) is None else {steps.format('value')})"
        return steps.format(value)

    def default(self, parameter: Parameter, formal: str) -> str | None:
        """Code for an argument that was left out; None if that is an error."""
        expr = self.function.formals[formal]
        if parameter.takes_missing:
            return "MISSING"
        if expr is MISSING:
            return "None" if parameter.takes_null else None
        if "quoted" in parameter.marks:
            return self.constant(expr)
        if isinstance(expr, Call) and expr.head == "parent.frame":
            return "env"
        scope = f"default_scope({self.constant(self.function)}, {self.constant(self.plan)}, args)"
        if "lazy" in parameter.marks:
            is_literal = not isinstance(expr, (Call, Symbol))
            return (
                self.constant(arguments.promise(expr))
                if is_literal
                else f"{scope}.vars[{self.constant(formal)}]"
            )
        if parameter.base is Function and type(expr) is str:
            return f"to_function({self.constant(expr)}, r.base_env)"
        if not arguments.is_closed(expr) or (parameter.base is Function and expr is not None):
            return self.converted(parameter, formal, f"{scope}.get({self.constant(formal)})")
        value = current().eval(expr, current().base_env)
        is_choice = "choice" in parameter.marks or hasattr(parameter.base, "__args__")
        if is_choice and isinstance(expr, Call) and expr.head == "c":
            value = expr.args[0]
        if value is not None or not parameter.takes_null:
            try:
                for converter in self.converters(parameter, formal):
                    value = converter(value, formal)
            except RError as error:
                raise TypeError(f"the default of {formal} does not suit its annotation") from error
        return self.constant(value)

    def argument(self, parameter: Parameter, formal: str) -> str:
        if formal not in self.plan.supplied:
            return self.default(parameter, formal) or f"required(MISSING, {self.constant(formal)})"
        given = f"args[{self.plan.supplied[formal]}]"
        if self.strict:
            return self.converted(parameter, formal, given)
        fallback = self.default(parameter, formal)
        if parameter.is_lazy:
            value = f"{'expression_of' if 'quoted' in parameter.marks else 'promise'}({given})"
            if "quoted" in parameter.marks:
                return (
                    value
                    if fallback is None
                    else f"({fallback} if {given} is MISSING else {value})"
                )
        elif fallback is None:
            return self.converted(parameter, formal, f"required({given}, {self.constant(formal)})")
        else:
            value = self.converted(parameter, formal, f"force({given})")
        return value if fallback is None else f"({fallback} if is_missing({given}) else {value})"

    def dispatch_check(self, count: int) -> None:
        """An internal generic goes the long way if it is given a value with a class."""
        operands = min(count, 2 if self.function.dispatch in BINARY_GROUPS else 1)
        tests = [
            f"getattr(args[{n}], 'attrs', None) and is_object(args[{n}])" for n in range(operands)
        ]
        function, names = self.constant(self.function), self.constant(self.names)
        call = f"r.call_builtin(r_call, env, {function}, args, {names})"
        self.line(f"if {' or '.join(tests)}: return {call}")

    def write(self, bindings: list[Binding], count: int) -> None:
        function = self.function
        refused = refused_formals(function)
        if self.strict and function.dispatch and count:
            self.dispatch_check(count)
        with self.block("try"):
            for formal, place in self.plan.supplied.items():
                if formal in refused:
                    self.line(
                        f"refuse({self.constant(function)}, {self.constant(formal)}, args[{place}])"
                    )
            values = [
                self.injected(parameter) if formal is None
                else self.dots(parameter) if formal == "..."
                else self.argument(parameter, formal)
                for parameter, formal in bindings
            ]  # fmt: skip
            self.line(f"result = {self.constant(function.body)}({', '.join(values)})")
            if self.strict and function.visible:  # hot code, where a call more would show
                self.line("r.visible = True")
                self.line("if type(result) in READY: return result")
                self.line("if type(result) in VECTORS and len(result.data) != 1: return result")
                self.line(f"if type(result) is int and abs(result) <= {MAX_INTEGER}: return result")
            self.line(f"return finished(r, result, {self.constant(function.visible)})")
        self.line("except Exception as error: raise failed(r, error, r_call, dispatch) from None")


class Entry(NamedTuple):
    run: Any
    needs_promises: bool  # some argument must not be evaluated ahead of the call
    sees_missing: bool  # some argument may be passed on from a caller that left it out
    order: list[int]  # the places of the arguments as it evaluates them, with lazy ones last


def body_entry(function: Builtin, args: Sequence[Any], names: ArgNames, strict: bool) -> Entry:
    """The entry to a builtin's own body, past any dispatch."""
    key = (names or len(args), strict)
    if (entry := function.entries.get(key)) is None:
        formals = tuple(function.formals)
        if len(args) != 1 and function.signature == "(x)" and function.kind == "builtin":
            raise RError(f"{len(args)} arguments passed to '{function.name}' which requires 1")
        plan = match_arguments(formals, args, names)
        bindings = _bindings(function.body, formals)
        taken = [
            (b.parameter, place)
            for b in bindings
            for place in (
                plan.dots[:_MOST_ORDERED]
                if b.formal == "..."
                else [plan.supplied.get(b.formal or "")]
            )
            if place is not None
        ]
        used = [parameter for parameter, _ in taken]
        order = [place for _, place in sorted(taken, key=lambda pair: pair[0].is_lazy)]
        needs_promises = any(p.is_lazy for p in used) or any(
            "matched call" in binding.parameter.marks for binding in bindings
        )
        writer = _EntryWriter(function, plan, names, strict and not needs_promises)
        writer.write(bindings, len(args))
        entry = Entry(
            writer.build(_NAMESPACE), needs_promises, any(p.takes_missing for p in used), order
        )
        if len(function.entries) > _MAX_SHAPES:
            function.entries.clear()
        function.entries[key] = entry
    return entry
