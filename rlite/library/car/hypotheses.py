"""Tests and intervals for functions of a model's coefficients."""

from __future__ import annotations

import re
from typing import Any, Literal

import numpy as np

from rlite.estimation.distributions import pchisq, pf, pnorm, qnorm
from rlite.estimation.hypothesis.regression import wald
from rlite.formula.fits import LinearFit
from rlite.formula.inference import Estimates, cases_less_coefficients, estimates_of, residual_df
from rlite.formula.matrices import as_columns, axis_names
from rlite.library.api import (
    Caller,
    Dots,
    Doubles,
    Environment,
    Evaluator,
    Lazy,
    RError,
    Value,
    builtin,
    generic,
    method,
    option,
)
from rlite.library.base.formatting import format_numbers, format_p_values
from rlite.library.car.drawing import exported
from rlite.library.stats.coefficient_tables import anova_table, call_lines, number_cells, rounded
from rlite.library.stats.lm_anova import after_na
from rlite.library.stats.model_generics import percent_labels
from rlite.printing.wrapping import wrap
from rlite.runtime.attributes import dim_of, inherits, is_numeric, names_of
from rlite.runtime.build import boxed, class_attr, doubles, matrix, numbered, strings
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import make_frame
from rlite.runtime.number_text import number_text
from rlite.runtime.values import NA_REAL, Array, Character, Double, RList
from rlite.syntax.parser import parse_one

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"

generic(__name__, "linearHypothesis(model, ...)", aliases=("lht",))
generic(__name__, "deltaMethod(object, ...)")


@builtin('hccm(model, type = c("hc3", "hc0", "hc1", "hc2", "hc4"), singular.ok = TRUE, ...)')
def hccm(r: Evaluator, model: Value, type: Literal["hc3", "hc0", "hc1", "hc2", "hc4"]) -> Value:
    """The covariance of a linear model's coefficients, corrected for unequal error variances."""
    if not inherits(model, "lm") or inherits(model, "glm"):
        raise RError("requires an lm object")
    return r.call(exported(r, "sandwich", "vcovHC"), model, type.upper())


def white_covariance(r: Evaluator, model: Value, adjustment: Value) -> Any:
    return r.call("hccm", model, None if adjustment is True else adjustment)


def _equation(text: str, names: list[str]) -> Array:
    """The multiples of each coefficient, and then the constant that they are said to equal."""
    compact = ["".join(name.split()) for name in names]
    known = "|".join(map(re.escape, sorted(compact, key=len, reverse=True)))
    term = re.compile(rf"([-+=]*)(?:({known})|({_NUMBER})\*?({known})|({_NUMBER}))(?=[-+=]|$)")
    row, side, rest = np.zeros(len(names) + 1), 1, "".join(text.split())
    while rest:
        if not (found := term.match(rest)) or ("=" in found[1] and side < 0):
            raise RError(
                f'The hypothesis "{text}" is not well formed:'
                " contains bad coefficient/variable names."
            )
        side = -1 if "=" in found[1] else side
        amount = side * (-1) ** found[1].count("-") * float(found[3] or found[5] or 1)
        if name := found[2] or found[4]:
            row[compact.index(name)] += amount
        else:
            row[-1] -= amount
        rest = rest[found.end() :]
    return row


def restrictions(given: Value, rhs: Array | None, names: list[str]) -> tuple[Array, Array, Any]:
    """The hypothesis matrix, its right-hand side, and the names of its rows."""
    labels: Array | None
    if isinstance(boxed(given), Character):
        texts = as_strings(given)
        rows = np.array([_equation(text or "NA", names) for text in texts]).reshape(
            len(texts), len(names) + 1
        )
        left, right, labels = rows[:, :-1], rows[:, -1], texts
    else:
        is_matrix = len(dim_of(given) or ()) == 2
        left = as_columns(given) if is_matrix else as_doubles(given)[None]
        right, labels = np.zeros(len(left)), axis_names(given, 0) if is_matrix else None
    if (
        not len(left)
        or left.shape[1] != len(names)
        or len(right if rhs is None else rhs) not in (1, len(left))
    ):
        raise RError(
            "the hypothesis must have a column for each coefficient, and 'rhs' a value for each row"
        )
    return left, right if rhs is None else np.resize(rhs, len(left)), labels


def _equation_text(row: Array, constant: float, names: list[str]) -> str:
    text = ""
    for amount, name in zip(row.tolist(), names, strict=True):
        if amount:
            sign = " - " if amount < 0 else "  + " if text else ""
            text += sign + ("" if abs(amount) == 1 else number_text(abs(amount)) + " ") + name
    return f"{text.lstrip()} = {'- ' if constant < 0 else ''}{number_text(abs(constant))}"


