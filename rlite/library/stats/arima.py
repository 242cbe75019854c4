"""ARIMA models: fitting, forecasting and checking."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from rlite.estimation.optimize.problem import Minimum, Objective
from rlite.estimation.series.arima import Arima, Model, Searcher, fit_arima
from rlite.estimation.series.arima_likelihood import Orders
from rlite.estimation.series.autoregression import least_root
from rlite.interpreter.matching import match_choice
from rlite.library.api import (
    Choice,
    Count,
    Doubles,
    Evaluator,
    Lazy,
    MatchedCall,
    RError,
    Value,
    builtin,
    generic,
    method,
    warn,
)
from rlite.library.base.formatting import format_number
from rlite.library.stats.data_names import data_name
from rlite.library.stats.optim import METHODS, Problem
from rlite.library.stats.scalars import number, with_na
from rlite.library.stats.state_space import arima_model, kalman_forecast
from rlite.library.stats.ts_support import (
    Timing,
    as_series,
    column_names,
    columns_of,
    make_series,
)
from rlite.runtime.attributes import is_numeric, names_of
from rlite.runtime.build import class_attr, doubles, integers, matrix, named_list
from rlite.runtime.coerce import as_doubles, as_integers, as_logicals, as_vector
from rlite.runtime.frames import is_frame
from rlite.runtime.subset import dollar
from rlite.runtime.values import NA, Array, Double, RList, length
from rlite.syntax.deparse import deparse

generic(__name__, "tsdiag(object, gof.lag, ...)")


class _Search(NamedTuple):
    problem: Problem
    method: str

    def minimum(self, start: Array) -> Minimum:
        return self.problem.minimum(start, self.method)

    def hessian(self, par: Array) -> Array:
        return self.problem.hessian(par)


def optim_searcher(r: Evaluator, method: str = "BFGS", control: Value = None) -> Searcher:
    def search(f: Objective, scales: Array) -> _Search:
        return _Search(Problem(r, f, None, len(scales), control, parscale=Double(scales)), method)

    return search


def _three_counts(value: Value, name: str) -> list[int]:
    if not is_numeric(value) or length(value) != 3 or not (as_doubles(value) >= 0).all():
        raise RError(f"'{name}' must be a non-negative numeric vector of length 3")
    return as_integers(value).tolist()


def _orders(order: Value, seasonal: Value, frequency: float) -> Orders:
    p, d, q = _three_counts(order, "order")
    period, name = None, "seasonal"
    if isinstance(seasonal, RList):
        seasonal, period, name = (
            dollar(seasonal, "order"),
            dollar(seasonal, "period"),
            "seasonal$order",
        )
        if seasonal is None:
            raise RError("'seasonal' must be a list with component 'order'")
    seasonal_p, seasonal_d, seasonal_q = _three_counts(seasonal, name)
    every = number(period) if period is not None and number(period) > 0 else frequency
    if every < 1 and seasonal_p + seasonal_d + seasonal_q:
        raise RError("the seasonal period must be at least 1")
    return Orders(p, q, seasonal_p, seasonal_q, int(every), d, seasonal_d)


def _numbers(r: Evaluator, x: Value) -> Any:
    return r.call("as.matrix", x) if is_frame(x) else x


def _regressors(r: Evaluator, xreg: Lazy, n: int, has_mean: bool) -> tuple[Array, list[str]]:
    columns, names = np.ones((n, int(has_mean))), ["intercept"] * has_mean
    if (given := _numbers(r, xreg.force())) is None:
        return columns, names
    values = as_doubles(given).reshape((as_vector(given).dim or (length(given),))[0], -1, order="F")
    if len(values) != n:
        raise RError("lengths of 'x' and 'xreg' do not match")
    own, count = column_names(given), values.shape[1]
    numbered = [xreg.text + (str(j + 1) if count > 1 else "") for j in range(count)]
    return np.hstack((columns, values)), [*names, *(numbered if own is None else own)]


def _estimates(fit: Arima, names: list[str], is_free: Array, has_aic: bool) -> dict[str, Any]:
    free = [name for name, is_kept in zip(names, is_free, strict=True) if is_kept]
    return {
        "coef": doubles(fit.coefficients, names or None), "sigma2": fit.variance,
        "var.coef": matrix(fit.covariance, free, free) if free else doubles([]), "mask": is_free,
        "loglik": fit.log_likelihood,
        "aic": 2 * (len(free) + 1 - fit.log_likelihood) if has_aic else NA,
    }  # fmt: skip


@builtin(
    "arima(x, order = c(0L, 0L, 0L), seasonal = list(order = c(0L, 0L, 0L), period = NA),"
    " xreg = NULL, include.mean = TRUE, transform.pars = TRUE, fixed = NULL, init = NULL,"
    ' method = c("CSS-ML", "ML", "CSS"), n.cond, SSinit = c("Gardner1980", "Rossignol2011"),'
    ' optim.method = "BFGS", optim.control = list(), kappa = 1e+06)',
    ignore=("SSinit",),
)
def arima(
    r: Evaluator, call: MatchedCall, x: Lazy, order: Value, seasonal: Value, xreg: Lazy,
    include_mean: bool, transform_pars: bool, fixed: Doubles | None, init: Doubles | None,
    method: Choice, n_cond: Count | None, optim_method: str, optim_control: Value, kappa: float,
) -> Value:  # fmt: skip
    """Fit a seasonal ARIMA model, with any regressors, by exact maximum likelihood."""
    series = as_series(x.force())
    if (columns := columns_of(series)).shape[1] > 1:
        raise RError("only implemented for univariate time series")
    y, timing = columns[:, 0], Timing.of(series)
    orders = _orders(order, seasonal, timing.frequency)
    regressors, terms = _regressors(r, xreg, len(y), include_mean and not orders.lags())
    prefixes = zip(("ar", "ma", "sar", "sma"), orders, strict=False)
    names = [f"{prefix}{j + 1}" for prefix, count in prefixes for j in range(count)] + terms
    fixed, init = (np.full(len(names), np.nan) if each is None else each for each in (fixed, init))
    if len(fixed) != len(names) or len(init) != len(names):
        raise RError(
            "wrong length for 'fixed'"
            if len(init) == len(names)
            else "'init' is of the wrong length"
        )
    model, is_free = Model(y, regressors, orders, kappa), np.isnan(fixed)
    if method == "CSS-ML" and not model.is_complete.all():
        method = "ML"
    transforms = transform_pars and bool(is_free.any())
    if transforms and not all(is_free[block].all() for block in model.blocks[::2]):
        warn("some AR parameters were fixed: setting transform.pars = FALSE")
        transforms = False
    skipped = len(model.delta) + max(n_cond or 0, orders.ar + orders.period * orders.seasonal_ar)
    searcher = optim_searcher(r, match_choice(optim_method, METHODS[:-1]), optim_control)
    fit = fit_arima(model, method, fixed, init, skipped, transforms, searcher)
    if fit.code:
        warn(f"possible convergence problem: optim gave code = {fit.code}")
    return named_list({
        **_estimates(fit, names, is_free, method != "CSS"), "arma": integers(orders),
        "residuals": make_series(with_na(fit.residuals), timing), "call": call,
        "series": data_name(x), "code": fit.code,
        "n.cond": float(skipped) if method == "CSS" else 0, "nobs": model.count,
        "model": arima_model(fit.phi, fit.theta, model.delta, fit.filtered),
    }, "Arima")  # fmt: skip


@method('print.Arima(x, digits = max(3L, getOption("digits") - 3L), se = TRUE, ...)', visible=False)
def print_arima(r: Evaluator, x: RList, digits: int, se: bool) -> Value:
    """Show the coefficients of an ARIMA model and how well it fits."""
    r.out.lines(["", "Call:", *deparse(x["call"], 75), ""])
    if length(x["coef"]):
        table = x["coef"]
        if se and length(x["var.coef"]):
            errors = np.zeros(length(table))
            errors[as_logicals(x["mask"]) == 1] = as_doubles(
                r.call("sqrt", x["var.coef"].shaped().diagonal())
            )
            table = matrix(np.array([as_doubles(table), errors]), ("", "s.e."), names_of(table))
        r.out.line("Coefficients:")
        r.out.show(r.call("round", table, digits), print_gap=2)
    variance = format_number(number(x["sigma2"]), digits)
    likelihood, aic = (format_number(round(number(x[name]), 2)) for name in ("loglik", "aic"))
    fit = (
        f"part log likelihood = {likelihood}"
        if aic == "NA"
        else f"log likelihood = {likelihood},  aic = {aic}"
    )
    r.out.line(f"\nsigma^2 estimated as {variance}:  {fit}")
    return x


@method("coef.Arima(object, ...)")
def coef_arima(object: RList) -> Value:
    """The coefficients of an ARIMA model."""
    return object["coef"]


@method("vcov.Arima(object, ...)")
def vcov_arima(object: RList) -> Value:
    """The covariance of the estimated coefficients of an ARIMA model."""
    return object["var.coef"]


@method("logLik.Arima(object, ...)")
def log_likelihood_arima(object: RList) -> Value:
    """The log likelihood of an ARIMA model; NA for one fitted by conditional squares."""
    if math.isnan(number(object["aic"])):
        return NA.with_attrs({"class": class_attr("logLik")})
    attrs = {"df": float(as_logicals(object["mask"]).sum() + 1), "nobs": object["nobs"]}
    return as_vector(object["loglik"]).with_attrs({**attrs, "class": class_attr("logLik")})


@method("predict.Arima(object, n.ahead = 1L, newxreg = NULL, se.fit = TRUE, ...)")
def predict_arima(
    r: Evaluator, object: RList, n_ahead: Count, newxreg: Value, se_fit: bool
) -> Value:
    """Forecasts from an ARIMA model, with their standard errors."""
    if not n_ahead:
        raise RError("'ts' object must have one or more observations")
    blocks = Orders(*as_integers(object["arma"]).tolist()).blocks()
    par = as_doubles(object["coef"])
    slopes, names = par[blocks[3].stop :], names_of(object["coef"])
    future = np.empty((n_ahead, 0)) if newxreg is None else columns_of(_numbers(r, newxreg))
    if len(slopes) and names is not None and names[blocks[3].stop] == "intercept":
        future = np.column_stack((np.ones(len(future)), future))
    if future.shape[1] != len(slopes):
        raise RError("'xreg' and 'newxreg' have different numbers of columns")
    for block, name in zip(blocks[1::2], ("MA", "seasonal MA"), strict=True):
        if least_root(-par[block]) < 1:
            warn(f"{name} part of model is not invertible")
    forecasts = kalman_forecast(n_ahead, object["model"])
    timing = Timing.of(object["residuals"])
    means = as_doubles(r.call("+", as_doubles(forecasts["pred"]), future @ slopes))
    pred = make_series(means, timing.following(len(means)))
    errors = np.sqrt(as_doubles(forecasts["var"]) * number(object["sigma2"]))
    return (
        named_list({"pred": pred, "se": make_series(errors, timing.following(n_ahead))})
        if se_fit
        else pred
    )


@method("tsdiag.Arima(object, gof.lag = 10, ...)", visible=False, aliases=("tsdiag.StructTS",))
def tsdiag(r: Evaluator, object: RList, gof_lag: Count) -> None:
    """Plot a model's standardised residuals, their autocorrelations and Ljung-Box p-values."""
    residuals, lags = object["residuals"], np.arange(1, gof_lag + 1)
    before = r.call("par", mfrow=[3, 1])
    try:
        scaled = r.call("/", residuals, math.sqrt(number(object["sigma2"] or 1.0)))
        r.call("plot", scaled, type="h", main="Standardized Residuals", ylab="")
        r.call("abline", h=0)
        r.call("acf", residuals, main="ACF of Residuals", na_action="na.pass")
        p = [
            number(r.call("Box.test", residuals, lag, type="Ljung-Box")["p.value"]) for lag in lags
        ]
        title = "p values for Ljung-Box statistic"
        r.call("plot", lags, p, xlab="lag", ylab="p value", ylim=[0, 1], main=title)
        r.call("abline", h=0.05, lty=2, col="blue")
    finally:
        r.call("par", before)
