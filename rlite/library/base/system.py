"""The process around a session: its variables, its memory and its end."""

from __future__ import annotations

import gc
import os
import sys
import time
from collections.abc import Sequence

import numpy as np

from rlite.library.api import Dots, Evaluator, Logicals, RError, Strings, Value, builtin, method
from rlite.runtime.build import class_attr, logicals, matrix, strings
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_strings
from rlite.runtime.collation import collation_key
from rlite.runtime.errors import Quit
from rlite.runtime.values import NA_REAL, Character, Logical, RList, Vector, length

_MOST_SIZED = 1000  # elements of a list


@builtin('Sys.getenv(x = NULL, unset = "", names = NA)')
def sys_getenv(x: Strings | None, unset: Strings, names: Logicals) -> Character:
    """The values of environment variables; all of them if none is named."""
    if x is None:
        keys = sorted(os.environ, key=collation_key)
        everything = strings([os.environ[key] for key in keys], keys if names[0] else None)
        return everything.with_attrs({"class": class_attr("Dlist") if names[0] else None})
    values = [os.environ.get(name or "NA", unset[0]) for name in x.tolist()]
    return strings(values, x if names[0] == 1 or (names[0] and len(x) > 1) else None)


@method("print.Dlist(x, ...)", visible=False)
def print_dlist(r: Evaluator, x: Value, dots: Dots) -> Value:
    """Print each name beside its value."""
    pairs = zip(as_strings(r.call("names", x)), as_strings(x), strict=True)
    r.out.lines(f"{name:<23} {value}" for name, value in pairs)
    return x


def _note_time_zone() -> None:
    if hasattr(time, "tzset"):
        time.tzset()


@builtin("Sys.setenv(...)", visible=False)
def sys_setenv(dots: Dots) -> Logical:
    """Set environment variables, for the whole process."""
    if not all(dots.names or (None,)):
        raise RError("all arguments must be named")
    if any(length(value) != 1 for value in dots):
        raise RError("wrong length for argument")
    accepted = ["=" not in str(name) for name, _ in dots.items()]
    for (name, value), is_accepted in zip(dots.items(), accepted, strict=True):
        if is_accepted:
            text = as_strings(value)[0]
            os.environ[str(name)] = "NA" if text is None else text
    _note_time_zone()
    return logicals(accepted)


@builtin("Sys.unsetenv(x)", visible=False)
def sys_unsetenv(x: Strings) -> Logical:
    """Remove environment variables."""
    for name in x.tolist():
        os.environ.pop(name or "NA", None)
    _note_time_zone()
    return logicals([True] * len(x))


@builtin("Sys.sleep(time)", visible=False)
def sys_sleep(r: Evaluator, time_: float) -> None:
    """Wait for a number of seconds."""
    if not time_ >= 0:
        raise RError("invalid 'time' value")
    r.call("flush.console")
    end = time.monotonic() + time_
    while (left := end - time.monotonic()) > 0:
        time.sleep(min(left, 0.05))  # Ctrl-C reaches this thread only between naps


@builtin("Sys.getpid()")
def sys_getpid() -> int:
    """The number of this process."""
    return os.getpid()


@builtin("Sys.info()")
def sys_info() -> Character:
    """The names of the operating system, the computer and the user."""
    import getpass
    import platform

    try:
        user = getpass.getuser()
    except (OSError, KeyError):
        user = "unknown"
    host = platform.uname()
    return strings(
        (host.system, host.release, host.version, host.node, host.machine, user, user, user),
        ("sysname", "release", "version", "nodename", "machine", "login", "user", "effective_user"),
    )


@builtin("commandArgs(trailingOnly = FALSE)")
def command_args(r: Evaluator, trailingonly: bool) -> Character:
    """The words of the command line; with `trailingOnly`, just those meant for the script."""
    words = r.arguments or ["rlite"]
    if trailingonly:
        words = words[words.index("--args") + 1 :] if "--args" in words else []
    return strings(words)


@builtin("interactive()")
def interactive(r: Evaluator) -> bool:
    """Whether someone is typing at a console."""
    return r.interactive


def _agrees_to_save(r: Evaluator) -> bool | None:
    """The answer to R's question; None to stay."""
    replaces = ", replacing .RData" * os.path.exists(".RData")
    while True:
        answer = r.out.read_line(f"Save workspace image{replaces}? [y/n/c]: ")
        if (letter := "n" if answer is None else answer.strip()[:1].lower()) in ("y", "n", "c"):
            return None if letter == "c" else letter == "y"


@builtin('quit(save = "default", status = 0, runLast = TRUE)', aliases=("q",), visible=False)
def quit_session(r: Evaluator, save: str, status: int, runlast: bool) -> None:
    """End the session. The workspace goes to `.RData` only if you say so."""
    if save not in ("default", "yes", "no", "ask"):
        raise RError("unrecognized value of 'save'")
    asks = r.interactive and (save == "ask" or (save == "default" and r.global_env.names()))
    saves = _agrees_to_save(r) if asks else save == "yes"
    if saves is None:
        return
    if runlast and isinstance(last := r.global_env.get(".Last"), Function):
        r.call(last)
    if saves:
        r.call("save.image")
    raise Quit(status)


def _peak_bytes() -> float:
    if sys.platform == "win32":
        return np.nan
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )


def _rough_bytes(values: Sequence[Value]) -> float:
    """What the vectors among some values hold. A sample stands for a long list."""
    sample, total = values[:: len(values) // 100 + 1] if len(values) > _MOST_SIZED else values, 0.0
    for x in sample:
        if isinstance(x, Vector) and type(x) is x.plain:  # a deferred one is left unmade
            total += 8 * len(x) + _rough_bytes(x.data) if isinstance(x, RList) else x.data.nbytes
        else:
            total += 8 * length(x)
    return total * len(values) / max(len(sample), 1)


@builtin("gc(verbose = FALSE, reset = FALSE, full = TRUE)", ignore=("verbose", "reset", "full"))
def collect_garbage(r: Evaluator) -> Value:
    """Free memory that is no longer used.

    The table counts Python's objects as Ncells, and the workspace's size and the process's peak as
    Vcells of eight bytes.
    """
    gc.collect()
    objects = sys.getallocatedblocks()
    used = _rough_bytes([r.global_env.get(name) for name in r.global_env.names()]) / 8
    cells = np.array([[objects, np.nan, np.nan], [used, np.nan, _peak_bytes() / 8]])
    table = np.stack([cells, np.ceil(cells * [[56], [8]] / 2**20 * 10) / 10], axis=2).reshape(2, 6)
    columns = ("used", "(Mb)", "gc trigger", "(Mb)", "max used", "(Mb)")
    return matrix(np.where(np.isnan(table), NA_REAL, table), ("Ncells", "Vcells"), columns)


@builtin("gcinfo(verbose)", ignore=("verbose",))
def gcinfo() -> bool:
    """Accepted for old scripts: rlite never reports on collecting garbage."""
    return False
