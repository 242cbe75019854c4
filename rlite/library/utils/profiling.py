"""`Rprof`: which functions are running, noted at even intervals."""

from __future__ import annotations

import re
import threading
from collections import Counter
from typing import Annotated, Any

import numpy as np

from rlite.interpreter.machine import Machine
from rlite.library.api import Between, Evaluator, RError, builtin
from rlite.runtime.build import strings
from rlite.runtime.coerce import as_strings

_MICROSECONDS = 1_000_000


class _Sampler(threading.Thread):
    def __init__(self, r: Machine, path: str, interval: float) -> None:
        super().__init__(daemon=True)
        self.r, self.path, self.interval = r, path, interval
        self.lines: list[str] = []
        self.is_over = threading.Event()

    def run(self) -> None:
        while not self.is_over.wait(self.interval):
            heads = [getattr(frame.call, "head", None) for frame in self.r.frames[::-1]]
            if heads:
                self.lines.append("".join(f'"{head or "<Anonymous>"}" ' for head in heads))


class Profiler:
    sampler: _Sampler | None = None


@builtin(
    'Rprof(filename = "Rprof.out", append = FALSE, interval = 0.02, memory.profiling = FALSE,'
    " gc.profiling = FALSE, line.profiling = FALSE, filter.callframes = FALSE)",
    visible=False,
)
def rprof(
    r: Machine, filename: str | None, append: bool, interval: Annotated[float, Between(1e-3, 60)]
) -> None:
    """Start noting which functions written in R are running; `Rprof(NULL)` ends the file."""
    profiler = r.state(Profiler)
    if sampler := profiler.sampler:
        profiler.sampler = None
        sampler.is_over.set()
        sampler.join()
        text = "".join(f"{line}\n" for line in sampler.lines)
        r.call("cat", text, file=sampler.path, append=True)
    if filename:
        heading = f"sample.interval={round(interval * _MICROSECONDS)}\n"
        r.call("cat", heading, file=filename, append=append)
        profiler.sampler = _Sampler(r, as_strings(r.call("normalizePath", filename))[0], interval)
        profiler.sampler.start()


def _times(r: Evaluator, counts: dict[str, Counter[str]], interval: float) -> Any:
    """A table of seconds and shares, in the order of the first kind of count."""
    names = [name for name, _ in next(iter(counts.values())).most_common()]
    columns = {}
    for kind, counter in counts.items():
        samples = np.array([counter[name] for name in names], dtype=np.float64)
        columns[f"{kind}_time"] = (samples * interval).round(3)
        columns[f"{kind}_pct"] = (100 * samples / max(counts["self"].total(), 1)).round(2)
    return r.call("data.frame", **columns, row_names=strings(names))


@builtin(
    'summaryRprof(filename = "Rprof.out", chunksize = 5000, memory = "none", lines = "hide")',
    ignore=("chunksize",),
)
def summarise_profile(r: Evaluator, filename: str) -> dict[str, Any]:
    """The time spent in each function, without and with the functions that it called."""
    heading, *lines = as_strings(r.call("readLines", filename)).tolist() or [""]
    if not (found := re.search(r"sample\.interval=(\d+)", heading)):
        raise RError(f"no lines found in ‘{filename}’")
    interval = int(found[1]) / _MICROSECONDS
    stacks = [stack for line in lines if (stack := re.findall('"[^"]*"', line))]
    own = Counter(stack[0] for stack in stacks)
    total = Counter(name for stack in stacks for name in dict.fromkeys(stack))
    return {
        "by.self": _times(r, {"self": own, "total": total}, interval),
        "by.total": _times(r, {"total": total, "self": own}, interval),
        "sample.interval": interval,
        "sampling.time": len(stacks) * interval,
    }
