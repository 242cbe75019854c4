"""The plot of the best subsets."""

from __future__ import annotations

import numpy as np

from rlite.library.api import Choice, Evaluator, Value, method
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.parameters import temporary_parameters
from rlite.library.leaps.subsets import summary_regsubsets
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import RList


@method(
    'plot.regsubsets(x, labels = NULL, main = NULL, scale = c("bic", "Cp", "adjr2", "r2"),'
    " col = gray(seq(0, 0.9, length = 10)), ...)",
    visible=False,
)
def plot_regsubsets(
    r: Evaluator, x: RList, labels: Value, main: Value, scale: Choice, col: Value
) -> None:
    """Draw the models from worst to best, with a block for each of their variables."""
    summary = summary_regsubsets(x, True, False, False, None)
    values = as_doubles(summary[{"Cp": "cp", "r2": "rsq"}.get(scale, scale)])
    badness = -values if scale in ("adjr2", "r2") else values
    order = (-badness).argsort(kind="stable")
    shades = np.where(summary["which"].shaped() == 1, badness[:, None], np.nan)[order]
    across, up = np.arange(shades.shape[1]) + 1, np.arange(len(order)) + 1
    with temporary_parameters(Painter(r).canvas, mar=[7.1, 5.1, 6.1, 3.1]):
        r.call("image", across, up, shades.T, col=col, axes=False, xlab="", ylab=scale, main=main)
        r.call("axis", 1, at=across, labels=x["xnames"] if labels is None else labels, las=2)
        r.call("axis", 2, at=up, labels=r.call("signif", values[order], 2), las=2)
        r.call("box")
