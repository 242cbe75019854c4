"""Plots that compare a variable's distributions, a model's smooths, and subsets of predictors."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from rlite.formula.terms import as_formula
from rlite.library.api import (
    Choice,
    Dots,
    Evaluator,
    Invisible,
    Lazy,
    MatchedCall,
    RError,
    Strings,
    Value,
    builtin,
)
from rlite.library.car.drawing import PALETTE, label_points, line_looks, options_of, panels, scatter
from rlite.library.car.model_plots import without_padding
from rlite.library.car.smoothers import draw_smooth
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.lm_anova import response_label
from rlite.runtime.attributes import dim_of, inherits, is_numeric, names_of
from rlite.runtime.build import named_list, strings
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_condition, as_doubles, as_strings
from rlite.runtime.frames import make_frame
from rlite.runtime.values import Array, RList


def _variables(r: Evaluator, formula: Value, data: Value, **settings: Value) -> RList:
    return r.call("model.frame", as_formula(formula), data=data, **settings)


@builtin("Tapply(formula, fun, data = NULL, na.action = na.pass, ..., targs)")
def tapply_by_formula(
    r: Evaluator, formula: Value, fun: Function, data: Value, na_action: Value, dots: Dots
) -> Value:
    """Apply a function to the response within each group that a formula makes."""
    (_, response), *groups = _variables(r, formula, data, na_action=na_action).items()
    index = groups[0][1] if len(groups) == 1 else named_list(dict(groups))
    return r.call("tapply", response, index, fun, dots)


def _marginal_smooths(r: Evaluator, fit: RList, name: str, x: Array, dots: Dots) -> None:
    means = as_doubles(r.call("fitted", fit))
    y = means + as_doubles(r.call("residuals", fit, type="response"))
    page, grid = dots.without("smooth", "sd", "grid", "id", "key"), dots.get("grid") is not False
    scatter(r, x, y, page, grid, xlab=name, ylab=response_label(fit))
    lines = line_looks(r, dots, lty=1), line_looks(r, dots, 1, col="red", lty=2)
    smooth, spread = dots.get("smooth", True), as_condition(dots.get("sd", False))
    smooth = smooth if smooth is False else named_list({"style": "lines", **options_of(smooth)})
    for heights, noise, looks in zip(
        (y, means), (0.0, float(np.var(y - means))), lines, strict=True
    ):
        draw_smooth(r, x, heights, smooth, spread, noise, **looks)
    label_points(r, x, y, names_of(fit["residuals"]), dots.get("id", False), ["y"])
    if dots.get("key") is not False:
        key = {part: r.call("c", *(looks[part] for looks in lines)) for part in ("col", "lty")}
        r.call("legend", "topleft", ["Data", "Model"], lwd=2, bty="n", cex=0.8, **key)


@builtin("mmp(model, variable, ..., groups)", visible=False, aliases=("marginalModelPlot",))
def marginal_model_plot(r: Evaluator, model: Value, variable: Lazy | None, dots: Dots) -> None:
    """Against a variable or the fitted values, a smooth of the response and one of the fit."""
    fit = without_padding(model).object
    if variable is None:
        _marginal_smooths(r, fit, "Fitted values", as_doubles(r.call("predict", fit)), dots)
    else:
        _marginal_smooths(r, fit, variable.text, as_doubles(variable.force()), dots)


@builtin(
    'mmps(model, terms = ~., fitted = TRUE, layout = NULL, main = "Marginal Model Plots", ...,'
    " groups)",
    visible=False,
    aliases=("marginalModelPlots",),
)
def marginal_model_plots(
    r: Evaluator, model: Value, terms: Value, fitted: bool, layout: Value, main: Value, dots: Dots
) -> None:
    """Against each predictor, a smooth of the response and one of the fit; they should agree."""
    fit = without_padding(model).object
    frame = r.call("model.frame", fit)
    labels = as_strings(r.call("labels", r.call("terms", r.call("update", fit["terms"], terms))))
    wanted = [name if name in frame else name.strip("`") for name in labels]
    if absent := [name for name in wanted if ":" not in name and name not in frame]:
        raise RError(f"'{absent[0]}' is not a predictor of the model")
    columns = [(name, x) for name, x in frame.items() if name in wanted]
    across = {name: as_doubles(x) for name, x in columns if is_numeric(x) and dim_of(x) is None}
    across |= {"Fitted values": as_doubles(r.call("predict", fit))} if fitted else {}
    with panels(r, len(across), layout, main):
        for name, x in across.items():
            _marginal_smooths(r, fit, name, x, dots)


@builtin(
    'subsets(object, names, min.size = 1, max.size = Inf, legend = "topright",'
    ' statistic = c("bic", "cp", "adjr2", "rsq", "rss"), cex.subsets = 1, ...)'
)
def subsets(
    r: Evaluator,
    object: RList,
    names: Strings | None,
    min_size: float,
    max_size: float,
    legend: Value,
    statistic: Choice,
    cex_subsets: float,
    dots: Dots,
) -> Any:
    """Plot the best subsets of each size by their predictors' initials; give or draw the key."""
    summary = r.call("summary", object)
    predictors = summary["which"].dimnames[1]
    is_slope = predictors != "(Intercept)"
    chosen = summary["which"].shaped()[:, is_slope] == 1
    if names is None:
        names = as_strings(r.call("abbreviate", predictors[is_slope], minlength=1))
    if len(names) != is_slope.sum():
        raise RError("there must be a name for each predictor")
    sizes = chosen.sum(axis=1)
    shown = (min_size <= sizes) & (sizes <= max_size)
    x, y = sizes[shown], as_doubles(summary[statistic])[shown]
    titles = with_defaults(dots, xlab="Subset Size", ylab=f"Statistic: {statistic}")
    r.call("plot", x, y, titles, type="n")
    r.call("text", x, y, ["-".join(names[row]) for row in chosen[shown]], cex=cex_subsets, xpd=True)
    if legend is False:
        return make_frame({"Abbreviation": strings(names)}, strings(predictors[is_slope]))
    place = legend if legend not in (True, "interactive") else "topright"
    r.call("legend", place, names + ": " + predictors[is_slope], bty="n")
    return Invisible(None)


