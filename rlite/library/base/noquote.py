"""Text that prints without quotes."""

from __future__ import annotations

from rlite.library.api import (
    MISSING,
    Dispatch,
    Dots,
    Evaluator,
    Missing,
    Subscripts,
    Value,
    builtin,
    method,
)
from rlite.runtime.attributes import attr, inherits, names_of, set_attr
from rlite.runtime.build import boxed, strings
from rlite.runtime.values import Vector


@builtin("noquote(obj, right = FALSE)")
def noquote(obj: Value, right: bool) -> Value:
    """Mark strings so that they print without quotes."""
    if inherits(obj, "noquote"):
        return obj
    classes = [*boxed(obj).classes, "noquote"] if obj is not None else ["noquote"]
    names = [""] * (len(classes) - 1) + ["right"] if right else None
    return set_attr(obj, "class", strings(classes, names))


@method("print.noquote(x, quote = FALSE, right = FALSE, ...)", visible=False)
def print_noquote(r: Evaluator, x: Vector, quote: bool, right: bool | Missing, dots: Dots) -> Value:
    """Show strings without quotes."""
    if right is MISSING:
        names = names_of(attr(x, "class"))
        right = names is not None and "right" in names.tolist()
    plain = set_attr(x, "class", strings([each for each in x.classes if each != "noquote"]))
    r.call("print", plain, dots, quote=quote, right=right)
    return x


@method("`[.noquote`(x, ...)", aliases=("[.listof", "[.simple.list"))
def subset_noquote(dispatch: Dispatch, x: Vector, dots: Subscripts) -> Value:
    """Part of a vector or list, of the same class, so that it prints as the whole does."""
    return set_attr(dispatch.next(x, dots), "class", x.attr("class"))


@method("c.noquote(..., recursive = FALSE)")
def concatenate_noquote(r: Evaluator, dots: Dots, recursive: bool) -> Value:
    """Join vectors that print without quotes."""
    plain = Dots([set_attr(x, "class", None) for x in dots], dots.names)
    return noquote(r.call("c", plain, recursive=recursive), False)


@method("as.matrix.noquote(x, ...)")
def noquote_as_matrix(dispatch: Dispatch, x: Vector, dots: Dots) -> Value:
    """A matrix that still prints without quotes."""
    return noquote(dispatch.next(x, dots), False)
