"""Feed-forward networks with one hidden layer of logistic units (Ripley 1996)."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.optimize.memory import latest_result

Output = Literal["logistic", "linear", "entropy", "softmax"]
_SATURATED = 15  # beyond this input a logistic unit gives exactly 0 or 1
_LEAST = 1e-80  # the smallest probability whose logarithm is taken


def _logistic(z: Floats) -> Floats:
    values = np.exp(-z)
    values += 1
    np.reciprocal(values, out=values)
    return np.rint(values, out=values, where=np.abs(z) > _SATURATED)


class Network(NamedTuple):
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

    def _feed(self, x: Floats) -> tuple[Floats, Floats]:
        """What feeds each layer, with a column for each case; the hidden units are to be filled."""
        inputs = np.vstack((np.ones(len(x)), x.T))
        return inputs, np.vstack(
            (np.ones((1 + self.hidden, len(x))), inputs[1 : 1 + self.inputs * self.skip])
        )

    def _forward(self, weights: Floats, inputs: Floats, feed: Floats) -> Floats:
        """Fill in the hidden units' rows of `feed`, and give the outputs' rows."""
        first, second = self.layers(weights)
        feed[1 : 1 + self.hidden] = _logistic(first.dot(inputs))
        sums = second.dot(feed)
        if self.output == "softmax":
            sizes = np.exp(sums - np.maximum.reduce(sums))
            return sizes / np.add.reduce(sizes)
        return sums if self.output == "linear" else _logistic(sums)

    def predict(self, weights: Floats, x: Floats) -> Floats:
        return self._forward(weights, *self._feed(x)).T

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
            return fitted * np.add.reduce(y) - y
        if self.output == "logistic":
            return 2 * (fitted - y) * fitted * (1 - fitted)
        return (fitted - y) * (2 if self.output == "linear" else 1)

    def objective(
        self, x: Floats, y: Floats, masses: Floats, decay: float
    ) -> tuple[Callable[[Floats], float], Callable[[Floats], Floats]]:
        """The loss plus `decay` times the sum of the squared weights, and its gradient."""
        (inputs, feed), targets = self._feed(x), np.ascontiguousarray(y.T)
        forward = latest_result(lambda weights: self._forward(weights, inputs, feed))
        units = slice(1, 1 + self.hidden)

        def loss(weights: Floats) -> float:
            losses = self._losses(targets, forward(weights)).dot(masses)
            return float(sum(losses.tolist()) + decay * weights.dot(weights))

        def gradient(weights: Floats) -> Floats:
            outer, hidden = self._slopes(targets, forward(weights)) * masses, feed[units]
            inner = self.layers(weights)[1][:, units].T.dot(outer) * hidden * (1 - hidden)
            slopes = np.concatenate((inner.dot(inputs.T), outer.dot(feed.T)), axis=None)
            return slopes + 2 * decay * weights

        return loss, gradient
