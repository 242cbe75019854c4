"""Fisher's exact test of a table of any size, by the network of Mehta and Patel (1983).

A table is a path that takes one column at a time. A node is the sorted row totals still to be
placed. Bounds on the rest of a path settle most tables without listing them.
"""

from __future__ import annotations

import math
from functools import reduce
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.errors import EstimationError
from rlite.estimation.random.variates import log_factorials_to

_TIE = 1e-7  # log chances this close count as equal
_MOST_ITEMS = 12_000_000  # edges or unsettled paths in one stage
_FEW_TABLES = 20_000  # which are sooner listed


class _Stage(NamedTuple):
    """The edges that place one column, in the order of their parents."""

    starts: Indices  # each parent's first edge, then the number of edges
    children: Indices
    logs: Floats  # the chance of the column, given its parent


class _Paths(NamedTuple):
    """Partial tables, in order of node and then of chance."""

    nodes: Indices
    logs: Floats  # of one such table so far
    masses: Floats  # of all that were merged with it


def _check_size(items: int) -> None:
    if items > _MOST_ITEMS:
        raise EstimationError(
            "the table is too large for the exact test.\nConsider using 'simulate.p.value=TRUE'."
        )


def _runs(firsts: Indices, counts: Indices) -> tuple[Indices, Indices]:
    """Runs of consecutive numbers: which run each is of, and the numbers."""
    _check_size(int(counts.sum()))
    owners = np.arange(len(counts)).repeat(counts)
    return owners, np.arange(len(owners)) + (firsts - (counts.cumsum() - counts))[owners]


def _place_column(nodes: Indices, column: int, factorials: Floats) -> tuple[_Stage, Indices]:
    total = int(nodes[0].sum())
    parents, left = np.arange(len(nodes)), np.full(len(nodes), column)
    room = total - nodes.cumsum(axis=1)  # in the later rows
    logs = factorials[nodes].sum(axis=1) - factorials[total]
    logs += factorials[column] + factorials[total - column]
    rests = np.empty((len(nodes), 0), dtype=np.int32)
    for row in range(nodes.shape[1]):
        least = np.maximum(left - room[parents, row], 0)
        owners, cells = _runs(least, np.minimum(left, nodes[parents, row]) - least + 1)
        parents, left = parents[owners], left[owners] - cells
        rest = nodes[parents, row] - cells
        logs = logs[owners] - factorials[cells] - factorials[rest]
        rests = np.column_stack((rests[owners], rest.astype(np.int32)))
    rests.sort(axis=1)
    keys = np.zeros(len(rests), dtype=np.int64)
    for rest in rests.T[:-1]:
        if keys.max() > 2**31:
            keys = np.unique(keys, return_inverse=True)[1]
        keys = keys * (int(rest.max()) + 1) + rest
    _, firsts, children = np.unique(keys, return_index=True, return_inverse=True)
    return _Stage(parents.searchsorted(np.arange(len(nodes) + 1)), children, logs), rests[firsts]


def _merged(nodes: Indices, logs: Floats, masses: Floats) -> _Paths:
    order = np.lexsort((logs, nodes))
    nodes, logs = nodes[order], logs[order]
    is_new = (np.diff(nodes, prepend=-1) != 0) | (np.diff(logs, prepend=-np.inf) > _TIE / 100)
    firsts = is_new.nonzero()[0]
    return _Paths(nodes[firsts], logs[firsts], np.add.reduceat(masses[order], firsts))


def _advance(
    paths: _Paths, stage: _Stage, lowest: Floats, highest: Floats, limit: float
) -> tuple[float, _Paths | None]:
    """The mass that must end at or below the limit, and the paths that still may."""
    settled, size, pieces = 0.0, 0, []
    nodes, firsts = np.unique(paths.nodes, return_index=True)
    for node, first, end in zip(nodes, firsts, (*firsts[1:], len(paths.nodes)), strict=True):
        edges = slice(stage.starts[node], stage.starts[node + 1])
        children, steps = stage.children[edges], stage.logs[edges]
        logs, masses, chances = paths.logs[first:end], paths.masses[first:end], np.exp(steps)
        sure = logs.searchsorted(limit - steps - highest[children], "right")
        possible = logs.searchsorted(limit - steps - lowest[children], "right")
        settled += float(np.concatenate(([0.0], masses.cumsum()))[sure] @ chances)
        edge, path = _runs(sure, possible - sure)
        if len(path):
            pieces.append((children[edge], logs[path] + steps[edge], masses[path] * chances[edge]))
            size += len(path)
        if size > _MOST_ITEMS:
            pieces = [_merged(*map(np.concatenate, zip(*pieces, strict=True)))]
            size = len(pieces[0][0])
            _check_size(2 * size)
    return settled, _merged(*map(np.concatenate, zip(*pieces, strict=True))) if pieces else None


def _of_two_rows(top: int, columns: list[int], factorials: Floats, limit: float) -> float:
    """The mass at or below the limit, from a list of all first rows that add up to `top`."""
    *ways, last = [factorials[n] - factorials[: n + 1] - factorials[n::-1] for n in columns]
    logs = reduce(np.add.outer, ways).ravel()
    left = top - reduce(np.add.outer, [np.arange(len(each)) for each in ways]).ravel()
    is_possible = (left >= 0) & (left < len(last))
    logs = logs[is_possible] + last[left[is_possible]]
    logs += factorials[top] + factorials[-1 - top] - factorials[-1]
    return min(float(np.add.reduce(np.exp(logs[logs <= limit]))), 1.0)


def fisher_p_value(table: Indices) -> float:
    """The chance of the tables with these margins that are no more likely than this one."""
    if np.count_nonzero(table) < table.size:
        table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2:
        return 1.0
    count = int(table.sum())
    _check_size(count)
    table = table.T if table.shape[0] > table.shape[1] else table
    rows, columns = np.sort(table.sum(axis=1)), np.sort(table.sum(axis=0))
    factorials = log_factorials_to(count)
    seen = factorials[rows].sum() + factorials[columns].sum() - factorials[-1]
    seen -= factorials[table].sum()
    if len(rows) == 2 and math.prod((columns[:-1] + 1).tolist()) <= _FEW_TABLES:
        return _of_two_rows(rows.item(0), columns.tolist(), factorials, seen + _TIE)
    stages, nodes = [], rows[None]
    for column in columns[:-1].tolist():  # the last column is what is left
        stage, nodes = _place_column(nodes, column, factorials)
        stages.append(stage)
    bounds = [(np.zeros(len(nodes)), np.zeros(len(nodes)))]
    for starts, children, logs in stages[:0:-1]:
        lowest, highest = (logs + bound[children] for bound in bounds[-1])
        bounds.append(
            (np.minimum.reduceat(lowest, starts[:-1]), np.maximum.reduceat(highest, starts[:-1]))
        )
    total, paths = 0.0, _Paths(np.zeros(1, dtype=np.intp), np.zeros(1), np.ones(1))
    for stage in stages:
        settled, remaining = _advance(paths, stage, *bounds.pop(), seen + _TIE)
        total += settled
        if remaining is None:
            break
        paths = remaining
    return min(total, 1.0)
