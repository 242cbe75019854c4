"""Fitting support vector machines."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlite.estimation.learning import support_vectors as engine
from rlite.estimation.learning.support_vectors import KERNELS, ONE_CLASS, TYPES, Machine, Settings
from rlite.formula.frame import model_frame, model_response, predictor_levels, readings
from rlite.formula.terms import read_terms
from rlite.library.api import (
    Count,
    Dots,
    Evaluator,
    Lazy,
    Logicals,
    MatchedCall,
    Missing,
    Quoted,
    RError,
    Value,
    generic,
    method,
    warn,
)
from rlite.library.base.linear_algebra import axis_names
from rlite.library.base.matrices import as_matrix
from rlite.library.base.scaling import scale_default
from rlite.library.e1071.svm_prediction import (
    PARAMETERS,
    case_names,
    full_design,
    predictions_of,
    scaled_columns,
)
from rlite.library.stats.matrix_arguments import partial_choice, real_matrix
from rlite.runtime.attributes import attr, is_number_like, is_numeric, names_of, set_attr
from rlite.runtime.build import doubles, matrix, named_list, strings
from rlite.runtime.coerce import as_doubles
from rlite.runtime.factors import as_factor, is_factor, levels_of
from rlite.runtime.language import called
from rlite.runtime.seed import random_stream
from rlite.runtime.subassign import with_parts
from rlite.runtime.values import Array, RList, Vector, length

generic(__name__, "svm(x, ...)")


def _scaling(cells: Array, names: Any) -> RList:
    scaled = scale_default(matrix(cells, None, names), True, True)
    return named_list({name: attr(scaled, name) for name in ("scaled:center", "scaled:scale")})


def _columns_to_scale(cells: Array, names: Array | None, scale: Array) -> Array:
    chosen = np.resize(scale == 1, cells.shape[1])
    if len(constant := np.flatnonzero(chosen & (np.ptp(cells, axis=0) == 0))):
        listed = " and ".join(f"‘{f'X{i + 1}' if names is None else names[i]}’" for i in constant)
        warn(f"Variable(s) {listed} constant. Cannot scale data.")
        chosen[:] = False
    return chosen


def _response(y: Value, kind: int, rows: int) -> tuple[Array, Array | None]:
    """Numbers, with classes counted from 1, and the classes' names."""
    if kind == ONE_CLASS:
        return np.ones(rows), None
    if length(y) != rows:
        raise RError("x and y don't match.")
    if kind > ONE_CLASS:
        if not is_number_like(y):
            raise RError("Need numeric dependent variable for regression.")
        return as_doubles(y), None
    factor = as_factor(y)
    return as_doubles(factor), levels_of(factor)


class _Training(NamedTuple):
    """The complete cases, and how they are to be scaled."""

    cells: Array
    target: Array
    rows: Array
    columns: Array | None
    levels: Array | None
    chosen: Array
    x_scale: RList | None
    y_scale: RList | None


def _training_data(x: Vector, y: Value, kind: int, scale: Array) -> _Training:
    cells, names = real_matrix(x), axis_names(x, 1)
    target, levels = _response(y, kind, len(cells))
    kept = np.flatnonzero(~np.isnan(cells).any(axis=1) & ~np.isnan(target))
    cells, target = cells[kept], target[kept]
    if not cells.size:
        raise RError("no complete cases to fit")
    chosen, x_scale = _columns_to_scale(cells, names, scale), None
    if chosen.any():
        x_scale = _scaling(cells[:, chosen], None if names is None else names[chosen])
    y_scale = _scaling(target[:, None], None) if x_scale and kind > ONE_CLASS else None
    return _Training(cells, target, case_names(x)[kept], names, levels, chosen, x_scale, y_scale)


def _machine_parts(machine: Machine, settings: Settings, data: _Training) -> dict[str, Any]:
    return {
        "type": float(settings.type),
        "kernel": float(settings.kernel),
        **{name: getattr(settings, name) for name in PARAMETERS},
        "sparse": False,
        "scaled": data.chosen,
        "x.scale": data.x_scale,
        "y.scale": data.y_scale,
        "nclasses": len(machine.counts),
        "levels": data.levels,
        "tot.nSV": len(machine.rows),
        "nSV": machine.counts,
        "labels": machine.counts if data.levels is None else machine.labels,
        "SV": matrix(machine.vectors, data.rows[machine.rows], data.columns),
        "index": machine.rows + 1,
        "rho": machine.rho,
        **dict.fromkeys(("compprob", "probA", "probB", "sigma")),
        "coefs": machine.coefficients,
        "na.action": None,
        "xlevels": None,
    }


def _class_weights(given: Value, y: Array, levels: Array | None) -> dict[int, float] | None:
    if given is None or levels is None:
        return None
    if given == "inverse":
        return {code: 1 / np.count_nonzero(y == code) for code in set(y.astype(int).tolist())}
    names, known = names_of(given), levels.tolist()
    if names is None or not set(names) <= set(known):
        raise RError("At least one level name is missing or misspelled.")
    return {known.index(name) + 1: w for name, w in zip(names, as_doubles(given), strict=True)}


