"""The generics that every kind of model answers to, and their default methods."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any

import numpy as np

from rlite.estimation.extremes import has_nan
from rlite.formula.matrices import axis_names
from rlite.formula.terms import as_formula, updated_formula
from rlite.library.api import (
    MISSING,
    Caller,
    Evaluator,
    LazyDots,
    Missing,
    RError,
    Value,
    generic,
    method,
    option,
    warn,
)
from rlite.library.stats.model_frames import with_arguments
from rlite.library.stats.scalars import number
from rlite.printing.cells import number_cells
from rlite.printing.text import counted
from rlite.runtime.attributes import attr, inherits, is_numeric, names_of
from rlite.runtime.build import boxed, class_attr, labels, logicals, matrix, strings
from rlite.runtime.code import Call
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.frames import row_count, take_column_rows
from rlite.runtime.subset import dollar, subset
from rlite.runtime.values import NA_REAL, Array, Double, RList, length

generic(__name__, "coef(object, ...)", aliases=("coefficients",))
generic(__name__, "residuals(object, ...)", aliases=("resid",))
generic(__name__, "fitted(object, ...)", aliases=("fitted.values",))
for _signature in (
    "predict(object, ...)", "anova(object, ...)", "vcov(object, ...)", "logLik(object, ...)",
    "confint(object, parm, level = 0.95, ...)", "weights(object, ...)", "nobs(object, ...)",
    "deviance(object, ...)", "df.residual(object, ...)", "sigma(object, ...)",
    "update(object, ...)", "getCall(x, ...)", "AIC(object, ..., k = 2)", "BIC(object, ...)",
    "extractAIC(fit, scale, k = 2, ...)", "simulate(object, nsim = 1, seed = NULL, ...)",
    "profile(fitted, ...)", "effects(object, ...)", "family(object, ...)",
    "case.names(object, ...)", "variable.names(object, ...)",
    "naresid(omit, x, ...)", "napredict(omit, x, ...)", "naprint(x, ...)",
):  # fmt: skip
    generic(__name__, _signature)


@method("naresid.exclude(omit, x, ...)", aliases=("napredict.exclude",))
def restore_excluded(omit: Value, x: Value) -> Any:
    """Values with NA put back for the rows that `na.exclude` left out."""
    if x is None or not inherits(omit, "exclude"):
        return x
    left_out = as_integers(omit) - 1
    places = np.zeros(row_count(x) + len(left_out), dtype=np.intp)
    places[left_out] = -1
    places[places == 0] = np.arange(row_count(x))
    vector = boxed(take_column_rows(x, places, has_na=True))
    dimnames = vector.dimnames
    names = vector.names if dimnames is None else dimnames[0]
    if names is None:
        return vector
    names = names.copy()
    names[left_out] = names_of(omit)
    if dimnames is None:
        return vector.with_attrs({"names": labels(names)})
    return vector.with_attrs({"dimnames": RList([labels(each) for each in (names, *dimnames[1:])])})


@method("naresid.default(omit, x, ...)", aliases=("napredict.default",))
def naresid_default(x: Value, omit: Value) -> Value:
    """Residuals or predictions, adjusted for the rows that were left out of a fit."""
    return x


@method("naprint.default(x, ...)")
def naprint_default(x: Value) -> str:
    """A note on the rows that were left out of a fit."""
    if not inherits(x, "omit") and not inherits(x, "exclude"):
        return ""
    return f"{counted(length(x), 'observation')} deleted due to missingness"


def padded(fit: Value, x: Value) -> Any:
    """Values for the rows of a fit, with NA for those that `na.exclude` left out."""
    return restore_excluded(fit["na.action"] if isinstance(fit, RList) else None, x)


def without_aliased(coefficients: Value) -> Value:
    return subset(coefficients, (logicals(~np.isnan(as_doubles(coefficients))),))


@method("coef.default(object, complete = TRUE, ...)")
def coef_default(object: Value, complete: bool) -> Value:
    """The coefficients of a model; without the aliased ones unless `complete`."""
    coefficients = dollar(object, "coefficients")
    return coefficients if complete else without_aliased(coefficients)


@method("residuals.default(object, ...)")
def residuals_default(object: Value) -> Value:
    """The residuals of a model."""
    return padded(object, dollar(object, "residuals"))


@method("fitted.default(object, ...)")
def fitted_default(object: Value) -> Value:
    """The fitted values of a model."""
    values = dollar(object, "fitted.values")
    return padded(object, dollar(object, "fitted") if values is None else values)


@method("weights.default(object, ...)")
def weights_default(object: Value) -> Value:
    """The weights of a model's cases."""
    return padded(object, dollar(object, "weights"))


@method("deviance.default(object, ...)")
def deviance_default(object: Value) -> Value:
    """The deviance of a model; for least squares, its residual sum of squares."""
    return dollar(object, "deviance")


@method("df.residual.default(object, ...)")
def df_residual_default(object: Value) -> Value:
    """The residual degrees of freedom of a model."""
    return dollar(object, "df.residual")


@method("nobs.default(object, use.fallback = FALSE, ...)")
def nobs_default(object: Value, use_fallback: bool) -> Value:
    """The number of cases that a model was fitted to."""
    if isinstance(object, RList):
        for name in ("nobs", "n.obs"):
            if name in object:
                return object[name]
        if use_fallback and object["weights"] is not None:
            return int(np.count_nonzero(as_doubles(object["weights"])))
        if use_fallback and "residuals" in object:
            return row_count(object["residuals"])
    if not use_fallback:
        raise RError("no 'nobs' method is available")
    warn("no 'nobs' method is available")
    return 0


