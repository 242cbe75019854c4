"""Distance matrices, classical scaling, Mahalanobis distances and canonical correlations."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.estimation import linear_algebra
from rlite.estimation.householder import decompose
from rlite.estimation.multivariate import distances
from rlite.library.api import (
    MISSING,
    Console,
    Dots,
    Evaluator,
    MatchedCall,
    Missing,
    RError,
    Value,
    builtin,
    generic,
    method,
    warn,
)
from rlite.library.base.linear_algebra import axis_names
from rlite.library.base.margins import axis_totals
from rlite.library.base.matrices import as_matrix
from rlite.library.stats.matrix_arguments import finite_matrix, partial_choice, real_matrix
from rlite.runtime.attributes import attr, dim_of, inherits, is_numeric
from rlite.runtime.build import Labels, class_attr, doubles, labels, matrix, named_list, numbered
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.errors import check_length
from rlite.runtime.frames import is_frame
from rlite.runtime.values import NA_REAL, Array, Attrs, Double, Vector


def make_dist(values: Array, size: int, names: Labels, more: Attrs) -> Double:
    attrs: Attrs = {"Size": size, "Labels": labels(names), **more}
    return Double(values).with_attrs({**attrs, "class": attrs.get("class") or class_attr("dist")})


def dist_size(x: Value) -> int:
    """The number of objects of a `dist`."""
    size = attr(x, "Size")
    if size is None or (n := int(as_integers(size)[0])) * (n - 1) // 2 != len(as_doubles(x)):
        raise RError("invalid dissimilarities")
    return n


def dist_labels(x: Value) -> Array | None:
    return None if attr(x, "Labels") is None else as_strings(attr(x, "Labels"))


@builtin('dist(x, method = "euclidean", diag = FALSE, upper = FALSE, p = 2)')
def dist(call: MatchedCall, x: Value, method: str, diag: bool, upper: bool, p: float) -> Value:
    """The distances between the rows of a matrix or data frame."""
    metric = partial_choice(method.replace("idian", "idean"), distances.METRICS, "distance method")
    if metric == "minkowski" and not 0 < p < np.inf:
        raise RError("distance(): invalid p")
    array = as_matrix(x)
    cells = real_matrix(array)
    check_length(len(cells) * (len(cells) - 1) // 2)
    values = distances.pairwise(cells, metric, p)
    if Double(values).has_na():
        values[np.isnan(values)] = NA_REAL
    more: Attrs = {"Diag": diag, "Upper": upper, "method": metric}
    more |= {"p": p if metric == "minkowski" else None, "call": call}
    return make_dist(values, len(cells), axis_names(array, 0), more)


generic(__name__, "as.dist(m, diag = FALSE, upper = FALSE)")


@method("as.dist.default(m, diag = FALSE, upper = FALSE)")
def as_dist(call: MatchedCall, m: Vector, diag: bool, upper: bool) -> Value:
    """The lower triangle of a square matrix, as distances."""
    if inherits(m, "dist"):
        return m.with_attrs({"Diag": diag, "Upper": upper})
    cells, rows = real_matrix(m), axis_names(m, 0)
    if cells.shape[0] != cells.shape[1]:
        raise RError("non-square matrix")
    more: Attrs = {"call": call, "class": class_attr("dist"), "Diag": diag, "Upper": upper}
    names = axis_names(m, 1) if rows is None else rows
    return make_dist(distances.condensed_form(cells), len(cells), names, more)


@method("as.matrix.dist(x, ...)")
def as_matrix_dist(x: Value) -> Vector:
    """The full symmetric matrix of the distances."""
    size, names = dist_size(x), dist_labels(x)
    shown = numbered(size) if names is None else names
    return matrix(distances.square_form(as_doubles(x), size), shown, shown)


@method("format.dist(x, ...)")
def format_dist(r: Evaluator, x: Value, dots: Dots) -> Value:
    """The distances as strings."""
    return r.call("format", as_doubles(x), dots)


@method("labels.dist(object, ...)")
def labels_dist(object: Value) -> Value:
    """The names of the objects."""
    return attr(object, "Labels")


@method(
    'print.dist(x, diag = NULL, upper = NULL, digits = getOption("digits"), justify = "none",'
    " right = TRUE, ...)",
    visible=False,
    ignore=("justify",),
)
def print_dist(
    r: Evaluator,
    out: Console,
    x: Vector,
    diag: bool | None,
    upper: bool | None,
    digits: int,
    right: bool,
    dots: Dots,
) -> Value:
    """Show the distances as a lower triangle."""
    if not len(x):
        out.line(f"{x.classes[0]}(0)")
        return x
    diag = attr(x, "Diag") is True if diag is None else diag
    upper = attr(x, "Upper") is True if upper is None else upper
    full, size = as_matrix_dist(x), dist_size(x)
    cells = as_strings(r.call("format", full, digits=digits)).reshape(size, size).copy()
    if not upper:
        cells[~np.tri(size, dtype=bool)] = ""
    if not diag:
        np.fill_diagonal(cells, "")
    names: Any = axis_names(full, 0)
    skip = int(not diag and not upper)
    shown = matrix(cells[skip:, : size - skip], names[skip:], names[: size - skip])
    out.show(shown, dots, quote=False, right=right)
    return x


def square_distances(d: Value) -> tuple[Array, Array | None]:
    """A `dist` or a square matrix as the full matrix, with the objects' names."""
    if inherits(d, "dist"):
        return distances.square_form(as_doubles(d), dist_size(d)), dist_labels(d)
    cells = real_matrix(d)
    if cells.shape[0] != cells.shape[1]:
        raise RError("distances must be result of 'dist' or a square matrix")
    return cells, axis_names(d, 0)


