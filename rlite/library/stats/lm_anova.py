"""Analysis of variance tables for linear models."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.estimation.distributions import pchisq, pf
from rlite.formula.design import INTERCEPT
from rlite.formula.fits import LinearFit
from rlite.formula.terms import column_name, terms_of
from rlite.library.api import Choice, Dots, Evaluator, RError, Value, builtin, method, warn
from rlite.library.stats.coefficient_tables import anova_table, call_lines
from rlite.library.stats.scalars import number
from rlite.runtime.attributes import inherits
from rlite.runtime.build import class_attr, from_array, strings
from rlite.runtime.code import Call
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import is_frame, make_frame
from rlite.runtime.summation import total
from rlite.runtime.values import NA_REAL, Array, Attrs, RList, length
from rlite.syntax.deparse import deparse

Columns = dict[str, Any]
_TABLE_CLASS = class_attr(("anova", "data.frame"))


def after_na(values: Any) -> Array:
    """A column whose first row, that of the model being compared with, is empty."""
    return np.concatenate(([NA_REAL], values))


def _f_p_value(statistic: float, df: float, residual_df: float) -> float:
    if statistic != statistic:
        return statistic
    return pf.at(statistic, df, residual_df, False, False) if df > 0 and residual_df > 0 else np.nan


def f_p_values(statistics: Array, df: Any, residual_df: Any) -> Array:
    """Upper tails that are NA where the statistic is, and NaN without degrees of freedom."""
    rows = np.empty((3, len(statistics)))
    rows[0], rows[1], rows[2] = statistics, df, residual_df
    return np.array(list(map(_f_p_value, *rows.tolist())))


def chisq_p_values(statistics: Array, df: Array) -> Array:
    """Upper tails; NA where there are no degrees of freedom or the statistic is negative."""
    known = (df > 0) & (statistics >= 0)
    result = np.full(len(statistics), NA_REAL)
    result[known] = pchisq(statistics[known], 1.0 * df[known], lower=False)
    return result


def term_sums(fit: LinearFit, with_intercept: bool = False) -> tuple[list[str], Array, list[Array]]:
    """The terms that add to a fit, in order: their labels, degrees of freedom and effects."""
    counts, effects = Counter(fit.assign[fit.kept].tolist()), fit.leading_effects
    labels, groups, start = [], [], 0
    for term, count in counts.items():
        if term or with_intercept:
            labels.append(fit.terms.labels[term - 1] if term else INTERCEPT)
            groups.append(effects[start : start + count])
        start += count
    return labels, np.array(list(map(len, groups)), dtype=int), groups


def squares_in(values: Array) -> float:
    return total(np.square(values).ravel())


def variance_columns(groups: Sequence[Array], residual_df: int, rss: float) -> Columns:
    """The columns of a table that has a row for each group of effects, and then the residuals."""
    df = np.array([*map(len, groups), residual_df], dtype=np.int32)
    sums = np.array([*map(squares_in, groups), rss])
    means = sums / df
    if residual_df < 0:
        means[-1] = NA_REAL
    ratios = means / means[-1]
    ratios[-1] = NA_REAL
    tests = {"F value": ratios, "Pr(>F)": f_p_values(ratios, df, residual_df)}
    return {"Df": df, "Sum Sq": sums, "Mean Sq": means, **tests}


def variance_table(columns: Columns, rows: list[str], heading: Sequence[str] = ()) -> RList:
    """An `anova_table` with its attributes in the order that R gives these tables."""
    attrs: Attrs = {"names": strings(columns), "row.names": strings(rows), "class": _TABLE_CLASS}
    table = RList(list(map(from_array, columns.values())), attrs)
    return table.with_attrs({"heading": strings(heading)}) if heading else table


def response_label(fit: Value) -> str:
    return "NULL" if is_frame(fit) else column_name(terms_of(fit).args[0])


def comparable_fits(r: Evaluator, fits: Sequence[Any]) -> list[Any]:
    """The fits that share the first one's response; they must have as many cases as it has."""
    responses = list(map(response_label, fits))
    if others := [f'"{each}"' for each in responses if each != responses[0]]:
        listed = others[0] if len(others) == 1 else f"c({', '.join(others)})"
        warn(f"models with response ‘{listed}’ removed because response differs from model 1")
    fits = [fit for fit, each in zip(fits, responses, strict=True) if each == responses[0]]
    if len({length(fit["residuals"]) for fit in fits}) > 1:
        raise RError("models were not all fitted to the same size of dataset")
    return fits


