"""The response of a designed experiment split by term and stratum, and errors of contrasts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from rlite.estimation.householder import Householder
from rlite.formula.design import INTERCEPT
from rlite.formula.fits import LinearFit
from rlite.formula.matrices import as_columns, axis_names
from rlite.formula.qr import qr_of
from rlite.library.api import (
    Doubles,
    Evaluator,
    Lazy,
    RError,
    Value,
    builtin,
    generic,
    method,
)
from rlite.runtime.attributes import inherits, names_of
from rlite.runtime.build import (
    doubles,
    integers,
    matrix,
    strings,
)
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import as_environment, row_names
from rlite.runtime.values import Array, RList

generic(__name__, "se.contrast(object, ...)")
generic(__name__, "proj(object, ...)")


def projections(fit: LinearFit) -> dict[str, Array]:
    """The part of the response that each term explains after the terms before it."""
    if not fit.rank:
        return {}
    labels, terms = [INTERCEPT, *fit.terms.labels], fit.assign[fit.kept]
    present = np.flatnonzero(np.bincount(terms))
    is_own = present[:, None] == terms
    if problem := fit.experiment:
        qr = problem.householder
        parts = qr.qy(np.eye(len(problem.y), fit.rank) * qr.qty(problem.y[:, 0])[: fit.rank])
        shares = np.array([parts[:, own].dot(np.ones(own.sum())) for own in is_own])
    else:
        effects = is_own * fit.basis_effects[:, 0]
        shares = np.hstack([block for _, block in fit.basis_blocks(effects)])
    if (weights := fit.weights) is not None:
        shares /= np.sqrt(weights[weights > 0])
    return {labels[term]: share for term, share in zip(present, shares, strict=True)}


def _projection_table(fit: LinearFit, columns: dict[str, Array], rows: Any) -> Any:
    terms = fit.assign[fit.kept] if fit.rank else np.empty(0)
    df = [*np.unique(terms, return_counts=True)[1], fit.df][: len(columns)]
    table = matrix(np.array(list(columns.values())).T, rows, list(columns))
    return table.with_attrs({"df": integers(df, list(columns))})


def _with_residuals(fit: LinearFit) -> dict[str, Array]:
    return projections(fit) | ({"Residuals": fit.residuals} if fit.df else {})


@method("proj.lm(object, onedf = FALSE, unweighted.scale = FALSE, ...)")
def proj_lm(r: Evaluator, object: RList) -> Value:
    """The response split into a column for each term, and the residuals."""
    fit = LinearFit(object)
    scale = 1 if fit.weights is None else np.sqrt(fit.weights)
    columns = {label: column * scale for label, column in _with_residuals(fit).items()}
    table = _projection_table(fit, columns, names_of(fit["residuals"]))
    return table.with_attrs({"formula": r.call("formula", object), "onedf": False})


def strata_of(x: RList) -> Iterator[tuple[LinearFit, slice]]:
    """The fit in each stratum, and its rows among the rotated cases."""
    start = 0
    for fit in map(LinearFit, x):
        yield fit, slice(start, start := start + len(fit.residuals))


def unrotated(qr: Householder, rows: slice, values: Array) -> Array:
    """The values for the cases that correspond to those of one stratum."""
    rotated = np.zeros(len(qr.qr))
    rotated[rows] = values
    return qr.qy(rotated)


@method("proj.aovlist(object, onedf = FALSE, unweighted.scale = FALSE, ...)")
def proj_aovlist(r: Evaluator, object: RList) -> Value:
    """The response split by stratum, and within each by term."""
    qr, cases = qr_of(object.attr("error.qr")), row_names(r.call("model.frame", object))
    tables = []
    for fit, rows in strata_of(object):
        columns = {name: unrotated(qr, rows, each) for name, each in _with_residuals(fit).items()}
        tables.append(_projection_table(fit, columns, cases).with_attrs({"onedf": False}))
    return RList(
        tables, {"names": object.attr("names"), "class": strings(("aovprojlist", "listof"))}
    )


def _contrast_variances(fit: LinearFit, weights: Array) -> Array:
    return (fit.householder.qty(weights)[: fit.rank] ** 2) * fit.rss / fit.df


def _stratified_variances(x: RList, weights: Array) -> Array:
    """Each term's part in the variances of contrasts, from the last stratum that estimates it."""
    rotated, parts = qr_of(x.attr("error.qr")).qty(weights), {}
    shares = efficiencies_of(list(map(LinearFit, x)))
    for (fit, rows), efficiencies in zip(strata_of(x), shares, strict=True):
        for label in efficiencies.keys() - {INTERCEPT}:
            own = fit.assign[fit.kept] == fit.terms.labels.index(label) + 1
            block = abs(fit.factor[:, : fit.rank][np.ix_(own, own)])
            if efficiencies[label] < 1 - 1e-8 and np.triu(block, 1).sum() > 1e-8 * block.trace():
                raise RError("non-orthogonal contrasts would give an incorrect answer")
            variances = _contrast_variances(fit, rotated[rows])[own].sum(axis=0)
            parts[label] = variances / efficiencies[label] ** 2
    return np.array([parts[label] for label in sorted(parts)])


