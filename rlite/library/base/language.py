"""Code as data: quoting, building and evaluating it."""

from __future__ import annotations

from typing import Any

from rlite.interpreter.dispatch import written_argument
from rlite.interpreter.sites import dots_of
from rlite.library.api import (
    MISSING,
    Caller,
    Dots,
    Environment,
    Evaluator,
    Lazy,
    LazyDots,
    Missing,
    Promise,
    Quoted,
    RError,
    Value,
    builtin,
)
from rlite.library.base.combining import dots_list
from rlite.runtime.build import boxed, make_call, strings
from rlite.runtime.code import DOTS, Call, Symbol
from rlite.runtime.coerce import as_items, list_to_call
from rlite.runtime.environment import Frame, expression_of
from rlite.runtime.errors import Return
from rlite.runtime.frames import as_environment
from rlite.runtime.values import Character, Expression, Pairlist, RList, type_of


class ExitCode:
    """What `on.exit` recorded in code that `eval` or `local` is running, by environment."""

    def __init__(self) -> None:
        self.pending: dict[Environment, list[Value]] = {}


@builtin("quote(expr)")
def quote(expr: Quoted) -> Value:
    """An expression, not evaluated."""
    return expr


@builtin("expression(...)")
def expression(dots: LazyDots) -> Value:
    """A vector of expressions, not evaluated."""
    return Expression([dot.expr for dot in dots], dots_list(dots).attrs)


@builtin("alist(...)")
def alist(dots: LazyDots) -> Value:
    """A list of unevaluated arguments, which may be empty."""
    return RList([dot.expr for dot in dots], dots_list(dots).attrs)


def substituted(expr: Value, env: Environment) -> Value:
    """`expr` with each name that `env` binds replaced by its value, or its promise's code."""
    if isinstance(expr, Symbol):
        bound = env.vars.get(expr.name, MISSING)
        if bound is MISSING or isinstance(bound, Dots):
            return expr
        if isinstance(bound, Promise):
            return bound.expr
        written = written_argument(env, expr.name) if isinstance(env, Frame) else MISSING
        return env.get(expr.name) if written is MISSING else written
    if not isinstance(expr, Call):
        return expr
    items: list[tuple[str | None, Value]] = []
    for name, arg in expr.items():
        if arg is DOTS and "..." in env:
            items += [(tag, expression_of(dot)) for tag, dot in dots_of(env).items()]
        else:
            items.append((name, substituted(arg, env)))
    names = tuple(name for name, _ in items)
    return Call(substituted(expr.function, env), [arg for _, arg in items], names, expr.attrs)


@builtin("substitute(expr, env)")
def substitute(r: Evaluator, caller: Caller, expr: Quoted, env: Value | Missing) -> Value:
    """An expression with variables replaced; in a function, by what the caller wrote for them."""
    scope = (
        caller if env is MISSING else as_environment(env, None) if isinstance(env, RList) else env
    )
    if scope is not None and not isinstance(scope, Environment):
        raise RError("invalid environment specified")
    if scope is None or scope is r.global_env:
        return expr
    if expr is DOTS and "..." in scope:
        return next((expression_of(dot) for dot in dots_of(scope)), None)
    return substituted(expr, scope)


@builtin("bquote(expr, where = parent.frame(), splice = FALSE)")
def bquote(r: Evaluator, caller: Caller, expr: Quoted, where: Value, splice: bool) -> Value:
    """An expression, with each part in `.()` replaced by its value."""
    env = evaluation_scope(r, where, caller)

    def fill(part: Value) -> Value:
        if isinstance(part, Pairlist):
            return Pairlist(list(map(fill, part.data)), part.attrs)
        if not isinstance(part, Call):
            return part
        if part.head == ".":
            return r.eval(part.args[0], env)
        items: list[tuple[str | None, Value]] = []
        for name, arg in part.items():
            if splice and isinstance(arg, Call) and arg.head == "..":
                spliced = r.call("as.list", r.eval(arg.args[0], env))
                items += [(tag or None, item) for tag, item in spliced.items()]
            else:
                items.append((name, fill(arg)))
        return Call(fill(part.function), [arg for _, arg in items], tuple(n for n, _ in items))

    return fill(expr)


