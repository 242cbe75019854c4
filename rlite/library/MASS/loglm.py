"""Log-linear models for tables, given by a formula."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.distributions import pchisq
from rlite.estimation.families import POISSON
from rlite.formula.frame import model_frame, model_response
from rlite.formula.matrices import as_columns, like
from rlite.formula.terms import environment_of, make_formula, make_terms, read_terms, response_of
from rlite.library.api import (
    MISSING,
    Choice,
    Dots,
    Evaluator,
    MatchedCall,
    Missing,
    RError,
    Value,
    builtin,
    method,
)
from rlite.library.stats.coefficient_tables import call_lines, rounded
from rlite.library.stats.lm import fit_list
from rlite.library.stats.model_generics import number
from rlite.runtime.attributes import names_of
from rlite.runtime.build import from_array, integers, matrix, shape_attrs
from rlite.runtime.coerce import as_doubles
from rlite.runtime.factors import as_factor, factor_codes, levels_of
from rlite.runtime.frames import is_frame, make_frame
from rlite.runtime.values import NA_REAL, Array, Call, RList, Symbol, Vector, length


def _numbers_as_names(expr: Value) -> Any:
    """A formula may give a table's dimensions by number."""
    if isinstance(expr, Call):
        args = [
            expr.args[1] if expr.head == "^" and i else _numbers_as_names(a)
            for i, a in enumerate(expr.args)
        ]
        return Call(expr.function, args)
    return Symbol(f"{expr:g}") if isinstance(expr, (int, float)) and expr else expr


def _tabulated(r: Evaluator, formula: Call, data: Value) -> tuple[Value, Array]:
    """The counts as a table, and which of its cells exist; rows that share a cell stay apart."""
    frame = model_frame(r, formula, data, drop_unused_levels=True)
    if (counts := model_response(frame)) is None:
        raise RError("the formula needs the counts on its left")
    names, factors = (
        [name for name, _ in frame.items()[1:]],
        [as_factor(column) for column in frame.data[1:]],
    )
    levels: list[Any] = list(map(levels_of, factors))
    shape = list(map(len, levels))
    cells = np.ravel_multi_index(list(map(factor_codes, factors)), shape, order="F")
    order, repeats = cells.argsort(kind="stable"), np.empty(len(cells), dtype=np.intp)
    repeats[order] = np.arange(len(cells)) - np.searchsorted(cells[order], cells[order])
    table, exists = np.zeros((2, (repeats.max() + 1) * np.prod(shape)))
    places = cells + repeats * np.prod(shape)
    table[places], exists[places] = as_doubles(counts), 1
    if repeats.any():
        names, levels, shape = [*names, ".Within."], [*levels, None], [*shape, repeats.max() + 1]
    return from_array(table, shape_attrs(shape, levels, names)), exists


@builtin(
    "loglm(formula, data, subset, na.action, ..., start, fitted = FALSE, keep.frequencies = fitted,"
    " param = TRUE, eps = 0.1, iter = 40, print = FALSE)",
    ignore=("fitted", "keep.frequencies"),
)
def loglm(
    r: Evaluator,
    call: MatchedCall,
    formula: Call,
    data: Value | Missing,
    dots: Dots,
    param: bool,
    eps: float,
    iter: int,
    print: bool,
) -> RList:
    """Fit a log-linear model to a table, or to a data frame of counts."""
    env, counts, table = environment_of(formula), response_of(formula), data
    start = None
    if data is MISSING or is_frame(data):
        table, start = _tabulated(r, formula, data)
    titles = names_of(r.call("dimnames", table))
    numbers = [str(axis + 1) for axis in range(len(as_doubles(r.call("dim", table))))]
    names = numbers if titles is None else titles.tolist()
    columns = make_frame({name: integers([]) for name in names})
    terms = make_terms(make_formula(counts, _numbers_as_names(formula.args[-1]), env), columns)
    model, axes = (
        read_terms(terms),
        dict(zip(numbers + names, 2 * [*range(1, len(names) + 1)], strict=True)),
    )
    if unknown := [name for name in model.names[model.response :] if name not in axes]:
        raise RError(f"the table has no dimension '{unknown[0]}'")
    sets = [[axes[model.names[place]] for place, _ in term] for term in model.codings]
    margins = RList([integers(s) for s in sets if not any(set(s) < set(other) for other in sets)])
    exists = np.ones(length(table)) if start is None else start
    fit = r.call("loglin", table, margins, exists, True, eps, iter, param, print)
    parts = {"fitted" if name == "fit" else name: part for name, part in fit.items()}
    parts |= {
        "call": call,
        "formula": terms,
        "deviance": fit["lrt"],
        "nobs": len(as_doubles(table)),
    }
    return fit_list({**parts, "frequencies": table, "terms": terms}, ["loglm"])


