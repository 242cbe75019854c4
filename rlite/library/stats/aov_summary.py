"""Printing and summarising an analysis of variance."""

from __future__ import annotations

from itertools import product

import numpy as np

from rlite.formula.design import INTERCEPT
from rlite.formula.fits import LinearFit
from rlite.formula.matrices import as_columns, axis_names
from rlite.library.api import (
    MISSING,
    Dots,
    Evaluator,
    Lazy,
    RError,
    Value,
    method,
    option,
)
from rlite.library.base.formatting import format_number, format_numbers
from rlite.library.stats.coefficient_tables import (
    SHOW_STARS,
    SUMMARY_DIGITS,
    call_lines,
    zapped,
)
from rlite.library.stats.lm_anova import squares_in, term_sums, variance_columns, variance_table
from rlite.library.stats.model_generics import naprint_default
from rlite.library.stats.scalars import number
from rlite.printing.text import pad_all
from rlite.runtime.build import boxed, matrix, named_list, strings, without_nulls
from rlite.runtime.coerce import as_integers
from rlite.runtime.evaluator import current
from rlite.runtime.values import Array, Attrs, RList

_NO_TERMS = "<empty>"


def _responses(fit: LinearFit) -> list[str]:
    residuals = boxed(fit["residuals"])
    names = axis_names(residuals, 1)
    return [""] * as_columns(residuals).shape[1] if names is None else names.tolist()


def _residual_sums(fit: LinearFit) -> Array:
    return np.array([fit.sum_of_squares(column) for column in as_columns(fit["residuals"]).T])


def _sums_table(fit: LinearFit, intercept: bool) -> Value:
    labels, df, effects = term_sums(fit, intercept) if fit.rank else ([], np.empty(0), [])
    sums = [np.array(list(map(squares_in, each.T))) for each in effects]
    if fit.df:
        labels, df, sums = (
            [*labels, "Residuals"],
            np.append(df, fit.df),
            [*sums, _residual_sums(fit)],
        )
    if not labels:
        return matrix(
            strings(["0", "0"]).data[:, None], ("Sum of Squares", "Deg. of Freedom"), [_NO_TERMS]
        )
    if not any(names := _responses(fit)):
        names = [f"resp {i + 1}" for i in range(len(names))]
    if labels == ["Residuals"]:
        texts = list(map(format_number, sums[0]))
    else:
        texts = format_numbers(zapped(np.ravel(sums), int(option("digits", 7))))
    cells = strings(texts).data.reshape(len(labels), len(names))
    rows = [*(names if len(names) > 1 else ["Sum of Squares"]), "Deg. of Freedom"]
    return matrix(np.vstack((cells.T, strings(format_numbers(df)).data)), rows, labels)


@method("print.aov(x, intercept = FALSE, tol = sqrt(.Machine$double.eps), ...)", visible=False)
def print_aov(r: Evaluator, x: RList, intercept: bool, tol: float) -> Value:
    """Show the sum of squares and degrees of freedom of each term."""
    if x["call"] is not None:
        r.out.line(f"Call:\n   {call_lines(x['call'])}")
    fit = LinearFit(x)
    r.out.line("\nTerms:")
    r.call("print", table := _sums_table(fit, intercept), quote=False, right=True)
    if not fit.df and r.call("identical", r.call("colnames", table), _NO_TERMS):
        return x
    r.out.line()
    if fit.df:
        errors = [format_number(value) for value in np.sqrt(_residual_sums(fit) / fit.df)]
        r.out.line(f"Residual standard error{'s' * (len(errors) > 1)}: {' '.join(errors)}")
    if len(fit.names) <= fit.terms.intercept and not (fit.rank and fit.assign[0]):
        return x
    if aliased := len(fit.names) - fit.rank:
        r.out.line(f"{aliased} out of {len(fit.names)} effects not estimable")
    sizes = abs(fit.factor[:, : fit.rank])
    is_balanced = np.triu(sizes, 1).sum() <= tol * sizes.trace()
    r.out.line(f"Estimated effects {'are balanced' if is_balanced else 'may be unbalanced'}")
    if note := naprint_default(x["na.action"]):
        r.out.line(note)
    return x


def _member_widths(fit: LinearFit, label: str, members: list[str]) -> list[int]:
    """How many columns each variable brings to an interaction."""
    labels = fit.terms.labels
    cells = [name.split(":") for name in fit.names[fit.assign == labels.index(label) + 1]]
    if all(len(cell) == len(members) for cell in cells):  # a stratum may lack the main effects
        return [len(set(column)) for column in zip(*cells, strict=True)]
    return [int((fit.assign == labels.index(name) + 1).sum()) for name in members]


def _split_parts(fit: LinearFit, label: str, split: RList, expand: bool) -> dict[str, Array]:
    """The named groups of a term's columns; an interaction inherits those of its factors."""
    if (own := split[label]) is not None:
        items = current().call("as.list", own).items()
        return {name or f"C{i + 1}": as_integers(at) - 1 for i, (name, at) in enumerate(items)}
    model = fit.terms
    members = model.members(model.labels.index(label)) if label in model.labels else []
    if not expand or not any(name in split for name in members):
        return {}
    widths = _member_widths(fit, label, members)
    grid = np.arange(np.prod(widths)).reshape(widths, order="F")
    groups = [
        list((_split_parts(fit, name, split, False) or {"": np.arange(width)}).items())
        for name, width in zip(members, widths, strict=True)
    ]
    cells = (cell[::-1] for cell in product(*groups[::-1]))
    return {
        ".".join(name for name, _ in cell if name): grid[np.ix_(*(at for _, at in cell))].ravel()
        for cell in cells
    }


