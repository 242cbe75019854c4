"""A linear model term by term: plots of the terms, full coefficients and aliasing."""

from __future__ import annotations

from itertools import product
from typing import Any

import numpy as np

from rlite.formula.contrasts import codable_factor
from rlite.formula.design import INTERCEPT, Design
from rlite.formula.fits import LinearFit
from rlite.formula.frame import data_class, data_scope
from rlite.formula.matrices import as_columns
from rlite.formula.terms import Terms, delete_response, read_terms, terms_of
from rlite.library.api import (
    MISSING,
    Dots,
    Evaluator,
    Invisible,
    Lazy,
    LazyDots,
    Missing,
    RError,
    Strings,
    Value,
    builtin,
    generic,
    method,
    not_supported,
)
from rlite.library.base.formatting import format_numbers
from rlite.library.graphics.passing import with_defaults
from rlite.runtime.attributes import dim_of
from rlite.runtime.build import doubles, matrix, named_list
from rlite.runtime.code import Call, Function
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.factors import is_factor, levels_of
from rlite.runtime.frames import make_frame, row_names, take_column_rows
from rlite.runtime.language import symbols_in
from rlite.runtime.ordering import match, order
from rlite.runtime.values import Array, RList, length

generic(__name__, "dummy.coef(object, ...)")
generic(__name__, "alias(object, ...)")

_CODED = ("factor", "ordered", "character", "logical")


def _carrier(
    r: Evaluator, model: RList, expr: Value, data: Value, transform: bool
) -> tuple[str, Any]:
    """The variable that a term is drawn against, by name, for the rows of the fit."""
    frame, written = r.call("model.frame", model), expr
    while isinstance(expr, Call) and expr.args and not (transform and expr is written):
        expr = next((arg for arg in expr.args if symbols_in(arg)), expr.args[0])
    name, own = r.deparse(expr), frame[r.deparse(written)]
    if own is not None and data_class(own) in _CODED:
        return name, codable_factor(own)
    if (values := frame[name]) is None:
        terms = terms_of(model)
        if data is None:
            data = r.eval(dict(model["call"].items()).get("data"), terms.attr(".Environment"))
        values = r.eval(expr, data_scope(data, terms))
        rows = row_names(frame)
        places = match(rows, row_names(data)) if isinstance(data, RList) else as_doubles(rows) - 1
        values = take_column_rows(values, places.astype(np.intp))
    return name, values


def _term_table(x: Any, effects: Array, errors: Array | None) -> RList:
    _, first = np.unique(as_doubles(x), return_index=True)
    columns = {"x": take_column_rows(x, first), "y": effects[first]}
    return make_frame(columns if errors is None else {**columns, "se": errors[first]})


def _draw_curve(r: Evaluator, x: Any, y: Array, **look: Any) -> None:
    if is_factor(x):
        codes, first = np.unique(x.data, return_index=True)
        r.call("segments", codes - 0.4, y[first], codes + 0.4, y[first], **look)
    else:
        ranking = order([x])
        r.call("lines", as_doubles(x)[ranking], y[ranking], **look)


def _variables(model: RList, labels: list[str]) -> list[Value]:
    """The one variable of each term."""
    known = read_terms(terms_of(model))
    if any(label not in known.variable_labels for label in labels):
        raise RError("'model' appears to involve interactions: see the help page")
    return [known.variables[known.variable_labels.index(label)] for label in labels]


