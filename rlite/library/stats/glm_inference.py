"""Analysis of deviance and profile likelihoods for generalized linear models."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any, Literal

import numpy as np

from rlite.estimation.blocks import Dense
from rlite.estimation.distributions import qchisq, qf, qnorm
from rlite.estimation.irls import Estimate
from rlite.estimation.least_squares import solve
from rlite.formula.fits import LinearFit
from rlite.formula.matrices import as_columns
from rlite.library.api import MISSING, Dots, Evaluator, Missing, RError, Value, method, warn
from rlite.library.stats.coefficient_tables import anova_table
from rlite.library.stats.families import family_name
from rlite.library.stats.glm import Model, model_of
from rlite.library.stats.glm_parts import fixed_dispersion
from rlite.library.stats.lm_anova import (
    Columns,
    after_na,
    chosen_test,
    comparable_fits,
    comparison_tests,
    model_list,
    response_label,
)
from rlite.library.stats.model_generics import chosen_coefficients, percent_labels
from rlite.library.stats.scalars import number
from rlite.runtime.attributes import inherits, names_of
from rlite.runtime.build import doubles, matrix, named_list, numbered
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import make_frame
from rlite.runtime.values import NA_INTEGER, NA_REAL, Array, Integer, RList

Profile = tuple[Array, Array]  # signed roots of the deviance, and the coefficients at each
# Takes a coefficient's place and value, and whether this is the first step to its side; gives the
# rise in the scaled deviance and all the coefficients.
Refit = Callable[[int, float, bool], tuple[float, Array]]


def score_statistic(x: Array, residuals: Array, weights: Array) -> float:
    """Rao's statistic for the columns `x`, from a smaller fit's working residuals and weights."""
    effects = solve(Dense(x), residuals[:, None], np.sqrt(weights), 1e-11).effects
    return float((effects**2).sum())


def working_values(model: Model, estimate: Estimate) -> tuple[Array, Array]:
    """The working residuals and weights of a fit."""
    response, point, step = model.response, estimate.point, estimate.step
    slope = point.slope
    weights = response.weights * slope**2 / response.family.errors.variance(point.mu)
    if step is not None and step.informative is None:
        weights = step.weights
    return (response.y - point.mu) / slope, weights


def _with_tests(
    r: Evaluator, columns: Columns, largest: RList, dispersion: float | None, test: str | None
) -> Columns:
    if test is None:
        return columns
    is_known = dispersion is not None or fixed_dispersion(largest["family"]) is not None
    is_known |= inherits(largest, "negbin")
    scale = number(r.call("summary", largest, dispersion=dispersion)["dispersion"])
    if test == "F" and is_known:
        name = family_name(largest["family"])
        which = f"'{name}' family" if name in ("binomial", "poisson") else "fixed dispersion"
        warn(f"using F test with a {which} is inappropriate")
    if not (df := math.inf if is_known else number(largest["df.residual"])):
        return columns
    return columns | comparison_tests(
        columns, test, scale, df, len(as_doubles(largest["residuals"]))
    )


def _sequential(r: Evaluator, fit: LinearFit, with_scores: bool) -> Columns:
    x, assign, model = fit.design.array(), fit.assign, model_of(r, fit)
    count, cases = len(fit.terms.labels), int(np.count_nonzero(model.response.weights))
    df, deviances, scores = [int(number(fit["df.null"]))], [number(fit["null.deviance"])], []
    previous = model.fit(Dense(x[:, assign == 0])) if with_scores else None
    for term in range(1, count + 1):
        columns = x[:, assign <= term]
        if previous is not None:
            scores.append(score_statistic(columns, *working_values(model, previous)))
        if term < count:
            estimate = model.fit(Dense(columns))
            if previous is not None:
                previous = estimate
        df.append(cases - estimate.rank if term < count else fit.df)
        deviances.append(estimate.point.deviance if term < count else number(fit["deviance"]))
    table = {
        "Df": after_na(-np.diff(df)),
        "Deviance": after_na(np.maximum(-np.diff(deviances), 0)),
        "Resid. Df": np.array(df),
        "Resid. Dev": np.array(deviances),
    }
    return {**table, "Rao": after_na(scores)} if with_scores else table


def _between(fits: list[RList], with_scores: bool) -> Columns:
    df, deviances = (
        np.array([number(fit[n]) for fit in fits]) for n in ("df.residual", "deviance")
    )
    table = {"Resid. Df": df, "Resid. Dev": deviances}
    table |= {"Df": after_na(-np.diff(df)), "Deviance": after_na(-np.diff(deviances))}
    if not with_scores:
        return table
    scores = []
    for place, sign in enumerate(np.where(np.diff(df) < 0, 1, -1).tolist()):
        smaller, larger = map(LinearFit, fits[place : place + 2][::sign])
        weights = as_doubles(smaller["weights"])
        scores.append(sign * score_statistic(larger.design.array(), smaller.residuals, weights))
    return {**table, "Rao": after_na(scores)}


def as_counts(values: Array) -> Integer:
    """Degrees of freedom, some of them NA, as integers."""
    return Integer(np.where(np.isnan(values), NA_INTEGER, values).astype(np.int32))


@method("anova.glm(object, ..., dispersion = NULL, test = NULL)")
def anova_glm(
    r: Evaluator, object: RList, dots: Dots, dispersion: float | None, test: Value
) -> RList:
    """The deviance that each term removes in turn, or a comparison of nested models."""
    if named := [name for name, _ in dots.items() if name]:
        warn(f"the following arguments to 'anova.glm' are invalid and dropped: {', '.join(named)}")
    others = [fit for name, fit in dots.items() if not name and inherits(fit, "glm")]
    fits = comparable_fits(r, [object, *others])
    largest = min(fits, key=lambda fit: number(fit["df.residual"]))
    if test is None:
        is_fixed = dispersion is not None or fixed_dispersion(largest["family"]) is not None
        test = "LRT" if is_fixed else "F" if largest["family"]["dispersion"] is not None else None
    chosen = chosen_test(r, test)
    if len(fits) > 1:
        columns = _with_tests(r, _between(fits, chosen == "Rao"), largest, dispersion, chosen)
        rows = numbered(len(fits))
        return anova_table(columns, rows, ("Analysis of Deviance Table\n", model_list(r, fits)))
    fit, family = LinearFit(object), object["family"]
    columns = _with_tests(r, _sequential(r, fit, chosen == "Rao"), object, dispersion, chosen)
    heading = (
        f"Analysis of Deviance Table\n\nModel: {family_name(family)},"
        f" link: {as_strings(family['link'])[0]}\n\nResponse: {response_label(object)}\n\n"
        "Terms added sequentially (first to last)\n\n"
    )
    return anova_table(
        {**columns, "Df": as_counts(columns["Df"])}, ["NULL", *fit.terms.labels], [heading]
    )


def trace_profile(
    refit: Refit, estimates: Array, place: int, step: float, limit: float, max_steps: int
) -> Profile:
    """Move a coefficient by steps to each side, until the root of the deviance passes `limit`."""
    points = [(0.0, estimates)]
    for side in (-1, 1):
        for count in range(1, max_steps):
            change, values = refit(place, estimates[place] + side * count * step, count == 1)
            if change <= -1e-3:
                raise RError(
                    "profiling has found a better solution, so original fit had not converged"
                )
            points.append((side * math.sqrt(max(change, 0)), values))
            if change >= limit**2:
                break
    points.sort(key=lambda point: point[1][place])
    return np.array([z for z, _ in points]), np.array([values for _, values in points])


class _Profiler:
    """Refits a model with one coefficient held at values on each side of its estimate."""

    def __init__(self, r: Evaluator, fit: LinearFit, alpha: float, use_score: bool) -> None:
        self.fit, self.model, self.use_score = fit, model_of(r, fit), use_score
        self.x, self.summary = fit.design.array(), r.call("summary", fit.object)
        self.is_normal = family_name(fit["family"]) in ("binomial", "poisson")
        self.eta: Array | None = None  # of the last refit, where the next one starts
        df = len(self.x) - len(fit.names)
        self.limit = math.sqrt(qchisq(1 - alpha, 1) if self.is_normal else qf(1 - alpha, 1, df))

    def _refit(self, place: int, value: float, is_first: bool) -> tuple[float, Array]:
        fit = self.fit
        others, values = fit.kept[fit.kept != place], fit.coefficients.copy()
        model = self.model.with_offset(self.model.response.offset + self.x[:, place] * value)
        start = as_doubles(fit["linear.predictors"]) if is_first else self.eta
        estimate = model.fit(Dense(self.x[:, others]), start)
        self.eta, values[others], values[place] = (
            estimate.point.eta,
            estimate.point.coefficients,
            value,
        )
        change = estimate.point.deviance - number(fit["deviance"])
        if self.use_score:
            change = score_statistic(self.x, *working_values(model, estimate))
        return change / number(self.summary["dispersion"]), values

    def trace(self, place: int, spacing: float, max_steps: int) -> Profile:
        error = as_columns(self.summary["coefficients"])[self.fit.kept.tolist().index(place), 1]
        estimates = self.fit.coefficients
        return trace_profile(self._refit, estimates, place, spacing * error, self.limit, max_steps)


def profile_list(
    profiles: Mapping[str, Profile | None],
    names: Array,
    statistic: str,
    classes: Any,
    **attrs: Value,
) -> RList:
    tables = {
        name: each and make_frame({statistic: each[0], "par.vals": matrix(each[1], None, names)})
        for name, each in profiles.items()
    }
    return named_list(tables, classes).with_attrs(attrs)


@method(
    "profile.glm(fitted, which = 1:p, alpha = 0.01, maxsteps = 10, del = zmax/5, trace = FALSE,"
    ' test = c("LRT", "Rao"), ...)',
    ignore=("trace",),
)
def profile_glm(
    r: Evaluator,
    fitted: RList,
    which: Value | Missing,
    alpha: float,
    maxsteps: int,
    del_: float | Missing,
    test: Literal["LRT", "Rao"],
) -> RList:
    """The signed root of the deviance as each coefficient moves away from its estimate."""
    fit = LinearFit(fitted)
    profiler = _Profiler(r, fit, alpha, test == "Rao")
    spacing = profiler.limit / 5 if isinstance(del_, Missing) else del_
    profiles = {
        fit.names[place]: profiler.trace(place, spacing, maxsteps) if place in fit.kept else None
        for place in chosen_coefficients(fit.names, which)[0].tolist()
        if place >= 0
    }
    statistic, classes = "z" if profiler.is_normal else "tau", ("profile.glm", "profile")
    attrs = {"original.fit": fitted, "summary": profiler.summary}
    return profile_list(profiles, fit.names, statistic, classes, **attrs)


@method("confint.profile.glm(object, parm, level = 0.95, ...)", aliases=("confint.profile.polr",))
def confint_profile(r: Evaluator, object: RList, parm: Value | Missing, level: float) -> Value:
    """Confidence limits where the profiles cross the normal quantiles."""
    names = names_of(r.call("coef", object.attr("original.fit")))
    places, chosen = chosen_coefficients(names, parm)
    cutoffs = qnorm(np.array([1 - level, 1 + level]) / 2)
    limits = np.full((len(places), 2), NA_REAL)
    for row, place in enumerate(places.tolist()):
        if place >= 0 and names is not None and (table := object[names[place]]) is not None:
            curve = r.call("spline", as_columns(table["par.vals"])[:, place], table.data[0])
            limits[row] = as_doubles(r.call("approx", curve["y"], curve["x"], xout=cutoffs)["y"])
    columns = percent_labels(level)
    return doubles(limits, columns) if len(limits) == 1 else matrix(limits, chosen, columns)


@method(
    'confint.glm(object, parm, level = 0.95, trace = FALSE, test = "LRT", ...)', ignore=("trace",)
)
def confint_glm(
    r: Evaluator, object: RList, parm: Value | Missing, level: float, test: Value, dots: Dots
) -> Value:
    """Confidence intervals for coefficients, from the profile likelihood."""
    r.message("Waiting for profiling to be done...")
    which = {} if parm is MISSING else {"which": parm}
    profile = r.call("profile", object, dots, alpha=(1 - level) / 4, test=test, **which)
    return confint_profile(r, profile, parm, level)


@method("plot.profile(x, ...)", visible=False)
def plot_profile(r: Evaluator, x: RList, dots: Dots) -> None:
    """Draw each profile, which is straight where the normal approximation holds."""
    tables = [(name, table) for name, table in x.items() if table is not None]
    rows = math.ceil(math.sqrt(len(tables)))
    saved = r.call("par", mfrow=[rows, math.ceil(len(tables) / max(rows, 1))])
    for name, table in tables:
        values = table["par.vals"]
        own = values.shaped()[:, values.dimnames[1].tolist().index(name)]
        r.call("plot", own, table.data[0], dots, xlab=name, ylab=table.names[0], type="n")
        r.call("lines", r.call("spline", own, table.data[0]))
    r.call("par", saved)
