"""Dividing numbers into intervals."""

from __future__ import annotations

import itertools
import math
from functools import lru_cache

import numpy as np

from rlite.estimation.searching import count_up_to
from rlite.library.api import Count, Doubles, Lazy, RError, Value, builtin, generic, method, option
from rlite.library.base.factors import relabelled
from rlite.library.base.shapes import without_fields
from rlite.runtime.attributes import is_numeric, label_strings
from rlite.runtime.build import strings
from rlite.runtime.coerce import as_doubles
from rlite.runtime.factors import make_factor
from rlite.runtime.values import NA_INTEGER, Array, Character, Double, Integer, length

_MOST_INTERVALS = 10**7

generic(__name__, "cut(x, ...)")


def bin_codes(x: Array, breaks: Array, right: bool, include_lowest: bool) -> Array:
    """The zero-based interval between sorted breaks that holds each number, or -1."""
    codes = count_up_to(breaks, x, right)
    codes -= 1
    codes[codes == len(breaks) - 1] = -1
    if include_lowest:
        codes[x == breaks[0 if right else -1]] = 0 if right else len(breaks) - 2
    return codes


def _even_breaks(x: Array, count: float) -> Array:
    if not count >= 2:
        raise RError("invalid number of intervals")
    if count > _MOST_INTERVALS:
        raise RError(f"'breaks' asks for {count:g} intervals, but the limit is {_MOST_INTERVALS:g}")
    low, high = np.fmin.reduce(x, initial=np.inf), np.fmax.reduce(x, initial=-np.inf)
    if not np.isfinite(high - low):
        raise RError("'from' must be a finite number")
    margin = (high - low or abs(low) or 1) / 1000
    if high == low:
        return np.linspace(low - margin, high + margin, int(count + 1))
    breaks = np.linspace(low, high, int(count + 1))
    breaks[[0, -1]] = low - margin, high + margin
    return breaks


def _break_text(edge: float, digits: int, point: str, is_open_below: bool) -> str:
    if math.isinf(edge):
        # R pads the two infinities to one width.
        return "-Inf" if edge < 0 else " Inf" if is_open_below else "Inf"
    return f"{edge + 0:.{digits}g}".replace(".", point)


@lru_cache(maxsize=8)
def _interval_labels(
    breaks: tuple[float, ...], right: bool, include_lowest: bool, digits: int, point: str
) -> Character:
    for shown in range(digits, max(digits, 12) + 1):
        texts = [_break_text(edge, shown, point, breaks[0] == -math.inf) for edge in breaks]
        if len(set(texts)) == len(texts):
            break
    else:
        return strings([f"Range_{number}" for number in range(1, len(breaks))])
    pattern = "({},{}]" if right else "[{},{})"
    labels = [pattern.format(*pair) for pair in itertools.pairwise(texts)]
    if include_lowest:
        end = 0 if right else -1
        labels[end] = f"[{labels[end][1:-1]}]"
    return strings(labels)


@method(
    "cut.default(x, breaks, labels = NULL, include.lowest = FALSE, right = TRUE, dig.lab = 3L,"
    " ordered_result = FALSE, ...)"
)
def cut(
    x: Value,
    breaks: Doubles,
    labels: Value,
    include_lowest: bool,
    right: bool,
    dig_lab: Count,
    ordered_result: bool,
) -> Integer:
    """A factor that says which interval each number falls in."""
    if not is_numeric(x):
        raise RError("'x' must be numeric")
    data = as_doubles(x)
    edges = _even_breaks(data, breaks[0]) if len(breaks) == 1 else breaks
    if is_disordered := np.count_nonzero(edges[1:] > edges[:-1]) < len(edges) - 1:
        edges = np.sort(edges[~np.isnan(edges)])
    if len(edges) < 2:
        raise RError("invalid number of intervals")
    if is_disordered and (edges[1:] == edges[:-1]).any():
        raise RError("'breaks' are not unique")
    codes = bin_codes(data, edges, right, include_lowest)
    if labels is False:
        return Integer(make_factor(codes, None).data)
    if labels is None:
        point = option("OutDec", ".")
        texts = _interval_labels(tuple(edges.tolist()), right, include_lowest, dig_lab, point)
        return make_factor(codes, texts, ordered_result)
    if length(labels) != len(edges) - 1:
        raise RError("number of intervals and length of 'labels' differ")
    return relabelled(make_factor(codes, None), label_strings(labels), ordered_result)


@builtin(".bincode(x, breaks, right = TRUE, include.lowest = FALSE)")
def bincode(x: Doubles, breaks: Doubles, right: bool, include_lowest: bool) -> Integer:
    """The number of the interval that each value falls in."""
    if len(breaks) < 2 or not (breaks[1:] >= breaks[:-1]).all():
        raise RError("'breaks' is not sorted")
    return Integer(make_factor(bin_codes(x, breaks, right, include_lowest), None).data)


@builtin(
    "findInterval(x, vec, rightmost.closed = FALSE, all.inside = FALSE, left.open = FALSE,"
    " checkSorted = TRUE, checkNA = TRUE)",
    ignore=("checkSorted", "checkNA"),
)
def find_interval(
    x: Lazy, vec: Value, rightmost_closed: bool, all_inside: bool, left_open: bool
) -> Value:
    """For each value, how many of the sorted breakpoints it has reached."""
    breaks = as_doubles(without_fields(vec))
    if Double(breaks).has_na() or np.count_nonzero(breaks[1:] < breaks[:-1]):
        raise RError("'vec' must be sorted non-decreasingly and not contain NAs")
    numbers = as_doubles(without_fields(x.force()))  # R evaluates `vec` first
    found = count_up_to(breaks, numbers, left_open).astype(np.int32)
    if rightmost_closed and len(breaks):
        found[numbers == breaks[0 if left_open else -1]] = 1 if left_open else len(breaks) - 1
    if all_inside:
        found = np.clip(found, 1, len(breaks) - 1)
    if Double(numbers).has_na():
        found[np.isnan(numbers)] = NA_INTEGER
    return Integer(found)