def _summary_rows(fit: LinearFit, split: RList, expand: bool) -> list[tuple[str, Array]]:
    """The label and effects of each row of a summary, the intercept's too."""
    rows = []
    for label, _, effects in zip(*term_sums(fit, True), strict=True) if fit.rank else ():
        rows.append((label, effects))
        for name, places in _split_parts(fit, label, split, expand).items() if len(split) else ():
            rows.append((f"  {label}: {name}", effects[places[places < len(effects)]]))
    return rows


@method(
    "summary.aov(object, intercept = FALSE, split = NULL, expand.split = TRUE,"
    " keep.zero.df = TRUE, ...)"
)
def summary_aov(
    object: Value, intercept: bool, split: RList, expand_split: bool, keep_zero_df: bool
) -> RList:
    """The analysis of variance table of each response; `split` divides terms into contrasts."""
    fit = LinearFit(object)
    if unknown := [f"‘{name}’" for name, _ in split.items() if name not in fit.terms.labels]:
        raise RError(f"unknown name {', '.join(unknown)} in the 'split' list")
    rows = [row for row in _summary_rows(fit, split, expand_split) if keep_zero_df or len(row[1])]
    labels = pad_all([label for label, _ in rows] + ["Residuals"] * bool(fit.df), justify="left")
    first = int(bool(rows) and rows[0][0] == INTERCEPT and not intercept)
    tables = []
    for column, rss in enumerate(_residual_sums(fit).tolist()):
        columns = variance_columns([effects[:, column] for _, effects in rows[first:]], fit.df, rss)
        columns["Df"] = columns["Df"].astype(float)
        if not fit.df:
            columns = {name: columns[name][:-1] for name in ("Df", "Sum Sq", "Mean Sq")}
        tables.append(variance_table(columns, labels[first:]))
    names = [f" Response {name or i + 1}" for i, name in enumerate(_responses(fit))]
    attrs: Attrs = {"names": strings(names) if len(names) > 1 else None}
    attrs |= {"class": strings(("summary.aov", "listof")), "na.action": fit["na.action"]}
    return RList(tables).with_attrs(attrs)


@method(
    f"print.summary.aov(x, {SUMMARY_DIGITS}, symbolic.cor = FALSE, {SHOW_STARS}, ...)",
    visible=False,
    ignore=("symbolic.cor",),
)
def print_summary_aov(r: Evaluator, x: RList, digits: Lazy, signif_stars: Value) -> Value:
    """Show analysis of variance tables."""
    if len(x) == 1:
        r.out.show(x.data[0], digits=digits, signif_stars=signif_stars)
    else:
        given = {} if digits.is_default else {"digits": digits}
        r.call("print.listof", x, signif_stars=signif_stars, **given)
    if note := naprint_default(x.attr("na.action")):
        r.out.line(note)
    return x


@method("print.listof(x, nl = TRUE, ...)", visible=False)
def print_listof(r: Evaluator, x: RList, nl: bool, dots: Dots) -> Value:
    """Show each element of a list under its name, or without `nl` beside it."""
    for place, (name, item) in enumerate(x.items(), start=1):
        r.out.write(f"{name or f'Component {place}'} :" + ("\n" if nl else " "))
        r.out.show(item, dots)
        if nl:
            r.out.line()
    return x


@method("coef.listof(object, ...)")
def coef_listof(r: Evaluator, object: RList) -> RList:
    """The coefficients of each model in a list."""
    return named_list(
        without_nulls({name: r.call("coef", fit) for name, fit in object.items()}), "listof"
    )


@method("print.aovlist(x, ...)", visible=False)
def print_aovlist(r: Evaluator, x: RList, dots: Dots) -> Value:
    """Show the sums of squares in each stratum."""
    if x.attr("call") is not None:
        r.out.line(f"\nCall:\n{call_lines(x.attr('call'))}")
    if x.attr("weights") is not None:
        r.out.line("Note: The results below are on the weighted scale")
    strata = x.items()
    if strata[0][0] == INTERCEPT:
        means = boxed(strata.pop(0)[1]["coefficients"])
        if means.dim is None:
            r.out.line(f"\nGrand Mean: {format_number(number(means))}")
        else:
            r.out.line("\nGrand Means:")
            r.out.show(r.call("format", r.call("[", means, 1, MISSING)), quote=False)
    for place, (name, fit) in enumerate(strata, start=1):
        r.out.line(f"\nStratum {place}: {name}")
        r.out.show(fit, dots)
    return x


@method("summary.aovlist(object, ...)")
def summary_aovlist(r: Evaluator, object: RList, dots: Dots) -> RList:
    """The analysis of variance table of each stratum."""
    if object.attr("weights") is not None:
        r.out.line("Note: The results below are on the weighted scale")
    strata = [(name, fit) for name, fit in object.items() if name != INTERCEPT]
    tables = {f"Error: {name}": r.call("summary", fit, dots) for name, fit in strata}
    return named_list(tables, "summary.aovlist")


@method("print.summary.aovlist(x, ...)", visible=False)
def print_summary_aovlist(r: Evaluator, x: RList, dots: Dots) -> Value:
    """Show the table of each stratum."""
    for name, table in x.items():
        r.out.line(f"\n{name}")
        r.out.show(table, dots)
    return x
