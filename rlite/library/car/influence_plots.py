"""Plots of the influence of a model's cases, and of the spread of its residuals."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.distributions import pt
from rlite.formula.frame import model_frame
from rlite.formula.matrices import as_columns
from rlite.library.api import (
    Dots,
    Evaluator,
    Invisible,
    Lazy,
    RError,
    Strings,
    Value,
    builtin,
    method,
    warn,
)
from rlite.library.car.drawing import (
    fitted_line,
    label_points,
    line_looks,
    panels,
    scatter,
)
from rlite.library.car.model_plots import case_names, weighted_cases, without_padding
from rlite.library.car.smoothers import draw_smooth
from rlite.printing.text import counted
from rlite.runtime.attributes import inherits
from rlite.runtime.build import integers, matrix, named_list
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import make_frame
from rlite.runtime.values import Array, Double, RList, length

_TINTS = 32
_MEASURES = {
    "Cook": ("cooks.distance", "Cook's distance"),
    "Studentized": ("rstudent", "Studentized residuals"),
    "Bonf": ("rstudent", "Bonferroni p-value"),
    "hat": ("hatvalues", "hat-values"),
}


def _tints(r: Evaluator, colour: Value, alpha: float) -> Array:
    """From white to the colour."""
    ramp = r.call("colorRampPalette", r.call("c", "white", colour))
    return as_strings(r.call("adjustcolor", r.call(ramp, _TINTS), alpha))


@builtin(
    'influencePlot(model, scale = 10, xlab = "Hat-Values", ylab = "Studentized Residuals",'
    ' id = TRUE, fill = TRUE, fill.col = "blue", fill.alpha = 0.5, ...)'
)
def influence_plot(
    r: Evaluator, model: Value, scale: float, xlab: Value, ylab: Value, id: Value, fill: bool,
    fill_col: Value, fill_alpha: float, dots: Dots,
) -> Any:  # fmt: skip
    """Studentized residuals against leverage, in circles whose area shows Cook's distance.

    Gives a table of the cases that stand out.
    """
    fit = without_padding(model)
    y, hats, cook = (
        as_doubles(r.call(f, fit.object)) for f in ("rstudent", "hatvalues", "cooks.distance")
    )
    largest, names = np.fmax.reduce(cook), case_names(fit)[weighted_cases(fit)]
    looks: dict[str, Any] = {"cex": scale * np.sqrt(cook / largest)}
    if fill:
        tints = _tints(r, fill_col, fill_alpha)
        looks |= {
            "pch": 21,
            "bg": tints[np.rint(np.nan_to_num(cook / largest) * (_TINTS - 1)).astype(int)],
        }
    scatter(r, hats, y, dots, False, xlab=xlab, ylab=ylab, **looks)
    r.call("abline", v=np.array([2, 3]) * hats.mean(), h=[-2, 0, 2], lty=2)
    r.call("mtext", f"Cook's D: 0 to {largest:.3g}", side=3, line=0.25, adj=0)
    picked = label_points(r, hats, y, names, id, [Double(m) for m in (np.abs(y), hats, cook)])
    if picked is None:
        return Invisible(None)
    rows = np.sort(picked.data) - 1
    return make_frame({"StudRes": y[rows], "Hat": hats[rows], "CookD": cook[rows]}, names[rows])


@builtin(
    'influenceIndexPlot(model, vars = c("Cook", "Studentized", "Bonf", "hat"), id = TRUE,'
    ' grid = TRUE, main = "Diagnostic Plots", ...)',
    visible=False,
    aliases=("infIndexPlot",),
)
def influence_index_plot(
    r: Evaluator, model: Value, vars: Strings, id: Value, grid: bool, main: Value, dots: Dots
) -> None:
    """Measures of each case's influence, against its place in the data."""
    fit = without_padding(model)
    keys = [key for wanted in vars for key in _MEASURES if key.lower().startswith(wanted.lower())]
    with panels(r, len(keys), integers([max(len(keys), 1), 1]), main):
        r.call("par", mar=[2.6, 4.1, 0.6, 2.1])
        for key in keys:
            y = as_doubles(r.call(_MEASURES[key][0], fit.object))
            extremeness, places = Double(np.abs(y)), np.arange(1.0, len(y) + 1)
            if key == "Bonf":
                y = np.minimum(2 * len(y) * pt(-np.abs(y), fit.df - 1), 1)
            scatter(r, places, y, dots, grid, xlab="Index", ylab=_MEASURES[key][1])
            r.call("lines", places, y, type="b" if key == "Bonf" else "h")
            label_points(r, places, y, case_names(fit)[weighted_cases(fit)], id, [extremeness])


def _draw_changes(
    r: Evaluator, measure: str, model: Value, intercept: bool, id: Value, dots: Dots
) -> None:
    fit = without_padding(model)
    changes = r.call(measure, fit.object)
    columns = dict(zip(changes.dimnames[1], as_columns(changes).T, strict=True))
    if not intercept:
        columns.pop("(Intercept)", None)
    errors = np.sqrt(as_columns(r.call("vcov", fit.object, complete=False)).diagonal())[::-1]
    with panels(r, len(columns), dots.get("layout"), dots.get("main") or f"{measure} Plots"):
        for (name, y), error in zip(columns.items(), errors[: len(columns)][::-1], strict=True):
            places = np.arange(1.0, len(y) + 1)
            scatter(r, places, y, dots.without("layout", "main"), xlab="Index", ylab=name)
            r.call("abline", h=np.array([-1, 0, 1]) * (error if measure == "dfbeta" else 1), lty=2)
            label_points(r, places, y, case_names(fit), id, ["y"])


