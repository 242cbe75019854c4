"""Profiles of the sum of squares of a nonlinear model, and the intervals that they give."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from rlite.estimation.distributions import qf, qt
from rlite.estimation.errors import EstimationError
from rlite.estimation.optimize.gauss_newton import Tangent, bounded_marquardt, gauss_newton
from rlite.estimation.optimize.problem import moved
from rlite.formula.matrices import optional_doubles
from rlite.library.api import (
    MISSING,
    Count,
    Doubles,
    Environment,
    Evaluator,
    LazyDots,
    Missing,
    Value,
    method,
)
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.nls import limits_of
from rlite.library.stats.nls_methods import df_residual_nls, formula_nls, part, summary_nls
from rlite.library.stats.nls_model import NonlinearModel
from rlite.library.stats.ts_support import columns_of
from rlite.runtime.build import class_attr, doubles, matrix, named_list
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.frames import make_frame
from rlite.runtime.values import Array, RList, label_position

_Point = tuple[float, Array]  # the signed root of the F statistic, and the parameters


class _Profiler:
    def __init__(self, r: Evaluator, fit: RList, cutoff: float, stride: float, most: int) -> None:
        self.cutoff, self.stride, self.most = cutoff, stride, most
        arguments, weights = dict(fit["call"].items()), fit["weights"]
        env = Environment(part(fit, "getEnv"))
        names = as_strings(fit["m"].attr("parameters")).tolist()
        self.model = NonlinearModel(r, formula_nls(fit), env, names, optional_doubles(weights))
        self.model.is_partly_linear = arguments["algorithm"] == "plinear"
        self.best = self.model(self.model.curve.start)
        self.limits = limits_of(fit["control"])
        self.summary = summary_nls(fit, False, False)
        self.is_bounded = arguments["algorithm"] == "port"
        self.errors = columns_of(self.summary["coefficients"])[:, 1]
        self.lower, self.upper = (
            np.resize(as_doubles(arguments.get(name, default)), len(self.best.par))
            for name, default in (("lower", -math.inf), ("upper", math.inf))
        )

    def refitted(self, par: Array, held: int) -> Tangent:
        """The best fit with one parameter held."""
        free = np.arange(len(par)) != held

        def restricted(values: Array) -> Tangent:
            at = self.model(np.insert(values, held, par[held]))
            return Tangent(values, at.residuals, at.jacobian[:, free])

        if self.is_bounded:
            found = bounded_marquardt(restricted, par[free], (self.lower[free], self.upper[free]))
        elif (found := gauss_newton(restricted, restricted(par[free]), self.limits)).code:
            raise EstimationError(found.message)
        return Tangent(
            np.insert(found.at.par, held, par[held]), found.at.residuals, found.at.jacobian
        )

    def walk(self, held: int, sign: int, par: Array) -> Iterator[_Point]:
        """Points ever further from the estimate, about `stride` apart, until past the cutoff."""
        tau, last = 0.0, self.best.par
        for _ in range(self.most):
            is_near = abs(par[held] - self.best.par[held]) <= 10 * self.cutoff * self.errors[held]
            if not (is_near and self.lower[held] <= par[held] <= self.upper[held]):
                return
            at = self.refitted(par, held)
            rise = (at.squares - self.best.squares) / self.summary["sigma"] ** 2
            if not rise >= 0 or (gap := abs(sign * math.sqrt(rise) - tau)) < 0.1:
                return
            tau = sign * math.sqrt(rise)
            yield tau, at.par
            if abs(tau) > self.cutoff:
                return
            par, last = at.par + (at.par - last) * self.stride / gap, at.par

    def profile(self, held: int) -> Value:
        centre, step = self.best.par, self.stride * self.errors[held]
        below = list(self.walk(held, -1, moved(centre, held, centre[held] - step)))
        onward = moved(centre, held, centre[held] + step)
        taus, pars = zip(*below[::-1], (0.0, centre), *self.walk(held, 1, onward), strict=True)
        table = make_frame(
            {"tau": np.array(taus), "par.vals": matrix(np.array(pars), None, self.model.labels)}
        )
        spread = doubles(self.errors[held], self.model.labels[held])
        return table.with_attrs({"parameters": named_list({"par": held + 1, "std.err": spread})})


def _places(r: Evaluator, chosen: Value, names: list[str]) -> list[int]:
    every = doubles(np.arange(len(names)), names)
    places = as_integers(every if chosen is MISSING else r.call("[", every, chosen))
    return places[places >= 0].tolist()


@method("profile.nls(fitted, which, maxpts = 100, alphamax = 0.01, delta.t = cutoff/5, ...)")
def profile_nls(
    r: Evaluator,
    fitted: RList,
    which: Value | Missing,
    maxpts: Count,
    alphamax: float,
    delta_t: float | Missing,
) -> RList:
    """How the fit worsens as each parameter is held at values about its estimate."""
    cutoff = math.sqrt(qf(1 - alphamax, 1, df_residual_nls(fitted)))
    profiler = _Profiler(
        r, fitted, cutoff, cutoff / 5 if isinstance(delta_t, Missing) else delta_t, maxpts
    )
    names = profiler.model.labels
    profiles = named_list(
        {names[place]: profiler.profile(place) for place in _places(r, which, names)}
    )
    attrs = {"original.fit": fitted, "summary": profiler.summary}
    return profiles.with_attrs({**attrs, "class": class_attr(("profile.nls", "profile"))})


def _trace(profiles: RList, name: str) -> tuple[Array, Array]:
    table = profiles[name]
    values = table["par.vals"]
    place = label_position(values.attr("dimnames").data[1], name)
    return columns_of(values)[:, place], as_doubles(table.data[0])


@method("confint.profile.nls(object, parm, level = 0.95, ...)")
def confint_profile(r: Evaluator, object: RList, parm: Value | Missing, level: float) -> Value:
    """Confidence limits where the profiles of a nonlinear model reach the t quantiles."""
    fit, names = object.attr("original.fit"), [name for name, _ in object.items()]
    names = [names[place] for place in _places(r, parm, names)]
    tails = np.array([1 - level, 1 + level]) / 2
    curves = (r.call("spline", *_trace(object, name)) for name in names)
    cutoffs = qt(tails, df_residual_nls(fit))
    limits = [
        as_doubles(r.call("approx", curve["y"], curve["x"], cutoffs)["y"]) for curve in curves
    ]
    labels = [f"{round(100 * tail, 1):g}%" for tail in tails]
    return r.call("drop", matrix(np.reshape(limits, (-1, 2)), names, labels))


@method("confint.nls(object, parm, level = 0.95, ...)")
def confint_nls(r: Evaluator, object: RList, parm: Value | Missing, level: float) -> Value:
    """Confidence intervals for the parameters of a nonlinear model, by profiling."""
    r.message("Waiting for profiling to be done...")
    return confint_profile(
        r, profile_nls(r, object, parm, 100, (1 - level) / 4, MISSING), MISSING, level
    )


@method("plot.profile.nls(x, conf = c(99, 95, 90, 80, 50)/100, absVal = TRUE, ...)", visible=False)
def plot_profile(r: Evaluator, x: RList, conf: Doubles, absval: bool, dots: LazyDots) -> None:
    """Plot each parameter's profile, with lines at the cutoffs of several confidence levels."""
    levels = np.sqrt(qf(conf, 1, df_residual_nls(x.attr("original.fit"))))
    draw_profiles(r, x, levels, "tau", absval, dots)


def draw_profiles(
    r: Evaluator, x: RList, levels: Array, statistic: str, absval: bool, dots: LazyDots
) -> None:
    """A page for each parameter."""
    for name, _ in x.items():
        curve = r.call("spline", *_trace(x, name), n=51)
        heights = np.abs(as_doubles(curve["y"])) if absval else curve["y"]
        looks = with_defaults(
            dots, type="l", xlab=name, ylab=f"|{statistic}|" if absval else statistic
        )
        r.call("plot.default", curve["x"], heights, looks)
        r.call("abline", h=np.r_[levels, -levels], lty=2, col=6)
