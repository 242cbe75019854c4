"""Levenshtein's distance: the fewest insertions, deletions and substitutions between two texts."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from rlite.estimation.arrays import Indices
from rlite.estimation.kernels import kernel


def _packed(texts: Sequence[str]) -> tuple[Indices, Indices]:
    """The code points of all texts, and where each begins, with the end last."""
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<i4")
    return codes.astype(np.int32), np.cumsum([0, *map(len, texts)], dtype=np.int64)


def _distance(
    source: Indices, start: int, size: int, target: Indices, begin: int, end: int, partial: bool,
    column: Indices,
) -> int:  # fmt: skip
    """`column[i]` is the cost of turning i letters of the source into the target so far."""
    for done in range(size + 1):
        column[done] = done
    least = size
    for place in range(begin, end):
        diagonal = column[0]
        column[0] = 0 if partial else diagonal + 1
        for done in range(size):
            substituted = diagonal + (0 if source[start + done] == target[place] else 1)
            diagonal = column[done + 1]
            column[done + 1] = min(substituted, min(diagonal, column[done]) + 1)
        least = min(least, column[size])
    return least if partial else column[size]


@kernel(cost=lambda source, starts, target, *rest: 2 * len(source) * len(target))
def _fill(
    source: Indices, starts: Indices, target: Indices, begins: Indices, partial: bool,
    column: Indices, table: Indices,
) -> None:  # fmt: skip
    for i in range(len(starts) - 1):
        start, size = starts[i], starts[i + 1] - starts[i]
        for j in range(len(begins) - 1):
            table[i, j] = _distance(
                source, start, size, target, begins[j], begins[j + 1], partial, column
            )


def edit_distances(sources: Sequence[str], targets: Sequence[str], partial: bool) -> Indices:
    """A row for each source, with its distance to each target, or to the nearest part of it."""
    table = np.empty((len(sources), len(targets)), np.int64)
    column = np.empty(max(map(len, sources), default=0) + 1, np.int64)
    _fill(*_packed(sources), *_packed(targets), partial, column, table)
    return table
