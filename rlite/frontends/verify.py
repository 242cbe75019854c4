"""`rlite verify`: rerunning a handout, and comparing the numbers that it shows with rlite's."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rlite.frontends.transcript import Command, commands, run_command
from rlite.graphics.devices import Devices, Output
from rlite.runtime.values import Array
from rlite.session import Session

_NUMBER = re.compile(
    r"(?<![\w.])(?:-?(?:(?P<digits>\d+(?:\.\d+)?|\.\d+)(?:[eE](?P<power>[-+]?\d{1,3}))?|Inf\b)"
    r"|(?:TRUE|FALSE|NaN|NA)\b)"
)
_INDEX = re.compile(r"\[\[?[\d, ]+\]\]?|^\s*\d+:(?: .*|$)|^Read \d+ items?")
_WORD = re.compile(r"[^\W\d]{2,}")
_LONE_INTEGER = re.compile(r"[\s–-]*\d{1,4}[\s–-]*")
# Stand-ins among the numbers for values that match only themselves.
_CONSTANTS = {
    "TRUE": 1e301,
    "FALSE": 1e302,
    "NA": 1e303,
    "NaN": 1e304,
    "Inf": 1e305,
    "-Inf": -1e305,
}
_MOST_PAIRS = 20_000_000
_STRANGE_WORDS = 0.4  # in a line of output, the most that rlite may not print too


class Number(NamedTuple):
    text: str
    value: float
    unit: float  # of its last digit
    digits: int
    line: int


class Mismatch(NamedTuple):
    shown: Number
    printed: Number | None


def numbers_in(lines: Iterable[tuple[int, str]]) -> Iterator[Number]:
    for line, text in lines:
        for match in _NUMBER.finditer(_INDEX.sub(" ", text.replace("−", "-").replace("–", "-"))):
            if match["digits"] is None:
                yield Number(match[0], _CONSTANTS[match[0]], 0, 0, line)
                continue
            whole, _, decimals = match["digits"].partition(".")
            unit = float(f"1e{int(match['power'] or 0) - len(decimals)}")
            yield Number(match[0], float(match[0]), unit, len((whole + decimals).lstrip("0")), line)


def _agreement(shown: Sequence[Number], printed: Sequence[Number]) -> Iterator[Array]:
    """For each number shown, which of those printed round to it."""
    values = np.array([number.value for number in printed])
    # Where rlite printed fewer digits, and yet a fair few, only those can be compared.
    units = np.array([number.unit * (number.digits > 3) for number in printed])
    for number in shown:
        yield np.abs(values - number.value) <= np.maximum(units, number.unit) * 0.500001


def _pairs(shown: Sequence[Number], printed: Sequence[Number]) -> list[tuple[int, int]]:
    """The positions of as many agreeing numbers as can be paired in order."""
    lengths = np.zeros((len(shown) + 1, len(printed) + 1), np.int32)
    agrees = list(_agreement(shown[::-1], printed[::-1]))
    for row, matches in enumerate(agrees):
        best = np.maximum(lengths[row, 1:], lengths[row, :-1] + matches)
        lengths[row + 1, 1:] = np.maximum.accumulate(best)
    pairs, left, right = [], len(shown), len(printed)
    while left and right:
        if agrees[left - 1][right - 1]:
            pairs.append((len(shown) - left, len(printed) - right))
            left, right = left - 1, right - 1
        elif lengths[left - 1, right - 1] == lengths[left, right]:
            left, right = left - 1, right - 1
        elif lengths[left - 1, right] == lengths[left, right]:
            left -= 1
        else:
            right -= 1
    return pairs


def _output_lines(command: Command, output: str) -> tuple[list[tuple[int, str]], float]:
    """The lines after a command that may be its output, and where the first line of prose is."""
    known = {*_WORD.findall(output), *_CONSTANTS, "e"}
    lines, prose = [], float("inf")
    for number, text in command.following:
        words = _WORD.findall(text)
        is_indexed = text.lstrip().startswith("[") and _INDEX.match(text.lstrip())
        strange = sum(word not in known for word in words)
        is_numeric = len(_NUMBER.findall(text)) >= 2 * strange
        if is_indexed or is_numeric or strange <= _STRANGE_WORDS * len(words):
            lines += [(number, text)] * bool(text.strip())
        else:
            prose = min(prose, number)
    return lines, prose


def compare(command: Command, output: str) -> tuple[int, list[Mismatch]]:
    """How many of the numbers after a command agree with its output, and those that do not."""
    lines, prose = _output_lines(command, output)
    shown = list(numbers_in(lines))
    printed_lines = [line for line in output.split("\n") if line.strip()]
    printed = list(numbers_in(enumerate(printed_lines)))[: _MOST_PAIRS // (len(shown) + 1)]
    pairs = _pairs(shown, printed)
    page_numbers = {number for number, text in lines if _LONE_INTEGER.fullmatch(text)}
    # At another width a wide table is cut into other blocks, which reorders its numbers.
    is_rewrapped = sum(n < prose and n not in page_numbers for n, _ in lines) != len(printed_lines)
    is_table = (
        is_rewrapped and len(printed_lines) > 1 and not printed_lines[0].lstrip().startswith("[")
    )
    agreed, mismatches = len(pairs), []
    for (last, after), (following, before) in pairwise(
        [(-1, -1), *pairs, (len(shown), len(printed))]
    ):
        others = printed[after + 1 : before]
        unpaired = shown[last + 1 : following]
        if len(unpaired) > len(others):
            unpaired = [
                n for n in unpaired if n.line < prose and n.line not in page_numbers
            ] or unpaired[: len(others)]
        for place, number in enumerate(unpaired):
            if is_table and next(_agreement([number], printed)).any():
                agreed += 1
            else:
                mismatches.append(Mismatch(number, others[place] if place < len(others) else None))
    return agreed, mismatches


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 'es' if noun.endswith('ch') else 's'}"


def verify(text: str, origin: str) -> bool:
    """Print each mismatch and a summary; say whether the handout holds."""
    output: list[str] = []
    errors: list[str] = []
    agreed = mismatched = failed = 0
    with Session(output.append, errors.append) as session:
        session.machine.state(Devices).screen = Output()
        for command in commands(text):
            output.clear()
            errors.clear()
            succeeded = run_command(session, command, origin)
            heading = f"> {command.code.partition(chr(10))[0]}"
            if not succeeded and not any("Error" in line for _, line in command.following):
                failed += 1
                print(f"{origin}:{command.line}: the command fails\n    {heading}")
                print(*(f"    {line}" for line in "".join(errors).splitlines()), sep="\n")
            elif succeeded:
                count, mismatches = compare(command, "".join(output + errors))
                agreed, mismatched = agreed + count, mismatched + len(mismatches)
                for shown, printed in mismatches:
                    found = "no such number" if printed is None else printed.text
                    print(f"{origin}:{shown.line}: shows {shown.text}, but rlite prints {found}")
                print(end=f"    {heading}\n" * bool(mismatches))
            if session.exit_status is not None:
                break
    if not agreed + mismatched + failed:
        print(f"{origin}: there are no printed numbers to compare")
        return False
    summary = [
        _counted(agreed + mismatched, "number") + " compared",
        _counted(mismatched, "mismatch"),
    ]
    print(
        f"{origin}: {', '.join(summary + [_counted(failed, 'command') + ' failed'] * bool(failed))}"
    )
    return not mismatched and not failed
