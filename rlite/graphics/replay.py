"""Replays a page on one of matplotlib's renderers. Artists would cost far more for each item."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox

from rlite.graphics.colours import channels, is_visible
from rlite.graphics.display import (
    POINTS_PER_INCH,
    Box,
    Lines,
    Marks,
    Page,
    Pen,
    Picture,
    Shape,
    Text,
    Tiles,
)
from rlite.graphics.outlines import text_outline
from rlite.runtime.values import Array

_ENDS = {"round": "round", "butt": "butt", "square": "projecting"}
_JOINS = {"round": "round", "mitre": "miter", "bevel": "bevel"}
_MANY_MARKS = 2000  # from here on symbols are stamped, to the nearest pixel
_LONGEST_PATH = 5000  # Agg slows down, and then fails, on long lines that cross themselves


def _signed_area(ring: Array) -> float:
    x, y = ring.T
    return float(x @ np.roll(y, -1) - y @ np.roll(x, -1))


def _closed_path(x: Array, y: Array, even_odd: bool = False) -> Path:
    points = np.empty((len(x) + 1, 2))
    points[:-1, 0], points[:-1, 1], points[-1] = x, y, np.nan
    known = np.isfinite(points.sum(axis=1))
    follows = np.append(False, known[:-1])
    codes = np.where(known, np.where(follows, Path.LINETO, Path.MOVETO), Path.CLOSEPOLY)
    points[~known] = 0
    path = Path(points[known | follows], codes[known | follows])
    if not even_odd or len(rings := path.to_polygons()) < 2:
        return path
    # Renderers fill by winding number, so a ring inside an odd number of others is reversed.
    turned = []
    for ring in map(np.asarray, rings):
        depth = sum(Path(other).contains_point(ring[0]) for other in rings if other is not ring)
        is_right_way = (_signed_area(ring) > 0) == (depth % 2 == 0)
        turned.append(Path(ring if is_right_way else ring[::-1], closed=True))
    return Path.make_compound_path(*turned)


class Replay:
    def __init__(self, renderer: Any, dpi: float) -> None:
        self.renderer = renderer
        self.zoom = dpi / POINTS_PER_INCH
        self.transform = Affine2D().scale(self.zoom)
        self.clip: Bbox | None = None
        self.contexts: dict[Pen | None, Any] = {}

    def context(self, pen: Pen | None) -> Any:
        if pen not in self.contexts:
            context = self.contexts[pen] = self.renderer.new_gc()
            context.set_clip_rectangle(self.clip)
            context.set_linewidth(max(pen.width, 0.01) if pen else 0)
            # Level and upright lines are sharp on whole pixels; letters would be distorted.
            context.set_snap(None if pen else False)
            if pen:
                context.set_foreground(channels(pen.colour), isRGBA=True)
                context.set_dashes(0, pen.dash_lengths() or None)
                context.set_capstyle(_ENDS[pen.end])
                context.set_joinstyle(_JOINS[pen.join])
        return self.contexts[pen]

    def prepared(self, item: Lines | Shape | Text) -> tuple[Any, Path, Any]:
        """A renderer's arguments: the context, the path and the fill."""
        if isinstance(item, Lines):
            return self.context(item.pen), Path(np.column_stack([item.x, item.y])), None
        shape = text_outline(item) if isinstance(item, Text) else item
        fill = channels(shape.fill) if is_visible(shape.fill) else None
        return self.context(shape.pen), _closed_path(shape.x, shape.y, shape.even_odd), fill

    def outline(self, item: Lines | Shape | Text) -> None:
        context, path, fill = self.prepared(item)
        if len(path) > 1:
            self.renderer.draw_path(context, path, self.transform, fill)

    def lines(self, lines: Lines) -> None:
        for start in range(0, len(lines.x), _LONGEST_PATH):
            part = slice(start, start + _LONGEST_PATH + 1)
            self.outline(Lines(lines.x[part], lines.y[part], lines.pen))

    def marks(self, marks: Marks) -> None:
        places = np.column_stack([marks.x, marks.y])
        kinds = np.zeros(len(places), dtype=int) if marks.kinds is None else marks.kinds
        shown = np.isfinite(marks.x + marks.y)
        places, kinds = places[shown], kinds[shown]
        markers = [[self.prepared(part) for part in marker] for marker in marks.markers]
        if len(places) < max(_MANY_MARKS, 20 * len(markers)):
            zoom = self.zoom
            for (x, y), kind in zip((places * zoom).tolist(), kinds.tolist(), strict=True):
                moved = Affine2D(np.array([[zoom, 0, x], [0, zoom, y], [0, 0, 1]]))
                for context, path, fill in markers[kind]:
                    self.renderer.draw_path(context, path, moved, fill)
            return
        # In batches, so that no one colour ends up covering the others.
        for batch in np.array_split(np.arange(len(places)), 1 if len(markers) == 1 else 20):
            for kind in np.unique(kinds[batch]).tolist():
                where = Path(places[batch[kinds[batch] == kind]])
                for context, path, fill in markers[kind]:
                    scale = self.transform
                    self.renderer.draw_markers(context, path, scale, where, scale, fill)

    def tiles(self, tiles: Tiles) -> None:
        context = self.renderer.new_gc()
        context.copy_properties(self.context(None))
        context.set_antialiased(False)  # or seams would show
        context.set_snap(True)
        for fill in np.unique(tiles.fills).tolist():
            left, right, bottom, top = (edge[tiles.fills == fill] for edge in tiles[:4])
            gap = np.full(len(left), np.nan)
            x = np.column_stack([left, right, right, left, gap]).ravel()
            y = np.column_stack([bottom, bottom, top, top, gap]).ravel()
            self.renderer.draw_path(context, _closed_path(x, y), self.transform, channels(fill))

    def picture(self, picture: Picture, page: Page) -> None:
        from PIL import Image

        box, (rows, columns, _) = picture.box, picture.pixels.shape
        if not (box.width and box.height and np.isfinite(box).all()):
            return
        to_page = Affine2D().scale(1 / columns, -1 / rows).translate(0, 1)
        to_page.scale(box.width, box.height).rotate_deg(picture.angle)
        to_page.translate(box.left, box.bottom).scale(self.zoom)
        method = Image.Resampling.BILINEAR if picture.smooth else Image.Resampling.NEAREST
        size = round(page.width * self.zoom), round(page.height * self.zoom)
        source = to_page.inverted().get_matrix()[:2].ravel().tolist()
        image = Image.fromarray(picture.pixels).transform(
            size, Image.Transform.AFFINE, source, method
        )
        self.renderer.draw_image(self.context(None), 0, 0, np.array(image))

    def page(self, page: Page) -> None:
        x, y = np.array([[-1, 2, 2, -1], [-1, -1, 2, 2]]) * [[page.width], [page.height]]
        if is_visible(page.background):
            self.outline(Shape(x, y, page.background, None))
        for item in page.items:
            if isinstance(item, Box):
                corners = np.array([[item.left, item.bottom], [item.right, item.top]])
                # Half a pixel more keeps a border that is snapped to just past the edge.
                self.clip, self.contexts = Bbox(corners * self.zoom).padded(0.5), {}
            elif isinstance(item, Lines):
                self.lines(item)
            elif isinstance(item, Marks):
                self.marks(item)
            elif isinstance(item, Tiles):
                self.tiles(item)
            elif isinstance(item, Picture):
                self.picture(item, page)
            else:
                self.outline(item)
