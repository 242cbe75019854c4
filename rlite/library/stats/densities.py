"""Kernel density estimates."""

from __future__ import annotations

import math
from typing import Annotated, Any

import numpy as np

from rlite.estimation import density
from rlite.estimation.extremes import finite, has_nan, present
from rlite.interpreter.matching import match_choice
from rlite.library.api import (
    MISSING,
    Between,
    Choice,
    Doubles,
    Evaluator,
    Lazy,
    LazyDots,
    MatchedCall,
    Missing,
    RError,
    Value,
    builtin,
    generic,
    method,
    warn,
)
from rlite.library.graphics.arguments import given_or, number
from rlite.library.graphics.painter import Painter
from rlite.library.stats.data_names import data_name
from rlite.runtime.attributes import is_numeric
from rlite.runtime.build import named_list
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import make_frame
from rlite.runtime.values import Array, RList

generic(__name__, "density(x, ...)")
Positive = Annotated[int, Between(1, 2**26)]
_RULES = {
    "nrd0": "nrd0",
    "nrd": "nrd",
    "ucv": "ucv",
    "bcv": "bcv",
    "sj": "SJ",
    "sj-ste": "SJ",
    "sj-dpi": "SJ",
}
_SEARCH = "nb = 1000L, lower = 0.1 * hmax, upper = hmax"


def _sample(x: Array) -> Array:
    if len(x) < 2:
        raise RError("need at least 2 data points")
    if not np.isfinite(x).all():
        raise RError("missing values and NaN's not allowed if 'na.rm' is FALSE")
    return x


@builtin("bw.nrd0(x)")
def bw_nrd0(x: Doubles) -> float:
    """Silverman's rule of thumb for the bandwidth of a Gaussian kernel."""
    return density.silverman(_sample(x))


@builtin("bw.nrd(x)")
def bw_nrd(x: Doubles) -> float:
    """Scott's rule of thumb for the bandwidth of a Gaussian kernel."""
    return density.scott(_sample(x))


def _search(scale: float, count: int, lower: Any, upper: Any, tol: Any) -> density.Search:
    most = 1.144 * scale * count**-0.2
    low = 0.1 * most if lower is MISSING else lower
    ends = low, most if upper is MISSING else upper
    return density.Search(*ends, 0.1 * low if tol is MISSING else tol, MISSING in (lower, upper))


def _declare_cross_validation(name: str, biased: bool) -> None:
    def choose(
        x: Doubles,
        nb: Positive,
        lower: float | Missing,
        upper: float | Missing,
        tol: float | Missing,
    ) -> float:
        search = _search(_sample(x).std(ddof=1), len(x), lower, upper, tol)
        best = density.cross_validated(density.Pairs(x, nb), biased, search)
        if min(best - search.lower, search.upper - best) < search.tolerance:
            warn("minimum occurred at one end of the range")
        return best

    choose.__doc__ = f"A bandwidth chosen by {'biased' if biased else 'unbiased'} cross-validation."
    builtin(f"{name}(x, {_SEARCH}, tol = 0.1 * lower)")(choose)


_declare_cross_validation("bw.ucv", False)
_declare_cross_validation("bw.bcv", True)


@builtin(f'bw.SJ(x, {_SEARCH}, method = c("ste", "dpi"), tol = 0.1 * lower)')
def bw_sj(
    x: Doubles,
    nb: Positive,
    lower: float | Missing,
    upper: float | Missing,
    method: Choice,
    tol: float | Missing,
) -> float:
    """Sheather and Jones's bandwidth, from pilot estimates of the density's derivatives."""
    search = _search(density.robust_scale(_sample(x), 1.349), len(x), lower, upper, tol)
    return density.sheather_jones(x, density.Pairs(x, nb), search if method == "ste" else None)


def _bandwidth(r: Evaluator, x: Array, bw: Value) -> float:
    if not isinstance(bw, str):
        return number(bw)
    if len(x) < 2:
        raise RError("need at least 2 points to select a bandwidth automatically")
    if bw.lower() not in _RULES:
        raise RError("unknown bandwidth rule")
    plug_in = {"method": "dpi"} if bw.lower() == "sj-dpi" else {}
    return number(r.call(f"bw.{_RULES[bw.lower()]}", x, **plug_in))


def _weights(x: Array, weights: Array | None, subdensity: bool) -> Array | None:
    """The weights of the values that are not missing."""
    if weights is None:
        return None
    known = ~np.isnan(x)
    if len(weights) != len(x):
        raise RError("'x' and 'weights' have unequal length")
    if not np.isfinite(weights).all() or (weights < 0).any():
        raise RError("'weights' must all be finite and not negative")
    if math.isclose(weights.sum(), 1, rel_tol=1.5e-8):
        return np.divide(weights[known], 1 if known.all() else weights[known].sum())
    if not subdensity:
        warn("sum(weights) != 1  -- will not get true density")
    return weights[known]


