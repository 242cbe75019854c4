"""Hash tables, whose keys may be any values."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from rlite.library.api import (
    Console,
    Environment,
    Evaluator,
    Invisible,
    RError,
    Value,
    builtin,
    method,
)
from rlite.runtime.attributes import inherits
from rlite.runtime.build import boxed, class_attr
from rlite.runtime.code import Function
from rlite.runtime.identity import identical
from rlite.runtime.values import Atomic, RList, type_of

# A table is an environment, so that it changes in place and can be saved. Each variable is a list
# of the pairs of key and value whose keys have one digest.


def _content(key: Value) -> Hashable:
    """Equal for identical keys; NaN is left out, and 0 stands for -0."""
    vector = boxed(key)
    if isinstance(vector, RList):
        return tuple(map(_content, vector))
    if isinstance(vector, Atomic):
        return tuple(item or 0 for item in vector.data.tolist() if item == item)
    return type_of(key)


def _store(h: Any) -> Environment:
    if not inherits(h, "hashtab"):
        raise RError("not a proper hash table object")
    return h.data[0]


def _pairs(h: Value) -> list[RList]:
    store = _store(h)
    return [pair for name in store.names() for pair in store.get(name)]


def _others(h: Value, key: Value) -> tuple[str, list[RList], RList | None]:
    """A key's digest, the pairs that merely share it, and its own pair."""
    store, digest = _store(h), repr(_content(key))
    pairs = store.get(digest).data if digest in store else []
    own = next((pair for pair in pairs if identical(pair.data[0], key)), None)
    return digest, [pair for pair in pairs if pair is not own], own


@builtin('hashtab(type = "identical", size)', ignore=("size",))
def hash_table(r: Evaluator) -> RList:
    """A new table from keys, which may be any values, to values. It is changed in place."""
    return RList([Environment(r.empty_env)], {"class": class_attr("hashtab")})


@builtin("gethash(h, key, nomatch = NULL)", aliases=("[[.hashtab",))
def get_hash(h: Value, key: Value, nomatch: Value) -> Any:
    """The value for a key, or `nomatch`."""
    pair = _others(h, key)[2]
    return nomatch if pair is None else pair.data[1]


@builtin("sethash(h, key, value)", visible=False)
def set_hash(h: Value, key: Value, value: Value) -> Value:
    """Give a key a value."""
    digest, others, _ = _others(h, key)
    _store(h).set(digest, RList([*others, RList([key, value])]))
    return value


@method("`[[<-.hashtab`(h, key, value)")
def assign_hash(h: Value, key: Value, value: Value) -> Value:
    """Give a key a value."""
    set_hash(h, key, value)
    return h


@builtin("remhash(h, key)")
def remove_hash(h: Value, key: Value) -> Invisible:
    """Remove a key; say whether it was there."""
    digest, others, own = _others(h, key)
    if others:
        _store(h).set(digest, RList(others))
    elif own is not None:
        _store(h).remove(digest)
    return Invisible(own is not None)


@builtin("numhash(h)", aliases=("length.hashtab",))
def count_hash(h: Value) -> int:
    """How many keys a hash table has."""
    return len(_pairs(h))


@builtin("maphash(h, FUN)", visible=False)
def map_hash(r: Evaluator, h: Value, fun: Function) -> None:
    """Call a function on each key and its value, in no set order."""
    for pair in _pairs(h):
        r.call(fun, *pair.data)


@builtin("clrhash(h)", visible=False)
def clear_hash(h: Value) -> None:
    """Remove every key."""
    for name in list(_store(h).names()):
        _store(h).remove(name)


@builtin("is.hashtab(x)")
def is_hash_table(x: Value) -> bool:
    """Whether a value came from `hashtab`."""
    return inherits(x, "hashtab")


@method("print.hashtab(x, ...)", visible=False)
def print_hash_table(out: Console, x: Value) -> Value:
    """Show how many keys a hash table has."""
    out.line(f'<hashtable {id(_store(x)):#x}: count={count_hash(x)}, type="identical">')
    return x
