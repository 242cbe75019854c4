"""Variance inflation factors."""

from __future__ import annotations

import numpy as np

from rlite.estimation.hypothesis import regression
from rlite.formula.fits import LinearFit
from rlite.formula.inference import Estimates, estimates_of
from rlite.formula.terms import Terms, read_terms, terms_of
from rlite.library.api import (
    Choice,
    Evaluator,
    RError,
    Value,
    generic,
    method,
    warn,
)
from rlite.runtime.attributes import attr, inherits
from rlite.runtime.build import doubles, matrix
from rlite.runtime.coerce import as_integers
from rlite.runtime.frames import make_frame
from rlite.runtime.values import Array, RList

_GVIF = ("GVIF", "Df", "GVIF^(1/(2*Df))")

generic(__name__, "vif(mod, ...)")


def _inflation_row(estimates: Estimates, chosen: Array, others: Array) -> list[float]:
    factor = regression.variance_inflation(estimates.covariance, chosen, others)
    df = int(chosen.sum())
    return [factor, df, factor ** (1 / (2 * df))]


def _by_predictor(terms: Terms, estimates: Estimates, assign: Array) -> RList:
    """Each predictor together with those that it interacts with."""
    members = [set(terms.members(term)) for term in range(len(terms.labels))]
    predictors = [name for name in terms.variable_labels if any(name in each for each in members)]
    rows, partners, strangers = [], [], []
    for name in predictors:
        circle = set().union(*(each for each in members if name in each))
        chosen = np.isin(assign, [term + 1 for term, each in enumerate(members) if each <= circle])
        rows.append(_inflation_row(estimates, chosen, (assign > 0) & ~chosen))
        partners.append(", ".join(p for p in predictors if p in circle - {name}) or "--  ")
        strangers.append(", ".join(p for p in predictors if p not in circle) or "--  ")
    columns = dict(zip(_GVIF, np.array(rows).T, strict=True))
    return make_frame(
        columns | {"Interacts With": partners, "Other Predictors": strangers}, predictors
    )


@method('vif.default(mod, type = c("terms", "predictor"), ...)')
def vif(r: Evaluator, mod: Value, type: Choice) -> Value:
    """How many times collinearity inflates the variance of each term's coefficients."""
    estimates, terms = estimates_of(r, mod), read_terms(terms_of(mod))
    if np.isnan(estimates.values).any():
        raise RError("there are aliased coefficients in the model")
    assign = (
        LinearFit(mod).assign
        if inherits(mod, "lm")
        else as_integers(attr(r.call("model.matrix", mod), "assign"))
    )
    has_classes = inherits(mod, "multinom") and (extra := len(estimates.values) - len(assign)) > 0
    if has_classes:  # as in car: the first class's terms, against all else, intercepts included
        assign = np.append(np.where(assign, assign, len(assign)), np.full(extra, len(assign)))
    assign = assign[len(assign) - len(estimates.values) :]  # an ordinal model has no intercept
    if has_classes or not terms.intercept:
        warn("No intercept: vifs may not be sensible.")
    if len(terms.labels) < 2:
        raise RError("model contains fewer than 2 terms")
    if type == "predictor":
        r.message("GVIFs computed for predictors")
        return _by_predictor(terms, estimates, assign)
    if max(map(len, terms.codings)) > 1:
        r.message(
            "there are higher-order terms (interactions) in this model\n"
            "consider setting type = 'predictor'; see ?vif"
        )
    masks = [assign == term + 1 for term in range(len(terms.labels))]
    rows = np.array([_inflation_row(estimates, mask, (assign > 0) & ~mask) for mask in masks])
    return (
        doubles(rows[:, 0], terms.labels)
        if rows[:, 1].max() == 1
        else matrix(rows, terms.labels, _GVIF)
    )
