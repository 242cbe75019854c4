"""Cross-validation and diagnostics of generalized linear models, and small helpers."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.estimation.arrays import distinct
from rlite.estimation.random.sampling import sample_positions
from rlite.formula.matrices import as_columns
from rlite.library.api import (
    MISSING,
    Caller,
    Doubles,
    Evaluator,
    MatchedCall,
    Missing,
    RError,
    Value,
    builtin,
    warn,
)
from rlite.library.stats.model_generics import updated_call
from rlite.runtime.attributes import inherits
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import row_count
from rlite.runtime.seed import current_seed, random_stream
from rlite.runtime.values import NA_REAL, Array, RList


def _fold_count(wanted: float, n: int) -> int:
    """The nearest number of groups that can be of about equal size."""
    if not 1 < wanted <= n:
        raise RError("'K' outside allowable range")
    possible = np.round(n / np.arange(1, n // 2 + 1))
    count = int(possible[np.abs(possible - round(wanted)).argmin()])
    if count != wanted:
        warn(f"'K' has been set to {count:f}")
    return count


@builtin("cv.glm(data, glmfit, cost = function(y, yhat) mean((y - yhat)^2), K = n)")
def cv_glm(
    r: Evaluator,
    caller: Caller,
    call: MatchedCall,
    data: Value,
    glmfit: RList,
    cost: Value | Missing,
    k: float | Missing,
) -> dict[str, Any]:
    """The prediction error of a model by `K`-fold cross-validation; by default, leave-one-out.

    `delta` holds the plain estimate, and one adjusted for fitting on fewer cases.
    """
    seed, n, y = current_seed(r), row_count(data), glmfit["y"]
    count = _fold_count(n if isinstance(k, Missing) else k, n)
    folds = sample_positions(random_stream(r), count * math.ceil(n / count), n) % count
    result = {"call": call, "K": float(count), "delta": None, "seed": seed}
    if row_count(y) != n:
        warn(
            "'glmfit' must come from glm(), not lm()"
            if y is None
            else "'glmfit' was not fitted to every row of 'data': remove missing values first"
        )
        return result | {"delta": np.full(2, np.nan if y is None else NA_REAL)}
    observed = as_doubles(y)

    def loss(truth: Array, predicted: Value) -> float:
        if cost is MISSING:
            return float(np.mean(as_doubles(r.call("-", truth, predicted)) ** 2))
        return as_doubles(r.call(cost, truth, predicted)).item(0)

    error, adjustment = 0.0, loss(observed, r.call("fitted", glmfit))
    for fold in distinct(folds):
        is_out = folds == fold
        rest, held = (r.call("[", data, rows, MISSING, drop=False) for rows in (~is_out, is_out))
        fit = r.eval(updated_call(r, glmfit, None, {"data": rest}), caller)
        # A term such as `cut(x, 4)` or `d$x` need not give a row the same value among other rows.
        error += is_out.mean() * loss(
            observed[is_out], r.call("predict", fit, held, type="response")
        )
        adjustment -= is_out.mean() * loss(observed, r.call("predict", fit, data, type="response"))
    return result | {"delta": [error, error + adjustment]}


@builtin("glm.diag(glmfit)")
def glm_diag(r: Evaluator, glmfit: RList) -> dict[str, Any]:
    """Jackknife, deviance and Pearson residuals of a model, its leverages and Cook's distances."""
    if not inherits(glmfit, "glm"):
        raise RError("'glmfit' must be a generalized linear model")
    hats = r.call("hatvalues", glmfit)
    h, family = as_doubles(hats), as_strings(glmfit["family"]["family"])[0]
    variance = 1.0
    if family == "gaussian":
        variance = as_doubles(glmfit["deviance"]).item() / as_doubles(glmfit["df.residual"]).item()
    elif family == "Gamma":
        weights, y, mu = (
            as_doubles(glmfit[name]) for name in ("prior.weights", "y", "fitted.values")
        )
        variance = weights @ (y / mu - 1) ** 2 / as_doubles(glmfit["df.residual"]).item()
    deviance, pearson = (
        as_doubles(r.call("residuals", glmfit, type=kind)) / math.sqrt(variance)
        for kind in ("deviance", "pearson")
    )
    rp = pearson / np.sqrt(1 - h)
    parts = {
        "res": np.sign(deviance) * np.sqrt(deviance**2 + h * rp**2),
        "rd": deviance / np.sqrt(1 - h),
        "rp": rp,
        "cook": h * rp**2 / ((1 - h) * as_doubles(glmfit["rank"]).item()),
    }
    return {name: hats.like(part, hats.attrs) for name, part in parts.items()} | {
        "h": h,
        "sd": math.sqrt(variance),
    }


@builtin("logit(p)")
def logit(r: Evaluator, p: Value) -> Value:
    """The log odds of probabilities."""
    if np.any(np.abs(as_doubles(p) - 0.5) > 0.5):
        raise RError("invalid proportions input")
    return r.call("qlogis", p)


@builtin("inv.logit(x)")
def inv_logit(r: Evaluator, x: Value) -> Value:
    """The probabilities that have these log odds."""
    return r.call("plogis", x)


@builtin("corr(d, w = rep(1, nrow(d))/nrow(d))")
def corr(r: Evaluator, d: Value, w: Doubles) -> float:
    """The weighted correlation of two columns."""
    columns = as_columns(r.call("as.matrix", d))[:, :2]
    if columns.shape != (len(w), 2):
        raise RError("'d' must have two columns, and a row for each weight")
    centred = columns - w @ columns / w.sum()
    products = centred.T * w @ centred
    return float(products[0, 1] / np.sqrt(products[0, 0] * products[1, 1]))
