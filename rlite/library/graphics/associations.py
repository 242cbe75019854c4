"""Pictures of association in two-way tables: `assocplot` and `fourfoldplot`."""

from __future__ import annotations

import math
from typing import Annotated, Any, Literal

import numpy as np

from rlite.estimation.distributions import qnorm
from rlite.library.api import Between, Evaluator, Integers, RError, Strings, Value, builtin
from rlite.library.graphics.arguments import coordinates, given_or
from rlite.library.graphics.mosaics import dimension_titles
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.parameters import temporary_parameters
from rlite.library.grDevices.coordinates import matrix_of
from rlite.runtime.attributes import dim_of
from rlite.runtime.coerce import as_vector
from rlite.runtime.values import Array

# The corner that each cell of a 2 by 2 table points to, row by row.
_CORNERS = np.array([-1 + 1j, 1 + 1j, -1 - 1j, 1 - 1j])
_DIAGONAL = np.array([[1, -1], [-1, 1]])


@builtin(
    'assocplot(x, col = c("black", "red"), space = 0.3, main = NULL, xlab = NULL, ylab = NULL)',
    visible=False,
)
def assocplot(
    r: Evaluator, x: Value, col: Value, space: float, main: Value, xlab: Value, ylab: Value
) -> None:
    """Draw each cell's departure from independence as a bar as high as its Pearson residual."""
    if len(dim_of(x) or ()) != 2:
        raise RError("'x' must be a 2-d contingency table")
    counts = matrix_of(r, x)[:, ::-1]
    widths = np.sqrt(np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum())
    heights = (counts - widths**2) / widths
    columns, rows = widths.max(axis=1), np.ptp(heights, axis=0)
    gaps = space * columns.mean(), space * rows.mean()
    centres = (columns + gaps[0]).cumsum() - (columns + gaps[0]) / 2
    bases = (rows + gaps[1]).cumsum() - gaps[1] / 2 - heights.max(axis=0)
    painter = Painter(r)
    painter.start((0, (columns + gaps[0]).sum()), (0, (rows + gaps[1]).sum()))
    left, floor = centres[:, None] - widths / 2, np.broadcast_to(bases, widths.shape)
    fills = r.call("[", col, 1 + (heights <= 0).ravel(order="F"))
    painter.rect(left, floor, left + widths, floor + heights, col=fills)
    painter.rules(bases, 1, lty="dashed")
    painter.axis(1, centres, r.call("rownames", x), tick=False)
    painter.axis(2, bases, r.call("rev", r.call("colnames", x)), tick=False)
    painter.title(
        main=main,
        xlab=given_or(xlab, dimension_titles(x)[0]),
        ylab=given_or(ylab, dimension_titles(x)[1]),
    )


def _log_odds_ratio(table: Array) -> float:
    return float((np.log(table + 0.5 * (not table.all())) * _DIAGONAL).sum())


def _with_odds_ratio(table: Array, ratio: float) -> Array:
    """The table with the same margins and this odds ratio."""
    (a, b), (c, d) = table
    shifts = np.roots([1 - ratio, a + d + ratio * (b + c), a * d - ratio * b * c]).real
    return max((table + shift * _DIAGONAL for shift in shifts), key=np.min)


def _standardized(table: Array, std: str, margin: list[int], largest: float) -> Array:
    if std != "margins":
        return table / (table.max() if std == "ind.max" else largest)
    if len(margin) == 1:
        return table / table.sum(axis=2 - margin[0], keepdims=True)
    return 1 / (1 + np.exp(-_DIAGONAL * _log_odds_ratio(table) / 2))


def _quarters(painter: Painter, centre: complex, shares: Array, **looks: Any) -> None:
    turns = np.exp(1j * np.linspace(-math.pi / 4, math.pi / 4, 40))
    arcs = np.outer(np.sqrt(np.maximum(shares.ravel(), 0) / 2) * _CORNERS, turns)
    outline = centre + np.hstack([arcs, np.full((4, 2), [0, np.nan])]).ravel()
    painter.polygon(outline.real, outline.imag, **looks)


