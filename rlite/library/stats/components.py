"""Principal components."""

from __future__ import annotations

import numpy as np

from rlite.estimation import blas, linear_algebra
from rlite.estimation.arrays import EPSILON
from rlite.estimation.householder import reflected_triangle
from rlite.formula.design import Design
from rlite.formula.frame import frame_terms, model_frame, readings
from rlite.formula.matrices import axis_labels
from rlite.library.api import (
    MISSING,
    Console,
    Count,
    Dots,
    Evaluator,
    Lazy,
    MatchedCall,
    Missing,
    Quoted,
    RError,
    Value,
    generic,
    method,
)
from rlite.library.base.formatting import format_numbers
from rlite.library.base.linear_algebra import axis_names
from rlite.library.base.matrices import as_matrix
from rlite.library.base.scaling import scale_default
from rlite.library.base.shapes import extents
from rlite.library.stats.matrix_arguments import real_matrix
from rlite.runtime.attributes import attr, is_number_like, is_numeric, names_of, set_attr
from rlite.runtime.build import (
    doubles,
    matrix,
    named_list,
    numbered,
    shape_of,
    string_array,
    strings,
)
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.language import called
from rlite.runtime.rounding import round_decimals
from rlite.runtime.subassign import with_parts
from rlite.runtime.values import NA, NA_REAL, Array, Character, RList, Vector

_SHARES = ("Standard deviation", "Proportion of Variance", "Cumulative Proportion")


def frame_columns(frame: RList) -> Vector:
    """The design matrix of a model frame, without the intercept."""
    return Design(frame.attr("terms"), frame).without_intercept()


def numeric_frame(
    r: Evaluator, formula: Value, data: Value, subset: Value, na_action: Value, what: str
) -> RList:
    """The model frame of a one-sided formula of numeric variables."""
    frame = model_frame(r, formula, data, subset, na_action)
    if frame_terms(frame).response:
        raise RError("response not allowed in formula")
    if not all(map(is_numeric, frame.data)):
        raise RError(f"{what} applies only to numerical variables")
    return frame


def with_omitted(r: Evaluator, fit: RList, frame: RList, scores: str) -> RList:
    """A fit that knows which rows were left out, and has NA scores for excluded ones."""
    if (omitted := frame.attr("na.action")) is None:
        return fit
    padded = None if fit[scores] is None else r.call("napredict", omitted, fit[scores])
    return with_parts(fit, {"na.action": omitted, scores: padded})


generic(__name__, "prcomp(x, ...)")
generic(__name__, "princomp(x, ...)")


@method(
    "prcomp.default(x, retx = TRUE, center = TRUE, scale. = FALSE, tol = NULL, rank. = NULL, ...)"
)
def prcomp(
    x: Value, retx: bool, center: Value, scale: Value, tol: float | None, rank: Count | None
) -> RList:
    """Principal components, from the singular values of the centred and perhaps scaled data."""
    scaled = scale_default(x, center, scale)
    centres, scales = attr(scaled, "scaled:center"), attr(scaled, "scaled:scale")
    if scales is not None and np.any(as_doubles(scales) == 0):
        raise RError("cannot rescale a constant/zero column to unit variance")
    cells = real_matrix(scaled)
    if not np.isfinite(cells).all():
        raise RError("infinite or missing values in 'x'")
    if not cells.size:
        raise RError("a dimension is zero")
    # LAPACK starts a very tall matrix with this step too, so the signs are the same.
    core = reflected_triangle(cells) if len(cells) > 4 * cells.shape[1] + 1000 else cells
    _, singular, vt = blas.for_matrix(core, np.linalg.svd)(core, full_matrices=False)
    count = len(singular) if tol is None else np.count_nonzero(singular > singular[0] * tol)
    rotation = vt[: min(count, rank or count)].T
    titles = numbered(rotation.shape[1], "PC")
    parts = {
        "sdev": singular / np.sqrt(max(1, len(cells) - 1)),
        "rotation": matrix(rotation, axis_names(scaled, 1), titles),
        "center": centres or False,
        "scale": scales or False,
    }
    if retx:
        parts["x"] = matrix((rotation.T @ cells.T).T, axis_labels(scaled, 0), titles)
    return named_list(parts, "prcomp")


