"""Cross-validated predictions of a tree."""

from __future__ import annotations

import numpy as np

from rlite.estimation.learning.growing import RISK
from rlite.estimation.learning.trees import Grower
from rlite.library.api import Doubles, Evaluator, Integers, RError, Value, builtin
from rlite.library.base.formatting import format_numbers
from rlite.library.rpart import fitting
from rlite.library.rpart.using import variable_names
from rlite.library.stats.matrix_arguments import real_matrix
from rlite.runtime.build import make_call, matrix, named_list
from rlite.runtime.code import Call
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import row_names
from rlite.runtime.values import RList

_DATA_ARGUMENTS = ("data", "weights", "subset", "na.action")


def _grower(r: Evaluator, fit: RList) -> tuple[Grower, RList]:
    """What grew a tree, and its model frame; both are made again from the call."""
    given, env = dict(fit["call"].items()), fit["terms"].attr(".Environment")
    if (frame := fit["model"]) is None:
        named = {"na.action": None} | {k: given[k] for k in _DATA_ARGUMENTS if k in given}
        function = r.find_function("stats::model.frame")
        call = Call(function, (make_call("quote", fit["terms"]), *named.values()), (None, *named))
        frame = fitting.usable_rows(r.eval(call, env))
    parms, cost = (r.eval(given.get(name), env) for name in ("parms", "cost"))
    cases, _, _ = fitting.read_cases(
        frame, fitting.predictors(frame), as_strings(fit["method"])[0], parms or named_list({}),
        None if cost is None else as_doubles(cost),
    )  # fmt: skip
    return Grower(cases, fitting.read_control(fit["control"])), frame


@builtin("xpred.rpart(fit, xval = 10L, cp, return.all = FALSE)")
def held_out_predictions(r: Evaluator, fit: RList, xval: Integers, cp: Doubles | None) -> Value:
    """Each case's prediction by trees grown without its group, with a column for each `cp`."""
    variable_names(fit)
    if cp is None:
        steps = real_matrix(fit["cptable"])[:, 0]
        cp = np.append((1 + steps[0]) / 2, np.sqrt(steps[1:] * steps[:-1]))
    if not len(cp) or np.isnan(cp).any():
        raise RError("invalid 'cp' argument")
    grower, frame = _grower(r, fit)
    groups, tree = fitting.fold_numbers(r, xval, len(grower.data.y)), grower.tree()
    order, values = np.argsort(-cp), np.empty((len(groups), len(cp)))
    values[:, order] = grower.held_out_values(tree, cp[order] * tree.nodes[0, RISK], groups)
    return matrix(values + (fit.attr("ylevels") is not None), row_names(frame), format_numbers(cp))