def _tail(statistic: float, df: float) -> float:
    return 1 - pchisq(statistic, df) if df > 0 else 1.0


@method("print.loglm(x, ...)", visible=False)
def print_loglm(r: Evaluator, x: RList) -> Value:
    """Show the tests of a log-linear model's fit."""
    df = number(x["df"])
    rows = [(value, df, _tail(value, df)) for value in (number(x["lrt"]), number(x["pearson"]))]
    r.out.line(f"Call:\n{call_lines(x['call'])}\n\nStatistics:")
    r.out.show(matrix(np.array(rows), ("Likelihood Ratio", "Pearson"), ("X^2", "df", "P(> X^2)")))
    return x


@method("coef.loglm(object, ...)")
def coef_loglm(object: RList) -> Value:
    """The effects of a log-linear model, which sum to zero over each factor."""
    return object["param"]


@method('residuals.loglm(object, type = c("deviance", "pearson", "response"), ...)')
def residuals_loglm(object: RList, type: Choice) -> Value:
    """The residuals of a log-linear model, as a table."""
    y, mu = as_doubles(object["frequencies"]), as_doubles(object["fitted"])
    values = y - mu
    if type == "pearson":
        values /= np.sqrt(mu)
    elif type == "deviance":
        values = np.sign(values) * np.sqrt(abs(POISSON.dev_resids(y, mu, np.ones(len(y)))))
    return like(object["fitted"], np.where(mu > 0, values, 0))


@method("extractAIC.loglm(fit, scale, k = 2, ...)", ignore=("scale",))
def extract_aic_loglm(fit: RList, k: float) -> list[float]:
    """The number of parameters, and the AIC up to a constant."""
    edf = number(fit["nobs"]) - number(fit["df"])
    return [edf, number(fit["deviance"]) + k * edf]


@method('anova.loglm(object, ..., test = "Chisq")')
def anova_loglm(r: Evaluator, object: RList, dots: Dots) -> Value:
    """Likelihood-ratio tests between nested log-linear models."""
    if not len(dots):
        return object
    fits = sorted((object, *dots), key=lambda fit: -number(fit["df"]))
    levels = np.array([(number(fit["deviance"]), number(fit["df"])) for fit in fits] + [(0, 0)])
    changes = [(NA_REAL,) * 3] + [
        (gain, df, _tail(gain, df)) for gain, df in -np.diff(levels, axis=0)
    ]
    rows = [*(f"Model {i + 1}" for i in range(len(fits))), "Saturated"]
    columns = ("Deviance", "df", "Delta(Dev)", "Delta(df)", "P(> Delta(Dev)")
    formulas = RList([fit["formula"] for fit in fits])
    return matrix(np.hstack((levels, changes)), rows, columns).with_attrs(
        {"class": "anova.loglm", "formulae": formulas}
    )


@method("print.anova.loglm(x, ...)", visible=False)
def print_anova_loglm(r: Evaluator, x: Vector) -> Value:
    """Show tests between log-linear models."""
    r.out.line("LR tests for hierarchical log-linear models\n")
    for place, formula in enumerate(x.attr("formulae"), start=1):
        r.out.line(f"Model {place}:\n {r.deparse(formula.replace_attrs(None))} ")
    r.out.line()
    r.out.show(matrix(rounded(as_columns(x), 5), *(x.dimnames or ())), na_print="")
    return x
