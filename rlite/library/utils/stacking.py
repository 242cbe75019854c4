"""Several vectors as one column with a factor that tells them apart, and back."""

from __future__ import annotations

import numpy as np

from rlite.library.api import (
    Caller,
    Dots,
    Evaluator,
    Lazy,
    Missing,
    RError,
    Value,
    generic,
    method,
    warn,
)
from rlite.library.base.factors import factor_in_given_order
from rlite.library.base.frame_building import data_frame
from rlite.library.base.frame_scopes import selected_columns
from rlite.runtime.attributes import attr, inherits
from rlite.runtime.build import boxed, string_array
from rlite.runtime.code import Call
from rlite.runtime.combine import combine
from rlite.runtime.factors import drop_unused_levels
from rlite.runtime.frames import as_environment
from rlite.runtime.subset import take
from rlite.runtime.values import RList, Vector, length

generic(__name__, "stack(x, ...)")
generic(__name__, "unstack(x, ...)")


@method("stack.default(x, drop = FALSE, ...)")
def stack(r: Evaluator, x: Vector, drop: bool) -> RList:
    """A data frame with the vectors of a list in one column, and their names in another."""
    if x.names is None:
        raise RError("arguments imply differing number of rows: the elements of 'x' need names")
    pairs = [
        (name, item)
        for name, item in zip(x.names.tolist(), x.elements(), strict=True)
        if isinstance(vector := boxed(item), Vector) and set(vector.attrs or ()) <= {"names"}
    ]
    if not pairs:
        raise RError("at least one vector element is required")
    if len(pairs) < len(x):
        warn("non-vector elements will be ignored" if not inherits(x, "data.frame") else
             "non-vector columns will be ignored")  # fmt: skip
    sources = factor_in_given_order(string_array([name for name, _ in pairs]))
    origin = take(sources, np.repeat(np.arange(len(pairs)), [length(item) for _, item in pairs]))
    values = combine([item for _, item in pairs], recursive=True)
    columns = Dots([values, drop_unused_levels(origin) if drop else origin], ("values", "ind"))
    return data_frame(r, columns)


@method("stack.data.frame(x, select, drop = FALSE, ...)")
def stack_frame(
    r: Evaluator, caller: Caller, x: RList, select: Lazy | Missing, drop: bool
) -> RList:
    """Stack the columns of a data frame, or those in `select`."""
    return stack(r, r.call("[", x, selected_columns(r, select, x.names, caller)), drop)


@method("unstack.default(x, form, ...)", aliases=("unstack.data.frame",))
def unstack(r: Evaluator, x: RList, form: Value | Missing) -> Value:
    """Split `values ~ groups` into a data frame, or a list if the groups differ in size."""
    formula = r.call("formula", x) if isinstance(form, Missing) else form
    if not isinstance(formula, Call) or len(formula.args) != 2:
        raise RError("'form' must be a two-sided formula")
    scope = as_environment(x, attr(formula, ".Environment"))
    parts = r.call("split", *(r.eval(side, scope) for side in formula.args))
    parts = parts.like([part if length(part) else None for part in parts], parts.attrs)
    is_even = len(parts) > 1 and len(set(map(length, parts.data))) == 1
    return r.call("as.data.frame", parts) if is_even else parts
