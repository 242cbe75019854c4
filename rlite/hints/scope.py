"""Looking at a session's variables without running any R code."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Iterator
from typing import Any

from rlite.library.loader import Autoload
from rlite.runtime.attributes import attr, names_of
from rlite.runtime.code import MISSING, Call, Function, Symbol
from rlite.runtime.environment import Binding, Environment, Owned, Promise
from rlite.runtime.formal import is_formal
from rlite.runtime.values import RList, Value


def scopes(env: Environment | None) -> Iterator[Environment]:
    while env is not None:
        yield env
        env = env.parent


def peek_here(env: Environment, name: str) -> Any:
    """The value bound in `env`; None if there is none, or if code would have to run to get it."""
    bound = env.vars.get(name)
    if isinstance(bound, Autoload):
        return bound.read(env, name)
    if isinstance(bound, Owned) or (isinstance(bound, Promise) and bound.env is None):
        return bound.value
    return None if isinstance(bound, Binding) or bound is MISSING else bound


def peek(env: Environment, name: str) -> Any:
    home = env.where(name)
    return None if home is None else peek_here(home, name)


def peek_function(env: Environment, name: str) -> Function | None:
    values = (peek_here(scope, name) for scope in scopes(env))
    return next((value for value in values if isinstance(value, Function)), None)


def member(x: Value, name: str) -> Any:
    """`x$name` or `x@name`, without dispatch."""
    if isinstance(x, Environment):
        return peek_here(x, name)
    if isinstance(x, RList):
        return x[name]
    return attr(x, name) if is_formal(x) else None


def member_names(x: Value) -> list[str]:
    """What may follow `$`."""
    if isinstance(x, Environment):
        methods = x.parent.names() if is_formal(x) and x.parent is not None else []
        return sorted({*x.names(), *methods})
    names = names_of(x) if isinstance(x, RList) else None
    return [] if names is None else [name for name in names.tolist() if name]


def peek_code(env: Environment, code: Value) -> Any:
    """The value of a name, or of a chain such as `fit$model$y`."""
    if isinstance(code, Symbol):
        return peek(env, code.name)
    if isinstance(code, Call) and code.head in ("$", "@") and len(code.args) == 2:
        return member(peek_code(env, code.args[0]), getattr(code.args[1], "name", code.args[1]))
    return None


def visible_names(env: Environment) -> list[str]:
    """Every name that code in `env` can see, nearest first."""
    return list(dict.fromkeys(name for scope in scopes(env) for name in scope.vars))


def nearest(word: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `word` is clearly a misspelling of; the earliest wins a tie."""

    def plain(name: str) -> str:
        return name.lower().replace("_", ".").replace(" ", ".")

    spellings: dict[str, str] = {}
    for candidate in candidates:
        if candidate != word:
            spellings.setdefault(plain(candidate), candidate)
    if (wanted := plain(word)) in spellings or len(word) < 3:
        return spellings.get(wanted)
    swaps = (
        wanted[:i] + wanted[i + 1] + wanted[i] + wanted[i + 2 :] for i in range(len(wanted) - 1)
    )
    close = [swap for swap in swaps if swap in spellings]
    close = close or difflib.get_close_matches(wanted, spellings, n=1, cutoff=0.81)
    return spellings[close[0]] if close else None
