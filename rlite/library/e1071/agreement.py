"""Agreement between two classifications, and the logistic curve."""

from __future__ import annotations

import math

import numpy as np

from rlite.library.api import Choice, Evaluator, RError, Value, builtin
from rlite.library.base.linear_algebra import axis_names, numeric_cells
from rlite.runtime.build import from_array, name_attrs, numbered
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


@builtin(
    'matchClasses(tab, method = c("rowmax", "exact", "greedy"), iter = 1, verbose = TRUE)',
    ignore=("iter",),
)
def match_classes(r: Evaluator, tab: Value, method: Choice, verbose: bool) -> Value:
    """The column that goes with each row of a table: its largest, or by the best pairing."""
    cells, rows, columns = numeric_cells(tab), axis_names(tab, 0), axis_names(tab, 1)
    if not cells.size or not np.isfinite(cells).all():
        raise RError("'tab' must be a table of counts")
    best = cells.argmax(axis=1)
    if method != "rowmax":
        from scipy.optimize import linear_sum_assignment

        if len(cells) != cells.shape[1]:
            raise RError("Unique matching only for square tables.")
        if verbose:
            largest = cells.max(axis=1)
            is_plain = 3 * largest > cells.sum(axis=1) + cells.sum(axis=0)[best]
            r.out.line(f"Direct agreement: {np.count_nonzero(is_plain)} of {len(cells)} pairs")
            if method == "exact" and (left := len(cells) - np.count_nonzero(is_plain)):
                r.out.line(f"Iterations for permutation matching: {math.factorial(left)} ")
        best = linear_sum_assignment(cells, maximize=True)[1]
    if verbose:
        share = cells[np.arange(len(cells)), best].sum() / cells.sum()
        r.call("cat", "Cases in matched pairs:", round(100 * share, 2), "%\n")
    is_numbered = columns is None or columns.tolist() == numbered(cells.shape[1])
    return from_array(
        best + 1 if columns is None or is_numbered else columns[best], name_attrs(rows)
    )
