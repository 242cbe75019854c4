"""Kernel density, with the bandwidth as the window's half-width."""

from __future__ import annotations

import numpy as np

from rlite.estimation.smoothing import nadaraya_watson
from rlite.estimation.smoothing.kernel_sums import WINDOWS
from rlite.formula import frame as frames
from rlite.library.api import (
    Choice,
    Count,
    Dots,
    Evaluator,
    Lazy,
    MatchedCall,
    RError,
    Value,
    builtin,
    method,
)
from rlite.library.graphics.passing import with_defaults
from rlite.library.rlite.smoothing import KERNELS, checked_widths, window_of
from rlite.library.stats.coefficient_tables import SUMMARY_DIGITS, shown
from rlite.runtime.attributes import inherits, is_number_like
from rlite.runtime.build import named_list
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.errors import check_length
from rlite.runtime.values import Array, RList


def _finite_sample(x: Value, na_rm: bool) -> Array:
    if not is_number_like(x):
        raise RError("'x' must be numeric")
    sample = as_doubles(x)
    sample = sample[~np.isnan(sample)] if na_rm else sample
    if not len(sample):
        raise RError("'x' has no values")
    if not np.isfinite(sample).all():
        advice = ": na.rm = TRUE drops the missing ones" if np.isnan(sample).any() else ""
        raise RError(f"'x' must have finite values only{advice}")
    return sample


@builtin(f"parzen(x, bandwidth = NULL, {KERNELS}, n = 512, from, to, na.rm = FALSE, data = NULL)")
def parzen(
    r: Evaluator,
    call: MatchedCall,
    x: Lazy,
    bandwidth: Value,
    kernel: Choice,
    n: Count,
    from_: float | None,
    to: float | None,
    na_rm: bool,
    data: Value,
) -> RList:
    """The Rosenblatt-Parzen estimate of a density, of a vector or of `~ variable`.

    `bandwidth` is the half-width of the window, as in `kernreg`; left out, it follows Silverman's
    rule of thumb.
    """
    value, label = x.force(), x.text
    if inherits(value, "formula"):
        if isinstance(bandwidth, RList):  # parzen(~ x, data), as other formula functions are called
            data, bandwidth = bandwidth, None
        frame = frames.model_frame(r, value, data)
        if len(frame) != 1:
            raise RError("the formula must name one variable, as in ~ x")
        label, value = frame.items()[0]
    sample, window = _finite_sample(value, na_rm), WINDOWS[kernel]
    if bandwidth is not None:
        width = float(checked_widths(bandwidth, [label])[0])
    elif np.ptp(sample):
        width = nadaraya_watson.reference_width(sample, window)
    else:
        raise RError("'x' has only one value, so give a 'bandwidth'")
    margin = width * min(window.reach, 4)
    low = sample.min() - margin if from_ is None else from_
    high = sample.max() + margin if to is None else to
    grid = np.linspace(low, high, check_length(n))
    parts = {
        "x": grid,
        "y": nadaraya_watson.density(sample, window, width, grid),
        "bandwidth": width,
        "kernel": kernel,
        "n": len(sample),
        "data": sample,
        "data.name": label,
        "call": call,
    }
    return named_list(parts, "parzen")


@method("predict.parzen(object, newdata = object$data, ...)")
def predict_parzen(object: RList, newdata: Value) -> Array:
    """The estimated density at given values."""
    if isinstance(newdata, RList):
        name = as_strings(object["data.name"])[0]
        if name not in newdata and len(newdata) != 1:
            raise RError(f"'newdata' has no column '{name}'")
        newdata = newdata[name] if name in newdata else newdata.data[0]
    width = float(as_doubles(object["bandwidth"])[0])
    return nadaraya_watson.density(
        as_doubles(object["data"]), window_of(object), width, as_doubles(newdata)
    )


@method(f"print.parzen(x, {SUMMARY_DIGITS}, ...)", visible=False)
def print_parzen(r: Evaluator, x: RList, digits: Count) -> Value:
    """Show the kernel, the bandwidth and the mode of a density estimate."""
    name, kernel = (as_strings(x[part])[0] for part in ("data.name", "kernel"))
    r.out.line(f"\nRosenblatt-Parzen density of {name}: {x['n']} cases, {kernel} kernel")
    r.out.line(f"Bandwidth: {shown(as_doubles(x['bandwidth'])[0], digits)}")
    if len(heights := as_doubles(x["y"])):
        mode = as_doubles(x["x"])[heights.argmax()]
        r.out.line(f"Highest density: {shown(heights.max(), digits)} at {shown(mode, digits)}\n")
    return x


@method("plot.parzen(x, ...)", visible=False)
def plot_parzen(r: Evaluator, x: RList, dots: Dots) -> None:
    """Draw a density estimate."""
    title = f"Rosenblatt-Parzen density, bandwidth {shown(as_doubles(x['bandwidth'])[0], 3)}"
    labels = with_defaults(dots, type="l", xlab=x["data.name"], ylab="Density", main=title)
    r.call("plot", x["x"], x["y"], labels)
    r.call("abline", h=0, col="grey")
