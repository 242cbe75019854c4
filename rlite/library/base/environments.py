"""Environments and the variables in them."""

from __future__ import annotations

from typing import Any

from rlite.library.api import (
    MISSING,
    Caller,
    Environment,
    Evaluator,
    Lazy,
    LazyDots,
    LazyValue,
    Missing,
    Promise,
    Quoted,
    RError,
    Strings,
    Value,
    builtin,
    define,
    method,
    warn,
)
from rlite.library.loader import search_path
from rlite.runtime.attributes import attr, mode_of
from rlite.runtime.build import boxed, name_attrs, strings
from rlite.runtime.code import Closure, Function, Symbol
from rlite.runtime.coerce import as_doubles, as_items, as_strings
from rlite.runtime.collation import text_key
from rlite.runtime.evaluator import current
from rlite.runtime.frames import as_environment
from rlite.runtime.listing import Unhashed, listed_names
from rlite.runtime.values import Character, RList, type_of

_MOST_UNHASHED = 100  # R hashes a longer list, which changes the order that lists its variables

define(__name__, ".GlobalEnv", LazyValue(lambda: current().global_env))
define(__name__, ".BaseNamespaceEnv", LazyValue(lambda: current().base_env))


def search_name(env: Environment) -> str:
    """How `search` lists an environment."""
    label = env.label or ""
    return {"R_GlobalEnv": ".GlobalEnv", "base": "package:base"}.get(label, label)


@builtin("as.environment(x)", dispatch=True, aliases=("pos.to.env",))
def to_environment(r: Evaluator, caller: Caller, x: Value) -> Environment:
    """An environment, from a list, or from a position or name on the search path."""
    if isinstance(x, Environment):
        return x
    if isinstance(x, RList):
        return Unhashed(r.empty_env, dict(reversed(as_environment(x, None).vars.items())))
    if x is None:
        raise RError("using 'as.environment(NULL)' is defunct")
    path = search_path(r)
    if isinstance(boxed(x), Character):
        name = as_strings(x)[0]
        for env in path:
            if search_name(env) == name:
                return env
        raise RError(f'no item called "{name}" on the search list')
    if type_of(x) not in ("double", "integer"):
        raise RError("invalid object for 'as.environment'")
    position = as_doubles(x)[0]
    if position != -1 and not 1 <= position <= len(path):
        raise RError("invalid 'pos' argument")
    return caller if position == -1 else path[int(position) - 1]


def _scope(r: Evaluator, caller: Environment, envir: Value, pos: Value) -> Environment:
    if type(envir) is Environment:
        return envir
    if envir is MISSING and pos == -1:
        return caller
    return to_environment(r, caller, pos if envir is MISSING else envir)


@builtin("new.env(hash = TRUE, parent = parent.frame(), size = 29L)", ignore=("size",))
def new_env(hash: bool, parent: Environment) -> Environment:
    """A new, empty environment."""
    return Environment(parent) if hash else Unhashed(parent)


@builtin("globalenv()")
def globalenv(r: Evaluator) -> Environment:
    """The workspace."""
    return r.global_env


@builtin("topenv(envir = parent.frame(), matchThisEnv = NULL)")
def topenv(r: Evaluator, envir: Environment) -> Environment:
    """The nearest enclosing environment that is the workspace or a package."""
    scope: Environment | None = envir
    while scope is not None and scope.label is None:
        scope = scope.parent
    return r.global_env if scope is None or scope is r.empty_env else scope


@builtin("baseenv()")
def baseenv(r: Evaluator) -> Environment:
    """The environment of the base package."""
    return r.base_env


@builtin("emptyenv()")
def emptyenv(r: Evaluator) -> Environment:
    """The environment that has no variables and no parent."""
    return r.empty_env


