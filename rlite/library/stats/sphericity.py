"""Mauchly's test of the covariance matrix of several responses."""

from __future__ import annotations

import numpy as np

from rlite.estimation.hypothesis.normal_theory import mauchly
from rlite.formula.matrices import as_columns
from rlite.library.api import Dots, Evaluator, Missing, RError, Value, generic, method
from rlite.library.stats.htest import htest, outcome_parts
from rlite.runtime.attributes import inherits
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import make_frame
from rlite.runtime.values import Array, RList

generic(__name__, "mauchly.test(object, ...)")


@method("mauchly.test.mlm(object, ...)")
def mauchly_mlm(r: Evaluator, object: Value, dots: Dots) -> Value:
    """Mauchly's test that the residual covariance matrix is proportional to a given one."""
    return r.call("mauchly.test", r.call("SSD", object), dots)


def _projection(r: Evaluator, design: Value, idata: Value, size: int) -> Array:
    is_formula = inherits(design, "formula")
    columns = as_columns(r.call("model.matrix", design, idata) if is_formula else design)
    if len(columns) != size:
        raise RError("non-conformable arguments")
    return columns @ np.linalg.pinv(columns)


def _described(r: Evaluator, heading: str, design: Value) -> list[str]:
    if isinstance(design, Missing):
        return []
    if inherits(design, "formula"):
        return [heading, r.deparse(design), ""]
    with r.out.captured() as pieces:
        r.out.show(design)
    return [heading, *"".join(pieces).splitlines(), ""]


@method(
    "mauchly.test.SSD(object, Sigma = diag(nrow = p), T = NULL, M = diag(nrow = p), X = ~0,"
    " idata = data.frame(index = seq_len(p)), ...)"
)
def mauchly_ssd(
    r: Evaluator,
    object: RList,
    sigma: Value | Missing,
    t: Value,
    m: Value | Missing,
    x: Value | Missing,
    idata: Value | Missing,
) -> RList:
    """Mauchly's test, of the contrasts `T`, or else of those within `M` and orthogonal to `X`."""
    scatter = as_columns(object["SSD"])
    size, title = len(scatter), ["Mauchly's test of sphericity"]
    if t is None:
        idata = (
            make_frame({"index": np.arange(1, size + 1)}) if isinstance(idata, Missing) else idata
        )
        kept = np.eye(size) if isinstance(m, Missing) else _projection(r, m, idata, size)
        kept = kept if isinstance(x, Missing) else kept - _projection(r, x, idata, size)
        _, lengths, directions = np.linalg.svd(kept)
        contrasts = directions[lengths > 1e-7]
        title += _described(r, "Contrasts orthogonal to", x) + _described(
            r, "Contrasts spanned by", m
        )
    else:
        contrasts = as_columns(t)
    shape = np.eye(size) if isinstance(sigma, Missing) else as_columns(sigma)
    if contrasts.shape[1] != size or shape.shape != scatter.shape or not len(contrasts):
        raise RError("non-conformable arguments")
    relative = np.linalg.solve(contrasts @ shape @ contrasts.T, contrasts @ scatter @ contrasts.T)
    return htest(
        **outcome_parts(mauchly(relative, as_doubles(object["df"]).item(), size), "W"),
        method=title,
        data_name=[
            f"SSD matrix from {line}" for line in as_strings(r.call("deparse", object["call"]))
        ],
    )
