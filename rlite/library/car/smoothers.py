"""The local regression that the package's plots draw, with a band for the spread about it."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.arrays import distinct
from rlite.library.api import Doubles, Evaluator, RError, Value, builtin, not_supported
from rlite.library.car.drawing import PALETTE, Axes, options_of
from rlite.runtime.coerce import as_condition, as_doubles, as_strings
from rlite.runtime.values import Array, RList

Curve = tuple[Array, Array]
_OF_LOESS = ("span", "degree", "family", "iterations", "evaluation")
_FEWEST = 4  # distinct points that can be smoothed


def _curve(r: Evaluator, x: Array, y: Array, **settings: Any) -> Curve:
    along, heights = r.call("loess.smooth", x, y, **settings)
    return as_doubles(along), as_doubles(heights)


def _band(r: Evaluator, x: Array, y: Array, curve: Curve, span: Value, noise: float) -> list[Array]:
    """Below the curve and above it, by the local root mean square of the residuals on that side."""
    residuals, edges = y - np.interp(x, *curve), []
    for sign in (-1, 1):
        if len(distinct(x[own := sign * residuals > 0])) < _FEWEST:
            return []
        squares = _curve(r, x[own], residuals[own] ** 2, span=span, family="gaussian")
        reach = np.sqrt(np.maximum(np.interp(curve[0], *squares), 0) + noise)
        edges.append(curve[1] + sign * reach)
    return edges


def _looks(options: dict[str, Value], parts: tuple[str, ...], usual: dict[str, Any]) -> Any:
    given = {
        name: options.get(f"{name}.{part}")
        for part in parts
        for name in usual
        if f"{name}.{part}" in options
    }
    return usual | given


def draw_smooth(
    r: Evaluator,
    x: Array,
    y: Array,
    smooth: Value = True,
    spread: bool = False,
    noise: float = 0.0,
    **looks: Any,
) -> None:
    """`smooth` is FALSE, TRUE, or a list of options, which override the other arguments.

    `noise` is a variance that the band has on top of the points' own.
    """
    options, (x, y) = options_of(smooth), (axes := Axes(r)).scaled(x, y)
    if smooth is False or len(distinct(x)) < _FEWEST:
        return
    if "smoother" in options and getattr(options["smoother"], "name", "") != "loessLine":
        raise not_supported("a smoother other than loessLine")
    curve = _curve(r, x, y, **{name: options[name] for name in _OF_LOESS if name in options})
    line = _looks(options, ("smooth",), {"col": PALETTE[2], "lty": 1, "lwd": 2, **looks})
    style = as_strings(options.get("style", "filled"))[0]
    is_spread = style != "none" and as_condition(options.get("var", options.get("spread", spread)))
    if is_spread and (edges := _band(r, x, y, curve, options.get("span", 2 / 3), noise)):
        edge = _looks(options, ("spread", "var"), {"col": line["col"], "lty": 4, "lwd": 2})
        if style == "filled":
            tint = r.call("adjustcolor", edge["col"], options.get("alpha", 0.15))
            around = np.append(curve[0], curve[0][::-1]), np.append(edges[0], edges[1][::-1])
            border = edge["col"] if as_condition(options.get("border", True)) else False
            axes.draw("polygon", *around, col=tint, border=border)
        for heights in edges if style != "filled" else ():
            axes.draw("lines", curve[0], heights, **edge)
    axes.draw("lines", *curve, **line)


@builtin(
    'loessLine(x, y, col = "blue", log.x = FALSE, log.y = FALSE, var = FALSE, spread = var,'
    " smoother.args = NULL, draw = TRUE, offset = 0)",
    visible=False,
)
def loess_line(
    r: Evaluator, x: Doubles, y: Doubles, col: Value, spread: bool, smoother_args: RList
) -> None:
    """Add a robust local regression to a plot."""
    if len(x) != len(y):
        raise RError("'x' and 'y' lengths differ")
    draw_smooth(r, x, y, smoother_args, spread, col=col)
