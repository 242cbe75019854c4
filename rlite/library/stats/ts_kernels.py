"""Symmetric weights for smoothing series and periodograms."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.series.filters import moving_sum
from rlite.library.api import (
    Doubles,
    Evaluator,
    Integers,
    LazyDots,
    RError,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.base.formatting import format_numbers
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.ts_support import (
    Timing,
    column_names,
    columns_of,
    is_matrix,
    make_series,
)
from rlite.runtime.attributes import attr, inherits
from rlite.runtime.build import class_attr, named_list, to_value
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import NA_REAL, Array, RList

generic(__name__, "kernapply(x, ...)")


def _kernel(weights: Array, name: str) -> RList:
    half = len(weights) // 2
    kernel = named_list({"coef": weights[half:], "m": half})
    return kernel.with_attrs({"name": name, "class": class_attr("tskernel")})


def weights_of(kernel: Value) -> Array:
    if not isinstance(kernel, RList) or not inherits(kernel, "tskernel"):
        raise RError("'k' is not a kernel")
    half = as_doubles(kernel["coef"])
    return np.concatenate((half[:0:-1], half))


def daniell_kernel(halves: Array, is_modified: bool) -> RList:
    if not (halves >= 0).all():
        raise RError("'m' must be numeric with non-negative integers")
    weights = np.ones(1)
    for half in halves.astype(int).tolist():
        box = np.ones(2 * half + 1)
        box[[0, -1]] = 0.5 if is_modified else 1
        weights = np.convolve(weights, box / box.sum())
    name = "mDaniell" if is_modified else "Daniell"
    return _kernel(weights, f"{name}({','.join(format_numbers(halves, trim=True))})")


@builtin('kernel(coef, m = 2, r, name = "unknown")')
def make_kernel(coef: Value, m: Doubles, r: float | None, name: str) -> Value:
    """Symmetric smoothing weights: "daniell", "modified.daniell", "fejer", "dirichlet" or given."""
    if not len(m) or not ((m >= 0) & (m == np.round(m))).all():
        raise RError("'m' must be numeric with non-negative integers")
    if coef in ("daniell", "modified.daniell"):
        return daniell_kernel(m, coef != "daniell")
    if coef in ("fejer", "dirichlet"):
        if r is None or r < (coef == "fejer"):
            raise RError(f"'r' is less than {int(coef == 'fejer')}")
        angles = np.pi * np.arange(-m[0], m[0] + 1) / (2 * m[0] + 1)
        order, power = (r, 2) if coef == "fejer" else (2 * r + 1, 1)
        weights = np.where(angles == 0, order, np.sin(order * angles) / np.sin(angles)) ** power
        return _kernel(weights / weights.sum(), f"{str(coef).title()}({m[0]:g},{r:g})")
    if isinstance(coef, str):
        raise RError("unknown named kernel")
    if not len(half := as_doubles(coef)) or abs(2 * half.sum() - half[0] - 1) > 1e-5:
        raise RError("coefficients do not add to 1")
    return _kernel(np.concatenate((half[:0:-1], half)), name)


@builtin("is.tskernel(k)")
def is_kernel(k: Value) -> bool:
    """Whether a value is a smoothing kernel."""
    return inherits(k, "tskernel")


@builtin("df.kernel(k)")
def kernel_df(k: Value) -> float:
    """The equivalent degrees of freedom of a smoothing kernel."""
    return float(2 / (weights_of(k) ** 2).sum())


@builtin("bandwidth.kernel(k)")
def kernel_bandwidth(k: Value) -> float:
    """The standard deviation of a smoothing kernel."""
    weights = weights_of(k)
    return math.sqrt((1 / 12 + (np.arange(len(weights)) - len(weights) // 2) ** 2) @ weights)


@method("`[.tskernel`(k, i)")
def kernel_weights(k: Value, i: Integers) -> Array:
    """The weights of a kernel at these offsets from its centre."""
    weights = np.append(weights_of(k), NA_REAL)
    return weights[np.where(np.abs(i) < len(weights) // 2, i + len(weights) // 2 - 1, -1)]


@method('print.tskernel(x, digits = max(3L, getOption("digits") - 3L), ...)', visible=False)
def print_kernel(r: Evaluator, x: RList, digits: int) -> Value:
    """Show the weights of a smoothing kernel."""
    weights = weights_of(x)
    offsets = format_numbers(np.arange(len(weights)) - len(weights) // 2)
    r.out.line(f"{x.attr('name')} ")
    r.out.lines(map("coef[{}] = {}".format, offsets, format_numbers(weights, digits)))
    return x


@method("plot.tskernel(x, ...)", visible=False)
def plot_kernel(r: Evaluator, x: RList, dots: LazyDots) -> None:
    """Plot the weights of a smoothing kernel."""
    weights = weights_of(x)
    looks = with_defaults(dots, type="h", xlab="k", ylab="W[k]", main=x.attr("name"))
    r.call("plot", np.arange(len(weights)) - len(weights) // 2, weights, looks)


def smoothed(values: Array, weights: Array, is_circular: bool) -> Array:
    half = len(weights) // 2
    if len(values) <= 2 * half:
        raise RError("'x' is shorter than kernel 'k'")
    sums = np.apply_along_axis(moving_sum, 0, values, weights, half, is_circular)
    return sums if is_circular else sums[half : len(sums) - half]


@method("kernapply.default(x, k, circular = FALSE, ...)")
def kernapply(x: Value, k: Value, circular: bool) -> Value:
    """A series, or another kernel, smoothed by a kernel."""
    if is_kernel(x):
        name = f"Composite({attr(x, 'name')},{attr(k, 'name')})"
        return _kernel(np.convolve(weights_of(x), weights_of(k)), name)
    values = smoothed(columns_of(x) if is_matrix(x) else as_doubles(x), weights_of(k), circular)
    if not inherits(x, "ts"):
        return to_value(values)
    timing = Timing.of(x).skipping(Timing.of(x).size - len(values))
    return make_series(values, timing, column_names(x))