def _label_fourfold(
    painter: Painter, centre: complex, table: Array, names: list[Any], space: float
) -> None:
    """The counts in the corners; the rows' names above and below, the columns' at the sides."""
    cex = 0.5 * space / (painter.text_sizes("M")[1, 0] * painter.canvas.units_per_point(1))
    painter.rect(centre.real - 1, centre.imag - 1, centre.real + 1, centre.imag + 1)
    painter.segments(
        centre.real - np.array([1, 0]),
        centre.imag - np.array([0, 1]),
        centre.real + np.array([1, 0]),
        centre.imag + np.array([0, 1]),
    )
    for corner, count in zip(_CORNERS, table.ravel().tolist(), strict=True):
        at, adj = centre + 0.95 * corner, (0.5 + corner.real / 2, 0.5 + corner.imag / 2)
        painter.text(at.real, at.imag, count, adj, cex=cex)
    for way, text in zip((1j, -1j, -1, 1, 1j * (1 + space)), names, strict=False):
        at = centre + way * (1 + space / 2)
        painter.using(srt=90 * abs(way.real)).text(at.real, at.imag, text, cex=cex)


def _level_names(x: Value) -> list[list[str]]:
    """Such as "Sex: Male", for each level of each dimension."""
    shape = dim_of(x) or ()
    levels = as_vector(x).dimnames or [None] * len(shape)
    titles = zip(dimension_titles(x), ("Row", "Col", "Strata"), strict=False)
    return [
        [
            f"{own or usual}: {given_or(names, 'ABCDEFGHIJKLMNOPQRSTUVWXYZ' * size)[i]}"
            for i in range(size)
        ]
        for (own, usual), names, size in zip(titles, levels, shape, strict=True)
    ]


@builtin(
    'fourfoldplot(x, color = c("#99CCFF", "#6699CC"), conf.level = 0.95, std = "margins",'
    " margin = c(1, 2), space = 0.2, main = NULL, mfrow = NULL, mfcol = NULL)",
    visible=False,
)
def fourfoldplot(
    r: Evaluator, x: Value, color: Strings, conf_level: Annotated[float, Between(0, 1 - 1e-9)],
    std: Literal["margins", "ind.max", "all.max"], margin: Integers, space: float, main: Value,
    mfrow: Integers | None, mfcol: Integers | None,
) -> None:  # fmt: skip
    """Draw each 2 by 2 table as quarter circles, with confidence rings for its odds ratio."""
    shape = dim_of(x) or ()
    if shape[:2] != (2, 2) or len(shape) > 3:
        raise RError("table for each stratum must be 2 by 2")
    if not len(margin) or not set(margin) <= {1, 2}:
        raise RError("incorrect 'margin' specification")
    tables, names = coordinates(x).reshape(-1, 2, 2).transpose(0, 2, 1), _level_names(x)
    usual = math.ceil(math.sqrt(len(tables)))
    rows, columns = given_or(mfrow, given_or(mfcol, (usual, math.ceil(len(tables) / usual))))
    width, height = 2 + 3 * space, 2 + (3 + len(shape) - 2) * space
    painter, reach = Painter(r), qnorm(0.5 + conf_level / 2)
    with temporary_parameters(painter.canvas, mar=[0, 0, 0 if main is None else 2.5, 0]):
        painter.start((0, columns * width), (-rows * height, 0), asp=1.0)
        for place, table in enumerate(tables):
            row, column = divmod(place, columns) if mfcol is None else divmod(place, rows)[::-1]
            centre = complex((column + 0.5) * width, width / 2 - (row + 1) * height)
            scaling = std, margin.tolist(), tables.max()
            log_ratio, error = _log_odds_ratio(table), math.sqrt((1 / np.maximum(table, 0.5)).sum())
            fills = np.resize(color, 2)[((_DIAGONAL.ravel() > 0) == (log_ratio > 0)).astype(int)]
            _quarters(painter, centre, _standardized(table, *scaling), col=fills)
            for bound in log_ratio + np.array([-reach, reach]) * error if conf_level else ():
                _quarters(
                    painter,
                    centre,
                    _standardized(_with_odds_ratio(table, math.exp(bound)), *scaling),
                )
            stratum = [levels[place] for levels in names[2:]]
            _label_fourfold(painter, centre, table, names[0] + names[1] + stratum, space)
        painter.title(main=main)
