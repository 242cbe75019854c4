"""Multiple correspondence analysis."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.library.api import (
    Choice,
    Count,
    DataFrame,
    Dots,
    Evaluator,
    MatchedCall,
    RError,
    Value,
    builtin,
    method,
)
from rlite.library.graphics.passing import with_defaults
from rlite.runtime.build import matrix, named_list, numbered
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.factors import factor_codes, is_factor, levels_of
from rlite.runtime.frames import row_names
from rlite.runtime.values import Array, RList


def _indicators(table: RList, abbrev: bool) -> tuple[Array, list[str]]:
    """A column of zeros and ones for each level of each factor, and the columns' names."""
    if not len(table) or not all(map(is_factor, table)):
        raise RError("all variables must be factors")
    if any(column.has_na() for column in table):
        raise RError("missing values are not allowed")
    blocks = [
        factor_codes(column)[:, None] == np.arange(len(levels_of(column))) for column in table
    ]
    names = [
        level if abbrev else f"{name}.{level}"
        for name, column in table.items()
        for level in levels_of(column)
    ]
    return np.hstack(blocks).astype(float), names


def _coordinates(values: Array, rows: Any) -> Value:
    return matrix(values, rows, numbered(values.shape[1]))


@builtin("mca(df, nf = 2, abbrev = FALSE)")
def mca(r: Evaluator, call: MatchedCall, df: DataFrame, nf: Count, abbrev: bool) -> RList:
    """Place the rows of a table of factors, and the factors' levels, in `nf` dimensions."""
    indicators, levels = _indicators(df, abbrev)
    if not 0 < nf < min(indicators.shape):
        raise RError("'nf' must be positive, and less than the numbers of cases and of levels")
    if not indicators.any(axis=0).all():
        raise RError("some levels have no cases: use droplevels()")
    scale = 1 / np.sqrt(len(df) * indicators.sum(axis=0))
    parts, kept = r.call("svd", indicators * scale), slice(1, nf + 1)  # the first is trivial
    singular, vertices = as_doubles(parts["d"])[kept], parts["v"].shaped()[:, kept] * scale[:, None]
    cases, rows = indicators @ vertices / len(df), as_strings(row_names(df))
    result = {
        "rs": _coordinates(cases, rows),
        "cs": _coordinates(vertices, levels),
        "fs": _coordinates(cases / singular**2, rows),
        "d": singular,
        "p": len(df),
        "call": call,
    }
    return named_list(result, "mca")


@method("print.mca(x, ...)", visible=False)
def print_mca(r: Evaluator, x: RList, dots: Dots) -> RList:
    """Show the correlation of each dimension, and how much the dimensions explain."""
    singular, count = as_doubles(x["d"]), x["rs"].dim[0]
    explained = 100 * singular.cumsum() / (x["p"] - 1)
    correlations, shares = (
        " ".join(as_strings(r.call("format", r.call("round", values, digits), dots)))
        for values, digits in ((singular, 3), (explained, 2))
    )
    r.out.line("Call:")
    r.call("dput", x["call"])
    r.out.line(f"\nMultiple correspondence analysis of {count} cases of {x['p']} factors")
    r.out.line(f"\nCorrelations {correlations}  cumulative % explained {shares} ")
    return x


@method('predict.mca(object, newdata, type = c("row", "factor"), ...)')
def predict_mca(object: RList, newdata: DataFrame, type: Choice) -> Value:
    """The coordinates of new rows; or of the levels of new factors of the same cases."""
    indicators, levels = _indicators(newdata, False)
    vertices, weights = object["cs"].shaped(), object["fs"].shaped()
    if type == "row":
        if indicators.shape[1] != len(vertices):
            raise RError("factors in 'newdata' do not match those for 'object'")
        return _coordinates(indicators @ vertices / object["p"], None)
    if len(indicators) != len(weights):
        raise RError("'newdata' is not of the right length")
    return _coordinates(indicators.T @ weights / indicators.sum(axis=0)[:, None], levels)


@method('plot.mca(x, rows = TRUE, col = 1:2, cex = par("cex"), ...)', visible=False)
def plot_mca(r: Evaluator, x: RList, rows: bool, col: Value, cex: Value, dots: Dots) -> RList:
    """Draw the levels, and perhaps the rows, in the first two dimensions."""
    places = r.call("rbind", x["rs"], x["cs"]) if rows else x["cs"]
    r.call("plot", places, with_defaults(dots, type="n", asp=1, xlab="", ylab=""))
    for at, name in list(enumerate(("rs", "cs"), start=1))[not rows :]:
        colour, size = (r.call("[", r.call("rep_len", each, 2), at) for each in (col, cex))
        r.call("text", x[name], labels=x[name].dimnames[0], col=colour, cex=size)
    return x
