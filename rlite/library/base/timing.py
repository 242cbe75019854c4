"""How long code takes."""

from __future__ import annotations

import os
import time

import numpy as np

from rlite.library.api import Console, Dots, Lazy, Value, builtin, method
from rlite.runtime.build import class_attr, doubles
from rlite.runtime.values import Array, Atomic

_START = time.perf_counter()
_PARTS = ("user.self", "sys.self", "elapsed", "user.child", "sys.child")


def _clock() -> Array:
    used = os.times()
    elapsed = time.perf_counter() - _START
    user = time.process_time() - used.system  # which is finer than `used.user`
    return np.array([user, used.system, elapsed, used.children_user, used.children_system])


def _times(seconds: Array) -> Value:
    return doubles(seconds.round(3), _PARTS).with_attrs({"class": class_attr("proc_time")})


@builtin("proc.time()")
def proc_time() -> Value:
    """The processor time and the elapsed time so far, in seconds."""
    return _times(_clock())


@builtin("system.time(expr, gcFirst = TRUE)", ignore=("gcFirst",))
def system_time(expr: Lazy) -> Value:
    """The processor time and the elapsed time that an expression takes, in seconds."""
    start = _clock()
    expr.force()
    return _times(np.maximum(_clock() - start, 0))


@method("summary.proc_time(object, ...)")
def summary_proc_time(object: Atomic) -> Value:
    """User, system and elapsed time."""
    user, system, elapsed, child_user, child_system = object.data
    return doubles(
        [user + child_user, system + child_system, elapsed], ("user", "system", "elapsed")
    )


@method("print.proc_time(x, ...)", visible=False)
def print_proc_time(out: Console, x: Atomic, dots: Dots) -> Value:
    """Show user, system and elapsed time."""
    out.show(summary_proc_time(x), dots)
    return x
