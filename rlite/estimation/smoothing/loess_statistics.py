"""Cheap approximations to the degrees of freedom of loess (Cleveland and Grosse, 1991)."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.smoothing.interpolation import hermite_cubics

# fmt: off
# The scale and two powers, by statistic, degree and dimension, from the authors' netlib `dloess`.
_POWER_LAWS = np.array([
    .2971620, .3802660, .5886043, .4263766, .3346498, .6271053,
    .5241198, .3484836, .6687687, .6338795, .4076457, .7207693,
    .1611761, .3091323, .4401023, .2939609, .3580278, .5555733,
    .3972390, .4171278, .6293196, .4675173, .4699070, .6674802,
    .2848308, .2254512, .2914126, .5393624, .2517230, .3898970,
    .7603231, .2969113, .4740130, .9664956, .3629838, .5348889,
    .2075670, .2822574, .2369957, .3911566, .2981154, .3623232,
    .5508869, .3501989, .4371032, .7002667, .4291632, .4930370,
]).reshape(2, 2, 4, 3)
# The logarithm of a correction to those laws: knots, values and slopes fitted to R's results.
_CORRECTION = hermite_cubics(*np.array([
    [-.005, .1204, .2017, .2815, .3705, .4536, .5591, .7132, .8751, 1.005],
    [-.090572, .095807, .026152, -.031926, -.053718, -.06417, -.058387, -.020636, .040172,
     -.010856],
    [4.4844, -.7978, -.7286, -.4457, -.3495, .032813, .1611, .335, -.041032, -.7736],
]))
# fmt: on


def approximate_trace(span: float, d: int, terms: int) -> float:
    threshold = (0.13 * d - 0.08125) * d + 1.05
    return terms * (1 + max(0.0, (threshold - span) / span))


def approximate_deltas(trace: float, n: int, d: int, terms: int) -> tuple[float, float]:
    """The traces of (I - L)(I - L)' and of its square, from the trace of the smoother L."""
    floor = math.sqrt(terms / n)
    if floor == 1 or not trace > 0:
        return math.nan, math.nan
    z = min(1.0, max(0.0, (math.sqrt(terms / trace) - floor) / (1 - floor)))
    laws = _POWER_LAWS[:, :, min(d, 4) - 1]
    laws = laws + max(d - 4, 0) * (laws - _POWER_LAWS[:, :, 2])
    exponent = laws[..., 0] * z ** laws[..., 1] * (1 - z) ** laws[..., 2]
    linear, quadratic = (n - trace * np.exp(exponent * np.exp(_CORRECTION(np.array([z]))))).T
    first, second = linear + (terms - 1 - d) / (d * (d + 1) / 2) * (quadratic - linear)
    return float(first), float(second)