def _show_working(
    r: Evaluator, left: Value, right: Double, values: Value, covariance: Value
) -> None:
    spread = "variance of" if len(right) == 1 else "variance/covariance matrix for"
    for title, shown in (
        ("Hypothesis matrix:", left),
        ("Right-hand-side vector:", right),
        ("Estimated linear function (hypothesis.matrix %*% coef - rhs)", r.call("drop", values)),
        (f"Estimated {spread} linear function", r.call("drop", covariance)),
    ):
        r.out.line("\n" * (1 + ("variance" in title)) + title)
        r.out.show(shown)
    r.out.line()


def _test_columns(
    statistic: float, count: int, df: float | None, test: str, rss: float | None
) -> dict[str, Any]:
    columns: dict[str, Any] = {} if df is None else {"Res.Df": np.array([df + count, df])}
    if rss is not None and df is not None:
        columns["RSS"] = rss * np.array([1 + np.divide(statistic, df), 1])
    columns["Df"] = after_na([count])
    if rss is not None and df is not None:
        columns["Sum of Sq"] = after_na([rss * np.divide(statistic, df)])
    if test == "F" and df:
        ratio = statistic / count
        return columns | {"F": after_na([ratio]), "Pr(>F)": after_na([pf(ratio, count, df, False)])}
    return columns | {
        "Chisq": after_na([statistic]),
        "Pr(>Chisq)": after_na([pchisq(statistic, count, False)]),
    }


def _model_text(r: Evaluator, model: Lazy) -> str:
    """Its formula, or else how the user wrote it."""
    try:
        return call_lines(r.call("formula", model.force()))
    except RError:
        return model.text


@method(
    "linearHypothesis.default(model, hypothesis.matrix, rhs = NULL, test = NULL, vcov. = NULL,"
    " white.adjust = FALSE, singular.ok = FALSE, verbose = FALSE, coef. = NULL, ...,"
    " error.df, suppress.vcov.msg = FALSE)"
)
def linear_hypothesis(
    r: Evaluator,
    model: Lazy,
    hypothesis_matrix: Value,
    rhs: Doubles | None,
    test: Literal["F", "Chisq"] | None,
    vcov: Value,
    white_adjust: Value,
    singular_ok: bool,
    verbose: bool,
    coef: Value,
    error_df: float | None,
    suppress_vcov_msg: bool,
) -> RList:
    """A Wald test of linear equations in a model's coefficients, such as "x1 = 2*x2".

    The equations may also be the rows of a matrix, with `rhs` on the right.
    """
    fit = model.force()
    vcov = vcov if white_adjust is False else white_covariance(r, fit, white_adjust)
    estimates = estimates_of(r, fit, vcov, coef=coef)
    if np.isnan(estimates.values).any() and not singular_ok:
        raise RError("there are aliased coefficients in the model")
    coefficients, covariance, names = estimates.defined()
    left, right, labels = restrictions(hypothesis_matrix, rhs, names)
    values, spread = left @ coefficients - right, left @ covariance @ left.T
    attrs = {"value": matrix(values[:, None], labels), "vcov": matrix(spread, labels, labels)}
    if verbose:
        is_written = isinstance(boxed(hypothesis_matrix), Character)
        side = doubles(right + 0.0, ["*rhs*"] if is_written and len(right) == 1 else None)
        _show_working(r, matrix(left, labels, names if is_written else None), side, *attrs.values())
    is_linear = inherits(fit, "lm") and not inherits(fit, "glm")
    is_robust = inherits(fit, "rlm")
    rss = LinearFit(fit).rss if is_linear and vcov is None and not is_robust else None
    df = error_df or (cases_less_coefficients if is_robust else residual_df)(r, fit)
    test = test or ("F" if is_linear else "Chisq")
    columns = _test_columns(wald(values, spread), len(left), df, test, rss)
    heading = [
        "\nLinear hypothesis test:",
        *(
            _equation_text(row, constant, names)
            for row, constant in zip(left, right.tolist(), strict=True)
        ),
        "",
        f"Model 1: restricted model\nModel 2: {_model_text(r, model)}",
        ""
        if vcov is None or suppress_vcov_msg
        else "\nNote: Coefficient covariance matrix supplied.\n",
    ]
    return anova_table(columns, ["1", "2"], heading).with_attrs(dict(attrs))


@builtin("matchCoefs(model, pattern, ..., coef.)")
def match_coefs(r: Evaluator, model: Value, pattern: Value) -> Any:
    """The names of the coefficients that match a regular expression."""
    return r.call("grep", pattern, r.call("names", r.call("coef", model)), value=True)


def _delta_estimates(r: Evaluator, object: Value, vcov: Value, renamed: Value) -> Estimates:
    if is_numeric(object) and (vcov is None or names_of(object) is None):
        raise RError("a vector of estimates needs names, and its covariance matrix in 'vcov.'")
    estimates = estimates_of(r, object, vcov, coef=object if is_numeric(object) else None)
    names = estimates.names if renamed is None else as_strings(renamed).tolist()
    return estimates._replace(
        names=[name.replace("(Intercept)", "Intercept") for name in names]
    ).defined()


