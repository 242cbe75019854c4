"""Parallel forms of `lapply` and its kin, with the same results as the plain ones."""

from __future__ import annotations

import os
from typing import Any

from rlite.library.api import Count, Dots, Evaluator, Value, builtin
from rlite.runtime.values import Function

_CORES = "mc.preschedule = TRUE, mc.set.seed = TRUE, mc.silent = FALSE, mc.cores = 2L"
_SCHEDULING = ("mc.preschedule", "mc.set.seed", "mc.silent", "mc.cores")


@builtin("detectCores(all.tests = FALSE, logical = TRUE)", ignore=("all.tests", "logical"))
def detect_cores() -> Count:
    """How many logical processors the computer has."""
    return os.cpu_count() or 1


@builtin(f"mclapply(X, FUN, ..., {_CORES})", ignore=_SCHEDULING)
def mclapply(r: Evaluator, x: Value, fun: Function, dots: Dots) -> Any:
    """Apply a function to each element, one after the other, as `lapply` does."""
    return r.call("lapply", x, fun, dots)


@builtin(f"mcmapply(FUN, ..., {_CORES})", ignore=_SCHEDULING)
def mcmapply(r: Evaluator, fun: Function, dots: Dots) -> Any:
    """Apply a function to the elements of several vectors, as `mapply` does."""
    return r.call("mapply", fun, dots)
