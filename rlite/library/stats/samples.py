"""The samples that a test is given: as vectors, as groups, or by a formula."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from rlite.estimation.extremes import present
from rlite.formula.frame import model_frame, readings
from rlite.library.api import (
    MISSING,
    Dots,
    Evaluator,
    Lazy,
    Missing,
    Promise,
    Quoted,
    RError,
    Value,
    generic,
    method,
)
from rlite.library.stats.data_names import data_name
from rlite.library.stats.htest import with_parts
from rlite.runtime.attributes import dim_of, inherits, is_number_like, is_numeric, is_object
from rlite.runtime.build import boxed, from_array, make_call
from rlite.runtime.code import Call
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.evaluator import current
from rlite.runtime.factors import as_factor, drop_unused_levels, factor_codes, levels_of
from rlite.runtime.frames import is_frame, take_column_rows
from rlite.runtime.values import Array, Character, Double, Integer, RList, length

FormulaTest = Callable[[Evaluator, str, RList, Dots], Any]
_NOT_NUMBERS = ("factor", "Date", "POSIXt")


def numbers(x: Value, name: str = "x") -> Array:
    """The values of a numeric or logical vector, matrix or data frame."""
    if type(x) is Double and not x.attrs:
        return x.data
    if is_frame(x):
        x = current().call("as.matrix", x)
    if x is not None and not is_number_like(x):
        raise RError(f"'{name}' must be numeric")
    return as_doubles(x)


def strictly_numbers(x: Value, complaint: str) -> Array:
    """The values of a vector for which `is.numeric` holds."""
    if type(x) is Double and not x.attrs:
        return x.data
    if not is_numeric(x) or any(inherits(x, kind) for kind in _NOT_NUMBERS):
        raise RError(complaint)
    return as_doubles(x)


def single_number(value: Value, name: str) -> float:
    if type(value) is not float:
        value = (
            as_doubles(value).item(0) if length(value) == 1 and is_number_like(value) else math.nan
        )
    if value != value:
        raise RError(f"'{name}' must be a single number")
    return value


def complete_pairs(x: Array, y: Array) -> tuple[Array, Array]:
    if len(x) != len(y):
        raise RError("'x' and 'y' must have the same length")
    if math.isfinite(x.dot(y)):
        return x, y
    kept = ~(np.isnan(x) | np.isnan(y))
    return x[kept], y[kept]


def used_factor(x: Value) -> Integer:
    """`factor(x)`."""
    return drop_unused_levels(as_factor(x))


def split_by(x: Array, groups: Integer) -> list[Array]:
    """The values at each level of a factor."""
    codes, count = factor_codes(groups), length(groups.attr("levels"))
    if len(x) != len(codes):
        raise RError("'x' and 'g' must have the same length")
    ends = np.bincount(codes + 1, minlength=count + 1).cumsum().tolist()
    ordered = x[codes.astype(np.min_scalar_type(-count - 1)).argsort(kind="stable")]
    return [ordered[start:end] for start, end in pairwise(ends)]


def several_samples(
    x: Promise, g: Promise | None, read: Callable[[Value], Array] = numbers
) -> tuple[list[Array], Character]:
    """The samples in a list, or in a vector with a grouping, and what to call the data."""
    values = x.force()
    if isinstance(values, RList):
        if len(values) < 2:
            raise RError("'x' must be a list with at least 2 elements")
        samples = [present(read(item)) for item in values.data]
        if not all(map(len, samples)):
            raise RError("all groups must contain data")
        return samples, data_name(x)
    if g is None:
        raise RError('argument "g" is missing, with no default')
    samples = [s for s in map(present, split_by(read(values), as_factor(g.force()))) if len(s)]
    if len(samples) < 2:
        raise RError("all observations are in the same group")
    return samples, data_name(x, g)


def frame_of(
    r: Evaluator, formula: Value, given: Promise | Missing, subset: Value, na_action: Value
) -> RList:
    data = readings(r, given)[-1]
    if dim_of(data) is not None and not is_object(data):
        data = r.call("as.data.frame", data)
    return model_frame(r, formula, data, subset, na_action)


def frame_name(frame: RList, joint: str = " by ") -> str:
    return joint.join(as_strings(frame.attr("names")))


def formula_test(
    module: str, name: str, run: FormulaTest, first: str = "x", keeps_na: bool = False
) -> None:
    """Declare the generic `name` and its formula method, which hands a model frame to `run`."""
    generic(module, f"{name}({first}, ...)")

    def from_formula(
        r: Evaluator,
        formula: Value,
        data: Lazy | Missing,
        subset: Quoted | None,
        na_action: Value | Missing,
        dots: Dots,
    ) -> Any:
        """The test on the variables of a formula, which are looked for in `data` first."""
        if not isinstance(formula, Call) or len(formula.args) != (1 if name == "cor.test" else 2):
            raise RError("'formula' missing or incorrect")
        right = formula.args[-1]
        if first == "y":  # groups | blocks
            if not isinstance(right, Call) or right.head != "|":
                raise RError("incorrect specification for 'formula'")
            both = make_call("+", *right.args)
            formula = Call(formula.function, (formula.args[0], both), None, formula.attrs)
        action = "na.pass" if keeps_na and na_action is MISSING else na_action
        return run(r, name, frame_of(r, formula, data, subset, action), dots)

    na_formal = "na.action = na.pass" if keeps_na else "na.action"
    method(f"{name}.formula(formula, data, subset, {na_formal}, ...)", module=module)(from_formula)


def two_levels(frame: RList) -> list[str]:
    return list(levels_of(used_factor(frame.data[1])))


def by_two_groups(r: Evaluator, name: str, frame: RList, dots: Dots) -> RList:
    if len(frame) != 2:
        raise RError("'formula' missing or incorrect")
    groups = used_factor(frame.data[1])
    if len(levels_of(groups)) != 2:
        raise RError("grouping factor must have exactly 2 levels")
    x, y = (take_column_rows(frame.data[0], (groups.data == code).nonzero()[0]) for code in (1, 2))
    return with_parts(r.call(name, dots, x=x, y=y), data_name=frame_name(frame))


def by_one_or_two_groups(r: Evaluator, name: str, frame: RList, dots: Dots) -> RList:
    """For `response ~ group`, `response ~ 1` and `Pair(x, y) ~ 1`."""
    if any(label and "paired".startswith(label) for label, _ in dots.items()):
        raise RError("cannot use 'paired' in formula method")
    if len(frame) != 1:
        return by_two_groups(r, name, frame, dots)
    if inherits(response := frame.data[0], "Pair"):
        x, y = map(from_array, boxed(response).shaped().T)
        test = r.call(name, dots, x=x, y=y, paired=True)
    else:
        test = r.call(name, dots, x=response)
    return with_parts(test, data_name=frame_name(frame))


def by_groups(r: Evaluator, name: str, frame: RList, dots: Dots) -> RList:
    if len(frame) != 2:
        raise RError("'formula' should be of the form response ~ group")
    return with_parts(r.call(name, *frame.data), data_name=frame_name(frame))


def by_columns(r: Evaluator, name: str, frame: RList, dots: Dots) -> RList:
    """For a test that takes the formula's variables as they are: two, or three with blocks."""
    if len(frame) != (2 if name == "cor.test" else 3):
        raise RError("invalid formula")
    return with_parts(r.call(name, *frame.data, dots), data_name=frame_name(frame, " and "))
