"""Printing tables of estimates and tests, with their significance stars."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.estimation.arrays import EPSILON
from rlite.formula.matrices import as_columns
from rlite.library.api import (
    Dots,
    Evaluator,
    Integers,
    Missing,
    RError,
    Value,
    builtin,
    method,
    option,
    warn,
)
from rlite.library.base.formatting import format_numbers, format_p_values
from rlite.printing.text import pad_all
from rlite.printing.wrapping import wrap
from rlite.runtime.attributes import attr
from rlite.runtime.build import class_attr, labels, matrix, strings
from rlite.runtime.coerce import as_doubles, as_strings, as_vector
from rlite.runtime.evaluator import current
from rlite.runtime.frames import is_frame, make_frame, row_names
from rlite.runtime.rounding import round_decimals, round_significant
from rlite.runtime.values import Array, RList, is_real_na
from rlite.syntax.deparse import deparse

_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."), (1.0, " "))
_NOT_ZERO = re.compile("[^e1-9]*[1-9]")
SHOW_STARS = 'signif.stars = getOption("show.signif.stars")'
SUMMARY_DIGITS = 'digits = max(3L, getOption("digits") - 3L)'


def shown(number: float, digits: int | None = None) -> str:
    """`format(signif(number, digits))`."""
    return format_numbers(round_significant(np.array([number], dtype=float), digits or 15))[0]


def rounded(numbers: Any, digits: int) -> Array:
    data = np.asarray(numbers, dtype=np.float64)
    return round_decimals(data.ravel(), digits).reshape(data.shape)


def zapped(numbers: Array, digits: int) -> Array:
    return as_doubles(current().call("zapsmall", np.ascontiguousarray(numbers), digits))


def call_lines(call: Value) -> str:
    return "\n".join(deparse(call))


def print_named(r: Evaluator, numbers: Value, digits: int) -> None:
    """Coefficients as the print method of a fit shows them."""
    r.call("print.default", r.call("format", numbers, digits=digits), print_gap=2, quote=False)


def _cells(numbers: Array, digits: int) -> Array:
    return strings(format_numbers(numbers, digits)).data.reshape(numbers.shape, order="F")


def _estimate_cells(values: Array, digits: int) -> Array:
    """Estimates and standard errors, to the decimals that the smallest of them needs."""
    sizes = abs(values[np.isfinite(values) & (values != 0)])
    whole_digits = 1 + math.floor(math.log10(sizes.min())) if len(sizes) else 1
    return _cells(rounded(values, max(1, digits - whole_digits)), digits)


def _reveal_small(cells: Array, values: Array, columns: list[int], digits: int) -> None:
    """Show in full the numbers that are not zero but were rounded to it."""
    hidden = np.zeros(values.shape, dtype=bool)
    for column in columns:
        hidden[:, column] = [not _NOT_ZERO.match(cell) for cell in cells[:, column].tolist()]
    hidden &= np.isfinite(values) & (values != 0)
    if hidden.any():
        cells[hidden] = format_numbers(values[hidden], max(1, digits - 1))


def number_cells(
    values: Array, estimates: list[int], tests: list[int], before_p: int, digits: int, decimals: int
) -> Array:
    """The estimates share one layout and the tests another; other columns each have their own."""
    cells = np.full(values.shape, "", dtype="O")
    for column in set(range(values.shape[1])).difference(estimates, tests):
        cells[:, column] = format_numbers(values[:, column], digits)
    cells[:, estimates] = _estimate_cells(values[:, estimates], digits)
    cells[:, tests] = _cells(rounded(values[:, tests], decimals), digits)
    _reveal_small(cells, values, [each for each in range(before_p) if each not in tests], digits)
    cells[np.isnan(values)] = "NaN"
    return cells


def _star_cells(p_values: Array) -> list[str]:
    stars = [next((mark for limit, mark in _STARS if p <= limit), "") for p in p_values.tolist()]
    return pad_all(stars, justify="left")


def print_legend(r: Evaluator) -> None:
    quote = "‘{}’" if option("useFancyQuotes") is not False else "'{}'"
    point = option("OutDec", ".")
    limits = [(f"{limit:g}".replace(".", point), mark) for limit, mark in _STARS]
    legend = "0 " + " ".join(f"{quote.format(mark)} {limit}" for limit, mark in limits)
    width = int(option("width"))
    if width < len(legend):
        legend = "\n" + "\n".join("  " + line for line in wrap(legend, width - 4))
    elif width < len(legend) + 16:
        legend = "\n" + legend
    r.out.line(f"---\nSignif. codes:  {legend}")


def _table(x: Value) -> tuple[Array, Any, list[str] | None]:
    if is_frame(x) and isinstance(x, RList):
        values = np.array([as_doubles(column) for column in x.data]).T
        return values, row_names(x), as_strings(x.attr("names")).tolist()
    vector = as_vector(x)
    if vector.dim is None or len(vector.dim) != 2:
        raise RError("'x' must be coefficient matrix/data frame")
    rows, columns = vector.dimnames or (None, None)
    return as_columns(x), rows, None if columns is None else columns.tolist()


def _places(numbers: Array, count: int) -> list[int]:
    if len(numbers) and not (numbers.min() >= 0 and numbers.max() <= count):
        raise RError("subscript out of bounds")
    return [number - 1 for number in numbers.tolist() if number]


@builtin(
    'printCoefmat(x, digits = max(3L, getOption("digits") - 2L), ' + SHOW_STARS + ","
    " signif.legend = signif.stars, dig.tst = max(1L, min(5L, digits - 1L)), cs.ind = 1:k,"
    " tst.ind = k + 1, zap.ind = integer(), P.values = NULL, has.Pvalue, "
    ' eps.Pvalue = .Machine$double.eps, na.print = "NA", quote = FALSE, right = TRUE, ...)',
    visible=False,
)
def print_coefmat(
    r: Evaluator,
    x: Value,
    digits: int,
    signif_stars: Value,
    signif_legend: bool | Missing,
    dig_tst: int,
    cs_ind: Integers | Missing,
    tst_ind: Integers | Missing,
    zap_ind: Integers,
    p_values: bool | None,
    has_pvalue: bool | None,
    eps_pvalue: float | Missing,
    na_print: str,
    quote: bool,
    right: bool,
    dots: Dots,
) -> Value:
    """Show a table of estimates, standard errors, test statistics and p-values."""
    values, rows, names = _table(x)
    count = values.shape[1]
    if has_pvalue is None:
        has_pvalue = count >= 4 and names is not None and names[-1][:3] in ("Pr(", "p-v")
    if p_values and not has_pvalue:
        raise RError("'P.values' is TRUE, but 'has.Pvalue' is not")
    if p_values is None:
        p_values = has_pvalue and option("show.coef.Pvalues") is not False
    if has_pvalue and not p_values:
        values, names, count = values[:, :-1], names and names[:-1], count - 1
    leading = count - p_values - (1 if isinstance(tst_ind, Missing) else len(tst_ind))
    estimates = (
        list(range(max(leading, 1))) if isinstance(cs_ind, Missing) else _places(cs_ind, count)
    )
    tests = [leading] if isinstance(tst_ind, Missing) else _places(tst_ind, count)
    values = values.astype(np.float64)
    for column in _places(zap_ind, count):
        values[:, column] = zapped(values[:, column], digits)
    cells = number_cells(values, estimates, tests, count - p_values, digits, dig_tst)
    cells[is_real_na(values.ravel()).reshape(values.shape)] = na_print
    if not isinstance(signif_stars, bool):
        warn('option "show.signif.stars" is invalid: assuming TRUE')
    has_stars = False
    if p_values and (known := ~np.isnan(values[:, -1])).any():
        eps = EPSILON if isinstance(eps_pvalue, Missing) else eps_pvalue
        cells[known, -1] = format_p_values(values[known, -1], dig_tst, eps)
        if has_stars := signif_stars is not False and bool((values[known, -1] < 0.1).any()):
            cells = np.column_stack((cells, strings(_star_cells(values[:, -1])).data))
            names = names and [*names, ""]
    table = matrix(cells, rows, names)
    r.call("print.default", table, dots, quote=quote, right=right, na_print=na_print)
    if has_stars and signif_legend is not False:
        print_legend(r)
    return x


def anova_table(
    columns: dict[str, Any], rows: Sequence[str] | int, heading: Sequence[str] | None = None
) -> RList:
    """A data frame of class `anova`."""
    table = make_frame(columns, rows if isinstance(rows, int) else strings(rows))
    return table.with_attrs(
        {"heading": labels(heading), "class": class_attr(("anova", "data.frame"))}
    )


@method(
    f'print.anova(x, digits = max(getOption("digits") - 2L, 3L), {SHOW_STARS}, ...)', visible=False
)
def print_anova(r: Evaluator, x: Value, digits: int, signif_stars: Value, dots: Dots) -> Value:
    """Show an analysis of variance or deviance table under its heading."""
    heading = as_strings(attr(x, "heading")).tolist()
    r.out.lines(map(str, heading))
    if (names := _table(x)[2]) is None:
        raise RError("'anova' object must have colnames")
    has_p = bool(names) and names[-1].startswith(("P(", "Pr("))
    numbered = list(enumerate(names[: len(names) - has_p], start=1))
    tests = [i for i, name in numbered if name[1:7] == " value" or name in ("F", "Cp", "Chisq")]
    sums = [i for i, name in numbered if i not in tests and not name.endswith("Df")]
    r.call(
        "printCoefmat",
        x,
        Dots([has_p, has_p], ("has.Pvalue", "P.values")),
        dots,
        digits=digits,
        signif_stars=signif_stars,
        cs_ind=None,
        zap_ind=np.array(sums, dtype=int),
        tst_ind=np.array(tests, dtype=int),
        na_print="",
    )
    return x
