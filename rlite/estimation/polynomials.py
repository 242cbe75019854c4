"""Polynomials that are orthogonal over a set of points."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.householder import decompose_singly

_FEW_POINTS = 100


class Recurrence(NamedTuple):
    """The three-term recurrence of the monic polynomials (Forsythe, 1957)."""

    alpha: Floats  # (degree,)
    norm2: Floats  # (degree + 2,): one, then the squared norm of each polynomial

    def basis(self, x: Floats) -> Floats:
        """The normalised polynomials of degree one and up at `x`, as columns."""
        columns = [np.zeros(len(x)), np.ones(len(x))]
        for degree, centre in enumerate(self.alpha):
            ratio = self.norm2[degree + 1] / self.norm2[degree]
            columns.append((x - centre) * columns[-1] - ratio * columns[-2])
        return np.array(columns[2:]).T / np.sqrt(self.norm2[2:])


def _rounded_as_in_r(centred: Floats, basis: Floats) -> Floats:
    """The same basis from the QR factors of the powers, unless that loses digits.

    Its zeros come out as round-off, for which R prints their columns in scientific notation.
    """
    count = len(basis)
    qr = decompose_singly(np.float_power.outer(centred, np.arange(count)), np.arange(count), count)
    raw = qr.qy(np.eye(len(centred), count) * qr.qr.diagonal()).T
    found = raw / np.sqrt(np.square(raw).sum(axis=1, dtype=np.longdouble).astype(float))[:, None]
    return found if abs(found - basis).max() < 1e-14 else basis


def orthogonal_polynomials(x: Floats, degree: int) -> tuple[Floats, Recurrence]:
    """The orthonormal basis of degrees 1 to `degree` on `x`, and its recurrence."""
    centre = x.sum() / len(x)
    centred = x - centre
    basis = np.empty((degree + 1, len(x)))
    basis[0] = len(x) ** -0.5
    norm2 = [1.0, float(len(x))]
    for step in range(1, degree + 1):
        column = centred * basis[step - 1]
        for _ in range(2):  # a second pass restores orthogonality lost to rounding
            column -= basis[:step].dot(column).dot(basis[:step])
        size = column.dot(column)
        basis[step] = column / np.sqrt(size)
        norm2.append(norm2[-1] * size)
    alpha = basis[:-1] ** 2 @ centred + centre
    if len(x) <= _FEW_POINTS and (len(x) == degree + 1 or abs(basis).min() < 1e-14):
        basis = _rounded_as_in_r(centred, basis)
    return basis[1:].T, Recurrence(alpha, np.array(norm2))
