"""Regression on the best subsets of predictors."""

from __future__ import annotations

import math
from typing import Annotated, Any, Literal

import numpy as np

from rlite.estimation.blocks import Dense, triangular_factor, upper_triangle
from rlite.estimation.householder import independent_columns
from rlite.estimation.least_squares import solve_factored
from rlite.estimation.regression import subsets
from rlite.formula import frame as frames
from rlite.formula.design import INTERCEPT, Design
from rlite.formula.matrices import as_columns, axis_names
from rlite.library.api import (
    Between,
    Choice,
    Count,
    Doubles,
    Evaluator,
    Integers,
    LazyDots,
    Missing,
    Quoted,
    RError,
    Strings,
    ThisCall,
    Value,
    builtin,
    generic,
    method,
    warn,
)
from rlite.runtime.attributes import is_numeric
from rlite.runtime.build import boxed, doubles, logicals, matrix, named_list, strings
from rlite.runtime.code import Call, Symbol
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.subassign import assign_dollar
from rlite.runtime.values import Array, Character, RList

generic(__name__, "regsubsets(x, ...)")

_SEARCHES = {
    "exhaustive": subsets.exhaustive,
    "backward": subsets.backward,
    "forward": subsets.forward,
    "seqrep": subsets.replacement,
}
_TOLERANCE = 1e-9
_ABSENT = 1e35  # the residual sum of squares of a place that no subset has filled
_MOST_KEPT = 100_000


def _forced(given: Value, names: list[str]) -> Array:
    if given is None:
        return np.zeros(len(names), dtype=bool)
    if isinstance(boxed(given), Character):
        return np.isin(names, as_strings(given))
    if is_numeric(given):
        return np.isin(np.arange(len(names)) + 1, as_integers(given))
    return np.resize(as_integers(given) == 1, len(names))


def _arranged(r: Evaluator, factor: Array, inside: Array, outside: Array) -> tuple[Array, Array]:
    """The columns in working order: forced in, free, forced out, dependent; and which those are."""
    order = np.argsort(outside * 1 - inside, kind="stable")
    pivot, rank = independent_columns(upper_triangle(factor[:, order]), _TOLERANCE)
    if rank < len(order):
        warn(f"{len(order) - rank}  linear dependencies found")
        if (pivot[:rank] != np.arange(rank)).any():
            r.out.line("Reordering variables and trying again:")
    return order[pivot], np.arange(len(order)) >= rank


