"""Single numbers out of settings and the components of fits."""

from __future__ import annotations

from rlite.runtime.coerce import as_doubles
from rlite.runtime.errors import RError
from rlite.runtime.values import Value, length


def number(x: Value) -> float:
    """The first element, as a number."""
    if type(x) is float or type(x) is int:
        return float(x)
    if not length(x):
        raise RError("argument is of length zero")
    return float(as_doubles(x)[0])
