"""Sharing work on long arrays between cores. numpy lets other threads run while it works."""

from __future__ import annotations

import contextvars
import os
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from rlite.estimation.arrays import Floats

T = TypeVar("T")
U = TypeVar("U")

LONG = 1 << 18  # from this many elements, a pass over them outlasts the start of a thread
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


def in_blocks(function: Callable[[slice], U], count: int, size: int = 1 << 16) -> list[U]:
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
