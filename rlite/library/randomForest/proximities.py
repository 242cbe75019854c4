"""What a forest's proximities and votes say of single cases."""

from __future__ import annotations

from collections import Counter

import numpy as np

from rlite.estimation.descriptive import median
from rlite.formula.matrices import axis_names
from rlite.library.api import (
    Count,
    Dots,
    Evaluator,
    RError,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.base.matrices import as_matrix
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.matrix_arguments import real_matrix
from rlite.runtime.attributes import inherits
from rlite.runtime.build import class_attr, doubles, matrix, numbered
from rlite.runtime.coerce import as_strings
from rlite.runtime.factors import as_factor, factor_codes
from rlite.runtime.subassign import with_parts
from rlite.runtime.values import RList, length

_TO_NORMAL = 1.4826  # makes a median absolute deviation estimate a normal's standard deviation

generic(__name__, "margin(x, ...)")
generic(__name__, "outlier(x, ...)")


def _proximity(fit: Value) -> Value:
    if not isinstance(fit, RList) or not inherits(fit, "randomForest") or fit["proximity"] is None:
        raise RError("a forest grown with proximity = TRUE is needed")
    return fit["proximity"]


@method("margin.default(x, observed, ...)")
def margins(x: Value, observed: Value) -> Value:
    """For each row of votes, the share of its own class less the greatest share of another."""
    shares, codes = real_matrix(x).copy(), factor_codes(as_factor(observed))
    if len(codes) != len(shares) or not 0 <= codes.min() <= codes.max() < shares.shape[1]:
        raise RError("number of columns in x must equal the number of levels in observed")
    shares /= shares.sum(axis=1, keepdims=True)
    rows = np.arange(len(codes))
    own, shares[rows, codes] = shares[rows, codes], -np.inf
    result = doubles(
        own - shares.max(axis=1), as_strings(as_factor(observed).attr("levels"))[codes]
    )
    return result.with_attrs({"class": class_attr("margin")})


@method("margin.randomForest(x, ...)")
def forest_margins(x: RList) -> Value:
    """The margins of the out-of-bag votes."""
    if x["votes"] is None:
        raise RError("margin not defined for regression Random Forests")
    return margins(x["votes"], x["y"])


@method("plot.margin(x, sort = TRUE, ...)", visible=False)
def plot_margins(r: Evaluator, x: Value, sort: bool, dots: Dots) -> None:
    """Plot the margins, coloured by class."""
    values = r.call("unclass", x)
    values = r.call("sort", values) if sort else values
    classes = factor_codes(as_factor(values.attr("names")))
    r.call("plot", values, with_defaults(dots, col=classes + 2, pch=20, ylab="x"))


@method("outlier.default(x, cls = NULL, ...)")
def outlyingness(x: Value, cls: Value) -> Value:
    """How far each case lies from the others of its class, by their proximities."""
    near = real_matrix(x)
    if len(near) != near.shape[1] or (cls is not None and length(cls) != len(near)):
        raise RError("x must be a square matrix, with a row for each element of cls")
    codes = np.zeros(len(near), int) if cls is None else factor_codes(as_factor(cls))
    sums = np.where(codes[:, None] == codes, near * near, 0).sum(axis=1)
    scores = len(near) / np.where(sums == 0, 1, sums)
    for code in set(codes.tolist()):
        gaps = scores[codes == code] - median(scores[codes == code])
        scores[codes == code] = gaps / (_TO_NORMAL * median(np.abs(gaps)))
    names = axis_names(x, 0)
    return doubles(scores, numbered(len(near)) if names is None else names)


@method("outlier.randomForest(x, ...)")
def forest_outlyingness(x: RList) -> Value:
    """How far each case lies from the others of its class."""
    if x["classes"] is None:
        raise RError("no outlier measure for regression")
    return outlyingness(_proximity(x), x["y"])


@builtin("MDSplot(rf, fac, k = 2, palette = NULL, pch = 20, ...)", visible=False)
def scaling_plot(
    r: Evaluator, rf: Value, fac: Value, k: Count, palette: Value, pch: Value, dots: Dots
) -> Value:
    """Plot the cases so that those that often share a leaf lie close, coloured by a factor."""
    fit = r.call("cmdscale", r.call("-", 1, _proximity(rf)), eig=True, k=k)
    cells, codes = real_matrix(fit["points"]), factor_codes(as_factor(fac))
    points = matrix(cells, axis_names(fit["points"], 0), numbered(cells.shape[1], "Dim "))
    colours = codes + 2 if palette is None else r.call("[", palette, codes + 1)
    r.call("plot" if k <= 2 else "pairs", points, with_defaults(dots, col=colours, pch=pch))
    return with_parts(fit, {"points": points})


@builtin("classCenter(x, label, prox, nNbr)")
def class_centres(r: Evaluator, x: Value, label: Value, prox: Value, nnbr: Count | None) -> Value:
    """A prototype of each class: the medians of the case with most neighbours in that class."""
    labels, nearness = as_strings(r.call("as.character", label)), real_matrix(prox)
    if nearness.shape != (len(labels),) * 2 or len(real_matrix(x)) != len(labels):
        raise RError("'x', 'label' and 'prox' must have a row for each case")
    sizes = Counter(labels.tolist())
    count = min(sizes.values()) - 1 if nnbr is None else nnbr
    nearest, cells, rows = (-nearness).argsort(kind="stable")[:, :count], real_matrix(x), []
    for name in sizes:
        is_own = labels[nearest] == name
        best = is_own.sum(axis=1).argmax()
        rows.append(list(map(median, cells[nearest[best][is_own[best]]].T)))
    return matrix(np.array(rows), list(sizes), axis_names(as_matrix(x), 1))
