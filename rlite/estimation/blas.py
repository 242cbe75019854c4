"""How many threads OpenBLAS has in a process that runs nothing but rlite.

Left alone, it shares out every product of ten thousand numbers and waits for its helpers. On a
fit's tall, narrow matrices that gains little, makes sums depend on the number of cores, and takes
several times as long when another program is busy. So only large dense work gets more threads.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cache, partial
from time import perf_counter, thread_time
from typing import Any

_LARGE = 50_000_000  # multiplications
_SETTING = "OPENBLAS_NUM_THREADS"
_ONE_UNLESS_LARGE = "01"  # spelt so as to tell it from a user's own choice
_BRIEF_WAIT, _PAUSE = 0.004, 2.0  # seconds
_busy_until = 0.0  # it only affects speed, so all sessions share it


def start_on_one_thread() -> None:
    """To be called before numpy is imported."""
    if "OMP_NUM_THREADS" not in os.environ:
        os.environ.setdefault(_SETTING, _ONE_UNLESS_LARGE)


@cache
def _libraries(package: str) -> Any:
    """numpy and scipy each bring an OpenBLAS, so each is looked for once it has been loaded."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(internal_api="openblas")


def _free_cores() -> int:
    """This thread's and the idle ones, as far as the system tells."""
    every = os.cpu_count() or 1
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else every
    try:
        with open("/proc/loadavg", "rb") as load:
            running = int(load.read().split()[3].partition(b"/")[0])
    except (OSError, LookupError, ValueError):
        return allowed
    return min(allowed, every - running + 1)


def _on_free_cores(routine: Callable[..., Any], package: str, /, *args: Any, **named: Any) -> Any:
    """If the calling thread had to wait for a core, later work stays on it for a while."""
    global _busy_until
    if perf_counter() < _busy_until or (cores := _free_cores()) < 2:
        return routine(*args, **named)
    with _libraries(package).limit(limits=cores):
        started, worked = perf_counter(), thread_time()
        result = routine(*args, **named)
        waited = (elapsed := perf_counter() - started) - (thread_time() - worked)
    if waited > max(elapsed / 4, _BRIEF_WAIT):
        _busy_until = perf_counter() + _PAUSE + 20 * waited
    return result


def for_work(size: float, routine: Callable[..., Any], package: str = "numpy") -> Any:
    """A routine of numpy or scipy, on all cores if it is to do so many multiplications."""
    if size < _LARGE or os.environ.get(_SETTING) != _ONE_UNLESS_LARGE:
        return routine
    return partial(_on_free_cores, routine, package)


def for_matrix(matrix: Any, routine: Callable[..., Any], package: str = "numpy") -> Any:
    """`for_work`, for a routine that factorises this matrix."""
    return for_work(matrix.size * min(matrix.shape, default=0), routine, package)
