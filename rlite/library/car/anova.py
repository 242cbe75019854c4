"""Tests of each term of a model after the others: of type II, or of type III."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from rlite.estimation.blocks import Dense
from rlite.estimation.hypothesis.regression import wald
from rlite.estimation.least_squares import submodel
from rlite.formula.design import Design
from rlite.formula.fits import LinearFit
from rlite.formula.frame import model_offset, model_response
from rlite.formula.inference import Estimates, cases_less_coefficients, estimates_of, residual_df
from rlite.formula.terms import Terms, read_terms, terms_of
from rlite.library.api import (
    Evaluator,
    Lazy,
    Missing,
    RError,
    Value,
    generic,
    method,
    not_supported,
    warn,
)
from rlite.library.car.hypotheses import white_covariance
from rlite.library.stats.coefficient_tables import anova_table
from rlite.library.stats.glm import model_of
from rlite.library.stats.lm_anova import chisq_p_values, f_p_values, response_label
from rlite.runtime.attributes import attr, inherits
from rlite.runtime.build import named_list, to_value
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.values import NA_REAL, Array, RList

Lack = Callable[[Array], tuple[int, float]]  # the rank and lack of fit on a mask of the columns
Columns = tuple[bool, ...]
_TYPES = {"II": "II", "2": "II", "III": "III", "3": "III"}
_ERROR_SOURCES = {"pearson": "Pearson residuals", "dispersion": "estimated dispersion"}

generic(__name__, "Anova(mod, ...)")


class Plan(NamedTuple):
    terms: Terms
    assign: Array
    kind: str

    def comparisons(self, with_intercept: bool) -> dict[str, tuple[Columns, Columns]]:
        """For each term, the columns of the two models that differ by it.

        Type II leaves out of both the terms that contain the one tested.
        """
        labels = ["(Intercept)", *self.terms.labels]
        members = [set(), *(set(self.terms.members(k)) for k in range(len(self.terms.labels)))]
        pairs = {}
        for term in range(0 if with_intercept and self.terms.intercept else 1, len(labels)):
            wider = [
                k for k, each in enumerate(members) if self.kind == "II" and members[term] < each
            ]
            present = ~np.isin(self.assign, wider)
            pairs[labels[term]] = tuple(present), tuple(present & (self.assign != term))
        return pairs

    def changes(self, lack: Lack, with_intercept: bool = True) -> tuple[list[str], Array, Array]:
        """The terms, and the degrees of freedom and lack of fit that each accounts for."""
        known = cache(lambda columns: lack(np.array(columns)))
        pairs, rows = self.comparisons(with_intercept and self.kind == "III"), []
        for pair in pairs.values():
            (rank, fuller), (fewer, poorer) = map(known, pair)
            rows.append((rank - fewer, max(poorer - fuller, 0.0) if rank > fewer else NA_REAL))
        df, sums = np.array(rows, dtype=np.float64).reshape(-1, 2).T
        return list(pairs), df, sums


def plan_of(mod: Value, assign: Array, type: Value, is_aliased: bool, singular_ok: Value) -> Plan:
    if (kind := _TYPES.get(next(iter(as_strings(type)), ""))) is None:
        raise RError("'arg' should be one of ‘II’, ‘III’, ‘2’, ‘3’")
    terms = read_terms(terms_of(mod))
    if kind == "II" and not terms.labels:
        warn("the model contains only an intercept: Type III test substituted")
        kind = "III"
    if is_aliased and not (
        kind == "II" if isinstance(singular_ok, Missing) else singular_ok is True
    ):
        raise RError("there are aliased coefficients in the model")
    return Plan(terms, assign, kind)


def _heading(mod: Value, plan: Plan, title: str = "Analysis of Deviance Table") -> list[str]:
    return [f"{title} (Type {plan.kind} tests)\n", f"Response: {response_label(mod)}"]


def _f_columns(
    df: Array, sums: Array, error: float, error_df: float, name: str = "F value"
) -> dict[str, Array]:
    ratios = np.append(sums / df / np.divide(error, error_df), NA_REAL)
    df = np.append(df, error_df)
    return {
        "Sum Sq": np.append(sums, error),
        "Df": df,
        name: ratios,
        "Pr(>F)": f_p_values(ratios, df, error_df),
    }


def _wald_table(mod: Value, plan: Plan, estimates: Estimates, error_df: float | None) -> RList:
    """Chi-squared tests, or F tests if the error has degrees of freedom."""
    known = ~np.isnan(estimates.values)

    def lack(present: Array) -> tuple[int, float]:
        absent = estimates.at(known & ~present)
        return -len(absent.values), wald(absent.values, absent.covariance)

    labels, df, statistics = plan.changes(lack)
    if error_df is None:
        columns = {"Df": df, "Chisq": statistics, "Pr(>Chisq)": chisq_p_values(statistics, df)}
        return anova_table(columns, labels, _heading(mod, plan))
    columns = _f_columns(df, statistics, error_df, error_df, "F")
    del columns["Sum Sq"]
    return anova_table(columns, [*labels, "Residuals"], _heading(mod, plan))


def _sums_of_squares(fit: LinearFit) -> Lack:
    augmented = np.zeros((len(fit.names) + 1,) * 2)
    augmented[: fit.rank, fit.pivot] = fit.factor
    augmented[: fit.rank, -1] = fit.leading_effects[:, 0]
    return lambda present: submodel(augmented, present.nonzero()[0])


@method('Anova.lm(mod, error, type = "II", white.adjust = FALSE, vcov. = NULL, singular.ok, ...)')
def anova_lm(
    r: Evaluator,
    mod: Value,
    error: Value | Missing,
    type: Value,
    white_adjust: Value,
    vcov: Lazy,
    singular_ok: Value | Missing,
) -> RList:
    """An F test of each term of a linear model.

    Type II tests a term after all that do not contain it, and type III after all the others.
    """
    fit = LinearFit(mod)
    plan = plan_of(mod, fit.assign, type, fit.rank < len(fit.names), singular_ok)
    covariance = vcov.force() if white_adjust is False else white_covariance(r, mod, white_adjust)
    if covariance is not None:
        r.message(
            "Coefficient covariances computed by "
            + (vcov.text if white_adjust is False else "hccm()")
        )
        return _wald_table(mod, plan, estimates_of(r, mod, covariance), fit.df)
    if fit.rank < len(fit.names):
        if plan.kind == "III":
            raise not_supported("a type III test of a model with aliased coefficients")
        r.message(
            "Note: model has aliased coefficients\n"
            "      sums of squares computed by model comparison"
        )
    source = fit if isinstance(error, Missing) else LinearFit(error)
    if not source.df:
        raise RError("residual df = 0")
    labels, df, sums = plan.changes(_sums_of_squares(fit))
    columns = _f_columns(df, sums, source.rss, source.df)
    return anova_table(columns, [*labels, "Residuals"], _heading(mod, plan, "Anova Table"))


def _deviances(r: Evaluator, fit: LinearFit) -> Lack:
    model, x = model_of(r, fit), fit.design.array()

    def lack(present: Array) -> tuple[int, float]:
        if present.all():
            return fit.rank, as_doubles(fit["deviance"]).item()
        estimate = model.fit(Dense(x[:, present]))
        return estimate.rank, estimate.point.deviance

    return lack


def _glm_error(r: Evaluator, mod: Value, source: str) -> float:
    if source == "dispersion":
        return _dispersion(r, mod) * LinearFit(mod).df
    return float(np.nansum(as_doubles(r.call("residuals", mod, type=source)) ** 2))


def _dispersion(r: Evaluator, mod: Value) -> float:
    return as_doubles(r.call("summary", mod)["dispersion"]).item()


@method(
    'Anova.glm(mod, type = "II", test.statistic = c("LR", "Wald", "F"), error,'
    ' error.estimate = c("pearson", "dispersion", "deviance"), vcov. = NULL, singular.ok, ...)'
)
def anova_glm(
    r: Evaluator,
    mod: Value,
    type: Value,
    test_statistic: Literal["LR", "Wald", "F"],
    error: Value | Missing,
    error_estimate: Literal["pearson", "dispersion", "deviance"],
    vcov: Value,
    singular_ok: Value | Missing,
) -> RList:
    """A likelihood-ratio, Wald or F test of each term of a generalized linear model."""
    fit = LinearFit(mod)
    plan = plan_of(mod, fit.assign, type, fit.rank < len(fit.names), singular_ok)
    if test_statistic == "Wald" or vcov is not None:
        return _wald_table(mod, plan, estimates_of(r, mod, vcov), None)
    labels, df, changes = plan.changes(_deviances(r, fit), with_intercept=False)
    title, response = _heading(mod, plan)
    if test_statistic == "LR":
        changes /= _dispersion(r, mod)
        columns = {"LR Chisq": changes, "Df": df, "Pr(>Chisq)": chisq_p_values(changes, df)}
        return anova_table(columns, labels, [title, response])
    source = mod if isinstance(error, Missing) else error
    name = "F values" if plan.kind == "III" else "F value"
    columns = _f_columns(
        df, changes, _glm_error(r, source, error_estimate), LinearFit(source).df, name
    )
    basis = f"Error estimate based on {_ERROR_SOURCES.get(error_estimate, 'deviance')} \n"
    return anova_table(columns, [*labels, "Residuals"], [title, response, basis])


@method(
    'Anova.default(mod, type = "II", test.statistic = c("Chisq", "F"), vcov. = NULL,'
    " singular.ok, ..., error.df)"
)
def anova_default(
    r: Evaluator,
    mod: Value,
    type: Value,
    test_statistic: Literal["Chisq", "F"],
    vcov: Value,
    singular_ok: Value | Missing,
) -> RList:
    """A Wald test of each term of a model that has a coefficient for each column of its design."""
    estimates = estimates_of(r, mod, vcov)
    assign = as_integers(attr(r.call("model.matrix", mod), "assign"))
    if len(assign) != len(estimates.values):
        raise not_supported(f"Anova of a model of class '{as_strings(r.call('class', mod))[0]}'")
    plan = plan_of(mod, assign, type, bool(np.isnan(estimates.values).any()), singular_ok)
    return _wald_table(mod, plan, estimates, residual_df(r, mod) if test_statistic == "F" else None)


@method('Anova.rlm(mod, type = "II", vcov. = NULL, singular.ok, ...)')
def anova_rlm(
    r: Evaluator, mod: Value, type: Value, vcov: Value, singular_ok: Value | Missing
) -> RList:
    """A Wald F test of each term of a robust regression, which has no sums of squares."""
    fit = LinearFit(mod)
    plan = plan_of(mod, fit.assign, type, False, singular_ok)
    return _wald_table(mod, plan, estimates_of(r, mod, vcov), cases_less_coefficients(r, mod))


@method('Anova.multinom(mod, type = "II", ...)', aliases=("Anova.polr",))
def anova_by_refitting(r: Evaluator, mod: RList, type: Value) -> RList:
    """A likelihood-ratio test of each term of a multinomial or ordinal model."""
    frame = r.call("model.frame", mod)
    design = Design(terms_of(mod), frame, mod["contrasts"]).matrix()
    plan = plan_of(mod, as_integers(design.attr("assign")), type, False, False)
    given = {
        "y": model_response(frame),
        "weights": frame["(weights)"],
        "shift": to_value(model_offset(frame)),
    }
    is_traced = plan.kind == "II" and len(plan.terms.labels) == 1  # as car shows the null model
    if is_ordinal := inherits(mod, "polr"):
        fitter, settings = "MASS::polr", {"method": mod["method"]}
    else:
        fitter, settings = "nnet::multinom", {"trace": is_traced, "decay": mod["decay"]}

    def lack(present: Array) -> tuple[int, float]:
        fit, x = mod, design.shaped()[:, present & (plan.assign >= is_ordinal)]
        if not present.all():
            parts = [
                "1" if is_ordinal else "0",
                *["x"] * bool(x.size),
                *["offset(shift)"] * bool(given["shift"]),
            ]
            formula = r.call("as.formula", f"y ~ {' + '.join(parts)}", env=r.global_env)
            fit = r.call(
                fitter, formula, named_list({**given, "x": x}), weights=given["weights"], **settings
            )
        return int(as_doubles(fit["edf"]).item()), as_doubles(fit["deviance"]).item()

    labels, df, changes = plan.changes(lack, with_intercept=False)
    columns = {"LR Chisq": changes, "Df": df, "Pr(>Chisq)": chisq_p_values(changes, df)}
    return anova_table(columns, labels, _heading(mod, plan))
