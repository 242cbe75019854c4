"""Simple fractions that lie near given numbers."""

from __future__ import annotations

from rlite.estimation.arrays import Floats
from rlite.estimation.kernels import kernel


@kernel(cost=lambda rests, *rest: 3 * len(rests))
def refine_fractions(
    rests: Floats, cycles: int, least: float, tops: Floats, bottoms: Floats
) -> None:
    """Turn whole parts over one into convergents, until what is left is no more than `least`."""
    for place in range(len(rests)):
        rest, top, bottom, older_top, older_bottom = rests[place], tops[place], 1.0, 1.0, 0.0
        for _ in range(cycles):
            if not (rest > least and rest > 0):
                break
            inverse = 1 / rest
            rest = inverse % 1
            top, older_top = (inverse - rest) * top + older_top, top
            bottom, older_bottom = (inverse - rest) * bottom + older_bottom, bottom
        tops[place], bottoms[place] = top, bottom
