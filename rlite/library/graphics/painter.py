"""What every plotting function draws with: the current canvas, and the call's `...`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from rlite.graphics import annotation, shapes
from rlite.graphics.colours import TRANSPARENT
from rlite.graphics.display import unbroken_runs
from rlite.graphics.labels import Label, are_simple, label_size, lettering
from rlite.graphics.metrics import capital_height, letter_places
from rlite.graphics.shapes import recycled
from rlite.library.api import RError, option, warn
from rlite.library.graphics.arguments import (
    colours,
    coordinates,
    flag,
    given_or,
    labels_of,
    limits,
    line_types,
    number,
    numbers,
    symbol_codes,
)
from rlite.library.graphics.styles import TITLES, Styles
from rlite.printing.cells import number_cells
from rlite.runtime.arithmetic import recycle
from rlite.runtime.build import boxed, to_value
from rlite.runtime.values import Array, Expression, Logical, RList

LINE_LOOKS = ("col", "lty", "lwd")
_MANY = 100
_PLOT_TYPES = frozenset("plbcosShn")
_PLAIN_NUMBERS = frozenset((int, float))
_NUMBER_OPTIONS = ("scipen", "OutDec")


def _same_length(*values: Any) -> list[Array]:
    arrays = list(map(coordinates, values))
    sizes = set(map(len, arrays))
    if len(sizes) == 1:
        return arrays
    if 0 in sizes:
        raise RError("cannot mix zero-length and non-zero-length coordinates")
    return [recycle(array, max(sizes)) for array in arrays]


def _sides(pos: Any) -> list[int]:
    sides = numbers(pos, 1)
    if not all(1 <= side < 5 for side in sides):
        raise RError("invalid 'pos' value")
    return list(map(int, sides))


class Painter(Styles):
    """Methods take R or Python values; None asks for the `par` setting."""

    def start(self, xlim: Any, ylim: Any, log: str = "", asp: Any = None) -> None:
        """`plot.new` and `plot.window`."""
        self.canvas.new_plot()
        self.window(xlim, ylim, log, given_or(asp, self.given.get("asp")))

    def window(self, xlim: Any, ylim: Any, log: str = "", asp: Any = None) -> None:
        if set(log) - set("xy"):
            raise RError(f'invalid "log={log}" specification')
        ends = {"x": limits(xlim, "xlim"), "y": limits(ylim, "ylim")}
        if any(min(ends[name]) < 0 for name in log):
            raise RError("Logarithmic axis must have positive limits")
        self.canvas.set_window(ends["x"], ends["y"], log, number(asp), self.style)

    def xy(self, x: Any, y: Any, type: Any = "p", **looks: Any) -> None:
        """Points, lines or both, as `plot.xy` draws them."""
        x, y, canvas, style = coordinates(x), coordinates(y), self.canvas, self.style
        kind = type if type in _PLOT_TYPES else self._plot_type(type)
        line = looks.get("col"), looks.get("lty"), looks.get("lwd")
        if kind in "lo":
            shapes.draw_lines(canvas, x, y, self.pen(*line), style)
        elif kind in "bc":
            shapes.draw_broken_lines(canvas, x, y, self.pen(*line), style)
        elif kind in "sS":
            early, late = slice(1, None), slice(None, -1)
            across, up = (early, late) if kind == "s" else (late, early)
            shapes.draw_lines(canvas, x.repeat(2)[across], y.repeat(2)[up], self.pen(*line), style)
        elif kind == "h":
            base = np.full(len(x), 10 ** canvas.ends(1)[0] if canvas.is_log(1) else 0.0)
            widths = number(line[2], style["lwd"])
            pens = self.pens(len(x), line[0], line_types(line[1], style["lty"])[0], widths, "col")
            shapes.draw_segments(canvas, (x, base, x, y), pens, style)
        if kind in "pbo":
            symbols = shapes.Symbols(
                symbol_codes(looks.get("pch"), style["pch"]),
                numbers(looks.get("cex"), 1.0),
                colours(looks.get("col"), style["col"]),
                colours(looks.get("bg")),
                numbers(looks.get("lwd"), style["lwd"]),
            )
            shapes.draw_points(canvas, x, y, symbols, style)
        canvas.require_plot()

    @staticmethod
    def _plot_type(value: Any) -> str:
        texts = labels_of(given_or(value, "p"))
        if len(texts) != 1 or not isinstance(text := texts[0], str) or not text:
            raise RError("invalid plot type")
        if len(text) > 1:
            warn(f"plot type '{text}' will be truncated to first character")
        if text[0] not in _PLOT_TYPES:
            raise RError(f"invalid plot type '{text[0]}'")
        return text[0]

    def segments(self, *ends: Any, col: Any = None, lty: Any = None, lwd: Any = None) -> None:
        """`ends` are x0, y0, x1 and y1."""
        if _PLAIN_NUMBERS.issuperset(map(type, ends)):  # loops draw one at a time
            x, y = np.array(ends[::2], dtype=np.float64), np.array(ends[1::2], dtype=np.float64)
            shapes.draw_lines(self.canvas, x, y, self.pen(col, lty, lwd, "fg"), self.style)
            return
        arrays = _same_length(*ends)
        pens = self.pens(len(arrays[0]), col, lty, lwd)
        shapes.draw_segments(self.canvas, arrays, pens, self.style)

    def arrows(
        self, *ends: Any, heads: shapes.Heads, col: Any = None, lty: Any = None, lwd: Any = None
    ) -> None:
        arrays = _same_length(*ends)
        pens = self.pens(len(arrays[0]), col, lty, lwd)
        for _ in range(shapes.draw_arrows(self.canvas, arrays, heads, pens, self.style)):
            warn("zero-length arrow is of indeterminate angle and so skipped")

    def rules(self, at: Any, axis: int, col: Any = None, lty: Any = None, lwd: Any = None) -> None:
        """`abline(v = at)` for axis 0, `abline(h = at)` for axis 1."""
        places = coordinates(at)
        pens = self.pens(len(places), col, lty, lwd, "col")
        shapes.draw_rules(self.canvas, places, axis, pens, self.style)

    def rect(self, *corners: Any, **looks: Any) -> None:
        """`corners` are left, bottom, right and top; `looks` are those of `paints`."""
        arrays = _same_length(*corners)
        paints = self.paints(len(arrays[0]), **looks)
        shapes.draw_rectangles(self.canvas, arrays, paints, self.style)

    def polygon(self, x: Any, y: Any, even_odd: bool = False, **looks: Any) -> None:
        x, y = coordinates(x), coordinates(y)
        paints = self.paints(len(unbroken_runs(x, y)), **looks)
        shapes.draw_polygons(self.canvas, x, y, paints, even_odd, self.style)

    def text(
        self,
        x: Any,
        y: Any,
        labels: Any,
        adj: Any = None,
        pos: Any = None,
        offset: float = 0.5,
        cex: Any = None,
        col: Any = None,
        font: Any = None,
    ) -> None:
        style, texts = self.style, labels_of(labels)
        if not texts:
            raise RError("zero-length 'labels' specified")
        across, up = (*numbers(adj, style["adj"]), math.nan)[:2]
        sides = [0] if pos is None else _sides(pos)
        x, y = _same_length(x, y)
        letters = self.letterings(max(len(x), len(texts)), cex, col, font, style["cex"])
        placing = annotation.Placing((across, up), sides, offset)
        annotation.draw_text(self.canvas, x, y, texts, placing, letters, style)

    def text_sizes(self, labels: Any, cex: Any = None, font: Any = None) -> Array:
        """Two rows: the widths and the heights, in points."""
        texts = labels_of(labels)
        letters = self.letterings(len(texts), cex, None, font, self.style["cex"])
        if len(texts) > _MANY and len(letters) == 1 and are_simple(texts):
            widths = letter_places(texts, letters[0].font).extents[0]
            return np.array([widths, np.full(len(texts), capital_height(letters[0].font))])
        sizes = [label_size(*pair) for pair in recycled(len(texts), texts, letters)]
        return np.array(sizes).reshape(-1, 2).T

    def mtext(self, text: Any, side: Any = 3, line: Any = 0, **more: Any) -> None:
        """`more` are outer, at, adj, padj, cex, col and font."""
        texts, sides = labels_of(text), numbers(side)
        if text is None:
            return
        if not texts:
            raise RError("zero-length 'text' specified")
        if not set(sides) <= {1, 2, 3, 4}:
            raise RError("invalid 'side' value")
        places = [numbers(more.get(name)) for name in ("at", "adj", "padj")]
        columns: list[Sequence[Any]] = [
            texts,
            list(map(int, sides)),
            numbers(line, 0),
            numbers(more.get("outer"), 0),
        ]
        count = max(map(len, [*columns, *places]))
        letters = self.letterings(count, more.get("cex"), more.get("col"), more.get("font"), 1.0)
        for row in recycled(count, *columns, *places, letters):
            annotation.draw_margin_text(self.canvas, annotation.MarginText(*row), self.style)

    def title(self, line: Any = None, outer: Any = None, **titles: Any) -> None:
        """`titles` are main, sub, xlab and ylab; those left out come from `given`."""
        self.canvas.require_plot()
        line = number(given_or(line, self.given.get("line")))
        outer = flag(given_or(outer, self.given.get("outer")))
        for kind in TITLES:
            value, style = titles.get(kind, self.given.get(kind)), self.style
            if value is None:
                continue
            if isinstance(value, RList) and not isinstance(value, Expression):
                items, group = dict(value.items()), kind.lstrip("xy")
                chosen = {
                    f"{n}_{group}": items.pop(n) for n in ("cex", "col", "font") if n in items
                }
                value, style = next(reversed(items.values()), None), self.using(**chosen).style
            texts = [text for text in labels_of(value) if text is not None]
            if texts:
                is_text = all(isinstance(text, str) for text in texts)
                label = "\n".join(map(str, texts)) if is_text else texts[0]
                annotation.draw_title(self.canvas, kind, label, line, outer, style)

    def ticks(self, side: int) -> Array:
        """The usual places of a side's ticks."""
        return self.canvas.tick_places(1 - side % 2, self.style)

    def axis(self, side: int, at: Any = None, labels: Any = True, **more: Any) -> Array:
        """`more` are the other arguments of `axis`, with `_` for `.`. Gives the ticks' places."""
        self.canvas.require_plot()
        style = self.style
        places = self.ticks(side) if at is None else coordinates(at)
        texts = _tick_texts(places, labels, at is not None)
        order = places.argsort(kind="stable")
        if len(places) and not any(map(math.isfinite, places.tolist())):
            raise RError("no locations are finite")
        if style["xaxt" if side % 2 else "yaxt"] == "n" or not len(order):
            return places[order]
        col, lty, lwd = more.get("col"), more.get("lty", "solid"), number(more.get("lwd"), 1.0)
        strokes = (
            (col, lwd),
            (given_or(more.get("col_ticks"), col), number(more.get("lwd_ticks"), lwd)),
        )
        shows = flag(more.get("tick"), True)
        pens = [self.pen(ink, lty, w, "fg") if shows and w > 0 else None for ink, w in strokes]
        face = int(number(more.get("font"), style["font.axis"]))
        axis = annotation.Axis(
            side,
            places[order],
            [texts[place] for place in order.tolist()] if texts else [],
            pens[0],
            pens[1],
            lettering(style, style["cex"] * style["cex.axis"], style["col.axis"], face),
            line=number(more.get("line")),
            pos=number(more.get("pos")),
            outer=flag(more.get("outer")),
            hadj=number(more.get("hadj")),
            padj=numbers(more.get("padj")),
            gap=number(more.get("gap_axis")),
        )
        annotation.draw_axis(self.canvas, axis, style)
        return axis.at

    def box(
        self, which: str = "plot", col: Any = None, lty: Any = "solid", lwd: Any = None
    ) -> None:
        pen = self.pen(col, lty, lwd, "fg" if "fg" in self.inline else "col")
        annotation.draw_box(self.canvas, which, TRANSPARENT, pen, self.style)

    def frame(self, axes: bool = True, frame_plot: bool | None = None) -> None:
        """The two usual axes, and the box."""
        for side in (1, 2) if axes else ():
            self.axis(side)
        if given_or(frame_plot, axes):
            self.box()


@lru_cache(maxsize=256)
def _number_labels(places: tuple[float, ...], *options: Any) -> list[str]:
    return number_cells(np.array(places), 7)


def _tick_texts(places: Array, labels: Any, has_places: bool) -> list[Label]:
    labels = boxed(to_value(labels))
    if labels is None or (isinstance(labels, Logical) and len(labels)):
        return (
            list(_number_labels(tuple(places.tolist()), *map(option, _NUMBER_OPTIONS)))
            if flag(labels, labels is None)
            else []
        )
    texts = labels_of(labels)
    if not has_places:
        raise RError("'labels' is supplied and not 'at'")
    if texts and len(texts) != len(places):
        raise RError(f"'at' and 'labels' lengths differ, {len(places)} != {len(texts)}")
    return texts
