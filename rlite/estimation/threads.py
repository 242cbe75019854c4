"""Work on long arrays: in blocks, since new memory is slow to touch, and on several cores."""

from __future__ import annotations

import contextvars
import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, TypeVar

import numpy as np

from rlite.estimation.arrays import Floats, Indices

T = TypeVar("T")
U = TypeVar("U")

LONG = 1 << 18  # from this many elements, a pass over them outlasts the start of a thread
_LONG_SUM = 1 << 21  # the same for work as light as adding
BLOCK = 1 << 16
CORES = min(os.cpu_count() or 1, 4)  # beyond that, memory is the limit


def in_threads(function: Callable[[T], U], items: Sequence[T]) -> list[U]:
    """`list(map(function, items))`, for a function that runs no R code."""
    results: list[Any] = [None] * len(items)
    failures: list[Exception] = []
    places = iter(range(len(items)))

    def work() -> None:
        try:
            for place in places:
                results[place] = function(items[place])
        except Exception as failure:
            failures.append(failure)
        finally:
            deque(places, 0)  # after a failure or an interrupt, no thread starts another item

    # The context holds numpy's settings for floating-point errors.
    helpers = [
        threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True)
        for _ in range(min(CORES, len(items)) - 1)
    ]
    for helper in helpers:
        helper.start()
    work()
    for helper in helpers:
        helper.join()
    if failures:
        raise failures[0]
    return results


def in_blocks(function: Callable[[slice], U], count: int, size: int = BLOCK) -> list[U]:
    """A function of each stretch of `count` elements. A stretch fits the processor's cache."""
    parts = [slice(start, start + size) for start in range(0, count, size)]
    return in_threads(function, parts) if count >= LONG else list(map(function, parts))


def mapped(function: Callable[[Floats], Floats], data: Floats) -> Floats:
    """An elementwise function of a flat array of doubles."""
    if len(data) < LONG:
        return function(data)
    result = np.empty(len(data))

    def fill(part: slice) -> None:
        if isinstance(function, np.ufunc):
            function(data[part], out=result[part])
        else:
            result[part] = function(data[part])

    in_blocks(fill, len(data))
    return result


def combined(function: Callable[..., Any], x: Any, y: Any, out: Floats | None = None) -> Floats:
    """An elementwise function of two operands, either of which may be one number for all.

    Only a ufunc may be given `out`.
    """
    count = len(x) if type(y) is float else len(y) if type(x) is float else max(len(x), len(y))
    is_ufunc = type(function) is np.ufunc
    if count < (_LONG_SUM if is_ufunc else LONG):
        return function(x, y) if out is None else function(x, y, out)
    result = np.empty(count) if out is None else out

    def fill(part: slice) -> None:
        operands = [each[part] if np.size(each) > 1 else each for each in (x, y)]
        if is_ufunc:
            function(*operands, result[part])
        else:
            result[part] = function(*operands)

    in_blocks(fill, count, LONG if is_ufunc else BLOCK)
    return result


def gathered(table: Floats, places: Indices, start: int = 0) -> Floats:
    """`table[places - start]`; a place beyond either end stands for that end."""
    if len(places) <= BLOCK:
        return table.take(offsets(places, start), mode="clip")
    result = np.empty(len(places), table.dtype)
    in_blocks(
        lambda part: table.take(offsets(places[part], start), out=result[part], mode="clip"),
        len(places),
    )
    return result


def offsets(keys: Indices, start: int) -> Indices:
    """`keys - start`, of the type that numpy indexes with."""
    result = keys.astype(np.intp)
    if start:
        result -= start
    return result


def tally(keys: Indices, start: int, count: int) -> Indices:
    """How often each of `count` integers from `start` occurs. Lower keys count as the first."""
    if len(keys) > BLOCK and len(keys) > (size := max(BLOCK, 4 * count)):
        parts = (tally(keys[at : at + size], start, count) for at in range(0, len(keys), size))
        return reduce(np.add, parts)
    codes = offsets(keys, start)
    try:
        return np.bincount(codes, None, count)[:count]
    except ValueError:  # some code is negative
        return np.bincount(np.maximum(codes, 0, out=codes), None, count)[:count]
