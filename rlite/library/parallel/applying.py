"""Parallel forms of `lapply` and its kin, with the same results as the plain ones."""

from __future__ import annotations

import os

from rlite.library.api import Count, Dots, Evaluator, Value, builtin
from rlite.library.parallel.streams import KIND, drawing_from, next_stream
from rlite.runtime.build import name_attrs
from rlite.runtime.code import Function
from rlite.runtime.seed import current_seed, random_stream
from rlite.runtime.values import RList

_CORES = "mc.preschedule = TRUE, mc.set.seed = TRUE, mc.silent = FALSE, mc.cores = 2L"
_SCHEDULING = ("mc.preschedule", "mc.set.seed", "mc.silent", "mc.cores")


@builtin("detectCores(all.tests = FALSE, logical = TRUE)", ignore=("all.tests", "logical"))
def detect_cores() -> Count:
    """How many logical processors the computer has."""
    return os.cpu_count() or 1


@builtin(f"mclapply(X, FUN, ..., {_CORES})", ignore=("mc.silent",))
def mclapply(
    r: Evaluator, x: Value, fun: Function, dots: Dots, mc_preschedule: bool, mc_set_seed: bool,
    mc_cores: Count,
) -> Value:  # fmt: skip
    """Apply a function to each element, one after the other, as `lapply` does.

    With L'Ecuyer's generator, each of the `mc.cores` shares draws from its own stream.
    """
    items = r.call("as.list", x)
    if min(mc_cores, len(items)) < 2 or random_stream(r).kind != KIND:
        return r.call("lapply", items, fun, dots)
    results, seed = list(items.data), current_seed(r)
    shares = mc_cores if mc_preschedule else len(items)
    for first in range(min(shares, len(items))):
        seed = next_stream(seed.data) if mc_set_seed else seed
        with drawing_from(r, seed):
            results[first::shares] = r.call("lapply", RList(items.data[first::shares]), fun, dots)
    return RList(results, name_attrs(items.names))


@builtin(f"mcmapply(FUN, ..., {_CORES})", ignore=_SCHEDULING)
def mcmapply(r: Evaluator, fun: Function, dots: Dots) -> Value:
    """Apply a function to the elements of several vectors, as `mapply` does."""
    return r.call("mapply", fun, dots)
