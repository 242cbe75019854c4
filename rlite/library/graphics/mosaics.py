"""Mosaic plots: a table as areas."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from rlite.formula.frame import model_frame
from rlite.graphics.display import Box
from rlite.library.api import (
    MISSING,
    Doubles,
    Evaluator,
    Lazy,
    LazyDots,
    Missing,
    Quoted,
    RError,
    Strings,
    Value,
    generic,
    method,
)
from rlite.library.graphics.arguments import coordinates, flag, given_or
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.scatter import written
from rlite.runtime.attributes import attr, dim_of, inherits
from rlite.runtime.build import boxed
from rlite.runtime.code import Call
from rlite.runtime.coerce import as_strings
from rlite.runtime.frames import is_frame
from rlite.runtime.values import Array, Logical

generic(__name__, "mosaicplot(x, ...)")
Cell = tuple[int, ...]


def dimension_titles(table: Value) -> list[Any]:
    titles = as_strings(attr(attr(table, "dimnames"), "names")).tolist()
    return titles or [None] * len(dim_of(table) or ())


def _tiles(
    counts: Array, box: Box, splits: list[tuple[bool, float]], cell: Cell = ()
) -> Iterator[tuple[Cell, Box]]:
    """Every tile, and every group of tiles. A split is whether it is side by side, and its gaps."""
    if not splits:
        return
    (is_across, gaps), count = splits[0], len(counts)
    totals = counts.reshape(count, -1).sum(axis=1)
    shares = (totals / totals.sum() if totals.sum() else np.full(count, 1 / count)) * (
        1 - gaps * (count > 1)
    )
    starts = shares.cumsum() - shares + np.arange(count) * gaps / max(count - 1, 1)
    for level, (start, end) in enumerate(
        zip(starts.tolist(), (starts + shares).tolist(), strict=True)
    ):
        part = box.part(Box(start, end, 0, 1) if is_across else Box(0, 1, 1 - end, 1 - start))
        yield (*cell, level), part
        yield from _tiles(counts[level], part, splits[1:], (*cell, level))


def _label_tiles(
    painter: Painter, tiles: dict[Cell, Box], names: list[Any], across: list[bool], cex: float
) -> None:
    """Each variable's levels, beside the first tiles along the top or the left."""
    las = painter.style["las"]
    for cell, box in tiles.items():
        depth = len(cell) - 1
        if any(
            level for level, way in zip(cell[:-1], across, strict=False) if way != across[depth]
        ):
            continue
        rank = across[depth + 1 :].count(across[depth])
        text = names[depth][cell[-1]]
        if across[depth]:
            at, turned = ((box.left + box.right) / 2, 0.965 + 0.022 * rank), las in (2, 3)
            painter.using(srt=90 * turned).text(
                *at, text, (0.0, 0.5) if turned else (0.5, 0.1), cex=cex
            )
        else:
            at, turned = (0.035 - 0.02 * rank, (box.bottom + box.top) / 2), las in (0, 3)
            painter.using(srt=90 * turned).text(
                *at, text, (0.5, 0.1) if turned else (1.0, 0.5), cex=cex
            )


def _residuals(counts: Array, margins: list[Array], kind: str) -> Array:
    """Against the log-linear model with these margins, fitted by iterative proportional scaling."""
    fitted = np.ones(counts.shape)
    for _ in range(20):
        for margin in margins:
            others = tuple(set(range(counts.ndim)) - set(margin.tolist()))
            fitted = np.nan_to_num(
                fitted * counts.sum(others, keepdims=True) / fitted.sum(others, keepdims=True)
            )
    if kind == "FT":
        return np.sqrt(counts) + np.sqrt(counts + 1) - np.sqrt(4 * fitted + 1)
    if kind == "deviance":
        units = 2 * (np.nan_to_num(counts * np.log(counts / fitted)) - (counts - fitted))
        return np.sign(counts - fitted) * np.sqrt(np.maximum(units, 0))
    return np.nan_to_num((counts - fitted) / np.sqrt(fitted))


def _shading(painter: Painter, residuals: Array, cuts: Array) -> dict[str, Any]:
    """Draw the key; give each cell's colour, from red to blue, and its line type."""
    count, breaks = len(cuts) + 1, np.concatenate([-cuts[::-1], [0], cuts])
    depths = np.linspace(0, 1, count)
    fills = as_strings(
        painter.r.call("hsv", np.repeat([0, 4 / 6], count), np.append(depths[::-1], depths))
    )
    lines = np.repeat([2, 1], count)
    step = 0.635 / (2 * count)
    bottoms = 0.325 + step * np.arange(2 * count)
    painter.rect(0.92, bottoms + 0.01, 0.98, bottoms + step - 0.01, col=fills, lty=lines)
    edges = [f"{edge:g}" for edge in breaks]
    texts = [f"<{edges[0]}", *map(":".join, pairwise(edges)), f">{edges[-1]}"]
    turned = painter.using(srt=90)
    turned.text(1.005, bottoms + step / 2, texts, cex=0.66)
    turned.text(0.95, 0.005, "Standardized\nResiduals:", (0.0, 0.5))
    chosen = np.searchsorted(breaks, residuals.ravel())
    return {"col": fills[chosen], "lty": lines[chosen]}


