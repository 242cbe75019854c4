"""Tables from formulas, their margins, and the test of independence that summarises them."""

from __future__ import annotations

import math
from functools import reduce
from typing import Any

import numpy as np

from rlite.estimation.distributions import pchisq
from rlite.formula.frame import model_frame, readings
from rlite.interpreter.parameters import to_function
from rlite.library.api import (
    MISSING,
    Count,
    Evaluator,
    Lazy,
    MatchedCall,
    Missing,
    Promise,
    Quoted,
    RError,
    Value,
    builtin,
    method,
)
from rlite.library.base.factors import observed_factor
from rlite.library.base.groups import cell_codes
from rlite.library.base.table_margins import margin_axes
from rlite.library.base.tables import count_cells, table_factor, titles_of
from rlite.runtime.attributes import attr, dim_of, inherits, label_strings, names_of
from rlite.runtime.build import class_attr, from_array, named_list, shape_attrs
from rlite.runtime.code import Call, Function, Symbol
from rlite.runtime.coerce import as_doubles, as_integers
from rlite.runtime.factors import is_factor
from rlite.runtime.values import Array, Character, Double, Integer, RList, Vector


def _summed_cells(
    response: Vector, groups: list[Integer], titles: list[str], na_rm: bool
) -> Vector:
    if is_factor(response):
        raise RError("‘sum’ not meaningful for factors")
    if isinstance(response, Character):
        raise RError("invalid 'type' (character) of argument")
    codes, shape = cell_codes(groups)
    levels = [group.attr("levels") for group in groups]
    values = (
        as_doubles(response).reshape(len(codes), -1, order="F") if len(codes) else np.empty((0, 1))
    )
    values = np.where(np.isnan(values), 0, values) if na_rm else values
    size = math.prod(shape) + 1
    sums = Double(np.concatenate([np.bincount(codes + 1, c, size)[1:] for c in values.T]))
    if len(response.dim or ()) == 2:
        shape, titles = [*shape, values.shape[1]], [*titles, ""]
        given = (response.dimnames or [None, None])[1]
        names = [""] * values.shape[1] if given is None else given.tolist()
        levels.append([name or f"V{place}" for place, name in enumerate(names, start=1)])
    result = sums if isinstance(response, Double) else Integer(as_integers(sums))
    return result.replace_attrs(shape_attrs(shape, levels, titles))


@builtin(
    "xtabs(formula = ~., data = parent.frame(), subset, sparse = FALSE, na.action, na.rm = FALSE,"
    " addNA = FALSE, exclude = if (!addNA) c(NA, NaN), drop.unused.levels = FALSE)"
)
def cross_tabulate(
    r: Evaluator,
    call: MatchedCall,
    formula: Value,
    data: Lazy | Missing,
    subset: Quoted | None,
    na_action: Value | Missing,
    na_rm: bool,
    addna: bool,
    exclude: Value | Missing,
    drop_unused_levels: bool,
) -> Value:
    """A table of the factors on a formula's right side, that counts cases or adds up its left."""
    cases = None if data is MISSING else readings(r, data, 3)[-1]
    if inherits(cases, "table") or dim_of(cases):
        cases = r.call("as.data.frame", cases)
    na_action = r.find_function("na.pass") if na_action is MISSING else na_action
    frame = model_frame(r, formula, cases, subset, na_action)
    terms, items = frame.attr("terms"), frame.items()
    if (as_integers(attr(terms, "order")) > 1).any():
        raise RError("interactions are not allowed")
    response = items.pop(0)[1] if as_integers(attr(terms, "response"))[0] else None
    if not items:
        raise RError("nothing to tabulate")
    excluded = None if exclude is MISSING else set(label_strings(exclude).tolist())
    groups = [
        table_factor(
            observed_factor(x) if drop_unused_levels else x,
            excluded,
            "ifany" if addna else "no",
        )
        for _, x in items
    ]
    titles = [name for name, _ in items]
    result = (
        count_cells(groups, titles)
        if response is None
        else _summed_cells(response, groups, titles, na_rm)
    )
    return result.with_attrs({"class": class_attr(("xtabs", "table")), "call": call})


def _named_functions(r: Evaluator, value: Value, expr: Value) -> list[tuple[str, Function]]:
    """The functions for one margin, each with its label."""
    if not isinstance(value, RList):
        label = expr.name if isinstance(expr, Symbol) else value if isinstance(value, str) else ""
        return [(label, to_function(value, r.global_env))]
    written = (
        expr.args
        if isinstance(expr, Call) and len(expr.args) == len(value)
        else [None] * len(value)
    )
    return [
        (name or label, function)
        for (name, item), each in zip(value.items(), written, strict=True)
        for label, function in _named_functions(r, item, each)
    ]


