"""`pairs`: a grid of scatter plots."""

from __future__ import annotations

from itertools import product
from typing import Any

import numpy as np

from rlite.formula.frame import model_frame
from rlite.interpreter.parameters import to_function
from rlite.library.api import (
    MISSING,
    Caller,
    Evaluator,
    Integers,
    LazyDots,
    Missing,
    Quoted,
    RError,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.graphics.arguments import coordinates, finite_range, given_or, labels_of
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.parameters import temporary_parameters
from rlite.library.graphics.styles import graphical_only
from rlite.library.grDevices.coordinates import matrix_of
from rlite.runtime.attributes import is_object
from rlite.runtime.build import boxed
from rlite.runtime.frames import is_frame
from rlite.runtime.values import Array, Character

generic(__name__, "pairs(x, ...)")


@builtin(
    "panel.smooth(x, y, col = NULL, bg = NA, pch = NULL, cex = 1, col.smooth = 2, span = 2/3,"
    " iter = 3, ...)",
    visible=False,
)
def panel_smooth(
    r: Evaluator, x: Value, y: Value, col: Value, bg: Value, pch: Value, cex: Value,
    col_smooth: Value, span: Value, iter: Value, dots: LazyDots,
) -> None:  # fmt: skip
    """Add points, and a lowess curve through them."""
    across, up = coordinates(x), coordinates(y)
    r.call("points", across, up, pch=pch, col=col, bg=bg, cex=cex)
    if (known := np.isfinite(across + up)).any():
        smooth = r.call("lowess", across[known], up[known], f=span, iter=iter)
        r.call("lines", smooth, dots, col=col_smooth)


def _numeric_columns(r: Evaluator, x: Any) -> Array:
    columns = x.data if is_frame(x) else [x]
    if any(isinstance(boxed(column), Character) and not is_object(column) for column in columns):
        raise RError("non-numeric argument to 'pairs'")
    table = matrix_of(r, x)
    if table.shape[1] < 2:
        raise RError("only one column in the argument to 'pairs'")
    return table


def _name_variable(
    painter: Painter, labels: Value, place: int, height: float, **looks: Any
) -> None:
    """Write a variable's name in its panel, as large as the longest name allows."""
    r, canvas = painter.r, painter.canvas
    canvas.update({"xlog": False, "ylog": False, "usr": (0.0, 1.0, 0.0, 1.0)})
    widest = painter.text_sizes(labels)[0].max() / canvas.plot.width
    cex = given_or(looks["cex"], max(0.8, min(2.0, 0.9 / widest)))
    label = r.call("[", labels, place + 1)
    if looks["panel"] is MISSING:
        painter.text(0.5, height, label, cex=cex, font=looks["font"])
    elif looks["panel"] is not None:
        r.call(looks["panel"], 0.5, height, label, cex=cex, font=looks["font"])


@method(
    "pairs.default(x, labels, panel = points, ..., horInd = NULL, verInd = NULL,"
    " lower.panel = panel, upper.panel = panel, diag.panel = NULL, text.panel = textPanel,"
    " label.pos = 0.5 + has.diag/3, line.main = 3, cex.labels = NULL, font.labels = 1,"
    ' row1attop = TRUE, gap = 1, log = "", horOdd = !row1attop, verOdd = !row1attop)',
    visible=False,
    ignore=("panel",),  # it acts through the defaults of the two triangles' panels
)
def pairs_default(
    r: Evaluator, caller: Caller, x: Value, labels: Value | Missing, dots: LazyDots,
    horind: Integers | None, verind: Integers | None, lower_panel: Value, upper_panel: Value,
    diag_panel: Value, text_panel: Value | Missing, label_pos: float | Missing, line_main: float,
    cex_labels: Value, font_labels: Value, row1attop: bool, gap: float, log: Value, horodd: bool,
    verodd: bool,
) -> None:  # fmt: skip
    """Draw a scatter plot of each column against each other one."""
    table = _numeric_columns(r, x)
    numbers = np.arange(1, table.shape[1] + 1)
    if labels is MISSING:
        labels = given_or(r.call("colnames", x), r.call("paste", "var", numbers))
    rows, columns = (given_or(each, numbers) - 1 for each in (horind, verind))
    rows = rows if row1attop else rows[::-1]
    if not set(rows) | set(columns) <= set(numbers - 1):
        raise RError("invalid argument 'horInd' or 'verInd'")
    upper, lower, diagonal = (
        None if each is None else to_function(each, caller)
        for each in (upper_panel, lower_panel, diag_panel)
    )
    painter = Painter(r, graphical_only(dots))
    passed = dots.without("main", "oma", "font.main", "cex.main")
    main, is_full = painter.given.get("main"), upper is not None and lower is not None
    oma = painter.given.get("oma", [4, 4, 4 if main is None else 6, 4])
    height = 0.5 + (diagonal is not None) / 3 if isinstance(label_pos, Missing) else label_pos
    grid = [len(rows), len(columns)]
    with temporary_parameters(painter.canvas, mfrow=grid, mar=[gap / 2] * 4, oma=oma):
        for (down, i), (across, j) in product(
            enumerate(rows.tolist()), enumerate(columns.tolist())
        ):
            xlim = painter.given.get("xlim") or finite_range(table[:, j])
            ylim = painter.given.get("ylim") or finite_range(table[:, i])
            painter.start(xlim, ylim, _logged_axes(log, j, i))
            draw = upper if i < j else lower
            if i != j and draw is None:
                continue
            _frame_panel(painter, (across, down), grid, (horodd, verodd) if is_full else None)
            if i != j:
                r.call(draw, table[:, j], table[:, i], passed)
                continue
            if diagonal is not None:
                r.call(diagonal, table[:, i], passed)
            if labels_of(labels):
                looks = {"cex": cex_labels, "font": font_labels, "panel": text_panel}
                _name_variable(painter, labels, i, height, **looks)
        if main is not None:
            style = painter.style
            looks = {name: style[f"{name}.main"] for name in ("cex", "font")}
            painter.using(las=0).mtext(main, 3, line_main, outer=True, at=0.5, **looks)


def _frame_panel(
    painter: Painter, place: tuple[int, int], grid: list[int], odd: tuple[bool, bool] | None
) -> None:
    """Axes go round the outside of the grid; with `odd`, on opposite sides by turns."""
    painter.using(fg=painter.r.call("par", "col")).box(**painter.looks(("lty", "lwd")))
    across, down = place
    edges = {3: down == 0, 1: down == grid[0] - 1, 2: across == 0, 4: across == grid[1] - 1}
    for side, is_edge in edges.items():
        axis = 1 - side % 2
        if is_edge and (odd is None or (place[axis] % 2 != odd[axis]) == (side in (2, 3))):
            painter.axis(side)


def _logged_axes(log: Value, x_column: int, y_column: int) -> str:
    """`log` names axes, or numbers the columns that are to be on a log scale."""
    if isinstance(log, str):
        return log
    return "".join(n for n, k in (("x", x_column), ("y", y_column)) if k + 1 in coordinates(log))


@method(
    "pairs.formula(formula, data = NULL, ..., subset, na.action = stats::na.pass)", visible=False
)
def pairs_formula(
    r: Evaluator,
    formula: Value,
    data: Value,
    dots: LazyDots,
    subset: Quoted | None,
    na_action: Value,
) -> None:
    """Draw a scatter plot for each pair of the formula's variables."""
    data = r.call("as.data.frame", data) if r.call("is.matrix", data) else data
    r.call("pairs.default", model_frame(r, formula, data, subset, na_action), dots)
