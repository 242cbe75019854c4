"""Autoregressions whose order is chosen by AIC."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from rlite.estimation.series import autoregression as estimators
from rlite.estimation.series.arima import Model, fit_arima
from rlite.estimation.series.arima_likelihood import Orders
from rlite.estimation.series.autoregression import Ladder, autocovariances, one_step_errors
from rlite.library.api import (
    Caller,
    Choice,
    Count,
    Dots,
    Evaluator,
    Lazy,
    MatchedCall,
    Missing,
    RError,
    Value,
    builtin,
    generic,
    method,
    not_supported,
    warn,
)
from rlite.library.base.formatting import format_number
from rlite.library.stats.acf import centred
from rlite.library.stats.arima import optim_searcher
from rlite.library.stats.data_names import data_name
from rlite.library.stats.scalars import number, with_na
from rlite.library.stats.ts_support import Timing, column_names, columns_of, make_series, screened
from rlite.runtime.attributes import inherits
from rlite.runtime.build import doubles, from_array, matrix, named_list, numbered, shape_attrs
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.values import Array, RList, length
from rlite.syntax.deparse import deparse
from rlite.syntax.parser import parse_one

generic(__name__, "ar.yw(x, ...)")
generic(__name__, "ar.burg(x, ...)")

_FORMALS = "x, aic = TRUE, order.max = NULL, na.action = na.fail, demean = TRUE"
_FITTERS = {
    "yule-walker": "ar.yw",
    "yw": "ar.yw",
    "burg": "ar.burg",
    "ols": "ar.ols",
    "mle": "ar.mle",
}


class _Data(NamedTuple):
    series: Any
    centred: Array
    means: Array
    most: int
    name: Value
    call: Value
    was_series: bool

    @staticmethod
    def read(
        r: Evaluator,
        call: Value,
        x: Lazy,
        most: int | None,
        na_action: Value,
        demean: bool,
        name: Value,
    ) -> _Data:
        series = screened(r, x.force(), na_action)
        raw = columns_of(series)
        columns, means = centred(raw)
        count = len(columns) - int(np.isnan(columns).any(axis=1).sum())
        if most is not None and most >= count:
            raise RError("'order.max' must be < 'n.obs'")
        most = min(count - 1, math.floor(10 * math.log10(max(count, 1)))) if most is None else most
        return _Data(
            series,
            columns if demean else raw,
            means * demean,
            most,
            name or data_name(x),
            call,
            inherits(x.force(), "ts"),
        )

    @property
    def complete(self) -> int:
        return len(self.centred) - int(np.isnan(self.centred).any(axis=1).sum())

    def cube(self, values: Array) -> Value:
        names = column_names(self.series) if values.shape[1] > 1 else None
        lags = None if names is None else numbered(len(values))
        return from_array(values, shape_attrs(values.shape, (lags, names, names)))

    def result(
        self,
        method: str,
        phi: Array,
        variance: Array,
        aic: Array,
        partial: Array | None,
        shift: Any = 0,
    ) -> dict[str, Any]:
        """The components that every method gives; `shift` is taken from the residuals."""
        names, is_single = column_names(self.series), self.centred.shape[1] == 1
        errors = with_na(one_step_errors(self.centred, phi) - shift)
        timing = Timing.of(self.series)
        errors = make_series(errors[:, 0] if is_single else errors, timing, names)
        if not self.was_series:
            errors = errors.with_attrs({"tsp": None, "class": None})
        return {
            "order": len(phi), "ar": phi.ravel() if is_single else self.cube(phi),
            "var.pred": variance.item() if is_single else matrix(variance, names, names),
            "x.mean": doubles(self.means, names),
            "aic": doubles(aic - aic.min(), map(str, range(self.most + 1)[-len(aic) :])),
            "n.used": len(self.centred), "n.obs": self.complete, "order.max": float(self.most),
            "partialacf": None if partial is None else self.cube(partial), "resid": errors,
            "method": method, "series": self.name, "frequency": timing.frequency, "call": self.call,
        }  # fmt: skip

    def finished(self, parts: dict[str, Any]) -> Value:
        """An `ar` object, with the asymptotic covariance of one series' coefficients."""
        if (order := parts["order"]) and self.centred.shape[1] == 1:
            gamma, lags = autocovariances(self.centred, order).ravel(), np.arange(order)
            inverse = np.linalg.pinv(gamma[np.abs(np.subtract.outer(lags, lags))])
            parts["asy.var.coef"] = parts["var.pred"] / self.complete * inverse
        return named_list(parts, "ar")


