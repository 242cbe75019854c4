"""Sample and theoretical autocorrelations."""

from __future__ import annotations

import itertools
import math
from typing import Annotated, Any

import numpy as np

from rlite.estimation.distributions import qnorm
from rlite.estimation.extremes import has_nan
from rlite.estimation.series.autoregression import (
    autocorrelations,
    autocovariances,
    psi_weights,
    yule_walker,
)
from rlite.estimation.series.state_space import arma_autocovariances
from rlite.library.api import (
    MISSING,
    Between,
    Choice,
    Count,
    Dots,
    Doubles,
    Evaluator,
    Lazy,
    LazyDots,
    Missing,
    RError,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.base.formatting import format_numbers
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.data_names import data_name
from rlite.library.stats.scalars import number, with_na
from rlite.library.stats.ts_support import (
    Timing,
    as_series,
    column_names,
    columns_of,
    is_matrix,
    plotted,
    screened,
)
from rlite.runtime.build import (
    doubles,
    from_array,
    matrix,
    named_list,
    numbered,
    shape_attrs,
    strings,
)
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.values import NA_REAL, Array, RList

generic(__name__, "pacf(x, lag.max, plot, na.action, ...)")

_TITLES = {
    "correlation": ("Autocorrelations", "ACF"),
    "covariance": ("Autocovariances", "ACF (cov)"),
    "partial": ("Partial autocorrelations", "Partial ACF"),
}


def centred(columns: Array) -> tuple[Array, Array]:
    """Columns less their means, ignoring NA; and those means."""
    means = np.add.reduce(columns) / len(columns)
    if has_nan(means):
        means = np.nansum(columns, axis=0) / np.count_nonzero(~np.isnan(columns), axis=0)
    return columns - means, means


def _correlogram(
    series: Any, most: float | None, kind: str, demean: bool, name: Value
) -> dict[str, Any]:
    columns, least = columns_of(series), int(kind == "partial")
    n, k = columns.shape
    most = min(math.floor(10 * (math.log10(n) - math.log10(k))) if most is None else most, n - 1)
    if not most >= least:
        raise RError(f"'lag.max' must be at least {least}")
    values = autocovariances(centred(columns)[0] if demean or least else columns, int(most))
    if kind == "partial":
        values = yule_walker(values).partial
    elif kind == "correlation":
        values = autocorrelations(values)
    signs = 1 - 2 * np.tri(k, k, -1) if k > 1 else 1
    lags = np.arange(least, int(most) + 1)[:, None, None] * (signs / Timing.of(series).frequency)
    values = with_na(values) if has_nan(columns.ravel(order="F")) else values
    parts = {"acf": values, "type": kind, "n.used": n, "lag": lags + 0.0, "series": name}
    return {**parts, "snames": column_names(series)}


@builtin(
    'acf(x, lag.max = NULL, type = c("correlation", "covariance", "partial"), plot = TRUE,'
    " na.action = na.fail, demean = TRUE, ...)"
)
def acf(
    r: Evaluator, x: Lazy, lag_max: float | None, type: Choice, plot: bool,
    na_action: Value | Missing, demean: bool, dots: LazyDots,
) -> Any:  # fmt: skip
    """The correlations of series with their own past and each other's, plotted by default."""
    series = screened(r, x.force(), na_action)
    return plotted(r, _correlogram(series, lag_max, type, demean, data_name(x)), "acf", plot, dots)


@method("pacf.default(x, lag.max = NULL, plot = TRUE, na.action = na.fail, ...)")
def pacf(
    r: Evaluator,
    x: Lazy,
    lag_max: float | None,
    plot: bool,
    na_action: Value | Missing,
    dots: LazyDots,
) -> Any:
    """The partial autocorrelations of a series, plotted by default."""
    return acf(r, x, lag_max, "partial", plot, na_action, True, dots)


@builtin(
    'ccf(x, y, lag.max = NULL, type = c("correlation", "covariance"), plot = TRUE,'
    " na.action = na.fail, ...)"
)
def ccf(
    r: Evaluator, x: Lazy, y: Lazy, lag_max: float | None, type: Choice, plot: bool,
    na_action: Value | Missing, dots: LazyDots,
) -> Any:  # fmt: skip
    """The correlation of `x[t + k]` with `y[t]` at each lag `k`, plotted by default."""
    if is_matrix(x.force()) or is_matrix(y.force()):
        raise RError("univariate time series only")
    both = r.call("ts.intersect", x=as_series(x.force()), y=as_series(y.force()))
    parts = _correlogram(screened(r, both, na_action), lag_max, type, True, "X")
    for name in ("acf", "lag"):
        parts[name] = np.r_[parts[name][::-1, 1, 0], parts[name][1:, 0, 1]].reshape(-1, 1, 1)
    return plotted(r, {**parts, "snames": f"{x.text} & {y.text}"}, "acf", plot, dots)


def _cube(x: RList, name: str) -> Array:
    values = x[name].shaped()
    return values if values.ndim == 3 else values.reshape(-1, 1, 1)


def _series_names(x: RList) -> list[str]:
    count = _cube(x, "lag").shape[1]
    return numbered(count, "Series ") if x["snames"] is None else list(as_strings(x["snames"]))


@method("print.acf(x, digits = 3L, ...)", visible=False)
def print_acf(r: Evaluator, x: RList, digits: int, dots: Dots) -> Value:
    """Show autocorrelations by lag."""
    values, lags = _cube(x, "acf"), _cube(x, "lag")
    r.out.line(f"\n{_TITLES[x['type']][0]} of series ‘{as_strings(x['series'])[0]}’, by lag\n")
    if x["type"] != "covariance":
        values = as_doubles(r.call("round", values, digits)).reshape(values.shape, order="F")
    labels = format_numbers(lags.ravel(order="F"), 3)
    if lags.shape[1] == 1:
        r.out.show(doubles(values, labels), dots, digits=digits)
        return x
    cells = zip(format_numbers(values.ravel(order="F")), labels, strict=True)
    names = _series_names(x)
    shape = shape_attrs(lags.shape, ([""] * len(lags), names, names))
    r.out.show(
        strings(f"{value} ({lag})" for value, lag in cells).replace_attrs(shape), dots, quote=False
    )
    return x


@method("`[.acf`(x, i, j)")
def subset_acf(r: Evaluator, x: RList, i: Doubles | None, j: Value | Missing) -> Value:
    """The autocorrelations at the lags `i`, of the series `j`."""
    lags = _cube(x, "lag")
    every = np.arange(lags.shape[1])
    columns = every if j is MISSING else as_integers(r.call("[", every, j))
    wanted = lags[:, 0, 0] if i is None else i
    is_near = np.abs(wanted[:, None] - lags[:, 0, 0]) < 1e-8
    parts = dict(x.items())
    for name in ("acf", "lag"):
        part = _cube(x, name)[np.ix_(is_near.argmax(axis=1), columns, columns)]
        parts[name] = np.where(is_near.any(axis=1)[:, None, None], part, NA_REAL)
    if x["snames"] is not None:
        parts["snames"] = as_strings(x["snames"])[columns]
    return named_list(parts, "acf")


def _band(values: Array, margin: float, is_moving_average: bool) -> Array:
    """Half the width of the band at each lag: for white noise, or by Bartlett's formula."""
    if is_moving_average:
        return margin * np.sqrt(np.cumsum(np.r_[1, 2 * values[1:] ** 2]))
    return np.array([margin])


def _share_page(r: Evaluator, count: int, given: dict[str, Value]) -> Value:
    """Make a panel for each pair of series, and give the parameters as they were."""
    if count == 1:
        return RList([])
    tight = {"mar": [3, 2, 2, 0.8], "oma": [1, 1.2, 1, 1], "mgp": [1.5, 0.6, 0]}
    chosen = {name: value for name, value in given.items() if value}
    return r.call("par", mfrow=[count, count], **(tight | chosen if count > 2 else chosen))


@method(
    'plot.acf(x, ci = 0.95, type = "h", xlab = "Lag", ylab = NULL, ylim = NULL, main = NULL,'
    ' ci.col = "blue", ci.type = c("white", "ma"), max.mfrow = 6, ask = FALSE, mar = NULL,'
    " oma = NULL, mgp = NULL, verbose = FALSE, ...)",
    visible=False,
    ignore=("ask", "verbose"),
)
def plot_acf(
    r: Evaluator, x: RList, ci: float, type: Value, xlab: Value, ylab: Value, ylim: Value,
    main: Value, ci_col: Value, ci_type: Choice, mar: Value, oma: Value, mgp: Value,
    max_mfrow: Annotated[int, Between(1, 100)], dots: LazyDots,
) -> None:  # fmt: skip
    """Plot autocorrelations by lag, with the band that holds those of noise."""
    values = _cube(x, "acf")
    lags = _cube(x, "lag")
    names = _series_names(x)
    k, has_band = lags.shape[1], ci > 0 and x["type"] != "covariance"
    margin = qnorm((1 + ci) / 2) / math.sqrt(number(x["n.used"])) if has_band else math.nan
    can_widen = ci_type == "ma" and x["type"] == "correlation" and lags[0, 0, 0] == 0
    bands = [_band(values[:, i, i], margin, can_widen) for i in range(k)]
    if ylim is None:
        ylim = r.call("range", values, *bands, *(-band for band in bands), na_rm=True)
    pages = math.ceil(k / max_mfrow)  # each way
    size = math.ceil(k / pages)
    before = _share_page(r, size, {"mar": mar, "oma": oma, "mgp": mgp})
    for top, left, down, across in itertools.product(*map(range, (pages, pages, size, size))):
        if max(i := top * size + down, j := left * size + across) >= k:
            r.call("plot.new")
            continue
        title = names[i] if i == j else f"{names[i]} & {names[j]}"
        title = f"Series  {as_strings(x['series'])[0]}" if x["snames"] is None and k == 1 else title
        titles = {
            "xlab": xlab,
            "ylab": "" if j else _TITLES[x["type"]][1] if ylab is None else ylab,
        }
        looks = with_defaults(dots, main=title if main is None else main, **titles)
        r.call("plot.default", lags[:, i, j], values[:, i, j], looks, type=type, ylim=ylim)
        r.call("abline", h=0)
        if has_band and can_widen and i == j:
            for sign in (1, -1):
                r.call("lines", lags[1:, i, j], sign * bands[i][:-1], col=ci_col, lty=2)
        elif has_band:
            r.call("abline", h=[margin, -margin], col=ci_col, lty=2)
    r.call("par", before)


@builtin("ARMAacf(ar = numeric(), ma = numeric(), lag.max = r, pacf = FALSE)")
def arma_acf(ar: Doubles, ma: Doubles, lag_max: Count | Missing, pacf: bool) -> Value:
    """The autocorrelations, or partial ones, of an ARMA process."""
    if not len(ar) and not len(ma):
        raise RError("empty model supplied")
    most = max(len(ar), len(ma) + 1) if isinstance(lag_max, Missing) else lag_max
    covariances = arma_autocovariances(ar, ma, most if pacf or len(ar) else max(most, len(ma)))
    if pacf:
        return from_array(yule_walker(covariances.reshape(-1, 1, 1)).partial.ravel())
    names = [str(lag) if lag <= most else None for lag in range(len(covariances))]
    return doubles(covariances / covariances[0], names)


@builtin("ARMAtoMA(ar = numeric(), ma = numeric(), lag.max)")
def arma_to_ma(ar: Doubles, ma: Doubles, lag_max: int) -> Array:
    """The first weights of an ARMA process written as an infinite moving average."""
    if lag_max < 1:
        raise RError("invalid value of lag.max")
    return psi_weights(ar, ma, lag_max + 1)[1:]


@builtin("acf2AR(acf)")
def acf_to_ar(acf: Doubles) -> Value:
    """The autoregressions of each order that have these autocorrelations."""
    if (most := len(acf) - 1) < 1:
        raise RError("'acf' must be of length two or more")
    ladder = yule_walker(acf.reshape(-1, 1, 1))
    table = np.array([np.pad(phi.ravel(), (0, most - len(phi))) for phi in ladder.coefficients[1:]])
    orders = range(1, most + 1)
    return matrix(table, [f"ar({order})" for order in orders], [str(order) for order in orders])
