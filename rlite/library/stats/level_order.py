"""Ordering the levels of a factor."""

from __future__ import annotations

from rlite.library.api import (
    Dots,
    Evaluator,
    RError,
    Value,
    generic,
    method,
)
from rlite.library.base.factors import as_factor, with_levels
from rlite.library.base.grouping import (
    tapply,
)
from rlite.runtime.attributes import inherits
from rlite.runtime.build import boxed, string_array
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_integers, as_strings
from rlite.runtime.factors import is_factor, levels_of
from rlite.runtime.values import NA, Character, Integer, length

generic(__name__, "relevel(x, ref, ...)")
generic(__name__, "reorder(x, ...)")


@method("relevel.default(x, ref, ...)", aliases=("relevel.factor",))
def relevel(x: Value, ref: Value) -> Integer:
    """Make one level of a factor the first, which models take as the baseline."""
    if not is_factor(x) or inherits(x, "ordered"):
        kind = "unordered" if is_factor(x) else "(unordered)"
        raise RError(f"'relevel' only for {kind} factors")
    if length(ref) != 1:
        raise RError("'ref' must be of length one")
    levels = levels_of(x).tolist()
    if isinstance(boxed(ref), Character):
        if (name := as_strings(ref)[0]) not in levels:
            raise RError(f"'{name}' must be an existing level")
        place = levels.index(name)
    elif not 0 <= (place := int(as_integers(ref)[0]) - 1) < len(levels):
        raise RError(f"ref = {place + 1} must be in 1L:{len(levels)}")
    return with_levels(as_factor(x), string_array([levels.pop(place), *levels]))


@method("reorder.default(x, X, FUN = mean, ..., order = is.ordered(x), decreasing = FALSE)")
def reorder(
    r: Evaluator,
    x: Value,
    X: Value,
    fun: Function,
    dots: Dots,
    order: bool,
    decreasing: bool,
) -> Integer:
    """Sort the levels of a factor by a statistic of another variable."""
    group = as_factor(x)
    scores = tapply(r, X, group, fun, dots, NA, True)
    places = as_integers(r.call("order", scores, decreasing=decreasing)) - 1
    return with_levels(group, levels_of(group)[places], order).with_attrs({"scores": scores})