@builtin("environment(fun = NULL)")
def environment(r: Evaluator, caller: Caller, fun: Value) -> Any:
    """The environment of a function or a formula, or else the current one."""
    if fun is None:
        return caller
    if isinstance(fun, Closure):
        return fun.env
    if isinstance(fun, Function) and fun.kind == "closure":
        homes = getattr(r, "namespaces", {}).values()
        return next((home for home in homes if getattr(fun, "name", "") in home), None)
    return attr(fun, ".Environment")


@builtin("`environment<-`(fun, value)")
def set_environment(fun: Value, value: Environment | None) -> Value:
    """Set the environment of a function or a formula."""
    if not isinstance(fun, Closure):
        return boxed(fun).with_attrs({".Environment": value})
    if value is None:
        raise RError("use of NULL environment is defunct")
    return Closure(fun.definition, value, fun.attrs)


@builtin("environmentName(env)")
def environment_name(env: Value) -> Any:
    """The name of the workspace, a package or another named environment."""
    if not isinstance(env, Environment):
        return strings([])
    return env.label.removeprefix("namespace:") if env.label else env.attr("name") or ""


@builtin("parent.env(env)")
def parent_env(env: Environment) -> Environment:
    """The environment that encloses another."""
    if env.parent is None:
        raise RError("the empty environment has no parent")
    return env.parent


@builtin("`parent.env<-`(env, value)")
def set_parent_env(env: Environment, value: Environment) -> Environment:
    """Set the environment that encloses another."""
    scope: Environment | None = value
    while scope is not None and scope is not env:
        scope = scope.parent
    if scope is env:
        raise RError("an environment cannot enclose itself")
    env.parent = value
    return env


@builtin(
    "assign(x, value, pos = -1, envir, inherits = FALSE, immediate = TRUE)",
    visible=False,
    ignore=("immediate",),
)
def assign(
    r: Evaluator,
    caller: Caller,
    x: Value,
    value: Value,
    pos: Value,
    envir: Value | Missing,
    inherits: bool,
) -> Value:
    """Give a value to the variable that a string names."""
    name, env = variable_name(x), _scope(r, caller, envir, pos)
    if inherits:
        env = env.where(name) or r.global_env
    env.set(name, value)
    return value


@builtin(
    "delayedAssign(x, value, eval.env = parent.frame(1), assign.env = parent.frame(1))",
    visible=False,
)
def delayed_assign(x: str, value: Quoted, eval_env: Environment, assign_env: Environment) -> None:
    """Bind a name to an expression that is evaluated on first use."""
    assign_env.set(x, Promise(value, eval_env))


def variable_name(x: Value) -> str:
    if type(x) is str and x:
        return x
    if (
        not isinstance(boxed(x), (Character, Symbol))
        or not len(names := as_strings(x))
        or not names[0]
    ):
        raise RError("invalid first argument")
    if len(names) > 1:
        raise RError("first argument has length > 1")
    return str(names[0])


def _home(env: Environment, name: str, mode: str, inherits: bool) -> Environment | None:
    """The nearest environment with a variable of this name and mode."""
    scope: Environment | None = env
    wanted = "numeric" if mode in ("integer", "double") else mode
    while scope is not None:
        if name in scope and (mode == "any" or mode_of(scope.get(name)) == wanted):
            return scope
        scope = scope.parent if inherits else None
    return None


@builtin('get(x, pos = -1L, envir, mode = "any", inherits = TRUE)')
def get(
    r: Evaluator,
    caller: Caller,
    x: Value,
    pos: Value,
    envir: Value | Missing,
    mode: str,
    inherits: bool,
) -> Any:
    """The value of the variable that a string names."""
    name = variable_name(x)
    home = _home(_scope(r, caller, envir, pos), name, mode, inherits)
    if home is None:
        of_mode = "" if mode == "any" else f" of mode '{mode}' was"
        raise RError(f"object '{name}'{of_mode} not found", classes=("getvarError",))
    return home.lookup(name)


