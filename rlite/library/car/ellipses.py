"""Ellipses: of a given shape, of a cloud of points, and of confidence for two coefficients."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.distributions import qf
from rlite.formula.inference import estimates_of, residual_df
from rlite.formula.matrices import as_columns
from rlite.library.api import (
    Count,
    Dots,
    Doubles,
    Evaluator,
    Lazy,
    Missing,
    RError,
    Value,
    builtin,
    not_supported,
)
from rlite.library.car.drawing import LINE, PALETTE, exported, label_points, scatter
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.model_generics import chosen_coefficients
from rlite.library.stats.samples import complete_pairs, numbers
from rlite.runtime.attributes import inherits
from rlite.runtime.build import integers, matrix, named_list, string_array
from rlite.runtime.coerce import as_doubles, as_integers
from rlite.runtime.number_text import number_text
from rlite.runtime.values import Array

_SETTINGS = ("xlab", "ylab", "xlim", "ylim", "main", "pch")


def outline(centre: Array, shape: Array, radius: float, segments: int) -> Array:
    """It starts where the variable of larger variance is greatest."""
    if centre.shape != (2,) or shape.shape != (2, 2):
        raise RError("center must be a vector of length 2, and shape a 2 by 2 matrix")
    if not np.allclose(shape, shape.T):
        raise RError("shape must be a symmetric matrix")
    first, angles = int(shape[1, 1] > shape[0, 0]), np.linspace(0, 2 * np.pi, segments + 1)
    along, across = shape[first] / np.sqrt(shape[first, first]), np.zeros(2)
    across[1 - first] = np.sqrt(max(shape[1 - first, 1 - first] - along[1 - first] ** 2, 0))
    return centre + radius * (np.outer(np.cos(angles), along) + np.outer(np.sin(angles), across))


def _settings(dots: Dots) -> Dots:
    """The arguments that are for the frame of a new plot."""
    return dots.without(*(name for name in dots.names or () if name and name not in _SETTINGS))


def _draw(
    r: Evaluator, centre: Array, outlines: list[Array], dots: Dots, is_new: bool, **titles: Any
) -> None:
    if is_new:
        x, y = np.vstack(outlines).T
        scatter(r, x, y, _settings(dots), dots.get("grid", True), type="n", **titles)
    colour = r.call("tail", dots.get("col", LINE), 1)
    for ring in outlines:
        if dots.get("fill") is True:
            shade = r.call("adjustcolor", colour, dots.get("fill.alpha", 0.3))
            r.call("polygon", *ring.T, col=shade, border=False)
        r.call("lines", *ring.T, col=colour, lwd=dots.get("lwd", 2), lty=dots.get("lty", 1))
    if (mark := dots.get("center.pch", 19)) not in (False, None):
        r.call("points", *centre, pch=mark, cex=dots.get("center.cex", 1.5), col=colour)


def _listed(outlines: list[Array], levels: Array) -> Any:
    tables = [matrix(ring, None, ("x", "y")) for ring in outlines]
    return (
        tables[0]
        if len(tables) == 1
        else dict(zip(map(number_text, levels.tolist()), tables, strict=True))
    )


@builtin(
    'ellipse(center, shape, radius, log = "", segments = 51, draw = TRUE, add = draw, ...)',
    visible=False,
)
def ellipse(
    r: Evaluator,
    center: Doubles,
    shape: Value,
    radius: float,
    segments: Count,
    draw: bool,
    add: bool,
    dots: Dots,
) -> Any:
    """Draw the points at a Mahalanobis distance `radius` from a centre, and give them."""
    outlines = [outline(center, as_columns(shape), radius, segments)]
    if draw:
        _draw(r, center, outlines, dots, not add, xlab="", ylab="")
    return _listed(outlines, np.ones(1))


def _data_outlines(
    r: Evaluator, points: Array, levels: Array, segments: int, is_robust: bool
) -> tuple[Array, list[Array]]:
    """The centre of a (2, n) cloud, and an ellipse about it for each level."""
    centre, shape = points.mean(axis=1), np.cov(points)
    if is_robust:
        fit = r.call(exported(r, "MASS", "cov.trob"), points.T)
        centre, shape = as_doubles(fit["center"]), as_columns(fit["cov"])
    radii = np.sqrt(2 * qf(levels, 2, points.shape[1] - 1))
    return centre, [outline(centre, shape, radius, segments) for radius in radii]


@builtin(
    'dataEllipse(x, y, groups = NULL, weights, log = "", levels = c(0.5, 0.95), draw = TRUE,'
    " plot.points = draw, add = !plot.points, segments = 51, robust = FALSE, id = FALSE,"
    " grid = TRUE, ...)",
    visible=False,
)
def data_ellipse(
    r: Evaluator,
    x: Lazy,
    y: Lazy | None,
    levels: Doubles,
    draw: bool,
    plot_points: bool,
    add: bool,
    segments: Count,
    groups: Value,
    robust: bool,
    id: Value,
    grid: bool,
    dots: Dots,
) -> Any:
    """Ellipses that hold given shares of two variables, if they are jointly normal."""
    if inherits(x.force(), "formula"):
        raise not_supported("a formula")
    columns = (
        (numbers(x.force()), numbers(y.force(), "y"))
        if y
        else as_columns(r.call("as.matrix", x.force())).T
    )
    if len(columns) != 2:
        raise RError("x and y must be vectors, or x must be a 2 column matrix")
    rows = integers(range(len(columns[0])))
    parts = [("", rows)] if groups is None else r.call("split", rows, groups, drop=True).items()
    clouds = [np.array(complete_pairs(*(c[as_integers(at)] for c in columns))) for _, at in parts]
    shapes = [_data_outlines(r, points, levels, segments, robust) for points in clouds]
    if draw and not add:
        corners = [*(points.T for points in clouds), *(o for _, each in shapes for o in each)]
        titles = {"xlab": x.text, "ylab": y.text if y else ""}
        across, up = np.vstack(corners).T
        scatter(r, across, up, _settings(dots), grid, type="n", **titles)
    for place, (centre, outlines) in enumerate(shapes if draw else ()):
        colour = {} if groups is None else {"col": PALETTE[1 + place % (len(PALETTE) - 1)]}
        if plot_points:
            r.call("points", *clouds[place], pch=dots.get("pch", place + 1), **colour)
            label_points(r, clouds[place][0], clouds[place][1], None, id, ["mahal"])
        _draw(r, centre, outlines, with_defaults(dots, **colour), False)
    found = [_listed(outlines, levels) for _, outlines in shapes]
    if groups is None:
        return found[0]
    return named_list({name: each for (name, _), each in zip(parts, found, strict=True)})


@builtin(
    "confidenceEllipse(model, which.coef, vcov. = NULL, L, levels = 0.95, Scheffe = FALSE, dfn,"
    " segments = 51, draw = TRUE, add = !draw, ...)",
    visible=False,
)
def confidence_ellipse(
    r: Evaluator,
    model: Value,
    which_coef: Value | Missing,
    vcov: Value,
    levels: Doubles,
    scheffe: bool,
    dfn: float | None,
    segments: Count,
    draw: bool,
    add: bool,
    dots: Dots,
) -> Any:
    """A joint confidence region for two of a model's coefficients."""
    values, covariance, names = estimates_of(r, model, vcov)
    start = int(len(names) > 2 and names[0] == "(Intercept)")
    places = chosen_coefficients(string_array(names), which_coef)[0]
    places = places[start : start + 2] if isinstance(which_coef, Missing) else places
    if len(places) != 2 or places.min() < 0:
        raise RError("'which.coef' must name two of the model's coefficients")
    count = dfn or (len(names) - (names[0] == "(Intercept)") if scheffe else 2)
    df = np.inf if inherits(model, "glm") else residual_df(r, model) or np.inf
    shape, radii = covariance[np.ix_(places, places)], np.sqrt(count * qf(levels, count, df))
    outlines = [outline(values[places], shape, radius, segments) for radius in radii]
    if draw:
        xlab, ylab = (f"{names[place]} coefficient" for place in places)
        _draw(r, values[places], outlines, dots, not add, xlab=xlab, ylab=ylab)
    return _listed(outlines, levels)