def _margin_functions(r: Evaluator, fun: Promise, count: int) -> list[list[tuple[str, Function]]]:
    value, expr = fun.force(), fun.expr
    if not isinstance(value, RList) or count == 1 or len(value) == 1:
        return [_named_functions(r, value, expr)] * count
    if len(value) != count:
        raise RError(
            f"length of FUN, {len(value)},\n does not match the length of the margins, {count}"
        )
    written = expr.args if isinstance(expr, Call) and len(expr.args) == count else [None] * count
    return [
        [
            (name or label if not isinstance(item, RList) else label, f)
            for label, f in _named_functions(r, item, each)
        ]
        for (name, item), each in zip(value.items(), written, strict=True)
    ]


def _margin(r: Evaluator, values: Array, axis: int, function: Function) -> Array:
    if not values.size or function is r.find_function("sum"):
        return np.add.reduce(values, axis, np.longdouble, keepdims=True).astype(np.float64)
    return np.apply_along_axis(
        lambda line: as_doubles(r.call(function, line.copy()))[:1], axis, values
    )


@builtin("addmargins(A, margin = seq_along(dim(A)), FUN = sum, quiet = FALSE)")
def add_margins(r: Evaluator, a: Vector, margin: Value, fun: Lazy | Missing, quiet: bool) -> Value:
    """A table with sums, or other statistics, added along its dimensions."""
    if a.dim is None:
        raise RError("'A' must be an array or table")
    axes = margin_axes(a, margin)
    if isinstance(fun, Missing):
        functions = [[("Sum", r.find_function("sum"))]] * len(axes)
    else:
        functions = _margin_functions(r, fun, len(axes))
    values = as_doubles(a).reshape(a.dim, order="F")
    dimnames = [
        None if names is None else names.tolist() for names in a.dimnames or [None] * len(a.dim)
    ]
    for axis, labelled in zip(axes, functions, strict=True):
        added = [_margin(r, values, axis, function) for _, function in labelled]
        values = np.concatenate([values, *added], axis)
        dimnames[axis] = (dimnames[axis] or [""] * a.dim[axis]) + [
            name or f"Margin {axis + 1}.{k + 1}" for k, (name, _) in enumerate(labelled)
        ]
    if not quiet and fun is not MISSING and len(axes) > 1:
        r.out.line("Margins computed over dimensions\nin the following order:")
        r.out.lines(f"{k + 1}: {titles_of(a)[axis]}" for k, axis in enumerate(axes))
    attrs = shape_attrs(values.shape, dimnames, names_of(a.attr("dimnames")))
    if inherits(a, "table"):
        attrs["class"] = class_attr(["table", *["matrix"] * (values.ndim == 2), "array"])
    return from_array(values, attrs)


@method("summary.table(object, ...)")
def summary_table(object: Vector) -> RList:
    """The number of cases in a table, and Pearson's test that its factors are independent."""
    counts = as_doubles(object).reshape(object.dim or -1, order="F")
    total, every = counts.sum(), range(counts.ndim)
    result: dict[str, Any] = {"n.vars": len(object.dim or ())}
    result["n.cases"] = int(total) if isinstance(object, Integer) and total == total else total
    if counts.ndim > 1:
        shares = [counts.sum(tuple(k for k in every if k != axis)) / total for axis in every]
        expected = total * reduce(np.multiply.outer, shares)
        statistic = ((counts - expected) ** 2 / expected).sum()
        degrees = float(counts.size - 1 - sum(counts.shape) + counts.ndim)
        result |= {
            "statistic": statistic,
            "parameter": degrees,
            "approx.ok": bool((expected >= 5).all()),
            "p.value": pchisq(statistic, degrees, lower=False),
            "call": object.attr("call"),
        }
    return named_list(result, "summary.table")


@method('print.summary.table(x, digits = max(1L, getOption("digits") - 3L), ...)', visible=False)
def print_table_summary(r: Evaluator, x: RList, digits: Count) -> Value:
    """Show the summary of a table."""
    if x["call"] is not None:
        r.out.write("Call: ")
        r.out.show(x["call"])
    r.call(
        "cat", "Number of cases in table:", x["n.cases"], "\nNumber of factors:", x["n.vars"], "\n"
    )
    if "statistic" in x:
        places = np.fmax(0, digits - np.log10(x["statistic"] or 1))
        statistic = r.call("format", r.call("round", x["statistic"], places))
        p_value = r.call("format.pval", x["p.value"], digits=digits, eps=0.0)
        r.out.line("Test for independence of all factors:")
        r.out.line(f"\tChisq = {statistic}, df = {x['parameter']:.0f}, p-value = {p_value}")
        if not x["approx.ok"]:
            r.out.line("\tChi-squared approximation may be incorrect")
    return x
