"""Kernel regression, with the bandwidth as the window's half-width."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from rlite.estimation.extremes import all_finite
from rlite.estimation.smoothing import nadaraya_watson
from rlite.estimation.smoothing.kernel_sums import WINDOWS, Window
from rlite.formula import frame as frames
from rlite.formula.terms import delete_response, read_terms
from rlite.library.api import (
    Choice,
    Count,
    Dots,
    Evaluator,
    MatchedCall,
    Missing,
    Quoted,
    RError,
    Value,
    builtin,
    method,
)
from rlite.library.graphics.passing import with_defaults
from rlite.library.rlite.regression_data import numeric_response
from rlite.library.stats.coefficient_tables import SUMMARY_DIGITS, call_lines, shown
from rlite.library.stats.lm import fit_list
from rlite.library.stats.model_generics import padded
from rlite.library.stats.scalars import with_na
from rlite.runtime.attributes import dim_of, inherits, is_number_like, names_of
from rlite.runtime.build import doubles, matrix, name_attrs
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.deferred import deferred
from rlite.runtime.errors import check_length
from rlite.runtime.frames import row_names
from rlite.runtime.values import Array, Double, RList

KERNELS = "kernel = c({})".format(", ".join(f'"{name}"' for name in WINDOWS))
_CURVE_POINTS = 401
_CONTOUR_POINTS = 60


def _predictor_names(terms: Value) -> list[str]:
    model = read_terms(terms)
    if model.offsets:
        raise RError("kernel regression takes no offset")
    return [model.names[k] for k in sorted({k for coding in model.codings for k, _ in coding})]


def _predictors(frame: RList, names: Sequence[str]) -> Array:
    if not names:
        raise RError("the formula needs at least one predictor")
    columns = [frame[name] for name in names]
    for name, column in zip(names, columns, strict=True):
        if not is_number_like(column) or math.prod((dim_of(column) or (0,))[1:]) != 1:
            raise RError(f"'{name}' must be a numeric variable")
    return np.ascontiguousarray(np.array(list(map(as_doubles, columns))).T)


def checked_widths(bandwidth: Value, names: Sequence[str]) -> Array:
    widths, given = as_doubles(bandwidth), names_of(bandwidth)
    if len(widths) not in (1, len(names)) or not all(0 < h < math.inf for h in widths.tolist()):
        each = f", or one for each of {', '.join(names)}" if len(names) > 1 else ""
        raise RError(f"'bandwidth' must be a positive number{each}")
    if given is not None and len(widths) > 1:
        if sorted(given) != sorted(names):
            raise RError(f"the names of 'bandwidth' must be {', '.join(names)}")
        widths = widths[[given.tolist().index(name) for name in names]]
    return widths if len(widths) == len(names) else widths.repeat(len(names))


@builtin(f"kernreg(formula, data, bandwidth = NULL, {KERNELS}, subset, na.action)")
def kernel_regression(
    r: Evaluator,
    call: MatchedCall,
    formula: Value,
    data: Value | Missing,
    bandwidth: Value,
    kernel: Choice,
    subset: Quoted | None,
    na_action: Value | Missing,
) -> RList:
    """Nadaraya-Watson regression: a mean of the responses, weighted by nearness.

    `bandwidth` is the half-width of the window for each predictor (for the gaussian kernel, its
    standard deviation). Left out, it is chosen by leave-one-out cross-validation.
    """
    if is_number_like(formula):
        raise RError("kernreg takes a formula, as in kernreg(y ~ x)")
    frame = frames.model_frame(r, formula, data, subset, na_action)
    names, y = _predictor_names(frame.attr("terms")), numeric_response(frame)
    x, window = _predictors(frame, names), WINDOWS[kernel]
    if len(y) < 2 or not (all_finite(x) and all_finite(y)):
        raise RError("kernel regression needs at least 2 cases, and only finite values")
    validation = nadaraya_watson.CrossValidation(x, y, window)
    if bandwidth is None and not (spans := np.ptp(x, axis=0)).all():
        raise RError(f"'{names[int(spans.argmin())]}' is constant, so no bandwidth suits it")
    widths = validation.best_widths() if bandwidth is None else checked_widths(bandwidth, names)
    labels = name_attrs(row_names(frame))
    fitted = deferred(
        Double, len(y), lambda: nadaraya_watson.smooth(x, y, window, widths, x), labels
    )
    parts = {
        "bandwidth": doubles(widths, names),
        "kernel": kernel,
        "chosen": bandwidth is None,
        "cv": deferred(Double, 1, lambda: np.array([validation.error(widths)])),
        "held.out": validation.count,
        "fitted.values": fitted,
        "residuals": deferred(Double, len(y), lambda: y - fitted.data, labels),
        "na.action": frame.attr("na.action"),
        "call": call,
        "terms": frame.attr("terms"),
        "model": frame,
    }
    return fit_list(parts, ("kernreg",))


class _Fit:
    """The numbers in a `kernreg` list."""

    def __init__(self, fit: RList) -> None:
        self.terms, self.frame = fit["terms"], fit["model"]
        self.names = _predictor_names(self.terms)
        self.x, self.window = _predictors(self.frame, self.names), window_of(fit)
        self.widths = checked_widths(fit["bandwidth"], self.names)

    @cached_property
    def y(self) -> Array:
        return numeric_response(self.frame)

    def at(self, points: Array) -> Array:
        return with_na(nadaraya_watson.smooth(self.x, self.y, self.window, self.widths, points))

    def points(self, given: Value) -> Array:
        """From a data frame, or from bare values of the predictors."""
        if isinstance(given, RList):
            return _predictors(
                frames.prediction_frame(delete_response(self.terms), given), self.names
            )
        values, width = as_doubles(given), len(self.names)
        dim = dim_of(given) or ((len(values), 1) if width == 1 else (1, len(values)))
        if not is_number_like(given) or dim[1:] != (width,):
            raise RError(f"the points need a value of each of {', '.join(self.names)}")
        return values.reshape(dim, order="F")


def window_of(fit: RList) -> Window:
    return WINDOWS[as_strings(fit["kernel"])[0]]


@method("predict.kernreg(object, newdata = NULL, interval, se.fit = FALSE, ...)")
def predict_kernreg(object: RList, newdata: Value) -> Value:
    """The weighted mean at new points; NA where no case is within the window."""
    if newdata is None:
        return padded(object, object["fitted.values"])
    fit = _Fit(object)
    names = row_names(newdata) if inherits(newdata, "data.frame") else None
    values = fit.at(fit.points(newdata))
    return doubles(values, names if names is not None and len(names) == len(values) else None)


@method("weights.kernreg(object, at, ...)")
def kernreg_weights(object: RList, at: Value) -> Value:
    """The weight of each case at a point; they sum to 1. Several points give a row each."""
    fit = _Fit(object)
    points = fit.points(at)
    check_length(len(points) * len(fit.x))
    weights = with_na(nadaraya_watson.case_weights(fit.x, fit.window, fit.widths, points))
    names = row_names(fit.frame)
    return doubles(weights, names) if len(points) == 1 else matrix(weights, None, names)


@method(f"print.kernreg(x, {SUMMARY_DIGITS}, ...)", visible=False)
def print_kernreg(r: Evaluator, x: RList, digits: Count) -> Value:
    """Show the kernel, the bandwidth and how well the fit predicts cases left out."""
    fit, error = _Fit(x), as_doubles(x["cv"])[0]
    widths = ", ".join(
        f"{n} {shown(h, digits)}" for n, h in zip(fit.names, fit.widths, strict=True)
    )
    kernel = as_strings(x["kernel"])[0]
    sampled = f" (on {x['held.out']} of the cases)" if x["held.out"] != len(fit.y) else ""
    title = "Bandwidth, chosen by leave-one-out" if x["chosen"] is True else "Bandwidth"
    r.out.lines(
        (
            f"\nCall:\n{call_lines(x['call'])}\n",
            f"Nadaraya-Watson regression on {len(fit.y)} cases, {kernel} kernel",
            f"{title}: {widths}",
            f"Leave-one-out RMSE: {shown(math.sqrt(error), digits)},"
            f"  R-squared: {shown(1 - error / fit.y.var(), digits)}{sampled}\n",
        )
    )
    return x


def _curve(fit: _Fit) -> tuple[Array, Array]:
    grid = np.linspace(fit.x.min(), fit.x.max(), _CURVE_POINTS)
    return grid, fit.at(grid[:, None])


@method("summary.kernreg(object, ...)", aliases=("summary.parzen", "summary.trend"))
def summarise_curve(object: RList) -> RList:
    """The fit itself, which prints as its summary."""
    return object


@method("lines.kernreg(x, ...)", visible=False)
def add_kernreg_curve(r: Evaluator, x: RList, dots: Dots) -> None:
    """Add the fitted curve of one predictor to a plot."""
    fit = _Fit(x)
    if len(fit.names) > 1:
        raise RError("a curve needs a fit with one predictor")
    r.call("lines", *_curve(fit), dots)


@method("plot.kernreg(x, ...)", visible=False)
def plot_kernreg(r: Evaluator, x: RList, dots: Dots) -> None:
    """Draw the curve over the data, contours for two predictors, or else observed on fitted."""
    fit, response = _Fit(x), x["model"].items()[0][0]
    if len(fit.names) == 1:
        labels = with_defaults(dots, xlab=fit.names[0], ylab=response, col="grey45")
        r.call("plot", fit.x[:, 0], fit.y, labels)
        r.call("lines", *_curve(fit), lwd=2, col="blue")
    elif len(fit.names) == 2:
        axes = [np.linspace(column.min(), column.max(), _CONTOUR_POINTS) for column in fit.x.T]
        grid = np.column_stack([side.ravel() for side in np.meshgrid(*axes, indexing="ij")])
        labels = with_defaults(
            dots, xlab=fit.names[0], ylab=fit.names[1], main=response, col="grey45"
        )
        r.call("plot", fit.x[:, 0], fit.x[:, 1], labels)
        r.call("contour", *axes, fit.at(grid).reshape(_CONTOUR_POINTS, -1), add=True, col="blue")
    else:
        r.call("plot", x["fitted.values"], fit.y, with_defaults(dots, xlab="Fitted", ylab=response))
        r.call("abline", 0, 1, lty=2)
