"""`symnum`: numbers shown as symbols."""

from __future__ import annotations

import numpy as np

from rlite.library.api import Doubles, Evaluator, Missing, RError, Strings, Value, builtin
from rlite.runtime.build import class_attr, dimnames_list, shape_of, strings
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.number_text import number_text
from rlite.runtime.values import Array, Atomic, Character, Logical

_CORRELATION_CUTS = (0.3, 0.6, 0.8, 0.9, 0.95)
_CORRELATION_SYMBOLS = (" ", ".", ",", "+", "*", "B")


def _coded(values: Array, cuts: Array, symbols: Array, eps: float) -> Array:
    if len(cuts) != len(symbols) + 1:
        raise RError("number of 'cutpoints' must be one more than number of symbols")
    if np.any((values < cuts[0] - eps) | (values > cuts[-1] + eps)):
        raise RError(f"'x' must be between {number_text(cuts[0])} and {number_text(cuts[-1])}")
    return symbols[np.clip(np.searchsorted(cuts, values) - 1, 0, len(symbols) - 1)]


def _legend(cuts: Array, symbols: Array, na: str | None) -> str:
    steps = [f"{number_text(cut, 7)} ‘{mark}’" for cut, mark in zip(cuts, symbols, strict=False)]
    return " ".join([*steps, number_text(cuts[-1], 7)]) + (f" \t    ## NA: ‘{na}’" if na else "")


def _short_dimnames(r: Evaluator, x: Atomic, least: Value) -> Value:
    """Column names abbreviated to `least` letters: FALSE keeps them, and NULL drops them."""
    rows, columns = x.dimnames or (None, None)
    if columns is None or least is None:
        columns = np.full(x.shaped().shape[1], "", dtype=object)
    elif least is not False:
        columns = as_strings(r.call("abbreviate", columns, minlength=least))
    return dimnames_list((rows, columns))


@builtin(
    'symnum(x, cutpoints, symbols, legend, na = "?", eps = 1e-05, numeric.x, corr, show.max,'
    " show.min = NULL, abbr.colnames = TRUE, lower.triangular, diag.lower.tri)"
)
def symnum(
    r: Evaluator,
    x: Atomic,
    cutpoints: Doubles | None,
    symbols: Strings | None,
    legend: bool | None,
    na: Value,
    eps: float,
    numeric_x: bool | None,
    corr: bool | None,
    show_max: Value | Missing,
    show_min: Value,
    abbr_colnames: Value,
    lower_triangular: bool | None,
    diag_lower_tri: bool | None,
) -> Character:
    """Show numbers, by default correlations, as one symbol for each range between `cutpoints`."""
    is_logical = isinstance(x, Logical) if numeric_x is None else not numeric_x
    corr = cutpoints is None and not is_logical if corr is None else corr
    cuts = np.array(_CORRELATION_CUTS) if cutpoints is None else cutpoints
    cuts = np.array([-1, 0.5, 1]) if is_logical else np.unique([*cuts, *[0, 1] * corr])
    if symbols is None:
        symbols = np.array((".", "|") if is_logical else _CORRELATION_SYMBOLS, dtype=object)
    values = np.abs(as_doubles(x)) if corr else as_doubles(x)
    texts = _coded(values, cuts, symbols, eps)
    show_max = ("1" if corr else None) if isinstance(show_max, Missing) else show_max
    for mark, edge in ((show_max, cuts[-1]), (show_min, cuts[0])):
        if mark is not None:
            texts[np.abs(values - edge) <= eps] = mark if type(mark) is str else number_text(edge)
    na_text = na if isinstance(na, str) else "NA" if na is True else ""
    texts[np.isnan(values)] = na_text
    attrs = shape_of(x) or {}
    if len(x.dim or ()) == 2:
        if corr if lower_triangular is None else lower_triangular:
            has_diagonal = show_max is not None if diag_lower_tri is None else diag_lower_tri
            texts[~np.tril(np.ones(x.shaped().shape, bool), has_diagonal - 1).ravel("F")] = ""
        attrs["dimnames"] = _short_dimnames(r, x, abbr_colnames)
    if len(symbols) >= 3 if legend is None else legend:
        attrs["legend"] = _legend(cuts, symbols, na_text if x.has_na() else None)
    return strings(texts).with_attrs({**attrs, "class": class_attr("noquote")})
