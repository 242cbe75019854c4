"""The scores of models for a categorical response."""

from __future__ import annotations

import numpy as np

from rlite.estimation.regression.ordinal import free_parameters
from rlite.formula.design import Design
from rlite.formula.matrices import as_columns, axis_labels
from rlite.library.api import Evaluator, Value, method, not_supported
from rlite.library.MASS.polr_methods import ordinal_model
from rlite.runtime.build import matrix
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.values import Array, RList, length


def _check_unweighted(weights: Array) -> None:
    if (weights != 1).any():
        raise not_supported("a weighted ordinal or multinomial fit")


@method("estfun.polr(x, ...)")
def estfun_polr(x: RList) -> Value:
    """Each case's contribution to the estimating equations of an ordinal model."""
    model, cuts = ordinal_model(x), x["zeta"]
    _check_unweighted(model.weights)
    scores = model.scores(np.append(x["coefficients"].data, free_parameters(cuts.data)))
    names = [*as_strings(x["coefficients"].attr("names")), *cuts.names]
    return matrix(scores, axis_labels(x["fitted.values"], 0), names)


@method("estfun.multinom(x, ...)")
def estfun_multinom(r: Evaluator, x: RList) -> Value:
    """Each case's contribution to the estimating equations of a multinomial model."""
    _check_unweighted(as_doubles(x["weights"]))
    design = Design(x["terms"], r.call("model.frame", x), x["contrasts"])
    residuals = as_columns(x["residuals"])[:, 1 - length(x["lev"]) :]
    scores = (residuals[:, :, None] * design.array()[:, None]).reshape(len(residuals), -1)
    names = [f"{level}:{name}" for level in as_strings(x["lev"])[1:] for name in design.names]
    return matrix(scores, axis_labels(x["residuals"], 0), names)


@method("bread.multinom(x, ...)")
def bread_multinom(r: Evaluator, x: RList) -> Value:
    """The inverse of the mean information of a case."""
    return r.call("*", r.call("vcov", x), length(x["weights"]))
