"""`plot.design`: a response's mean at each level of each factor."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.formula.frame import model_frame
from rlite.library.api import Dots, Evaluator, Lazy, RError, Value, builtin
from rlite.library.graphics.arguments import coordinates, finite_range, given_or
from rlite.library.graphics.painter import LINE_LOOKS, Painter
from rlite.library.graphics.scatter import written
from rlite.runtime.attributes import is_numeric, names_of
from rlite.runtime.build import boxed
from rlite.runtime.code import Call
from rlite.runtime.coerce import as_strings
from rlite.runtime.factors import is_factor
from rlite.runtime.frames import is_frame
from rlite.runtime.values import Character, RList

Columns = list[tuple[str, Any]]


def _design(r: Evaluator, x: Any, y: Lazy, data: Value) -> tuple[Columns, Columns]:
    """The responses and the factors."""
    chosen = y.force()
    if isinstance(x, Call) or isinstance(chosen, Call):
        formula, data = (x, data) if isinstance(x, Call) else (chosen, x)
        x, chosen = model_frame(r, formula, data), None
    if not isinstance(x, RList) or not is_frame(x):
        raise RError("'x' must be a dataframe or a formula")
    factors = [(name, column) for name, column in x.items() if is_factor(column)]
    responses = [(name, column) for name, column in x.items() if is_numeric(column)]
    if isinstance(boxed(chosen), Character):
        responses = [(name, x[name]) for name in as_strings(chosen)]
    elif chosen is not None:
        responses = [(written(y), chosen)]
    if not factors or not responses:
        raise RError("the design needs factors, and a numeric response")
    return responses, factors


@builtin(
    'plot.design(x, y = NULL, fun = mean, data = NULL, ..., ylim = NULL, xlab = "Factors",'
    " ylab = NULL, main = NULL, ask = NULL, xaxt = NULL, axes = TRUE, xtick = FALSE)",
    visible=False,
    ignore=("ask",),
)
def plot_design(
    r: Evaluator, x: Value, y: Lazy, fun: Lazy, data: Value, dots: Dots, ylim: Value, xlab: Value,
    ylab: Value, main: Value, xaxt: Value, axes: bool, xtick: bool,
) -> None:  # fmt: skip
    """For each factor, mark the response's mean (or `fun`) at every level on one upright line."""
    responses, factors = _design(r, x, y, data)
    painter, places = Painter(r, dots).using(xaxt=xaxt), np.arange(1, len(factors) + 1)
    looks, half = painter.looks(LINE_LOOKS), 0.1 * (len(factors) + 1) / 5
    for title, response in responses:
        tables = [r.call("tapply", response, factor, fun.force()) for _, factor in factors]
        overall = coordinates(r.call(fun.force(), response))
        everything = np.concatenate([overall, *map(coordinates, tables)])
        painter.start((0, len(factors) + 1), given_or(ylim, finite_range(everything)))
        painter.segments(0.5, overall, len(factors) + 0.5, overall, **looks)
        for place, table in zip(places.tolist(), tables, strict=True):
            values, (low, high) = coordinates(table), finite_range(coordinates(table))
            painter.segments(place, low, place, high, **looks)
            painter.segments(place - half / 2, values, place + half / 2, values, **looks)
            painter.text(
                place - half, values, names_of(table), 1.0, **painter.looks(("cex", "col"))
            )
        if axes:
            painter.using(mgp=np.multiply(painter.style["mgp"], [1, xtick, 1])).axis(
                1, places, [name for name, _ in factors], tick=xtick
            )
            painter.axis(2)
            painter.box()
        painter.title(main=main, xlab=xlab, ylab=given_or(ylab, f"{written(fun)} of {title}"))
