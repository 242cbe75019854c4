"""numpy's LAPACK routines without the checks around them, which outlast the work on a small matrix.

They take matrices of doubles, and give NaN where numpy's own functions would raise an error.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.estimation.arrays import Floats


def _bare(name: str, checked: Callable[[Floats], Any]) -> Callable[[Floats], Any]:
    """numpy does not promise to keep these routines, so a public function can stand in."""

    def stand_in(matrix: Floats) -> Any:
        try:
            return checked(matrix)
        except np.linalg.LinAlgError:
            return np.full(matrix.shape, np.nan)

    return getattr(getattr(np.linalg, "_umath_linalg", None), name, stand_in)


def _reduce(matrix: Floats) -> Floats:
    transposed, scales = np.linalg.qr(matrix, mode="raw")
    matrix[:] = transposed.T
    return scales


inverse_of = _bare("inv", np.linalg.inv)
upper_cholesky = _bare("cholesky_up", lambda matrix: np.linalg.cholesky(matrix).T)
# Overwrites a matrix with its compact QR decomposition, and gives the scales of the reflections.
reduce_in_place = _bare("qr_r_raw", _reduce)
