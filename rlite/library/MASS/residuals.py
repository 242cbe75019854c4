"""Standardized and studentized residuals."""

from __future__ import annotations

from rlite.library.api import Evaluator, Value, builtin
from rlite.library.stats.influence import Influence


@builtin("stdres(object)")
def stdres(r: Evaluator, object: Value) -> Value:
    """Residuals scaled to variance one."""
    return r.call("rstandard.lm", object)


@builtin("studres(object)")
def studres(r: Evaluator, object: Value) -> Value:
    """Residuals scaled by the residual standard deviation of the other cases."""
    cases = Influence(r, object)
    if cases.fit.is_glm:
        cases.residuals = cases.pearson
    return cases.by_case(cases.studentized)
