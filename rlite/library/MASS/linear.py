"""Tools for linear models: transformations, ridge regression, residuals and stepwise choice."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from rlite.estimation.distributions import qchisq
from rlite.formula import frame as frames
from rlite.formula.design import Design
from rlite.formula.fits import LinearFit
from rlite.formula.matrices import as_columns
from rlite.library.api import (
    MISSING,
    Caller,
    Choice,
    Dots,
    Doubles,
    Evaluator,
    Invisible,
    LazyDots,
    MatchedCall,
    Missing,
    Quoted,
    RError,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.base.formatting import format_number, format_numbers
from rlite.library.graphics.scatter import with_defaults
from rlite.library.stats.influence import Influence
from rlite.library.stats.scalars import number
from rlite.library.stats.stepwise import STEP_OPTIONS, Search, search_direction
from rlite.library.stats.term_tests import design_factor
from rlite.runtime.attributes import inherits, with_names
from rlite.runtime.build import class_attr, doubles, matrix, named_list, strings
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import take_rows
from rlite.runtime.subassign import assign_dollar
from rlite.runtime.values import NA, Array, Function, RList

for _signature in (
    "boxcox(object, ...)",
    "logtrans(object, ...)",
    "select(obj)",
    "dropterm(object, ...)",
    "addterm(object, ...)",
):
    generic(__name__, _signature)

_RENAMED = {"F value": "F Value", "Pr(>F)": "Pr(F)", "Pr(>Chi)": "Pr(Chi)"}


def _linear_fit(r: Evaluator, model: Value, dots: Dots) -> tuple[LinearFit, Array]:
    """A fit, made if need be from a formula, and its response."""
    fit = LinearFit(model if inherits(model, "lm") else r.call("lm", model, dots))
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


@builtin(
    "lm.ridge(formula, data, subset, na.action, lambda = 0, model = FALSE, x = FALSE, y = FALSE,"
    " contrasts = NULL, ...)",
    ignore=("model", "x", "y"),
)
def lm_ridge(
    r: Evaluator,
    formula: Value,
    data: Value | Missing,
    subset: Quoted | None,
    na_action: Value | Missing,
    lambda_: Doubles,
    contrasts: Value,
) -> RList:
    """Ridge regression on scaled predictors, for one or more penalties."""
    frame = frames.model_frame(r, formula, data, subset, na_action)
    design = Design(frame.attr("terms"), frame, contrasts)
    first, count = int(design.intercept), design.rows
    names, width = design.names[first:], design.shape[1] - first
    if count <= first or not width:
        raise RError("infinite or missing values in 'x'")
    # The triangular factor stands in for the data; without its first row, for the centred data.
    factor = design_factor(design)
    means, x, y = factor[0, 1:] / factor[0, 0], factor[first:, first:-1], factor[first:, -1]
    scales = np.sqrt((x**2).sum(axis=0) / count)
    if not (scales > (1e-13 * abs(means[:-1]) if first else 0)).all():
        raise RError("infinite or missing values in 'x'")
    x = x / scales
    u, singular, vt = np.linalg.svd(x, full_matrices=False)
    effects, shrunk = u.T @ y, singular[:, None] ** 2 + lambda_
    variance = ((y - u @ effects) ** 2).sum() / (count - width - first)
    coefficients = vt.T @ ((singular * effects)[:, None] / shrunk)
    df = count - (singular[:, None] ** 2 / shrunk).sum(axis=0)
    gcv = ((y[:, None] - x @ coefficients) ** 2).sum(axis=0) / df**2
    labels = format_numbers(lambda_)
    parts = {
        "coef": matrix(coefficients, names, labels)
        if len(labels) > 1
        else doubles(coefficients, names),
        "scales": doubles(scales, names),
        "Inter": first,
        "lambda": lambda_,
        "ym": means[-1] if first else NA,
        "xm": doubles(means[:-1], names) if first else NA,
        "GCV": doubles(gcv, labels),
        "kHKB": (width - 2) * variance / ((effects / singular) ** 2).sum(),
        "kLW": (width - 2) * variance * count / (effects @ effects),
    }
    return named_list(parts, "ridgelm")


@method("coef.ridgelm(object, ...)")
def coef_ridgelm(object: RList) -> Value:
    """The ridge coefficients on the original scale, a row for each penalty."""
    values, names = (
        as_columns(object["coef"]).T / as_doubles(object["scales"]),
        object["scales"].names,
    )
    if number(object["Inter"]):
        values = np.column_stack((number(object["ym"]) - values @ as_doubles(object["xm"]), values))
        names = ["", *names]
    return matrix(values, object["GCV"].names, names) if len(values) > 1 else doubles(values, names)


@method("print.ridgelm(x, ...)", visible=False)
def print_ridgelm(r: Evaluator, x: RList, dots: Dots) -> Value:
    """Show the ridge coefficients."""
    r.out.show(coef_ridgelm(x), dots)
    return x


@method("plot.ridgelm(x, ...)", visible=False)
def plot_ridgelm(r: Evaluator, x: RList, dots: LazyDots) -> None:
    """Draw the ridge trace."""
    r.call(
        "matplot",
        x["lambda"],
        as_columns(x["coef"]).T,
        with_defaults(dots, type="l", xlab="x$lambda", ylab="t(x$coef)"),
    )


@method("select.ridgelm(obj)", visible=False)
def select_ridgelm(r: Evaluator, obj: RList) -> None:
    """Show three choices of the ridge penalty."""
    r.out.line(f"modified HKB estimator is {format_number(number(obj['kHKB']))} ")
    r.out.line(f"modified L-W estimator is {format_number(number(obj['kLW']))} ")
    best = as_doubles(obj["lambda"])[as_doubles(obj["GCV"]).argmin()]
    r.out.line(f"smallest value of GCV  at {format_number(best)} ")


def _declare_term_test(name: str, function: str) -> None:
    @method(f"{name}.default(object, ..., sorted = FALSE)")
    def term_test(r: Evaluator, object: Value, dots: Dots, sorted: bool) -> Value:
        """How a model's fit changes with each single term more or less."""
        refits = inherits(object, "negbin")  # its shape must be estimated afresh
        table = r.call(f"{function}.default" if refits else function, object, dots)
        names = [_RENAMED.get(each, each) for each in table.names]
        if inherits(object, "glm") and "F Value" in names:
            names[names.index("F Value")] = "F value"
        if sorted and (criterion := table["AIC"] or table["Cp"]) is not None:
            table = take_rows(table, as_doubles(criterion).argsort(kind="stable"))
        return with_names(table, names)


