"""Spectral density estimates."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.estimation.distributions import pchisq, qchisq, qnorm
from rlite.library.api import (
    Choice,
    Count,
    Dots,
    Doubles,
    Evaluator,
    Lazy,
    LazyDots,
    Missing,
    Promise,
    RError,
    Value,
    builtin,
    method,
)
from rlite.library.base.formatting import format_number
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.data_names import data_name
from rlite.library.stats.scalars import number
from rlite.library.stats.ts_kernels import (
    daniell_kernel,
    is_kernel,
    kernel_bandwidth,
    kernel_df,
    smoothed,
    weights_of,
)
from rlite.library.stats.ts_support import (
    Timing,
    column_names,
    columns_of,
    plotted,
    screened,
)
from rlite.runtime.code import Symbol
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.values import Array, Double, RList, Vector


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
        kernel = spans if is_kernel(spans) else daniell_kernel(as_doubles(spans) // 2, True)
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
    power = (power if kernel is None else smoothed(power, weights_of(kernel), True))[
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
        "n.used": size, "orig.n": n, "series": data_name(x), "snames": column_names(series),
        "method": f"{'Raw' if kernel is None else 'Smoothed'} Periodogram", "taper": taper,
        "pad": pad, "detrend": detrend, "demean": demean,
    }  # fmt: skip
    return plotted(r, parts, "spec", plot, dots)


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
    phi = as_doubles(fit["ar"])
    cycles = np.linspace(0, 0.5, n_freq)
    frequency = number(fit["frequency"])
    gain = np.abs(np.polyval(np.append(-phi[::-1], 1), np.exp(2j * np.pi * cycles))) ** 2
    spec = variance / (frequency * gain)
    parts = {"freq": cycles * frequency, "spec": spec[:, None] if len(phi) else spec, "coh": None}
    parts |= {"phase": None, "n.used": None, "series": fit["series"]}
    return plotted(r, {**parts, "method": f"AR ({len(phi)}) spectrum "}, "spec", plot, dots)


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
            values = phase
            limits = (phase - spread, phase + spread)
            label = "phase"
            ylim = [-np.pi, np.pi]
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
    letter = as_strings(log)[0][:1]
    scale = {"T": "y", "F": "n"}.get(letter, letter)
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
    r.call("matplot", freq, heights, looks, log="y" if scale == "y" else "")
    if ci > 0 and x["df"] is not None and scale != "n":
        factors, width = _interval_factors(number(x["df"]), ci), number(x["bandwidth"])
        bar = spec.max() / factors[1] * np.append(factors, 1)
        bar, across = 10 * np.log10(bar) if scale == "d" else bar, freq.max() - width
        r.call("lines", [across] * 2, bar[:2], col=ci_col)
        r.call("lines", [across - width / 2, across + width / 2], bar[[2, 2]], col=ci_col)
    return x


def _declare_cross_plot(kind: str) -> None:
    @builtin(f"plot.spec.{kind}(x, ci = 0.95, ...)", visible=False)
    def plot(r: Evaluator, x: RList, ci: float, dots: LazyDots) -> None:
        """Plot the squared coherency or the phase of each pair of series, with limits."""
        r.call("plot.spec", x, dots, ci=ci, plot_type=kind)


_declare_cross_plot("coherency")
_declare_cross_plot("phase")


@builtin('cpgram(ts, taper = 0.1, main, ci.col = "blue")', visible=False)
def cpgram(r: Evaluator, ts: Lazy, taper: float, main: Value | Missing, ci_col: Value) -> None:
    """Plot the cumulative periodogram, with the band that holds that of white noise."""
    values, half = columns_of(ts.force()), Timing.of(ts.force()).frequency / 2
    if values.shape[1] > 1:
        raise RError("only implemented for univariate time series")
    if len(values := values[~np.isnan(values[:, 0])]) < 3:
        raise RError("not enough observations")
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
