"""Feed-forward networks with one hidden layer of logistic units (Ripley 1996)."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Literal, NamedTuple, get_args

import numpy as np

from rlite.estimation.abreast import abreast, sum_abreast
from rlite.estimation.arrays import Floats
from rlite.estimation.errors import EstimationError
from rlite.estimation.kernels import Callback, Kernel

Output = Literal["logistic", "linear", "entropy", "softmax"]
_OUTPUTS = get_args(Output)
_LOGISTIC, _LINEAR, _ENTROPY, _SOFTMAX = range(4)
_SATURATED = 15.0  # beyond this input a logistic unit gives exactly 0 or 1
_LEAST = 1e-80  # the smallest probability whose logarithm is taken


class _Signals(NamedTuple):
    """Each table has a row for each unit and a column for each case."""

    output: int
    hidden: int
    inputs: Floats  # a row of ones comes first
    feed: Floats  # of the outputs: ones, the hidden units, then any inputs that skip those
    fitted: Floats
    y: Floats
    masses: Floats  # of the cases; empty if there is no `y`


def _fill_sums(weights: Floats, at: int, source: Floats, target: Floats, unit: int) -> None:
    """What a unit receives, by the weights from this place on."""
    for i in range(source.shape[1]):
        target[unit, i] = weights[at]
    for k in range(1, len(source)):
        weight = weights[at + k]
        for i in abreast(source.shape[1]):
            target[unit, i] += weight * source[k, i]


def _squash(sums: Floats, unit: int) -> None:
    for i in range(sums.shape[1]):
        z = sums[unit, i]
        sums[unit, i] = float(z > 0) if abs(z) > _SATURATED else 1 / (1 + math.exp(-z))


def _share_out(sums: Floats) -> None:
    for i in range(sums.shape[1]):
        most, total = sums[0, i], 0.0
        for unit in range(1, len(sums)):
            most = max(most, sums[unit, i])
        for unit in range(len(sums)):
            sums[unit, i] = size = math.exp(sums[unit, i] - most)
            total += size
        for unit in range(len(sums)):
            sums[unit, i] /= total


def _misfit(output: int, y: float, fitted: float) -> float:
    if output <= _LINEAR:
        return (fitted - y) * (fitted - y)
    loss = -y * math.log(max(fitted, _LEAST)) if y else 0.0
    if output == _ENTROPY and y < 1:
        loss += (1 - y) * math.log((1 - y) / max(1 - fitted, _LEAST))
    if output == _ENTROPY and y > 0 and y != 1:
        loss += y * math.log(y)
    return loss


def _forward(signals: _Signals, weights: Floats) -> float:
    """Fill in the hidden units and the outputs, and give the loss."""
    output, hidden, inputs, feed, fitted, y, masses = signals
    for unit in range(hidden):
        _fill_sums(weights, unit * len(inputs), inputs, feed, 1 + unit)
        _squash(feed, 1 + unit)
    for unit in range(len(fitted)):
        _fill_sums(weights, hidden * len(inputs) + unit * len(feed), feed, fitted, unit)
        if output != _LINEAR and output != _SOFTMAX:
            _squash(fitted, unit)
    if output == _SOFTMAX:
        _share_out(fitted)
    loss = 0.0
    for unit in range(len(fitted)):
        for i in range(len(masses)):
            loss += masses[i] * _misfit(output, y[unit, i], fitted[unit, i])
    return loss


def _output_slope(signals: _Signals, unit: int, i: int) -> float:
    """Of a case's loss, with respect to what an output unit receives."""
    fitted, y, total = signals.fitted[unit, i], signals.y[unit, i], 0.0
    if signals.output == _SOFTMAX:
        for other in range(len(signals.y)):
            total += signals.y[other, i]
        return fitted * total - y
    if signals.output == _ENTROPY:
        return fitted - y
    return 2 * (fitted - y) * (1.0 if signals.output == _LINEAR else fitted * (1 - fitted))