@builtin(
    "termplot(model, data = NULL, envir, partial.resid = FALSE, rug = FALSE, terms = NULL,"
    " se = FALSE, xlabs = NULL, ylabs = NULL, main = NULL, col.term = 2, lwd.term = 1.5,"
    ' col.se = "orange", lty.se = 2, lwd.se = 1, col.res = "gray", cex = 1, pch = par("pch"),'
    ' col.smth = "darkred", lty.smth = 2, span.smth = 2/3, ask, use.factor.levels = TRUE,'
    ' smooth = NULL, ylim = "common", plot = TRUE, transform.x = FALSE, ...)',
    ignore=("ask",),
)
def termplot(
    r: Evaluator,
    model: RList,
    data: Value,
    partial_resid: bool,
    rug: bool,
    terms: Value,
    se: bool,
    xlabs: Strings,
    ylabs: Strings,
    main: Value,
    col_term: Value,
    lwd_term: Value,
    col_se: Value,
    lty_se: Value,
    lwd_se: Value,
    col_res: Value,
    cex: Value,
    pch: Lazy,
    col_smth: Value,
    lty_smth: Value,
    span_smth: float,
    use_factor_levels: bool,
    smooth: Function | None,
    ylim: Value,
    plot: bool,
    transform_x: bool,
    dots: LazyDots,
) -> Any:
    """Draw each term's effect against its variable, perhaps with errors and partial residuals."""
    complete = r.call("[[<-", model, "na.action", None)
    predicted = r.call("predict", complete, type="terms", se_fit=True, terms=terms)
    if not isinstance(predicted, RList) or len(dim_of(predicted["fit"]) or ()) != 2:
        raise RError("the model has no effects of single terms to plot")
    labels = predicted["fit"].dimnames[1].tolist()
    carriers = [_carrier(r, model, expr, data, transform_x) for expr in _variables(model, labels)]
    effects, errors = predicted["fit"].shaped().T, predicted["se.fit"].shaped().T
    if not plot:
        tables = {
            name: _term_table(x, effect, error if se else None)
            for (name, x), effect, error in zip(carriers, effects, errors, strict=True)
        }
        return named_list(tables).with_attrs({"constant": predicted["fit"].attr("constant")})
    partial = effects + as_doubles(model["residuals"])
    bands = [effects + side * 2.1 * errors for side in (-1, 1)] * se
    reach = np.array([effects, *bands, *[partial] * partial_resid])
    look = {"cex": cex, "pch": pch, "col": col_res}
    smoothing = {"lty": lty_smth, "col_smooth": col_smth, "span": span_smth}
    for i, (name, x) in enumerate(carriers):
        shown = (
            reach
            if ylim == "common"
            else reach[:, i]
            if ylim in ("free", None)
            else as_doubles(ylim)
        )
        across, has_levels = as_doubles(x), is_factor(x) and use_factor_levels
        layout = {
            "xlab": xlabs[i % len(xlabs)] if len(xlabs) else name,
            "ylab": ylabs[i % len(ylabs)] if len(ylabs) else f"Partial for {labels[i]}",
            "main": None if main is None else as_strings(main)[i % len(as_strings(main))],
            "xlim": [across.min() - is_factor(x) / 2, across.max() + is_factor(x) / 2],
            "ylim": [shown.min(), shown.max()],
            "xaxt": "n" if has_levels else "s",
        }
        r.call("plot", across, effects[i], with_defaults(dots, type="n", **layout))
        if has_levels:
            r.call("axis", 1, at=np.arange(len(levels_of(x))) + 1, labels=levels_of(x))
        _draw_curve(r, x, effects[i], col=col_term, lwd=lwd_term)
        for side in (-2, 2) * se:
            _draw_curve(r, x, effects[i] + side * errors[i], col=col_se, lty=lty_se, lwd=lwd_se)
        if partial_resid and smooth is not None and not is_factor(x):
            r.call(smooth, across, partial[i], **smoothing, **look)
        elif partial_resid:
            r.call("points", across, partial[i], **look)
        if rug:
            r.call("rug", across)
    return Invisible(len(labels))


