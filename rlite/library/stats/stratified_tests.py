"""The Cochran-Mantel-Haenszel test of tables in strata."""

from __future__ import annotations

import numpy as np

from rlite.estimation.hypothesis import contingency
from rlite.estimation.hypothesis.outcome import Outcome, normal_p_value
from rlite.library.api import (
    Choice,
    Lazy,
    Promise,
    RError,
    Value,
    builtin,
)
from rlite.library.stats.htest import (
    ALTERNATIVE,
    confidence,
    confidence_level,
    htest,
    named,
    outcome_parts,
    with_parts,
)
from rlite.library.stats.table_tests import checked_counts, cross_table, odds_parts
from rlite.runtime.attributes import dim_of
from rlite.runtime.values import (
    Array,
    RList,
)


def _strata(x: Promise, y: Promise, z: Promise) -> tuple[Array, str]:
    """The tables of the strata, along the first axis, and what to call the data."""
    if (dim := dim_of(x.force())) is not None:
        if len(dim) != 3:
            raise RError("'x' must be a 3-dimensional array")
        if min(dim) < 2:
            raise RError("each dimension in table must be >= 2")
        counts, name = checked_counts(x.force()), x.text
    elif y.force() is None or z.force() is None:
        raise RError(f"if 'x' is not an array, '{'y' if y.force() is None else 'z'}' must be given")
    else:
        counts, name = checked_counts(cross_table(x, y, z)), f"{x.text} and {y.text} and {z.text}"
    if counts.sum(axis=(0, 1)).min() < 2:
        raise RError("sample size in each stratum must be > 1")
    return np.moveaxis(counts, 2, 0), name


def _mantel_haenszel(tables: Array, side: str, level: float, correct: bool) -> RList:
    excess, variance = (part.ravel()[0] for part in contingency.strata_departure(tables))
    correction = 0.5 if correct and abs(excess) >= 0.5 else 0.0
    z = np.sign(excess) * (abs(excess) - correction) / np.sqrt(variance)
    use = "with" if correction else "without"
    estimate, ends = contingency.mantel_haenszel_ratio(tables, side, level)
    return htest(
        **outcome_parts(
            Outcome(z * z, (1.0,), normal_p_value(z, side)), "Mantel-Haenszel X-squared"
        ),
        conf_int=confidence(ends, level),
        estimate=named("common odds ratio", estimate),
        null_value=named("common odds ratio", 1.0),
        alternative=side,
        method=f"Mantel-Haenszel chi-squared test {use} continuity correction",
    )


@builtin(
    f"mantelhaen.test(x, y = NULL, z = NULL, {ALTERNATIVE}, correct = TRUE, exact = FALSE,"
    " conf.level = 0.95)"
)
def mantelhaen_test(
    x: Lazy, y: Lazy, z: Lazy, alternative: Choice, correct: bool, exact: bool, conf_level: Value
) -> RList:
    """The Cochran-Mantel-Haenszel test that two variables are independent within each stratum."""
    (tables, name), level = _strata(x, y, z), confidence_level(conf_level)
    if tables.shape[1:] != (2, 2):
        parts = outcome_parts(
            contingency.general_association(tables), "Cochran-Mantel-Haenszel M^2"
        )
        return htest(**parts, method="Cochran-Mantel-Haenszel test", data_name=name)
    if not exact:
        return with_parts(_mantel_haenszel(tables, alternative, level, correct), data_name=name)
    return htest(
        statistic=named("S", tables[:, 0, 0].sum()),
        **odds_parts(tables, "common odds ratio", 1.0, alternative, level),
        alternative=alternative,
        method="Exact conditional test of independence in 2 x 2 x k tables",
        data_name=name,
    )