def _declare_formula_method(name: str, scores: str) -> None:
    @method(f"{name}.formula(formula, data = NULL, subset, na.action, ...)")
    def from_formula(
        r: Evaluator,
        call: MatchedCall,
        formula: Value,
        data: Lazy | Missing,
        subset: Quoted | None,
        na_action: Value | Missing,
        dots: Dots,
    ) -> Value:
        """The principal components of the variables of a one-sided formula."""
        frame = numeric_frame(r, formula, readings(r, data)[-1], subset, na_action, "PCA")
        fit = r.call(f"{name}.default", frame_columns(frame), dots)
        return with_omitted(r, with_parts(fit, {"call": called(call, name)}), frame, scores)


_declare_formula_method("prcomp", "x")
_declare_formula_method("princomp", "scores")


@method("print.prcomp(x, print.x = FALSE, ...)", visible=False)
def print_prcomp(out: Console, x: RList, print_x: bool, dots: Dots) -> Value:
    """Show the standard deviations and the loadings."""
    rows, columns = x["rotation"].dim
    out.line(f"Standard deviations (1, .., p={len(as_doubles(x['sdev']))}):")
    out.show(x["sdev"], dots)
    out.line(f"\nRotation (n x k) = ({rows} x {columns}):")
    out.show(x["rotation"], dots)
    if print_x and "x" in x:
        out.line("\nRotated variables:")
        out.show(x["x"], dots)
    return x


def _importance(sdev: Array) -> Array:
    shares = sdev**2 / np.sum(sdev**2)
    return np.array([sdev, shares, np.cumsum(shares)])


@method("summary.prcomp(object, ...)")
def summary_prcomp(object: RList) -> Value:
    """Add each component's share of the variance."""
    table = _importance(as_doubles(object["sdev"]))
    table[1:] = round_decimals(table[1:], 5)
    importance = matrix(table, _SHARES, numbered(table.shape[1], "PC"))
    return set_attr(with_parts(object, {"importance": importance}), "class", "summary.prcomp")


@method('print.summary.prcomp(x, digits = max(3L, getOption("digits") - 3L), ...)', visible=False)
def print_summary_prcomp(r: Evaluator, out: Console, x: RList, digits: int, dots: Dots) -> Value:
    """Show each component's share of the variance."""
    kept, count = x["rotation"].dim[1], len(as_doubles(x["sdev"]))
    which = f"first k={kept} (out of {count}) " if kept < count else ""
    out.line(f"Importance of {which}components:")
    out.show(
        r.call("[", x["importance"], True, range(1, kept + 1), drop=False), dots, digits=digits
    )
    return x


def _projected(r: Evaluator, fit: RList, axes: Vector, newdata: Value) -> Value:
    names = axis_names(axes, 0)
    if len(dim := extents(newdata) or ()) != 2:
        raise RError("'newdata' must be a matrix or data frame")
    if names is not None:
        given = as_strings(r.call("colnames", newdata)).tolist()
        if not set(wanted := names.tolist()) <= set(given):
            raise RError(
                "'newdata' does not have named columns matching one or more of the original columns"
            )
        if given != wanted or len(set(given)) < len(given):
            newdata = r.call("[", newdata, MISSING, strings(names), drop=False)
    elif dim[1] != len(real_matrix(axes)):
        raise RError("'newdata' does not have the correct number of columns")
    return r.call("%*%", scale_default(newdata, fit["center"], fit["scale"]), axes)


def _declare_prediction(name: str, scores: str, axes: str, option: str) -> None:
    @method(f"predict.{name}(object, newdata, ...)")
    def predict(r: Evaluator, object: RList, newdata: Value | Missing) -> Value:
        """The scores of new rows, or of those that were analysed."""
        if newdata is not MISSING:
            return _projected(r, object, object[axes], newdata)
        if object[scores] is None:
            raise RError(f"no scores are available: refit with '{option}=TRUE'")
        return object[scores]


_declare_prediction("prcomp", "x", "rotation", "retx")
_declare_prediction("princomp", "scores", "loadings", "scores")


def given_covariance(covmat: Value) -> tuple[Vector, Value, Value]:
    """A covariance matrix, and the number of rows and the centre if a list gives them."""
    if isinstance(covmat, RList) and "cov" in covmat:
        return as_matrix(covmat["cov"]), covmat["n.obs"], covmat["center"]
    if len(extents(covmat) or ()) != 2:
        raise RError("'covmat' is of unknown type")
    return as_matrix(covmat), None, None


