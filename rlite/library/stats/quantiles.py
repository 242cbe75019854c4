"""Order statistics: quantiles, the median and the spreads made from them."""

from __future__ import annotations

from functools import lru_cache
from typing import Annotated

import numpy as np

from rlite.estimation import descriptive
from rlite.estimation.arrays import EPSILON
from rlite.library.api import (
    Between,
    Doubles,
    Evaluator,
    Missing,
    RError,
    Value,
    builtin,
    generic,
    method,
    option,
)
from rlite.library.base.shapes import length_of, without_fields
from rlite.printing.cells import number_cells
from rlite.runtime.arithmetic import arithmetic
from rlite.runtime.attributes import (
    attr,
    dim_of,
    inherits,
    is_number_like,
    is_object,
    most_attrs,
    names_of,
)
from rlite.runtime.build import boxed, class_attr, doubles, filled, strings
from rlite.runtime.code import Closure
from rlite.runtime.coerce import as_doubles, as_integers, as_logicals
from rlite.runtime.evaluator import current
from rlite.runtime.factors import is_factor
from rlite.runtime.frames import is_frame
from rlite.runtime.values import NA_REAL, Array, Atomic, Character, Double, Integer, Logical, RList

QuantileType = Annotated[int, Between(1, 9)]
_TIME_CLASSES = frozenset(("Date", "POSIXct", "difftime"))
_ROUNDING_SLACK = 100 * EPSILON

generic(__name__, "quantile(x, ...)", strict=True)
generic(__name__, "median(x, na.rm = FALSE, ...)", strict=True)


def present(data: Array) -> Array:
    """The numbers that are neither NA nor NaN."""
    return data.compress(~np.isnan(data)) if Double(data).has_na() else data


@lru_cache(maxsize=64)
def _percent_names(probs: tuple[float, ...], digits: int, mark: str) -> Character:
    if len(probs) >= 100:
        texts = number_cells(np.array(probs) * 100, digits)
    else:
        texts = [
            np.format_float_positional(100 * p, digits, False, False, "-").replace(".", mark)
            for p in probs
        ]
    return strings([f"{text}%" if p == p else "" for p, text in zip(probs, texts, strict=True)])


def _sample_quantiles(
    data: Array, probs: list[float], na_rm: bool, kind: int, fuzz: float | None = None
) -> list[float]:
    values = present(data)
    if not na_rm and values is not data:
        raise RError("missing values and NaN's not allowed if 'na.rm' is FALSE")
    wanted = [min(max(p, 0.0), 1.0) for p in probs if p == p]
    if any(p < -_ROUNDING_SLACK or p > 1 + _ROUNDING_SLACK for p in probs):
        raise RError("'probs' outside [0,1]")
    if not len(values):
        return [NA_REAL] * len(probs)
    found = iter(descriptive.quantiles(values, wanted, kind, fuzz))
    return [next(found) if p == p else NA_REAL for p in probs]


@method(
    "quantile.default(x, probs = c(0, 0.25, 0.5, 0.75, 1), na.rm = FALSE, names = TRUE, type = 7L,"
    " digits = 7, fuzz, ...)",
    aliases=("quantile.POSIXt",),
)
def quantile(
    r: Evaluator,
    x: Value,
    probs: Doubles,
    na_rm: bool,
    names: bool,
    type: QuantileType,
    digits: Annotated[int, Between(1, 22)],
    fuzz: float | None,
) -> Value:
    """The values below which given shares of a sample lie, by any of nine definitions."""
    if is_factor(x):
        if not inherits(x, "ordered"):
            raise RError("(unordered) factors are not allowed")
        if type not in (1, 3):
            raise RError("'type' must be 1 or 3 for ordered factors")
    elif inherits(x, "POSIXlt"):
        x = r.call("as.POSIXct", x)
    elif is_frame(x):
        if not na_rm:
            raise RError("cannot xtfrm data frames")
        x = r.call("as.matrix", x)
    if isinstance(x, (str, Character, RList)):
        raise RError("non-numeric argument to binary operator")
    shares = probs.tolist()
    result: Atomic = doubles(_sample_quantiles(as_doubles(x), shares, na_rm, type, fuzz))
    if is_factor(x):
        result = Integer(as_integers(result))
    attrs = {}
    if names and shares:
        attrs["names"] = _percent_names(tuple(shares), digits, option("OutDec", "."))
    if is_factor(x) or _keeps_class(x):
        return result.replace_attrs(attrs | most_attrs(x))
    return result.replace_attrs(dict(attrs) or None)


