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
    Caller,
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
from rlite.library.base.formatting import format_numbers
from rlite.library.stats.coefficient_tables import call_lines, rounded
from rlite.library.stats.lm import fit_list
from rlite.library.stats.model_frames import with_arguments
from rlite.library.stats.scalars import number
from rlite.runtime.attributes import inherits, names_of
from rlite.runtime.build import (
    boxed,
    from_array,
    integers,
    matrix,
    named_list,
    numbered,
    shape_attrs,
    shape_of,
    strings,
)
from rlite.runtime.code import Call, Symbol
from rlite.runtime.coerce import as_doubles
from rlite.runtime.factors import as_factor, factor_codes, levels_of
from rlite.runtime.frames import is_frame, make_frame
from rlite.runtime.values import NA_REAL, Array, RList, Vector, length

_WITHIN = ".Within."  # the dimension that keeps apart the rows of one cell


def _numbers_as_names(expr: Value) -> Value:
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
    names = [name for name, _ in frame.items()[1:]]
    factors = [as_factor(column) for column in frame.data[1:]]
    levels: list[Any] = list(map(levels_of, factors))
    shape = list(map(len, levels))
    cells = np.ravel_multi_index(list(map(factor_codes, factors)), shape, order="F")
    order, repeats = cells.argsort(kind="stable"), np.empty(len(cells), dtype=np.intp)
    repeats[order] = np.arange(len(cells)) - np.searchsorted(cells[order], cells[order])
    table, exists = np.zeros((2, (repeats.max() + 1) * np.prod(shape)))
    places = cells + repeats * np.prod(shape)
    table[places], exists[places] = as_doubles(counts), 1
    if repeats.any():
        names, levels, shape = [*names, _WITHIN], [*levels, None], [*shape, repeats.max() + 1]
    return from_array(table, shape_attrs(shape, levels, names)), exists


@builtin(
    "loglm(formula, data, subset, na.action, ..., start, fitted = FALSE, keep.frequencies = fitted,"
    " param = TRUE, eps = 0.1, iter = 40, print = FALSE)",
)
def loglm(
    r: Evaluator,
    call: MatchedCall,
    formula: Call,
    data: Value | Missing,
    fitted: bool,
    keep_frequencies: bool | Missing,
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
    elif inherits(data, "xtabs"):
        table = boxed(data).replace_attrs(shape_of(boxed(data)))
    titles = names_of(r.call("dimnames", table))
    numbers = [str(axis + 1) for axis in range(len(as_doubles(r.call("dim", table))))]
    names = numbers if titles is None else titles.tolist()
    columns = make_frame({name: integers([]) for name in names if name != _WITHIN})
    terms = make_terms(make_formula(counts, _numbers_as_names(formula.args[-1]), env), columns)
    model = read_terms(terms)
    axes = dict(zip(numbers + names, 2 * [*range(1, len(names) + 1)], strict=True))
    if unknown := [name for name in model.names[model.response :] if name not in axes]:
        raise RError(f"the table has no dimension '{unknown[0]}'")
    sets = [[axes[model.names[place]] for place, _ in term] for term in model.codings]
    margins = RList([integers(s) for s in sets if not any(set(s) < set(other) for other in sets)])
    exists = np.ones(length(table)) if start is None else start
    fit = r.call("loglin", table, margins, exists, fitted, eps, iter, param, print)
    parts = {"fitted" if name == "fit" else name: part for name, part in fit.items()}
    parts |= {
        "call": call,
        "formula": terms,
        "frequencies": table
        if (fitted if keep_frequencies is MISSING else keep_frequencies)
        else None,
        "deviance": fit["lrt"],
        "nobs": len(as_doubles(table)),
    }
    return fit_list({**parts, "terms": terms}, ["loglm"])


def _tail(statistic: float, df: float) -> float:
    return 1 - pchisq(statistic, df) if df > 0 else 1.0


def _tests(fit: RList) -> Value:
    df = number(fit["df"])
    rows = [(value, df, _tail(value, df)) for value in (number(fit["lrt"]), number(fit["pearson"]))]
    return matrix(np.array(rows), ("Likelihood Ratio", "Pearson"), ("X^2", "df", "P(> X^2)"))


def _refitted(r: Evaluator, fit: RList, env: Caller, purpose: str) -> RList:
    """The fit with its observed and fitted tables."""
    r.out.line(f"Re-fitting to {purpose}")
    wanted: dict[str, Value] = {"formula": fit["formula"], "fitted": True, "keep.frequencies": True}
    return r.eval(with_arguments(fit["call"], wanted), env)


@method("print.loglm(x, ...)", visible=False)
def print_loglm(r: Evaluator, x: RList) -> Value:
    """Show the tests of a log-linear model's fit."""
    r.out.line(f"Call:\n{call_lines(x['call'])}\n\nStatistics:")
    r.out.show(_tests(x))
    return x


@method("summary.loglm(object, fitted = FALSE, ...)")
def summary_loglm(r: Evaluator, caller: Caller, object: RList, fitted: bool) -> RList:
    """The tests of a log-linear model's fit; if `fitted`, with each cell's expected count."""
    parts = {"formula": object["formula"], "tests": _tests(object), "oe": None}
    if fitted:
        if object["fitted"] is None or object["frequencies"] is None:
            object = _refitted(r, object, caller, "find fitted values")
        observed = format_numbers(as_doubles(object["frequencies"]))
        expected = format_numbers(rounded(as_doubles(object["fitted"]), 1))
        cells = strings([f"{a} ({b})" for a, b in zip(observed, expected, strict=True)])
        parts["oe"] = cells.with_attrs(shape_of(object["fitted"]) or {})
    return named_list(parts, "summary.loglm")


@method("print.summary.loglm(x, ...)", visible=False)
def print_summary_loglm(r: Evaluator, x: RList) -> Value:
    """Show the summary of a log-linear model."""
    r.out.line("Formula:")
    r.out.show(x["formula"].with_attrs({"class": None}))
    r.out.line("\nStatistics:")
    r.out.show(x["tests"])
    if x["oe"] is not None:
        r.out.line("\nObserved (Expected):")
        r.out.show(x["oe"], quote=False)
    return x


@method("fitted.loglm(object, ...)")
def fitted_loglm(r: Evaluator, caller: Caller, object: RList) -> Value:
    """The expected counts of a log-linear model."""
    table = object["fitted"] or _refitted(r, object, caller, "get fitted values")["fitted"]
    return table.replace_attrs(shape_of(table))


@method("coef.loglm(object, ...)")
def coef_loglm(object: RList) -> Value:
    """The effects of a log-linear model, which sum to zero over each factor."""
    return object["param"]


@method('residuals.loglm(object, type = c("deviance", "pearson", "response"), ...)')
def residuals_loglm(r: Evaluator, caller: Caller, object: RList, type: Choice) -> Value:
    """The residuals of a log-linear model, as a table."""
    if object["fitted"] is None or object["frequencies"] is None:
        object = _refitted(r, object, caller, "get frequencies and fitted values")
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
def anova_loglm(object: RList, dots: Dots) -> Value:
    """Likelihood-ratio tests between nested log-linear models."""
    if not len(dots):
        return object
    fits = sorted((object, *dots), key=lambda fit: -number(fit["df"]))
    levels = np.array([(number(fit["deviance"]), number(fit["df"])) for fit in fits] + [(0, 0)])
    changes = [(NA_REAL,) * 3] + [
        (gain, df, _tail(gain, df)) for gain, df in -np.diff(levels, axis=0)
    ]
    rows = [*numbered(len(fits), "Model "), "Saturated"]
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
