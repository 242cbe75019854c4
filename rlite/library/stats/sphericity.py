"""Mauchly's test of the covariance matrix of several responses."""

from __future__ import annotations

import numpy as np

from rlite.estimation.hypothesis.normal_theory import mauchly
from rlite.formula.matrices import as_columns
from rlite.library.api import Dots, Evaluator, RError, Value, generic, method
from rlite.library.stats.htest import htest, outcome_parts
from rlite.library.stats.manova import contrast_notes, within_contrasts
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import RList
from rlite.syntax.deparse import deparse

generic(__name__, "mauchly.test(object, ...)")


@method("mauchly.test.mlm(object, ...)")
def mauchly_mlm(r: Evaluator, object: Value, dots: Dots) -> Value:
    """Mauchly's test that the residual covariance matrix is proportional to a given one."""
    return r.call("mauchly.test", r.call("SSD", object), dots)


@method("mauchly.test.SSD(object, Sigma = NULL, T = NULL, M = NULL, X = NULL, idata = NULL, ...)")
def mauchly_ssd(
    r: Evaluator, object: RList, sigma: Value, t: Value, m: Value, x: Value, idata: Value
) -> RList:
    """Mauchly's test, of the contrasts `T`, or else of those within `M` and orthogonal to `X`."""
    scatter = as_columns(object["SSD"])
    contrasts = within_contrasts(r, len(scatter), t, m, x, idata)
    shape = np.eye(len(scatter)) if sigma is None else as_columns(sigma)
    if shape.shape != scatter.shape:
        raise RError("non-conformable arguments")
    relative = np.linalg.solve(contrasts @ shape @ contrasts.T, contrasts @ scatter @ contrasts.T)
    notes = [line for note in contrast_notes(r, m, x) for line in note[1:].split("\n")]
    call = deparse(object["call"])
    return htest(
        **outcome_parts(mauchly(relative, as_doubles(object["df"]).item(), len(scatter)), "W"),
        method=["Mauchly's test of sphericity", *notes],
        data_name=[f"SSD matrix from {line}" for line in call],
    )
