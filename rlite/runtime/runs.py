"""A list of many short vectors, kept as one long vector until something needs its elements."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from rlite.runtime.deferred import deferred
from rlite.runtime.values import Array, Atomic, Attrs, RList, Value


class Runs:
    """Stretches of `sizes` elements that follow each other in a vector with no attributes."""

    def __init__(self, joined: Atomic, sizes: Array) -> None:
        self.joined, self.sizes = joined, sizes
        self.bounds = np.append(0, sizes.cumsum())

    def look_plain(self, function: Value) -> bool:
        """Whether a function that is given each part can see no attribute of it."""
        return True

    def stretches(self, data: Array, start: int, stop: int) -> Iterable[Array]:
        bounds, sizes = self.bounds[start : stop + 1], self.sizes[start:stop]
        if len(sizes) and sizes[0] and (sizes == sizes[0]).all():
            return data[bounds[0] : bounds[-1]].reshape(len(sizes), -1)
        return (data[begin:end] for begin, end in pairwise(bounds.tolist()))

    def parts(self, start: int, stop: int) -> Iterable[Value]:
        """Some of the vectors, which share the memory of the long one."""
        return map(self.joined.plain, self.stretches(self.joined.data, start, stop))

    def __call__(self) -> list[Value]:
        return list(self.parts(0, len(self.sizes)))

    def as_list(self, attrs: Attrs | None = None) -> RList:
        return deferred(RList, len(self.sizes), self, attrs)


def runs_of(x: Value) -> Runs | None:
    """The runs behind a list from `Runs.as_list`, unless its elements have been made."""
    pending = getattr(x, "pending", None)
    return pending[1] if type(pending) is tuple and isinstance(pending[1], Runs) else None
