"""Which arguments a closure is sure to evaluate first, so that nobody can tell if that is early."""

from __future__ import annotations

from collections.abc import Callable, Container
from typing import Any

from rlite.interpreter.builtin import Builtin
from rlite.interpreter.native.variables import ASSIGNMENTS, syntax_of
from rlite.interpreter.sites import known_function
from rlite.runtime.environment import Environment
from rlite.runtime.values import MISSING, Call, Symbol

# The builtins that evaluate all their arguments, and whether that is their only effect.
STRICT: dict[str, bool] = {}
# The forms that evaluate one argument, after which anything may happen.
_BRANCHING = {"if": 0, "while": 0, "&&": 0, "||": 0, "switch": 0, "return": 0, "for": 1, "<<-": 1}


def leading_arguments(
    code: Any, given: Container[str], env: Environment | None, may_change: Callable[[str], bool]
) -> list[str]:
    """Those `given` that the body evaluates before it has an effect, or reads what may change."""
    leading: list[str] = []
    settled: set[str] = set()

    def variable(name: str) -> bool:
        if name in settled:
            return True
        if name not in code.formals:
            return not may_change(name)
        settled.add(name)
        if name in given:
            leading.append(name)
        return name in given or passes(code.formals[name])

    def is_strict(symbol: Any) -> bool:
        if type(symbol) is not Symbol or symbol.name not in STRICT:
            return False
        if symbol.name in code.formals or symbol.name in settled:
            return False
        return not symbol.shadowed or (
            env is not None and type(known_function(env, symbol)) is Builtin
        )

    def passes(expr: Any) -> bool:
        """Go through an expression; say whether the code surely goes on, with no effect so far."""
        if not isinstance(expr, Call):
            return expr is MISSING or not isinstance(expr, Symbol) or variable(expr.name)
        head, args = syntax_of(expr), expr.args
        if head is None:
            is_ordered = is_strict(expr.function) and not any((expr.names or ())[:1])
            lazy = [arg for name, arg in expr.items() if name and isinstance(arg, (Call, Symbol))]
            if is_ordered and len(lazy) > 1:  # named ones are taken in the order of the formals
                passes(args[0])
                return False
            return is_ordered and all(map(passes, args)) and STRICT[str(expr.head)]
        if head in ASSIGNMENTS:
            if is_plain := passes(args[1]) and type(args[0]) is Symbol:
                settled.add(args[0].name)
            return is_plain
        if head in _BRANCHING:
            passes(args[_BRANCHING[head]] if args else None)
        if head in (*_BRANCHING, "repeat", "break", "next"):
            return False
        return head == "function" or all(map(passes, args[:1] if head == "$" else args))

    passes(code.body)
    return leading
