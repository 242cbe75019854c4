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
_ONE = np.array(1.0)  # quicker to add than a Python float
_Criterion = tuple[Callable[[Floats], float], Callable[[Floats], Floats]]


def _logistic(z: Floats) -> Floats:
    """In place."""
    is_saturated = np.abs(z) > _SATURATED
    np.exp(np.negative(z, z), z)
    z += _ONE
    np.reciprocal(z, z)
    if np.count_nonzero(is_saturated):
        np.putmask(z, is_saturated, np.rint(z))
    return z


def _criterion(output: Output, y: Floats, masses: Floats) -> _Criterion:
    """Functions of the outputs: the weighted loss, and its slopes in the sums at their units."""
    weighted, totals, doubled = y * masses, y.sum(axis=0) * masses, 2 * masses

    def squares(fitted: Floats) -> float:
        return float(np.vdot(gaps := fitted - y, gaps * masses))

    def surprise(fitted: Floats) -> float:
        return -float(np.vdot(weighted, np.log(np.maximum(fitted, _LEAST))))

    def entropy(fitted: Floats) -> float:
        sides = ((y, fitted), (1 - y, 1 - fitted))
        terms = (t * np.log(np.maximum(t, _LEAST) / np.maximum(p, _LEAST)) for t, p in sides)
        return float(np.add(*terms).dot(masses).sum())

    criteria: dict[Output, _Criterion] = {
        "softmax": (surprise, lambda fitted: fitted * totals - weighted),
        "entropy": (entropy, lambda fitted: (fitted - y) * masses),
        "linear": (squares, lambda fitted: (fitted - y) * doubled),
        "logistic": (squares, lambda fitted: (fitted - y) * fitted * (_ONE - fitted) * doubled),
    }
    return criteria[output]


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
        second = weights[first:].reshape(self.outputs, -1)
        return weights[:first].reshape(self.hidden, self.inputs + 1), second

    def _feed(self, x: Floats) -> tuple[Floats, Floats]:
        """What feeds each layer, with a column for each case; the hidden units are to be filled."""
        inputs = np.ascontiguousarray(np.vstack((np.ones(len(x)), x.T)))
        feed = np.ones((1 + self.hidden + self.inputs * self.skip, len(x)))
        feed[1 + self.hidden :] = inputs[1 : 1 + self.inputs * self.skip]
        return inputs, feed

    def _forward(self, first: Floats, second: Floats, inputs: Floats, feed: Floats) -> Floats:
        """Fill in the hidden units' rows of `feed`, and give the outputs' rows."""
        _logistic(first.dot(inputs, feed[1 : 1 + self.hidden]))
        sums = second.dot(feed)
        if self.output != "softmax":
            return sums if self.output == "linear" else _logistic(sums)
        sums -= np.maximum.reduce(sums)
        np.exp(sums, sums)
        sums /= np.add.reduce(sums)
        return sums

    def predict(self, weights: Floats, x: Floats) -> Floats:
        return self._forward(*self.layers(weights), *self._feed(x)).T

    def objective(
        self, x: Floats, y: Floats, masses: Floats, decay: float
    ) -> tuple[Callable[[Floats], float], Callable[[Floats], Floats]]:
        """The loss plus `decay` times the sum of the squared weights, and its gradient."""
        misfit, output_slopes = _criterion(self.output, np.ascontiguousarray(y.T), masses)
        (inputs, feed), (latest, slopes) = self._feed(x), np.empty((2, self.size))
        (first, second), (first_slopes, second_slopes) = self.layers(latest), self.layers(slopes)
        hidden, backward = feed[1 : 1 + self.hidden], second[:, 1 : 1 + self.hidden].T

        @latest_result
        def forward(weights: Floats) -> Floats:
            latest[:] = weights
            return self._forward(first, second, inputs, feed)

        def loss(weights: Floats) -> float:
            return misfit(forward(weights)) + decay * float(weights.dot(weights))

        def gradient(weights: Floats) -> Floats:
            outer = output_slopes(forward(weights))
            (backward.dot(outer) * hidden * (_ONE - hidden)).dot(inputs.T, first_slopes)
            outer.dot(feed.T, second_slopes)
            return slopes + 2 * decay * weights

        return loss, gradient
