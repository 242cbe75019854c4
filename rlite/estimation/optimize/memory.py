"""Sharing work between an objective and its gradient."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from rlite.estimation.arrays import Floats

T = TypeVar("T")


def latest_result(function: Callable[[Floats], T]) -> Callable[[Floats], T]:
    """The function, not run again when it is asked twice in a row about one point."""
    latest: list[Any] = [None, None]

    def at(point: Floats) -> T:
        if (key := point.tobytes()) != latest[0]:
            latest[:] = key, function(point)
        return latest[1]

    return at
