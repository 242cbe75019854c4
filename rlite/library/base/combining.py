"""Making vectors and lists from their parts."""

from __future__ import annotations

from rlite.library.api import Dots, Evaluator, RError, Value, builtin
from rlite.runtime.attributes import attr, inherits
from rlite.runtime.build import argument_labels, filled
from rlite.runtime.coerce import as_doubles
from rlite.runtime.combine import combine
from rlite.runtime.runs import runs_of
from rlite.runtime.values import VECTOR_TYPES, Expression, Integer, Pairlist, RList, length


def dots_list(dots: Dots) -> RList:
    """`list(...)`."""
    names = dots.names
    return RList(dots.values, None if names is None else {"names": argument_labels(names)})


@builtin("c(..., recursive = FALSE, use.names = TRUE)", dispatch=True)
def concatenate(dots: Dots, recursive: bool, use_names: bool) -> Value:
    """Join values into one vector, of the simplest type that holds them all."""
    return combine(dots.values, dots.names, recursive, use_names)


@builtin("list(...)")
def make_list(dots: Dots) -> RList:
    """A list of the arguments."""
    return dots_list(dots)


@builtin("pairlist(...)")
def pairlist(dots: Dots) -> Value:
    """A list of the kind that holds a function's formals."""
    return Pairlist(dots.values, dots_list(dots).attrs) if len(dots) else None


def _factor_leaves(x: Value, recursive: bool) -> list[Value] | None:
    """The elements of a list if they are all factors."""
    if not isinstance(x, RList):
        return [x] if inherits(x, "factor") else None
    leaves: list[Value] = []
    for item in x.data:
        inner = None if isinstance(item, RList) and not recursive else _factor_leaves(item, True)
        if inner is None:
            return None
        leaves += inner
    return leaves


@builtin("unlist(x, recursive = TRUE, use.names = TRUE)", dispatch=True)
def unlist(r: Evaluator, x: Value, recursive: bool, use_names: bool) -> Value:
    """Join the elements of a list into one vector."""
    if not isinstance(x, RList) or isinstance(x, Expression):
        return x
    if (runs := runs_of(x)) and len(runs.joined) and (not use_names or x.names is None):
        return runs.joined
    joined = combine(x.data, x.names, recursive, use_names)
    if isinstance(joined, Integer) and (factors := _factor_leaves(x, recursive)):
        merged = r.call("c.factor", *factors)
        names = attr(joined, "names")
        return merged.with_attrs({"names": names, "class": "factor"})
    return joined


@builtin('vector(mode = "logical", length = 0L)')
def vector(mode: str, length_: Value) -> Value:
    """A vector of a mode and length, filled with zeros, empty strings or NULL."""
    cls = VECTOR_TYPES.get("double" if mode == "numeric" else mode)
    if cls is None:
        raise RError(f"vector: cannot make a vector of mode '{mode}'.")
    count = length_
    if type(count) is not float and type(count) is not int:
        count = float(as_doubles(length_)[0]) if length(length_) == 1 else -1
    if not count > -1:
        raise RError("invalid 'length' argument")
    return filled(cls, count, None if issubclass(cls, RList) else "" if mode == "character" else 0)


def _declare_constructor(mode: str) -> None:
    @builtin(f"{mode}(length = 0L)")
    def constructor(length: Value) -> Value:
        """A vector of this type, filled with zeros, FALSE or empty strings."""
        return vector(mode, length)


for _mode in ("logical", "integer", "numeric", "double", "character", "raw"):
    _declare_constructor(_mode)