def _packed(factor: Array, found: list[Any], largest: int, kept: int) -> dict[str, Any]:
    """The best of the subsets for each size, as sums of squares and lists of variables."""
    sums = np.full((largest, kept), _ABSENT)
    variables = np.zeros((largest * (largest + 1) // 2, kept), dtype=np.int32)
    distinct, filled = list({tuple(sorted(subset)) for subset in found if subset}), [0] * largest
    for rss, subset in sorted(zip(subsets.residual_sums(factor, distinct), distinct, strict=True)):
        size = len(subset)
        if (place := filled[size - 1]) < kept:
            sums[size - 1, place], filled[size - 1] = rss, place + 1
            variables[size * (size - 1) // 2 :][:size, place] = [column + 1 for column in subset]
    sizes = {"bound": sums[:, -1], "nvmax": largest, "ress": sums, "ir": largest}
    return {**sizes, "nbest": kept, "lopt": variables, "il": len(variables), "ier": 0}


def _factor_parts(factor: Array, first: int, last: int) -> dict[str, Any]:
    """The factor in Gentleman's form: squared diagonal, unit triangle, and right-hand side."""
    width = factor.shape[1] - 1
    square = np.vstack((factor, np.zeros((width + 1 - len(factor), width + 1))))
    diagonal = square.diagonal()[:width, None]
    unit = np.divide(
        square[:width], diagonal, out=np.zeros((width, width + 1)), where=diagonal != 0
    )
    rss = np.cumsum(square[::-1, -1] ** 2)[::-1][1:]
    above = unit[:, :width][~np.tri(width, dtype=bool)]
    cells = {"nrbar": len(above), "d": diagonal[:, 0] ** 2, "rbar": above, "thetab": unit[:, -1]}
    searched = {"first": first + 1, "last": last, "vorder": np.arange(width) + 1}
    limits = _TOLERANCE * np.linalg.norm(square[:, :width], axis=0)
    return {"np": width, **cells, **searched, "tol": limits, "rss": rss}


def _factor_of(fit: RList) -> Array:
    width = len(as_doubles(fit["d"]))
    unit = np.eye(width, width + 1)
    unit[np.triu_indices(width, 1)], unit[:, -1] = (
        as_doubles(fit["rbar"]),
        as_doubles(fit["thetab"]),
    )
    last = np.append(np.zeros(width), math.sqrt(as_doubles(fit["rss"])[-1]))
    return np.vstack((unit * np.sqrt(as_doubles(fit["d"]))[:, None], last))


def _named_columns(r: Evaluator, x: Value) -> tuple[Array, list[str]]:
    given = r.call("as.matrix", x)
    columns, names = as_columns(given), axis_names(given, 1)
    letters = [chr(ord("a") + i) if i < 26 else str(i) for i in range(columns.shape[1])]
    return columns, letters if names is None else names.tolist()


def _data_factor(x: Array, y: Array, weights: Array | None) -> Array:
    if len(y) != len(x):
        raise RError("y and x different lengths")
    factor = triangular_factor(Dense(x), y[:, None], None if weights is None else np.sqrt(weights))
    if not len(y) or not np.isfinite((factor**2).sum()):
        raise RError("NA/NaN/Inf in foreign function call (arg 3)")
    return factor


def _search(
    method: str, factor: Array, first: int, free: Array, largest: int, kept: int
) -> list[Any]:
    """Subsets of the `first` columns, which are forced in, and some of the `free` ones."""
    if largest <= first:
        return [range(first)] if largest == first else []
    reduced = upper_triangle(factor[first:][:, np.append(free, -1)])
    chosen = [(), *_SEARCHES[method](reduced, largest - first, kept)]
    return [(*range(first), *free[list(subset)].tolist()) for subset in chosen]


@method(
    "regsubsets.default(x, y, weights = NULL, nbest = 1, nvmax = 8, force.in = NULL,"
    " force.out = NULL, intercept = TRUE,"
    ' method = c("exhaustive", "backward", "forward", "seqrep"),'
    " really.big = FALSE, nested = (nbest == 1), ...)",
)
def regsubsets_default(
    r: Evaluator,
    x: Value,
    y: Doubles,
    weights: Doubles | None,
    nbest: Annotated[int, Between(1, _MOST_KEPT)],
    nvmax: Count | None,
    force_in: Value,
    force_out: Value,
    intercept: bool,
    method: Choice,
    really_big: bool,
) -> RList:
    """For each number of predictors, the subsets that give the least residual sum of squares."""
    columns, names = _named_columns(r, x)
    inside, outside = _forced(force_in, names), _forced(force_out, names)
    if (inside & outside).any():
        raise RError("Can't force the same variable in and out")
    if intercept:
        columns, names = np.column_stack((np.ones(len(columns)), columns)), [INTERCEPT, *names]
        inside, outside = np.append(True, inside), np.append(False, outside)
    if method == "exhaustive" and not really_big and (len(names) > 50 or nbest > 40):
        raise RError("Exhaustive search will be S L O W, must specify really.big=T")
    factor = _data_factor(columns, y, weights)
    order, dependent = _arranged(r, factor, inside, outside)
    factor = upper_triangle(factor[:, np.append(order, -1)])
    inside = inside[order]
    outside = outside[order]
    names = [names[i] for i in order]
    rank = int((~dependent).sum())
    first = int((inside & ~dependent).sum())
    free = np.flatnonzero(~(inside | outside) & (~dependent | (method == "forward")))
    largest = min(first + len(free), rank, rank if nvmax is None else nvmax + intercept)
    shown = ["" if name == INTERCEPT else name for name in names]
    parts = {
        **_factor_parts(factor, first, first + len(free)),
        **_packed(factor, _search(method, factor, first, free, largest, nbest), largest, nbest),
        "xnames": names,
        "method": method,
        "force.in": logicals(inside, shown),
        "force.out": logicals(outside, shown),
        "sserr": (factor[rank:, -1] ** 2).sum(),
        "intercept": intercept,
        "lindep": dependent,
        "nullrss": (factor[int(intercept) :, -1] ** 2).sum(),
        "nn": len(y),
    }
    return named_list(parts | ({"reorder": order + 1} if dependent.any() else {}), "regsubsets")


@method("regsubsets.formula(x, data, weights = NULL, ..., subset, na.action)")
def regsubsets_formula(
    r: Evaluator,
    call: ThisCall,
    x: Value,
    data: Value | Missing,
    weights: Quoted,
    dots: LazyDots,
    subset: Quoted | None,
    na_action: Value | Missing,
) -> Value:
    """The best subsets of the columns that a formula gives."""
    frame = frames.model_frame(r, x, data, subset, na_action, {"weights": weights})
    design = Design(frame.attr("terms"), frame)
    first = int(design.intercept)
    columns = matrix(design.array()[:, first:], None, design.names[first:])
    response, given = frames.model_response(frame), frame["(weights)"]
    fit = r.call("regsubsets.default", columns, response, dots, weights=given)
    return assign_dollar(fit, "call", Call(Symbol("regsubsets.formula"), call.args, call.names))


def _models(fit: RList, all_best: bool = True) -> tuple[Array, Array]:
    """Which variables each model has, and its residual sum of squares."""
    sums, variables, rows, rss = fit["ress"].shaped(), fit["lopt"].shaped(), [], []
    width = fit["np"]
    for size in range(fit["first"], len(sums) + 1):
        for place in (sums[size - 1] < _ABSENT).nonzero()[0][: None if all_best else 1]:
            members = variables[size * (size - 1) // 2 :][:size, place]
            rows.append(np.bincount(members - 1, minlength=width))
            rss.append(sums[size - 1, place])
    return np.array(rows, dtype=bool).reshape(-1, width), np.array(rss)


@method(
    "summary.regsubsets(object, all.best = TRUE, matrix = TRUE, matrix.logical = FALSE,"
    " df = NULL, ...)"
)
def summary_regsubsets(
    object: RList, all_best: bool, matrix_: bool, matrix_logical: bool, df: float | None
) -> RList:
    """The variables of each subset, with its R-squared, Mallows's Cp and BIC."""
    which, rss = _models(object, all_best)
    names, first, sizes = as_strings(object["xnames"]), int(object["intercept"]), which.sum(axis=1)
    if object["reorder"] is not None:
        original = as_integers(object["reorder"]).argsort()
        which, names = which[:, original], names[original]
    count, share = object["nn"] if df is None else df, rss / object["nullrss"]
    usable = (as_integers(object["lindep"]) | as_integers(object["force.out"])) == 0
    variance = np.float64(object["sserr"]) / (count - np.count_nonzero(usable))
    labels = [str(size - first) for size in sizes]
    ranks = [place - labels.index(label) + 1 for place, label in enumerate(labels)]
    rows = [f"{label}  ( {rank} )" for label, rank in zip(labels, ranks, strict=True)]
    marks = which if matrix_logical else np.where(which, "*", " ")
    parts = {
        "which": matrix(which, labels, names),
        "rsq": 1 - share,
        "rss": rss,
        "adjr2": 1 - share * (count - first) / (count - sizes),
        "cp": rss / variance - count + 2 * sizes,
        "bic": count * np.log(share) + sizes * math.log(count),
        "outmat": matrix(marks[:, first:], rows, names[first:]) if matrix_ else None,
        "obj": object,
    }
    return named_list(parts, "summary.regsubsets")


@method("print.regsubsets(x, ...)", visible=False)
def print_regsubsets(r: Evaluator, x: RList) -> None:
    """Show the variables and the settings of a search for subsets."""
    first = int(x["intercept"])
    r.out.line("Subset selection object")
    if x["call"] is not None:
        r.out.write("Call: ")
        r.out.show(x["call"])
    r.out.line(f"{x['np'] - first} Variables {' (and intercept)' * first}")
    forced = np.array([as_integers(x[name]) == 1 for name in ("force.in", "force.out")]).T
    r.out.show(matrix(forced[first:], as_strings(x["xnames"])[first:], ("Forced in", "Forced out")))
    r.out.line(f"{x['nbest']} subsets of each size up to {x['nvmax'] - first}")
    name = "'sequential replacement'" if x["method"] == "seqrep" else x["method"]
    r.out.line(f"Selection Algorithm: {name}")


@method("print.summary.regsubsets(x, ...)", visible=False)
def print_summary_regsubsets(r: Evaluator, x: RList) -> None:
    """Show the best subsets, with a star for each of their variables."""
    r.out.show(x["obj"])
    r.out.show(x["outmat"])


@method("coef.regsubsets(object, id, vcov = FALSE, ...)")
def coef_regsubsets(object: RList, id: Integers, vcov: bool) -> Value:
    """The coefficients of the models in some rows of the summary."""
    which, rss = _models(object)
    if ((id < 1) | (id > len(which))).any():
        raise RError("subscript out of bounds")
    factor, results = _factor_of(object), []
    for row in id - 1:
        columns = np.flatnonzero(which[row])
        names = as_strings(object["xnames"])[columns]
        fit = solve_factored(upper_triangle(factor[:, np.append(columns, -1)]), len(columns), 0)
        covariance = fit.inverse @ fit.inverse.T * rss[row] / (object["nn"] - len(columns))
        estimates = doubles(fit.coefficients, names)
        results.append(
            estimates.with_attrs({"vcov": matrix(covariance, names, names) if vcov else None})
        )
    return results[0] if len(results) == 1 else RList(results)


@method("vcov.regsubsets(object, id, ...)")
def vcov_regsubsets(object: RList, id: Integers) -> Value:
    """The covariance matrices of the coefficients of the models in some rows of the summary."""
    found = boxed(coef_regsubsets(object, id, True))
    return RList([each.attr("vcov") for each in found]) if len(id) > 1 else found.attr("vcov")


@builtin(
    'leaps(x, y, wt = NULL, int = TRUE, method = c("Cp", "adjr2", "r2"), nbest = 10, names = NULL,'
    " df = NULL, strictly.compatible = TRUE)",
)
def leaps(
    r: Evaluator,
    x: Value,
    y: Doubles,
    wt: Doubles | None,
    int_: bool,
    method: Literal["Cp", "adjr2", "r2"],
    nbest: Annotated[int, Between(1, _MOST_KEPT)],
    names: Strings | None,
    df: float | None,
    strictly_compatible: bool,
) -> dict[str, Any]:
    """The best subsets of each size of the columns of a matrix, with one criterion."""
    columns, own = _named_columns(r, x)
    if strictly_compatible and columns.shape[1] > 31:
        raise RError("leaps does not allow more than 31 variables; use regsubsets()")
    own = [*"123456789ABCDEFGHIJKLMNOPQRSTUV"][: len(own)] if strictly_compatible else own
    given = matrix(columns, None, own if names is None else names)
    fit = regsubsets_default(r, given, y, wt, nbest, None, None, None, int_, "exhaustive", True)
    if as_integers(fit["lindep"]).any():
        raise RError("leaps requires full-rank design matrix; use regsubsets()")
    summary = summary_regsubsets(fit, True, False, False, df)
    which, (rows, labels) = summary["which"].shaped(), summary["which"].dimnames
    return {
        "which": matrix(which[:, int(int_) :], rows, labels[int(int_) :]),
        "label": strings(labels),
        "size": which.sum(axis=1, dtype=float),
        method: summary[{"Cp": "cp", "r2": "rsq"}.get(method, method)],
    }