def _splits(
    shape: tuple[int, ...], ways: Array | None, off: Array | None, sort: Value
) -> tuple[list[bool], Array]:
    """For each variable, whether its tiles lie side by side, and the share that their gaps take."""
    across = np.resize(given_or(ways, ["v", "h"]), len(shape)) == "v"
    usual = 2 * (np.array(shape) - 1) if len(shape) == 2 else 10
    gaps = np.minimum(np.resize(given_or(off, usual), len(shape)), 50) / 100
    order = np.arange(len(shape)) if sort is None else coordinates(sort).astype(int) - 1
    return across[order].tolist(), gaps[order]


def _plain_looks(r: Evaluator, color: Value, counts: Array) -> dict[str, Any]:
    """A colour for each level of the last variable, and dashes for an empty cell."""
    if isinstance(boxed(color), Logical):
        color = r.call("gray.colors", counts.shape[-1]) if flag(color) else None
    fills = r.call("rep_len", given_or(color, "grey"), counts.shape[-1])
    return {"col": fills, "lty": np.where(counts.ravel() > 0, 1, 2)}


@method(
    "mosaicplot.default(x, main = deparse1(substitute(x)), sub = NULL, xlab = NULL, ylab = NULL,"
    " sort = NULL, off = NULL, dir = NULL, color = NULL, shade = FALSE, margin = NULL,"
    ' cex.axis = 0.66, las = NULL, border = NULL, type = "pearson", ...)',
    visible=False,
)
def mosaicplot_default(
    r: Evaluator, x: Lazy, main: Value | Missing, sub: Value, xlab: Value, ylab: Value, sort: Value,
    off: Doubles | None, dir: Strings | None, color: Value, shade: Value, margin: Value,
    cex_axis: float, las: Value, border: Value, type: Literal["pearson", "deviance", "FT"],
) -> None:  # fmt: skip
    """Draw a table as tiles with areas in proportion to the counts; `shade` shows residuals."""
    table = r.call("data.matrix" if is_frame(x.force()) else "as.array", x.force())
    table = boxed(table if sort is None else r.call("aperm", table, sort))
    counts = np.nan_to_num(coordinates(table)).reshape(table.dim, order="F")
    if not counts.size:
        raise RError("'x' must not have 0 dimensionality")
    labels = table.dimnames or [None] * counts.ndim
    names = [
        np.arange(1, n + 1) if each is None else each
        for each, n in zip(labels, counts.shape, strict=True)
    ]
    across, gaps = _splits(counts.shape, dir, off, sort)
    painter = Painter(r).using(las=las, mgp=[1, 1, 0], xaxs="i", yaxs="i", xpd=True)
    painter.start((0, 1), (0, 1))
    if isinstance(boxed(shade), Logical):
        cuts = np.array([2.0, 4.0] * flag(shade))
    else:
        cuts = np.sort(coordinates(shade))
    area = Box(0.05, 0.85 if len(cuts) else 0.95, 0.005, 0.95)
    tiles = dict(_tiles(counts, area, list(zip(across, gaps, strict=True))))
    if len(cuts):
        margins = range(1, counts.ndim + 1) if margin is None else r.call("as.list", margin)
        indices = [coordinates(each).astype(int) - 1 for each in margins]
        looks = _shading(painter, _residuals(counts, indices, type), cuts)
    else:
        looks = _plain_looks(r, color, counts)
    innermost = [box for cell, box in tiles.items() if len(cell) == counts.ndim]
    left, right, bottom, top = np.array(innermost).T
    painter.rect(left, bottom, right, top, border=border, **looks)
    _label_tiles(painter, tiles, names, across, cex_axis)
    first = dict(reversed(list(zip(across, dimension_titles(table), strict=False))))
    titles = {"xlab": given_or(xlab, first.get(True)), "ylab": given_or(ylab, first.get(False))}
    painter.title(main=written(x) if main is MISSING else main, sub=sub, **titles)
    painter.canvas.update({"usr": (-0.04, 1.04, -0.04, 1.04)})


@method(
    "mosaicplot.formula(formula, data = NULL, ..., main = deparse1(substitute(data)), subset,"
    " na.action = stats::na.omit)",
    visible=False,
)
def mosaicplot_formula(
    r: Evaluator, formula: Call, data: Lazy, dots: LazyDots, main: Value | Missing,
    subset: Quoted | None, na_action: Value,
) -> None:  # fmt: skip
    """Draw a mosaic of the variables in a formula, from a data frame or a table."""
    table = data.force()
    if inherits(table, "table") or inherits(table, "ftable") or len(dim_of(table) or ()) > 2:
        table, names = r.call("as.table", table), r.call("all.vars", formula.args[-1])
        table = table if "." in as_strings(names) else r.call("margin.table", table, names)
    else:
        table = r.call("table", model_frame(r, formula, table, subset, na_action))
    r.call("mosaicplot", table, dots, main=written(data) if main is MISSING else main)
