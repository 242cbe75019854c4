"""Reading variables for compiled code, which may leave a vector in its `Owned` box."""

from __future__ import annotations

from typing import Any

from rlite.runtime.attributes import is_object
from rlite.runtime.code import MISSING
from rlite.runtime.environment import INDIRECT, UNBOUND, Environment, Owned, Promise, is_missing


def peek(env: Environment, name: str) -> Any:
    """A variable's value, or its `Owned` box, for a reader that will not keep it."""
    scope: Any = env
    while scope is not None:
        if name in scope.vars:
            value = scope.vars[name]
            if type(value) in INDIRECT and type(value) is not Owned:
                return value.read(scope, name)
            return value
        scope = scope.parent
    return UNBOUND.read(env, name)


def missing_or_value(env: Environment, name: str) -> Any:
    """A variable as a subscript, where a missing argument counts as an empty one."""
    return MISSING if is_missing(env.vars.get(name)) else env.lookup(name)


def settled(env: Environment, name: str) -> Any:
    """A function's variable. An argument's value takes the place of its promise."""
    bound = env.vars.get(name, UNBOUND)
    value = bound.read(env, name)
    if type(bound) is Promise and env.vars.get(name) is bound and env.locks is None:
        env.vars[name] = value
    return value


def borrowed(x: Any) -> Any:
    """A peeked value for a builtin that keeps nothing, unless a method could be called on it."""
    if type(x) is not Owned:
        return x
    return x.share() if is_object(x.value) and x.value.classes != ("data.frame",) else x.value


def shared(x: Any) -> Any:
    return x.share() if type(x) is Owned else x