def _sample_covariance(r: Evaluator, data: Vector, subset: Value) -> tuple[Vector, Value, Value]:
    rows = data if subset is None else r.call("[", data, subset, True, drop=False)
    if not is_number_like(rows):
        raise RError("'x' must contain finite values only")
    count, columns = rows.dim or ()
    if count < columns:
        raise RError("'princomp' can only be used with more units than variables")
    return given_covariance(r.call("cov.wt", rows, method="ML"))


@method(
    "princomp.default(x = NULL, cor = FALSE, scores = TRUE, covmat = NULL, subset = NULL,"
    " fix_sign = TRUE, ...)"
)
def princomp(
    r: Evaluator,
    call: MatchedCall,
    x: Value,
    cor: bool,
    scores: bool,
    covmat: Value,
    subset: Value,
    fix_sign: bool,
) -> RList:
    """Principal components, from the eigenvectors of the covariance or correlation matrix."""
    data = None if x is None else as_matrix(x)
    if covmat is None and data is not None:
        covariance, count, centre = _sample_covariance(r, data, subset)
    else:
        covariance, count, centre = given_covariance(covmat)
    cells, names = real_matrix(covariance), axis_names(covariance, 1)
    scales = np.sqrt(cells.diagonal()) if cor else np.ones(len(cells))
    if not scales.all():
        raise RError("cannot use 'cor = TRUE' with a constant variable")
    values, vectors = linear_algebra.symmetric_eigen(cells / np.outer(scales, scales))
    if values[-1] < -9 * EPSILON * values[0]:
        raise RError("covariance matrix is not non-negative definite")
    if fix_sign:
        vectors = vectors * np.where(vectors[0] < 0, -1, 1)
    titles, projected = numbered(len(values), "Comp."), None
    if scores and data is not None and centre is not None:
        cells = vectors.T / scales @ (real_matrix(data) - as_doubles(centre)).T
        projected = matrix(cells.T, axis_labels(data, 0), titles)
    parts = {
        "sdev": doubles(np.sqrt(np.maximum(values, 0)), titles),
        "loadings": set_attr(matrix(vectors, names, titles), "class", "loadings"),
        "center": centre or doubles(np.full(len(values), NA_REAL), names),
        "scale": doubles(scales, names),
        "n.obs": NA if count is None else count,
        "scores": projected,
        "call": called(call, "princomp"),
    }
    return named_list(parts, "princomp")


@method("print.princomp(x, ...)", visible=False)
def print_princomp(r: Evaluator, out: Console, x: RList, dots: Dots) -> Value:
    """Show the call and the standard deviations."""
    out.line("Call:")
    r.call("dput", x["call"], control=None)
    out.line("\nStandard deviations:")
    out.show(x["sdev"], dots)
    count = as_strings(x["n.obs"])[0] or "NA"
    out.line(f"\n {len(as_doubles(x['scale']))}  variables and  {count} observations.")
    return x


@method("summary.princomp(object, loadings = FALSE, cutoff = 0.1, ...)")
def summary_princomp(object: RList, loadings: bool, cutoff: float) -> Value:
    """Mark a fit to print each component's share of the variance."""
    parts = with_parts(object, {"cutoff": cutoff, "print.loadings": loadings})
    return set_attr(parts, "class", "summary.princomp")


@method(
    "print.summary.princomp(x, digits = 3L, loadings = x$print.loadings, cutoff = x$cutoff, ...)",
    visible=False,
)
def print_summary_princomp(
    out: Console, x: RList, digits: int, loadings: bool, cutoff: float, dots: Dots
) -> Value:
    """Show each component's share of the variance, and perhaps the loadings."""
    out.line("Importance of components:")
    out.show(matrix(_importance(as_doubles(x["sdev"])), _SHARES, names_of(x["sdev"])), dots)
    if loadings:
        show_loadings(out, x["loadings"], digits, cutoff, dots)
    return x


def show_loadings(out: Console, loadings: Vector, digits: int, cutoff: float, dots: Dots) -> None:
    """A table of loadings in which the small ones are blank."""
    values = as_doubles(loadings)
    texts = string_array(format_numbers(round_decimals(values, digits)))
    texts[np.abs(values) < cutoff] = " " * len(texts[0])
    out.line("\nLoadings:")
    out.show(Character(texts, shape_of(loadings)), dots, quote=False)
