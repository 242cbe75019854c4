"""A quick look at some code, to tell whether machine code has a chance.

Importing the compiler and trying takes 15 ms, which is as long as many whole loops.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any

from rlite.interpreter.builtin import Builtin
from rlite.interpreter.mapping import KEEP
from rlite.interpreter.sites import known_function
from rlite.interpreter.strictness import ASSIGNMENTS, syntax_of
from rlite.runtime.code import Call, Closure, Symbol
from rlite.runtime.environment import Environment

KNOWN_FILE = Path(__file__).parent / "native" / "builtins.txt"  # scripts/index.py writes it
_PER_CALL = 1.5e-5  # seconds; a call that takes longer spends them in numpy, which is as quick
# An errand takes the evaluator as long as ever, and handing it over costs as much as some calls.
_PER_SHORT_CALL, _CALLS_IN_AN_ERRAND = 8e-6, 4
# Builtins for which machine code saves as much as on so many short calls.
_WEIGHTS = (
    dict.fromkeys("wilcox.test shapiro.test ks.test qr.solve lm.fit .lm.fit".split(), 40)
    | dict.fromkeys(("lm", "aov"), 100)
    | dict.fromkeys("optim nlm optimize optimise uniroot integrate".split(), 300)
)
_REPEATING = frozenset(
    "for while repeat sapply vapply lapply mapply apply tapply replicate Reduce Recall".split()
)
_DECIDING = ("if", "switch", "&&", "||", "ifelse")  # only their first argument is sure to run


@cache
def known_builtins() -> dict[str, str]:
    """Those that machine code takes, each with the module of `native` that does so."""
    lines = KNOWN_FILE.read_text(encoding="utf-8").splitlines()
    return {name: module for module, *names in map(str.split, lines) for name in names}


class _Survey:
    def __init__(self) -> None:
        self.calls, self.errands, self.repeats, self.is_blocked = 0, 0, False, False
        self.open: list[Closure] = []
        self.seen: set[Any] = set()

    def visit(self, expr: Any, env: Environment, own: set[str], is_sure: bool) -> bool:
        """Says whether what follows the expression is as sure to run as it is."""
        if not isinstance(expr, Call):
            if type(expr) is Symbol and expr.name not in own:
                scope = env.where(expr.name)
                self.enter(scope and scope.vars[expr.name], False)
            return True
        head, args = expr.head, expr.args
        self.calls += _WEIGHTS.get(str(head), 1)
        self.repeats |= head in _REPEATING
        if head in ASSIGNMENTS and args and type(args[0]) is Symbol:
            own.add(args[0].name)
        if head in (*ASSIGNMENTS, "<<-", "function") and len(args) > 1:
            return self.visit(args[1], env, own, is_sure and head != "function")
        if syntax_of(expr) is None and expr.function is not KEEP:
            function: Any = None if not head or head in own else known_function(env, Symbol(head))
            if syntax_of(expr.function) != "[[":  # which may pick another one each time
                function = function or (expr.sample and expr.sample.function)
            self.repeats |= function is None
            self.enter(function, is_sure)
            is_sure &= type(function) is Builtin
            if is_sure and function.name not in known_builtins():
                self.errands += 1
                self.is_blocked |= not (expr.sample and expr.sample.is_repeatable())
        goes_on = head not in ("return", "break", "next")
        for place, arg in enumerate(args):
            is_reached = is_sure and (goes_on or head != "{") and not (place and head in _DECIDING)
            goes_on &= self.visit(arg, env, own, is_reached)
        return goes_on

    def enter(self, function: Any, is_sure: bool) -> None:
        if type(function) is not Closure:
            return
        self.repeats |= function in self.open
        if function.definition not in self.seen:
            self.seen.add(function.definition)
            self.open.append(function)
            self.visit(function.definition.body, function.env, set(function.formals), is_sure)
            self.open.pop()


def is_promising(code: Any, env: Environment, seconds: float) -> bool:
    """Whether to try with some code or a closure, which takes the evaluator so long to run."""
    survey = _Survey()
    if type(code) is Closure:
        survey.enter(code, True)
    else:
        survey.visit(code, env, set(), True)
    if survey.is_blocked or survey.repeats:
        return not survey.is_blocked
    if survey.errands:
        others = max(survey.calls - _CALLS_IN_AN_ERRAND * survey.errands, 0)
        return seconds <= _PER_SHORT_CALL * others
    return seconds < _PER_CALL * (survey.calls + 3)