_declare_term_test("dropterm", "drop1")
_declare_term_test("addterm", "add1")


@builtin(f"stepAIC({STEP_OPTIONS}, use.start = FALSE, k = 2, ...)", ignore=("use.start",))
def step_aic(
    r: Evaluator,
    caller: Caller,
    call: MatchedCall,
    object: RList,
    scope: Value | Missing,
    scale: float,
    direction: Choice,
    trace: float,
    keep: Function | None,
    steps: int,
    k: float,
    dots: Dots,
) -> Value:
    """Add and drop single terms for as long as that lowers a model's AIC."""
    search = Search(r, caller, scale, k, trace, keep, dots, "dropterm", "addterm")
    fit: Any = search.run(object, scope, search_direction(call, scope, direction), steps)
    path = assign_dollar(fit["anova"], "Step", strings(as_strings(fit["anova"]["Step"])))
    path = assign_dollar(path, "Df", doubles(abs(as_doubles(path["Df"]))))
    return assign_dollar(
        fit, "anova", path.with_attrs({"class": class_attr(("Anova", "data.frame"))})
    )


@method("print.Anova(x, ...)", visible=False)
def print_anova_path(r: Evaluator, x: RList) -> Value:
    """Show a table of models under its heading, with blanks for missing values."""
    r.out.lines(as_strings(x.attr("heading")))
    table = x.with_attrs({"heading": None, "class": "data.frame"})
    cells = r.call("format", table)
    for place, column in enumerate(table.data):
        text = as_strings(cells.data[place]).copy()
        text[as_doubles(r.call("is.na", column)) == 1] = ""
        cells = r.call("[[<-", cells, place + 1, strings(text))
    r.out.show(cells)
    return x
