"""From data frames to the matrices that `glmnet` takes."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.library.api import DataFrame, Evaluator, builtin
from rlite.runtime.attributes import is_number_like
from rlite.runtime.build import matrix
from rlite.runtime.coerce import as_doubles
from rlite.runtime.factors import as_factor, factor_codes, levels_of
from rlite.runtime.frames import row_count, row_names
from rlite.runtime.values import NA_REAL, Array


@builtin("makeX(train, test = NULL, na.impute = FALSE, sparse = FALSE, ...)")
def make_predictors(r: Evaluator, train: DataFrame, test: DataFrame | None, na_impute: bool) -> Any:
    """A matrix with a column for every level of each factor; with `test`, a list of two.

    `na.impute` fills each gap with its column's mean in `train`.
    """
    frame, count = train if test is None else r.call("rbind", train, test), row_count(train)
    columns: dict[str, Array] = {}
    for name, column in frame.items():
        if is_number_like(column):
            columns[name] = as_doubles(column)
            continue
        factor = as_factor(column)
        codes = factor_codes(factor)
        for code, level in enumerate(levels_of(factor)):
            columns[name + level] = np.where(codes < 0, NA_REAL, codes == code)
    cells, rows = np.column_stack(list(columns.values())), row_names(frame).data
    if na_impute:
        cells = np.where(np.isnan(cells), np.nanmean(cells[:count], axis=0), cells)
    known, new = (
        matrix(cells[part], rows[part], list(columns))
        for part in (slice(count), slice(count, None))
    )
    return known if test is None else {"x": known, "xtest": new}
