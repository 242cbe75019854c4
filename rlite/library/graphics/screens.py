"""`split.screen`: figures that can be drawn in, and returned to, in any order."""

from __future__ import annotations

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from rlite.graphics.canvas import Canvas, Style
from rlite.graphics.colours import is_visible
from rlite.graphics.display import Box
from rlite.graphics.regions import WHOLE, Layout
from rlite.library.api import Evaluator, Integers, Invisible, RError, Value, builtin
from rlite.library.graphics.painter import Painter
from rlite.library.grDevices.coordinates import matrix_of
from rlite.runtime.attributes import dim_of


class _Screens:
    """One device's screens: the parameters of each, and those from before the split."""

    def __init__(self, canvas: Canvas) -> None:
        self.before = canvas.par
        self.saved: dict[int, Style] = {}
        self.current = 0

    def choose(self, canvas: Canvas, number: int) -> None:
        if self.current in self.saved:
            self.saved[self.current] = canvas.par
        self.current = number
        canvas.update(self.saved[number] | {"new": True})


class _SplitDevices(WeakKeyDictionary[Canvas, _Screens]):
    """The devices that are split."""


def _parts(r: Evaluator, figs: Value) -> list[Box]:
    table = matrix_of(r, figs)
    if dim_of(figs) is not None:
        if table.shape[1] != 4:
            raise RError("'figs' must be a vector or a matrix with 4 columns")
        return [Box(*row) for row in table.tolist()]
    if table.size != 2 or not table.min() >= 1:
        raise RError("'figs' must specify at least one screen")
    grid = Layout.grid(int(table[0, 0]), int(table[1, 0]))
    return [grid.figure(number + 1, 1, 1) for number in range(grid.figures)]


@builtin("split.screen(figs = NULL, screen, erase = TRUE)")
def split_screen(r: Evaluator, figs: Value, screen: int | None, erase: bool) -> Any:
    """Divide the page, or one screen, into rows and columns or given parts; give their numbers."""
    canvas, split = Painter(r).canvas, r.state(_SplitDevices)
    if figs is None:
        return sorted(split[canvas].saved) if canvas in split else False
    parts = _parts(r, figs)
    if canvas not in split:
        split[canvas] = _Screens(canvas)
        if erase:
            canvas.new_plot()
    screens = split[canvas]
    if screens.saved and screen is not None:
        choose_screen(r, screen)
    whole, first = canvas.fig if screens.saved else WHOLE, max(screens.saved, default=0) + 1
    for number, part in enumerate(parts, start=first):
        screens.saved[number] = canvas.par | {
            "layout": Layout.grid(1, 1),
            "fig": tuple(whole.part(part)),
        }
    screens.choose(canvas, first)
    return np.arange(first, first + len(parts))


@builtin("screen(n, new = TRUE)")
def choose_screen(r: Evaluator, n: int | None, new: bool = False) -> Any:
    """Draw in a screen from now on, erased if `new`; or ask which one is in use."""
    canvas = Painter(r).canvas
    if (screens := r.state(_SplitDevices).get(canvas)) is None:
        return False
    if n is None:
        return screens.current
    if n not in screens.saved:
        raise RError("invalid screen number")
    screens.choose(canvas, n)
    if new and is_visible(canvas.par["bg"]) and canvas.has_plot:
        erase_screen(r, n)
    return Invisible(n)


@builtin("erase.screen(n)", visible=False)
def erase_screen(r: Evaluator, n: int | None) -> None:
    """Paint over a screen with the background colour."""
    painter, previous = Painter(r), choose_screen(r, None)
    choose_screen(r, n or previous)
    canvas = painter.canvas
    corners = [canvas.from_points(np.array(canvas.figure.span(axis)), axis) for axis in (0, 1)]
    painter.using(xpd=True).rect(
        *np.transpose(corners).ravel(), col=r.call("par", "bg"), lty="blank"
    )
    choose_screen(r, previous)


@builtin("close.screen(n, all.screens = FALSE)")
def close_screen(r: Evaluator, n: Integers | None, all_screens: bool) -> Any:
    """Remove screens, and give the numbers of those that are left."""
    canvas, split = Painter(r).canvas, r.state(_SplitDevices)
    if (screens := split.get(canvas)) is None:
        return False
    for number in list(screens.saved) if all_screens else [] if n is None else n.tolist():
        screens.saved.pop(number, None)
    if not screens.saved:
        canvas.update(split.pop(canvas).before | {"new": False})
        return Invisible(False)
    if screens.current not in screens.saved:
        screens.choose(canvas, min(screens.saved))
    return sorted(screens.saved)
