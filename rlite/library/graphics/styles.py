"""How a call wants things to look."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import starmap
from typing import Any, Self, TypeVar

from rlite.graphics.canvas import Canvas, Style
from rlite.graphics.colours import is_visible
from rlite.graphics.devices import Devices
from rlite.graphics.display import Colour, Pen
from rlite.graphics.labels import Lettering, lettering
from rlite.graphics.shapes import Paint, make_pen, recycled
from rlite.library.api import MISSING, Dots, Evaluator, not_supported, warn
from rlite.library.graphics.arguments import (
    colours,
    flag,
    labels_of,
    line_types,
    numbers,
)
from rlite.library.graphics.settings import INLINE_READERS, READERS
from rlite.runtime.build import boxed, r_name, to_value
from rlite.runtime.environment import expression_of, force
from rlite.runtime.values import Logical

T = TypeVar("T")
SYMBOL_LOOKS = ("pch", "lty", "col", "bg", "cex", "lwd")
_FACES = ("plain", "bold", "italic", "bold italic")
_SCALARS = frozenset((type(None), str, int, float))
TITLES = ("main", "sub", "xlab", "ylab")
_TOLERATED = {*READERS, *TITLES, "asp", "axes", "line", "log", "outer", "plot", "xlim", "ylim"}
_TOLERATED |= {"type", "frame.plot", "xgap.axis", "ygap.axis", "gap.axis"}


def _full_name(name: str) -> str:
    """Such as `lwd` for `lw`."""
    if name in _TOLERATED:
        return name
    matches = [look for look in SYMBOL_LOOKS if look.startswith(name)]
    return matches[0] if len(matches) == 1 else name


def is_graphical(name: str) -> bool:
    """Whether a name is that of a graphical parameter, or of a usual argument of `plot`."""
    return name in _TOLERATED


def graphical_only(dots: Dots) -> Dots:
    """Without the arguments that drawing would only warn of."""
    return dots.without(*(name for name in dots.names or () if name and name not in _TOLERATED))


def _made(make: Callable[..., T], count: int, *settings: Sequence[Any]) -> list[T]:
    """A look for each row of settings recycled against each other, until the rows repeat."""
    if max(map(len, settings)) == 1:
        return [make(*[setting[0] for setting in settings])]
    count = min(max(count, 1), math.lcm(*map(len, settings)))
    return list(starmap(cache(make) if count > 20 else make, recycled(count, *settings)))


class Styles:
    """The pens, paints and letterings that `par` and a call's `...` ask for.

    `given` holds the named arguments of `...`. Those that are plain graphical parameters apply to
    all that is drawn. Colours, line types and the like may be vectors and belong to one element,
    so the caller hands them on with `looks`. `also` names further arguments that it will read.
    """

    def __init__(self, r: Evaluator, dots: Dots | None = None, also: Sequence[str] = ()) -> None:
        self.r = r
        self.given: dict[str, Any] = {}
        self.inline: Style = {}
        for name, argument in (
            zip(dots.names, dots.values, strict=True) if dots and dots.names else ()
        ):
            if name and expression_of(argument) is not MISSING:
                self._take(name if name in also else _full_name(name), force(argument), also)
        self.canvas: Canvas = r.state(Devices).current.canvas

    def _take(self, name: str, value: Any, also: Sequence[str] = ()) -> None:
        self.given[name] = value
        if name in also or value is None:
            return
        if name in INLINE_READERS:
            self.inline[name] = INLINE_READERS[name](value, name)
            if name == "tcl":
                self.inline["tck"] = math.nan
        elif name not in _TOLERATED:
            warn(f'"{name}" is not a graphical parameter')

    def using(self, **parameters: Any) -> Self:
        """A painter with more graphical parameters: `cex_axis` is `cex.axis`."""
        other = object.__new__(type(self))
        other.r, other.canvas = self.r, self.canvas
        other.given, other.inline = dict(self.given), dict(self.inline)
        for keyword, value in parameters.items():
            other._take(r_name(keyword), to_value(value))
        return other

    def in_vector_font(self, vfont: Any) -> Self:
        """A painter for `vfont = c(typeface, face)`; a usual font stands in for Hershey's."""
        if vfont is None:
            return self
        typeface, face = (*labels_of(vfont), None, None)[:2]
        if typeface not in ("serif", "sans serif") or face not in _FACES:
            raise not_supported("a 'vfont' other than serif or sans serif, plain, bold or italic")
        return self.using(family=typeface, font=_FACES.index(face) + 1)

    @property
    def style(self) -> Style:
        return self.canvas.par | self.inline if self.inline else self.canvas.par

    def looks(self, names: Sequence[str] = SYMBOL_LOOKS) -> dict[str, Any]:
        return {name: self.given[name] for name in names if name in self.given}

    def parameters(self) -> Dots:
        """The plain graphical parameters among `given`, for a call to R code."""
        names = tuple(name for name in self.inline if name in self.given)
        return Dots([self.given[name] for name in names], names or None)

    def pens(
        self, count: int, col: Any, lty: Any, lwd: Any, default: str = "fg"
    ) -> list[Pen | None]:
        style = self.style
        settings = colours(col, style[default]), line_types(lty, style["lty"])
        return _made(partial(make_pen, style), count, *settings, numbers(lwd, style["lwd"]))

    def pen(
        self, col: Any = None, lty: Any = None, lwd: Any = None, default: str = "col"
    ) -> Pen | None:
        style = self.style
        colour, kind = colours(col, style[default])[0], line_types(lty, style["lty"])[0]
        return make_pen(style, colour, kind, numbers(lwd, style["lwd"])[0])

    def paints(
        self,
        count: int,
        col: Any = None,
        border: Any = None,
        lty: Any = None,
        lwd: Any = None,
        density: Any = None,
        angle: Any = None,
    ) -> list[Paint]:
        style, fills, densities = self.style, colours(col), numbers(density)
        strokes = line_types(lty, style["lty"]), numbers(lwd, style["lwd"])

        def ink(fill: Colour) -> Colour:
            return fill if is_visible(fill) else style["fg"]

        def paint(fill: Colour, edge: Colour, lines: float, slope: float, *line: Any) -> Paint:
            hatch = make_pen(style, ink(fill), *line) if lines >= 0 else None
            return Paint(fill, make_pen(style, edge, *line), lines, slope, hatch)

        if border is None or (isinstance(boxed(border), Logical) and flag(border)):
            is_hatched = density is not None and any(each >= 0 for each in densities)
            edges = list(map(ink, fills)) if is_hatched else [style["fg"]]
        else:
            edges = colours(border, style["fg"])
        return _made(paint, count, fills, edges, densities, numbers(angle, 45.0), *strokes)

    def letterings(
        self, count: int, cex: Any, col: Any, font: Any, scale: float
    ) -> list[Lettering]:
        style = self.style
        if font is None and type(cex) is float and cex > 0 and type(col) in _SCALARS:
            return [lettering(style, scale * cex, colours(col, style["col"])[0], style["font"])]
        sizes = [scale * (size if size > 0 else 1) for size in numbers(cex)]
        faces = [int(face) if 1 <= face < 20 else style["font"] for face in numbers(font)]
        return _made(partial(lettering, style), count, sizes, colours(col, style["col"]), faces)
