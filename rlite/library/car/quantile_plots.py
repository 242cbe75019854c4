"""Quantile-comparison plots with confidence envelopes."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from rlite.estimation.descriptive import quantiles
from rlite.estimation.distributions import qnorm
from rlite.estimation.hypothesis.regression import orthonormal_basis
from rlite.estimation.sorting import stable_order
from rlite.formula.frame import model_frame
from rlite.interpreter.parameters import to_function
from rlite.library.api import (
    Caller,
    Count,
    Dots,
    Evaluator,
    Lazy,
    Missing,
    Quoted,
    RError,
    Value,
    generic,
    method,
)
from rlite.library.car.diagnostics import linear_only
from rlite.library.car.drawing import (
    LINE,
    fitted_line,
    label_points,
    options_of,
    panels,
    scatter,
    shown_if_any,
)
from rlite.library.car.model_plots import without_padding
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.samples import numbers, split_by, used_factor
from rlite.runtime.attributes import is_numeric, names_of, with_names
from rlite.runtime.build import doubles, integers, numbered, string_array
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.errors import check_length
from rlite.runtime.factors import levels_of
from rlite.runtime.frames import row_names
from rlite.runtime.seed import random_stream
from rlite.runtime.values import Array, RList, length

Line = Literal["quartiles", "robust", "none"]
_GRAPHICAL = frozenset(
    ("main", "sub", "xlab", "ylab", "xlim", "ylim", "pch", "col", "cex", "las", "bg")
)
_OF_QQ_PLOT = frozenset(("col.lines", "lwd", "id", "grid"))

generic(__name__, "qqPlot(x, ...)", aliases=("qqp",))


def _level(envelope: Value) -> float:
    """The envelope's confidence level; zero for none."""
    if isinstance(envelope, RList):
        envelope = envelope["level"] or True
    if is_numeric(envelope):
        return as_doubles(envelope).item(0)
    return 0.95 if envelope is True else 0.0


def _draw_envelope(
    r: Evaluator, x: Array, edges: tuple[Array, Array], colour: Value, envelope: Value
) -> None:
    options, (low, high) = options_of(envelope), edges
    colour, style = options.get("col", colour), as_strings(options.get("style", "filled"))[0]
    if style == "filled":
        shade = r.call("adjustcolor", colour, options.get("alpha", 0.15))
        r.call(
            "polygon", np.append(x, x[::-1]), np.append(high, low[::-1]), col=shade, border=False
        )
    for edge in edges if style != "none" and options.get("border") is not False else ():
        r.call("lines", x, edge, col=colour, lty=1 if style == "filled" else 2)


def _by_group(
    r: Evaluator, sample: tuple[str, Value], by: tuple[str, Value], layout: Value, dots: Dots
) -> Any:
    """A panel for each group. Both variables come with their names."""
    (name, y), groups = sample, used_factor(by[1])
    labels = string_array(numbered(length(y))) if (given := names_of(y)) is None else given
    with panels(r, len(levels_of(groups)), layout, ""):
        r.call("par", mar=[5.1, 4.1, 3.1, 2.1])
        parts = split_by(np.arange(length(y)), groups)
        for level, rows in zip(levels_of(groups), parts, strict=True):
            titles = with_defaults(dots, ylab=name, main=f"{by[0]} = {level}")
            r.call("qqPlot", doubles(as_doubles(y)[rows], labels[rows]), titles)
    return shown_if_any(None)


