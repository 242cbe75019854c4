"""Feed-forward networks with one hidden layer of logistic units (Ripley 1996)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rlite.estimation.arrays import Floats

Output = Literal["logistic", "linear", "entropy", "softmax"]
_SATURATED = 15  # beyond this input a logistic unit gives exactly 0 or 1
_LEAST = 1e-80  # the smallest probability whose logarithm is taken


def _logistic(z: Floats) -> Floats:
    return np.where(np.abs(z) > _SATURATED, z > 0, 1 / (1 + np.exp(-z)))


@dataclass(frozen=True, slots=True)
class Network:
    """The weights lie unit by unit: a bias, then hidden units, then inputs."""

    inputs: int
    hidden: int
    outputs: int
    skip: bool  # whether the inputs also feed the outputs directly
    output: Output

    @property
    def size(self) -> int:
        fan_in = 1 + self.hidden + self.inputs * self.skip
        return (self.inputs + 1) * self.hidden + fan_in * self.outputs

    def layers(self, weights: Floats) -> tuple[Floats, Floats]:
        first = (self.inputs + 1) * self.hidden
        return weights[:first].reshape(self.hidden, self.inputs + 1), weights[first:].reshape(
            self.outputs, -1
        )

    def forward(self, weights: Floats, x: Floats) -> tuple[Floats, Floats]:
        """What feeds the output units, and what they give."""
        first, second = self.layers(weights)
        hidden = _logistic(x @ first[:, 1:].T + first[:, 0])
        feed = np.column_stack((np.ones(len(x)), hidden, x[:, : self.inputs * self.skip]))
        sums = feed @ second.T
        if self.output == "softmax":
            sizes = np.exp(sums - sums.max(axis=1, keepdims=True))
            return feed, sizes / sizes.sum(axis=1, keepdims=True)
        return feed, sums if self.output == "linear" else _logistic(sums)

    def _losses(self, y: Floats, fitted: Floats) -> Floats:
        if self.output == "softmax":
            return -y * np.log(np.maximum(fitted, _LEAST))
        if self.output != "entropy":
            return (fitted - y) ** 2
        sides = ((y, fitted), (1 - y, 1 - fitted))
        return np.add(
            *(t * np.log(np.maximum(t, _LEAST) / np.maximum(p, _LEAST)) for t, p in sides)
        )

    def _slopes(self, y: Floats, fitted: Floats) -> Floats:
        """Of the losses, with respect to the sums at the output units."""
        if self.output == "softmax":
            return fitted * y.sum(axis=1, keepdims=True) - y
        if self.output == "logistic":
            return 2 * (fitted - y) * fitted * (1 - fitted)
        return (fitted - y) * (2 if self.output == "linear" else 1)

    def objective(
        self, x: Floats, y: Floats, masses: Floats, decay: float
    ) -> tuple[Callable[[Floats], float], Callable[[Floats], Floats]]:
        """The loss plus `decay` times the sum of the squared weights, and its gradient."""
        with_bias = np.column_stack((np.ones(len(x)), x))

        def loss(weights: Floats) -> float:
            losses = self._losses(y, self.forward(weights, x)[1])
            return float(masses @ losses.sum(axis=1) + decay * weights @ weights)

        def gradient(weights: Floats) -> Floats:
            (feed, fitted), units = self.forward(weights, x), slice(1, 1 + self.hidden)
            outer = self._slopes(y, fitted) * masses[:, None]
            inner = (
                outer @ self.layers(weights)[1][:, units] * feed[:, units] * (1 - feed[:, units])
            )
            return np.append(inner.T @ with_bias, outer.T @ feed) + 2 * decay * weights

        return loss, gradient
