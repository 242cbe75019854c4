"""Where numbers fall among sorted ones."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.sorting import is_sorted
from rlite.estimation.threads import in_blocks

_FEW, _MANY = 40, 4000  # entries in the table, and values to look up
_CROWDED = 4  # entries in one cell


def _guided_search(table: Floats, strictly: bool) -> Callable[[Floats], Indices] | None:
    """A search that starts from a table of equal cells; None if some cell holds many entries."""
    finite, count = table[np.isfinite(table)], 4 * len(table)
    if len(finite) < 2 or not 0 < (scale := count / (finite[-1] - finite[0])) < np.inf:
        return None

    def cells(x: Floats) -> Indices:
        return np.clip((x - finite[0]) * scale, 0, count).astype(np.intp)

    sizes = np.bincount(cells(table), minlength=count + 1)
    before, edges, most = sizes.cumsum() - sizes, np.append(table, np.nan), sizes.max()

    def search(x: Floats) -> Indices:
        passed = before.take(cells(x), mode="clip")
        for _ in range(most):
            passed += x > edges.take(passed) if strictly else x >= edges.take(passed)
        return passed

    return search if most <= _CROWDED else None


def _by_comparing(table: Floats, strictly: bool, x: Floats) -> Indices:
    """Bisection would mostly be wrong guesses of the processor's."""
    passed = np.zeros(len(x), dtype=np.int8)
    for edge in table:
        passed += (x > edge if strictly else x >= edge).view(np.int8)
    return passed.astype(np.int32)


def _in_order(search: Callable[[Floats], Indices], x: Floats) -> Indices:
    """Each search then goes much the way of the one before."""
    order, passed = x.argsort(), np.empty(len(x), np.intp)
    passed[order] = search(x.take(order))
    return passed


def count_up_to(table: Floats, x: Floats, strictly: bool = False) -> Indices:
    """How many of a sorted table are at most each of `x`, or below it; anything for NaN."""
    side: Literal["left", "right"] = "left" if strictly else "right"
    if len(x) < _MANY:
        return table.searchsorted(x, side)
    search: Any = partial(table.searchsorted, side=side)
    if len(table) <= _FEW:
        search = partial(_by_comparing, table, strictly)
    elif len(table) < len(x) / 16 and (guided := _guided_search(table, strictly)):
        search = guided
    elif not is_sorted(x):
        search = partial(_in_order, search)
    return np.concatenate(in_blocks(lambda part: search(x[part]), len(x)))
