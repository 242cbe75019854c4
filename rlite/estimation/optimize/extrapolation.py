"""Wynn's epsilon algorithm for the limit of a sequence, in the Python of kernels.

A table holds the lower diagonal, then the last three results, and then how many there are of each.
"""

from __future__ import annotations

from rlite.estimation.arrays import EPSILON, Floats
from rlite.estimation.probability.tails import HUGE

_LONGEST = 49
_RECENT, TERMS, _RESULTS, TABLE_SIZE = 52, 55, 56, 57


def start_table(table: Floats, first: float, second: float) -> None:
    table[0], table[1], table[TERMS], table[_RESULTS] = first, second, 2.0, 0.0
    table[_RECENT] = table[_RECENT + 1] = table[_RECENT + 2] = 0.0


def _are_level(a: float, b: float) -> bool:
    return abs(a - b) <= max(abs(a), abs(b)) * EPSILON


def _drift(table: Floats, result: float) -> float:
    """Note a result, and give its distance from the three before."""
    a, b, c, known = table[_RECENT], table[_RECENT + 1], table[_RECENT + 2], table[_RESULTS]
    table[_RECENT], table[_RECENT + 1], table[_RECENT + 2], table[_RESULTS] = (
        result,
        a,
        b,
        known + 1,
    )
    return abs(result - a) + abs(result - b) + abs(result - c) if known >= 3 else HUGE


def extrapolate(table: Floats, term: float) -> tuple[float, float]:
    """The limit of the sequence with one more term, and an estimate of its error."""
    count = int(table[TERMS]) + 1
    table[count - 1], table[count], table[count + 1] = HUGE, 0.0, term
    result, error, kept = term, HUGE, min(count, _LONGEST)
    for at in range(count - 1, 1, -2):
        e0, e1, e3, e2 = table[at - 2], table[at - 1], table[at], table[at + 2]
        if _are_level(e1, e2) and _are_level(e1, e0):
            table[TERMS] = float(min(count, _LONGEST))
            return e2, max(abs(e2 - e1) + abs(e1 - e0), 5 * EPSILON * abs(e2))
        table[at] = e1
        is_flat = _are_level(e1, e2) or _are_level(e1, e0) or _are_level(e1, e3)
        total = 0.0 if is_flat else 1 / (e1 - e3) + 1 / (e2 - e1) - 1 / (e1 - e0)
        if abs(total * e1) <= 1e-4:
            kept = count - at
            break
        table[at] = e1 + 1 / total
        change = abs(e2 - e1) + abs(table[at] - e2) + abs(e1 - e0)
        if change <= error:
            result, error = table[at], change
    for at in range(1 - count % 2, count, 2):
        table[at] = table[at + 2]
    for at in range(kept):
        table[at] = table[count - kept + at]
    table[TERMS] = float(kept)
    return result, max(_drift(table, result), 5 * EPSILON * abs(result))
