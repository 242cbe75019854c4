"""A page as the bytes of an image file. matplotlib is imported only here, when it is needed."""

from __future__ import annotations

import io
from dataclasses import replace
from typing import Any

import numpy as np

from rlite.graphics.colours import WHITE, is_visible
from rlite.graphics.display import POINTS_PER_INCH, Page
from rlite.graphics.pdf import PdfDocument
from rlite.runtime.values import Array

BITMAP_FORMATS = ("png", "jpeg", "tiff", "bmp")


def on_white(page: Page) -> Page:
    """The page as it looks on a screen or on paper."""
    return page if is_visible(page.background) else replace(page, background=WHITE)


def pixels(page: Page, dpi: float = POINTS_PER_INCH) -> Array:
    """Rows of RGBA bytes, top first."""
    from matplotlib.backends.backend_agg import RendererAgg

    from rlite.graphics.replay import Replay

    width, height = (
        max(round(side * dpi / POINTS_PER_INCH), 1) for side in (page.width, page.height)
    )
    renderer = RendererAgg(width, height, dpi)
    Replay(renderer, dpi).page(page)
    return np.array(renderer.buffer_rgba())


def _through_figure(page: Page, kind: str) -> bytes:
    from matplotlib.artist import Artist
    from matplotlib.figure import Figure

    from rlite.graphics.replay import Replay

    class Drawing(Artist):
        def draw(self, renderer: Any) -> None:
            Replay(renderer, POINTS_PER_INCH).page(page)

    inches = page.width / POINTS_PER_INCH, page.height / POINTS_PER_INCH
    figure, file = Figure(inches, frameon=False), io.BytesIO()
    figure.add_artist(Drawing())
    metadata = {"Date": None} if kind == "svg" else None
    figure.savefig(file, format=kind, dpi=POINTS_PER_INCH, metadata=metadata)
    return file.getvalue()


def render(page: Page, kind: str = "png", dpi: float = 96, quality: int = 75) -> bytes:
    """`kind` is "pdf", "svg", "eps" or one of `BITMAP_FORMATS`."""
    if kind == "pdf":
        document = PdfDocument()
        document.add_page(page)
        return document.to_bytes()
    if kind not in BITMAP_FORMATS:
        return _through_figure(page, kind)
    from PIL import Image

    is_opaque = kind in ("jpeg", "bmp") or page.background & 0xFF == 0xFF
    image = Image.fromarray(pixels(on_white(page) if is_opaque else page, dpi))
    options: Any = {"jpeg": {"quality": quality}, "png": {"compress_level": 3}}.get(kind, {})
    file = io.BytesIO()
    (image.convert("RGB") if is_opaque else image).save(file, kind, dpi=(dpi, dpi), **options)
    return file.getvalue()
