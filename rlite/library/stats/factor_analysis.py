"""Factor analysis by maximum likelihood, loadings and their rotation."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.distributions import pchisq
from rlite.estimation.multivariate import factors as model
from rlite.interpreter.parameters import to_int
from rlite.library.api import (
    Caller,
    Choice,
    Console,
    Dots,
    Evaluator,
    MatchedCall,
    Missing,
    Quoted,
    RError,
    Value,
    builtin,
    method,
)
from rlite.library.base.formatting import format_number
from rlite.library.base.linear_algebra import axis_names
from rlite.library.base.matrices import as_matrix
from rlite.library.stats.components import (
    frame_columns,
    given_covariance,
    numeric_frame,
    show_loadings,
    with_omitted,
)
from rlite.library.stats.matrix_arguments import finite_matrix, real_matrix
from rlite.printing.text import plural
from rlite.runtime.attributes import attr, inherits, is_number_like, set_attr
from rlite.runtime.build import doubles, from_array, matrix, named_list, numbered, without_nulls
from rlite.runtime.coerce import as_doubles
from rlite.runtime.language import list_arguments
from rlite.runtime.rounding import round_decimals
from rlite.runtime.values import Array, RList, Vector
from rlite.syntax.deparse import deparse


@builtin("loadings(x, ...)")
def loadings(x: RList) -> Value:
    """The loadings of a factor or principal component analysis."""
    return x["loadings"]


@method("print.loadings(x, digits = 3L, cutoff = 0.1, sort = FALSE, ...)", visible=False)
def print_loadings(
    out: Console, x: Vector, digits: int, cutoff: float, sort: bool, dots: Dots
) -> Value:
    """Show the loadings that are not small, and the variance that each factor accounts for."""
    cells, rows, titles = real_matrix(x), axis_names(x, 0), axis_names(x, 1)
    if sort:
        sizes = np.abs(cells)
        main = np.where(sizes.max(axis=1) < 0.5, cells.shape[1], sizes.argmax(axis=1))
        order = np.argsort(main, kind="stable")
        cells, rows = cells[order], None if rows is None else rows[order]
    show_loadings(out, matrix(cells, rows, titles), digits, cutoff, dots)
    squares = np.sum(cells**2, axis=0)
    table = np.array([squares, squares / len(cells), np.cumsum(squares / len(cells))])
    shown = 1 if attr(x, "covariance") is not None else 2 + (len(squares) > 1)
    names = ("SS loadings", "Proportion Var", "Cumulative Var")
    out.line()
    out.show(matrix(round_decimals(table, digits)[:shown], names[:shown], titles))
    return x


def _rotated(x: Vector, rotation: Array) -> Value:
    turned = from_array(real_matrix(x) @ rotation, x.attrs)
    return named_list({"loadings": set_attr(turned, "class", "loadings"), "rotmat": rotation})


@builtin("varimax(x, normalize = TRUE, eps = 1e-05)")
def varimax(x: Vector, normalize: bool, eps: float) -> Value:
    """Rotate loadings, at right angles, so that each is either large or small."""
    cells = finite_matrix(x)
    return (
        x
        if cells.shape[1] < 2 or not len(cells)
        else _rotated(x, model.varimax(cells, normalize, eps))
    )


@builtin("promax(x, m = 4)")
def promax(x: Vector, m: float) -> Value:
    """Rotate loadings toward a simple pattern, and let the factors correlate."""
    cells = finite_matrix(x)
    return x if cells.shape[1] < 2 or not len(cells) else _rotated(x, model.promax(cells, m))


def _starts(r: Evaluator, correlation: Array, count: int, start: Value, control: RList) -> Array:
    """Uniquenesses to start from, as rows."""
    size = len(correlation)
    if start is not None:
        if len(given := real_matrix(start)) != size:
            raise RError(f"'start' must have {size} rows")
        return given.T
    extra = int(as_doubles(control["nstart"] or 1)[0]) - 1
    random = as_doubles(r.call("runif", extra * size)).reshape(extra, size)
    return np.array([model.usual_start(correlation, count), *random])


def _fitted_parts(
    r: Evaluator, correlation: Vector, factors: Value, start: Value, rotate: Value, control: RList
) -> dict[str, Any]:
    cells, count = real_matrix(correlation), to_int(factors, "factors")
    size, names = len(cells), axis_names(correlation, 1)
    dof = ((size - count) ** 2 - size - count) / 2
    if size < 3:
        raise RError("factor analysis requires at least three variables")
    if dof < 0 or not 0 < count < size:
        verb = "factor is" if count == 1 else "factors are"
        raise RError(f"{count} {verb} too many for {size} variables")
    if not np.isfinite(cells).all():
        raise RError("infinite or missing values in 'x'")
    lower = as_doubles(control["lower"] or 0.005)[0]
    fit = model.best_fit(cells, count, _starts(r, cells, count, start, control), lower)
    titles, pattern, turn = numbered(count, "Factor"), fit.loadings, None
    if rotate is not None and count > 1:
        turned = r.call(
            rotate, matrix(pattern, names, titles), list_arguments(control["rotate"] or RList([]))
        )
        turn = real_matrix(turned["rotmat"] or turned["Th"])
        pattern = real_matrix(turned["loadings"])
        order, signs = model.arrangement(pattern)
        pattern, turn = (part[:, order] * signs for part in (pattern, turn))
    return {
        "converged": True,
        "loadings": set_attr(matrix(pattern, names, titles), "class", "loadings"),
        "uniquenesses": doubles(fit.uniquenesses, names),
        "correlation": correlation,
        "criteria": doubles(fit.criteria, ("objective", "counts.function", "counts.gradient")),
        "factors": factors,
        "dof": dof,
        "method": "mle",
        "rotmat": turn,
    }


def _scores(data: Vector, parts: dict[str, Any], is_bartlett: bool) -> Value:
    cells, correlation, pattern = map(real_matrix, (data, parts["correlation"], parts["loadings"]))
    weights = model.score_weights(correlation, pattern, parts["uniquenesses"].data, is_bartlett)
    standard = (cells - cells.mean(axis=0)) / cells.std(axis=0, ddof=1)
    return matrix(standard @ weights, axis_names(data, 0), axis_names(parts["loadings"], 1))


def _test(parts: dict[str, Any], cases: float) -> dict[str, Value]:
    """The likelihood ratio test of the number of factors, with Bartlett's correction."""
    if parts["dof"] <= 0 or np.isnan(cases):
        return {}
    size, count = parts["loadings"].dim
    statistic = (cases - 1 - (2 * size + 5) / 6 - 2 * count / 3) * parts["criteria"].data[0]
    chance = pchisq(statistic, parts["dof"], lower=False)
    return {"STATISTIC": doubles(statistic, "objective"), "PVAL": doubles(chance, "objective")}


