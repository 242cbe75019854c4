"""Log-linear models for tables, by iterative proportional fitting."""

from __future__ import annotations

import math
from itertools import combinations
from typing import Any

import numpy as np

from rlite.formula.matrices import like
from rlite.library.api import Doubles, Evaluator, RError, Value, builtin, warn
from rlite.library.base.formatting import format_number
from rlite.runtime.attributes import is_numeric, names_of
from rlite.runtime.build import (
    boxed,
    doubles,
    from_array,
    named_list,
    numbered,
    shape_attrs,
    strings,
)
from rlite.runtime.coerce import as_doubles, as_integers, as_items, as_strings
from rlite.runtime.values import Array, RList

Axes = tuple[int, ...]


def _others(table: Array, kept: Axes) -> Axes:
    return tuple(axis for axis in range(table.ndim) if axis not in kept)


def _fit_margins(
    counts: Array, start: Array, margins: list[Axes], eps: float, limit: int
) -> tuple[Array, int, float]:
    """The fit, the number of cycles, and the largest gap in a margin during the last."""
    observed, fitted, cycle, gap = counts.ravel("F"), start.ravel("F"), 0, math.inf
    fitted = fitted * (observed.sum() / (fitted.sum() or 1))
    targets = []
    for kept in margins:
        shape = counts.sum(_others(counts, kept), keepdims=True).shape
        codes = np.broadcast_to(np.arange(math.prod(shape)).reshape(shape), counts.shape).ravel("F")
        targets.append((codes, np.bincount(codes, observed)))
    while cycle < limit and gap >= eps:
        cycle, gap = cycle + 1, 0.0
        for codes, target in targets:
            present = np.bincount(codes, fitted)  # cell by cell, as the gap that R prints shows
            gap = max(gap, abs(present - target).max())
            fitted = np.where(present[codes] > 0, fitted * target[codes] / present[codes], 0)
    return fitted.reshape(counts.shape, order="F"), cycle, gap


def _effects(fitted: Array, terms: list[Axes], titles: list[str], labels: Any) -> RList:
    rest, effects = np.log(fitted), {}
    value: Value
    for term in terms:
        effect = rest.mean(_others(rest, term), keepdims=True)
        rest, names = rest - effect, [labels and labels[axis] for axis in term]
        if len(term) < 2:
            value = doubles(effect, names[0] if names else None)
        else:
            shape = [fitted.shape[axis] for axis in term]
            value = from_array(
                effect, shape_attrs(shape, names, labels and [titles[a] for a in term])
            )
        effects[".".join(titles[axis] for axis in term) or "(Intercept)"] = value
    return named_list(effects)


def _margin_axes(margin: Value, titles: list[str]) -> list[tuple[int, ...]]:
    """The zero-based dimensions of each margin, which are given by name or number."""
    margins = [
        tuple(as_integers(each) - 1) if is_numeric(each)
        else tuple(titles.index(name) if name in titles else -1 for name in as_strings(each))
        for each in as_items(margin)
    ]  # fmt: skip
    if not all(0 <= axis < len(titles) for kept in margins for axis in kept):
        raise RError("'margin' must contain names or numbers corresponding to 'table'")
    return margins


def _implied_terms(margins: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
    """Every subset of a margin, the intercept first."""
    terms: set[tuple[int, ...]] = {()}
    for kept in margins:
        for size in range(len(kept)):
            terms.update(combinations(sorted(kept), size + 1))
    return sorted(terms, key=lambda term: (len(term), term[::-1]))


@builtin(
    "loglin(table, margin, start = rep(1, length(table)), fit = FALSE, eps = 0.1, iter = 20L,"
    " param = FALSE, print = TRUE)"
)
def loglin(
    r: Evaluator,
    table: Value,
    margin: Value,
    start: Doubles,
    fit: bool,
    eps: float,
    iter: int,
    param: bool,
    print: bool,
) -> dict[str, Any]:
    """Fit a log-linear model that keeps the given margins of a table of counts."""
    vector = boxed(table)
    if vector.dim is None or len(start) != len(vector):
        raise RError("'start' and 'table' must be same length")
    counts = as_doubles(vector).reshape(vector.dim, order="F")
    given = names_of(vector.attr("dimnames"))
    if not (counts >= 0).all():
        raise RError("the counts must be non-negative and not missing")
    titles = numbered(counts.ndim) if given is None else given.tolist()
    margins = _margin_axes(margin, titles)
    fitted, cycles, gap = _fit_margins(
        counts, start.reshape(counts.shape, order="F"), margins or [()], eps, iter
    )
    if gap >= eps:
        warn("algorithm did not converge")
    if print:
        r.out.line(f"{cycles} iterations: deviation {format_number(gap)} ")
    terms = _implied_terms(margins)
    both = counts * fitted > 0
    parameters = sum(math.prod(counts.shape[axis] - 1 for axis in term) for term in terms)
    if given is not None:
        margin = RList([strings(given[list(kept)]) for kept in margins])
    parts = {
        "lrt": 2 * counts[both] @ np.log(counts[both] / fitted[both]),
        "pearson": ((counts - fitted) ** 2 / fitted).sum(),
        "df": float(counts.size - parameters),
        "margin": margin,
    }
    if fit:
        parts["fit"] = like(vector, fitted)
    return {**parts, "param": _effects(fitted, terms, titles, vector.dimnames)} if param else parts
