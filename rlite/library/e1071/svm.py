"""Fitting support vector machines, and predicting from them."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.learning import support_vectors as engine
from rlite.estimation.learning.support_vectors import KERNELS, ONE_CLASS, TYPES, Machine, Settings
from rlite.formula.design import Design
from rlite.formula.frame import model_frame, model_response, prediction_frame, predictor_levels
from rlite.formula.terms import delete_response, read_terms
from rlite.library.api import (
    MISSING,
    Count,
    Dots,
    Evaluator,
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
from rlite.library.base.margins import scale_default
from rlite.library.base.matrices import as_matrix
from rlite.library.base.shapes import extents
from rlite.library.stats.clustering import numbered
from rlite.library.stats.components import called, with_parts
from rlite.library.stats.distances import partial_choice, real_matrix
from rlite.runtime.attributes import attr, is_number_like, is_numeric, names_of, set_attr
from rlite.runtime.build import doubles, logicals, matrix, named_list, strings
from rlite.runtime.coerce import as_doubles, as_integers, as_logicals, as_strings
from rlite.runtime.factors import as_factor, is_factor, levels_of, make_factor
from rlite.runtime.frames import row_names
from rlite.runtime.seed import random_stream
from rlite.runtime.values import Array, RList, Vector, length

_PARAMETERS = ("cost", "degree", "gamma", "coef0", "nu", "epsilon")

generic(__name__, "svm(x, ...)")


def _scaling(cells: Array, names: Any) -> RList:
    scaled = scale_default(matrix(cells, None, names), True, True)
    return named_list({name: attr(scaled, name) for name in ("scaled:center", "scaled:scale")})


def _scaled(cells: Array, chosen: Array, scaling: RList | None) -> Array:
    if scaling is None:
        return cells
    result = cells.copy()
    result[:, chosen] = (cells[:, chosen] - as_doubles(scaling.data[0])) / as_doubles(
        scaling.data[1]
    )
    return result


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
    " epsilon = 0.1, shrinking = TRUE, cross = 0, probability = FALSE, fitted = TRUE, ..., subset,"
    " na.action = na.omit)",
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
) -> RList:
    """A support vector machine: it classifies a factor, and regresses a number."""
    array = as_matrix(x)
    cells, names = real_matrix(array), axis_names(array, 1)
    default = TYPES[ONE_CLASS if y is None else 0 if is_factor(y) else ONE_CLASS + 1]
    kind = TYPES.index(partial_choice(type or default, TYPES, "type specification"))
    target, levels = _response(y, kind, len(cells))
    kept = np.flatnonzero(~np.isnan(cells).any(axis=1) & ~np.isnan(target))
    rows = case_names(array)[kept]
    cells, target = cells[kept], target[kept]
    if not cells.size:
        raise RError("no complete cases to fit")
    chosen = _columns_to_scale(cells, names, scale)
    x_scale = (
        _scaling(cells[:, chosen], None if names is None else names[chosen])
        if chosen.any()
        else None
    )
    y_scale = _scaling(target[:, None], None) if x_scale and kind > ONE_CLASS else None
    inputs, outputs = (
        _scaled(cells, chosen, x_scale),
        _scaled(target[:, None], np.array([0]), y_scale)[:, 0],
    )
    shape = KERNELS.index(partial_choice(kernel, KERNELS, "kernel specification"))
    gamma = 1 / cells.shape[1] if gamma is None else gamma
    weights = _class_weights(class_weights, target, levels)
    settings = Settings(
        kind, shape, cost, degree, gamma, coef0, nu, epsilon, tolerance, shrinking, weights
    )
    machine, sigmoids = engine.train(inputs, outputs, settings), [None, None]
    if probability and kind < ONE_CLASS:
        uniform = random_stream(r).uniform
        sigmoids = list(engine.calibrate(inputs, outputs, machine.labels, settings, uniform).T)
    parts = {
        "call": call,
        "type": float(kind),
        "kernel": float(shape),
        **{name: getattr(settings, name) for name in _PARAMETERS},
        "sparse": False,
        "scaled": chosen,
        "x.scale": x_scale,
        "y.scale": y_scale,
        "nclasses": len(machine.counts),
        "levels": levels,
        "tot.nSV": len(machine.index),
        "nSV": machine.counts,
        "labels": machine.labels if levels is not None else machine.counts,
        "SV": matrix(machine.vectors, rows[machine.index], names),
        "index": machine.index + 1,
        "rho": machine.rho,
        "compprob": probability,
        "probA": sigmoids[0],
        "probB": sigmoids[1],
        "sigma": None,
        "coefs": machine.coefficients,
        "na.action": None,
    }
    if cross:
        spread = 1.0 if y_scale is None else as_doubles(y_scale.data[1])[0]
        parts |= _cross_validation(r, inputs, outputs, settings, cross, spread)
    if fitted:
        predicted = _predict(named_list(parts), cells, rows, True, False)
        parts["fitted"] = predicted.with_attrs({"decision.values": None})
        parts["decision.values"] = predicted.attr("decision.values")
        if kind > ONE_CLASS:
            parts["residuals"] = doubles(target - predicted.data, rows)
    return named_list(parts, "svm")


def case_names(x: Vector) -> Array:
    names = axis_names(x, 0)
    return strings(numbered((x.dim or (0,))[0])).data if names is None else names


def _design(terms: Value, frame: RList) -> Design:
    return Design(set_attr(terms, "intercept", 0), frame)


@method("svm.formula(formula, data = NULL, ..., subset, na.action = na.omit, scale = TRUE)")
def svm_formula(
    r: Evaluator,
    call: MatchedCall,
    formula: Value,
    data: Value,
    dots: Dots,
    subset: Quoted | None,
    na_action: Value,
    scale: Logicals,
) -> Value:
    """A support vector machine for a formula's response; the columns of factors are not scaled."""
    frame = model_frame(r, formula, data, subset, na_action)
    terms = frame.attr("terms")
    design, codings = _design(terms, frame), read_terms(terms).codings
    if len(scale) == 1:
        is_plain = [all(is_numeric(frame.data[place]) for place, _ in term) for term in codings]
        scale = np.array([scale[0] == 1 and is_plain[term - 1] for term in design.assign])
    fit = r.call("svm.default", design.matrix(), model_response(frame), dots, scale=scale)
    about = {"call": called(call, "svm"), "xlevels": predictor_levels(terms, frame), "terms": terms}
    omitted = {} if frame.attr("na.action") is None else {"na.action": frame.attr("na.action")}
    return set_attr(with_parts(fit, about | omitted), "class", strings(["svm.formula", "svm"]))


