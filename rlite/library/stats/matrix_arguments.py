"""Reading the arguments that multivariate and machine-learning methods share."""

from __future__ import annotations

from rlite.estimation.extremes import all_finite
from rlite.formula.matrices import as_columns
from rlite.library.api import (
    RError,
    Value,
)
from rlite.library.base.matrices import as_matrix
from rlite.runtime.values import Array


def real_matrix(x: Value) -> Array:
    """`as.matrix(x)` as real numbers; text that is no number becomes NA, with a warning."""
    return as_columns(as_matrix(x))


def finite_matrix(x: Value) -> Array:
    if not all_finite(cells := real_matrix(x)):
        raise RError("NA/NaN/Inf in foreign function call (arg 1)")
    return cells


def partial_choice(given: str, choices: tuple[str, ...], what: str) -> str:
    matches = [choice for choice in choices if choice.startswith(given)]
    if given not in choices and len(matches) != 1:
        raise RError(f"invalid {what}")
    return given if given in choices else matches[0]
