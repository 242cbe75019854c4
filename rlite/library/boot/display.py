"""Printing and plotting a bootstrap."""

from __future__ import annotations

from typing import Literal

import numpy as np

from rlite.estimation.extremes import present
from rlite.estimation.hypothesis.normal_theory import moments
from rlite.formula.matrices import as_columns
from rlite.library.api import MISSING, Dots, Evaluator, Integers, Missing, RError, Value, method
from rlite.library.boot.resampling import has_weights, plan_of, strata_codes
from rlite.library.stats.htest import joined
from rlite.runtime.build import matrix
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import Array, RList

_TITLES = {
    "parametric": "PARAMETRIC BOOTSTRAP",
    "model": "MODEL BASED BOOTSTRAP FOR TIME SERIES",
    "fixed": "BLOCK BOOTSTRAP FOR TIME SERIES\n\nFixed Block Length of {} ",
    "geom": "STATIONARY BOOTSTRAP FOR TIME SERIES\n\nAverage Block Length of {} ",
}


def _title(x: RList) -> str:
    sim = joined(x["sim"])
    if sim in _TITLES:
        return _TITLES[sim].format(joined(x["l"]))
    stratified = "" if dict(x["call"].items()).get("strata") is None else "STRATIFIED "
    if sim != "ordinary":
        return stratified + ("BALANCED BOOTSTRAP" if sim == "balanced" else "DATA PERMUTATION")
    return (stratified + "WEIGHTED " * has_weights(x) or "ORDINARY NONPARAMETRIC ") + "BOOTSTRAP"


def _summary_columns(r: Evaluator, x: RList, chosen: Array) -> dict[str, Array]:
    t, extra = as_columns(x["t"])[:, chosen], {}
    centre, spread = np.array(
        [(m.mean, m.variance**0.5) for m in map(moments, map(present, t.T))]
    ).T
    if has_weights(x):  # by importance sampling
        strata, extra = strata_codes(x["strata"]), {" mean(t*)": centre}
        ratios = np.exp(
            -np.log(as_doubles(x["weights"]) * np.bincount(strata)[strata])[plan_of(r, x)].sum(
                axis=1
            )
        )
        centre = ratios @ t / ratios.sum()
        spread = np.sqrt(ratios @ (t - centre) ** 2 / ratios.sum())
    if x["t0"] is None:
        return {"mean": centre, " std. error": spread}
    original = as_doubles(x["t0"])[chosen]
    return {"original": original, " bias  ": centre - original, " std. error": spread, **extra}


@method(
    'print.boot(x, digits = getOption("digits"), index = 1L:ncol(boot.out$t), ...)', visible=False
)
def print_boot(r: Evaluator, x: RList, digits: int, index: Integers | Missing) -> Value:
    """Show each statistic with its bootstrap bias and standard error."""
    t = as_columns(x["t"])
    chosen = np.arange(t.shape[1]) if isinstance(index, Missing) else index - 1
    if not ((chosen >= 0) & (chosen < t.shape[1])).all():
        raise RError("subscript out of bounds")
    is_empty = np.isnan(t[:, chosen]).all(axis=0)
    gap = "\n\n" if x["l"] is None else "\n"
    r.out.line(f"\n{_title(x)}\n{gap}Call:")
    r.call("dput", x["call"], control=None)
    r.out.line("\n\nBootstrap Statistics :")
    if len(shown := chosen[~is_empty]):
        columns = _summary_columns(r, x, shown)
        rows = [f"t{place + 1}*" for place in shown]
        r.out.show(
            matrix(np.column_stack(list(columns.values())), rows, list(columns)), digits=digits
        )
    r.out.lines(f"WARNING: All values of t{place + 1}* are NA" for place in chosen[is_empty])
    return x


@method(
    'plot.boot(x, index = 1, t0 = NULL, t = NULL, jack = FALSE, qdist = "norm",'
    " nclass = NULL, df, ...)",
    visible=False,
)
def plot_boot(
    r: Evaluator,
    x: RList,
    index: int,
    t0: Value,
    t: Value,
    jack: bool,
    nclass: int | None,
    qdist: Literal["norm", "chisq"],
    df: float | None,
    dots: Dots,
) -> Value:
    """A histogram and a quantile plot of the replicates of one statistic."""
    if qdist == "chisq" and df is None:
        raise RError("a chi-squared quantile plot needs 'df'")
    if t is None:
        t = r.call("[", x["t"], MISSING, index)
        t0 = r.call("[", x["t0"], index) if t0 is None else t0
    values = as_doubles(t)[np.isfinite(as_doubles(t))]
    before = r.call("par", mfrow=[1, 2])
    try:
        if jack:
            r.call("layout", np.array([[1, 2], [3, 3]]))
        bars = min(max(len(values) // 25, 10), 100) if nclass is None else nclass
        r.call("hist", values, breaks=bars, freq=False, xlab="t*", main="Histogram of t")
        r.call("abline", v=t0, lty=2)
        if qdist == "norm":
            r.call("qqnorm", values, dots, main="", xlab="Quantiles of Standard Normal", ylab="t*")
            r.call("abline", values.mean(), values.std(ddof=1), lty=2)
        else:
            expected = r.call("qchisq", np.arange(1, len(values) + 1) / (len(values) + 1), df)
            title = f"Quantiles of Chi-squared({joined(df)})"
            r.call("qqplot", expected, values, dots, xlab=title, ylab="t*")
            r.call("abline", 0, 1, lty=2)
        if jack:
            r.call("jack.after.boot", x, t=t)
    finally:
        r.call("par", before)
    return x
