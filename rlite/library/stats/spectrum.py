"""Spectral density estimates, and the kernels that smooth them."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.estimation.distributions import pchisq, qchisq, qnorm
from rlite.estimation.series.filters import moving_sum
from rlite.library.api import (
    Choice,
    Count,
    Dots,
    Doubles,
    Evaluator,
    Integers,
    Invisible,
    Lazy,
    LazyDots,
    Missing,
    Promise,
    RError,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.base.formatting import format_number, format_numbers
from rlite.library.graphics.scatter import with_defaults
from rlite.library.stats.callbacks import number
from rlite.library.stats.ts_support import (
    Timing,
    column_names,
    columns_of,
    is_matrix,
    make_series,
    screened,
)
from rlite.runtime.attributes import attr, inherits
from rlite.runtime.build import class_attr, named_list, to_value
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.values import NA_REAL, Array, Double, RList, Symbol, Vector

generic(__name__, "kernapply(x, ...)")


def _kernel(weights: Array, name: str) -> RList:
    half = len(weights) // 2
    kernel = named_list({"coef": weights[half:], "m": half})
    return kernel.with_attrs({"name": name, "class": class_attr("tskernel")})


def _weights(kernel: Value) -> Array:
    if not isinstance(kernel, RList) or not inherits(kernel, "tskernel"):
        raise RError("'k' is not a kernel")
    half = as_doubles(kernel["coef"])
    return np.concatenate((half[:0:-1], half))


def _daniell(halves: Array, is_modified: bool) -> RList:
    weights = np.ones(1)
    for half in halves.astype(int).tolist():
        box = np.ones(2 * half + 1)
        box[[0, -1]] = 0.5 if is_modified else 1
        weights = np.convolve(weights, box / box.sum())
    return _kernel(
        weights, f"{'m' * is_modified}Daniell({','.join(format_numbers(halves, trim=True))})"
    )


@builtin('kernel(coef, m = 2, r, name = "unknown")')
def make_kernel(coef: Value, m: Doubles, r: float | None, name: str) -> Value:
    """Symmetric smoothing weights: "daniell", "modified.daniell", "fejer", "dirichlet" or given."""
    if not len(m) or not ((m >= 0) & (m == np.round(m))).all():
        raise RError("'m' must be numeric with non-negative integers")
    if coef in ("daniell", "modified.daniell"):
        return _daniell(m, coef != "daniell")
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
    return float(2 / (_weights(k) ** 2).sum())


@builtin("bandwidth.kernel(k)")
def kernel_bandwidth(k: Value) -> float:
    """The standard deviation of a smoothing kernel."""
    weights = _weights(k)
    return math.sqrt((1 / 12 + (np.arange(len(weights)) - len(weights) // 2) ** 2) @ weights)


@method("`[.tskernel`(k, i)")
def kernel_weights(k: Value, i: Integers) -> Array:
    """The weights of a kernel at these offsets from its centre."""
    weights = np.append(_weights(k), NA_REAL)
    return weights[np.where(np.abs(i) < len(weights) // 2, i + len(weights) // 2 - 1, -1)]


@method('print.tskernel(x, digits = max(3L, getOption("digits") - 3L), ...)', visible=False)
def print_kernel(r: Evaluator, x: RList, digits: int) -> Value:
    """Show the weights of a smoothing kernel."""
    weights = _weights(x)
    offsets = format_numbers(np.arange(len(weights)) - len(weights) // 2)
    r.out.line(f"{x.attr('name')} ")
    r.out.lines(map("coef[{}] = {}".format, offsets, format_numbers(weights, digits)))
    return x


@method("plot.tskernel(x, ...)", visible=False)
def plot_kernel(r: Evaluator, x: RList, dots: LazyDots) -> None:
    """Plot the weights of a smoothing kernel."""
    weights = _weights(x)
    looks = with_defaults(dots, type="h", xlab="k", ylab="W[k]", main=x.attr("name"))
    r.call("plot", np.arange(len(weights)) - len(weights) // 2, weights, looks)


def _smoothed(values: Array, weights: Array, is_circular: bool) -> Array:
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
        return _kernel(np.convolve(_weights(x), _weights(k)), name)
    values = _smoothed(columns_of(x) if is_matrix(x) else as_doubles(x), _weights(k), circular)
    if not inherits(x, "ts"):
        return to_value(values)
    timing = Timing.of(x).skipping(Timing.of(x).size - len(values))
    return make_series(values, timing, column_names(x))


def _tapered(columns: Array, shares: Array) -> Array:
    if not ((shares >= 0) & (shares <= 0.5)).all():
        raise RError("'p' must be between 0 and 0.5")
    tapered = columns.copy()
    for column, share in zip(tapered.T, np.resize(shares, columns.shape[1]), strict=True):
        if count := math.floor(len(column) * share):
            bell = (1 - np.cos(np.pi * (np.arange(count) + 0.5) / count)) / 2
            column[:count] *= bell
            column[-count:] *= bell[::-1]
    return tapered


@builtin("spec.taper(x, p = 0.1)")
def spec_taper(x: Vector, p: Doubles) -> Value:
    """A series with the share `p` at each end brought down to zero by a cosine bell."""
    return Double(_tapered(columns_of(x), p).ravel(order="F"), x.attrs)


def _cross_periodogram(columns: Array, size: int, frequency: float) -> Array:
    transform = np.fft.fft(columns, size, axis=0)
    power = transform[:, :, None] * transform[:, None].conj() / (len(columns) * frequency)
    power[0] = (power[1] + power[-1]) / 2
    return power


def _plotted(r: Evaluator, parts: dict[str, Any], plot: bool, dots: Dots) -> Any:
    result = named_list(parts, "spec")
    if plot:
        r.call("plot.spec", result, dots)
    return Invisible(result) if plot else result


@builtin(
    "spec.pgram(x, spans = NULL, kernel = NULL, taper = 0.1, pad = 0, fast = TRUE, demean = FALSE,"
    " detrend = TRUE, plot = TRUE, na.action = na.fail, ...)"
)
def periodogram(
    r: Evaluator, x: Lazy, spans: Value, kernel: Value, taper: float, pad: float, fast: bool,
    demean: bool, detrend: bool, plot: bool, na_action: Value | Missing, dots: LazyDots,
) -> Any:  # fmt: skip
    """The periodogram of a series, smoothed if `spans` or `kernel` is given."""
    series = screened(r, x.force(), na_action)
    columns, frequency = columns_of(series), Timing.of(series).frequency
    if (n := len(columns)) < 2:
        raise RError("not enough observations")
    if spans is not None:
        kernel = spans if is_kernel(spans) else _daniell(as_doubles(spans) // 2, True)
    if detrend or demean:
        steps = np.arange(n) - (n - 1) / 2
        columns = (
            columns
            - columns.mean(axis=0)
            - detrend * np.outer(steps, steps @ columns / (steps @ steps))
        )
    size = n + int(n * max(pad, 0))
    size = int(number(r.call("nextn", size))) if fast else size
    power = _cross_periodogram(_tapered(columns, np.array([taper])), size, frequency)
    power = (power if kernel is None else _smoothed(power, _weights(kernel), True))[
        1 : size // 2 + 1
    ]
    spec, (j, i) = power.diagonal(axis1=1, axis2=2).real, np.tril_indices(columns.shape[1], -1)
    squares, fourths = 1 - taper * 5 / 4, 1 - taper * 93 / 64  # the taper's mean powers
    df, width = (
        (2, math.sqrt(1 / 12)) if kernel is None else (kernel_df(kernel), kernel_bandwidth(kernel))
    )
    parts = {
        "freq": np.arange(1, len(spec) + 1) * (frequency / size),
        "spec": (spec if len(i) else spec[:, 0]) / squares,
        "coh": np.abs(power[:, i, j]) ** 2 / (spec[:, i] * spec[:, j]) if len(i) else None,
        "phase": np.angle(power[:, i, j]) if len(i) else None, "kernel": kernel,
        "df": df * squares**2 / fourths * n / size, "bandwidth": width * frequency / size,
        "n.used": size, "orig.n": n, "series": x.text, "snames": column_names(series),
        "method": f"{'Raw' if kernel is None else 'Smoothed'} Periodogram", "taper": taper,
        "pad": pad, "detrend": detrend, "demean": demean,
    }  # fmt: skip
    return _plotted(r, parts, plot, dots)


@builtin(
    "spec.ar(x, n.freq = 500, order = NULL, plot = TRUE, na.action = na.fail,"
    ' method = "yule-walker", ...)'
)
def ar_spectrum(
    r: Evaluator, x: Lazy, n_freq: Count, order: Value, plot: bool, na_action: Value, method: Value,
    dots: LazyDots,
) -> Any:  # fmt: skip
    """The spectrum of an autoregression fitted to a series."""
    if not isinstance(fit := x.force(), RList):
        fit = r.call("ar", x, order is None, order, method=method, na_action=na_action)
    if len(variance := as_doubles(fit["var.pred"])) > 1:
        raise RError("multivariate case not yet implemented")
    phi, cycles, frequency = (
        as_doubles(fit["ar"]),
        np.linspace(0, 0.5, n_freq),
        number(fit["frequency"]),
    )
    gain = np.abs(np.polyval(np.append(-phi[::-1], 1), np.exp(2j * np.pi * cycles))) ** 2
    spec = variance / (frequency * gain)
    parts = {"freq": cycles * frequency, "spec": spec[:, None] if len(phi) else spec, "coh": None}
    parts |= {"phase": None, "n.used": None, "series": fit["series"]}
    return _plotted(r, {**parts, "method": f"AR ({len(phi)}) spectrum "}, plot, dots)


@builtin('spectrum(x, ..., method = c("pgram", "ar"))', visible=None)
def spectrum(r: Evaluator, x: Value, dots: LazyDots, method: Choice) -> Value:
    """Estimate and plot the spectral density of a series."""
    return r.call(f"spec.{method}", Promise.of(x, Symbol("x")), dots)


def _interval_factors(df: float, level: float) -> Array:
    """What the estimate is multiplied by at the ends of its confidence interval."""
    below = pchisq(df, df)
    return df / qchisq(np.array([1 - (1 - level) * (1 - below), (1 - level) * below]), df)


def _plot_cross_spectrum(
    r: Evaluator, x: RList, kind: str, level: float, band: Any, dots: Dots
) -> None:
    margin, freq = qnorm((1 + level) / 2) * math.sqrt(2 / number(x["df"])), x["freq"]
    for squared, phase in zip(columns_of(x["coh"]).T, columns_of(x["phase"]).T, strict=True):
        coherency = np.sqrt(np.minimum(squared, 1))
        if kind == "phase":
            spread = np.arcsin(np.minimum(0.9999, margin * np.sqrt((1 / squared - 1) / 2)))
            values, limits, label, ylim = (
                phase,
                (phase - spread, phase + spread),
                "phase",
                [-np.pi, np.pi],
            )
        else:
            limits = tuple(
                np.maximum(np.tanh(np.arctanh(coherency) + way * margin / math.sqrt(2)), 0) ** 2
                for way in (-1, 1)
            )
            values, label, ylim = squared, "squared coherency", [0, 1]
        r.call("plot.default", freq, values, with_defaults(dots, ylab=label, ylim=ylim))
        for limit in limits:
            r.call("lines", freq, limit, **band)


@method(
    'plot.spec(x, add = FALSE, ci = 0.95, log = c("yes", "dB", "no"), xlab = "frequency",'
    ' ylab = NULL, type = "l", ci.col = "blue", ci.lty = 3, main = NULL, sub = NULL,'
    ' plot.type = c("marginal", "coherency", "phase"), ...)',
    visible=False,
)
def plot_spec(
    r: Evaluator, x: RList, add: bool, ci: float, log: Value, xlab: Value, ylab: Value,
    type: Value, ci_col: Value, ci_lty: Value, main: Value, sub: Value, plot_type: Choice,
    dots: LazyDots,
) -> Value:  # fmt: skip
    """Plot a spectrum with its bandwidth and confidence bar, or the coherency or phase of two."""
    scale = {"T": "y", "F": "n"}.get(letter := as_strings(log)[0][:1], letter)
    title = (
        f"Series: {as_strings(x['series'])[0]}\n{as_strings(x['method'])[0]}"
        if main is None
        else main
    )
    looks = with_defaults(
        dots, xlab=xlab, type=type, main=title, **({} if ylab is None else {"ylab": ylab})
    )
    if plot_type != "marginal":
        if x["coh"] is None:
            raise RError("need multivariate series for this plot")
        _plot_cross_spectrum(r, x, plot_type, ci, {"col": ci_col, "lty": ci_lty}, looks)
        return x
    freq, spec = as_doubles(x["freq"]), columns_of(x["spec"])
    heights = 10 * np.log10(spec) if scale == "d" else spec
    if add:
        r.call("matlines", freq, heights, dots, type=type)
        return x
    if x["bandwidth"] is not None and sub is None:
        sub = f"bandwidth = {format_number(number(x['bandwidth']), 3)}"
    looks = with_defaults(looks, ylab="spectrum (dB)" if scale == "d" else "spectrum", sub=sub)
    r.call("matplot", freq, heights, looks, log="y" * (scale == "y"))
    if ci > 0 and x["df"] is not None and scale != "n":
        factors, width = _interval_factors(number(x["df"]), ci), number(x["bandwidth"])
        bar = spec.max() / factors[1] * np.append(factors, 1)
        bar, across = 10 * np.log10(bar) if scale == "d" else bar, freq.max() - width
        r.call("lines", [across] * 2, bar[:2], col=ci_col)
        r.call("lines", [across - width / 2, across + width / 2], bar[[2, 2]], col=ci_col)
    return x


@builtin('cpgram(ts, taper = 0.1, main, ci.col = "blue")', visible=False)
def cpgram(r: Evaluator, ts: Lazy, taper: float, main: Value | Missing, ci_col: Value) -> None:
    """Plot the cumulative periodogram, with the band that holds that of white noise."""
    values, half = columns_of(ts.force()), Timing.of(ts.force()).frequency / 2
    if values.shape[1] > 1:
        raise RError("only implemented for univariate time series")
    values = values[~np.isnan(values[:, 0])]
    power = np.abs(np.fft.rfft(_tapered(values - values.mean(), np.array([taper]))[:, 0])) ** 2
    power[0], n = 0, len(values)
    power = power[: (n + 1) // 2]
    root = math.sqrt(len(power) - 1)
    critical = 1.358 / (root + 0.12 + 0.11 / root)
    title = f"Series:  {ts.text}" if isinstance(main, Missing) else main
    frame = {
        "xlim": [0, half],
        "ylim": [0, 1],
        "xaxs": "i",
        "yaxs": "i",
        "xlab": "frequency",
        "ylab": "",
    }
    r.call(
        "plot",
        np.arange(len(power)) * 2 * half / n,
        np.cumsum(power) / power.sum(),
        type="s",
        main=title,
        **frame,
    )
    for intercept in (critical, -critical):
        r.call("abline", intercept, 1 / half, col=ci_col, lty=2)