def _median_by_methods(r: Evaluator, x: Value, na_rm: bool) -> Value:
    x = x if r.call("names", x) is None else r.call("names<-", x, None)
    if not na_rm and as_logicals(r.call("is.na", x)).any():
        return r.call("[", x, Integer(np.array([Integer.na], dtype=np.int32)))
    ordered = r.call("sort", x)
    count = length_of(ordered)
    if count % 2 or not count:
        return r.call("[", ordered, count // 2 + 1)
    return r.call("mean", r.call("[", ordered, [count // 2, count // 2 + 1]))


@method("median.default(x, na.rm = FALSE, ...)")
def median(r: Evaluator, x: Value, na_rm: bool) -> Value:
    """The middle value of a sample."""
    if type(x) is not Double or x.attrs:
        if x is None:
            return None
        if is_factor(x) or is_frame(x):
            raise RError("need numeric data")
        if not is_number_like(x) or boxed(x).classes not in ((), ("ts",), ("table",)):
            return _median_by_methods(r, x, na_rm)
    data = present(as_doubles(x)) if na_rm else as_doubles(x)
    middle = descriptive.median(data)
    if middle == middle and (type(x) is Double or len(data) % 2 == 0):
        return middle
    if middle != middle and len(data) and present(data) is data:
        return middle  # midway between -Inf and Inf
    cls = boxed(x).plain
    return filled(cls, 1, middle if middle == middle else cls.na)


@builtin("IQR(x, na.rm = FALSE, type = 7)")
def interquartile_range(x: Value, na_rm: bool, type: QuantileType) -> float:
    """The distance between the lower and the upper quartile."""
    lower, upper = _sample_quantiles(as_doubles(without_fields(x)), [0.25, 0.75], na_rm, type)
    return upper - lower


@builtin("mad(x, center = median(x), constant = 1.4826, na.rm = FALSE, low = FALSE, high = FALSE)")
def median_absolute_deviation(
    r: Evaluator,
    x: Value,
    center: Doubles | Missing,
    constant: float,
    na_rm: bool,
    low: bool,
    high: bool,
) -> Value:
    """The median distance from the median, scaled to estimate a normal standard deviation."""
    if low and high:
        raise RError("'low' and 'high' cannot be both TRUE")
    x = without_fields(x)
    data = present(_numbers(x)) if na_rm else _numbers(x)
    if isinstance(center, Missing):
        distances = np.abs(data - descriptive.median(data))
    else:
        distances = np.abs(as_doubles(arithmetic("-", Double(data), Double(center))))
    middle = descriptive.median(distances)
    if middle != middle:
        middle = NA_REAL
    elif (low or high) and len(distances) % 2 == 0:
        middle = np.sort(distances).item(len(distances) // 2 - low)
    if _is_time(x):
        units = attr(x, "units") or ("days" if inherits(x, "Date") else "secs")
        spread = r.call("as.difftime", constant * middle, units=units)
        if not inherits(x, "POSIXct"):
            return spread
        gaps = r.call("-", x, r.call("median", x, na_rm=True))  # whose sizes choose the unit
        return r.call("units<-", spread, attr(gaps, "units"))
    return constant * middle


def _is_time(x: Value) -> bool:
    return is_object(x) and not _TIME_CLASSES.isdisjoint(boxed(x).classes)


def _keeps_class(x: Value) -> bool:
    """Whether order statistics are of the sample's class, as its elements are."""
    if not is_object(x):
        return False
    return _is_time(x) or isinstance(current().find_method("[", boxed(x).classes), Closure)


def _numbers(x: Value) -> Array:
    if x is not None and not is_number_like(x):
        raise RError("need numeric data")
    return as_doubles(x)


@builtin("fivenum(x, na.rm = TRUE)")
def five_numbers(x: Value, na_rm: bool) -> Value:
    """Tukey's summary: minimum, lower hinge, median, upper hinge and maximum."""
    x = current().call("as.matrix", x) if is_frame(x) else x
    data = _numbers(x)
    values = present(data)
    if not len(values) or (not na_rm and values is not data):
        return filled(Logical, 5, Logical.na)
    names = names_of(x)
    if names is not None:
        depths = descriptive.five_numbers(np.arange(len(values), dtype=np.float64))
        names = names[np.argsort(data, kind="stable")[depths.astype(np.intp)]]
    summary = doubles(descriptive.five_numbers(values), names)
    if names is not None and len(dim_of(x) or ()) == 1:
        dimnames = RList([strings(names)], boxed(x).attr("dimnames").attrs)
        kept = class_attr("table") if inherits(x, "table") else None
        return summary.with_attrs({"names": None, "dim": 5, "dimnames": dimnames, "class": kept})
    return summary.with_attrs(most_attrs(x)) if _keeps_class(x) else summary
