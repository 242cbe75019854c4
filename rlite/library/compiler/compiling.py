"""Asking for code to be compiled, which changes nothing that a script can see."""

from __future__ import annotations

from rlite.library.api import Evaluator, RError, Value, builtin
from rlite.runtime.code import Function


@builtin("cmpfun(f, options = NULL)", ignore=("options",))
def cmpfun(f: Value) -> Value:
    """The function itself: every function is compiled when it is first called."""
    if not isinstance(f, Function):
        raise RError("cannot compile a non-function")
    return f


@builtin(
    "compile(e, env = .GlobalEnv, options = NULL, srcref = NULL)",
    ignore=("env", "options", "srcref"),
)
def compile_(e: Value) -> Value:
    """The expression itself: every expression is compiled when it is first evaluated."""
    return e


@builtin("enableJIT(level)")
def enable_jit(r: Evaluator, level: int) -> Value:
    """Record a level of compiling and give the one before. Code is compiled at every level."""
    previous = r.options.get("compiler.level", 3)
    if level >= 0:
        r.options["compiler.level"] = level
    return previous