def _level_grid(fit: LinearFit, model: Terms, term: int) -> tuple[RList, list[str]]:
    """A model frame with a row for each combination of a term's levels, and the rows' names."""
    columns = {name: fit.frame[name] for name in model.names}
    choices: dict[str, list[Any]] = {}
    for name in (model.names[place] for place, _ in model.codings[term]):
        if data_class(column := columns[name]) in _CODED:
            choices[name] = list(enumerate(levels_of(codable_factor(column)).tolist()))
        else:
            width = as_columns(column).shape[1]
            choices[name] = [(i, f"{name}{i + 1}" if width > 1 else None) for i in range(width)]
    cells = [cell[::-1] for cell in product(*reversed(choices.values()))]
    for name, column in columns.items():
        codes = np.zeros(len(cells), dtype=np.intp)
        if name in choices:
            codes = np.array([cell[list(choices).index(name)][0] for cell in cells])
        if data_class(column) in _CODED:
            factor = codable_factor(column)
            columns[name] = factor.like(codes.astype(np.int32) + 1, factor.attrs).with_attrs(
                {"names": None}
            )
        else:
            columns[name] = matrix(np.eye(as_columns(column).shape[1])[codes])
    names = [":".join(level for _, level in cell if level) or model.labels[term] for cell in cells]
    return make_frame(columns, len(cells)), names


@method("dummy.coef.lm(object, use.na = FALSE, ...)")
def dummy_coef_lm(object: RList, use_na: bool) -> RList:
    """The coefficients of a model for every level of its factors, not only the contrasts."""
    if "mlm" in object.classes:
        raise not_supported("a model with several responses")
    fit, terms = LinearFit(object), delete_response(terms_of(object))
    model, estimates = read_terms(terms), fit.coefficients
    if not use_na:
        estimates = np.nan_to_num(estimates)
    if not length(fit["xlevels"]):
        return named_list(dict(zip(fit.names, fit.coefficients.tolist(), strict=True)))
    parts = {INTERCEPT: doubles(estimates[:1], [INTERCEPT])} if model.intercept else {}
    for term, label in enumerate(model.labels):
        frame, names = _level_grid(fit, model, term)
        own = fit.assign == term + 1
        codes = Design(terms, frame, fit["contrasts"]).array()[:, own]
        parts[label] = doubles(np.where(codes == 0, 0, codes * estimates[own]).sum(axis=1), names)
    return named_list(parts, "dummy_coef").with_attrs({"matrix": False})


@method("print.dummy_coef(x, ..., title = NULL)", visible=False)
def print_dummy_coef(r: Evaluator, x: RList, dots: Dots, title: str | None) -> Value:
    """Show the coefficients of each term under its levels."""
    width, rows, lines = max(len(as_doubles(each)) for each in x), [], []
    for label, values in x.items():
        cells = format_numbers(as_doubles(values), dots.get("digits") and int(dots.get("digits")))
        shown = [as_strings(values.attr("names")).tolist(), cells] if len(cells) > 1 else [cells]
        lines += [line + [""] * (width - len(line)) for line in shown]
        rows += [f"{label}:   ", ""][: len(shown)]
    r.out.line(f"{title or 'Full coefficients are'} ")
    table = matrix(np.array(lines, dtype=object), rows, [""] * width)
    r.call("print", table, quote=False, right=True)
    return x


@method("alias.formula(object, data, ...)")
def alias_formula(r: Evaluator, object: Value, data: Value | Missing, dots: Dots) -> Value:
    """The aliasing in the model of a formula."""
    return r.call("alias", r.call("aov", object, None if data is MISSING else data), dots)


@method("alias.lm(object, complete = TRUE, partial = FALSE, partial.pattern = FALSE, ...)")
def alias_lm(r: Evaluator, object: RList, complete: bool, partial: bool) -> RList:
    """Each aliased column of a model as a combination of the others."""
    fit = LinearFit(object)
    parts: dict[str, Any] = {"Model": r.call("formula", object).replace_attrs(None)}
    names = fit.names[fit.pivot]
    if complete and fit.rank < len(names):
        combinations = (fit.inverse @ fit.factor[:, fit.rank :]).T
        combinations[abs(combinations) < 1e-6] = 0
        table = r.call(
            "MASS::fractions", matrix(combinations, names[fit.rank :], names[: fit.rank])
        )
        parts["Complete"] = table
    if partial:
        correlations = r.call("cov2cor", fit.square(fit.unscaled_covariance))
        values = np.triu(correlations.shaped(), 1)
        values[abs(values) < 1e-8] = 0
        if values.any():
            parts["Partial"] = fit.square(values).with_attrs({"class": "mtable"})
    return named_list(parts, "listof")