@builtin('get0(x, envir = parent.frame(), mode = "any", inherits = TRUE, ifnotfound = NULL)')
def get0(x: Value, envir: Environment, mode: str, inherits: bool, ifnotfound: Lazy) -> Any:
    """As `get`, with a value to give if there is no such variable."""
    name = variable_name(x)
    home = _home(envir, name, mode, inherits)
    return ifnotfound.force() if home is None else home.lookup(name)


@builtin('mget(x, envir = parent.frame(), mode = "any", ifnotfound, inherits = FALSE)')
def mget(
    x: Strings, envir: Environment, mode: str, ifnotfound: Value | Missing, inherits: bool
) -> RList:
    """A list of the values of several variables."""
    values = []
    for place, name in enumerate(x):
        home = _home(envir, name, mode, inherits)
        if home is None and ifnotfound is MISSING:
            raise RError(f"value for ‘{name}’ not found", None)
        spare = as_items(ifnotfound)
        values.append(spare[place % len(spare)] if home is None else home.lookup(name))
    return RList(values, name_attrs(x))


@builtin('exists(x, where = -1, envir, frame, mode = "any", inherits = TRUE)')
def exists(
    r: Evaluator,
    caller: Caller,
    x: Value,
    where: Value,
    envir: Value | Missing,
    mode: str,
    inherits: bool,
) -> bool:
    """Whether there is a variable of the name that a string gives."""
    return _home(_scope(r, caller, envir, where), variable_name(x), mode, inherits) is not None


@builtin(
    "rm(..., list = character(), pos = -1, envir, inherits = FALSE)",
    visible=False,
    aliases=("remove",),
)
def remove(
    r: Evaluator,
    caller: Caller,
    dots: LazyDots,
    list: Strings,
    pos: Value,
    envir: Value | Missing,
    inherits: bool,
) -> None:
    """Remove variables."""
    if not all(isinstance(dot.expr, (Symbol, str)) for dot in dots):
        raise RError("... must contain names or character strings")
    env = _scope(r, caller, envir, pos)
    for name in (*(as_strings(dot.expr)[0] for dot in dots), *list):
        if (home := _home(env, name, "any", inherits)) is None:
            warn(f"object '{name}' not found")
        elif home.label is not None and home.label.startswith(("base", "package:", "namespace:")):
            raise RError("cannot remove bindings from a locked environment")
        else:
            home.remove(name)


def variable_names(env: Environment, all_names: bool, sort: bool) -> list[str]:
    names = sorted(env.names(), key=text_key()) if sort else listed_names(env)
    return [name for name in names if all_names or name[0] != "."]


@builtin(
    "ls(name, pos = -1L, envir, all.names = FALSE, pattern, sorted = TRUE)", aliases=("objects",)
)
def ls(
    r: Evaluator,
    caller: Caller,
    name: Value | Missing,
    pos: Value,
    envir: Value | Missing,
    all_names: bool,
    pattern: str | None,
    sorted: bool,
) -> Value:
    """The names of the variables in an environment."""
    env = _scope(r, caller, envir, pos if name is MISSING else name)
    names = strings(variable_names(env, all_names, sorted))
    return names if pattern is None else r.call("grep", pattern, names, value=True)


@method("as.list.environment(x, all.names = FALSE, sorted = FALSE, ...)")
def environment_as_list(x: Environment, all_names: bool, sorted: bool) -> RList:
    """The variables of an environment, as a list."""
    names = [name for name in variable_names(x, all_names, sorted) if name != "..."]
    return RList([x.get(name) for name in names], name_attrs(names or None))


@builtin("list2env(x, envir = NULL, parent = parent.frame(), hash, size)", ignore=("hash", "size"))
def list2env(x: RList, envir: Environment | None, parent: Environment) -> Environment:
    """Make each element of a list a variable, in a new or a given environment."""
    if not all(name for name, _ in x.items()):
        raise RError("names(x) must be a character vector of the same length as x")
    env = envir or (Environment if len(x) > _MOST_UNHASHED else Unhashed)(parent)
    for name, value in x.items():
        env.set(name, value)
    return env
