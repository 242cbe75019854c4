"""The stem-and-leaf display."""

from __future__ import annotations

import math

import numpy as np

from rlite.library.api import (
    Console,
    Count,
    RError,
    Value,
    builtin,
)
from rlite.library.graphics.arguments import coordinates
from rlite.runtime.attributes import is_numeric
from rlite.runtime.values import Array

_MAX_STEM_LINES = 10**4


# The span of one line when the data span 10 to 25, to 50 or to 100 (rows), for samples of up to
# 25, up to 100, and more (columns).
_LINE_SPANS = ((5, 2, 1), (10, 5, 2), (20, 10, 5))


def _stem_scale(x: Array, scale: float, atom: float) -> tuple[int, int]:
    """The power of ten that a leaf counts, and how many of those a line spans."""
    spread = atom + (np.ptp(x) or abs(x[0])) / scale
    power = math.floor(math.log10(spread)) - 1
    if not np.ptp(x):
        return power, 10
    size = (len(x) > 25) + (len(x) > 100)
    span = _LINE_SPANS[min(int(spread * 10.0**-power / 25), 2)][size]
    return (power - 1, span * 10) if span < 5 else (power, span)


@builtin("stem(x, scale = 1, width = 80, atom = 1e-08)", visible=False)
def stem(out: Console, x: Value, scale: float, width: Count, atom: float) -> None:
    """Print a stem-and-leaf display; `scale` stretches it."""
    if not is_numeric(x):
        raise RError("'x' must be numeric")
    values = np.sort(coordinates(x)[np.isfinite(coordinates(x))])
    if not len(values) or not scale > 1e-100:
        raise RError(
            "'scale' must be positive" if len(values) else "no finite and non-missing values"
        )
    power, span = _stem_scale(values, scale, atom)
    if np.ptp(values) * 10.0**-power / span > _MAX_STEM_LINES or not scale < math.inf:
        raise RError("'scale' is too large")
    scaled = values * 10.0**-power
    sizes = np.floor(np.abs(scaled) + 0.5).astype(np.int64)
    lines = np.where(values < 0, -1 - sizes // span, sizes // span)  # line -1 is that of "-0"
    low, high = (math.floor(end / span) * span for end in (scaled[0], scaled[-1]))
    low = min(low, int(lines[0]) * span) if low < 0 else low
    digits = max(len(str(-low)) if low < 0 else 0, len(str(high)) - 1 if high > 0 else 0)
    side = "right" if power >= 0 else "left"
    place = f"{abs(power + 1)} digit(s) to the {side} of" if power != -1 else "at"
    out.line(f"\n  The decimal point is {place} the |\n")
    for line in range(low // span if low >= 0 else lines[0], lines[-1] + 1):
        leaves = "".join(map(str, (sizes[lines == line] % 10).tolist()))
        label = f"-{(-1 - line) * span // 10}" if line < 0 else str(line * span // 10)
        more = f"+{len(leaves) - width}" if len(leaves) > width else ""
        out.line(f"  {label:>{digits}} | {leaves[: max(width - 12, 0)]}{more}")
    out.line()