def _by_ladder(data: _Data, ladder: Ladder, aic: bool, method: str) -> Value:
    n, k = data.complete, data.centred.shape[1]
    scores = n * np.linalg.slogdet(ladder.variances)[1] + 2 * k * k * np.arange(data.most + 1)
    order = int(np.nanargmin(scores)) if aic else data.most
    variance = ladder.variances[order]
    if method == "Yule-Walker":
        variance = variance * n / np.float64(n - k * (order + 1))
    return data.finished(
        data.result(method, ladder.coefficients[order], variance, scores, ladder.partial)
    )


def _check_varies(data: _Data) -> None:
    if data.most < 1:
        raise RError("'order.max' must be >= 1")
    if not np.nan_to_num(data.centred).any(axis=0).all():
        raise RError("zero-variance series")


def _check_complete(data: _Data) -> None:
    if data.complete < len(data.centred):
        raise RError("NAs in 'x'")


@method(f"ar.yw.default({_FORMALS}, series = NULL, ...)")
def yule_walker(
    r: Evaluator, call: MatchedCall, x: Lazy, aic: bool, order_max: Count | None,
    na_action: Value | Missing, demean: bool, series: Value,
) -> Value:  # fmt: skip
    """An autoregression from the Yule-Walker equations."""
    data = _Data.read(r, call, x, order_max, na_action, demean, series)
    _check_varies(data)
    ladder = estimators.yule_walker(autocovariances(data.centred, data.most))
    return _by_ladder(data, ladder, aic, "Yule-Walker")


@method(f"ar.burg.default({_FORMALS}, series = NULL, var.method = 1L, ...)")
def burg(
    r: Evaluator, call: MatchedCall, x: Lazy, aic: bool, order_max: Count | None,
    na_action: Value | Missing, demean: bool, series: Value, var_method: int,
) -> Value:  # fmt: skip
    """An autoregression by Burg's method."""
    data = _Data.read(r, call, x, order_max, na_action, demean, series)
    _check_varies(data)
    _check_complete(data)
    if data.centred.shape[1] > 1:
        raise not_supported("Burg's method for several series")
    ladder = estimators.burg(data.centred[:, 0], data.most, var_method != 1)
    return _by_ladder(data, ladder, aic, "Burg" if var_method == 1 else "Burg2")


@builtin(f"ar.mle({_FORMALS}, series = NULL, ...)")
def maximum_likelihood(
    r: Evaluator, call: MatchedCall, x: Lazy, aic: bool, order_max: Count | None,
    na_action: Value | Missing, demean: bool, series: Value,
) -> Value:  # fmt: skip
    """An autoregression by exact maximum likelihood."""
    data = _Data.read(r, call, x, order_max, na_action, demean, series)
    _check_varies(data)
    _check_complete(data)
    if data.centred.shape[1] > 1:
        raise RError("MLE only implemented for univariate series")
    most = min(data.complete - 1, 12) if order_max is None else order_max
    y = data.centred[:, 0].copy()
    starts, fits = estimators.yule_walker(autocovariances(data.centred, most)).coefficients, {}
    for order in range(most + 1) if aic else [most]:
        model = Model(y, np.ones((len(y), int(demean))), Orders(order, 0), 0.0)
        start = np.append(starts[order], [0.0] if demean else [])
        fits[order] = fit_arima(
            model, "ML", start * np.nan, start, 0, len(start) > 0, optim_searcher(r)
        )
    scores = np.array([2 * (order - fit.log_likelihood) for order, fit in fits.items()])
    order = list(fits)[scores.argmin()]
    best = fits[order]
    phi = best.coefficients[:order].reshape(-1, 1, 1)
    shift = best.coefficients[order:].sum()
    data = data._replace(centred=data.centred - shift, means=data.means + shift, most=most)
    return data.finished(data.result("MLE", phi, np.array(best.variance), scores, None))


@builtin(f"ar.ols({_FORMALS}, intercept = demean, series = NULL, ...)")
def least_squares(
    r: Evaluator, call: MatchedCall, x: Lazy, aic: bool, order_max: Count | None,
    na_action: Value | Missing, demean: bool, intercept: bool, series: Value,
) -> Value:  # fmt: skip
    """An autoregression by ordinary least squares."""
    data = _Data.read(r, call, x, order_max, na_action, demean, series)
    _check_complete(data)
    k, scale, fits = data.centred.shape[1], data.centred.std(axis=0), {}
    scale[scale == 0] = 1
    for order in range(data.most + 1) if aic else [data.most]:
        if (fit := estimators.least_squares_ar(data.centred / scale, order, intercept)) is None:
            warn(
                f"model order:  {order} singularities in the computation of the projection"
                f" matrix results are only valid up to model order {order - 1}"
            )
            break
        fits[order] = fit
    if not fits:
        raise RError("no model could be fitted")
    scores = np.full(data.most + 1 if aic else 1, np.inf)
    scores[: len(fits)] = [
        data.complete * np.linalg.slogdet(fit.variance)[1] + 2 * fit.coefficients.size
        for fit in fits.values()
    ]
    order = list(fits)[scores.argmin()]
    best = fits[order]
    (phi, level), (errors, level_error) = (
        (
            table[:, intercept:].reshape(k, order, k).swapaxes(0, 1) * scale[:, None] / scale,
            doubles(table[:, 0] * scale, column_names(data.series)) if intercept else None,
        )
        for table in (best.coefficients, best.errors)
    )
    variance = best.variance * np.outer(scale, scale)
    shift = 0 if level is None else level.data
    parts = [*data.result("Unconstrained LS", phi, variance, scores, None, shift).items()]
    parts.insert(4, ("x.intercept", level))
    spread = {
        "x.mean": level_error or doubles([0] * k),
        "ar": errors.ravel() if k == 1 else data.cube(errors),
    }
    return named_list({**dict(parts), "ar": data.cube(phi), "asy.se.coef": spread}, "ar")


