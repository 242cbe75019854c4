"""What a forest shows of itself: its errors, and the importance of each variable."""

from __future__ import annotations

from typing import Annotated

import numpy as np

from rlite.estimation.arrays import EPSILON
from rlite.library.api import Between, Console, RError, Value, generic, method
from rlite.library.base.formatting import format_number
from rlite.library.base.linear_algebra import axis_names
from rlite.library.stats.matrix_arguments import real_matrix
from rlite.runtime.build import matrix, numbered
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.values import RList, Vector, length
from rlite.syntax.deparse import deparse

Measure = Annotated[int, Between(1, 2)] | None  # by permutation, or by the purity of nodes


def _percent(share: float) -> str:
    return format_number(round(100 * share, 2))


@method("print.randomForest(x, ...)", visible=False)
def print_forest(out: Console, x: RList) -> Value:
    """Show the forest's size and its out-of-bag error."""
    out.line(f"\nCall:\n {' '.join(deparse(x['call']))} ")
    out.line(f"               Type of random forest: {as_strings(x['type'])[0]}")
    out.line(f"                     Number of trees: {as_strings(x['ntree'])[0]}")
    out.line(f"No. of variables tried at each split: {as_strings(x['mtry'])[0]}\n")
    reports = (
        (x, "OOB estimate of  error rate", "Mean of squared residuals"),
        (x["test"] or RList([]), "Test set error rate", "Test set MSE"),
    )
    for part, rate, squares in reports:
        if part["confusion"] is not None:
            out.line(
                f"{rate:>35}: {_percent(real_matrix(part['err.rate'])[-1, 0])}%\nConfusion matrix:"
            )
            out.show(part["confusion"])
        elif part["mse"] is not None:
            error = as_doubles(part["mse"])[-1]
            out.line(f"{squares:>35}: {format_number(error if part is x else round(error, 2))}")
            out.line(f"{'% Var explained':>35}: {_percent(as_doubles(part['rsq'])[-1])}")
    return x


def progress_lines(fit: RList, step: int) -> list[str]:
    """The errors after every so many trees: out of the bag, and on any test set."""
    parts = [part for part in (fit, fit["test"] or RList([])) if part["mse"] or part["err.rate"]]
    if fit["classes"] is None:
        titles = ("      Out-of-bag   |", "       Test set    |")[: len(parts)]
        lines = ["     |" + "".join(titles), "Tree |" + "      MSE  %Var(y) |" * len(parts)]
        pairs = [
            zip(as_doubles(part["mse"]), as_doubles(part["rsq"]), strict=True) for part in parts
        ]
        cells = [[f" {mse:8.4g} {100 * (1 - rsq):8.2f} |" for mse, rsq in each] for each in pairs]
        rows = [f"{n:4} |" + "".join(row) for n, row in enumerate(zip(*cells, strict=True), 1)]
    else:
        classes = "".join(f"{number:>7}" for number in numbered(length(fit["classes"])))
        lines = [
            "ntree " + "|".join(f"{title:>8}{classes}" for title in ("OOB", "Test")[: len(parts)])
        ]
        tables = [100 * real_matrix(part["err.rate"]) for part in parts]
        cells = [
            [" " + "".join(f"{rate:6.2f}%" for rate in row) for row in each] for each in tables
        ]
        rows = [f"{n:5}:" + "|".join(row) for n, row in enumerate(zip(*cells, strict=True), 1)]
    return lines + rows[step - 1 :: step]


generic(__name__, "importance(x, ...)")


@method("importance.randomForest(x, type = NULL, class = NULL, scale = TRUE, ...)")
def importance(x: RList, type: Measure, class_: str | None, scale: bool) -> Vector:
    """How much each variable matters: by the loss from shuffling it, and by its splits."""
    cells, titles = real_matrix(x["importance"]).copy(), x["importance"].dimnames[1].tolist()
    if scale and x["importanceSD"] is not None:
        errors = real_matrix(x["importanceSD"])
        cells[:, :-1] /= np.where(errors < EPSILON, 1, errors)
    if type is None:
        kept = list(range(len(titles)))
    elif type == 2:
        kept = [len(titles) - 1]
    elif class_ is None:
        kept = [len(titles) - 2] if len(titles) > 1 else []
    elif class_ in titles:
        kept = [titles.index(class_)]
    else:
        raise RError(f"Class {class_} not found.")
    return matrix(cells[:, kept], axis_names(x["importance"], 0), [titles[i] for i in kept])
