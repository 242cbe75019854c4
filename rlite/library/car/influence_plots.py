"""Plots of the influence of a model's cases, and of the spread of its residuals."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.distributions import pt
from rlite.library.api import (
    Dots,
    Evaluator,
    Invisible,
    Lazy,
    Strings,
    Value,
    builtin,
    method,
    not_supported,
    warn,
)
from rlite.library.car.drawing import (
    LINE,
    draw_smooth,
    fitted_line,
    label_points,
    panels,
    scatter,
)
from rlite.library.car.model_plots import case_names, weighted_cases, without_padding
from rlite.runtime.attributes import inherits
from rlite.runtime.build import integers, named_list
from rlite.runtime.coerce import as_doubles
from rlite.runtime.frames import make_frame
from rlite.runtime.values import Double, RList

_MEASURES = {
    "Cook": ("cooks.distance", "Cook's distance"),
    "Studentized": ("rstudent", "Studentized residuals"),
    "Bonf": ("rstudent", "Bonferroni p-value"),
    "hat": ("hatvalues", "hat-values"),
}


@builtin(
    'influencePlot(model, scale = 10, xlab = "Hat-Values", ylab = "Studentized Residuals",'
    " id = TRUE, ...)"
)
def influence_plot(
    r: Evaluator, model: Value, scale: float, xlab: Value, ylab: Value, id: Value, dots: Dots
) -> Any:
    """Studentized residuals against leverage, in circles whose area shows Cook's distance.

    Gives a table of the cases that stand out.
    """
    fit = without_padding(model)
    y, hats, cook = (
        as_doubles(r.call(f, fit.object)) for f in ("rstudent", "hatvalues", "cooks.distance")
    )
    largest, names = np.fmax.reduce(cook), case_names(fit)[weighted_cases(fit)]
    scatter(r, hats, y, dots, False, xlab=xlab, ylab=ylab, cex=scale * np.sqrt(cook / largest))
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


@builtin(
    'spreadLevelPlot(x, robust.line = TRUE, xlab = "Fitted Values",'
    ' ylab = "Absolute Studentized Residuals", id = FALSE, smooth = TRUE, grid = TRUE, ...)',
    aliases=("slp",),
)
def spread_level_plot(
    r: Evaluator,
    x: Lazy,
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
        raise not_supported("a spread-level plot of anything but a linear model")
    fit = without_padding(x.force())
    spread = np.abs(as_doubles(r.call("rstudent", fit.object)))
    level, names = fit.fitted[weighted_cases(fit)], case_names(fit)[weighted_cases(fit)]
    if dropped := int(np.count_nonzero(level <= 0)):
        warn(f"{dropped} negative fitted value{'s' * (dropped > 1)} removed")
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
    start, slope = fitted_line(r, np.log(level), np.log(spread), robust_line)
    r.call("lines", np.sort(level), np.exp(start) * np.sort(level) ** slope, col=LINE, lwd=2, lty=2)
    if smooth is not False:
        draw_smooth(r, level, spread)
    label_points(r, level, spread, names[kept], id, ["x", "y"])
    return named_list({"PowerTransformation": 1 - slope}, "spreadLevelPlot")


@method("print.spreadLevelPlot(x, ...)", visible=False)
def print_spread_level(r: Evaluator, x: RList) -> Value:
    """Show the power that a spread-level plot suggests."""
    r.call("cat", "\nSuggested power transformation: ", x["PowerTransformation"], "\n")
    return x
