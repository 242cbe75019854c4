"""Time the same work through each interface that users call, in milliseconds of elapsed time.

    python scripts/bench_interfaces.py
    python scripts/bench_interfaces.py console kernel --repeat 5
    python scripts/bench_interfaces.py --files scripts/bench/*.R --repeat 1

The command line and reports start a process each time, as does GNU R's Rscript, which RSCRIPT
names. The others run in a session that is already open. A figure is the best of the repeats. The
console needs a Unix terminal, and the `test` extra brings the packages.

With `--files`, each interface runs files of workloads, as `bench.py` does. A figure is then the
geometric mean of their times over the command's, and any that takes twice as long is named.
"""

import argparse
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

Action = Callable[[], object]
Work = dict[str, str]
Timings = Iterator[tuple[str, Action]]

RLITE = [sys.executable, "-m", "rlite"]
ROWS, VARIABLES = 10**6, 20_000
NOISE_SECONDS = 0.02
WORK = {
    "one line": "1 + 1",
    "a regression": "summary(lm(dist ~ speed, cars))",
    "an error with its hint": "lm(dist ~ Speed, cars)",
    "print 1e5 numbers": "seq_len(99999) / 7",
    "cat 20,000 lines": 'for (i in 1:20000) cat("line", i, "\\n")',
    "2,000 lines of code": "\n".join(f"v{i} <- mean(c({i}, 2, 3))" for i in range(2000)),
    "a small plot": "plot(cars)",
    "20 plots": "for (i in 1:20) hist(precip * i)",
    "20 plots to PNG files": "png(); for (i in 1:20) hist(precip * i); invisible(dev.off())",
    "a plot of 1e5 points": "plot(sin(1:1e5), cos(1:1e5 * 1.1))",
}
FILL_WORKSPACE = f'for (i in 1:{VARIABLES}) assign(paste0("w", i), i); last_one <- 1'


def _in_processes(work: Work, command: list[str], suffix: str, wrap: str = "{}\n") -> Timings:
    for name, code in {"start": "", **work}.items():
        Path(f"work{suffix}").write_text(wrap.replace("{}", code), encoding="utf-8")
        yield name, partial(subprocess.run, [*command, f"work{suffix}"], capture_output=True)


def rscript(work: Work) -> Timings:
    return _in_processes(work, [os.environ.get("RSCRIPT", "Rscript")], ".R")


def command(work: Work) -> Timings:
    return _in_processes(work, RLITE, ".R")


def report(work: Work) -> Timings:
    document = "---\ntitle: Work\n---\n\nSome *text*.\n\n```{r, error = TRUE}\n{}\n```\n"
    return _in_processes(work, [*RLITE, "render"], ".Rmd", document)


def python(work: Work) -> Timings:
    import numpy as np
    import pandas as pd

    import rlite

    yield "start", partial(subprocess.run, [sys.executable, "-c", "import rlite; rlite.Session()"])
    numbers = np.random.default_rng(1).normal(size=ROWS)
    texts = [f"id{number % 1000}" for number in range(ROWS)]
    frame = pd.DataFrame({"x": numbers, "n": np.arange(ROWS), "id": texts})
    frame["group"] = frame["id"].astype("category")
    with rlite.Session(write=len, write_error=len) as r:
        for name, code in work.items():
            yield name, partial(r.run, code)
        mean = r["mean"]
        yield "1,000 calls of an R function", lambda: [mean([1.0, 2.0]) for _ in range(1000)]
        yield "1,000 calls of eval", lambda: [r.eval("1 + 1") for _ in range(1000)]
        yield "a list of 1e6 numbers in", partial(r.__setitem__, "x", numbers.tolist())
        yield "a list of 1e6 strings in", partial(r.__setitem__, "x", texts)
        yield "a frame of 1e6 rows in", partial(r.__setitem__, "d", frame)
        yield "a frame of 1e6 rows out", partial(r.__getitem__, "d")