@builtin(
    "factanal(x = NULL, factors, data = NULL, covmat = NULL, n.obs = NA, subset, na.action,"
    " start = NULL,"
    ' scores = c("none", "regression", "Bartlett"), rotation = "varimax", control = NULL, ...)'
)
def factanal(
    r: Evaluator,
    env: Caller,
    call: MatchedCall,
    x: Value,
    factors: Value,
    data: Value,
    covmat: Value,
    n_obs: Value,
    subset: Quoted | None,
    na_action: Value | Missing,
    start: Value,
    scores: Choice,
    rotation: str,
    control: RList,
    dots: Dots,
) -> Value:
    """Explain the correlations between variables by a few common factors."""
    frame = cases = None
    if covmat is None:
        if inherits(x, "formula"):
            frame = numeric_frame(r, x, data, subset, na_action, "factor analysis")
            x, subset = frame_columns(frame), None
        if not is_number_like(cases := as_matrix(x)):
            raise RError("factor analysis applies only to numerical variables")
        if subset is not None:
            cases = r.call("[", cases, r.eval(subset, env), True, drop=False)
        covmat = r.call("cov.wt", cases)
    elif scores != "none":
        raise RError("requested scores without an 'x' matrix")
    covariance, rows, _ = given_covariance(covmat)
    rotate = None if rotation == "none" else r.find_function(rotation, env)
    settings = r.call("c", control, r.call("list", dots))
    parts = _fitted_parts(r, r.call("cov2cor", covariance), factors, start, rotate, settings)
    if cases is not None and scores != "none":
        parts["scores"] = _scores(cases, parts, scores == "Bartlett")
    n_obs = n_obs if rows is None else rows
    parts |= {**_test(parts, as_doubles(n_obs)[0]), "n.obs": n_obs, "call": call}
    result = named_list(without_nulls(parts), "factanal")
    return result if frame is None else with_omitted(r, result, frame, "scores")


@method("print.factanal(x, digits = 3, ...)", visible=False)
def print_factanal(r: Evaluator, out: Console, x: RList, digits: int, dots: Dots) -> Value:
    """Show the uniquenesses, the loadings and the test of the number of factors."""
    out.lines(["", "Call:", "".join(deparse(x["call"])), "", "Uniquenesses:"])
    out.show(r.call("round", x["uniquenesses"], digits))
    out.show(x["loadings"], dots, digits=digits)
    count, dof = int(as_doubles(x["factors"])[0]), int(as_doubles(x["dof"])[0])
    if x["rotmat"] is not None:
        inverse = np.linalg.inv(real_matrix(x["rotmat"]))
        if not np.allclose(correlations := inverse @ inverse.T, np.eye(count)):
            out.line("\nFactor Correlations:")
            titles = numbered(count, "Factor")
            out.show(matrix(correlations, titles, titles), digits=digits)
    if x["STATISTIC"] is None:
        fit = format_number(round(as_doubles(x["criteria"])[0], 4), 15)
        out.line(f"\nThe degrees of freedom for the model is {dof} and the fit was {fit} ")
        return x
    verb = "factor is" if count == 1 else "factors are"
    statistic = format_number(round(as_doubles(x["STATISTIC"])[0], 2))
    out.line(f"\nTest of the hypothesis that {count} {verb} sufficient.")
    out.line(
        f"The chi square statistic is {statistic} on {dof} {plural('degree', dof)} of freedom."
    )
    out.line(f"The p-value is {format_number(as_doubles(r.call('signif', x['PVAL'], 3))[0])} ")
    return x
