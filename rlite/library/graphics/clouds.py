"""Scatter plots of very many points, shaded by their density."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.library.api import Doubles, Evaluator, Integers, Lazy, LazyDots, Value, builtin
from rlite.library.graphics.arguments import coordinates, finite_range, given_or
from rlite.library.graphics.passing import with_defaults
from rlite.library.graphics.scatter import written
from rlite.library.grDevices.coordinates import read_points
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_strings
from rlite.runtime.values import Array, RList


def _density_map(
    r: Evaluator, points: Array, nbin: Array, bandwidth: Array | None
) -> tuple[RList, Array]:
    """The estimate on a grid, and its height at the grid point nearest to each point."""
    if bandwidth is None:
        bandwidth = np.ptp(np.quantile(points, [0.05, 0.95], axis=0), axis=0) / 25
        bandwidth[bandwidth == 0] = 1
    estimate = r.call("KernSmooth::bkde2D", points, bandwidth, np.resize(nbin, 2))
    grids = [coordinates(estimate[name]) for name in ("x1", "x2")]
    cells = [
        np.searchsorted((g[1:] + g[:-1]) / 2, each) for g, each in zip(grids, points.T, strict=True)
    ]
    return estimate, estimate["fhat"].shaped()[cells[0], cells[1]]


@builtin("densCols(x, y = NULL, nbin = 128, bandwidth, colramp = colorRampPalette(blues9[-(1:3)]))")
def dens_cols(
    r: Evaluator, x: Value, y: Value, nbin: Integers, bandwidth: Doubles | None, colramp: Function
) -> Array:
    """A colour for each point, darker where points are denser."""
    points = np.column_stack(read_points(r, x, y)[:2])
    known = np.isfinite(points).all(axis=1)
    heights = _density_map(r, points[known], nbin, bandwidth)[1]
    shades = coordinates(r.call("cut", heights, len(heights), labels=False)).astype(int) - 1
    result = np.full(len(points), None, dtype=object)
    result[known] = as_strings(r.call(colramp, len(heights)))[shades]
    return result


@builtin(
    "smoothScatter(x, y = NULL, nbin = 128, bandwidth, colramp = colorRampPalette(c('white',"
    " blues9)), nrpoints = 100, ret.selection = FALSE, pch = '.', cex = 1, col = 'black',"
    " transformation = function(x) x^0.25, postPlotHook = box, xlab = NULL, ylab = NULL, ...)",
    visible=False,
)
def smooth_scatter(
    r: Evaluator, x: Lazy, y: Lazy, nbin: Integers, bandwidth: Doubles | None, colramp: Function,
    nrpoints: float, ret_selection: bool, pch: Value, cex: Value, col: Value,
    transformation: Function, postplothook: Function | None, xlab: Value, ylab: Value,
    dots: LazyDots,
) -> Any:  # fmt: skip
    """Shade the plot by the density of the points, and draw only the loneliest of them."""
    across, up, *texts = read_points(r, x.force(), y.force(), (written(x), written(y)))
    known = np.flatnonzero(np.isfinite(across + up))
    estimate, heights = _density_map(r, np.column_stack([across, up])[known], nbin, bandwidth)
    shading = estimate["x1"], estimate["x2"], r.call(transformation, estimate["fhat"])
    titles = {"xlab": given_or(xlab, texts[0]), "ylab": given_or(ylab, texts[1])}
    dots = with_defaults(dots, xlim=finite_range(across), ylim=finite_range(up), xaxs="r", yaxs="r")
    r.call("image", *shading, dots, col=r.call(colramp, 256), **titles)
    if postplothook is not None:
        r.call(postplothook)
    lonely = known[np.argsort(heights, kind="stable")[: int(min(nrpoints, len(known)))]]
    r.call("points", across[lonely], up[lonely], pch=pch, cex=cex, col=col)
    return lonely + 1 if ret_selection else None
