"""What decides when a kernel is worth its compiling. None of it can affect a result."""

from __future__ import annotations

import sys

_LOADING = 25e6  # nanoseconds
_forgone = 0.0  # what kernels would have saved so far
loop_ends: dict[object, float] = {}  # when each R loop under way should end, by `perf_counter`


def repays_kernel(saving: float) -> bool:
    """Whether to leave numpy for a kernel that would save this many nanoseconds."""
    global _forgone
    _forgone += saving
    return _forgone > _LOADING or "llvmlite" in sys.modules
