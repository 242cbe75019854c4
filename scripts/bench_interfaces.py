"""Time the same work through each interface that users call, in milliseconds of elapsed time.

    python scripts/bench_interfaces.py
    python scripts/bench_interfaces.py console kernel --repeat 5

The command line and reports start a process each time, as does GNU R's Rscript, which RSCRIPT
names. The others run in a session that is already open. A figure is the best of the repeats. The
console needs a Unix terminal, and the `test` extra brings the packages.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

Action = Callable[[], object]
Timings = Iterator[tuple[str, Action]]

RLITE = [sys.executable, "-m", "rlite"]
ROWS, VARIABLES = 10**6, 20_000
WORK = {
    "one line": "1 + 1",
    "a regression": "summary(lm(dist ~ speed, cars))",
    "an error with its hint": "lm(dist ~ Speed, cars)",
    "print 1e5 numbers": "seq_len(99999) / 7",
    "cat 20,000 lines": 'for (i in 1:20000) cat("line", i, "\\n")',
    "2,000 lines of code": "\n".join(f"v{i} <- mean(c({i}, 2, 3))" for i in range(2000)),
    "a small plot": "plot(cars)",
    "20 plots": "for (i in 1:20) hist(precip * i)",
    "a plot of 1e5 points": "plot(sin(1:1e5), cos(1:1e5 * 1.1))",
}
FILL_WORKSPACE = f'for (i in 1:{VARIABLES}) assign(paste0("w", i), i); last_one <- 1'


def _in_processes(command: list[str], suffix: str, wrap: str = "{}\n") -> Timings:
    for name, code in {"start": "", **WORK}.items():
        Path(f"work{suffix}").write_text(wrap.replace("{}", code), encoding="utf-8")
        yield name, partial(subprocess.run, [*command, f"work{suffix}"], capture_output=True)


def rscript() -> Timings:
    return _in_processes([os.environ.get("RSCRIPT", "Rscript")], ".R")


def command() -> Timings:
    return _in_processes(RLITE, ".R")


def report() -> Timings:
    document = "---\ntitle: Work\n---\n\nSome *text*.\n\n```{r, error = TRUE}\n{}\n```\n"
    return _in_processes([*RLITE, "render"], ".Rmd", document)


def python() -> Timings:
    import numpy as np
    import pandas as pd

    import rlite

    yield "start", partial(subprocess.run, [sys.executable, "-c", "import rlite; rlite.Session()"])
    numbers = np.random.default_rng(1).normal(size=ROWS)
    texts = [f"id{number % 1000}" for number in range(ROWS)]
    frame = pd.DataFrame({"x": numbers, "n": np.arange(ROWS), "id": texts})
    frame["group"] = frame["id"].astype("category")
    with rlite.Session(write=len, write_error=len) as r:
        for name, code in WORK.items():
            yield name, partial(r.run, code)
        mean = r["mean"]
        yield "1,000 calls of an R function", lambda: [mean([1.0, 2.0]) for _ in range(1000)]
        yield "1,000 calls of eval", lambda: [r.eval("1 + 1") for _ in range(1000)]
        yield "a list of 1e6 numbers in", partial(r.__setitem__, "x", numbers.tolist())
        yield "a list of 1e6 strings in", partial(r.__setitem__, "x", texts)
        yield "a frame of 1e6 rows in", partial(r.__setitem__, "d", frame)
        yield "a frame of 1e6 rows out", partial(r.__getitem__, "d")


def console() -> Timings:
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
    for name, code in WORK.items():
        yield name, partial(enter, code)
    enter(FILL_WORKSPACE)
    yield f"completion among {VARIABLES:,} names", complete
    for process in opened:
        process.close(force=True)


def kernel() -> Timings:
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
    for name, code in WORK.items():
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


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("interfaces", nargs="*", help=f"of {', '.join(INTERFACES)}")
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()
    if unknown := set(options.interfaces) - set(INTERFACES):
        parser.error(f"no such interface: {', '.join(sorted(unknown))}")
    chosen, home = options.interfaces or list(INTERFACES), os.getcwd()
    table: dict[str, dict[str, str]] = {}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for interface in chosen:
            for name, action in INTERFACES[interface]():
                best = min(milliseconds(action) for _ in range(options.repeat))
                table.setdefault(name, {})[interface] = f"{best:.{int(best < 10)}f}"
        os.chdir(home)
    print(f"{'':32}", *(f"{interface:>8}" for interface in chosen))
    for name, cells in table.items():
        print(f"{name:32}", *(f"{cells.get(interface, ''):>8}" for interface in chosen))


if __name__ == "__main__":
    main()
