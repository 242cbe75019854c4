"""Predicting from support vector machines."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.learning import support_vectors as engine
from rlite.estimation.learning.support_vectors import ONE_CLASS, Machine, Settings
from rlite.formula.design import Design
from rlite.formula.frame import prediction_frame
from rlite.formula.terms import delete_response
from rlite.library.api import (
    MISSING,
    Evaluator,
    Missing,
    RError,
    Value,
    method,
    warn,
)
from rlite.library.base.linear_algebra import axis_names
from rlite.library.base.matrices import as_matrix
from rlite.library.base.shapes import extents
from rlite.library.stats.matrix_arguments import real_matrix
from rlite.runtime.attributes import set_attr
from rlite.runtime.build import doubles, labels, logicals, matrix, numbered, strings
from rlite.runtime.coerce import as_doubles, as_integers, as_logicals, as_strings
from rlite.runtime.factors import make_factor
from rlite.runtime.frames import row_names
from rlite.runtime.values import Array, Atomic, RList, Vector

PARAMETERS = ("cost", "degree", "gamma", "coef0", "nu", "epsilon")


def scaled_columns(cells: Array, chosen: Array, scaling: RList | None) -> Array:
    if scaling is None:
        return cells
    result = cells.copy()
    result[:, chosen] = (cells[:, chosen] - as_doubles(scaling.data[0])) / as_doubles(
        scaling.data[1]
    )
    return result


def case_names(x: Vector) -> Array:
    names = axis_names(x, 0)
    return strings(numbered((x.dim or (0,))[0])).data if names is None else names


def full_design(terms: Value, frame: RList) -> Design:
    return Design(set_attr(terms, "intercept", 0), frame)


def _read_machine(fit: RList) -> tuple[Machine, Settings]:
    index, counts, classes = (as_integers(fit[name]) for name in ("index", "nSV", "labels"))
    vectors, coefficients = real_matrix(fit["SV"]), real_matrix(fit["coefs"])
    kind, shape = (int(as_doubles(fit[name])[0]) for name in ("type", "kernel"))
    settings = Settings(kind, shape, *(as_doubles(fit[name])[0] for name in PARAMETERS))
    return Machine(
        vectors, index - 1, coefficients, as_doubles(fit["rho"]), counts, classes
    ), settings


def predictions_of(
    fit: RList, cells: Array, rows: Any, with_decisions: bool, with_chances: bool
) -> Vector:
    machine, settings = _read_machine(fit)
    if cells.shape[1] != machine.vectors.shape[1]:
        raise RError("test data does not match model !")
    inputs = scaled_columns(cells, as_logicals(fit["scaled"]) == 1, fit["x.scale"])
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
        result = make_factor(predicted - 1, levels).with_attrs({"names": labels(rows)})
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
        if isinstance(newdata, Atomic) and extents(newdata) and axis_names(newdata, 1) is None:
            newdata = r.call("colnames<-", newdata, r.call("all.vars", terms))
        frame = prediction_frame(
            terms, r.call("as.data.frame", newdata), object["xlevels"], na_action
        )
        cells, rows, omitted = (
            full_design(terms, frame).array(),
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
    result = predictions_of(object, cells, rows, decision_values, probability)
    return result if omitted is None else r.call("napredict", omitted, result)