def _read_machine(fit: RList) -> tuple[Machine, Settings]:
    index, counts, labels = (as_integers(fit[name]) for name in ("index", "nSV", "labels"))
    vectors, coefficients = real_matrix(fit["SV"]), real_matrix(fit["coefs"])
    kind, shape = (int(as_doubles(fit[name])[0]) for name in ("type", "kernel"))
    settings = Settings(kind, shape, *(as_doubles(fit[name])[0] for name in _PARAMETERS))
    return Machine(
        vectors, index - 1, coefficients, as_doubles(fit["rho"]), counts, labels
    ), settings


def _predict(
    fit: RList, cells: Array, rows: Any, with_decisions: bool, with_chances: bool
) -> Vector:
    machine, settings = _read_machine(fit)
    if cells.shape[1] != machine.vectors.shape[1]:
        raise RError("test data does not match model !")
    inputs = _scaled(cells, as_logicals(fit["scaled"]) == 1, fit["x.scale"])
    decisions = engine.decision_values(machine, inputs, settings)
    predicted, titles = engine.predictions(machine, decisions, settings), ["/"]
    result: Vector
    chances = None
    if settings.type < ONE_CLASS:
        levels = as_strings(fit["levels"])
        classes = levels[machine.labels - 1]
        titles = [f"{classes[i]}/{classes[j]}" for i, j in engine.class_pairs(len(classes))]
        if with_chances:
            sigmoids = np.column_stack((as_doubles(fit["probA"]), as_doubles(fit["probB"])))
            shares = engine.probabilities(decisions, sigmoids, len(classes))
            predicted, chances = (
                machine.labels[shares.argmax(axis=1)],
                matrix(shares, rows, classes),
            )
        result = make_factor(predicted - 1, levels, names=rows)
    elif settings.type == ONE_CLASS:
        result = logicals(predicted > 0, rows)
    else:
        centre, spread = map(as_doubles, fit["y.scale"] or (0.0, 1.0))
        result = doubles(predicted * spread + centre, rows)
    values = matrix(decisions, rows, titles) if with_decisions else None
    return result.with_attrs({"decision.values": values, "probabilities": chances})


@method(
    "predict.svm(object, newdata, decision.values = FALSE, probability = FALSE, ...,"
    " na.action = na.omit)"
)
def predict_svm(
    r: Evaluator,
    object: RList,
    newdata: Value | Missing,
    decision_values: bool,
    probability: bool,
    na_action: Value,
) -> Value:
    """The class or value of new rows; those with missing values are left out."""
    if newdata is MISSING:
        return r.call("fitted", object)
    if probability and object["probA"] is None:
        warn(
            "SVM has not been trained using `probability = TRUE`,"
            " probabilities not available for predictions."
        )
        probability = False
    if object["terms"] is not None:
        terms = delete_response(object["terms"])
        frame = prediction_frame(
            terms, r.call("as.data.frame", newdata), object["xlevels"], na_action
        )
        cells, rows, omitted = (
            _design(terms, frame).array(),
            row_names(frame),
            frame.attr("na.action"),
        )
    else:
        array = as_matrix(newdata)
        array = (
            r.call("t", array) if extents(newdata) is None and object["SV"].dim[1] > 1 else array
        )
        array = r.call(na_action, matrix(real_matrix(array), case_names(array)))
        cells, rows, omitted = (
            real_matrix(array),
            strings(case_names(array)),
            array.attr("na.action"),
        )
    result = _predict(object, cells, rows, decision_values, probability)
    return result if omitted is None else r.call("napredict", omitted, result)