def _add_slopes(errors: Floats, unit: int, source: Floats, slopes: Floats, at: int) -> None:
    for k in range(len(source)):
        slopes[at + k] += sum_abreast(
            errors[unit, i] * source[k, i] for i in range(errors.shape[1])
        )


def _backward(signals: _Signals, weights: Floats, errors: Floats, slopes: Floats) -> None:
    """Add the loss's gradient. `errors` has a row for each output, and one for a hidden unit."""
    hidden, inputs, feed, masses = signals.hidden, signals.inputs, signals.feed, signals.masses
    second, outputs = hidden * len(inputs), len(signals.fitted)
    for unit in range(outputs):
        for i in range(len(masses)):
            errors[unit, i] = masses[i] * _output_slope(signals, unit, i)
        _add_slopes(errors, unit, feed, slopes, second + unit * len(feed))
    for own in range(1, 1 + hidden):
        for i in range(len(masses)):
            total = 0.0
            for unit in range(outputs):
                total += weights[second + unit * len(feed) + own] * errors[unit, i]
            errors[outputs, i] = total * feed[own, i] * (1 - feed[own, i])
        _add_slopes(errors, outputs, inputs, slopes, (own - 1) * len(inputs))


def _propagate(signals: _Signals, weights: Floats, errors: Floats, slopes: Floats) -> float:
    """Forward if `slopes` is empty, and else back. One kernel compiles sooner than two."""
    if not len(slopes):
        return _forward(signals, weights)
    _backward(signals, weights, errors, slopes)
    return 0.0


_PROPAGATE = Kernel(
    _propagate, lambda signals, weights, *rest: len(weights) * (4 + signals.fitted.shape[1])
)
_NO_TABLE, _NO_VALUES = np.empty((0, 0)), np.empty(0)
_USUAL_PASSES = 100  # of a fit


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

    def _signals(self, x: Floats, y: Floats, masses: Floats) -> _Signals:
        if self.hidden < 0 or self.outputs < 1:
            raise EstimationError("a network needs an output, and 'size' cannot be negative")
        inputs = np.empty((1 + self.inputs, len(x)))
        feed = np.empty((1 + self.hidden + self.inputs * self.skip, len(x)))
        inputs[0], inputs[1:], feed[0] = 1, x.T, 1
        feed[1 + self.hidden :] = inputs[1 : 1 + self.inputs * self.skip]
        tables = inputs, feed, np.empty((self.outputs, len(x))), np.ascontiguousarray(y.T, float)
        return _Signals(_OUTPUTS.index(self.output), self.hidden, *tables, np.array(masses, float))

    def predict(self, weights: Floats, x: Floats) -> Floats:
        if len(weights) != self.size:
            raise EstimationError("weights vector of incorrect length")
        signals = self._signals(x, _NO_TABLE, _NO_VALUES)
        _PROPAGATE(signals, np.ascontiguousarray(weights), _NO_TABLE, _NO_VALUES)
        return signals.fitted.T

    def objective(
        self, x: Floats, y: Floats, masses: Floats, decay: float
    ) -> tuple[Callable[[Floats], float], Callable[[Floats], Floats]]:
        """The loss plus `decay` times the sum of the squared weights, and its gradient.

        The gradient is that of the weights whose loss was found last.
        """
        signals, errors = self._signals(x, y, masses), np.empty((self.outputs + 1, len(x)))
        _PROPAGATE.prepare((signals, np.empty(self.size), errors, _NO_VALUES), _USUAL_PASSES)

        def loss(weights: Floats) -> float:
            misfit = _PROPAGATE(signals, weights, errors, _NO_VALUES)
            return float(misfit + decay * weights.dot(weights)) if decay else float(misfit)

        def gradient(weights: Floats) -> Floats:
            slopes = weights * (2 * decay)
            _PROPAGATE(signals, weights, errors, slopes)
            return slopes

        return Callback(loss), gradient
