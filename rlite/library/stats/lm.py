"""Fitting linear models."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rlite.estimation.blocks import Chosen, Dense, Rows, is_one_block, times, whole
from rlite.estimation.experiments import is_experiment, refitted
from rlite.estimation.householder import Householder
from rlite.estimation.many_responses import fit_responses
from rlite.formula import frame as frames
from rlite.formula.design import Design
from rlite.formula.fits import Problem, shared_labels
from rlite.formula.matrices import as_columns, axis_labels, axis_names
from rlite.library.api import (
    Dots,
    Doubles,
    Evaluator,
    LazyDots,
    MatchedCall,
    Missing,
    Quoted,
    RError,
    Value,
    builtin,
    warn,
)
from rlite.library.stats.scalars import number
from rlite.runtime.attributes import attr, dim_of
from rlite.runtime.build import (
    argument_labels,
    class_attr,
    doubles,
    integers,
    matrix,
    shape_attrs,
)
from rlite.runtime.code import MISSING
from rlite.runtime.coerce import as_doubles, as_vector
from rlite.runtime.deferred import deferred
from rlite.runtime.factors import is_factor
from rlite.runtime.values import NA_REAL, Array, Attrs, Double, RList, Vector, length

_WEIGHTED_ORDER = ("coefficients", "residuals", "fitted.values", "effects", "weights", "rank")
Parts = dict[str, Any]


def parts_list(parts: Parts, classes: Sequence[str] = ()) -> RList:
    """`named_list`, for parts that are R values already."""
    attrs: Attrs = {"names": argument_labels(tuple(parts))}
    if classes:
        attrs["class"] = class_attr(classes)
    return RList(list(parts.values()), attrs)


def fit_list(parts: Parts, classes: Sequence[str] = ()) -> RList:
    """As `parts_list`, without the parts that are NULL."""
    return parts_list({name: part for name, part in parts.items() if part is not None}, classes)


class Predictors:
    """The design matrix of a fit, from a formula or as a caller gave it."""

    def __init__(self, rows: Rows, names: list[str], attrs: Callable[[], Attrs]) -> None:
        self.rows, self.names, self.attrs = rows, names, attrs

    @classmethod
    def of_design(cls, design: Design) -> Predictors:
        rows = Dense(whole(design)) if is_one_block(design) else design
        return cls(rows, design.names, design.attrs)

    @classmethod
    def of_matrix(cls, x: Value) -> Predictors:
        if (dim := dim_of(x)) is None or len(dim) != 2:
            raise RError("'x' must be a matrix")
        vector = as_vector(x)
        given = axis_names(x, 1)
        names = [f"x{i + 1}" for i in range(dim[1])] if given is None else given.tolist()
        return cls(
            Dense(as_doubles(x).reshape(dim[1], dim[0]).T), names, lambda: dict(vector.attrs or {})
        )

    def cases(self, chosen: Array) -> Predictors:
        """Only the rows where `chosen` is true."""
        kept = Chosen(self.rows, chosen)

        def attrs() -> Attrs:
            rows, columns = (axis_names(Double(np.empty(0), self.attrs()), axis) for axis in (0, 1))
            return shape_attrs(kept.shape, (None if rows is None else rows[chosen], columns))

        return Predictors(kept, self.names, attrs)


def _response_attrs(y: Vector, is_matrix: bool) -> Attrs | None:
    if is_matrix or y.dim is None:
        return y.attrs
    return y.with_attrs({"dim": None, "dimnames": None, "names": axis_labels(y, 0)}).attrs


def _checked_weights(weights: Array) -> Array | None:
    """Which cases have positive weight; None if all do."""
    least = weights.min(initial=1)
    if not least >= 0:
        raise RError("missing or negative weights not allowed")
    return None if least > 0 else weights > 0


def _empty_fit(y: Vector, weights: Array | None, offset: Array | None) -> Parts:
    response = as_doubles(y)
    fitted = 0 * response if offset is None else np.resize(offset, len(response))
    count = len(as_columns(y)) if weights is None else int(np.count_nonzero(weights))
    return {
        "coefficients": doubles([]),
        "residuals": Double(response - fitted, y.attrs),
        "fitted.values": Double(fitted, y.attrs),
        "weights": None if weights is None else Double(weights),
        "rank": 0,
        "df.residual": count,
    }


def fit_linear(
    x: Predictors,
    y: Vector,
    weights: Array | None = None,
    offset: Array | None = None,
    tol: float = 1e-7,
    singular_ok: bool = True,
    assign: Value = None,
    is_stratum: bool = False,
) -> Parts:
    """The components that `lm.fit` and `lm.wfit` return.

    A stratum of a small experiment is fitted as the whole would be.
    """
    response, count = as_columns(y), x.rows.shape[0]
    if not count:
        raise RError("0 (non-NA) cases")
    if len(response) != count or (weights is not None and len(weights) != count):
        raise RError("incompatible dimensions")
    used = None if weights is None else _checked_weights(weights)
    if not x.names:
        return _empty_fit(y, weights, offset)
    if used is not None and not used.any():
        unknown = doubles([NA_REAL] * len(x.names))
        return _empty_fit(doubles([]), np.empty(0), None) | {"coefficients": unknown}
    target = response if offset is None else response - offset.reshape((count, -1), order="F")
    cases, fitted_y, fitted_weights = x, target, weights
    if used is not None and weights is not None:
        cases, fitted_y, fitted_weights = x.cases(used), target[used], weights[used]
    solution, residuals = fit_responses(cases.rows, fitted_y, fitted_weights, tol)
    if weights is None and (is_stratum or is_experiment(x.rows, target)):
        solution, residuals = refitted(x.rows, target, solution, residuals)
    if solution.rank < len(x.names) and not singular_ok:
        raise RError("singular fit encountered")
    if used is not None:
        residuals, of_used = target - times(x.rows, solution.coefficients), residuals
        residuals[used] = of_used
    estimates = solution.coefficients
    if solution.rank < len(estimates):
        estimates = estimates.copy()
        estimates[solution.pivot[solution.rank :]] = NA_REAL
    is_matrix = response.shape[1] > 1
    responses = axis_labels(y, 1) if is_matrix else None
    attrs = _response_attrs(y, is_matrix)

    def fitted() -> Array:
        return (response - residuals).ravel(order="F")

    later = Problem(cases.rows, fitted_y, fitted_weights, solution, tol)
    parts = {
        "coefficients": matrix(estimates, x.names, responses) if is_matrix
        else Double(estimates.ravel(), {"names": shared_labels(tuple(x.names))}),
        "residuals": Double(residuals.ravel(order="F"), attrs),
        "effects": later.effects(x.names, responses),
        "rank": solution.rank,
        "fitted.values": deferred(Double, response.size, fitted, attrs) if is_matrix
        else Double(fitted(), attrs),
    }  # fmt: skip
    if weights is not None:
        parts["weights"] = Double(weights)
        parts = {name: parts[name] for name in _WEIGHTED_ORDER}
    df = cases.rows.shape[0] - solution.rank
    return {**parts, "assign": assign, "qr": later.qr(cases.attrs), "df.residual": df}


def numeric_response(frame: RList) -> Vector:
    response = frames.named_response(frame)
    if response is None:
        raise RError("incompatible dimensions")
    if is_factor(response):
        warn('using type = "numeric" with a factor response will be ignored')
        warn("‘-’ not meaningful for factors")
        return response.with_attrs({"class": None, "levels": None})
    return response


def fit_frame(
    frame: RList,
    call: Value,
    contrasts: Value = None,
    tol: float = 1e-7,
    singular_ok: bool = True,
    keep_x: bool = False,
) -> Parts:
    """The components of an `lm`, from its model frame."""
    terms, response = frame.attr("terms"), numeric_response(frame)
    offset, design = frames.model_offset(frame), Design(terms, frame, contrasts)
    if offset is not None and len(offset) not in (design.rows, len(response)):
        raise RError(
            f"number of offsets is {len(offset)}, should equal {design.rows}"
            " (number of observations)"
        )
    x, weights = Predictors.of_design(design), frames.model_weights(frame)
    parts = fit_linear(x, response, weights, offset, tol, singular_ok, integers(design.assign))
    parts["na.action"] = frame.attr("na.action")
    parts["offset"] = None if offset is None else Double(offset)
    parts["contrasts"] = design.contrasts
    parts["xlevels"] = design.levels()
    parts |= {"call": call, "terms": terms, "model": frame}
    return {**parts, "x": design.matrix()} if keep_x else parts


def lm_classes(parts: Parts) -> tuple[str, ...]:
    return ("lm",) if dim_of(parts["residuals"]) is None else ("mlm", "lm")


def _tolerance(r: Evaluator, dots: Dots) -> float:
    """The `tol` among the further arguments of `lm`; the others are reported."""
    if not len(dots):
        return 1e-7
    if others := [f"‘{name or ''}’" for name, _ in dots.items() if name != "tol"]:
        plural = "s" * (len(others) > 1)
        warn(f"extra argument{plural} {', '.join(others)} will be disregarded")
    return number(dots.get("tol", 1e-7))


@builtin(
    'lm(formula, data, subset, weights, na.action, method = "qr", model = TRUE, x = FALSE,'
    " y = FALSE, qr = TRUE, singular.ok = TRUE, contrasts = NULL, offset, ...)"
)
def lm(
    r: Evaluator,
    call: MatchedCall,
    formula: Value | Missing,
    data: Value | Missing,
    subset: Quoted | None,
    weights: Quoted | None,
    na_action: Value | Missing,
    method: str,
    model: bool,
    x: bool,
    y: bool,
    qr: bool,
    singular_ok: bool,
    contrasts: Value,
    offset: Quoted | None,
    dots: LazyDots,
) -> RList:
    """Fit a linear model by least squares."""
    extras = {"weights": weights, "offset": offset}
    formula = data if formula is MISSING else formula
    frame = frames.model_frame(r, formula, data, subset, na_action, extras, True)
    if method == "model.frame":
        return frame
    if method != "qr":
        warn(f"method = '{method}' is not supported. Using 'qr'")
    parts = fit_frame(frame, call, contrasts, _tolerance(r, dots), singular_ok, x)
    if y:
        parts["y"] = frames.named_response(frame)
    if not model:
        del parts["model"]
    if not qr:
        parts["qr"] = None
    return fit_list(parts, lm_classes(parts))


@builtin('lm.wfit(x, y, w, offset = NULL, method = "qr", tol = 1e-07, singular.ok = TRUE, ...)')
def lm_wfit(
    x: Value, y: Vector, w: Doubles | None, offset: Doubles | None, tol: float, singular_ok: bool
) -> RList:
    """Weighted least squares on a design matrix."""
    parts = fit_linear(Predictors.of_matrix(x), y, w, offset, tol, singular_ok, attr(x, "assign"))
    return parts_list(parts)


@builtin('lm.fit(x, y, offset = NULL, method = "qr", tol = 1e-07, singular.ok = TRUE, ...)')
def lm_fit(x: Value, y: Vector, offset: Doubles | None, tol: float, singular_ok: bool) -> RList:
    """Least squares on a design matrix."""
    return lm_wfit(x, y, None, offset, tol, singular_ok)


@builtin(".lm.fit(x, y, tol = 1e-07)")
def bare_lm_fit(x: Value, y: Vector, tol: float) -> RList:
    """Least squares on a design matrix, with no names and the coefficients in pivoted order."""
    rows, response = Predictors.of_matrix(x).rows, as_columns(y)
    if len(response) != rows.shape[0]:
        raise RError("dimensions of 'x' and 'y' do not match")
    solution, residuals = fit_responses(rows, response, None, tol)
    later, pivot = Problem(rows, response, None, solution, tol), solution.pivot
    estimates = solution.coefficients[pivot]

    def on_demand(size: int, part: Callable[[Householder], Array], attrs: Attrs | None) -> Double:
        return deferred(Double, size, lambda: part(later.householder).ravel(order="F"), attrs)

    return parts_list({
        "qr": on_demand(length(x), lambda qr: qr.qr, as_vector(x).attrs),
        "coefficients": matrix(estimates) if response.shape[1] > 1 else Double(estimates.ravel()),
        "residuals": Double(residuals.ravel(order="F"), y.attrs),
        "effects": on_demand(len(y), lambda qr: qr.qty(response), y.attrs),
        "rank": solution.rank,
        "pivot": integers(pivot + 1),
        "qraux": on_demand(len(pivot), lambda qr: qr.qraux, None),
        "tol": tol,
        "pivoted": pivot.tolist() != list(range(len(pivot))),
    })  # fmt: skip
