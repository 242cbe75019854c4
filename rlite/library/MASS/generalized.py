"""Generalized least squares with a known matrix."""

from __future__ import annotations

import numpy as np

from rlite.estimation.linear_algebra import symmetric_eigen
from rlite.formula.design import Design
from rlite.formula.frame import model_frame, model_response, predictor_levels
from rlite.library.api import Evaluator, MatchedCall, Missing, Quoted, RError, Value, builtin
from rlite.library.stats.matrix_arguments import finite_matrix
from rlite.runtime.attributes import set_attr
from rlite.runtime.build import doubles, matrix
from rlite.runtime.coerce import as_doubles
from rlite.runtime.subassign import with_parts


@builtin(
    'lm.gls(formula, data = NULL, W, subset, na.action, inverse = FALSE, method = "qr",'
    " model = FALSE, x = FALSE, y = FALSE, contrasts = NULL, ...)"
)
def generalized_least_squares(
    r: Evaluator,
    call: MatchedCall,
    formula: Value,
    data: Value,
    w: Value,
    subset: Quoted | None,
    na_action: Value | Missing,
    inverse: bool,
    contrasts: Value,
) -> Value:
    """A linear model with the weight matrix `W`; if `inverse`, `W` is the errors' covariance."""
    frame = model_frame(r, formula, data, subset, na_action)
    terms, y = frame.attr("terms"), as_doubles(model_response(frame))
    if (weights := finite_matrix(w)).shape != (len(y),) * 2:
        raise RError("dim(W) is not correct")
    values, vectors = symmetric_eigen(weights)
    if values[-1] <= 0:
        raise RError("'W' is not positive definite")
    design, root = Design(terms, frame, contrasts), (vectors * values ** (0.5 - inverse)).T
    fit = r.call("lm.fit", matrix(root @ design.array(), None, design.names), root @ y)
    fitted = design.array() @ np.nan_to_num(as_doubles(fit["coefficients"]))
    parts = {"residuals": doubles(y - fitted), "fitted.values": doubles(fitted), "terms": terms}
    about = {"call": call, "xlevels": predictor_levels(terms, frame), "contrasts": design.contrasts}
    return set_attr(with_parts(fit, {**parts, **about}), "class", "lm.gls")