@method(
    "se.contrast.aov(object, contrast.obj, coef, data = NULL, ...)",
    aliases=("se.contrast.aovlist",),
)
def se_contrast(
    r: Evaluator, object: RList, contrast_obj: Lazy, coef: Doubles | None, data: Value
) -> Value:
    """The standard errors of contrasts: columns of weights, or a list of groups with `coef`."""
    scope = contrast_obj.env or r.global_env
    given = (
        r.eval(contrast_obj.expr, as_environment(data, scope))
        if isinstance(data, RList)
        else contrast_obj.force()
    )
    if isinstance(given, RList):
        groups = np.array(list(map(as_doubles, given))).T
        coef = np.pad([-1.0, 1.0], (0, max(len(given) - 2, 0))) if coef is None else coef
        if len(coef) != len(given) or abs(coef.sum()) > 1e-8:
            raise RError("'coef' must define a contrast, i.e., sum to 0")
        weights, names = (groups / groups.sum(axis=0) @ coef)[:, None], None
    else:
        weights, names = as_columns(given), axis_names(given, 1)
        if (abs(weights.sum(axis=0)) > 1e-8).any():
            raise RError("columns of 'contrast.obj' must define a contrast (sum to zero)")
        names = (
            np.array([f"Contrast {i + 1}" for i in range(weights.shape[1])])
            if names is None
            else names
        )
    has_strata = inherits(object, "aovlist")
    if len(weights) != len(qr_of(object.attr("error.qr") or LinearFit(object).qr).qr):
        raise RError("'contrast.obj' must have a row for each case")
    parts = (
        _stratified_variances(object, weights) if has_strata
        else _contrast_variances(LinearFit(object), weights)
    )  # fmt: skip
    return doubles(np.sqrt(parts.sum(axis=0)), names)


def efficiencies_of(fits: list[LinearFit]) -> list[dict[str, float]]:
    """For each stratum, its share of the information on each term."""
    information = []
    for fit in fits:
        labels, terms = (
            [INTERCEPT, *fit.terms.labels],
            fit.assign[fit.kept] if fit.rank else np.empty(0, dtype=int),
        )
        squares = fit.factor.diagonal() ** 2
        information.append(
            {labels[t]: squares[terms == t][0] for t in dict.fromkeys(terms.tolist())}
        )
    return [
        {
            label: own / sum(other.get(label, 0) for other in information)
            for label, own in each.items()
        }
        for each in information
    ]


@builtin("eff.aovlist(aovlist)")
def eff_aovlist(aovlist: RList) -> Value:
    """The share of the information on each term that each stratum has."""
    fits = list(map(LinearFit, aovlist))
    strata = dict(zip(as_strings(aovlist.attr("names")), efficiencies_of(fits), strict=True))
    strata = {name: each for name, each in strata.items() if each and name != INTERCEPT}
    labels = fits[0].terms.labels
    shares = [[each.get(label, 0.0) for label in labels] for each in strata.values()]
    return matrix(np.array(shares), list(strata), labels)
