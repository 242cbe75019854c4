"""The likelihood of each power or shift of a linear model's response."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from rlite.estimation.distributions import qchisq
from rlite.formula import frame as frames
from rlite.formula.fits import LinearFit
from rlite.formula.inference import single_fit
from rlite.library.api import (
    MISSING,
    Dots,
    Doubles,
    Evaluator,
    Invisible,
    LazyDots,
    Missing,
    RError,
    Value,
    generic,
    method,
)
from rlite.runtime.attributes import inherits
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import Array

for _signature in (
    "boxcox(object, ...)",
    "logtrans(object, ...)",
    "select(obj)",
    "dropterm(object, ...)",
    "addterm(object, ...)",
):
    generic(__name__, _signature)


def _linear_fit(r: Evaluator, model: Value, dots: Dots) -> tuple[LinearFit, Array]:
    """A fit, made if need be from a formula, and its response."""
    fit = single_fit(model if inherits(model, "lm") else r.call("lm", model, dots))
    return fit, as_doubles(frames.model_response(fit.frame))


def _log_likelihoods(fit: LinearFit, responses: Iterable[Array]) -> Array:
    """The profile log-likelihood of each of these responses, up to a constant."""
    if not fit.df:
        raise RError("the model leaves no residual degrees of freedom")
    if (weights := fit.weights) is not None:
        responses = ((y * np.sqrt(weights))[weights > 0] for y in responses)
    count = fit.df + fit.rank
    basis = np.hstack([block for _, block in fit.basis_blocks()] or [np.empty((0, count))])
    residuals = (y - (basis @ y) @ basis for y in responses)
    return -count / 2 * np.log([each @ each for each in residuals])


def _draw_profile(r: Evaluator, x: Array, y: Array, titles: dict[str, Value]) -> None:
    limit, top = y.max() - qchisq(0.95, 1) / 2, int(y.argmax())
    r.call("plot", x, y, type="l", ylim=[min(y.min(), limit), y.max()], **titles)
    left, _, bottom, _ = as_doubles(r.call("par", "usr"))
    r.call("abline", h=limit, lty=3)
    r.call("text", left, limit, " 95%", adj=[0, -0.4])
    crossed = np.flatnonzero(np.diff(y > limit))
    marks = x[crossed] + (limit - y[crossed]) * np.diff(x)[crossed] / np.diff(y)[crossed]
    marks = np.append(marks, x[top]) if 0 < top < len(x) - 1 else marks
    if len(marks):
        r.call("segments", marks, bottom, marks, limit, lty=3)


def _profile(
    r: Evaluator, x: Array, y: Array, plotit: bool, interp: bool | Missing, titles: dict[str, Value]
) -> Any:
    if (plotit and len(x) < 100) if interp is MISSING else interp:
        x, y = map(as_doubles, r.call("spline", x, y, n=100))
    if not plotit:
        return {"x": x, "y": y}
    _draw_profile(r, x, y, titles)
    return Invisible({"x": x, "y": y})


@method(
    "boxcox.default(object, lambda = seq(-2, 2, 1/10), plotit = TRUE, interp, eps = 1/50,"
    ' xlab = expression(lambda), ylab = "log-Likelihood", ...)',
    ignore=("eps",),
)
def boxcox(
    r: Evaluator,
    object: Value,
    lambda_: Doubles,
    plotit: bool,
    interp: bool | Missing,
    xlab: Value,
    ylab: Value,
    dots: LazyDots,
) -> Any:
    """The profile log-likelihood of the power in a Box-Cox transformation of the response."""
    fit, y = _linear_fit(r, object, dots)
    if (y <= 0).any():
        raise RError("response variable must be positive")
    logs = np.log(y) - np.log(y).mean()
    transformed = (np.expm1(logs * power) / power if power else logs for power in lambda_)
    return _profile(
        r, lambda_, _log_likelihoods(fit, transformed), plotit, interp, {"xlab": xlab, "ylab": ylab}
    )


@method(
    "logtrans.default(object, ..., alpha, plotit = TRUE, interp,"
    ' xlab = "alpha", ylab = "log Likelihood")'
)
def logtrans(
    r: Evaluator,
    object: Value,
    dots: LazyDots,
    alpha: Doubles | None,
    plotit: bool,
    interp: bool | Missing,
    xlab: Value,
    ylab: Value,
) -> Any:
    """The profile log-likelihood of the shift in a transformation `log(y + alpha)`."""
    fit, y = _linear_fit(r, object, dots)
    shifts = np.arange(0.5, 6.1, 0.25) - y.min() if alpha is None else alpha
    if y.min() + shifts.min() <= 0:
        raise RError("Response variable must be positive after additions")
    logs = np.log(y + shifts[:, None])
    values = _log_likelihoods(fit, logs) - logs.sum(axis=1)
    return _profile(r, shifts, values, plotit, interp, {"xlab": xlab, "ylab": ylab})