def model_list(r: Evaluator, fits: Sequence[Any]) -> str:
    width = len(str(len(fits)))
    formulas = [call_lines(r.call("formula", fit).replace_attrs(None)) for fit in fits]
    return "\n".join(f"Model {i:>{width}}: {text}" for i, text in enumerate(formulas, start=1))


def comparison_tests(columns: Columns, test: str, scale: float, df_scale: float, n: int) -> Columns:
    """The test columns for a table of nested models."""
    changes = columns[
        "Rao" if test == "Rao" else "Deviance" if "Deviance" in columns else "Sum of Sq"
    ]
    df = np.asarray(columns["Df"], dtype=float)
    if test == "Cp":
        names = ("RSS", "Res.Df") if "RSS" in columns else ("Resid. Dev", "Resid. Df")
        return {"Cp": columns[names[0]] + 2 * scale * (n - columns[names[1]])}
    if test != "F":
        return {"Pr(>Chi)": chisq_p_values(changes / scale * np.sign(df), abs(df))}
    ratios = changes / df / scale
    ratios[np.isnan(df) | (df == 0) | (ratios < 0)] = NA_REAL
    return {"F": ratios, "Pr(>F)": f_p_values(ratios, abs(df), df_scale)}


@builtin('stat.anova(table, test = c("Rao", "LRT", "Chisq", "F", "Cp"), scale, df.scale, n)')
def stat_anova(
    table: RList, test: Choice, scale: float, df_scale: float | None, n: int | None
) -> RList:
    """A table of nested models with a test of each against the one before."""
    columns = {name: as_doubles(column) for name, column in table.items()}
    tests = comparison_tests(columns, test, scale, df_scale or np.inf, n or 0)
    return make_frame([*table.items(), *tests.items()], table.attr("row.names"))


def _compare(r: Evaluator, fits: list[Any], scale: float, test: str | None) -> RList:
    df = np.array([number(r.call("df.residual", fit)) for fit in fits])
    rss = np.array([number(r.call("deviance", fit)) for fit in fits])
    columns = {"Res.Df": df, "RSS": rss}
    gains = -np.diff(rss)
    gains[(np.diff(df) == 0) & (abs(gains) < 1e-14 * rss[1:])] = 0  # one model, written two ways
    columns |= {"Df": after_na(-np.diff(df)), "Sum of Sq": after_na(gains)}
    if test is not None:
        largest = df.argmin()
        scale = scale if scale > 0 else rss[largest] / df[largest]
        columns |= comparison_tests(columns, test, scale, df[largest], length(fits[0]["residuals"]))
    rows = [str(i + 1) for i in range(len(fits))]
    return anova_table(columns, rows, ("Analysis of Variance Table\n", model_list(r, fits)))


def chosen_test(r: Evaluator, test: Value) -> str | None:
    if test is None or test is False:
        return None
    return str(as_strings(r.call("match.arg", test, ["Rao", "LRT", "Chisq", "F", "Cp"]))[0])


@method("anova.lm(object, ...)")
def anova_lm(r: Evaluator, object: RList, dots: Dots) -> RList:
    """The sum of squares that each term adds in turn, or a comparison of nested models."""
    others = dots.without("test", "scale").values
    if not all(isinstance(other, RList) for other in others):
        raise RError("$ operator is invalid for atomic vectors")
    if others and len(fits := comparable_fits(r, [object, *others])) > 1:
        return _compare(
            r, fits, number(dots.get("scale", 0.0)), chosen_test(r, dots.get("test", "F"))
        )
    fit = LinearFit(object)
    if not inherits(object, "lm"):
        warn("calling anova.lm(<fake-lm-object>) ...")
    if (rss := fit.rss) < 1e-10 * fit.sum_of_squares(fit.fitted):
        warn("ANOVA F-tests on an essentially perfect fit are unreliable")
    labels, _, effects = term_sums(fit)
    columns = variance_columns([each[:, 0] for each in effects], fit.df, rss)
    response = terms_of(object).args[0]
    lines = deparse(response, 60) if isinstance(response, Call) else [column_name(response)]
    heading = ("Analysis of Variance Table\n", *(f"Response: {line}" for line in lines))
    return variance_table(columns, [*labels, "Residuals"], heading)
