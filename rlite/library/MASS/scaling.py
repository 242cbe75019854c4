"""Maps of dissimilarities and of two-way tables."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.optimize.nash import variable_metric
from rlite.estimation.optimize.problem import Stopping
from rlite.estimation.regression import scaling
from rlite.formula.matrices import as_columns, axis_labels
from rlite.library.api import (
    MISSING,
    Choice,
    Count,
    Dots,
    Evaluator,
    LazyDots,
    MatchedCall,
    Missing,
    RError,
    Value,
    builtin,
    method,
)
from rlite.library.base.formatting import format_numbers
from rlite.library.graphics.passing import with_defaults
from rlite.runtime.attributes import attr, inherits, names_of
from rlite.runtime.build import doubles, from_array, matrix, named_list, numbered, shape_attrs
from rlite.runtime.code import Call
from rlite.runtime.coerce import as_doubles
from rlite.runtime.factors import is_factor
from rlite.runtime.values import Array, RList, length


def _problem(r: Evaluator, d: Value, y: Value, k: int) -> tuple[Array, Array, Any]:
    """The dissimilarities, the first configuration and the names of the objects."""
    square = r.call("as.matrix", d)
    wanted = as_columns(square)
    if wanted.shape[0] != wanted.shape[1]:
        raise RError("distances must be result of 'dist' or a square matrix")
    if len(touching := np.argwhere(np.triu(wanted <= 0, 1).T)):
        second, first = touching[0] + 1
        raise RError(f"zero or negative distance between objects {first} and {second}")
    start = as_columns(r.call("cmdscale", d, k) if y is MISSING else y)
    if len(start) != len(wanted) or not np.isfinite(start).all():
        raise RError("invalid initial configuration")
    names = r.call("labels", d) if inherits(d, "dist") and attr(d, "Labels") else axis_labels(d, 0)
    return wanted, start, names


def _kruskal(r: Evaluator, wanted: Array) -> scaling.Kruskal:
    return scaling.Kruskal(wanted, lambda values: as_doubles(r.call("isoreg", values)["yf"]))


@builtin("isoMDS(d, y = cmdscale(d, k), k = 2, maxit = 50, trace = TRUE, tol = 0.001, p = 2)")
def iso_mds(
    r: Evaluator, d: Value, y: Value | Missing, k: Count, maxit: Count, trace: bool, tol: float
) -> dict[str, Any]:
    """Place objects so that their distances follow the order of their dissimilarities."""
    wanted, start, names = _problem(r, d, y, k)
    criterion = _kruskal(r, wanted)
    stop = Stopping(maxit, tol, 0.01, r.out.line if trace else None, 5)
    best = variable_metric(criterion.stress, criterion.gradient, start.ravel(order="F"), stop)
    return {"points": matrix(best.x.reshape(start.shape, order="F"), names), "stress": best.value}


@builtin("Shepard(d, x, p = 2)")
def shepard(r: Evaluator, d: Value, x: Value) -> dict[str, Array]:
    """The sorted dissimilarities, a configuration's distances, and their monotone fit."""
    wanted, points, _ = _problem(r, d, x, 0)
    criterion = _kruskal(r, wanted)
    lengths, fitted = criterion.fit(points.ravel(order="F"))
    return {"x": wanted[criterion.pairs], "y": lengths, "yf": fitted}


@builtin(
    "sammon(d, y = cmdscale(d, k), k = 2, niter = 100, trace = TRUE, magic = 0.2, tol = 1e-04)"
)
def sammon(
    r: Evaluator,
    call: MatchedCall,
    d: Value,
    y: Value | Missing,
    k: Count,
    niter: Count,
    trace: bool,
    magic: float,
    tol: float,
) -> dict[str, Any]:
    """Place objects at distances near their dissimilarities, the small ones above all."""
    wanted, start, names = _problem(r, d, y, k)
    if len(np.unique(start, axis=0)) < len(start):
        raise RError("initial configuration has duplicates")
    points, stress = scaling.sammon(
        wanted, start, niter, magic, tol, r.out.line if trace else lambda line: None
    )
    return {"points": matrix(points, names), "stress": stress, "call": call}


