"""Widths for `density` that are four times the kernel's standard deviation, and bin counts."""

from __future__ import annotations

from typing import Any

from rlite.library.api import Choice, Dots, Doubles, Evaluator, Lazy, Value, builtin
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.scalars import number
from rlite.runtime.values import Array

_SEARCH = "x, nb = 1000, lower = NULL, upper = NULL"


def _width(
    r: Evaluator, rule: str, x: Array, ends: tuple[Any, Any], unit: float, **more: Any
) -> float:
    """The `ends` of the search are in a `unit` of standard deviations."""
    most = 1.144 * number(r.call("sd", x)) * max(len(x), 1) ** -0.2
    lower = 0.1 * most if ends[0] is None else ends[0] / unit
    upper = most if ends[1] is None else ends[1] / unit
    return 4 * number(r.call(f"stats::bw.{rule}", x, lower=lower, upper=upper, **more))


@builtin(f"ucv({_SEARCH})")
def ucv(r: Evaluator, x: Doubles, nb: int, lower: float | None, upper: float | None) -> float:
    """The width of a Gaussian kernel, by unbiased cross-validation."""
    return _width(r, "ucv", x, (lower, upper), 4, nb=nb)


@builtin(f"bcv({_SEARCH})")
def bcv(r: Evaluator, x: Doubles, nb: int, lower: float | None, upper: float | None) -> float:
    """The width of a Gaussian kernel, by biased cross-validation."""
    return _width(r, "bcv", x, (lower, upper), 4, nb=nb)


@builtin(f'width.SJ({_SEARCH}, method = c("ste", "dpi"))')
def width_sj(
    r: Evaluator, x: Doubles, nb: int, lower: float | None, upper: float | None, method: Choice
) -> float:
    """The width of a Gaussian kernel, by Sheather and Jones's method."""
    return _width(r, "SJ", x, (lower, upper), 1, nb=nb, method=method)


def _declare_histogram(rule: str) -> None:
    @builtin(f"hist.{rule}(x, prob = TRUE, ...)", visible=False)
    def histogram(r: Evaluator, x: Lazy, prob: bool, dots: Dots) -> Value:
        """A histogram with the number of bins that the rule in its name gives."""
        bins = r.call(f"nclass.{rule}", x.force())
        return r.call("hist", x.force(), bins, with_defaults(dots, xlab=x.text), probability=prob)


_declare_histogram("scott")
_declare_histogram("FD")


@builtin("con2tr(obj)")
def grid_as_frame(r: Evaluator, obj: Value) -> Value:
    """The heights `z` over a grid of `x` and `y`, as a data frame with a row for each point."""
    x, y, z = (r.call("[[", obj, name) for name in "xyz")
    return r.call("cbind", r.call("expand.grid", x=x, y=y), z=r.call("as.vector", z))
