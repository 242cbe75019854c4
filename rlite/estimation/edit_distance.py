"""Levenshtein's distance: the fewest insertions, deletions and substitutions between two texts."""

from __future__ import annotations

from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.kernels import kernel


class Costs(NamedTuple):
    insertion: float = 1.0
    deletion: float = 1.0
    substitution: float = 1.0


def _packed(texts: Sequence[str]) -> tuple[Indices, Indices]:
    """The code points of all texts, and where each begins, with the end last."""
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<i4")
    return codes.astype(np.int32), np.cumsum([0, *map(len, texts)], dtype=np.int64)


def _distance(
    source: Indices, start: int, size: int, target: Indices, begin: int, end: int, costs: Costs,
    partial: bool, column: Floats,
) -> float:  # fmt: skip
    """`column[i]` is the cost of turning i letters of the source into the target so far."""
    for done in range(size + 1):
        column[done] = done * costs.deletion
    least = column[size]
    for place in range(begin, end):
        diagonal = column[0]
        column[0] = 0.0 if partial else diagonal + costs.insertion
        for done in range(size):
            cost = diagonal + (0.0 if source[start + done] == target[place] else costs.substitution)
            diagonal = column[done + 1]
            cost = min(cost, diagonal + costs.insertion)
            column[done + 1] = min(cost, column[done] + costs.deletion)
        least = min(least, column[size])
    return least if partial else column[size]


@kernel(cost=lambda source, starts, target, *rest: 2 * len(source) * len(target))
def _fill(
    source: Indices, starts: Indices, target: Indices, begins: Indices, costs: Costs, partial: bool,
    column: Floats, table: Floats,
) -> None:  # fmt: skip
    for i in range(len(starts) - 1):
        start, size = starts[i], starts[i + 1] - starts[i]
        for j in range(len(begins) - 1):
            table[i, j] = _distance(
                source, start, size, target, begins[j], begins[j + 1], costs, partial, column
            )


def edit_distances(
    sources: Sequence[str], targets: Sequence[str], costs: Costs, partial: bool
) -> Floats:
    """A row for each source, with its distance to each target, or to the nearest part of it."""
    table = np.empty((len(sources), len(targets)))
    column = np.empty(max(map(len, sources), default=0) + 1)
    _fill(*_packed(sources), *_packed(targets), costs, partial, column, table)
    return table


def edit_steps(source: str, target: str, costs: Costs) -> str:
    """A cheapest way from one text to another: each step is a Match, Insertion, and so on."""
    row = [(done * costs.insertion, "I" * done) for done in range(len(target) + 1)]
    for letter in source:
        above, row = row, [(row[0][0] + costs.deletion, row[0][1] + "D")]
        for place, wanted in enumerate(target):
            starts = (row[-1], above[place + 1], above[place])
            ways = [
                (s[0] + cost, s[1] + step)
                for s, cost, step in zip(starts, costs, "IDS", strict=True)
            ]
            kept = above[place][0], above[place][1] + "M"
            row.append(kept if letter == wanted else min(ways, key=itemgetter(0)))
    return row[-1][1]