@method(
    "deltaMethod.default(object, g., vcov. = NULL, func = NULL, constants = NULL, level = 0.95,"
    " rhs = NULL, parameterNames = NULL, ...)"
)
def delta_method(
    r: Evaluator,
    caller: Caller,
    object: Value,
    g: str,
    vcov: Value,
    func: str | None,
    constants: Value,
    level: float,
    rhs: float | None,
    parameternames: Value,
) -> RList:
    """An estimate and its standard error for a function of coefficients, such as "a/b"."""
    values, covariance, names = _delta_estimates(r, object, vcov, parameternames)
    expr, known = parse_one(g.replace("(Intercept)", "Intercept")), r.call("as.list", constants)
    scope = Environment(
        caller, dict(known.items()) | dict(zip(names, values.tolist(), strict=True))
    )
    estimate = as_doubles(r.eval(expr, scope)).item()
    slopes = np.array([as_doubles(r.eval(r.call("D", expr, name), scope)).item() for name in names])
    error = np.sqrt(slopes @ covariance @ slopes)
    ends = estimate + qnorm(np.array([1 - level, 1 + level]) / 2) * error
    columns = {
        "Estimate": estimate,
        "SE": error,
        **dict(zip(percent_labels(level), ends, strict=True)),
    }
    if rhs is not None:
        z = (estimate - rhs) / error
        columns |= {"Hypothesis": rhs, "z value": z, "Pr(>|z|)": 2 * pnorm(-abs(z))}
    frame = make_frame(columns, strings([func or r.deparse(expr)]))
    return frame.with_attrs({"class": class_attr(("deltaMethod", "data.frame"))})


@method("print.deltaMethod(x, ...)", visible=False)
def print_delta_method(r: Evaluator, x: RList, dots: Dots) -> Value:
    """Show an estimate with its standard error and interval."""
    r.call("printCoefmat", x, dots)
    return x


@builtin(
    "compareCoefs(..., se = TRUE, zvals = FALSE, pvals = FALSE, vcov., print = TRUE, digits = 3)",
    visible=False,
)
def compare_coefs(
    r: Evaluator, dots: Dots, se: bool, zvals: bool, pvals: bool, print: bool, digits: int
) -> Value:
    """The coefficients of several models side by side, with their standard errors."""
    fits = [estimates_of(r, fit) for fit in dots]
    names = list(dict.fromkeys(name for fit in fits for name in fit.names))
    wanted = {"SE": se, "z": zvals, "Pr(>|z|)": pvals, "": se or zvals or pvals}
    table = np.full((len(names), 1 + len(wanted), len(fits)), NA_REAL)
    for column, (values, covariance, own) in enumerate(fits):
        errors = np.sqrt(covariance.diagonal())
        figures = values, errors, values / errors, 2 * pnorm(-np.abs(values / errors))
        table[[names.index(name) for name in own], :-1, column] = np.column_stack(figures)
    table, extra = (
        table[:, [True, *wanted.values()]],
        [key for key, is_on in wanted.items() if is_on],
    )
    rows, columns = (
        [row for name in names for row in (name, *extra)],
        numbered(len(fits), "Model "),
    )
    if print:
        r.out.line("Calls:")
        for place, fit in enumerate(dots, 1):
            number = f"{place}: " if len(fits) > 1 else ""
            room = option("width", 80) - 4
            *lines, last = wrap(number + r.deparse(r.call("getCall", fit)), room + 1, exdent=2)
            r.out.line(
                "".join(line + (" \n" if len(line) < room else "\n ") for line in lines) + last
            )
        cells = _comparison_cells(table, extra, digits)
        for column, (values, _, own) in enumerate(fits):
            cells[[names.index(own[k]) for k in np.isnan(values).nonzero()[0]], 0, column] = (
                "aliased"
            )
        cells = cells.reshape(len(rows), -1)
        r.out.line()
        r.out.show(matrix(cells, rows, columns), quote=False, right=True)
    return matrix(table.reshape(len(rows), -1), rows, columns)


def _comparison_cells(table: Array, extra: list[str], digits: int) -> Array:
    """For (coefficients, figures, models). A coefficient's estimates and errors share a format."""
    cells, shared = np.full(table.shape, "", dtype=object), 1 + ("SE" in extra)
    decimals = max(1, min(5, digits - 1))
    for texts, block in zip(cells, table[:, :shared], strict=True):
        texts[:shared] = number_cells(block.T, [*range(shared)], [], shared, digits, decimals).T
    for row, name in enumerate(extra, 1):
        figures = table[:, row].ravel()
        if name == "z":
            cells[:, row].flat[:] = format_numbers(rounded(figures, decimals), digits, trim=True)
        elif name == "Pr(>|z|)":
            cells[:, row].flat[:] = format_p_values(figures, decimals)
    return np.where(np.isnan(table), "", cells)
