"""What box plots and strip charts share: a list of samples, given outright or by a formula."""

from __future__ import annotations

from typing import Any, NamedTuple

from rlite.formula.frame import model_frame, readings
from rlite.library.api import Evaluator, Promise, RError, Value
from rlite.runtime.attributes import names_of
from rlite.runtime.code import Call
from rlite.runtime.coerce import as_strings
from rlite.runtime.values import RList


class Samples(NamedTuple):
    groups: RList
    response: str
    factors: str


def samples_by_formula(
    r: Evaluator, formula: Value, source: Promise, subset: Value, na_action: Value, **splitting: Any
) -> Samples:
    """The response, split by every combination of the variables on the right."""
    if not isinstance(formula, Call) or len(formula.args) != 2:
        raise RError("'formula' missing or incorrect")
    data = readings(r, source)[-1]
    if r.call("is.matrix", data):
        data = r.call("as.data.frame", data)
    frame = model_frame(r, formula, data, subset, na_action)
    response, *factors = as_strings(frame.attr("names")).tolist()
    if not factors:
        return Samples(RList(frame.data[:1]), response, "")
    groups = r.call("split", frame.data[0], RList(frame.data[1:]), **splitting)
    return Samples(groups, response, " : ".join(factors))


def group_names(groups: RList) -> Any:
    names = names_of(groups)
    return [str(number + 1) for number in range(len(groups))] if names is None else names