def _cross_validation(
    r: Evaluator, x: Array, y: Array, settings: Settings, parts: int, spread: float
) -> dict[str, Any]:
    if parts > len(y):
        raise RError("‘cross’ cannot exceed the number of observations!")
    splits, predicted = engine.folds(len(y), parts, random_stream(r).uniform), np.zeros(len(y))
    for kept, held in splits:
        machine = engine.train(x[kept], y[kept], settings)
        decisions = engine.decision_values(machine, x[held], settings)
        predicted[held] = engine.predictions(machine, decisions, settings)
    scores = (
        ((predicted - y) * spread) ** 2 if settings.type > ONE_CLASS else 100.0 * (predicted == y)
    )
    each = [scores[held].mean() for _, held in splits]
    if settings.type <= ONE_CLASS:
        return {"accuracies": each, "tot.accuracy": scores.mean()}
    return {
        "MSE": each,
        "tot.MSE": scores.mean(),
        "scorrcoeff": np.corrcoef(predicted, y)[0, 1] ** 2,
    }


@method(
    'svm.default(x, y = NULL, scale = TRUE, type = NULL, kernel = "radial", degree = 3, gamma,'
    " coef0 = 0, cost = 1, nu = 0.5, class.weights = NULL, cachesize = 40, tolerance = 0.001,"
    " epsilon = 0.1, shrinking = TRUE, cross = 0, probability = FALSE, fitted = TRUE, ...,"
    " subset = NULL, na.action = na.omit)",
    ignore=("cachesize",),
)
def svm_default(
    r: Evaluator,
    call: MatchedCall,
    x: Value,
    y: Value,
    scale: Logicals,
    type: str | None,
    kernel: str,
    degree: float,
    gamma: float | None,
    coef0: float,
    cost: float,
    nu: float,
    class_weights: Value,
    tolerance: float,
    epsilon: float,
    shrinking: bool,
    cross: Count,
    probability: bool,
    fitted: bool,
    subset: Value,
) -> RList:
    """A support vector machine: it classifies a factor, and regresses a number."""
    default = TYPES[ONE_CLASS if y is None else 0 if is_factor(y) else ONE_CLASS + 1]
    kind = TYPES.index(partial_choice(type or default, TYPES, "type specification"))
    shape = KERNELS.index(partial_choice(kernel, KERNELS, "kernel specification"))
    if subset is not None:
        x, y = r.call("[", as_matrix(x), subset, True, drop=False), r.call("[", y, subset)
    data = _training_data(as_matrix(x), y, kind, scale)
    gamma = 1 / data.cells.shape[1] if gamma is None else gamma
    weights = _class_weights(class_weights, data.target, data.levels)
    settings = Settings(
        kind, shape, cost, degree, gamma, coef0, nu, epsilon, tolerance, shrinking, weights
    )
    inputs = scaled_columns(data.cells, data.chosen, data.x_scale)
    outputs = scaled_columns(data.target[:, None], np.array([0]), data.y_scale)[:, 0]
    machine = engine.train(inputs, outputs, settings)
    parts = {"call": call, **_machine_parts(machine, settings, data), "compprob": probability}
    if probability and kind < ONE_CLASS:
        uniform = random_stream(r).uniform
        parts["probA"], parts["probB"] = engine.calibrate(
            inputs, outputs, machine.labels, settings, uniform
        ).T
    if cross:
        spread = 1.0 if data.y_scale is None else as_doubles(data.y_scale.data[1])[0]
        parts |= _cross_validation(r, inputs, outputs, settings, cross, spread)
    if fitted:
        predicted = predictions_of(named_list(parts), data.cells, data.rows, True, False)
        parts["fitted"] = predicted.with_attrs({"decision.values": None})
        parts["decision.values"] = predicted.attr("decision.values")
        if kind > ONE_CLASS:
            parts["residuals"] = doubles(data.target - predicted.data, data.rows)
    return named_list(parts, "svm")


@method("svm.formula(formula, data = NULL, ..., subset, na.action = na.omit, scale = TRUE)")
def svm_formula(
    r: Evaluator,
    call: MatchedCall,
    formula: Value,
    data: Lazy | Missing,
    dots: Dots,
    subset: Quoted | None,
    na_action: Value,
    scale: Logicals,
) -> Value:
    """A support vector machine for a formula's response; the columns of factors are not scaled."""
    frame = model_frame(r, formula, readings(r, data)[-1], subset, na_action)
    terms = frame.attr("terms")
    design, codings = full_design(terms, frame), read_terms(terms).codings
    if len(scale) == 1:
        is_plain = [all(is_numeric(frame.data[place]) for place, _ in term) for term in codings]
        scale = np.array([scale[0] == 1 and is_plain[term - 1] for term in design.assign])
    fit = r.call("svm.default", design.matrix(), model_response(frame), dots, scale=scale)
    about = {"call": called(call, "svm"), "xlevels": predictor_levels(terms, frame), "terms": terms}
    omitted = {} if frame.attr("na.action") is None else {"na.action": frame.attr("na.action")}
    return set_attr(with_parts(fit, about | omitted), "class", strings(["svm.formula", "svm"]))
