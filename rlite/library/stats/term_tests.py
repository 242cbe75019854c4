"""What a model gains or loses by single terms: `add1` and `drop1`."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from rlite.estimation.blocks import Dense, triangular_factor, whole
from rlite.estimation.experiments import residual_squares
from rlite.estimation.least_squares import dropping_losses, submodel
from rlite.formula import frame as frames
from rlite.formula.design import Design
from rlite.formula.fits import LinearFit
from rlite.formula.matrices import as_columns
from rlite.formula.terms import (
    environment_of,
    make_formula,
    make_terms,
    read_terms,
    sum_of,
    terms_of,
    updated_formula,
)
from rlite.library.api import (
    MISSING,
    Choice,
    Dots,
    Evaluator,
    Missing,
    RError,
    Value,
    generic,
    method,
    warn,
)
from rlite.library.base.formatting import format_number
from rlite.library.stats.coefficient_tables import anova_table
from rlite.library.stats.families import family_name
from rlite.library.stats.glm import Model, frame_model, model_of
from rlite.library.stats.glm_inference import score_statistic, working_values
from rlite.library.stats.lm_anova import Columns, after_na, chisq_p_values, f_p_values
from rlite.library.stats.model_frames import refitted_frame
from rlite.library.stats.model_generics import updated_call
from rlite.library.stats.scalars import number
from rlite.library.stats.term_scopes import (
    addable,
    changed_formula,
    droppable,
    scope_terms,
    term_sets,
)
from rlite.runtime.attributes import inherits
from rlite.runtime.build import boxed
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import row_count
from rlite.runtime.subassign import assign_dollar
from rlite.runtime.values import NA_INTEGER, NA_REAL, Array, Character, RList
from rlite.syntax.deparse import deparse

generic(__name__, "add1(object, scope, ...)")
generic(__name__, "drop1(object, scope, ...)")
_LM_TESTS = 'test = c("none", "Chisq", "F")'
_GLM_TESTS = 'test = c("none", "Rao", "LRT", "Chisq", "F")'
_DEFAULT_OPTIONS = 'scale = 0, test = c("none", "Chisq"), k = 2, trace = FALSE, ...'
ROWS_CHANGED = "number of rows in use has changed: remove missing values?"


def _variables_in(label: str) -> set[str]:
    return set(read_terms(make_terms(make_formula(None, sum_of([label]), None))).variable_labels)


class Change(NamedTuple):
    """Which terms are to be tried, one at a time."""

    labels: list[str]
    adding: bool

    @classmethod
    def of(cls, r: Evaluator, fit: Value, scope: Value, adding: bool) -> Change:
        current = term_sets(read_terms(terms_of(fit)))
        if adding and (scope is MISSING or scope is None):
            raise RError("no terms in scope")
        if scope is MISSING:
            return cls(droppable(current, {}), adding)
        if isinstance(boxed(scope), Character):
            labels = as_strings(scope).tolist()
        else:
            wanted = scope_terms(r, fit, scope)
            labels = addable(current, wanted) if adding else [current.get(t, "") for t in wanted]
        if adding and not labels:
            raise RError("no terms in scope for adding to object")
        if not adding and not set(labels) <= set(current.values()):
            raise RError("scope is not a subset of term labels")
        return cls(labels, adding)

    def differences(self, values: Array) -> Array:
        """How far each larger model's value lies above the smaller one's."""
        return after_na((values[1:] - values[0]) * (1 if self.adding else -1))

    def table(self, r: Evaluator, fit: Value, columns: Columns, scale: float) -> RList:
        heading = [f"Single term {'additions' if self.adding else 'deletions'}", "\nModel:"]
        heading += deparse(r.call("formula", fit).replace_attrs(None))
        if scale > 0:
            heading.append(f"\nscale:  {format_number(scale)} \n")
        return anova_table(columns, ["<none>", *self.labels], heading)

    def f_tests(self, df: Array, deviances: Array, residual_df: int) -> Columns:
        gains = np.maximum(-self.differences(deviances), 0)
        larger_df = residual_df - df if self.adding else np.full(len(df), residual_df)
        ratios = gains / df / ((deviances if self.adding else deviances[0]) / larger_df)
        ratios[~(df > 0)] = NA_REAL
        return {"F value": ratios, "Pr(>F)": f_p_values(ratios, df, larger_df)}

    def candidates(self, r: Evaluator, fit: LinearFit) -> tuple[Design | None, list[Array]]:
        """The columns of the present model and of each changed one; and their design, if new."""
        if not self.adding:
            assign, labels = fit.assign, fit.terms.labels
            numbers = [-1, *(labels.index(label) + 1 for label in self.labels)]
            return None, [(assign != number).nonzero()[0] for number in numbers]
        terms = make_terms(updated_formula(terms_of(fit.object), changed_formula("+", self.labels)))
        frame = refitted_frame(r, assign_dollar(fit.object, "terms", terms), Dots([]))
        if (count := row_count(frame)) < len(fit.residuals):
            warn(f"using the {count}/{len(fit.residuals)} rows from a combined fit")
        design, present = Design(terms, frame, fit["contrasts"]), term_sets(fit.terms)
        sets: list[Any] = [None, *term_sets(read_terms(terms))]
        is_old = np.array([not number or sets[number] in present for number in design.assign], bool)
        known = dict(zip(read_terms(terms).labels, sets[1:], strict=True))
        wanted = [known.get(label) or _variables_in(label) for label in self.labels]
        joined = [
            is_old | np.array([each == term for each in sets])[design.assign] for term in wanted
        ]
        return design, [np.flatnonzero(chosen) for chosen in (is_old, *joined)]


def linear_criterion(rss: Any, count: int, edf: Any, scale: float, k: float) -> Any:
    return (rss / scale - count if scale > 0 else count * np.log(rss / count)) + k * edf


def _own_factor(fit: LinearFit) -> Array:
    """The triangular factor of `[x y]`, recovered from a fit without a pass over its data."""
    x = fit.factor[:, fit.pivot.argsort()]
    top = np.column_stack((x, x @ np.nan_to_num(fit.coefficients)))
    return np.vstack((top, np.append(np.zeros(x.shape[1]), math.sqrt(fit.rss))))


def design_factor(design: Design) -> Array:
    """The triangular factor of `[x y]` for a design and its model frame."""
    y, frame = as_columns(frames.model_response(design.frame)), design.frame
    weights, offset = frames.model_weights(frame), frames.model_offset(frame)
    y = y if offset is None else y - offset[:, None]
    factor = triangular_factor(design, y, None if weights is None else np.sqrt(weights))
    if not np.isfinite(factor).all():
        raise RError("NA/NaN/Inf in 'x'")
    return factor


def _linear_table(
    r: Evaluator, model: RList, change: Change, scale: float, test: str, k: float
) -> RList:
    if inherits(model, "mlm"):
        raise RError(f"no '{'add1' if change.adding else 'drop1'}' method for \"mlm\" models")
    fit = LinearFit(model)
    if fit.rss < 1e-10 * fit.sum_of_squares(fit.fitted):
        r.warn("attempting model selection on an essentially perfect fit is nonsense", None)
    design, subsets = change.candidates(r, fit)
    if design is None and fit.rank == len(fit.coefficients):
        ranks = np.array(list(map(len, subsets)), dtype=float)
        rss = fit.rss + dropping_losses(fit.inverse, fit.coefficients, subsets)
        if (problem := fit.experiment) and fit.rss > 1e-6 * rss.max():
            x = whole(problem.x)
            rss = np.array([residual_squares(x[:, kept], problem.y[:, 0]) for kept in subsets])
    else:
        factor = _own_factor(fit) if design is None else design_factor(design)
        ranks, rss = np.array([submodel(factor, columns) for columns in subsets]).T
    count, df = len(fit.residuals), change.differences(ranks)
    columns = {"Df": df, "Sum of Sq": change.differences(-rss), "RSS": rss}
    columns["Cp" if scale > 0 else "AIC"] = linear_criterion(rss, count, ranks, scale, k)
    if test == "Chisq":
        gains = change.differences(-linear_criterion(rss, count, 0, scale, 0))
        columns["Pr(>Chi)"] = chisq_p_values(gains, df)
    elif test == "F":
        columns |= change.f_tests(df, rss, fit.df)
    return change.table(r, model, columns, scale)


def _refits(
    model: Model, x: Array, subsets: list[Array], adding: bool, with_scores: bool
) -> Iterator[tuple[float, float, float]]:
    """The rank, deviance and score of each changed model; if adding, the present one leads."""
    smaller = None
    for columns in subsets[not adding :]:
        estimate, score = model.fit(Dense(x[:, columns])), NA_REAL
        if with_scores and not (adding and smaller):
            smaller = working_values(model, estimate)
        if smaller:
            score = score_statistic(x[:, columns if adding else subsets[0]], *smaller)
        yield estimate.rank, estimate.point.deviance, score


def _deviance_table(
    r: Evaluator, glm: RList, change: Change, scale: float, test: str, k: float
) -> RList:
    fit, family = LinearFit(glm), family_name(glm["family"])
    design, subsets = change.candidates(r, fit)
    model = (
        model_of(r, fit)
        if design is None
        else frame_model(r, design.frame, glm["family"], glm["control"])
    )
    x = (design or fit.design).array()
    present = [] if change.adding else [(fit.rank, number(glm["deviance"]), NA_REAL)]
    refits = _refits(model, x, subsets, change.adding, test == "Rao")
    ranks, deviances, scores = np.array([*present, *refits]).T
    dispersion = scale or number(r.call("summary", glm)["dispersion"])
    misfit = (
        linear_criterion(deviances, len(x), 0, scale, 0)
        if family == "gaussian"
        else deviances / dispersion
    )
    aic, df = misfit + k * ranks, change.differences(ranks)
    aic += as_doubles(r.call("extractAIC", glm, k=k))[1] - aic[0]
    columns = {"Df": df, "Deviance": deviances} | ({} if np.isnan(aic).all() else {"AIC": aic})
    if test == "F":
        if family in ("binomial", "poisson"):
            quasi = f"quasi{family}" if change.adding else f"'quasi{family}'"
            warn(f"F test assumes {quasi} family")
        columns |= change.f_tests(df, deviances, fit.df)
    elif test != "none":
        if test == "Rao":
            gains = after_na(scores[1:]) / dispersion
            name = "Rao score" if dispersion == 1 else "scaled Rao sc."
        else:
            gains, name = change.differences(-misfit), "LRT" if dispersion == 1 else "scaled dev."
        columns |= {
            name: np.maximum(gains, 0),
            "Pr(>Chi)": chisq_p_values(np.maximum(gains, 0), df),
        }
    return change.table(r, glm, columns, scale)


def case_count(r: Evaluator, fit: Value) -> float:
    return number(r.call("nobs", fit, use_fallback=True))


def _refit_table(
    r: Evaluator,
    fit: Value,
    change: Change,
    scale: float,
    test: str,
    k: float,
    trace: float,
    dots: Dots,
) -> RList:
    env, sign = environment_of(r.call("formula", fit)), "+" if change.adding else "-"
    criteria = [as_doubles(r.call("extractAIC", fit, scale, dots, k=k))]
    for label in change.labels:
        if trace > 1:
            r.out.line(f"trying {sign} {label}")
        other = r.eval(updated_call(r, fit, changed_formula(sign, [label]), {}), env)
        criteria.append(as_doubles(r.call("extractAIC", other, scale, dots, k=k)))
        if case_count(r, other) != case_count(r, fit):
            raise RError(ROWS_CHANGED)
    edf, aic = np.array(criteria).T
    columns = {"Df": change.differences(edf), "AIC": aic}
    if test == "Chisq":
        gains = change.differences(k * edf - aic)
        columns |= {"LRT": gains, "Pr(>Chi)": chisq_p_values(gains, columns["Df"])}
    return change.table(r, fit, columns, scale)


def _declare(name: str, adding: bool) -> None:
    lm_options = f"{_LM_TESTS}, x = NULL" if adding else f"all.cols = TRUE, {_LM_TESTS}"
    glm_options = f"{_GLM_TESTS}, x = NULL" if adding else _GLM_TESTS
    ready_design = ("x",) if adding else ()  # which only saves building it

    @method(f"{name}.lm(object, scope, scale = 0, {lm_options}, k = 2, ...)", ignore=ready_design)
    def for_lm(
        r: Evaluator, object: RList, scope: Value | Missing, scale: float, test: Choice, k: float
    ) -> RList:
        """How the residual sum of squares and the AIC change with each single term."""
        return _linear_table(r, object, Change.of(r, object, scope, adding), scale, test, k)

    @method(f"{name}.glm(object, scope, scale = 0, {glm_options}, k = 2, ...)", ignore=ready_design)
    def for_glm(
        r: Evaluator, object: RList, scope: Value | Missing, scale: float, test: Choice, k: float
    ) -> RList:
        """How the deviance and the AIC change with each single term."""
        return _deviance_table(r, object, Change.of(r, object, scope, adding), scale, test, k)

    @method(f"{name}.default(object, scope, {_DEFAULT_OPTIONS})")
    def for_others(
        r: Evaluator,
        object: Value,
        scope: Value | Missing,
        scale: float,
        test: Literal["none", "Chisq"],
        k: float,
        trace: float,
        dots: Dots,
    ) -> RList:
        """How the AIC changes when a model is refitted with a single term more or less."""
        return _refit_table(
            r, object, Change.of(r, object, scope, adding), scale, test, k, trace, dots
        )


_declare("add1", adding=True)
_declare("drop1", adding=False)


@method("extractAIC.lm(fit, scale = 0, k = 2, ...)")
def extract_aic_lm(fit: Value, scale: float, k: float) -> list[float]:
    """The number of coefficients and the AIC up to a constant; or, given a `scale`, Cp."""
    linear = LinearFit(fit)
    if linear.df == NA_INTEGER:
        return [NA_REAL, NA_REAL]
    count = len(linear.residuals)
    edf = float(count - linear.df)
    return [edf, linear_criterion(linear.rss, count, edf, scale, k)]


@method("extractAIC.glm(fit, scale = 0, k = 2, ...)", ignore=("scale",))
def extract_aic_glm(fit: RList, k: float) -> list[float]:
    """The number of coefficients and the AIC."""
    edf = len(as_doubles(fit["residuals"])) - number(fit["df.residual"])
    return [edf, number(fit["aic"]) + (k - 2) * edf]