@method(
    'density.default(x, bw = "nrd0", adjust = 1, kernel = c("gaussian", "epanechnikov",'
    ' "rectangular", "triangular", "biweight", "cosine", "optcosine"), weights = NULL,'
    " window = kernel, width, give.Rkern = FALSE, subdensity = FALSE, warnWbw = var(weights) > 0,"
    " n = 512, from, to, cut = 3, ext = 4, old.coords = FALSE, na.rm = FALSE, ...)"
)
def density_default(
    r: Evaluator, call: MatchedCall, x: Lazy | Missing, bw: Value | Missing, adjust: float,
    kernel: Choice, weights: Doubles | None, window: str | Missing, width: Value | Missing,
    give_rkern: bool, subdensity: bool, warnwbw: bool | Missing, n: Positive, from_: float | None,
    to: float | None, cut: float, ext: float, old_coords: bool, na_rm: bool,
) -> Any:  # fmt: skip
    """Estimate a density at `n` points, with a kernel whose standard deviation is `bw`."""
    shape = density.KERNELS[
        match_choice(window, tuple(density.KERNELS)) if isinstance(window, str) else kernel
    ]
    if give_rkern:
        return shape.roughness
    if isinstance(x, Missing) or not is_numeric(x.force()):
        raise RError("argument 'x' must be numeric")
    values = as_doubles(x.force())
    if not na_rm and has_nan(values):
        raise RError("'x' contains missing values")
    mass, usable = _weights(values, weights, subdensity), finite(values)
    values = present(values)
    if bw is MISSING and width is not MISSING:
        bw = (
            width
            if isinstance(width, str)
            else number(width) / (4 if kernel == "gaussian" else 2 * shape.reach)
        )
    bw = "nrd0" if bw is MISSING else bw
    if isinstance(bw, str) and weights is not None and np.ptp(weights) > 0 and warnwbw:
        warn("Selecting bandwidth *not* using 'weights'")
    h = adjust * _bandwidth(r, usable, bw)
    if not 0 < h < math.inf:
        raise RError("'bw' is not positive." if h <= 0 else "non-finite 'bw'")
    from_ = given_or(from_, usable.min(initial=np.inf) - cut * h)
    to = given_or(to, usable.max(initial=-np.inf) + cut * h)
    if not math.isfinite(from_ + to):
        raise RError(f"non-finite '{'to' if math.isfinite(from_) else 'from'}'")
    count, low, high = 2 ** max(math.ceil(math.log2(n)), 9), from_ - ext * h, to + ext * h
    step = (high - low) / (count - (0.5 if old_coords else 1))
    heights = density.binned_density(
        density.linear_bins(values, mass, low, high, count), step, shape, h
    )
    grid = np.linspace(from_, to, n)
    parts = {"x": grid, "y": np.interp(grid, np.linspace(low, high, count), heights), "bw": h}
    parts |= {"n": len(values), "old.coords": old_coords, "call": call, "data.name": data_name(x)}
    return named_list(parts | {"has.na": False}, "density")


@method("print.density(x, digits = NULL, ...)", visible=False)
def print_density(r: Evaluator, x: RList, digits: Value, dots: LazyDots) -> RList:
    """Show the bandwidth, and summaries of the grid and the estimate."""
    count, bandwidth = int(number(x["n"])), r.call("formatC", x["bw"], digits=digits)
    r.out.write(f"\nCall:\n\t{''.join(as_strings(r.call('deparse', x['call'])))}\n\n")
    name = "".join(as_strings(x["data.name"]))
    r.out.write(f"Data: {name} ({count} obs.);\tBandwidth 'bw' = {bandwidth}\n\n")
    r.out.show(r.call("summary", make_frame({"x": x["x"], "y": x["y"]})), dots, digits=digits)
    return x


@method(
    'plot.density(x, main = NULL, xlab = NULL, ylab = "Density", type = "l", zero.line = TRUE,'
    " ...)",
    visible=False,
)
def plot_density(
    r: Evaluator,
    x: RList,
    main: Value,
    xlab: Value,
    ylab: Value,
    type: Value,
    zero_line: bool,
    dots: LazyDots,
) -> None:
    """Draw a density estimate."""
    xlab = given_or(xlab, f"N = {number(x['n']):.0f}   Bandwidth = {r.call('formatC', x['bw'])}")
    main = given_or(main, r.deparse(x["call"]).replace("density.default", "density", 1))
    r.call("plot.default", x["x"], x["y"], dots, main=main, xlab=xlab, ylab=ylab, type=type)
    if zero_line:
        Painter(r).rules(0.0, 1, "gray", lwd=0.25)
