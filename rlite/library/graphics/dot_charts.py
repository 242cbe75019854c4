"""Cleveland's dot plot."""

from __future__ import annotations

import numpy as np

from rlite.graphics.display import POINTS_PER_INCH
from rlite.library.api import (
    Dots,
    Evaluator,
    RError,
    Value,
    builtin,
    warn,
)
from rlite.library.graphics.arguments import (
    coordinates,
    finite_range,
    given_or,
)
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.parameters import temporary_parameters
from rlite.runtime.attributes import dim_of, is_numeric, is_object, names_of
from rlite.runtime.factors import as_factor, factor_codes, levels_of
from rlite.runtime.values import NA, Array, length


def _dot_rows(count: int, codes: Array | None) -> Array:
    """The height of each value; groups go down the page, with two empty rows between them."""
    if codes is None:
        return np.arange(1.0, count + 1)
    order, rows = np.argsort(-codes, kind="stable"), np.empty(count)
    rows[order] = np.arange(1, count + 1) + 2 * np.cumsum(
        np.diff(codes[order], prepend=codes.max()) != 0
    )
    return rows


@builtin(
    'dotchart(x, labels = NULL, groups = NULL, gdata = NULL, offset = 1/8, ann = par("ann"),'
    ' xaxt = par("xaxt"), frame.plot = TRUE, log = "", cex = par("cex"), pt.cex = cex, pch = 21,'
    ' gpch = 21, bg = par("bg"), color = NULL, gcolor = NULL, lcolor = "gray", xlim = NULL,'
    " main = NULL, xlab = NULL, ylab = NULL, ...)",
    visible=False,
)
def dotchart(
    r: Evaluator, x: Value, labels: Value, groups: Value, gdata: Value, offset: float, ann: bool,
    xaxt: Value, frame_plot: bool, log: str, cex: float, pt_cex: Value, pch: Value, gpch: Value,
    bg: Value, color: Value, gcolor: Value, lcolor: Value, xlim: Value, main: Value, xlab: Value,
    ylab: Value, dots: Dots,
) -> None:  # fmt: skip
    """Draw Cleveland's dot plot: a labelled row for each value, in groups if there are any."""
    if not is_numeric(x) or not length(x):
        raise RError("'x' must be a numeric vector or matrix")
    if len(dim_of(x) or ()) == 2:
        labels = given_or(labels, r.call("rownames", x, do_NULL=False, prefix=""))
        columns = r.call("colnames", x, do_NULL=False, prefix="")
        groups = given_or(groups, r.call("factor", r.call("col", x), labels=columns))
    elif is_object(x) or dim_of(x):
        warn("'x' is neither a vector nor a matrix: using as.numeric(x)")
    values, painter = coordinates(x), Painter(r, dots).using(yaxs="i", xaxt=xaxt)
    labels = given_or(labels, names_of(x))
    factor = None if groups is None else as_factor(groups)
    codes = None if factor is None else factor_codes(factor)
    rows, canvas = _dot_rows(len(values), codes), painter.canvas
    titles = None if factor is None else levels_of(factor)
    with temporary_parameters(canvas, cex=cex):
        indent = 0 if factor is None else offset * POINTS_PER_INCH
        widths = [painter.text_sizes(each)[0].max(initial=0) for each in (labels, titles)]
        reach = [widths[0] + 7.2, max(widths[0] + indent, widths[1]) + 7.2]
        margins = list(canvas.margins)
        margins[1] = max(
            margins[1], margins[3] + reach[1] + (ylab is not None) * canvas.character_height
        )
        canvas.update({"mai": tuple(margin / POINTS_PER_INCH for margin in margins)})
        top = rows.max() + (1 if factor is None else 2)
        painter.start(given_or(xlim, finite_range(values)), (0, top), log, asp=NA)
        margin = painter.using(las=2)
        if labels is not None:
            margin.mtext(labels, 2, reach[0] / canvas.line, at=rows, adj=0, col=color, cex=cex)
        painter.rules(rows, 1, lcolor, "dotted")
        painter.xy(values, rows, pch=pch, col=color, bg=bg, cex=coordinates(pt_cex) / cex)
        if titles is not None:
            heads = [rows[codes == code].max(initial=-9) + 1 for code in range(len(titles))]
            margin.mtext(titles, 2, reach[1] / canvas.line, at=heads, adj=0, col=gcolor, cex=cex)
            if gdata is not None:
                painter.rules(heads, 1, lty="dotted")
                painter.xy(gdata, heads, pch=gpch, col=gcolor, bg=bg, cex=coordinates(pt_cex) / cex)
        painter.axis(1)
        if frame_plot:
            painter.box()
        if ann:
            painter.title(main=main, xlab=xlab)
            painter.title(
                max(reach[1] / canvas.line + 0.5, canvas.par["mgp"][0]), ylab=ylab, sub=None
            )
