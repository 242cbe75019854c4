"""Naming a value within an expression."""

from __future__ import annotations

from rlite.library.api import Evaluator, Value, builtin
from rlite.runtime.attributes import is_object, set_attr


@builtin("setNames(object = nm, nm)")
def set_names(r: Evaluator, object: Value, nm: Value) -> Value:
    """The object with these names."""
    if is_object(object) or is_object(nm):
        return r.call("names<-", object, nm)
    return set_attr(object, "names", nm)
