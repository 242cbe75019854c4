"""Agreement between two classifications, and the logistic curve."""

from __future__ import annotations

import numpy as np

from rlite.library.api import Evaluator, Value, builtin
from rlite.library.base.linear_algebra import axis_names, numeric_cells
from rlite.runtime.values import Array


def _pairs(counts: Array) -> float:
    return np.sum(counts * (counts - 1) / 2)


@builtin("classAgreement(tab, match.names = FALSE)")
def class_agreement(tab: Value, match_names: bool) -> dict[str, float]:
    """The share on a table's diagonal, Cohen's kappa, and the plain and corrected Rand index."""
    cells, names = numeric_cells(tab), (axis_names(tab, 0), axis_names(tab, 1))
    total, rows, columns = cells.sum(), cells.sum(axis=1), cells.sum(axis=0)
    down = across = np.arange(min(cells.shape))
    if match_names and names[0] is not None and names[1] is not None:
        _, down, across = np.intersect1d(names[0], names[1], return_indices=True)
    agreeing, chance = cells[down, across].sum() / total, rows[down] @ columns[across] / total**2
    both, either = _pairs(cells), _pairs(rows) + _pairs(columns)
    expected = _pairs(rows) * _pairs(columns) / _pairs(total)
    return {
        "diag": agreeing,
        "kappa": (agreeing - chance) / (1 - chance),
        "rand": 1 + (2 * both - either) / _pairs(total),
        "crand": (both - expected) / (either / 2 - expected),
    }


@builtin("sigmoid(x)")
def sigmoid(r: Evaluator, x: Value) -> Value:
    """`1 / (1 + exp(-x))`."""
    return r.call("plogis", x)
