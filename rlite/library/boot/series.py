"""The bootstrap of a time series."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from rlite.estimation import bootstrap
from rlite.interpreter.repeated import repeated_caller
from rlite.library.api import (
    MISSING,
    Count,
    Dots,
    Evaluator,
    MatchedCall,
    Missing,
    RError,
    Value,
    builtin,
)
from rlite.library.boot.resampling import IN_ONE_PROCESS, PARALLEL, replicate_matrix
from rlite.runtime.build import named_list
from rlite.runtime.code import Function, Symbol
from rlite.runtime.errors import check_length
from rlite.runtime.frames import row_count
from rlite.runtime.seed import current_seed, random_stream
from rlite.runtime.values import RList


@builtin(
    'tsboot(tseries, statistic, R, l = NULL, sim = "model", endcorr = TRUE, n.sim = NROW(tseries),'
    " orig.t = TRUE, ran.gen = function(tser, n.sim, args) tser, ran.args = NULL, norm = TRUE,"
    f" ..., {PARALLEL})",
    ignore=("norm", *IN_ONE_PROCESS),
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
    seed = current_seed(session)
    n = row_count(tseries)
    of = repeated_caller(statistic, (Symbol("tseries"),), dots)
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