@builtin("dfbetaPlots(model, intercept = FALSE, id = FALSE, ...)", visible=False)
def dfbeta_plots(r: Evaluator, model: Value, intercept: bool, id: Value, dots: Dots) -> None:
    """How far each case moves each coefficient, with lines at one standard error."""
    _draw_changes(r, "dfbeta", model, intercept, id, dots)


@builtin("dfbetasPlots(model, intercept = FALSE, id = FALSE, ...)", visible=False)
def dfbetas_plots(r: Evaluator, model: Value, intercept: bool, id: Value, dots: Dots) -> None:
    """How far each case moves each coefficient, in standard errors."""
    _draw_changes(r, "dfbetas", model, intercept, id, dots)


def _spread_of_groups(r: Evaluator, x: Lazy, by: Value, is_robust: bool, dots: Dots) -> RList:
    """`by` is the groups of a vector, or the data of a formula."""
    name, values = x.text, x.force()
    if inherits(values, "formula"):
        (name, values), *factors = model_frame(r, values, by).items()
        by = r.call("interaction", *(factor for _, factor in factors)) if factors else None
    if length(by) != length(values) or np.isnan(as_doubles(values)).all():
        raise RError("there must be values, and a group for each")
    numbers = as_doubles(values)
    if (least := np.nanmin(numbers)) <= 0:
        start = float(np.ceil(-least + 0.05 * as_doubles(r.call("IQR", values, na_rm=True))[0]))
        warn(f"Start = {start:g} added to avoid 0 or negative values.")
        numbers = numbers + start
    groups = r.call("split", numbers, by, drop=True)
    hinges = np.array([as_doubles(r.call("fivenum", group))[1:4] for group in groups])
    order = hinges[:, 1].argsort(kind="stable")
    table = np.column_stack((hinges, hinges[:, 2] - hinges[:, 0]))[order]
    names = groups.names[order]
    level, spread = table[:, 1], table[:, 3]
    titles = {"xlab": "Median", "ylab": "Hinge-Spread", "main": f"Spread-Level Plot for {name}"}
    scatter(r, level, spread, dots, True, log="xy", **titles)
    r.call("text", level, spread, names, pos=np.where(level > np.median(level), 2, 4))
    power = _draw_power_law(r, level, spread, is_robust, dots)
    shown = matrix(table, names, ("LowerHinge", "Median", "UpperHinge", "Hinge-Spread"))
    return named_list({"Statistics": shown, "PowerTransformation": power}, "spreadLevelPlot")


def _draw_power_law(
    r: Evaluator, level: Array, spread: Array, is_robust: bool, dots: Dots
) -> float:
    """Gives the power that would make the spread constant."""
    start, slope = fitted_line(r, np.log(level), np.log(spread), is_robust)
    r.call(
        "lines",
        np.sort(level),
        np.exp(start) * np.sort(level) ** slope,
        **line_looks(r, dots, lty=2),
    )
    return 1 - slope


@builtin(
    'spreadLevelPlot(x, by = NULL, data = NULL, robust.line = TRUE, xlab = "Fitted Values",'
    ' ylab = "Absolute Studentized Residuals", id = FALSE, smooth = TRUE, grid = TRUE, ...,'
    " start = 0, subset)",
    aliases=("slp",),
)
def spread_level_plot(
    r: Evaluator,
    x: Lazy,
    by: Value,
    data: Value,
    robust_line: bool,
    xlab: Value,
    ylab: Value,
    id: Value,
    smooth: Value,
    grid: bool,
    dots: Dots,
) -> RList:
    """The size of a linear model's residuals against its fitted values, on log scales.

    Gives the power of the response that should make the spread constant.
    """
    if not inherits(x.force(), "lm"):
        return _spread_of_groups(r, x, by if data is None else data, robust_line, dots)
    fit = without_padding(x.force())
    spread = np.abs(as_doubles(r.call("rstudent", fit.object)))
    level, names = fit.fitted[weighted_cases(fit)], case_names(fit)[weighted_cases(fit)]
    if dropped := int(np.count_nonzero(level <= 0)):
        warn(f"{counted(dropped, 'negative fitted value')} removed")
    kept = (level > 0) & (spread > 0)
    level, spread = level[kept], spread[kept]
    scatter(
        r,
        level,
        spread,
        dots,
        grid,
        log="xy",
        xlab=xlab,
        ylab=ylab,
        main=f"Spread-Level Plot for\n {x.text}",
    )
    power = _draw_power_law(r, level, spread, robust_line, dots)
    draw_smooth(r, level, spread, smooth, **line_looks(r, dots, 1))
    label_points(r, level, spread, names[kept], id, ["x", "y"])
    return named_list({"PowerTransformation": power}, "spreadLevelPlot")


@method("print.spreadLevelPlot(x, ...)", visible=False)
def print_spread_level(r: Evaluator, x: RList) -> Value:
    """Show the power that a spread-level plot suggests."""
    if x["Statistics"] is not None:
        r.out.show(x["Statistics"])
    r.call("cat", "\nSuggested power transformation: ", x["PowerTransformation"], "\n")
    return x
