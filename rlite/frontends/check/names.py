"""The packages, functions and arguments that a lab needs and rlite lacks."""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from typing import Any

from rlite.frontends.check.facts import Facts, Use
from rlite.hints.scope import nearest
from rlite.interpreter.builtin import Builtin
from rlite.interpreter.entries import refused_formals
from rlite.interpreter.machine import Machine
from rlite.interpreter.matching import match_arguments
from rlite.library.loader import (
    STANDARD,
    folder_of,
    included_packages,
    load_namespace,
    package_index,
)
from rlite.runtime.code import DOTS, MISSING, Call, Symbol
from rlite.runtime.errors import RError

Finding = tuple[int, str, str]  # line, kind, message
_ATTACHERS = ("library", "require")
_IN_METHODS = ("callSuper", "initFields", "field", "copy", "getClass", "show", "usingMethods")
_APPLIERS = {"lapply": 1, "sapply": 1, "vapply": 1, "apply": 2, "tapply": 2, "do.call": 0}


def _literals(expr: Any, facts: Facts) -> list[str]:
    """The strings in a vector that is written out, here or where a variable is assigned."""
    if isinstance(expr, Symbol):
        values = facts.values.get(expr.name, [])
        return [
            s for value in values if not isinstance(value, Symbol) for s in _literals(value, facts)
        ]
    items = expr.args if isinstance(expr, Call) and expr.head == "c" else [expr]
    return [item for item in items if isinstance(item, str)]


def attached_by(use: Use, facts: Facts) -> list[str]:
    """The packages that a call attaches, as far as can be seen."""
    args = [arg for name, arg in use.call.items() if name in (None, "package")]
    if use.name in ("lapply", "sapply") and len(args) > 1 and args[1] in map(Symbol, _ATTACHERS):
        return _literals(args[0], facts)
    if use.name not in (*_ATTACHERS, "p_load"):
        return []
    if any(name and "character.only".startswith(name) for name in use.call.names or ()):
        return _literals(args[0], facts) if args else []
    chosen = args if use.name == "p_load" else args[:1]
    return [a.name if isinstance(a, Symbol) else a for a in chosen if isinstance(a, (Symbol, str))]


def _with_dependencies(package: str) -> list[str]:
    folder = importlib.import_module(f"rlite.library.{folder_of(package).name}")
    return [
        package,
        *(p for name in getattr(folder, "DEPENDS", ()) for p in _with_dependencies(name)),
    ]


class Vocabulary:
    """What the names in one lab can mean."""

    def __init__(self, r: Machine, defined: set[str], packages: list[str]) -> None:
        self.r, self.defined = r, defined
        included = [package for package in packages if package in included_packages()]
        self.attached = [
            *(p for name in reversed(included) for p in _with_dependencies(name)),
            *STANDARD,
        ]
        self.absent = [package for package in dict.fromkeys(packages) if package not in included]

    def _value(self, package: str, name: str) -> Any:
        return load_namespace(self.r, package).get(name)

    def findings(self, use: Use, facts: Facts) -> Iterator[Finding]:
        needed = attached_by(use, facts) + ([] if use.package is None else [use.package])
        if use.name == "data":
            needed += _literals(dict(use.call.items()).get("package"), facts)
        for package in needed:
            if package not in included_packages():
                yield use.line, "package", f"rlite does not include the package {package}"
        if use.package is not None and use.package not in included_packages():
            return
        yield from self._function(use)
        if (applied := _applied_function(use)) is not None:
            yield from self._function(
                use._replace(name=applied, call=Call(Symbol(applied)), package=None)
            )

    def _function(self, use: Use) -> Iterator[Finding]:
        if use.package is None and use.name in self.defined:
            return
        packages = self.attached if use.package is None else [use.package]
        home = next((package for package in packages if use.name in package_index(package)), None)
        if home is None:
            if not (use.name in _IN_METHODS and use.package is None):
                yield use.line, "function", self._absence(use)
        elif use.call.args:
            function = self._value(home, use.name)
            if isinstance(function, Builtin) and (problem := self._arguments(use, function)):
                yield use.line, "argument", problem

    def _absence(self, use: Use) -> str:
        name = use.name
        homes = [package for package in included_packages() if name in package_index(package)]
        if use.package is not None:
            return f"rlite has no {use.package}::{name}"
        sources = " or ".join(self.absent[:3])
        if homes:
            others = f", unless it comes from {sources}" if self.absent else ""
            return f"{name}() needs library({homes[0]}){others}"
        known = [each for package in self.attached for each in package_index(package)]
        similar = nearest(name, [*self.defined, *known])
        clauses = [f"{name}() is not in rlite"]
        if self.absent:
            clauses.append(f"it may come from {sources}")
        if similar:
            clauses.append(f"there is {similar}()")
        return "; ".join(clauses)

    def _arguments(self, use: Use, function: Builtin) -> str | None:
        call = use.call
        if not use.name[0].isalpha() or any(argument is DOTS for argument in call.args):
            return None
        if function.body is not None and not function.dispatch:
            return _refusal(use.name, function, call, may_be_masked=bool(self.absent))
        if not call.names or any(name.startswith(f"{use.name}.") for name in self.defined):
            return None
        # Which method will run is not known, so only what all of them refuse is sure.
        prefix = f"{use.name}."
        methods = [
            self._value(p, n)
            for p in self.attached
            for n in package_index(p)
            if n.startswith(prefix)
        ]
        methods = [m for m in (*methods, function) if isinstance(m, Builtin) and m.body is not None]
        for name, argument in call.items():
            takers = [method for method in methods if name in method.formals]
            if name and takers and all(_is_refused(method, name, argument) for method in takers):
                return f"{use.name}() does not support the argument '{name}'"
        return None


def _applied_function(use: Use) -> str | None:
    """The name of the function that is handed to `sapply` or the like."""
    if use.name not in _APPLIERS:
        return None
    unnamed = [arg for name, arg in use.call.items() if not name]
    is_in_order = not any((use.call.names or ())[: _APPLIERS[use.name] + 1])
    given = unnamed[_APPLIERS[use.name] :][:1] if is_in_order else []
    function = dict(use.call.items()).get("FUN", given[0] if given else None)
    return function.name if isinstance(function, Symbol) and function.name else None


def _is_refused(function: Builtin, formal: str, argument: Any) -> bool:
    if formal not in refused_formals(function) or argument is MISSING:
        return False
    default = function.formals[formal]
    default = default.args[0] if isinstance(default, Call) and default.head == "c" else default
    value = (
        {Symbol("T"): True, Symbol("F"): False}.get(argument, argument)
        if isinstance(argument, Symbol)
        else argument
    )
    return not (value is default or value == default)


def _refusal(name: str, function: Builtin, call: Call, may_be_masked: bool) -> str | None:
    try:
        plan = match_arguments(tuple(function.formals), call.args, call.names)
    except RError as error:
        # A package that rlite lacks may have a function of the same name.
        return None if may_be_masked else f"{name}(): {error.message}"
    for formal, place in plan.supplied.items():
        if _is_refused(function, formal, call.args[place]):
            return f"{name}() does not support the argument '{formal}'"
    return None
