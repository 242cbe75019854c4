"""Locked environments, and bindings that are locked or active."""

from __future__ import annotations

from rlite.library.api import (
    Environment,
    RError,
    Value,
    builtin,
)
from rlite.library.base.environments import variable_name
from rlite.runtime.code import Function
from rlite.runtime.environment import ActiveBinding


def _locks(env: Environment, name: str = "") -> set[str]:
    if name and name not in env:
        raise RError(f'no binding for "{name}"')
    env.locks = env.locks or set()
    return env.locks


@builtin("lockEnvironment(env, bindings = FALSE)", visible=False)
def lock_environment(env: Environment, bindings: bool) -> None:
    """Forbid new variables in an environment, and if asked changes to those in it."""
    _locks(env).update(["", *(env.names() if bindings else ())])


@builtin("environmentIsLocked(env)")
def environment_is_locked(env: Environment) -> bool:
    """Whether no variable may be added to an environment."""
    return "" in (env.locks or ())


@builtin("lockBinding(sym, env)", visible=False)
def lock_binding(sym: Value, env: Environment) -> None:
    """Forbid changes to a variable."""
    name = variable_name(sym)
    _locks(env, name).add(name)


@builtin("unlockBinding(sym, env)", visible=False)
def unlock_binding(sym: Value, env: Environment) -> None:
    """Allow changes to a variable again."""
    name = variable_name(sym)
    _locks(env, name).discard(name)


@builtin("bindingIsLocked(sym, env)")
def binding_is_locked(sym: Value, env: Environment) -> bool:
    """Whether a variable may not be changed."""
    name = variable_name(sym)
    return name in _locks(env, name)


@builtin("makeActiveBinding(sym, fun, env)", visible=False)
def make_active_binding(sym: Value, fun: Function, env: Environment) -> None:
    """Make a variable that calls a function each time it is read or set."""
    env.set(variable_name(sym), ActiveBinding(fun))
    _locks(env)


@builtin("bindingIsActive(sym, env)")
def binding_is_active(sym: Value, env: Environment) -> bool:
    """Whether `makeActiveBinding` made a variable."""
    name = variable_name(sym)
    _locks(env, name)
    return isinstance(env.vars[name], ActiveBinding)
