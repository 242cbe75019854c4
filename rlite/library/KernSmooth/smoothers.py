"""Binned kernel estimates of densities and regression curves, and their bandwidths."""

from __future__ import annotations

import math
from typing import Annotated, Any, Literal

import numpy as np

from rlite.estimation import binned_smoothing as smoothing
from rlite.estimation.binned_smoothing import KERNELS, Grid
from rlite.estimation.descriptive import quantiles, variance
from rlite.estimation.sorting import stable_order
from rlite.library.api import (
    Between,
    Count,
    Doubles,
    Evaluator,
    Integers,
    RError,
    Value,
    builtin,
    not_supported,
)
from rlite.library.grDevices.coordinates import matrix_of
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import Array, RList

KernelName = Literal["normal", "box", "epanech", "biweight", "triweight"]
ScaleName = Literal["minim", "stdev", "iqr"]
GridSize = Annotated[int, Between(2, 10**6)]
Level = Annotated[int, Between(0, 5)]
_GRID = "gridsize = 401L, range.x"


def _checked(x: Array, bandwidth: Any = None) -> Array:
    if len(x) < 2 or not np.isfinite(x).all():
        raise RError("'x' must be two or more finite numbers")
    if bandwidth is not None and not np.all(np.greater(bandwidth, 0)):
        raise RError("'bandwidth' must be strictly positive")
    return x


def _grid(x: Array, ends: Array | None, size: int, truncate: bool, room: float = 0.0) -> Grid:
    low, high = (x.min() - room, x.max() + room) if ends is None else ends[:2]
    if not low < high:
        raise RError("'range.x' must be increasing")
    return Grid(float(low), float(high), size, truncate)


@builtin(f'bkde(x, kernel = "normal", canonical = FALSE, bandwidth, {_GRID}, truncate = TRUE)')
def bkde(
    x: Doubles,
    kernel: KernelName,
    canonical: bool,
    bandwidth: float | None,
    gridsize: GridSize,
    range_x: Doubles | None,
    truncate: bool,
) -> dict[str, Array]:
    """A kernel density estimate on a grid; the default bandwidth is the oversmoothed one."""
    power, unit = KERNELS[kernel]
    _checked(x, bandwidth)
    if bandwidth is None:
        h = unit * (243 / (35 * len(x))) ** 0.2 * math.sqrt(variance(x))
    else:
        h = unit * bandwidth if canonical else bandwidth
    grid = _grid(x, range_x, gridsize, truncate, (4 if power is None else 1) * h)
    return {"x": grid.points, "y": smoothing.density(x, grid, h, power)}


@builtin("bkde2D(x, bandwidth, gridsize = c(51L, 51L), range.x = NULL, truncate = TRUE)")
def bkde_2d(
    r: Evaluator, x: Value, bandwidth: Doubles, gridsize: Integers, range_x: RList
) -> dict[str, Array]:
    """A kernel estimate of the joint density of two columns, on a grid."""
    columns, widths = matrix_of(r, x).T, np.resize(bandwidth, 2)
    if len(columns) < 2 or len(gridsize) != 2 or gridsize.min() < 2:
        raise RError("'x' must have two columns, and 'gridsize' two sizes")
    ends: list[Any] = [as_doubles(each) for each in range_x] or [None, None]
    first, second = (
        _grid(_checked(columns[axis], widths), ends[axis], gridsize[axis], True, 1.5 * widths[axis])
        for axis in (0, 1)
    )
    heights = smoothing.density_2d(columns[0], columns[1], (first, second), widths)
    return {"x1": first.points, "x2": second.points, "fhat": heights}


@builtin(f"bkfe(x, drv, bandwidth, {_GRID}, binned = FALSE, truncate = TRUE)")
def bkfe(
    x: Doubles,
    drv: Count,
    bandwidth: float,
    gridsize: GridSize,
    range_x: Doubles | None,
    truncate: bool,
) -> float:
    """An estimate of the integral of a density times its derivative of order `drv`."""
    grid = _grid(_checked(x, bandwidth), range_x, gridsize, truncate)
    return smoothing.functional(grid.binned(x), grid, drv, bandwidth)


