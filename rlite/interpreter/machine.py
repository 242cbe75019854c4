"""The evaluator: the state of one running R, and the `Evaluator` protocol's methods."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from rlite.interpreter import conditions
from rlite.interpreter.dispatch import apply, call_builtin, stand_in_call
from rlite.interpreter.sites import dot_element, dot_number, find_function, lookup_function
from rlite.interpreter.units import Code, compile_unit
from rlite.runtime.build import r_name, to_value
from rlite.runtime.code import MISSING, Call, Closure, Definition, Function, Symbol
from rlite.runtime.console import Console
from rlite.runtime.environment import (
    Dots,
    Environment,
    Frame,
    NamedEnvironment,
    Promise,
    force,
)
from rlite.runtime.errors import RError
from rlite.runtime.values import ArgNames, RObject, Value
from rlite.syntax.deparse import deparse_line

T = TypeVar("T")
_CONVERSIONS = ("as.numeric", "as.double", "as.integer", "as.complex")


class Machine:
    def __init__(self, out: Console) -> None:
        self.out = out
        self.empty_env: Environment = NamedEnvironment(None, "R_EmptyEnv")
        self.base_env: Environment = NamedEnvironment(self.empty_env, "base")
        self.global_env: Environment = NamedEnvironment(self.base_env, "R_GlobalEnv")
        self.namespaces: dict[str, Environment] = {}  # the loaded packages, attached or not
        self.registered_methods: dict[str, Function] = {}
        self.method_cache: dict[Any, Any] = {}
        self.function_cache: dict[str, Any] = {}
        self.options: dict[str, Value] = {}
        self.frames: list[Frame] = []
        self.max_depth = 5000
        self.handlers: tuple[Sequence[conditions.Handler], ...] = ()
        self.restarts: tuple[conditions.Restart, ...] = ()
        self.warnings: list[tuple[str, Value]] = []  # not yet reported
        self.warning_count = 0
        self.last_warnings: list[tuple[str, Value]] = []
        self.last_error: RError | None = None
        self.interrupted = ctypes.c_int32()  # machine code polls it
        self.compiling_seconds = 0.0
        self.visible = True
        self.interactive = False
        self.arguments: list[str] = []
        self.states: dict[Any, Any] = {}

    call_builtin = call_builtin

    def eval(self, expr: Value, env: Environment) -> Any:
        if type(expr) is Call:
            return (expr.code or compile_unit(expr))(self, env)
        self.visible = True
        if type(expr) is not Symbol:
            return force(expr)
        if expr.name[0] == "." and (number := dot_number(expr.name)):
            return force(dot_element(env, number))
        return env.lookup(expr.name)

    def compile_body(self, definition: Definition) -> Code:
        return compile_unit(definition)

    def arguments_for(
        self, args: Sequence[Any], named: Mapping[str, Any]
    ) -> tuple[list[Any], ArgNames]:
        values: list[Any] = []
        names: list[str | None] = []
        keywords = [None] * len(args) + [*named]
        for name, arg in zip(keywords, (*args, *named.values()), strict=False):
            if type(arg) is Dots:
                values += arg.values
                names += arg.names or [None] * len(arg)
            else:
                values.append(arg if isinstance(arg, (RObject, Promise)) else to_value(arg))
                names.append(name and r_name(name))
        return values, tuple(names) if any(names) else None

    def call(self, function: Value, /, *args: Any, **named: Any) -> Any:
        values, names = self.arguments_for(args, named)
        call = None
        if isinstance(function, str):
            name, function = function, self.find_function(function)
            if type(function) is Closure:
                call = stand_in_call(Symbol(name), values, names)
        return apply(self, call, self.global_env, function, values, names)

    def apply(
        self,
        function: Value,
        args: Sequence[Any],
        names: ArgNames = None,
        call: Value = None,
        env: Environment | None = None,
    ) -> Any:
        return apply(self, call, env or self.global_env, function, args, names)

    def package_function(self, name: str) -> Any:
        """The function of this name in a loaded package, whatever masks it; or None."""
        if name not in self.function_cache:
            homes = (home for home in self.namespaces.values() if name in home.vars)
            values = (home.get(name) for home in homes)
            self.function_cache[name] = next((v for v in values if isinstance(v, Function)), None)
        return self.function_cache[name]

    def forget_lookups(self) -> None:
        """To be called when a package is loaded or a method registered."""
        self.method_cache.clear()
        self.function_cache.clear()

    def find_function(self, name: str, env: Environment | None = None) -> Function:
        if env is None and "::" in name[1:-1]:
            return self.call("getExportedValue", *name.split("::"))
        function = self.package_function(name) if env is None else Symbol(name).builtin
        return function or find_function(env or self.empty_env, Symbol(name))

    def method_named(self, name: str, env: Environment) -> Any:
        symbol = Symbol.table.get(name)
        if symbol is not None and symbol.shadowed:
            if (function := lookup_function(env, symbol)) is not None:
                return function
            if name in self.registered_methods:
                return self.registered_methods[name]
        return self.package_function(name)

    def register_method(self, generic: str, class_name: str, function: Function) -> None:
        Symbol(f"{generic}.{class_name}").shadow()
        self.registered_methods[f"{generic}.{class_name}"] = function
        self.forget_lookups()

    def find_method(
        self, generic: str, classes: Sequence[str], env: Environment | None = None
    ) -> Function | None:
        methods = (
            self.method_named(f"{generic}.{each}", env or self.global_env) for each in classes
        )
        return next((method for method in methods if method is not None), None)

    def deparse(self, value: Value) -> str:
        return deparse_line(value)

    def warn(self, message: str, call: Value = MISSING) -> None:
        if call is MISSING:
            call = conditions.running_call()
            if getattr(call, "head", None) in _CONVERSIONS:  # R blames their caller
                call = conditions.running_call(outside=call)
        condition = conditions.make_condition(message, call, ("simpleWarning", "warning"))
        conditions.signal_warning(self, condition, message, call)

    def message(self, text: str) -> None:
        call = conditions.running_call()
        condition = conditions.make_condition(text + "\n", call, ("simpleMessage", "message"))
        if not conditions.is_muffled(self, condition, "muffleMessage"):
            self.out.error(text + "\n")

    def state(self, kind: Callable[[], T]) -> T:
        if kind not in self.states:
            self.states[kind] = kind()
        return self.states[kind]
