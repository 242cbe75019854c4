"""Standardized and studentized residuals."""

from __future__ import annotations

import numpy as np

from rlite.library.api import Evaluator, Value, builtin
from rlite.library.stats.influence import Influence
from rlite.runtime.coerce import as_doubles


def _by_least_squares(r: Evaluator, fit: Value) -> Influence:
    """A generalized linear fit is taken as the last of its weighted regressions."""
    cases = Influence(r, fit)
    if cases.fit.is_glm:
        weights = as_doubles(cases.fit["weights"])
        cases.residuals = (as_doubles(cases.fit["residuals"]) * np.sqrt(weights))[weights > 0, None]
    return cases


@builtin("stdres(object)")
def stdres(r: Evaluator, object: Value) -> Value:
    """Residuals scaled to variance one."""
    cases = _by_least_squares(r, object)
    variance = np.square(cases.residuals).sum(axis=0) / (len(cases.hat) - cases.fit.rank)
    spreads = np.sqrt(variance * (1 - cases.hat))
    return cases.by_case(np.where(spreads > 0, cases.residuals / spreads, np.nan))


@builtin("studres(object)")
def studres(r: Evaluator, object: Value) -> Value:
    """Residuals scaled by the residual standard deviation of the other cases."""
    cases = _by_least_squares(r, object)
    return cases.by_case(cases.studentized)