@builtin("corresp(x, y = NULL, data = NULL, nf = 1, ...)")
def corresp(r: Evaluator, x: Value, y: Value, data: Value, nf: Count) -> RList:
    """Scores for the rows and columns of a table that correlate as highly as possible."""
    if isinstance(x, Call):
        x = r.call("xtabs", x, data=data or y or x.attr(".Environment"))
    elif is_factor(x):
        x = r.call("table", x, y)
    elif y is not None:
        nf = int(as_doubles(y)[0])
    table = r.call("as.matrix", r.call("unclass", x) if not isinstance(x, RList) else x)
    counts = as_columns(table)
    if not (counts >= 0).all() or not 1 <= nf <= min(counts.shape):
        raise RError("the table must hold counts, and have at least 'nf' rows and columns")
    rows = np.sqrt(counts.sum(axis=1) / counts.sum())
    columns = np.sqrt(counts.sum(axis=0) / counts.sum())
    if not (rows.all() and columns.all()):
        raise RError("empty row or column in table")
    expected = np.outer(rows, columns)
    u, singular, vt = np.linalg.svd(
        counts / counts.sum() / expected - expected, full_matrices=False
    )
    labels, titles = [], names_of(table.attr("dimnames"))
    for axis, letter in enumerate("RC"):
        labels.append(axis_labels(table, axis) or numbered(counts.shape[axis], f"{letter} "))
    scores = (u[:, :nf] / rows[:, None], vt[:nf].T / columns[:, None])
    rscore, cscore = (
        (matrix if nf > 1 else doubles)(*each) for each in zip(scores, labels, strict=True)
    )
    shape = shape_attrs(counts.shape, labels, ("Row", "Column") if titles is None else titles)
    parts = {
        "cor": singular[:nf],
        "rscore": rscore,
        "cscore": cscore,
        "Freq": from_array(counts, shape),
    }
    return named_list(parts, "correspondence")


@method("print.correspondence(x, ...)", visible=False)
def print_correspondence(r: Evaluator, x: RList, dots: Dots) -> Value:
    """Show the correlations and scores of a correspondence analysis."""
    r.out.line(f"First canonical correlation(s): {' '.join(format_numbers(as_doubles(x['cor'])))} ")
    for title, name in zip(x["Freq"].attr("dimnames").names, ("rscore", "cscore"), strict=True):
        r.out.line(f"\n {title} scores:")
        r.out.show(x[name], dots)
    return x


@method("plot.correspondence(x, scale = 1, ...)", visible=False)
def plot_correspondence(r: Evaluator, x: RList, scale: float, dots: LazyDots) -> None:
    """Draw a biplot; with one score, a circle for each cell whose area shows its count."""
    if length(x["cor"]) > 1:
        r.call("biplot", x, dots)
        return
    rows, columns, counts = as_doubles(x["rscore"]), as_doubles(x["cscore"]), as_doubles(x["Freq"])
    places = np.tile(rows, len(columns)), columns.repeat(len(rows))
    look = with_defaults(dots, inches=scale / 4, xlab="", ylab="")
    r.call("symbols", *places, look, circles=np.sqrt(counts))
    r.call("axis", 3, at=rows, labels=axis_labels(x["rscore"], 0))
    r.call("axis", 4, at=columns, labels=axis_labels(x["cscore"], 0))


@method('biplot.correspondence(x, type = c("symmetric", "rows", "columns"), ...)', visible=False)
def biplot_correspondence(r: Evaluator, x: RList, type: Choice, dots: LazyDots) -> None:
    """Draw the rows and columns of a table on their first two scores.

    The correlations scale the scores of both, or just those of the side that `type` names.
    """
    if len(correlations := as_doubles(x["cor"])) < 2:
        raise RError("biplot is only possible if nf >= 2")
    sets = [
        matrix((as_columns(x[n]) * correlations ** (type != other))[:, :2], axis_labels(x[n], 0))
        for n, other in (("rscore", "columns"), ("cscore", "rows"))
    ]
    r.call("biplot", *sets, with_defaults(dots, var_axes=False))
    r.call("points", 0, 0, pch=3, cex=3)