@method(
    'qqPlot.default(x, distribution = "norm", envelope = TRUE, col.lines = "blue", lwd = 2,'
    ' line = c("quartiles", "robust", "none"), id = TRUE, grid = TRUE, ..., groups = NULL,'
    " layout = NULL)"
)
def qq_plot(
    r: Evaluator,
    caller: Caller,
    x: Lazy,
    distribution: str,
    envelope: Value,
    col_lines: Value,
    lwd: Value,
    line: Line,
    id: Value,
    grid: bool,
    dots: Dots,
    groups: Lazy,
    layout: Value,
) -> Any:
    """Sorted values against a distribution's quantiles; gives the places of the most extreme.

    `...` holds the distribution's parameters, and graphical ones.
    """
    if groups.force() is not None:
        options = {"envelope": envelope, "line": line, "id": id, "grid": grid, "lwd": lwd}
        settings = with_defaults(dots, distribution=distribution, col_lines=col_lines, **options)
        return _by_group(r, (x.text, x.force()), (groups.text, groups.force()), layout, settings)
    if isinstance(x.force(), RList):
        raise RError("'x' must be a numeric vector, not a list or data frame")
    values, names = numbers(x.force()), names_of(x.force())
    known = np.flatnonzero(~np.isnan(values))
    order = known[stable_order(values[known])]
    y, shape = values[order], dots.without(*_GRAPHICAL)

    def at(letter: str, points: Array) -> Array:
        return as_doubles(r.call(to_function(letter + distribution, caller), points, shape))

    chances = as_doubles(r.call("ppoints", y))
    z, looks = at("q", chances), dots.without(*(name for name, _ in shape.items() if name))
    scatter(r, z, y, looks, grid, xlab=f"{distribution} quantiles", ylab=x.text)
    quartiles = at("q", np.array([0.25, 0.75])), np.array(quantiles(y, (0.25, 0.75)))
    start, slope = (
        fitted_line(r, z, y, True) if line == "robust" else fitted_line(r, *quartiles, False)
    )
    if line != "none":
        r.call("abline", start, slope, col=col_lines, lwd=lwd)
    if level := _level(envelope):
        reach = (
            qnorm((1 + level) / 2) * slope / at("d", z) * np.sqrt(chances * (1 - chances) / len(y))
        )
        _draw_envelope(
            r, z, (start + slope * z - reach, start + slope * z + reach), col_lines, envelope
        )
    picked = label_points(r, z, y, order + 1 if names is None else names[order], id, ["y"])
    cases = None if picked is None else order[picked.data - 1]
    return shown_if_any(
        None if cases is None else integers(cases + 1, None if names is None else names[cases])
    )


def _simulated_envelope(r: Evaluator, design: Array, reps: int, level: float) -> Array:
    """Limits for each ordered studentized residual, from normal errors."""
    basis = orthonormal_basis(design)
    n, rank = basis.shape
    errors = random_stream(r).normals(check_length(n * reps)).reshape(reps, n)
    residuals = errors - errors @ basis @ basis.T
    scaled = residuals / np.sqrt(1 - (basis * basis).sum(axis=1))
    variances = ((residuals**2).sum(axis=1, keepdims=True) - scaled**2) / (n - rank - 1)
    return np.quantile(
        np.sort(scaled / np.sqrt(variances)), ((1 - level) / 2, (1 + level) / 2), axis=0
    )


@method(
    'qqPlot.lm(x, distribution = c("t", "norm"), line = c("robust", "quartiles", "none"),'
    " simulate = TRUE, envelope = TRUE, reps = 100, ...)"
)
def qq_plot_lm(
    r: Evaluator,
    x: Lazy,
    distribution: Literal["t", "norm"],
    line: Line,
    simulate: bool,
    envelope: Value,
    reps: Count,
    dots: Dots,
) -> Any:
    """A linear model's studentized residuals against t quantiles, in a simulated envelope."""
    fit = without_padding(linear_only(x.force()).object)
    shape = {"df": fit.df - 1} if distribution == "t" else {}
    # Older arguments, such as `labels` and `id.method`, must not reach the quantile function.
    stale = (name for name, _ in dots.items() if name and name not in _GRAPHICAL | _OF_QQ_PLOT)
    titles = with_defaults(
        dots.without(*stale),
        xlab=f"{distribution} Quantiles",
        ylab=f"Studentized Residuals({x.text})",
    )
    options = {"line": line, "envelope": False if simulate else envelope, **shape}
    picked = r.call("qqPlot", r.call("rstudent", fit.object), distribution, titles, **options)
    if picked is not None:  # as rows of the data, with its incomplete cases
        dropped = as_integers(x.force()["na.action"])
        rows = np.delete(np.arange(len(fit.residuals) + len(dropped)), dropped - 1) + 1
        picked = integers(rows[as_integers(picked) - 1], names_of(picked))
    if simulate:
        low, high = _simulated_envelope(r, fit.design.array(), reps, _level(envelope) or 0.95)
        if _level(envelope):
            z = as_doubles(r.call("q" + distribution, r.call("ppoints", low), **shape))
            _draw_envelope(r, z, (low, high), dots.get("col.lines", LINE), envelope)
    return shown_if_any(r.call("sort", picked) if picked is not None else picked)


@method("qqPlot.formula(formula, data, subset, layout = NULL, ...)")
def qq_plot_formula(
    r: Evaluator,
    formula: Value,
    data: Value | Missing,
    subset: Quoted | None,
    layout: Value,
    dots: Dots,
) -> Any:
    """A quantile-comparison plot of a variable, or one for each group of `y ~ group`."""
    frame = model_frame(r, formula, data, subset)
    (name, y), *grouping = frame.items()
    if not grouping:
        return shown_if_any(
            r.call("qqPlot", with_names(y, row_names(frame)), with_defaults(dots, ylab=name))
        )
    return _by_group(r, (name, with_names(y, row_names(frame))), grouping[0], layout, dots)
