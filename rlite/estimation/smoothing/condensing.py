"""Runs of sorted points, each replaced by a few nodes that give any polynomial the same sum."""

from __future__ import annotations

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.threads import in_blocks

RUN, NODES = 256, 12  # exact for a tricube weight times a square
_ANGLES = np.pi * (np.arange(NODES)[::-1] + 0.5) / NODES
# From the sums of Chebyshev's polynomials to the weights of his nodes.
_TO_NODES = np.cos(np.outer(np.arange(NODES), _ANGLES)) * (2 / NODES)
_TO_NODES[0] /= 2


class Condensed:
    """The whole runs of sorted `x`; any points left over at the end belong to none."""

    def __init__(self, x: Floats) -> None:
        runs = x[: len(x) - len(x) % RUN].reshape(-1, RUN)
        half = (runs[:, -1:] - runs[:, :1]) / 2
        centre = runs[:, :1] + half
        self.nodes = (centre + half * np.cos(_ANGLES)).ravel()
        self.unit = ((runs - centre) / np.where(half > 0, half, 1.0)).ravel()

    def weights(self, *values: Floats) -> list[Floats]:
        """What the nodes carry in place of each of these values at the points."""

        def of_block(part: slice) -> Floats:
            unit = self.unit[part]
            terms = np.empty((NODES, len(unit)))
            terms[0], terms[1], twice = 1.0, unit, 2 * unit
            for degree in range(2, NODES):
                np.multiply(twice, terms[degree - 1], terms[degree])
                terms[degree] -= terms[degree - 2]
            own = np.array([each[part][: len(unit)] for each in values]).reshape(
                len(values), -1, RUN
            )
            sums = own.transpose(1, 0, 2) @ terms.reshape(NODES, -1, RUN).transpose(1, 2, 0)
            return sums @ _TO_NODES

        carried = np.concatenate(in_blocks(of_block, len(self.unit), 32 * RUN))
        return [carried[:, place].ravel() for place in range(len(values))]
