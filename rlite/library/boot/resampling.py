"""The bootstrap of a statistic of cases or of a time series, and its printed summary."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Literal

import numpy as np

from rlite.estimation import bootstrap
from rlite.estimation.hypothesis.normal_theory import moments
from rlite.estimation.random.stream import RandomStream
from rlite.formula.matrices import as_columns
from rlite.interpreter.mapping import mapped_over_margin
from rlite.interpreter.repeated import repeated_caller
from rlite.library.api import (
    MISSING,
    Choice,
    Count,
    Dots,
    Doubles,
    Evaluator,
    Integers,
    MatchedCall,
    Missing,
    RError,
    Value,
    builtin,
    method,
    not_supported,
)
from rlite.library.stats.htest import joined
from rlite.library.stats.samples import present, used_factor
from rlite.runtime.build import from_array, matrix, named_list, shape_attrs
from rlite.runtime.coerce import as_doubles, as_vector
from rlite.runtime.errors import check_length
from rlite.runtime.factors import factor_codes
from rlite.runtime.frames import row_count
from rlite.runtime.seed import SEED, random_stream, restore
from rlite.runtime.values import Array, Closure, Double, Function, Integer, RList, Symbol, length

_PARALLEL = 'parallel = c("no", "multicore", "snow"), ncpus = 1L, cl = NULL'
_ONE = np.array(1, dtype=np.int32)  # quicker to add than a Python int
_SHOWN = (Symbol("data"), Symbol("i"))  # what a statistic sees its arguments written as
_IN_ONE_PROCESS = ("parallel", "ncpus", "cl")
_TITLES = {
    "parametric": "PARAMETRIC BOOTSTRAP",
    "model": "MODEL BASED BOOTSTRAP FOR TIME SERIES",
    "fixed": "BLOCK BOOTSTRAP FOR TIME SERIES\n\nFixed Block Length of {} ",
    "geom": "STATIONARY BOOTSTRAP FOR TIME SERIES\n\nAverage Block Length of {} ",
}


def current_seed(r: Evaluator) -> Value:
    random_stream(r)
    return r.global_env.get(SEED)


def strata_codes(strata: Value) -> Array:
    codes = factor_codes(used_factor(strata))
    if codes.min(initial=0) < 0:
        raise RError("'strata' must have no missing values")
    return codes


def evaluator(
    data: Value, statistic: Value, stype: str, strata: Array, dots: Dots
) -> Callable[[Array], Any]:
    """The statistic as a function of zero-based cases, which it gets in the form `stype` names."""
    call = repeated_caller(statistic, _SHOWN, dots)
    if stype == "i":
        return lambda cases: call(data, Integer(cases.astype(np.int32, copy=False) + _ONE))

    def by_frequency(cases: Array) -> Any:
        counts = np.bincount(cases, minlength=len(strata))
        shares = counts / np.bincount(strata[cases])[strata]
        return call(data, from_array(counts if stype == "f" else shares))

    return by_frequency


def _over_plan(data: Value, statistic: Value, plan: Array, dots: Dots) -> Iterable[Any]:
    """`statistic(data, i, ...)` for each row of cases from 1, as a loop fit for machine code."""
    call = repeated_caller(statistic, _SHOWN, dots)
    first = next(iter(statistic.formals), "...") if type(statistic) is Closure else "..."
    if first == "..." or any(name and first.startswith(name) for name in dots.names or ()):
        return (call(data, Integer(cases)) for cases in plan)
    # That loop passes the cases first, so the data must go by name.
    rest = Dots([data, *dots.values], (first, *(dots.names or [None] * len(dots))))
    columns = Integer(plan.ravel(), shape_attrs(plan.shape[::-1]))
    return mapped_over_margin(
        statistic,
        partial(call, data),
        columns,
        rest,
        1,
        lambda *ends: map(Integer, plan[slice(*ends)]),
    )


def replicate_matrix(r: Evaluator, results: Iterable[Any], original: Value) -> Value:
    """A matrix with a row for each result."""
    rows = list(results)
    if rows and length(original) == 1 and set(map(type, rows)) == {float}:
        return matrix(np.array(rows)[:, None])
    width = length(rows[0] if original is None and rows else original)
    if any(length(row) != width for row in rows):
        raise RError("number of items to replace is not a multiple of replacement length")
    flat = as_vector(r.call("unlist", RList(rows), use_names=False))
    data = flat.data.reshape(len(rows), width).ravel(order="F")
    return flat.like(data, shape_attrs((len(rows), width)))


def _importance(weights: Array | None, strata: Array, sim: str) -> Array:
    if weights is None:
        return 1 / np.bincount(strata)[strata]
    if len(weights) != len(strata) or sim != "ordinary":
        raise not_supported("'weights' other than one for each case, with sim = \"ordinary\",")
    if not (np.isfinite(weights) & (weights >= 0)).all() or not np.bincount(strata, weights).all():
        raise RError("'weights' must be finite and not negative, and positive in each stratum")
    return weights / np.bincount(strata, weights)[strata]


@builtin(
    'boot(data, statistic, R, sim = "ordinary", stype = c("i", "f", "w"), strata = rep(1, n),'
    " L = NULL, m = 0, weights = NULL, ran.gen = function(d, p) d, mle = NULL, simple = FALSE,"
    f" ..., {_PARALLEL})",
    ignore=_IN_ONE_PROCESS,
)
def boot(
    session: Evaluator,
    call: MatchedCall,
    data: Value,
    statistic: Function,
    r: Count,
    sim: Literal["ordinary", "parametric", "balanced", "permutation"],
    stype: Choice,
    strata: Value | Missing,
    weights: Doubles | None,
    ran_gen: Value | Missing,
    mle: Value,
    simple: bool,
    dots: Dots,
) -> RList:
    """`R` bootstrap replicates of `statistic(data, i)`, where `i` numbers the resampled cases.

    With `sim = "parametric"` it is `statistic(ran.gen(data, mle))`.
    """
    if not (n := row_count(data)):
        raise RError("no data in call to 'boot'")
    results: Iterable[Any]
    seed, stream = current_seed(session), random_stream(session)
    if sim == "parametric":
        of = repeated_caller(statistic, (Symbol("data"),), dots)
        original, extra = of(data), {"ran.gen": None if ran_gen is MISSING else ran_gen, "mle": mle}
        results = (
            of(data if ran_gen is MISSING else session.call(ran_gen, data, mle)) for _ in range(r)
        )
    else:
        strata = Double(np.ones(n)) if isinstance(strata, Missing) else strata
        if len(codes := strata_codes(strata)) != n:
            raise RError("'strata' must have one value for each case")
        extra = {
            "stype": stype,
            "strata": strata,
            "weights": from_array(_importance(weights, codes, sim)),
        }
        of = evaluator(data, statistic, stype, codes, dots)
        draw = partial(bootstrap.resampling_plan, stream, codes, kind=sim, weights=weights)
        if simple and sim == "ordinary" and stype == "i":
            original, results = of(np.arange(n)), (of(draw(1)[0]) for _ in range(r))
        else:
            plan = draw(check_length(r * n, 4) // n)
            original, results = of(np.arange(n)), (of(cases) for cases in plan)
            if stype == "i":
                results = _over_plan(data, statistic, np.add(plan, _ONE, out=plan), dots)
    parts = {
        "t0": original,
        "t": replicate_matrix(session, results, original),
        "R": float(r),
        "data": data,
    }
    parts |= {"seed": seed, "statistic": statistic, "sim": sim, "call": call, **extra}
    if sim == "permutation":
        del parts["weights"]
    return named_list(parts, "boot").with_attrs({"boot_type": "boot"})


def _is_weighted(x: RList) -> bool:
    return x["call"] is not None and dict(x["call"].items()).get("weights") is not None


def plan_of(r: Evaluator, x: RList) -> Array:
    """The zero-based cases of each resample, drawn again from the seed that was kept."""
    if x["strata"] is None:
        raise RError(f"array cannot be found for {joined(x['sim'])} bootstrap")
    restore(r, stream := RandomStream(), x["seed"])
    strata, count, sim = strata_codes(x["strata"]), len(as_columns(x["t"])), joined(x["sim"])
    weights = as_doubles(x["weights"]) if _is_weighted(x) else None
    if dict(x["call"].items()).get("simple") in (True, Symbol("T")):
        return np.vstack(
            [bootstrap.resampling_plan(stream, strata, 1, sim, weights) for _ in range(count)]
        )
    return bootstrap.resampling_plan(stream, strata, count, sim, weights)


@builtin("boot.array(boot.out, indices = FALSE)")
def boot_array(r: Evaluator, boot_out: RList, indices: bool) -> Array:
    """How often each case is in each resample, or with `indices` the cases themselves."""
    plan = plan_of(r, boot_out)
    return plan + 1 if indices else bootstrap.frequencies(plan)


@builtin(
    'tsboot(tseries, statistic, R, l = NULL, sim = "model", endcorr = TRUE, n.sim = NROW(tseries),'
    " orig.t = TRUE, ran.gen = function(tser, n.sim, args) tser, ran.args = NULL, norm = TRUE,"
    f" ..., {_PARALLEL})",
    ignore=("norm", *_IN_ONE_PROCESS),
)
def tsboot(
    session: Evaluator,
    call: MatchedCall,
    tseries: Value,
    statistic: Function,
    r: Count,
    l_: float | None,
    sim: Literal["model", "fixed", "geom"],
    endcorr: bool,
    n_sim: Count,
    orig_t: bool,
    ran_gen: Value | Missing,
    ran_args: Value,
    dots: Dots,
) -> RList:
    """Bootstrap replicates of a statistic of a series, resampled in blocks or made by `ran.gen`."""
    seed, n, of = (
        current_seed(session),
        row_count(tseries),
        repeated_caller(statistic, (Symbol("tseries"),), dots),
    )
    original = of(tseries) if orig_t else None
    series: Iterable[Value] = [tseries] * r
    if sim != "model":
        if l_ is None or not 1 <= l_ <= n:
            raise RError("invalid value of 'l'")
        check_length(r * n_sim)
        plan = bootstrap.block_plan(
            random_stream(session), n, n_sim, r, l_, sim == "geom", endcorr or sim == "geom"
        )
        values = session.call("as.matrix", tseries)
        series = (session.call("[", values, cases + 1, MISSING) for cases in plan)
    if ran_gen is not MISSING:
        series = (session.call(ran_gen, each, float(n_sim), ran_args) for each in series)
    parts = {
        "t0": original,
        "t": replicate_matrix(session, map(of, series), original),
        "R": float(r),
    }
    parts |= {
        "data": tseries,
        "seed": seed,
        "statistic": statistic,
        "sim": sim,
        "n.sim": n_sim,
        "call": call,
    }
    parts |= {} if sim == "model" else {"l": l_, "endcorr": endcorr}
    parts |= {} if ran_gen is MISSING else {"ran.gen": ran_gen, "ran.args": ran_args}
    return named_list(parts, "boot").with_attrs({"boot_type": "tsboot"})


def _title(x: RList) -> str:
    sim = joined(x["sim"])
    if sim in _TITLES:
        return _TITLES[sim].format(joined(x["l"]))
    stratified = "STRATIFIED " * (dict(x["call"].items()).get("strata") is not None)
    if sim != "ordinary":
        return stratified + ("BALANCED BOOTSTRAP" if sim == "balanced" else "DATA PERMUTATION")
    return (stratified + "WEIGHTED " * _is_weighted(x) or "ORDINARY NONPARAMETRIC ") + "BOOTSTRAP"


def _summary_columns(r: Evaluator, x: RList, chosen: Array) -> dict[str, Array]:
    t, extra = as_columns(x["t"])[:, chosen], {}
    centre, spread = np.array(
        [(m.mean, m.variance**0.5) for m in map(moments, map(present, t.T))]
    ).T
    if _is_weighted(x):  # by importance sampling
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
    r.out.line(f"\n{_title(x)}\n" + "\n" * (x["l"] is None) + "\nCall:")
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
    r: Evaluator, x: RList, index: int, t0: Value, t: Value, nclass: int | None, dots: Dots
) -> Value:
    """A histogram and a normal quantile plot of the replicates of one statistic."""
    if t is None:
        t, t0 = (
            r.call("[", x["t"], MISSING, index),
            r.call("[", x["t0"], index) if t0 is None else t0,
        )
    values = as_doubles(t)[np.isfinite(as_doubles(t))]
    before = r.call("par", mfrow=[1, 2])
    try:
        bars = min(max(len(values) // 25, 10), 100) if nclass is None else nclass
        r.call("hist", values, breaks=bars, freq=False, xlab="t*", main="Histogram of t")
        r.call("abline", v=t0, lty=2)
        r.call("qqnorm", values, dots, main="", xlab="Quantiles of Standard Normal", ylab="t*")
        r.call("abline", values.mean(), values.std(ddof=1), lty=2)
    finally:
        r.call("par", before)
    return x
