"""Settings for a process that runs nothing but rlite. The Python API makes none of them.

Most labs take a tenth of a second, so what Python and numpy do as they start and end is a large
share of the whole.
"""

from __future__ import annotations

import atexit
import ctypes
import gc
import importlib.util
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from rlite.collecting import GC_THRESHOLDS
from rlite.estimation import blas

# All that these do is give docstrings to numpy's C functions, for Python's `help`.
_NUMPY_HELP = ("numpy._core._add_newdocs", "numpy._core._add_newdocs_scalars")
# numpy and the standard library import these for work that few labs ask of them.
_SELDOM_USED = ("ast", "ipaddress", "linecache", "pickle", "platform", "textwrap", "tokenize")
_NUMPY_TYPES = "numpy._typing"
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from glibc's malloc.h
_LARGEST_REUSED = 16 << 20  # bytes; keeping larger blocks would raise the peak


def _reuse_freed_memory() -> None:
    """glibc hands a freed vector back to the system, which is slow to supply the next one."""
    mallopt = getattr(ctypes.CDLL(None), "mallopt", None) if sys.platform == "linux" else None
    if mallopt is not None and mallopt(_M_MMAP_THRESHOLD, _LARGEST_REUSED):
        mallopt(_M_TRIM_THRESHOLD, 2 * _LARGEST_REUSED)
        mallopt(_M_ARENA_MAX, 1)  # or each thread keeps a heap of its own


def tune() -> None:
    """To be called before numpy is imported."""
    gc.set_threshold(*GC_THRESHOLDS)
    # An idle BLAS thread spins for 2^n cycles. The usual n costs more processor time than a lab.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    # A virtual machine gives free huge pages back to its host, so touching one is slow there.
    os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")
    blas.start_on_one_thread()
    for name in _NUMPY_HELP:
        sys.modules.setdefault(name, ModuleType(name))
    _reuse_freed_memory()


class _Postponed(ModuleType):
    """Stands for a module, which is imported when something in it is first wanted."""

    def withdraw(self) -> None:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]

    def __getattr__(self, name: str) -> Any:
        self.withdraw()
        return getattr(importlib.import_module(self.__name__), name)


@contextmanager
def fewer_imports() -> Iterator[None]:
    """Modules that are imported meanwhile get stand-ins for those that are seldom used."""
    stand_ins = {name: _Postponed(name) for name in (*_SELDOM_USED, _NUMPY_TYPES)}
    # numpy itself wants only this name, to annotate the results of `linalg`.
    folders = getattr(importlib.util.find_spec("numpy"), "submodule_search_locations", ())
    folders = [os.path.join(folder, "_typing") for folder in folders]
    vars(stand_ins[_NUMPY_TYPES]).update(NDArray=list, __path__=folders)
    for name, module in stand_ins.items():
        sys.modules.setdefault(name, module)
    try:
        yield
    finally:
        for module in stand_ins.values():
            module.withdraw()


@contextmanager
def lasting_objects() -> Iterator[None]:
    """What is made meanwhile stays until the end, so the garbage collector never looks at it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def run_to_exit(program: Callable[[], int]) -> int:
    """Give the status of `program`, and have Python leave without freeing each object first."""
    status: int | None = None

    @atexit.register  # the first to be registered is the last to run
    def leave() -> None:
        if status is not None:
            try:
                sys.stdout.flush()
                sys.stderr.flush()
            finally:
                os._exit(status)

    status = program()
    return status