def _scaled_functional(
    x: Array, scalest: str, grid: Grid, order: int, level: int
) -> tuple[float, float]:
    """The scale of the data, and a density functional of the data divided by it."""
    lower, upper = quantiles(x, (0.25, 0.75))
    scales, mean = {"stdev": math.sqrt(variance(x)), "iqr": (upper - lower) / 1.349}, x.mean()
    scale = scales.get(scalest, min(scales.values()))
    if not scale > 0:
        raise RError("scale estimate is zero for input data")
    standard = grid._replace(low=(grid.low - mean) / scale, high=(grid.high - mean) / scale)
    counts = standard.binned((x - mean) / scale)
    return scale, smoothing.staged_functional(counts, standard, len(x), order, level)


@builtin(
    f'dpik(x, scalest = "minim", level = 2L, kernel = "normal", canonical = FALSE, {_GRID},'
    " truncate = TRUE)"
)
def dpik(
    x: Doubles,
    scalest: ScaleName,
    level: Level,
    kernel: KernelName,
    canonical: bool,
    gridsize: GridSize,
    range_x: Doubles | None,
    truncate: bool,
) -> float:
    """The direct plug-in bandwidth for a kernel density estimate."""
    grid = _grid(_checked(x), range_x, gridsize, truncate)
    scale, curvature = _scaled_functional(x, scalest, grid, 4, level)
    return scale * (1 if canonical else KERNELS[kernel][1]) * (curvature * len(x)) ** -0.2


@builtin(f'dpih(x, scalest = "minim", level = 2L, {_GRID}, truncate = TRUE)')
def dpih(
    x: Doubles,
    scalest: ScaleName,
    level: Level,
    gridsize: GridSize,
    range_x: Doubles | None,
    truncate: bool,
) -> float:
    """The direct plug-in width for the classes of a histogram."""
    grid = _grid(_checked(x), range_x, gridsize, truncate)
    scale, slope = _scaled_functional(x, scalest, grid, 2, level)
    return scale * (-6 / (slope * len(x))) ** (1 / 3)


@builtin(
    'locpoly(x, y, drv = 0L, degree, kernel = "normal", bandwidth, gridsize = 401L, bwdisc = 25,'
    " range.x, binned = FALSE, truncate = TRUE)"
)
def locpoly(
    x: Doubles,
    y: Doubles | None,
    drv: Count,
    degree: Count | None,
    bandwidth: Doubles,
    gridsize: GridSize,
    range_x: Doubles | None,
    truncate: bool,
) -> dict[str, Array]:
    """A local polynomial estimate of a regression curve, or without `y` of a density."""
    degree = drv + 1 if degree is None else degree
    if len(bandwidth) != 1:
        raise not_supported("a bandwidth that varies")
    if degree < drv or (y is not None and len(y) != len(x)):
        raise RError("'degree' must be at least 'drv', and 'y' as long as 'x'")
    _checked(x, bandwidth)
    grid = _grid(x, range_x, gridsize, truncate, 0.05 * np.ptp(x) if y is None else 0.0)
    if y is None:
        counts, totals = np.ones(gridsize), grid.binned(x) / (len(x) * grid.step)
    else:
        counts, totals = grid.binned_pairs(x, y)
    curve = smoothing.local_polynomial(counts, totals, grid, bandwidth[0], degree, drv)
    return {"x": grid.points, "y": curve}


@builtin(
    f"dpill(x, y, blockmax = 5, divisor = 20, trim = 0.01, proptrun = 0.05, {_GRID},"
    " truncate = TRUE)"
)
def dpill(
    x: Doubles,
    y: Doubles,
    blockmax: int,
    divisor: float,
    trim: float,
    proptrun: float,
    gridsize: GridSize,
    range_x: Doubles | None,
    truncate: bool,
) -> float:
    """The direct plug-in bandwidth for local linear regression."""
    if len(y) != len(_checked(x)):
        raise RError("'x' and 'y' must have the same length")
    cut = math.floor(trim * len(x))
    kept = stable_order(x)[cut : len(x) - cut]
    grid, blocks = _grid(x[kept], range_x, gridsize, truncate), min(len(kept) // divisor, blockmax)
    return smoothing.regression_bandwidth(x[kept], y[kept], grid, max(int(blocks), 1), proptrun)
