"""When to leave numpy for a kernel that gives the same result sooner, but needs LLVM loaded."""

from __future__ import annotations

import sys

_LOADING = 25e6  # nanoseconds
_forgone = 0.0  # what kernels would have saved so far; it only ever affects speed


def repays_kernel(saving: float) -> bool:
    """Whether to use a kernel that would save this many nanoseconds."""
    global _forgone
    _forgone += saving
    return _forgone > _LOADING or "llvmlite" in sys.modules
