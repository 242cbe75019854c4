"""Numerical loops in plain Python."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
F = TypeVar("F", bound=Callable[..., Any])


def kernel(cost: Callable[..., float]) -> Callable[[F], F]:
    def wrap(function: Any) -> Any:
        return lambda *args: function(
            *[memoryview(a) if type(a) is np.ndarray else a for a in args]
        )

    return wrap


class Elementwise:
    def __init__(self, function: Callable[..., float]) -> None:
        self.function = function

    def __call__(self, *args: Any, **flags: bool) -> Any:
        def one(*items: Any) -> float:
            return math.nan if any(v != v for v in items) else self.function(*items, **flags)

        if any(isinstance(a, (np.ndarray, list, tuple)) for a in args):
            return np.vectorize(one, otypes=[float])(*args)
        return one(*[a if type(a) is bool else float(a) for a in args])
