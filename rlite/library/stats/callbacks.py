"""R functions and control lists in the form that the numerical methods take."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np

from rlite.interpreter.repeated import Objectives
from rlite.library.api import Dots, Evaluator, RError, Value, warn
from rlite.runtime.arithmetic import recycle
from rlite.runtime.attributes import is_numeric, names_of
from rlite.runtime.build import make_call, name_attrs, simplest, to_value
from rlite.runtime.code import DOTS, Call, Symbol
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import Array, Double, RList, is_scalar_na, length

Shown = tuple[str, str]  # the function and its argument, as error messages name them


@cache
def _shown_call(name: str, argument: str) -> Call:
    return make_call(name, Symbol(argument), DOTS)


def on_number(r: Evaluator, f: Value, dots: Dots, shown: Shown) -> Callable[[float], Any]:
    """`function(x) f(x, ...)`. While it gives finite floats, no other R code may run."""
    return Objectives(r, dots).add(f, _shown_call(*shown), float, lambda value: value)


def are_finite(x: Array) -> bool:
    """Whether all are finite; one product tells that sooner than a test of each."""
    return math.isfinite(x.dot(x)) or bool(np.isfinite(x).all())


def on_parameters(
    group: Objectives, f: Value, shown: Shown, par: Value, checked: Callable[[Value], Any],
    is_vector: bool = False,
) -> Callable[[Array], Any]:  # fmt: skip
    """An R function as one of a plain array, which it sees with the names of `par`."""
    attrs = name_attrs(names_of(par))
    is_scalar = attrs is None and length(par) == 1
    as_value: Any = np.ndarray.item if is_scalar else lambda x: Double(x.copy(), attrs)
    return group.add(f, _shown_call(*shown), as_value, checked, is_vector)


def per_parameter(given: Array, count: int) -> Array:
    """Bounds or scales, recycled; NA if there are none."""
    if len(given) == 1:
        return given.repeat(count)
    return recycle(given, count) if len(given) else np.full(count, np.nan)


def finite_number(value: Value, method: str, keeps_sign: bool = False) -> float:
    """A function's value for a method that needs a finite one: others become huge."""
    if type(value) is not float:
        if length(value) != 1 or not is_numeric(value):
            raise RError(f"invalid function value in '{method}'")
        value = float(as_doubles(value)[0])
    if math.isfinite(value):
        return value
    if value < 0:
        warn(f"-Inf replaced by {'maximally negative' if keeps_sign else 'maximum positive'} value")
        return -sys.float_info.max if keeps_sign else sys.float_info.max
    kind = "Inf" if value > 0 else "NA" if is_scalar_na(value) else "NA/NaN"
    warn(f"{kind} replaced by maximum positive value")
    return sys.float_info.max


def settings(control: Value, defaults: Mapping[str, Any]) -> Mapping[str, Any]:
    """The defaults, with the named elements of a control list in their place."""
    if control is None or not length(control):
        return defaults
    given = dict(_named_elements(control))
    if unknown := [name for name in given if name not in defaults]:
        warn(f"unknown names in control: {', '.join(unknown)}")
    return {**defaults, **given}


def _named_elements(control: Any) -> list[tuple[str, Value]]:
    control = to_value(control)
    if getattr(control, "names", None) is None:
        raise RError("'control' argument must be a named list")
    items = control.data if isinstance(control, RList) else control.elements()
    pairs = zip(control.names.tolist(), items, strict=True)
    return [(name, simplest(item)) for name, item in pairs if item is not None]