@method("sigma.default(object, use.fallback = TRUE, ...)")
def sigma_default(r: Evaluator, object: Value, use_fallback: bool) -> Value:
    """The residual standard deviation of a model."""
    cases = number(r.call("nobs", object, use_fallback=use_fallback))
    estimated = np.count_nonzero(~np.isnan(as_doubles(r.call("coef", object))))
    return r.call("sqrt", r.call("/", r.call("deviance", object), float(cases - estimated)))


@method("case.names.default(object, ...)")
def case_names_default(r: Evaluator, object: Value) -> Value:
    """The names of the cases of a model or the rows of a matrix."""
    return r.call("rownames", object)


@method("variable.names.default(object, ...)")
def variable_names_default(r: Evaluator, object: Value) -> Value:
    """The names of the coefficients of a model or the columns of a matrix."""
    return r.call("colnames", object)


@method("getCall.default(x, ...)")
def get_call_default(x: Value) -> Value:
    """The call that made a model."""
    return x["call"] if isinstance(x, RList) else attr(x, "call")


def updated_call(r: Evaluator, fit: Value, formula: Value, changes: dict[str, Value]) -> Call:
    """The call of a fit, with its formula updated unless `formula` is NULL."""
    call = r.call("getCall", fit)
    if not isinstance(call, Call):
        raise RError("need an object with call component")
    if formula is not None:
        changed = updated_formula(r.call("formula", fit), as_formula(formula))
        call = with_arguments(call, {"formula": changed})
    return with_arguments(call, changes)


@method("update.default(object, formula. = NULL, ..., evaluate = TRUE)")
def update_default(
    r: Evaluator, caller: Caller, object: Value, formula: Value, dots: LazyDots, evaluate: bool
) -> Value:
    """Fit a model again, with a changed formula or other arguments."""
    changes = {name: promise.expr for name, promise in dots.items() if name}
    call = updated_call(r, object, formula, changes)
    if unnamed := [promise.expr for name, promise in dots.items() if not name]:
        names = None if call.names is None else (*call.names, *[None] * len(unnamed))
        call = Call(call.function, (*call.args, *unnamed), names)
    return r.eval(call, caller) if evaluate else call


@lru_cache(maxsize=16)
def _tail_percents(level: float, decimal_mark: str) -> list[str]:
    """`number_cells` reads the mark from the options; here it only keeps the cache right."""
    return list(number_cells(np.array([1 - level, 1 + level]) * 50, 3, scipen=100))


def percent_labels(level: float) -> list[str]:
    """The column names of a table of confidence limits."""
    return [f"{cell} %" for cell in _tail_percents(level, option("OutDec", "."))]


def chosen_coefficients(names: Array | None, parm: Value) -> tuple[Array, Array | None]:
    """The places (-1 if unknown) and names of the coefficients that `parm` selects."""
    known = [] if names is None else names.tolist()
    if parm is MISSING:
        return np.arange(len(known)), names
    wanted = as_strings(subset(strings(known), (parm,)) if is_numeric(parm) else parm)
    places = [known.index(name) if name in known else -1 for name in wanted]
    return np.array(places, dtype=np.intp), wanted


def _quantile_pair(r: Evaluator, level: float, df: float | None) -> Array:
    """As a column."""
    from rlite.estimation.distributions import qt  # slow to import, and a plain fit needs none

    if 0 < level < 1 and (df is None or df > 0):
        upper = qt.at((1 + level) / 2, df or math.inf, True, False)
        return np.array([[-upper], [upper]])
    tails = np.array([1 - level, 1 + level]) / 2
    return as_doubles(r.call("qnorm", tails) if df is None else r.call("qt", tails, df))[:, None]


def wald_limits(r: Evaluator, fit: Value, parm: Value, level: float, df: float | None) -> Value:
    """Estimates plus and minus a multiple of their standard errors; normal if `df` is None."""
    estimates, covariance = r.call("coef", fit), boxed(r.call("vcov", fit))
    own_names, values = names_of(estimates), as_doubles(estimates)
    if not len(values):
        return matrix(np.empty((0, 2)), None, percent_labels(level))
    names = axis_names(covariance, 0) if covariance.attr("dimnames") else own_names
    if own_names is not None and len(own_names) < covariance.dim[0]:
        names = own_names  # the covariance also covers parameters that are not coefficients
    errors = np.sqrt(covariance.shaped().diagonal())
    if parm is not MISSING or names is None or not len(names) == len(values) == len(errors):
        places, names = chosen_coefficients(names, parm)
        values, errors = (np.append(each, NA_REAL).take(places) for each in (values, errors))
    limits = (_quantile_pair(r, level, df) * errors + values).T
    if has_nan(values):
        limits[np.isnan(values)] = NA_REAL
    return matrix(limits, names, percent_labels(level))


@method("confint.default(object, parm, level = 0.95, ...)")
def confint_default(r: Evaluator, object: Value, parm: Value | Missing, level: float) -> Value:
    """Confidence intervals for coefficients, from their standard errors and the normal law."""
    return wald_limits(r, object, parm, level, None)


def log_likelihood(value: float, **attrs: Value) -> Double:
    """A `logLik` object; `attrs` are its `df` and `nobs`."""
    return Double(np.array([value]), {**attrs, "class": class_attr("logLik")})
