"""State-space models: the Kalman filter and smoother, and structural time series."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from rlite.estimation.series import state_space, structural
from rlite.estimation.series.structural import Run, System, run_filter
from rlite.library.api import (
    Between,
    Choice,
    Count,
    Doubles,
    Evaluator,
    Lazy,
    MatchedCall,
    Missing,
    RError,
    Value,
    builtin,
    generic,
    method,
    warn,
)
from rlite.library.stats.coefficient_tables import SUMMARY_DIGITS
from rlite.library.stats.optim import Problem
from rlite.library.stats.scalars import number, with_na
from rlite.library.stats.ts_support import Timing, as_series, columns_of, make_series
from rlite.runtime.build import doubles, named_list
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import Array, RList, length
from rlite.syntax.deparse import deparse

generic(__name__, "tsSmooth(object, ...)")

_COMPONENTS = {"level": 1, "trend": 2, "BSM": 3}


def _system(mod: RList) -> System:
    size = length(mod["a"])
    if not size or length(mod["Z"]) != size or any(length(mod[name]) != size**2 for name in "PTV"):
        raise RError("invalid argument type")
    transition, disturbance, posterior, prior = (
        as_doubles(mod[name] or mod["P"]).reshape(size, size, order="F")
        for name in ("T", "V", "P", "Pn")
    )
    observation, state = as_doubles(mod["Z"]), as_doubles(mod["a"])
    return System(observation, transition, disturbance, number(mod["h"]), state, posterior, prior)


def _model_parts(system: System) -> dict[str, Any]:
    return {
        "Z": system.observation, "a": system.state, "P": system.posterior, "T": system.transition,
        "V": system.disturbance, "h": system.noise, "Pn": system.prior,
    }  # fmt: skip


def _after(system: System, run: Run) -> System:
    return replace(system, state=run.states[-1], posterior=run.posteriors[-1], prior=run.priors[-1])


def arima_model(
    phi: Array, theta: Array, delta: Array, run: state_space.Filtered
) -> dict[str, Any]:
    """An ARIMA process in state-space form, in the state that a run of the filter left."""
    matrices = state_space.system_matrices(phi, theta, delta)
    system = System(*matrices, 0.0, run.state, run.posterior, run.prior)
    polynomials = {"phi": phi, "theta": state_space.padded(phi, theta)[1][1:], "Delta": delta}
    return polynomials | _model_parts(system)


@builtin(
    'makeARIMA(phi, theta, Delta, kappa = 1e+06, SSinit = c("Gardner1980", "Rossignol2011"),'
    " tol = .Machine$double.eps)",
    ignore=("SSinit", "tol"),
)
def make_arima(phi: Doubles, theta: Doubles, delta: Doubles, kappa: float) -> dict[str, Any]:
    """An ARIMA process in the state-space form that the Kalman functions take."""
    return arima_model(
        phi, theta, delta, state_space.kalman_filter(np.empty(0), phi, theta, delta, kappa)
    )


def _filtered(y: Array, mod: RList, nit: int) -> tuple[Run, Value]:
    """A run of the filter, and the model as it leaves it."""
    if not len(y):
        raise RError("not enough observations")
    run = run_filter(y, system := _system(mod), max(nit + 1, 0))
    return run, named_list(dict(mod.items()) | _model_parts(_after(system, run)))


def _likelihood(run: Run) -> dict[str, float]:
    squares, logs = run.means()
    return {"Lik": (float(np.log(squares)) + logs) / 2, "s2": squares}


@builtin("KalmanLike(y, mod, nit = 0L, update = FALSE)")
def kalman_like(y: Doubles, mod: RList, nit: int, update: bool) -> Value:
    """Minus the log likelihood per observation of a state-space model, and its scale."""
    run, after = _filtered(y, mod, nit)
    return named_list(_likelihood(run)).with_attrs({"mod": after if update else None})


@builtin("KalmanRun(y, mod, nit = 0L, update = FALSE)")
def kalman_run(y: Doubles, mod: RList, nit: int, update: bool) -> Value:
    """The likelihood, standardised innovations and filtered states of a state-space model."""
    run, after = _filtered(y, mod, nit)
    values = _likelihood(run)
    parts = {
        "values": doubles([*values.values()], values),
        "resid": with_na(run.errors / np.sqrt(run.variances)),
    }
    return named_list({**parts, "states": run.states[1:]}).with_attrs(
        {"mod": after if update else None}
    )


@builtin("KalmanSmooth(y, mod, nit = 0L)")
def kalman_smooth(y: Doubles, mod: RList, nit: int) -> dict[str, Array]:
    """The means and covariances of the states of a model, given the whole series."""
    means, covariances = structural.smooth_states(_system(mod), _filtered(y, mod, nit)[0])
    return {"smooth": means, "var": covariances}


@builtin("KalmanForecast(n.ahead = 10L, mod, update = FALSE)")
def kalman_forecast(n_ahead: Count, mod: RList, update: bool = False) -> RList:
    """Forecasts and their unscaled variances from the last state of a state-space model."""
    means, variances = structural.forecast(_system(mod), n_ahead)
    found = named_list({"pred": means, "var": variances})
    if not update:
        return found
    after: Any = _filtered(np.full(n_ahead, np.nan), mod, -1)[1] if n_ahead else mod
    return found.with_attrs(
        {"mod": named_list({**dict(mod.items()), "a": after["a"], "P": after["P"]})}
    )


def _components(states: Array, timing: Timing, last: str) -> Value:
    return make_series(states[:, :3], timing, ["level", "slope", last][: states.shape[1]])


@builtin(
    'StructTS(x, type = c("level", "trend", "BSM"), init = NULL, fixed = NULL,'
    " optim.control = NULL)"
)
def structural_model(
    r: Evaluator, call: MatchedCall, x: Lazy, type: Choice | Missing, init: Doubles | None,
    fixed: Doubles | None, optim_control: Value,
) -> Value:  # fmt: skip
    """Fit a level, and perhaps a slope and a season, that each follow a random walk."""
    series = as_series(x.force())
    y, timing = columns_of(series), Timing.of(series)
    if y.shape[1] > 1:
        raise RError("only implemented for univariate time series")
    if np.isnan((y := y[:, 0])[0]):
        raise RError("the first value of the time series must not be missing")
    count = (2 + (timing.frequency > 1)) if isinstance(type, Missing) else _COMPONENTS[type]
    if count == 3 and timing.frequency < 2:
        raise RError("frequency must be a positive integer >= 2 for BSM")
    unit = float(np.nanvar(y, ddof=1)) / 100
    names = [*["level", "slope", "seas"][:count], "epsilon"]
    variances = np.full(count + 1, np.nan) if fixed is None else np.resize(fixed, count + 1)
    if not (free := np.isnan(variances)).any():
        raise RError("all parameters were fixed")

    def system(par: Array) -> System:
        variances[free] = par * unit
        return structural.structural_system(
            count, int(timing.frequency), variances, y[0], 1e6 * unit
        )

    def deviance(par: Array) -> float:
        model = system(par)
        return sum(run_filter(y, model, 0).means()) / 2 if variances.any() else 1000.0

    start = np.ones(count + 1) if init is None else np.resize(init, count + 1) / unit
    problem = Problem(r, deviance, None, int(free.sum()), optim_control)
    found = problem.minimum(start[free], "L-BFGS-B", (np.zeros(1), np.full(1, np.inf)))
    if found.code:
        warn(
            f"possible convergence problem: 'optim' gave code = {found.code}"
            f" and message ‘{found.message}’"
        )
    run, constant = run_filter(y, model := system(found.x), 0), math.log(2 * math.pi)
    return named_list({
        "coef": doubles(variances, names), "loglik": -len(y) * (found.value + constant / 2),
        "loglik0": len(y) * (constant - found.value), "data": series,
        "residuals": make_series(with_na(run.errors / np.sqrt(run.variances)), timing),
        "fitted": _components(run.states[1:], timing, "sea"), "call": call, "series": x.text,
        "code": found.code, "model": _model_parts(_after(model, run)),
        "model0": _model_parts(model), "xtsp": doubles(timing),
    }, "StructTS")  # fmt: skip


@method(f"print.StructTS(x, {SUMMARY_DIGITS}, ...)", visible=False)
def print_structural(r: Evaluator, x: RList, digits: int) -> Value:
    """Show the variances of a structural model."""
    r.out.lines(["", "Call:", *deparse(x["call"], 75), "", "Variances:"])
    r.out.show(x["coef"], print_gap=2, digits=digits)
    return x


@method("predict.StructTS(object, n.ahead = 1L, se.fit = TRUE, ...)")
def predict_structural(object: RList, n_ahead: Annotated[int, Between(1)], se_fit: bool) -> Value:
    """Forecasts from a structural model, with their standard errors."""
    means, variances = structural.forecast(_system(object["model"]), n_ahead)
    timing = Timing.of(object["data"]).following(n_ahead)
    pred = make_series(means, timing)
    return (
        named_list({"pred": pred, "se": make_series(np.sqrt(variances), timing)})
        if se_fit
        else pred
    )


@method("tsSmooth.StructTS(object, ...)")
def smooth_structural(object: RList) -> Value:
    """The components of a structural model, estimated from the whole series."""
    states = kalman_smooth(as_doubles(object["data"]), object["model0"], -1)["smooth"]
    return _components(states, Timing.of(object["data"]), "sea")
