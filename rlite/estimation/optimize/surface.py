"""An objective in the form that the minimisers' kernels take."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats, ratio
from rlite.estimation.errors import EstimationError
from rlite.estimation.kernels import Callback, kernel
from rlite.estimation.optimize.problem import Bounds, Gradient, Objective

STEP = 1e-3


class Scaling(NamedTuple):
    """The methods see the parameters divided by `scales`, and the objective by `unit`."""

    scales: Floats | float = 1.0
    unit: float = 1.0
    steps: Floats | float = STEP  # for finite differences, in the scaled parameters
    complaint: str = "non-finite value supplied by optim"


_UNSCALED = Scaling()
_BLANK = np.array([0, 0, _UNSCALED.scales, _UNSCALED.steps, -math.inf, math.inf])[:, None]


class Surface(NamedTuple):
    value: Callback  # at `point`
    fill_slopes: Callback  # at `point`, into `slopes`
    fail: Callback  # for the one-based place of a slope that is not finite; 0 for the point
    has_slopes: bool
    unit: float
    point: Floats
    slopes: Floats
    scales: Floats
    steps: Floats
    lower: Floats
    upper: Floats


_SILENT = Callback(float)


def _fail(complaint: str, place: float) -> None:
    raise EstimationError(
        f"non-finite finite-difference value [{place:.0f}]" if place else complaint
    )


def surface_of(
    objective: Objective,
    gradient: Gradient | None,
    size: int,
    scaling: Scaling = _UNSCALED,
    bounds: Bounds | None = None,
) -> Surface:
    """Without a gradient, slopes are central differences that stay within the bounds.

    A function that is a `Callback` neither keeps nor changes its argument, and gives floats.
    """
    point, slopes, scales, steps, lower, upper = _BLANK.repeat(size, axis=1)
    if scaling.scales is not _UNSCALED.scales or scaling.steps is not _UNSCALED.steps:
        scales[:], steps[:] = scaling.scales, scaling.steps
    if bounds:
        lower[:], upper[:] = bounds

    def fill_slopes() -> None:
        slopes[:] = (
            gradient(point if type(gradient) is Callback else point.copy())
            if gradient
            else math.nan
        )

    is_direct = type(objective) is Callback
    value = Callback(objective if is_direct else lambda x: float(objective(x.copy())), point)
    callbacks = value, Callback(fill_slopes)
    fail = Callback(_fail, scaling.complaint)
    arrays = point, slopes, scales, steps, lower, upper
    return Surface(*callbacks, fail, gradient is not None, float(scaling.unit), *arrays)


def dot(a: Floats, b: Floats) -> float:
    """In order, so that it rounds alike on every machine, as BLAS's fused products do not."""
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


def assign(target: Floats, source: Floats) -> None:
    for i in range(len(target)):
        target[i] = source[i]


def move_to(surface: Surface, x: Floats) -> None:
    for i in range(len(x)):
        if not math.isfinite(x[i]):
            surface.fail(0)
        surface.point[i] = x[i] * surface.scales[i]


def value_at(surface: Surface, x: Floats) -> float:
    move_to(surface, x)
    return ratio(surface.value(), surface.unit)


def first_value(surface: Surface, x: Floats) -> float:
    """`value_at`, outside a kernel."""
    return float(value_at(surface, x))


def value_beside(surface: Surface, x: Floats, place: int, changed: float) -> float:
    """The value with one parameter changed."""
    kept, x[place] = x[place], changed
    value = value_at(surface, x)
    x[place] = kept
    return value


def fill_differences(surface: Surface, x: Floats, slopes: Floats) -> None:
    for i in range(len(x)):
        step = surface.steps[i]
        above, below, width = x[i] + step, x[i] - step, 2 * step
        if above > surface.upper[i] or below < surface.lower[i]:
            above, below = min(above, surface.upper[i]), max(below, surface.lower[i])
            width = above - below
        rise = value_beside(surface, x, i, above) - value_beside(surface, x, i, below)
        slopes[i] = ratio(rise, width)
        if not math.isfinite(slopes[i]):
            surface.fail(i + 1)


def fill_slopes(surface: Surface, x: Floats, slopes: Floats) -> None:
    if surface.has_slopes:
        move_to(surface, x)
        surface.fill_slopes()
        for i in range(len(x)):
            slopes[i] = ratio(surface.slopes[i] * surface.scales[i], surface.unit)
    else:
        fill_differences(surface, x, slopes)


@kernel(lambda surface, x, *rest: 20 * len(x) ** 2 + 4 * len(x) ** 3, calls_back=True)
def fill_hessian(
    surface: Surface, x: Floats, ahead: Floats, behind: Floats, hessian: Floats
) -> None:
    """In the caller's units, by central differences of the slopes."""
    for i in range(len(x)):
        at, step = x[i], ratio(surface.steps[i], surface.scales[i])
        x[i] = at + step
        fill_slopes(surface, x, ahead)
        x[i] = at - step
        fill_slopes(surface, x, behind)
        x[i] = at
        for j in range(len(x)):
            hessian[i, j] = ratio(ahead[j] - behind[j], 2 * step) * surface.unit
            hessian[i, j] = ratio(hessian[i, j], surface.scales[i] * surface.scales[j])
        for j in range(i):
            hessian[i, j] = hessian[j, i] = (hessian[i, j] + hessian[j, i]) / 2


def hessian_at(surface: Surface, par: Floats) -> Floats:
    hessian = np.empty((len(par),) * 2)
    fill_hessian(surface, par / surface.scales, np.empty(len(par)), np.empty(len(par)), hessian)
    return hessian


def reporter(trace: Callable[[str], None] | None, line: Callable[..., str]) -> Callback:
    """A callback that traces the `line` for some numbers."""
    return Callback(lambda *numbers: trace(line(*numbers))) if trace else _SILENT