@builtin(
    'ar(x, aic = TRUE, order.max = NULL, method = c("yule-walker", "burg", "ols", "mle", "yw"),'
    " na.action = na.fail, series = deparse1(substitute(x)), ...)"
)
def ar(
    r: Evaluator, call: MatchedCall, x: Lazy, aic: bool, order_max: Value, method: Choice,
    na_action: Value, series: Value | Missing, dots: Dots,
) -> Value:  # fmt: skip
    """Fit an autoregression, of the order that AIC prefers unless `aic` is false."""
    name = x.text if isinstance(series, Missing) else series
    options = {"aic": aic, "order_max": order_max, "na_action": na_action, "series": name}
    return named_list(
        {**dict(r.call(_FITTERS[method], x, dots, **options).items()), "call": call}, "ar"
    )


@method('print.ar(x, digits = max(3L, getOption("digits") - 3L), ...)', visible=False)
def print_ar(r: Evaluator, x: RList, digits: int) -> Value:
    """Show the coefficients and innovation variance of an autoregression."""
    r.out.line(f"\nCall:\n{''.join(deparse(x['call']))}\n")
    if length(x["var.pred"]) > 1:
        parts = {name: x[name] for name in ("ar", "x.intercept", "var.pred") if x[name] is not None}
        r.out.show({**parts, "ar": r.call("aperm", x["ar"], [2, 3, 1])}, digits=digits)
        return x
    if order := int(number(x["order"])):
        r.out.line("Coefficients:")
        named = doubles(as_doubles(x["ar"]), numbered(order))
        r.out.show(r.call("round", named, digits), print_gap=2)
    if x["x.intercept"] is not None:
        level, error = (
            format_number(number(v), digits) for v in (x["x.intercept"], x["asy.se.coef"]["x.mean"])
        )
        r.out.line(f"\nIntercept: {level} ({error}) ")
    variance = format_number(number(x["var.pred"]), digits)
    r.out.line(f"\nOrder selected {order}  sigma^2 estimated as  {variance}")
    return x


@method("predict.ar(object, newdata, n.ahead = 1L, se.fit = TRUE, ...)")
def predict_ar(
    r: Evaluator,
    caller: Caller,
    object: RList,
    newdata: Value | Missing,
    n_ahead: int,
    se_fit: bool,
) -> Value:
    """Forecasts from an autoregression, with their standard errors."""
    if n_ahead < 1:
        raise RError("'n.ahead' must be at least 1")
    if isinstance(newdata, Missing):
        action = dict(object["call"].items()).get("na.action", "identity")
        written = parse_one(as_strings(object["series"])[0])
        newdata = r.call(r.eval(action, caller), r.eval(written, caller))
    means, past = as_doubles(object["x.mean"]), columns_of(newdata)
    if (k := past.shape[1]) != len(means):
        raise RError("number of series in 'object' and 'newdata' do not match")
    phi = as_doubles(object["ar"]).reshape(-1, k, k, order="F")
    level = 0 if object["x.intercept"] is None else as_doubles(object["x.intercept"])
    rows = [*np.full(phi.shape[:2], np.nan), *(past - means)]
    for _ in range(n_ahead):
        rows.append(sum((a @ rows[-1 - lag] for lag, a in enumerate(phi)), np.zeros(k)) + level)
    values = with_na(rows[-n_ahead:] + means)
    timing = Timing.of(newdata).following(n_ahead)
    pred = make_series(values if k > 1 else values[:, 0], timing, column_names(newdata))
    if not se_fit:
        return pred
    if k > 1:
        warn("'se.fit' not yet implemented for multivariate models")
        return named_list(
            {
                "pred": pred,
                "se": make_series(with_na(values * np.nan), timing, column_names(newdata)),
            }
        )
    psi = estimators.psi_weights(phi.ravel(), np.empty(0), n_ahead)
    errors = np.sqrt(number(object["var.pred"]) * np.cumsum(psi**2))
    return named_list({"pred": pred, "se": make_series(errors, timing)})