def _adaptive_density(r: Evaluator, x: Array, bw: Value, adjust: float) -> dict[str, Array]:
    """Silverman's adaptive estimate: kernels widen where a first, fixed estimate is low."""
    pilot = r.call("density", x, bw=bw, adjust=adjust, n=500)
    grid = as_doubles(pilot["x"])
    heights = np.interp(x, grid, as_doubles(pilot["y"]))
    widths = as_doubles(pilot["bw"]) * np.sqrt(np.exp(np.log(heights).mean()) / heights)
    sums = [(np.exp(-0.5 * ((at - x) / widths) ** 2) / widths).mean() for at in grid.tolist()]
    return {"x": grid, "y": np.array(sums) / np.sqrt(2 * np.pi)}


@builtin('adaptiveKernel(x, bw = "nrd0", adjust = 1, n = 500, na.rm = TRUE)')
def adaptive_kernel(r: Evaluator, call: MatchedCall, x: Lazy, bw: Value, adjust: float) -> Value:
    """A density estimate whose kernels widen where the data are sparse."""
    values = as_doubles(r.call("na.omit", x.force()))
    about = {"n": len(values), "bw": r.call("density", values, bw=bw, adjust=adjust)["bw"]}
    curve = _adaptive_density(r, values, bw, adjust)
    return named_list(
        {**curve, **about, "call": call, "data.name": x.text, "has.na": False}, "density"
    )


def _fixed_density(r: Evaluator, x: Array, bw: Value, adjust: float) -> dict[str, Any]:
    curve = r.call("density", x, bw=bw, adjust=adjust)
    return {axis: as_doubles(curve[axis]) for axis in "xy"}


@builtin(
    "densityPlot(x, g = NULL, data = NULL, bw = NULL, adjust = 1, rug = TRUE, ..., grid = TRUE,"
    ' method = "adaptive", kernel, normalize = FALSE, subset)',
    visible=False,
)
def density_plot(
    r: Evaluator,
    x: Lazy,
    g: Value,
    data: Value,
    bw: Value,
    adjust: float,
    rug: bool,
    grid: bool,
    dots: Dots,
    method: Literal["adaptive", "kernel"],
) -> Value:
    """Draw a kernel estimate of a variable's density, or one for each group."""
    name, values = x.text, x.force()
    if inherits(values, "formula"):
        (name, values), *others = _variables(r, values, g if data is None else data).items()
        g = others[0][1] if others else None
    groups = [("", values)] if g is None else r.call("split", values, g, drop=True).items()
    samples = {level: as_doubles(r.call("na.omit", sample)) for level, sample in groups}
    estimate = _adaptive_density if method == "adaptive" else _fixed_density
    bw = ("nrd0" if method == "adaptive" else "SJ") if bw is None else bw
    curves = {level: estimate(r, each, bw, adjust) for level, each in samples.items()}
    corners = [np.concatenate([curve[axis] for curve in curves.values()]) for axis in "xy"]
    scatter(
        r, corners[0], corners[1], dots.without("fill"), grid, type="n", xlab=name, ylab="Density"
    )
    colours = r.call("rep_len", dots.get("col") or PALETTE[g is not None :], len(curves))
    for place, (level, curve) in enumerate(curves.items()):
        colour = r.call("[", colours, place + 1)
        if dots.get("fill") is True:
            r.call("polygon", curve, col=r.call("adjustcolor", colour, 0.15), border=False)
        r.call("lines", curve, **line_looks(r, dots, place % 7, col=colour))
        if rug:
            r.call("rug", samples[level], col=colour)
    if g is None:
        return named_list(curves[""])
    r.call("legend", "topright", list(curves), col=colours, lwd=2)
    return named_list(curves)
