"""`convertColor`."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from rlite.graphics.colour_spaces import RGB_SPACES, adapted, from_xyz, to_xyz
from rlite.library.api import Evaluator, RError, Value, builtin, warn
from rlite.library.grDevices.coordinates import matrix_of
from rlite.runtime.build import matrix
from rlite.runtime.coerce import as_logicals, as_strings
from rlite.runtime.values import NA_LOGICAL, Atomic

Space = Literal["XYZ", "Apple RGB", "sRGB", "CIE RGB", "Lab", "Luv"]
White = Literal["A", "B", "C", "E", "D50", "D55", "D65"]


def _white(space: str, given: str | None, argument: str) -> str | None:
    if space not in RGB_SPACES:
        return given
    if given not in (None, RGB_SPACES[space].white):
        raise RError(f"'{argument}' disagrees with definition of {space}")
    return RGB_SPACES[space].white


@builtin(
    "convertColor(color, from, to, from.ref.white = NULL, to.ref.white = NULL, scale.in = 1,"
    " scale.out = 1, clip = TRUE)"
)
def convert_colour(
    r: Evaluator,
    color: Value,
    from_: Space,
    to: Space,
    from_ref_white: White | None,
    to_ref_white: White | None,
    scale_in: float | None,
    scale_out: float | None,
    clip: Value,
) -> Atomic:
    """Rows of colours in another space: "sRGB", "Apple RGB", "CIE RGB", "XYZ", "Lab" or "Luv".

    RGB values outside 0 to 1 are clipped, kept if `clip` is FALSE, or made NaN if it is NA.
    """
    is_table = r.call("dim", color) is not None
    table = matrix_of(r, color) if is_table else matrix_of(r, color).T
    if table.shape[1] != 3:
        raise RError("'color' must have 3 columns")
    source = _white(from_, from_ref_white, "from.ref.white")
    target = _white(to, to_ref_white, "to.ref.white") or source or "D65"
    source = source or target
    xyz = to_xyz(table / (scale_in or 1), from_, source)
    if source != target:
        if from_ref_white is None or to_ref_white is None:
            warn("color spaces use different reference whites")
        xyz = adapted(xyz, source, target)
    result = from_xyz(xyz, to, target)
    if to in RGB_SPACES and (clipping := as_logicals(clip)[0]):
        inside = np.clip(result, 0, 1)
        result = np.where(result == inside, result, np.nan) if clipping == NA_LOGICAL else inside
    rows: Any = r.call("rownames", r.call("as.matrix", color)) if is_table else None
    columns = list(to) if to in ("Lab", "Luv") else None
    return matrix(result * (scale_out or 1), rows and as_strings(rows), columns)
