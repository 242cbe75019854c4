"""Compare rlite with GNU R on seeded, generated cases.

    python scripts/differential.py --cases 20000 --seed 1
    python scripts/differential.py --only 'sort|order' --examples 5

The cases are made from the patterns in `differential.txt`. Each runs in both; what it prints, its
type, its visibility and the names of its attributes must agree, or both must fail. Differences are
grouped by kind and pattern, with the shortest cases of each group. RSCRIPT names the Rscript of
GNU R 4.5.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import unified_diff
from itertools import islice
from pathlib import Path
from typing import NamedTuple

GNU_R = [os.environ.get("RSCRIPT", "Rscript")]
RLITE = [sys.executable, "-m", "rlite"]
PATTERNS = Path(__file__).with_name("differential.txt")
BATCH_SIZE = 2000
BATCH_SECONDS = 120
KINDS = (
    "wrong output", "wrong type", "crash", "internal error", "not supported", "needless error",
    "missing error", "round-off",
)  # fmt: skip
_HOLE = re.compile(r"<([a-z_]+)>")
_ADDRESS = re.compile(r"<environment: 0x\w+>")
_ROUND_OFF = re.compile(r"-?\d(\.\d+)?e-(1[3-9]|[23]\d)\b")
_RUNNER = r"""
pdf(NULL)
.case <- function(code) {
  cat("\n@case\n")
  set.seed(1)
  tryCatch(suppressMessages(suppressWarnings({
    result <- withVisible(eval(str2expression(code), new.env(parent = globalenv())))
    print(value <- result$value)
    kept <- sort(as.character(names(attributes(value))))
    cat("\n@type", typeof(value), oldClass(value), "|", kept, if (!result$visible) "invisible")
  })), error = function(e) cat("\n@error", conditionMessage(e)))
  cat("\n@end\n")
  flush(stdout())
}
"""


class Case(NamedTuple):
    pattern: str
    code: str


class Grammar(NamedTuple):
    """Patterns of R code, and the choices for each `<hole>` in them."""

    patterns: list[str]
    choices: dict[str, list[str]]

    @staticmethod
    def read(text: str) -> "Grammar":
        patterns, choices = [], defaultdict[str, list[str]](list)
        for line in text.splitlines():
            if rule := re.fullmatch(r"([a-z_]+) := (.*)", line):
                choices[rule[1]] += rule[2].split(" ¦ ")
            elif line and not line.startswith("#"):
                patterns += line.split(" ¦ ")
        return Grammar(patterns, dict(choices))

    def filled(self, text: str, chance: random.Random) -> str:
        return _HOLE.sub(
            lambda hole: self.filled(chance.choice(self.choices[hole[1]]), chance), text
        )

    def cases(self, seed: int, only: str = "") -> Iterator[Case]:
        """Distinct cases, from each pattern in turn, until a long run of turns finds no more."""
        chance, seen, idle = random.Random(seed), set(), 0
        patterns = [pattern for pattern in self.patterns if re.search(only, pattern)]
        while idle < 200:
            idle += 1
            for pattern in patterns:
                if (code := self.filled(pattern, chance)) not in seen:
                    seen.add(code)
                    idle = 0
                    yield Case(pattern, code)


def _run(command: list[str], cases: Sequence[Case]) -> str:
    calls = "".join(f".case({json.dumps(case.code, ensure_ascii=False)})\n" for case in cases)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "cases.R").write_text(_RUNNER + calls, encoding="utf-8")
        try:
            output = subprocess.run(
                [*command, "cases.R"], cwd=folder, env={**os.environ, "TZ": "UTC"},
                stdin=subprocess.DEVNULL, capture_output=True, timeout=BATCH_SECONDS,
            ).stdout  # fmt: skip
        except subprocess.TimeoutExpired as expired:
            output = expired.stdout or b""
    return _ADDRESS.sub("<environment>", output.decode(errors="replace"))


def outcomes(command: list[str], cases: Sequence[Case]) -> list[str | None]:
    """What each case prints; None for one that kills or hangs the process, which starts again."""
    found: list[str | None] = []
    while len(found) < len(cases):
        output = _run(command, cases[len(found) :])
        if "@case" not in output:
            sys.exit(f"{command[0]} ran no case")
        found += re.findall(r"\n@case\n(.*?)\n@end\n", output, re.DOTALL)
        found += [None] * (len(found) < len(cases))
    return found


def _error(outcome: str) -> str | None:
    _, marker, message = outcome.partition("\n@error")
    return message if marker else None


def difference(expected: str | None, found: str | None) -> str | None:
    """The kind of difference between what GNU R and rlite made of a case, if there is any."""
    if expected is None or found is None:
        return None if expected is None else "crash"
    if (message := _error(found)) is not None:
        if "rlite cannot handle" in message:
            return "internal error"
        if _error(expected) is not None:
            return None
        return "not supported" if "not supported" in message else "needless error"
    if _error(expected) is not None:
        return "missing error"
    want, got = (text.rpartition("\n@type") for text in (expected, found))
    if want[0] != got[0]:
        changed = set(want[0].split("\n")) ^ set(got[0].split("\n"))
        is_noise = any(map(_ROUND_OFF.search, changed))
        return "round-off" if is_noise else "wrong output"
    return "wrong type" if want[2] != got[2] else None


def _excerpt(expected: str | None, found: str | None) -> list[str]:
    lines = unified_diff((expected or "").split("\n"), (found or "").split("\n"), n=0, lineterm="")
    changes = [line[:120] for line in islice(lines, 2, None) if line[0] != "@" and line[1:]]
    return [line for sign in "-+" for line in [each for each in changes if each[0] == sign][:3]]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--cases", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="a regular expression that patterns must match")
    parser.add_argument("--examples", type=int, default=2, help="cases to show for each group")
    options = parser.parse_args()
    grammar = Grammar.read(PATTERNS.read_text(encoding="utf-8"))
    cases = list(islice(grammar.cases(options.seed, options.only), options.cases))
    groups, totals = defaultdict(list), Counter[str]()
    for first in range(0, len(cases), BATCH_SIZE):
        batch = cases[first : first + BATCH_SIZE]
        for case, *both in zip(batch, outcomes(GNU_R, batch), outcomes(RLITE, batch), strict=True):
            totals[(kind := difference(*both)) or "agree"] += 1
            if kind in KINDS:
                groups[KINDS.index(kind), case.pattern].append((case.code, _excerpt(*both)))
    for (rank, pattern), members in sorted(groups.items(), key=lambda g: (g[0][0], -len(g[1]))):
        print(f"== {KINDS[rank]} ({len(members)}): {pattern}")
        for code, excerpt in sorted(members, key=lambda member: len(member[0]))[: options.examples]:
            print(f"  > {code}", *excerpt, sep="\n    ")
    print(f"{len(cases)} cases:", ", ".join(f"{n} {kind}" for kind, n in totals.most_common()))
    return int(bool(groups))


if __name__ == "__main__":
    sys.exit(main())
