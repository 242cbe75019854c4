"""Single routines of scipy, without the tenth of a second that importing its packages takes."""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import os
from functools import cache
from importlib.machinery import PathFinder
from types import ModuleType
from typing import Any

import numpy as np

from rlite.estimation.arrays import Floats


@cache
def _extension(package: str, name: str) -> ModuleType | None:
    """A compiled module that stands alone; None if this release of scipy has no such one."""
    roots = getattr(importlib.util.find_spec("scipy"), "submodule_search_locations", ())
    folders = [os.path.join(root, package) for root in roots]
    spec = PathFinder.find_spec(f"scipy.{package}.{name}", folders)
    if spec is not None and spec.loader is not None:
        with contextlib.suppress(ImportError):
            module = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            return module
    return None


@cache
def lapack(name: str) -> Any:
    """A routine of `scipy.linalg.lapack`."""
    found = getattr(_extension("linalg", "_flapack"), name, None)
    return found or getattr(importlib.import_module("scipy.linalg.lapack"), name)


@cache
def blas(name: str) -> Any:
    """A routine of `scipy.linalg.blas`."""
    found = getattr(_extension("linalg", "_fblas"), name, None)
    return found or getattr(importlib.import_module("scipy.linalg.blas"), name)


@cache
def special(name: str) -> Any:
    """A function of `scipy.special`."""
    found = getattr(_extension("special", "_special_ufuncs"), name, None)
    return found or getattr(importlib.import_module("scipy.special"), name)


def median_filter(x: Floats, width: int) -> Floats:
    """That of `scipy.ndimage`, for a window that is no longer than `x`."""
    medians = np.empty(len(x))
    with contextlib.suppress(AttributeError, TypeError):
        routines: Any = _extension("ndimage", "_rank_filter_1d")
        routines.rank_filter(np.ascontiguousarray(x), width // 2, width, medians, 0, 0.0, 0)
        return medians
    return importlib.import_module("scipy.ndimage").median_filter(x, width, output=medians)
