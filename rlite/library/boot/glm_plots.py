"""Diagnostic plots of a generalized linear model."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.library.api import Evaluator, Invisible, builtin
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import RList


@builtin("glm.diag.plots(glmfit, glmdiag = boot::glm.diag(glmfit), ret = FALSE)")
def diagnostic_plots(r: Evaluator, glmfit: RList, glmdiag: RList, ret: bool) -> Any:
    """Draw residuals against the fit and normal scores, and Cook's distances in two ways."""
    leverage, cook = as_doubles(glmdiag["h"]), as_doubles(glmdiag["cook"])
    rank = as_doubles(glmfit["rank"])[0]
    spare = max(len(cook) - 2 * rank, 1)
    before = r.call("par", mfrow=[2, 2])
    try:
        link = r.call("predict", glmfit)
        r.call("plot", link, glmdiag["res"], xlab="Linear predictor", ylab="Residuals")
        r.call("qqnorm", glmdiag["rd"], main="", ylab="Standardized deviance residuals")
        r.call("abline", 0, 1, lty=2)
        r.call("plot", leverage / (1 - leverage), cook, xlab="h/(1-h)", ylab="Cook statistic")
        r.call("abline", h=8 / spare, v=2 * rank / spare, lty=2)
        r.call("plot", np.arange(1, len(cook) + 1), cook, xlab="Case", ylab="Cook statistic")
        r.call("abline", h=8 / spare, lty=2)
    finally:
        r.call("par", before)
    return glmdiag if ret else Invisible(None)
