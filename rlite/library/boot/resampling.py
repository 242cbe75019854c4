"""The bootstrap of a statistic of cases."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Literal

import numpy as np

from rlite.estimation import bootstrap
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
    MatchedCall,
    Missing,
    RError,
    Value,
    builtin,
    method,
    not_supported,
)
from rlite.library.stats.samples import used_factor
from rlite.runtime.build import from_array, matrix, named_list, shape_attrs
from rlite.runtime.code import Closure, Function, Symbol
from rlite.runtime.coerce import as_doubles, as_strings, as_vector
from rlite.runtime.errors import check_length
from rlite.runtime.factors import factor_codes
from rlite.runtime.frames import row_count
from rlite.runtime.identity import identical
from rlite.runtime.seed import current_seed, random_stream, restore
from rlite.runtime.subassign import with_parts
from rlite.runtime.values import Array, Double, Integer, RList, length

PARALLEL = 'parallel = c("no", "multicore", "snow"), ncpus = 1L, cl = NULL'
_ONE = np.array(1, dtype=np.int32)  # quicker to add than a Python int
_SHOWN = (Symbol("data"), Symbol("i"))  # what a statistic sees its arguments written as
IN_ONE_PROCESS = ("parallel", "ncpus", "cl")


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
    f" ..., {PARALLEL})",
    ignore=IN_ONE_PROCESS,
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


def has_weights(x: RList) -> bool:
    return x["call"] is not None and dict(x["call"].items()).get("weights") is not None


def plan_of(r: Evaluator, x: RList) -> Array:
    """The zero-based cases of each resample, drawn again from the seed that was kept."""
    if x["strata"] is None:
        raise RError(f"array cannot be found for {as_strings(x['sim'])[0]} bootstrap")
    stream = RandomStream()
    restore(r, stream, x["seed"])
    strata, count, sim = strata_codes(x["strata"]), len(as_columns(x["t"])), as_strings(x["sim"])[0]
    weights = as_doubles(x["weights"]) if has_weights(x) else None
    if dict(x["call"].items()).get("simple") in (True, Symbol("T")):
        return np.vstack(
            [bootstrap.resampling_plan(stream, strata, 1, sim, weights) for _ in range(count)]
        )
    return bootstrap.resampling_plan(stream, strata, count, sim, weights)


@method("c.boot(..., recursive = TRUE)", ignore=("recursive",))
def pooled_boots(r: Evaluator, dots: Dots) -> RList:
    """The first bootstrap, with the replicates of them all."""
    first = dots.values[0]
    for each in dots:
        is_boot = isinstance(each, RList) and "boot" in each.classes
        if not is_boot or not all(identical(each[part], first[part]) for part in ("sim", "stype")):
            raise RError('arguments are not all the same type of "boot" object')
    replicates = r.call("rbind", *[each["t"] for each in dots])
    return with_parts(first, {"t": replicates, "R": r.call("sum", *[each["R"] for each in dots])})


@builtin("boot.array(boot.out, indices = FALSE)")
def boot_array(r: Evaluator, boot_out: RList, indices: bool) -> Array:
    """How often each case is in each resample, or with `indices` the cases themselves."""
    plan = plan_of(r, boot_out)
    return plan + 1 if indices else bootstrap.frequencies(plan)