@builtin("cmdscale(d, k = 2, eig = FALSE, add = FALSE, x.ret = FALSE, list. = eig || add || x.ret)")
def cmdscale(d: Value, k: int, eig: bool, add: bool, x_ret: bool, list_: bool | Missing) -> Value:
    """Classical scaling: points in `k` dimensions whose distances are close to those given."""
    full, names = square_distances(d)
    if math.isnan(full.min(initial=0)):
        raise RError("NA values not allowed in 'd'")
    if not 1 <= k < len(full):
        raise RError("'k' must be in {1, 2, ..  n - 1}")
    constant = distances.additive_constant(full) if add else 0.0
    shifted = full + constant * (1 - np.eye(len(full))) if add else full
    centred = distances.double_centre(shifted * shifted)
    values, vectors = linear_algebra.symmetric_eigen(centred / -2)
    kept = int(np.count_nonzero(values[:k] > 0))
    if kept < k:
        warn(f"only {kept} of the first {k} eigenvalues are > 0")
    points = matrix(vectors[:, :kept] * np.sqrt(values[:kept]), names, None)
    if not (eig or add or x_ret if list_ is MISSING else list_):
        return points
    fit = values[:kept].sum() / np.array([np.abs(values).sum(), np.maximum(values, 0).sum()])
    parts = {"points": points, "eig": values if eig else None, "x": centred if x_ret else None}
    return named_list({**parts, "ac": constant, "GOF": fit})


@builtin("mahalanobis(x, center, cov, inverted = FALSE, ...)")
def mahalanobis(
    r: Evaluator, x: Value, center: Value, cov: Value, inverted: bool, dots: Dots
) -> Value:
    """The squared Mahalanobis distance of each row from the centre."""
    is_row = dim_of(x) is None and not is_frame(x)
    cells = as_doubles(x)[None, :] if is_row else real_matrix(x)
    if center is not False:
        cells = cells - np.resize(as_doubles(center), cells.shape[1])
    precision = real_matrix(cov if inverted else r.call("solve", cov, dots))
    if len(precision) != cells.shape[1]:
        raise RError("non-conformable arguments")
    return doubles(
        axis_totals((cells @ precision) * cells, 1), None if is_row else axis_names(x, 0)
    )


def _centred(x: Value, centre: Value) -> tuple[Array, Value]:
    cells = finite_matrix(x)
    if not cells.size:
        raise RError("dimension 0 in 'x' or 'y'")
    if is_numeric(centre) or centre is False:
        means = doubles(np.resize(as_doubles(centre), cells.shape[1]))
    else:
        means = doubles(axis_totals(cells, 0, is_mean=True), axis_names(x, 1))
    return cells - means.data, means


@builtin("cancor(x, y, xcenter = TRUE, ycenter = TRUE)")
def cancor(x: Value, y: Value, xcenter: Value, ycenter: Value) -> Value:
    """The canonical correlations between two sets of variables, and their coefficients."""
    (left, x_means), (right, y_means) = _centred(x, xcenter), _centred(y, ycenter)
    if len(left) != len(right):
        raise RError("unequal number of rows in 'cancor'")
    qx, qy = decompose(left), decompose(right)
    if not qx.rank or not qy.rank:
        raise RError(f"'{'y' if qx.rank else 'x'}' has rank 0")
    u, correlations, vt = np.linalg.svd(qx.qty(qy.basis())[: qx.rank])
    parts: dict[str, Any] = {"cor": correlations}
    for name, source, qr, directions in (("xcoef", x, qx, u), ("ycoef", y, qy, vt.T)):
        names = axis_names(source, 1)
        rows = None if names is None else names[qr.pivot[: qr.rank]]
        parts[name] = matrix(linear_algebra.solve_upper(qr.triangle, directions), rows)
    return named_list({**parts, "xcenter": x_means, "ycenter": y_means})