def console(work: Work) -> Timings:
    import pexpect

    settings = {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1", "RLITE_PLOTS": "iterm"}
    environment = os.environ | settings | {"RLITE_HISTORY": os.path.abspath("history")}
    opened: list[pexpect.spawn] = []

    def wait(text: str) -> None:
        opened[-1].expect_exact(text, timeout=120, searchwindowsize=200_000)

    def enter(code: str) -> None:
        pasted = f"\x1b[200~{code}\nstrrep('@', 3)\x1b[201~\r"
        opened[-1].send(pasted)
        wait('"@@@"')
        wait("\x1b[?2004h")  # the next prompt takes pastes again

    def start() -> None:
        opened.append(pexpect.spawn(RLITE[0], RLITE[1:], env=environment, maxread=100_000))
        opened[-1].delaybeforesend = None
        wait("\x1b[?2004h")
        enter("")

    def complete() -> None:
        opened[-1].send("last_o\t")
        wait("ne")
        enter("")

    yield "start", start
    for name, code in work.items():
        yield name, partial(enter, code)
    enter(FILL_WORKSPACE)
    yield f"completion among {VARIABLES:,} names", complete
    for process in opened:
        process.close(force=True)


def kernel(work: Work) -> Timings:
    from jupyter_client.manager import start_new_kernel

    subprocess.run([*RLITE, "kernel", "install", "--prefix", "."], capture_output=True, check=True)
    os.environ["JUPYTER_PATH"] = os.path.abspath("share/jupyter")
    opened = []

    def run(code: str) -> None:
        opened[-1][1].execute_interactive(code, output_hook=len, stop_on_error=False, timeout=120)

    yield (
        "start",
        lambda: opened.append(start_new_kernel(kernel_name="rlite", stderr=subprocess.DEVNULL)),
    )
    for name, code in work.items():
        yield name, partial(run, code)
    run(FILL_WORKSPACE)
    complete = partial(opened[-1][1].complete, "last_o", reply=True)
    yield f"completion among {VARIABLES:,} names", complete
    for manager, client in opened:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


INTERFACES = {each.__name__: each for each in (rscript, command, report, python, console, kernel)}


def milliseconds(action: Action) -> float:
    started = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - started)


def standard_rows(interface: str, repeat: int) -> dict[str, str]:
    rows = {}
    for name, action in INTERFACES[interface](WORK):
        best = min(milliseconds(action) for _ in range(repeat))
        rows[name] = f"{best:.{int(best < 10)}f}"
    return rows


def workload_times(interface: str, script: Path, repeat: int) -> dict[str, float]:
    """The seconds that a file reports for its workloads, each time in a new session."""
    code, best = f'sink("times"); source("{script.as_posix()}"); sink()', dict[str, float]()
    for _ in range(repeat):
        Path("times").unlink(missing_ok=True)
        for name, action in INTERFACES[interface]({"file": code}):
            if name in ("start", "file"):
                action()
        for name, seconds, _ in map(str.split, Path("times").read_text().splitlines()):
            best[name] = min(max(float(seconds), 1e-3), best.get(name, 1e9))
    return best


def file_cells(script: Path, chosen: list[str], repeat: int) -> dict[str, str]:
    usual, cells = workload_times("command", script, repeat), {}
    for interface in chosen:
        times = usual if interface == "command" else workload_times(interface, script, repeat)
        cells[interface] = f"{statistics.geometric_mean(times[n] / usual[n] for n in usual):.2f}"
        for name in usual if interface != "rscript" else ():
            if times[name] > 2 * usual[name] + NOISE_SECONDS:
                print(
                    f"{script.stem}: {name}, {interface} {times[name]} s, command {usual[name]} s"
                )
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("interfaces", nargs="*", help=f"of {', '.join(INTERFACES)}")
    parser.add_argument("--files", nargs="+", type=lambda name: Path(name).resolve(), default=[])
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()
    if unknown := set(options.interfaces) - set(INTERFACES):
        parser.error(f"no such interface: {', '.join(sorted(unknown))}")
    chosen = options.interfaces or list(INTERFACES)
    if options.files:  # or the first interface would compile kernels for the others
        os.environ["RLITE_CACHE"] = os.devnull
    table: dict[str, dict[str, str]] = {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for script in options.files:
            table[script.name] = file_cells(script, chosen, options.repeat)
        for interface in () if options.files else chosen:
            for name, cell in standard_rows(interface, options.repeat).items():
                table.setdefault(name, {})[interface] = cell
    print(f"{'':32}", *(f"{interface:>8}" for interface in chosen))
    for name, cells in table.items():
        print(f"{name:32}", *(f"{cells.get(interface, ''):>8}" for interface in chosen))


if __name__ == "__main__":
    main()
