"""Pages as pixels, drawn by Agg."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from itertools import product
from typing import Any, TypeAlias, TypeGuard

import numpy as np

from rlite.graphics.agg_paths import (
    NO_PEN,
    Context,
    Path,
    as_vertices,
    closed_path,
    mitres,
    ring_codes,
    text_path,
    with_holes,
)
from rlite.graphics.colours import channels, is_visible, rgba_bytes
from rlite.graphics.display import (
    POINTS_PER_INCH,
    Box,
    Colour,
    Labels,
    Lines,
    Marker,
    Marks,
    Page,
    Pen,
    Picture,
    Polygons,
    Shape,
    Text,
    Tiles,
    joined,
    unbroken_runs,
)
from rlite.graphics.engines import compiled_module
from rlite.graphics.metrics import letter_places
from rlite.graphics.outlines import text_outline
from rlite.runtime.values import Array

_LONGEST_PATH = 5000  # Agg slows down, and then fails, on long lines that cross themselves
_PLACINGS = 4  # along each side of a pixel, for a symbol that is drawn once and stamped
_STAMPS_FROM = 4 * _PLACINGS**2  # points for each symbol
_BATCHES = 20
_FEW_MARKS = 8
_UNIT, _NO_TRANSFORMS = np.eye(3), np.empty((0, 3, 3))
_Look: TypeAlias = tuple[Colour, Pen | None]  # a fill and a border


def _cells_under(edges: Array, pixels: int) -> tuple[int, Array]:
    """The first pixel whose middle is within a grid, and the cell of each such pixel."""
    cells = np.flatnonzero(np.isfinite(np.diff(edges)))
    if not len(cells):
        return 0, cells
    direction = np.sign(edges[cells[0] + 1] - edges[cells[0]])
    known = edges[cells[0] : cells[-1] + 2] * direction
    found = np.searchsorted(known, (np.arange(pixels) + 0.5) * direction, "right") - 1
    is_within = (found >= 0) & (found < len(cells))
    return int(is_within.argmax()), found[is_within] + cells[0]


def _look(part: Lines | Shape | Text) -> _Look:
    if isinstance(part, Text):
        return part.colour, None
    return part.fill if isinstance(part, Shape) else 0, part.pen


class _Surface:
    def __init__(self, page: Page, dpi: float, smooth: bool) -> None:
        self.zoom, self.smooth = dpi / POINTS_PER_INCH, smooth
        self.size = max(round(page.width * self.zoom), 1), max(round(page.height * self.zoom), 1)
        self.agg = compiled_module("backends", "_backend_agg").RendererAgg(*self.size, dpi)
        self.scale = np.diag([self.zoom, self.zoom, 1.0])
        self.clip: Array | None = None
        self.contexts: dict[tuple[Pen | None, bool], Context] = {}
        self.markers: dict[int, tuple[Marker, list[Any]]] = {}  # by identity, which each keeps

    def fill(self, colour: Colour) -> None:
        np.asarray(self.agg).view(np.uint32).fill(np.frombuffer(colour.to_bytes(4), np.uint32)[0])

    def context(self, pen: Pen | None, snaps: bool = True) -> Context:
        if (context := self.contexts.get((pen, snaps))) is None:
            context = self.contexts[pen, snaps] = Context(pen, self.clip, snaps, self.smooth)
        return context

    def placing(self, x: float, y: float, angle: float = 0.0) -> Array:
        matrix, zoom = self.scale.copy(), self.zoom
        matrix[0, 2], matrix[1, 2] = x * zoom, y * zoom
        if angle:
            cos, sin = zoom * math.cos(math.radians(angle)), zoom * math.sin(math.radians(angle))
            matrix[:2, :2] = (cos, -sin), (sin, cos)
        return matrix

    def prepared(self, item: Lines | Shape | Text, snaps: bool) -> tuple[Context, Path, Any]:
        """Agg's arguments: the context, the path and the fill. Text must not be turned."""
        if isinstance(item, Lines):
            return self.context(item.pen, snaps), Path(as_vertices(item.x, item.y)), None
        if isinstance(item, Text):
            path = text_path(item.text, item.font)
            moved = Path(path.vertices + (item.x, item.y), path.codes)
            return self.context(None), moved, channels(item.colour)
        path = closed_path(*(with_holes(item.x, item.y) if item.even_odd else item[:2]))
        fill = channels(item.fill) if is_visible(item.fill) else None
        return self.context(item.pen, snaps), path, fill

    def box(self, box: Box) -> None:
        corners = np.array([[box.left, box.bottom], [box.right, box.top]])
        # Half a pixel more keeps a border that is snapped to just past the edge.
        self.clip, self.contexts, self.markers = corners * self.zoom + [[-0.5], [0.5]], {}, {}

    def lacks_mitres(self, pen: Pen | None) -> TypeGuard[Pen]:
        """Agg takes no mitre limit, so wherever it would show the tips are drawn apart."""
        return bool(pen and pen.join == "mitre" and not pen.dashes and pen.width * self.zoom > 2)

    def shape(self, shape: Shape) -> None:
        pen, tips = shape.pen, []
        if self.lacks_mitres(pen):
            rings = [shape.x[run] + 1j * shape.y[run] for run in unbroken_runs(shape.x, shape.y)]
            tips = [mitres(np.append(ring, ring[:2]), pen) for ring in rings]
            shape = shape._replace(pen=pen._replace(join="bevel"))
        context, path, fill = self.prepared(shape, not tips)
        self.agg.draw_path(context, path, self.scale, fill)
        for tip in tips:
            self.shape(tip)

    def text(self, text: Text) -> None:
        path, place = text_path(text.text, text.font), self.placing(text.x, text.y, text.angle)
        self.agg.draw_path(self.context(None), path, place, channels(text.colour))

    def lines(self, lines: Lines) -> None:
        context, vertices = self.context(lines.pen), as_vertices(lines.x, lines.y)
        if self.lacks_mitres(lines.pen):
            context = self.context(lines.pen._replace(join="bevel"), snaps=False)
            self.shape(mitres(lines.x + 1j * lines.y, lines.pen))
        for start in range(0, len(vertices) - 1, _LONGEST_PATH):
            path = Path(vertices[start : start + _LONGEST_PATH + 1])
            self.agg.draw_path(context, path, self.scale, None)

    def _stamp(self, parts: list[Any], places: Array) -> None:
        """Agg stamps on whole pixels, so the symbol is drawn for several places within one."""
        steps = np.floor(places * (self.zoom * _PLACINGS))
        pixels = np.floor(steps / _PLACINGS)
        within = (steps - pixels * _PLACINGS).dot((_PLACINGS, 1))
        for number, offsets in enumerate(product(range(_PLACINGS), repeat=2)):
            where = Path(pixels.compress(within == number, axis=0))
            where.should_simplify = False
            shift = self.placing(*((step + 0.5) / _PLACINGS / self.zoom for step in offsets))
            shift[:2, 2] += -0.5, 0.5  # Agg moves a stamp to the middle of its pixel
            for context, path, fill in parts:
                self.agg.draw_markers(context, path, shift, where, _UNIT, fill)

    def collection(
        self,
        context: Context,
        paths: list[Path],
        places: Array,
        looks: Sequence[_Look],
        kinds: Array,
    ) -> None:
        """Many paths in one call, each moved to its place. Ends and joins are the context's."""
        fills = rgba_bytes(np.array([fill for fill, _ in looks])).take(kinds, 0) / 255
        pens = [pen or NO_PEN for _, pen in looks]
        inks = rgba_bytes(np.array([pen.colour for pen in pens])).take(kinds, 0) / 255
        widths = np.array([pen.colour and max(pen.width, 0.01) for pen in pens]).take(kinds)
        if not fills[:, 3].any():
            fills = fills[:0]
        self.agg.draw_path_collection(
            context, self.scale, paths, _NO_TRANSFORMS, places, self.scale, fills, inks, widths,
            [], [self.smooth], None, None,
        )  # fmt: skip

    def polygons(self, polygons: Polygons) -> None:
        pens = [pen for _, pen in polygons.looks if pen]
        if len({pen._replace(colour=0) for pen in pens}) > 1 or any(map(self.lacks_mitres, pens)):
            for item in polygons.each():
                _DRAW[type(item)](self, item)
            return
        count, corners = polygons.x.shape
        vertices, codes = np.zeros((count, corners + 1, 2)), ring_codes(corners)
        vertices[:, :-1, 0], vertices[:, :-1, 1] = polygons.x, polygons.y
        if polygons.is_closed:
            paths = [Path(ring, codes) for ring in vertices]
        else:
            paths = list(map(Path, vertices[:, :-1].copy()))
        context = self.context(pens[0] if pens else None, polygons.snaps)
        if count:
            self.collection(context, paths, np.zeros((1, 2)), polygons.looks, polygons.kinds)

    def _parts(self, marker: Marker) -> list[tuple[Context, Path, Any]]:
        if id(marker) not in self.markers:
            self.markers[id(marker)] = marker, [self.prepared(part, False) for part in marker]
        return self.markers[id(marker)][1]

    def _collected_marks(self, marks: Marks) -> None:
        """For markers of one part each."""
        shown = np.isfinite(marks.x + marks.y)
        kinds = (np.zeros(len(shown), np.intp) if marks.kinds is None else marks.kinds)[shown]
        outlines = [self._parts(marker)[0][1] for marker in marks.markers]
        looks = [_look(part) for (part,) in marks.markers]
        context = self.context(next((pen for _, pen in looks if pen), None), False)
        if paths := [outlines[kind] for kind in kinds.tolist()]:
            self.collection(context, paths, as_vertices(marks.x, marks.y)[shown], looks, kinds)

    def _stamped_marks(self, marks: Marks) -> None:
        markers, places = list(map(self._parts, marks.markers)), as_vertices(marks.x, marks.y)
        if marks.kinds is None:
            self._stamp(markers[0], places)
            return
        # In batches, so that no one colour ends up covering the others.
        count = min(len(places) // (_STAMPS_FROM * len(markers)), _BATCHES)
        batches = (np.array_split(values, count) for values in (places, marks.kinds))
        for some, kinds in zip(*batches, strict=True):
            for kind, parts in enumerate(markers):
                self._stamp(parts, some[kinds == kind])

    def marks(self, marks: Marks) -> None:
        x, y, markers, kinds = marks
        if len(x) >= _STAMPS_FROM * len(markers):
            self._stamped_marks(marks)
        elif len(x) >= _FEW_MARKS and set(map(len, markers)) == {1}:
            self._collected_marks(marks)
        else:
            numbers = [0] * len(x) if kinds is None else kinds.tolist()
            for across, up, kind in zip(x.tolist(), y.tolist(), numbers, strict=True):
                parts = self._parts(markers[kind]) if math.isfinite(across + up) else []
                for context, path, fill in parts:
                    self.agg.draw_path(context, path, self.placing(across, up), fill)

    def labels(self, labels: Labels) -> None:
        """Each letter is a symbol."""
        codes, owners, offsets, *_ = letter_places(labels.texts, labels.font)
        turn = cmath.rect(1, math.radians(labels.angle))
        places = (labels.x + 1j * labels.y)[owners] + turn * offsets
        for code in np.bincount(codes).nonzero()[0].tolist():
            letter = text_outline(Text(0.0, 0.0, chr(code), *labels[3:]))
            at = places[codes == code]
            self.marks(Marks(at.real, at.imag, [(letter,)], None))

    def tiles(self, tiles: Tiles) -> None:
        left, across = _cells_under(tiles.x * self.zoom, self.size[0])
        bottom, up = _cells_under(tiles.y * self.zoom, self.size[1])
        if len(across) and len(up):
            image = rgba_bytes(tiles.fills[across].T[up])
            self.agg.draw_image(self.context(None), left, bottom, image)

    def picture(self, picture: Picture) -> None:
        from PIL import Image

        box, (rows, columns, _) = picture.box, picture.pixels.shape
        if not (box.width and box.height and np.isfinite(box).all()):
            return
        to_box = [[box.width / columns, 0, 0], [0, -box.height / rows, box.height], [0, 0, 1]]
        source = np.linalg.inv(self.placing(box.left, box.bottom, picture.angle) @ to_box)
        method = Image.Resampling.BILINEAR if picture.smooth else Image.Resampling.NEAREST
        image = Image.fromarray(picture.pixels).transform(
            self.size, Image.Transform.AFFINE, source[:2].ravel().tolist(), method
        )
        self.agg.draw_image(self.context(None), 0, 0, np.array(image))


_DRAW: dict[type, Any] = {
    Box: _Surface.box, Lines: _Surface.lines, Marks: _Surface.marks, Picture: _Surface.picture,
    Shape: _Surface.shape, Text: _Surface.text, Tiles: _Surface.tiles, Labels: _Surface.labels,
    Polygons: _Surface.polygons,
}  # fmt: skip


def pixels(page: Page, dpi: float = POINTS_PER_INCH, smooth: bool = True) -> Array:
    """Rows of RGBA bytes, top first."""
    surface = _Surface(page, dpi, smooth)
    surface.fill(page.background)
    for item in joined(page.items, _STAMPS_FROM - 1):  # stamps would reorder them
        _DRAW[type(item)](surface, item)
    return np.asarray(surface.agg)
