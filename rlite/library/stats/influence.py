"""How much each case matters to a linear or generalized linear fit."""

from __future__ import annotations

from functools import cached_property
from typing import Any, Literal

import numpy as np

from rlite.estimation.arrays import EPSILON, RANK_TOLERANCE
from rlite.estimation.blocks import blocks, design_columns
from rlite.estimation.distributions import qf
from rlite.estimation.extremes import greatest
from rlite.estimation.householder import column_norms
from rlite.estimation.least_squares import solve
from rlite.estimation.scipy_parts import blas
from rlite.formula.fits import LinearFit
from rlite.formula.matrices import as_columns, axis_labels, like
from rlite.formula.qr import qr_of
from rlite.library.api import (
    MISSING,
    Dots,
    Doubles,
    Evaluator,
    Invisible,
    Missing,
    RError,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.base.formatting import format_numbers
from rlite.library.stats.coefficient_tables import rounded
from rlite.library.stats.lm_parts import weighted_residuals
from rlite.library.stats.model_generics import padded
from rlite.runtime.attributes import inherits
from rlite.runtime.build import boxed, doubles, matrix, named_list, strings
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import make_frame
from rlite.runtime.values import Array, Atomic, Character, Double, RList
from rlite.syntax.deparse import deparse

for _name in (
    "influence",
    "hatvalues",
    "rstandard",
    "rstudent",
    "cooks.distance",
    "dfbeta",
    "dfbetas",
):
    generic(__name__, f"{_name}(model, ...)")

_INFL = "infl = lm.influence(model, do.coef = FALSE)"


def _finite(values: Array) -> Array:
    """A case with a leverage of one has no standardized residual."""
    values[np.isinf(values)] = np.nan
    return values


class Influence:
    """Leave-one-out quantities for the cases of positive weight, each worked out on demand."""

    def __init__(self, r: Evaluator, model: Value) -> None:
        self.r, self.fit = r, LinearFit(model)
        complete = self.fit.object
        if self.fit["na.action"] is not None:
            complete = r.call("[[<-", complete, "na.action", None)
        self.complete = complete
        is_plain = complete.classes == ("lm",) and self.fit["weights"] is None
        self.weighted = boxed(
            self.fit["residuals"] if is_plain else weighted_residuals(r, complete, True)
        )
        self.residuals = as_columns(self.weighted)  # (cases, responses), as are the others

    @cached_property
    def hat(self) -> Array:
        fit = self.fit
        hat = fit.leverages if fit.rank else np.zeros(len(self.residuals))
        if len(hat) != len(self.residuals):
            raise RError("non-NA residual length does not match cases used in fitting")
        if len(hat) and greatest(hat) > 1 - 1e7 * EPSILON:
            condition = column_norms(fit.factor[:, : fit.rank]) @ column_norms(fit.inverse.T)
            hat[hat > 1 - 10 * EPSILON * min(max(float(condition), 1), 1e6)] = 1
        return hat[:, None]

    @cached_property
    def deleted(self) -> Array:
        """Each residual from the fit without its case."""
        return np.where(self.hat < 1, self.residuals / (1 - self.hat), 0)

    @cached_property
    def sigma(self) -> Array:
        squares = np.add.reduce(np.square(self.residuals)) - self.residuals * self.deleted
        return np.sqrt(squares / (len(squares) - self.fit.rank - 1))

    @property
    def changes(self) -> Array:
        """The (cases, rank) changes in the coefficients."""
        if self.residuals.shape[1] > 1:
            raise RError("changes in the coefficients of several responses are not supported")
        if problem := self.fit.experiment:  # many are zero, and R's round-off sets their layout
            qr = problem.householder
            return blas("dtrsm")(1.0, qr.triangle, qr.basis().T).T * self.deleted
        changes = np.empty((self.fit.rank, len(self.residuals)))
        for rows, block in self.fit.basis_blocks(self.fit.inverse):
            np.multiply(block, self.deleted[rows, 0], out=changes[:, rows])
        return changes.T

    @property
    def pearson(self) -> Array:
        values = as_columns(self.r.call("residuals", self.complete, type="pearson"))
        return (
            values[as_doubles(self.fit["prior.weights"]) != 0]
            if self.fit.is_glm
            else self.residuals
        )

    @property
    def scale(self) -> Array:
        """The residual standard deviation, or the root of the dispersion."""
        if self.fit.is_glm:
            return np.sqrt(as_doubles(self.r.call("summary", self.fit.object)["dispersion"]))
        return np.sqrt((self.residuals**2).sum(axis=0) / self.fit.df)

    @property
    def case_names(self) -> Character | None:
        return axis_labels(self.weighted, 0)

    def by_case(self, values: Array, excluded: Any = None) -> Any:
        """An R vector with the names of the cases; those excluded get NA, or else `excluded`."""
        if values.shape == self.residuals.shape:
            return self._restored(like(self.weighted, values), excluded)
        return self._restored(doubles(values[:, 0], self.case_names), excluded)

    def by_coefficient(self, values: Array) -> Any:
        names = self.fit.names[self.fit.kept]
        return self._restored(matrix(values, self.case_names, names), 0.0)

    def _restored(self, values: Atomic, excluded: Any) -> Any:
        restored = padded(self.fit.object, values)
        if restored is values or excluded is None:
            return restored
        return like(restored, np.where(np.isnan(restored.data), excluded, restored.data))

    def adopt(self, given: Value, residuals: Value = MISSING) -> Influence:
        """Use the leverages and scales in a result of `lm.influence`, and residuals, if given."""
        if isinstance(given, RList) and len(as_doubles(given["hat"])) == len(self.residuals):
            self.hat, self.sigma = as_columns(given["hat"]), as_columns(given["sigma"])
        if residuals is not MISSING:
            if as_columns(residuals).shape != self.sigma.shape:  # settled from the fit's own
                raise RError("'res' must have a value for each case")
            self.residuals = as_columns(residuals)
        return self

    @property
    def dffits(self) -> Array:
        return _finite(self.residuals * np.sqrt(self.hat) / (self.sigma * (1 - self.hat)))

    @property
    def dfbetas(self) -> Array:
        changes = self.changes
        changes /= self.sigma
        changes /= column_norms(self.fit.inverse.T)
        return changes

    @property
    def studentized(self) -> Array:
        return _finite(self.residuals / (self.sigma * np.sqrt(1 - self.hat)))

    @property
    def covratio(self) -> Array:
        df = self.fit.df
        return 1 / ((1 - self.hat) * ((df - 1 + self.studentized**2) / df) ** self.fit.rank)

    def cook(self, residuals: Array, scale: Array) -> Array:
        return _finite((residuals / (scale * (1 - self.hat))) ** 2 * self.hat / self.fit.rank)


@builtin("lm.influence(model, do.coef = TRUE)")
def lm_influence(r: Evaluator, model: Value, do_coef: bool) -> dict[str, Value]:
    """Each case's leverage, and the coefficients' change and the residual scale without it."""
    cases = Influence(r, model)
    parts = {"hat": cases.by_case(cases.hat, 0.0)}
    if do_coef:
        parts["coefficients"] = cases.by_coefficient(cases.changes)
    overall = np.sqrt((cases.residuals**2).sum() / cases.fit.df)
    parts["sigma"] = cases.by_case(cases.sigma, overall)
    return {**parts, "wt.res": cases.by_case(cases.residuals)}


@method("influence.lm(model, do.coef = TRUE, ...)")
def influence_lm(r: Evaluator, model: Value, do_coef: bool) -> dict[str, Value]:
    """What `lm.influence` gives; a generalized linear model has two kinds of residual."""
    parts = lm_influence(r, model, do_coef)
    if inherits(model, "glm"):
        cases = Influence(r, model)
        parts["dev.res"] = parts.pop("wt.res")
        parts["pear.res"] = cases.by_case(cases.pearson)
    return parts


@method(f"hatvalues.lm(model, {_INFL}, ...)")
def hatvalues_lm(r: Evaluator, model: Value, infl: Value | Missing) -> Value:
    """The leverage of each case."""
    cases = Influence(r, model).adopt(infl)
    return cases.by_case(cases.hat, 0.0)


@builtin("hat(x, intercept = TRUE)")
def hat(x: Value, intercept: bool) -> Array:
    """The leverage of each row of a design matrix, or of its QR decomposition."""
    if inherits(x, "qr"):
        return (qr_of(x).basis() ** 2).sum(axis=1)
    columns = as_columns(x) if not isinstance(x, RList) else np.array(list(map(as_doubles, x))).T
    if not np.isfinite(columns).all():
        raise RError("NA/NaN/Inf in foreign function call (arg 1)")
    design = design_columns(columns, intercept)
    solution = solve(design, np.empty((len(columns), 0)), None, RANK_TOLERANCE)
    kept = solution.pivot[: solution.rank]
    bases = (solution.inverse.T @ block[kept] for _, block in blocks(design))
    return np.concatenate([np.einsum("ij,ij->j", basis, basis) for basis in bases])


@method(
    f"rstandard.lm(model, {_INFL}, sd = sqrt(deviance(model)/df.residual(model)),"
    ' type = c("sd.1", "predictive"), ...)'
)
def rstandard_lm(
    r: Evaluator,
    model: Value,
    infl: Value | Missing,
    sd: Doubles | Missing,
    type: Literal["sd.1", "predictive"],
) -> Value:
    """Residuals scaled to variance one, or those of prediction without each case."""
    cases = Influence(r, model).adopt(infl)
    scale = cases.scale if isinstance(sd, Missing) else sd
    divisor = scale * np.sqrt(1 - cases.hat) if type == "sd.1" else 1 - cases.hat
    return cases.by_case(_finite(cases.residuals / divisor))


@method(f'rstandard.glm(model, {_INFL}, type = c("deviance", "pearson"), ...)')
def rstandard_glm(
    r: Evaluator, model: Value, infl: Value | Missing, type: Literal["deviance", "pearson"]
) -> Value:
    """Deviance or Pearson residuals scaled to variance one."""
    cases = Influence(r, model).adopt(infl)
    residuals = cases.residuals if type == "deviance" else cases.pearson
    return cases.by_case(_finite(residuals / (cases.scale * np.sqrt(1 - cases.hat))))


@method(f"rstudent.lm(model, {_INFL}, res = infl$wt.res, ...)")
def rstudent_lm(r: Evaluator, model: Value, infl: Value | Missing, res: Value | Missing) -> Value:
    """Residuals scaled by the residual standard deviation of the other cases."""
    cases = Influence(r, model).adopt(infl, res)
    return cases.by_case(cases.studentized)


@method(f"rstudent.glm(model, {_INFL}, ...)")
def rstudent_glm(r: Evaluator, model: RList, infl: Value | Missing) -> Value:
    """Williams's approximation to the studentized residuals."""
    cases = Influence(r, model).adopt(infl)
    squares = cases.residuals**2 + cases.hat * cases.pearson**2 / (1 - cases.hat)
    values = _finite(np.sign(cases.residuals) * np.sqrt(squares))
    is_fixed = as_strings(model["family"]["family"])[0] in ("binomial", "poisson")
    return cases.by_case(values if is_fixed else values / cases.sigma)


@method(f"cooks.distance.lm(model, {_INFL}, res = NULL, sd, dispersion, hat = NULL, ...)")
def cooks_distance_lm(
    r: Evaluator,
    model: Value,
    infl: Value | Missing,
    res: Value,
    sd: Doubles | None,
    dispersion: Doubles | None,
    hat: Value,
) -> Value:
    """How far the fitted values move, in all, when each case is left out."""
    cases = Influence(r, model).adopt(infl)
    if hat is not None:
        cases.hat = as_columns(hat)
    scale = sd if sd is not None else cases.scale if dispersion is None else np.sqrt(dispersion)
    return cases.by_case(cases.cook(cases.pearson if res is None else as_columns(res), scale))


@builtin(f"dffits(model, {_INFL}, res = weighted.residuals(model))")
def dffits(r: Evaluator, model: Value, infl: Value | Missing, res: Value | Missing) -> Value:
    """The change in each case's fitted value when it is left out, in standard errors."""
    cases = Influence(r, model).adopt(infl, res)
    return cases.by_case(cases.dffits)


@builtin(f"covratio(model, {_INFL}, res = weighted.residuals(model))")
def covratio(r: Evaluator, model: Value, infl: Value | Missing, res: Value | Missing) -> Value:
    """How the determinant of the coefficients' covariance changes when each case is left out."""
    cases = Influence(r, model).adopt(infl, res)
    return cases.by_case(cases.covratio)


@method("dfbeta.lm(model, infl = lm.influence(model, do.coef = TRUE), ...)")
def dfbeta_lm(r: Evaluator, model: Value, infl: Value | Missing) -> Value:
    """The change in each coefficient when each case is left out."""
    cases = Influence(r, model).adopt(infl)
    return cases.by_coefficient(cases.changes)


@method("dfbetas.lm(model, infl = lm.influence(model, do.coef = TRUE), ...)")
def dfbetas_lm(r: Evaluator, model: Value, infl: Value | Missing) -> Value:
    """The change in each coefficient when each case is left out, in standard errors."""
    cases = Influence(r, model).adopt(infl)
    return cases.by_coefficient(cases.dfbetas)


@builtin("influence.measures(model, infl = influence(model))")
def influence_measures(r: Evaluator, model: RList, infl: Value | Missing) -> RList:
    """The usual measures of each case's influence, and which of them are large."""
    cases = Influence(r, model).adopt(infl)
    rank, count = cases.fit.rank, int(np.count_nonzero(cases.hat))
    if count <= rank:
        raise RError("too few cases i with h_ii > 0), n < k")
    cook = cases.cook(cases.pearson, cases.scale)
    measures = np.empty((len(cook), rank + 4), order="F")
    measures[:, :rank] = cases.dfbetas
    measures.T[rank:, :, None] = (cases.dffits, cases.covratio, cook, cases.hat)
    df = count - rank
    limits = [
        *[1] * rank,
        3 * np.sqrt(rank / df),
        3 * rank / df,
        qf(0.5, rank, df),
        3 * rank / count,
    ]
    is_large = (measures > limits) | (measures < np.negative(limits))
    is_large[:, rank + 1] = abs(1 - measures[:, rank + 1]) > limits[rank + 1]
    names = ["1_" if name == "(Intercept)" else name for name in cases.fit.names[cases.fit.kept]]
    columns = [f"dfb.{name}" for name in as_strings(r.call("abbreviate", names))]
    columns += ["dffit", "cov.r", "cook.d", "hat"]
    rows = cases.case_names
    tables = [padded(model, matrix(table, rows, columns)) for table in (measures, is_large)]
    return named_list({"infmat": tables[0], "is.inf": tables[1], "call": model["call"]}, "infl")


def _heading(title: str, call: Value) -> str:
    return f"{title}\n\t {' '.join(deparse(call))} :"


@method('print.infl(x, digits = max(3L, getOption("digits") - 4L), ...)', visible=False)
def print_infl(r: Evaluator, x: RList, digits: int, dots: Dots) -> Value:
    """Show influence measures, with a star on each case that has a large one."""
    r.out.line(_heading("Influence measures of", x["call"]) + "\n")
    rows, names = x["infmat"].dimnames
    stars = np.where((x["is.inf"].shaped() == 1).any(axis=1), "*", " ")
    columns = zip(as_strings(r.call("make.names", names)), x["infmat"].shaped().T, strict=True)
    r.out.show(make_frame([*columns, ("inf", stars)], rows), dots, digits=digits)
    return x


@method('summary.infl(object, digits = max(2L, getOption("digits") - 5L), ...)')
def summary_infl(r: Evaluator, object: RList, digits: int) -> Value | Invisible:
    """Show the cases that have a large measure of influence."""
    r.out.line(_heading("Potentially influential observations of", object["call"]))
    is_large = object["is.inf"].shaped() == 1
    if not (chosen := is_large.any(axis=1)).any():
        r.out.line("NONE")
        return Double(np.empty(0))
    rows, names = object["infmat"].dimnames
    values = object["infmat"].shaped()[chosen]
    cells = strings(format_numbers(rounded(values, digits))).data.reshape(values.shape, order="F")
    cells += np.where(is_large[chosen], "_*", "").astype("O")
    r.out.line()
    r.out.show(matrix(cells, rows[chosen], names), quote=False)
    return Invisible(matrix(values, rows[chosen], names))
