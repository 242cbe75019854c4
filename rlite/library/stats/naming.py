"""Naming a value within an expression."""

from __future__ import annotations

from rlite.library.api import Evaluator, Lazy, Value, builtin
from rlite.runtime.attributes import is_object, set_attr


@builtin("setNames(object = nm, nm)")
def set_names(r: Evaluator, object: Lazy, nm: Value) -> Value:
    """The object with these names."""
    x = object.force()  # R evaluates `nm` first
    return r.call("names<-", x, nm) if is_object(x) or is_object(nm) else set_attr(x, "names", nm)