def evaluation_scope(r: Evaluator, envir: Value, enclos: Environment) -> Environment:
    """The environment that `eval` makes of a list, a frame number or an environment."""
    if isinstance(envir, Environment):
        return envir
    if envir is None or isinstance(envir, RList):
        return as_environment(envir or RList([]), enclos)
    if type_of(envir) not in ("double", "integer"):
        raise RError(f"invalid 'envir' argument of type '{type_of(envir)}'")
    if len(boxed(envir)) != 1:
        raise RError("invalid 'envir' argument of length " + str(len(boxed(envir))))
    return r.apply(r.find_function("sys.frame"), (envir,), env=enclos)


def evaluate(r: Evaluator, expr: Value, env: Environment) -> Value:
    """Evaluate code as a function's body would be: `return` ends it, and `on.exit` follows it."""
    if not isinstance(expr, (Call, Expression)):
        return r.eval(expr, env)
    pending = r.state(ExitCode).pending
    outer, pending[env] = pending.get(env), []
    try:
        value = None
        for part in expr.data if isinstance(expr, Expression) else (expr,):
            value = r.eval(part, env)
        return value
    except Return as jump:
        if jump.env is not env:
            raise
        return jump.value
    finally:
        code, visible = pending.pop(env), r.visible
        if outer is not None:
            pending[env] = outer
        for part in code:
            r.eval(part, env)
        r.visible = visible


@builtin("eval(expr, envir = parent.frame(), enclos = parent.frame())", visible=None)
def eval_(r: Evaluator, expr: Value, envir: Value, enclos: Environment | None) -> Value:
    """The value of an expression in an environment, or among a list's elements."""
    return evaluate(r, expr, evaluation_scope(r, envir, enclos or r.base_env))


@builtin("evalq(expr, envir = parent.frame(), enclos = parent.frame())", visible=None)
def evalq(r: Evaluator, expr: Quoted, envir: Value, enclos: Environment | None) -> Value:
    """As `eval`, but the expression is quoted."""
    return eval_(r, expr, envir, enclos)


@builtin("eval.parent(expr, n = 1)", visible=None)
def eval_parent(r: Evaluator, caller: Caller, expr: Value, n: int) -> Value:
    """The value of an expression where the running function was called."""
    return evaluate(r, expr, r.apply(r.find_function("parent.frame"), (n,), env=caller))


@builtin("local(expr, envir = new.env())", visible=None)
def local(r: Evaluator, caller: Caller, expr: Quoted, envir: Value | Missing) -> Value:
    """Run code in an environment of its own."""
    env = Environment(caller) if envir is MISSING else evaluation_scope(r, envir, caller)
    return evaluate(r, expr, env)


@builtin("withVisible(x)")
def with_visible(r: Evaluator, x: Lazy) -> Any:
    """A value, and whether the top level would print it."""
    r.visible = True
    return {"value": x.force(), "visible": r.visible}


@builtin("call(name, ...)")
def call(name: Value, dots: Dots) -> Value:
    """An unevaluated call to the function of a name."""
    if not isinstance(name, str):
        raise RError("first argument must be a character string")
    return Call(Symbol(name), dots.values, dots.names)


@builtin("as.call(x)", dispatch=True)
def as_call(x: Value) -> Value:
    """A call, from a list of its function and arguments."""
    if isinstance(x, Call):
        return x
    if not isinstance(x, RList):
        raise RError("invalid argument list")
    return list_to_call(x)


def _names_in(expr: Value, functions: bool) -> list[str]:
    if isinstance(expr, Symbol):
        return [expr.name] if expr.name else []
    if not isinstance(expr, (Call, Expression)):
        return []
    parts = as_items(expr)[isinstance(expr, Call) and not functions :]
    return [name for part in parts for name in _names_in(part, functions)]


@builtin("all.names(expr, functions = TRUE, max.names = -1L, unique = FALSE)")
def all_names(expr: Value, functions: bool, max_names: int, unique: bool) -> Character:
    """The names that an expression mentions."""
    names = _names_in(expr, functions)
    return strings(
        (list(dict.fromkeys(names)) if unique else names)[: None if max_names < 0 else max_names]
    )


@builtin("all.vars(expr, functions = FALSE, max.names = -1L, unique = TRUE)")
def all_vars(expr: Value, functions: bool, max_names: int, unique: bool) -> Character:
    """The variables that an expression or a formula mentions."""
    return all_names(expr, functions, max_names, unique)


@builtin("enquote(cl)")
def enquote(cl: Value) -> Value:
    """A call that evaluates to the given expression."""
    return make_call(make_call("::", Symbol("base"), Symbol("quote")), cl)
