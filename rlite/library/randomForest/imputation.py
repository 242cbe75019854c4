"""Filling in missing predictors."""

from __future__ import annotations

from rlite.library.api import Evaluator, Value, builtin
from rlite.runtime.attributes import is_numeric
from rlite.runtime.frames import is_frame
from rlite.runtime.values import RList


@builtin("na.roughfix(object, ...)")
def rough_fix(r: Evaluator, object: Value) -> Value:
    """Fill in missing values with the column's median, or its commonest level."""
    if isinstance(object, RList) and is_frame(object):
        return RList([rough_fix(r, column) for column in object], object.attrs)
    if is_numeric(object):
        typical = r.call("median", object, na_rm=True)
    else:
        typical = r.call("names", r.call("which.max", r.call("table", object)))
    return r.call("[<-", object, r.call("is.na", object), value=typical)
