"""Run the same R files in rlite and in GNU R, and print how many times faster rlite is.

    python scripts/bench.py                     every file in scripts/bench/, and start-up
    python scripts/bench.py FILE.R --repeat 5

Each line that a file prints holds a workload's name, its seconds and a checksum. A workload's time
is its best over the repeats. Each run starts with no compiled kernels, unless RLITE_CACHE names a
folder that keeps them. RSCRIPT names the Rscript of GNU R.
"""

import argparse
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COMMANDS = {
    "R": [os.environ.get("RSCRIPT", "Rscript")],
    "rlite": [sys.executable, "-m", "rlite"],
}
START_UPS = {
    "-e 1": ["-e", "1"],
    "summary(lm())": ["-e", "summary(lm(dist ~ speed, cars))"],
    "simple-regression.R": [str(ROOT / "examples" / "labs" / "simple-regression.R")],
}


def run(command: list[str]) -> tuple[str, float, float]:
    """What a command prints, its seconds, and its peak memory in MB where the system tells."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        with subprocess.Popen(
            command,
            cwd=folder,
            env={"RLITE_CACHE": folder, **os.environ},
            stdout=subprocess.PIPE,
            text=True,
        ) as process:
            output = process.communicate()[0] if not hasattr(os, "wait4") else process.stdout.read()
            status, peak = process.returncode, math.nan
            if hasattr(os, "wait4"):
                _, status, usage = os.wait4(process.pid, 0)
                peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        if status:
            sys.exit(f"failed: {' '.join(command)}")
        return output, time.perf_counter() - started, peak


def show(name: str, r_seconds: float, seconds: float, note: str = "") -> float:
    ratio = max(r_seconds, 1e-3) / max(seconds, 1e-3)
    print(f"  {name:22}{r_seconds:8.3f}{seconds:8.3f}{ratio:8.2f}x {note}".rstrip())
    return ratio


def compare(script: Path, repeat: int) -> bool:
    """Print a file's table; say whether all checksums agree."""
    times: dict[str, dict[str, float]] = {system: {} for system in COMMANDS}
    sums: dict[str, dict[str, str]] = {system: {} for system in COMMANDS}
    peaks = {}
    for _ in range(repeat):
        for system, command in COMMANDS.items():
            output, _, peaks[system] = run([*command, str(script.resolve())])
            for name, seconds, checksum in map(str.split, output.splitlines()):
                times[system][name] = min(float(seconds), times[system].get(name, math.inf))
                sums[system][name] = checksum
    print(f"{script.stem:24}{'R':>8}{'rlite':>8}")
    ratios = [
        show(
            name,
            seconds,
            times["rlite"][name],
            "CHECKSUM DIFFERS" * (sums["R"][name] != sums["rlite"][name]),
        )
        for name, seconds in times["R"].items()
    ]
    print(
        f"  geometric mean {statistics.geometric_mean(ratios):.2f}x, slowest {min(ratios):.2f}x;",
        end=" ",
    )
    print(f"peak memory: R {peaks['R']:.0f} MB, rlite {peaks['rlite']:.0f} MB")
    return sums["R"] == sums["rlite"]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()
    files = options.files or sorted((ROOT / "scripts" / "bench").glob("*.R"))
    agreed = [compare(script, options.repeat) for script in files]
    if not options.files:
        print(f"{'whole process':24}{'R':>8}{'rlite':>8}")
        for name, arguments in START_UPS.items():
            show(
                name,
                *(
                    min(run([*c, *arguments])[1] for _ in range(3 * options.repeat))
                    for c in COMMANDS.values()
                ),
            )
    return int(not all(agreed))


if __name__ == "__main__":
    sys.exit(main())
