"""Naming a value within an expression."""

from __future__ import annotations

from rlite.library.api import Evaluator, Value, builtin


@builtin("setNames(object = nm, nm)")
def set_names(r: Evaluator, object: Value, nm: Value) -> Value:
    """The object with these names."""
    return r.call("names<-", object, nm)
