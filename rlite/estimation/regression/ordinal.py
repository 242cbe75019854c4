"""Cumulative link models for an ordered response (McCullagh, 1980)."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.distributions import pnorm

Curve = Callable[[Floats], Floats]
# The distribution function and density of the latent error.
LATENT: dict[str, tuple[Curve, Curve]] = {
    "logistic": (lambda x: 1 / (1 + np.exp(-x)), lambda x: 0.25 / np.cosh(x / 2) ** 2),
    "probit": (lambda x: pnorm(x), lambda x: np.exp(-(x**2) / 2) / math.sqrt(2 * math.pi)),
    "loglog": (lambda x: np.exp(-np.exp(-x)), lambda x: np.exp(-x - np.exp(-x))),
    "cloglog": (lambda x: -np.expm1(-np.exp(x)), lambda x: np.exp(x - np.exp(x))),
    "cauchit": (lambda x: np.arctan2(1, -x) / math.pi, lambda x: 1 / (math.pi * (1 + x**2))),
}
_FAR = 100.0  # where the outermost categories end


def probabilities(method: str, cuts: Floats, eta: Floats) -> Floats:
    """The (cases, categories) probabilities."""
    below = LATENT[method][0]((cuts - eta[:, None]).ravel()).reshape(len(eta), len(cuts))
    return np.diff(below, prepend=0, append=1)


def cut_points(free: Floats) -> Floats:
    """Increasing cut points, from the first and the logarithms of the gaps."""
    gaps = np.exp(free)
    gaps[0] = free[0]
    return gaps.cumsum()


def free_parameters(cuts: Floats) -> Floats:
    return np.append(cuts[0], np.log(np.diff(cuts)))


def cut_jacobian(free: Floats) -> Floats:
    """The derivative of each cut point, in rows, by each free parameter."""
    slopes, places = np.exp(free), np.arange(len(free))
    slopes[0] = 1
    return (places[:, None] >= places) * slopes


class OrdinalModel(NamedTuple):
    """Its parameters are the coefficients, then the free parameters of the cut points."""

    x: Floats
    codes: Indices
    weights: Floats
    offset: Floats
    method: str

    def _edges(self, parameters: Floats) -> tuple[Floats, Floats, Floats]:
        """Each case's upper and lower limit on the latent error, and the probability between."""
        width, below = self.x.shape[1], LATENT[self.method][0]
        cuts = np.concatenate(([-np.inf], cut_points(parameters[width:]), [np.inf]))
        eta = self.offset + self.x @ parameters[:width]
        upper = np.minimum(cuts[self.codes + 1] - eta, _FAR)
        lower = np.maximum(cuts[self.codes] - eta, -_FAR)
        return upper, lower, below(upper) - below(lower)

    def loss(self, parameters: Floats) -> float:
        """Minus the log-likelihood."""
        chances = self._edges(parameters)[2]
        return float(-self.weights @ np.log(chances)) if (chances > 0).all() else math.inf

    def _pulls(self, parameters: Floats) -> tuple[Floats, Floats]:
        """How each case's log-likelihood rises with its upper limit, and falls with its lower."""
        *edges, chances = self._edges(parameters)
        rise, fall = (self.weights * LATENT[self.method][1](edge) / chances for edge in edges)
        return rise, fall

    def gradient(self, parameters: Floats) -> Floats:
        free, (rise, fall) = parameters[self.x.shape[1] :], self._pulls(parameters)
        above, beneath = (np.bincount(self.codes, each, len(free) + 1) for each in (rise, fall))
        return np.concatenate(
            ((rise - fall) @ self.x, (beneath[1:] - above[:-1]) @ cut_jacobian(free))
        )

    def scores(self, parameters: Floats) -> Floats:
        """The slopes of each case's log-likelihood, by the coefficients and the cut points."""
        rise, fall = (each[:, None] for each in self._pulls(parameters))
        own = self.codes[:, None] - np.arange(len(parameters) - self.x.shape[1])
        return np.hstack(((fall - rise) * self.x, rise * (own == 0) - fall * (own == 1)))
